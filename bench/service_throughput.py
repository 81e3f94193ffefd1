"""Trials a second from Python workers, beside Optuna and Rustuna on the same kind of store."""

import contextlib
import itertools
import math
import multiprocessing
import socket
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

import cmaes  # noqa: F401 (both peers need it, and forked workers then need not import it)
import natgrad as ng
import optuna
import rustuna
from optuna.storages.journal import JournalFileBackend
from service_rig import Rig, open_rig, parser

NAMES = [f"x{i}" for i in range(10)]
STUDY = "load"
# Untimed trials of each worker, in which the libraries import modules and open connections.
WARM_UP = 3
# Each library's stores that keep results in memory, and those that keep them on disk.
STORES = {
    "memory": [("natgrad", "memory"), ("optuna", "memory"), ("rustuna", "memory")],
    "disk": [
        ("natgrad", "sqlite"),
        ("optuna", "sqlite"),
        ("optuna", "journal"),
        ("rustuna", "sqlite"),
        ("rustuna", "journal"),
    ],
}
# The main process never uses gRPC, whose threads would not survive a fork.
FORK = multiprocessing.get_context("fork")


@dataclass(frozen=True)
class Setup:
    """`place` is a server's address, a file's path, or empty for the worker's own memory."""

    library: str
    store: str
    sampler: str
    place: str


def rastrigin(point: list[float]) -> float:
    return sum((x - 1) ** 2 + 10 * (1 - math.cos(2 * math.pi * (x - 1))) for x in point)


def natgrad_worker(setup: Setup) -> tuple[Callable[[], None], Callable[[], int]]:
    """One evaluation, and the number of completed trials in the store."""
    space = {name: ng.Real(-5, 5) for name in NAMES}
    session = ng.connect(setup.place).create_session(
        STUDY, space, setup.sampler, seed=1, max_evaluations=10**9
    )
    results: list[tuple[ng.Trial, float]] = []

    def evaluate() -> None:
        trials = session.tell_and_ask(results)
        results[:] = [(trial, rastrigin([trial[name] for name in NAMES])) for trial in trials]

    return evaluate, lambda: session.progress.completed


def peer_storage(setup: Setup) -> Any:
    match setup.library, setup.store:
        case "optuna", "memory" if setup.place:
            proxy = optuna.storages.GrpcStorageProxy(host="127.0.0.1", port=int(setup.place))
            proxy.wait_server_ready(60)
            return proxy
        case "optuna", "sqlite":
            # With the default wait of 5 seconds, calls fail with "database is locked".
            patient = {"connect_args": {"timeout": 120}}
            return optuna.storages.RDBStorage(f"sqlite:///{setup.place}", engine_kwargs=patient)
        case "optuna", "journal":
            backend = JournalFileBackend(setup.place)
            return optuna.storages.JournalStorage(backend)
        case "rustuna", "sqlite":
            return rustuna.storages.SQLite3Storage(setup.place, create_database=True)
        case "rustuna", "journal":
            return rustuna.storages.JournalFileStorage(setup.place)
    return None


def peer_worker(setup: Setup) -> tuple[Callable[[], None], Callable[[], int]]:
    """As `natgrad_worker`."""
    library: Any = optuna if setup.library == "optuna" else rustuna
    samplers = {"random": library.samplers.RandomSampler, "cma-es": library.samplers.CmaEsSampler}
    study = library.create_study(
        study_name=STUDY,
        storage=peer_storage(setup),
        sampler=samplers[setup.sampler](),
        load_if_exists=True,
    )

    def evaluate() -> None:
        trial = study.ask()
        value = rastrigin([trial.suggest_float(name, -5, 5) for name in NAMES])
        study.tell(trial.number, value)

    complete = library.trial.TrialState.COMPLETE
    return evaluate, lambda: sum(trial.state == complete for trial in study.trials)


@dataclass(frozen=True)
class Race:
    """What the workers of one measurement share."""

    trials_each: int
    seconds: float
    opening: Any  # A lock, since two processes that create one SQLite file collide.
    line: Barrier  # All meet there at the start, and again at the end.
    completed: Any


def work(setup: Setup, race: Race) -> None:
    try:
        with race.opening:
            evaluate, count = (natgrad_worker if setup.library == "natgrad" else peer_worker)(setup)
            for _ in range(WARM_UP):
                evaluate()
        race.line.wait()
        deadline = time.monotonic() + race.seconds
        for _ in range(race.trials_each):
            evaluate()
            if time.monotonic() > deadline:
                break
        race.line.wait()
        race.completed.value = count()
    except BaseException:
        race.line.abort()
        raise


@contextlib.contextmanager
def place_for(rig: Rig, library: str, store: str, workers: int) -> Iterator[str]:
    if library == "natgrad":
        server = rig.serve(store)
        yield server.address
        server.stop()
    elif store != "memory":
        yield str(Path(tempfile.mkdtemp(dir=rig.folder), store))
    elif workers == 1:
        yield ""
    else:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        proxy = FORK.Process(
            target=optuna.storages.run_grpc_proxy_server,
            args=[optuna.storages.InMemoryStorage()],
            kwargs={"host": "127.0.0.1", "port": port},
        )
        proxy.start()
        try:
            yield str(port)
        finally:
            proxy.kill()
            proxy.join()


def measure(setup: Setup, workers: int, trials: int, seconds: float) -> tuple[int, float]:
    """The timed trials that the store holds as completed, and their number a second."""
    line = FORK.Barrier(workers + 1, timeout=seconds + 120)
    race = Race(trials // workers, seconds, FORK.Lock(), line, FORK.Value("q"))
    fleet = [FORK.Process(target=work, args=(setup, race)) for _ in range(workers)]
    for process in fleet:
        process.start()
    try:
        line.wait()
        began = time.monotonic()
        line.wait()
        elapsed = time.monotonic() - began
        for process in fleet:
            process.join()
        count = race.completed.value - workers * WARM_UP
        return count, count / elapsed
    finally:
        for process in fleet:
            process.kill()
            process.join()


def compare(rig: Rig, sampler: str, kind: str, workers: int, trials: int, seconds: float) -> None:
    ours = math.nan
    for library, store in STORES[kind]:
        row = f"| {sampler} | {workers} | {library}, {store} |"
        if (library, store) == ("rustuna", "memory") and workers > 1:
            continue  # It has no server through which processes could share their memory.
        with place_for(rig, library, store, workers) as place:
            setup = Setup(library, store, sampler, place)
            try:
                count, rate = measure(setup, workers, trials, seconds)
            except threading.BrokenBarrierError:
                rig.missed |= library == "natgrad"
                print(f"{row} a worker failed | | |", flush=True)
                continue
        ours = rate if library == "natgrad" else ours
        print(f"{row} {count:,} | {rate:,.1f} | {ours / rate:.3g}x |", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--trials", type=int, default=2000)
    arguments.add_argument("--seconds", type=float, default=10, help="ends a slow run early")
    arguments.add_argument("--workers", type=int, default=4)
    options = arguments.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    with open_rig(options) as rig:
        print(f"Optuna {version('optuna')}, Rustuna {version('rustuna')}")
        print("| Sampler | Workers | Library, store | Trials | A second | natgrad's over it |")
        print("| --- | --- | --- | --- | --- | --- |", flush=True)
        for sampler, kind, workers in itertools.product(
            ("cma-es", "random"), STORES, (1, options.workers)
        ):
            compare(rig, sampler, kind, workers, options.trials, options.seconds)


if __name__ == "__main__":
    main()
