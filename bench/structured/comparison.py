"""Runs natgrad and a rival with the same seeds, and tabulates them problem by problem."""

import argparse
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from small_budget import harness, report, suite
from small_budget.harness import Result, Solver
from small_budget.problem import Array, Problem
from small_budget.results import NATGRAD, Runner

from structured import solvers
from structured.problem import StructuredProblem

# A peer does not plan for its budget, so its runs of this length also stand for shorter ones.
PEER_BUDGET = 100


def _seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def argument_parser(
    description: str | None, problems: Sequence[StructuredProblem]
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--set", choices=["tuning", "held-out", "all"], default="tuning")
    add("--problems", nargs="+", choices=[each.name for each in problems], help="of that set")
    add("--seeds", type=_seed_range, default="1-10", metavar="FIRST-LAST")
    add("--budgets", nargs="+", type=int, default=[50, 100])
    add("--scenario", choices=harness.SCENARIOS, default="serial", help="a peer's is always serial")
    add("--algorithm", default="auto", help="natgrad's")
    add("--cache", type=Path, metavar="FOLDER", help="keeps the peers' runs")
    add("--natgrad-cache", type=Path, metavar="FOLDER", help="keeps the runs of one build")
    return parser


def chosen(
    problems: Sequence[StructuredProblem], arguments: argparse.Namespace
) -> list[StructuredProblem]:
    return [
        each
        for each in problems
        if arguments.set in ("all", "held-out" if each.held_out else "tuning")
        and (not arguments.problems or each.name in arguments.problems)
    ]


@dataclass(frozen=True)
class Contestant:
    name: str
    # Given a problem and a budget, returns a run for each seed.
    runs: Callable[[Problem, int], list[Result]]


def planning(arguments: argparse.Namespace, name: str, runner: Runner) -> Contestant:
    """natgrad plans for its budget, so each budget has runs of its own."""
    return Contestant(
        name,
        lambda problem, budget: runner.runs(problem, arguments.scenario, budget, arguments.seeds),
    )


def natgrad(
    arguments: argparse.Namespace,
    name: str = NATGRAD,
    algorithm: str | None = None,
    with_pieces: bool = True,
) -> Contestant:
    algorithm = algorithm or arguments.algorithm
    solver = functools.partial(solvers.natgrad, algorithm=algorithm, with_pieces=with_pieces)
    return planning(arguments, name, Runner(f"{name}-{algorithm}", solver, arguments.natgrad_cache))


def peer(arguments: argparse.Namespace, name: str, solver: Solver) -> Contestant:
    runner = Runner(name, solver, arguments.cache)
    return Contestant(
        name,
        lambda problem, budget: runner.runs(
            problem, "serial", max(budget, PEER_BUDGET), arguments.seeds
        ),
    )


def regrets(problem: Problem, values: Array) -> Array:
    """The share of the reference's scale that is left above the optimum, and at most 1."""
    reference = suite.REFERENCES.by_problem[problem.name]
    return np.asarray(np.minimum((values - reference.optimum) / reference.scale, 1))


@dataclass(frozen=True)
class Scores:
    """Each array has a row for each problem and a column for each seed."""

    values: Array
    digits: Array
    regrets: Array
    rule_breaks: Array
    cpu_seconds_per_trial: Array

    @staticmethod
    def of(contestant: Contestant, problem: Problem, budget: int) -> "Scores":
        runs = contestant.runs(problem, budget)
        values = np.array([[run.best[budget - 1] for run in runs]])
        return Scores(
            values,
            suite.digits(problem, values),
            regrets(problem, values),
            np.array([[run.rule_breaks / len(run.best) for run in runs]]),
            np.array([[run.cpu_seconds_per_trial for run in runs]]),
        )

    @staticmethod
    def stacked(parts: Sequence["Scores"]) -> "Scores":
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return Scores(*(np.vstack(arrays) for arrays in fields))


def standard_error(figures: Array) -> float:
    """Of the mean on these very problems, from the spread between seeds. NaN with one seed."""
    problems, seeds = figures.shape
    if seeds == 1:
        return np.nan
    return float(np.sqrt(figures.var(axis=1, ddof=1).sum() / seeds) / problems)


def mean_and_error(figures: Array, style: str = ".2f") -> str:
    mean, error = format(figures.mean(), style), standard_error(figures)
    return mean if np.isnan(error) else f"{mean} ± {error:{style.lstrip('+')}}"


@dataclass(frozen=True)
class Match:
    ours: Scores
    theirs: Scores

    @property
    def lead(self) -> Array:
        """In digits."""
        return self.ours.digits - self.theirs.digits

    @property
    def wins(self) -> Array:
        """1 where natgrad's run has more digits than the rival's of the same seed, 1/2 in a tie."""
        return np.asarray((1 + np.sign(self.lead.round(9))) / 2)


# A column's heading may name the two contestants as {ours} and {theirs}.
Columns = Mapping[str, Callable[[Match], str]]

DIGITS: Columns = {
    "{ours}": lambda match: mean_and_error(match.ours.digits),
    "{theirs}": lambda match: mean_and_error(match.theirs.digits),
    "Lead": lambda match: mean_and_error(match.lead, "+.2f"),
    "Wins": lambda match: f"{match.wins.mean():.0%}",
}
CPU: Columns = {
    "CPU ms a trial, {ours}": lambda match: f"{1000 * match.ours.cpu_seconds_per_trial.mean():.1f}"
}


def _groups(problems: Sequence[StructuredProblem]) -> Iterator[tuple[str, list[int]]]:
    """The table's rows, each with the positions of its problems."""
    for place, each in enumerate(problems):
        yield f"{each.name} ({each.size}){', held out' if each.held_out else ''}", [place]
    held_out = [place for place, each in enumerate(problems) if each.held_out]
    if 0 < len(held_out) < len(problems):
        yield "Tuning", [place for place in range(len(problems)) if place not in held_out]
        yield "Held out", held_out
    yield "All", list(range(len(problems)))


def compare(
    ours: Contestant,
    theirs: Contestant,
    problems: Sequence[StructuredProblem],
    budget: int,
    columns: Columns,
) -> Match:
    """Prints a table, and returns the match on all of the problems."""
    scores = [[Scores.of(who, each, budget) for each in problems] for who in (ours, theirs)]
    matches = {
        label: Match(*(Scores.stacked([its[place] for place in places]) for its in scores))
        for label, places in _groups(problems)
    }
    headings = [heading.format(ours=ours.name, theirs=theirs.name) for heading in columns]
    report.print_table(
        f"Digits after {budget} evaluations, with standard errors:",
        ["Problem (variables)", *headings],
        [[label, *(cell(match) for cell in columns.values())] for label, match in matches.items()],
    )
    return matches["All"]
