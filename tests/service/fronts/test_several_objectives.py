"""What a goal of several objectives accepts, and what it makes of results."""

import math

import pytest
from natgrad.v1 import session_pb2, trial_pb2
from support.trade_offs import GAIN, MASS, create, ids_of, refusal, row, tell, values_of


def test_a_bad_goal_is_refused_by_its_field_and_creates_nothing(raw):
    seven = [{"metric": f"m{i}"} for i in range(7)]
    for spec, start, advice in [
        ({"objectives": seven}, "objectives:", "6"),
        ({"objectives": [MASS, GAIN, MASS]}, "objectives[2].metric:", "objectives[0]"),
        ({"objectives": [MASS | {"threshold": 3}]}, "objectives[0].threshold:", "limit"),
        ({"objectives": [MASS, GAIN | {"threshold": math.nan}]}, "objectives[1].threshold:", ""),
        ({"algorithm": "cma-es"}, "algorithm:", "cma-es"),
    ]:
        message = refusal(create, raw, **spec)
        assert message.startswith(f"session.spec.{start}") and advice in message, message
    switched = [
        {"name": "on", "integer": {"lower": 0, "upper": 1}},
        {"name": "x", "real": {"lower": 0, "upper": 1}, "when": "on == 1"},
    ]
    message = refusal(create, raw, parameters=switched, derived={"gain": "2 * x"})
    assert message.startswith('session.spec.derived["gain"]:')
    assert not raw.ListSessions().sessions


def test_a_target_is_refused_on_every_path(raw):
    target = {"target": 1}
    create(raw)
    create(raw, "one", budget=target, objectives=[MASS])

    def update(field, *paths):
        raw.UpdateSession(session={"id": "s", field: target}, update_mask={"paths": paths})

    changes = {"id": "new", "objectives": [MASS, GAIN], "budget": target}
    whole = {"id": "new", "spec": raw.GetSession(session_id="s").spec, "budget": target}
    for message in [
        refusal(create, raw, "new", budget=target),
        refusal(update, "budget"),
        refusal(update, "budget", "budget"),
        refusal(update, "budget", "budget.target"),
        refusal(update, "declared_budget", "declared_budget"),
        refusal(raw.ForkSession, source_id="one", changes=changes),
        refusal(raw.ForkSession, source_id="s", changes={"id": "new", "budget": target}),
        refusal(raw.ForkSession, source_id="one", session=whole),
    ]:
        assert message.startswith("session.budget.target:")
        assert "thresholds" in message and "max_stall" in message
    assert [session.id for session in raw.ListSessions().sessions] == ["one", "s"]
    assert not raw.GetSession(session_id="s").budget.HasField("target")


def test_only_the_same_objectives_open_an_existing_session(raw):
    first = create(raw)
    assert create(raw, objectives=[MASS | {"direction": "DIRECTION_MINIMIZE"}, GAIN]) == first
    for objectives in [[GAIN, MASS], [MASS], [MASS, GAIN | {"threshold": 0}]]:
        message = refusal(create, raw, objectives=objectives, code="ALREADY_EXISTS")
        assert message.startswith("session.spec.objectives:")


def test_a_result_needs_every_objective_and_its_value_is_the_first(raw):
    create(raw)
    raw.Ask(session_id="s", count=2)

    def tell_one(trial_id, **result):
        return raw.Tell(session_id="s", results=[{"trial_id": trial_id} | result])

    assert refusal(tell_one, 1, value=2).startswith('results[0].metrics["gain"]: is required')
    assert "first objective" in refusal(tell_one, 1, value=2, metrics={"mass": 3, "gain": 2})
    assert tell_one(1, value=2, metrics={"gain": 5}).progress.best_value == 2
    assert tell_one(1, metrics={"mass": 2, "gain": 5}).acknowledgements[0].repeated
    assert "gain = 5" in refusal(tell_one, 1, value=2, metrics={"gain": 6}, code="ALREADY_EXISTS")
    failed = tell_one(2, value=1, metrics={"gain": math.nan}).acknowledgements[0]
    assert failed.state == trial_pb2.TRIAL_STATE_FAILED and "gain" in failed.note
    assert values_of(raw.GetFront(session_id="s")) == [(2, 5)]


def test_the_front_has_ties_flags_and_an_exact_hypervolume(raw, gateway):
    limit = {"metric": "mass", "lower": 0.5}
    create(raw, objectives=[MASS, GAIN | {"threshold": 10}], constraints=[limit])
    assert tell(raw, (0.1, 99)).progress.nearest_trial_id == 1
    empty = raw.GetFront(session_id="s")
    assert (empty.size, len(empty.objectives), empty.HasField("hypervolume")) == (0, 2, False)

    progress = tell(raw, (1, 4), (1, 5), (2, 20), (12, 30), (2, 20), (3, 20)).progress
    assert (progress.front_size, progress.best_trial_id, progress.best_value) == (4, 3, 1)
    front = raw.GetFront(session_id="s")
    assert ids_of(front) == [3, 4, 6, 5]
    assert values_of(front) == [(1, 5), (2, 20), (2, 20), (12, 30)]
    assert [member.beyond_thresholds for member in front.members] == [True, False, False, False]
    axes = [(axis.best, axis.worst, axis.reference) for axis in front.objectives]
    assert axes == [(1, 12, 13), (30, 5, 10)]
    assert front.hypervolume == pytest.approx(11 * 10 + 1 * 10)
    assert (front.growth[-1].results, front.growth[-1].hypervolume) == (7, front.hypervolume)
    assert gateway("GET", "/v1/sessions/s/front")["hypervolume"] == front.hypervolume
    assert raw.GetOverview(session_id="s").sample.metrics[0].name == "gain"


def test_with_one_objective_the_front_is_the_best_trial(raw):
    create(raw, objectives=[GAIN])
    assert tell(raw, (1, 4), (2, 9), (3, 9)).progress.front_size == 0
    front = raw.GetFront(session_id="s")
    assert (ids_of(front), values_of(front), front.size) == ([2], [(9,)], 1)
    assert front.objectives[0].best == 9 and not front.HasField("hypervolume")


def test_derived_objectives_are_judged_whole(raw):
    derived = {"area": "2 * x", "worst": "min(mass, gain)"}
    objectives = [{"metric": "area"}, GAIN | {"metric": "worst"}]
    create(raw, derived=derived, objectives=objectives)
    raw.ImportTrials(session_id="s", trials=[row(1, 3, 9), row(2, 9, 4), row(3, 4, 9)])
    assert values_of(raw.GetFront(session_id="s")) == [(2, 3), (4, 4)]
    lacking = {"params": {"x": {"real": 5}}, "result": {"metrics": {"mass": 1}}}
    assert 'metrics["gain"]' in refusal(raw.ImportTrials, session_id="s", trials=[lacking])


def test_the_order_best_breaks_ties_by_the_later_objectives_across_pages(raw):
    create(raw)
    tell(raw, (0, -1), (-0.0, 2), (-2, -5), (0, 1e300), (-2, -4), (-1, 0), (0, 2))
    ids, token = [], ""
    while token or not ids:
        page = raw.ListTrials(session_id="s", order_by="best", page_size=2, page_token=token)
        ids, token = ids + [trial.id for trial in page.trials], page.next_page_token
    assert ids == [5, 3, 6, 4, 2, 7, 1]


def test_only_a_new_member_within_the_thresholds_is_a_gain(raw):
    create(raw, budget={"max_stall": 3}, objectives=[MASS, GAIN | {"threshold": 10}])
    results = [(5, 1), (4, 0), (6, 0), (9, 20), (1, 2), (9, 20), (8, 11), (9, 9), (0, 0), (9, 1)]
    stalls = [tell(raw, result).progress.stall for result in results]
    assert stalls == [0, 0, 1, 0, 1, 2, 0, 1, 2, 3]
    assert raw.GetSession(session_id="s").progress.stop_reason == session_pb2.STOP_REASON_MAX_STALL
    progress = raw.RetractTrials(session_id="s", trial_ids=[7], reason="bad mesh").progress
    assert progress.stall == 5


def test_under_noise_the_front_is_that_of_the_means(raw):
    create(raw, noisy=True)
    raw.ImportTrials(session_id="s", trials=[row(1, 1, 9), row(2, 2, 5), row(3, 4, 8)])
    assert ids_of(raw.GetFront(session_id="s")) == [1]
    progress = raw.ImportTrials(session_id="s", trials=[row(1, 5, 5)]).progress
    assert (progress.front_size, progress.best_trial_id) == (3, 2)
    front = raw.GetFront(session_id="s")
    assert values_of(front) == [(2, 5), (3, 7), (4, 8)]
    repeated = front.members[1]
    assert (repeated.results, list(repeated.standard_errors)) == (2, pytest.approx([2, 2]))
