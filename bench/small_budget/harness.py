"""One run of one solver on one problem: the budget, rough output, the workers and the CPU time.

From Python, with bench/ on the path:

    problem = suite.problems()["spring"]
    result = harness.run(solvers.natgrad, problem, harness.SCENARIOS["rough"], budget=100, seed=1)
    curve = suite.digits(problem, result.best)
"""

import contextlib
import heapq
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from small_budget.problem import Array, Outputs, Problem, fitted, worst_of

Handle = TypeVar("Handle")


@dataclass(frozen=True)
class Scenario:
    workers: int = 1
    roughness: float = 0


SCENARIOS = {
    "serial": Scenario(),
    "rough": Scenario(roughness=0.001),
    "8-workers": Scenario(workers=8),
    "32-workers": Scenario(workers=32),
}


class BudgetSpent(Exception):
    """Ends a solver that asks for more evaluations than the budget."""


class Task:
    """What a solver is given. It records the true outputs of all that the solver evaluates."""

    def __init__(self, problem: Problem, scenario: Scenario, budget: int, seed: int) -> None:
        self.problem = problem
        self.scenario = scenario
        self.budget = budget
        self.seed = seed
        self.history: list[tuple[Array, Outputs]] = []
        self.evaluation_seconds = 0.0

    @property
    def remaining(self) -> int:
        return self.budget - len(self.history)

    def evaluate(self, point: Array) -> Outputs:
        """The outputs as the solver sees them."""
        if not self.remaining:
            raise BudgetSpent
        start = time.process_time()
        outputs = self.problem.evaluate(point)
        self.history.append((point, outputs))
        if self.scenario.roughness and not outputs.failed:
            outputs = self._roughened(point, outputs)
        self.evaluation_seconds += time.process_time() - start
        return outputs

    def run_workers(
        self,
        ask: Callable[[], tuple[Handle, Array] | None],
        tell: Callable[[Handle, Outputs], None],
    ) -> None:
        """Spends the budget on a simulated clock, on which evaluations take lognormal times.

        A worker that is given no point waits for the next result.
        """
        durations = np.random.default_rng(self.seed).lognormal(0, 0.5, self.budget)
        running: list[tuple[float, int, Handle, Array]] = []
        now, started = 0.0, 0
        while True:
            while len(running) < min(self.scenario.workers, self.remaining) and (asked := ask()):
                heapq.heappush(running, (now + durations[started], started, *asked))
                started += 1
            if not running:
                return
            now, _, handle, point = heapq.heappop(running)
            tell(handle, self.evaluate(point))

    def _roughened(self, point: Array, outputs: Outputs) -> Outputs:
        # The error is fixed for a point, as a mesh's is, so repeating the point does not help.
        random = np.random.default_rng([self.seed, zlib.crc32(point.tobytes())])
        roughness = self.scenario.roughness
        if outputs.residuals.size:
            return fitted(outputs.residuals * random.normal(1, roughness, outputs.residuals.size))
        if outputs.pieces.size:
            pieces = outputs.pieces * random.normal(1, roughness, outputs.pieces.size)
            return worst_of(pieces, random.normal(outputs.constraints, roughness))
        value = outputs.value * random.normal(1, roughness)
        return Outputs(value, random.normal(outputs.constraints, roughness))


Solver = Callable[[Task], None]


@dataclass(frozen=True)
class Result:
    # After each evaluation of the budget, the least true value of a truly feasible point, or inf.
    best: Array
    # The solver's own, without the evaluations'.
    cpu_seconds_per_trial: float
    # Evaluations that broke a rule. They count against the budget, and none can be the best.
    rule_breaks: int = 0


def solve(solver: Solver, task: Task) -> float:
    """Fills the task's history. Returns the solver's own CPU seconds for a trial."""
    start = time.process_time()
    with contextlib.suppress(BudgetSpent):
        solver(task)
    return (time.process_time() - start - task.evaluation_seconds) / len(task.history)


def run(solver: Solver, problem: Problem, scenario: Scenario, budget: int, seed: int) -> Result:
    task = Task(problem, scenario, budget, seed)
    cpu_seconds_per_trial = solve(solver, task)
    allowed = [problem.allows(point) for point, _ in task.history]
    values = [
        outputs.value if is_allowed and outputs.feasible else np.inf
        for is_allowed, (_, outputs) in zip(allowed, task.history, strict=True)
    ]
    best = np.minimum.accumulate(values + [np.inf] * task.remaining)
    return Result(best, cpu_seconds_per_trial, allowed.count(False))
