"""The benchmark's measures and tables, and the figures that natgrad must reach."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from small_budget.estimate import Estimate
from small_budget.measures import Measure
from small_budget.problem import Array
from small_budget.report import print_table
from small_budget.results import NATGRAD

from curve_problems import suite
from curve_problems.harness import FULL_RUNS, Run
from curve_problems.problem import CurveProblem
from curve_problems.runs import HYPERBAND, PRUNERS, SAME_TRIALS, SOLVERS, STOPPING, Job

Problems = Sequence[CurveProblem]
# A table's rows: one problem or a whole set, under a label.
Groups = Mapping[str, Problems]

# The solvers are compared after the steps of this many full runs.
CHECKPOINTS = (30, FULL_RUNS)
RESAMPLINGS = 400


def print_problems(problems: Problems) -> None:
    rows = []
    for problem in problems:
        reference = suite.REFERENCES.by_problem[problem.name]
        counts = len(problem.variables), problem.steps, problem.limit_count
        correlations = reference.random_correlation, reference.good_correlation
        rows.append([problem.name, *map(str, counts), *(f"{each:.2f}" for each in correlations)])
    print_table(
        "The rank correlation of the value at a tenth of the steps with the final one:",
        ["Problem", "Variables", "Steps", "Limits", "Among random points", "Among good points"],
        rows,
    )


def _median_curve(curves: Sequence[Array]) -> Array:
    """The mean over problems of the median over seeds."""
    return np.asarray(np.mean([np.median(each, axis=0) for each in curves], axis=0))


def _runs_to_match(curves: Sequence[Array], references: Sequence[Array]) -> float:
    """The steps, in full runs, after which the curves are as good as the references end up."""
    reached = _median_curve(curves) >= _median_curve(references)[-1]
    return float(np.argmax(reached) + 1) if reached.any() else math.inf


def _share_cell(share: float) -> str:
    return "never" if math.isinf(share) else f"{share:.2f}"


class Results:
    """The runs with one number of workers. A figure is NaN unless every problem has runs for it."""

    def __init__(self, runs: Mapping[Job, Run]) -> None:
        self._runs: dict[tuple[str, str], dict[int, Run]] = {}
        for job, run in runs.items():
            self._runs.setdefault((job.solver, job.problem), {})[job.seed] = run
        self._solvers = [each for each in SOLVERS if any(job.solver == each for job in runs)]

    def _by_seed(self, solver: str, problem: CurveProblem) -> dict[int, Run]:
        return self._runs.get((solver, problem.name), {})

    def _curves(self, solver: str, problem: CurveProblem) -> dict[int, Array]:
        """By seed, the digits after the steps of 1, 2 and so on full runs."""
        steps = problem.steps * np.arange(1.0, FULL_RUNS + 1)
        runs = self._by_seed(solver, problem).items()
        return {seed: suite.digits(problem.name, run.best_after(steps)) for seed, run in runs}

    def _paired_curves(self, solver: str, problem: CurveProblem) -> Array:
        """Indexed by the seeds that both have, by 0 for the solver or 1 for the reference, and by
        the full runs."""
        ours, references = self._curves(solver, problem), self._curves(NATGRAD, problem)
        pairs = [(ours[seed], references[seed]) for seed in ours if seed in references]
        return np.reshape(pairs, (-1, 2, FULL_RUNS))

    def _mean(
        self, solver: str, problems: Problems, figure: Callable[[Run, CurveProblem], float]
    ) -> Estimate:
        return Estimate.of(
            [
                [figure(run, each) for run in self._by_seed(solver, each).values()]
                for each in problems
            ]
        )

    def digits(self, solver: str, problems: Problems, full_runs: int) -> Estimate:
        curves = [self._curves(solver, problem).values() for problem in problems]
        return Estimate.of([[curve[full_runs - 1] for curve in each] for each in curves])

    def lead(self, peer: str, problems: Problems, full_runs: int) -> Estimate:
        return self.digits(STOPPING, problems, full_runs) - self.digits(peer, problems, full_runs)

    def full_runs(self, solver: str, problems: Problems) -> float:
        """The steps that were run, in full runs."""
        return self._mean(solver, problems, lambda run, problem: run.steps / problem.steps).mean

    def share_to_match(self, solver: str, problems: Problems) -> tuple[float, float, float]:
        """The share of the reference's steps that the solver needs to reach the reference's final
        median digits, and its 10th and 90th percentiles when the seeds are resampled."""
        paired = [self._paired_curves(solver, problem) for problem in problems]
        if not all(map(len, paired)):
            return math.nan, math.nan, math.nan

        def runs_to_match(pairs: Sequence[Array]) -> float:
            return _runs_to_match([each[:, 0] for each in pairs], [each[:, 1] for each in pairs])

        random = np.random.default_rng(0)
        resampled = sorted(
            runs_to_match([random.choice(each, len(each)) for each in paired])
            for _ in range(RESAMPLINGS)
        )
        low, high = resampled[RESAMPLINGS // 10], resampled[-RESAMPLINGS // 10]
        spent = self.full_runs(NATGRAD, problems)
        return runs_to_match(paired) / spent, low / spent, high / spent

    def print_same_quality(self, groups: Groups) -> None:
        rows = []
        for label, problems in groups.items():
            share, low, high = self.share_to_match(STOPPING, problems)
            if not math.isnan(share):
                own, _, _ = self.share_to_match(NATGRAD, problems)
                interval = f"{_share_cell(low)} to {_share_cell(high)}"
                rows.append(
                    [label, _share_cell(share), interval, *map(_share_cell, (own, share / own))]
                )
        print_table(
            f"The share of the steps of {FULL_RUNS} trials without stopping that is needed to "
            "reach their median digits:",
            ["Problem", STOPPING, "80% interval", f"{NATGRAD} itself", "The first over the second"],
            rows,
        )

    def print_same_trials(self, groups: Groups) -> None:
        rows = []
        for label, problems in groups.items():
            paired = [self._paired_curves(SAME_TRIALS, problem)[:, :, -1] for problem in problems]
            lost = Estimate.of([list(each[:, 1] - each[:, 0]) for each in paired])
            if not math.isnan(lost.mean):
                share = self.full_runs(SAME_TRIALS, problems) / self.full_runs(NATGRAD, problems)
                stopped = self._mean(SAME_TRIALS, problems, lambda run, _: run.stopped)
                rows.append([label, f"{share:.2f}", stopped.cell(decimals=0), lost.cell("+", 2)])
        print_table(
            f"With the same {FULL_RUNS} trials, stop_early against none:",
            ["Problem", "Share of the steps run", "Trials stopped", "Digits lost"],
            rows,
        )

    def print_same_steps(self, groups: Groups, full_runs: int) -> None:
        solvers = [each for each in self._solvers if each != SAME_TRIALS]
        peers = [each for each in solvers if each in PRUNERS and STOPPING in solvers]
        rows = [
            [
                label,
                *(self.digits(each, problems, full_runs).cell(decimals=2) for each in solvers),
                *(self.lead(each, problems, full_runs).cell("+", 2) for each in peers),
            ]
            for label, problems in groups.items()
        ]
        print_table(
            f"Mean digits after the steps of {full_runs} full runs, with standard errors:",
            ["Problem", *solvers, *(f"Lead over {each}" for each in peers)],
            rows,
        )

    def print_effort(self, groups: Groups) -> None:
        def cell(solver: str, problems: Problems) -> str:
            trials = self._mean(solver, problems, lambda run, _: run.trials).mean
            seeds = min(len(self._by_seed(solver, problem)) for problem in problems)
            return f"{trials:.0f}, {self.full_runs(solver, problems):.0f}, {seeds}" if seeds else ""

        rows = [
            [label, *(cell(solver, problems) for solver in self._solvers)]
            for label, problems in groups.items()
        ]
        print_table(
            "Trials, their steps in full runs, and seeds:", ["Problem", *self._solvers], rows
        )

    def measures(self, problems: Problems) -> list[Measure]:
        share, _, _ = self.share_to_match(STOPPING, problems)
        return [
            Measure("Share of the steps for the same quality", share, must=0.6, aim=0.3),
            *(
                Measure(
                    f"Digits over {HYPERBAND} after the steps of {full_runs} full runs",
                    self.lead(HYPERBAND, problems, full_runs).mean,
                    must=0,
                    aim=0.5,
                )
                for full_runs in CHECKPOINTS
            ),
        ]
