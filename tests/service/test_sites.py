"""A page on another site cannot drive a server through a browser."""

from support.guarded_server import ADMIN, bearer
from support.http_client import HttpClient

SESSION = {"id": "s", "spec": {"parameters": [{"name": "x", "real": {"lower": 0, "upper": 1}}]}}


def test_other_sites_are_refused(start_server):
    server = start_server(in_memory=True, http=True)
    gateway = HttpClient(server.http)
    port = server.http.split(":")[1]
    for headers in [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": f"http://{server.http}.other.example"},
        {"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ]:
        for method, body in [("POST", SESSION), ("GET", None)]:
            assert gateway.send(method, "/v1/sessions", body, headers).status == 403, headers
    assert gateway("GET", "/v1/sessions")["sessions"] == []
    for host in (server.http, f"LocalHost:{port}", f"[::1]:{port}"):
        headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
        assert gateway.send("POST", "/v1/sessions", SESSION, headers).status == 200
    assert gateway.send("GET", "/healthz", None, {"Host": "balancer.example"}).status == 200


def test_the_names_behind_a_proxy_are_given(guarded):
    assert "is not NAME or NAME:PORT" in guarded.refusal("--http-host", "https://opt.example")
    guarded.start("--http-host", "Opt.example")
    for headers, status in [
        ({"Host": "opt.example", "Origin": "https://opt.example"}, 200),
        ({"Origin": "https://opt.example"}, 200),
        ({"Origin": "https://opt.example:8443"}, 403),
        ({"Host": "other.example"}, 403),
    ]:
        answer = HttpClient(guarded.http).send("GET", "/v1/sessions", None, headers | bearer(ADMIN))
        assert answer.status == status, headers
    assert "--http-host" in answer.error["message"]
