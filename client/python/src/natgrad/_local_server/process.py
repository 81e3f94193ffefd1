"""Starts and stops the process of a private server."""

import os
import re
import select
import subprocess
import sys
import threading
from concurrent.futures import Future
from typing import IO

from natgrad import _arguments as check
from natgrad.errors import UnavailableError

# How long the server may take to start, and to stop before it is killed. Neither was tuned.
START_SECONDS = 60
STOP_SECONDS = 10
# This program asks Linux to kill it when its parent ends for any reason, and then becomes the
# server.
LAUNCHER = """\
import ctypes, os, signal, sys
PR_SET_PDEATHSIG = 1
ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
if os.getppid() == int(sys.argv[1]):
    os.execv(sys.argv[2], sys.argv[2:])
"""


def launch(command: list[str], log: IO[bytes]) -> "subprocess.Popen[bytes]":
    started: Future[subprocess.Popen[bytes]] = Future()

    # Linux takes the starting thread for the parent, so that thread must last as long as the
    # server.
    def parent() -> None:
        try:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", LAUNCHER, str(os.getpid()), *command],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # The server must survive Ctrl-C to store the last results.
            )
        except Exception as error:
            started.set_exception(error)
        else:
            started.set_result(process)
            process.wait()

    threading.Thread(target=parent, name="natgrad-server", daemon=True).start()
    return started.result()


def read_address(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> str:
    """Reads the server's address from the ready line, whose form the manual fixes."""
    assert process.stdout is not None
    answered = select.select([process.stdout], [], [], START_SECONDS)[0]
    line = process.stdout.readline() if answered else b""
    if ready := re.match(rb"natgrad is serving on (\S+)", line):
        return ready[1].decode()
    log.seek(0)
    cause = check.reason(line + log.read()).strip() or "it printed nothing"
    raise UnavailableError(f"the private server did not start: {cause}")


def stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    """Ends the server, but only if this is the process `owner`, which started it."""
    if os.getpid() != owner:
        return  # A forked child must not end its parent's server.
    with process:
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
