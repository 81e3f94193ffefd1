"""Trials, the results told for them, and the server's answer to a result."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import InitVar, dataclass, field
from datetime import datetime, timezone
from enum import Enum
from typing import Any, NamedTuple, Protocol, SupportsFloat, SupportsIndex

import numpy as np
from google.protobuf.timestamp_pb2 import Timestamp
from numpy.typing import ArrayLike, NDArray

from natgrad import _arguments as check
from natgrad import _values
from natgrad._awaitable_answers import AwaitableFalse, is_in_event_loop
from natgrad._display import html, text
from natgrad._display.text import cell
from natgrad.errors import NotFoundError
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


class Measurement(NamedTuple):
    """The objective's `value` when an evaluation had come as far as `step`."""

    step: float
    value: float


class _Reporter(Protocol):
    """What a running trial has of its client. `_transport.measurements` implements it."""

    warning: str

    @property
    def has_measured(self) -> bool: ...

    @property
    def was_told_to_stop(self) -> bool: ...

    @property
    def may_have_stopped(self) -> bool: ...

    def add(self, step: float, value: float) -> None: ...

    def should_stop(self, step: float, value: float) -> Any: ...

    def complete(self, result: trial_pb2.Result) -> None: ...


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """A point to evaluate, with its state and result at the time when it was read.

    `trial[name]` is the value of one parameter, and `params` holds all of them. A trial can be
    pickled and sent to another process. The server uses its `ticket` to check that a result belongs
    to this very point.

    A parameter whose `when` does not hold is absent from `params`, and is named in `inactive`.
    `derived` has the session's derived values: those of the parameters alone and, once the trial
    has a result, also those of its metrics.

    For a failed trial, `reason` says why, and `failure_kind` is "reported", "not_finite" or
    "killed". `residuals` is None if the trial has none, or if the call left them out.

    A retracted trial has no `value`, and its `reason` says why the result was taken back.
    `enqueued` is set if the point came from `Session.enqueue`, and not from the search.

    A trial that was `stopped_early` is completed, but has no `value` and is not `feasible`. The
    search takes its `estimated_value` instead. `last_measurement` is the end of the trial's curve.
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
    stopped_early: bool = False
    last_measurement: Measurement | None = None
    estimated_value: float | None = None
    # It is no field, so that `asdict` gives plain data, but `replace` passes it on.
    _reporter: InitVar[_Reporter | None] = None

    def __post_init__(self, _reporter: _Reporter | None) -> None:
        if _reporter is not None:
            vars(self)["_reporter"] = _reporter

    def should_stop(self, step: SupportsFloat, value: SupportsFloat) -> Any:
        """Reports the objective's `value` so far, and returns whether to end the evaluation now.

        `step` is how far the evaluation has come, such as an epoch, and must rise. After True,
        return or tell whatever you have, even None. The trial is then stored as stopped early.

        It works in any thread or process. If the server does not answer soon, it returns False and
        sends the measurement later. For a trial that is not running, it only returns False.

        With the asyncio client, write `await trial.should_stop(...)` in a coroutine.
        """
        measurement = check.step("step", step), check.number("value", value, math.nan)
        if reporter := reporter_of(self):
            return reporter.should_stop(*measurement)
        return AwaitableFalse() if is_in_event_loop() else False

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

    `stopped_early` is as in `Session.tell`. `measurements` are (step, value) pairs that have not
    been reported, such as the curve of an imported result.
    """

    trial: Trial | SupportsIndex | Mapping[str, Any] | None = None
    value: Value | None = None
    constraints: ArrayLike | None = None
    metrics: Mapping[str, SupportsFloat] | None = None
    failure: str | BaseException | None = None
    interruption: str | BaseException | None = None
    gradient: Mapping[str, ArrayLike] | None = None
    residuals: ArrayLike | None = None
    stopped_early: bool | None = None
    measurements: Iterable[tuple[SupportsFloat, SupportsFloat]] | NDArray[Any] | None = None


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


def reporter_of(trial: Trial) -> _Reporter | None:
    """None unless the trial was running when it was read."""
    return vars(trial).get("_reporter")


def may_have_stopped(trial: Trial | None) -> bool:
    """Whether `should_stop` may have said True, in any process, so that no number is needed."""
    reporter = None if trial is None else reporter_of(trial)
    return reporter is not None and reporter.may_have_stopped


def decode_trial(
    message: trial_pb2.Trial,
    session_name: str,
    names: tuple[str, ...],
    derived_names: Iterable[str],
    reporter: _Reporter | None = None,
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
        stopped_early=message.stopped_early,
        last_measurement=Measurement(message.last_measurement.step, message.last_measurement.value)
        if message.HasField("last_measurement")
        else None,
        estimated_value=message.estimated_value if message.HasField("estimated_value") else None,
        _reporter=reporter,
    )


def decode_state(state: trial_pb2.TrialState) -> TrialState:
    return _STATES.get(state, TrialState.UNKNOWN)


def decode_time(message: Timestamp) -> datetime | None:
    seconds = message.seconds + message.nanos / 1e9
    return datetime.fromtimestamp(seconds, timezone.utc) if seconds else None


def decode_acknowledgement(message: trial_pb2.Acknowledgement) -> Acknowledgement:
    state = decode_state(message.state)
    return Acknowledgement(message.trial_id, state, message.repeated, message.note)


def other_metrics(trial: Trial) -> dict[str, float]:
    """The trial's metrics without the default objective, which only repeats its value."""
    return {name: x for name, x in trial.metrics.items() if (name, x) != ("value", trial.value)}


class _Judged(Protocol):
    """A trial, or its curve."""

    @property
    def state(self) -> TrialState: ...

    @property
    def stopped_early(self) -> bool: ...

    @property
    def feasible(self) -> bool: ...


def state_label(trial: _Judged) -> str:
    if trial.state != "completed" or trial.feasible:
        return str(trial.state)
    return "stopped early" if trial.stopped_early else "infeasible"


def _trial_text(trial: Trial) -> str:
    return (
        f"Trial(id={trial.id}, state={str(trial.state)!r}, "
        f"params={text.brief_repr(trial.params)}, value={trial.value!r}"
        + (", stopped_early=True" if trial.stopped_early else "")
        + (", feasible=False)" if state_label(trial) == "infeasible" else ")")
    )


def _trial_html(trial: Trial) -> str:
    outputs = {
        "value": trial.value,
        "residuals": trial.residuals,  # If there are none, a metric of this name takes their place.
        **trial.metrics,
        **{f"constraints[{i}]": number for i, number in enumerate(trial.constraints)},
    }
    if trial.last_measurement:
        outputs["last step"], outputs["last measured"] = trial.last_measurement
    if trial.estimated_value is not None:
        outputs["estimated value"] = trial.estimated_value
    return html.card(
        f"Trial {trial.id}: {state_label(trial)}",
        # The end of a traceback says what went wrong.
        html.note(cell(trial.reason.strip().rpartition("\n")[2])),
        html.fields("parameter", html.spread_out(trial.params)),
        html.fields("derived", {k: x for k, x in trial.derived.items() if k not in outputs}),
        html.fields("output", {name: x for name, x in outputs.items() if x is not None}),
    )
