"""Reports the measurements of one attempt, and remembers what the evaluation was told."""

import asyncio
import logging
from collections.abc import Generator
from typing import Any, NamedTuple

from natgrad import _arguments as check
from natgrad._transport.measurements import forks
from natgrad._transport.measurements.backoff import Backoff
from natgrad._transport.measurements.call import Request
from natgrad._transport.measurements.endpoint import Endpoint
from natgrad.errors import UnavailableError, UnimplementedError
from natgrad.v1 import trial_pb2

logger = logging.getLogger("natgrad")

# A full backlog loses measurements from its middle. It keeps the start, which the server stores in
# full, and the newest ones, on which the next answer depends. Its size was not tuned.
LONGEST_BACKLOG = 1000
KEPT_AT_START = 256


class Destination(NamedTuple):
    """What the trials of one session share."""

    endpoint: Endpoint
    session_name: str
    session_uid: str
    is_asyncio: bool


class Reporter:
    """The implementation of `Trial.should_stop`. It is thread-safe, and can be pickled."""

    def __init__(self, destination: Destination, trial_id: int, attempt: int, ticket: str) -> None:
        # Why the last report failed, if that happened out of sight of the client's process.
        self.warning = ""
        self._destination = destination
        self._lease = trial_id, attempt, ticket
        self._backlog: list[tuple[float, float]] = []
        self._last_step = -1.0
        # The last answer that the evaluation got from this object, or None if it never asked.
        self._stop: bool | None = None
        # These two tell whether a copy was made since then, which may have got a later answer.
        self._was_pickled = False
        self._forks = forks.count
        self._refusals: Backoff | None = None
        self._is_server_too_old = False  # It would refuse a result that has measurements.

    def __deepcopy__(self, memo: dict[int, Any]) -> "Reporter":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        with forks.lock:
            self._was_pickled = True
            # The copy cannot rely on an answer to go on, since the original may ask again.
            state = {
                "_backlog": self._backlog.copy(),
                "_last_step": self._last_step,
                "_stop": self._stop or None,
            }
        return Reporter, (self._destination, *self._lease), state

    @property
    def has_measured(self) -> bool:
        return self._last_step >= 0

    @property
    def may_have_stopped(self) -> bool:
        """Whether the evaluation was told to stop, or could have been through a copy."""
        return bool(self._stop) or self._was_pickled or self._forks != forks.count

    def add(self, step: float, value: float) -> None:
        with forks.lock:
            if step > self._last_step:
                self._last_step = step
                self._backlog.append((step, value))
                if len(self._backlog) > LONGEST_BACKLOG:
                    del self._backlog[KEPT_AT_START]
                self._note_answer(False)  # The evaluation has gone on.

    def should_stop(self, step: float, value: float) -> "bool | PendingAnswer":
        self.add(step, value)
        if self._destination.is_asyncio and _is_in_event_loop():
            return PendingAnswer(self, (step, value))
        return self._note_answer(self._send((step, value)))

    def complete(self, result: trial_pb2.Result) -> None:
        """Adds the backlog to the result, and whether it is partial if that is known here."""
        if not self.has_measured or self._is_server_too_old or result.HasField("interruption"):
            return
        with forks.lock:
            given = max((each.step for each in result.measurements), default=-1)
            result.measurements.extend(_encode([each for each in self._backlog if each[0] > given]))
            if result.HasField("failure") or result.HasField("stopped_early"):
                return
            if self._stop or (self._stop is not None and not self.may_have_stopped):
                result.stopped_early = self._stop

    def _note_answer(self, stop: bool | None) -> bool:
        """Without an answer, a new step goes on, and a repeated step keeps its answer."""
        with forks.lock:
            self._stop = bool(self._stop) if stop is None else stop
            self._was_pickled, self._forks = False, forks.count
            return self._stop

    def _send(self, newest: tuple[float, float]) -> bool | None:
        """Reports the backlog, and returns the server's answer, or None if there is none."""
        endpoint, session_name, session_uid, _ = self._destination
        if endpoint.backoff.is_pausing() or (self._refusals and self._refusals.is_pausing()):
            return None
        with forks.lock:
            sent, sent_up_to = self._backlog.copy(), self._last_step
        trial_id, attempt, ticket = self._lease
        request = Request(
            session_id=session_name,
            session_uid=session_uid,
            trial_id=trial_id,
            attempt=attempt,
            ticket=ticket,
            measurements=_encode(sent or [newest]),  # A report needs at least one.
        )
        try:
            response = endpoint.report(request)
        except UnavailableError as error:
            logger.info("trial %d could not report: %s", trial_id, error)
            self._warn(f"the server at {endpoint.address} does not answer")
            return None
        except Exception as error:  # Nothing that goes wrong here may fail a simulation.
            self._refusals = self._refusals or Backoff()
            self._refusals.note_failure(0)
            self._is_server_too_old = isinstance(error, UnimplementedError)
            self._warn(check.reason(error))
            return None
        with forks.lock:
            self._backlog = [each for each in self._backlog if each[0] > sent_up_to]
        self._refusals = None
        self.warning = endpoint.last_warning = ""
        if response.stop:
            logger.info("trial %d should stop: %s", trial_id, response.reason)
        return response.stop

    def _warn(self, cause: str) -> None:
        endpoint = self._destination.endpoint
        warning = f"should_stop answers False while it cannot report: {cause}"
        if not endpoint.is_in_client_process:
            self.warning = warning
        if warning != endpoint.last_warning:
            endpoint.last_warning = warning
            logger.warning("%s", warning)


class PendingAnswer:
    """What `should_stop` returns in an event loop. Awaiting it leaves the loop free.

    A coroutine object would count as True where `await` is missing, as it must be in a plain
    function that a coroutine calls. This object then waits for the real answer instead.
    """

    _has_warned = False

    def __init__(self, reporter: Reporter, newest: tuple[float, float]) -> None:
        self._reporter = reporter
        self._newest = newest
        self._stop: bool | None = None

    def __repr__(self) -> str:
        return "<the answer of should_stop, which is to be awaited>"

    def __await__(self) -> Generator[Any, None, bool]:
        if self._stop is None:
            answer = yield from asyncio.to_thread(self._reporter._send, self._newest).__await__()
            self._stop = self._reporter._note_answer(answer)
        return self._stop

    def __bool__(self) -> bool:
        if self._stop is None:
            if not PendingAnswer._has_warned:
                PendingAnswer._has_warned = True
                logger.warning("should_stop holds up the event loop unless it is awaited")
            self._stop = self._reporter._note_answer(self._reporter._send(self._newest))
        return self._stop


def _is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _encode(measurements: list[tuple[float, float]]) -> list[trial_pb2.Measurement]:
    return [trial_pb2.Measurement(step=step, value=value) for step, value in measurements]
