"""One run of one solver on one problem, with its workers on a simulated clock."""

import heapq
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import numpy as np
from small_budget.problem import Array, Outputs

from curve_problems.problem import CurveProblem, Point

# Every solver may run as many steps as this many full evaluations have.
FULL_RUNS = 100

Handle = TypeVar("Handle")


class Solver(Protocol[Handle]):
    def ask(self) -> tuple[Handle, Point] | None:
        """None if the solver has no point to give now."""

    def should_stop(self, trial: Handle, step: int, value: float) -> bool: ...

    def tell_stopped(self, trial: Handle) -> None: ...

    def tell(self, trial: Handle, outputs: Outputs) -> None:
        """The trial ran to its end, or failed."""


@dataclass
class Run:
    steps: int = 0
    trials: int = 0
    stopped: int = 0
    # Each full, feasible result that was the best so far, and all workers' steps until its end.
    best_values: list[float] = field(default_factory=list)
    best_steps: list[int] = field(default_factory=list)
    best_point: Point | None = None

    @staticmethod
    def read(path: Path) -> "Run":
        return Run(**json.loads(path.read_text()))

    @property
    def best(self) -> float:
        return min(self.best_values, default=np.inf)

    def best_after(self, steps: Array) -> Array:
        """Infinity where there is no result yet."""
        counts = np.searchsorted(self.best_steps, steps, side="right")
        return np.array([np.inf, *self.best_values])[counts]

    def note(self, point: Point, outputs: Outputs) -> None:
        if outputs.feasible and outputs.value < self.best:
            self.best_values.append(outputs.value)
            self.best_steps.append(self.steps)
            self.best_point = point


@dataclass(order=True)
class _Evaluation(Generic[Handle]):
    next_step_time: float
    step_duration: float = field(compare=False)
    trial: Handle = field(compare=False)
    point: Point = field(compare=False)
    curve: Iterator[tuple[int, Outputs]] = field(compare=False)


def simulate(
    solver: Solver[Handle], problem: CurveProblem, workers: int, seed: int, evaluations: float
) -> Run:
    """Runs until the steps or the evaluations are spent. A trial that is cut off gives no result.

    All steps of a trial take the same time, which is lognormal from trial to trial.
    """
    random = np.random.default_rng(seed)
    run, now = Run(), 0.0
    running: list[_Evaluation[Handle]] = []

    def occupy_workers() -> None:
        while len(running) < workers and run.trials < evaluations and (asked := solver.ask()):
            trial, point = asked
            duration, curve = random.lognormal(0, 0.5), enumerate(problem.curve(point), 1)
            heapq.heappush(running, _Evaluation(now + duration, duration, trial, point, curve))
            run.trials += 1

    occupy_workers()
    while running and run.steps < FULL_RUNS * problem.steps:
        evaluation = heapq.heappop(running)
        now = evaluation.next_step_time
        step, outputs = next(evaluation.curve)
        run.steps += 1
        if not outputs.failed and solver.should_stop(evaluation.trial, step, outputs.value):
            solver.tell_stopped(evaluation.trial)
            run.stopped += 1
        elif outputs.failed or step == problem.steps:
            solver.tell(evaluation.trial, outputs)
            run.note(evaluation.point, outputs)
        else:
            evaluation.next_step_time += evaluation.step_duration
            heapq.heappush(running, evaluation)
            continue
        occupy_workers()
    return run
