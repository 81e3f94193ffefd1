"""The share of COCO's targets that each solver reaches on the 54 problems of bbob-constrained.

One evaluation gives the value and all constraints. Only feasible points count.
Exits with 1 if, at the full budget, an algorithm of natgrad is behind pycma.
"""

import argparse
import contextlib
import math
import sys
import warnings
from collections.abc import Callable

import cma
import cocoex
import numpy as np
from bridge import Optimizer, Point, Vector
from coco_targets import Finished, TargetLog, optimum, problems, share_reached

FUNCTIONS = range(1, 55)
STEP_SIZE = 2.0

Evaluate = Callable[[Point], tuple[float, Point]]


def solve_with_natgrad(name: str, evaluate: Evaluate, start: Point, seed: int, budget: int) -> None:
    space = [Vector(start.size, scale=STEP_SIZE, initial=start)]
    optimizer = Optimizer(name, space, seed=seed, budget=budget)
    while trial := optimizer.ask():
        optimizer.tell(trial, *evaluate(trial.point))


def solve_with_pycma(evaluate: Evaluate, start: Point, seed: int) -> None:
    """Its augmented Lagrangian, made anew for each restart with a doubled population."""
    value = math.nan

    # pycma asks for a point's constraints, and then for its value.
    def constraints(point: Point) -> Point:
        nonlocal value
        value, levels = evaluate(point)
        return levels

    population = 4 + int(3 * math.log(start.size))
    for restart in range(10):
        options = {"seed": seed + restart, "popsize": population << restart, "tolstagnation": 0}
        strategy = cma.CMAEvolutionStrategy(start, STEP_SIZE, options | {"verbose": -9})
        fitness = cma.ConstrainedFitnessAL(lambda _: value, constraints, logging=0, archives=())
        while not strategy.stop():
            points = strategy.ask()
            strategy.tell(points, [fitness(point) for point in points])
            fitness.update(strategy)


def measure(name: str, problem: cocoex.Problem, budget: int) -> tuple[TargetLog, TargetLog]:
    """The logs of feasible points, and of COCO's own measure, which adds violations to the gap."""
    least = optimum(problem)
    feasible, lenient = TargetLog(budget), TargetLog(budget)

    def evaluate(point: Point) -> tuple[float, Point]:
        value, levels = float(problem(point)), problem.constraint(point)
        violation = float(np.maximum(levels, 0).sum())
        with contextlib.suppress(Finished):
            lenient.record(max(value - least, 0) + violation)
        feasible.record(value - least if violation == 0 else math.inf)
        return value, levels

    seed = 1000 * problem.id_instance + 10 * problem.id_function
    with contextlib.suppress(Finished):
        if name == "pycma":
            solve_with_pycma(evaluate, problem.initial_solution, seed)
        else:
            solve_with_natgrad(name, evaluate, problem.initial_solution, seed, budget)
    return feasible, lenient


def report(name: str, dimension: int, instances: list[int], budget: int) -> float:
    """Prints a row, and returns the share at the full budget."""
    suite = problems("bbob-constrained", FUNCTIONS, dimension, instances)
    feasible, lenient = zip(*(measure(name, problem, budget) for problem in suite), strict=True)
    shares = [share_reached(feasible, budget * part) for part in (0.1, 0.3, 1)]
    cells = " | ".join(f"{share:.3f}" for share in [*shares, share_reached(lenient, budget)])
    print(f"| {name} | {dimension} | {cells} |", flush=True)
    return shares[-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", default=["auto", "cma-es", "pycma"])
    parser.add_argument("--dimensions", type=int, nargs="+", default=[5, 10])
    parser.add_argument("--instances", type=int, nargs="+", default=[11])
    parser.add_argument("--budget", type=int, default=1000, help="evaluations per dimension")
    arguments = parser.parse_args()
    if min(arguments.budget, *arguments.instances) < 1:
        parser.error("--budget and --instances must be at least 1")
    warnings.filterwarnings("ignore", module="cma")
    budgets = " | ".join(f"{arguments.budget * part:g} d" for part in (0.1, 0.3, 1))
    print(f"| Solver | d | {budgets} | With violations added |\n|{' --- |' * 6}")
    behind = False
    for size in arguments.dimensions:
        shares = {
            name: report(name, size, arguments.instances, arguments.budget * size)
            for name in arguments.solvers
        }
        behind |= min(shares.values()) < shares.get("pycma", 0)
    return int(behind)


if __name__ == "__main__":
    sys.exit(main())
