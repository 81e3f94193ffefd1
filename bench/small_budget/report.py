"""The benchmark's tables, in Markdown, and its plot."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from small_budget import measures
from small_budget.measures import Measure, of_kind
from small_budget.problem import Kind, Problem
from small_budget.results import NATGRAD, Results


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(f"{title}\n")
        for cells in (header, ["---"] * len(header), *rows):
            print("|", " | ".join(cells), "|")
        print(flush=True)


def _cell(number: float, style: str = ".2f") -> str:
    return "" if np.isnan(number) else format(number, style)


def _label(solver: str, scenario: str) -> str:
    return solver if scenario == "serial" else f"{solver}, {scenario}"


def print_classes(results: Results, problems: Sequence[Problem], budget: int) -> None:
    groups = {kind.value: of_kind(problems, kind) for kind in Kind if of_kind(problems, kind)}
    groups["all but calibration"] = [each for each in problems if each.kind != Kind.CALIBRATION]
    groups["all"] = list(problems)
    rows = [
        [
            _label(*row),
            *(_cell(results.digits(*row, budget, group)) for group in groups.values()),
            _cell(1000 * results.cpu_seconds(*row, budget, problems), ".1f"),
        ]
        for row in results.rows(budget)
    ]
    header = ["Solver", *(f"{name} ({len(group)})" for name, group in groups.items())]
    print_table(f"Mean digits after {budget} evaluations:", [*header, "CPU ms a trial"], rows)


def print_problems(results: Results, problems: Sequence[Problem], budget: int) -> None:
    columns = results.rows(budget)
    rows = [
        [
            f"{problem.name} ({problem.size})",
            *(_cell(results.digits(*column, budget, [problem]), ".1f") for column in columns),
        ]
        for problem in problems
    ]
    header = ["Problem (variables)", *(_label(*column) for column in columns)]
    print_table(f"Digits after {budget} evaluations:", header, rows)


def print_calibrations(results: Results, problems: Sequence[Problem], budget: int) -> None:
    solvers = [NATGRAD, "dfo-ls"]
    rows = []
    for problem in of_kind(problems, Kind.CALIBRATION):
        counts = [
            measures.evaluations_to_three_digits(results, name, budget, problem) for name in solvers
        ]
        rows.append(
            [problem.name, *(f"over {budget}" if n > budget else _cell(n, ".0f") for n in counts)]
        )
    print_table("Median evaluations to three digits:", ["Problem", *solvers], rows)


def print_measures(title: str, figures: Iterable[Measure]) -> None:
    rows = [
        [each.name, f"{each.value:.3g}", f"{each.must:g}", f"{each.aim:g}", each.verdict]
        for each in figures
        if not np.isnan(each.value)
    ]
    print_table(title, ["Measure", "natgrad", "Must", "Aim", "Verdict"], rows)


def plot(results: Results, problems: Sequence[Problem], budget: int, path: Path) -> None:
    """Mean digits against evaluations with one worker, in a panel for each class."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    panels = figure.subplots(1, len(Kind), sharey=True)
    solvers = [solver for solver, scenario in results.rows(budget) if scenario == "serial"]
    for panel, kind in zip(panels, Kind, strict=True):
        members = of_kind(problems, kind)
        for solver in solvers:
            curve = results.curve(solver, "serial", budget, members)
            width = 2.8 if solver == NATGRAD else 1.3
            panel.plot(np.arange(1, budget + 1), curve, label=solver, linewidth=width)
        title = f"{kind.value.capitalize()} ({len(members)} problems)"
        panel.set(title=title, xlabel="Evaluations", xlim=(0, budget), ylim=(0, 4.05))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("Mean digits of the optimum")
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=len(solvers),
        frameon=False,
    )
    figure.savefig(path, dpi=110)
