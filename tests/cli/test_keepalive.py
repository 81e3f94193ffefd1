"""A command leaves a host that has vanished. Waiting for that would take 20 seconds, so this test
asks the kernel for the deadline that the command's socket has."""

import ctypes
import os
import socket
from pathlib import Path

import natgrad as ng
import pytest

PIDFD_GETFD = 438  # The number of that system call on every architecture.


def sockets_of(pid):
    process = os.pidfd_open(pid)
    try:
        for link in Path(f"/proc/{pid}/fd").iterdir():
            if not link.is_socket():
                continue
            copy = ctypes.CDLL(None).syscall(PIDFD_GETFD, process, int(link.name), 0)
            if copy < 0:
                pytest.skip("this machine does not let a process look at its child's sockets")
            with socket.socket(fileno=copy) as opened:
                yield opened
    finally:
        os.close(process)


def test_a_connection_ends_after_20_seconds_without_an_acknowledgement(cli, server, client):
    client.create_session("s", {"x": ng.Real(0, 1)})
    watch = cli.start("watch", "s", "--server", server.address)
    assert watch.stdout.readline()
    deadlines = [
        opened.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT)
        for opened in sockets_of(watch.pid)
        if opened.proto == socket.IPPROTO_TCP
    ]
    assert deadlines == [20_000]
