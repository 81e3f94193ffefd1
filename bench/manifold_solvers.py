"""natgrad and its peers on one manifold. Each runs until the objective raises or it gives up."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from bridge import Curved, Manifold, Optimizer, Point
from manifold_problems import nearest

PYCMA = "pycma"
PYMANOPT = ("pymanopt-pso", "pymanopt-nm")
PYCMA_STEP_SIZE = 0.3

Objective = Callable[[Point], float]


class Unsupported(Exception):
    """The solver cannot search this manifold."""


def solve(
    solver: str, manifold: Curved, objective: Objective, start: Point, seed: int, budget: int
) -> None:
    if solver == PYCMA:
        solve_with_pycma(manifold, objective, start, seed)
    elif solver in PYMANOPT:
        solve_with_pymanopt(solver, manifold, objective, seed, budget)
    else:
        space = [dataclasses.replace(manifold, initial=start)]
        optimizer = Optimizer(solver, space, seed=seed, budget=budget)
        while trial := optimizer.ask():
            optimizer.tell(trial, objective(trial.point.reshape(start.shape)))


def solve_with_pycma(manifold: Curved, objective: Objective, start: Point, seed: int) -> None:
    """Searches the entries that are neither constant nor repeated, and projects each sample."""
    import cma  # The peers take seconds to import.

    free = np.ones(start.shape, dtype=bool)
    if manifold.kind == Manifold.SPD:
        free = np.triu(free)
    elif manifold.kind == Manifold.RIGID_MOTION:
        free[-1] = False

    def projected(entries: Point) -> float:
        numbers = np.zeros(start.shape)
        numbers[free] = entries
        if manifold.kind == Manifold.SPD:
            numbers += np.triu(numbers, 1).T
        return objective(nearest(manifold, numbers))

    options = {"seed": seed, "verbose": -9}
    cma.fmin2(projected, start[free], PYCMA_STEP_SIZE, options, restarts=9, incpopsize=2)


def pymanopt_manifold(manifold: Curved) -> Any:
    from pymanopt import manifolds

    match manifold.kind:
        case Manifold.SPHERE:
            return manifolds.Sphere(manifold.rows)
        case Manifold.ROTATION:
            return manifolds.SpecialOrthogonalGroup(manifold.rows)
        case Manifold.RIGID_MOTION:
            rotations = manifolds.SpecialOrthogonalGroup(manifold.rows)
            return manifolds.Product([rotations, manifolds.Euclidean(manifold.rows)])
        case Manifold.SPD:
            return manifolds.SymmetricPositiveDefinite(manifold.rows)
        case Manifold.GRASSMANN:
            return manifolds.Grassmann(manifold.rows, manifold.columns)
    raise Unsupported("pymanopt has no logarithm on this manifold")


def solve_with_pymanopt(
    solver: str, manifold: Curved, objective: Objective, seed: int, budget: int
) -> None:
    """Both methods draw their own first points."""
    import pymanopt

    def of_motion(rotation: Point, translation: Point) -> float:
        motion = np.eye(manifold.rows + 1)
        motion[:-1] = np.column_stack([rotation, translation])
        return objective(motion)

    domain = pymanopt_manifold(manifold)
    cost = of_motion if manifold.kind == Manifold.RIGID_MOTION else objective
    limits = {"max_cost_evaluations": budget, "max_time": math.inf, "verbosity": 0}
    if solver == "pymanopt-pso":
        # Its inertia falls over the iterations, so they are set to match the budget.
        iterations = math.ceil(budget / min(40, 10 * domain.dim))
        optimizer = pymanopt.optimizers.ParticleSwarm(max_iterations=iterations, **limits)
    elif manifold.kind == Manifold.RIGID_MOTION:
        raise Unsupported("pymanopt's centroid fails on a product of manifolds")
    else:
        optimizer = pymanopt.optimizers.NelderMead(max_iterations=budget, **limits)
    np.random.seed(seed)
    optimizer.run(pymanopt.Problem(domain, pymanopt.function.numpy(domain)(cost)))
