"""Fronts of two objectives on bits: `como-igo` against pymoo's NSGA-II.

The measure is the hypervolume of all feasible points that a solver evaluates, as a share of that of
all solvers' points together. Exits with 1 if NSGA-II is ahead on average.
"""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import moocore
import numpy as np
from boolean_problems import Bitstring, nk_chain
from bridge import Bits, Optimizer
from numpy.typing import NDArray
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize

# A row for each evaluation: two objectives to minimize, and a constraint that holds when <= 0.
Rows = NDArray[np.float64]


@dataclass(frozen=True)
class FrontProblem:
    size: int
    evaluate: Callable[[Bitstring], tuple[float, float, float]]


def knapsack(size: int, random: np.random.Generator) -> FrontProblem:
    """Two profits, and room for half of the weight."""
    first, second, weights = random.integers(10, 101, (3, size))
    room = weights.sum() / 2
    return FrontProblem(size, lambda bits: (-first @ bits, -second @ bits, weights @ bits - room))


def leading_ones_trailing_zeros(size: int, _: np.random.Generator) -> FrontProblem:
    return FrontProblem(
        size, lambda bits: (-np.cumprod(bits).sum(), -np.cumprod(1 - bits[::-1]).sum(), 0)
    )


def nk_landscapes(size: int, random: np.random.Generator) -> FrontProblem:
    first, second = nk_chain(size, random), nk_chain(size, random)
    return FrontProblem(size, lambda bits: (-first.value(bits), -second.value(bits), 0))


def spin_glasses(size: int, random: np.random.Generator) -> FrontProblem:
    """Two sets of normal couplings on one square lattice, whose edges wrap around."""
    sites = np.arange(size).reshape(math.isqrt(size), -1)
    neighbours = np.array([np.roll(sites, 1, axis).ravel() for axis in (0, 1)])
    first, second = random.normal(size=(2, 2 * size))

    def evaluate(bits: Bitstring) -> tuple[float, float, float]:
        bonds = (1 - 2 * (bits ^ bits[neighbours])).ravel()
        return first @ bonds, second @ bonds, 0

    return FrontProblem(size, evaluate)


PROBLEMS = {
    "Knapsack, 100 items": (knapsack, 100),
    "Leading ones, trailing zeros, 50 bits": (leading_ones_trailing_zeros, 50),
    "Two NK landscapes, 50 bits": (nk_landscapes, 50),
    "Two spin glasses, 64 spins": (spin_glasses, 64),
}


def run_natgrad(algorithm: str, problem: FrontProblem, budget: int, seed: int) -> Rows:
    optimizer = Optimizer(
        algorithm, [Bits(problem.size)], seed=seed, budget=budget, thresholds=[math.inf] * 2
    )
    rows: list[tuple[float, float, float]] = []
    while len(rows) < budget and (trial := optimizer.ask()):
        rows.append(row := problem.evaluate(trial.point.astype(np.int8)))
        optimizer.tell(trial, row[0], constraints=row[2:], other_values=row[1:2])
    return np.array(rows, dtype=float)


def run_nsga2(problem: FrontProblem, budget: int, seed: int) -> Rows:
    """With the operators of pymoo's example for binary variables."""
    batches = []

    class Wrapped(Problem):  # type: ignore[misc]
        def _evaluate(self, x: NDArray[np.bool_], out: dict[str, Rows]) -> None:
            batches.append(np.array([problem.evaluate(bits) for bits in x.astype(np.int8)], float))
            out["F"], out["G"] = batches[-1][:, :2], batches[-1][:, 2:]

    search = NSGA2(
        sampling=BinaryRandomSampling(), crossover=TwoPointCrossover(), mutation=BitflipMutation()
    )
    wrapped = Wrapped(n_var=problem.size, n_obj=2, n_ieq_constr=1, xl=0, xu=1, vtype=bool)
    minimize(wrapped, search, ("n_eval", budget), seed=seed)
    return np.concatenate(batches)[:budget]


def hypervolume_shares(runs: list[Rows]) -> list[float]:
    """The reference point lies a tenth of the joint front's extent behind that front."""
    feasible = [rows[rows[:, 2] <= 0, :2] for rows in runs]
    joint = moocore.filter_dominated(np.concatenate(feasible))
    reference = joint.max(axis=0) + 0.1 * np.ptp(joint, axis=0)
    whole = moocore.hypervolume(joint, ref=reference)
    return [moocore.hypervolume(points, ref=reference) / whole for points in feasible]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithms", nargs="+", default=["como-igo"])
    parser.add_argument("--budget", type=int, default=5000)
    parser.add_argument("--first-instance", type=int, default=201, help="1 and 2 were tuned on")
    parser.add_argument("--instances", type=int, default=5, help="how many")
    arguments = parser.parse_args()
    solvers = [*arguments.algorithms, "nsga2"]

    print(f"| | {' | '.join(solvers)} |\n|{' --- |' * (len(solvers) + 1)}")
    means = []
    for title, (make, size) in PROBLEMS.items():
        shares = []
        for seed in range(arguments.first_instance, arguments.first_instance + arguments.instances):
            problem = make(size, np.random.default_rng(seed))
            runs = [run_natgrad(name, problem, arguments.budget, seed) for name in solvers[:-1]]
            shares.append(hypervolume_shares([*runs, run_nsga2(problem, arguments.budget, seed)]))
        means.append(np.mean(shares, axis=0))
        print(f"| {title} | {' | '.join(f'{share:.3f}' for share in means[-1])} |", flush=True)
    return int(np.mean(means, axis=0).argmax() == len(solvers) - 1)


if __name__ == "__main__":
    sys.exit(main())
