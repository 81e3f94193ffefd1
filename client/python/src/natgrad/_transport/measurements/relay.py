"""Makes the gRPC calls of a forked process in a fresh one.

A forked process inherits gRPC's locks and sockets without its threads. gRPC repairs that only if
no call was in progress at the fork, and a client renews leases at any moment. So a forked process
never calls gRPC, not even on a new channel. It starts one relay, which ends when it does.
"""

import os
import subprocess
import sys
import threading
from multiprocessing import connection as pipes

from natgrad._transport.measurements.call import (
    WAIT_SECONDS,
    Access,
    Request,
    Response,
    connection_for,
    report,
)
from natgrad.errors import NatgradError, UnavailableError

# How long the relay may take to import this package, as from a network file system. Not tuned.
START_SECONDS = 10.0
PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Relay:
    """The forked process's end. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # Guards the fields below.
        self._process: subprocess.Popen[bytes] | None = None
        self._pipe: pipes.Connection | None = None
        # Whether the relay still owes the greeting, or an answer that nobody waits for any more.
        self._is_behind = False

    def start(self) -> None:
        """Starts the relay unless it runs."""
        with self._lock:
            if self._process is not None and self._process.poll() is None:
                return
            self._pipe, far_end = pipes.Pipe()
            self._is_behind = True
            with far_end:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", PROGRAM, *map(str, sys.path)],
                    stdin=far_end.fileno(),
                    stdout=subprocess.DEVNULL,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                    start_new_session=True,  # Ctrl-C would make it print a traceback.
                )
            self._pipe.poll(START_SECONDS)

    def report(self, access: Access, request: Request) -> Response:
        if not self._lock.acquire(timeout=WAIT_SECONDS):
            raise UnavailableError("the relay is busy")
        try:
            if self._is_behind:
                self._receive(0)
            assert self._pipe is not None
            self._is_behind = True
            self._pipe.send((access, request.SerializeToString()))
            answer = self._receive(2 * WAIT_SECONDS)
        finally:
            self._lock.release()
        if isinstance(answer, NatgradError):
            raise answer
        return Response.FromString(answer)

    def disown(self) -> None:
        """Call this in a process that has inherited the relay, which must end with its owner."""
        if self._pipe is not None:
            self._pipe.close()

    def _receive(self, seconds: float) -> bytes | NatgradError:
        assert self._pipe is not None
        if not self._pipe.poll(seconds):
            raise UnavailableError("the relay did not answer")
        answer: bytes | NatgradError = self._pipe.recv()
        self._is_behind = False
        return answer


def serve() -> None:
    """The relay's main function. Its standard input is the pipe."""
    pipe = pipes.Connection(sys.stdin.fileno())
    answer: bytes | NatgradError = b""  # The greeting.
    while True:
        try:
            pipe.send(answer)
            access, request = pipe.recv()
        except (EOFError, OSError):
            os._exit(0)
        try:
            answer = report(connection_for(access), Request.FromString(request)).SerializeToString()
        except NatgradError as error:
            answer = error
