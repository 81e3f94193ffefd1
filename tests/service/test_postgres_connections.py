"""How a replica connects: through PgBouncer, sparingly, and with no password shown."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import natgrad as ng
import pytest
from support.postgres import pgbouncer
from support.programs import run
from support.workers import PLANE, bowl, eventually, work


def serve(binary, url):
    command = [binary, "serve", "--postgres", url, "--listen", "127.0.0.1:0", "--http", "off"]
    return subprocess.run(command, capture_output=True, text=True, timeout=30)


@pytest.mark.parametrize("pool_mode", ["session", "transaction"])
def test_busy_replicas_share_the_default_pool_of_pgbouncer(
    natgrad_binary, start_server, postgres, tmp_path, pool_mode
):
    """Together they want more than its 20 connections, and no worker rests until all are served."""
    count = 48
    waiting = set(range(count))
    given_up = threading.Event()

    def evaluate(number):
        with ng.connect(replicas[number % 2].address, retry_timeout=30) as client:
            session = client.create_session(f"s{number}", PLANE, algorithm="random")
            told = []
            while waiting and not given_up.is_set():
                (trial,) = session.ask(1)
                told.append(bowl(trial))
                session.tell(trial, told[-1])
                if len(told) == 5:
                    waiting.remove(number)
            assert [trial.value for trial in session.trials()] == told

    database = postgres.new_database()
    with ThreadPoolExecutor(count) as pool, pgbouncer(postgres, database, pool_mode) as url:
        replicas = [start_server(postgres=url) for _ in range(2)]
        evaluations = pool.map(evaluate, range(count))
        try:
            eventually(lambda: not waiting)
        finally:
            given_up.set()
            list(evaluations)
        assert f"{count} sessions" in run(
            natgrad_binary, "backup", tmp_path / "b", "--postgres", url
        )
        # The pooler's other clients get none of the replicas' settings.
        assert postgres.sql("SHOW enable_seqscan", url) == "on"


def test_one_connection_is_enough(start_server, postgres):
    """So no call that holds a connection of a busy pooler waits for a second."""
    with pgbouncer(postgres, postgres.new_database(), "transaction", pool_size=1) as url:
        server = start_server(postgres=url)
        with ng.connect(server.address, retry_timeout=30) as client:
            assert len(work(client.create_session("s", PLANE, max_evaluations=5))) == 5
            client.session("s").delete()


def test_a_pooler_without_transactions_is_refused_at_the_start(natgrad_binary, postgres):
    with pgbouncer(postgres, postgres.new_database(), "statement") as url:
        ended = serve(natgrad_binary, url)
    assert ended.returncode == 1 and "statement pooling" in ended.stderr, ended.stderr


def test_an_idle_replica_keeps_only_the_connection_of_its_health_check(start_server, postgres):
    url = postgres.new_database()
    query = (
        "SELECT count(*) FROM pg_stat_activity "
        "WHERE datname = current_database() AND application_name = 'natgrad'"
    )
    with ng.connect(start_server(postgres=url).address) as client:
        session = client.create_session("s", PLANE)
        eventually(lambda: postgres.sql(query, url) == "1")
        assert session.tell(session.ask(1)[0], 1).state == "completed"


def test_the_process_list_shows_no_password(start_server, postgres):
    server = start_server(postgres=postgres.new_database() + "&password=hunter2")
    arguments = Path(f"/proc/{server.pid}/cmdline").read_text()
    assert "--postgres" in arguments and "hunter2" not in arguments + server.log.read_text()


@pytest.mark.parametrize("url", ["host={};password=hunter2", "host={} port=1,Password=hunter2"])
def test_a_password_after_a_wrong_separator_is_not_quoted(natgrad_binary, tmp_path, url):
    ended = serve(natgrad_binary, url.format(tmp_path))
    assert ended.returncode == 2 and "hunter2" not in ended.stderr, ended.stderr
