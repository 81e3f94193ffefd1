"""Evaluations that natgrad and pycma need to bring BBOB functions within 1e-8 of their optimum.

Exits with 1 if the geometric mean of a solver's medians over pycma's exceeds its limit.
"""

import argparse
import math
import statistics
import sys

import cocoex
from bbob_solvers import solve
from coco_targets import evaluations_to_final_target, problems

FUNCTIONS = (1, 2, 8, 10, 11, 12, 13, 14)
DIMENSIONS = (2, 3, 5, 10, 20, 40)
BUDGET_PER_DIMENSION = 20_000
MAX_RATIOS = {"auto": 0.25, "cma-es": 1.1}


def evaluations_to_target(solver: str, problem: cocoex.Problem) -> float:
    budget = BUDGET_PER_DIMENSION * problem.dimension
    return evaluations_to_final_target(problem, budget, lambda f: solve(solver, f, problem, budget))


def compare(solvers: list[str], dimension: int, instances: range) -> bool:
    """Prints a table, and returns whether all ratios are within their limits."""
    print(f"\n| d = {dimension} | {' | '.join(f'f{f}' for f in FUNCTIONS)} | Ratio | Missed |")
    print(f"|{' --- |' * (len(FUNCTIONS) + 3)}")
    passed, baseline = True, math.nan
    for solver in sorted(solvers, key=lambda name: name != "pycma"):
        runs = [
            [evaluations_to_target(solver, p) for p in problems("bbob", [f], dimension, instances)]
            for f in FUNCTIONS
        ]
        medians = [statistics.median(counts) for counts in runs]
        mean = math.pow(math.prod(medians), 1 / len(medians))
        if solver == "pycma":
            baseline = mean
        cells = " | ".join(f"{median:,.0f}" for median in medians)
        missed = sum(counts.count(math.inf) for counts in runs)
        print(f"| {solver} | {cells} | {mean / baseline:.2f} | {missed} |", flush=True)
        passed &= not mean / baseline > MAX_RATIOS.get(solver, math.inf)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", default=["pycma", "auto", "lq-cma-es", "cma-es"])
    parser.add_argument("--dimensions", type=int, nargs="+", default=[10, 20], choices=DIMENSIONS)
    parser.add_argument("--first-instance", type=int, default=1)
    parser.add_argument("--instances", type=int, default=15, help="how many")
    arguments = parser.parse_args()
    if min(arguments.first_instance, arguments.instances) < 1:
        parser.error("--first-instance and --instances must be at least 1")
    instances = range(arguments.first_instance, arguments.first_instance + arguments.instances)
    passed = [compare(arguments.solvers, size, instances) for size in arguments.dimensions]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
