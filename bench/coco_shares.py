"""The share of COCO's 51 targets reached over BBOB's 24 functions, by budget.

Exits with 1 if `auto` at d = 10 stays below 0.40 at 100 d evaluations or 0.64 at 1000 d.
"""

import argparse
import contextlib
import sys
from pathlib import Path

import cocoex
import numpy as np
from bbob_solvers import solve
from bridge import Point
from coco_targets import Finished, TargetLog, optimum, problems, share_reached
from matplotlib.figure import Figure

GROUPS = {
    "All functions": range(1, 25),
    "Separable": range(1, 6),
    "Moderate": range(6, 10),
    "Ill-conditioned": range(10, 15),
    "Multimodal, with a trend": range(15, 20),
    "Multimodal, without": range(20, 25),
}
# By evaluations for each dimension.
LEAST_SHARES = {100: 0.40, 1000: 0.64}

# For each function, a log for each instance.
Logs = dict[int, list[TargetLog]]


def run(solver: str, problem: cocoex.Problem, budget: int) -> TargetLog:
    log, least = TargetLog(budget), optimum(problem)

    def objective(point: Point) -> float:
        value = float(problem(point))
        log.record(value - least)
        return value

    with contextlib.suppress(Finished):
        solve(solver, objective, problem, budget)
    return log


def pooled(logs: Logs, functions: range) -> list[TargetLog]:
    return [log for function in functions for log in logs.get(function, [])]


def plot(results: dict[str, Logs], dimension: int, budget: int, path: Path) -> None:
    figure = Figure(figsize=(10, 6), layout="constrained")
    panels = figure.subplots(2, 3, sharex=True, sharey=True).flat
    spent = np.geomspace(1, budget, 60)
    for panel, (title, functions) in zip(panels, GROUPS.items(), strict=True):
        for solver, logs in results.items():
            if group := pooled(logs, functions):
                shares = [share_reached(group, count * dimension) for count in spent]
                panel.semilogx(spent, shares, label=solver)
        panel.set(title=f"{title} (f{functions[0]}-f{functions[-1]})", ylim=(0, 1.02))
        panel.grid(alpha=0.3)
    figure.axes[0].legend(loc="upper left")
    figure.supxlabel(f"Evaluations / d, at d = {dimension}")
    figure.supylabel("Share of targets reached")
    figure.savefig(path, dpi=90)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", default=["auto", "lq-cma-es", "cma-es", "pycma"])
    parser.add_argument("--functions", type=int, nargs="+", default=range(1, 25))
    parser.add_argument("--dimension", type=int, default=10, choices=(2, 3, 5, 10, 20, 40))
    parser.add_argument("--first-instance", type=int, default=1)
    parser.add_argument("--instances", type=int, default=15, help="how many")
    parser.add_argument("--budget", type=int, default=1000, help="evaluations for each dimension")
    parser.add_argument("--by-function", action="store_true")
    parser.add_argument("--plot", type=Path, help="a picture of the runtime distributions to write")
    arguments = parser.parse_args()
    dimension = arguments.dimension
    instances = range(arguments.first_instance, arguments.first_instance + arguments.instances)
    budgets = [budget for budget in (10, 100, 1000, 10_000) if budget <= arguments.budget]

    def shares(logs: list[TargetLog]) -> str:
        return " | ".join(f"{share_reached(logs, budget * dimension):.3f}" for budget in budgets)

    print(f"| | {' | '.join(f'{b:,} d' for b in budgets)} |\n|{' --- |' * (len(budgets) + 1)}")
    results: dict[str, Logs] = {solver: {} for solver in arguments.solvers}
    for solver, logs in results.items():
        for function in arguments.functions:
            logs[function] = [
                run(solver, problem, arguments.budget * dimension)
                for problem in problems("bbob", [function], dimension, instances)
            ]
            if arguments.by_function:
                print(f"| {solver}, f{function} | {shares(logs[function])} |", flush=True)
        print(f"| {solver} | {shares(pooled(logs, range(1, 25)))} |", flush=True)
    if arguments.plot:
        plot(results, dimension, arguments.budget, arguments.plot)

    judged = pooled(results.get("auto", {}), range(1, 25)) if dimension == 10 else []
    floors = [(budget, LEAST_SHARES.get(budget, 0)) for budget in budgets if judged]
    return int(any(share_reached(judged, budget * dimension) < least for budget, least in floors))


if __name__ == "__main__":
    sys.exit(main())
