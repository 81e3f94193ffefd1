"""Reports the measurements of one attempt, and remembers what the evaluation was told."""

import logging
from typing import Any, NamedTuple

from natgrad import _arguments as check
from natgrad._awaitable_answers import PendingAnswer, is_in_event_loop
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
        self._pickles = 0
        self._earlier_forks = forks.count
        # How many copies there were at the last call, if the server did not answer it. Else 0.
        self._copies_at_outage = 0
        self._refusals: Backoff | None = None
        self._is_server_too_old = False  # It would refuse a result that has measurements.

    def __deepcopy__(self, memo: dict[int, Any]) -> "Reporter":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        with forks.lock:
            self._pickles += 1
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
    def was_told_to_stop(self) -> bool:
        return bool(self._stop)

    @property
    def may_have_stopped(self) -> bool:
        """Whether the evaluation was told to stop, or could have been through a copy."""
        return self.was_told_to_stop or self._copies > 0

    @property
    def _copies(self) -> int:
        """How many copies were made by pickling or forking. Each may ask out of our sight."""
        return self._pickles + forks.count - self._earlier_forks

    def add(self, step: float, value: float) -> None:
        with forks.lock:
            if step > self._last_step:
                self._last_step = step
                self._backlog.append((step, value))
                if len(self._backlog) > LONGEST_BACKLOG:
                    del self._backlog[KEPT_AT_START]
                self._stop = False  # The evaluation has gone on.
                self._note_answer(None)

    def should_stop(self, step: float, value: float) -> bool | PendingAnswer:
        self.add(step, value)
        if self._destination.is_asyncio and is_in_event_loop():
            return PendingAnswer(lambda: self._send((step, value)), self._note_answer)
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
            # Only the server knows whether a copy was told to stop, so the field is then left to
            # it. But after an outage, the server's last answer may be one that nobody has heard.
            if self._stop or (self._stop is False and self._copies == self._copies_at_outage):
                result.stopped_early = self._stop

    def _note_answer(self, stop: bool | None) -> bool:
        """Without an answer, a new step goes on, and a repeated step keeps its answer."""
        with forks.lock:
            self._stop = bool(self._stop) if stop is None else stop
            self._copies_at_outage = self._copies if stop is None else 0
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


def _encode(measurements: list[tuple[float, float]]) -> list[trial_pb2.Measurement]:
    return [trial_pb2.Measurement(step=step, value=value) for step, value in measurements]
