"""`natgrad backup` and `natgrad restore`, on both stores."""

import json
import os
import signal
import sqlite3
import stat
import struct
import subprocess
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc
import natgrad as ng
import pytest
from natgrad.v1 import service_pb2
from support.guarded_server import ADMIN, OPERATOR, STRANGER, WORKER, bearer
from support.http_client import HttpClient
from support.raw_client import SERVICE, RawClient
from support.workers import PLANE, bowl, eventually, facts

MAGIC = b"natgrad backup\n"
STORES = ["sqlite", "postgres"]
BULK = 400


@pytest.fixture
def natgrad(natgrad_binary, tmp_path):
    def run(*arguments, code=0, **options):
        command = [natgrad_binary, *map(str, arguments)]
        ended = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60, **options)
        assert ended.returncode == code, ended.stderr
        return (ended.stderr if code else ended.stdout).decode("latin-1")

    return run


@pytest.fixture
def new_server(request, start_server):
    def start(store="sqlite"):
        shared = store == "postgres"
        url = request.getfixturevalue("postgres").new_database() if shared else None
        return start_server(postgres=url, http=True)

    return start


def store_of(server):
    return ["--postgres", server.postgres] if server.postgres else ["--data", server.data]


def advance(server, count, name="s"):
    """Evaluates so many more trials, and returns all that the session has, without the ids."""
    with ng.connect(server.address) as client:
        session = client.create_session(name, PLANE, algorithm="cma-es", seed=1)
        for _ in range(count):
            (trial,) = session.ask(1)
            session.tell(trial, bowl(trial))
        return [fact[1:] for fact in facts(session.trials())]


def fill(server):
    """More than a socket's buffers hold: 32 MB."""
    with ng.connect(server.address) as client:
        space = {"x": ng.Vector(10_000, lower=-5, upper=5)}
        session = client.create_session("wide", space, algorithm="random")
        for _ in range(BULK // 20):
            session.tell_many([(trial, 1.0) for trial in session.ask(20)])


def names(server):
    return [session.id for session in RawClient(server.address).ListSessions().sessions]


def framed(*fields):
    """A file as the manual describes it."""
    data, checksum = MAGIC, 0
    for field in fields:
        field = struct.pack("<I", field) if isinstance(field, int) else field
        checksum = zlib.crc32(field, checksum)
        data += field + struct.pack("<I", checksum)
    return data


@pytest.mark.parametrize("target", STORES)
@pytest.mark.parametrize("source", STORES)
def test_a_restored_session_goes_on_as_the_original(natgrad, new_server, source, target):
    original, copy = new_server(source), new_server(target)
    advance(original, 25)
    original.restart(signal.SIGTERM)  # Takes a snapshot.
    advance(original, 8)
    asked = RawClient(original.address).Ask(session_id="s", worker="w", request_id="once")
    saved = natgrad("backup", "b", "--server", original.address, "--json")
    assert json.loads(saved) == {"sessions": 1, "trials": 34}

    copy.stop()
    assert "Restored 1 session and 34 trials." in natgrad("restore", "b", *store_of(copy))
    assert natgrad("backup", "-", *store_of(copy)) == natgrad("backup", "-", *store_of(original))
    copy.start()
    before, after = (RawClient(s.address).GetOverview(session_id="s") for s in (original, copy))
    assert after.moments and after.improvements
    assert (after.moments, after.improvements) == (before.moments, before.improvements)
    again = RawClient(copy.address).Ask(session_id="s", worker="w", request_id="once")
    assert [(t.id, t.params) for t in again.trials] == [(t.id, t.params) for t in asked.trials]
    assert advance(copy, 40) == advance(original, 40)


@pytest.mark.parametrize("through_server", [True, False])
@pytest.mark.parametrize("store", STORES)
def test_a_backup_under_load_is_of_one_moment(natgrad, new_server, store, through_server):
    original, copy = new_server(store), new_server()
    rounds, enough = [], threading.Event()

    def work():
        with ng.connect(original.address) as client:
            sessions = [client.create_session(n, PLANE, algorithm="cma-es", seed=1) for n in "abc"]
            while not enough.is_set():
                for session in sessions:
                    (trial,) = session.ask(1)
                    session.tell(trial, bowl(trial))
                rounds.append(None)

    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        try:
            before = eventually(lambda: len(rounds) >= 20 and len(rounds))
            source = ["--server", original.address] if through_server else store_of(original)
            natgrad("backup", "b", *source)
            after = len(rounds)
            eventually(lambda: len(rounds) > after + 10)
        finally:
            enough.set()
        working.result()

    copy.stop()
    natgrad("restore", "b", *store_of(copy))
    copy.start()
    raw = RawClient(copy.address)
    a, b, c = (raw.GetSession(session_id=name).progress.revision for name in "abc")
    assert a >= b >= c >= a - 2
    with ng.connect(copy.address) as client:
        for name in "abc":
            trials = list(client.session(name).trials())
            assert before <= len(trials) <= after + 2
            if trials[-1].state == "running":
                raw.Tell(
                    session_id=name, results=[{"trial_id": len(trials), "value": bowl(trials[-1])}]
                )
            assert advance(copy, 5, name) == advance(original, 0, name)[: len(trials) + 5]


def test_a_folder_moves_to_postgresql_once_its_server_has_ended(natgrad, new_server):
    old, new = new_server(), new_server("postgres")
    for name in ["s", "größe/1 'x'"]:
        advance(old, 10, name)
    assert "in use" in natgrad("restore", old.data, *store_of(new), code=1)
    assert names(new) == []
    old.kill()
    assert "2 sessions and 20 trials" in natgrad("restore", old.data, *store_of(new))
    old.start()
    assert names(new) == names(old)
    assert advance(new, 10) == advance(old, 10)


@pytest.mark.parametrize("store", STORES)
def test_a_restore_overwrites_no_session(natgrad, new_server, store):
    server = new_server(store)
    lost, _ = advance(server, 3, "lost"), advance(server, 3, "same")
    advance(server, 3, "went-on")
    natgrad("backup", "b", "--server", server.address)
    advance(server, 2, "lost")
    RawClient(server.address).DeleteSession(session_id="lost")
    went_on = advance(server, 1, "went-on")
    if store == "sqlite":
        assert "in use" in natgrad("restore", "b", *store_of(server), code=1)
        server.stop()

    before = natgrad("backup", "-", *store_of(server))
    assert 'session "went-on"' in natgrad("restore", "b", *store_of(server), code=2)
    assert natgrad("backup", "-", *store_of(server)) == before
    said = natgrad("restore", "b", *store_of(server), "--skip-existing")
    assert said == "Restored 1 session and 3 trials. Already there: 1. Skipped: 1.\n"
    if store == "sqlite":
        server.start()
    assert advance(server, 0, "lost") == lost and advance(server, 0, "went-on") == went_on


@pytest.mark.parametrize("store", STORES)
def test_a_killed_restore_shows_no_half_session_and_can_be_repeated(
    natgrad, natgrad_binary, new_server, request, tmp_path, store
):
    original, copy = new_server(), new_server(store)
    advance(original, 3)
    fill(original)
    natgrad("backup", "b", "--server", original.address)
    copy.stop()

    def query(sql):
        if copy.postgres:
            return int(request.getfixturevalue("postgres").sql(sql, copy.postgres))
        with closing(sqlite3.connect(copy.data / "natgrad.db")) as database:
            return database.execute(sql).fetchone()[0]

    # PostgreSQL shows no row of an open transaction, but its files grow.
    begun = "count(*) > 3 FROM trials"
    if copy.postgres:
        begun = "(pg_total_relation_size('natgrad.trials') > 1e6)::int"
    with subprocess.Popen([natgrad_binary, "restore", tmp_path / "b", *store_of(copy)]) as restore:
        eventually(lambda: query(f"SELECT {begun}"))
        restore.kill()
    copy.start()
    assert names(copy) == ["s"]
    copy.stop()
    said = json.loads(natgrad("restore", "b", *store_of(copy), "--json"))
    assert said == {"sessions": 1, "trials": BULK, "already_there": 1, "skipped": 0}
    assert query(f"SELECT count(*) FROM {'natgrad.' if copy.postgres else ''}trials") == BULK + 3


def test_a_bad_file_is_refused_before_anything_is_made(natgrad, server, tmp_path):
    advance(server, 3)
    natgrad("backup", "good", "--server", server.address)
    good = (tmp_path / "good").read_bytes()
    end = b"\x2a\x00"
    (tmp_path / "empty").write_bytes(framed(1, len(end), end))
    assert "0 sessions" in natgrad("restore", "empty", "--check")
    cases = [
        (b"", "is not a natgrad backup"),
        (b"id,x\n1,2\n", "is not a natgrad backup"),
        ((server.data / "natgrad.db").read_bytes(), "is not a natgrad backup"),
        (good.replace(b"\n", b"\r\n"), "is not a natgrad backup"),
        (framed(99), "use a newer natgrad"),
        (good + good, "goes on after its end"),
        (framed(1, 2**31), "over 1 GiB"),
        (framed(1, 2, b"\x12\x00"), "makes no sense"),
        (good[: -len(end) - 12], "is cut short"),
    ]
    for place in [*range(len(MAGIC), 40, 4), *range(40, len(good), len(good) // 9), len(good) - 1]:
        cases.append((good[:place], "is cut short"))
        cases.append((good[:place] + bytes([good[place] ^ 4]) + good[place + 1 :], "is damaged"))
    for content, cause in cases:
        (tmp_path / "bad").write_bytes(content)
        assert cause in natgrad("restore", "bad", "--data", "new", code=2)
    assert "No such file" in natgrad("restore", "absent", "--data", "new", code=2)
    assert "holds no natgrad store" in natgrad("restore", ".", "--data", "new", code=2)
    assert "not a regular file" in natgrad("restore", "/dev/stdin", "--check", code=2, input=good)
    assert "--data DIR or --postgres URL" in natgrad("restore", "good", code=2)
    assert not (tmp_path / "new").exists()


def test_a_backup_is_private_and_replaces_only_a_backup_on_request(natgrad, server, tmp_path):
    source = ["--server", server.address]
    natgrad("backup", "b", *source)
    assert stat.S_IMODE((tmp_path / "b").stat().st_mode) == 0o600
    advance(server, 1)
    assert "--replace" in natgrad("backup", "b", *source, code=2)
    assert "0 sessions" in natgrad("restore", "b", "--check")
    natgrad("backup", "b", *source, "--replace")
    database = server.data / "natgrad.db"
    assert "not a backup" in natgrad("backup", database, *source, "--replace", code=2)
    assert "cannot be written" in natgrad("backup", "absent/b", *source, code=1)
    server.stop()
    natgrad("backup", "b", *source, "--replace", code=3)
    assert "1 session and 1 trial." in natgrad("restore", "b", "--check")
    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def test_a_mistyped_store_gives_no_empty_backup(natgrad, postgres, tmp_path):
    assert "holds no natgrad store" in natgrad("backup", "b", "--data", "absent", code=2)
    url = postgres.new_database()
    assert "holds no natgrad store" in natgrad("backup", "b", "--postgres", url, code=1)
    assert not list(tmp_path.iterdir())


def test_an_admin_saves_one_project_and_the_operator_all(natgrad, guarded, tmp_path):
    guarded.start()
    for token, sessions in [(ADMIN, ["s"]), (STRANGER, ["s", "private"])]:
        with ng.connect(guarded.address, token) as client:
            for name in sessions:
                client.create_session(name, PLANE)

    def save(token, code=0):
        environment = os.environ | {"NATGRAD_TOKEN": token}
        return natgrad("backup", token, "--server", guarded.address, code=code, env=environment)

    def fetch(token):
        return HttpClient(guarded.http).send("GET", "/v1:backup", headers=bearer(token))

    assert "admin" in save(WORKER, code=8) and fetch(WORKER).status == 403
    assert "1 session " in save(ADMIN) and "3 sessions" in save(OPERATOR)
    assert b"private" not in (tmp_path / ADMIN).read_bytes()
    assert fetch(ADMIN).body == (tmp_path / ADMIN).read_bytes()
    guarded.stop()
    guarded.data = tmp_path / "restored"
    natgrad("restore", OPERATOR, "--data", guarded.data)
    guarded.start()
    with ng.connect(guarded.address, STRANGER) as client:
        assert [session.name for session in client.sessions()] == ["private", "s"]


def test_http_gives_the_same_file(natgrad, start_server):
    server = start_server(in_memory=True, http=True)
    advance(server, 3)
    answer = HttpClient(server.http).send("GET", "/v1:backup")
    assert answer.status == 200 and answer.body.startswith(MAGIC)
    assert answer.body.decode("latin-1") == natgrad("backup", "-", "--server", server.address)


def test_slow_backups_are_few_and_hold_up_neither_calls_nor_the_end(natgrad, new_server):
    server = new_server()
    fill(server)
    options = [("grpc.http2.bdp_probe", 0)]  # Keeps the client from buffering the whole stream.
    with grpc.insecure_channel(server.address, options) as channel:
        call = channel.unary_stream(
            f"/{SERVICE.full_name}/Backup",
            response_deserializer=service_pb2.BackupResponse.FromString,
        )
        first, second = call(b""), call(b"")
        assert next(first).data == next(second).data == MAGIC
        assert "limit of 2 backups" in natgrad("backup", "b", "--server", server.address, code=1)
        assert len(advance(server, 3)) == 3
        first.cancel()
        eventually(lambda: HttpClient(server.http).send("GET", "/v1:backup").status == 200)
        assert server.stop() == 0
        with pytest.raises(grpc.RpcError):
            list(second)
