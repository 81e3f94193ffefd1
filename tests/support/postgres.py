"""A private PostgreSQL cluster on a Unix socket.

As a program, it runs its arguments with the cluster's URL in NATGRAD_TEST_POSTGRES.
"""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 60
# PostgreSQL refuses to run as root.
OWNER: dict[str, Any] = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}


def program(name: str) -> str:
    folder = subprocess.check_output(["pg_config", "--bindir"], text=True).strip()
    return f"{folder}/{name}"


def signal_family(process: subprocess.Popen[bytes], number: int) -> None:
    # Stopped, it starts no more children.
    process.send_signal(signal.SIGSTOP)
    children = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, check=False)
    for child in children.stdout.split():
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(child), number)
    process.send_signal(number)


class PostgresCluster:
    def __init__(self, syncs: bool = True) -> None:
        """Without `syncs` it is much quicker, and still loses nothing when it is killed."""
        self._flags = [] if syncs else ["-F"]
        self.folder = Path(tempfile.mkdtemp(prefix="natgrad-postgres-"))
        self._names = (f"test{number}" for number in itertools.count())
        self._process: subprocess.Popen[bytes] | None = None
        if OWNER:
            shutil.chown(self.folder, **OWNER)
        options = [
            "--no-sync",
            "--auth=trust",
            "--username=natgrad",
            "--encoding=UTF8",
            "--no-locale",
        ]
        subprocess.run(
            [program("initdb"), *options, "data"],
            cwd=self.folder,
            check=True,
            capture_output=True,
            **OWNER,
        )

    def __enter__(self) -> "PostgresCluster":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder)

    def url(self, database: str = "postgres") -> str:
        return f"postgresql:///{database}?host={self.folder}&user=natgrad"

    def sql(self, statement: str, url: str | None = None) -> str:
        command = [program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement]
        return subprocess.check_output([*command, url or self.url()], text=True).strip()

    def new_database(self) -> str:
        """Returns its URL."""
        name = next(self._names)
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self) -> None:
        """Returns once it accepts connections."""
        command = [program("postgres"), "-D", "data", "-k", str(self.folder), "-h", ""]
        command += self._flags
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            # It ends at once while processes of its last life still hold the shared memory.
            if self._process is None or self._process.poll() is not None:
                with (self.folder / "log").open("a") as log:
                    self._process = subprocess.Popen(
                        command, cwd=self.folder, stdout=log, stderr=log, **OWNER
                    )
            if subprocess.call([program("pg_isready"), "-q", "-d", self.url()]) == 0:
                return
            time.sleep(0.05)
        raise RuntimeError(f"PostgreSQL did not start:\n{(self.folder / 'log').read_text()}")

    def kill(self) -> None:
        """SIGKILL for all its processes."""
        process, self._process = self._process, None
        if process is not None and process.poll() is None:
            signal_family(process, signal.SIGKILL)
            process.wait()

    @contextlib.contextmanager
    def frozen(self) -> Iterator[None]:
        """It keeps its connections and answers nothing."""
        assert self._process is not None
        signal_family(self._process, signal.SIGSTOP)
        try:
            yield
        finally:
            signal_family(self._process, signal.SIGCONT)


if __name__ == "__main__":
    with PostgresCluster(syncs=False) as cluster:
        sys.exit(
            subprocess.call(
                sys.argv[1:], env={**os.environ, "NATGRAD_TEST_POSTGRES": cluster.url()}
            )
        )
