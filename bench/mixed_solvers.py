"""natgrad and its peers on mixed problems. Each runs until the objective raises an exception."""

import itertools
import math
from collections.abc import Callable

import numpy as np
import optuna
from bridge import Choice, Integer, Optimizer, Parameter, Point, Vector
from cmaes import CatCMAwM
from mixed_problems import BOUND, Problem

Objective = Callable[[Point], float]


def solve_with_natgrad(
    algorithm: str, problem: Problem, objective: Objective, seed: int, budget: int
) -> None:
    space: list[Parameter] = [Integer(0, count - 1) for count in problem.levels]
    space += [Vector(problem.reals, -BOUND, BOUND), *map(Choice, problem.options)]
    optimizer = Optimizer(algorithm, space, seed=seed, budget=budget)
    while trial := optimizer.ask():
        optimizer.tell(trial, objective(trial.point))


def solve_with_tpe(problem: Problem, objective: Objective, seed: int) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    while True:
        trial = study.ask()
        point: list[float] = [
            *(trial.suggest_int(f"z{i}", 0, count - 1) for i, count in enumerate(problem.levels)),
            *(trial.suggest_float(f"x{i}", -BOUND, BOUND) for i in range(problem.reals)),
            *(trial.suggest_categorical(f"c{i}", range(n)) for i, n in enumerate(problem.options)),
        ]
        study.tell(trial, objective(np.array(point, dtype=float)))


def solve_with_catcma(problem: Problem, objective: Objective, seed: int) -> None:
    """The package's defaults first, then restarts from random means with twice the population."""
    random = np.random.default_rng(seed)
    lower = np.array([-BOUND] * problem.reals + [0] * len(problem.levels))
    upper = np.array([BOUND] * problem.reals + [count - 1 for count in problem.levels])
    for restart in itertools.count():
        optimizer = CatCMAwM(
            x_space=[[-BOUND, BOUND]] * problem.reals,
            z_space=[list(range(count)) for count in problem.levels] or None,
            c_space=problem.options or None,
            population_size=(4 + int(3 * math.log(problem.dimension))) << restart,
            mean=random.uniform(lower, upper) if restart else None,
            cov=np.diag(np.square((upper - lower) / 4)) if restart else None,
            seed=int(random.integers(2**31)),
        )
        _run_catcma(optimizer, objective, problem.dimension)


def _run_catcma(optimizer: CatCMAwM, objective: Objective, dimension: int) -> None:
    # The package's own stop rule is for real variables, and discrete mutations can put it off.
    patience = 50 + 30 * dimension // optimizer.population_size
    best, last_gain = math.inf, 0
    while optimizer.generation - last_gain < patience:
        solutions = [optimizer.ask() for _ in range(optimizer.population_size)]
        values = [objective(_point_of(solution)) for solution in solutions]
        optimizer.tell(list(zip(solutions, values, strict=True)))
        if min(values) < best - 1e-10:
            best, last_gain = min(values), optimizer.generation
        if optimizer.should_stop():
            return


def _point_of(solution: CatCMAwM.Solution) -> Point:
    options = None if solution.c is None else solution.c.argmax(axis=1)
    parts = [part for part in (solution.z, solution.x, options) if part is not None]
    return np.concatenate(parts, dtype=float)
