"""ExportTrials on both transports: the bytes of the file, its limits, and streams that break."""

import csv
import http.client
import io
import math
import re
import signal
import socket
from urllib.parse import quote, unquote

import grpc
import natgrad as ng
import pytest
from natgrad.v1 import export_pb2
from support.guarded_server import ADMIN, OPERATOR, READER, STRANGER, bearer
from support.http_client import HttpClient
from support.raw_client import SERVICE, RawClient
from support.workers import PLANE, eventually

PATH = "/v1/sessions/s/trials:export"


@pytest.fixture
def server(start_server):
    return start_server(http=True)


def wide_session(client):
    """Its export has 30 MB, more than sockets hold, so the server must wait for its reader."""
    session = client.create_session("s", {"x": ng.Bits(100_000)}, "random")
    return session, session.ask(150)


def begin_download(server, headers=None, query=""):
    connection = HttpClient(server.http).connect()
    connection.request("GET", PATH + query, headers=headers or {})
    return connection.getresponse()


def test_the_bytes_of_both_formats(server, client):
    space = {"=r": ng.Real(0, 1), "kind": ng.Choice(["1", None]), "m": ng.Spd(2), "s": ng.Spins(2)}
    session = client.create_session("s", space, "random", seed=1)
    gateway = HttpClient(server.http)

    def text(query):
        body = gateway.send("GET", PATH + query).body.decode()
        return re.sub(r"\d{4}-[\d-]+T[\d:.]+Z", "TIME", body)

    last = "reason,worker,attempt,seed,imported,start_time,end_time,failure_kind"
    assert text("") == f"id,state,value,feasible,{last}\n"
    assert text("?format=jsonl") == ""

    point = {"=r": 1e-7, "kind": "1", "m": [[2, 0], [0, 0.5]], "s": [1, -1]}
    metrics = {"a": math.nan, "a b": -math.inf}
    session.import_trials([ng.Result(point, residuals=[3, -4], metrics=metrics)])
    session.import_trials([ng.Result(point | {"kind": None}, failure='=<é>\n"')])
    assert text("?format=csv") == (
        "id,state,value,feasible,params.=r,params.kind,params.m[0][0],params.m[0][1],"
        "params.m[1][0],params.m[1][1],params.s[0],params.s[1],metrics.a,metrics.a b,"
        f"metrics.value,{last},residuals[0],residuals[1]\n"
        "1,completed,25,true,1e-07,'1,2,0,0,0.5,1,-1,NaN,'-Infinity,25,,,0,0,true,,TIME,,3,-4\n"
        '2,failed,,false,1e-07,null,2,0,0,0.5,1,-1,,,,"\'=<é>\n""",,0,0,true,,TIME,reported,,\n'
    )
    rest = '"worker":"","attempt":0,"seed":0,"imported":true,"start_time":null,"end_time":"TIME"'
    assert text("?format=EXPORT_FORMAT_JSONL") == (
        '{"id":1,"state":"completed","value":25,"feasible":true,'
        '"params":{"=r":1e-07,"kind":"1","m":[[2,0],[0,0.5]],"s":[1,-1]},'
        '"metrics":{"a b":"-Infinity","a":"NaN","value":25},"constraints":[],"gradient":{},'
        f'"reason":"",{rest},"failure_kind":null,"residuals":[3,-4]}}\n'
        '{"id":2,"state":"failed","value":null,"feasible":false,'
        '"params":{"=r":1e-07,"kind":null,"m":[[2,0],[0,0.5]],"s":[1,-1]},'
        '"metrics":{},"constraints":[],"gradient":{},'
        f'"reason":"=\\u003cé\\u003e\\n\\"",{rest},"failure_kind":"reported"}}\n'
    )


@pytest.mark.parametrize("store", ["sqlite", "memory", "postgres"])
def test_a_file_shows_one_moment_of_a_session_that_is_still_served(start_server, store, request):
    url = request.getfixturevalue("postgres").new_database() if store == "postgres" else None
    server = start_server(in_memory=store == "memory", http=True, postgres=url)
    with ng.connect(server.address) as client:
        session, trials = wide_session(client)
        session.tell_many((trial, -trial.id) for trial in trials[:100])
        queries = ["", "?orderBy=value"]
        expected = [begin_download(server, query=query).read() for query in queries]
        downloads = [begin_download(server, query=query) for query in queries]

        session.tell_many(ng.Result(trial, -999, metrics={"new": 1}) for trial in trials[100:])
        session.ask(5)
        session.delete()
    assert [download.read() for download in downloads] == expected
    ids = [int(line.partition(b",")[0]) for line in expected[1].splitlines()[1:]]
    assert ids == [*range(100, 0, -1), *range(101, 151)]


def test_the_trials_are_those_that_a_list_gives(server, client):
    session = client.create_session("s", PLANE, "random")
    trials = session.ask(2500)
    session.tell_many(
        ng.Result(trial, trial.id % 7, [trial.id % 3 - 1], {f"m{trial.id % 2}": trial.id % 11})
        for trial in trials[:2400]
    )

    def rows(query):
        body = HttpClient(server.http).send("GET", f"{PATH}?{quote(query, safe='=&')}").body
        return list(csv.DictReader(io.StringIO(body.decode())))

    for order in "id", "id desc", "value desc", "best", "metrics.m1", "params.x[1]":
        for condition in "", "feasible = true AND value < 5":
            listed = [str(trial.id) for trial in session.trials(condition, order_by=order)]
            query = f"orderBy={order}&filter={condition}"
            assert [row["id"] for row in rows(query)] == listed
            assert [row["id"] for row in rows(query + "&limit=1001")] == listed[:1001]
    assert rows("limit=0") == []
    (first,) = rows("orderBy=metrics.m1&limit=1")
    assert "metrics.m1" in first and "metrics.m0" not in first


@pytest.mark.parametrize(
    ("query", "status", "message"),
    [
        ("format=xml", 400, 'format: is "xml"; it must be csv or jsonl'),
        ("filter=colour%3D1", 400, "filter: "),
        ("orderBy=params.y", 400, "order_by: "),
        ("limit=-1", 400, "limit: must not be negative"),
        ("describeColumns=true", 400, "describe_columns: "),
        ("sessionUid=other", 404, "session_uid: "),
    ],
)
def test_a_bad_request_is_refused_before_any_byte(server, client, query, status, message):
    client.create_session("s", PLANE)
    answer = HttpClient(server.http).send("GET", f"{PATH}?{query}")
    assert answer.status == status
    assert answer.error["message"].startswith(message)
    assert "Content-Disposition" not in answer.headers


def test_a_name_stays_text_in_the_header(server, client):
    name = '../é"; filename=x.sh %0d%0a'
    client.create_session(name, PLANE)
    path = f"/v1/sessions/{quote(name, safe='')}/trials:export"
    headers = HttpClient(server.http).send("GET", path).headers
    form = r"attachment; filename=\"(\w[\w.-]*)\"; filename\*=UTF-8''([\w.%-]+)"
    plain, exact = re.fullmatch(form, headers["Content-Disposition"], re.ASCII).groups()
    assert plain.endswith(".csv")
    assert unquote(exact) == name + ".csv"
    assert headers["Content-Type"] == "text/csv; charset=utf-8"


def test_exports_at_a_time_are_limited_in_a_project_and_on_the_server(guarded):
    guarded.start()
    for token in ADMIN, STRANGER, OPERATOR:
        with ng.connect(guarded.address, token) as client:
            wide_session(client)
    gateway = HttpClient(guarded.http)
    downloads = []
    for token in READER, STRANGER:
        downloads += [begin_download(guarded, bearer(token)) for _ in range(4)]
        refusal = gateway.send("GET", PATH, None, bearer(token))
        assert refusal.error["message"] == "the project is at its limit of 4 exports at a time"
        assert (refusal.status, refusal.headers["Retry-After"]) == (429, "1")
    assert [download.status for download in downloads] == [200] * 8
    refusal = gateway.send("GET", PATH, None, bearer(OPERATOR))
    assert refusal.error["message"] == "the server is at its limit of 8 exports at a time"

    downloads[0].close()
    eventually(lambda: gateway.send("GET", PATH + "?limit=1", None, bearer(READER)).status == 200)


def test_a_revoked_token_breaks_the_stream_off_on_every_protocol(guarded):
    guarded.start()
    with ng.connect(guarded.address, ADMIN) as client:
        wide_session(client)
    chunked = begin_download(guarded, bearer(READER))
    with (
        begin_old_download(guarded, READER) as old,
        RawClient(guarded.address).channel() as channel,
    ):
        request = export_pb2.ExportTrialsRequest(session_id="s").SerializeToString()
        call = channel.unary_stream(f"/{SERVICE.full_name}/ExportTrials")
        stream = call(request, 30, [("authorization", f"Bearer {READER}")])
        next(stream)
        guarded.revoke(READER)

        with pytest.raises(http.client.IncompleteRead):
            chunked.read()
        with pytest.raises(ConnectionResetError):
            old.read()
        with pytest.raises(grpc.RpcError) as refusal:
            list(stream)
        assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED


def begin_old_download(server, token=""):
    """In HTTP/1.0, as nginx asks by default. Only the end of the connection ends its body."""
    host, port = server.http.split(":")
    with socket.create_connection((host, int(port)), timeout=30) as connection:
        connection.sendall(f"GET {PATH} HTTP/1.0\r\nAuthorization: Bearer {token}\r\n\r\n".encode())
        answer = connection.makefile("rb")
    assert b" 200 " in answer.readline()
    return answer


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_file_without_chunks_ends_properly_only_if_it_is_whole(server, client, ending):
    wide_session(client)
    with begin_old_download(server) as answer:
        assert answer.read().endswith(b"\r\n\r\n" + begin_download(server).read())
    with begin_old_download(server) as answer:
        server.stop(ending)
        with pytest.raises(ConnectionResetError):
            answer.read()
