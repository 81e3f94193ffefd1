"""A session of a million trials on SQLite: a trial's cost, memory, and the time to restart."""

import os
import signal
import time
from statistics import mean

from service_rig import Rig, ServerProcess, megabytes, open_rig, parser

WORKERS = 32
ROUNDS = 30
RESTARTS = 3
# Enough calls to fill the session's memory of request ids.
SINGLE_TRIALS = 100_000


def compare_costs(rig: Rig, old: ServerProcess) -> None:
    """In turns: trials 500 to 1,500 of a new session on another server, and 1,000 of the old."""
    new = rig.serve("sqlite")
    flags = {"workers": WORKERS, "warm_up": 500, "calls": 1000}
    rounds = [(rig.load(new, name=i, **flags), rig.load(old, **flags)) for i in range(ROUNDS)]
    early, late = zip(*rounds, strict=True)
    cpu = [mean(load.microseconds for load in loads) for loads in (early, late)]
    wall = [mean(1e6 / load.rate for load in loads) for loads in (early, late)]
    print(f"A trial, early and late: CPU {cpu[0]:.0f} and {cpu[1]:.0f} us", end="; ")
    print(f"elapsed {wall[0]:.0f} and {wall[1]:.0f} us")
    rig.at_most("CPU, late over early", cpu[1] / cpu[0], 1.2, "x")
    rig.at_most("Elapsed, late over early", wall[1] / wall[0], 1.2, "x")


def stored_bytes(server: ServerProcess) -> int:
    assert server.data is not None
    return (server.data / "natgrad.db").stat().st_size


def forget_cached_pages(server: ServerProcess) -> None:
    assert server.data is not None
    for path in server.data.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def restart_seconds(rig: Rig, server: ServerProcess, stop: signal.Signals, cold: bool) -> float:
    """From starting the process to the first trial, the start of the client included."""
    rig.load(server, workers=WORKERS, calls=1700)
    server.stop(stop)
    if cold:
        forget_cached_pages(server)
    start = time.monotonic()
    server.start()
    return rig.load(server, calls=1).end - start


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--trials", type=int, default=1_000_000)
    arguments.add_argument("--batch", type=int, default=20, help="Trials a call, before the last")
    options = arguments.parse_args()
    with open_rig(options) as rig:
        server = rig.serve("sqlite")
        batches = -(-(options.trials - SINGLE_TRIALS) // options.batch)
        rig.load(server, workers=WORKERS, batch=options.batch, calls=batches)
        before = stored_bytes(server)
        fill = rig.load(server, workers=WORKERS, calls=SINGLE_TRIALS)
        assert fill.completed >= options.trials
        each = (stored_bytes(server) - before) / SINGLE_TRIALS
        print(
            f"{fill.completed:,} trials, the last at {fill.rate:,.0f}/s and {each:.0f} bytes each"
        )
        compare_costs(rig, server)
        rig.at_most("Peak memory", megabytes(server, peak=True), 300, " MB")
        for stop, cold in (signal.SIGTERM, False), (signal.SIGKILL, False), (signal.SIGKILL, True):
            slowest = max(restart_seconds(rig, server, stop, cold) for _ in range(RESTARTS))
            cache = "cold" if cold else "warm"
            rig.at_most(f"Slowest restart after {stop.name}, {cache} cache", slowest, 2, " s")


if __name__ == "__main__":
    main()
