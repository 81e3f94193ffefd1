"""The loop behind `optimize`: keeps every worker busy, and stores the results."""

import contextlib
import functools
import logging
import time
from collections.abc import Awaitable, Callable, Generator, Sequence
from concurrent.futures import Future

from natgrad import _arguments as check
from natgrad._optimize.evaluation import Outcome, failed, interrupted
from natgrad._optimize.evaluator import Evaluator, Pending
from natgrad._optimize.failures import Failures
from natgrad._optimize.progress_bar import ProgressBar
from natgrad._optimize.resume import check_function
from natgrad._transport.blocking import finish
from natgrad._transport.leases import lease_of
from natgrad._transport.outbox import Unsent
from natgrad._transport.remote_session import RemoteSession
from natgrad._transport.sender import concerns_one_result
from natgrad.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    NatgradError,
    NotFoundError,
    UnavailableError,
)
from natgrad.optimize_result import OptimizeResult, summarize
from natgrad.trial import Trial, TrialState, decode_state
from natgrad.v1 import service_pb2, session_pb2, steering_pb2, trial_pb2

logger = logging.getLogger("natgrad")

# The loop wakes at least this often. Like the next time, it is a choice that was not tuned.
LONGEST_WAIT_SECONDS = 1.0
# When the loop ends early, it waits this long for the server, and then saves its results on disk.
EXIT_SECONDS = 5.0
# A larger batch, as with long lists of residuals, is sent one result at a time. This leaves a wide
# margin below the limit on a message.
MOST_BATCH_BYTES = 8 << 20

# Is called with the progress in each answer of the server, before that answer's trials start.
StopRule = Callable[[session_pb2.Progress], Awaitable[bool]]


async def optimize(
    session: RemoteSession,
    evaluator: Evaluator,
    progress: bool | None,
    max_failures: object,
    checks_function: bool = False,
    should_stop: StopRule | None = None,
    designs: Sequence[steering_pb2.Design] = (),
) -> OptimizeResult:
    """Evaluates trials until the session stops, or until `should_stop` returns True.

    With `checks_function`, it first checks that the function still gives the stored results. Then
    it enqueues those of `designs` that the session lacks, so a changed function adds none.
    """
    limit = None if max_failures is None else check.whole("max_failures", max_failures, least=1)
    evaluator.objectives = session.several_objectives
    with contextlib.closing(evaluator):
        await session.prepare_to_ask()
        if checks_function:
            await check_function(session, evaluator)
        await session.enqueue("enqueue", designs, only_missing=True)
        with contextlib.closing(ProgressBar(await session.read(), progress)) as bar:
            await _Loop(session, evaluator, bar, Failures(limit), should_stop).run()
    return await read_result(session)


async def read_result(session: RemoteSession) -> OptimizeResult:
    state = await session.read()
    result = summarize(state, await session.best_of(state), session.nearest_of(state))
    if session.several_objectives:
        result.front = await session.front()
    return result


class _Loop:
    """One run of `optimize`.

    A trial is in `_held` until the server has its result. Meanwhile it moves from `_running` to
    `_finished`. Ctrl-C can come at any line, so a trial is added to one field before it is removed
    from another.
    """

    def __init__(
        self,
        session: RemoteSession,
        evaluator: Evaluator,
        bar: ProgressBar,
        failures: Failures,
        should_stop: StopRule | None,
    ) -> None:
        self._session = session
        self._evaluator = evaluator
        self._bar = bar
        self._failures = failures
        self._should_stop = should_stop
        # A request that has been sent but not answered. It is sent again with the same id.
        self._unanswered: service_pb2.TellAndAskRequest | None = None
        # Each trial's message keeps its point, since f may change the arrays of `trial.params`.
        self._held: dict[Trial, trial_pb2.Trial] = {}
        self._running: dict[Pending, Trial] = {}
        self._finished: dict[Trial, Outcome] = {}
        # The time at which each pausing worker may take a trial again.
        self._pause_ends: list[float] = []

    async def run(self) -> None:
        with self._session.sender.outbox.saving_delayed(self._unsent_results):
            try:
                while await self._step_through_outages():
                    pass
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt):
                    self._evaluator.note_keyboard_interrupt()
                await self._clean_up(reachable=not isinstance(error, UnavailableError))
                raise

    async def _step_through_outages(self) -> bool:
        while True:
            try:
                return await self._step()
            except UnavailableError as error:
                if not self._session.connection.is_worth_waiting_for():
                    raise
                logger.warning("optimize keeps its results and goes on trying: %s", error)

    async def _step(self) -> bool:
        """Sends results, starts trials and waits for one to end. Returns whether to go on."""
        pause = LONGEST_WAIT_SECONDS
        if self._pause_ends:
            now = time.monotonic()
            self._pause_ends = [end for end in self._pause_ends if end > now]
            pause = min([pause, *(end - now for end in self._pause_ends)])
        free = self._evaluator.capacity() - len(self._running) - len(self._pause_ends)
        is_full = free <= 0 or self._failures.awaits_running_trials(len(self._running))
        if is_full and self._unanswered is None:
            await self._tell_each()
            self._failures.raise_if_too_many(len(self._running))
        else:
            response, trials = await self._exchange(free)
            progress = response.progress
            self._bar.show(progress)
            if self._should_stop and await self._should_stop(progress):
                await self._stop_early()
                return False
            stopped = progress.state == session_pb2.SESSION_STATE_STOPPED
            if stopped and not self._held:
                self._failures.raise_if_too_many(
                    0, nothing_completed_at_end=progress.completed == 0
                )
                return False
            self._failures.raise_if_too_many(len(self._running))
            for trial in trials:
                self._start(trial)
            if not stopped and len(trials) < free:
                pause = min(pause, response.retry_delay.ToNanoseconds() / 1e9)
        await self._evaluator.wait(self._running, pause)
        self._collect()
        self._evaluator.follow_running()
        return True

    async def _stop_early(self) -> None:
        """Lets the running evaluations end, and gives back the trials that have not begun."""
        while unfinished := [future for future in self._running if not future.done()]:
            await self._evaluator.wait(unfinished, LONGEST_WAIT_SECONDS)
        self._collect()
        await self._tell_each()
        await self._clean_up(reachable=True)

    def _start(self, trial: Trial) -> None:
        if trial.attempt > 1:
            # The lease may have run out during an outage while the evaluation went on here. That
            # evaluation then serves the new attempt.
            for future, earlier in self._running.items():
                if (earlier.id, earlier.ticket) == (trial.id, trial.ticket):
                    self._running[future] = trial
                    del self._held[earlier]
                    return
        self._running[self._evaluator.start(trial)] = trial

    async def _exchange(self, count: int) -> tuple[service_pb2.TellAndAskResponse, list[Trial]]:
        """Tells the finished results and asks for `count` trials, in one call if possible."""
        if self._unanswered is None:
            if sum(len(outcome.result) for outcome in self._finished.values()) > MOST_BATCH_BYTES:
                await self._tell_each()
            results = [outcome.message(trial) for trial, outcome in self._finished.items()]
            self._unanswered = self._session.sender.exchange_request(results, count)
        try:
            return await self._await_answer(self._unanswered)
        except NatgradError as error:
            if not (concerns_one_result(error) and self._finished):
                raise
        self._unanswered = None
        await self._tell_each()  # One refused result must not cost the others.
        return await self._exchange(count)

    async def _await_answer(
        self, request: service_pb2.TellAndAskRequest
    ) -> tuple[service_pb2.TellAndAskResponse, list[Trial]]:
        """Sends the request. Repeating it gives the same trials, since it keeps its id."""
        # The server's notes say that NaN counts as a failure, which does not deserve a warning
        # here.
        response = await self._session.sender.exchange(request, logging.INFO)
        trials = await self._session.take(response, wait=False)
        self._held.update(zip(trials, response.trials, strict=True))
        self._unanswered = None
        states = {each.trial_id: decode_state(each.state) for each in response.acknowledgements}
        for trial in [each for each in self._finished if each.id in states]:
            self._told(trial, states[trial.id])
        return response, trials

    async def _tell_each(self) -> None:
        for trial, outcome in list(self._finished.items()):
            try:
                answer = await self._session.sender.deliver(self._unsent(trial, outcome))
            except InvalidArgumentError as error:
                refusal = failed(
                    f"the server refused what f returned: {error}", is_programming_error=True
                )
                self._finished[trial] = refusal
                self._failures.raise_if_broken(trial, refusal)
                answer = await self._session.sender.deliver(self._unsent(trial, refusal))
            self._told(trial, answer.state if answer else None)

    def _told(self, trial: Trial, state: TrialState | None) -> None:
        self._held.pop(trial, None)
        outcome = self._finished.pop(trial)
        if state is TrialState.FAILED and (result := outcome.message(trial)).killed:
            outcome = failed(f"it was killed again and again: {result.interruption}")
        self._failures.count(trial, outcome)

    def _collect(self) -> None:
        for future in [each for each in self._running if each.done()]:
            trial = self._running[future]
            outcome = self._finished[trial] = self._evaluator.outcome(future, trial)
            del self._running[future]
            self._evaluator.forget(future)
            self._failures.raise_if_broken(trial, outcome)
            if outcome.retry_delay:
                self._pause_ends.append(time.monotonic() + outcome.retry_delay)

    def _unsent(self, trial: Trial, outcome: Outcome) -> Unsent:
        message = self._held.get(trial)
        return Unsent(params=message.params if message else None, result=outcome.message(trial))

    def _unsent_results(self) -> list[Unsent]:
        """The results that the server lacks. Another thread calls this, so it reads copies."""
        running = self._running.copy().items()
        outcomes = {
            trial: self._evaluator.returned_outcome(future, trial) for future, trial in running
        }
        outcomes.update(self._finished.copy())
        return [
            self._unsent(trial, outcome)
            for trial, outcome in outcomes.items()
            if outcome and _is_worth_keeping(outcome, trial) and trial in self._held
        ]

    async def _clean_up(self, reachable: bool) -> None:
        """Stores the finished results or leaves them to the outbox, and gives back the rest."""
        self._session = self._session.with_retry_timeout(EXIT_SECONDS)
        for future, trial in self._running.items():
            if outcome := self._evaluator.returned_outcome(future, trial):
                self._finished[trial] = outcome
            elif not future.cancel() and isinstance(future, Future):
                tell_late = functools.partial(self._tell_late, trial, self._held.get(trial))
                future.add_done_callback(tell_late)
                self._evaluator.left_running[future] = trial
        self._running.clear()
        try:
            if reachable:
                await self._give_back()
        except NotFoundError:
            self._held.clear()  # The session was deleted, so its results are of no use.
        except NatgradError as error:
            logger.warning("could not give trials back: %s", error)
        finally:
            self._session.leases.drop(self._session.key, map(lease_of, self._held))

    async def _give_back(self) -> None:
        if self._unanswered is not None:
            with _ignoring_refused_results():
                await self._await_answer(self._unanswered)
        for trial, outcome in self._finished.items():
            if trial in self._held and _is_worth_keeping(outcome, trial):
                with _ignoring_refused_results():
                    await self._session.sender.deliver(self._unsent(trial, outcome))
                    del self._held[trial]
        self._finished.clear()
        stops = {trial: interrupted("optimize was stopped", trial) for trial in self._held}
        with _ignoring_refused_results():
            await self._session.sender.tell([stop.message(trial) for trial, stop in stops.items()])
            stops.clear()
        for trial, stop in stops.items():
            await self._session.sender.deliver(self._unsent(trial, stop))

    def _tell_late(
        self, trial: Trial, message: trial_pb2.Trial | None, future: Future[Outcome]
    ) -> None:
        """Stores the result of an evaluation that ended after the loop did."""
        outcome = self._evaluator.returned_outcome(future, trial)
        if outcome and _is_worth_keeping(outcome, trial):
            params = message.params if message else None
            unsent = Unsent(params=params, result=outcome.message(trial))
            try:
                finish(self._session.sender.deliver(unsent))
            except (UnavailableError, FailedPreconditionError):  # The client may be closed.
                self._session.sender.outbox.keep([unsent])
            except NatgradError as error:
                logger.info("the late result of trial %d was not stored: %s", trial.id, error)


@contextlib.contextmanager
def _ignoring_refused_results() -> Generator[None, None, None]:
    try:
        yield
    except NatgradError as error:
        if not concerns_one_result(error):
            raise


def has_given_result(evaluator: Evaluator, future: Pending, trial: Trial) -> bool:
    outcome = evaluator.returned_outcome(future, trial)
    return outcome is not None and _is_worth_keeping(outcome, trial)


def _is_worth_keeping(outcome: Outcome, trial: Trial) -> bool:
    """Whether to store an outcome at an early end. What ended the loop may cause errors too."""
    return not outcome.error and not outcome.message(trial).HasField("interruption")
