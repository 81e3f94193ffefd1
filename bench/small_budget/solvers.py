"""natgrad as a solver of the harness."""

import bridge

from small_budget.harness import Task
from small_budget.problem import Array, Choice, Integer, Outputs, Real, Variable


def _parameter(variable: Variable) -> bridge.Parameter:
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
    optimizer = bridge.Optimizer(
        algorithm,
        [_parameter(variable) for variable in task.problem.variables],
        seed=task.seed,
        budget=task.budget,
        constrained=task.problem.constraint_count > 0,
    )

    def ask() -> tuple[bridge.Trial, Array] | None:
        trial = optimizer.ask()
        return (trial, trial.point) if trial else None

    def tell(trial: bridge.Trial, outputs: Outputs) -> None:
        optimizer.tell(trial, outputs.value, outputs.constraints, outputs.residuals)

    task.run_workers(ask, tell)
