"""Forks and exports of large sessions on SQLite: time, memory, and the workers' latency.

Each transfer runs as its `natgrad` command against a freshly started server, while one worker asks
and tells on the source session.
"""

import contextlib
import re
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import natgrad as ng
import numpy as np
from service_rig import Rig, ServerProcess, megabytes, open_rig, parser

DIMENSION = 10
SPACE = {"x": ng.Vector(DIMENSION, -5, 5)}
IMPORT_BATCH = 10_000
IDLE_SECONDS = 3
WORKER_PAUSE_SECONDS = 0.02
# The most memory that a transfer may take above the idle server's, whatever the session's size.
MOST_MEGABYTES = 100
FORK = "fork"

# The flags of each command, by its label.
FORKS = {
    "Fork": ["--name", FORK],
    "The same fork again": ["--name", FORK],
}
EXPORTS = {
    "Export as CSV": [],
    "Export as CSV, by value": ["--order-by", "value"],
    "Export as JSON Lines": ["--format", "jsonl"],
}


def rastrigin(x: np.ndarray) -> float:
    return float(np.sum(x**2 + 10 * (1 - np.cos(2 * np.pi * x))))


def create(client: ng.Client, name: str) -> ng.Session:
    # With a budget, cma-es restarts for as long as the budget lasts.
    return client.create_session(name, SPACE, algorithm="cma-es", seed=1, max_evaluations=10**9)


def fill(session: ng.Session, trials: int) -> None:
    """Imports random points until the session has that many."""
    while (stored := session.progress.imported) < trials:
        shape = min(IMPORT_BATCH, trials - stored), DIMENSION
        points = np.random.default_rng(stored).uniform(-5, 5, shape)
        session.import_trials([({"x": x}, rastrigin(x)) for x in points])


@contextlib.contextmanager
def working(session: ng.Session) -> Iterator[list[float]]:
    """Runs a worker until the block ends, and collects the seconds of each ask and its tell."""
    latencies: list[float] = []
    ended = False

    def work() -> None:
        while not ended:
            start = time.monotonic()
            (trial,) = session.ask()
            session.tell(trial, rastrigin(trial["x"]))
            latencies.append(time.monotonic() - start)
            time.sleep(WORKER_PAUSE_SECONDS)

    with ThreadPoolExecutor(1) as pool:
        worker = pool.submit(work)
        try:
            yield latencies
        finally:
            ended = True
        worker.result()


def latency_text(latencies: list[float]) -> str:
    median, p99, slowest = 1e3 * np.percentile(latencies, [50, 99, 100])
    return f"median {median:.1f}, p99 {p99:.0f}, slowest {slowest:.0f} ms"


def run_command(words: list[str]) -> float:
    """Discards the command's output, and returns its peak megabytes as last seen before its end."""
    kilobytes = 0
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            kilobytes = max([kilobytes, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.05)
        errors = process.communicate()[1]
    if process.returncode != 0:
        raise RuntimeError(errors.decode())
    return kilobytes * 1024 / 1e6


def measure(server: ServerProcess, label: str, command: list[str]) -> float:
    """Runs `natgrad COMMAND SOURCE ...`, and returns the server's peak megabytes above idle."""
    server.restart()
    with ng.connect(server.address) as client:
        source = client.session(command[1])
        with working(source) as idle_latencies:
            time.sleep(IDLE_SECONDS)
        idle_memory = megabytes(server)
        # Resets the peak, which loading the session may have set.
        Path(f"/proc/{server.pid}/clear_refs").write_text("5")
        with working(source) as latencies:
            start = time.monotonic()
            client_memory = run_command([str(server.binary), *command, "--server", server.address])
            seconds = time.monotonic() - start
    memory = megabytes(server, peak=True) - idle_memory
    print(f"{label}: {seconds:.1f} s, {memory:.0f} MB above the idle {idle_memory:.0f} MB")
    print(f"  The command itself: {client_memory:.0f} MB")
    print(f"  Ask and tell: {latency_text(latencies)}; idle {latency_text(idle_latencies[1:])}")
    return memory


def delete_fork(server: ServerProcess) -> None:
    with ng.connect(server.address) as client, contextlib.suppress(ng.NotFoundError):
        client.session(FORK).delete()


def measure_forks(rig: Rig, server: ServerProcess, source: str) -> None:
    delete_fork(server)
    for label, flags in FORKS.items():
        memory = measure(server, label, ["fork", source, *flags])
        rig.at_most("  Memory", memory, MOST_MEGABYTES, " MB")
    delete_fork(server)
    memory = measure(
        server, "Fork to auto", ["fork", source, "--name", FORK, "--algorithm", "auto"]
    )
    rig.at_most("  Memory", memory, MOST_MEGABYTES, " MB")
    delete_fork(server)
    with ng.connect(server.address) as client:
        create(client, FORK).import_trials([({"x": np.zeros(DIMENSION)}, 0)])
    for label in "Fork into a session with other results", "That fork again":
        memory = measure(server, label, ["fork", source, "--name", FORK])
        rig.at_most("  Memory", memory, MOST_MEGABYTES, " MB")
    delete_fork(server)


def measure_exports(rig: Rig, server: ServerProcess, source: str) -> None:
    for label, flags in EXPORTS.items():
        memory = measure(server, label, ["export", source, *flags])
        rig.at_most("  Memory", memory, MOST_MEGABYTES, " MB")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--trials", type=int, nargs="+", default=[100_000, 1_000_000])
    arguments.add_argument("--only", choices=["fork", "export"])
    arguments.add_argument("--data", type=Path, help="Keep the sessions here, for later runs")
    options = arguments.parse_args()
    with open_rig(options) as rig:
        server = rig.serve("sqlite")
        if options.data:
            server.data = options.data
            server.restart()
        for trials in options.trials:
            source = f"source-{trials}"
            with ng.connect(server.address) as client:
                fill(create(client, source), trials)
            print(f"{trials:,} trials", flush=True)
            if options.only != "export":
                measure_forks(rig, server, source)
            if options.only != "fork":
                measure_exports(rig, server, source)


if __name__ == "__main__":
    main()
