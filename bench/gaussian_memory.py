"""Peak memory and CPU time of an evolution strategy on 100,000 variables, with one worker.

Memory is the peak resident size of this whole process, Python included. Exits with 1 above 500 MB.
"""

import argparse
import resource
import sys
import time

from bridge import Optimizer, Vector

DIMENSION = 100_000
# lm-ma-es uses all its directions after 38 generations of 38. The last one is left one short, which
# is when a snapshot is largest.
EVALUATIONS = 41 * 38 - 1
MAX_MEGABYTES = 500


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithm", default="lm-ma-es")
    algorithm = parser.parse_args().algorithm
    before = peak_megabytes()
    optimizer = Optimizer(algorithm, [Vector(DIMENSION, lower=-3, upper=7)], seed=1)
    start = time.process_time()
    for _ in range(EVALUATIONS):
        trial = optimizer.ask()
        if trial is None:
            sys.exit(f"{algorithm} stopped early")
        optimizer.tell(trial, float(trial.point @ trial.point))
    milliseconds = 1e3 * (time.process_time() - start) / EVALUATIONS
    searching = peak_megabytes()
    snapshot = optimizer.snapshot_bytes() / 1e6
    print("| Algorithm | Python alone | Searching | Saving | Snapshot | CPU per evaluation |")
    print("| --- | --- | --- | --- | --- | --- |")
    print(
        f"| {algorithm} | {before:.0f} MB | {searching:.0f} MB | {peak_megabytes():.0f} MB "
        f"| {snapshot:.0f} MB | {milliseconds:.1f} ms |"
    )
    return 0 if peak_megabytes() <= MAX_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
