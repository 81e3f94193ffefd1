"""Finds the optimum and the scale of each problem of rules.py, conditional.py and corners.py.

Keeps in small_budget/references.json the better of the stored point and the one found. No search
here uses natgrad.
"""

import argparse
import itertools

import numpy as np
from scipy.optimize import minimize
from small_budget import suite
from small_budget.problem import Array, Choice, Kind, Outputs, Real
from small_budget_references import scale_of
from structured import (
    conditional_problems,
    counting_problems,
    large_rule_problems,
    minimax_problems,
    pipelines,
    rule_problems,
    unit_rules,
)
from structured.problem import Bits, StructuredProblem

MODULES = (
    rule_problems,
    large_rule_problems,
    counting_problems,
    conditional_problems,
    pipelines,
    minimax_problems,
)
PROBLEMS = {each.name: each for module in MODULES for each in module.PROBLEMS}
_MARGIN = 1e-9


class Search:
    """Searches in the unit cube, which keep the best allowed and feasible point that they see."""

    def __init__(self, problem: StructuredProblem, seed: int) -> None:
        self.problem = problem
        self.random = np.random.default_rng(seed)
        self.best_value, self.best_point = np.inf, problem.centre()

    def evaluate(self, point: Array) -> Outputs:
        outputs = self.problem.evaluate(point)
        if outputs.feasible and outputs.value < self.best_value and self.problem.allows(point):
            self.best_value, self.best_point = outputs.value, point
        return outputs

    def run(self, starts: int, steps: int) -> None:
        problem = self.problem
        if all(isinstance(each, Bits) for each in problem.space.parameters.values()):
            self._try_all_subsets()
            return
        units = self.random.random((starts, problem.size))
        if problem.kind != Kind.MIXED:
            rules = unit_rules.constraints(problem, _MARGIN)
            for unit in units:
                self.descend(unit_rules.nearest_allowed(unit, rules))
            return
        ends = sorted((self.evolve(unit, steps) for unit in units), key=self._rank)
        ends += [self.evolve(end, 5 * steps) for end in ends[:2]]
        if problem not in pipelines.PROBLEMS:  # Their values change in jumps.
            for end in ends:
                self.descend(end)

    def descend(self, start: Array) -> None:
        """Solves for the active reals by SLSQP, which lowers a ceiling on the value or its pieces.

        The ceiling is SLSQP's last variable, in units of the value at the start.
        """
        problem = self.problem
        reals = [each for each in self._active(start) if isinstance(problem.variables[each], Real)]

        def position(x: Array) -> Array:
            unit = start.copy()
            unit[reals] = x[:-1]
            return unit

        first_value = self.evaluate(problem.from_unit(start)).value
        space = problem.space
        equal = np.array([rule.is_equality for rule in space.all_rules], dtype=bool)

        def rule_excesses(x: Array) -> Array:
            values = space.values(problem.from_unit(position(x)))
            return np.array([rule.excess(values) for rule in space.all_rules])

        def slacks(x: Array) -> Array:
            outputs = self.evaluate(problem.from_unit(position(x)))
            pieces = outputs.pieces if outputs.pieces.size else np.array([outputs.value])
            excesses = [pieces / first_value - x[-1], outputs.constraints, rule_excesses(x)[~equal]]
            return -_MARGIN - np.concatenate(excesses)

        constraints = [{"type": "ineq", "fun": slacks}]
        if equal.any() and problem.kind != Kind.MIXED:  # Those have equalities on integers alone.
            constraints.append({"type": "eq", "fun": lambda x: rule_excesses(x)[equal]})
        minimize(
            lambda x: x[-1],
            np.append(start[reals], 1),
            method="SLSQP",
            bounds=[(0, 1)] * len(reals) + [(None, None)],
            constraints=constraints,
            options={"ftol": 1e-11, "maxiter": 150},
        )

    def evolve(self, unit: Array, steps: int) -> Array:
        """Keeps each mutation that is no worse. Returns the last position."""
        rank = self._rank(unit)
        for _ in range(steps):
            mutant = self._mutated(unit)
            if (its_rank := self._rank(mutant)) <= rank:
                unit, rank = mutant, its_rank
        return unit

    def _try_all_subsets(self) -> None:
        """For a rule that fixes how many bits are set."""
        size = self.problem.size
        for count in range(size + 1):
            if self.problem.allows((np.arange(size) < count).astype(float)):
                for subset in itertools.combinations(np.eye(size), count):
                    self.evaluate(np.sum(subset, axis=0))

    def _rank(self, unit: Array) -> tuple[float, float]:
        space, point = self.problem.space, self.problem.from_unit(unit)
        values = space.values(point)
        if broken := [
            abs(rule.excess(values)) for rule in space.all_rules if not rule.holds(values)
        ]:
            return sum(broken), np.inf
        outputs = self.evaluate(point)
        price = 1 + 5 * np.maximum(outputs.constraints, 0).sum()
        return 0, np.inf if outputs.failed else outputs.value * price

    def _active(self, unit: Array) -> list[int]:
        space = self.problem.space
        names = space.values(self.problem.from_unit(unit))
        return [place for name in names for place in space.positions[name]]

    def _mutated(self, unit: Array) -> Array:
        """Changes a few active variables, by steps of any size, and draws the others anew."""
        random, active = self.random, self._active(unit)
        mutant = random.random(len(unit))
        mutant[active] = unit[active]
        step = 10 ** random.uniform(-4, 0)
        for place in random.choice(active, min(random.geometric(0.4), len(active)), replace=False):
            variable = self.problem.variables[place]
            if isinstance(variable, Real):
                mutant[place] += step * random.normal()
            elif isinstance(variable, Choice):
                mutant[place] = random.random()
            else:
                mutant[place] += max(step, 1 / len(variable.values)) * random.normal()
        return np.clip(mutant, 0, 1)


def median_gap(problem: StructuredProblem, optimum: float) -> float:
    """Of random feasible points."""
    units = np.random.default_rng(0).random((300, problem.size))
    outputs = [problem.evaluate(problem.from_unit(unit)) for unit in units]
    return float(np.median([each.value for each in outputs if each.feasible])) - optimum


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--starts", type=int, default=30)
    parser.add_argument("--steps", type=int, default=1000, help="of mutation, from each start")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    references = suite.REFERENCES.by_problem
    print("| Problem | Found | Kept | Scale |\n| --- | --- | --- | --- |")
    for name in arguments.problems:
        problem = PROBLEMS[name]
        search = Search(problem, arguments.seed)
        search.run(arguments.starts, arguments.steps)
        found = search.best_value
        if name in references:
            search.evaluate(np.array(references[name].point))
        optimum = search.best_value
        if np.isinf(optimum):
            raise SystemExit(f"{name}: found no feasible point; try more --starts")
        scale = (median_gap if problem.space.when else scale_of)(problem, optimum)
        suite.REFERENCES.store(name, suite.Reference(optimum, scale, search.best_point.tolist()))
        print(f"| {name} | {found:.8g} | {optimum:.8g} | {scale:.4g} |", flush=True)


if __name__ == "__main__":
    main()
