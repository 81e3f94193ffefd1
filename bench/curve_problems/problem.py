"""A problem whose evaluation runs in steps, and shows its objective after each."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from small_budget.problem import FAILURE, Array, Integer, Outputs, Real

Point = Mapping[str, float]


def _five_digits(number: float) -> float:
    return float(f"{number:.5g}")


@dataclass(frozen=True)
class CurveProblem:
    """The value after the last step is to be minimized, and a point always gives the same curve."""

    variables: Mapping[str, Real | Integer]
    steps: int
    # Takes the variables by name, and computes one more step whenever it is asked for its outputs.
    model: Callable[..., Iterator[Outputs]]
    limit_count: int = 0

    @property
    def name(self) -> str:
        return self.model.__name__

    def from_unit(self, unit: Array) -> Point:
        """The point at a position in the unit cube."""
        pairs = zip(self.variables.items(), np.clip(unit, 0, 1).tolist(), strict=True)
        return {name: variable.from_unit(position) for (name, variable), position in pairs}

    def curve(self, point: Point) -> Iterator[Outputs]:
        """The outputs of steps 1, 2 and so on, with five digits. Only the last has constraints.

        A run that overflows fails at that step, and so costs no solver the rest of its steps.
        """
        run = self.model(**point)
        for step in range(1, self.steps + 1):
            with np.errstate(all="ignore"):
                outputs = next(run)
            if not math.isfinite(outputs.value):
                yield FAILURE
                return
            # A simulator rounds the limited quantity, and not its small distance from the limit.
            known = outputs.constraints if step == self.steps else np.empty(0)
            constraints = np.array([_five_digits(excess + 1) - 1 for excess in known])
            yield Outputs(_five_digits(outputs.value), constraints)
