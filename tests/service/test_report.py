"""What the HTML report holds. tests/dashboard opens it in a browser."""

import json
import re

import natgrad as ng


def contents(raw, name):
    html = raw.GetReport(session_id=name).html
    return json.loads(re.search(r'id="report">(.*?)</script>', html, re.DOTALL)[1])


def test_best_trials_are_feasible_first_and_failures_newest_first(client, raw):
    session = client.create_session("s", {"x": ng.Real(0, 1)}, direction="maximize")
    trials = session.ask(6)
    for trial, value, constraint in zip(trials, [1, 9, 3, 2], [0, 1, 0, 0], strict=False):
        session.tell(trial, value, constraints=[constraint])
    session.fail(trials[4], "</script><!--<script>")
    session.fail(trials[5], "$0 $1 é")

    report = contents(raw, "s")
    assert [trial["id"] for trial in report["best"]] == ["3", "4", "1", "2"]
    assert [trial["reason"] for trial in report["failed"]] == ["$0 $1 é", "</script><!--<script>"]
    assert report["overview"]["session"]["progress"]["bestValue"] == 3
    assert "analysis" not in report


def test_a_noisy_session_without_a_front_lists_its_infeasible_points(client, raw):
    goal = {"mass": "minimize", "gain": "maximize"}
    session = client.create_session(
        "s", {"x": ng.Real(0, 1)}, objectives=goal, constraints={"gain": (9, None)}, noisy=True
    )
    session.import_trials(({"x": 1}, values) for values in [(1, 2), (3, 4)])
    report = contents(raw, "s")
    assert [trial["id"] for trial in report["best"]] == ["1"]
    assert [each["value"] for each in report["estimates"]] == [2]


def test_a_learned_model_comes_with_its_bound(client, raw):
    session = client.create_session(
        "s", {"s": ng.Spins(8)}, algorithm="sparse-sngd", seed=1, max_evaluations=100
    )
    session.optimize(lambda trial: float(trial["s"][:-1] @ trial["s"][1:]))
    assert contents(raw, "s")["analysis"]["gap"]["bestValue"] == -7
