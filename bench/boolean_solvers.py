"""natgrad and its peers on functions of bits, all counted in the same way."""

import contextlib
import math
import time
from dataclasses import dataclass

import gomea
import numpy as np
from boolean_problems import Bitstring, Problem
from bridge import Bits, Optimizer

PEERS = ("gomea", "one-plus-one")
# A solver that only repeats itself is stopped after this many calls for each of the budget.
MAX_CALLS_PER_EVALUATION = 20


class Finished(Exception):
    """The optimum is reached or the budget is spent."""


class CountingObjective:
    """A repeated point is not counted, except under noise."""

    def __init__(self, problem: Problem, budget: int, seed: int) -> None:
        self.problem = problem
        self.budget = budget
        self.evaluations = 0
        self.best = -math.inf
        self.seconds = 0.0
        self._calls = 0
        self._known: dict[bytes, float] = {}
        self._random = np.random.default_rng([seed, 2])

    @property
    def solved(self) -> bool:
        return self.best >= self.problem.optimum - 1e-9

    def __call__(self, bits: Bitstring) -> float:
        start = time.thread_time()
        self._calls += 1
        key = np.packbits(bits).tobytes()
        if self.problem.noise or key not in self._known:
            value = self.problem.value(bits)
            self.evaluations += 1
            self.best = max(self.best, value)
            self._known[key] = value + self.problem.noise * self._random.normal()
        self.seconds += time.thread_time() - start
        stuck = self._calls >= MAX_CALLS_PER_EVALUATION * self.budget
        if self.solved or self.evaluations >= self.budget or stuck:
            raise Finished
        return self._known[key]


def _run_natgrad(algorithm: str, objective: CountingObjective, seed: int, workers: int) -> None:
    optimizer = Optimizer(
        algorithm,
        [Bits(objective.problem.size)],
        seed=seed,
        budget=objective.budget,
        noisy=objective.problem.noise > 0,
    )
    random = np.random.default_rng([seed, 3])
    in_flight = []
    while True:
        if trial := optimizer.ask():
            in_flight.append(trial)
        if len(in_flight) == workers or not trial:
            trial = in_flight.pop(random.integers(len(in_flight)) if workers > 1 else 0)
            optimizer.tell(trial, -objective(trial.point.astype(np.int8)))


def _run_gomea(objective: CountingObjective, seed: int) -> None:
    class Fitness(gomea.fitness.BBOFitnessFunctionDiscrete):  # type: ignore[misc]
        def objective_function(self, _index: int, bits: Bitstring) -> float:
            return objective(bits)

    # The package keeps no reference to either.
    fitness = Fitness(objective.problem.size)
    tree = gomea.linkage.LinkageTree("NMI", True)
    gomea.DiscreteGOMEA(fitness=fitness, linkage_model=tree, random_seed=seed).run()


def _run_one_plus_one(objective: CountingObjective, seed: int) -> None:
    """Flips each bit with probability 1 / n, and keeps a child that is no worse."""
    random = np.random.default_rng([seed, 3])
    size = objective.problem.size
    parent = random.integers(2, size=size, dtype=np.int8)
    parent_value = objective(parent)
    while True:
        flips = random.random(size) < 1 / size
        if flips.any() and (value := objective(parent ^ flips)) >= parent_value:
            parent, parent_value = parent ^ flips, value


@dataclass(frozen=True)
class Run:
    evaluations: float  # Until the optimum; infinite if it was missed.
    best: float
    cpu_seconds: float  # Of all threads, without the objective's.


def solve(solver: str, problem: Problem, budget: int, seed: int, workers: int = 1) -> Run:
    """`solver` is one of PEERS or an algorithm of natgrad."""
    objective = CountingObjective(problem, budget, seed)
    start = time.process_time()
    with contextlib.suppress(Finished):
        if solver == "gomea":
            _run_gomea(objective, seed)
        elif solver == "one-plus-one":
            _run_one_plus_one(objective, seed)
        else:
            _run_natgrad(solver, objective, seed, workers)
    seconds = time.process_time() - start - objective.seconds
    return Run(objective.evaluations if objective.solved else math.inf, objective.best, seconds)
