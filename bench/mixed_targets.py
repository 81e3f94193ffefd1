"""The share of COCO's 51 targets reached on bbob-mixint and on problems with choices.

Exits with 1 unless each algorithm of natgrad is ahead of each peer, in every suite and at every
budget that the peer was run to.
"""

import argparse
import contextlib
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import mixed_problems
import numpy as np
from bridge import Point
from coco_targets import Finished, TargetLog
from mixed_problems import Problem
from mixed_solvers import solve_with_catcma, solve_with_natgrad, solve_with_tpe
from numpy.typing import NDArray

PEERS = {"catcmawm": solve_with_catcma, "tpe": solve_with_tpe}
SUITES = ("mixint-5", "mixint-10", "mixint-20", "choices")

# Makes the given instances of one function.
Function = Callable[[Sequence[int]], Iterator[Problem]]
# For each function, instance and target, the evaluations per variable until it was reached.
Runtimes = NDArray[np.float64]


def functions_of(suite: str) -> dict[str, Function]:
    if suite == "choices":
        kinds = mixed_problems.CHOICE_KINDS
        return {kind: partial(mixed_problems.with_choices, kind) for kind in kinds}
    dimension = int(suite.removeprefix("mixint-"))
    return {f"f{i}": partial(mixed_problems.mixint, i, dimension) for i in range(1, 25)}


def run(solver: str, problem: Problem, seed: int, budget_per_variable: int) -> list[float]:
    log = TargetLog(budget_per_variable * problem.dimension)

    def objective(point: Point) -> float:
        gap = problem.gap(point)
        log.record(gap)
        return gap

    with contextlib.suppress(Finished):
        if solver in PEERS:
            PEERS[solver](problem, objective, seed)
        else:
            solve_with_natgrad(solver, problem, objective, seed, log.budget)
    return [runtime / problem.dimension for runtime in log.runtimes]


def measure(solver: str, suite: str, instance: int, budget: int, cache: Path | None) -> Runtimes:
    """Of one instance of each function. Only the peers' results are cached."""
    saved = cache / f"{solver}-{suite}-{instance}-{budget}.json" if cache else None
    if saved and saved.exists():
        return np.array(json.loads(saved.read_text()))
    runtimes = [
        run(solver, problem, 1000 * instance + number, budget)
        for number, function in enumerate(functions_of(suite).values())
        for problem in function([instance])
    ]
    if saved and solver in PEERS:
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(runtimes))
    return np.array(runtimes)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def report(suite: str, budget: int, shares: dict[str, Runtimes], by_function: bool) -> bool:
    """Prints each solver's shares by function, and returns whether natgrad is ahead."""
    names = np.array(list(functions_of(suite)))
    print()
    print_row(f"{suite}, {budget} d", *shares)
    print_row(*["---"] * (len(shares) + 1))
    for i, name in enumerate(names if by_function else []):
        print_row(name, *(f"{share[i]:.3f}" for share in shares.values()))
    print_row("All", *(f"{share.mean():.3f}" for share in shares.values()))

    pairs = [
        (ours, peer) for ours in shares if ours not in PEERS for peer in shares if peer in PEERS
    ]
    for ours, peer in pairs:
        lead = np.round(shares[ours] - shares[peer], 9)
        print(
            f"{ours} against {peer}: wins {sum(lead > 0)}, ties {sum(lead == 0)}, "
            f"losses {sum(lead < 0)}",
            *([f"({', '.join(names[lead < 0])})"] if any(lead < 0) else []),
        )
    return all(shares[ours].mean() > shares[peer].mean() for ours, peer in pairs)


def compare(suite: str, arguments: argparse.Namespace) -> bool:
    count = arguments.choice_instances if suite == "choices" else arguments.instances
    instances = range(arguments.first_instance, arguments.first_instance + count)
    limits = dict.fromkeys(arguments.solvers, max(arguments.budgets))
    if "tpe" in limits:
        limits["tpe"] = min(arguments.budgets)
    runtimes = {
        solver: np.stack([measure(solver, suite, i, limit, arguments.cache) for i in instances], 1)
        for solver, limit in limits.items()
    }
    ahead = True
    for budget in sorted(arguments.budgets):
        shares = {
            solver: (runtimes[solver] <= budget).mean(axis=(1, 2))
            for solver, limit in limits.items()
            if budget <= limit
        }
        ahead &= report(suite, budget, shares, arguments.by_function)
    return ahead


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--solvers",
        nargs="+",
        default=["cma-es", "auto", *PEERS],
        help=f"algorithms of natgrad, and the peers {' and '.join(PEERS)}",
    )
    parser.add_argument(
        "--suites", nargs="+", default=["mixint-5", "mixint-10", "choices"], choices=SUITES
    )
    parser.add_argument(
        "--budgets",
        type=positive,
        nargs="+",
        default=[30, 200, 1000],
        help="evaluations per variable; TPE is slow, and runs only to the least",
    )
    parser.add_argument("--first-instance", type=positive, default=1)
    parser.add_argument("--instances", type=positive, default=5, help="of each mixint function")
    parser.add_argument("--choice-instances", type=positive, default=10)
    parser.add_argument("--by-function", action="store_true", help="print every function's share")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' results")
    arguments = parser.parse_args()
    ahead = [compare(suite, arguments) for suite in arguments.suites]
    return 0 if all(ahead) else 1


if __name__ == "__main__":
    sys.exit(main())
