"""CPU milliseconds that `auto` spends on each evaluation, beside pycma with its surrogate.

The objective is a rotated Rastrigin function, on which the model is refitted throughout.
Exits with 1 if `auto` exceeds 3 ms at d = 10 or 50 ms at d = 40.
"""

import argparse
import contextlib
import sys
import time

from bbob_solvers import solve
from bridge import Point
from coco_targets import Finished, problems

RASTRIGIN = 15
MAX_MILLISECONDS = {10: 3, 40: 50}


def milliseconds(solver: str, dimension: int, evaluations: int) -> tuple[float, float]:
    """The mean over the first half of the evaluations, and over the second."""
    suite = problems("bbob", [RASTRIGIN], dimension, [1])
    problem = next(suite)
    times = [time.process_time()]

    def objective(point: Point) -> float:
        times.append(time.process_time())
        if len(times) > evaluations:
            raise Finished
        return float(problem(point))

    with contextlib.suppress(Finished):
        solve(solver, objective, problem, evaluations)
    half = evaluations // 2
    return 1000 * (times[half] - times[0]) / half, 1000 * (times[-1] - times[half]) / half


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", default=["auto", "pycma-lq"])
    parser.add_argument("--budget", type=int, default=200, help="evaluations for each dimension")
    arguments = parser.parse_args()
    print("| Solver | d | First half | Second half |\n| --- | --- | --- | --- |")
    passed = True
    for dimension, limit in MAX_MILLISECONDS.items():
        for solver in arguments.solvers:
            halves = milliseconds(solver, dimension, arguments.budget * dimension)
            print(f"| {solver} | {dimension} | {halves[0]:.2f} | {halves[1]:.2f} |", flush=True)
            passed &= solver != "auto" or max(halves) <= limit
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
