"""The limits and deadlines of an HTTP connection, on bare sockets."""

import itertools
import resource
from contextlib import ExitStack

import pytest
from support.http_client import HttpClient
from support.wire import connect, has_input, send_until_answered, status_of
from support.workers import eventually

LIVEZ = b"GET /livez HTTP/1.1\r\n"
POST = b"POST /v1:analyze HTTP/1.1\r\n"
CHUNKED = POST + b"Transfer-Encoding: chunked\r\n\r\n"
POLYNOMIAL = b'{"polynomial": "a b"}'


@pytest.fixture
def server(start_server):
    return start_server(in_memory=True, http=True)


@pytest.fixture
def open_connections(server):
    """Opens connections that have sent the start of a request, and keeps them open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    with ExitStack() as stack:

        def open_connections(count, start):
            connections = []
            for _ in range(count):
                connections.append(stack.enter_context(connect(server.http)))
                connections[-1].sendall(start)
            return connections

        yield open_connections
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


@pytest.mark.parametrize(
    ("start", "filler", "status"),
    [
        (b"GET /", b"a", 414),
        (LIVEZ + b"X: ", b"a", 431),
        (LIVEZ, b"X: a\r\n", 431),
        (CHUNKED, b"1000\r\n" + b" " * 0x1000 + b"\r\n", 429),
        (CHUNKED + b"1;", b"a", 400),
        (CHUNKED + b"0\r\n", b"X: a\r\n", 400),
    ],
    ids=["url", "header", "headers", "chunks", "chunk extension", "trailers"],
)
def test_a_part_without_end_is_refused(server, start, filler, status):
    megabyte = filler * (2**20 // len(filler))
    assert send_until_answered(server.http, [start, *itertools.repeat(megabyte, 100)]) == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (b"Cookie: " + b"a" * 8000 + b"\r\n", 200),
        (b"Cookie: " + b"a" * 8200 + b"\r\n", 431),
        (b"X: a\r\n" * 100, 200),
        (b"X: a\r\n" * 101, 431),
        (b"Content-Length: many\r\n", 400),
    ],
    ids=["long", "too long", "many", "too many", "bad length"],
)
def test_the_limits_of_headers(server, headers, status):
    assert send_until_answered(server.http, [LIVEZ + headers + b"\r\n"]) == status


def test_requests_follow_each_other_on_a_connection(server):
    analyze = POST + b"Content-Length: %d\r\n\r\n%s" % (len(POLYNOMIAL), POLYNOMIAL)
    with connect(server.http) as connection, connection.makefile("rb") as answers:
        connection.sendall(analyze + b"HEAD / HTTP/1.1\r\n\r\n" + b"GET /livez HTTP/1.0\r\n\r\n")
        text = answers.read()
    assert text.count(b"HTTP/1.1 200 OK\r\n") == 3
    assert b"<html" not in text and text.endswith(b"\r\n\r\nok\n")


def test_a_client_that_waits_for_leave_to_send_its_body_gets_it(server):
    with connect(server.http) as connection:
        length = b"Content-Length: %d\r\n\r\n" % len(POLYNOMIAL)
        connection.sendall(POST + b"Expect: 100-continue\r\n" + length)
        assert status_of(connection) == 100
        connection.sendall(POLYNOMIAL)
        assert status_of(connection) == 200


def test_slow_clients_block_neither_health_checks_nor_calls_nor_a_shutdown(
    server, open_connections
):
    slow_bodies = open_connections(300, POST + b"Content-Length: 100\r\n\r\n{")
    assert status_of(slow_bodies[0]) == 503
    slow_heads = open_connections(4_000, LIVEZ + b"X: ")
    gateway = HttpClient(server.http)
    assert gateway.send("GET", "/livez").status == 200
    assert gateway.send("POST", "/v1:analyze", POLYNOMIAL).status == 200
    assert server.stop() == 0
    assert status_of(slow_bodies[-1]) == status_of(slow_heads[-1]) == 503


def test_bytes_that_drip_do_not_put_off_the_deadline(open_connections):
    (connection,) = open_connections(1, LIVEZ + b"X: ")

    def answered():
        if has_input(connection):
            return True
        connection.sendall(b"a")
        return False

    eventually(answered)
    assert status_of(connection) == 408
