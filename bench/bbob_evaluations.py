"""Evaluations that natgrad and pycma need to bring BBOB functions within 1e-8 of their optimum.

Exits with 1 if, in any dimension, the geometric mean of the ratios of medians exceeds 1.1.
"""

import argparse
import contextlib
import math
import statistics
import sys
from collections.abc import Callable
from functools import partial

import cma
import cocoex
import numpy as np
from bridge import Optimizer, Point, Vector

FUNCTIONS = (1, 2, 8, 10, 11, 12, 13, 14)
DIMENSIONS = (2, 3, 5, 10, 20, 40)
START_RANGE = 4.0
STEP_SIZE = 2.0
BUDGET_PER_DIMENSION = 20_000
MAX_RATIO = 1.1


class Finished(Exception):
    """The target is reached or the budget is spent."""


Objective = Callable[[Point], float]
# Minimizes from a start with a seed, until the objective raises Finished or the solver gives up.
Solver = Callable[[Objective, Point, int], None]


def solve_with_natgrad(algorithm: str, objective: Objective, start: Point, seed: int) -> None:
    space = [Vector(start.size, scale=STEP_SIZE, initial=start)]
    optimizer = Optimizer(algorithm, space, seed=seed, budget=BUDGET_PER_DIMENSION * start.size)
    while trial := optimizer.ask():
        optimizer.tell(trial, objective(trial.point))


def solve_with_pycma(objective: Objective, start: Point, seed: int) -> None:
    random = np.random.default_rng([seed, 1])
    starts = [start]

    def next_start() -> Point:
        return starts.pop() if starts else random.uniform(-START_RANGE, START_RANGE, start.size)

    options = {"seed": seed, "verbose": -9}
    cma.fmin2(objective, next_start, STEP_SIZE, options, restarts=9, incpopsize=2)


def evaluations_to_target(solver: Solver, problem: cocoex.Problem, seed: int) -> float:
    """Infinite if the solver misses the target."""
    budget = BUDGET_PER_DIMENSION * problem.dimension

    def objective(point: Point) -> float:
        value = float(problem(point))
        if problem.final_target_hit or problem.evaluations >= budget:
            raise Finished
        return value

    start = np.random.default_rng(seed).uniform(-START_RANGE, START_RANGE, problem.dimension)
    with contextlib.suppress(Finished):
        solver(objective, start, seed)
    return float(problem.evaluations) if problem.final_target_hit else math.inf


def measure(solver: Solver, function: int, dimension: int, instances: range) -> list[float]:
    suite = cocoex.Suite(
        "bbob",
        f"instances: {instances[0]}-{instances[-1]}",
        f"function_indices: {function} dimensions: {dimension}",
    )
    return [
        evaluations_to_target(solver, problem, seed=1000 * problem.id_instance + function)
        for problem in suite
    ]


def compare(algorithm: str, dimension: int, instances: range) -> float:
    """Prints a table, and returns the geometric mean of the ratios of medians."""
    print(f"\n| d = {dimension} | {algorithm} | pycma {cma.__version__} | Ratio | Missed |")
    print("| --- | --- | --- | --- | --- |")
    ratios = []
    for function in FUNCTIONS:
        ours = measure(partial(solve_with_natgrad, algorithm), function, dimension, instances)
        theirs = measure(solve_with_pycma, function, dimension, instances)
        our_median, their_median = statistics.median(ours), statistics.median(theirs)
        ratios.append(our_median / their_median)
        print(
            f"| f{function} | {our_median:.0f} | {their_median:.0f} | {ratios[-1]:.2f} "
            f"| {ours.count(math.inf)}, {theirs.count(math.inf)} |",
            flush=True,
        )
    mean = math.pow(math.prod(ratios), 1 / len(ratios))
    print(f"| Geometric mean | | | {mean:.2f} | |", flush=True)
    return mean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithm", default="cma-es")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[10, 20], choices=DIMENSIONS)
    parser.add_argument("--first-instance", type=int, default=1)
    parser.add_argument("--instances", type=int, default=15, help="how many")
    arguments = parser.parse_args()
    if min(arguments.first_instance, arguments.instances) < 1:
        parser.error("--first-instance and --instances must be at least 1")
    instances = range(arguments.first_instance, arguments.first_instance + arguments.instances)
    means = [compare(arguments.algorithm, size, instances) for size in arguments.dimensions]
    return 0 if all(mean <= MAX_RATIO for mean in means) else 1


if __name__ == "__main__":
    sys.exit(main())
