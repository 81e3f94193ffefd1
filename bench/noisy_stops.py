"""How noisy sessions stop at a target, and how reliably their best keeps a noisy constraint.

Each problem is a bowl with its minimum at 0 and normal noise of standard deviation 1. A stop is
false if the noise-free value of the best point misses the target. Exits with 1 if more than 2% of
the sessions of a row stop falsely, or have a best that is feasible less than 60% of the time.
"""

import argparse
import math
import statistics
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bridge import Bits, Choice, Integer, Optimizer, Parameter, Point, Trial, Vector

MAX_WRONG_SHARE = 0.02
LEAST_FEASIBLE_CHANCE = 0.6


@dataclass(frozen=True)
class Problem:
    space: list[Parameter]
    value: Callable[[Point], float]
    # In standard deviations of its noise. The minimum breaks it.
    constraint: Callable[[Point], float]


def bowl(point: Point) -> float:
    return float(((point - 1) ** 2).sum())


PROBLEMS = {
    "4 reals": Problem([Vector(4, lower=-5, upper=5)], bowl, lambda x: 3 * x[0]),
    "3 integers": Problem([Integer(-10, 10)] * 3, bowl, lambda x: x[0] + 2),
    "mixed": Problem(
        [Vector(2, lower=-5, upper=5), Integer(-5, 5), Choice(3)], bowl, lambda x: 3 * x[0]
    ),
    "20 bits": Problem([Bits(20)], lambda x: 2 * bowl(x), lambda x: x[:10].sum() - 7),
}


@dataclass(frozen=True)
class Run:
    points: list[Point]  # In the order of their results.
    best: Point | None
    stopped: bool


def run(
    problem: Problem,
    arguments: argparse.Namespace,
    seed: int,
    target: float | None = None,
    noise: float = 1,
) -> Run:
    """Without a target, the problem has its constraint."""
    optimizer = Optimizer(
        arguments.algorithm, problem.space, seed=seed, budget=arguments.budget, noisy=True
    )
    if target is not None:
        optimizer.set_target(target)
    random = np.random.default_rng(seed)
    flying: deque[Trial] = deque()
    told: dict[int, Point] = {}
    while len(told) < arguments.budget and not optimizer.target_is_confirmed():
        room = min(arguments.workers, arguments.budget - len(told))
        while len(flying) < room and (asked := optimizer.ask()):
            flying.append(asked)
        trial = flying.popleft()
        told[trial.ticket] = trial.point
        limits = [problem.constraint(trial.point) + random.normal()] if target is None else []
        optimizer.tell(trial, problem.value(trial.point) + noise * random.normal(), limits)
    best = told.get(optimizer.best_ticket())
    return Run(list(told.values()), best, optimizer.target_is_confirmed())


def seeds(arguments: argparse.Namespace) -> range:
    return range(arguments.first_seed, arguments.first_seed + arguments.seeds)


def report_target(name: str, arguments: argparse.Namespace, target: float, noise: float) -> bool:
    """Prints a row, and returns whether false stops are rare enough."""
    problem = PROBLEMS[name]
    runs = [run(problem, arguments, seed, target, noise) for seed in seeds(arguments)]
    stops = [each for each in runs if each.stopped]
    true_stops = [s for s in stops if s.best is not None and problem.value(s.best) <= target]
    waits = [
        len(stop.points) - 1 - [problem.value(x) <= target for x in stop.points].index(True)
        for stop in true_stops
    ]
    lengths = [len(stop.points) for stop in true_stops]
    medians = " | ".join(
        f"{statistics.median(each):.0f}" if each else "" for each in (lengths, waits)
    )
    false_stops = len(stops) - len(true_stops)
    print(f"| {name} | {noise} | {target} | {len(true_stops)} | {false_stops} | {medians} |")
    return false_stops <= MAX_WRONG_SHARE * len(runs)


def report_constraint(name: str, arguments: argparse.Namespace) -> bool:
    """Prints a row, and returns whether unreliable bests are rare enough."""
    problem = PROBLEMS[name]
    bests = [run(problem, arguments, seed).best for seed in seeds(arguments)]
    chances = [
        0 if best is None else statistics.NormalDist().cdf(-problem.constraint(best))
        for best in bests
    ]
    value = statistics.median(math.inf if best is None else problem.value(best) for best in bests)
    unreliable = sum(chance < LEAST_FEASIBLE_CHANCE for chance in chances)
    print(f"| {name} | {statistics.median(chances):.3f} | {unreliable} | {value:.2f} |")
    return unreliable <= MAX_WRONG_SHARE * len(bests)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000, help="0 to 199 served for tuning")
    parser.add_argument("--budget", type=int, default=500)
    parser.add_argument("--workers", type=int, default=4)
    arguments = parser.parse_args()
    if min(arguments.seeds, arguments.budget, arguments.workers) < 1:
        parser.error("--seeds, --budget and --workers must be at least 1")
    print("| Space | Noise | Target | True stops | False stops | Evaluations | Wait |")
    print("|" + " --- |" * 7)
    passed = [
        report_target(name, arguments, target, noise)
        for name in arguments.problems
        for target, noise in [(-0.3, 1), (1.5, 1), (5, 1), (5, 0)]
    ]
    print("\n| Space | Median chance of being feasible | Below 0.6 | Median value |")
    print("|" + " --- |" * 4)
    passed += [report_constraint(name, arguments) for name in arguments.problems]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
