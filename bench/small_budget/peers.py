"""Other optimizers as solvers of the harness, with one worker.

Each starts at the centre of the box and is given constraints, integers, choices and residuals in
its own way where it has one. None plans for the budget, so a long run stands for shorter ones too.
"""

import functools
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from small_budget.harness import Solver, Task
from small_budget.problem import Array, Choice, Discrete, Kind, Outputs, Problem, Real

# COBYQA and egobox approach a limit from either side, so they are told to stay this far inside.
MARGIN = 1e-5
# Of NSGA-II. The defaults of 50 and 100 would leave one or two generations in 100 evaluations.
POPULATION = 20


class Penalized:
    """Evaluates for solvers that cannot learn from a failure, which gets the worst outputs yet."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._worst = Outputs(1e6, np.ones(task.problem.constraint_count))
        self._has_success = False

    def __call__(self, point: Array) -> Outputs:
        outputs = self._task.evaluate(point)
        if outputs.failed:
            return self._worst
        if not self._has_success or outputs.value > self._worst.value:
            self._worst = Outputs(outputs.value, self._worst.constraints, outputs.residuals)
        self._has_success = True
        return outputs


def starts(task: Task) -> Iterator[Array]:
    """The centre of the unit cube, then random points for restarts while budget remains."""
    random = np.random.default_rng(task.seed)
    yield np.full(task.problem.size, 0.5)
    while task.remaining:
        yield random.random(task.problem.size)


def cobyqa(task: Task) -> None:
    """COBYQA has no discrete variables, so they are rounded."""
    from scipy.optimize import NonlinearConstraint, minimize

    problem, evaluate = task.problem, Penalized(task)
    outputs_at = functools.cache(lambda *unit: evaluate(problem.from_unit(unit)))
    limits = NonlinearConstraint(lambda unit: outputs_at(*unit).constraints, -np.inf, -MARGIN)
    for start in starts(task):
        minimize(
            lambda unit: outputs_at(*unit).value,
            start,
            method="COBYQA",
            bounds=[(0, 1)] * problem.size,
            constraints=[limits] if problem.constraint_count else [],
            options={"initial_tr_radius": 0.2, "final_tr_radius": 1e-5},
        )


def dfols(task: Task) -> None:
    import dfols

    problem, evaluate = task.problem, Penalized(task)
    np.random.seed(task.seed)
    for start in starts(task):
        dfols.solve(
            lambda unit: evaluate(problem.from_unit(unit)).residuals,
            start,
            bounds=(np.zeros(problem.size), np.ones(problem.size)),
            rhobeg=0.1,
            rhoend=1e-6,
            maxfun=10_000,
            do_logging=False,
        )


def optuna_study(task: Task, sampler_name: str) -> None:
    """A single objective is always positive here, so Optuna is given its logarithm.

    Several objectives are given as they are, because the hypervolume is measured on that scale.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    problem = task.problem
    if sampler_name == "GP":
        sampler: Any = optuna.samplers.GPSampler(seed=task.seed, deterministic_objective=True)
    elif sampler_name == "NSGA-II":
        sampler = optuna.samplers.NSGAIISampler(seed=task.seed, population_size=POPULATION)
    else:
        sampler = optuna.samplers.TPESampler(seed=task.seed, multivariate=True)
    study = optuna.create_study(sampler=sampler, directions=["minimize"] * problem.objective_count)

    space: dict[str, optuna.distributions.BaseDistribution] = {}
    centre: dict[str, float] = {}
    for index, variable in enumerate(problem.variables):
        name = f"x{index:02}"
        if isinstance(variable, Real):
            space[name] = optuna.distributions.FloatDistribution(
                variable.lower, variable.upper, variable.log
            )
            centre[name] = variable.from_unit(0.5)
            continue
        count = len(variable.values)
        centre[name] = count // 2
        if isinstance(variable, Choice):
            space[name] = optuna.distributions.CategoricalDistribution(range(count))
        else:
            space[name] = optuna.distributions.IntDistribution(0, count - 1)
    study.enqueue_trial(centre)

    evaluate = Penalized(task)  # Optuna's samplers ignore failed trials, and so repeat them.
    while task.remaining:
        trial = study.ask(space)
        point = [
            variable.values[trial.params[name]]
            if isinstance(variable, Discrete)
            else trial.params[name]
            for name, variable in zip(space, problem.variables, strict=True)
        ]
        outputs = evaluate(np.array(point, dtype=float))
        for index, constraint in enumerate(outputs.constraints):
            trial.set_constraint(f"g{index:02}", float(constraint))
        values = [outputs.value, *outputs.other_values]
        study.tell(trial, values if problem.objective_count > 1 else math.log(outputs.value))


def _last_indices(problem: Problem) -> list[int]:
    """NOMAD and egobox search a real from 0 to 1, and a discrete variable by its value's index."""
    return [len(each.values) - 1 if isinstance(each, Discrete) else 1 for each in problem.variables]


def _from_indices(problem: Problem, coordinates: Any) -> Array:
    point = [
        variable.values[round(place)]
        if isinstance(variable, Discrete)
        else variable.from_unit(place)
        for variable, place in zip(problem.variables, coordinates, strict=True)
    ]
    return np.array(point, dtype=float)


def _to_indices(problem: Problem, unit: Array) -> list[float]:
    return [
        int(place * len(variable.values)) if isinstance(variable, Discrete) else float(place)
        for variable, place in zip(problem.variables, unit, strict=True)
    ]


def nomad(task: Task) -> None:
    """NOMAD 4 has no choices, so they are integers."""
    import PyNomad

    problem = task.problem

    def evaluate(trial: Any) -> bool:
        if not task.remaining:  # An exception cannot pass through NOMAD.
            return False
        outputs = task.evaluate(_from_indices(problem, map(trial.get_coord, range(problem.size))))
        if not outputs.failed:
            trial.setBBO(" ".join(map(str, [outputs.value, *outputs.constraints])).encode())
        return not outputs.failed

    types = " ".join("R" if isinstance(each, Real) else "I" for each in problem.variables)
    for start in starts(task):
        settings = [
            f"BB_INPUT_TYPE ( {types} )",
            "BB_OUTPUT_TYPE OBJ" + " PB" * problem.constraint_count,
            f"MAX_BB_EVAL {task.remaining}",
            f"SEED {task.seed}",
            "DISPLAY_DEGREE 0",
        ]
        box = [0] * problem.size, _last_indices(problem)
        PyNomad.optimize(evaluate, _to_indices(problem, start), *box, settings)


def egobox(task: Task) -> None:
    """With trust-region steps (TREGO), on the value's logarithm.

    Failures are penalized, because egobox 1.0's own model of them crashes together with TREGO.
    """
    import egobox

    problem, evaluate = task.problem, Penalized(task)
    space = []
    for variable, last in zip(problem.variables, _last_indices(problem), strict=True):
        if isinstance(variable, Choice):
            space.append(egobox.XSpec(egobox.XType.ENUM, [last + 1]))
        else:
            kind = egobox.XType.FLOAT if isinstance(variable, Real) else egobox.XType.INT
            space.append(egobox.XSpec(kind, [0, last]))

    def evaluate_rows(rows: Array) -> Array:
        results = [evaluate(_from_indices(problem, row)) for row in rows]
        return np.array([[math.log(each.value), *each.constraints] for each in results])

    # egobox 1.0 accepts no first design in a space with choices, and draws its own.
    has_choices = any(isinstance(variable, Choice) for variable in problem.variables)
    limits = [egobox.CstrSpec.leq(-MARGIN, tol=MARGIN)] * problem.constraint_count
    for restart, start in enumerate(starts(task)):
        seed = 1000 * task.seed + restart
        design = np.vstack([_to_indices(problem, start), egobox.lhs(space, problem.size + 1, seed)])
        if task.remaining <= len(design):
            evaluate_rows(design)
            return
        optimizer = egobox.Egor(
            space,
            cstr_specs=limits or None,
            x_doe=None if has_choices else design,
            n_doe=len(design),
            # Fewer starts than the defaults of 10 and 20, to make the runs affordable.
            gp_config=egobox.GpConfig(theta_n_start=2),
            infill_n_start=10,
            infill_optimizer=egobox.InfillOptimizer.SLSQP,
            trego=True,
            seed=seed,
        )
        optimizer.minimize(
            evaluate_rows, max_iters=task.remaining - len(design), stop_on_error=True
        )


@dataclass(frozen=True)
class Peer:
    solver: Solver
    # Imported before the first run, so that loading it does not count as the solver's CPU time.
    library: str
    seeds: int
    budget: int
    kinds: tuple[Kind, ...] = tuple(Kind)


# The slow peers get fewer seeds and evaluations.
PEERS = {
    "dfo-ls": Peer(dfols, "dfols", seeds=5, budget=300, kinds=(Kind.CALIBRATION,)),
    "cobyqa": Peer(cobyqa, "scipy.optimize", seeds=3, budget=300),
    "optuna-tpe": Peer(
        functools.partial(optuna_study, sampler_name="TPE"), "optuna", seeds=3, budget=300
    ),
    "nomad": Peer(nomad, "PyNomad", seeds=2, budget=100),
    "optuna-gp": Peer(
        functools.partial(optuna_study, sampler_name="GP"), "torch", seeds=1, budget=100
    ),
    "egobox": Peer(egobox, "egobox", seeds=1, budget=100),
}
