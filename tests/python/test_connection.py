"""Finding the server, outlasting its outages, and keeping leases."""

import ctypes
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import natgrad as ng
import pytest
from grpc import StatusCode
from natgrad._transport.connection import BlockingConnection
from support.workers import PLANE, eventually

ACKNOWLEDGED = {"acknowledgements": [{"trial_id": 1, "state": "TRIAL_STATE_COMPLETED"}]}


def leased(count):
    trials = [{"id": i + 1, "attempt": 2, "state": "TRIAL_STATE_RUNNING"} for i in range(count)]
    return {"trials": trials, "lease_duration": {"nanos": 100_000_000}}


def renewing():
    return any(thread.name == "natgrad-leases" for thread in threading.enumerate())


@pytest.mark.parametrize("silent", [False, True])
def test_a_wrong_address_fails_at_once(silent):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if silent:
            own.listen()
        address = f"127.0.0.1:{own.getsockname()[1]}"
        with pytest.raises(ng.UnavailableError, match=f"{address}.*natgrad serve"):
            ng.connect(address, connect_timeout=0.2)


def test_the_environment_gives_address_and_token(scripted, monkeypatch):
    monkeypatch.setenv("NATGRAD_SERVER", scripted.address)
    monkeypatch.setenv("NATGRAD_TOKEN", "secret\n")
    for token, header in [(None, "Bearer secret"), ("given", "Bearer given"), ("", None)]:
        with ng.connect(token=token) as client:
            client.sessions()
        assert scripted.metadata.get("authorization") == header


def test_a_bad_token_is_not_shown(scripted):
    with pytest.raises(ng.InvalidArgumentError, match="token") as refusal:
        ng.connect(scripted.address, token="sec\nret")
    assert "sec" not in str(refusal.value)


@pytest.mark.parametrize(
    ("method", "call"),
    [
        ("Ask", lambda session: session.ask()),
        ("Tell", lambda session: session.tell_many([(1, 0.5)])),
        ("TellAndAsk", lambda session: session.tell_and_ask([(1, 0.5)])),
        ("ImportTrials", lambda session: session.import_trials([({"a": 1}, 0.5)])),
        ("ReleaseLeases", lambda session: session.release_leases()),
        ("UpdateSession", lambda session: session.pause()),
    ],
)
def test_a_change_is_repeated_under_one_request_id(scripted, scripted_client, method, call):
    session = scripted_client.session("s")
    outages = [StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED, StatusCode.CANCELLED]
    scripted.script[method] = outages
    call(session)
    call(session)
    first, *repeats, other = scripted.requests(method)
    assert repeats == [first] * 3
    assert first.request_id and other.request_id != first.request_id


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (StatusCode.UNAUTHENTICATED, ng.UnauthenticatedError),
        (StatusCode.PERMISSION_DENIED, ng.PermissionDeniedError),
        (StatusCode.RESOURCE_EXHAUSTED, ng.ResourceExhaustedError),
        (StatusCode.INTERNAL, ng.NatgradError),
    ],
)
def test_a_refusal_is_not_repeated(scripted, scripted_client, status, kind):
    scripted.script["GetSession"] = [status]
    with pytest.raises(kind, match="as scripted"):
        scripted_client.session("s")
    assert len(scripted.calls) == 1


@pytest.mark.parametrize("status", [StatusCode.INTERNAL, StatusCode.UNKNOWN])
def test_a_broken_stream_is_an_outage_whatever_its_message(scripted, scripted_client, status):
    scripted.script["GetSession"] = [scripted.broken(status), {"id": "s"}]
    assert scripted_client.session("s").name == "s"


def test_a_watch_outlasts_a_reset_and_skips_heartbeats(scripted, scripted_client):
    def update(revision, *ids):
        trials = [{"id": id} for id in ids]
        return {"revision": revision, "progress": {"revision": revision}, "trials": trials}

    scripted.script["WatchSession"] = [
        [update(3, 1), update(3), scripted.broken(StatusCode.INTERNAL)],
        [update(3), update(4), update(5, 2)],
    ]
    assert [each.revision for each in scripted_client.session("s").watch(0)] == [3, 4, 5]
    assert [each.after_revision for each in scripted.requests("WatchSession")] == [0, 3]


def test_the_new_values_of_a_newer_server_are_borne(scripted, scripted_client):
    session = scripted_client.session("s")
    scripted.script = {
        "GetSession": [{"progress": {"state": 99, "stop_reason": 99}}],
        "GetTrial": [{"state": 99, "failure_kind": 99}],
        "Tell": [{"acknowledgements": [{"state": 99}]}],
        "GetOverview": [{"sample": {"states": [99]}}],
        "Analyze": [{"flows": [{"end": 99}]}],
    }
    progress, trial = session.progress, session.trial(1)
    [flow] = session.analyze().flows.values()
    words = [progress.state, progress.stop_reason, trial.state, trial.failure_kind, flow.end]
    words += [session.tell(1, 0).state, *session.overview().sample.states]
    assert words == ["unknown"] * 7


def test_an_estimate_and_a_gap_are_read_whole(scripted, scripted_client):
    session = scripted_client.session("s")
    estimate = {"trial_id": 4, "value": 1.5, "results": 3, "feasible_results": 2}
    scripted.script = {
        "GetSession": [{}, {"progress": {"best_estimate": estimate}}],
        "Analyze": [{"gap": {"ignores_constraints": True}}],
    }
    assert session.progress.best_estimate is None
    assert session.progress.best_estimate == ng.Estimate(standard_error=None, **estimate)
    assert session.analyze().gap.ignores_constraints


def test_no_trial_is_taken_whose_parameter_cannot_be_read(scripted, scripted_client):
    scripted.script["GetSession"] = [{"spec": {"parameters": [{"name": "of_a_new_kind"}]}}]
    session = scripted_client.session("s")
    for call in session.ask, lambda: session.optimize(print):
        with pytest.raises(ng.UnimplementedError, match="of_a_new_kind"):
            call()


def test_patience_with_an_outage_ends(server):
    with ng.connect(server.address, retry_timeout=0.3) as client:
        session = client.create_session("s", PLANE)
        [trial] = session.ask()
        server.kill()
        with pytest.raises(ng.UnavailableError, match=server.address):
            session.tell(trial, 1)


def test_closing_ends_a_call_that_waits(server, client):
    session = client.create_session("s", PLANE)
    server.kill()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(session.ask)
        client.close()
        for call in (waiting.result, session.trials, lambda: next(session.watch(0))):
            with pytest.raises(ng.FailedPreconditionError, match="closed"):
                call()


def test_an_empty_ask_waits_but_not_for_long(scripted, scripted_client, monkeypatch):
    waits = []

    async def sleep(_, seconds):
        waits.append(seconds)

    monkeypatch.setattr(BlockingConnection, "sleep", sleep)
    delays = [{"nanos": 250_000_000}, {"seconds": 60}, {"seconds": 60}]
    scripted.script["Ask"] = [{"retry_delay": delay} for delay in delays]
    session = scripted_client.session("s")
    assert session.ask() == session.ask() == session.ask(wait=False) == []
    assert waits == [0.25, 1]


def test_leases_are_renewed_in_batches_within_the_limit(scripted, scripted_client):
    scripted.script["Ask"] = [leased(10_001)]
    trials = scripted_client.session("s").ask()
    eventually(lambda: len(scripted.requests("RenewLeases")) >= 2)
    first, second = scripted.requests("RenewLeases")[:2]
    assert len(first.leases) == 10_000
    renewed = [(lease.trial_id, lease.attempt) for lease in [*first.leases, *second.leases]]
    assert renewed == [(trial.id, 2) for trial in trials]


def test_renewal_survives_an_outage_and_ends_with_the_last_trial(scripted, scripted_client):
    scripted.script = {
        "Ask": [leased(2)],
        "RenewLeases": [StatusCode.UNAVAILABLE, {"lost_trial_ids": [2]}],
        "Tell": [ACKNOWLEDGED],
    }
    session = scripted_client.session("s")
    trials = session.ask(2)
    eventually(lambda: len(scripted.requests("RenewLeases")) >= 3)
    assert [len(request.leases) for request in scripted.requests("RenewLeases")[:3]] == [2, 2, 1]
    assert renewing()
    session.tell(trials[0], 1)
    eventually(lambda: not renewing())


ACKNOWLEDGED = {"acknowledgements": [{"trial_id": 1}]}


def promises_of_renewal(scripted):
    return [request.renews for request in scripted.requests("Ask")]


def test_no_renewals_are_promised_by_a_program_that_keeps_only_ids(scripted, scripted_client):
    scripted.script["Ask"] = [leased(1) | {"lease_duration": {"seconds": 60}}] * 3
    scripted.script["Tell"] = [ACKNOWLEDGED] * 2
    session = scripted_client.session("s")
    session.tell(session.ask()[0], 1.0)
    only_the_id = session.ask()[0].id
    session.tell(only_the_id, 1.0)
    session.ask()
    assert promises_of_renewal(scripted) == [True, True, False]


def test_no_renewals_are_promised_after_an_evaluation_held_the_gil(scripted, scripted_client):
    scripted.script["Ask"] = [leased(1)] * 2
    scripted.script["Tell"] = [ACKNOWLEDGED]
    session = scripted_client.session("s")
    (trial,) = session.ask()
    ctypes.PyDLL(None).usleep(300_000)
    session.tell(trial, 1.0)
    session.ask()
    assert promises_of_renewal(scripted) == [True, False]
