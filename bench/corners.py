"""What natgrad gains or loses when the worst of several corners is stated as a formula.

Cheap minimax problems run with and without their pieces. The op-amp, in the held-out set, runs
through a real server with formulas and with nine limits. Prints Markdown tables, and exits with 1
if the pieces or the formulas do worse. docs/benchmarks.md describes the method.
"""

import argparse
import functools
import sys
from pathlib import Path

import numpy as np
from small_budget import report
from small_budget.measures import Measure
from small_budget.results import Runner
from structured import comparison, minimax_problems, opamp

OPAMP_COLUMNS: comparison.Columns = {
    **comparison.DIGITS,
    "Median mW, {ours}": lambda match: f"{np.median(match.ours.values):.3f}",
    "Median mW, {theirs}": lambda match: f"{np.median(match.theirs.values):.3f}",
    "Feasible, {ours}": lambda match: f"{np.isfinite(match.ours.values).mean():.0%}",
    "Feasible, {theirs}": lambda match: f"{np.isfinite(match.theirs.values).mean():.0%}",
}


def job(arguments: argparse.Namespace, name: str, job_name: str) -> comparison.Contestant:
    solver = functools.partial(
        opamp.served, job_name=job_name, algorithm=arguments.algorithm, binary=arguments.binary
    )
    return comparison.planning(
        arguments, name, Runner(f"{name}-{arguments.algorithm}", solver, arguments.natgrad_cache)
    )


def main() -> None:
    parser = comparison.argument_parser(__doc__, [*minimax_problems.PROBLEMS, opamp.opamp])
    add = parser.add_argument
    add("--opamp-budget", type=int, default=200)
    add("--binary", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/natgrad")
    arguments = parser.parse_args()
    figures = []

    if problems := comparison.chosen(minimax_problems.PROBLEMS, arguments):
        print("### Minimax problems\n")
        pieces = comparison.natgrad(arguments, "pieces")
        worst = comparison.natgrad(arguments, "worst", with_pieces=False)
        for budget in arguments.budgets:
            match = comparison.compare(
                pieces, worst, problems, budget, {**comparison.DIGITS, **comparison.CPU}
            )
            name = f"Digits that the pieces gain after {budget}"
            figures.append(Measure(name, match.lead.mean(), must=0, aim=0.5))

    if problems := comparison.chosen([opamp.opamp], arguments):
        print("### The op-amp\n")
        jobs = job(arguments, "formulas", "corners.toml"), job(arguments, "limits", "job.toml")
        lead = comparison.compare(*jobs, problems, arguments.opamp_budget, OPAMP_COLUMNS).lead
        # Two jobs that are equally good differ by chance, so a loss counts beyond two errors.
        chance = 2 * comparison.standard_error(lead)
        figures.append(Measure("Digits that the formulas gain", lead.mean(), must=-chance, aim=0.1))

    if not figures:
        sys.exit("No problem matches the arguments.")
    report.print_measures("### Verdict", figures)
    sys.exit(any(figure.missed for figure in figures))


if __name__ == "__main__":
    main()
