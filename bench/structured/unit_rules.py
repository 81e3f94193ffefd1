"""A problem's rules as SciPy's constraints on the unit cube."""

from typing import Any

import numpy as np
from scipy.optimize import LinearConstraint, NonlinearConstraint, approx_fprime, minimize
from small_budget.problem import Array

from structured.problem import StructuredProblem


def constraints(problem: StructuredProblem, margin: float) -> list[Any]:
    """Linear rules become LinearConstraints. Inequalities are to be kept by `margin`.

    Each rule is divided by its typical slope, so that its excess is about a distance.
    """
    rules = problem.space.all_rules
    if not rules:
        return []

    def excesses(unit: Array) -> Array:
        values = problem.space.values(problem.from_unit(unit))
        return np.array([rule.excess(values) for rule in rules])

    probes = np.random.default_rng(0).uniform(0.1, 0.9, (9, problem.size))
    slopes = [approx_fprime(probe, excesses).reshape(len(rules), -1) for probe in probes]
    scales = np.median(np.linalg.norm(slopes, axis=2), axis=0)
    offsets = excesses(np.zeros(problem.size)) / scales
    matrix = np.transpose([excesses(axis) / scales - offsets for axis in np.eye(problem.size)])
    errors = [excesses(probe) / scales - offsets - matrix @ probe for probe in probes]
    linear = np.abs(errors).max(axis=0) < 1e-12
    equal = np.array([rule.is_equality for rule in rules])
    assert linear[equal].all(), problem.name

    found = []
    if equal.any():
        found.append(LinearConstraint(matrix[equal], -offsets[equal], -offsets[equal]))
    if (rows := linear & ~equal).any():
        found.append(LinearConstraint(matrix[rows], ub=-offsets[rows] - margin))
    if not linear.all():
        found.append(
            NonlinearConstraint(lambda unit: (excesses(unit) / scales)[~linear], -np.inf, -margin)
        )
    return found


def nearest_allowed(unit: Array, rules: list[Any]) -> Array:
    """The nearest position that keeps these constraints, as far as a local search finds it."""
    found = minimize(
        lambda x: ((x - unit) @ (x - unit), 2 * (x - unit)),
        np.clip(unit, 0, 1),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(unit),
        constraints=rules,
    )
    return np.asarray(found.x)
