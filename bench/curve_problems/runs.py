"""The solvers by name, their runs, and the cache of those runs on disk."""

import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

import natgrad as ng
from service_rig import ServerProcess
from small_budget.results import NATGRAD, store

from curve_problems import suite
from curve_problems.harness import FULL_RUNS, Run, simulate
from curve_problems.solvers import Natgrad, Optuna

# With stop_early: a larger budget of evaluations, and the same budget as without.
STOPPING = "natgrad-stop"
SAME_TRIALS = f"natgrad-stop-{FULL_RUNS}"
HYPERBAND = "tpe-hyperband"
PRUNERS = {HYPERBAND: "hyperband", "tpe-median": "median", "tpe": None}
SOLVERS = [STOPPING, SAME_TRIALS, NATGRAD, *PRUNERS]


@dataclass(frozen=True)
class Job:
    solver: str
    problem: str
    workers: int
    seed: int


@dataclass(frozen=True)
class Runner:
    """The cache keeps every run but those with stop_early. It holds values and not digits, so it
    outlasts a better reference, but not a change to a problem or a solver."""

    binary: Path
    stopping_evaluations: int
    cache: Path | None

    def run(self, job: Job) -> Run:
        """A peer's run comes from the cache if it is there. natgrad always runs anew."""
        if job.solver not in PRUNERS:
            run = self._run_natgrad(job)
        elif cached := self.cached(job):
            return cached
        else:
            run = self._run_optuna(job)
        if path := self._path(job):
            store(path, vars(run))
        return run

    def cached(self, job: Job) -> Run | None:
        path = self._path(job)
        return Run.read(path) if path and path.exists() else None

    def _path(self, job: Job) -> Path | None:
        if not self.cache or job.solver in (STOPPING, SAME_TRIALS):
            return None
        return self.cache / f"curve_{job.solver}_{job.problem}_{job.workers}_{job.seed}.json"

    def _run_optuna(self, job: Job) -> Run:
        problem, pruner = suite.PROBLEMS[job.problem], PRUNERS[job.solver]
        evaluations = math.inf if pruner else FULL_RUNS
        solver = Optuna(problem, job.seed, pruner)
        return simulate(solver, problem, job.workers, job.seed, evaluations)

    def _run_natgrad(self, job: Job) -> Run:
        problem = suite.PROBLEMS[job.problem]
        evaluations = self.stopping_evaluations if job.solver == STOPPING else FULL_RUNS
        with tempfile.TemporaryDirectory() as folder:
            server = ServerProcess(self.binary, Path(folder) / "log")
            server.start()
            try:
                with ng.connect(server.address) as client:
                    solver = Natgrad(client, problem, job.seed, evaluations, job.solver != NATGRAD)
                    run = simulate(solver, problem, job.workers, job.seed, evaluations)
                    best = solver.best_value()
            finally:
                server.stop()
        if best != run.best:
            raise RuntimeError(f"{job}: the server's best value is {best}, and not {run.best}")
        return run
