"""natgrad and its peers on engineering problems, within 30 to 300 evaluations.

Prints Markdown tables, and exits with 1 if natgrad misses a figure that it must reach.
docs/benchmarks.md describes the method.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from small_budget import harness, measures, report, solvers, suite
from small_budget.peers import PEERS
from small_budget.problem import Kind, Problem
from small_budget.results import NATGRAD, Results, Runner


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--nist", type=Path, metavar="FOLDER", help="of NIST's .dat files; else those are left out")
    add(
        "--set",
        choices=["tuning", "held-out", "all", "large"],
        default="all",
        help="all is tuning and held-out; large has 50 variables",
    )
    add("--classes", nargs="+", choices=[kind.value for kind in Kind], default=list(Kind))
    add("--problems", nargs="+", metavar="NAME")
    add("--no-simulators", action="store_true", help="leave out the problems that run a program")
    add("--no-cases", action="store_true", help="skip the ten runs each of the op-amp and battery")
    add("--scenarios", nargs="+", choices=harness.SCENARIOS, default=list(harness.SCENARIOS))
    add("--budgets", nargs="+", type=int, default=[30, 100, 300])
    add("--solvers", nargs="+", choices=[NATGRAD, *PEERS], default=[NATGRAD, *PEERS])
    add("--seeds", type=int, default=5, help="natgrad's number of seeds")
    add("--first-seed", type=int, default=1, help="natgrad's first seed")
    add("--peer-seeds", type=int, help="in place of each peer's own number")
    add("--cache", type=Path, metavar="FOLDER", help="keeps the peers' runs")
    add("--cached-only", action="store_true", help="leave out the peers' runs that are not cached")
    add("--natgrad-cache", type=Path, metavar="FOLDER", help="keeps the runs of one build")
    add("--per-problem", action="store_true", help="also print each problem's digits")
    add("--plot", type=Path, metavar="FILE", help=f"of the runs of {measures.BUDGET} evaluations")
    arguments = parser.parse_args()
    if unknown := set(arguments.problems or []) - set(suite.problems(arguments.nist)):
        parser.error(f"--problems: {', '.join(sorted(unknown))} unknown, or in need of --nist")
    return arguments


def chosen_sets(arguments: argparse.Namespace) -> dict[str, list[Problem]]:
    sets = suite.problem_sets(arguments.nist)
    return {
        name: [
            problem
            for problem in sets[name]
            if problem.kind in arguments.classes
            and (not arguments.problems or problem.name in arguments.problems)
            and not (arguments.no_simulators and problem.simulator)
        ]
        for name in (["tuning", "held-out"] if arguments.set == "all" else [arguments.set])
    }


def run_natgrad(
    results: Results, runner: Runner, problems: Sequence[Problem], arguments: argparse.Namespace
) -> None:
    """natgrad plans for its budget, so each budget has runs of its own."""
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    for budget in arguments.budgets:
        for scenario in arguments.scenarios:
            for problem in problems:
                runs = runner.runs(problem, scenario, budget, seeds)
                results.add(NATGRAD, scenario, budget, problem, runs)


def run_peer(
    results: Results, name: str, problems: Sequence[Problem], arguments: argparse.Namespace
) -> None:
    """A peer's run of 100 evaluations also stands for the smaller budgets."""
    peer = PEERS[name]
    if not arguments.cached_only:
        importlib.import_module(peer.library)
    runner = Runner(name, peer.solver, arguments.cache, arguments.cached_only)
    seeds = range(1, 1 + (arguments.peer_seeds or peer.seeds))
    lengths = {
        budget: max(budget, measures.BUDGET)
        for budget in arguments.budgets
        if budget <= peer.budget
    }
    for problem in measures.of_kind(problems, *peer.kinds):
        runs = {
            length: runner.runs(problem, "serial", length, seeds)
            for length in set(lengths.values())
        }
        for budget, length in lengths.items():
            results.add(name, "serial", budget, problem, runs[length])


def print_set(results: Results, problems: Sequence[Problem], arguments: argparse.Namespace) -> None:
    for budget in arguments.budgets:
        report.print_classes(results, problems, budget)
        if arguments.per_problem:
            report.print_problems(results, problems, budget)
    if arguments.per_problem:
        report.print_calibrations(results, problems, max(arguments.budgets))


def main() -> None:
    arguments = parse_arguments()
    sets = {name: members for name, members in chosen_sets(arguments).items() if members}
    problems = [problem for members in sets.values() for problem in members]
    if not problems:
        sys.exit("No problem matches the arguments.")

    results, natgrad = Results(), Runner(NATGRAD, solvers.natgrad, arguments.natgrad_cache)
    for solver in arguments.solvers:
        if solver == NATGRAD:
            run_natgrad(results, natgrad, problems, arguments)
        else:
            run_peer(results, solver, problems, arguments)

    judged: list[measures.Measure] = []
    for name, members in (sets | {"all": problems} if len(sets) > 1 else sets).items():
        print(f"### {name.capitalize()} problems\n")
        print_set(results, members, arguments)
        if name != "large":
            figures = list(measures.of_suite(results, members, max(arguments.budgets)))
            report.print_measures(f"After {measures.BUDGET} evaluations, unless stated:", figures)
            judged += figures

    if (
        NATGRAD in arguments.solvers
        and "8-workers" in arguments.scenarios
        and not arguments.no_cases
    ):
        cases = {"opamp": measures.of_opamp, "battery": measures.of_battery}
        figures = [
            each
            for problem in problems
            if problem.name in cases
            for each in cases[problem.name](natgrad, arguments.first_seed)
        ]
        report.print_measures("### Two cases, with eight workers and ten seeds", figures)
        judged += figures
    if arguments.plot:
        report.plot(results, problems, measures.BUDGET, arguments.plot)
    sys.exit(any(measure.missed for measure in judged))


if __name__ == "__main__":
    main()
