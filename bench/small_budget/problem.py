"""What a problem is: its variables, and the outputs of one evaluation."""

import enum
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Real:
    lower: float
    upper: float
    log: bool = False

    def from_unit(self, unit: float) -> float:
        if self.log:
            value = self.lower * math.pow(self.upper / self.lower, unit)
        else:
            value = self.lower + (self.upper - self.lower) * unit
        return min(max(value, self.lower), self.upper)


@dataclass(frozen=True)
class Discrete:
    """A variable that takes only these values, which are in rising order."""

    values: Sequence[float]

    def from_unit(self, unit: float) -> float:
        count = len(self.values)
        return self.values[min(int(unit * count), count - 1)]


class Listed(Discrete):
    """Sizes from a catalogue."""


class Integer(Discrete):
    def __init__(self, lower: int, upper: int) -> None:
        super().__init__(range(lower, upper + 1))


class Choice(Discrete):
    """The index of one of several options that have no order."""

    def __init__(self, options: int) -> None:
        super().__init__(range(options))


Variable = Real | Discrete


@dataclass(frozen=True)
class Outputs:
    """Smaller values are better, and the value of a failed evaluation is NaN."""

    value: float
    # Each holds when <= 0, and is normalized: 0.01 breaks its limit by about 1%.
    constraints: Array = field(default_factory=lambda: np.empty(0))
    residuals: Array = field(default_factory=lambda: np.empty(0))
    # If there are any, the value is the greatest of them.
    pieces: Array = field(default_factory=lambda: np.empty(0))
    # With several objectives, the value is the first and these are the rest.
    other_values: Array = field(default_factory=lambda: np.empty(0))

    @property
    def failed(self) -> bool:
        return math.isnan(self.value)

    @property
    def feasible(self) -> bool:
        return not self.failed and bool(np.all(self.constraints <= 0))


FAILURE = Outputs(math.nan)


def limited(value: float, *constraints: ArrayLike) -> Outputs:
    """A value under constraints, each argument being one constraint or an array of them."""
    return Outputs(value, np.concatenate([np.ravel(each) for each in constraints], dtype=float))


def fitted(residuals: Array) -> Outputs:
    return Outputs(float(residuals @ residuals), residuals=residuals)


def worst_of(pieces: Array, constraints: ArrayLike = ()) -> Outputs:
    return Outputs(float(pieces.max()), np.array(constraints, dtype=float, ndmin=1), pieces=pieces)


class Kind(str, enum.Enum):
    """The four classes of problem."""

    BOUNDS = "bounds"
    CONSTRAINED = "constrained"
    MIXED = "mixed"
    CALIBRATION = "calibration"


@dataclass(frozen=True)
class Problem:
    name: str
    kind: Kind
    variables: Sequence[Variable]
    function: Callable[[Array], Outputs]
    constraint_count: int = 0
    # The least value in the literature, against which the reference is checked.
    published: float | None = None
    # The program that an evaluation runs, if any.
    simulator: str | None = None
    objective_count: int = field(default=1, kw_only=True)

    @property
    def size(self) -> int:
        return len(self.variables)

    def from_unit(self, unit: ArrayLike) -> Array:
        """The point at a position in the unit cube."""
        positions = np.clip(np.asarray(unit, dtype=float), 0, 1)
        pairs = zip(self.variables, positions, strict=True)
        return np.array([variable.from_unit(position) for variable, position in pairs], dtype=float)

    def centre(self) -> Array:
        return self.from_unit(np.full(self.size, 0.5))

    def allows(self, point: Array) -> bool:
        """Whether the point keeps the rules between the variables. A box has none."""
        return True

    def evaluate(self, point: Array) -> Outputs:
        """Any output that is not finite makes the evaluation a failure."""
        with np.errstate(all="ignore"):
            outputs = self.function(point)
        if not all(
            map(math.isfinite, [outputs.value, *outputs.other_values, *outputs.constraints])
        ):
            return FAILURE
        assert len(outputs.constraints) == self.constraint_count, self.name
        assert 1 + len(outputs.other_values) == self.objective_count, self.name
        return outputs
