"""Several objectives: stating them, giving their results, and reading the front."""

import asyncio
import collections
import io
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import natgrad as ng
import numpy as np
import pandas as pd
import pytest
from support.objectives import as_a_tuple
from support.workers import PLANE

GOAL = {"mass": "minimize", "gain": "maximize"}
LINE = {"x": ng.Real(0, 10)}
Swapped = collections.namedtuple("Swapped", "gain mass")


@pytest.fixture
def server(start_server):
    return start_server(in_memory=True)


@pytest.fixture
def session(client):
    """Trials 1, 2 and 5 are the front. Trial 3 is dominated, and trial 4 is infeasible."""
    session = client.create_session(
        "s",
        LINE,
        "random",
        objectives=GOAL,
        thresholds={"mass": 5, "gain": 15},
        constraints={"heat": (None, 1)},
    )
    rows = [(3, 40, 0), (1, 10, 0), (4, 30, 0), (0, 99, 2), (2, 20, 0)]
    session.import_trials(
        ng.Result({"x": x}, (mass, gain), metrics={"heat": heat})
        for x, (mass, gain, heat) in enumerate(rows)
    )
    return session


def test_the_front_is_a_list_of_trials_with_a_hypervolume(session):
    assert (session.objectives, session.thresholds) == (GOAL, {"mass": 5, "gain": 15})
    assert (session.progress.front_size, session.best().id) == (3, 2)
    for front in (session.front(), pickle.loads(pickle.dumps(session.front()))):
        assert [trial.id for trial in front] == [2, 5, 1] and front[-1].params == {"x": 0}
        assert front.to_numpy().tolist() == [[1, 10], [2, 20], [3, 40]]
        assert front.hypervolume == 3 * 5 + 2 * 20 == front.growth[-1][1]
        assert (front.reference, front.beyond_thresholds) == ({"mass": 5, "gain": 15}, {2})


def test_the_front_as_tables(session):
    front = session.front()
    assert [line.split() for line in repr(front).splitlines()[:3]] == [
        ["A", "front", "of", "3", "trials,", "hypervolume", "55"],
        ["id", "mass", "(min)", "gain", "(max)", "thresholds", "x"],
        ["2", "1", "10", "missed", "1"],
    ]
    for shown in (front, session):
        assert "hypervolume 55" in shown._repr_html_() and "best" not in shown._repr_html_()
    table = front.to_dataframe()
    assert table.pop("beyond_thresholds").tolist() == [True, False, False]
    exported = session.to_dataframe(front_only=True, order_by="best")
    pd.testing.assert_frame_equal(table, exported[table.columns])
    session.export(file := io.StringIO(), front_only=True)
    assert [line.split(",")[0] for line in file.getvalue().splitlines()] == ["id", "1", "2", "5"]


def test_the_table_has_the_columns_of_an_export(client):
    space = {
        "kind": ng.Choice([1, None, "a"]),
        "n": ng.Integer(1, 9, when="kind == 'a'"),
        "r": ng.Real(0, 1, when="kind == 'a'"),
        "m": ng.Rotation(2),
    }
    session = client.create_session("s", space, "random", 1, 12, objectives=GOAL)
    table = session.optimize(lambda trial: (trial.id, trial.id)).front.to_dataframe()
    exported = session.to_dataframe()
    assert set(table) == {name for name in exported if name.startswith(("params.", "metrics."))}
    pd.testing.assert_frame_equal(table, exported[table.columns])
    assert all(answer.repeated for answer in session.enqueue(table))


def test_an_empty_front_and_that_of_one_objective(client):
    session = client.create_session("s", LINE, objectives=GOAL)
    front = session.front()
    assert front == [] and front.hypervolume is None and front.to_numpy().shape == (0, 2)
    assert "empty" in repr(front) and front.to_dataframe().empty
    single = client.create_session("one", LINE, max_evaluations=3)
    result = single.optimize(lambda trial: trial["x"])
    assert [trial.id for trial in single.front()] == [result.trial.id] and "front" not in result


def test_a_front_of_many_pages_is_read_whole(client):
    session = client.create_session("s", LINE, "random", objectives=GOAL)
    session.import_trials(({"x": i / 1000}, (i, i)) for i in range(2300))
    front = session.front()
    assert [trial.value for trial in front] == list(range(2300))
    for shown in (repr(front), session._repr_html_()):
        assert "2,300 trials" in shown and "2.299" in shown and len(shown) < 10_000


def test_pages_that_do_not_fit_together_are_read_again(scripted, scripted_client):
    def page(id, size, token=""):
        member = {"trial": {"id": id}, "values": [id, id], "results": 1}
        axes = [{"objective": {"metric": name}} for name in GOAL]
        return {"members": [member], "size": size, "objectives": axes, "next_page_token": token}

    changed = [page(1, 2, "next"), page(2, 3)]
    scripted.script["GetFront"] = [*changed, page(3, 2, "next"), page(4, 2), *changed * 3]
    session = scripted_client.session("s")
    assert [trial.id for trial in session.front()] == [3, 4]
    with pytest.raises(ng.UnavailableError, match="the front changed"):
        session.front()


def test_under_noise_the_members_have_their_means(client):
    session = client.create_session("s", LINE, "random", objectives=GOAL, noisy=True)
    session.import_trials(({"x": 1}, values) for values in [(1, 10), (3, 14)])
    [member] = front = session.front()
    assert (member.value, member.metrics) == (2, {"mass": 2, "gain": 12})
    assert front.standard_errors[member.id] == pytest.approx({"mass": 1, "gain": 2})
    assert "12 ± 2" in repr(front) and front.to_dataframe()["results"].tolist() == [2]
    assert session.best().metrics == member.metrics and "unconfirmed" not in repr(front)


def test_a_printed_front_warns_of_single_draws_and_of_missed_thresholds(client):
    session = client.create_session("s", LINE, objectives=GOAL, thresholds={"gain": 50}, noisy=True)
    session.import_trials([({"x": 1}, (1, 10)), ({"x": 2}, (2, 20))])
    front = session.front()
    for shown in (repr(front), front._repr_html_(), session._repr_html_()):
        assert "none meets the thresholds; 2 unconfirmed" in shown
        assert shown.count("1 (unconfirmed)") == 2
    assert front.to_dataframe()["results"].tolist() == [1, 1]


def test_a_newcomer_is_pointed_to_the_right_argument(client, session):
    for call in (session.fork, lambda name, **goal: client.create_session(name, LINE, **goal)):
        for goal in ({"objective": list(GOAL)}, {"direction": list(GOAL.values())}):
            with pytest.raises(ng.InvalidArgumentError, match="For several, give `objectives`"):
                call("new", **goal)
    with pytest.raises(ng.InvalidArgumentError, match=r"^objective: is required.*several"):
        session.fork("new", direction="maximize")
    single = client.create_session("one", LINE, "random")
    with pytest.raises(ng.InvalidArgumentError, match="with several `objectives`"):
        single.tell(single.ask(1)[0], (1, 2))
    named = client.create_session("x", LINE, "random", objectives=GOAL | {"x": "minimize"})
    with pytest.raises(ng.InvalidArgumentError, match=r"parameter of that name.*derived"):
        named.tell(named.ask(1)[0], {"mass": 1, "gain": 2})


def test_every_form_of_a_result(client):
    forms = [
        (1, 2),
        [1, 2],
        np.array([1, 2]),
        (np.array([1]), 2),
        Swapped(2, 1),
        {"gain": 2, "mass": 1},
        ng.Result(value=(1, 2)),
        ng.Result(value=1, metrics={"gain": 2}),
        (1, None),
        (math.nan, 2),
        math.nan,
    ]
    session = client.create_session("s", LINE, "random", objectives=GOAL, max_evaluations=11)
    session.optimize(lambda trial: forms[trial.id - 1])
    trials = session.trials()
    assert [trial.metrics for trial in trials[:8]] == [{"mass": 1, "gain": 2}] * 8
    assert [trial.failure_kind for trial in trials[8:]] == ["not_finite"] * 3
    session.set_budget(max_evaluations=None)
    first, second = session.ask(2)
    with pytest.raises(ng.InvalidArgumentError, match=r"value: must be 2 numbers.*'mass', 'gain'"):
        session.tell(first, (1, 2, 3))
    with pytest.raises(ng.InvalidArgumentError, match=r"metrics\['gain'\]: is given in the value"):
        session.tell(first, (1, 2), metrics={"gain": 3})
    session.tell(first, (0, 3))
    session.tell_and_ask([(second, (5, 6))])
    assert session.front().to_numpy().tolist() == [[0, 3], [5, 6]]


@pytest.mark.parametrize("returned", [(1, 2, 3), 1.0, {"mass": 1}])
def test_a_function_that_lacks_an_objective_costs_no_budget(client, returned):
    session = client.create_session("s", LINE, objectives=GOAL, max_evaluations=5)
    with pytest.raises(ng.EvaluationError, match="gain"):
        session.optimize(lambda trial: returned)
    assert session.progress.evaluations == 0


def test_a_tuple_under_every_executor(server, client):
    async def coroutine(trial):
        return as_a_tuple(trial)

    async def under_asyncio():
        async with ng.connect_async(server.address) as twin:
            session = await twin.session("s")
            for budget, f in [(8, coroutine), (10, as_a_tuple)]:
                await session.set_budget(budget)
                result = await session.optimize(f, 2)
            assert [t.id for t in result.front] == [t.id for t in await session.front()]

    session = client.create_session("s", PLANE, "random", objectives=GOAL)
    with ThreadPoolExecutor(2) as pool:
        for budget, workers, executor in [(2, 2, None), (4, 2, pool), (6, 1, "processes")]:
            session.set_budget(budget)
            session.optimize(as_a_tuple, workers, executor=executor)
    asyncio.run(under_asyncio())
    trials = session.trials("state = completed")
    assert len(trials) == 10
    assert all((t.metrics["mass"], t.metrics["gain"]) == as_a_tuple(t) for t in trials)


def test_minimize_gives_the_front_and_notices_a_changed_objective(client):
    def search(scale):
        return ng.minimize(
            lambda x: (x[0], scale * (x[0] - x[1] ** 2)),
            bounds=[(0, 1), (-1, 1)],
            constraints={"type": "ineq", "fun": lambda x: 0.8 - x[0]},
            objectives=GOAL,
            max_evaluations=15,
            seed=1,
            server=client,
            name="s",
        )

    result = search(1)
    assert len(result.front) > 2 and all(trial["x"][0] <= 0.8 for trial in result.front)
    assert result.fun == result.x[0] == result.front[0].value
    for shown in (repr(result), result._repr_html_()):
        assert f"A front of {len(result.front)} trials" in shown and "fun" not in shown
    assert search(1).front.hypervolume == result.front.hypervolume
    with pytest.raises(ng.FailedPreconditionError, match="f is not the function"):
        search(2)


def test_minimize_gives_a_front_a_default_budget(client):
    result = ng.minimize(
        as_a_tuple, PLANE, objectives=GOAL, callback=lambda x: True, server=client, name="s"
    )
    assert (client.session("s").budget.max_evaluations, len(result.front)) == (1000, 1)


def test_forks_between_one_objective_and_several(session):
    one = session.fork("one", objective="gain", target=50)
    assert (one.objectives, one.thresholds, one.best().value) == ({"gain": "maximize"}, {}, 40)
    again = one.fork("again", objectives={"gain": "maximize", "mass": "minimize"})
    assert [trial.value for trial in again.front()] == [40, 20, 10] and again.budget.target is None
    assert session.fork("same").thresholds == session.thresholds
    moved = session.fork("moved", thresholds={"mass": None, "gain": 25})
    assert (moved.objectives, moved.thresholds) == (GOAL, {"gain": 25})
    assert session.fork("kept", thresholds={"gain": 25}).thresholds == {"mass": 5, "gain": 25}


def test_a_goal_that_contradicts_itself_is_refused(client):
    source = client.create_session("source", LINE)
    cases = [
        ({"objectives": GOAL, "objective": "value"}, "objective: cannot be given with"),
        ({"objectives": GOAL, "direction": "minimize"}, "direction: cannot be given with"),
        ({"objectives": GOAL, "target": 1}, "target.*threshold"),
        ({"objectives": ["mass", "gain"]}, "objectives: must be a dict such as"),
        ({"objectives": {}}, "objectives: must be a dict such as"),
        ({"objectives": {"mass": "min"}}, r"objectives\['mass'\]: must be 'minimize' or"),
        ({"objectives": dict.fromkeys("abcdefg", "minimize")}, "objectives.*(6|six)"),
        ({"objectives": GOAL, "thresholds": {"Gain": 1}}, r"thresholds\['Gain'\]: is not one of"),
        ({"objectives": GOAL, "thresholds": {"gain": math.nan}}, r"^thresholds\['gain'\]"),
        ({"thresholds": {"value": 1}}, "thresholds: need several .* `constraints`"),
        ({"objective": "a", "thresholds": {"a": 1}}, "thresholds: need several"),
    ]
    for arguments, words in cases:
        for call in (client.create_session, source.fork):
            with pytest.raises(ng.InvalidArgumentError, match=words):
                call("s", LINE, **arguments)
    assert [session.name for session in client.sessions()] == ["source"]
