"""natgrad and Optuna as solvers of the harness."""

import math

import natgrad as ng
import optuna
from small_budget.problem import Outputs, Real

from curve_problems.problem import CurveProblem, Point


class Natgrad:
    """`auto` with no option. Every step is reported and every answer obeyed, also at the last."""

    def __init__(
        self, client: ng.Client, problem: CurveProblem, seed: int, evaluations: int, stop: bool
    ) -> None:
        space = {
            name: ng.Real(each.lower, each.upper, log=each.log)
            if isinstance(each, Real)
            else ng.Integer(each.values[0], each.values[-1])
            for name, each in problem.variables.items()
        }
        self._stop = stop
        self._limits = [f"share_of_limit_{index}" for index in range(problem.limit_count)]
        self._session = client.create_session(
            problem.name,
            space,
            seed=seed,
            max_evaluations=evaluations,
            constraints=dict.fromkeys(self._limits, (None, 1)),
            stop_early=stop,
        )

    def ask(self) -> tuple[ng.Trial, Point] | None:
        trials = self._session.ask(wait=False)
        return (trials[0], dict(trials[0].params)) if trials else None

    def should_stop(self, trial: ng.Trial, step: int, value: float) -> bool:
        return self._stop and trial.should_stop(step, value)

    def tell_stopped(self, trial: ng.Trial) -> None:
        self._session.tell(trial, None)

    def tell(self, trial: ng.Trial, outputs: Outputs) -> None:
        if outputs.failed:
            self._session.fail(trial, "the run overflowed")
        else:
            shares = dict(zip(self._limits, outputs.constraints + 1, strict=True))
            self._session.tell(trial, outputs.value, metrics=shares)

    def best_value(self) -> float | None:
        try:
            return self._session.best().value
        except ng.NoFeasibleTrialError:
            return math.inf


class Optuna:
    """TPE with its defaults, which are multivariate and use the constant liar."""

    def __init__(self, problem: CurveProblem, seed: int, pruner: str | None) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._steps = problem.steps
        self._prunes = pruner is not None
        self._space: dict[str, optuna.distributions.BaseDistribution] = {
            name: optuna.distributions.FloatDistribution(each.lower, each.upper, each.log)
            if isinstance(each, Real)
            else optuna.distributions.IntDistribution(int(each.values[0]), int(each.values[-1]))
            for name, each in problem.variables.items()
        }
        tenth = problem.steps // 10
        pruners = {
            # As in the example of its documentation, which gives four brackets here.
            "hyperband": optuna.pruners.HyperbandPruner(1, problem.steps, reduction_factor=3),
            "median": optuna.pruners.MedianPruner(n_warmup_steps=tenth, interval_steps=tenth),
            None: optuna.pruners.NopPruner(),
        }
        # Hyperband draws a trial's bracket from the study's name.
        self._study = optuna.create_study(
            study_name=f"{problem.name}-{seed}",
            sampler=optuna.samplers.TPESampler(seed=seed),
            pruner=pruners[pruner],
        )

    def ask(self) -> tuple[optuna.Trial, Point]:
        trial = self._study.ask(self._space)
        return trial, trial.params

    def should_stop(self, trial: optuna.Trial, step: int, value: float) -> bool:
        """Optuna counts steps from 0. Pruning at the last one would only lose it a result."""
        if not self._prunes:
            return False
        trial.report(value, step - 1)
        return step < self._steps and trial.should_prune()

    def tell_stopped(self, trial: optuna.Trial) -> None:
        self._study.tell(trial, state=optuna.trial.TrialState.PRUNED)

    def tell(self, trial: optuna.Trial, outputs: Outputs) -> None:
        """TPE ignores failed trials, and so would repeat them. They get the worst value instead."""
        for index, excess in enumerate(outputs.constraints):
            trial.set_constraint(f"limit_{index}", excess)
        self._study.tell(trial, math.inf if outputs.failed else outputs.value)
