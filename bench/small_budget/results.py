"""The results of many runs, their cache on disk, and their means."""

import json
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from small_budget import harness, suite
from small_budget.harness import Result, Solver
from small_budget.problem import Array, Problem

NATGRAD = "natgrad"


def store(path: Path, fields: Mapping[str, object]) -> None:
    """Writes a run as JSON. A reader never sees half of the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps(fields, default=np.ndarray.tolist))
    unfinished.replace(path)


class Runner:
    """Runs one solver, and keeps each run in a file of its own if there is a folder.

    The files hold values and not digits, so they outlast a better reference, but not a change to a
    problem or a solver.
    """

    def __init__(
        self, name: str, solver: Solver, folder: Path | None, cached_only: bool = False
    ) -> None:
        self._name = name
        self._solver = solver
        self._folder = folder
        self._cached_only = cached_only

    def runs(
        self, problem: Problem, scenario: str, budget: int, seeds: Sequence[int]
    ) -> list[Result]:
        results = (self._run(problem, scenario, budget, seed) for seed in seeds)
        return [result for result in results if result]

    def _run(self, problem: Problem, scenario: str, budget: int, seed: int) -> Result | None:
        label = f"{self._name}_{problem.name}_{scenario}_{budget}_{seed}"
        path = self._folder and self._folder / f"{label}.json"
        if path and path.exists():
            stored = json.loads(path.read_text())
            return Result(np.array(stored.pop("best")), **stored)
        if self._cached_only:
            return None
        result = harness.run(self._solver, problem, harness.SCENARIOS[scenario], budget, seed)
        if sys.stderr.isatty():
            print(f"{label}: {suite.digits(problem, result.best)[-1]:.1f} digits", file=sys.stderr)
        if path:
            store(path, vars(result))
        return result


class Results:
    """A mean over problems is NaN unless the solver has runs on all of them."""

    def __init__(self) -> None:
        self._runs: dict[tuple[str, str, int], dict[str, list[Result]]] = defaultdict(dict)

    def add(
        self, solver: str, scenario: str, budget: int, problem: Problem, runs: list[Result]
    ) -> None:
        if runs:
            self._runs[solver, scenario, budget][problem.name] = runs

    def runs(self, solver: str, scenario: str, budget: int, problem: Problem) -> list[Result]:
        return self._runs.get((solver, scenario, budget), {}).get(problem.name, [])

    def rows(self, budget: int) -> list[tuple[str, str]]:
        """The solvers and scenarios that have runs of this budget."""
        return [(solver, scenario) for solver, scenario, its in self._runs if its == budget]

    def curve(self, solver: str, scenario: str, budget: int, problems: Sequence[Problem]) -> Array:
        """Mean digits after each evaluation."""
        curves = []
        for problem in problems:
            runs = self.runs(solver, scenario, budget, problem)
            if runs:
                curves.append(
                    np.mean([suite.digits(problem, run.best[:budget]) for run in runs], 0)
                )
        if not problems or len(curves) < len(problems):
            return np.full(budget, np.nan)
        return np.asarray(np.mean(curves, axis=0))

    def digits(self, solver: str, scenario: str, budget: int, problems: Sequence[Problem]) -> float:
        return float(self.curve(solver, scenario, budget, problems)[-1])

    def cpu_seconds(
        self, solver: str, scenario: str, budget: int, problems: Sequence[Problem]
    ) -> float:
        """Mean CPU time of the solver for a trial."""
        means = [
            np.mean(
                [run.cpu_seconds_per_trial for run in self.runs(solver, scenario, budget, problem)]
                or np.nan
            )
            for problem in problems
        ]
        return float(np.mean(means or np.nan))


def evaluations_until(reached: Sequence[bool] | np.typing.NDArray[np.bool_]) -> float:
    """The number of the first evaluation at which a goal is reached, or infinity."""
    return float(np.argmax(reached) + 1) if np.any(reached) else np.inf
