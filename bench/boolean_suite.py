"""The 25 functions of IOHprofiler's PBO suite at n = 100, beside GOMEA and a (1+1) EA."""

import argparse
import collections
import math
import statistics

import ioh
from boolean_problems import Problem
from boolean_solvers import PEERS, Run, solve

SIZE = 100
# Medians closer than this share are a tie.
TIE = 0.1


def load(function: int, instance: int) -> tuple[str, Problem]:
    """The optimum is infinite where the suite does not know it."""
    problem = ioh.get_problem(function, instance, SIZE, ioh.ProblemClass.PBO)
    name = problem.meta_data.name
    return name, Problem(SIZE, lambda bits: float(problem(bits.tolist())), problem.optimum.y)


def medians(runs: list[Run]) -> tuple[float, float]:
    """Of the evaluations until the optimum, and of the best value."""
    evaluations = statistics.median(run.evaluations for run in runs)
    return evaluations, statistics.median(run.best for run in runs)


def verdict(ours: list[Run], theirs: list[Run]) -> str:
    """By evaluations if either reaches the optimum in most runs, and otherwise by value."""
    (our_cost, our_best), (their_cost, their_best) = medians(ours), medians(theirs)
    if math.isinf(our_cost) and math.isinf(their_cost):
        our_cost, their_cost = -our_best, -their_best
    if math.isclose(our_cost, their_cost, rel_tol=TIE):
        return "tie"
    return "win" if our_cost < their_cost else "loss"


def cell(runs: list[Run]) -> str:
    evaluations, best = medians(runs)
    return f"{evaluations:,.0f}" if math.isfinite(evaluations) else f"({best:.4g})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, nargs="+", default=range(1, 26))
    parser.add_argument("--instance", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--budget", type=int, default=20_000)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)

    print(f"| Function | `auto` | {' | '.join(PEERS)} |\n|{' --- |' * (len(PEERS) + 2)}")
    tallies = {peer: collections.Counter[str]() for peer in PEERS}
    for function in arguments.functions:
        name, problem = load(function, arguments.instance)
        ours, *others = (
            [solve(solver, problem, arguments.budget, seed) for seed in seeds]
            for solver in ("auto", *PEERS)
        )
        cells = [cell(ours)]
        for peer, theirs in zip(PEERS, others, strict=True):
            tallies[peer][verdict(ours, theirs)] += 1
            cells.append(f"{cell(theirs)} {verdict(ours, theirs)}")
        print(f"| {function} {name} | {' | '.join(cells)} |", flush=True)
    for peer, tally in tallies.items():
        print(f"Against {peer}: {tally['win']} wins, {tally['tie']} ties, {tally['loss']} losses")


if __name__ == "__main__":
    main()
