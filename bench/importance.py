"""Total effects from a real server after a search, against the known ones and Optuna's evaluators.

A run's error is the greatest over its variables. Optuna's importances sum to 1, so the columns
from "scaled" on compare with the true total effects scaled to that sum. Values have five digits.
"""

import argparse
import json
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import natgrad as ng
import numpy as np
import optuna
from importance_problems import PROBLEMS, Array, Problem, Range

ROOT = Path(__file__).resolve().parents[1]
MUST = 0.08
AIM = 0.03
PEERS = ("fANOVA", "PED-ANOVA", "impurity")


@dataclass(frozen=True)
class Run:
    error: float  # NaN if the answer was declined, and so are the next two.
    scaled_error: float
    near_error: float  # Also NaN if a variable is discrete.
    quality: float
    seconds: float
    peer_errors: list[float]


def space_of(problem: Problem) -> dict[str, ng.Real | ng.Integer | ng.Choice]:
    return {n: each.parameter() for n, each in zip(problem.names, problem.ranges, strict=True)}


def printed_value(problem: Problem, point: list[float]) -> float:
    return float(f"{problem.function(np.array(point, dtype=float)[:, None])[0]:.5g}")


def search(
    client: ng.Client, name: str, algorithm: str, count: int, seed: int, cache: Path
) -> list[list[float]]:
    """The points of a search, which are fewer than `count` if it converges."""
    file = cache / f"{name}-{algorithm}-{count}-{seed}.json"
    if count > 0 and not file.exists():
        problem, points = PROBLEMS[name], []
        session = client.create_session(
            file.stem, space_of(problem), algorithm=algorithm, max_evaluations=count, seed=seed
        )
        running = session.ask(1, wait=False)
        while running:
            points.append([running[0][each] for each in problem.names])
            result = ng.Result(running[0], printed_value(problem, points[-1]))
            running = session.tell_and_ask([result], 1, wait=False)
        file.write_text(json.dumps(points))
    return list(json.loads(file.read_text())) if count > 0 else []


def distribution_of(each: Range) -> optuna.distributions.BaseDistribution:
    kinds = optuna.distributions
    if each.kind == "choice":
        return kinds.CategoricalDistribution(range(int(each.lower), int(each.upper) + 1))
    if each.kind == "integer":
        return kinds.IntDistribution(int(each.lower), int(each.upper))
    return kinds.FloatDistribution(each.lower, each.upper, log=each.kind == "log")


def peer_importances(problem: Problem, points: list[list[float]], file: Path) -> Array:
    """A row for each of PEERS, with its default settings."""
    if not file.exists():
        study = optuna.create_study()
        kinds = dict(zip(problem.names, map(distribution_of, problem.ranges), strict=True))
        for point in points:
            params = dict(zip(problem.names, point, strict=True))
            value = printed_value(problem, point)
            study.add_trial(optuna.create_trial(params=params, distributions=kinds, value=value))
        evaluators = [
            optuna.importance.FanovaImportanceEvaluator(seed=0),
            optuna.importance.PedAnovaImportanceEvaluator(),
            optuna.importance.MeanDecreaseImpurityImportanceEvaluator(seed=0),
        ]
        found = [optuna.importance.get_param_importances(study, evaluator=e) for e in evaluators]
        file.write_text(json.dumps([[each[name] for name in problem.names] for each in found]))
    return np.array(json.loads(file.read_text()))


def measure(client: ng.Client, name: str, seed: int, options: argparse.Namespace) -> Run:
    problem, label = PROBLEMS[name], f"{name}-{options.trials}-{options.sobol}-{seed}"
    points = search(client, name, "auto", options.trials, seed, options.cache)
    points = points[: options.trials - options.sobol]
    points += search(client, name, "sobol", options.sobol, seed, options.cache)
    session = client.create_session(label, space_of(problem), algorithm="random")
    session.import_trials(
        [
            ng.Result(dict(zip(problem.names, point, strict=True)), printed_value(problem, point))
            for point in points
        ]
    )
    start = time.perf_counter()
    found = session.importance()
    seconds = time.perf_counter() - start

    truth = problem.total_effects(problem.ranges)
    shares = truth / truth.sum()
    totals = np.array([found.total.get(each, np.nan) for each in problem.names])
    near_error = np.nan
    if found.near.total and all(each.kind in ("real", "log") for each in problem.ranges):
        curves = [found.near.curves[each] for each in problem.names]
        box = [
            Range(curve.axis.values[0], curve.axis.values[-1], each.kind)
            for curve, each in zip(curves, problem.ranges, strict=True)
        ]
        near_totals = [found.near.total[each] for each in problem.names]
        near_error = np.abs(near_totals - problem.total_effects(box)).max()
    peers = np.full((len(PEERS), len(truth)), np.nan)
    if not options.no_peers:
        peers = peer_importances(problem, points, options.cache / f"{label}-optuna.json")
    return Run(
        error=np.abs(totals - truth).max(),
        scaled_error=np.abs(totals / totals.sum() - shares).max(),
        near_error=near_error,
        quality=np.nan if found.quality is None else found.quality,
        seconds=seconds,
        peer_errors=list(np.abs(peers - shares).max(axis=1)),
    )


def print_row(label: str, runs: list[Run]) -> None:
    """Prints the greatest errors of the runs, and their least quality."""
    errors = np.array([[r.error, r.scaled_error, *r.peer_errors, r.near_error] for r in runs])
    cells = "".join(f"{each:10.3f}" for each in np.fmax.reduce(errors)).replace("nan", "  -")
    declined = np.isnan(errors[:, 0]).sum()
    quality = np.fmin.reduce([run.quality for run in runs])
    print(f"{label:12}{declined:6}/{len(runs):<2}{quality:10.3f}{cells}", flush=True)


def print_summary(label: str, runs: list[Run]) -> None:
    print_row(label, runs)
    print(
        f"  of {len(runs)} runs, {sum(run.error <= MUST for run in runs)} are within {MUST}, "
        f"{sum(run.error <= AIM for run in runs)} within {AIM}, "
        f"{sum(run.error > MUST for run in runs)} answered with a greater error, and "
        f"{sum(run.scaled_error < min(run.peer_errors) for run in runs)} ahead of every peer; "
        f"{sum(run.near_error <= MUST for run in runs)} of "
        f"{sum(run.near_error >= 0 for run in runs)} checked answers near the best are within "
        f"{MUST}; a call took {np.median([run.seconds for run in runs]):.2f} s at the median and "
        f"{max(run.seconds for run in runs):.2f} s at most\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    add("--trials", type=int, default=200)
    add("--sobol", type=int, default=0, help="how many of the last trials a design replaces")
    add("--seeds", type=int, nargs="+", default=[11, 12, 13], help="1 to 8 were used for tuning")
    add("--no-peers", action="store_true")
    add("--cache", type=Path, default=ROOT / "build/importance", help="keeps the searches' points")
    add("--binary", type=Path, default=ROOT / "build/bin/natgrad")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)

    titles = "".join(f"{each:>10}" for each in ("quality", "error", "scaled", *PEERS, "near"))
    print(f"{'':12}{'declined':>9}{titles}")
    with ng.start_server(None, binary=options.binary) as client:
        for label, held_out in (("tuning", False), ("held out", True)):
            all_runs = []
            for name in options.problems:
                if PROBLEMS[name].held_out == held_out:
                    runs = [measure(client, name, seed, options) for seed in options.seeds]
                    print_row(name, runs)
                    all_runs += runs
            if all_runs:
                print_summary(label, all_runs)


if __name__ == "__main__":
    main()
