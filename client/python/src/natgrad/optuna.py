"""An Optuna sampler whose points come from a natgrad session."""

import contextlib
import logging
import math
import secrets
from collections.abc import Callable, Sequence
from typing import Any

try:
    from optuna.distributions import BaseDistribution
except ImportError as error:
    raise ImportError("natgrad.optuna needs Optuna: pip install optuna") from error
from optuna.samplers import BaseSampler, TPESampler
from optuna.search_space import IntersectionSearchSpace
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from natgrad import _arguments as check
from natgrad._integration import Adapter, import_what_fits
from natgrad._integration.optuna_space import (
    CONSTRAINTS_KEY,
    Space,
    by_position,
    constraints_of,
    external_value,
    has_listed_constraints,
    parameters_for,
)
from natgrad._transport.remote_session import parameter_at_fault
from natgrad.client import Client
from natgrad.errors import InvalidArgumentError, NotFoundError, invalid
from natgrad.private_server import Location
from natgrad.session import Session
from natgrad.trial import Result, Trial

logger = logging.getLogger("natgrad")

# This replaces an infinitely good value, which Optuna ranks first but natgrad would count as a
# failure.
LARGEST_VALUE = 1e300


class NatgradSampler(Adapter, BaseSampler):
    """An Optuna sampler that searches the parameters which all completed trials share.

    The first trial and conditional parameters come from `independent_sampler`, by default TPE.
    `constraints_func` is as in Optuna's own samplers. `server` and `binary` are as in
    `natgrad.minimize`, and `settings` go to `create_session`.

    The study remains the record of the results: a new sampler starts a new session and imports the
    study's trials. One sampler serves one study.
    """

    def __init__(
        self,
        server: str | Client | None = None,
        *,
        seed: int | None = None,
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
        independent_sampler: BaseSampler | None = None,
        binary: Location | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(server, None, binary)
        self._seed = seed
        self._constraints_func = constraints_func
        self._independent = independent_sampler or TPESampler(seed=seed)
        # The study decides when to stop. Without a budget, the session would stop on convergence.
        self._settings: dict[str, Any] = {"max_evaluations": check.INT32_MAX} | settings
        self._shared_space = IntersectionSearchSpace()
        self._study_name: str | None = None
        self._search: _Search | None = None
        self._refused: Space = {}  # What the server cannot search is sampled independently.

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_search": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A study that an earlier release pickled lacks some of the fields.
        super().__setstate__(vars(NatgradSampler()) | state)

    @property
    def session(self) -> Session | None:
        """The session in use, once the study has a completed trial to take the space from."""
        return self._search.session if self._search else None

    def reseed_rng(self) -> None:
        self._independent.reseed_rng()

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        if len(study.directions) > 1:
            raise invalid("study", "has several objectives, and natgrad optimizes one")
        if self._study_name not in (None, study.study_name):
            raise invalid("study", f"this sampler already serves {self._study_name!r}")
        self._study_name = study.study_name
        self._reset_if_forked()
        with self._lock:
            # Connect now, so that a missing server shows before a slow trial runs.
            self._connected()
        self._independent.before_trial(study, trial)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Space:
        with self._lock:
            shared = self._shared_space.calculate(study)
        return {name: each for name, each in shared.items() if not each.single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Space
    ) -> dict[str, Any]:
        with self._lock:
            try:
                return self._sample(study, trial, search_space)
            except NotFoundError:  # The session was deleted. A new one imports the study.
                self._search = None
                return self._sample(study, trial, search_space)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        return self._independent.sample_independent(study, trial, param_name, param_distribution)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        constraints: dict[str, float] | None = None  # It stays None if `constraints_func` raises.
        try:
            constraints = self._find_constraints(study, trial, state)
        finally:
            # What the session cannot take now is imported from the study later.
            with self._lock, contextlib.suppress(NotFoundError):
                if self._search:
                    self._search.tell(trial, state, values, constraints)
        self._independent.after_trial(study, trial, state, values)

    def _find_constraints(
        self, study: Study, trial: FrozenTrial, state: TrialState
    ) -> dict[str, float]:
        if not self._constraints_func or state not in (TrialState.COMPLETE, TrialState.PRUNED):
            return constraints_of(trial)
        returned = self._constraints_func(trial)
        given = check.numbers("constraints_func", returned)
        if returned is None or any(map(math.isnan, given)):
            raise check.expected("constraints_func", "numbers other than NaN", returned)
        study._storage.set_trial_system_attr(trial._trial_id, CONSTRAINTS_KEY, given)
        return by_position(given) | constraints_of(trial)

    def _sample(self, study: Study, trial: FrozenTrial, space: Space) -> dict[str, Any]:
        completed = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        if self._constraints_func or any(map(has_listed_constraints, completed)):
            # A trial that `constraints_func` did not judge may or may not be feasible.
            completed = list(filter(has_listed_constraints, completed))
        if not self._searchable(space):
            return {}
        if self._search is None or not self._search.suits(self._searchable(space), completed):
            if self._search:
                self._search.end()
                self._search = None
            if not (session := self._create_session(study, trial, space)):
                return {}
            self._search = _Search(session, self._searchable(space), completed, _maximizes(study))
        self._search.catch_up(completed)
        point = self._search.ask(trial)
        # Optuna ignores a value that rounding has put off a very fine grid. The session would then
        # offer the same point for ever.
        self._refused |= {
            name: space[name]
            for name, value in point.items()
            if not space[name]._contains(space[name].to_internal_repr(value))
        }
        return point

    def _searchable(self, space: Space) -> Space:
        return {name: each for name, each in space.items() if self._refused.get(name) != each}

    def _create_session(self, study: Study, trial: FrozenTrial, space: Space) -> Session | None:
        """A new session, or None if the server can search none of the parameters."""
        label = "".join(filter(str.isprintable, study.study_name))[:50]
        kinds = {name: parameters_for(each) for name, each in self._searchable(space).items()}
        while True:
            self._refused |= {name: space[name] for name, left in kinds.items() if not left}
            parameters = {name: left[0] for name, left in kinds.items() if left}
            if not parameters:
                return None
            try:
                return self._connected().create_session(
                    f"optuna-{label}-{secrets.token_hex(4)}",
                    parameters,
                    # A resumed study must not draw its first points again.
                    seed=None if self._seed is None else self._seed + trial.number,
                    direction="maximize" if _maximizes(study) else "minimize",
                    **self._settings,
                )
            except InvalidArgumentError as error:
                if (place := parameter_at_fault(error)) is None:
                    raise
                left = kinds[list(parameters)[place]]
                del left[0]
                if not left:
                    logger.warning("independent_sampler draws what natgrad cannot: %s", error)


class _Search:
    """One session, which lasts while the study's space and constraints stay the same."""

    def __init__(
        self, session: Session, space: Space, completed: list[FrozenTrial], maximizes: bool
    ) -> None:
        self.session = session
        self._best_infinity = math.inf if maximizes else -math.inf
        self._space = space
        self._limits = sorted({name for trial in completed for name in constraints_of(trial)})
        self._known: set[int] = set()
        self._asked: dict[int, Trial] = {}

    def suits(self, space: Space, completed: list[FrozenTrial]) -> bool:
        return space == self._space and all(
            constraints_of(trial).keys() <= set(self._limits)
            for trial in self._unknown_trials(completed)
        )

    def end(self) -> None:
        reason = "the study's space changed"
        self.session.tell_many(Result(each, interruption=reason) for each in self._asked.values())

    def catch_up(self, completed: list[FrozenTrial]) -> None:
        """Imports the trials that the session lacks: earlier, enqueued or from other processes."""
        unknown = self._unknown_trials(completed)
        results = [
            self._result(point, trial.value, constraints_of(trial))
            for trial in unknown
            if (point := self._point(trial))
        ]
        # An enqueued trial may lie outside the space.
        import_what_fits(
            self.session,
            results,
            lambda error: logger.info("a trial of the study was left out: %s", error),
        )
        self._known.update(trial.number for trial in unknown)

    def ask(self, trial: FrozenTrial) -> dict[str, Any]:
        for asked in self.session.ask(wait=False):
            self._asked[trial.number] = asked
            return {name: external_value(each, asked[name]) for name, each in self._space.items()}
        return {}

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
        used = {
            name: each.to_internal_repr(external_value(each, asked[name]))
            == trial.distributions[name].to_internal_repr(trial.params[name])
            for name, each in self._space.items()
            if name in trial.params
        }
        if not all(used.values()):
            self.session.interrupt(asked, "the study fixed some of its parameters")
        elif state != TrialState.COMPLETE or values is None:
            self.session.fail(asked, f"Optuna's trial {trial.number} ended as {state.name}")
        elif constraints is None:
            self.session.interrupt(asked, "constraints_func raised an error")
        elif len(used) < len(self._space) or not constraints.keys() <= set(self._limits):
            self.session.interrupt(asked, "the study's space changed")
        else:
            self.session.tell_many([self._result(asked, values[0], constraints)])
            self._known.add(trial.number)

    def _unknown_trials(self, completed: list[FrozenTrial]) -> list[FrozenTrial]:
        return [trial for trial in completed if trial.number not in self._known]

    def _result(
        self, trial: Trial | dict[str, float], value: float | None, constraints: dict[str, float]
    ) -> Result:
        if value == self._best_infinity:
            value = math.copysign(LARGEST_VALUE, self._best_infinity)
        # To Optuna, a named constraint holds if it was not set, or is minus infinity. Zero says the
        # same, and does not distort a model of the constraint as a huge number would.
        numbers = [constraints.get(name, -math.inf) for name in self._limits]
        return Result(trial, value, [0.0 if each == -math.inf else each for each in numbers])

    def _point(self, trial: FrozenTrial) -> dict[str, float] | None:
        if any(trial.distributions.get(name) != each for name, each in self._space.items()):
            return None
        return {
            name: each.to_internal_repr(trial.params[name]) for name, each in self._space.items()
        }


def _maximizes(study: Study) -> bool:
    return study.direction == StudyDirection.MAXIMIZE
