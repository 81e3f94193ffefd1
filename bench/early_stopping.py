"""natgrad with and without stop_early, and Optuna's pruners, on learning and convergence curves.

Only full, feasible runs count as results, and the cost is the steps that were run. Prints Markdown
tables, and exits with 1 if natgrad misses a figure that it must reach. Seeds 1 to 20 are for
tuning, and the default ones are for reporting.
"""

import argparse
import itertools
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from curve_problems import suite
from curve_problems.harness import FULL_RUNS, Run
from curve_problems.problem import CurveProblem
from curve_problems.report import CHECKPOINTS, Results, print_problems
from curve_problems.runs import PRUNERS, SAME_TRIALS, SOLVERS, STOPPING, Job, Runner
from service_rig import ROOT
from small_budget.report import print_measures

Sets = dict[str, list[CurveProblem]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--problems",
        nargs="+",
        choices=["all", *suite.SETS, *suite.PROBLEMS],
        default=["tuning"],
        metavar="NAME",
        help="or tuning, held-out, all",
    )
    add(
        "--solvers",
        nargs="*",
        choices=SOLVERS,
        default=SOLVERS,
        help=f"{STOPPING} has --evaluations, and {SAME_TRIALS} has {FULL_RUNS}",
    )
    add("--workers", nargs="+", type=int, default=[1, 8])
    add("--seeds", type=int, default=10, help="the number of seeds")
    add("--first-seed", type=int, default=501)
    add("--evaluations", type=int, default=4 * FULL_RUNS, help=f"the budget of {STOPPING}")
    add("--binary", type=Path, default=ROOT / "build/bin/natgrad")
    add("--processes", type=int, default=1)
    add(
        "--cache",
        type=Path,
        metavar="FOLDER",
        help="keeps all runs without stop_early; a solver that is not in --solvers is shown with "
        "those of the seeds that it has there",
    )
    arguments = parser.parse_args()
    for flag in ("seeds", "first_seed", "evaluations", "processes"):
        if getattr(arguments, flag) < 1:
            parser.error(f"--{flag.replace('_', '-')} must be at least 1")
    if min(arguments.workers) < 1:
        parser.error("--workers must be at least 1")
    if set(arguments.solvers) - set(PRUNERS) and not arguments.binary.is_file():
        parser.error(f"--binary: {arguments.binary} is not a file")
    return arguments


def chosen_sets(names: list[str]) -> Sets:
    """Each set's chosen problems, and all of them together if they are of both sets."""
    sets = {
        label: chosen
        for label, members in suite.SETS.items()
        if (chosen := [each for each in members if {"all", label, each.name} & set(names)])
    }
    return sets | {"all": list(itertools.chain(*sets.values()))} if len(sets) > 1 else sets


def gather(problems: list[CurveProblem], workers: int, arguments: argparse.Namespace) -> Results:
    """Goes seed by seed, so that the cache soon has a run on every problem."""
    runner = Runner(arguments.binary.resolve(), arguments.evaluations, arguments.cache)
    jobs = [
        Job(solver, problem.name, workers, seed)
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds)
        for problem in problems
        for solver in SOLVERS
    ]
    asked = [job for job in jobs if job.solver in arguments.solvers]
    runs: dict[Job, Run] = {job: run for job in jobs if (run := runner.cached(job))}
    with ProcessPoolExecutor(arguments.processes) as pool:
        runs.update(zip(asked, pool.map(runner.run, asked), strict=True))
    return Results(runs)


def main() -> None:
    arguments = parse_arguments()
    sets = chosen_sets(arguments.problems)
    problems = max(sets.values(), key=len)
    groups = {problem.name: [problem] for problem in problems}
    groups |= {f"Together, {label}": members for label, members in sets.items()}
    print_problems(problems)

    missed = False
    for workers in arguments.workers:
        results = gather(problems, workers, arguments)
        print(f"## Workers: {workers}\n")
        results.print_same_quality(groups)
        results.print_same_trials(groups)
        for full_runs in CHECKPOINTS:
            results.print_same_steps(groups, full_runs)
        results.print_effort(groups)
        for label, members in sets.items():
            figures = results.measures(members)
            print_measures(f"On {label} problems:", figures)
            missed |= any(figure.missed for figure in figures)
    sys.exit(missed)


if __name__ == "__main__":
    main()
