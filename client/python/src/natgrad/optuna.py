"""An Optuna sampler whose points come from a natgrad session, and a pruner to go with it."""

import contextlib
import logging
import math
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

try:
    from optuna.distributions import BaseDistribution
except ImportError as error:
    raise ImportError("natgrad.optuna needs Optuna: pip install optuna") from error
from optuna.pruners import BasePruner
from optuna.samplers import BaseSampler, TPESampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from natgrad import _arguments as check
from natgrad._integration import Adapter
from natgrad._integration.optuna_conditions import SpaceInference
from natgrad._integration.optuna_goal import with_goal_of
from natgrad._integration.optuna_session import StudySession
from natgrad._integration.optuna_space import (
    CONSTRAINTS_KEY,
    by_position,
    constraints_of,
    has_listed_constraints,
    parameters_for,
)
from natgrad._transport.remote_session import parameter_at_fault
from natgrad.client import Client
from natgrad.errors import InvalidArgumentError, NotFoundError, invalid
from natgrad.private_server import Location
from natgrad.session import Session

logger = logging.getLogger("natgrad")

Distributions = dict[str, BaseDistribution]

# The keywords of `create_session` that hold although the study defines the problem.
_SETTINGS = (
    "algorithm",
    "options",
    "noisy",
    "schedule",
    "objective",
    "thresholds",
    "labels",
    "max_evaluations",
    "target",
    "max_duration",
    "lease_duration",
    "max_attempts",
)
_USE_CONSTRAINTS_FUNC = "give `constraints_func`, or use `natgrad.minimize`"
_REFUSALS = {
    "rules": f"cannot be kept, since Optuna draws some points itself; {_USE_CONSTRAINTS_FUNC}",
    "derived": f"cannot be computed, since a study gives only its value; {_USE_CONSTRAINTS_FUNC}",
    "constraints": f"cannot be judged, since a study gives no metrics; {_USE_CONSTRAINTS_FUNC}",
    "max_stall": "cannot stop a study; call `study.stop()` in a callback",
    "stop_early": "follows the study's pruner; give `pruner=NatgradPruner()` to `create_study`",
    "direction": "is the study's own; give it to `optuna.create_study`",
    "objectives": "are the study's own; give `directions` to `optuna.create_study`",
}


class NatgradSampler(Adapter, BaseSampler):
    """An Optuna sampler that searches a study's parameters together, also conditional ones.

    It infers from the completed trials which categorical or small integer parameter decides whether
    another is suggested. The first trial, the first values of a new branch, and parameters that no
    such condition explains come from `independent_sampler`, by default TPE.

    `constraints_func` is as in Optuna's own samplers. `server` and `binary` are as in
    `natgrad.minimize`, and `settings` go to `create_session`. The study defines the problem, so
    `rules`, `derived`, `constraints`, `direction`, `objectives` and `max_stall` are refused.

    A study may have up to six directions. `thresholds` is then a list with the worst value of
    interest in each of them, or None.

    A pruned trial counts as stopped early, and intermediate values count as measurements.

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
        for name in settings:
            if name not in _SETTINGS:
                unknown = f"is no setting of the sampler, which takes {', '.join(_SETTINGS)}"
                raise invalid(name, _REFUSALS.get(name, unknown))
        super().__init__(server, None, binary)
        self._seed = seed
        self._constraints_func = constraints_func
        self._independent = independent_sampler or TPESampler(seed=seed)
        # The study decides when to stop. Without a budget, the session would stop on convergence.
        self._settings: dict[str, Any] = {"max_evaluations": check.INT32_MAX} | settings
        self._inference = SpaceInference()
        # By trial number: the names that `infer_relative_search_space` has returned.
        self._offered: dict[int, set[str]] = {}
        self._study_name: str | None = None
        self._search: StudySession | None = None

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
        with_goal_of(study, self._settings)  # Wrong settings show before a slow trial runs.
        if self._study_name not in (None, study.study_name):
            raise invalid("study", f"this sampler already serves {self._study_name!r}")
        self._study_name = study.study_name
        if isinstance(study.pruner, NatgradPruner):
            study.pruner._sampler = self  # `study.sampler` may be a wrapper around this one.
        self._reset_if_forked()
        with self._lock:
            # Connect now, so that a missing server shows before a slow trial runs.
            self._connected()
        self._independent.before_trial(study, trial)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Distributions:
        with self._lock:
            self._inference.update(study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]))
            # Optuna takes a value only if it lies in the range that is suggested, so any one of a
            # name's ranges can stand for all.
            offered = {each.name: each.distribution for each in self._inference.space.values()}
            self._offered[trial.number] = set(offered)
        return offered

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Distributions
    ) -> dict[str, Any]:
        with self._lock:
            # A wrapper such as PartialFixedSampler removes the parameters that it sets itself.
            self._inference.leave_out(self._offered.pop(trial.number, set()) - search_space.keys())
            try:
                point = self._sample(study, trial)
            except NotFoundError:  # The session was deleted. A new one imports the study.
                self._search = None
                point = self._sample(study, trial)
        return {name: value for name, value in point.items() if name in search_space}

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

    def _sample(self, study: Study, trial: FrozenTrial) -> dict[str, Any]:
        completed = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        self._inference.update(completed)  # Another thread may have completed one meanwhile.
        if self._constraints_func or any(map(has_listed_constraints, completed)):
            # A trial that `constraints_func` did not judge may or may not be feasible.
            completed = list(filter(has_listed_constraints, completed))
        if not self._inference.space:
            return {}
        if self._search is None or not self._search.suits(self._inference.space, completed):
            if self._search:
                self._search.end()
                self._search = None
            if not (session := self._create_session(study, trial)):
                return {}
            self._search = StudySession(session, self._inference.space, completed)
        self._search.catch_up(
            completed, study.get_trials(deepcopy=False, states=[TrialState.PRUNED])
        )
        space, point = self._inference.space, {}
        for key, value in self._search.ask(trial).items():
            name, distribution = space[key].name, space[key].distribution
            point[name] = value
            # Optuna ignores a value that rounding has put off a very fine grid. The session would
            # then offer the same point for ever.
            if not distribution._contains(distribution.to_internal_repr(value)):
                self._inference.leave_out([name])
        return point

    def _create_session(self, study: Study, trial: FrozenTrial) -> Session | None:
        """A new session, or None if the server can search none of the parameters."""
        label = "".join(filter(str.isprintable, study.study_name))[:50]
        refusals: Counter[str] = Counter()  # How many of each parameter's kinds were refused.
        while space := self._inference.space:
            kinds = {
                key: parameters_for(each.distribution, each.when())[refusals[key] :]
                for key, each in space.items()
            }
            if hopeless := [space[key].name for key, left in kinds.items() if not left]:
                self._inference.leave_out(hopeless)
                continue
            try:
                return self._connected().create_session(
                    f"optuna-{label}-{secrets.token_hex(4)}",
                    {key: left[0] for key, left in kinds.items()},
                    # A resumed study must not draw its first points again.
                    seed=None if self._seed is None else self._seed + trial.number,
                    stop_early=isinstance(study.pruner, NatgradPruner)
                    and len(study.directions) == 1,
                    **with_goal_of(study, self._settings),
                )
            except InvalidArgumentError as error:
                if (place := parameter_at_fault(error)) is None:
                    raise
                key = list(kinds)[place]
                refusals[key] += 1
                if len(kinds[key]) == 1:
                    logger.warning("independent_sampler draws what natgrad cannot: %s", error)
        return None

    def _should_prune(self, trial: FrozenTrial) -> bool:
        with self._lock:
            asked = self._search.report(trial) if self._search else None
        if asked is None or (step := trial.last_step) is None:
            return False
        return bool(asked.should_stop(step, trial.intermediate_values[step]))


class NatgradPruner(BasePruner):
    """An Optuna pruner that lets natgrad's server decide. The study needs a `NatgradSampler`.

    Only the trials whose points came from natgrad are pruned.
    """

    def __init__(self) -> None:
        self._sampler: NatgradSampler | None = None

    def prune(self, study: Study, trial: FrozenTrial) -> bool:
        if self._sampler is None:
            raise invalid(
                "pruner",
                "NatgradPruner needs a study whose sampler is a NatgradSampler, and cannot be "
                "wrapped in another pruner",
            )
        return self._sampler._should_prune(trial)
