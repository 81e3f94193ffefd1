"""Results that carry residuals."""

import json
import urllib.request

import grpc
import natgrad as ng
import numpy as np
import pytest
from support.objectives import residuals_of_a_line

SPACE = {"x": ng.Real(-5, 5)}


@pytest.fixture
def session(client):
    return client.create_session("s", SPACE)


def test_the_value_is_the_sum_of_squares(session):
    first, second, third = session.ask(3)
    session.tell(first, residuals=np.array([[1, 2], [3, -4]]))
    session.tell(second, 1.0001, residuals=[1, 0, 0, 0], metrics={"time": 3})
    session.tell(third, 7)
    assert [trial.value for trial in session.trials()] == [30, 1, 7]
    assert list(session.trials()[0].residuals) == [1, 2, 3, -4]
    assert list(session.best().residuals) == [1, 0, 0, 0]
    assert session.trial(third.id).residuals is None
    assert session.trials(residuals=False)[0].residuals is None
    assert session.tell(first, residuals=[1, 2, 3, -4]).repeated
    with pytest.raises(ng.AlreadyExistsError):
        session.tell(first, residuals=[1, 2, 3, 4])


@pytest.mark.parametrize(
    ("residuals", "note"),
    [([1, np.nan], "residuals[1] is nan"), ([None], "residuals[0] is nan"), ([1e200], "is inf")],
)
def test_a_residual_that_is_not_finite_fails_the_trial(session, residuals, note):
    answer = session.tell(session.ask()[0], 5, residuals=residuals)
    assert (answer.state, note in answer.note) == ("failed", True)
    assert session.tell(session.ask()[0], residuals=[1, 2, 3]).state == "completed"


@pytest.mark.parametrize(
    ("told", "words"),
    [
        ({"residuals": [1, 2, 3]}, "residuals: has 3 numbers, but earlier results had 2"),
        ({"residuals": [1, 2], "value": 2.5}, "value: is 2.5 but the sum .* is 5"),
        ({"residuals": [1, 2], "metrics": {"value": np.nan}}, "is nan but the sum"),
        ({"residuals": []}, "residuals: has 0 numbers"),
        ({"residuals": np.ones(100_001)}, "100000"),
    ],
)
def test_bad_residuals_are_refused_also_after_a_restart(server, session, told, words):
    first, second = session.ask(2)
    session.tell(first, residuals=[3, 4])
    server.kill()
    server.start()
    with pytest.raises(ng.InvalidArgumentError, match=words):
        session.tell(second, **told)
    assert session.trial(second.id).state == "running"
    assert list(session.trial(first.id).residuals) == [3, 4]


def test_a_maximized_objective_takes_none(client):
    session = client.create_session("s", SPACE, direction="maximize")
    with pytest.raises(ng.InvalidArgumentError, match=r"residuals: need .* minimized"):
        session.tell(session.ask()[0], residuals=[1])


def test_the_server_states_its_limit(session, raw):
    result = {"trial_id": session.ask()[0].id, "residuals": [0.0] * 100_001}
    with pytest.raises(grpc.RpcError, match=r"residuals: .* the limit is 100000"):
        raw.Tell(session_id="s", results=[result])


def test_a_fork_keeps_them_for_the_same_objective(session):
    session.tell(session.ask()[0], residuals=[3, 4], metrics={"mass": 2})
    same = session.fork("same", {"x": ng.Real(-9, 9)}).best()
    assert (same.value, list(same.residuals)) == (25, [3, 4])
    other = session.fork("other", objective="mass").best()
    assert (other.value, other.residuals) == (2, None)
    assert session.fork("worst", direction="maximize").best().value == 25


@pytest.mark.parametrize("executor", [None, "processes"])
def test_minimize_resumes_only_the_same_residuals(natgrad_binary, tmp_path, executor):
    options = {"data": tmp_path, "binary": natgrad_binary, "workers": 2, "executor": executor}
    ng.minimize(residuals_of_a_line, SPACE, max_evaluations=6, **options)
    best = ng.minimize(residuals_of_a_line, SPACE, max_evaluations=10, **options).trial
    assert list(best.residuals) == [best["x"] - 1, best["x"] - 2]
    options["executor"] = None
    with pytest.raises(ng.FailedPreconditionError, match="f is not the function"):
        ng.minimize(lambda t: {"residuals": [t["x"], 9]}, SPACE, max_evaluations=12, **options)


@pytest.mark.parametrize("store", ["memory", "sqlite", "postgres"])
def test_long_lists_travel_only_when_they_are_asked_for(start_server, request, store):
    database = request.getfixturevalue("postgres").new_database() if store == "postgres" else None
    server = start_server(in_memory=store != "sqlite", http=True, postgres=database)

    def get(path):
        with urllib.request.urlopen(f"http://{server.http}/v1/sessions{path}") as answer:
            return answer.read()

    with ng.connect(server.address) as client:
        session = client.create_session("s", SPACE, max_evaluations=12, algorithm="random")
        session.optimize(lambda t: ng.Result(residuals=np.full(100_000, t["x"])), workers=12)
        trials = session.trials(order_by="value desc")
        assert [trial.value for trial in trials] == sorted((t.value for t in trials), reverse=True)
        assert [set(trial.residuals) for trial in trials] == [{trial["x"]} for trial in trials]
        assert len(trials) == len(session.overview().sample.ids) == 12
        for path in ("", "/s", "/s/overview", "/s:watch?afterRevision=0"):
            assert len(get(path)) < 50_000
        page = json.loads(get("/s/trials?omitResiduals=true"))["trials"]
        assert [trial["residualCount"] for trial in page] == [100_000] * 12
        session.delete()
