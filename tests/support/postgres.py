"""A private PostgreSQL cluster on a Unix socket, its standbys, and PgBouncer.

As a program, it runs its arguments with the cluster's URL in NATGRAD_TEST_POSTGRES.
"""

import contextlib
import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

PATIENCE_SECONDS = 60
# PostgreSQL refuses to run as root. Popen's `user` would fork, which can crash beside gRPC.
IS_ROOT = os.geteuid() == 0
AS_OWNER = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"] if IS_ROOT else []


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


def owned_folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="natgrad-postgres-"))
    if IS_ROOT:
        shutil.chown(folder, "postgres")
    return folder


def accepts_connections(url: str) -> bool:
    return subprocess.call([program("pg_isready"), "-q", "-d", url]) == 0


class PostgresCluster:
    def __init__(self, syncs: bool = True, primary: "PostgresCluster | None" = None) -> None:
        """Without `syncs` it is much quicker, and still loses nothing when it is killed.

        With a `primary` it is that cluster's standby.
        """
        self._flags = [] if syncs else ["-F"]
        self.folder = owned_folder()
        self.host = ""
        self.port = 5432
        self.network_namespace: str | None = None
        self._names = (f"test{number}" for number in itertools.count())
        self._process: subprocess.Popen[bytes] | None = None
        if primary:
            command = [program("pg_basebackup"), "--write-recovery-conf", "--checkpoint=fast"]
            command += ["--dbname", primary.url()]
        else:
            command = [program("initdb"), "--auth=trust", "--username=natgrad"]
            command += ["--encoding=UTF8", "--no-locale"]
        command += ["--no-sync", "--pgdata=data"]
        subprocess.run([*AS_OWNER, *command], cwd=self.folder, check=True, capture_output=True)

    def __enter__(self) -> "PostgresCluster":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder)

    def listen(self, host: str, port: int = 0) -> None:
        """From its next start it also takes TCP connections, from any address."""
        if port == 0:
            with socket.create_server((host, 0)) as free:
                port = free.getsockname()[1]
        self.host, self.port = host, port
        (self.folder / "data/pg_hba.conf").write_text(
            "local all all trust\nhost all all all trust\n"
        )

    def offer_tls(self, cert: Path, key: Path) -> None:
        """From its next start."""
        for source, name in [(cert, "server.crt"), (key, "server.key")]:
            copy = shutil.copy(source, self.folder / "data" / name)
            if IS_ROOT:
                shutil.chown(copy, "postgres")
        self._flags.append("--ssl=on")

    def configure(self, name: str, value: str) -> None:
        """Changes a setting, also for the connections that are open."""
        self.sql(f"ALTER SYSTEM SET {name} = '{value}'")
        self.sql("SELECT pg_reload_conf()")

    def url(self, database: str = "postgres") -> str:
        return f"postgresql:///{database}?host={self.folder}&port={self.port}&user=natgrad"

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
        command = [
            *AS_OWNER,
            program("postgres"),
            "-D",
            "data",
            "-k",
            str(self.folder),
            "-h",
            self.host,
        ]
        command += ["-p", str(self.port), *self._flags]
        if self.network_namespace:
            command = ["ip", "netns", "exec", self.network_namespace, *command]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            # It ends at once while processes of its last life still hold the shared memory.
            if self._process is None or self._process.poll() is not None:
                with (self.folder / "log").open("a") as log:
                    self._process = subprocess.Popen(
                        command, cwd=self.folder, stdout=log, stderr=log
                    )
            if accepts_connections(self.url()):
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


@contextlib.contextmanager
def pgbouncer(
    cluster: PostgresCluster, url: str, pool_mode: str, pool_size: int = 20
) -> Iterator[str]:
    """Yields the URL of that database through a PgBouncer, whose default size is also 20."""
    folder = owned_folder()
    (folder / "users").write_text('"natgrad" ""\n')
    (folder / "pgbouncer.ini").write_text(f"""\
[databases]
* = host={cluster.folder} port={cluster.port}
[pgbouncer]
unix_socket_dir = {folder}
listen_port = {cluster.port}
auth_type = trust
auth_file = users
pool_mode = {pool_mode}
default_pool_size = {pool_size}
""")
    pooled_url = url.replace(str(cluster.folder), str(folder))
    process = subprocess.Popen(
        [*AS_OWNER, "/usr/sbin/pgbouncer", "-q", "pgbouncer.ini"], cwd=folder
    )
    try:
        while not accepts_connections(pooled_url):
            assert process.poll() is None, "PgBouncer did not start"
        yield pooled_url
    finally:
        process.kill()
        process.wait()
        shutil.rmtree(folder)


if __name__ == "__main__":
    with PostgresCluster(syncs=False) as cluster:
        sys.exit(
            subprocess.call(
                sys.argv[1:], env={**os.environ, "NATGRAD_TEST_POSTGRES": cluster.url()}
            )
        )
