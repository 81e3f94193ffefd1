"""Many at once on SQLite: 1,000 connected workers over 100 sessions, and 10,000 idle sessions."""

import contextlib
import resource
import time
from pathlib import Path

from service_rig import Rig, ServerProcess, megabytes, open_rig, parser

WORKERS = 1000
IDLE_SECONDS = 5


def sockets(server: ServerProcess) -> int:
    count = 0
    for file in Path(f"/proc/{server.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            count += file.readlink().name.startswith("socket:")
    return count


def measure_workers(rig: Rig, seconds: float) -> None:
    """The load generator repeats no call, and fails at the first error."""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    # The server starts under the usual soft limit. The load generator needs more.
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, most_files))
    server = rig.serve("sqlite")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    flags = {"workers": WORKERS, "sessions": 100}
    empty = megabytes(server)
    with rig.background(server, pause=seconds, **flags):
        time.sleep(IDLE_SECONDS)
        rig.at_least("Connections", sockets(server), WORKERS, "")
        each = 1000 * (megabytes(server) - empty) / WORKERS
        print(f"Memory while they evaluate: {each:.0f} kB a worker")
    load = rig.load(server, warm_up=2 * WORKERS, seconds=seconds, **flags)
    print(f"No errors in {load.calls:,} calls without a pause: {load.rate:,.0f}/s", end=", ")
    print(f"{load.microseconds:.0f} us of CPU each, p99 {1e3 * load.p99:.0f} ms", end=", ")
    print(f"peak memory {megabytes(server, peak=True):.0f} MB")
    server.stop()


def measure_idle_sessions(rig: Rig) -> None:
    server = rig.serve("sqlite")
    load = rig.load(server, workers=32, sessions=10_000, visit=20)
    assert load.calls == 200_000
    time.sleep(IDLE_SECONDS)
    print(f"Peak memory while 10,000 sessions were made: {megabytes(server, peak=True):.0f} MB")
    rig.at_most("Memory once they are idle", megabytes(server), 300, " MB")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=float, default=20)
    options = arguments.parse_args()
    with open_rig(options) as rig:
        measure_workers(rig, options.seconds)
        measure_idle_sessions(rig)


if __name__ == "__main__":
    main()
