"""Where a session stands."""

from dataclasses import dataclass
from enum import Enum

from natgrad.trial import Trial
from natgrad.v1 import session_pb2


class SessionState(str, Enum):
    ACTIVE = "active"
    PAUSED = "paused"
    STOPPED = "stopped"

    def __str__(self) -> str:
        return self.value


_STATES = {session_pb2.SessionState.Value(f"SESSION_STATE_{s.name}"): s for s in SessionState}
_STOP_REASONS = {
    number: name.removeprefix("STOP_REASON_").lower() if number else None
    for name, number in session_pb2.StopReason.items()
}


@dataclass(frozen=True)
class Progress:
    """`evaluations` counts against the budget. `elapsed` is the seconds in which trials ran."""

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


@dataclass(frozen=True)
class Budget:
    """None is no limit. `max_duration` is in seconds."""

    max_evaluations: int | None
    target: float | None
    max_duration: float | None


@dataclass(frozen=True)
class Update:
    """The trials that ended since the last update. `watch(revision)` goes on from here."""

    progress: Progress
    trials: list[Trial]
    revision: int


def decode_progress(message: session_pb2.Progress) -> Progress:
    return Progress(
        state=_STATES[message.state],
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
    )


def decode_budget(message: session_pb2.Budget) -> Budget:
    seconds = message.max_duration.ToNanoseconds() / 1e9
    return Budget(
        max_evaluations=message.max_evaluations if message.HasField("max_evaluations") else None,
        target=message.target if message.HasField("target") else None,
        max_duration=seconds if message.HasField("max_duration") else None,
    )
