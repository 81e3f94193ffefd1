"""Without tokens, a server admits only its own user. These tests act as several users."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import natgrad as ng
import pytest
from support.http_client import HttpClient
from support.wire import API, HEALTH_CHECK, REFLECTION, call_with_bytes, connect, field

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")

ROOT, OWNER, OTHER = 0, 65_533, 65_534
LIST_SERVICES = field(7, b"")
SESSION = {"id": "s", "spec": {"parameters": [{"name": "x", "real": {"lower": 0, "upper": 1}}]}}


@contextmanager
def acting_as(user):
    """The sockets that any thread opens meanwhile belong to that user."""
    "a host".encode("idna")  # Python imports this codec at its first connection, as that user.
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(ROOT)


@pytest.fixture
def start_as(natgrad_binary):
    """Starts natgrad as a user who may have no way to its folder, through an open descriptor."""
    with ExitStack() as stack:
        binary = stack.enter_context(natgrad_binary.open("rb")).fileno()

        def start_as(user, *arguments):
            process = subprocess.Popen(
                [f"/proc/self/fd/{binary}", *arguments],
                user=user,
                pass_fds=[binary],
                cwd="/",
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start_as


@pytest.fixture
def serve(start_as):
    def serve(*flags, host="127.0.0.1"):
        addresses = "--listen", f"{host}:0", "--http", f"{host}:0"
        server = start_as(OWNER, "serve", "--in-memory", "--json", *addresses, *flags)
        said = json.loads(server.stdout.readline())
        server.address, server.http = said["address"], said["dashboard"].split("/")[2]
        return server

    return serve


def skip_without_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "localhost"])
def test_another_user_gets_nothing_but_health(serve, host):
    if host == "[::1]":
        skip_without_ipv6()
    server = serve(host=host)
    gateway = HttpClient(server.http)
    calls = [(API + "ListSessions", b""), (REFLECTION, LIST_SERVICES)]
    paths = ["/v1/sessions", "/metrics", "/v1:backup", "/"]
    for user in (ROOT, OWNER):
        with acting_as(user):
            assert {call_with_bytes(server.address, *call)[0] for call in calls} == {"OK"}
            assert {gateway.send("GET", path).status for path in paths} == {200}
    with acting_as(OTHER):
        for call in [*calls, (API + "WatchSession", b""), (API + "Backup", b"")]:
            status, message = call_with_bytes(server.address, *call)
            assert status == "PERMISSION_DENIED" and "--token-file FILE --make-token" in message
        for path in paths:
            answer = gateway.send("GET", path)
            assert answer.status == 403 and answer.error["message"] == message
        assert call_with_bytes(server.address, HEALTH_CHECK, b"") == ("OK", "")
        assert gateway.send("GET", "/readyz").status == 200


def test_a_socket_that_was_closed_does_not_pass_for_roots(serve):
    server = serve()
    body = json.dumps(SESSION).encode()
    server.send_signal(signal.SIGSTOP)
    with acting_as(OTHER), connect(server.http) as connection:
        connection.sendall(b"POST /v1/sessions HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(body))
        connection.sendall(body)
    server.send_signal(signal.SIGCONT)
    gateway = HttpClient(server.http)
    assert gateway("GET", "/v1/sessions")["sessions"] == []
    assert b"CreateSession" not in gateway.send("GET", "/metrics").body


def test_allow_anonymous_admits_other_users(serve, start_as):
    server = serve("--allow-anonymous")
    assert start_as(OTHER, "list", "--server", server.address).wait(30) == 0
    with acting_as(OTHER):
        assert HttpClient(server.http)("POST", "/v1/sessions", SESSION)["id"] == "s"


def test_python_does_not_stumble_into_another_users_server(serve, monkeypatch):
    server = serve("--allow-anonymous")
    monkeypatch.setattr("natgrad.async_client.DEFAULT_ADDRESS", server.address)
    for name in ("NATGRAD_SERVER", "NATGRAD_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(ng.PermissionDeniedError, match="belongs to another user"):
        ng.connect()
    for arguments in ({"address": server.address}, {"token": "shared"}):
        ng.connect(**arguments).close()
    with acting_as(OWNER):
        ng.connect().close()


# Runs in a network of its own, where the default port is free. It prints the exit code of
# `natgrad list` for each user, without and with an address.
ON_THE_DEFAULT_PORT = f"""
import fcntl, os, socket, struct, subprocess, sys
SET_FLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
binary = os.open(sys.argv[1], os.O_RDONLY)
def start(user, *arguments):
    command = [f"/proc/self/fd/{{binary}}", *arguments]
    return subprocess.Popen(command, user=user, pass_fds=[binary], cwd="/", stdout=subprocess.PIPE)
server = start({OWNER}, "serve", "--in-memory", "--allow-anonymous")
try:
    server.stdout.readline()
    for user in ({OWNER}, {OTHER}):
        for flags in ([], ["--server", "127.0.0.1:7070"]):
            print(start(user, "list", *flags).wait(30))
finally:
    server.kill()
"""


def test_a_command_does_not_stumble_into_another_users_server(natgrad_binary):
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine allows no network namespace")
    command = ["unshare", "--net", sys.executable, "-c", ON_THE_DEFAULT_PORT, natgrad_binary]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ran.stdout.split() == ["0", "0", "8", "0"], ran.stderr
    assert "belongs to another user" in ran.stderr
