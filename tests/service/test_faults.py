"""The real server, while its disk, its database, its clock or its watchers fail."""

import contextlib
import os
import resource
import signal
import socket
import time
from pathlib import Path

import grpc
import natgrad as ng
import pytest
from natgrad.v1 import service_pb2
from support.checker import Fact, Findings, check
from support.http_client import HttpClient
from support.kills import fact_of, kill_under_load
from support.raw_client import SERVICE, RawClient
from support.workers import PLANE, eventually

FIRST, SECOND = Fact(1, (0.1,), 5.0), Fact(2, (0.2,), 6.0)
SHORT_LEASE = {
    "parameters": [{"name": "x", "real": {"lower": 0, "upper": 1}}],
    "lease_duration": {"seconds": 2},
    "max_attempts": 1,
}


@pytest.mark.parametrize(
    ("told", "stored", "findings"),
    [
        ([FIRST, SECOND], [SECOND, FIRST], Findings()),
        ([FIRST, SECOND], [FIRST], Findings(lost=[2])),
        ([FIRST], [FIRST._replace(point=(0.3,))], Findings(lost=[1])),
        ([FIRST, FIRST], [FIRST], Findings(doubled=[1])),
        ([FIRST], [FIRST, FIRST._replace(trial=2)], Findings(doubled=[1, 2], untold=[2])),
    ],
)
def test_the_checker_sees_each_kind_of_damage(told, stored, findings):
    assert check(told, stored) == findings


def test_kills_of_replicas_and_the_database_lose_nothing(start_server, postgres):
    url = postgres.new_database()
    replicas = [start_server(postgres=url) for _ in range(2)]
    outcome = kill_under_load(postgres, replicas, kills=10, seed=1)
    assert outcome.findings == {"a": Findings(), "b": Findings()}
    assert (outcome.orphans, outcome.miscounted) == (0, 0)


def test_the_checker_sees_a_database_that_forgets(start_server, postgres):
    url = postgres.new_database()
    replica = start_server(postgres=url)
    postgres.sql(
        "CREATE FUNCTION forget() RETURNS trigger AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql;"
        "CREATE TRIGGER forget BEFORE UPDATE ON natgrad.trials"
        " FOR EACH ROW WHEN (NEW.id = 2) EXECUTE FUNCTION forget()",
        url,
    )
    outcome = kill_under_load(postgres, [replica], kills=0, seed=1)
    assert outcome.findings["a"].lost == [2] and outcome.miscounted


def test_a_full_disk_loses_nothing_and_the_server_goes_on_once_there_is_room(server, client, raw):
    session = client.create_session("s", {"x": ng.Vector(100)})
    trials = session.ask(100)
    room = max(file.stat().st_size for file in server.data.iterdir()) + 100_000
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    told = []
    with pytest.raises(grpc.RpcError, match="a commit failed") as refusal:
        for trial in trials:
            raw.Tell(session_id="s", results=[{"trial_id": trial.id, "value": trial.id}])
            told.append(fact_of(trial, trial.id))
    assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE

    def stored():
        return [fact_of(t, t.value) for t in session.trials() if t.value is not None]

    assert told and check(told, stored()) == Findings()
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    session.tell_many((trial, trial.id) for trial in trials[len(told) :])
    server.restart()
    assert check([fact_of(trial, trial.id) for trial in trials], stored()) == Findings()


@pytest.mark.parametrize("outage", ["killed", "frozen"])
def test_no_lease_runs_out_while_the_database_is_away(start_server, postgres, outage):
    raw = RawClient(start_server(postgres=postgres.new_database()).address)
    raw.CreateSession(session={"id": "s", "spec": SHORT_LEASE | {"lease_duration": {"seconds": 5}}})
    raw.Ask(session_id="s")
    with postgres.frozen() if outage == "frozen" else contextlib.nullcontext(postgres.kill()):
        time.sleep(5.5)
    postgres.start()

    def ask():
        with contextlib.suppress(grpc.RpcError):
            return raw.Ask(session_id="s")

    progress = eventually(ask).progress
    assert (progress.running, progress.abandoned) == (2, 0)


def test_no_lease_runs_out_in_a_short_pause_of_the_server(server, raw):
    raw.CreateSession(session={"id": "s", "spec": SHORT_LEASE})
    raw.Ask(session_id="s")
    os.kill(server.pid, signal.SIGSTOP)
    time.sleep(2.5)
    os.kill(server.pid, signal.SIGCONT)
    raw.Ask(session_id="s")
    assert not raw.RenewLeases(session_id="s", leases=[{"trial_id": 1}]).lost_trial_ids


def shift_clock(server, shift_file):
    """Restarts it with a wall clock that is off by what the file says."""
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    server.environment = os.environ | {
        "LD_PRELOAD": str(library),
        "FAKETIME_TIMESTAMP_FILE": str(shift_file),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }
    server.restart()


@pytest.mark.uninstrumented
@pytest.mark.parametrize(("before", "after"), [("+0", "+1h"), ("+1h", "+0")])
def test_a_lease_lasts_one_term_across_a_jump_of_the_clock(server, raw, tmp_path, before, after):
    shift = tmp_path / "shift"
    shift.write_text(before)
    shift_clock(server, shift)
    budget = {"max_duration": {"seconds": 60}}
    raw.CreateSession(session={"id": "s", "spec": SHORT_LEASE, "budget": budget})
    start = raw.Ask(session_id="s").trials[0].start_time
    (tmp_path / "next").write_text(after)
    jumped = time.monotonic()
    (tmp_path / "next").replace(shift)
    eventually(lambda: raw.GetSession(session_id="s").progress.abandoned)
    assert time.monotonic() - jumped >= 2
    assert abs(raw.GetTrial(session_id="s", trial_id=1).end_time.seconds - start.seconds) > 3000
    assert not raw.GetSession(session_id="s").progress.stop_reason


@pytest.mark.uninstrumented
def test_replicas_whose_clocks_differ_go_by_that_of_the_database(start_server, postgres, tmp_path):
    url = postgres.new_database()
    right, ahead = (start_server(postgres=url) for _ in range(2))
    (tmp_path / "shift").write_text("+1h")
    shift_clock(ahead, tmp_path / "shift")
    with ng.connect(right.address) as client:
        client.create_session("s", PLANE)
    began = time.time()
    for replica in [right, ahead] * 5:
        answer = RawClient(replica.address).Ask(session_id="s")
        assert began - 1 < answer.trials[0].start_time.seconds < time.time() + 1
    assert answer.progress.running == 10
    assert answer.progress.elapsed.seconds < time.time() - began + 1


def resident_megabytes(server):
    pages = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() / 1e6


@contextlib.contextmanager
def stalled_watchers(server):
    """One on each transport. Each takes the start of its stream, and then reads no more."""
    options = [("grpc.http2.bdp_probe", 0)]
    host, port = server.http.split(":")
    with (
        grpc.insecure_channel(server.address, options) as channel,
        socket.create_connection((host, int(port))) as connection,
    ):
        request = service_pb2.WatchSessionRequest(session_id="s")
        stream = channel.unary_stream(f"/{SERVICE.full_name}/WatchSession")(
            request.SerializeToString()
        )
        next(stream)
        connection.sendall(f"GET /v1/sessions/s:watch HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 200"
        yield


@pytest.mark.uninstrumented
def test_stalled_watchers_hold_up_no_writer_or_shutdown_and_cost_little(start_server):
    server = start_server(http=True)
    with ng.connect(server.address) as client:
        space = {"x": ng.Vector(10_000, lower=0, upper=1)}
        session = client.create_session("s", space, "random")

        def write(megabytes):
            for _ in range(megabytes // 2):
                session.tell_many((trial, trial.id) for trial in session.ask(25))

        with stalled_watchers(server):
            write(30)
            before = resident_megabytes(server)
            write(120)
            assert resident_megabytes(server) - before < 80
            assert (
                HttpClient(server.http)("GET", "/v1/sessions/s")["progress"]["completed"] == "1875"
            )
            assert server.stop() == 0
