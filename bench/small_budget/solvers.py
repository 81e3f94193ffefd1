"""natgrad as a solver of the harness."""

import math

import bridge

from small_budget.harness import Task
from small_budget.problem import Array, Choice, Integer, Outputs, Real, Variable


def parameter_of(variable: Variable) -> bridge.Parameter:
    if isinstance(variable, Real):
        return bridge.Real(variable.lower, variable.upper, variable.log)
    values = variable.values
    if isinstance(variable, Choice):
        return bridge.Choice(len(values))
    if isinstance(variable, Integer):
        return bridge.Integer(int(values[0]), int(values[-1]))
    return bridge.Real(values[0], values[-1], values=values)


def natgrad(task: Task, algorithm: str = "auto") -> None:
    """Told the space, the budget and whether there are limits, and given no option or guess."""
    objectives = task.problem.objective_count
    optimizer = bridge.Optimizer(
        algorithm,
        [parameter_of(variable) for variable in task.problem.variables],
        seed=task.seed,
        budget=task.budget,
        constrained=task.problem.constraint_count > 0,
        thresholds=[math.inf] * objectives if objectives > 1 else (),
    )
    drive(task, optimizer)


def drive(task: Task, optimizer: bridge.Optimizer, with_pieces: bool = True) -> None:
    """Lets the task's workers spend its budget on the optimizer's trials."""

    def ask() -> tuple[bridge.Trial, Array] | None:
        trial = optimizer.ask()
        return (trial, trial.point) if trial else None

    def tell(trial: bridge.Trial, outputs: Outputs) -> None:
        pieces = outputs.pieces if with_pieces else ()
        optimizer.tell(
            trial,
            outputs.value,
            outputs.constraints,
            outputs.residuals,
            pieces,
            outputs.other_values,
        )

    task.run_workers(ask, tell)
