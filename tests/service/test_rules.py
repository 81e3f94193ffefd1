"""Rules and mixtures in trials, reads and copies."""

import grpc
import pytest
from natgrad.v1 import fork_pb2, session_pb2, uncertainty_pb2
from support.raw_client import RawClient
from support.specs import at, create, evaluate, fork_as, left_out, point_of, real, refused

PLANE = {"parameters": [real("a"), real("b")]}
BLEND = {"name": "blend", "mixture": {"size": 3}}
UNSUITED = uncertainty_pb2.UNCERTAINTY_REFUSAL_UNSUITED_SPACE


def add(raw, value, **point):
    raw.ImportTrials(session_id="s", trials=[at(**point) | {"result": {"value": value}}])


def listed(raw):
    limits = raw.GetSession(session_id="s").limits
    return [(each.kind, each.name, each.upper, each.limit, each.value) for each in limits]


def test_every_trial_keeps_the_rules_through_an_import_a_retraction_and_a_restart(servers):
    def result_at(a, b, blend):
        return {"value": -a * b - blend[0]}

    first, second = (RawClient(server.address) for server in servers)
    spec = {"parameters": [real("a"), real("b"), BLEND], "rules": ["a + b <= 3", "blend[0] <= a"]}
    points = {}
    for name in "steady", "s":
        create(first, spec, name)
        known = at(a=1, b=1, blend=[0, 0, 1]) | {"result": {"value": -1}}
        first.ImportTrials(session_id=name, trials=[known])
        points[name] = evaluate(first, 10, result_at, name)
        first.RetractTrials(session_id=name, trial_ids=[2], reason="bad mesh")
    points["steady"] += evaluate(first, 20, result_at, "steady")
    points["s"] += evaluate(second, 10, result_at)
    for server in servers:
        server.restart()
    points["s"] += evaluate(first, 10, result_at)
    assert points["s"] == points["steady"]
    assert len(points["s"]) == 30
    for point in points["s"]:
        assert point["a"] + point["b"] <= 3
        assert 0 <= point["blend"][0] <= point["a"]
        assert sum(point["blend"]) == pytest.approx(1, abs=1e-12)


def test_rules_that_are_wrong_unmeetable_or_changed_are_refused(raw):
    with refused("session.spec.rules[1]: "):
        create(raw, PLANE | {"rules": ["a <= 1", "a + c <= 3"]})
    with refused("session.spec.rules"):
        create(raw, PLANE | {"rules": ["a + b <= 1", "a - b >= 2"]})
    with refused("session.spec.rules: has too many items; the limit is 1000"):
        create(raw, PLANE | {"rules": ["a <= 1"] * 1001})
    assert not raw.ListSessions().sessions
    uid = create(raw, PLANE | {"rules": ["a <= b", "a + b <= 3"]}).uid
    assert create(raw, PLANE | {"rules": ["a + b <= 3", "a <= b"]}).uid == uid
    with refused("session.spec.rules: the session exists", grpc.StatusCode.ALREADY_EXISTS):
        create(raw, PLANE | {"rules": ["a <= b"]})


def test_a_point_from_outside_may_not_miss_an_inequality(raw):
    create(raw, PLANE | {"rules": ["a + 2 * b <= 2"]})
    add(raw, 1, a=0.66666, b=0.66667)
    with refused('trials[0].params: break the rule "a + 2 * b <= 2" by 1e-05; if the numbers were'):
        add(raw, 0, a=0.66667, b=0.66667)
    with refused('designs[1].params: break the rule "a + 2 * b <= 2" by 1'):
        raw.EnqueueTrials(session_id="s", designs=[at(a=0, b=0), at(a=1, b=1)])
    assert len(raw.ListTrials(session_id="s").trials) == 1


def test_large_values_hide_no_broken_rule(raw):
    large = {"parameters": [real("a", 1000, 2000), real("b", 1000, 2000)]}
    create(raw, large)
    add(raw, 0, a=1500.1, b=1500.1)
    add(raw, 1, a=1500.15, b=1500.1)
    for name, rule in ("gap", "a - b >= 0.05"), ("tie", "a - b == 0.05"):
        answer = fork_as(raw, large | {"rules": [rule]}, name)
        assert (answer.added, answer.session.progress.best_value) == (1, 1)
        with refused(f'designs[0].params: break the rule "{rule}" by 0.06'):
            raw.EnqueueTrials(session_id=name, designs=[at(a=1500, b=1500.01)])


@pytest.mark.parametrize("more", [{}, {"precision": [{"decimals": 2}]}])
def test_a_design_that_keeps_a_rule_in_decimals_is_evaluated_as_typed(raw, more):
    spec = {"parameters": [real(name, 0, 1, **more) for name in "ab"], "rules": ["a + b <= 0.3"]}
    create(raw, spec)
    raw.EnqueueTrials(session_id="s", designs=[at(a=0.1, b=0.2)])
    typed, *found = evaluate(raw, 20, lambda a, b: {"value": (a - 0.1) ** 2 + (b - 0.2) ** 2})
    assert (typed, len(found)) == ({"a": 0.1, "b": 0.2}, 19)
    assert all(point["a"] + point["b"] <= 0.3 for point in found)
    assert point_of(fork_as(raw, spec).session.best_trial) == typed


def test_a_rounded_design_is_moved_onto_an_equality_or_refused(raw):
    tied = {"rules": ["3 * a + b == 2"]}
    create(raw, PLANE | tied)
    for repeated in False, True:
        answer = raw.EnqueueTrials(session_id="s", designs=[at(a=0.33333, b=1)])
        assert answer.acknowledgements[0].repeated == repeated
    point = point_of(raw.Ask(session_id="s").trials[0])
    assert point == pytest.approx({"a": 0.33333, "b": 1}, abs=1e-5)
    assert 3 * point["a"] + point["b"] == pytest.approx(2, abs=1e-12)

    written = [real(name, precision=[{"decimals": 5}]) for name in "ab"]
    create(raw, {"parameters": written} | tied, "written")
    with refused('designs[0].params: miss the rule "3 * a + b == 2" in their last digits'):
        raw.EnqueueTrials(session_id="written", designs=[at(a=0.33333, b=1)])


@pytest.mark.parametrize(
    ("decimals", "cause"),
    [(2, "0.33333 has more digits"), (5, "shares with a precision must sum to exactly 1")],
)
def test_shares_that_cannot_be_written_are_quoted_as_typed(raw, decimals, cause):
    create(raw, {"parameters": [BLEND | {"precision": [{"decimals": decimals}]}]})
    with refused(f'designs[0].params["blend"]: {cause}'):
        raw.EnqueueTrials(session_id="s", designs=[at(blend=[0.33333] * 3)])


def test_a_fork_leaves_out_what_breaks_a_new_rule(raw):
    create(raw, PLANE)
    for a in 1, 2, 3:
        add(raw, -a, a=a, b=1)
    raw.EnqueueTrials(session_id="s", designs=[at(a=0, b=3), at(a=0, b=4)])
    answer = fork_as(raw, PLANE | {"rules": ["a + b <= 3"]})
    assert (answer.added, answer.enqueued, answer.session.progress.best_value) == (2, 1, -2)
    assert left_out(answer) == [(fork_pb2.LEFT_OUT_CAUSE_BREAKS_RULE, "a + b <= 3", 2)]


def test_the_inequalities_that_bind_are_listed(raw):
    count = {"name": "n", "integer": {"lower": 0, "upper": 1000}}
    rules = ["a + b <= 3", "a * b >= 0.5", "n <= 500", "c == a"]
    create(raw, {"parameters": [real("a"), real("b"), real("c"), count], "rules": rules})
    add(raw, 3, a=1, b=1, c=1, n=499)
    assert listed(raw) == []
    add(raw, 2, a=1, b=1.984375, c=1, n=500)
    rule = session_pb2.LIMIT_KIND_RULE
    assert listed(raw) == [(rule, rules[0], True, 3, 2.984375), (rule, rules[2], True, 500, 500)]
    add(raw, 1, a=1, b=0.5, c=1, n=100)
    assert listed(raw) == [(rule, rules[1], False, 0.5, 0.5)]


def test_a_typed_mixture_is_completed_and_only_its_own_bounds_are_listed(raw):
    create(raw, {"parameters": [{"name": "blend", "mixture": {"size": 3, "upper": [0.6, 1, 1]}}]})
    add(raw, 2, blend=[0.33333] * 3)
    best = raw.GetSession(session_id="s").best_trial
    assert point_of(best)["blend"] == pytest.approx([1 / 3] * 3, abs=1e-5)
    assert sum(point_of(best)["blend"]) == pytest.approx(1, abs=1e-12)
    with refused('trials[0].params["blend"]: the shares must sum to 1'):
        add(raw, 0, blend=[0.3] * 3)
    add(raw, 1, blend=[0.6, 0, 0.4])
    assert listed(raw) == [(session_pb2.LIMIT_KIND_BOUND, "blend[0]", True, 0.6, 0.6)]
    changes = {"id": "new", "bounds": [{"parameter": "blend", "upper": 0.5}]}
    assert raw.ForkSession(source_id="s", changes=changes).added == 1


def test_a_mixture_with_a_precision_still_sums_to_one(raw):
    create(raw, {"parameters": [BLEND | {"precision": [{"decimals": 2}]}]})
    points = evaluate(raw, 15, lambda blend: {"value": (blend[0] - 0.3) ** 2 + blend[1]})
    assert len(points) == 15
    for point in points:
        assert point["blend"] == [round(share, 2) for share in point["blend"]]
        assert sum(point["blend"]) == pytest.approx(1, abs=1e-12)
    again = raw.EnqueueTrials(session_id="s", designs=[at(**point) for point in points])
    assert all(answer.repeated for answer in again.acknowledgements)


def test_a_design_must_fit_the_precision_but_a_result_need_not(raw):
    coarse = {"parameters": [real("a") | {"precision": [{"decimals": 1}]}]}
    create(raw, coarse, "coarse")
    with refused(
        'designs[1].params["a"]: 2.26 has more digits than the precision of a allows; '
        "the nearest writable value is 2.3"
    ):
        raw.EnqueueTrials(session_id="coarse", designs=[at(a=1.5), at(a=2.26)])
    assert not raw.ListTrials(session_id="coarse").trials

    create(raw, {"parameters": [real("a")]})
    add(raw, 1, a=3.14)
    raw.EnqueueTrials(session_id="s", designs=[at(a=1.5), at(a=2.26)])
    fork = fork_as(raw, coarse)
    assert (fork.added, fork.enqueued) == (1, 1)
    assert [entry.description for entry in fork.left_out] == ['params["a"] does not fit']


@pytest.mark.parametrize(
    ("more", "point", "cause"),
    [
        ({"rules": ["a + b <= 3"]}, {}, 'lies on the rule "a + b <= 3"'),
        ({"rules": ["2 * a == b"]}, {}, 'lies on the rule "2 * a == b"'),
        ({"parameters": [real("a"), real("b"), BLEND]}, {"blend": [0.2, 0.3, 0.5]}, "sum to 1"),
    ],
)
def test_standard_errors_are_declined_where_variables_are_tied(raw, more, point, cause):
    create(raw, PLANE | more)
    fit = at(a=1, b=2, **point) | {"result": {"residuals": [0.1] * 10}}
    raw.ImportTrials(session_id="s", trials=[fit])
    answer = raw.GetUncertainty(session_id="s")
    assert answer.refusal == UNSUITED
    assert cause in answer.refusal_message


def test_a_session_with_rules_has_no_model_whose_bound_could_mislead(raw):
    def result_at(bits):
        return {"value": -sum((i + 1) * (bits.data[0] >> i & 1) for i in range(6))}

    create(
        raw, {"parameters": [{"name": "bits", "bits": {"size": 6}}], "rules": ["sum(bits) <= 2"]}
    )
    assert len(evaluate(raw, 64, result_at)) == 1 + 6 + 15
    assert raw.GetSession(session_id="s").progress.best_value == -11
    with pytest.raises(grpc.RpcError, match="without rules or conditions"):
        raw.Analyze(session_id="s")
