"""The rows of SciPy's `LinearConstraint` that every trial must keep, as rules of the session."""

import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

logger = logging.getLogger("natgrad")

Array = NDArray[np.float64]

# Neither was tuned. The server accepts a first guess whose error is far above this tolerance, and
# refuses one that the sweeps have not brought near enough.
MOST_SWEEPS = 1000
RELATIVE_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class LinearRule:
    """The rule `lower <= factors @ x <= upper`, where one limit may be infinite."""

    path: str
    factors: Array
    lower: float
    upper: float

    def text(self, name: str) -> str:
        """The rule as a formula of the vector parameter `name`."""
        total = f"dot({name}, {self.factors.tolist()})"
        if self.lower == self.upper:
            return f"{total} == {self.upper!r}"
        above = f"{self.lower!r} <= " if np.isfinite(self.lower) else ""
        below = f" <= {self.upper!r}" if np.isfinite(self.upper) else ""
        return above + total + below

    def shortfall(self, x: Array) -> float:
        """What must be added to `factors @ x` for the rule to hold. Rounding errors count as 0."""
        total = float(self.factors @ x)
        gap = min(max(total, self.lower), self.upper) - total
        return 0.0 if abs(gap) <= RELATIVE_TOLERANCE * (np.abs(self.factors) @ np.abs(x)) else gap


def moved_onto(
    rules: list[LinearRule], start: Array, lower: Array, upper: Array, scales: Array
) -> Array:
    """A point near `start` that keeps the rules and the bounds, by cyclic projections.

    Distances are measured in `scales`, so that each variable moves in its own units.
    """
    broken = next((rule for rule in rules if rule.shortfall(start)), None)
    if broken is None:
        return start
    point = start
    for _ in range(MOST_SWEEPS):
        for rule in rules:
            gap = rule.shortfall(point)
            direction = np.sign(gap) * rule.factors * scales**2
            # A variable that a bound holds would only slow the others down.
            direction[np.where(direction > 0, point >= upper, point <= lower)] = 0
            if direction.any():
                point = np.clip(point + gap * direction / (rule.factors @ direction), lower, upper)
        if not any(rule.shortfall(point) for rule in rules):
            logger.warning("x0 breaks %s, so the search starts from %s", broken.path, point)
            return point
    return point
