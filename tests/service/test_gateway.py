"""The API over HTTP."""

import gzip
import json
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import grpc
import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from natgrad.v1 import session_pb2
from support.http_client import HttpClient
from support.raw_client import SERVICE

MANUAL = Path(__file__).parents[2] / "docs/reference/http.md"
LINE = {"parameters": [{"name": "x", "real": {"lower": -1, "upper": 1}}], "seed": 1}
S = "/v1/sessions/s"


@pytest.fixture
def server(start_server):
    return start_server(http=True)


@pytest.fixture
def gateway(server):
    return HttpClient(server.http)


@pytest.fixture
def session(gateway):
    return gateway("POST", "/v1/sessions", {"id": "s", "spec": LINE})


def work(gateway, path=S):
    """Tells and asks until the session stops, and returns the ids that it evaluated."""
    ids, results = [], []
    while True:
        answer = gateway("POST", f"{path}:tellAndAsk", {"results": results})
        if not answer["trials"] and "retryDelay" not in answer:
            return ids
        results = [
            {"trialId": trial["id"], "value": (trial["params"]["x"]["real"] - 0.3) ** 2}
            for trial in answer["trials"]
        ]
        ids += [int(result["trialId"]) for result in results]


def test_the_manual_has_a_working_route_for_every_method(gateway, session):
    routes = re.findall(r"^\| `(\w+)` \| `(\w+) (/v1\S*)`", MANUAL.read_text(), re.MULTILINE)
    assert {name for name, _, _ in routes} == set(SERVICE.methods_by_name)
    for _, method, path in routes:
        answer = gateway.send(method, path.replace("ID", "absent").replace("N", "1"))
        assert answer.status in (200, 400, 404), (method, path)
        assert b"is not a route" not in answer.body, (method, path)


def test_the_manuals_commands_run(server):
    script = re.search(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    script = script.replace("127.0.0.1:7071", server.http)
    ran = subprocess.run(["sh", "-e"], input=script, capture_output=True, text=True, timeout=30)
    assert json.loads(ran.stdout.splitlines()[-1])["bestTrial"]["value"] == 0.25


def test_many_workers_meet_the_budget_exactly(gateway, raw):
    gateway("POST", "/v1/sessions", {"id": "s", "spec": LINE, "budget": {"maxEvaluations": 200}})
    with ThreadPoolExecutor(24) as pool:
        shares = list(pool.map(work, [gateway] * 24))
    assert sorted(trial for share in shares for trial in share) == list(range(1, 201))
    over_http = ParseDict(gateway("GET", S), session_pb2.Session())
    assert over_http == raw.GetSession(session_id="s")
    assert over_http.best_trial.value < 1e-4


def test_leases_imports_pages_and_deletion(gateway, session):
    asked = gateway("POST", f"{S}:ask", {"count": 2, "worker": "w", "requestId": "a"})
    assert gateway("POST", f"{S}:ask", {"count": 2, "worker": "w", "request_id": "a"}) == asked
    renewed = gateway("POST", f"{S}:renewLeases", {"leases": [{"trialId": 1}]})
    assert renewed["lostTrialIds"] == []
    assert gateway("POST", f"{S}:releaseLeases?worker=w")["trialIds"] == ["1", "2"]
    known = {"params": {"x": {"real": 0.5}}, "result": {"value": 7}}
    gateway("POST", f"{S}/trials:import", {"trials": [known]})
    assert gateway("GET", f"{S}/trials/3")["value"] == 7
    queued = f"{S}/trials?pageSize=1&filter={quote('state = queued')}"
    first = gateway("GET", queued)
    second = gateway("GET", f"{queued}&page_token={quote(first['nextPageToken'])}")
    assert [page["trials"][0]["id"] for page in (first, second)] == ["1", "2"]
    assert gateway("DELETE", S) == gateway("DELETE", f"{S}?allowMissing=true") == {}
    assert gateway("GET", "/v1/sessions")["sessions"] == []


def test_an_update_sets_and_clears(gateway, session):
    updated = gateway("PATCH", S, {"paused": True, "budget": {"maxEvaluations": 9, "target": 1}})
    assert updated["progress"]["state"] == "SESSION_STATE_PAUSED"
    cleared = gateway("PATCH", f"{S}?updateMask=paused,budget.maxEvaluations")
    assert not cleared["paused"] and cleared["budget"] == {"target": 1}


def test_distribution_and_analysis_equal_those_of_grpc(gateway, raw, session):
    for answer, expected in [
        (gateway("GET", f"{S}/distribution"), raw.GetDistribution(session_id="s")),
        (gateway("POST", "/v1:analyze", {"polynomial": "a b"}), raw.Analyze(polynomial="a b")),
    ]:
        assert MessageToDict(expected) and ParseDict(answer, type(expected)()) == expected


@pytest.mark.parametrize(
    "value", [0.1 + 0.2, 5e-324, -1.7976931348623157e308, 2**63 + 2048, 10**25]
)
def test_numbers_travel_exactly(gateway, session, value):
    gateway("POST", f"{S}:ask")
    gateway("POST", f"{S}:tell", {"results": [{"trialId": 1, "value": value}]})
    assert gateway("GET", f"{S}/trials/1")["value"] == float(value)


def test_nan_is_a_failure_and_the_reply_says_so(gateway, session):
    gateway("POST", f"{S}:ask")
    told = gateway("POST", f"{S}:tell", {"results": [{"trialId": 1, "value": "NaN"}]})
    (acknowledgement,) = told["acknowledgements"]
    assert acknowledgement["state"] == "TRIAL_STATE_FAILED" and "nan" in acknowledgement["note"]


@pytest.mark.parametrize("name", ["a/b?c#d%2F+ e", "x:ask", "μ <b>'\"", "a/trials"])
def test_an_id_may_hold_any_character(gateway, name):
    gateway("POST", "/v1/sessions", {"id": name, "spec": LINE, "budget": {"maxEvaluations": 2}})
    path = f"/v1/sessions/{quote(name, safe='')}"
    assert work(gateway, path) == [1, 2]
    assert gateway("GET", path)["id"] == name


def test_a_colon_that_starts_no_verb_needs_no_escape(gateway):
    gateway("POST", "/v1/sessions", {"id": "12:30", "spec": LINE})
    assert gateway("GET", "/v1/sessions/12:30")["id"] == "12:30"
    assert gateway("POST", "/v1/sessions/12:30:ask")["trials"]


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b'\xef\xbb\xbf{\r\n"count": 2\r\n}\r\n', {}),
        (
            b'{"count": 2' + b" " * 9000 + b"}",
            {"Content-Type": "application/x-www-form-urlencoded"},
        ),
        (gzip.compress(b'{"count": 2}'), {"Content-Encoding": "gzip"}),
        ((b'{"count"', b": 2}"), {}),
    ],
    ids=["windows", "curl", "gzip", "chunked"],
)
def test_a_body_as_programs_send_it(gateway, session, body, headers):
    assert len(gateway.send("POST", f"{S}:ask", body, headers).json["trials"]) == 2


def test_one_item_stands_for_a_list_as_matlab_and_r_write_it(gateway):
    vector = {"name": "x", "vector": {"size": 2, "lower": -1, "upper": 1}}
    gateway("POST", "/v1/sessions", {"id": "s", "spec": {"parameters": vector}})
    gateway("POST", f"{S}:ask")
    gateway("POST", f"{S}:tell", {"results": {"trialId": 1, "value": 1, "constraints": -2}})
    assert gateway("GET", f"{S}/trials/1")["constraints"] == [-2]


@pytest.mark.parametrize(
    ("method", "path", "fields", "status"),
    [
        ("Ask", f"{S}:ask", {"count": -1}, 400),
        ("Tell", f"{S}:tell", {"results": [{"trial_id": 9, "value": 1}]}, 404),
        ("Tell", f"{S}:tell", {"results": [{"trial_id": 1, "value": 2}]}, 409),
        ("Analyze", f"{S}:analyze", {}, 400),
    ],
)
def test_errors_are_those_of_grpc(gateway, raw, session, method, path, fields, status):
    raw.Ask(session_id="s")
    raw.Tell(session_id="s", results=[{"trial_id": 1, "value": 1}])
    with pytest.raises(grpc.RpcError) as expected:
        getattr(raw, method)(session_id="s", **fields)
    answer = gateway.send("POST", path, fields)
    assert answer.status == answer.error["code"] == status
    assert answer.error["status"] == expected.value.code().name
    (violation,) = answer.error["details"][0]["fieldViolations"]
    assert answer.error["message"] == expected.value.details()
    assert answer.error["message"] == "{field}: {description}".format(**violation)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "message"),
    [
        ("POST", f"{S}:ask", {"cont": 1}, 400, "cont: is not a field"),
        ("POST", f"{S}:tell", {"results": [{"valu": 1}]}, 400, "results[0].valu: is not a field"),
        ("POST", f"{S}:tell", {"results": [{"value": "x"}]}, 400, 'results[0].value: is "x";'),
        ("POST", f"{S}:ask", {"count": 1.5}, 400, "count: is 1.5; it must be a whole number"),
        ("POST", f"{S}:ask", {"sessionId": "t"}, 400, "session_id: differs"),
        ("POST", f"{S}:ask", {"count": 2**31}, 400, "count: is 2147483648; it must be a whole"),
        ("POST", f"{S}:ask", {"requestId": []}, 400, "request_id: is []; it must be a string"),
        (
            "POST",
            f"{S}:tell",
            {"results": [{}, {"metrics": {"gain": "high"}}]},
            400,
            'results[1].metrics["gain"]: is "high"; it must be a number',
        ),
        (
            "POST",
            f"{S}:tell",
            {"results": [{"failure": "a", "interruption": "b"}]},
            400,
            "results[0].interruption: cannot be given together with failure",
        ),
        ("PATCH", S, {"budget": {"maxDuration": 5}}, 400, "budget.max_duration: is 5; it must be"),
        ("PATCH", S, {"spec": {"schedule": "x"}}, 400, 'spec.schedule: is "x"; it must be one of'),
        ("POST", f"{S}:ask", b'{"count": ', 400, "body: is not JSON"),
        ("POST", f"{S}:ask", b'{"worker": "\xff"}', 400, "body: is not JSON"),
        ("POST", f"{S}:ask", b"count=1", 400, "body: must be a JSON object"),
        ("POST", f"{S}:tell", b'{"results":' + b"[" * 100_000, 400, ""),
        ("POST", "/v1/sessions", b'{"spec":{"options":' + b'{"a":' * 100_000, 400, "body:"),
        ("POST", f"{S}:tell?results=1", None, 400, "results: belongs in the body"),
        ("GET", f"{S}/trials?pageSize=many", None, 400, 'page_size: is "many"'),
        ("GET", f"{S}/trials?limit=5", None, 400, "limit: is not a field"),
        ("GET", f"{S}/trials/first", None, 400, 'trial_id: is "first"'),
        ("GET", "/v1/sessions/%FF", None, 400, "session_id: must be UTF-8"),
        ("GET", "/v1/sessions/absent:watch", None, 404, "session_id:"),
        ("GET", f"{S}:ask", None, 405, f"{S}:ask takes only POST"),
        ("PUT", S, {}, 405, f"{S} takes only GET, PATCH, DELETE"),
        ("GET", "/v2/sessions", None, 404, "/v2/sessions is not a route"),
        ("GET", "/v1/" + "a" * 9000, None, 414, "the URL is over"),
    ],
    ids=lambda given: str(given)[:30],
)
def test_a_bad_request_says_why_and_changes_nothing(
    gateway, session, method, path, body, status, message
):
    answer = gateway.send(method, path, body)
    assert answer.status == status and answer.error["message"].startswith(message)
    assert gateway("GET", S) == session


def test_a_body_past_the_limit_is_refused_unread(gateway, session):
    declared = gateway.send("POST", f"{S}:ask", b"", {"Content-Length": str(2**40)})
    packed = gzip.compress(b" " * (65 << 20), compresslevel=9)
    inflated = gateway.send("POST", f"{S}:ask", packed, {"Content-Encoding": "gzip"})
    assert declared.error["status"] == inflated.error["status"] == "RESOURCE_EXHAUSTED"


@pytest.mark.parametrize("part", ["99999-999999", "0-3,5-9", "0-3,9-5"])
def test_a_range_is_ignored_or_refused_whole(gateway, session, part):
    for path in (S, "/v1/sessions/absent"):
        answer = gateway.send("GET", path, headers={"Range": f"bytes={part}"})
        assert answer.json == session if answer.status == 200 else answer.error["message"]


def test_a_duration_that_json_cannot_hold_is_refused(raw):
    budget = {"max_duration": {"seconds": 5, "nanos": -1}}
    with pytest.raises(grpc.RpcError, match=r"max_duration\.nanos"):
        raw.CreateSession(session={"id": "s", "spec": LINE, "budget": budget})


def test_a_refusal_ends_the_connection(server):
    with socket.create_connection(server.http.split(":"), timeout=1.5) as connection:
        connection.sendall(b"POST /v1/sessions HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n")
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 429")


def test_a_watch_is_a_line_for_each_message(gateway, session):
    watcher = gateway.connect()
    watcher.request("GET", f"{S}:watch")
    lines = watcher.getresponse()
    assert json.loads(lines.readline())["trials"] == []
    gateway("PATCH", S, {"budget": {"maxEvaluations": 5}})
    work(gateway)
    messages = [json.loads(line) for line in lines]
    assert [trial["id"] for message in messages for trial in message["trials"]] == list("12345")
    assert messages[-1]["progress"]["state"] == "SESSION_STATE_STOPPED"


def test_watchers_hold_up_no_call_and_hear_of_a_shutdown(server, gateway, session):
    watchers = [gateway.connect() for _ in range(40)]
    for watcher in watchers:
        watcher.request("GET", f"{S}:watch")
    streams = [watcher.getresponse() for watcher in watchers]
    assert gateway("POST", f"{S}:ask")["trials"]
    assert server.stop() == 0
    for stream in streams:
        assert json.loads(stream.read().splitlines()[-1])["error"]["status"] == "UNAVAILABLE"
