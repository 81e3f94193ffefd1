"""natgrad, pycma and COBYQA on a BBOB problem, from the same random start."""

from collections.abc import Callable

import cma
import cocoex
import numpy as np
from bridge import Optimizer, Point, Vector
from scipy.optimize import minimize

START_RANGE = 4.0
STEP_SIZE = 2.0
# The functions of the package that run CMA-ES without and with its surrogate.
PYCMA = {"pycma": cma.fmin2, "pycma-lq": cma.fmin_lq_surr2}

Objective = Callable[[Point], float]


def solve(solver: str, objective: Objective, problem: cocoex.Problem, budget: int) -> None:
    """Runs until `objective` raises or the solver gives up.

    `solver` is in PYCMA, "cobyqa", or one of natgrad's.
    """
    seed = 1000 * problem.id_instance + problem.id_function
    random = np.random.default_rng(seed)

    def next_start() -> Point:
        return random.uniform(-START_RANGE, START_RANGE, int(problem.dimension))

    if solver in PYCMA:
        options = {"seed": seed, "verbose": -9}
        PYCMA[solver](objective, next_start, STEP_SIZE, options, restarts=9, incpopsize=2)
        return
    if solver == "cobyqa":
        radii = {"initial_tr_radius": STEP_SIZE, "final_tr_radius": 1e-8}
        while True:
            minimize(objective, next_start(), method="COBYQA", options={"maxfev": budget, **radii})
    space = [Vector(problem.dimension, scale=STEP_SIZE, initial=next_start())]
    optimizer = Optimizer(solver, space, seed=seed, budget=budget)
    while trial := optimizer.ask():
        optimizer.tell(trial, objective(trial.point))
