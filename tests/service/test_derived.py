"""Derived values in trials, goals, reads and copies."""

import csv
import json
import math

import grpc
import pytest
from natgrad.v1 import fork_pb2, trial_pb2
from support.http_client import HttpClient
from support.raw_client import RawClient
from support.specs import at, choice, create, evaluate, fork_as, left_out, real, refused

COMPLETED = trial_pb2.TRIAL_STATE_COMPLETED
FAILED = trial_pb2.TRIAL_STATE_FAILED

PLATE = {
    "parameters": [real("w"), real("h")],
    "derived": {"area": "w * h", "worst": "max(hot, cold)", "spread": "worst - usual"},
    "objectives": [{"metric": "area"}],
    "constraints": [{"metric": "worst", "upper": 85}],
    "algorithm": "random",
}
WORST = PLATE | {"objectives": [{"metric": "worst"}], "constraints": []}


def run(raw, result, **params):
    """Evaluates one design, and returns its trial."""
    raw.EnqueueTrials(session_id="s", designs=[at(**(params or {"w": 2, "h": 3}))])
    trial = raw.Ask(session_id="s").trials[0]
    raw.Tell(session_id="s", results=[{"trial_id": trial.id} | result])
    return raw.GetTrial(session_id="s", trial_id=trial.id)


def test_a_trial_has_those_of_its_parameters_until_its_result_has_all(servers):
    first, second = (RawClient(server.address) for server in servers)
    create(first, PLATE)
    first.EnqueueTrials(session_id="s", designs=[at(w=2, h=3)])
    asked = second.Ask(session_id="s", request_id="once")
    assert dict(asked.trials[0].derived) == {"area": 6}
    for server in servers:
        server.restart()
    assert first.Ask(session_id="s", request_id="once") == asked
    result = {"trial_id": 1, "metrics": {"hot": 80, "cold": 20, "usual": 50}}
    first.Tell(session_id="s", results=[result])
    assert second.Tell(session_id="s", results=[result]).acknowledgements[0].repeated
    best = second.GetSession(session_id="s").best_trial
    assert (best.value, dict(best.derived)) == (6, {})
    assert dict(best.metrics) == result["metrics"] | {"area": 6, "worst": 80, "spread": 30}


def test_only_a_metric_that_the_goal_needs_is_required(raw):
    create(raw, PLATE)
    assert "spread" not in run(raw, {"metrics": {"hot": 80, "cold": 20}}).metrics
    with refused('results[0].metrics["cold"]: is required, as the derived value "worst" needs it'):
        run(raw, {"metrics": {"hot": 80}}, w=1, h=1)


def test_a_second_result_is_told_the_stored_metrics_in_order(raw):
    create(raw, WORST)
    trial = run(raw, {"metrics": {"usual": 3, "hot": 2, "cold": 1}})
    with pytest.raises(grpc.RpcError) as refusal:
        raw.Tell(session_id="s", results=[{"trial_id": trial.id, "metrics": {"hot": 9, "cold": 1}}])
    assert "area = 6, cold = 1, hot = 2, spread = -1, usual = 3, worst = 2" in str(refusal.value)


def test_the_missing_metric_is_that_of_the_branch_taken(raw):
    create(raw, WORST | {"derived": {"worst": "if(w > 5, a, b) + if(w > 5, c, 0)"}})
    assert run(raw, {"metrics": {"b": 4}}).value == 4
    with refused('results[0].metrics["b"]: is required'):
        run(raw, {}, w=1, h=1)


def test_a_goal_of_parameters_alone_needs_no_numbers(raw):
    create(raw, PLATE | {"constraints": []})
    assert run(raw, {}).value == 6
    failed = run(raw, {"failure": "no mesh"}, w=1, h=4)
    assert (failed.state, dict(failed.metrics), dict(failed.derived)) == (FAILED, {"area": 4}, {})


@pytest.mark.parametrize(
    ("formula", "hot"), [("1 / hot", 0), ("log(hot)", -1), ("max(1, hot)", math.nan)]
)
def test_an_objective_that_is_not_finite_fails_the_point(raw, formula, hot):
    create(raw, WORST | {"derived": {"worst": formula}})
    trial = run(raw, {"metrics": {"hot": hot}})
    assert (trial.state, trial.failure_kind) == (FAILED, trial_pb2.FAILURE_KIND_NOT_FINITE)
    assert trial.reason.startswith('metrics["worst"] is ')


@pytest.mark.parametrize("hot", [math.nan, math.inf, -math.inf])
@pytest.mark.parametrize("formula", ["if(hot > cold, hot, cold)", "min(hot, cold)", "hot^0"])
def test_no_formula_hides_a_measurement_that_is_not_finite(raw, formula, hot):
    create(raw, PLATE | {"derived": {"area": "w * h", "worst": f"if(w > 1, {formula}, cold)"}})
    result = {"metrics": {"hot": hot, "cold": 20}}
    trial = run(raw, result)
    assert (trial.state, trial.failure_kind) == (FAILED, trial_pb2.FAILURE_KIND_NOT_FINITE)
    assert ', as metrics["hot"] is ' in trial.reason
    assert run(raw, result, w=1, h=1).feasible


def cooled(formula, when="fan", **more):
    space = [choice("fan", [False, True]), real("gap"), real("rpm", when=when)]
    goal = {"derived": {"noise": formula}, "objectives": [{"metric": "noise"}]}
    return {"parameters": space, "algorithm": "random"} | goal | more


def test_a_goal_that_must_lack_a_value_somewhere_is_refused(raw):
    limited = {"objectives": [], "constraints": [{"metric": "noise", "upper": 5}]}
    for spec in cooled("value + rpm"), cooled("hum * rpm", **limited), cooled("rpm", "gap > 0"):
        remedy = f"if({spec['parameters'][2]['when']}, rpm, 0)"
        with refused(
            'session.spec.derived["noise"]: the goal needs this value, but it has none where "rpm" '
            f"is inactive, so those trials would fail; give it one there, as in {remedy}"
        ):
            create(raw, spec)
    create(raw, cooled("value + if(fan, rpm, 0)"), "guarded")
    create(raw, cooled("value + rpm", "gap > 1", rules=["gap >= 2"]), "ruled out")
    create(raw, cooled("value + rpm", objectives=[]), "not needed")


def test_a_goal_that_a_metric_leads_to_an_inactive_parameter_fails_the_point(raw):
    create(raw, cooled("if(hum > 1, rpm, 0)"))
    trial = run(raw, {"metrics": {"hum": 2}}, fan=False, gap=1)
    assert trial.reason == 'the derived value "noise" needs an inactive parameter'
    assert fork_as(raw, cooled("hum")).session.best_trial.value == 2


def test_errors_about_a_condition_say_what_to_do(raw):
    create(raw, cooled("hum"))
    with refused('designs[0].params["rpm"]: is required, as its condition "fan" holds'):
        run(raw, {}, fan=True, gap=1)
    with refused("session.spec.parameters[2].when: can never hold"):
        create(raw, cooled("hum", "gap > 50"), "never")
    unquoted = [choice("cool", ["fan", "fins"]), real("rpm", when="cool == fan")]
    with pytest.raises(grpc.RpcError, match=r"for the option of .*cool.*, write .*fan.* in quotes"):
        create(raw, {"parameters": unquoted}, "unquoted")
    with pytest.raises(grpc.RpcError, match=r"write metrics\.noise"):
        raw.ListTrials(session_id="s", filter="noise < 1")


def test_auto_keeps_a_limit_on_parameters_alone_as_a_rule(raw):
    limit = {"metric": "area", "lower": 2, "upper": 3}
    create(raw, PLATE | {"algorithm": "auto", "constraints": [limit]})
    assert not run(raw, {}).feasible  # The user's own design may break it.
    for _ in range(12):
        (trial,) = raw.Ask(session_id="s").trials
        assert 2 <= trial.params["w"].real * trial.params["h"].real <= 3
        progress = raw.Tell(session_id="s", results=[{"trial_id": trial.id}]).progress
    assert progress.best_value == pytest.approx(2, rel=1e-2)


def test_a_limit_that_cannot_be_a_rule_stays_a_limit(raw):
    limit = {"metric": "area", "upper": -1}
    create(raw, PLATE | {"algorithm": "auto", "constraints": [limit]}, "impossible")
    assert raw.Ask(session_id="impossible").trials
    curved = {"parameters": [{"name": "n", "sphere": {"size": 3}}], "derived": {"up": "n[2]"}}
    create(raw, curved | {"constraints": [{"metric": "up", "lower": 0}]})


def test_only_measured_metrics_count_toward_their_limit(raw):
    create(raw, PLATE | {"objectives": [], "constraints": []})
    measured = {f"m{i}": i for i in range(1000)}
    trial = run(raw, {"value": 1, "metrics": measured})
    copy = at(w=2, h=3) | {"result": {"metrics": dict(trial.metrics)}}
    assert raw.ImportTrials(session_id="s", trials=[copy]).acknowledgements[0].repeated
    with refused("results[0].metrics: has 1001 metrics"):
        run(raw, {"value": 1, "metrics": measured | {"more": 0}}, w=1, h=1)


def test_a_told_number_must_agree_with_the_formula_to_five_digits(raw):
    create(raw, WORST)
    metrics = {"hot": 1.0001, "cold": 0, "usual": 1.0}
    trial = run(raw, {"value": 1.00012, "metrics": metrics | {"spread": 0.00014}})
    assert (trial.value, trial.metrics["spread"]) == (1.0001, 1.0001 - 1)
    with refused('results[0].value: is 1.001 but the derived value "worst" is 1.0001'):
        run(raw, {"value": 1.001, "metrics": metrics}, w=1, h=1)
    with refused('results[0].metrics["area"]: is 2.01 but the derived value "area" is 2'):
        run(raw, {"metrics": metrics | {"area": 2.01}}, w=1, h=2)


def test_a_derived_objective_takes_a_gradient_but_no_residuals(raw):
    create(raw, PLATE | {"constraints": []})
    assert run(raw, {"gradient": at(w=3.0, h=2.0)["params"]}).gradient["w"].real == 3
    assert len(fork_as(raw, PLATE | {"constraints": []}).session.best_trial.gradient) == 2
    other = fork_as(raw, PLATE | {"constraints": [], "derived": {"area": "w + h"}}, "other")
    assert (other.session.best_trial.value, len(other.session.best_trial.gradient)) == (5, 0)
    with refused("results[0].residuals: make the objective their sum of squares"):
        run(raw, {"residuals": [1]}, w=1, h=1)


def test_limits_filters_and_exports_name_derived_values(start_server):
    server = start_server(http=True)
    raw, gateway = RawClient(server.address), HttpClient(server.http)
    create(raw, PLATE)
    run(raw, {"metrics": {"hot": 95, "cold": 90}})
    assert [(each.name, each.excess) for each in raw.GetSession(session_id="s").limits] == [
        ("worst", 10)
    ]
    run(raw, {"metrics": {"hot": 20, "cold": 84.9}}, w=4, h=4)
    assert [(each.name, each.value) for each in raw.GetSession(session_id="s").limits] == [
        ("worst", 84.9)
    ]
    found = raw.ListTrials(session_id="s", filter="metrics.area > 1", order_by="metrics.worst")
    assert [trial.id for trial in found.trials] == [2, 1]
    raw.EnqueueTrials(session_id="s", designs=[at(w=5, h=5)])

    def export(form):
        path = f"/v1/sessions/s/trials:export?format={form}"
        return gateway.send("GET", path).body.decode().splitlines()

    assert [row["metrics.worst"] for row in csv.DictReader(export("csv"))] == ["95", "84.9", ""]
    assert [json.loads(row).get("derived") for row in export("jsonl")] == [None, None, {"area": 25}]


def test_a_rounded_copy_is_known_although_its_derived_values_differ(raw):
    create(raw, WORST | {"objectives": [{"metric": "spread"}]})
    trial = run(raw, {"metrics": {"hot": 4 / 3, "cold": 0, "usual": 9 / 7}}, w=1 / 3, h=1 / 7)
    rounded = {name: float(f"{number:.5g}") for name, number in trial.metrics.items()}
    copy = at(w=0.33333, h=0.14286) | {"result": {"metrics": rounded}}
    assert raw.ImportTrials(session_id="s", trials=[copy]).acknowledgements[0].repeated
    other = at(w=0.33333, h=0.14286) | {"result": {"metrics": {"hot": 2, "cold": 0, "usual": 1}}}
    assert not raw.ImportTrials(session_id="s", trials=[other]).acknowledgements[0].repeated


def test_a_fork_computes_derived_values_anew_from_measured_metrics(raw):
    create(raw, PLATE)
    run(raw, {"metrics": {"hot": 80, "cold": 20, "usual": 50}})
    run(raw, {"metrics": {"hot": 70, "cold": 40}}, w=1, h=1)
    changed = WORST | {"derived": {"worst": "hot - cold", "usual": "(hot + cold) / 2"}}
    answer = fork_as(raw, changed)
    best = answer.session.best_trial
    assert dict(best.metrics) == {"hot": 70, "cold": 40, "worst": 30, "usual": 55}
    assert (answer.added, fork_as(raw, changed).already_present) == (2, 2)

    missing = fork_pb2.LEFT_OUT_CAUSE_MISSING_METRIC
    of_usual = fork_as(raw, WORST | {"derived": {"worst": "2 * usual"}}, "of usual")
    assert left_out(of_usual) == [(missing, "usual", 1)]
    assert left_out(fork_as(raw, WORST | {"derived": {}}, "measured")) == [(missing, "worst", 2)]


def test_a_fork_recovers_a_trial_that_a_formula_had_failed(raw):
    create(raw, WORST | {"derived": {"worst": "1 / hot"}})
    run(raw, {"metrics": {"hot": 0}})
    best = fork_as(raw, WORST | {"derived": {"worst": "1 / (1 + hot)"}}).session.best_trial
    assert (best.state, best.value) == (COMPLETED, 1)


def test_the_search_finds_a_kink_and_is_the_same_after_restarts_and_retractions(servers):
    def corners(w, h):
        return {
            "metrics": {"hot": (w - 2) ** 2 + (h - 4) ** 2, "cold": (w - 6) ** 2 + (h - 4) ** 2}
        }

    first, second = (RawClient(server.address) for server in servers)
    for name in "steady", "s":
        create(first, WORST | {"algorithm": "auto"}, name, budget={"max_evaluations": 50})
    points = {name: evaluate(first, 15, corners, name) for name in ("steady", "s")}
    for name in points:
        first.RetractTrials(session_id=name, trial_ids=[3], reason="bad mesh")
    points["steady"] += evaluate(first, 35, corners, "steady")
    points["s"] += evaluate(second, 10, corners)
    for server in servers:
        server.restart()
    points["s"] += evaluate(first, 25, corners)
    assert points["s"] == points["steady"]
    assert first.GetSession(session_id="s").progress.best_value == pytest.approx(4, abs=0.05)


def test_bad_and_changed_formulas_are_refused_by_name(raw):
    with refused('session.spec.derived["area"]: '):
        create(raw, PLATE | {"derived": {"area": "w *"}})
    with refused("session.spec.derived: a name is required"):
        create(raw, PLATE | {"derived": {"": "w"}})
    with refused("session.spec.derived: has too many items; the limit is 1000"):
        create(raw, PLATE | {"derived": {f"d{i}": "w" for i in range(1001)}})
    assert create(raw, PLATE).uid == create(raw, PLATE).uid
    with refused("session.spec.derived: the session exists", grpc.StatusCode.ALREADY_EXISTS):
        create(raw, PLATE | {"derived": PLATE["derived"] | {"area": "w + h"}})
