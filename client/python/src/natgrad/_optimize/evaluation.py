"""Calls the user's function, wherever the executor runs it, and reads what it gave."""

import math
import os
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from natgrad import _arguments as check
from natgrad.errors import InvalidArgumentError, NotFoundError, Retry
from natgrad.trial import Result, Trial, encode_outcome
from natgrad.v1 import trial_pb2

Function = Callable[[Trial], Any]


class BrokenConstraint(Exception):
    """A constraint's function returned what is wrong at any point, such as None."""


FIRST_REST_SECONDS = 0.1
LONGEST_REST_SECONDS = 60.0
# These come from the text of a function, and seldom from a point.
MISTAKES = (NameError, ImportError, SyntaxError, NotFoundError, BrokenConstraint)
# SIGHUP, SIGINT, SIGKILL and SIGTERM come from a user, a scheduler or a kernel that is short of
# memory. A program that crashes ends by other signals.
OUTSIDE_SIGNALS = (1, 2, 9, 15)
HOST = socket.gethostname()


class Place(NamedTuple):
    """The process in which an evaluation ran."""

    host: str
    process_group: int
    process: int


def current_place() -> Place:
    return Place(HOST, 0 if sys.platform == "win32" else os.getpgrp(), os.getpid())


@dataclass(frozen=True)
class Outcome:
    """Only plain data, since an exception or a result may hold what cannot be pickled."""

    result: bytes
    error: str = ""
    mistake: bool = False
    rest: float = 0
    warning: str = ""
    place: Place = field(default_factory=current_place)

    def message(self, trial: Trial) -> trial_pb2.Result:
        message = trial_pb2.Result.FromString(self.result)
        message.trial_id, message.attempt, message.ticket = trial.id, trial.attempt, trial.ticket
        return message


def failed(error: str, mistake: bool = False) -> Outcome:
    return Outcome(_encode(Result(failure=error)), check.reason(error), mistake)


def interrupted(reason: object, trial: Trial, rest: float | None = None) -> Outcome:
    return Outcome(_encode(Result(interruption=str(reason))), rest=_rest(trial, rest))


def killed(reason: object, trial: Trial) -> Outcome:
    """The point goes out again, but the server fails one that is killed again and again."""
    result = trial_pb2.Result(interruption=check.reason(reason), killed=True)
    return Outcome(result.SerializeToString(), rest=_rest(trial, None))


def without_secrets(outcome: Outcome) -> Outcome:
    """Another process knows only the secrets in its environment, not this one's tokens."""
    result = trial_pb2.Result.FromString(outcome.result)
    if not (problem := result.WhichOneof("problem")):
        return outcome
    setattr(result, problem, check.reason(getattr(result, problem)))
    return replace(outcome, result=result.SerializeToString(), error=check.reason(outcome.error))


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
    if isinstance(error, subprocess.CalledProcessError) and -error.returncode in OUTSIDE_SIGNALS:
        return killed(error, trial)
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    text = "".join(traceback.format_exception(type(error), error, frames))
    return failed(text.rstrip(), isinstance(error, MISTAKES))


def _returned(returned: Any, trial: Trial) -> Outcome:
    if isinstance(returned, float):
        return Outcome(trial_pb2.Result(value=returned).SerializeToString())
    try:
        result = _as_result(returned)
        rest = 0 if result.interruption is None else _rest(trial, None)
        message = encode_outcome("", result)
    except InvalidArgumentError as error:
        return failed(f"what f returned is not a result: {error}", mistake=True)
    warning = ""
    for name, part in message.gradient.items():
        if not all(map(math.isfinite, [part.real, *part.array.values])):
            warning = (
                f"gradient[{name!r}] is not finite, so the result is stored without a gradient"
            )
    if warning:
        message.ClearField("gradient")
    return Outcome(message.SerializeToString(), rest=rest, warning=warning)


def _as_result(returned: Any) -> Result:
    if isinstance(returned, Result):
        if not isinstance(returned.trial, Trial | None):
            raise check.expected("Result.trial", "the trial, or left out", returned.trial)
        return returned
    if hasattr(returned, "items"):
        metrics = check.named("metrics", returned)
        keys = ["constraints", "gradient"]
        # One number of this name is an ordinary metric, such as a solver's last residual.
        if np.iterable(metrics.get("residuals")):
            keys.append("residuals")
        parts = {key: metrics.pop(key) for key in keys if key in metrics}
        return Result(metrics=metrics, **parts)
    if returned is None:  # Most likely `return` was forgotten.
        raise check.expected("value", "a number", returned)
    return Result(value=returned)


def _encode(result: Result) -> bytes:
    return encode_outcome("", result).SerializeToString()
