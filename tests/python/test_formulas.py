"""Rules, derived values and mixtures."""

import asyncio
import pickle

import natgrad as ng
import numpy as np
import pytest

SIDES = {"a": ng.Real(0, 10), "b": ng.Real(0, 10)}


def corners(trial):
    return {"hot": (trial["a"] - 1) ** 2 + trial["b"], "cold": (trial["a"] - 3) ** 2 + trial["b"]}


def test_no_trial_breaks_a_rule_and_the_best_lies_on_it(client):
    seen = []

    def f(trial):
        seen.append(trial["a"] + trial["b"])
        return -trial["a"] * trial["b"]

    result = ng.minimize(f, SIDES, rules="a + b <= 3", max_evaluations=40, seed=1, server=client)
    assert max(seen) <= 3 and result.fun == pytest.approx(-2.25, abs=1e-2)
    [limit] = result.limits
    assert (limit.kind, limit.name, limit.limit) == ("rule", "a + b <= 3", 3)
    assert str(limit) == f"a + b <= 3 holds at {limit.value:.15g}"
    assert "a + b &lt;= 3" in client.session(result.session_name)._repr_html_()


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"rules": ["a <= 1", "a + typo <= 1"]}, r"rules\[1\].*typo"),
        ({"rules": ["a + b >= 21"]}, r"a \+ b >= 21"),
        ({"rules": [lambda a: a < 1]}, r"^rules\[0\]: must be a formula"),
        ({"rules": {"size": "a <= 1"}}, "^rules: must be a list"),
        ({"derived": {"area": "a *"}}, "derived.*area"),
        ({"derived": {"area": 5}}, r"^derived\['area'\]: must be a formula"),
        ({"space": {"m": ng.Mixture(3, lower=0.4)}}, r"^space\['m'\]"),
        ({"space": SIDES | {"c": ng.Real(0, 1, when=False)}}, r"^space\['c'\].when: must be"),
        ({"space": SIDES | {"c": ng.Real(0, 1, when="typo > 1")}}, r"^space\['c'\].*typo"),
    ],
)
def test_a_bad_formula_is_named(client, settings, error):
    with pytest.raises(ng.InvalidArgumentError, match=error):
        client.create_session("s", **{"space": SIDES} | settings)


def test_a_point_from_outside_must_keep_the_rules(client):
    session = client.create_session("s", SIDES, rules=["a + b <= 3"])
    with pytest.raises(ng.InvalidArgumentError, match=r"^points\[1\].*a \+ b <= 3"):
        session.enqueue([{"a": 1, "b": 2}, {"a": 2, "b": 2}])
    with pytest.raises(ng.InvalidArgumentError, match=r"a \+ b <= 3"):
        session.import_trials([({"a": 2, "b": 2}, 1)])
    assert session.trials() == []


def test_derived_values_before_and_after_the_result(client):
    derived = {"area": "a * b", "worst": "max(hot, cold)"}
    session = client.create_session("s", SIDES, derived=derived, objective="worst")
    session.enqueue({"a": 2, "b": 3})
    [trial] = session.ask()
    assert pickle.loads(pickle.dumps(trial)).derived == {"area": 6}
    assert "area" in trial._repr_html_()
    with pytest.raises(KeyError, match=r"trial.derived\['area'\]"):
        trial["area"]
    session.tell(trial, metrics={"hot": 7, "cold": 5})
    best = session.best()
    assert (best.value, best.derived) == (7, {"area": 6, "worst": 7})
    assert session.to_dataframe()["metrics.area"].tolist() == [6]


def test_a_resumed_search_checks_the_metrics_behind_a_derived_goal(client):
    calls = []

    def run(budget, shift=0):
        def f(trial):
            calls.append(trial.id)
            hot, cold = corners(trial).values()
            return {"hot": hot, "cold": cold + shift + trial.derived["area"], "old": len(calls)}

        derived = {"area": "a * b", "worst": "max(hot, margin)", "margin": "cold + 1"}
        settings = {"derived": derived, "objective": "worst", "server": client, "name": "s"}
        return ng.minimize(f, SIDES, max_evaluations=budget, seed=1, **settings)

    run(6)
    assert run(8).nfev == 8 and len(calls) <= 10
    with pytest.raises(ng.FailedPreconditionError, match="cold = "):
        run(9, shift=1)


def test_a_fork_changes_rules_and_derived_values(client, caplog):
    derived = {"area": "a * b", "sum": "a + b"}
    old = client.create_session("old", SIDES, rules=["b <= 9"], derived=derived, objective="hot")
    points = [{"a": a, "b": 1} for a in (0, 2, 8)]
    old.import_trials(ng.Result(point, metrics=corners(point)) for point in points)

    changes = {"worst": "max(hot, cold)", "sum": None}
    new = old.fork("new", rules=[*old.rules, "a <= 5"], derived=changes, objective="worst")
    assert new.rules == ["b <= 9", "a <= 5"]
    assert new.derived == {"area": "a * b", "worst": "max(hot, cold)"}
    assert [trial.value for trial in new.trials()] == [10, 2]
    assert "left out 1" in caplog.text and "a <= 5" in caplog.text
    assert (old.fork("same").rules, old.fork("free", rules=[]).rules) == (["b <= 9"], [])
    with pytest.raises(ng.InvalidArgumentError, match=r"^derived\['no'\]: is no derived value"):
        old.fork("bad", derived={"no": None})


def test_a_plain_number_is_the_metric_value_that_the_objective_reads(client):
    goal = {"derived": {"c": "value + a"}, "objective": "c"}
    session = client.create_session("s", SIDES, max_evaluations=4, **goal)
    session.optimize(lambda trial: 2 * trial["b"])
    expected = [{"value": 2 * t["b"], "c": 2 * t["b"] + t["a"]} for t in session.trials()]
    assert len(expected) == 4 and [trial.metrics for trial in session.trials()] == expected

    other = client.create_session("other", SIDES, derived={"c": "hot + a"}, objective="c")
    with pytest.raises(ng.InvalidArgumentError, match="by name instead of a plain value"):
        other.tell(other.ask(1)[0], 1)


def test_a_mixture_reaches_a_corner_of_its_bounds(client):
    seen = []

    def f(trial):
        seen.append(trial["m"])
        return trial["m"] @ [1, 2, 3]

    space = {"m": ng.Mixture(3, upper=[0.25, 1, 1], initial=[0.2, 0.3, 0.5])}
    result = ng.minimize(f, space, max_evaluations=40, seed=1, server=client)
    assert seen[0] == pytest.approx([0.2, 0.3, 0.5])
    assert np.sum(seen, axis=1) == pytest.approx(1, abs=1e-12) and np.min(seen) >= 0
    assert result.x["m"] == pytest.approx([0.25, 0.75, 0], abs=1e-9)


def test_the_asyncio_client_takes_formulas(server):
    async def search():
        async with ng.connect_async(server.address) as client:
            session = await client.create_session(
                "s", SIDES, max_evaluations=3, rules=["sum <= 1"], derived={"sum": "a + b"}
            )
            result = await session.optimize(lambda trial: trial.derived["sum"])
            return result.fun, (await session.fork("new", rules=["sum <= 2"])).rules

    value, rules = asyncio.run(search())
    assert value <= 1 and rules == ["sum <= 2"]


def test_a_broken_rule_never_reads_as_one_that_holds():
    assert str(ng.Limit("rule", "a <= 3", True, 3, 3.5, None)) == "a <= 3 is missed by 0.5"
    assert str(ng.Limit("rule", "a >= 3", False, 3, 2.5, None)) == "a >= 3 is missed by 0.5"
    assert "holds" in str(ng.Limit("rule", "a + b <= 0.3", True, 0.3, 0.1 + 0.2, None))
