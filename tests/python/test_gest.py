"""The gest-api generator, driven by hand in the ways that the standard and its drivers do."""

import copy
import gc
import math
import pickle
import threading
import time

import natgrad as ng
import numpy as np
import pandas as pd
import psutil
import pytest
from gest_api import Generator
from gest_api.vocs import (
    VOCS,
    BoundsConstraint,
    ContinuousVariable,
    DiscreteVariable,
    MinimizeObjective,
)
from natgrad.gest import NatgradGenerator

PLANE = {"x": [-5, 5], "y": [-5, 5]}


def vocs(**changes):
    return VOCS(**{"variables": PLANE, "objectives": {"f": "MINIMIZE"}} | changes)


def bowl(inputs):
    """Under the limit x + y > 0, the least value is 0.5, at (1.5, -1.5)."""
    x, y = inputs["x"], inputs["y"]
    return {"f": (x - 1) ** 2 + (y + 2) ** 2, "sum": x + y}


def evaluated(points, f=bowl):
    return [point | f(point) for point in points]


def run(generator, steps, f=bowl, batch=1):
    rows = []
    for _ in range(steps):
        results = evaluated(generator.suggest(batch), f)
        assert len(results) == batch
        generator.ingest(results[::-1])
        rows += results
    return rows


def counts(generator, *names):
    progress = generator.session.progress
    return tuple(getattr(progress, name) for name in names)


def wait_until(condition):
    while not condition():
        time.sleep(0.02)


@pytest.fixture
def make(client):
    return lambda problem=None, **settings: NatgradGenerator(
        problem or vocs(), server=client, seed=1, **settings
    )


@pytest.fixture
def private_servers(natgrad_binary, monkeypatch):
    """Lists the processes that the test has started."""
    monkeypatch.setenv("NATGRAD_BINARY", str(natgrad_binary))
    before = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - before


def test_no_suggestion_breaks_a_rule(make):
    points = make(rules="x + y >= 9").suggest(10)
    assert min(point["x"] + point["y"] for point in points) >= 9


def test_suggest_without_a_number_ends_with_the_budget(make):
    generator = make(vocs(constraints={"sum": ["GREATER_THAN", 0]}), max_evaluations=40)
    assert isinstance(generator, Generator)
    assert generator.suggest(0) == []
    while points := generator.suggest(None):
        generator.ingest(evaluated(points))
    assert counts(generator, "evaluations") == (40,)
    assert generator.session.best().value == pytest.approx(0.5, abs=1e-3)


def test_every_kind_of_input_comes_in_its_type_and_is_searched(make):
    variables = {
        "real": ContinuousVariable(domain=[0, 1], default_value=0.25),
        "narrow": ContinuousVariable(domain=[0.7, 1.1], dtype="float32"),
        "whole": ContinuousVariable(domain=[0.5, 9], dtype=int),
        "range": {1, 2, 3},
        "size": {0.5, 2, 8},
        "solver": {"cg", "sor"},
        "other": {None, True, (1, 2), "None"},
        "grid": ContinuousVariable(domain=[-1, 1], dtype=(float, (2, 1))),
        "words": DiscreteVariable(values={"on", "off"}, dtype=("U3", (2,))),
    }
    constants = {"alpha": 0.55, "mesh": "fine", "weights": [1, 2]}

    def f(p):
        assert p["words"].shape == (2,)
        assert p["grid"].shape == (2, 1)
        assert type(p["whole"]) is type(p["range"]) is int
        assert 0.7 <= p["narrow"] == float(np.float32(p["narrow"])) <= 1.1
        assert {name: p[name] for name in constants} == constants
        misses = (p["solver"] != "sor") + (p["other"] != (1, 2)) + (p["words"] != "on").sum()
        numbers = [p["real"], p["narrow"], p["whole"] - 4, p["range"] - 2, p["size"] - 2]
        return {"f": -misses - np.sum(np.square(numbers)) - np.sum(p["grid"] ** 2)}

    problem = vocs(variables=variables, constants=constants, objectives={"f": "MAXIMIZE"})
    generator = make(problem, max_evaluations=160)
    rows = run(generator, 40, f, batch=4)
    assert rows[0]["real"] == 0.25
    assert counts(generator, "completed", "imported") == (160, 0)
    assert generator.session.best().value == max(row["f"] for row in rows) > -1

    again = make(problem)
    again.ingest([{name: x for name, x in row.items() if name != "_id"} for row in rows])
    assert again.session.best().value == generator.session.best().value


def test_a_variable_may_lack_bounds(make):
    generator = make(vocs(variables={"x": [-math.inf, math.inf], "y": [0, math.inf]}))
    generator.ingest(evaluated([{"x": 3, "y": 3}]))
    run(generator, 60)
    assert counts(generator, "imported") == (1,)
    assert generator.session.best().value == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"objectives": dict.fromkeys("abcdefg", "MINIMIZE")}, r"objectives: are \['a', 'b'"),
        ({"objectives": {}}, "objectives: .* from 1 to 6"),
        ({"objectives": {"f": "EXPLORE"}}, r"\['f'\]: is ExploreObjective"),
        ({"objectives": {"f": MinimizeObjective(dtype=(float, (2,)))}}, r"\['f'\]: is an array"),
        ({"variables": {}}, "variables: is empty"),
        ({"variables": {"t": "CONTEXTUAL"}}, r"\['t'\]: is a ContextualVariable"),
        ({"variables": {"_id": [0, 1]}}, "'_id', which is taken"),
        ({"variables": {"x": ContinuousVariable(domain=[0, 1], dtype="real")}}, r"\['x'\].dtype"),
        ({"variables": {"x": ContinuousVariable(domain=[0, 1], dtype=(10**6,))}}, "10000 elem"),
        ({"variables": {"x": DiscreteVariable(values={0.5}, dtype=int)}}, "0.5, which its dtype"),
        ({"variables": {"x": DiscreteVariable(values={1}, default_value=2)}}, "default_value"),
        ({"constraints": {"c": ["LESS_THAN", math.nan]}}, r"\['c'\]: is met by no number"),
    ],
)
def test_what_cannot_be_searched_is_refused_at_once(changes, words):
    with pytest.raises(ValueError, match=words):
        NatgradGenerator(vocs(**changes))


def test_several_objectives(make):
    problem = vocs(
        objectives={"sum": "MAXIMIZE", "f": "MINIMIZE"}, constraints={"f": ["LESS_THAN", 30]}
    )
    generator = make(problem, thresholds={"sum": -2})
    rows = run(generator, 5, batch=4)
    generator.ingest([generator.suggest(1)[0] | {"sum": 100}])
    front = generator.session.front()
    assert list(front.objectives.items()) == [("sum", "maximize"), ("f", "minimize")]
    assert front.thresholds == {"sum": -2} and counts(generator, "failed") == (1,)
    feasible = [[row["sum"], row["f"]] for row in rows if row["f"] < 30]
    assert front.to_numpy().tolist()[0] == max(feasible)
    assert front.to_numpy().tolist()[-1] == min(feasible, key=lambda values: values[1])


def test_feasible_means_what_the_standard_checks(make):
    constraints = {
        "low": ["LESS_THAN", 0],
        "high": ["GREATER_THAN", 3],
        "band": BoundsConstraint(range=[1, 2], dtype=(float, (2,))),
    }
    generator = make(vocs(constraints=constraints, observables=["time", "log", "field"]))
    good = {"f": 1, "low": -1, "high": 4, "band": [1, 2], "time": 7, "log": "ok", "field": [1, 2]}
    changes = [{}, {"low": 0}, {"high": 3}, {"band": [1, 2.1]}, {"band": [0.9, 2]}]
    points = generator.suggest(len(changes))
    generator.ingest([p | good | change for p, change in zip(points, changes, strict=True)])
    assert [trial.feasible for trial in generator.session.trials()] == [True] + [False] * 4
    assert generator.session.best().metrics["time"] == 7


def test_what_is_no_number_is_a_failure(make):
    generator = make(vocs(constraints={"c": ["LESS_THAN", 1]}))
    bad = [math.nan, -math.inf, None, pd.NA, np.ma.masked, "-1", [-1, -2], 1j]
    outputs = [{"f": each, "c": 0} for each in bad] + [{"f": -1, "c": each} for each in bad]
    outputs += [{}, {"f": -1}, {"f": -1, "c": 0, "xopt_error": True, "xopt_error_str": "no mesh"}]
    outputs += [{"f": np.float32(2), "c": np.int8(0), "xopt_error": np.False_}]
    points = generator.suggest(np.int64(len(outputs)))
    generator.ingest([point | output for point, output in zip(points, outputs, strict=True)])
    *failed, last = generator.session.trials()
    assert {trial.state for trial in failed} == {"failed"}
    assert [t.reason for t in failed[-2:]] == ["c: is missing from the result", "no mesh"]
    assert generator.session.best().value == last.value == 2


def test_a_result_finds_its_trial_with_or_without_an_id(make):
    generator = make()
    rows = evaluated(generator.suggest(5))
    assert len({row["_id"] for row in rows}) == 5
    ids = [float(rows[0]["_id"]), np.int64(rows[1]["_id"]), None, math.nan, 0]
    generator.ingest([row | {"_id": id} for row, id in zip(rows, ids, strict=True)])
    assert counts(generator, "completed", "imported", "running") == (5, 0, 0)


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"x": 0, "y": 0, "f": 0, "_id": 999}, r"results\[0\]\['_id'\]: is 999"),
        ({"x": 0, "f": 0}, r"results\[0\]: lacks the variable 'y'"),
        ({"x": "0", "y": 0, "f": 0}, r"results\[0\]\['x'\]: must be a number"),
        (3, r"results\[0\]: must be a dict"),
    ],
)
def test_an_unreadable_result_is_refused_and_loses_no_other(make, bad, words):
    generator = make()
    with pytest.raises(ValueError, match=words):
        generator.ingest([bad, *evaluated(generator.suggest(2))])
    assert counts(generator, "completed", "imported") == (2, 0)


@pytest.mark.parametrize("noisy", [False, True])
def test_a_repeated_result_counts_once_and_a_second_one_is_kept(make, noisy):
    generator = make(noisy=noisy)
    [row] = evaluated(generator.suggest(1))
    for _ in range(2):
        generator.ingest([row, row, row | {"f": -1}])
    assert [trial.value for trial in generator.session.trials()] == [row["f"], -1]


def test_the_history_of_another_run_is_imported_if_it_fits(make, caplog):
    problem = vocs(constants={"alpha": 0.5})
    history = run(make(problem), 5)
    generator = make(problem)
    generator.ingest([*history, history[0] | {"x": 6, "f": -1}, history[1] | {"alpha": 1, "f": -1}])
    assert counts(generator, "imported", "evaluations") == (5, 0)
    assert generator.session.best().value == min(row["f"] for row in history)
    assert caplog.text.count("was left out") == 2


def test_a_result_belongs_to_the_point_that_the_driver_ran(make):
    generator = make(max_evaluations=30)
    for _ in range(30):
        [point] = generator.suggest(1)
        generator.ingest(evaluated([point | {"x": round(point["x"], 2) * 0.99}]))
    for trial in generator.session.trials("state = completed"):
        assert trial.value == bowl(trial)["f"]
    assert counts(generator, "evaluations", "running", "queued", "failed") == (30, 0, 0, 0)
    assert generator.session.best().value < 0.01


def test_leases_are_renewed_and_a_lapsed_one_loses_nothing(make):
    generator = make(lease_duration=2)
    slow, changed = generator.suggest(2)
    generator.ingest(evaluated([changed | {"x": 0.123}]))
    wait_until(lambda: counts(generator, "abandoned") != (0,))
    assert generator.session.trials()[0].state == "running"

    generator.session.release_leases()
    assert slow["_id"] not in [point["_id"] for point in generator.suggest(3)]
    generator.ingest(evaluated([slow]))
    assert generator.session.trials()[0].value == bowl(slow)["f"]


def test_a_driver_may_ask_beyond_the_budget(make):
    generator = make(max_evaluations=10)
    assert len({row["x"] for row in run(generator, 5, batch=7)}) > 20
    assert counts(generator, "completed") == (35,)


def test_a_driver_may_ask_after_the_search_has_stopped(make):
    generator = make()
    while points := generator.suggest():
        generator.ingest(evaluated(points, lambda _: {"f": 1}))
    assert generator.session.stop_reason == "all_equal"
    assert len(generator.suggest(3)) == 3


def test_a_finite_space_gives_each_point_once(make):
    generator = make(vocs(variables={"x": {1, 2}, "y": {-2, 0, 7}}))
    rows = run(generator, 1, batch=4)
    with pytest.raises(ValueError, match="num_points: is 4, but natgrad can give 2"):
        generator.suggest(4)
    rows += run(generator, 2)
    assert len({(row["x"], row["y"]) for row in rows}) == 6
    assert generator.suggest() == []
    with pytest.raises(ValueError, match="all 6 points have been tried"):
        generator.suggest(1)


def test_suggest_waits_while_the_session_is_paused(make):
    generator = make()
    generator.session.pause()
    threading.Timer(0.2, generator.session.resume).start()
    assert len(generator.suggest(2)) == 2


def test_finalize_leaves_a_given_client_open(make, client):
    generator = make(name="mine")
    generator.suggest(2)
    generator.finalize()
    assert client.session("mine").progress.queued == 2


def test_a_private_server_runs_only_between_first_use_and_finalize(private_servers):
    generator = NatgradGenerator(vocs(), max_evaluations=20)
    assert not private_servers()
    rows = run(generator, 5)
    late = generator.suggest(1)
    assert len(private_servers()) == 1
    generator.finalize()
    generator.finalize()
    assert not private_servers()

    generator.ingest(evaluated(late))
    rows += run(generator, 5)
    assert len({(row["x"], row["y"]) for row in rows}) == 10
    assert counts(generator, "completed") == (11,)
    assert generator.session.budget.max_evaluations == 15
    generator.finalize()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_on_by_itself(private_servers, duplicate):
    generator = NatgradGenerator(vocs())
    run(generator, 3)
    running = generator.suggest(1)
    twin = duplicate(generator)
    twin.ingest(evaluated(running))
    assert counts(twin, "completed") + counts(generator, "completed") == (4, 3)
    twin.finalize()
    generator.finalize()
    assert not private_servers()


def test_the_calls_that_xopt_makes_beside_the_standard(private_servers):
    generator = copy.deepcopy(NatgradGenerator(vocs(), server=ng.start_server()))
    gc.collect()
    generator.add_data(None)
    rows = [*generator.generate(2), {"x": 1, "y": -2}]
    generator.add_data(pd.DataFrame(evaluated(rows)))
    assert counts(generator, "evaluations", "imported") == (2, 1)
    assert generator.vocs == vocs()


def test_a_data_folder_resumes_the_same_problem_and_refuses_another(private_servers, tmp_path):
    problem = vocs(constants={"alpha": 0.5})
    first = NatgradGenerator(problem, data=tmp_path)
    history = run(first, 3)
    finished, unfinished = first.suggest(2)
    first.finalize()

    second = NatgradGenerator(problem, data=tmp_path)
    second.ingest(history + evaluated([finished]))
    assert second.suggest(1) == [unfinished]
    assert counts(second, "completed", "imported") == (4, 0)
    second.finalize()

    with pytest.raises(ng.AlreadyExistsError):
        NatgradGenerator(vocs(constants={"alpha": 0.6}), data=tmp_path).suggest(1)
    assert not private_servers()


def test_a_retracted_result_does_not_come_back(natgrad_binary):
    generator = NatgradGenerator(vocs(), seed=1, binary=natgrad_binary)
    rows = run(generator, 4)
    generator.session.retract(generator.session.best(), "the mesh was wrong")
    others = sorted(row["f"] for row in rows)[1:]
    generator.ingest(rows)
    assert generator.session.best().value == others[0]
    generator.finalize()
    assert sorted(trial.value for trial in generator.session.trials()) == others
    generator.finalize()
