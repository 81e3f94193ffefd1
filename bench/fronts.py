"""natgrad and its peers on engineering problems with several objectives.

A run's score is the hypervolume of all its feasible points, as a share of that of long NSGA-II
runs. Prints Markdown tables for half of the budget and for all of it, both from the same runs, and
exits with 1 if natgrad misses a figure that it must reach.
"""

import argparse
import sys
from pathlib import Path

from front_problems import suite
from front_problems.report import Results
from front_problems.runs import NATGRAD_SCENARIOS, Job, Run, Runner
from front_problems.solvers import PEERS
from small_budget.measures import BUDGET
from small_budget.problem import Problem
from small_budget.report import print_measures

SOLVERS = [*NATGRAD_SCENARIOS, *PEERS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--problems", nargs="+", default=["tuning"], metavar="NAME", help="or tuning, held-out, all"
    )
    add("--solvers", nargs="+", choices=SOLVERS, default=SOLVERS)
    add("--algorithm", default="auto", help="natgrad's")
    add("--seeds", type=int, default=3, help="the number of seeds")
    add("--first-seed", type=int, default=1)
    add("--budget", type=int, default=BUDGET)
    add("--processes", type=int, default=1)
    add(
        "--cache",
        type=Path,
        metavar="FOLDER",
        help="keeps the peers' runs; a peer that is not in --solvers is shown with all that it has",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.problems) - {"all", *suite.SETS, *suite.PROBLEMS}:
        parser.error(f"--problems: {', '.join(sorted(unknown))} unknown")
    for flag in ("seeds", "budget", "processes"):
        if getattr(arguments, flag) < 1:
            parser.error(f"--{flag} must be at least 1")
    return arguments


def chosen_sets(names: list[str]) -> dict[str, list[Problem]]:
    sets = {
        label: [each for each in members if {"all", label, each.name} & set(names)]
        for label, members in suite.SETS.items()
    }
    return {label: members for label, members in sets.items() if members}


def gather(problems: list[Problem], arguments: argparse.Namespace) -> Results:
    """Goes seed by seed, so that the cache soon has a run on every problem."""
    runner = Runner(arguments.budget, arguments.algorithm, arguments.cache)
    jobs = [
        Job(solver, problem.name, seed)
        for solver in SOLVERS
        if solver in arguments.solvers
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds)
        for problem in problems
    ]
    runs: dict[str, dict[str, list[Run]]] = {solver: {} for solver in SOLVERS}
    for job, run in zip(jobs, runner.run_all(jobs, arguments.processes), strict=True):
        runs[job.solver].setdefault(job.problem, []).append(run)
    for peer in PEERS.keys() - arguments.solvers:
        runs[peer] = {problem.name: runner.cached(peer, problem.name) for problem in problems}
    return Results(runs)


def main() -> None:
    arguments = parse_arguments()
    sets = chosen_sets(arguments.problems)
    problems = [problem for members in sets.values() for problem in members]
    results = gather(problems, arguments)

    if len(sets) > 1:
        sets["all"] = problems
    groups = {f"{each.name} ({each.size}, {each.objective_count})": [each] for each in problems}
    groups |= {f"Mean, {label}": members for label, members in sets.items()}
    print("After a problem's name are its numbers of variables and of objectives.\n")
    for evaluations in (arguments.budget // 2, arguments.budget):
        results.print_shares(groups, evaluations)
    results.print_cpu(groups)

    missed = False
    if arguments.budget == BUDGET:
        for label, members in sets.items():
            figures = results.measures(members, BUDGET)
            print_measures(f"On {label} problems, after {BUDGET} evaluations:", figures)
            missed |= any(figure.missed for figure in figures)
    sys.exit(missed)


if __name__ == "__main__":
    main()
