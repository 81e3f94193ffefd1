"""A server that belongs to this Python process."""

import os
import tempfile
import weakref

from natgrad import _arguments as check
from natgrad._local_server.process import launch, read_address, stop
from natgrad._local_server.program import find_program
from natgrad.client import Client, connect
from natgrad.errors import invalid

Location = str | os.PathLike[str]


def start_server(data: Location | None = None, *, binary: Location | None = None) -> Client:
    """Starts `natgrad serve` on a free loopback port, and connects to it.

    It keeps its sessions in the folder `data`, or else in memory. It ends when the client is closed
    or Python ends. `binary` defaults to $NATGRAD_BINARY, or else to the program that was installed
    with this package, or else to `natgrad` on the PATH.
    """
    store = ["--in-memory"] if data is None else [f"--data={_path('data', data)}"]
    command = [_find(binary), "serve", "--listen", "127.0.0.1:0", "--http", "off", *store]
    with tempfile.TemporaryFile() as log:
        process = launch(command, log)
        try:
            # With a fixed worker name, a run can take back the trials of one that was killed.
            client = connect(
                read_address(process, log), token="", tls=False, worker="local", retry_timeout=5
            )
        except BaseException:
            stop(process, os.getpid())
            raise
    # Sessions hold this connection too, so they keep the server alive.
    connection = client._twin._blocking
    # While the process lives, an outage has a cause that may pass, such as a full disk.
    connection.is_worth_waiting_for = lambda: process.poll() is None
    connection.after_close = weakref.finalize(connection, stop, process, os.getpid())
    return client


def needs_private_server(server: str | Client | None, data: Location | None) -> bool:
    if server is not None and data is not None:
        raise invalid("data", "is for a private server, so it cannot be given with `server`")
    return server is None and (data is not None or not os.environ.get("NATGRAD_SERVER"))


def client_for(
    server: str | Client | None, data: Location | None, binary: Location | None
) -> Client:
    """A client of the given server, or of a new private server."""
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
