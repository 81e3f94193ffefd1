"""Simulated time that a fleet of workers needs for a rotated 10-d ellipsoid of condition 1e6.

Job times are lognormal with mean 1. A run fails if it does not reach 1e-8 within the budget.
Exits with 1 if a run of natgrad fails, or if its median time with 40 workers exceeds 200.
"""

import argparse
import heapq
import math
import statistics
import sys
import warnings
from dataclasses import dataclass
from typing import Any, Protocol

import cma
import numpy as np
from bridge import Optimizer, Point, Trial, Vector

DIMENSION = 10
CONDITION = 1e6
TARGET = 1e-8
START_RANGE = 4.0
STEP_SIZE = 2.0
DEFAULT_POPULATION = 10
PYCMA_POLICIES = ("pycma-wait", "pycma-drop", "pycma-late")
JUDGED_FLEET = 40
MAX_TIME = 200


class Solver(Protocol):
    def ask(self) -> Trial | None: ...

    def tell(self, trial: Trial, value: float) -> None: ...


class Pycma:
    """One run with a population of the fleet's size. A ticket is the generation of its point.

    `pycma-wait` hands out one generation at a time. The others never wait: `pycma-drop` ignores
    the results of earlier generations, and `pycma-late` passes them on.
    """

    def __init__(self, policy: str, start: Point, workers: int, seed: int) -> None:
        self._policy = policy
        self._population = max(workers, DEFAULT_POPULATION)
        options = {"popsize": self._population, "seed": seed, "verbose": -9}
        self._strategy: Any = cma.CMAEvolutionStrategy(start, STEP_SIZE, options)
        self._drawn: list[Point] = self._strategy.ask()
        self._results: list[tuple[Point, float]] = []

    def ask(self) -> Trial | None:
        if not self._drawn and self._policy != "pycma-wait":
            self._drawn = self._strategy.ask()
        return Trial(self._drawn.pop(), self._strategy.countiter) if self._drawn else None

    def tell(self, trial: Trial, value: float) -> None:
        if self._policy == "pycma-drop" and trial.ticket != self._strategy.countiter:
            return
        self._results.append((trial.point, value))
        if len(self._results) == self._population:
            points, values = zip(*self._results, strict=True)
            self._strategy.tell(list(points), list(values))
            self._results = []
            self._drawn = self._strategy.ask()


@dataclass(frozen=True)
class Cost:
    """Infinite after a failure."""

    evaluations: float
    time: float


def simulate(name: str, workers: int, seed: int) -> Cost:
    random = np.random.default_rng(seed)
    rotation = np.linalg.qr(random.standard_normal((DIMENSION, DIMENSION)))[0]
    axes = np.sqrt(np.geomspace(1, CONDITION, DIMENSION))[:, None] * rotation
    optimum, start = random.uniform(-START_RANGE, START_RANGE, (2, DIMENSION))
    budget = 20_000 + 200 * workers
    solver: Solver
    if name in PYCMA_POLICIES:
        solver = Pycma(name, start, workers, seed)
    else:
        space = [Vector(DIMENSION, scale=STEP_SIZE, initial=start)]
        solver = Optimizer(name, space, seed=seed, budget=budget)

    now, started = 0.0, 0
    running: list[tuple[float, int, Trial]] = []
    for finished in range(1, budget + 1):
        while len(running) < workers and started < budget and (trial := solver.ask()):
            started += 1
            heapq.heappush(running, (now + random.lognormal(-0.5, 1), started, trial))
        if not running:
            break
        now, _, trial = heapq.heappop(running)
        residual = axes @ (trial.point - optimum)
        value = float(residual @ residual)
        if value <= TARGET:
            return Cost(finished, now)
        solver.tell(trial, value)
    return Cost(math.inf, math.inf)


def report(name: str, workers: int, seeds: range) -> bool:
    """Prints a row, and returns whether it passes."""
    costs = [simulate(name, workers, seed) for seed in seeds]
    evaluations = statistics.median(cost.evaluations for cost in costs)
    time = statistics.median(cost.time for cost in costs)
    failures = sum(cost.time == math.inf for cost in costs)
    print(f"| {name} | {workers} | {evaluations:,.0f} | {time:,.0f} | {failures} |", flush=True)
    in_time = workers != JUDGED_FLEET or time <= MAX_TIME
    return name in PYCMA_POLICIES or (failures == 0 and in_time)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", default=["auto", "cma-es", *PYCMA_POLICIES])
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 10, 40, 200])
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=20, help="how many")
    arguments = parser.parse_args()
    if min(arguments.first_seed, arguments.seeds, *arguments.workers) < 1:
        parser.error("--first-seed, --seeds and --workers must be at least 1")
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    warnings.filterwarnings("ignore", module="cma")
    print("| Solver | Workers | Median evaluations | Median time | Failures |")
    print("| --- | --- | --- | --- | --- |")
    passed = [
        report(name, workers, seeds) for workers in arguments.workers for name in arguments.solvers
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
