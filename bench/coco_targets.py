"""COCO's problems, and the count of evaluations until each of its 51 targets."""

import contextlib
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence

import cocoex
import numpy as np
from bridge import Point

# Gaps to the optimum, from 100 down to 1e-8.
TARGETS = tuple(10 ** (2 - step / 5) for step in range(51))


class Finished(Exception):
    """The last target is reached or the budget is spent."""


class TargetLog:
    """`runtimes` has the evaluations until each target, and infinity for a missed one."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.evaluations = 0
        self.runtimes = [math.inf] * len(TARGETS)
        self._reached = 0

    def record(self, gap: float) -> None:
        """Counts one evaluation, and raises Finished if it is the last."""
        self.evaluations += 1
        while self._reached < len(TARGETS) and gap <= TARGETS[self._reached]:
            self.runtimes[self._reached] = self.evaluations
            self._reached += 1
        if self._reached == len(TARGETS) or self.evaluations >= self.budget:
            raise Finished


def evaluations_to_final_target(
    problem: cocoex.Problem, budget: int, solve: Callable[[Callable[[Point], float]], object]
) -> float:
    """Runs `solve` on the objective. Infinite if it misses the target."""

    def objective(point: Point) -> float:
        value = float(problem(point))
        if problem.final_target_hit or problem.evaluations >= budget:
            raise Finished
        return value

    with contextlib.suppress(Finished):
        solve(objective)
    return float(problem.evaluations) if problem.final_target_hit else math.inf


def share_reached(logs: Iterable[TargetLog], evaluations: float) -> float:
    return float(np.mean([np.array(log.runtimes) <= evaluations for log in logs]))


def problems(
    suite: str, functions: Sequence[int], dimension: int, instances: Sequence[int]
) -> Iterator[cocoex.Problem]:
    """Each is valid until the next is taken."""
    yield from cocoex.Suite(
        suite,
        f"instances: {','.join(map(str, instances))}",
        f"function_indices: {','.join(map(str, functions))} dimensions: {dimension}",
    )


def optimum(problem: cocoex.Problem) -> float:
    """The least value of a noiseless problem. It adds one to `problem.evaluations`."""
    # The package gives the best point only by writing it to the working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        problem._best_parameter("print")
        best = np.loadtxt("._bbob_problem_best_parameter.txt")
    return float(problem(best))
