"""What the benchmarks of the service share: servers, the load generator and the verdict."""

import argparse
import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from support.postgres import PostgresCluster  # noqa: E402
from support.server_process import ServerProcess  # noqa: E402

__all__ = ["Load", "PostgresCluster", "Rig", "ServerProcess", "megabytes", "open_rig", "parser"]


@dataclass(frozen=True)
class Load:
    """What service/load.cc measured. Times are in seconds."""

    calls: int
    seconds: float
    server_cpu: float
    end: float  # On the monotonic clock.
    completed: int  # The most trials in any session.
    median: float
    p99: float
    slowest: float

    @property
    def rate(self) -> float:
        return self.calls / self.seconds

    @property
    def microseconds(self) -> float:
        """Of the server's CPU, for one call."""
        return 1e6 * self.server_cpu / self.calls


class EchoProcess(ServerProcess):
    def command(self) -> list[str]:
        return [str(self.binary.with_name("natgrad_echo")), self.address]


class Rig:
    def __init__(self, programs: Path, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self.folder = folder
        self.missed = False
        self._programs = programs
        self._cleanup = cleanup

    def serve(self, store: str) -> ServerProcess:
        """`store` is "memory", "sqlite", a URL of PostgreSQL, or "echo" for the echo server."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        kind = EchoProcess if store == "echo" else ServerProcess
        data = folder / "data" if store == "sqlite" else None
        server = kind(self._programs / "natgrad", folder / "log", data)
        server.postgres = store if "://" in store else None
        self._cleanup.callback(server.kill)
        server.start()
        return server

    def load(self, *servers: ServerProcess, **flags: object) -> Load:
        """The flags are those of service/load.cc. CPU time is the first server's."""
        return Load(**json.loads(subprocess.check_output(self._command(servers, flags))))

    @contextlib.contextmanager
    def background(self, server: ServerProcess, **flags: object) -> Iterator[None]:
        """A load that lasts until the block ends."""
        with subprocess.Popen(self._command([server], flags)) as process:
            try:
                yield
                if process.poll() is not None:
                    raise RuntimeError("the load in the background ended early")
            finally:
                process.kill()

    def at_most(self, measure: str, value: float, must: float, unit: str) -> None:
        self._judge(f"{measure}: {value:,.2f}{unit} (must: at most {must}{unit})", value <= must)

    def at_least(self, measure: str, value: float, must: float, unit: str) -> None:
        self._judge(f"{measure}: {value:,.0f}{unit} (must: at least {must}{unit})", value >= must)

    def _judge(self, line: str, met: bool) -> None:
        print(line if met else f"{line} MISSED", flush=True)
        self.missed |= not met

    def _command(self, servers: Sequence[ServerProcess], flags: dict[str, object]) -> list[str]:
        addresses = ",".join(server.address for server in servers)
        flags = {"servers": addresses, "server_pid": servers[0].pid, **flags}
        options = (f"--{name}={value}" for name, value in flags.items())
        return [str(self._programs / "natgrad_load"), *options]


def megabytes(server: ServerProcess, peak: bool = False) -> float:
    """Resident memory, shared libraries included."""
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", status)[0]) * 1024 / 1e6


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--build", type=Path, default=ROOT / "build")
    return arguments


@contextlib.contextmanager
def open_rig(options: argparse.Namespace) -> Iterator[Rig]:
    """Exits with 1 at its end if a must was missed."""
    build = options.build.resolve()
    # Or the servers would outlive the benchmark.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"Load average at the start: {os.getloadavg()[0]:.1f}", flush=True)
    # Not under TMPDIR, which may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=build) as folder, contextlib.ExitStack() as cleanup:
        rig = Rig(build / "bin", Path(folder), cleanup)
        yield rig
    if rig.missed:
        sys.exit(1)
