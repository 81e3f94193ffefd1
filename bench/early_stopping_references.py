"""Finds the optimum of each problem of early_stopping.py, its scale, and how its curves cross.

Keeps in curve_problems/references.json the better of the stored point and the one found.
"""

import argparse
import math
from collections.abc import Iterable
from pathlib import Path

import cma
import numpy as np
from curve_problems import suite
from curve_problems.harness import Run
from curve_problems.problem import CurveProblem, Point
from scipy.stats import spearmanr
from small_budget.problem import Array, Outputs

RANDOM_POINTS = 400


def crossing(curves: list[list[Outputs]], steps: int) -> float:
    """The rank correlation of the value at a tenth of the steps with the final one."""
    early, final = ([curve[step - 1].value for curve in curves] for step in (steps // 10, steps))
    return round(float(spearmanr(early, final).statistic), 2)


def rank(outputs: Outputs) -> tuple[float, float]:
    """Feasible results sort first, and failures last."""
    if outputs.failed:
        return math.inf, math.inf
    return float(np.maximum(outputs.constraints, 0).sum()), outputs.value


def final_rank(problem: CurveProblem, point: Point) -> tuple[float, float]:
    *_, last = problem.curve(point)
    return rank(last)


def descend(problem: CurveProblem, start: Array, evaluations: int, seed: int) -> Point:
    """The best point of a run of CMA-ES in the unit cube."""
    options = {"bounds": [0, 1], "seed": seed, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(start, 0.15, options)
    leaders = []
    for _ in range(math.ceil(evaluations / strategy.popsize)):
        units = strategy.ask()
        ranks = [final_rank(problem, problem.from_unit(unit)) for unit in units]
        order = sorted(ranks)
        strategy.tell(units, [order.index(each) for each in ranks])
        leaders.append((order[0], problem.from_unit(units[ranks.index(order[0])])))
    return min(leaders, key=lambda leader: leader[0])[1]


def survey(
    problem: CurveProblem, known: Iterable[Point], starts: int, evaluations: int
) -> suite.Reference:
    """The descents start from the best of the random points."""
    units = np.random.default_rng(0).random((RANDOM_POINTS, len(problem.variables)))
    curves = [list(problem.curve(problem.from_unit(unit))) for unit in units]
    order = sorted(range(RANDOM_POINTS), key=lambda index: rank(curves[index][-1]))
    feasible = [curves[index] for index in order if curves[index][-1].feasible]
    found = [
        descend(problem, units[index], evaluations, seed)
        for seed, index in enumerate(order[:starts], 1)
    ]
    best = min([*known, *found], key=lambda point: final_rank(problem, point))
    return suite.Reference(
        optimum=final_rank(problem, best)[1],
        point=best,
        typical=feasible[len(feasible) // 2][-1].value,
        random_correlation=crossing(
            [each for each in curves if not each[-1].failed], problem.steps
        ),
        good_correlation=crossing(feasible[: len(feasible) // 10], problem.steps),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--problems", nargs="+", choices=suite.PROBLEMS, default=suite.PROBLEMS, metavar="NAME")
    add("--starts", type=int, default=2)
    add("--evaluations", type=int, default=1200, help="from each start")
    add(
        "--cache",
        type=Path,
        metavar="FOLDER",
        help="of early_stopping.py; its best points count too",
    )
    arguments = parser.parse_args()
    for name in arguments.problems:
        paths = arguments.cache.glob(f"curve_*_{name}_*.json") if arguments.cache else []
        known = [point for path in paths if (point := Run.read(path).best_point)]
        if stored := suite.REFERENCES.by_problem.get(name):
            known.append(stored.point)
        reference = survey(suite.PROBLEMS[name], known, arguments.starts, arguments.evaluations)
        suite.REFERENCES.store(name, reference)
        print(f"{name}: {reference}", flush=True)


if __name__ == "__main__":
    main()
