"""Median evaluations to come within 1e-8 of the optimum of ten problems on manifolds.

Exits with 1 if `auto` or `cma-es` misses a run or exceeds its ratio to pycma, or if `pso` leaves
more than three problems unsolved. A problem is solved when its median run is.
"""

import argparse
import contextlib
import math
import statistics
import sys
import time
from dataclasses import dataclass

import numpy as np
from bridge import Point
from coco_targets import Finished
from manifold_problems import PROBLEMS, nearest
from manifold_solvers import PYCMA, PYMANOPT, Unsupported, solve

TARGET = 1e-8
BUDGET = 30_000
MAX_RATIOS = {"auto": 0.4, "cma-es": 0.65}
MAX_UNSOLVED = {"pso": 3}


@dataclass
class Run:
    evaluations: int = 0
    reached: bool = False
    out_of_time: bool = False


def run(solver: str, name: str, seed: int, seconds: float) -> Run:
    problem = PROBLEMS[name](np.random.default_rng(seed))
    deadline = math.inf
    result = Run()

    def objective(point: Point) -> float:
        nonlocal deadline
        value = problem.cost(point)
        result.evaluations += 1
        result.reached = value - problem.optimum <= TARGET
        if result.reached:
            off_manifold = np.abs(nearest(problem.manifold, point) - point).max()
            if off_manifold > 1e-9 or value < problem.optimum - TARGET:
                raise SystemExit(f"{solver} left the manifold of {name}, with seed {seed}")
        elif solver in PYMANOPT:
            deadline = min(deadline, time.process_time() + seconds)
            result.out_of_time = time.process_time() > deadline
        if result.reached or result.out_of_time or result.evaluations >= BUDGET:
            raise Finished
        return value

    # pymanopt's factorizations fail when its points diverge, which ends the run as a miss.
    with contextlib.suppress(Finished, np.linalg.LinAlgError):
        solve(solver, problem.manifold, objective, problem.start, seed, BUDGET)
    return result


def median(runs: list[Run]) -> float:
    return statistics.median(run.evaluations if run.reached else math.inf for run in runs)


def describe(runs: list[Run]) -> str:
    if not runs:
        return "unsupported"
    notes = []
    if missed := sum(not run.reached and not run.out_of_time for run in runs):
        notes.append(f"{missed} missed")
    if cut := [run.evaluations for run in runs if run.out_of_time]:
        notes.append(f"{len(cut)} out of time near {statistics.median(cut):,.0f}")
    cell = f"{median(runs):,.0f}" if math.isfinite(median(runs)) else "-"
    return f"{cell} ({', '.join(notes)})" if notes else cell


def judge(solver: str, results: list[list[Run]], baseline: list[list[Run]] | None) -> bool:
    """Prints a summary, and returns whether the solver is within its limits."""
    solved = sum(bool(runs) and math.isfinite(median(runs)) for runs in results)
    missed = sum(not run.reached for runs in results for run in runs)
    summary = f"{solver}: solves {solved} of {len(results)}, misses {missed} runs"
    passed = len(results) - solved <= MAX_UNSOLVED.get(solver, math.inf)
    passed &= solver not in MAX_RATIOS or missed == 0
    if solved == len(results):
        summary += f", geometric mean {statistics.geometric_mean(map(median, results)):,.0f}"
    if solved == len(results) and baseline:
        # Where pycma misses, it needs the budget at least.
        ratio = statistics.geometric_mean(
            median(ours) / min(median(theirs), BUDGET)
            for ours, theirs in zip(results, baseline, strict=True)
        )
        summary += f", {ratio:.3f} of pycma's"
        passed &= ratio <= MAX_RATIOS.get(solver, math.inf)
    elif solver in MAX_RATIOS and not baseline:
        summary += ", ratio unchecked without pycma"
    print(summary if passed else f"{summary}: FAILS")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--solvers",
        nargs="+",
        default=["auto", "cma-es", "nelder-mead", "pso", PYCMA, *PYMANOPT],
        help=f"algorithms of natgrad, and the peers {', '.join([PYCMA, *PYMANOPT])}",
    )
    parser.add_argument("--problems", nargs="+", default=list(PROBLEMS), choices=PROBLEMS)
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--pymanopt-seconds", type=float, default=60, help="of CPU for each of its runs"
    )
    arguments = parser.parse_args()
    if not min(arguments.first_seed, arguments.runs, arguments.pymanopt_seconds) > 0:
        parser.error("--first-seed, --runs and --pymanopt-seconds must be positive")
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)

    results: dict[str, list[list[Run]]] = {solver: [] for solver in arguments.solvers}
    print(f"| Problem | {' | '.join(results)} |\n|{' --- |' * (len(results) + 1)}")
    for name in arguments.problems:
        for solver, rows in results.items():
            try:
                rows.append([run(solver, name, s, arguments.pymanopt_seconds) for s in seeds])
            except Unsupported:
                rows.append([])
        cells = " | ".join(describe(rows[-1]) for rows in results.values())
        print(f"| {name} | {cells} |", flush=True)
    print()
    passed = [judge(solver, rows, results.get(PYCMA)) for solver, rows in results.items()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
