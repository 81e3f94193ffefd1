"""Leeways from a real server after a search under limits, against the limits' own formulas."""

import argparse
import time
from collections import Counter
from pathlib import Path

import natgrad as ng
import numpy as np
from small_budget import constrained
from small_budget.problem import Array, Problem, Real

PROBLEMS = {
    problem.name: problem
    for problem in (
        constrained.SPRING,
        constrained.WELDED_BEAM,
        constrained.SPEED_REDUCER,
        constrained.TRUSS,
        constrained.HEAT_EXCHANGERS,
        constrained.CANTILEVER,
    )
}
# An end is wrong if a limit is broken by more than this share of its size on the way there.
TOLERANCE = 0.002


def search(client: ng.Client, problem: Problem, evaluations: int, seed: int) -> ng.Session:
    space = {
        f"x{i}": ng.Real(variable.lower, variable.upper, log=variable.log)
        for i, variable in enumerate(problem.variables)
        if isinstance(variable, Real)
    }
    session = client.create_session(
        f"{problem.name}-{seed}", space, max_evaluations=evaluations, seed=seed
    )
    running = session.ask(1, wait=False)
    while running:
        outputs = problem.evaluate(np.array(list(running[0].params.values())))
        # The limited quantities have five digits before their limits of 1 are subtracted.
        constraints = [float(f"{each + 1:.5g}") - 1 for each in outputs.constraints]
        result = ng.Result(running[0], float(f"{outputs.value:.5g}"), constraints)
        running = session.tell_and_ask([result], 1, wait=False)
    return session


def greatest_excess(problem: Problem, start: Array, variable: int, end: float) -> float:
    points = np.tile(start, (50, 1))
    points[:, variable] = np.linspace(start[variable], end, len(points))
    return float(max(problem.evaluate(point).constraints.max() for point in points))


def judge_ends(problem: Problem, found: ng.Importance) -> Counter[str]:
    """Counts the ends by their cause, and those that go too far as "wrong"."""
    start = np.array([leeway.value for leeway in found.leeways.values()])
    return Counter(
        "wrong" if greatest_excess(problem, start, variable, end) > TOLERANCE else cause
        for variable, leeway in enumerate(found.leeways.values())
        for end, cause in ((leeway.lower, leeway.lower_cause), (leeway.upper, leeway.upper_cause))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    add("--evaluations", type=int, default=200)
    add("--seeds", type=int, nargs="+", default=[2], help="1 was used for tuning")
    add("--binary", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/natgrad")
    options = parser.parse_args()

    all_ends: Counter[str] = Counter()
    with ng.start_server(None, binary=options.binary) as client:
        for name in options.problems:
            for seed in options.seeds:
                session = search(client, PROBLEMS[name], options.evaluations, seed)
                start = time.perf_counter()
                found = session.importance()
                seconds = time.perf_counter() - start
                ends = judge_ends(PROBLEMS[name], found)
                all_ends += ends
                print(f"{name:16} seed {seed} {seconds:4.1f} s", found.leeway_refusal or dict(ends))
    print("all ends:", dict(all_ends))


if __name__ == "__main__":
    main()
