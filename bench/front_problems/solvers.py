"""The solvers that are compared. A peer's library is imported only when the peer runs."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from small_budget.harness import Solver, Task
from small_budget.peers import POPULATION, optuna_study
from small_budget.problem import Array, Choice, Discrete, Kind


def _minimize(task: Task, algorithm: Any, decode: Any, **space: Any) -> None:
    """Runs a pymoo algorithm, whose designs `decode` turns into points."""
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Designs(Problem):  # type: ignore[misc]
        def _evaluate(self, designs: Any, out: dict[str, Array], *_: Any, **__: Any) -> None:
            results = [task.evaluate(decode(design)) for design in designs]
            out["F"] = np.array([[each.value, *each.other_values] for each in results])
            if task.problem.constraint_count:
                out["G"] = np.array([each.constraints for each in results])

    counts = {"n_obj": task.problem.objective_count, "n_ieq_constr": task.problem.constraint_count}
    minimize(Designs(**counts, **space), algorithm, ("n_eval", task.budget), seed=task.seed)


def nsga2_in_unit_cube(task: Task, population: int) -> None:
    """pymoo's NSGA-II for real variables. Discrete ones are rounded."""
    from pymoo.algorithms.moo.nsga2 import NSGA2

    problem = task.problem
    _minimize(task, NSGA2(pop_size=population), problem.from_unit, n_var=problem.size, xl=0, xu=1)


def pymoo_nsga2(task: Task) -> None:
    """With discrete variables, MixedVariableGA with NSGA-II's survival, as in pymoo's manual."""
    from pymoo.core import variable as types
    from pymoo.core.mixed import MixedVariableGA
    from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

    if task.problem.kind != Kind.MIXED:
        nsga2_in_unit_cube(task, POPULATION)
        return
    variables = {f"x{index:02}": each for index, each in enumerate(task.problem.variables)}
    space = {}
    for name, each in variables.items():
        if isinstance(each, Choice):
            space[name] = types.Choice(options=list(each.values))
        elif isinstance(each, Discrete):
            space[name] = types.Integer(bounds=(0, len(each.values) - 1))
        else:
            space[name] = types.Real(bounds=(0, 1))

    def decode(design: dict[str, float]) -> Array:
        point = [
            each.values[int(design[name])]
            if isinstance(each, Discrete)
            else each.from_unit(design[name])
            for name, each in variables.items()
        ]
        return np.array(point, dtype=float)

    algorithm = MixedVariableGA(pop_size=POPULATION, survival=RankAndCrowding())
    _minimize(task, algorithm, decode, vars=space)


@dataclass(frozen=True)
class Peer:
    solver: Solver
    # Imported before a run, so that loading them does not count as the solver's CPU time.
    modules: tuple[str, ...]


OPTUNA_GP = "optuna-gp"

# The cheap ones come first.
PEERS = {
    "pymoo-nsga2": Peer(
        pymoo_nsga2, ("pymoo.algorithms.moo.nsga2", "pymoo.core.mixed", "pymoo.optimize")
    ),
    "optuna-nsga2": Peer(functools.partial(optuna_study, sampler_name="NSGA-II"), ("optuna",)),
    "optuna-tpe": Peer(functools.partial(optuna_study, sampler_name="TPE"), ("optuna",)),
    OPTUNA_GP: Peer(
        functools.partial(optuna_study, sampler_name="GP"), ("optuna", "torch", "scipy.stats")
    ),
}
