"""Calls the user's function in whichever process the executor chose, and encodes what it gave."""

import math
import os
import socket
import subprocess
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from natgrad import _arguments as check
from natgrad._requests.outcome import encode_outcome, result_of_dict
from natgrad.errors import InvalidArgumentError, NotFoundError, Retry
from natgrad.trial import Result, Trial, may_have_stopped, reporter_of
from natgrad.v1 import trial_pb2

Function = Callable[[Trial], Any]


class BrokenConstraint(Exception):
    """A constraint's function returned something that is wrong at any point, such as None."""


# After an interruption, a worker pauses for a time that doubles with each attempt. The bounds were
# not tuned: they retry a brief fault soon, and do not use up the attempts during a long one.
FIRST_RETRY_DELAY_SECONDS = 0.1
LONGEST_RETRY_DELAY_SECONDS = 60.0
# These errors come from a fault in the function's code, and seldom depend on the point.
PROGRAMMING_ERRORS = (NameError, ImportError, SyntaxError, NotFoundError, BrokenConstraint)
# SIGHUP, SIGINT, SIGKILL and SIGTERM come from a user, a scheduler or a kernel that is short of
# memory. A program that crashes ends by other signals.
OUTSIDE_SIGNALS = (1, 2, 9, 15)
HOST = socket.gethostname()


def current_process() -> tuple[str, int]:
    """Identifies this process among those of a cluster."""
    return HOST, os.getpid()


@dataclass
class Outcome:
    """What an evaluation gave, as plain data, since an exception or a result may not pickle.

    `result` is a serialized `Result` message that names no trial. `error` describes a failure that
    counts towards `max_failures`. `retry_delay` is the seconds for which the worker should pause.
    """

    result: bytes
    error: str = ""
    is_programming_error: bool = False
    retry_delay: float = 0
    warning: str = ""
    process: tuple[str, int] = field(default_factory=current_process)
    seconds: float = math.inf  # How long the function ran, if that is known.

    def message(self, trial: Trial) -> trial_pb2.Result:
        message = trial_pb2.Result.FromString(self.result)
        message.trial_id, message.attempt, message.ticket = trial.id, trial.attempt, trial.ticket
        return message


def failed(error: str, is_programming_error: bool = False) -> Outcome:
    return Outcome(_encode(Result(failure=error)), check.reason(error), is_programming_error)


def interrupted(reason: object, trial: Trial, retry_delay: float | None = None) -> Outcome:
    return Outcome(
        _encode(Result(interruption=str(reason))), retry_delay=_retry_delay(trial, retry_delay)
    )


def killed(reason: object, trial: Trial) -> Outcome:
    """The outcome of a kill from outside. The server fails a point that is killed repeatedly."""
    result = trial_pb2.Result(interruption=check.reason(reason), killed=True)
    return Outcome(result.SerializeToString(), retry_delay=_retry_delay(trial, None))


def without_secrets(outcome: Outcome) -> Outcome:
    """Hides this process's tokens, which an evaluation in another process could not know."""
    if outcome.process == current_process():
        return outcome
    result = trial_pb2.Result.FromString(outcome.result)
    if not (problem := result.WhichOneof("problem")):
        return outcome
    setattr(result, problem, check.reason(getattr(result, problem)))
    return replace(outcome, result=result.SerializeToString(), error=check.reason(outcome.error))


def evaluate(f: Function, trial: Trial, objectives: tuple[str, ...]) -> Outcome:
    start = time.perf_counter()
    try:
        returned = f(trial)
    except Exception as error:
        return _with_measurements(_raised(error, trial), trial)
    return _timed(_with_measurements(_returned(returned, trial, objectives), trial), start)


async def evaluate_async(f: Function, trial: Trial, objectives: tuple[str, ...]) -> Outcome:
    start = time.perf_counter()
    try:
        returned = await f(trial)
    except Exception as error:
        return _with_measurements(_raised(error, trial), trial)
    return _timed(_with_measurements(_returned(returned, trial, objectives), trial), start)


def _with_measurements(outcome: Outcome, trial: Trial) -> Outcome:
    """Adds what only this process knows of the trial's calls of `should_stop`."""
    if (reporter := reporter_of(trial)) and reporter.has_measured:
        result = trial_pb2.Result.FromString(outcome.result)
        reporter.complete(result)
        outcome.result = result.SerializeToString()
        outcome.warning = outcome.warning or reporter.warning
    return outcome


def _timed(outcome: Outcome, start: float) -> Outcome:
    outcome.seconds = time.perf_counter() - start
    return outcome


def _retry_delay(trial: Trial, given: float | None) -> float:
    doubled = FIRST_RETRY_DELAY_SECONDS * 2.0 ** min(trial.attempt - 1, 20)
    return (
        min(doubled, LONGEST_RETRY_DELAY_SECONDS) if given is None else check.number("delay", given)
    )


def _raised(error: Exception, trial: Trial) -> Outcome:
    if isinstance(error, Retry):
        return interrupted(error, trial, error.delay)
    if isinstance(error, subprocess.CalledProcessError) and -error.returncode in OUTSIDE_SIGNALS:
        if (reporter := reporter_of(trial)) and reporter.was_told_to_stop:
            return Outcome(_encode(Result(stopped_early=True)))  # The function sent that signal.
        return killed(error, trial)
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    text = "".join(traceback.format_exception(type(error), error, frames))
    return failed(text.rstrip(), isinstance(error, PROGRAMMING_ERRORS))


def _returned(returned: Any, trial: Trial, objectives: tuple[str, ...]) -> Outcome:
    if isinstance(returned, float):
        return Outcome(trial_pb2.Result(value=returned).SerializeToString())
    try:
        result = _as_result(returned, trial)
        retry_delay = 0 if result.interruption is None else _retry_delay(trial, None)
        message = encode_outcome("", result, objectives, may_have_stopped(trial))
    except InvalidArgumentError as error:
        return failed(f"what f returned is not a result: {error}", is_programming_error=True)
    warning = ""
    for name, part in message.gradient.items():
        if not all(map(math.isfinite, [part.real, *part.array.values])):
            warning = (
                f"gradient[{name!r}] is not finite, so the result is stored without a gradient"
            )
    if warning:
        message.ClearField("gradient")
    return Outcome(message.SerializeToString(), retry_delay=retry_delay, warning=warning)


def _as_result(returned: Any, trial: Trial) -> Result:
    if isinstance(returned, Result):
        if not isinstance(returned.trial, Trial | None):
            raise check.expected("Result.trial", "the trial, or left out", returned.trial)
        return returned
    if hasattr(returned, "items"):
        return result_of_dict(returned)
    if returned is None and not may_have_stopped(trial):
        raise check.expected("value", "a number", returned)  # Most likely `return` was forgotten.
    return Result(value=returned)


def _encode(result: Result) -> bytes:
    return encode_outcome("", result).SerializeToString()
