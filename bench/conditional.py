"""natgrad and Optuna's TPE on problems whose parameters exist only under conditions.

Prints Markdown tables, and exits with 1 if natgrad is behind TPE. docs/benchmarks.md describes the
method.
"""

import functools
import sys

from small_budget import report
from small_budget.harness import Solver
from small_budget.measures import Measure
from structured import comparison, conditional_problems, pipelines, solvers

PROBLEMS = [*conditional_problems.PROBLEMS, *pipelines.PROBLEMS]
PEERS: dict[str, Solver] = {
    "tpe": solvers.tpe,
    "tpe-grouped": functools.partial(solvers.tpe, multivariate=True, group=True),
}
COLUMNS: comparison.Columns = {
    **comparison.DIGITS,
    "Regret, {ours}": lambda match: comparison.mean_and_error(match.ours.regrets, ".3f"),
    "Regret, {theirs}": lambda match: comparison.mean_and_error(match.theirs.regrets, ".3f"),
    **comparison.CPU,
}


def main() -> None:
    parser = comparison.argument_parser(__doc__, PROBLEMS)
    parser.add_argument("--peer", choices=PEERS, default="tpe")
    arguments = parser.parse_args()
    problems = comparison.chosen(PROBLEMS, arguments)
    if not problems:
        sys.exit("No problem matches the arguments.")

    natgrad = comparison.natgrad(arguments)
    tpe = comparison.peer(arguments, arguments.peer, PEERS[arguments.peer])
    figures = []
    for budget in arguments.budgets:
        match = comparison.compare(natgrad, tpe, problems, budget, COLUMNS)
        regret_ratio = match.ours.regrets.mean() / match.theirs.regrets.mean()
        figures += [
            Measure(f"Digits over TPE after {budget}", match.lead.mean(), must=0, aim=0.5),
            Measure(f"Share of wins after {budget}", match.wins.mean(), must=0.5, aim=0.7),
            Measure(f"Regret over TPE's after {budget}", regret_ratio, must=1, aim=0.7),
        ]
    report.print_measures("### Verdict", figures)
    sys.exit(any(figure.missed for figure in figures))


if __name__ == "__main__":
    main()
