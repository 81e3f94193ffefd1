"""A problem as SciPy states it: a function of an array, with `x0`, `bounds` and `constraints`."""

import dataclasses
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from natgrad import _arguments as check
from natgrad._minimize.array_constraints import ArrayConstraint, has_limits, read_limits
from natgrad._minimize.linear_rules import LinearRule, moved_onto
from natgrad._requests.designs import is_point, is_table
from natgrad.errors import invalid
from natgrad.space import Vector
from natgrad.trial import Result, Trial

logger = logging.getLogger("natgrad")

Array = NDArray[np.float64]

# The name of the one parameter in the session of such a problem.
PARAMETER = "x"


@dataclass(frozen=True)
class ArrayFunction:
    """A function of a trial that calls `f(x, *args)`. Unlike a closure, it can be pickled."""

    f: Callable[..., Any]
    args: tuple[Any, ...]
    constraints: list[ArrayConstraint]

    def __call__(self, trial: Trial) -> Any:
        # Each function gets its own copy, which it may change or keep.
        x = trial[PARAMETER]
        returned = self.f(x.copy(), *self.args)
        if not self.constraints or returned is None or _reports_a_problem(returned):
            return returned
        excesses = [excess for each in self.constraints for excess in each.excesses(x.copy())]
        if isinstance(returned, Result):
            return dataclasses.replace(
                returned, constraints=[*_constraints_from_f(returned), *excesses]
            )
        if hasattr(returned, "items"):
            return {**returned, "constraints": [*_constraints_from_f(returned), *excesses]}
        return Result(value=returned, constraints=excesses)


def _reports_a_problem(returned: object) -> bool:
    return isinstance(returned, Result) and (
        returned.failure is not None or returned.interruption is not None
    )


def _constraints_from_f(returned: Any) -> list[float]:
    """The constraints that `f` itself has returned."""
    given = returned.constraints if isinstance(returned, Result) else returned.get("constraints")
    return check.numbers("constraints", given, missing=np.nan)


def read_vector(x0: object, bounds: object) -> Vector:
    """The parameter that `x0` and `bounds` describe. One of the two may be None."""
    start = None if x0 is None else _read_start(x0)
    lower, upper = _read_bounds([(None, None)] if bounds is None else bounds)
    if start is None:
        return Vector(len(lower), lower, upper)
    if len(lower) not in (1, len(start)):
        raise invalid("bounds", f"has {len(lower)} pairs, but x0 has {len(start)} numbers")
    lower, upper = np.broadcast_to(lower, start.shape), np.broadcast_to(upper, start.shape)
    inside = np.clip(start, lower, upper)
    if moved := np.flatnonzero(inside != start).tolist():
        logger.warning(
            "x0[%d] is %r, outside its bounds, so the search starts from %r",
            moved[0],
            float(start[moved[0]]),
            float(inside[moved[0]]),
        )
    return Vector(len(start), lower, upper, inside, _first_steps(inside, upper - lower))


def with_guess_that_keeps(rules: list[LinearRule], vector: Vector) -> Vector:
    """SciPy allows an `x0` that breaks the constraints, but a first guess must keep the rules."""
    if vector.initial is None:
        return vector
    start, lower, upper = map(np.asarray, (vector.initial, vector.lower, vector.upper))
    scales = upper - lower if vector.scale is None else np.asarray(vector.scale)
    return dataclasses.replace(vector, initial=moved_onto(rules, start, lower, upper, scales))


def read_points(enqueue: Any, size: int) -> object:
    """Turns the arrays of `enqueue` into dicts. A flat list is one point, unless `size` is 1."""
    if is_point(enqueue) or is_table(enqueue):
        return enqueue
    points = check.listed("enqueue", enqueue)
    if size > 1 and points and not any(map(np.iterable, points)):
        points = [points]
    return [
        point
        if is_point(point)
        else {PARAMETER: np.atleast_1d(check.array(f"enqueue[{index}]", point))}
        for index, point in enumerate(points)
    ]


def _first_steps(start: Array, widths: Array) -> Array | None:
    """The first standard deviations, or None to leave them to the server.

    Without both bounds, only the first guess tells whether a variable is in farads or in ohms. A
    bounded variable starts with a quarter of its range, as it would on the server.
    """
    if np.isfinite(widths).all():
        return None
    magnitudes = np.where(start == 0, 1, np.abs(start))
    return np.where(np.isfinite(widths) & (widths > 0), widths / 4, magnitudes)


def _read_start(x0: object) -> Array:
    if has_limits(x0):
        raise invalid("x0", "must be a first guess. Give bounds as bounds=...")
    start = np.atleast_1d(check.array("x0", x0))
    if start.ndim > 1:
        raise invalid(
            "x0",
            f"must have one dimension, not the shape {start.shape}. If these are bounds, write "
            "bounds=...; otherwise pass np.ravel(x0), and reshape x in f",
        )
    if not start.size or not np.isfinite(start).all():
        raise check.expected("x0", "one or more finite numbers", x0)
    return start


def _read_bounds(bounds: Any) -> tuple[Array, Array]:
    if has_limits(bounds):
        lower, upper = read_limits("bounds", bounds)
    elif hasattr(bounds, "items"):
        raise invalid("bounds", "must be a list of pairs. For names, give a space of ng.Real")
    else:
        lows, highs = [], []
        for index, given in enumerate(check.listed("bounds", bounds)):
            path = f"bounds[{index}]"
            low, high = check.pair(path, "a pair (lower, upper), with None for no bound", given)
            lows.append(check.number(path, low, missing=-np.inf))
            highs.append(check.number(path, high, missing=np.inf))
        lower, upper = np.array(lows), np.array(highs)
    if not lower.size:
        raise check.expected("bounds", "a pair (lower, upper) for each variable", bounds)
    holds_a_number = (lower <= upper) & (lower < np.inf) & (upper > -np.inf)
    if not holds_a_number.all():
        index = int(np.argmin(holds_a_number))
        raise invalid(f"bounds[{index}]", f"no number is from {lower[index]} to {upper[index]}")
    return lower, upper
