"""The figures that natgrad must reach on small budgets, and those that it aims for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from small_budget import suite
from small_budget.calibration import BATTERY
from small_budget.peers import PEERS
from small_budget.problem import Kind, Problem
from small_budget.results import NATGRAD, Results, Runner, evaluations_until
from small_budget.simulators import OPAMP

BUDGET = 100


@dataclass(frozen=True)
class Measure:
    """The value is NaN if the runs that it needs were not made. The aim lies beyond the must."""

    name: str
    value: float
    must: float
    aim: float

    @property
    def verdict(self) -> str:
        better = np.sign(self.aim - self.must)
        if better * (self.value - self.aim) >= 0:
            return "aim met"
        return "must met" if not self.missed else "MISSED"

    @property
    def missed(self) -> bool:
        return bool((self.aim - self.must) * (self.value - self.must) < 0)


def of_kind(problems: Sequence[Problem], *kinds: Kind) -> list[Problem]:
    return [problem for problem in problems if problem.kind in kinds]


def _lead(
    results: Results, name: str, problems: Sequence[Problem], must: float, aim: float
) -> Measure:
    peers = {peer: results.digits(peer, "serial", BUDGET, problems) for peer in PEERS}
    best = max(peers, key=lambda peer: np.nan_to_num(peers[peer], nan=-1))
    lead = results.digits(NATGRAD, "serial", BUDGET, problems) - peers[best]
    return Measure(f"Digits over the best peer ({best}), {name}", lead, must, aim)


def evaluations_to_three_digits(
    results: Results, solver: str, budget: int, problem: Problem
) -> float:
    """The median over the seeds. A run that does not get there counts as twice its budget."""
    counts = [
        min(evaluations_until(suite.digits(problem, run.best[:budget]) >= 3), 2 * budget)
        for run in results.runs(solver, "serial", budget, problem)
    ]
    return float(np.median(counts or np.nan))


def of_suite(
    results: Results, problems: Sequence[Problem], longest_budget: int
) -> Iterator[Measure]:
    design_kinds = (Kind.BOUNDS, Kind.CONSTRAINED, Kind.MIXED)
    designs = of_kind(problems, *design_kinds)
    for kind in design_kinds:
        yield _lead(results, kind.value, of_kind(problems, kind), must=0, aim=0.7)
    yield _lead(results, "all but calibration", designs, must=0.5, aim=1)

    ratios = [
        evaluations_to_three_digits(results, NATGRAD, longest_budget, problem)
        / evaluations_to_three_digits(results, "dfo-ls", longest_budget, problem)
        for problem in of_kind(problems, Kind.CALIBRATION)
    ]
    ratio = np.exp(np.mean(np.log(ratios or np.nan)))
    yield Measure("Calibration: evaluations to three digits, over DFO-LS's", ratio, 1.3, 0.9)

    serial, parallel, rough = (
        results.digits(NATGRAD, scenario, BUDGET, problems)
        for scenario in ("serial", "8-workers", "rough")
    )
    yield Measure("Digits lost with eight workers", serial - parallel, must=0.8, aim=0.4)
    yield Measure("Digits lost to rough output", serial - rough, must=0.4, aim=0.2)

    shared = [each for each in problems if results.runs("optuna-gp", "serial", BUDGET, each)]
    ours, theirs = (
        results.cpu_seconds(name, "serial", BUDGET, shared) for name in (NATGRAD, "optuna-gp")
    )
    yield Measure("CPU a trial, over Optuna's GP", ours / theirs, must=1 / 20, aim=1 / 100)


def of_opamp(runner: Runner, first_seed: int) -> Iterator[Measure]:
    runs = runner.runs(OPAMP, "8-workers", 200, range(first_seed, first_seed + 10))
    latest = max(evaluations_until(np.isfinite(run.best)) for run in runs)
    yield Measure("Op-amp: evaluations until all are feasible", latest, must=120, aim=60)
    milliwatts = float(np.median([run.best[-1] for run in runs]))
    yield Measure("Op-amp: median mW after 200", milliwatts, must=0.23, aim=0.14)


def of_battery(runner: Runner, first_seed: int) -> Iterator[Measure]:
    goal = suite.REFERENCES.by_problem[BATTERY.name].optimum + 1
    runs = runner.runs(BATTERY, "8-workers", 300, range(first_seed, first_seed + 10))
    median = float(np.median([evaluations_until(run.best <= goal) for run in runs]))
    yield Measure(
        "Battery: median evaluations to within 1 of the least chi-square", median, 120, 60
    )
