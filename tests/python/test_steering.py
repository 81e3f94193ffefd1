"""Enqueued points, retracted results, the limit on stalling, and labels."""

import asyncio

import natgrad as ng
import numpy as np
import pandas
import pytest
from support.workers import PLANE, bowl

SPACE = {"value": ng.Integer(0, 9), "kind": ng.Choice([None, 1, "a"]), "x": ng.Vector(2, -5, 5)}
POINTS = [
    {"value": 3, "kind": "a", "x": [0.1, 2.0]},
    {"value": 0, "kind": None, "x": [-5.0, 5.0]},
    {"value": 9, "kind": 1, "x": [1.0, 1 / 3]},
]
LINE = {"a": ng.Real(0, 10)}


def points_of(trials):
    return [{name: np.asarray(x).tolist() for name, x in t.params.items()} for t in trials]


def tell_values(session, values):
    trials = session.ask(len(values))
    session.tell_many(zip(trials, values, strict=True))
    return trials


def test_enqueued_points_go_out_first_and_only_once(client):
    session = client.create_session("s", SPACE, "random")
    answers = session.enqueue(POINTS[0]) + session.enqueue(iter(POINTS))
    assert [answer.repeated for answer in answers] == [False, True, False, False]
    assert session.enqueue([]) == []

    trials = session.ask(4)
    assert [trial.id for trial in trials[:3]] == [answer.trial_id for answer in answers[1:]]
    assert points_of(trials[:3]) == POINTS
    assert [trial.enqueued for trial in trials] == [True, True, True, False]
    assert session.to_dataframe().enqueued.tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    "table",
    [
        pandas.DataFrame(POINTS, index=[7, 7, 2]).assign(note="mine"),
        pandas.DataFrame(
            {
                "x[1]": [2.0, 5.0, 1 / 3],
                "x[0]": [0.1, -5.0, 1.0],
                "kind": ["a", np.nan, 1],
                "value": [3, 0, 9],
            }
        ),
    ],
)
def test_a_table_with_plain_columns(client, table):
    session = client.create_session("s", SPACE, "random")
    session.enqueue(table.iloc[0])
    session.enqueue(table)
    assert points_of(session.trials()) == POINTS


def test_the_table_of_one_session_is_enqueued_in_another(client):
    space = SPACE | {"turn": ng.Rotation(3), "bits": ng.Bits(12)}
    old, new = (client.create_session(name, space, "random") for name in ("old", "new"))
    trials = tell_values(old, range(20))
    new.enqueue(old.to_dataframe())
    for copy, trial in zip(new.ask(20), trials, strict=True):
        assert (copy["value"], copy["kind"]) == (trial["value"], trial["kind"])
        for name in ("x", "turn", "bits"):
            assert copy[name] == pytest.approx(trial[name], abs=1e-14)
    # The objective's column must not stand in for the parameter of the same name.
    with pytest.raises(ng.InvalidArgumentError, match=r"no column 'params\.value'"):
        new.enqueue(old.to_dataframe().drop(columns="params.value"))


@pytest.mark.parametrize(
    ("points", "error"),
    [
        ([POINTS[0], POINTS[1] | {"value": 10}], r"^points\[1\].*value"),
        ([POINTS[0], {"value": 1, "x": [0, 0]}], r"^points\[1\].*kind.*required"),
        ([POINTS[0] | {"typo": 1}], r"^points\[0\].*typo"),
        ([POINTS[0] | {"x": [0, None]}], r"^points\[0\]\['x'\]: must be a number"),
        ([POINTS[0], [1, 2]], r"^points\[1\]: must be a dict"),
        ("points.csv", "^points: must be a list"),
        (pandas.DataFrame(POINTS).assign(value=[1, 2, None]), r"^points\[2\].*value"),
        (pandas.DataFrame(POINTS).drop(columns="kind"), "^points: has no column 'kind'"),
        (pandas.DataFrame(POINTS).rename(columns={"x": "x[1]"}), "only some elements of 'x'"),
        (pandas.DataFrame(POINTS).rename(columns={"x": "kind"}), "more than one column"),
    ],
)
def test_a_bad_point_is_named_and_none_is_queued(client, points, error):
    session = client.create_session("s", SPACE, "random")
    with pytest.raises(ng.InvalidArgumentError, match=error):
        session.enqueue(points)
    assert session.trials() == []


def test_a_retracted_result_stays_on_record_and_its_point_can_run_again(client):
    session = client.create_session("s", LINE, "random")
    wrong, second, third, fourth = tell_values(session, [-100, 2, 3, 4])
    [answer] = session.retract(wrong, "the mesh was wrong")
    assert (answer.trial_id, answer.state, answer.repeated) == (wrong.id, "retracted", False)
    stored = session.trial(wrong.id)
    assert (stored.state, stored.value, stored.reason) == ("retracted", None, "the mesh was wrong")
    assert session.best().id == second.id
    assert "retracted" in repr(session.trials()) and "retracted" in session._repr_html_()
    row = session.to_dataframe().loc[wrong.id]
    assert row.state == "retracted" and np.isnan(row.value)

    answers = session.retract([wrong.id, second], "another reason")
    assert [answer.repeated for answer in answers] == [True, False]
    session.retract(session.to_dataframe(f"id = {third.id}").index, "another reason")
    session.retract(np.int64(fourth.id), "another reason")
    assert (session.progress.retracted, session.progress.completed) == (4, 0)
    with pytest.raises(ng.NoFeasibleTrialError, match="4 retracted"):
        session.best()

    session.enqueue(wrong)
    [again] = tell_values(session, [1])
    assert again.params == wrong.params and session.best().id == again.id != wrong.id


def test_retract_refuses_what_may_mean_another_trial(client):
    deleted = client.create_session("s", LINE, "random")
    [stale] = tell_values(deleted, [1])
    deleted.delete()
    [foreign] = tell_values(client.create_session("other", LINE, "random"), [1])
    session = client.create_session("s", LINE, "random")
    [own] = tell_values(session, [1])
    for trials, error in [
        (stale, "^trials: .*no longer has this trial"),
        ([own, foreign], r"trials\[1\]: belongs to the session 'other'"),
        (np.array([True]), r"trials\[0\]: must be a trial or its id"),
        (session.to_dataframe(), "Pass its `index`"),
        ([own, 99], r"^trials\[1\]"),
    ]:
        with pytest.raises(ng.NatgradError, match=error):
            session.retract(trials, "wrong")
    with pytest.raises(ng.InvalidArgumentError, match="reason"):
        session.retract(own, None)
    assert session.progress.retracted == 0


def test_max_stall_stops_a_session_until_it_is_lifted(client):
    session = client.create_session("s", LINE, "random", max_stall=3)
    result = session.optimize(lambda trial: abs(trial.id - 2))
    assert (result.status, result.success, result.nfev) == ("max_stall", True, 5)
    assert (session.progress.stall, session.budget.max_stall) == (3, 3)
    assert session.fork("same").budget.max_stall == 3
    assert session.fork("patient", max_stall=9).budget.max_stall == 9
    session.set_budget(max_stall=5)
    assert session.optimize(lambda trial: trial.id).nfev == 7
    session.set_budget(max_stall=None)
    assert session.budget.max_stall is None and not session.done


def test_optimize_evaluates_points_that_come_after_the_search_has_ended(client):
    session = client.create_session("s", PLANE, seed=1)
    first = session.optimize(bowl)
    assert first.status == "converged"
    session.enqueue({"x": [4, -4]})
    second = session.optimize(bowl)
    assert second.status == "converged" and second.nfev > first.nfev
    assert [trial.value for trial in session.trials("enqueued = true")] == [34]


def test_labels_are_set_changed_and_found(client):
    session = client.create_session("s", LINE, labels={"team": "rf", "rev.": "b", "old": "1"})
    assert client.create_session("plain", LINE).labels == {}
    session.update(labels={"rev.": "c", "old": None, "empty": ""})
    session.update(labels={})
    assert session.labels == {"empty": "", "rev.": "c", "team": "rf"}
    assert [found.name for found in client.sessions("labels.team = rf")] == ["s"]
    assert "team" in session._repr_html_()
    with pytest.raises(ng.InvalidArgumentError, match=r"labels\['rev'\]: must be a string"):
        session.update(labels={"rev": 2})


def test_the_asyncio_client_steers_too(server):
    async def steer():
        async with ng.connect_async(server.address) as client:
            session = await client.create_session("s", LINE, labels={"team": "rf"})
            await session.enqueue({"a": 7})
            [trial] = await session.ask()
            await session.tell(trial, 1)
            [answer] = await session.retract(trial, "wrong")
            await session.update(labels={"rev": "b"})
            return trial["a"], answer.state, await session.labels()

    assert asyncio.run(steer()) == (7, "retracted", {"rev": "b", "team": "rf"})


@pytest.mark.parametrize(
    ("x0", "enqueue", "expected"),
    [
        ([0, 0], np.array([[1, 2], [3, 4]]), [[1, 2], [3, 4], [0, 0]]),
        ([0, 0], [1, 2], [[1, 2], [0, 0]]),
        ([0, 0], [{"x": [1, 2]}, (3, 4)], [[1, 2], [3, 4], [0, 0]]),
        ([0], [1, 2], [[1], [2], [0]]),
    ],
)
def test_minimize_enqueues_arrays_before_x0(client, x0, enqueue, expected):
    seen = []

    def f(x):
        seen.append(x.tolist())
        return x @ x

    ng.minimize(f, x0, enqueue=enqueue, max_evaluations=len(expected), server=client)
    assert seen == expected


def test_resuming_minimize_adds_only_new_points(natgrad_binary, tmp_path):
    def run(values, f=lambda trial: trial["a"], **settings):
        points = [{"a": a} for a in values]
        place = {"data": tmp_path, "binary": natgrad_binary}
        return ng.minimize(f, LINE, noisy=True, enqueue=points, **place, **settings)

    run([1, 1, 2], max_evaluations=3, max_stall=50, labels={"team": "rf"})
    with pytest.raises(ng.FailedPreconditionError, match="Nothing was stored"):
        run([9], f=lambda trial: -100)
    with pytest.raises(ng.InvalidArgumentError, match=r"^enqueue\[1\].*a"):
        run([8, 11])
    run([1, 1, 2, 3], max_evaluations=5, max_stall=60)
    with ng.start_server(tmp_path, binary=natgrad_binary) as client:
        session = client.session("minimize")
        assert [trial["a"] for trial in session.trials("enqueued = true")] == [1, 1, 2, 3]
        assert (session.budget.max_stall, session.labels) == (60, {"team": "rf"})


def test_a_corrected_function_resumes_once_its_wrong_result_is_retracted(client):
    def run(f, budget):
        points = [{"a": 1}, {"a": 2}, {"a": 3}]
        return ng.minimize(f, LINE, enqueue=points, max_evaluations=budget, server=client, name="s")

    wrong = run(lambda trial: -50 if trial["a"] == 2 else trial["a"], 3).trial
    with pytest.raises(ng.FailedPreconditionError):
        run(lambda trial: trial["a"], 3)
    session = client.session("s")
    session.retract(wrong, "a bug")
    session.enqueue({"a": 2})
    assert run(lambda trial: trial["a"], 4).fun == 1
    assert [trial.value for trial in session.trials()] == [1, None, 3, 2]
