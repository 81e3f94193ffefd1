"""Time and memory for each step of a Boolean search on thousands of spins."""

import argparse
import resource
import time

import numpy as np
from bridge import Bits, Optimizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--size", type=int, default=2000)
    parser.add_argument("--evaluations", type=int, default=30_000)
    arguments = parser.parse_args()

    # A glass in which each spin has four random neighbours on average.
    random = np.random.default_rng(1)
    first, second = random.integers(arguments.size, size=(2, 2 * arguments.size))
    couplings = random.choice([-1, 1], size=len(first))
    optimizer = Optimizer(arguments.algorithm, [Bits(arguments.size)], seed=1, budget=10**9)

    print("| Evaluations | Best | Mean step, ms | Longest step, ms | Peak memory, MB |")
    print(f"|{' --- |' * 5}")
    best, steps = np.inf, []
    for done in range(1, arguments.evaluations + 1):
        start = time.perf_counter()
        trial = optimizer.ask()
        asked = time.perf_counter()
        assert trial is not None
        value = float(couplings @ (2 * (trial.point[first] == trial.point[second]) - 1))
        evaluated = time.perf_counter()
        optimizer.tell(trial, value)
        steps.append(1000 * (asked - start + time.perf_counter() - evaluated))
        best = min(best, value)
        if done % (arguments.evaluations // 5) == 0:
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            row = f"{done:,} | {best:.0f} | {np.mean(steps):.2f} | {max(steps):.0f} | {memory:.0f}"
            print(f"| {row} |", flush=True)
            steps.clear()


if __name__ == "__main__":
    main()
