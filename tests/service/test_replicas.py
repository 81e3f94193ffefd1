"""Servers that share a PostgreSQL database."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import natgrad as ng
import pytest
from support.raw_client import RawClient
from support.workers import PLANE, work


@pytest.fixture
def replicas(start_server, postgres):
    url = postgres.new_database()
    return [start_server(postgres=url) for _ in range(2)]


def test_workers_at_both_replicas_meet_one_budget(replicas):
    def evaluate(replica):
        with ng.connect(replica.address) as client:
            return work(client.create_session("s", PLANE, algorithm="cma-es", max_evaluations=300))

    with ThreadPoolExecutor(8) as pool:
        assert sum(map(len, pool.map(evaluate, replicas * 4))) == 300
    with ng.connect(replicas[0].address) as client:
        session = client.session("s")
        assert [trial.state for trial in session.trials()] == ["completed"] * 300


def test_a_client_goes_on_with_the_replica_that_is_left(replicas):
    with ng.connect("ipv4:" + ",".join(replica.address for replica in replicas)) as client:
        session = client.create_session("s", PLANE)
        for replica in replicas:
            (trial,) = session.ask(1)
            replica.kill()
            assert session.tell(trial, trial.id).state == "completed"
            replica.start()
        assert [trial.value for trial in session.trials()] == [1, 2]


def test_a_result_waits_out_a_crash_of_the_database(replicas, postgres):
    with ng.connect(replicas[0].address, retry_timeout=30) as client, ThreadPoolExecutor() as pool:
        session = client.create_session("s", PLANE)
        first, second = session.ask(2)
        session.tell(first, 1)
        postgres.kill()
        telling = pool.submit(session.tell, second, 2)
        with pytest.raises(grpc.RpcError, match="PostgreSQL") as refusal:
            RawClient(replicas[1].address).Ask(session_id="s")
        assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE
        assert not telling.done()
        postgres.start()
        assert telling.result().state == "completed"
        assert [trial.value for trial in session.trials()] == [1, 2]


def test_without_its_database_a_server_says_why_and_ends(natgrad_binary, tmp_path):
    url = f"postgresql://me:hunter2@/db?host={tmp_path}"
    command = [natgrad_binary, "serve", "--postgres", url, "--listen", "127.0.0.1:0"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert ended.returncode == 1 and "PostgreSQL" in ended.stderr and "hunter2" not in ended.stderr


@pytest.mark.parametrize("command", [["serve", "--listen", "127.0.0.1:0"], ["backup", "b"]])
def test_an_empty_url_is_refused(natgrad_binary, tmp_path, monkeypatch, command):
    monkeypatch.setenv("PGHOST", str(tmp_path))
    command = [natgrad_binary, *command, "--postgres", ""]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=30)
    assert ended.returncode == 2 and "postgres: is empty" in ended.stderr, ended.stderr
