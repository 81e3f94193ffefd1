"""A server that belongs to this Python process."""

import os
import re
import select
import subprocess
import sys
import tempfile
import threading
import weakref
from concurrent.futures import Future
from typing import IO

from natgrad import _arguments as check
from natgrad._program import find_program
from natgrad.client import Client, connect
from natgrad.errors import UnavailableError, invalid

Location = str | os.PathLike[str]

START_SECONDS = 60
STOP_SECONDS = 10
# Has Linux kill the server when its parent ends, by whatever cause, and then becomes the server.
LAUNCHER = """\
import ctypes, os, signal, sys
PR_SET_PDEATHSIG = 1
ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
if os.getppid() == int(sys.argv[1]):
    os.execv(sys.argv[2], sys.argv[2:])
"""


def start_server(data: Location | None = None, *, binary: Location | None = None) -> Client:
    """Starts `natgrad serve` on a free loopback port, and connects to it.

    It keeps its sessions in the folder `data`, or else in memory. It ends when the client is closed
    or Python ends. `binary` defaults to $NATGRAD_BINARY, or else to the program that was installed
    with this package, or else to `natgrad` on the PATH.
    """
    store = ["--in-memory"] if data is None else [f"--data={_path('data', data)}"]
    command = [_find(binary), "serve", "--listen", "127.0.0.1:0", "--http", "off", *store]
    with tempfile.TemporaryFile() as log:
        process = _launch(command, log)
        try:
            # Under one name, a run can take back the trials of one that was killed.
            client = connect(
                _address(process, log), token="", tls=False, worker="local", retry_timeout=5
            )
        except BaseException:
            _stop(process, os.getpid())
            raise
    connection = client._twin._blocking  # Sessions hold it too, so they keep the server alive.
    # While the server lives, an outage is a full disk or the like, and may end.
    connection.is_worth_waiting_for = lambda: process.poll() is None
    connection.after_close = weakref.finalize(connection, _stop, process, os.getpid())
    return client


def needs_private_server(server: str | Client | None, data: Location | None) -> bool:
    if server is not None and data is not None:
        raise invalid("data", "is for a private server, so it cannot be given with `server`")
    return server is None and (data is not None or not os.environ.get("NATGRAD_SERVER"))


def client_for(
    server: str | Client | None, data: Location | None, binary: Location | None
) -> Client:
    """A client of the server given, or of a new one."""
    if needs_private_server(server, data):
        return start_server(data, binary=binary)
    return server if isinstance(server, Client) else connect(server)


def _path(field: str, given: Location) -> str:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise check.expected(field, "a path", given)
    return os.path.expanduser(given)  # noqa: PTH111 (pathlib would drop a leading "./")


def _find(binary: Location | None) -> str:
    given = binary or os.environ.get("NATGRAD_BINARY")
    return find_program(_path("binary", given) if given else None)


def _launch(command: list[str], log: IO[bytes]) -> "subprocess.Popen[bytes]":
    started: Future[subprocess.Popen[bytes]] = Future()

    # To Linux the parent is a thread, so that thread must last as long as the server.
    def parent() -> None:
        try:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", LAUNCHER, str(os.getpid()), *command],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # After Ctrl-C it must still take the last results.
            )
        except Exception as error:
            started.set_exception(error)
        else:
            started.set_result(process)
            process.wait()

    threading.Thread(target=parent, name="natgrad-server", daemon=True).start()
    return started.result()


def _address(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> str:
    assert process.stdout is not None
    answered = select.select([process.stdout], [], [], START_SECONDS)[0]
    line = process.stdout.readline() if answered else b""
    if ready := re.match(rb"natgrad is serving on (\S+)", line):
        return ready[1].decode()
    log.seek(0)
    cause = check.reason(line + log.read()).strip() or "it printed nothing"
    raise UnavailableError(f"the private server did not start: {cause}")


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() != owner:
        return  # A forked child is ending.
    with process:
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
