"""Median evaluations until the optimum of spin glasses, traps and other functions of bits.

With --budget, the mean gap to the optimum after that many evaluations instead.
"""

import argparse
import math
import resource
import statistics
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import boolean_problems as problems
import numpy as np
from boolean_problems import Problem
from boolean_solvers import Run, solve

EVALUATIONS_PER_BIT = 1000

# Makes the instance for a run from its number and its generator.
Family = Callable[[int, np.random.Generator], Problem]


def families(glass_folder: Path | None) -> dict[str, Family]:
    glasses = (
        [problems.spin_glass(f) for f in sorted(glass_folder.glob("*_pm_*"))]
        if glass_folder
        else []
    )
    small = [glass for glass in glasses if glass.size == 100]
    large = [glass for glass in glasses if glass.size == 400]
    found: dict[str, Family] = {}
    if small:
        found["glass-10"] = lambda run, _: small[run % len(small)]
        found["distorted"] = lambda run, _: problems.distorted(small[run % len(small)])
        found["noisy"] = lambda run, _: replace(small[run % len(small)], noise=1.0)
    if large:
        found["glass-20"] = lambda run, _: large[run % len(large)]
    return found | {
        "trap-50": lambda *_: problems.traps(50),
        "trap-100": lambda *_: problems.traps(100),
        "nk-50": lambda _, random: problems.nk_chain(50, random),
        "max-3sat-50": lambda _, random: problems.max_3sat(50, 218, random),
        "onemax-100": lambda *_: problems.one_max(100),
        "leadingones-100": lambda *_: problems.leading_ones(100),
        "hiff-64": lambda *_: problems.hiff(6),
    }


def instances(family: Family, seeds: range) -> dict[int, Problem]:
    made = {}
    for seed in seeds:
        random = np.random.default_rng(seed)
        made[seed] = problems.scrambled(family(seed, random), random)
    return made


def summary(runs: list[Run]) -> str:
    median = statistics.median(run.evaluations for run in runs)
    solved = sum(math.isfinite(run.evaluations) for run in runs)
    text = f"{median:,.0f}" if math.isfinite(median) else "-"
    if solved < len(runs):
        text += f", {solved} of {len(runs)}"
    return f"{text} ({statistics.median(run.cpu_seconds for run in runs):.2f} s)"


def measure(solver: str, cases: dict[int, Problem], budget: int | None, workers: int) -> str:
    runs = [
        solve(solver, problem, budget or EVALUATIONS_PER_BIT * problem.size, seed, workers)
        for seed, problem in cases.items()
    ]
    if budget is None:
        return summary(runs)
    gaps = [problem.optimum - run.best for problem, run in zip(cases.values(), runs, strict=True)]
    return f"{statistics.mean(gaps):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--glasses", type=Path, help="a folder of IsingSpinGlass_pm_*.txt files")
    parser.add_argument("--solvers", nargs="+", default=["auto", "sparse-sngd", "gomea"])
    parser.add_argument("--problems", nargs="+", help="default: all")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--workers", type=int, default=1, help="trials in flight, for natgrad")
    parser.add_argument("--budget", type=int)
    arguments = parser.parse_args()
    known = families(arguments.glasses)
    if unknown := set(arguments.problems or ()) - set(known):
        parser.error(f"no problem {', '.join(unknown)}; there are {', '.join(known)}")

    print(f"| | {' | '.join(arguments.solvers)} |\n|{' --- |' * (len(arguments.solvers) + 1)}")
    for name in arguments.problems or known:
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
        cases = instances(known[name], seeds)
        cells = [measure(s, cases, arguments.budget, arguments.workers) for s in arguments.solvers]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
