"""COCO's bbob-biobj: the share of its 58 hypervolume targets that all evaluated points reach.

Every solver searches [-5, 5]^d. `comocma` needs a reference point and gets the problem's nadir
point, which natgrad gets as thresholds only with --thresholds. Exits with 1 unless each of
natgrad's algorithms is ahead of every peer, over all functions, in each dimension.
"""

import argparse
import contextlib
import itertools
import json
import math
import sys
import tempfile
import time
import warnings
from pathlib import Path

import cocoex
import numpy as np
from bridge import Optimizer, Vector
from coco_targets import problems

BOUND = 5.0
COMO_KERNELS = 11  # As in the examples of the package comocma.
# COCO's targets for the gap to the hypervolume of its reference set.
TARGETS = np.array(
    [-(10 ** (-4 - step / 5)) for step in range(6)]
    + [0]
    + [10 ** (-step / 10) for step in range(51)]
)
# The suite pairs ten functions in this order, two of each kind.
KINDS = ("separable", "moderate", "ill-conditioned", "multimodal", "weakly structured")
GROUP_OF = {
    function: f"{KINDS[first // 2]}, {KINDS[second // 2]}"
    for function, (first, second) in enumerate(
        itertools.combinations_with_replacement(range(10), 2), start=1
    )
}


def run_natgrad(
    algorithm: str, problem: cocoex.Problem, budget: int, seed: int, thresholds: bool
) -> None:
    optimizer = Optimizer(
        algorithm,
        [Vector(problem.dimension, -BOUND, BOUND)],
        seed=seed,
        budget=budget,
        thresholds=problem.largest_fvalues_of_interest if thresholds else [math.inf] * 2,
    )
    while problem.evaluations < budget and (trial := optimizer.ask()):
        values = problem(trial.point)
        optimizer.tell(trial, values[0], other_values=values[1:])


def run_nsga2(problem: cocoex.Problem, budget: int, seed: int) -> None:
    """With pymoo's defaults, which include a population of 100."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Wrapped(Problem):  # type: ignore[misc]
        def _evaluate(self, x: np.ndarray, out: dict[str, np.ndarray]) -> None:
            out["F"] = np.array([problem(point) for point in x])

    wrapped = Wrapped(n_var=problem.dimension, n_obj=2, xl=-BOUND, xu=BOUND)
    minimize(wrapped, NSGA2(), ("n_eval", budget), seed=seed)


def run_comocma(problem: cocoex.Problem, budget: int, seed: int) -> None:
    """The package's ask-and-tell loop. Kernels that have all stopped are replaced by new ones."""
    import comocma

    random = np.random.default_rng(seed)
    while problem.evaluations < budget:
        starts = random.uniform(1 - BOUND, BOUND - 1, (COMO_KERNELS, problem.dimension))
        options = {
            "bounds": [-BOUND, BOUND],
            "seed": int(random.integers(1, 2**31)),
            "verbose": -9,
        }
        search = comocma.Sofomore(
            comocma.get_cmas(starts, 0.4 * BOUND, options),
            list(problem.largest_fvalues_of_interest),
            {"archive": False},
        )
        while not search.stop():
            points = search.ask()
            values = [problem(point) for point in points[: budget - problem.evaluations]]
            if problem.evaluations >= budget:
                return
            search.tell(points, values)


PEERS = {"nsga2": run_nsga2, "comocma": run_comocma}


def final_gap(solver: str, function: int, dimension: int, arguments: argparse.Namespace) -> float:
    """Runs the solver, and reads the last value of the indicator from COCO's own log."""
    budget, seed = arguments.budget * dimension, 1000 * arguments.seed + function
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        observer = cocoex.Observer("bbob-biobj", "log_nondominated: none")
        for problem in problems("bbob-biobj", [function], dimension, [arguments.instance]):
            problem.observe_with(observer)
            if solver in PEERS:
                with warnings.catch_warnings(action="ignore"):
                    PEERS[solver](problem, budget, seed)
            else:
                run_natgrad(solver, problem, budget, seed, arguments.thresholds)
            problem.free()
        (log,) = Path().rglob("*_hyp.tdat")
        rows = np.loadtxt(log, comments="%")
    return float(rows[rows[:, 0] <= budget][-1, 1])


def cached_gap(solver: str, function: int, dimension: int, arguments: argparse.Namespace) -> float:
    if solver not in PEERS or not arguments.cache:
        return final_gap(solver, function, dimension, arguments)
    run = f"f{function}-d{dimension}-i{arguments.instance}-b{arguments.budget}-s{arguments.seed}"
    path = arguments.cache / f"{solver}-{run}.json"
    if not path.exists():
        arguments.cache.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(final_gap(solver, function, dimension, arguments)))
    return float(json.loads(path.read_text()))


def share(gaps: dict[int, float], functions: list[int]) -> float:
    return float(np.mean([gaps[function] <= TARGETS for function in functions]))


def report(dimension: int, arguments: argparse.Namespace) -> bool:
    """Prints one dimension's table, and returns whether natgrad is ahead."""
    functions = list(arguments.functions)
    gaps: dict[str, dict[int, float]] = {}
    seconds = []
    for solver in arguments.solvers:
        start = time.process_time()
        gaps[solver] = {f: cached_gap(solver, f, dimension, arguments) for f in functions}
        seconds.append(time.process_time() - start)

    def print_row(title: str, cells: list[str]) -> None:
        print(f"| {title} | {' | '.join(cells)} |", flush=True)

    print_row(f"d = {dimension}", list(gaps))
    print_row("---", ["---"] * len(gaps))
    groups = {"All functions": functions}
    for function in functions:
        groups.setdefault(GROUP_OF[function], []).append(function)
    for title, group in groups.items():
        print_row(title, [f"{share(each, group):.3f}" for each in gaps.values()])
    medians = [np.median(list(each.values())) for each in gaps.values()]
    print_row("Median gap in hypervolume", [f"{median:.1e}" for median in medians])
    for function in functions if arguments.by_function else []:
        print_row(f"Gap on f{function}", [f"{each[function]:.1e}" for each in gaps.values()])
    print_row("CPU seconds, without cached runs", [f"{each:.0f}" for each in seconds])
    print()

    shares = {solver: share(each, functions) for solver, each in gaps.items()}
    best_peer = max((shares[solver] for solver in shares if solver in PEERS), default=0)
    return all(shares[solver] > best_peer for solver in shares if solver not in PEERS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", default=["auto", "como-cma-es", *PEERS])
    parser.add_argument("--functions", type=int, nargs="+", default=GROUP_OF, choices=GROUP_OF)
    parser.add_argument("--dimensions", type=int, nargs="+", default=[5, 10])
    parser.add_argument("--instance", type=int, default=9, help="1 and 7 were used for tuning")
    parser.add_argument("--budget", type=int, default=1000, help="evaluations for each dimension")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--thresholds", action="store_true")
    parser.add_argument("--by-function", action="store_true")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' results")
    arguments = parser.parse_args()
    cocoex.log_level("warning")
    ahead = [report(dimension, arguments) for dimension in arguments.dimensions]
    return int(not all(ahead))


if __name__ == "__main__":
    sys.exit(main())
