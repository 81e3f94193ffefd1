"""Evaluations that each algorithm for real spaces needs to bring BBOB functions within 1e-8.

Where a package has the same algorithm, its row follows. Peers restart from random points, and the
evolution strategies among them with twice the population, as natgrad's do.
"""

import argparse
import itertools
import math
import statistics
from collections.abc import Callable, Iterator
from functools import partial

import cma
import cmaes
import cocoex
import numpy as np
import scipy.optimize
from bridge import Optimizer, Point, Vector
from coco_targets import evaluations_to_final_target, problems

START_RANGE = 4.0
STEP_SIZE = 2.0
BUDGET = 100_000

Objective = Callable[[Point], float]
# Minimizes from the first start, and may go on from the others, until the objective raises.
Solver = Callable[[Objective, Iterator[Point], int], None]


def natgrad(algorithm: str, **options: str | bool) -> Solver:
    def solve(objective: Objective, starts: Iterator[Point], seed: int) -> None:
        start = next(starts)
        space = [Vector(start.size, scale=STEP_SIZE, initial=start)]
        optimizer = Optimizer(algorithm, space, seed=seed, options=options, budget=BUDGET)
        while trial := optimizer.ask():
            optimizer.tell(trial, objective(trial.point))

    return solve


def pycma_diagonal(objective: Objective, starts: Iterator[Point], seed: int) -> None:
    options = {"seed": seed, "verbose": -9, "CMA_diagonal": True}
    cma.fmin2(objective, partial(next, starts), STEP_SIZE, options, restarts=9, incpopsize=2)


def cmaes_xnes(objective: Objective, starts: Iterator[Point], seed: int) -> None:
    population = None
    for restart, start in enumerate(starts):
        strategy = cmaes.XNES(start, STEP_SIZE, seed=seed + restart, population_size=population)
        while not strategy.should_stop():
            points = [strategy.ask() for _ in range(strategy.population_size)]
            strategy.tell([(point, objective(point)) for point in points])
        population = 2 * strategy.population_size


def scipy_nelder_mead(objective: Objective, starts: Iterator[Point], _seed: int) -> None:
    for start in starts:
        simplex = np.vstack([start, start + STEP_SIZE * np.eye(start.size)])
        options = {"adaptive": True, "initial_simplex": simplex, "xatol": 1e-11, "maxfev": BUDGET}
        scipy.optimize.minimize(objective, start, method="Nelder-Mead", options=options)


UNIMODAL = (1, 2, 8, 10, 12)
SEPARABLE = (1, 2)
RUGGED = (15, 21, 22)

# For each dimension, the rows: a name, a solver, and the functions that it is meant for.
TABLES: dict[int, list[tuple[str, Solver, tuple[int, ...]]]] = {
    10: [
        ("`cma-es`", natgrad("cma-es"), UNIMODAL),
        ("`sep-cma-es`", natgrad("sep-cma-es"), SEPARABLE),
        ("pycma, diagonal", pycma_diagonal, SEPARABLE),
        ("`snes`", natgrad("snes"), SEPARABLE),
        ("`lm-ma-es`", natgrad("lm-ma-es"), (1, 8, 12)),
        ("`xnes`", natgrad("xnes"), UNIMODAL),
        ("cmaes, xNES", cmaes_xnes, UNIMODAL),
        ("`igo`", natgrad("igo"), UNIMODAL),
        ("`igo`, cross-entropy", natgrad("igo", preset="cross-entropy"), (1, 2, 10)),
        ("`nelder-mead`", natgrad("nelder-mead"), UNIMODAL),
        ("SciPy, adaptive Nelder-Mead", scipy_nelder_mead, UNIMODAL),
    ],
    40: [
        ("`cma-es`", natgrad("cma-es"), (2, 10, 11)),
        ("`cma-es`, not diagonal", natgrad("cma-es", diagonal=False), (2, 10, 11)),
    ],
    5: [
        (f"`cma-es`, {schedule}", natgrad("cma-es", restart_schedule=schedule), RUGGED)
        for schedule in ("ipop", "bipop", "constant")
    ],
}


def evaluations_to_target(solver: Solver, problem: cocoex.Problem) -> float:
    seed = 1000 * problem.id_instance + problem.id_function
    draw = np.random.default_rng(seed).uniform
    starts = (draw(-START_RANGE, START_RANGE, problem.dimension) for _ in itertools.count())
    return evaluations_to_final_target(problem, BUDGET, lambda f: solver(f, starts, seed))


def cell(counts: list[float]) -> str:
    """The median, and in brackets how many runs missed the target."""
    median, missed = statistics.median(counts), counts.count(math.inf)
    text = f"{median:,.0f}" if median < math.inf else f"> {BUDGET:,}"
    return f"{text} ({missed})" if missed else text


def print_table(dimension: int, instances: range) -> None:
    columns = sorted({function for *_, functions in TABLES[dimension] for function in functions})
    print(f"\n| d = {dimension} | {' | '.join(f'f{function}' for function in columns)} |")
    print(f"|{' --- |' * (len(columns) + 1)}")
    for name, solver, functions in TABLES[dimension]:
        cells = dict.fromkeys(columns, "")
        for function in functions:
            suite = problems("bbob", [function], dimension, instances)
            cells[function] = cell([evaluations_to_target(solver, problem) for problem in suite])
        print(f"| {name} | {' | '.join(cells.values())} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dimensions", type=int, nargs="+", default=list(TABLES), choices=TABLES)
    parser.add_argument("--first-instance", type=int, default=101)
    parser.add_argument("--instances", type=int, default=9, help="how many")
    arguments = parser.parse_args()
    if min(arguments.first_instance, arguments.instances) < 1:
        parser.error("--first-instance and --instances must be at least 1")
    instances = range(arguments.first_instance, arguments.first_instance + arguments.instances)
    for dimension in arguments.dimensions:
        print_table(dimension, instances)


if __name__ == "__main__":
    main()
