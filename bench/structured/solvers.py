"""natgrad and its peers as solvers of the harness, on problems with rules or conditions."""

import functools
import math
import warnings
from typing import Any

import bridge
import numpy as np
from small_budget import peers, solvers
from small_budget.harness import Task
from small_budget.problem import Discrete, Real

from structured import unit_rules
from structured.problem import Bits, Mixture, Options, Parameter, StructuredProblem, Vector

# COBYQA approaches a rule from either side, so it is told to stay this far inside.
_RULE_MARGIN = 1e-6
# COBYQA draws no random numbers. Its starts move by this share of the box, so that seeds differ.
_JITTER = 0.03


def _problem_of(task: Task) -> StructuredProblem:
    assert isinstance(task.problem, StructuredProblem)
    return task.problem


def _bridged(parameter: Parameter) -> bridge.Parameter:
    if isinstance(parameter, Vector):
        kind = bridge.Mixture if isinstance(parameter, Mixture) else bridge.Vector
        return kind(len(parameter.lower), parameter.lower, parameter.upper)
    if isinstance(parameter, Bits):
        return bridge.Bits(parameter.size)
    if isinstance(parameter, Options):
        return bridge.Choice(len(parameter.labels), parameter.labels)
    return solvers.parameter_of(parameter)


def natgrad(task: Task, algorithm: str = "auto", with_pieces: bool = True) -> None:
    """Told the space, the budget and whether there are limits, and given no option or guess."""
    space = _problem_of(task).space
    optimizer = bridge.Optimizer(
        algorithm,
        {name: _bridged(parameter) for name, parameter in space.parameters.items()},
        rules=space.rules,
        when=space.when,
        seed=task.seed,
        budget=task.budget,
        constrained=task.problem.constraint_count > 0,
    )
    solvers.drive(task, optimizer, with_pieces)


def cobyqa(task: Task) -> None:
    """As in small_budget.peers, and given the rules. Each start first moves to the nearest allowed
    point, at no cost. A point that breaks a rule still gives COBYQA its true outputs."""
    from scipy.optimize import NonlinearConstraint, minimize

    problem, evaluate = _problem_of(task), peers.Penalized(task)
    outputs_at = functools.cache(lambda *unit: evaluate(problem.from_unit(unit)))
    limits = NonlinearConstraint(lambda unit: outputs_at(*unit).constraints, -np.inf, -peers.MARGIN)
    rules = unit_rules.constraints(problem, _RULE_MARGIN)
    jitters = np.random.default_rng([task.seed, 1])
    for start in peers.starts(task):
        minimize(
            lambda unit: outputs_at(*unit).value,
            unit_rules.nearest_allowed(start + jitters.normal(0, _JITTER, len(start)), rules),
            method="COBYQA",
            bounds=[(0, 1)] * problem.size,
            constraints=[*rules, limits] if problem.constraint_count else rules,
            options={"initial_tr_radius": 0.2, "final_tr_radius": 1e-5},
        )


def _suggest(trial: Any, name: str, parameter: Parameter) -> Any:
    if isinstance(parameter, Options):
        return trial.suggest_categorical(name, parameter.labels)
    if isinstance(parameter, Real):
        return trial.suggest_float(name, parameter.lower, parameter.upper, log=parameter.log)
    assert isinstance(parameter, Discrete)
    return trial.suggest_int(name, parameter.values[0], parameter.values[-1])


def tpe(task: Task, **settings: Any) -> None:
    """Optuna's TPE, defined by the run: a trial is asked for its active parameters alone."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    problem = _problem_of(task)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=task.seed, **settings))
    while task.remaining:
        trial, point = study.ask(), problem.centre()
        values: dict[str, Any] = {}
        for name, parameter in problem.space.active(values):
            values[name] = value = _suggest(trial, name, parameter)
            number = parameter.labels.index(value) if isinstance(parameter, Options) else value
            point[problem.space.positions[name].start] = number
        outputs = task.evaluate(point)
        # TPE ignores a failed trial and so repeats it. It only ranks, so infinity serves instead.
        constraints = np.ones(problem.constraint_count) if outputs.failed else outputs.constraints
        for index, constraint in enumerate(constraints):
            trial.set_constraint(f"g{index:02}", float(constraint))
        study.tell(trial, math.inf if outputs.failed else outputs.value)
