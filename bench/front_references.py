"""Remakes front_problems/references.json from two long NSGA-II runs on each problem of fronts.py.

The reference front is that of all the points of both runs. Each run's own share, halfway and at its
end, shows whether the runs have converged.
"""

import argparse
import functools

import moocore
import numpy as np
from front_problems import suite
from front_problems.runs import Run
from front_problems.solvers import nsga2_in_unit_cube
from small_budget.harness import Scenario, Task
from small_budget.problem import Array, Problem

POPULATION = 100
SEEDS = (1, 2)


def long_runs(problem: Problem, evaluations: int) -> list[Array]:
    solver = functools.partial(nsga2_in_unit_cube, population=POPULATION)
    tasks = [Task(problem, Scenario(), evaluations, seed) for seed in SEEDS]
    return [Run.of(solver, task).objectives for task in tasks]


def front_of(objectives: Array) -> Array:
    return np.asarray(moocore.filter_dominated(objectives[np.isfinite(objectives).all(axis=1)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--problems", nargs="+", choices=suite.PROBLEMS, default=list(suite.PROBLEMS))
    add("--evaluations", type=int, default=40_000, help="of each run")
    arguments = parser.parse_args()
    for name in arguments.problems:
        runs = long_runs(suite.PROBLEMS[name], arguments.evaluations)
        front = front_of(np.vstack(runs))
        reference = suite.Reference.of(front)
        suite.REFERENCES.store(name, reference)
        progress = ", ".join(
            f"{reference.share(run[: len(run) // 2]):.4f} then {reference.share(run):.4f}"
            for run in runs
        )
        print(f"{name}: {len(front)} points on the front; shares {progress}", flush=True)


if __name__ == "__main__":
    main()
