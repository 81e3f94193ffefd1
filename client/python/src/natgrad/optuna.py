"""An Optuna sampler whose points come from a natgrad session."""

import logging
import math
import os
import secrets
import threading
from collections.abc import Callable, Sequence
from typing import Any

try:
    from optuna.distributions import (
        BaseDistribution,
        CategoricalDistribution,
        FloatDistribution,
        IntDistribution,
    )
except ImportError as error:
    raise ImportError("natgrad.optuna needs Optuna: pip install optuna") from error
from optuna.samplers import BaseSampler, TPESampler
from optuna.search_space import IntersectionSearchSpace
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from natgrad import _arguments as check
from natgrad.client import Client
from natgrad.errors import InvalidArgumentError, invalid
from natgrad.private_server import Location, client_for
from natgrad.session import Session
from natgrad.space import Choice, Integer, Parameter, Real
from natgrad.trial import Result, Trial

logger = logging.getLogger("natgrad")

Space = dict[str, BaseDistribution]

CONSTRAINTS_KEY = "constraints"  # Where Optuna's own samplers keep what `constraints_func` gave.


class NatgradSampler(BaseSampler):
    """Searches the parameters that all completed trials of one study share.

    The first trial and conditional parameters come from `independent_sampler`, by default TPE.
    `server` and `binary` are as in `natgrad.minimize`, and `settings` go to `create_session`.
    The study stays the record: a new sampler starts a new session from the study's trials.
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
        self._server = server
        self._binary = binary
        self._seed = seed
        self._constraints_func = constraints_func
        self._independent = independent_sampler or TPESampler(seed=seed)
        # The study decides when to stop. Without a budget, the session would stop on convergence.
        self._settings: dict[str, Any] = {"max_evaluations": check.INT32_MAX} | settings
        self._shared_space = IntersectionSearchSpace()
        self._study_name: str | None = None
        self._process = os.getpid()
        self._lock = threading.Lock()  # Guards the fields below, and the shared space.
        self._client: Client | None = None
        self._search: _Search | None = None

    def __getstate__(self) -> dict[str, Any]:
        server = self._server.address if isinstance(self._server, Client) else self._server
        return vars(self) | {"_server": server, "_lock": None, "_client": None, "_search": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _process=os.getpid(), _lock=threading.Lock())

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
        if self._process != os.getpid():
            self.__setstate__(self.__getstate__())  # A connection does not survive a fork.
        with self._lock:
            self._connected()  # A missing server shows before a slow trial has been paid for.
        self._independent.before_trial(study, trial)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Space:
        with self._lock:
            shared = self._shared_space.calculate(study)
        return {name: each for name, each in shared.items() if not each.single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Space
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with self._lock:
            completed = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
            if self._search is None or not self._search.suits(search_space, completed):
                if self._search:
                    self._search.end()
                session = self._create_session(study, trial, search_space)
                self._search = _Search(session, search_space, completed)
            self._search.catch_up(completed)
            return self._search.ask(trial)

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
        constraints = _constraints(trial)
        if self._constraints_func and state in (TrialState.COMPLETE, TrialState.PRUNED):
            given = check.numbers("constraints_func", self._constraints_func(trial))
            if any(map(math.isnan, given)):
                raise invalid("constraints_func", "returned NaN")
            study._storage.set_trial_system_attr(trial._trial_id, CONSTRAINTS_KEY, given)
            constraints = {str(i): value for i, value in enumerate(given)} | constraints
        with self._lock:
            if self._search:
                self._search.tell(trial, state, values, constraints)
        self._independent.after_trial(study, trial, state, values)

    def _connected(self) -> Client:
        self._client = self._client or client_for(self._server, None, self._binary)[0]
        return self._client

    def _create_session(self, study: Study, trial: FrozenTrial, space: Space) -> Session:
        label = "".join(filter(str.isprintable, study.study_name))[:50]
        return self._connected().create_session(
            f"optuna-{label}-{secrets.token_hex(4)}",
            {name: _parameter(name, each) for name, each in space.items()},
            # A resumed study must not draw its first points again.
            seed=None if self._seed is None else self._seed + trial.number,
            direction="maximize" if study.direction == StudyDirection.MAXIMIZE else "minimize",
            **self._settings,
        )


class _Search:
    """One session, which lasts while the study's space and constraints stay the same."""

    def __init__(self, session: Session, space: Space, completed: list[FrozenTrial]) -> None:
        self.session = session
        self._space = space
        self._limits = sorted({name for trial in completed for name in _constraints(trial)})
        self._known: set[int] = set()
        self._asked: dict[int, Trial] = {}

    def suits(self, space: Space, completed: list[FrozenTrial]) -> bool:
        return space == self._space and all(
            _constraints(trial).keys() <= set(self._limits) for trial in self._news(completed)
        )

    def end(self) -> None:
        reason = "the study's space changed"
        self.session.tell_many(Result(each, interruption=reason) for each in self._asked.values())

    def catch_up(self, completed: list[FrozenTrial]) -> None:
        """Imports earlier trials, enqueued ones and those of other processes."""
        news = self._news(completed)
        results = [
            Result(point, trial.value, self._in_order(_constraints(trial)))
            for trial in news
            if (point := self._point(trial))
        ]
        for start in range(0, len(results), check.MAX_BATCH):
            self._import(results[start : start + check.MAX_BATCH])
        self._known.update(trial.number for trial in news)

    def ask(self, trial: FrozenTrial) -> dict[str, Any]:
        for asked in self.session.ask(wait=False):
            self._asked[trial.number] = asked
            return {name: each.to_external_repr(asked[name]) for name, each in self._space.items()}
        return {}

    def tell(
        self,
        trial: FrozenTrial,
        state: TrialState,
        values: Sequence[float] | None,
        constraints: dict[str, float],
    ) -> None:
        asked = self._asked.pop(trial.number, None)
        if asked is None:
            return
        used = {
            name: each.to_internal_repr(each.to_external_repr(asked[name]))
            == trial.distributions[name].to_internal_repr(trial.params[name])
            for name, each in self._space.items()
            if name in trial.params
        }
        if not all(used.values()):
            self.session.interrupt(asked, "the study fixed some of its parameters")
        elif state != TrialState.COMPLETE or values is None:
            self.session.fail(asked, f"Optuna's trial {trial.number} ended as {state.name}")
        elif len(used) < len(self._space) or not constraints.keys() <= set(self._limits):
            self.session.interrupt(asked, "the study's space changed")
        else:
            self.session.tell(asked, values[0], self._in_order(constraints))
            self._known.add(trial.number)

    def _news(self, completed: list[FrozenTrial]) -> list[FrozenTrial]:
        return [trial for trial in completed if trial.number not in self._known]

    def _in_order(self, constraints: dict[str, float]) -> list[float]:
        return [constraints.get(name, 0.0) for name in self._limits]

    def _point(self, trial: FrozenTrial) -> dict[str, float] | None:
        if any(trial.distributions.get(name) != each for name, each in self._space.items()):
            return None
        return {
            name: each.to_internal_repr(trial.params[name]) for name, each in self._space.items()
        }

    def _import(self, results: list[Result]) -> None:
        """An enqueued trial may lie outside the space, and one such refuses a whole batch."""
        try:
            self.session.import_trials(results)
        except InvalidArgumentError as error:
            if len(results) == 1:
                logger.info("a trial of the study was left out: %s", error)
                return
            self._import(results[: len(results) // 2])
            self._import(results[len(results) // 2 :])


def _constraints(trial: FrozenTrial) -> dict[str, float]:
    if hasattr(trial, "constraints"):  # From Optuna 5.
        return dict(trial.constraints)
    return {str(i): value for i, value in enumerate(trial.system_attrs.get(CONSTRAINTS_KEY) or ())}


def _parameter(name: str, distribution: BaseDistribution) -> Parameter:
    if isinstance(distribution, CategoricalDistribution):
        return Choice(range(len(distribution.choices)))  # A choice may be any object.
    if isinstance(distribution, IntDistribution) and distribution.step == 1:
        return Integer(distribution.low, distribution.high, distribution.log)
    if isinstance(distribution, IntDistribution | FloatDistribution):
        return Real(distribution.low, distribution.high, distribution.log, distribution.step)
    raise check.expected(name, "a float, an int or a categorical distribution", distribution)
