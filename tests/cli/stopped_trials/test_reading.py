"""No list, plot or analysis takes a stopped trial for a result."""

import json
import math

import grpc
import numpy as np
import pytest
from natgrad.v1 import importance_pb2, service_pb2


def test_filters_and_orders(sessions):
    sessions.fill("s")
    for text, ids in [
        ("stopped_early = true", [3, 4, 5, 7]),
        ("state = completed AND stopped_early = false", [1, 2]),
        ("metrics.loss < 1.5", [1]),
        ("metrics.heat != 5", [2]),
        ("value < 1.5", [1]),
        ("feasible = true", [1, 2]),
        ("last_measurement.step > 100", [1, 3]),
        ("last_measurement.value >= 7", [6, 7]),
    ]:
        assert sessions.ids("s", "--filter", text) == ids, text
    for order in ("best", "value", "metrics.loss", "metrics.heat desc"):
        assert sessions.ids("s", "--order-by", order) == [1, 2, 3, 4, 5, 6, 7], order
    assert sessions.ids("s", "--order-by", "best desc")[:2] == [2, 1]


def test_the_front_of_a_noisy_session_has_no_stopped_draw(cli, sessions):
    sessions.create("s", noisy=True)
    (cli.folder / "in.csv").write_text("x,loss,heat,stopped_early\n0.5,2,1,0\n0.5,1,1,1\n")
    cli("import", "s", "in.csv")
    assert sessions.ids("s", "--front") == [1]


def test_the_overview_and_a_watch(sessions):
    sessions.fill("s")
    overview = sessions.raw.GetOverview(session_id="s")
    stopped = [False, False, True, True, True, False]
    assert list(overview.sample.stopped_early) == stopped
    assert [each.stopped_early for each in overview.attempts][:6] == stopped
    assert overview.sample.metrics[0].values[:2] == [5, 1]
    assert all(map(math.isnan, overview.sample.metrics[0].values[2:] + overview.sample.values[2:]))

    sessions.create("first")
    sessions.tell("first", metrics={"loss": 1, "heat": 1})
    assert not sessions.raw.GetOverview(session_id="first").sample.stopped_early


def test_a_watch_gets_every_stopped_trial(sessions):
    sessions.create("s")
    sessions.tell("s", stopped_early=True)
    sessions.tell("s", [(9, 1)], metrics={"loss": 1, "heat": 1})
    sessions.tell("s", [(1, 5)], stopped_early=True)

    with sessions.raw.channel() as channel:
        watch = channel.unary_stream(
            "/natgrad.v1.NatgradService/WatchSession",
            service_pb2.WatchSessionRequest.SerializeToString,
            service_pb2.WatchSessionResponse.FromString,
        )
        first = next(watch(service_pb2.WatchSessionRequest(session_id="s", after_revision=0)))
    assert [(t.id, t.stopped_early) for t in first.trials] == [(1, True), (2, False), (3, True)]


def test_show(cli, sessions):
    sessions.fill("s")
    text = cli("show", "s").stdout
    assert "5 completed (3 of them stopped early), 1 failed" in text
    assert "best parameters (trial 1)" in text
    stopped = cli("show", "s", "--trial", 3)
    assert stopped.stderr == ""
    assert "parameters (trial 3, stopped early)" in stopped.stdout
    assert "metrics from mid-run" in stopped.stdout
    assert "0.25 at step 100.5 of 1000" in stopped.stdout
    assert "matter" not in stopped.stdout

    table = cli("show", "s", "--trial", 3, "--curve").stdout
    assert [line.split() for line in table.splitlines()] == [
        ["STEP", "VALUE"],
        ["0", "9"],
        ["100.5", "0.25"],
    ]
    assert cli.json("show", "s", "--trial", "best", "--curve")["steps"][-1] == 1000
    assert "has no measurement" in cli("show", "s", "--trial", 2, "--curve").stderr
    cli("show", "s", "--trial", 99, "--curve", code=4)
    cli("show", "s", "--curve", code=2)


def test_show_and_watch_give_the_savings_and_the_running_trials(cli, sessions):
    sessions.create("s")
    sessions.tell("s", [(1, 2), (100, 1)], metrics={"loss": 1, "heat": 1})
    sessions.tell("s", [(20, 5)], stopped_early=True)
    running = cli.json("ask", "s", "--worker-name", "node")["id"]
    cli("should-stop", "s", running, 30, 1.5, code=9)
    text = " ".join(cli("show", "s").stdout.split())
    assert "saved about 80 of 200 steps (40%)" in text
    assert "running trials trial 3 step 30 of 100 1.5 so far node" in text
    expected = [{"id": 3, "worker": "node", "last_measurement": {"step": 30, "value": 1.5}}]
    assert cli.json("show", "s")["running_trials"] == expected
    assert json.loads(cli.start("watch", "s", "--json").stdout.readline())["running_trials"]

    lines = cli.start("watch", "s").stdout
    line = lines.readline()
    assert ", 1 stopped early," in line
    assert line.endswith("; saved about 80 of 200 steps (40%); trial 3 at step 30 of 100\n")
    cli("should-stop", "s", running, 40, 1.4, code=9)
    assert any("trial 3 at step 40 of 100" in line for line in lines)


def test_steps_too_great_to_add_up_show_no_savings(cli, sessions):
    sessions.create("s")
    sessions.tell("s", [(1.5e308, 1)], metrics={"loss": 1, "heat": 5})
    sessions.tell("s", [(1, 9)], stopped_early=True)
    text = cli("show", "s", "--no-importance").stdout
    assert "1 of them stopped early" in text and "saved" not in text


def import_points(sessions, points, function, is_stopped):
    """A stopped trial is told a value that would spoil any model."""
    trials = [
        {
            "params": {"a": {"real": a}, "b": {"real": b}},
            "result": {"value": -100 * b, "stopped_early": True}
            if is_stopped(a, b)
            else {"value": function(a, b)},
        }
        for a, b in points
    ]
    sessions.raw.ImportTrials(session_id="s", trials=trials)


@pytest.fixture
def plane(sessions):
    parameters = [{"name": name, "real": {"lower": 0, "upper": 1}} for name in "ab"]
    sessions.create("s", parameters=parameters, constraints=[])
    return np.random.default_rng(1).random((60, 2))


def test_importances_pass_over_a_stopped_trial_that_hides_little(sessions, plane):
    import_points(sessions, plane[:59], lambda a, b: 2 * a + b, lambda a, b: False)
    import_points(sessions, plane[:1] + 1e-3, None, lambda a, b: True)
    whole = sessions.raw.GetImportance(session_id="s").whole
    totals = {effect.name: effect.total for effect in whole.effects}
    assert totals == pytest.approx({"a": 0.8, "b": 0.2}, abs=0.01)
    with pytest.raises(grpc.RpcError, match="trial 60 was stopped early"):
        sessions.raw.GetImportance(session_id="s", trial_id=60)


def cliff(a, b):
    """The total effect of a is 0.995, but it has none at the better points."""
    return b + 100 * max(a - 0.6, 0) ** 2


def test_a_fork_with_a_design_makes_up_for_stopped_trials(cli, sessions, plane):
    import_points(sessions, plane, cliff, lambda a, b: a > 0.6)
    cli("fork", "s", "--name", "spread", "--algorithm", "sobol", "--no-stop-early")
    assert sessions.raw.GetImportance(session_id="spread").whole.refusal
    results = [
        {"trial_id": trial.id, "value": cliff(trial.params["a"].real, trial.params["b"].real)}
        for trial in sessions.raw.Ask(session_id="spread", count=64).trials
    ]
    sessions.raw.Tell(session_id="spread", results=results)
    effect = sessions.raw.GetImportance(session_id="spread").whole.effects[0]
    assert (effect.name, effect.total) == ("a", pytest.approx(0.995, abs=0.02))


def test_importances_are_declined_until_a_stopped_cliff_is_run_to_its_end(sessions, plane):
    request = {"session_id": "s", "contours": [{"x": "a", "y": "b"}]}
    import_points(sessions, plane, cliff, lambda a, b: a > 0.6)
    found = sessions.raw.GetImportance(**request)
    assert "the nearest trial was stopped early" in found.whole.refusal_message
    assert not found.whole.effects
    assert not found.contours

    import_points(sessions, plane, cliff, lambda a, b: False)
    found = sessions.raw.GetImportance(**request)
    assert found.whole.effects[0].name == "a"
    assert found.whole.effects[0].total == pytest.approx(0.995, abs=0.02)
    assert found.contours


@pytest.mark.parametrize("edge", [0.45, 0.7])
def test_a_leeway_does_not_reach_over_a_cliff_where_all_trials_were_stopped(sessions, edge):
    """Beyond the edge the limit may be broken. The trials with a value show it far from binding."""
    parameters = [{"name": name, "real": {"lower": 0, "upper": 1}} for name in "ab"]
    sessions.create("s", parameters=parameters)
    random = np.random.default_rng(1)
    points = [(0.4, 0.5), *random.random((60, 2)), *random.normal((0.4, 0.5), 0.05, (60, 2))]
    trials = [
        {
            "params": {"a": {"real": a}, "b": {"real": b}},
            "result": {"stopped_early": True}
            if a > edge
            else {"metrics": {"loss": (a - 0.4) ** 2 + (b - 0.5) ** 2, "heat": a + b}},
        }
        for a, b in points
    ]
    sessions.raw.ImportTrials(session_id="s", trials=trials)
    leeway = sessions.raw.GetImportance(session_id="s").leeways[0]
    assert leeway.upper.cause == importance_pb2.LEEWAY_CAUSE_UNKNOWN
    assert leeway.upper.value == pytest.approx(min(edge, 0.5), abs=0.015)
    assert leeway.lower.value == pytest.approx(0.3, abs=0.005)
