"""The loop behind `optimize`: keeps every slot busy and stores what comes back."""

import contextlib
import functools
import logging
import time
from concurrent.futures import BrokenExecutor, Future
from typing import TYPE_CHECKING

from natgrad import _arguments as check
from natgrad._blocking import finish
from natgrad._evaluation import Outcome, failed, interrupted
from natgrad._progress_bar import ProgressBar
from natgrad._slots import Pending, Slots
from natgrad.errors import (
    AlreadyExistsError,
    EvaluationError,
    InvalidArgumentError,
    NatgradError,
    NoFeasibleTrialError,
    UnavailableError,
)
from natgrad.optimize_result import OptimizeResult, summarize
from natgrad.trial import Trial
from natgrad.v1 import service_pb2, session_pb2

if TYPE_CHECKING:
    from natgrad.async_session import AsyncSession

logger = logging.getLogger("natgrad")

FAILURES_AT_FIRST = 20
FAILURES_LATER = 200  # A search can cross a region where the simulator crashes.
LONGEST_WAIT_SECONDS = 1.0
# Dask raises KilledWorker once a task has killed several workers.
DEATHS = ("ProcessDied", "KilledWorker")


async def optimize(
    session: "AsyncSession", slots: Slots, progress: bool | None, max_failures: object
) -> OptimizeResult:
    limit = None if max_failures is None else check.whole("max_failures", max_failures, least=1)
    bar = ProgressBar(await session._read(), progress)
    with contextlib.closing(bar), contextlib.closing(slots):
        await _Loop(session, slots, bar, _Failures(limit)).run()
    try:
        best = await session.best()
    except NoFeasibleTrialError:
        best = None
    return summarize(session.name, await session.progress(), best)


class _Failures:
    """Tells a broken function from one that fails at some points."""

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._has_worked = False
        self._in_a_row = 0
        self._last = ""

    def screen(self, trial: Trial, outcome: Outcome) -> None:
        """Raises before a mistake in the function is held against a point."""
        if outcome.mistake and not self._has_worked and self._limit is None:
            raise EvaluationError(f"f is broken, so trial {trial.id} goes back:\n{outcome.error}")

    def count(self, trial: Trial, outcome: Outcome) -> None:
        if outcome.error:
            level = logging.INFO if self._last else logging.WARNING
            hint = "" if self._last else " (later failures are logged at level INFO)"
            logger.log(level, "trial %d failed%s:\n%s", trial.id, hint, outcome.error)
            self._in_a_row += 1
            self._last = outcome.error
        elif not outcome.message(trial).HasField("interruption"):
            self._has_worked = True
            self._in_a_row = 0

    def too_many(self) -> bool:
        limit = self._limit or (FAILURES_LATER if self._has_worked else FAILURES_AT_FIRST)
        return self._in_a_row >= limit

    def in_doubt(self, running: int) -> bool:
        """Failures often come much sooner than values, so running trials may yet end a streak."""
        return running > 0 and self._limit is None and self.too_many()

    def check(self, running: int, nothing_completed_at_end: bool = False) -> None:
        always = nothing_completed_at_end and self._in_a_row and not self._has_worked
        if (self.too_many() and not self.in_doubt(running)) or always:
            raise EvaluationError(
                f"f failed in {self._in_a_row} trials in a row. The last one:\n{self._last}"
            )


class _Loop:
    """Ctrl-C can come at any line, so a trial enters one field before it leaves another."""

    def __init__(
        self, session: "AsyncSession", slots: Slots, bar: ProgressBar, failures: _Failures
    ) -> None:
        self._session = session
        self._slots = slots
        self._bar = bar
        self._failures = failures
        self._unanswered: service_pb2.TellAndAskRequest | None = None
        self._held: set[Trial] = set()
        self._running: dict[Pending, Trial] = {}
        self._finished: dict[Trial, Outcome] = {}
        self._rests_until: list[float] = []

    async def run(self) -> None:
        try:
            while await self._step():
                pass
        except BaseException as error:
            try:
                await self._wind_up(reachable=not isinstance(error, UnavailableError))
            except NatgradError as second:
                logger.warning("could not give trials back: %s", second)
            raise

    async def _step(self) -> bool:
        now = time.monotonic()
        self._rests_until = [end for end in self._rests_until if end > now]
        free = self._slots.count() - len(self._running) - len(self._rests_until)
        pause = min([LONGEST_WAIT_SECONDS, *(end - now for end in self._rests_until)])
        if free <= 0 or self._failures.in_doubt(len(self._running)):
            await self._tell_each()
            self._failures.check(len(self._running))
        else:
            response, trials = await self._exchange(free)
            progress = response.progress
            self._bar.show(progress)
            stopped = progress.state == session_pb2.SESSION_STATE_STOPPED
            if stopped and not self._held:
                self._failures.check(0, nothing_completed_at_end=progress.completed == 0)
                return False
            self._failures.check(len(self._running))
            for trial in trials:
                self._start(trial)
            if not stopped and len(trials) < free:
                pause = min(pause, response.retry_delay.ToNanoseconds() / 1e9)
        await self._slots.wait(self._running, pause)
        self._collect()
        return True

    def _start(self, trial: Trial) -> None:
        try:
            self._running[self._slots.start(trial)] = trial
        except Exception as error:
            raise _executor_error(error) from error

    async def _exchange(self, count: int) -> tuple[service_pb2.TellAndAskResponse, list[Trial]]:
        results = [outcome.message(trial) for trial, outcome in self._finished.items()]
        self._unanswered = self._session._exchange_request(results, count)
        try:
            # The notes say that NaN is a failure, which is no news here.
            response = await self._session._exchange(self._unanswered, logging.INFO)
        except (InvalidArgumentError, AlreadyExistsError):
            self._unanswered = None
            if not results:
                raise
            await self._tell_each()  # One bad result must not take the others with it.
            return await self._exchange(count)
        trials = await self._session._take(response, wait=False)
        self._held.update(trials)
        self._unanswered = None
        for trial in list(self._finished):
            self._told(trial)
        return response, trials

    async def _tell_each(self) -> None:
        for trial, outcome in list(self._finished.items()):
            try:
                await self._session._tell([outcome.message(trial)])
            except AlreadyExistsError as error:
                logger.warning("another worker finished trial %d first: %s", trial.id, error)
            except InvalidArgumentError as error:
                refusal = failed(f"the server refused what f returned: {error}", mistake=True)
                self._finished[trial] = refusal
                self._failures.screen(trial, refusal)
                await self._session._tell([refusal.message(trial)])
            self._told(trial)

    def _told(self, trial: Trial) -> None:
        self._held.discard(trial)
        self._failures.count(trial, self._finished.pop(trial))

    def _collect(self) -> None:
        for future in [each for each in self._running if each.done()]:
            trial = self._running[future]
            outcome = self._finished[trial] = _outcome(future, trial)
            del self._running[future]
            self._failures.screen(trial, outcome)
            if outcome.rest:
                self._rests_until.append(time.monotonic() + outcome.rest)

    async def _wind_up(self, reachable: bool) -> None:
        """Errors are not stored, since Ctrl-C also kills the simulators that `f` has started."""
        for future, trial in self._running.items():
            if outcome := _sound_outcome(future):
                self._finished[trial] = outcome
            elif not future.cancel() and isinstance(future, Future):
                future.add_done_callback(functools.partial(self._tell_late, trial))
        if not reachable:
            self._session._leases.drop(self._session.name, ((t.id, t.attempt) for t in self._held))
            return
        if self._unanswered is not None:
            # The same request id gives the same trials, if the first call had leased any.
            with contextlib.suppress(InvalidArgumentError, AlreadyExistsError):
                response = await self._session._exchange(self._unanswered)
                self._held.update(await self._session._take(response, wait=False))
                self._held.difference_update(self._finished)
        for trial in list(self._held):
            outcome = self._finished.get(trial)
            if outcome and not outcome.error:
                with contextlib.suppress(InvalidArgumentError, AlreadyExistsError):
                    await self._session._tell([outcome.message(trial)])
                    self._held.discard(trial)
        await self._session._tell(
            [interrupted("optimize was stopped", trial).message(trial) for trial in self._held]
        )

    def _tell_late(self, trial: Trial, future: Future[Outcome]) -> None:
        if outcome := _sound_outcome(future):
            with contextlib.suppress(NatgradError):
                finish(self._session._tell([outcome.message(trial)]))


def _sound_outcome(future: Pending) -> Outcome | None:
    if not future.done() or future.cancelled() or future.exception() or future.result().error:
        return None
    return future.result()


def _outcome(future: Pending, trial: Trial) -> Outcome:
    if future.cancelled():
        return interrupted("the executor cancelled it", trial)
    error = future.exception()
    if error is None:
        return future.result()
    if not isinstance(error, Exception):
        raise error
    if type(error).__name__ in DEATHS:
        return failed(check.reason(error))
    raise _executor_error(error) from error


def _executor_error(error: Exception) -> EvaluationError:
    if isinstance(error, BrokenExecutor):
        return EvaluationError(
            "the executor broke, and its trials go back. Either a process could not import f, or "
            'f crashed it, which executor="processes" outlasts'
        )
    return EvaluationError(f"the executor could not run f: {check.reason(error)}")
