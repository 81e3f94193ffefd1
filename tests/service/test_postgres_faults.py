"""The database fails over, fills up or stops taking writes, or a replica loses touch with it."""

import contextlib
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import natgrad as ng
import pytest
from support.http_client import HttpClient
from support.postgres import PostgresCluster, owned_folder, program
from support.programs import run
from support.raw_client import RawClient
from support.server_process import ServerProcess
from support.workers import PLANE, eventually

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can do this")


def await_readiness(server, status):
    """Returns the body of /readyz, once that has this status."""

    def answer():
        answer = HttpClient(server.http).send("GET", "/readyz")
        return answer if answer.status == status else None

    return eventually(answer).body.decode()


@pytest.fixture
def primary():
    """A cluster of the test's own, whose settings it may change."""
    with PostgresCluster(syncs=False) as cluster:
        yield cluster


@pytest.fixture
def standby(primary):
    with PostgresCluster(syncs=False, primary=primary) as cluster:
        yield cluster


def await_replay(primary, standby):
    position = primary.sql("SELECT pg_current_wal_lsn()")
    eventually(lambda: standby.sql(f"SELECT pg_last_wal_replay_lsn() >= '{position}'") == "t")


def test_a_replica_finds_the_primary_and_follows_a_failover(start_server, primary, standby):
    url = f"postgresql:///postgres?user=natgrad&host={standby.folder},{primary.folder}"
    server = start_server(postgres=url, http=True)
    with ng.connect(server.address, retry_timeout=30) as client:
        session = client.create_session("s", PLANE)
        first, second = session.ask(2)
        session.tell(first, 1)
        assert [trial.value for trial in session.trials()] == [1, None]

        # The old primary keeps its connections, and would go on answering reads.
        await_replay(primary, standby)
        primary.configure("default_transaction_read_only", "on")
        assert "read-only" in await_readiness(server, 503)
        standby.sql("SELECT pg_promote()")
        await_readiness(server, 200)
        session.tell(second, 2)
        assert [trial.value for trial in session.trials()] == [1, 2]


def test_a_backup_needs_only_to_read(natgrad_binary, start_server, primary, standby, tmp_path):
    with ng.connect(start_server(postgres=primary.url()).address) as client:
        client.create_session("s", PLANE)
    primary.sql(
        "CREATE ROLE reader LOGIN IN ROLE pg_read_all_data;"
        "ALTER ROLE reader SET default_transaction_read_only = on"
    )
    await_replay(primary, standby)
    for url in [standby.url(), primary.url().replace("user=natgrad", "user=reader")]:
        saved = run(natgrad_binary, "backup", tmp_path / "b", "--replace", "--postgres", url)
        assert "1 session" in saved


def test_a_result_waits_out_a_spell_without_writes(start_server, primary):
    server = start_server(postgres=primary.url(), http=True)
    with ng.connect(server.address, retry_timeout=30) as client, ThreadPoolExecutor() as pool:
        session = client.create_session("s", PLANE)
        (trial,) = session.ask(1)
        primary.configure("default_transaction_read_only", "on")
        await_readiness(server, 503)
        telling = pool.submit(session.tell, trial, 1)
        writable = primary.url() + "&options=--default_transaction_read_only%3Doff"
        primary.sql("ALTER SYSTEM RESET default_transaction_read_only", writable)
        primary.sql("SELECT pg_reload_conf()")
        assert telling.result().state == "completed"
        await_readiness(server, 200)


@pytest.mark.parametrize("default", ["off", "local"])
def test_no_result_is_acknowledged_before_the_standby_has_it(start_server, primary, default):
    server = start_server(postgres=primary.url(), http=True)
    with ng.connect(server.address, retry_timeout=30) as client, ThreadPoolExecutor() as pool:
        session = client.create_session("s", PLANE)
        (trial,) = session.ask(1)
        primary.configure("synchronous_commit", default)
        primary.configure("synchronous_standby_names", "absent")
        eventually(lambda: primary.sql("SHOW synchronous_standby_names") == "absent")
        telling = pool.submit(session.tell, trial, 1)
        assert "synchronous standby" in await_readiness(server, 503)
        assert not telling.done()
        primary.configure("synchronous_standby_names", "")
        assert telling.result().state == "completed"
        await_readiness(server, 200)


@pytest.fixture
def small_disk():
    folder = owned_folder()
    run("mount", "-t", "tmpfs", "-o", "size=32m,uid=postgres,mode=700", "tmpfs", folder)
    yield folder
    run("umount", "--lazy", folder)
    folder.rmdir()


@needs_root
def test_a_result_waits_out_a_full_disk(small_disk, start_server, primary):
    primary.sql(f"CREATE TABLESPACE small LOCATION '{small_disk}'")
    primary.sql("CREATE DATABASE cramped TABLESPACE small")
    server = start_server(postgres=primary.url("cramped"), http=True)
    with ng.connect(server.address, retry_timeout=30) as client, ThreadPoolExecutor() as pool:
        session = client.create_session("s", PLANE)
        (trial,) = session.ask(1)
        with contextlib.suppress(OSError):
            (small_disk / "filler").write_bytes(bytes(32 << 20))
        metrics = {f"metric {number}": number**0.5 for number in range(900)}
        telling = pool.submit(session.tell, trial, 1, metrics=metrics)
        assert "No space left" in await_readiness(server, 503)
        assert not telling.done()
        (small_disk / "filler").unlink()
        assert telling.result().state == "completed"
        await_readiness(server, 200)


def test_a_statement_that_fails_for_one_session_stops_no_other(start_server, postgres):
    url = postgres.new_database()
    server = start_server(postgres=url, http=True)
    raw = RawClient(server.address)
    with ng.connect(server.address) as client:
        client.create_session("broken", PLANE)
        key = postgres.sql("SELECT key FROM natgrad.sessions", url)
        postgres.sql(f"ALTER TABLE natgrad.trials ADD CHECK (session != {key})", url)
        client.create_session("sound", PLANE)
        for _ in range(30):
            with pytest.raises(grpc.RpcError, match="check constraint"):
                raw.Ask(session_id="broken")
            assert raw.Ask(session_id="sound").trials
            assert HttpClient(server.http).send("GET", "/readyz").status == 200


def test_a_snapshot_that_cannot_be_stored_costs_no_result(start_server, postgres):
    url = postgres.new_database()
    server = start_server(postgres=url)
    postgres.sql("ALTER TABLE natgrad.snapshots ADD CHECK (false)", url)
    with ng.connect(server.address, retry_timeout=0.001) as client:
        session = client.create_session("s", PLANE, algorithm="random")
        while "a snapshot was left out" not in server.log.read_text():
            session.tell_many((trial, 1) for trial in session.ask(1000))
            assert session.progress.evaluations < 50_000
        assert session.progress.running == 0


@contextlib.contextmanager
def about_to_get_the_lock(cluster, url, ask_command):
    """A replica is waiting for the only session's lock, and is granted it after the block."""

    def count(condition):
        query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "
        return int(cluster.sql(query + condition, url))

    holder = subprocess.Popen([program("psql"), "-Xq", url], stdin=subprocess.PIPE, text=True)
    with holder:
        print("BEGIN; UPDATE natgrad.statuses SET state = state;", file=holder.stdin, flush=True)
        eventually(lambda: count("backend_xid IS NOT NULL AND application_name = 'psql'"))
        with subprocess.Popen(ask_command) as asker:
            try:
                eventually(lambda: count("wait_event_type = 'Lock'"))
                yield
            finally:
                asker.kill()
    eventually(lambda: not count("wait_event_type = 'Lock'"))


def test_a_replica_that_hangs_loses_its_locks(natgrad_binary, start_server, postgres):
    url = postgres.new_database()
    hanging, other = (start_server(postgres=url) for _ in range(2))
    with ng.connect(other.address) as client:
        client.create_session("s", PLANE)
    ask = [natgrad_binary, "ask", "s", "--server", hanging.address]
    with about_to_get_the_lock(postgres, url, ask):
        hanging.send(signal.SIGSTOP)
    # This call is not repeated, so it fails unless the lock is freed while it waits.
    assert RawClient(other.address).Ask(session_id="s").trials


@pytest.fixture
def two_hosts():
    """Network namespaces, with the addresses 10.0.0.1 and 10.0.0.2 on the device `wire`."""
    names = [f"natgrad-{os.getpid()}-{number}" for number in (1, 2)]
    with contextlib.ExitStack() as stack:
        for name in names:
            run("ip", "netns", "add", name)
            stack.callback(run, "ip", "netns", "delete", name)
        peer = ["peer", "name", "wire", "netns", names[1]]
        run("ip", "-n", names[0], "link", "add", "wire", "type", "veth", *peer)
        for number, name in enumerate(names, start=1):
            run("ip", "-n", name, "address", "add", f"10.0.0.{number}/24", "dev", "wire")
            for device in ["lo", "wire"]:
                run("ip", "-n", name, "link", "set", device, "up")
        yield names


@needs_root
def test_a_replica_that_is_cut_off_loses_its_locks(
    natgrad_binary, start_server, two_hosts, tmp_path, request
):
    database_host, replica_host = two_hosts
    on_replica_host = ["ip", "netns", "exec", replica_host]
    cluster = PostgresCluster(syncs=False)
    cluster.network_namespace = database_host
    cluster.listen("10.0.0.1", 5432)
    with cluster:
        other = start_server(postgres=cluster.url())
        with ng.connect(other.address) as client:
            client.create_session("s", PLANE)
        remote = ServerProcess(natgrad_binary, tmp_path / "log")
        remote.postgres = "postgresql://natgrad@10.0.0.1/postgres"
        command = remote.command()
        remote.command = lambda: [*on_replica_host, *command]
        remote.start()
        request.addfinalizer(remote.kill)

        ask = [*on_replica_host, natgrad_binary, "ask", "s", "--server", remote.address]
        with about_to_get_the_lock(cluster, cluster.url(), ask):
            run("ip", "-n", replica_host, "address", "flush", "dev", "wire")
        # This call is not repeated, so it fails unless the lock is freed while it waits.
        assert RawClient(other.address).Ask(session_id="s").trials
