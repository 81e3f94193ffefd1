"""Standard errors from a real server's trials, against those that NIST certifies."""

import argparse
from collections import Counter
from pathlib import Path

import natgrad as ng
import numpy as np
from small_budget import nist
from small_budget.problem import Array, Real

TOLERANCE = 0.15
# A run is fitted if its sum of squares is within this many residual variances of the certified one.
FITTED_VARIANCES = 0.25


def rounded(values: Array, digits: int) -> Array:
    return np.array([float(f"{value:.{digits}g}") for value in values])


def certified_order(sizes: Array, data: nist.Dataset) -> list[int]:
    """For each certified parameter, the position of the fitted one that stands for it.

    Terms of a sum may have changed places. The parameters are then matched by size, if that brings
    them nearer to the certified ones than their own order does.
    """
    certified = np.abs(data.certified)
    own = list(range(len(sizes)))
    by_size = [int(i) for i in np.argsort(sizes)[np.argsort(np.argsort(certified))]]
    return min(
        own,
        by_size,
        key=lambda order: np.max(np.abs(sizes[order] - certified) / data.standard_errors),
    )


def run(client: ng.Client, data: nist.Dataset, seed: int, options: argparse.Namespace) -> str:
    """Returns "unfitted", "refused", "right" or "wrong", and prints the details."""
    signs = np.sign(data.starts[:, 0])
    space = {
        f"b{i + 1}": ng.Real(variable.lower, variable.upper, log=True)
        for i, variable in enumerate(data.problem().variables)
        if isinstance(variable, Real)
    }
    session = client.create_session(
        f"{data.name}-{seed}", space, max_evaluations=options.evaluations, seed=seed
    )

    def residuals(trial: ng.Trial, digits: int) -> Array:
        with np.errstate(all="ignore"):
            point = signs * list(trial.params.values())
            return rounded(nist.MODELS[data.name](point, data.predictors), digits) - data.responses

    # The oldest trial ends first, so that a run can be repeated.
    running = session.ask(options.workers, wait=False)
    while running:
        trial = running.pop(0)
        result = ng.Result(trial, residuals=residuals(trial, options.digits))
        running += session.tell_and_ask([result], options.workers - len(running), wait=False)

    found, best = session.uncertainty(), session.best()
    variance = data.least_squares / (len(data.responses) - len(space))
    excess = (np.sum(residuals(best, 17) ** 2) - data.least_squares) / variance
    verdict, details = (
        "refused",
        found.refusal or f"no error for {found.unidentified + found.at_bound}",
    )
    if len(found.standard_errors) == len(space):
        errors = np.array(list(found.standard_errors.values()))
        order = certified_order(np.array(list(best.params.values())), data)
        deviation = np.abs(errors[order] / data.standard_errors - 1).max()
        verdict = "right" if deviation <= TOLERANCE else "wrong"
        details = f"off by {deviation:.1%}, from {found.results_used} trials"
    if excess > FITTED_VARIANCES:
        verdict = "unfitted"
    print(f"{data.name:9} seed {seed}  {verdict:8}  excess {excess:8.2g}  {details}", flush=True)
    return verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--nist", type=Path, required=True, metavar="FOLDER", help="of NIST's .dat files")
    add("--problems", nargs="+", choices=nist.MODELS, default=list(nist.MODELS))
    add("--evaluations", type=int, default=150)
    add("--workers", type=int, default=1)
    add("--digits", type=int, default=17, help="of the simulated values")
    add("--seeds", type=int, nargs="+", default=[4, 5])
    add("--data", type=Path, metavar="FOLDER", help="keeps the sessions; else they are in memory")
    add("--binary", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/natgrad")
    options = parser.parse_args()

    with ng.start_server(options.data, binary=options.binary) as client:
        verdicts = Counter(
            run(client, nist.read(options.nist, name), seed, options)
            for name in options.problems
            for seed in options.seeds
        )
    fitted = verdicts.total() - verdicts["unfitted"]
    print(
        f"{fitted} of {verdicts.total()} runs are fitted: {verdicts['right']} within "
        f"{TOLERANCE:.0%}, {verdicts['refused']} refused, {verdicts['wrong']} wrong"
    )


if __name__ == "__main__":
    main()
