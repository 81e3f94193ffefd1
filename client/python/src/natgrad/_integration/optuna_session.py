"""One session of the Optuna sampler, and how a study's trials correspond to its own."""

import logging
import math
from collections.abc import Sequence
from typing import Any

from optuna.trial import FrozenTrial, TrialState

from natgrad._arguments import MAX_MEASUREMENTS
from natgrad._integration.adapter import import_what_fits
from natgrad._integration.optuna_conditions import Space, point_of
from natgrad._integration.optuna_space import constraints_of, external_value
from natgrad.session import Session
from natgrad.trial import Result, Trial, reporter_of

logger = logging.getLogger("natgrad")

# This replaces an infinitely good value, which Optuna ranks first but natgrad would count as a
# failure.
LARGEST_VALUE = 1e300


class StudySession:
    """One session, which lasts while the study's space and constraints stay the same."""

    def __init__(self, session: Session, space: Space, completed: list[FrozenTrial]) -> None:
        self.session = session
        self._best_infinities = {
            name: math.inf if direction == "maximize" else -math.inf
            for name, direction in session.objectives.items()
        }
        self._space = space
        self._limits = sorted({name for trial in completed for name in constraints_of(trial)})
        self._known: set[int] = set()
        self._asked: dict[int, Trial] = {}
        self._has_unused_point = False

    def suits(self, space: Space, completed: list[FrozenTrial]) -> bool:
        return space == self._space and all(
            constraints_of(trial).keys() <= set(self._limits)
            for trial in self._unknown_trials(completed)
        )

    def end(self) -> None:
        reason = "the study's space changed"
        self.session.tell_many(Result(each, interruption=reason) for each in self._asked.values())

    def catch_up(self, completed: list[FrozenTrial], pruned: list[FrozenTrial]) -> None:
        """Imports the trials that the session lacks: earlier, enqueued or from other processes.

        The completed ones go first, since the server estimates a pruned trial's value from them. A
        trial that was pruned before it had all of its parameters is no point, and is left out.
        """
        unknown = self._unknown_trials([*completed, *pruned])
        results = [
            self._result(point, trial, trial.state, trial.values, constraints_of(trial))
            for trial in unknown
            if (point := point_of(trial, self._space))
        ]
        # An enqueued trial may lie outside the space.
        import_what_fits(
            self.session,
            results,
            lambda error: logger.info("a trial of the study was left out: %s", error),
        )
        self._known.update(trial.number for trial in unknown)

    def ask(self, trial: FrozenTrial) -> dict[str, Any]:
        """The values of the next point's active parameters, by their names in the session."""
        if self._has_unused_point and trial.system_attrs.get("fixed_params"):
            # That point comes next. A row of trials that are enqueued with only some values would
            # all get the same ones for the rest.
            return {}
        self._has_unused_point = False
        for asked in self.session.ask(wait=False):
            self._asked[trial.number] = asked
            return self._external_values(asked)
        return {}

    def report(self, trial: FrozenTrial) -> Trial | None:
        """Gives the intermediate values to the session's trial, unless that is another point."""
        asked = self._asked.get(trial.number)
        if asked is None or self._has_fixed_values(asked, trial):
            return None
        if reporter := reporter_of(asked):
            for step, value in sorted(trial.intermediate_values.items()):
                reporter.add(step, value)
        return asked

    def tell(
        self,
        trial: FrozenTrial,
        state: TrialState,
        values: Sequence[float] | None,
        constraints: dict[str, float] | None,
    ) -> None:
        asked = self._asked.pop(trial.number, None)
        if asked is None:
            return
        used = {key for key, each in self._space.items() if each.is_in(trial)}
        if self._has_fixed_values(asked, trial):
            self.session.interrupt(asked, "the study fixed some of its parameters")
            self._has_unused_point = True
        elif state == TrialState.PRUNED:
            self.session.tell_many([self._result(asked, trial, state, values, constraints or {})])
            self._known.add(trial.number)
        elif state != TrialState.COMPLETE or values is None:
            reason = f"Optuna's trial {trial.number} ended as {state.name}"
            self.session.tell_many([Result(asked, failure=reason, measurements=_curve_of(trial))])
        elif constraints is None:
            self.session.interrupt(asked, "constraints_func raised an error")
        elif used != asked.params.keys() or not constraints.keys() <= set(self._limits):
            self.session.interrupt(asked, "the study's space changed")
        else:
            self.session.tell_many([self._result(asked, trial, state, values, constraints)])
            self._known.add(trial.number)

    def _has_fixed_values(self, asked: Trial, trial: FrozenTrial) -> bool:
        """Whether the study has given a parameter another value than the session offered."""
        offered = ((self._space[key], x) for key, x in self._external_values(asked).items())
        return any(
            each.is_in(trial) and each.value_in(trial) != each.distribution.to_internal_repr(value)
            for each, value in offered
        )

    def _external_values(self, asked: Trial) -> dict[str, Any]:
        return {
            key: external_value(self._space[key].distribution, value)
            for key, value in asked.params.items()
        }

    def _unknown_trials(self, trials: list[FrozenTrial]) -> list[FrozenTrial]:
        return [trial for trial in trials if trial.number not in self._known]

    def _result(
        self,
        point: Trial | dict[str, float],
        trial: FrozenTrial,
        state: TrialState,
        values: Sequence[float] | None,
        constraints: dict[str, float],
    ) -> Result:
        """The result of a completed or a pruned trial.

        Optuna gives a pruned trial its last intermediate value as `values`, or none if that is NaN.
        """
        is_pruned = state == TrialState.PRUNED
        metrics = {
            name: math.copysign(LARGEST_VALUE, best) if value == best else value
            for (name, best), value in zip(
                self._best_infinities.items(), values or (), strict=False
            )
        }
        # To Optuna, a named constraint holds if it was not set, or is minus infinity. Zero says the
        # same, and does not distort a model of the constraint as a huge number would.
        numbers = [constraints.get(name, -math.inf) for name in self._limits]
        told = [0.0 if each == -math.inf else each for each in numbers]
        return Result(
            point,
            constraints=None if is_pruned else told,
            metrics=metrics,
            # A trial may complete although the pruner had told it to stop.
            stopped_early=is_pruned if is_pruned or trial.intermediate_values else None,
            measurements=_curve_of(trial),
        )


def _curve_of(trial: FrozenTrial) -> list[tuple[int, float]]:
    """The intermediate values by rising step, and no more of them than one result may hold."""
    curve = sorted(each for each in trial.intermediate_values.items() if each[0] >= 0)
    stride = math.ceil(len(curve) / MAX_MEASUREMENTS) or 1
    return curve[::-stride][::-1]
