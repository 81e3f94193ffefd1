"""natgrad and COBYQA on problems with rules between their parameters.

Prints Markdown tables, and exits with 1 if natgrad breaks a rule or gains fewer digits than COBYQA.
docs/benchmarks.md describes the method.
"""

import sys

from small_budget import report
from small_budget.measures import Measure
from structured import comparison, counting_problems, large_rule_problems, rule_problems, solvers

REAL_PROBLEMS = [*rule_problems.PROBLEMS, *large_rule_problems.PROBLEMS]
COLUMNS: comparison.Columns = {
    **comparison.DIGITS,
    "Break a rule, {ours}": lambda match: f"{100 * match.ours.rule_breaks.mean():.2g}%",
    "Break a rule, {theirs}": lambda match: f"{match.theirs.rule_breaks.mean():.0%}",
    **comparison.CPU,
}


def main() -> None:
    everything = [*REAL_PROBLEMS, *counting_problems.PROBLEMS]
    arguments = comparison.argument_parser(__doc__, everything).parse_args()
    natgrad = comparison.natgrad(arguments)
    matches, figures = [], []

    if problems := comparison.chosen(REAL_PROBLEMS, arguments):
        print("### Real parameters\n")
        cobyqa = comparison.peer(arguments, "cobyqa", solvers.cobyqa)
        for budget in arguments.budgets:
            matches.append(comparison.compare(natgrad, cobyqa, problems, budget, COLUMNS))
            lead = matches[-1].lead.mean()
            figures.append(Measure(f"Digits over COBYQA after {budget}", lead, must=0, aim=0.5))

    if problems := comparison.chosen(counting_problems.PROBLEMS, arguments):
        print("### Integers and bits, against natgrad's random search within the rules\n")
        random = comparison.natgrad(arguments, "random", algorithm="random")
        for budget in arguments.budgets:
            matches.append(comparison.compare(natgrad, random, problems, budget, COLUMNS))

    if not matches:
        sys.exit("No problem matches the arguments.")
    report.print_measures("### Verdict", figures)
    if any(match.ours.rule_breaks.any() for match in matches):
        sys.exit("natgrad broke a rule.")
    print("No evaluation of natgrad's broke a rule.")
    sys.exit(any(figure.missed for figure in figures))


if __name__ == "__main__":
    main()
