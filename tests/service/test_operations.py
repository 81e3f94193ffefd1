"""Metrics, logs, health, draining and a project's limits."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path

import natgrad as ng
import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.http_client import HttpClient
from support.workers import PLANE, work

MANUAL = Path(__file__).parents[2] / "docs/reference/operations.md"


def scrape(server, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    answer = HttpClient(server.http).send("GET", "/metrics", headers=headers)
    assert answer.status == 200
    families = text_string_to_metric_families(answer.body.decode())
    return [sample for family in families for sample in family.samples]


def total(samples, name, **labels):
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def await_status(server, path, status):
    while (answer := HttpClient(server.http).send("GET", path)).status != status:
        time.sleep(0.02)
    return answer


def test_metrics_count_the_calls_of_both_transports_and_the_trials(start_server):
    server = start_server(http=True)
    with ng.connect(server.address) as client:
        session = client.create_session("s", PLANE)
        first, second, _ = session.ask(3)
        session.tell(first, 1)
        session.tell(first, 1)
        session.fail(second, "no mesh")
        assert HttpClient(server.http).send("POST", "/v1/sessions/absent:ask").status == 404
        samples = scrape(server)
    assert total(samples, "natgrad_calls_total", method="Ask", code="OK") == 1
    assert total(samples, "natgrad_calls_total", method="Ask", code="NOT_FOUND") == 1
    assert total(samples, "natgrad_call_seconds_bucket", method="Ask", le="+Inf") == 2
    assert total(samples, "natgrad_trials_total", state="completed") == 1
    assert total(samples, "natgrad_trials_total", state="failed") == 1
    for gauge in ("running_trials", "sessions", "sessions_in_memory", "ready"):
        assert total(samples, f"natgrad_{gauge}") == 1
    assert total(samples, "natgrad_optimizer_bytes") > 0


def test_a_project_sees_its_own_metrics_and_the_operator_all_of_the_manuals(start_server, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_text(f"{'o' * 32}\n{'a' * 32} admin apple\n{'b' * 32} reader birch\n")
    server = start_server(http=True, flags=["--token-file", tokens])
    with ng.connect(server.address, token="a" * 32) as client:
        client.create_session("s", PLANE)
    assert HttpClient(server.http).send("GET", "/metrics").status == 401
    assert {sample.labels.get("project") for sample in scrape(server, "b" * 32)} == {"birch"}
    samples = scrape(server, "o" * 32)
    assert total(samples, "natgrad_sessions", project="apple") == 1
    assert total(samples, "natgrad_refused_calls_total", code="UNAUTHENTICATED") == 1
    names = {re.sub("_(bucket|sum|count)$", "", sample.name) for sample in samples}
    assert names == set(re.findall(r"`((?:natgrad|process)_\w+)`", MANUAL.read_text()))


def test_a_json_log_has_fields_and_keeps_users_text_in_them(start_server):
    server = start_server(flags=["--log-format", "json", "--log-level", "debug"])
    name = 'é" level=error {}'
    with ng.connect(server.address) as client:
        work(client.create_session(name, PLANE, max_evaluations=2))
        with pytest.raises(ng.NatgradError):
            client.create_session("t", PLANE, algorithm="one\ntwo")
    assert server.stop() == 0
    records = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert {record["level"] for record in records} == {"info", "debug"}
    created, stopped = (record for record in records if record.get("session") == name)
    assert created["project"] == "default" and "stopped" in stopped["message"]
    (refused,) = (record for record in records if record.get("code") == "INVALID_ARGUMENT")
    assert refused["method"] == "CreateSession"


def test_a_text_log_quotes_users_text(server, client):
    client.create_session("a level=error", PLANE)
    assert server.log.read_text().endswith(' project=default session="a level=error"\n')


def test_a_draining_server_is_alive_and_serves_but_is_not_ready(start_server):
    server = start_server(http=True, flags=["--drain-delay", "10m"])
    health = [server.binary, "health", "--server", server.address]
    with ng.connect(server.address) as client:
        session = client.create_session("s", PLANE)
        (trial,) = session.ask(1)
        assert HttpClient(server.http).send("GET", "/readyz").status == 200
        server.send(signal.SIGTERM)
        assert b"draining" in await_status(server, "/readyz", 503).body
        assert HttpClient(server.http).send("GET", "/livez").status == 200
        assert subprocess.run(health, capture_output=True, timeout=30).returncode != 0
        assert session.tell(trial, 1).state == "completed"
    assert server.stop(signal.SIGTERM) == 0


def test_a_replica_is_ready_while_its_database_is(start_server, postgres):
    server = start_server(http=True, postgres=postgres.new_database())
    postgres.kill()
    assert b"PostgreSQL" in await_status(server, "/readyz", 503).body
    assert HttpClient(server.http).send("GET", "/livez").status == 200
    assert total(scrape(server), "natgrad_ready") == 0
    postgres.start()
    await_status(server, "/readyz", 200)


def test_limits_reach_the_user_by_name(start_server):
    limits = ["--max-sessions", "2", "--max-running-trials", "3", "--max-optimizer-memory", "1MiB"]
    with ng.connect(start_server(flags=limits).address) as client:
        with pytest.raises(ng.NatgradError, match="limit of 1048576"):
            client.create_session("wide", {"x": ng.Vector(600)}, algorithm="cma-es")
        first = client.create_session("a", PLANE)
        client.create_session("b", PLANE)
        with pytest.raises(ng.NatgradError, match="limit of 2 sessions"):
            client.create_session("c", PLANE)
        with pytest.warns(UserWarning, match="limit of 3 running trials"):
            assert len(first.ask(5)) == 3


@pytest.mark.parametrize(
    "flag",
    ["--max-sessions=0", "--max-optimizer-memory=much", "--drain-delay=soon", "--log-level=x"],
)
def test_a_bad_setting_is_named(natgrad_binary, flag):
    ended = subprocess.run(
        [natgrad_binary, "serve", "--in-memory", flag], capture_output=True, text=True, timeout=30
    )
    assert ended.returncode == 2 and flag.split("=")[0] in ended.stderr
