"""The benchmark's tables, and the figures that natgrad must reach."""

import math
from collections.abc import Mapping, Sequence

from small_budget.estimate import Estimate
from small_budget.measures import Measure
from small_budget.problem import Problem
from small_budget.report import print_table
from small_budget.results import NATGRAD

from front_problems import suite
from front_problems.runs import NATGRAD_PARALLEL, Run
from front_problems.solvers import OPTUNA_GP, PEERS

# A table's rows: one problem or a whole set, under a label.
Groups = Mapping[str, Sequence[Problem]]


class Results:
    def __init__(self, runs: Mapping[str, Mapping[str, list[Run]]]) -> None:
        """`runs` are by solver and then by problem."""
        self._runs = runs
        self._solvers = [solver for solver, its in runs.items() if any(its.values())]

    def _runs_of(self, solver: str, problem: Problem) -> list[Run]:
        return self._runs.get(solver, {}).get(problem.name, [])

    def share(self, solver: str, problems: Sequence[Problem], evaluations: int) -> Estimate:
        def shares(problem: Problem) -> list[float]:
            reference = suite.REFERENCES.by_problem[problem.name]
            runs = self._runs_of(solver, problem)
            return [reference.share(run.objectives[:evaluations]) for run in runs]

        return Estimate.of([shares(problem) for problem in problems])

    def lead(self, problems: Sequence[Problem], evaluations: int) -> tuple[str, Estimate]:
        """The best of the peers that have runs on all of the problems, and natgrad's lead on it."""
        shares = {peer: self.share(peer, problems, evaluations) for peer in PEERS}
        complete = [peer for peer in PEERS if not math.isnan(shares[peer].mean)]
        if not complete:
            return "", Estimate()
        best = max(complete, key=lambda peer: shares[peer].mean)
        return best, self.share(NATGRAD, problems, evaluations) - shares[best]

    def loss(self, problems: Sequence[Problem], evaluations: int) -> Estimate:
        """The share that natgrad loses with eight workers."""
        serial = self.share(NATGRAD, problems, evaluations)
        return serial - self.share(NATGRAD_PARALLEL, problems, evaluations)

    def cpu_seconds(self, solver: str, problems: Sequence[Problem]) -> float:
        runs = [self._runs_of(solver, problem) for problem in problems]
        return Estimate.of([[run.cpu_seconds_per_trial for run in its] for its in runs]).mean

    def cpu_ratio(self, problems: Sequence[Problem]) -> float:
        return self.cpu_seconds(NATGRAD, problems) / self.cpu_seconds(OPTUNA_GP, problems)

    def print_shares(self, groups: Groups, evaluations: int) -> None:
        rows = []
        for label, problems in groups.items():
            shares = [self.share(solver, problems, evaluations).cell() for solver in self._solvers]
            best, lead = self.lead(problems, evaluations)
            loss = self.loss(problems, evaluations)
            rows.append([label, *shares, best, lead.cell("+"), loss.cell("+")])
        header = ["Problem", *self._solvers, "Best peer", "Lead", "Lost with eight workers"]
        title = f"Share of the hypervolume after {evaluations} evaluations, with standard errors:"
        print_table(title, header, rows)

    def print_cpu(self, groups: Groups) -> None:
        rows = []
        for label, problems in groups.items():
            times = [1000 * self.cpu_seconds(solver, problems) for solver in self._solvers]
            figures = [*times, self.cpu_ratio(problems)]
            rows.append([label, *("" if math.isnan(each) else f"{each:.4g}" for each in figures)])
        header = ["Problem", *self._solvers, f"{NATGRAD} over {OPTUNA_GP}"]
        print_table("The optimizer's CPU ms a trial:", header, rows)

    def measures(self, problems: Sequence[Problem], evaluations: int) -> list[Measure]:
        best, lead = self.lead(problems, evaluations)
        loss = self.loss(problems, evaluations)
        return [
            Measure(f"Share over the best peer ({best})", lead.mean, must=0.02, aim=0.06),
            Measure("Share lost with eight workers", loss.mean, must=0.03, aim=0.01),
            Measure("CPU a trial, over Optuna's GP", self.cpu_ratio(problems), 1 / 20, 1 / 100),
        ]
