"""Runs of the solvers, side by side in several processes, and their cache on disk."""

import functools
import importlib
import json
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from small_budget import harness, solvers
from small_budget.problem import Array
from small_budget.results import NATGRAD, store

from front_problems import suite
from front_problems.solvers import PEERS

NATGRAD_PARALLEL = "natgrad-8-workers"
NATGRAD_SCENARIOS = {NATGRAD: "serial", NATGRAD_PARALLEL: "8-workers"}


@dataclass(frozen=True)
class Run:
    # A row for each evaluation, in the order of their ends. An infeasible one's row is infinite.
    objectives: Array
    cpu_seconds_per_trial: float

    @staticmethod
    def of(solver: harness.Solver, task: harness.Task) -> "Run":
        cpu_seconds_per_trial = harness.solve(solver, task)
        objectives = np.full((task.budget, task.problem.objective_count), np.inf)
        for row, (_, outputs) in enumerate(task.history):
            if outputs.feasible:
                objectives[row] = [outputs.value, *outputs.other_values]
        return Run(objectives, cpu_seconds_per_trial)

    @staticmethod
    def read(path: Path) -> "Run":
        stored = json.loads(path.read_text())
        return Run(np.array(stored.pop("objectives")), **stored)


@dataclass(frozen=True)
class Job:
    solver: str
    problem: str
    seed: int


@dataclass(frozen=True)
class Runner:
    """The cache keeps the peers' objectives and not their shares, so it outlasts a better
    reference, but not a change to a problem or a peer."""

    budget: int
    algorithm: str
    cache: Path | None

    def run_all(self, jobs: Sequence[Job], processes: int) -> list[Run]:
        if processes == 1:
            return [self.run(job) for job in jobs]
        with ProcessPoolExecutor(processes) as pool:
            return list(pool.map(self.run, jobs))

    def run(self, job: Job) -> Run:
        scenario = harness.SCENARIOS[NATGRAD_SCENARIOS.get(job.solver, "serial")]
        task = harness.Task(suite.PROBLEMS[job.problem], scenario, self.budget, job.seed)
        if job.solver in NATGRAD_SCENARIOS:
            return Run.of(functools.partial(solvers.natgrad, algorithm=self.algorithm), task)

        path = self.cache and self.cache / self._file_name(job.solver, job.problem, str(job.seed))
        if path and path.exists():
            return Run.read(path)
        peer = PEERS[job.solver]
        for module in peer.modules:
            importlib.import_module(module)
        run = Run.of(peer.solver, task)
        if path:
            store(path, vars(run))
        return run

    def cached(self, peer: str, problem: str) -> list[Run]:
        """The runs of every seed that the cache has."""
        paths = self.cache.glob(self._file_name(peer, problem, "*")) if self.cache else []
        return [Run.read(path) for path in sorted(paths)]

    def _file_name(self, peer: str, problem: str, seed: str) -> str:
        return f"front_{peer}_{problem}_{self.budget}_{seed}.json"
