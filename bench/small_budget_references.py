"""Finds the optimum and the scale of each problem of small_budgets.py.

Prints them beside the published optima, and keeps in small_budget/references.json the better of
the stored point and the one found.
"""

import argparse
import functools
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares, minimize
from small_budget import suite
from small_budget.problem import Array, Choice, Discrete, Kind, Problem, Real


class Search:
    """Local searches in the unit cube, which keep the best feasible point that they evaluate."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.reals = np.array([isinstance(variable, Real) for variable in problem.variables])
        self.best_value, self.best_point = np.inf, problem.centre()

    def descend(self, start: Array) -> float:
        """Solves for the reals. Returns the logarithm of the value, plus a price for violations."""

        @functools.cache
        def outputs_at(reals: tuple[float, ...]) -> Array:
            """The residuals, or else the value's logarithm and the constraints."""
            unit = start.copy()
            unit[self.reals] = reals
            point = self.problem.from_unit(unit)
            outputs = self.problem.evaluate(point)
            if outputs.feasible and outputs.value < self.best_value:
                self.best_value, self.best_point = outputs.value, point
            if outputs.failed:
                return np.full(1 + self.problem.constraint_count, 100.0)
            if outputs.residuals.size:
                return outputs.residuals
            return np.array([np.log(outputs.value), *outputs.constraints])

        if self.problem.evaluate(self.problem.from_unit(start)).failed:
            return np.inf
        if self.problem.kind == Kind.CALIBRATION:
            fit = least_squares(lambda x: outputs_at(tuple(x)), start, bounds=(0, 1), ftol=1e-12)
            return float(np.log(2 * fit.cost))
        # A simulator prints five to seven digits, so it needs wide differences and a wide margin.
        step, margin = (5e-4, 1e-5) if self.problem.simulator else (1e-7, 1e-7)
        limits = {"type": "ineq", "fun": lambda x: -margin - outputs_at(tuple(x))[1:]}
        end = minimize(
            lambda x: outputs_at(tuple(x))[0],
            start[self.reals],
            method="SLSQP",
            bounds=[(0, 1)] * self.reals.sum(),
            constraints=[limits] if self.problem.constraint_count else [],
            options={
                "eps": step,
                "ftol": margin / 100,
                "maxiter": 50 if self.problem.simulator else 200,
            },
        )
        final = outputs_at(tuple(end.x))
        start[self.reals] = end.x
        return float(final[0] + 20 * np.maximum(final[1:], 0).sum())

    def walk(self, start: Array) -> None:
        """Descends, then moves to better neighbours in the discrete variables."""
        merit = self.descend(start)
        while better := next(self._better_neighbours(start, merit), None):
            start, merit = better

    def _better_neighbours(self, unit: Array, merit: float) -> Iterator[tuple[Array, float]]:
        moves = []
        for index, variable in enumerate(self.problem.variables):
            if isinstance(variable, Discrete):
                count = len(variable.values)
                reach = count if isinstance(variable, Choice) else 1
                axis = np.eye(len(unit))[index] / count
                moves += [steps * axis for steps in range(-reach, reach + 1) if steps]
        pairs = [one + other for one, other in itertools.combinations(moves, 2) if not one @ other]
        for move in moves + pairs:
            neighbour = unit + move
            inside = np.all(np.abs(neighbour - 0.5)[~self.reals] < 0.5)
            if inside and (its_merit := self.descend(neighbour)) < merit - 1e-6:
                yield neighbour, its_merit


def scale_of(problem: Problem, optimum: float) -> float:
    if problem.kind in (Kind.CONSTRAINED, Kind.MIXED):
        return abs(optimum)
    units = np.random.default_rng(0).random((500, problem.size))
    values = [problem.evaluate(problem.from_unit(unit)).value for unit in units]
    return min(10 * abs(optimum), float(np.nanmedian(values)) - optimum)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nist", type=Path, metavar="FOLDER", help="of NIST's .dat files")
    parser.add_argument("--problems", nargs="+", metavar="NAME")
    parser.add_argument("--starts", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    problems, references = suite.problems(arguments.nist), suite.REFERENCES.by_problem
    print("| Problem | Found | Kept | Published | Scale |\n| --- | --- | --- | --- | --- |")
    for name in arguments.problems or problems:
        problem = problems[name]
        search = Search(problem)
        for start in np.random.default_rng(arguments.seed).random((arguments.starts, problem.size)):
            search.walk(start)
        optimum, point = search.best_value, search.best_point.tolist()
        if name in references:
            stored = problem.evaluate(np.array(references[name].point))
            if stored.feasible and stored.value < optimum:
                optimum, point = stored.value, references[name].point
        if np.isinf(optimum):
            raise SystemExit(f"{name}: found no feasible point; try more --starts")
        suite.REFERENCES.store(name, suite.Reference(optimum, scale_of(problem, optimum), point))
        figures = (search.best_value, optimum, problem.published, references[name].scale)
        cells = [f"{figure:.7g}" if figure else "" for figure in figures]
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
