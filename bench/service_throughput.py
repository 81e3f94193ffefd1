"""Durable trials a second with 32 workers, beside Optuna's gRPC proxy over SQLite."""

import math
import multiprocessing
import socket
import time
import warnings
from multiprocessing.synchronize import Barrier
from pathlib import Path

import optuna
from service_rig import PostgresCluster, Rig, open_rig, parser

WORKERS = 32
OPTUNA_TRIALS = 3 * WORKERS


def serve_optuna(database: Path, port: int) -> None:
    # With the default wait of 5 seconds, calls fail with "database is locked".
    storage = optuna.storages.RDBStorage(
        f"sqlite:///{database}", engine_kwargs={"connect_args": {"timeout": 120}}
    )
    optuna.create_study(storage=storage, study_name="load")
    optuna.storages.run_grpc_proxy_server(storage, host="127.0.0.1", port=port)


def rastrigin(trial: optuna.Trial) -> float:
    shifted = [trial.suggest_float(f"x{i}", -5, 5) - 1 for i in range(10)]
    return sum(x * x + 10 * (1 - math.cos(2 * math.pi * x)) for x in shifted)


def work_for_optuna(port: int, trials: int, start: Barrier) -> None:
    storage = optuna.storages.GrpcStorageProxy(host="127.0.0.1", port=port)
    storage.wait_server_ready(60)
    sampler = optuna.samplers.CmaEsSampler(warn_independent_sampling=False)
    study = optuna.load_study(study_name="load", storage=storage, sampler=sampler)
    start.wait()
    study.optimize(rastrigin, n_trials=trials)


def optuna_rate(folder: Path, workers: int, trials: int) -> float:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    fork = multiprocessing.get_context("fork")
    start = fork.Barrier(workers + 1, timeout=120)
    server = fork.Process(target=serve_optuna, args=(folder / f"optuna-{workers}.db", port))
    share = (port, trials // workers, start)
    fleet = [fork.Process(target=work_for_optuna, args=share) for _ in range(workers)]
    for process in server, *fleet:
        process.start()
    try:
        start.wait()
        began = time.monotonic()
        for worker in fleet:
            worker.join()
            if worker.exitcode != 0:
                raise RuntimeError("a worker of Optuna failed")
        return trials / (time.monotonic() - began)
    finally:
        for process in *fleet, server:
            process.kill()
            process.join()


def measure_postgres(rig: Rig, seconds: float) -> None:
    with PostgresCluster() as cluster:
        for replicas in (1, 2):
            url = cluster.new_database()
            servers = [rig.serve(url) for _ in range(replicas)]
            for sessions in (1, 8):
                flags = {"name": f"of{sessions}", "sessions": sessions, "seconds": seconds}
                load = rig.load(*servers, workers=WORKERS, warm_up=500, **flags)
                print(f"PostgreSQL, {replicas} replicas, {sessions} sessions: {load.rate:,.0f}/s")
            for server in servers:
                server.stop()


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=float, default=10)
    options = arguments.parse_args()
    with open_rig(options) as rig:
        flags = {"workers": WORKERS, "warm_up": 1000, "seconds": options.seconds}
        echo = rig.load(rig.serve("echo"), call="echo", **flags)
        print(f"Echo: {echo.rate:,.0f}/s")
        ours = rig.load(rig.serve("sqlite"), **flags)
        print(f"SQLite: {ours.rate:,.0f}/s, {ours.microseconds:.0f} us of CPU each")
        renewals = rig.load(rig.serve("sqlite"), call="renewal", **flags)
        print(f"Renewals: {renewals.rate:,.0f}/s, {renewals.microseconds:.0f} us of CPU each")
        measure_postgres(rig, options.seconds / 2)
        many, one = (optuna_rate(rig.folder, count, OPTUNA_TRIALS) for count in (WORKERS, 1))
        print(f"Optuna {optuna.__version__}: {many:.1f}/s, and {one:.1f}/s with one worker")
        rig.at_least("SQLite over the better of these", ours.rate / max(many, one), 100, "x")


if __name__ == "__main__":
    main()
