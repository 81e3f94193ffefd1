"""The calls on one session, for asyncio. The blocking `Session` runs the same code."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from types import EllipsisType
from typing import Any, Literal, SupportsFloat, SupportsIndex, cast

from google.protobuf.empty_pb2 import Empty
from google.protobuf.struct_pb2 import Struct
from numpy.typing import ArrayLike

from natgrad import _arguments as check
from natgrad._optimize.evaluator import AsyncioEvaluator
from natgrad._optimize.loop import optimize
from natgrad._requests import fork as _fork
from natgrad._requests import goal as _goal
from natgrad._requests import spec as _spec
from natgrad._requests.designs import Points, encode_designs
from natgrad._requests.results import (
    ImportedResults,
    Results,
    encode_imports,
    encode_result,
    encode_results,
    result_to_tell,
)
from natgrad._session.display import session_html
from natgrad._session.queries import SessionQueries
from natgrad._session.stored_space import decode_space
from natgrad._transport.connection import new_request_id
from natgrad._transport.remote_session import RemoteSession
from natgrad._transport.trial_ids import ids_of
from natgrad._trial_list import TrialList
from natgrad.errors import (
    NotFoundError,
)
from natgrad.optimize_result import OptimizeResult
from natgrad.space import Parameter
from natgrad.trial import (
    Acknowledgement,
    Result,
    Trial,
    Value,
)
from natgrad.v1 import (
    fork_pb2,
    service_pb2,
    session_pb2,
    trial_pb2,
)


class AsyncSession(SessionQueries):
    """One search on the server, from `AsyncClient.create_session` or `AsyncClient.session`.

    Only the settings that never change, such as `seed` and `space`, are kept in this object. The
    rest is read from the server each time, because other workers change it. If the session is
    deleted, this object cannot change a new session of the same name.
    """

    def __init__(self, remote: RemoteSession) -> None:
        self.name: str = remote.name
        self.seed: int = remote.seed
        self.algorithm: str = remote.algorithm
        self.objectives = _goal.directions_of(remote.spec.objectives)
        self.thresholds = _goal.thresholds_of(remote.spec.objectives)
        self.rules: list[str] = list(remote.spec.rules)
        self.derived: dict[str, str] = dict(sorted(remote.spec.derived.items()))
        self.stop_early: bool = remote.spec.stop_early
        self._remote = remote

    def __repr__(self) -> str:
        return f"<natgrad.AsyncSession {self.name!r} at {self._remote.connection.address}>"

    def _repr_html_(self) -> str:
        return session_html(self._remote)

    @property
    def space(self) -> dict[str, Parameter]:
        """The session's parameters, in the form that `create_session` takes."""
        return decode_space(self._remote.spec.parameters)

    async def optimize(
        self,
        f: Callable[[Trial], Any],
        workers: SupportsIndex | None = None,
        *,
        executor: Any = None,
        progress: bool | None = None,
        max_failures: SupportsIndex | None = None,
    ) -> OptimizeResult:
        """As `Session.optimize`. `f` may be a coroutine function, which runs as `workers` tasks.

        Cancelling the call gives back the trials that are running.
        """
        evaluator = AsyncioEvaluator(f, workers, executor)
        return await optimize(self._remote, evaluator, progress, max_failures)

    async def ask(self, count: SupportsIndex = 1, *, wait: bool = True) -> list[Trial]:
        """Returns up to `count` trials to evaluate.

        Their leases are renewed until their results are told or the trials are garbage collected.
        If the session has no trial to give now, the call returns [] after a pause of at most a
        second, so that a loop does not spin. `wait=False` skips the pause.
        """
        count = _count(count)
        if count == 0:
            return []
        await self._remote.prepare_to_ask()
        request = service_pb2.AskRequest(
            session_id=self.name,
            session_uid=self._remote.uid,
            count=count,
            worker=self._remote.worker,
            renews=self._remote.leases.is_reliable,
            request_id=new_request_id(),
        )
        response = await self._remote.connection.call("Ask", request, service_pb2.AskResponse)
        return TrialList(await self._remote.take(response, wait))

    async def tell(
        self,
        trial: Trial | SupportsIndex,
        value: Value | Result | None = None,
        constraints: ArrayLike | None = None,
        metrics: Mapping[str, SupportsFloat] | None = None,
        *,
        gradient: Mapping[str, ArrayLike] | None = None,
        residuals: ArrayLike | None = None,
        stopped_early: bool | None = None,
    ) -> Acknowledgement:
        """Stores the result of a trial, which may also be given by its id.

        `value` is the objective, and may be left out if `metrics` holds it. With several
        objectives, it may be a tuple of all of them, in their order. Each of `constraints` holds
        when it is <= 0. NaN or an infinity makes the trial fail, and a missing number, such as a
        masked one, counts as NaN.

        `gradient` holds the objective's partial derivatives for every continuous parameter, each in
        that parameter's shape.

        `residuals` are a calibration's weighted differences between simulation and measurements, in
        any shape. The value is then the sum of their squares, and may be left out.

        `stopped_early` says whether the evaluation was cut short as hopeless, in which case it
        needs no number. By default it was if the last answer of `trial.should_stop` was True.

        `value` may also be a dict of metrics or a `Result`, as `f` returns them under `optimize`.
        """
        result = Result(
            trial,
            cast("Value | None", value),
            constraints,
            metrics,
            gradient=gradient,
            residuals=residuals,
            stopped_early=stopped_early,
        )
        return await self._tell_one(result_to_tell(result, self._remote.several_objectives))

    async def fail(
        self, trial: Trial | SupportsIndex, reason: str | BaseException = "no reason was given"
    ) -> Acknowledgement:
        """Reports that this point cannot be evaluated. It ranks worst, so the search moves away."""
        return await self._tell_one(Result(trial, failure=check.reason(reason)))

    async def interrupt(
        self, trial: Trial | SupportsIndex, reason: str | BaseException = "no reason was given"
    ) -> Acknowledgement:
        """Reports that the machine failed, not the point.

        The point is handed out again, and the search learns nothing from the attempt.
        """
        return await self._tell_one(Result(trial, interruption=check.reason(reason)))

    async def tell_many(self, results: Results) -> list[Acknowledgement]:
        """Stores up to 10,000 results, each a `Result` or a (trial, value) pair.

        If one of them is refused, none is stored.
        """
        messages = self._encode(results)
        with self._remote.sender.saving_if_unanswered(messages):
            return await self._remote.sender.tell(messages)

    async def tell_and_ask(
        self, results: Results, count: SupportsIndex = 1, *, wait: bool = True
    ) -> list[Trial]:
        """`tell_many`, then `ask`, in one round trip."""
        count = _count(count)
        if count == 0:
            await self.tell_many(results)
            return []
        messages = self._encode(results)
        with self._remote.sender.saving_if_unanswered(messages):
            await self._remote.prepare_to_ask()
            response = await self._remote.sender.exchange(
                self._remote.sender.exchange_request(messages, count)
            )
        return await self._remote.take(response, wait)

    async def import_trials(
        self,
        results: ImportedResults,
        *,
        origin: str | None = None,
    ) -> list[Acknowledgement]:
        """Stores up to 10,000 results that were obtained elsewhere. They cost no budget.

        Each is a (params, value) pair, or a `Result` with the params in place of the trial. If one
        of them is refused, none is stored. A trial of another session may stand for its params, and
        if it was stopped early, so is its copy.

        A noisy session counts each imported result as a new measurement. To import a list that
        grows, give it a name as `origin`: a later call with that name then adds only the new
        results.
        """
        trials = encode_imports(results, origin, self._remote.several_objectives)
        return await self._remote.sender.import_trials(trials, new_request_id()) if trials else []

    async def enqueue(self, points: Points) -> list[Acknowledgement]:
        """Queues up to 10,000 points of your own, which go out in order before the search's points.

        `points` is a dict with a value for every active parameter, a trial, a list of those, or a
        pandas table. A table's columns are named as "r1" and "x[0]", or as in `to_dataframe`. If
        one point is refused, as for breaking a rule, none is queued.

        Unless the session is noisy, a point that already has a trial is not queued again. Its
        acknowledgement is then `repeated`, and has that trial's id.
        """
        designs = encode_designs("points", points, self._remote.spec.parameters)
        return await self._remote.enqueue("points", designs)

    async def retract(
        self, trials: Trial | SupportsIndex | Iterable[Trial | SupportsIndex], reason: str
    ) -> list[Acknowledgement]:
        """Takes back the wrong results of one trial or of several, which may be given by id.

        The trials stay on record with `reason`, but the best trial and the search go on without
        them. If one of them is refused, none is retracted.
        """
        reason = check.reason(check.text("reason", reason))
        return await self._remote.retract(await ids_of(self._remote, trials), reason)

    async def release_leases(self) -> list[int]:
        """Gives back every trial held under this client's worker name, and returns their ids."""
        request = service_pb2.ReleaseLeasesRequest(
            session_id=self.name,
            session_uid=self._remote.uid,
            worker=self._remote.worker,
            request_id=new_request_id(),
        )
        answer = await self._remote.connection.call(
            "ReleaseLeases", request, service_pb2.ReleaseLeasesResponse
        )
        return list(answer.trial_ids)

    async def pause(self) -> None:
        """Stops handing out trials until `resume`. Results are still accepted."""
        await self._remote.update(session_pb2.Session(paused=True), ["paused"])

    async def resume(self) -> None:
        """Hands out trials again after `pause`."""
        await self._remote.update(session_pb2.Session(paused=False), ["paused"])

    async def set_budget(
        self,
        max_evaluations: SupportsIndex | EllipsisType | None = ...,
        target: SupportsFloat | EllipsisType | None = ...,
        max_duration: float | timedelta | EllipsisType | None = ...,
        max_stall: SupportsIndex | EllipsisType | None = ...,
    ) -> None:
        """Changes the limits that are given. None removes a limit."""
        given = {
            "max_evaluations": max_evaluations,
            "target": target,
            "max_duration": max_duration,
            "max_stall": max_stall,
        }
        limits = {name: limit for name, limit in given.items() if limit is not ...}
        if limits:
            session = session_pb2.Session(budget=_spec.encode_budget(**limits))
            await self._remote.update(session, [f"budget.{name}" for name in limits])

    async def update(self, *, labels: Mapping[str, str | None]) -> None:
        """Sets the labels that are given, and leaves the others. None removes a label."""
        if paths := [f"labels.{key}" for key in check.named("labels", labels)]:
            session = session_pb2.Session(labels=_spec.encode_labels(labels))
            await self._remote.update(session, paths)

    async def fork(
        self,
        name: str,
        space: Mapping[str, Parameter] | None = None,
        *,
        constraints: Mapping[str, tuple[float | None, float | None]] | None = None,
        rules: str | Iterable[str] | None = None,
        derived: Mapping[str, str | None] | None = None,
        objective: str | None = None,
        direction: Literal["minimize", "maximize"] | None = None,
        objectives: _goal.Objectives | None = None,
        thresholds: _goal.Thresholds | None = None,
        algorithm: str | None = None,
        options: Mapping[str, Any] | None = None,
        seed: SupportsIndex | None = None,
        max_evaluations: SupportsIndex | None = None,
        target: SupportsFloat | None = None,
        max_stall: SupportsIndex | None = None,
        stop_early: bool | None = None,
    ) -> "AsyncSession":
        """A new session with the changes given, and with those of this one's results that fit it.

        `space`, `constraints` and `derived` replace the entries that they name. (None, None)
        removes a limit, and None a derived value. `rules` replaces all rules.

        `objectives` replaces all objectives and their thresholds. Without it, `thresholds` replaces
        the entries that it names, and None removes one. `objective` makes that metric the only one.

        The log says what was left out. Called again, it adds only what is missing.
        """
        changes = fork_pb2.SessionChanges(
            id=check.text("name", name),
            parameters=_spec.encode_space(space or {}),
            constraints=_spec.encode_constraints(constraints),
            clear_rules=rules is not None,
            added_rules=_spec.encode_rules(rules),
            derived=_fork.encode_derived_changes(derived),
            budget=_spec.encode_budget(max_evaluations, target, max_stall=max_stall),
        )
        goal = self._remote.spec.objectives
        changes.MergeFrom(
            _goal.encode_goal_changes(goal, objective, direction, objectives, thresholds)
        )
        if algorithm:
            changes.algorithm = check.text("algorithm", algorithm)
        if options is not None:
            changes.options.CopyFrom(_spec.encode_options(options) or Struct())
        if seed is not None:
            changes.seed = check.whole("seed", seed, check.UINT64_MAX)
        if stop_early is not None:
            changes.stop_early = check.flag("stop_early", stop_early)
        return AsyncSession(await self._remote.fork(changes))

    async def delete(self) -> None:
        """Removes the session and all its trials from the server."""
        with contextlib.suppress(NotFoundError):
            await self._remote.read()  # This raises if another session has taken the name.
            request = service_pb2.DeleteSessionRequest(session_id=self.name, allow_missing=True)
            await self._remote.connection.call("DeleteSession", request, Empty)
        self._remote.leases.drop_session(self._remote.key)

    def _encode(self, results: Results) -> list[trial_pb2.Result]:
        remote = self._remote
        return encode_results(results, self.name, remote.several_objectives, remote.held_trial)

    async def _tell_one(self, result: Result) -> Acknowledgement:
        objectives, held = self._remote.several_objectives, self._remote.held_trial
        messages = [encode_result("", result, self.name, objectives, held)]
        with self._remote.sender.saving_if_unanswered(messages):
            return (await self._remote.sender.tell(messages))[0]


def _count(given: SupportsIndex) -> int:
    return min(check.whole("count", given, check.INT64_MAX), check.MAX_BATCH)
