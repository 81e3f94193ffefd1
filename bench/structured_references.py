"""Finds the optimum and the scale of each problem of rules.py, conditional.py and corners.py.

Keeps in small_budget/references.json the better of the stored point and the one found. No search
here uses natgrad.
"""

import argparse
import functools

import numpy as np
from scipy.optimize import LinearConstraint, NonlinearConstraint, minimize
from small_budget import suite
from small_budget.problem import Array, Choice, Kind, Outputs, Real
from small_budget_references import scale_of
from structured import (
    conditional_problems,
    counting_problems,
    minimax_problems,
    pipelines,
    rule_problems,
    unit_rules,
)
from structured.problem import StructuredProblem

MODULES = (rule_problems, counting_problems, conditional_problems, pipelines, minimax_problems)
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

    def descend(self) -> None:
        """SLSQP, which lowers a ceiling on the value or its pieces. The ceiling is the last
        variable, and is in units of the first value."""
        problem = self.problem
        rules = unit_rules.constraints(problem, _MARGIN)
        start = unit_rules.nearest_allowed(self.random.random(problem.size), rules)
        outputs_at = functools.cache(lambda *unit: self.evaluate(problem.from_unit(unit)))
        first_value = abs(outputs_at(*start).value)

        def excesses(x: Array) -> Array:
            outputs = outputs_at(*x[:-1])
            pieces = outputs.pieces if outputs.pieces.size else np.array([outputs.value])
            return np.concatenate([pieces / first_value - x[-1], outputs.constraints])

        padded = [
            LinearConstraint(np.pad(rule.A, [(0, 0), (0, 1)]), rule.lb, rule.ub)
            if isinstance(rule, LinearConstraint)
            else NonlinearConstraint(lambda x, rule=rule: rule.fun(x[:-1]), rule.lb, rule.ub)
            for rule in rules
        ]
        minimize(
            lambda x: x[-1],
            np.append(start, 1),
            method="SLSQP",
            bounds=[(0, 1)] * problem.size + [(None, None)],
            constraints=[*padded, NonlinearConstraint(excesses, -np.inf, -_MARGIN)],
            options={"ftol": 1e-11, "maxiter": 150},
        )

    def evolve(self, steps: int, start: Array | None = None) -> Array:
        """Keeps each mutation that is no worse. Returns the last position."""
        unit = self.random.random(self.problem.size) if start is None else start
        rank = self.rank(unit)
        for _ in range(steps):
            mutant = self._mutated(unit)
            if (its_rank := self.rank(mutant)) <= rank:
                unit, rank = mutant, its_rank
        return unit

    def rank(self, unit: Array) -> tuple[float, float]:
        space, point = self.problem.space, self.problem.from_unit(unit)
        values = space.values(point)
        if broken := [
            abs(rule.excess(values)) for rule in space.all_rules if not rule.holds(values)
        ]:
            return sum(broken), np.inf
        outputs = self.evaluate(point)
        price = 1 + 5 * np.maximum(outputs.constraints, 0).sum()
        return 0, np.inf if outputs.failed else outputs.value * price

    def _mutated(self, unit: Array) -> Array:
        """Changes a few active variables, by steps of any size, and draws the others anew."""
        space, random = self.problem.space, self.random
        names = space.values(self.problem.from_unit(unit))
        active = [place for name in names for place in space.positions[name]]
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

    references = suite.references()
    print("| Problem | Found | Kept | Scale |\n| --- | --- | --- | --- |")
    for name in arguments.problems:
        problem = PROBLEMS[name]
        search = Search(problem, arguments.seed)
        if problem.kind == Kind.MIXED:
            ends = [search.evolve(arguments.steps) for _ in range(arguments.starts)]
            for end in sorted(ends, key=search.rank)[:2]:
                search.evolve(5 * arguments.steps, end)
        else:
            for _ in range(arguments.starts):
                search.descend()
        found = search.best_value
        if name in references:
            search.evaluate(np.array(references[name].point))
        optimum = search.best_value
        if np.isinf(optimum):
            raise SystemExit(f"{name}: found no feasible point; try more --starts")
        scale = (median_gap if problem.space.when else scale_of)(problem, optimum)
        suite.store_reference(name, suite.Reference(optimum, scale, search.best_point.tolist()))
        print(f"| {name} | {found:.8g} | {optimum:.8g} | {scale:.4g} |", flush=True)


if __name__ == "__main__":
    main()
