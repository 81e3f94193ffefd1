"""The state of a session, its counts of trials, and its budget."""

from dataclasses import dataclass
from enum import Enum

from natgrad._display.fields import ShownAsFields
from natgrad.limit import Limit, decode_limit
from natgrad.trial import Trial
from natgrad.v1 import session_pb2


class SessionState(str, Enum):
    """Whether a session hands out trials. Each state equals its string, such as "active"."""

    ACTIVE = "active"
    PAUSED = "paused"
    STOPPED = "stopped"
    UNKNOWN = "unknown"  # A state of a newer server.

    def __str__(self) -> str:
        return self.value


_STATES = {
    session_pb2.SessionState.Value(f"SESSION_STATE_{state.name}"): state
    for state in SessionState
    if state is not SessionState.UNKNOWN
}
_STOP_REASONS = {
    number: name.removeprefix("STOP_REASON_").lower() if number else None
    for name, number in session_pb2.StopReason.items()
}


@dataclass(frozen=True)
class Estimate:
    """The pooled results at one point of a noisy session, whose mean is `value`.

    `results` counts failures too. `standard_error` is None while there is only one value.
    """

    trial_id: int
    value: float
    standard_error: float | None
    results: int
    feasible_results: int


@dataclass(frozen=True)
class CurveSummary:
    """What the measurements of the ended trials add up to.

    `final_step` is where a typical trial ends that is not stopped, or None if none has.
    `steps_saved` and `time_saved`, in seconds, estimate what the trials that were `stopped_early`
    would still have taken.
    """

    stopped_early: int
    final_step: float | None
    steps_run: float
    steps_saved: float
    time_saved: float


@dataclass(frozen=True)
class Progress(ShownAsFields):
    """The state of a session, its counts of trials and its best value.

    `evaluations` is the count that the budget limits. `elapsed` is the seconds during which trials
    ran. In a noisy session, `best_estimate` holds the results behind `best_value`; otherwise it is
    None.

    While no trial is feasible, `broken_limits` is the number of limits that the nearest trial
    breaks, and `worst_limit` is the one that it misses by the most.

    `stall` is the number of evaluations since the last gain, which `max_stall` limits. `retracted`
    trials count as neither completed nor failed.

    With several objectives, `front_size` counts the front's members, and the best value is that of
    the first objective.

    `completed` includes the trials that were `stopped_early`, and `curves` says what they saved. It
    is None until a trial has ended that has measurements or was stopped.
    """

    state: SessionState
    stop_reason: str | None
    stop_message: str
    evaluations: int
    running: int
    queued: int
    completed: int
    failed: int
    abandoned: int
    imported: int
    best_trial_id: int | None
    best_value: float | None
    elapsed: float
    revision: int
    best_estimate: Estimate | None = None
    nearest_trial_id: int | None = None
    broken_limits: int = 0
    worst_limit: Limit | None = None
    stall: int = 0
    retracted: int = 0
    front_size: int = 0
    curves: CurveSummary | None = None

    @property
    def stopped_early(self) -> int:
        return self.curves.stopped_early if self.curves else 0


@dataclass(frozen=True)
class Budget(ShownAsFields):
    """The limits at which a session stops. None means no limit. `max_duration` is in seconds."""

    max_evaluations: int | None
    target: float | None
    max_duration: float | None
    max_stall: int | None = None


@dataclass(frozen=True)
class Update:
    """One change from `Session.watch`, with the trials that ended since the previous update.

    Pass `revision` to a later `watch` to continue from this point.
    """

    progress: Progress
    trials: list[Trial]
    revision: int


def decode_progress(message: session_pb2.Progress) -> Progress:
    return Progress(
        state=_STATES.get(message.state, SessionState.UNKNOWN),
        stop_reason=_STOP_REASONS.get(message.stop_reason, "unknown"),
        stop_message=message.stop_message,
        evaluations=message.evaluations,
        running=message.running,
        queued=message.queued,
        completed=message.completed,
        failed=message.failed,
        abandoned=message.abandoned,
        imported=message.imported,
        best_trial_id=message.best_trial_id or None,
        best_value=message.best_value if message.HasField("best_value") else None,
        elapsed=message.elapsed.ToNanoseconds() / 1e9,
        revision=message.revision,
        best_estimate=_decode_estimate(message.best_estimate)
        if message.HasField("best_estimate")
        else None,
        nearest_trial_id=message.nearest_trial_id or None,
        broken_limits=message.broken_limits,
        worst_limit=decode_limit(message.worst_limit) if message.HasField("worst_limit") else None,
        stall=message.stall,
        retracted=message.retracted,
        front_size=message.front_size,
        curves=_decode_summary(message.curves) if message.HasField("curves") else None,
    )


def describe_savings(progress: Progress) -> str:
    """Such as "3 trials were stopped early, which saved about 40% of the steps", or else empty."""
    if not (count := progress.stopped_early):
        return ""
    saved = describe_saved(progress)
    subject = "1 trial was" if count == 1 else f"{count:,} trials were"
    return f"{subject} stopped early" + (saved and f", which saved {saved}")


def describe_saved(progress: Progress) -> str:
    """Such as "about 40% of the steps (2.5 h)". It is empty while nothing is known to be saved."""
    curves = progress.curves
    if curves is None or not curves.steps_saved > 0:
        return ""
    share = curves.steps_saved / (curves.steps_saved + curves.steps_run)
    units = (("days", 86400), ("h", 3600), ("min", 60), ("s", 1))
    times = (
        f" ({curves.time_saved / seconds:,.1f} {unit})"
        for unit, seconds in units
        if curves.time_saved >= seconds
    )
    return f"about {share:.0%} of the steps{next(times, '')}"


def _decode_summary(message: session_pb2.CurveSummary) -> CurveSummary:
    return CurveSummary(
        stopped_early=message.stopped_early,
        final_step=message.final_step if message.HasField("final_step") else None,
        steps_run=message.steps_run,
        steps_saved=message.steps_saved,
        time_saved=message.time_saved.ToNanoseconds() / 1e9,
    )


def _decode_estimate(message: session_pb2.Estimate) -> Estimate:
    return Estimate(
        trial_id=message.trial_id,
        value=message.value,
        standard_error=message.standard_error if message.HasField("standard_error") else None,
        results=message.results,
        feasible_results=message.feasible_results,
    )


def decode_budget(message: session_pb2.Budget) -> Budget:
    seconds = message.max_duration.ToNanoseconds() / 1e9
    return Budget(
        max_evaluations=message.max_evaluations if message.HasField("max_evaluations") else None,
        target=message.target if message.HasField("target") else None,
        max_duration=seconds if message.HasField("max_duration") else None,
        max_stall=message.max_stall if message.HasField("max_stall") else None,
    )
