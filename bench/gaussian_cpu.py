"""CPU time per evaluation of cma-es, over that of modcma's MA-ES. Both loops run in C++.

The objective is a list of random numbers. modcma has to call Python for each, so the cost of that
call is taken off its time. Exits with 1 if a ratio exceeds 0.67.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from bridge import Optimizer, Vector
from modcma import c_maes

# For each dimension: enough evaluations for several factorizations, and how many rounds to time.
PLAN = {10: (2_000, 200), 100: (4_000, 20), 1000: (3_200, 5)}
MAX_RATIO = 0.67


def microseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1e6 * (time.process_time() - start)


def time_natgrad(dimension: int, values: list[float], seed: int) -> float:
    optimizer = Optimizer("cma-es", [Vector(dimension)], seed=seed, budget=len(values))
    return microseconds(partial(optimizer.feed, np.array(values))) / len(values)


def peer(dimension: int, adaptation: str, **settings: int) -> c_maes.ModularCMAES:
    modules = c_maes.parameters.Modules()
    modules.matrix_adaptation = getattr(c_maes.options.MatrixAdaptationType, adaptation)
    return c_maes.ModularCMAES(
        c_maes.parameters.Settings(dimension, modules, sigma0=1.0, **settings)
    )


def objective_of(values: list[float]) -> Callable[[object], object]:
    """It runs no Python code: the point becomes `next`'s default."""
    return partial(next, iter(values + values))


def time_peer(dimension: int, values: list[float]) -> float:
    strategy = peer(dimension, "MATRIX", budget=len(values))
    spent = microseconds(partial(strategy.run, objective_of(values)))
    return spent / int(strategy.p.stats.evaluations)


def time_callback(values: list[float]) -> float:
    """Sampling one variable with no matrix. This counts a little too much, in modcma's favour."""
    strategy = peer(1, "NONE", lambda0=len(values), budget=2 * len(values))
    return microseconds(partial(strategy.mutate, objective_of(values))) / len(values)


def time_round(dimension: int, evaluations: int, seed: int) -> tuple[float, float, float, float]:
    """A row of the table. The three timings follow each other, so they meet the same load."""
    values = np.random.default_rng(seed).random(evaluations).tolist()
    ours = time_natgrad(dimension, values, seed)
    callback = time_callback(values)
    theirs = time_peer(dimension, values) - callback
    return ours, theirs, ours / theirs, callback


def compare(dimension: int) -> float:
    """Prints the medians over all rounds, and returns that of the ratios."""
    evaluations, rounds = PLAN[dimension]
    rows = [time_round(dimension, evaluations, seed) for seed in range(rounds)]
    ours, theirs, ratio, callback = np.median(rows, axis=0)
    print(f"| {dimension} | {ours:.3g} | {theirs:.3g} | {ratio:.2f} | {callback:.2f} |")
    return float(ratio)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dimensions", type=int, nargs="+", default=list(PLAN), choices=PLAN)
    dimensions = parser.parse_args().dimensions
    print("| n | cma-es, us | MA-ES, us | Ratio | Callback taken off, us |")
    print("| --- | --- | --- | --- | --- |")
    ratios = [compare(dimension) for dimension in dimensions]
    return 0 if max(ratios) <= MAX_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
