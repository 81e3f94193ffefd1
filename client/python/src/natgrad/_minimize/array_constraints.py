"""SciPy's forms of a constraint, as rules, or as numbers that hold when they are at most 0."""

import functools
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from natgrad import _arguments as check
from natgrad._minimize.linear_rules import LinearRule
from natgrad._optimize.evaluation import BrokenConstraint
from natgrad.errors import InvalidArgumentError, invalid

NO_DERIVATIVES = "natgrad does not use the derivatives of a constraint, so leave them out"
NO_EQUALITIES = (
    "is an equality, which no trial would meet exactly. Give it a tolerance, as in "
    "NonlinearConstraint(fun, -1e-3, 1e-3), or write it as a LinearConstraint if it is linear"
)


@dataclass(frozen=True, eq=False)
class ArrayConstraint:
    """The constraint `lower <= function(x, *args) <= upper`, element by element."""

    path: str
    function: Callable[..., Any]
    args: tuple[Any, ...]
    lower: NDArray[np.float64]
    upper: NDArray[np.float64]

    def excesses(self, x: NDArray[np.float64]) -> list[float]:
        """How far each element lies beyond each of its finite limits, the lower one first."""
        returned = self.function(x, *self.args)
        try:
            values = self._read_values(returned)
        except InvalidArgumentError as error:
            raise BrokenConstraint(str(error)) from None
        excesses = []
        for value, lower, upper in np.broadcast(values, self.lower, self.upper):
            if lower > -np.inf:
                excesses.append(float(lower - value))
            if upper < np.inf:
                excesses.append(float(value - upper))
        # The server would fail a result that has an infinity. Zero also says that the limit holds,
        # and unlike a huge number it does not distort a model of the constraint.
        return [0.0 if excess == -np.inf else excess for excess in excesses]

    def _read_values(self, returned: Any) -> NDArray[np.float64]:
        if returned is None:
            raise invalid(self.path, "its function returned None. Is `return` missing?")
        values = check.array(self.path, returned, missing=np.nan).ravel()
        if self.lower.size not in (1, values.size):
            raise invalid(self.path, f"gave {values.size} numbers for {self.lower.size} limits")
        # False counts as 0, so every point would seem feasible.
        if _has_truth_value(returned) and (self.lower <= 0).all() and (self.upper >= 1).all():
            raise invalid(
                self.path,
                "its function returned True or False, and both are within its limits. Return a "
                "number: for x[0] <= 5, that is 5 - x[0]",
            )
        return values


def _has_truth_value(returned: object) -> bool:
    if isinstance(returned, list | tuple):
        return any(map(_has_truth_value, returned))
    return isinstance(returned, bool) or getattr(returned, "dtype", None) == np.bool_


def are_limits_on_metrics(constraints: object) -> bool:
    """Whether this is the dict that `create_session` takes, whose values are pairs."""
    return isinstance(constraints, Mapping) and not (
        isinstance(constraints.get("type"), str) or callable(constraints.get("fun"))
    )


def read_constraints(given: Any, size: int) -> tuple[list[ArrayConstraint], list[LinearRule]]:
    """Reads one of SciPy's constraints, or a list of them, on `size` variables."""
    if isinstance(given, Mapping) or not np.iterable(given):
        by_path = {"constraints": given}
    else:
        listed = check.listed("constraints", given)
        by_path = {f"constraints[{index}]": each for index, each in enumerate(listed)}
    constraints, rules = [], []
    for path, each in by_path.items():
        if isinstance(each, Mapping):
            constraints.append(_read_dict(path, each))
        elif not has_limits(each):
            raise check.expected(path, "a dict, a NonlinearConstraint or a LinearConstraint", each)
        elif hasattr(each, "A"):
            rest, kept = _read_linear(path, each, size)
            constraints.append(rest)
            rules += kept
        else:
            constraints.append(_read_nonlinear(path, each))
    return constraints, rules


def _read_linear(path: str, given: Any, size: int) -> tuple[ArrayConstraint, list[LinearRule]]:
    """Equalities and rows with `keep_feasible` become rules. A trial may break the other rows."""
    count, columns = given.A.shape
    if columns != size:
        raise invalid(f"{path}.A", f"has {columns} columns for {size} variables")
    lower, upper = (np.broadcast_to(each, count) for each in _ordered_limits(path, given))
    is_rule = (lower == upper) | np.asarray(getattr(given, "keep_feasible", False), dtype=bool)
    is_rule &= np.isfinite(lower) | np.isfinite(upper)
    rules = []
    if is_rule.any():
        matrix = given.A.toarray() if hasattr(given.A, "toarray") else given.A
        rows = check.array(f"{path}.A", matrix)
        if not np.isfinite(rows).all():
            raise invalid(f"{path}.A", "must have only finite numbers")
        rules = [
            LinearRule(path, rows[row], float(lower[row]), float(upper[row]))
            for row in np.flatnonzero(is_rule)
        ]
    lower, upper = np.where(is_rule, -np.inf, lower), np.where(is_rule, np.inf, upper)
    product = functools.partial(operator.matmul, given.A)
    return ArrayConstraint(path, product, (), lower, upper), rules


def _read_nonlinear(path: str, given: Any) -> ArrayConstraint:
    if np.any(getattr(given, "keep_feasible", False)):
        raise invalid(
            f"{path}.keep_feasible",
            "natgrad cannot call this function while it chooses a point. Write it as a formula, as "
            "in rules=['x[0] * x[1] <= 4'], which every trial keeps",
        )
    lower, upper = _ordered_limits(path, given)
    if (lower == upper).any():
        raise invalid(path, NO_EQUALITIES)
    return ArrayConstraint(path, _function_of(path, given), (), lower, upper)


def _ordered_limits(path: str, given: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    lower, upper = read_limits(path, given)
    if not lower.size or not ((lower <= upper) & (lower < np.inf) & (upper > -np.inf)).all():
        raise invalid(path, "lb and ub must be numbers, with lb below ub")
    return lower, upper


def _read_dict(path: str, given: Mapping[str, Any]) -> ArrayConstraint:
    if given.get("jac") is not None:
        raise invalid(f"{path}['jac']", NO_DERIVATIVES)
    if unknown := [key for key in given if key not in ("type", "fun", "args", "jac")]:
        raise check.expected(f"a key of {path}", "'type', 'fun' or 'args'", unknown[0])
    if check.keyword(f"{path}['type']", given.get("type"), {"ineq": False, "eq": True}):
        raise invalid(path, NO_EQUALITIES)
    if not callable(given.get("fun")):
        raise check.expected(f"{path}['fun']", "a function", given.get("fun"))
    args = tuple(check.listed(f"{path}['args']", given.get("args", ())))
    # SciPy's inequality holds when its function is at least 0, the opposite of natgrad's rule.
    return ArrayConstraint(path, given["fun"], args, np.zeros(1), np.full(1, np.inf))


def has_limits(given: object) -> bool:
    """Recognizes SciPy's `Bounds` and its classes of constraint without importing SciPy."""
    return hasattr(given, "lb") and hasattr(given, "ub")


def read_limits(path: str, given: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """`lb` and `ub`, as arrays of one length."""
    lows = check.numbers(f"{path}.lb", given.lb, missing=-np.inf)
    highs = check.numbers(f"{path}.ub", given.ub, missing=np.inf)
    if len(lows) != len(highs) and 1 not in (len(lows), len(highs)):
        raise invalid(path, f"has {len(lows)} numbers in lb, but {len(highs)} in ub")
    lower, upper = np.broadcast_arrays(np.array(lows), np.array(highs))
    return lower.copy(), upper.copy()


def _function_of(path: str, given: Any) -> Callable[..., Any]:
    if not hasattr(given, "fun"):
        return np.asarray  # `differential_evolution` takes a Bounds as a constraint.
    for derivative in ("jac", "hess"):
        if callable(getattr(given, derivative, None)):
            raise invalid(f"{path}.{derivative}", NO_DERIVATIVES)
    function: Callable[..., Any] = given.fun
    if not callable(function):
        raise check.expected(f"{path}.fun", "a function", function)
    return function
