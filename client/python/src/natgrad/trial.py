"""Trials, the results told for them, and the server's answer to a result."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from enum import Enum
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
from google.protobuf.timestamp_pb2 import Timestamp
from numpy.typing import ArrayLike, NDArray

from natgrad import _arguments as check
from natgrad import _values
from natgrad._display import html, text
from natgrad._display.text import cell
from natgrad.errors import NotFoundError, invalid
from natgrad.v1 import trial_pb2

# One objective or, if there are several, all of them: in their order or by name.
Value = SupportsFloat | Iterable[SupportsFloat | None] | Mapping[str, SupportsFloat | None]


class TrialState(str, Enum):
    """What has become of a trial. Each state equals its string, such as "completed"."""

    RUNNING = "running"
    QUEUED = "queued"
    COMPLETED = "completed"
    FAILED = "failed"
    ABANDONED = "abandoned"
    RETRACTED = "retracted"
    UNKNOWN = "unknown"  # A state of a newer server.

    def __str__(self) -> str:
        return self.value


_STATES = {
    trial_pb2.TrialState.Value(f"TRIAL_STATE_{state.name}"): state
    for state in TrialState
    if state is not TrialState.UNKNOWN
}
_FAILURE_KINDS = {
    number: name.removeprefix("FAILURE_KIND_").lower() if number else None
    for name, number in trial_pb2.FailureKind.items()
}


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """A point to evaluate, with its state and result at the time when it was read.

    `trial[name]` is the value of one parameter, and `params` holds all of them. A trial holds no
    connection, so it can be pickled and sent to another process. The server uses its `ticket` to
    check that a result belongs to this very point.

    A parameter whose `when` does not hold is absent from `params`, and is named in `inactive`.
    `derived` has the session's derived values: those of the parameters alone and, once the trial
    has a result, also those of its metrics.

    For a failed trial, `reason` says why, and `failure_kind` is "reported", "not_finite" or
    "killed". `residuals` is None if the trial has none, or if the call left them out.

    A retracted trial has no `value`, and its `reason` says why the result was taken back.
    `enqueued` is set if the point came from `Session.enqueue`, and not from the search.
    """

    id: int
    state: TrialState
    params: dict[str, Any]
    value: float | None
    constraints: list[float]
    metrics: dict[str, float]
    gradient: dict[str, Any]
    feasible: bool
    reason: str
    seed: int
    attempt: int
    imported: bool
    worker: str
    start_time: datetime | None
    end_time: datetime | None
    session_name: str
    ticket: str = ""
    failure_kind: str | None = None
    residuals: NDArray[np.float64] | None = None
    enqueued: bool = False
    derived: dict[str, float] = field(default_factory=dict)
    inactive: tuple[str, ...] = ()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"derived": {}} | state)  # A pickle of an earlier release lacks it.

    def __repr__(self) -> str:
        return _trial_text(self)

    def _repr_html_(self) -> str:
        return _trial_html(self)

    def __getitem__(self, name: str) -> Any:
        if name in self.params:
            return self.params[name]
        if name in self.inactive:
            raise NotFoundError(
                f"parameter {name!r} is inactive in trial {self.id}, since its `when` does not hold"
            )
        if name in self.derived:
            raise NotFoundError(f"{name!r} is not a parameter. Write trial.derived[{name!r}]")
        raise NotFoundError(f"no parameter is named {name!r}; there are {list(self.params)}")

    def __contains__(self, name: object) -> bool:
        return name in self.params


@dataclass(frozen=True)
class Result:
    """What an evaluation gave. Return it under `optimize`, or pass it to a call like `tell_many`.

    `trial` is a trial or its id. For `import_trials` it is a dict of parameters, and under
    `optimize` it is left out. `value`, `constraints`, `metrics`, `gradient` and `residuals` are as
    in `Session.tell`.

    `failure` gives the reason why the point cannot be evaluated. `interruption` gives the reason
    why the machine failed, and the point is then handed out again.
    """

    trial: Trial | SupportsIndex | Mapping[str, Any] | None = None
    value: Value | None = None
    constraints: ArrayLike | None = None
    metrics: Mapping[str, SupportsFloat] | None = None
    failure: str | BaseException | None = None
    interruption: str | BaseException | None = None
    gradient: Mapping[str, ArrayLike] | None = None
    residuals: ArrayLike | None = None


@dataclass(frozen=True)
class Acknowledgement:
    """The server's confirmation that a result, an enqueued point or a retraction is stored.

    `repeated` is set if the server already had it. `note` explains a result that was not stored as
    given, such as a NaN that made its trial fail.
    """

    trial_id: int
    state: TrialState
    repeated: bool
    note: str


def decode_trial(
    message: trial_pb2.Trial,
    session_name: str,
    names: tuple[str, ...],
    derived_names: Iterable[str],
) -> Trial:
    metrics = message.metrics
    params = _values.decode_point(message.params, names)
    derived = message.derived or metrics  # With a result, the server moves them to the metrics.
    return Trial(
        id=message.id,
        state=decode_state(message.state),
        params=params,
        value=message.value if message.HasField("value") else None,
        constraints=message.constraints[:],
        metrics=dict(sorted(metrics.items())) if metrics else {},
        gradient=_values.decode_point(message.gradient, names),
        feasible=message.feasible,
        reason=message.reason,
        seed=message.seed,
        attempt=message.attempt,
        imported=message.imported,
        worker=message.worker,
        start_time=decode_time(message.start_time),
        end_time=decode_time(message.end_time) if message.HasField("end_time") else None,
        session_name=session_name,
        ticket=message.ticket,
        failure_kind=_FAILURE_KINDS.get(message.failure_kind, "unknown"),
        residuals=np.array(message.residuals) if message.residuals else None,
        enqueued=message.enqueued,
        derived={name: derived[name] for name in derived_names if name in derived},
        inactive=tuple(name for name in names if name not in params),
    )


def decode_state(state: trial_pb2.TrialState) -> TrialState:
    return _STATES.get(state, TrialState.UNKNOWN)


def decode_time(message: Timestamp) -> datetime | None:
    seconds = message.seconds + message.nanos / 1e9
    return datetime.fromtimestamp(seconds, timezone.utc) if seconds else None


def decode_acknowledgement(message: trial_pb2.Acknowledgement) -> Acknowledgement:
    state = decode_state(message.state)
    return Acknowledgement(message.trial_id, state, message.repeated, message.note)


def as_result(path: str, given: object) -> Result:
    if isinstance(given, Result):
        return given
    return Result(*check.pair(path, "a Result or a pair that ends in the value", given))


def _flat_residuals(path: str, given: ArrayLike) -> list[float]:
    residuals = check.array(path, given, math.nan)
    if not 0 < residuals.size <= check.MAX_RESIDUALS:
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
    prefix: str, result: Result, objectives: tuple[str, ...] = ()
) -> trial_pb2.Result:
    """Encodes a result without its trial. A missing number becomes NaN.

    `prefix` starts the field's name in an error, as "results[3]." does. `objectives` are the
    session's if it has several.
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
        message.residuals.extend(_flat_residuals(f"{prefix}residuals", result.residuals))
    if result.failure is not None:
        message.failure = check.reason(result.failure)
    if result.interruption is not None:
        message.interruption = check.reason(result.interruption)
    return message


def encode_result(
    prefix: str, result: Result, session_name: str, objectives: tuple[str, ...]
) -> trial_pb2.Result:
    message = encode_outcome(prefix, result, objectives)
    trial = result.trial
    if not isinstance(trial, Trial):
        if not isinstance(check.plain(trial), int):
            raise check.expected(f"{prefix}trial", "one trial or its id", trial)
        message.trial_id = check.whole(f"{prefix}trial", trial, check.INT64_MAX)
    elif trial.session_name == session_name:
        message.trial_id, message.attempt, message.ticket = trial.id, trial.attempt, trial.ticket
    else:
        raise invalid(f"{prefix}trial", f"belongs to the session {trial.session_name!r}")
    return message


def other_metrics(trial: Trial) -> dict[str, float]:
    """The trial's metrics without the default objective, which only repeats its value."""
    return {name: x for name, x in trial.metrics.items() if (name, x) != ("value", trial.value)}


def state_label(trial: Trial) -> str:
    return "infeasible" if trial.state == "completed" and not trial.feasible else str(trial.state)


def _trial_text(trial: Trial) -> str:
    return (
        f"Trial(id={trial.id}, state={str(trial.state)!r}, "
        f"params={text.brief_repr(trial.params)}, value={trial.value!r}"
        + (", feasible=False)" if state_label(trial) == "infeasible" else ")")
    )


def _trial_html(trial: Trial) -> str:
    outputs = {
        "value": trial.value,
        "residuals": trial.residuals,  # If there are none, a metric of this name takes their place.
        **trial.metrics,
        **{f"constraints[{i}]": number for i, number in enumerate(trial.constraints)},
    }
    return html.card(
        f"Trial {trial.id}: {state_label(trial)}",
        # The end of a traceback says what went wrong.
        html.note(cell(trial.reason.strip().rpartition("\n")[2])),
        html.fields("parameter", html.spread_out(trial.params)),
        html.fields("derived", {k: x for k, x in trial.derived.items() if k not in outputs}),
        html.fields("output", {name: x for name, x in outputs.items() if x is not None}),
    )
