"""A problem with several objectives, whose outputs have five digits as a simulator's do."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from small_budget.problem import Array, Kind, Outputs, Problem, Real, Variable

# The objectives, all to be minimized, and the constraints, which hold when <= 0.
Evaluation = tuple[Sequence[float], ArrayLike]
Model = Callable[[Array], Evaluation]


def _five_digits(numbers: Iterable[float]) -> Array:
    return np.array([float(f"{number:.5g}") for number in numbers])


def front_problem(
    name: str, variables: Sequence[Variable], model: Model, objectives: int, constraints: int = 0
) -> Problem:
    """The model must succeed everywhere within the variables' bounds."""

    def function(point: Array) -> Outputs:
        values, excesses = model(point)
        rounded = _five_digits(values)
        # A simulator rounds the limited quantity, and not its small distance from the limit.
        ratios = _five_digits(np.asarray(excesses, dtype=float) + 1)
        return Outputs(float(rounded[0]), ratios - 1, other_values=rounded[1:])

    if not all(isinstance(variable, Real) for variable in variables):
        kind = Kind.MIXED
    else:
        kind = Kind.CONSTRAINED if constraints else Kind.BOUNDS
    return Problem(name, kind, variables, function, constraints, objective_count=objectives)
