"""Enqueued designs, retractions, labels and the limit on stalling, in every read and copy."""

import csv
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import grpc
import pytest
from natgrad.v1 import fork_pb2, service_pb2, trial_pb2
from support.http_client import HttpClient
from support.raw_client import SERVICE, RawClient

COMPLETED = trial_pb2.TRIAL_STATE_COMPLETED
QUEUED = trial_pb2.TRIAL_STATE_QUEUED
RETRACTED = trial_pb2.TRIAL_STATE_RETRACTED


def create(raw, name="s", noisy=False, **fields):
    spec = {"parameters": [{"name": "x", "real": {"lower": 0, "upper": 10_000}}]}
    spec |= {"algorithm": "random", "seed": 1, "noisy": noisy}
    return raw.CreateSession(session={"id": name, "spec": spec} | fields)


def at(x):
    return {"params": {"x": {"real": x}}}


def enqueue(raw, points, name="s"):
    return raw.EnqueueTrials(session_id=name, designs=[at(x) for x in points])


def evaluate(raw, count, name="s"):
    """Evaluates f(x) = x so many times, and returns the points."""
    trials = raw.Ask(session_id=name, count=count).trials
    results = [{"trial_id": trial.id, "value": trial.params["x"].real} for trial in trials]
    raw.Tell(session_id=name, results=results)
    return [result["value"] for result in results]


def retract(raw, ids, name="s", reason="bad mesh"):
    return raw.RetractTrials(session_id=name, trial_ids=ids, reason=reason)


def summary(raw, name="s"):
    trials = raw.ListTrials(session_id=name, page_size=1000).trials
    return [(trial.params["x"].real, trial.state) for trial in trials]


def fork(raw, **changes):
    return raw.ForkSession(source_id="s", changes={"id": "new"} | changes)


def counts(answer):
    return answer.added, answer.already_present, answer.enqueued


def test_designs_and_retractions_reach_the_other_replica_and_outlast_a_kill(servers):
    first, second = (RawClient(server.address) for server in servers)
    create(first, labels={"team": "rf"}, budget={"max_stall": 50})
    enqueue(second, [5, 1, 3, 7, 2])
    assert evaluate(first, 3) == [5, 1, 3]
    assert retract(second, [2]).progress.best_value == 3
    assert first.Ask(session_id="s", worker="w").progress.best_value == 3
    first.ReleaseLeases(session_id="s", worker="w")
    before = first.GetSession(session_id="s")
    for server in servers:
        server.restart()
    assert second.GetSession(session_id="s") == before
    assert (dict(before.labels), before.budget.max_stall) == ({"team": "rf"}, 50)
    assert retract(first, [2], reason="other").acknowledgements[0].repeated
    assert first.GetTrial(session_id="s", trial_id=2).reason == "bad mesh"
    assert evaluate(second, 2) == [7, 2]
    assert first.GetSession(session_id="s").best_trial.id == 5


def test_a_backup_keeps_them(natgrad_binary, tmp_path, servers, start_server):
    original, copy = RawClient(servers[0].address), start_server()
    create(original, labels={"team": "rf"}, budget={"max_stall": 50})
    enqueue(original, [5, 3, 1, 7, 2])
    evaluate(original, 3)
    retract(original, [3])
    copy.stop()
    for command in (
        ["backup", "b", "--server", original.address],
        ["restore", "b", "--data", copy.data],
    ):
        subprocess.run([natgrad_binary, *command], cwd=tmp_path, check=True, timeout=60)
    copy.start()
    restored = RawClient(copy.address)
    assert restored.ListTrials(session_id="s") == original.ListTrials(session_id="s")
    overview = restored.GetOverview(session_id="s")
    assert [point.value for point in overview.improvements] == [5, 3]
    assert (dict(overview.session.labels), overview.session.budget.max_stall) == (
        {"team": "rf"},
        50,
    )
    assert evaluate(restored, 2) == [7, 2]


def test_both_calls_over_http_and_in_filters_exports_and_metrics(start_server):
    server = start_server(http=True)
    raw, gateway = RawClient(server.address), HttpClient(server.http)
    trials = "/v1/sessions/s/trials"
    create(raw)
    evaluate(raw, 1)
    gateway("POST", f"{trials}:enqueue", {"designs": [at(2), at(3)]})
    evaluate(raw, 1)
    answer = gateway("POST", f"{trials}:retract", {"trialIds": [2], "reason": "bad mesh"})
    assert answer["progress"]["retracted"] == "1"

    def ids(query):
        return [
            int(trial["id"]) for trial in gateway("GET", f"{trials}?{quote(query, '=')}")["trials"]
        ]

    assert ids("filter=enqueued = true") == [2, 3]
    assert ids("filter=state = retracted") == [2]
    assert ids("filter=value >= 0") == [1]
    assert ids("orderBy=enqueued desc") == [2, 3, 1]
    assert ids("orderBy=best") == [1, 2, 3]

    def export(query=""):
        return gateway.send("GET", f"{trials}:export?{query}").body.decode().splitlines()

    assert export()[0].endswith(",failure_kind,enqueued")
    assert export("filter=id%3D1")[0].endswith(",failure_kind")
    rows = list(csv.DictReader(export()))
    assert [row["enqueued"] for row in rows] == ["false", "true", "true"]
    shown = [rows[1][key] for key in ("state", "value", "metrics.value", "reason")]
    assert shown == ["retracted", "", "2", "bad mesh"]
    lines = [json.loads(line) for line in export("format=jsonl")]
    assert [line.get("enqueued") for line in lines] == [None, True, True]
    metrics = gateway.send("GET", "/metrics").body.decode()
    for method in "EnqueueTrials", "RetractTrials":
        assert f'natgrad_calls_total{{project="default",method="{method}",code="OK"}} 1' in metrics


def test_sessions_are_found_by_their_labels(start_server):
    server = start_server(http=True)
    raw = RawClient(server.address)
    create(raw, "a", labels={"team": "rf", "rig <1>": "bay 2"})
    create(raw, "b", labels={"team": "RF"})
    create(raw, "c")

    def found(text):
        return [session.id for session in raw.ListSessions(filter=text).sessions]

    assert found("labels.team = rf") == ["a"]
    assert found("labels.team != rf") == ["b"]
    assert found("""labels."rig <1>" = 'bay 2' AND state = active""") == ["a"]
    assert found("labels.Team = rf") == []
    path = "/v1/sessions/c?updateMask=labels.testRig"
    HttpClient(server.http)("PATCH", path, {"labels": {"testRig": "1"}})
    assert found("labels.testRig = 1") == ["c"]
    with pytest.raises(grpc.RpcError, match="labels have no order"):
        found("labels.team > a")
    with pytest.raises(grpc.RpcError, match=r"session\.labels"):
        create(raw, "d", labels={"": "no key"})


def test_an_overview_shows_neither_retracted_results_nor_waiting_designs(raw):
    create(raw)
    enqueue(raw, [5, 1, 3, *range(10, 2000)])
    evaluate(raw, 3)
    retract(raw, [2])
    overview = raw.GetOverview(session_id="s")
    assert [(point.trial_id, point.value) for point in overview.improvements] == [(1, 5), (3, 3)]
    assert list(overview.sample.ids) == [1, 3]
    assert [attempt.state for attempt in overview.attempts] == [COMPLETED, RETRACTED, COMPLETED]


def test_a_watch_reports_a_retraction_once(raw):
    create(raw)
    enqueue(raw, [5, 1, 3])
    evaluate(raw, 3)
    before = raw.GetSession(session_id="s").progress.revision
    retract(raw, [2])

    def watched(revision):
        request = service_pb2.WatchSessionRequest(session_id="s", after_revision=revision)
        with raw.channel() as channel:
            call = channel.unary_stream(f"/{SERVICE.full_name}/WatchSession")
            first = next(call(request.SerializeToString(), timeout=30))
        trials = service_pb2.WatchSessionResponse.FromString(first).trials
        return [(trial.id, trial.state) for trial in trials]

    assert watched(before) == [(2, RETRACTED)]
    assert watched(0) == [(1, COMPLETED), (3, COMPLETED), (2, RETRACTED)]


def test_a_fork_inherits_labels_and_the_limit_on_stalling(raw):
    source = create(raw, labels={"team": "rf"}, budget={"max_stall": 50})
    new = fork(raw).session
    assert (dict(new.labels), new.budget.max_stall) == ({"team": "rf"}, 50)
    assert fork(raw, id="patient", budget={"max_stall": 90}).session.budget.max_stall == 90
    whole = {"id": "whole", "spec": source.spec, "labels": {"own": "yes"}}
    assert dict(raw.ForkSession(source_id="s", session=whole).session.labels) == {"own": "yes"}


@pytest.mark.parametrize("noisy", [False, True])
def test_a_repeated_fork_follows_the_retractions_of_its_source(servers, noisy):
    raw, other = (RawClient(server.address) for server in servers)
    create(raw, noisy=noisy)
    enqueue(raw, [1, 2, 3, 4, 5, 6])
    evaluate(raw, 5)
    raw.Ask(session_id="s")
    raw.Tell(session_id="s", results=[{"trial_id": 6, "failure": "crashed"}])
    retract(raw, [1])
    assert counts(fork(raw)) == (6, 0, 0)
    assert counts(fork(other)) == (0, 6, 0)

    retract(raw, [2, 6], reason="found later")
    retract(raw, [3], "new", reason="only here")
    answer = fork(other)
    assert counts(answer) == (0, 6, 0)
    assert answer.session.progress.best_value == 4
    trials = raw.ListTrials(session_id="new", filter="state = retracted").trials
    assert [(trial.id, trial.reason) for trial in trials] == [
        (1, "bad mesh"),
        (2, "found later"),
        (3, "only here"),
        (6, "found later"),
    ]
    assert counts(fork(raw)) == (0, 6, 0)


def test_a_fork_keeps_a_result_that_came_again_after_its_retraction(raw):
    create(raw)
    for _ in range(2):
        enqueue(raw, [1])
        evaluate(raw, 1)
        retract(raw, [1])
    assert counts(fork(raw)) == (2, 0, 0)
    assert counts(fork(raw)) == (0, 2, 0)
    assert summary(raw, "new") == [(1, RETRACTED), (1, COMPLETED)]


def test_a_fork_retracts_a_result_that_its_source_has_with_fewer_digits(raw):
    create(raw)
    create(raw, "new")
    enqueue(raw, [0.333333333, 2, 4, 4.5])
    evaluate(raw, 4)
    retract(raw, [1, 2])
    known = [at(x) | {"result": {"value": x}} for x in (9, 1 / 3)]
    raw.ImportTrials(session_id="new", trials=known)
    assert counts(fork(raw)) == (3, 1, 0)
    assert counts(fork(raw)) == (0, 4, 0)
    states = [state for _, state in summary(raw, "new")]
    assert states == [COMPLETED, RETRACTED, RETRACTED, COMPLETED, COMPLETED]


def test_a_fork_queues_the_designs_that_fit_once(raw):
    create(raw)
    enqueue(raw, [1, 4, 50, 2, 3])
    evaluate(raw, 1)
    raw.Ask(session_id="s")
    narrower = [{"parameter": "x", "upper": 10}]
    answer = fork(raw, bounds=narrower)
    assert counts(answer) == (1, 0, 3)
    causes = [(entry.cause, entry.example_trial_id) for entry in answer.left_out]
    assert causes == [(fork_pb2.LEFT_OUT_CAUSE_PARAMETER_DOES_NOT_FIT, 3)]
    assert evaluate(raw, 2, "new") == [4, 2]
    retract(raw, [2], "new")
    assert counts(fork(raw, bounds=narrower)) == (0, 4, 0)
    assert summary(raw, "new") == [(1, COMPLETED), (4, RETRACTED), (2, COMPLETED), (3, QUEUED)]


def test_forks_at_once_queue_each_draw_of_a_noisy_session_once(servers):
    clients = [RawClient(server.address) for server in servers]
    create(clients[0], noisy=True)
    enqueue(clients[0], [1, 2, 3] * 700)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(fork, clients * 2))
    assert sum(answer.enqueued for answer in answers) == 2100
    assert clients[1].GetSession(session_id="new").progress.queued == 2100
    assert evaluate(clients[0], 4, "new") == [1, 2, 3, 1]
