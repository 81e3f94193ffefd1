"""What one evaluation gave, as a message that names no trial."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from natgrad import _arguments as check
from natgrad import _values
from natgrad.errors import invalid
from natgrad.trial import Result
from natgrad.v1 import trial_pb2


def result_of_dict(given: Any) -> Result:
    """Reads a dict of metrics, in which some keys stand for other parts of a result."""
    metrics = check.named("metrics", given)
    keys = ["constraints", "gradient"]
    # A single number named "residuals" is an ordinary metric, such as a solver's last residual.
    if np.iterable(metrics.get("residuals")):
        keys.append("residuals")
    parts = {key: metrics.pop(key) for key in keys if key in metrics}
    return Result(metrics=metrics, **parts)


def _encode_measurements(path: str, given: Any) -> list[trial_pb2.Measurement]:
    messages = []
    for index, each in enumerate(check.listed(path, given)):
        place = f"{path}[{index}]"
        step, value = check.pair(place, "a pair (step, value)", each)
        step, value = (
            check.step(f"{place}.step", step),
            check.number(f"{place}.value", value, math.nan),
        )
        messages.append(trial_pb2.Measurement(step=step, value=value))
    return messages


def _flat_residuals(path: str, given: ArrayLike, may_be_empty: bool) -> list[float]:
    residuals = check.array(path, given, math.nan)
    if residuals.size > check.MAX_RESIDUALS or not (residuals.size or may_be_empty):
        limit = check.MAX_RESIDUALS
        raise invalid(path, f"has {residuals.size} numbers; it must have from 1 to {limit}")
    return list(residuals.ravel().tolist())


def _with_named_objectives(prefix: str, result: Result, objectives: tuple[str, ...]) -> Result:
    """Moves a value that holds several objectives to the metrics."""
    path = f"{prefix}value"
    given: Any = result.value
    if hasattr(given, "_fields") and not set(given._fields).isdisjoint(objectives):
        given = given._asdict()  # The order of a named tuple may not be that of the objectives.
    if hasattr(given, "items"):
        values = check.named(path, given)
    elif len(numbers := check.listed(path, given)) == len(objectives):
        values = {
            name: check.number(f"{path}[{index}]", numbers[index], math.nan)
            for index, name in enumerate(objectives)
        }
    else:
        what = f"{len(objectives)} numbers, one for each of the objectives {list(objectives)}"
        raise check.expected(path, f"{what}, or a dict of metrics", given)
    metrics = check.named(f"{prefix}metrics", result.metrics)
    for name in values.keys() & metrics.keys():
        raise invalid(f"{prefix}metrics[{name!r}]", "is given in the value too")
    return replace(result, value=None, metrics=values | metrics)


def encode_outcome(
    prefix: str, result: Result, objectives: tuple[str, ...] = (), may_be_partial: bool = False
) -> trial_pb2.Result:
    """Encodes a result without its trial. A missing number becomes NaN.

    `prefix` starts the field's name in an error, as "results[3]." does. `objectives` are the
    session's if it has several. `may_be_partial` says that the evaluation may have been stopped.
    """
    if objectives and np.iterable(result.value):
        result = _with_named_objectives(prefix, result, objectives)
    elif isinstance(result.value, tuple | list) and len(result.value) > 1:
        what = "a number, unless the session is created with several `objectives`"
        raise check.expected(f"{prefix}value", what, result.value)
    if result.failure is not None and result.interruption is not None:
        raise invalid(f"{prefix}interruption", "cannot be given together with a failure")
    message = trial_pb2.Result()
    if result.value is not None:
        message.value = check.number(f"{prefix}value", result.value, math.nan)
    if result.constraints is not None:
        path = f"{prefix}constraints"
        message.constraints.extend(check.numbers(path, result.constraints, math.nan))
    if result.metrics is not None:
        for name, x in check.named(f"{prefix}metrics", result.metrics).items():
            message.metrics[name] = check.number(f"{prefix}metrics[{name!r}]", x, math.nan)
    if result.gradient is not None:
        for name, part in check.named(f"{prefix}gradient", result.gradient).items():
            path = f"{prefix}gradient[{name!r}]"
            message.gradient[name].CopyFrom(_values.encode_numbers(path, part, math.nan))
    if result.residuals is not None:
        path, may_be_empty = f"{prefix}residuals", may_be_partial or bool(result.stopped_early)
        message.residuals.extend(_flat_residuals(path, result.residuals, may_be_empty))
    if result.failure is not None:
        message.failure = check.reason(result.failure)
    if result.interruption is not None:
        message.interruption = check.reason(result.interruption)
    if result.stopped_early is not None:
        path = f"{prefix}stopped_early"
        is_stopped = check.flag(path, result.stopped_early)
        if not message.WhichOneof("problem"):
            message.stopped_early = is_stopped
        elif is_stopped:
            raise invalid(path, "cannot be given together with a failure or an interruption")
    if result.measurements is not None:
        path = f"{prefix}measurements"
        message.measurements.extend(_encode_measurements(path, result.measurements))
    return message
