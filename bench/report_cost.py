"""What one more measurement costs as a trial's curve grows, on SQLite, beside Optuna.

Each curve is filled in bulk, and then its last measurements are reported one by one and timed.
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import grpc
import natgrad as ng
import optuna
from natgrad.v1 import curves_pb2, trial_pb2
from service_rig import Rig, ServerProcess, open_rig, parser
from small_budget.report import print_table

TIMED_REPORTS = 40
# The most that one call takes.
BATCH = 10_000


def value_at(step: int, trial: int) -> float:
    """Each trial is better than those before it, so that none is stopped."""
    return 1 / step - trial


def seconds_a_report(should_stop: Callable[[int, float], bool], length: int, trial: int) -> float:
    start = time.perf_counter()
    for step in range(length - TIMED_REPORTS + 1, length + 1):
        if should_stop(step, value_at(step, trial)):
            raise RuntimeError("the leading trial was stopped")
    return (time.perf_counter() - start) / TIMED_REPORTS


class NatgradCurves:
    """A server whose trials all have curves of one length."""

    def __init__(self, server: ServerProcess, length: int) -> None:
        self._server = server
        self._length = length
        with ng.connect(server.address) as client:
            client.create_session("curves", {"x": ng.Real(0, 1)}, "sobol", stop_early=True)
        self._empty_bytes = self._stop_and_weigh()
        server.start()

    def add_trial(self, number: int) -> float:
        """Returns the seconds of one of its last reports."""
        with ng.connect(self._server.address) as client:
            session = client.session("curves")
            (trial,) = session.ask()
            self._fill(trial, number)
            seconds = seconds_a_report(trial.should_stop, self._length, number)
            (curve,) = session.curves([trial.id])
            if curve.steps[-1] != self._length:
                raise RuntimeError("the server lacks the last measurement")
            session.tell(trial, value_at(self._length, number))
        return seconds

    def close(self) -> int:
        """Returns the bytes that all trials have added to the store."""
        return self._stop_and_weigh() - self._empty_bytes

    def _fill(self, trial: ng.Trial, number: int) -> None:
        steps = range(1, self._length - TIMED_REPORTS + 1)
        with grpc.insecure_channel(self._server.address) as channel:
            report: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(
                "/natgrad.v1.NatgradService/ReportMeasurements"
            )
            for start in range(0, len(steps), BATCH):
                measurements = [
                    trial_pb2.Measurement(step=step, value=value_at(step, number))
                    for step in steps[start : start + BATCH]
                ]
                request = curves_pb2.ReportMeasurementsRequest(
                    session_id="curves", trial_id=trial.id, measurements=measurements
                )
                report(request.SerializeToString())

    def _stop_and_weigh(self) -> int:
        self._server.stop()
        assert self._server.data is not None
        return sum(path.stat().st_size for path in self._server.data.iterdir())


class OptunaCurves:
    """A study whose trials all have curves of one length."""

    def __init__(self, path: Path, length: int) -> None:
        self._path = path
        self._length = length
        self._storage = optuna.storages.get_storage(f"sqlite:///{path}")
        pruner = optuna.pruners.HyperbandPruner(max_resource=length)
        self._study = optuna.create_study(storage=self._storage, pruner=pruner)
        self._empty_bytes = path.stat().st_size

    def add_trial(self, number: int) -> float:
        """Returns the seconds of one of its last reports."""
        steps = range(1, self._length - TIMED_REPORTS + 1)
        filled = optuna.trial.create_trial(
            state=optuna.trial.TrialState.RUNNING,
            intermediate_values={step: value_at(step, number) for step in steps},
        )
        self._study.add_trial(filled)
        study_id = self._storage.get_study_id_from_name(self._study.study_name)
        trial_id = self._storage.get_trial_id_from_study_id_trial_number(study_id, number)
        trial = optuna.Trial(self._study, trial_id)
        # The first question passes all the rungs that a real run would have passed on its way.
        trial.should_prune()

        def should_stop(step: int, value: float) -> bool:
            trial.report(value, step)
            return trial.should_prune()

        seconds = seconds_a_report(should_stop, self._length, number)
        self._study.tell(trial, value_at(self._length, number))
        return seconds

    def close(self) -> int:
        """Returns the bytes that all trials have added to the store."""
        return self._path.stat().st_size - self._empty_bytes


def measure(
    stores: Mapping[int, NatgradCurves | OptunaCurves], trials: int, name: str
) -> list[float]:
    """Takes the lengths in turn, so that a busy moment hits all. Returns their milliseconds."""
    rounds = [[store.add_trial(number) for store in stores.values()] for number in range(trials)]
    medians = [1000 * statistics.median(seconds) for seconds in zip(*rounds, strict=True)]
    rows = [
        [f"{length:,}", f"{median:.2f}", f"{store.close() / trials / 1000:.1f}"]
        for (length, store), median in zip(stores.items(), medians, strict=True)
    ]
    print_table(f"{name}:", ["Measurements", "ms a report", "kB a trial"], rows)
    return medians


def compare(rig: Rig, options: argparse.Namespace) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    lengths = sorted(set(options.lengths))
    ours = {length: NatgradCurves(rig.serve("sqlite"), length) for length in lengths}
    milliseconds = measure(ours, options.trials, "natgrad")
    theirs = {
        length: OptunaCurves(rig.folder / f"optuna-{length}.db", length)
        for length in lengths
        if length <= options.optuna_length
    }
    measure(theirs, options.optuna_trials, "Optuna")
    growth = max(
        (long / short for short, long in itertools.combinations(milliseconds, 2)), default=1
    )
    rig.at_most("A report's time, over that on any shorter curve", growth, 1.2, "x")


def main() -> None:
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("--lengths", nargs="+", type=int, default=[100, 10_000, 100_000])
    add("--trials", type=int, default=25, help="of each length")
    add("--optuna-length", type=int, default=10_000, help="the longest curve that Optuna gets")
    add("--optuna-trials", type=int, default=3)
    options = arguments.parse_args()
    if min(options.lengths) <= TIMED_REPORTS:
        arguments.error(f"--lengths must be above {TIMED_REPORTS}")
    if min(options.trials, options.optuna_trials) < 1:
        arguments.error("--trials and --optuna-trials must be at least 1")
    with open_rig(options) as rig:
        compare(rig, options)


if __name__ == "__main__":
    main()
