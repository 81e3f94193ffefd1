"""ForkSession over gRPC and HTTP, on SQLite and on replicas."""

import math
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import natgrad as ng
import pytest
from natgrad.v1 import fork_pb2
from support.http_client import HttpClient
from support.raw_client import RawClient

LINE = {"x": ng.Real(0, 10)}
MANY = 12_000


@pytest.fixture(params=["sqlite", "replicas"])
def servers(request, start_server):
    """Two servers of one store. On SQLite they are the same one."""
    if request.param == "sqlite":
        return [start_server()] * 2
    url = request.getfixturevalue("postgres").new_database()
    return [start_server(postgres=url) for _ in range(2)]


def create_with_many(server):
    """Each of its results is there twice."""
    raw = RawClient(server.address)
    spec = {"parameters": [{"name": "x", "real": {"lower": 0, "upper": MANY}}]}
    raw.CreateSession(session={"id": "old", "spec": spec | {"algorithm": "random"}})
    for occurrence in 1, 2:
        trials = [
            {"params": {"x": {"real": x}}, "result": {"value": x}, "occurrence": occurrence}
            for x in range(MANY // 2)
        ]
        raw.ImportTrials(session_id="old", trials=trials)


def test_forks_at_once_add_each_result_once(servers):
    create_with_many(servers[0])

    def fork(server):
        return RawClient(server.address).ForkSession(source_id="old", changes={"id": "new"})

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(fork, servers * 2))
    assert sum(answer.added for answer in answers) == MANY
    for answer in answers:
        assert answer.added + answer.already_present == answer.session.progress.imported == MANY
        assert not answer.session.paused


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_client_finishes_its_fork_across_a_restart(servers, ending):
    server = servers[0]
    create_with_many(server)
    with ng.connect(server.address, retry_timeout=30) as client, ThreadPoolExecutor() as pool:
        forking = pool.submit(client.session("old").fork, "new")
        while len(client.sessions()) < 2 and not forking.done():
            time.sleep(0.002)
        server.restart(ending)
        new = forking.result()
        assert new.progress.imported == MANY
        assert len(new.ask()) == 1


def test_forks_into_a_session_with_other_results_add_each_result_once(servers):
    create_with_many(servers[0])
    with ng.connect(servers[0].address) as client:
        seed = RawClient(servers[0].address).GetSession(session_id="old").spec.seed
        new = client.create_session("new", {"x": ng.Real(0, MANY)}, algorithm="random", seed=seed)
        # One result of its own, and one of the two that the source has at x = 7.
        new.import_trials([({"x": 0.5}, 1), ({"x": 7}, 7)])

    def fork(server):
        return RawClient(server.address).ForkSession(source_id="old", changes={"id": "new"})

    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(fork, servers))
    assert sum(answer.added for answer in answers) == MANY - 1
    again = fork(servers[0])
    assert (again.added, again.already_present) == (0, MANY)
    assert again.session.progress.imported == MANY + 1


def test_a_result_with_a_gradient_stands_for_one_copy_without(client, raw):
    count = 1100  # More than one batch, so equal copies come in different batches.

    def create(name, times, **gradient):
        session = client.create_session(name, LINE, algorithm="random", seed=1)
        for occurrence in range(1, times + 1):
            common = {"result": {"value": 1, **gradient}, "occurrence": occurrence}
            trials = [{"params": {"x": {"real": i / 200}}, **common} for i in range(count)]
            raw.ImportTrials(session_id=name, trials=trials)
        return session

    create("with", 2, gradient={"x": {"real": 1}})
    without = create("without", 4)
    for _ in range(2):
        assert without.fork("with").progress.imported == 4 * count


def test_what_is_left_out_has_a_cause_and_a_name(start_server):
    server = start_server(http=True)
    with ng.connect(server.address) as client:
        old = client.create_session("old", LINE)
        results = [ng.Result({"x": x}, x, metrics={"gain": x} if x > 1 else {}) for x in range(9)]
        old.import_trials(results)
        old.ask()
    changes = {
        "id": "new",
        "bounds": [{"parameter": "x", "upper": 5}],
        "objective": {"metric": "gain", "direction": "DIRECTION_MAXIMIZE"},
    }
    answer = HttpClient(server.http)("POST", "/v1/sessions/old:fork", {"changes": changes})
    assert (answer["added"], answer["session"]["progress"]["bestValue"]) == ("4", 5)
    fields = "cause", "name", "count", "exampleTrialId"
    assert [tuple(entry[field] for field in fields) for entry in answer["leftOut"]] == [
        ("LEFT_OUT_CAUSE_MISSING_METRIC", "gain", "2", "1"),
        ("LEFT_OUT_CAUSE_NO_RESULT", "", "1", "10"),
        ("LEFT_OUT_CAUSE_PARAMETER_DOES_NOT_FIT", "x", "3", "7"),
    ]

    spec = {"parameters": [{"name": "y", "real": {"lower": 0, "upper": 1}}]}
    whole = {"session": {"id": "other", "spec": spec, "paused": True}}
    answer = HttpClient(server.http)("POST", "/v1/sessions/old:fork", whole)
    assert answer["leftOut"][1]["example"] == "trial 1: is required"
    assert (answer["session"]["paused"], answer["session"]["unfinishedForkOf"]) == (True, "")


def test_results_of_another_length_are_left_out(client, raw):
    client.create_session("old", LINE, seed=1).import_trials([ng.Result({"x": 1}, 1, [0, 0])])
    client.create_session("new", LINE, seed=1).import_trials([ng.Result({"x": 2}, 1, [0])])
    (entry,) = raw.ForkSession(source_id="old", changes={"id": "new"}).left_out
    assert (entry.cause, entry.name) == (fork_pb2.LEFT_OUT_CAUSE_RESULT_DOES_NOT_FIT, "constraints")


def test_failures_that_lack_the_constraints_do_not_shut_out_later_results(client):
    old = client.create_session("old", LINE, algorithm="random")
    failures = [ng.Result({"x": i / 100}, math.nan, metrics={"gain": 1}) for i in range(1000)]
    old.import_trials([*failures, ng.Result({"x": 10}, 1, [0], metrics={"gain": 2})])
    progress = old.fork("new", objective="gain").progress
    assert (progress.failed, progress.completed) == (1000, 1)


@pytest.mark.parametrize(
    ("request_fields", "code", "field"),
    [
        ({}, "INVALID_ARGUMENT", "changes"),
        ({"changes": {}}, "INVALID_ARGUMENT", "changes.id"),
        ({"source_id": "none", "changes": {"id": "new"}}, "NOT_FOUND", "source_id"),
        ({"source_uid": "stale", "changes": {"id": "new"}}, "NOT_FOUND", "source_uid"),
        ({"session": {"id": "new"}}, "INVALID_ARGUMENT", "session.spec"),
        (
            {"changes": {"id": "new", "bounds": [{"parameter": "y"}]}},
            "INVALID_ARGUMENT",
            "changes.bounds[0].parameter",
        ),
        (
            {"changes": {"id": "new", "budget": {"max_evaluations": 0}}},
            "INVALID_ARGUMENT",
            "session.budget.max_evaluations",
        ),
        ({"changes": {"id": "taken"}}, "ALREADY_EXISTS", "session.spec"),
        ({"changes": {"id": "new"}}, "RESOURCE_EXHAUSTED", "the project is at its limit of 2"),
    ],
)
def test_a_refused_fork_leaves_nothing_behind(start_server, request_fields, code, field):
    server = start_server(in_memory=True, flags=["--max-sessions", 2])
    with ng.connect(server.address) as client:
        client.create_session("old", LINE).import_trials([({"x": 1}, 1)])
        taken = client.create_session("taken", {"x": ng.Real(0, 3)})
        if code not in ("RESOURCE_EXHAUSTED", "ALREADY_EXISTS"):
            taken.delete()
        raw = RawClient(server.address)
        before = raw.ListSessions()
        with pytest.raises(grpc.RpcError) as refusal:
            raw.ForkSession(**{"source_id": "old"} | request_fields)
        assert refusal.value.code().name == code
        assert refusal.value.details().startswith(field)
        assert raw.ListSessions() == before
