"""The share of COCO's targets that each solver reaches on 30 noisy problems, by noise-free values.

The problems follow bbob-noisy: its three noise models over COCO's noiseless functions. "Sampled"
counts every evaluated point, as COCO does. "Recommended" counts only the solver's final answer,
and "luckiest" only the point with the least noisy value.
Exits with 1 if an algorithm of natgrad has sampled fewer targets than the best of pycma's variants.
"""

import argparse
import contextlib
import math
import sys
import warnings
from collections.abc import Callable
from itertools import product
from typing import Any

import cma
import cocoex
import numpy as np
from bridge import Optimizer, Point, Vector
from coco_targets import TARGETS, Finished, TargetLog, share_reached

START_RANGE = 4.0
STEP_SIZE = 2.0
PEERS = ("pycma-ipop", "pycma-noise")

# Takes the gap to the optimum, the dimension, the strength and a generator.
Noise = Callable[[float, int, float, np.random.Generator], float]


def gaussian(gap: float, _: int, strength: float, random: np.random.Generator) -> float:
    return gap * math.exp(strength * random.standard_normal())


def uniform(gap: float, dimension: int, strength: float, random: np.random.Generator) -> float:
    exponent = strength * (0.49 + 1 / dimension) * random.random()
    return gap * math.pow(random.random(), strength) * max(1, math.pow(1e9 / gap, exponent))


def cauchy(gap: float, _: int, strength: float, random: np.random.Generator) -> float:
    outlier = random.random() < (0.2 if strength == 1 else 0.05)
    return gap + strength * max(0, 1000 + (random.standard_cauchy() if outlier else 0))


# The noiseless function, the strength of the noise, and its model.
Case = tuple[int, float, Noise]
MODELS = (gaussian, uniform, cauchy)
CASES: list[Case] = [
    *product((1, 8), (0.01,), MODELS),
    *product((1, 8, 7, 10, 14, 17, 19, 21), (1.0,), MODELS),
]


class NoisyProblem:
    """Raises Finished when the budget is spent."""

    def __init__(self, case: Case, dimension: int, instance: int, budget: int) -> None:
        function, self._strength, self._noise = case
        self._function = cocoex.BareProblem("bbob", function, dimension, instance)
        self._least = float(self._function.best_value())
        self.seed = 1000 * instance + CASES.index(case)
        self._random = np.random.default_rng([self.seed, 0])
        self._starts = np.random.default_rng([self.seed, 1])
        self.dimension = dimension
        self.log = TargetLog(budget)
        self.luckiest = (math.inf, math.inf)  # The noisy value and the gap.

    def start(self) -> Point:
        return self._starts.uniform(-START_RANGE, START_RANGE, self.dimension)

    def gap(self, point: Point) -> float:
        return float(self._function(point)) - self._least

    def __call__(self, point: Point) -> float:
        if self.log.evaluations >= self.log.budget:
            raise Finished
        value = gap = self.gap(point)
        if gap >= TARGETS[-1]:
            value = self._noise(gap, self.dimension, self._strength, self._random) + 1.01e-8
        self.luckiest = min(self.luckiest, (value, gap))
        with contextlib.suppress(Finished):
            self.log.record(gap)
        return value


def solve_with_natgrad(name: str, problem: NoisyProblem) -> float:
    """Returns the gap of the session's best point."""
    space = [Vector(problem.dimension, scale=STEP_SIZE, initial=problem.start())]
    optimizer = Optimizer(name, space, seed=problem.seed, budget=problem.log.budget, noisy=True)
    points: dict[int, Point] = {}
    while len(points) < problem.log.budget and (trial := optimizer.ask()):
        points[trial.ticket] = trial.point
        optimizer.tell(trial, problem(trial.point))
    return problem.gap(points[optimizer.best_ticket()])


def solve_with_pycma(name: str, problem: NoisyProblem) -> float:
    """Returns the least gap among the final means of its runs, which no user could pick."""
    gaps = {}

    def note_mean(strategy: Any) -> None:
        gaps[strategy.popsize] = problem.gap(strategy.mean)
        if gaps[strategy.popsize] <= TARGETS[-1] and problem.log.runtimes[-1] < math.inf:
            raise Finished

    reevaluates = name == "pycma-noise"
    handler = cma.NoiseHandler(problem.dimension, maxevals=[1, 1, 30]) if reevaluates else None
    options = {"seed": problem.seed, "verbose": -9}
    with contextlib.suppress(Finished):
        cma.fmin2(
            problem,
            problem.start,
            STEP_SIZE,
            options,
            restarts=9,
            noise_handler=handler,
            callback=note_mean,
        )
    return min(gaps.values(), default=math.inf)


def share_within(gaps: list[float]) -> float:
    return float(np.mean(np.array(gaps)[:, None] <= TARGETS))


def report(name: str, dimension: int, instances: list[int], budget: int) -> float:
    """Prints a row, and returns the share sampled at the full budget."""
    solve = solve_with_pycma if name in PEERS else solve_with_natgrad
    suite = [NoisyProblem(case, dimension, i, budget) for case in CASES for i in instances]
    recommended = share_within([solve(name, problem) for problem in suite])
    luckiest = share_within([problem.luckiest[1] for problem in suite])
    logs = [problem.log for problem in suite]
    sampled = [share_reached(logs, budget * part) for part in (0.1, 1)]
    cells = " | ".join(f"{share:.3f}" for share in [*sampled, recommended, luckiest])
    print(f"| {name} | {dimension} | {cells} |", flush=True)
    return sampled[-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", default=["auto", "cma-es", *PEERS])
    parser.add_argument("--dimensions", type=int, nargs="+", default=[5, 10])
    parser.add_argument("--instances", type=int, nargs="+", default=[11, 12])
    parser.add_argument("--budget", type=int, default=2000, help="evaluations per dimension")
    arguments = parser.parse_args()
    if min(arguments.budget, *arguments.instances) < 1 or min(arguments.dimensions) < 2:
        parser.error("--budget and --instances must be at least 1, and --dimensions at least 2")
    warnings.filterwarnings("ignore", module="cma")
    sampled = f"Sampled, {arguments.budget / 10:g} d | Sampled, {arguments.budget} d"
    print(f"| Solver | d | {sampled} | Recommended | Luckiest |\n|{' --- |' * 6}")
    behind = False
    for size in arguments.dimensions:
        shares = {
            name: report(name, size, arguments.instances, arguments.budget * size)
            for name in arguments.solvers
        }
        peer = max(shares.pop(name, 0) for name in PEERS)
        behind |= any(share < peer for share in shares.values())
    return int(behind)


if __name__ == "__main__":
    sys.exit(main())
