"""Who may call what, and how the token file is read."""

import asyncio
import json
import socket
import stat

import grpc
import natgrad as ng
import pytest
from natgrad.v1 import caller_pb2
from support.guarded_server import ADMIN, OPERATOR, READER, STRANGER, TOKENS, WORKER, bearer
from support.http_client import HttpClient
from support.raw_client import SERVICE, RawClient
from support.workers import PLANE, eventually

RANKED = [READER, WORKER, ADMIN]
# Each method's least token, and its route.
RULES = {
    "CreateSession": (WORKER, "POST /v1/sessions"),
    "ForkSession": (WORKER, "POST /v1/sessions/s:fork"),
    "GetSession": (READER, "GET /v1/sessions/s"),
    "ListSessions": (READER, "GET /v1/sessions"),
    "UpdateSession": (ADMIN, "PATCH /v1/sessions/s"),
    "DeleteSession": (ADMIN, "DELETE /v1/sessions/s"),
    "WatchSession": (READER, "GET /v1/sessions/s:watch"),
    "Ask": (WORKER, "POST /v1/sessions/s:ask"),
    "Tell": (WORKER, "POST /v1/sessions/s:tell"),
    "TellAndAsk": (WORKER, "POST /v1/sessions/s:tellAndAsk"),
    "ReportMeasurements": (WORKER, "POST /v1/sessions/s:reportMeasurements"),
    "RenewLeases": (WORKER, "POST /v1/sessions/s:renewLeases"),
    "ReleaseLeases": (WORKER, "POST /v1/sessions/s:releaseLeases"),
    "GetTrial": (READER, "GET /v1/sessions/s/trials/1"),
    "ListTrials": (READER, "GET /v1/sessions/s/trials"),
    "ExportTrials": (READER, "GET /v1/sessions/s/trials:export"),
    "ImportTrials": (WORKER, "POST /v1/sessions/s/trials:import"),
    "EnqueueTrials": (WORKER, "POST /v1/sessions/s/trials:enqueue"),
    "RetractTrials": (WORKER, "POST /v1/sessions/s/trials:retract"),
    "GetCurves": (READER, "GET /v1/sessions/s/curves"),
    "GetDistribution": (READER, "GET /v1/sessions/s/distribution"),
    "GetOverview": (READER, "GET /v1/sessions/s/overview"),
    "GetUncertainty": (READER, "GET /v1/sessions/s/uncertainty"),
    "GetFront": (READER, "GET /v1/sessions/s/front"),
    "GetImportance": (READER, "POST /v1/sessions/s/importance"),
    "GetCaller": (READER, "GET /v1/caller"),
    "GetReport": (READER, "GET /v1/sessions/s/report"),
    "Analyze": (READER, "POST /v1:analyze"),
    "Backup": (ADMIN, None),
}


def expected_refusal(token, least):
    if token not in RANKED:
        return "UNAUTHENTICATED"
    return "PERMISSION_DENIED" if RANKED.index(token) < RANKED.index(least) else None


def grpc_refusal(channel, name, token):
    metadata = [("authorization", f"Bearer {token}")] if token else []
    try:
        list(channel.unary_stream(f"/{SERVICE.full_name}/{name}")(b"", 30, metadata))
    except grpc.RpcError as error:
        if error.code().name in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
            return error.code().name
    return None


def test_a_caller_learns_its_project_and_role_but_no_token(guarded, start_server):
    guarded.start()
    gateway = HttpClient(guarded.http)
    callers = [
        gateway.send("GET", "/v1/caller", None, bearer(token)).json
        for token in (OPERATOR, WORKER, READER, STRANGER)
    ]
    assert callers == [
        {"project": "default", "role": "ROLE_ADMIN", "name": "token on line 1"},
        {"project": "red", "role": "ROLE_WORKER", "name": "token on line 3"},
        {"project": "red", "role": "ROLE_READER", "name": "token on line 4"},
        {"project": "blue", "role": "ROLE_ADMIN", "name": "token on line 5"},
    ]
    caller = RawClient(start_server(in_memory=True).address).GetCaller()
    assert caller == caller_pb2.Caller(project="default", role="ROLE_ADMIN")


def test_every_method_needs_its_role_on_both_transports(guarded):
    guarded.start()
    gateway = HttpClient(guarded.http)
    with RawClient(guarded.address).channel() as channel:
        for name in SERVICE.methods_by_name:
            least, route = RULES[name]
            for token in [None, "secret-but-wrong", ADMIN[:-1], *RANKED]:
                expected = expected_refusal(token, least)
                assert grpc_refusal(channel, name, token) == expected, (name, token)
                if route:
                    answer = gateway.send(*route.split(), None, bearer(token) if token else {})
                    refusal = {401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED"}.get(answer.status)
                    assert refusal == expected, (route, token)
                    assert b"secret" not in answer.body
    assert gateway.send("GET", "/v1/sessions").headers["WWW-Authenticate"] == "Bearer"
    assert gateway.send("GET", "/healthz").status == 200


def test_a_worker_runs_and_pauses_a_session_but_does_not_rule_it(guarded, caplog):
    guarded.start()
    with ng.connect(guarded.address, WORKER) as client:
        session = client.create_session("s", PLANE, max_evaluations=20)
        while not session.done:
            for trial in session.ask(8):
                session.tell(trial, 1 / trial.id)
        assert session.best().value == 1 / 20
        session.pause()
        for change in (session.resume, session.delete, lambda: session.set_budget(target=0)):
            with pytest.raises(ng.PermissionDeniedError, match="needs the role admin"):
                change()
        client.create_session("s", PLANE, max_evaluations=30)
        assert "keeps its 20 evaluations" in caplog.text
    for body, status in [({}, 200), ({"budget": {"maxEvaluations": 30}}, 403)]:
        request = "PATCH", "/v1/sessions/s", {"paused": True} | body, bearer(WORKER)
        assert HttpClient(guarded.http).send(*request).status == status


def test_a_worker_changes_labels_but_nothing_else_with_them(guarded):
    guarded.start()
    with ng.connect(guarded.address, WORKER) as client:
        client.create_session("s", PLANE)
    for query, body, status in [
        ("", {}, 200),
        ("?updateMask=labels.team", {}, 200),
        ("", {"budget": {"maxStall": 3}}, 403),
        ("?updateMask=labels,budget.maxStall", {}, 403),
        ("?updateMask=labels,paused", {}, 403),
    ]:
        request = "PATCH", f"/v1/sessions/s{query}", {"labels": {"team": "rf"}} | body
        assert HttpClient(guarded.http).send(*request, bearer(WORKER)).status == status


def test_projects_do_not_see_each_other_also_after_a_restart(guarded, tmp_path):
    guarded.data = tmp_path
    guarded.start()
    with ng.connect(guarded.address, ADMIN) as red, ng.connect(guarded.address, STRANGER) as blue:
        with pytest.raises(ng.NotFoundError) as before:
            blue.session("s")
        session = red.create_session("s", PLANE)
        session.tell(session.ask()[0], 1.0)
        with pytest.raises(ng.NotFoundError) as after:
            blue.session("s")
        assert str(after.value) == str(before.value)
        assert blue.sessions() == []
        namesake = blue.create_session("s", {"other": ng.Bits(3)})
        guarded.restart()
        assert namesake.trials() == []
        namesake.delete()
        assert session.best().value == 1.0
    with ng.connect(guarded.address, OPERATOR) as operator:
        assert operator.sessions() == []


def test_asyncio_sends_its_token(guarded):
    guarded.start()

    async def create(token):
        async with ng.connect_async(guarded.address, token) as client:
            await client.create_session("s", PLANE)

    asyncio.run(create(WORKER))
    with pytest.raises(ng.PermissionDeniedError, match="the token has reader"):
        asyncio.run(create(READER))
    with pytest.raises(ng.UnauthenticatedError, match="NATGRAD_TOKEN"):
        asyncio.run(create(None))


def test_a_revoked_token_ends_its_streams(guarded):
    guarded.start()
    with ng.connect(guarded.address, ADMIN) as admin, ng.connect(guarded.address, READER) as reader:
        admin.create_session("s", PLANE)
        watch = reader.session("s").watch()
        next(watch)
        connection = HttpClient(guarded.http).connect()
        connection.request("GET", "/v1/sessions/s:watch", headers=bearer(READER))
        lines = connection.getresponse()
        lines.readline()
        guarded.revoke(READER)
        with pytest.raises(ng.UnauthenticatedError, match="revoked"):
            list(watch)
        assert json.loads(lines.readlines()[-1])["error"]["status"] == "UNAUTHENTICATED"
        connection.close()


def test_the_file_is_followed_through_a_swap_of_links(guarded, tmp_path):
    for version in ("old", "new"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "tokens").write_text(f"secret-{version}")
        (tmp_path / f"to-{version}").symlink_to(version)
    guarded.tokens = tmp_path / "to-old/tokens"
    guarded.start()
    assert guarded.status_for("secret-old") == 200
    (tmp_path / "to-new").replace(tmp_path / "to-old")
    eventually(lambda: guarded.status_for("secret-new") == 200)
    assert guarded.status_for("secret-old") == 401


def test_a_broken_missing_or_emptied_file_never_opens_the_server(guarded):
    guarded.start()
    guarded.tokens.write_text("secret-new\nadmin secret-misplaced")
    eventually(lambda: "line 2" in guarded.log.read_text())
    guarded.tokens.unlink()
    eventually(lambda: "cannot be read" in guarded.log.read_text())
    assert [guarded.status_for(token) for token in (ADMIN, "secret-new", "")] == [200, 401, 401]
    guarded.tokens.write_text("")
    eventually(lambda: guarded.status_for(ADMIN) == 401)
    assert guarded.status_for("") == 401
    guarded.tokens.write_text(TOKENS)
    eventually(lambda: guarded.status_for(ADMIN) == 200)


def test_a_file_from_windows_is_read(guarded):
    text = f"\ufeff{READER}\tReader  red # Zoë\r\n\r\n  # a comment\r\n{ADMIN} ADMIN red\r\n"
    guarded.tokens.write_bytes(text.encode())
    guarded.start()
    with ng.connect(guarded.address, ADMIN) as admin, ng.connect(guarded.address, READER) as reader:
        admin.create_session("s", PLANE)
        with pytest.raises(ng.PermissionDeniedError):
            reader.session("s").delete()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# nothing yet\n", "holds no token"),
        (b"\r\nreader secret", "line 2: the second word must be reader, worker or admin"),
        (b"secret,reader,red", "line 1: the token has a comma"),
        (b"secret%41", "line 1: the token has a percent escape"),
        (b"secret reader red more", "line 1: has more than"),
        (b"secret reader ../red", "line 1: the project must be"),
        (b"secret reader\nsecret admin", "line 2: gives the token of line 1 another role"),
        (b"secret\xe9", "line 1: the token must be printable ASCII"),
        (b"secret" * 200, "line 1: the token is over the limit"),
        ("secret".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=range(10),
)
def test_a_bad_file_stops_the_start(guarded, content, cause):
    guarded.tokens.write_bytes(content)
    assert cause in guarded.refusal()


def test_a_token_is_made_once_for_its_owner_alone(guarded, tmp_path):
    guarded.tokens = tmp_path / "new/tokens"
    assert "cannot be read" in guarded.refusal()
    guarded.start("--make-token")
    token = guarded.tokens.read_text().strip()
    assert (len(token), stat.S_IMODE(guarded.tokens.stat().st_mode)) == (64, 0o600)
    guarded.restart()
    assert guarded.status_for(token) == 200
    assert f"cat {guarded.tokens}" in guarded.log.read_text()
    assert token not in guarded.log.read_text()


def test_a_stranger_is_refused_before_the_body(guarded):
    guarded.start()
    host, port = guarded.http.split(":")
    with socket.create_connection((host, int(port)), timeout=3) as connection:
        connection.sendall(b"POST /v1/sessions HTTP/1.1\r\nContent-Length: 50000000\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 401"
