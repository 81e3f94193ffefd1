"""Counts the signals that reach this program's whole process group, as a terminal's Ctrl-C does.

Such a signal also reaches the simulators that the user's function has started. Python's own handler
cannot do the counting: it cannot tell a signal to the group from one to this process alone, it runs
only when the main thread gets to it, and `os.system` turns it off. So a small shell in the same
group keeps the count, and answers when it is asked.
"""

import socket
import subprocess
import sys
import threading

# Prints the count for each line that it reads. A signal makes `read` fail, as the end of the input
# does, and the changed count tells the two apart.
SCRIPT = """
count=0
trap 'count=$((count + 1))' INT HUP TERM
while before=$count; read -r line && echo "$count" || [ "$count" != "$before" ]; do :; done
"""
# The shell answers at once. This only keeps one that was stopped from holding up the search.
ANSWER_SECONDS = 30


class SignalWitness:
    """The shell that counts. Thread-safe."""

    def __init__(self) -> None:
        self.last_count = 0
        self._lock = threading.Lock()  # Guards `last_count` and the fields below.
        self._awaits_answer = False
        self._socket, shell_end = socket.socketpair()
        self._socket.settimeout(ANSWER_SECONDS)
        with shell_end:
            self._shell = _start_shell(shell_end)
        self.count()  # Once the shell answers, its trap is set.

    @property
    def process_id(self) -> int | None:
        """None if there is no shell, so that signals go uncounted."""
        shell = self._shell
        return shell.pid if shell else None

    def count(self) -> int:
        """The number of signals so far, including any that has already ended a simulator."""
        with self._lock:
            if self._shell is None:
                return self.last_count
            answer = self._ask()
            if answer is None:
                self.last_count += 1  # Most likely a signal has ended the shell.
                self._end_shell()
            else:
                self.last_count = answer
            return self.last_count

    def close(self) -> None:
        """Takes a last count, and ends the shell."""
        self.count()
        with self._lock:
            self._end_shell()

    def _ask(self) -> int | None:
        if self._awaits_answer:  # KeyboardInterrupt broke off the last question.
            return None
        self._awaits_answer = True
        try:
            self._socket.send(b"\n")
            answer = self._socket.recv(64)
        except OSError:
            return None
        self._awaits_answer = False
        return int(answer) if answer else None

    def _end_shell(self) -> None:
        shell, self._shell = self._shell, None
        if shell is not None:
            shell.kill()
            shell.wait()
        self._socket.close()


def _start_shell(connection: socket.socket) -> "subprocess.Popen[bytes] | None":
    if sys.platform == "win32":
        return None
    try:
        return subprocess.Popen(
            ["/bin/sh", "-c", SCRIPT, "natgrad-signal-witness"],
            stdin=connection.fileno(),
            stdout=connection.fileno(),
            stderr=subprocess.DEVNULL,
            cwd="/",
        )
    except OSError:  # A minimal container has no shell.
        return None
