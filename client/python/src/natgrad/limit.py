"""The limits that a trial breaks, and those that may hold it back."""

from dataclasses import dataclass

from natgrad.v1 import session_pb2

# A relative gap below this is left by the arithmetic, as in 0.1 + 0.2 <= 0.3.
_ROUNDING_ERROR = 1e-12

_KINDS = {
    number: name.removeprefix("LIMIT_KIND_").lower()
    for name, number in session_pb2.LimitKind.items()
}


@dataclass(frozen=True)
class Limit:
    """One limit, and a trial's `value` for it. `upper` says whether `limit` is a maximum.

    `kind` is "metric", "told" for one of a result's `constraints`, "bound" for a parameter's bound,
    or "rule". A rule's `name` is its text, and its two sides are `value` and `limit`. `excess` is
    how far the value lies beyond the limit, or None if the limit holds.
    """

    kind: str
    name: str
    upper: bool
    limit: float
    value: float
    excess: float | None

    def __str__(self) -> str:
        rule = f"{self.name} {'<=' if self.upper else '>='} {self.limit:.15g}"
        excess = self.excess
        if self.kind == "rule":
            rule = self.name
            beyond = self.value - self.limit if self.upper else self.limit - self.value
            if beyond > _ROUNDING_ERROR * abs(self.limit):
                excess = beyond
        if excess is None:
            return f"{rule} holds at {self.value:.15g}"
        return f"{rule} is missed by {excess:.3g}"


def decode_limit(message: session_pb2.Limit) -> Limit:
    return Limit(
        kind=_KINDS.get(message.kind, "unknown"),
        name=message.name,
        upper=message.upper,
        limit=message.limit,
        value=message.value,
        excess=message.excess if message.HasField("excess") else None,
    )


def describe_nearest(progress: session_pb2.Progress) -> str:
    """A clause that says how the nearest trial misses its limits, or "" if there is none."""
    if not progress.nearest_trial_id:
        return ""
    worst = "".join(filter(str.isprintable, str(decode_limit(progress.worst_limit))))
    others = f" (+{progress.broken_limits - 1} more)" if progress.broken_limits > 1 else ""
    return f"nearest is trial {progress.nearest_trial_id}: {worst}{others}"
