"""The real `natgrad serve`, as a child process on a loopback port."""

import re
import select
import signal
import subprocess
from pathlib import Path

PATIENCE_SECONDS = 30


class ServerProcess:
    """Takes a free port at its first start and keeps it. With no `data` it serves from memory."""

    def __init__(self, binary: Path, log: Path, data: Path | None = None) -> None:
        self.binary = binary
        self.log = log
        self.data = data
        self.address = "127.0.0.1:0"
        self.http = "off"
        self.flags: list[str] = []
        self.postgres: str | None = None
        self.environment: dict[str, str] | None = None
        self._process: subprocess.Popen[str] | None = None

    def command(self) -> list[str]:
        store = ["--data", str(self.data)] if self.data else ["--in-memory"]
        if self.postgres:
            store = ["--postgres", self.postgres]
        return [
            str(self.binary),
            "serve",
            "--listen",
            self.address,
            "--http",
            self.http,
            *store,
            *self.flags,
        ]

    @property
    def pid(self) -> int:
        assert self._process is not None, "the server is not running"
        return self._process.pid

    def start(self) -> None:
        """Returns once the server is ready."""
        assert self._process is None, "the server is already running"
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                self.command(), stdout=subprocess.PIPE, stderr=log, text=True, env=self.environment
            )
        output = self._process.stdout
        assert output is not None
        line = output.readline() if select.select([output], [], [], PATIENCE_SECONDS)[0] else ""
        ready = re.fullmatch(r"\w+ is serving on (\S+)\n", line)
        if not ready:
            self.kill()
            raise RuntimeError(f"the server did not start: {line!r}\n{self.log.read_text()}")
        self.address = ready[1]
        if self.http != "off":
            self.http = re.findall(r"HTTP is on \w+://([\w.:]+)", self.log.read_text())[-1]

    def stop(self, signal_number: int = signal.SIGTERM) -> int | None:
        """Returns the exit code, or None if the server was not running."""
        process, self._process = self._process, None
        if process is None:
            return None
        with process:
            process.send_signal(signal_number)
            try:
                return process.wait(PATIENCE_SECONDS)
            finally:
                process.kill()

    def send(self, signal_number: int) -> None:
        assert self._process is not None
        self._process.send_signal(signal_number)

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def restart(self, signal_number: int = signal.SIGKILL) -> None:
        self.stop(signal_number)
        self.start()
