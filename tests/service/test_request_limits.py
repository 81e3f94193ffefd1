"""What a request holds is checked on the wire, after its token and before anything is built."""

import json
import re
import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import grpc
import pytest
from support.guarded_server import ADMIN, bearer
from support.http_client import HttpClient
from support.wire import (
    API,
    HEALTH_CHECK,
    REFLECTION,
    call_with_bytes,
    field,
    nested,
    open_channel,
    send_until_answered,
)
from support.workers import eventually

LINE = {"parameters": [{"name": "x", "real": {"lower": -1, "upper": 1}}]}
IN_SESSION = field(1, b"s")
MEGABYTE = 2**20


@pytest.fixture
def server(start_server):
    server = start_server(in_memory=True, http=True)
    HttpClient(server.http)("POST", "/v1/sessions", {"id": "s", "spec": LINE})
    return server


def memory(server, kind="VmHWM"):
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(re.search(rf"{kind}:\s*(\d+)", status)[1]) * 1024


def in_spec(*numbers, content):
    return nested(1, 2, *numbers, content=content)


def entries(number, count):
    return b"".join(field(number, field(1, b"%d" % key)) for key in range(count))


TOO_MANY = {
    "results": ("Tell", field(2, b"") * 3_000_000),
    "measurements": ("ReportMeasurements", field(3, b"") * 10_001),
    "results[0].measurements": ("Tell", field(2, field(14, b"") * 10_001)),
    "leases": ("RenewLeases", field(2, b"") * 10_001),
    "trials": ("ImportTrials", field(2, b"") * 10_001),
    "designs": ("EnqueueTrials", field(2, b"") * 10_001),
    "designs[0].params": ("EnqueueTrials", field(2, entries(1, 10_001))),
    "trial_ids": ("RetractTrials", field(2, bytes(10_001))),
    "results[0].metrics": ("TellAndAsk", field(2, entries(4, 2_002))),
    "results[0].constraints": ("Tell", nested(2, 3, content=bytes(8 * 1_001))),
    "results[0].gradient": ("Tell", field(2, entries(8, 10_001))),
    "trials[0].params": ("ImportTrials", field(2, entries(1, 10_001))),
    'trials[0].params["x"].array.shape': (
        "ImportTrials",
        nested(2, 1, content=field(1, b"x") + nested(2, 6, 2, content=bytes(1_001))),
    ),
    "session.spec.parameters": ("CreateSession", in_spec(content=field(1, b"") * 10_001)),
    "session.spec.parameters[0].choice.options": (
        "CreateSession",
        in_spec(1, 4, content=field(1, b"") * 10_001),
    ),
    "session.spec.options.fields": ("CreateSession", in_spec(5, content=entries(1, 1_001))),
    "changes.bounds": ("ForkSession", field(4, field(3, b"") * 10_001)),
    "update_mask.paths": ("UpdateSession", field(2, field(1, b"") * 1_001)),
    "family.statistics": ("Analyze", field(8, field(2, b"") * 1_000_001)),
}


def test_every_list_and_map_is_counted_before_it_is_built(server):
    idle = memory(server)
    for path, (method, request) in TOO_MANY.items():
        status, message = call_with_bytes(server.address, API + method, request)
        assert status == "INVALID_ARGUMENT"
        assert message.startswith(f"{path}: has too many items; the limit is ")
    assert memory(server) - idle < 100 * MEGABYTE


def test_lists_that_are_each_within_their_limit_are_counted_together(server):
    request = field(2, field(4, b"") * 1_000) * 1_100
    status, message = call_with_bytes(server.address, API + "Tell", request)
    assert status == "RESOURCE_EXHAUSTED" and message.startswith("request: has more than 1100000")


def test_deep_nesting_is_refused(server):
    options = nested(1, 2, *[6, 1] * 200, content=b"")
    status, message = call_with_bytes(
        server.address, API + "CreateSession", in_spec(5, content=options)
    )
    assert status == "INVALID_ARGUMENT" and message.startswith("request: is nested more than")
    body = b'{"spec": {"options": {"a": %s}}}' % (b"[" * 20_000 + b"]" * 20_000)
    answer = HttpClient(server.http).send("POST", "/v1/sessions", body)
    assert answer.error["message"] == "body: is nested more than 20 levels deep"


@pytest.mark.parametrize(
    ("method", "request_bytes", "message"),
    [
        ("Ask", IN_SESSION + field(99, 1), "request: has field number 99, which this server"),
        (
            "CreateSession",
            in_spec(content=field(1, b"") + nested(1, 2, content=field(77, b"new"))),
            "session.spec.parameters[1].real: has field number 77, which this server",
        ),
        ("CreateSession", in_spec(content=field(8, 9)), "session.spec.schedule: is 9, which"),
        ("Tell", IN_SESSION + field(2, field(2, 5)), "results[0].value: is not encoded as a"),
        ("Tell", IN_SESSION + field(2, b"\x08\x01")[:-1], "results[0]: is damaged or cut short"),
        ("GetSession", field(1, b"\xff"), "request: is damaged, or has text that is not UTF-8"),
    ],
)
def test_what_the_server_cannot_honour_is_refused_by_name(server, method, request_bytes, message):
    status, said = call_with_bytes(server.address, API + method, request_bytes)
    assert status == "INVALID_ARGUMENT" and said.startswith(message)


def test_an_unknown_enum_number_is_refused_over_http_too(server):
    session = {"id": "t", "spec": LINE | {"schedule": 9}}
    answer = HttpClient(server.http).send("POST", "/v1/sessions", session)
    assert answer.status == 400 and answer.error["message"].startswith("spec.schedule: is 9, which")


def test_the_token_is_checked_before_a_request_is_read(guarded):
    guarded.start()
    idle = memory(guarded)
    request = field(2, b"") * (30 * MEGABYTE)
    assert call_with_bytes(guarded.address, API + "Tell", request)[0] == "UNAUTHENTICATED"
    head = b"POST /v1/sessions HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(request)
    assert send_until_answered(guarded.http, [head]) == 401
    assert memory(guarded) - idle < 20 * MEGABYTE
    assert HttpClient(guarded.http).send("GET", "/v1/sessions", None, bearer(ADMIN)).status == 200


@pytest.mark.parametrize("path", [API + "Tell", HEALTH_CHECK, REFLECTION])
def test_a_message_far_past_the_limit_is_not_buffered_whole(server, path):
    idle = memory(server)
    assert call_with_bytes(server.address, path, bytes(200 * MEGABYTE))[0] == "RESOURCE_EXHAUSTED"
    assert memory(server) - idle < 150 * MEGABYTE


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_a_compressed_message_is_read_up_to_the_limit(server, compression):
    ask = IN_SESSION + field(3, b"w" * 200)
    assert call_with_bytes(server.address, API + "Ask", ask, compression=compression) == ("OK", "")
    status, message = call_with_bytes(
        server.address, API + "Ask", field(3, bytes(65 * MEGABYTE)), compression=compression
    )
    assert status == "RESOURCE_EXHAUSTED" and message.startswith("request: is over the limit")


def test_large_requests_do_not_add_up(server):
    idle = memory(server)
    request = field(2, b"") * (25 * MEGABYTE)
    body = b'{"worker": "%s"}' % (b"w" * 50 * MEGABYTE)
    gateway = HttpClient(server.http)
    with ThreadPoolExecutor(12) as pool:
        calls = [
            pool.submit(call_with_bytes, server.address, API + "Tell", request) for _ in "123456"
        ]
        posts = [pool.submit(gateway.send, "POST", "/v1/sessions/s:ask", body) for _ in "123456"]
        assert gateway("POST", "/v1/sessions/s:ask")["trials"]
    assert {call.result()[0] for call in calls} <= {"INVALID_ARGUMENT", "UNAVAILABLE"}
    assert {post.result().status for post in posts} <= {400, 503}
    assert memory(server) - idle < 300 * MEGABYTE


def test_large_requests_that_are_sent_again_all_get_their_turn(server):
    request = IN_SESSION + field(3, b"w" * 40 * MEGABYTE)

    def answer():
        status, message = call_with_bytes(server.address, API + "Ask", request)
        return status != "UNAVAILABLE" and message

    with ThreadPoolExecutor(3) as pool:
        for message in pool.map(eventually, [answer] * 3):
            assert message.startswith("worker: has")


def test_calls_that_send_no_message_give_way(server):
    released = threading.Event()

    def silence():
        released.wait()
        yield from ()

    with open_channel(server.address) as channel:
        try:
            calls = [channel.stream_unary(HEALTH_CHECK).future(silence()) for _ in range(300)]
            eventually(lambda: sum(call.done() for call in calls) >= 300 - 256)
            assert {call.code() for call in calls if call.done()} == {grpc.StatusCode.UNAVAILABLE}
            assert call_with_bytes(server.address, HEALTH_CHECK, b"") == ("OK", "")
        finally:
            released.set()


def test_running_out_of_memory_fails_the_call_alone(server):
    gateway = HttpClient(server.http)
    _, hard = resource.prlimit(server.pid, resource.RLIMIT_AS)
    with closing(gateway.connect()) as connection:
        resource.prlimit(
            server.pid, resource.RLIMIT_AS, (memory(server, "VmSize") + 30 * MEGABYTE, hard)
        )
        connection.request("POST", "/v1/sessions/s:ask", b"{" + b" " * 20 * MEGABYTE + b"}")
        error = json.load(connection.getresponse())["error"]
    assert (error["status"], error["message"]) == ("UNAVAILABLE", "the server is out of memory")
    resource.prlimit(server.pid, resource.RLIMIT_AS, (hard, hard))
    assert gateway("POST", "/v1/sessions/s:ask")["trials"]
