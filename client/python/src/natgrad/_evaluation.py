"""Calls the user's function, wherever the executor runs it, and reads what it gave."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from natgrad import _arguments as check
from natgrad.errors import InvalidArgumentError, NotFoundError, Retry
from natgrad.trial import Result, Trial, encode_outcome
from natgrad.v1 import trial_pb2

Function = Callable[[Trial], Any]

FIRST_REST_SECONDS = 0.1
LONGEST_REST_SECONDS = 60.0
# These come from the text of a function, and seldom from a point.
MISTAKES = (NameError, ImportError, SyntaxError, NotFoundError)


@dataclass(frozen=True)
class Outcome:
    """Only plain data, since an exception or a result may hold what cannot be pickled."""

    result: bytes
    error: str = ""
    mistake: bool = False
    rest: float = 0

    def message(self, trial: Trial) -> trial_pb2.Result:
        message = trial_pb2.Result.FromString(self.result)
        message.trial_id, message.attempt = trial.id, trial.attempt
        return message


def failed(error: str, mistake: bool = False) -> Outcome:
    return Outcome(_encode(Result(failure=error)), error, mistake)


def interrupted(reason: object, trial: Trial, rest: float | None = None) -> Outcome:
    return Outcome(_encode(Result(interruption=str(reason))), rest=_rest(trial, rest))


def evaluate(f: Function, trial: Trial) -> Outcome:
    try:
        returned = f(trial)
    except Exception as error:
        return _raised(error, trial)
    return _returned(returned, trial)


async def evaluate_async(f: Function, trial: Trial) -> Outcome:
    try:
        returned = await f(trial)
    except Exception as error:
        return _raised(error, trial)
    return _returned(returned, trial)


def _rest(trial: Trial, given: float | None) -> float:
    doubled = FIRST_REST_SECONDS * 2.0 ** min(trial.attempt - 1, 20)
    return min(doubled, LONGEST_REST_SECONDS) if given is None else check.number("delay", given)


def _raised(error: Exception, trial: Trial) -> Outcome:
    if isinstance(error, Retry):
        return interrupted(error, trial, error.delay)
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    text = "".join(traceback.format_exception(type(error), error, frames))
    return failed(text.rstrip(), isinstance(error, MISTAKES))


def _returned(returned: Any, trial: Trial) -> Outcome:
    try:
        result = _as_result(returned)
        rest = 0 if result.interruption is None else _rest(trial, None)
        return Outcome(_encode(result), rest=rest)
    except InvalidArgumentError as error:
        return failed(f"what f returned is not a result: {error}", mistake=True)


def _as_result(returned: Any) -> Result:
    if isinstance(returned, Result):
        if not isinstance(returned.trial, Trial | None):
            raise check.expected("Result.trial", "the trial, or left out", returned.trial)
        return returned
    if hasattr(returned, "items"):
        metrics = check.named("metrics", returned)
        parts = {key: metrics.pop(key) for key in ("constraints", "gradient") if key in metrics}
        return Result(metrics=metrics, **parts)
    return Result(value=check.number("value", returned))


def _encode(result: Result) -> bytes:
    return encode_outcome("", result).SerializeToString()
