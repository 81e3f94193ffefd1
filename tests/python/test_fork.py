"""`Session.fork`, against `natgrad fork`, and standard part values."""

import math
import subprocess

import natgrad as ng
import pytest

SPACE = {"a": ng.Real(0, 10), "kind": ng.Choice(["x", None]), "turn": ng.Rotation(3)}


@pytest.fixture
def old(client):
    session = client.create_session(
        "old", SPACE, "random", 1, 50, constraints={"mass": (None, 5)}, target=-1
    )
    *told, failed, not_finite, unweighed, _ = session.ask(40)
    for trial in told:
        gradient = {"a": 1, "turn": trial["turn"]}
        metrics = {"mass": 10 - trial["a"]} | ({"gain": trial.id} if trial.id % 3 else {})
        session.tell(trial, trial["a"], metrics=metrics, gradient=gradient)
    session.fail(failed, "it diverged")
    session.tell(not_finite, math.nan, metrics={"mass": 1, "gain": 99})
    session.tell(unweighed, 1, metrics={"mass": math.inf, "gain": 98})
    return session


def contents(session):
    return [
        (t.state, t["a"], t.value, t.feasible, t.reason, list(t.gradient)) for t in session.trials()
    ]


@pytest.mark.parametrize(
    ("changes", "flags"),
    [
        ({"space": {"a": ng.Real(3, 20)}}, "--bounds a=3:20"),
        (
            {"constraints": {"mass": (None, None), "gain": (9, None)}},
            "--constraint mass=: --constraint gain=9:",
        ),
        ({"objective": "gain", "direction": "maximize"}, "--maximize gain"),
        ({"algorithm": "auto", "seed": 0, "target": -2}, "--algorithm auto --seed 0 --target=-2"),
    ],
)
def test_it_gives_what_the_command_gives(natgrad_binary, server, client, old, changes, flags):
    def command(name):
        words = ["fork", "old", "--name", name, "--server", server.address, *flags.split()]
        subprocess.run([natgrad_binary, *words], check=True)
        return client.session(name)

    new, theirs = old.fork("new", **changes), command("theirs")
    expected = contents(theirs)
    assert len(expected) > 20
    assert (contents(new), new.budget) == (expected, theirs.budget)
    # Each accepts the other's session as its own, and finds nothing to add.
    assert contents(command("new")) == contents(old.fork("theirs", **changes)) == expected


@pytest.mark.parametrize(
    ("changes", "flags", "feasible"),
    [
        ({}, "", [False, True, False]),
        ({"mass": (0, None)}, "--constraint mass=0:", [True, True, True]),
    ],
)
def test_a_metric_with_two_entries(natgrad_binary, server, client, raw, changes, flags, feasible):
    spec = {
        "parameters": [{"name": "a", "real": {"lower": 0, "upper": 9}}],
        "constraints": [{"metric": "mass", "lower": 2}, {"metric": "mass", "upper": 4}],
    }
    raw.CreateSession(session={"id": "old", "spec": spec})
    old = client.session("old")
    old.import_trials(ng.Result({"a": a}, a, metrics={"mass": a}) for a in (1, 3, 5))

    old.fork("new", constraints=changes)
    words = ["fork", "old", "--name", "theirs", "--server", server.address, *flags.split()]
    subprocess.run([natgrad_binary, *words], check=True)
    for name in "new", "theirs":
        assert [trial.feasible for trial in client.session(name).trials()] == feasible


def test_a_failure_is_judged_anew_by_its_kind_and_not_its_words(client):
    old = client.create_session("old", {"a": ng.Real(0, 1)})
    not_finite, reported = old.ask(2)
    old.tell(not_finite, math.nan, metrics={"gain": 1})
    numbers = {"value": math.nan, "metrics": {"gain": 2}}
    old.tell_many([ng.Result(reported, failure=old.trial(not_finite.id).reason, **numbers)])
    assert [trial.failure_kind for trial in old.trials()] == ["not_finite", "reported"]
    new = old.fork("new", objective="gain")
    assert [(t.value, t.failure_kind) for t in new.trials()] == [(1, None), (None, "reported")]


def test_equal_draws_are_all_carried_and_only_once(client, raw):
    old = client.create_session("old", {"a": ng.Real(0, 1)}, noisy=True)
    old.import_trials([({"a": 0.5}, 1)] * 3)
    function = {"digests": {"command": "abc"}}
    raw.UpdateSession(
        session={"id": "old", "function": function}, update_mask={"paths": ["function"]}
    )
    assert [old.fork("new").progress.imported for _ in range(2)] == [3, 3]
    assert dict(raw.GetSession(session_id="new").function.digests) == function["digests"]


def test_what_does_not_fit_is_logged(old, caplog):
    new = old.fork("new", {"a": ng.Real(0, 5)})
    outside = sum(trial["a"] > 5 for trial in old.trials("state != running"))
    assert f'left out {outside}: params["a"] does not fit' in caplog.text
    assert new.progress.imported == 39 - outside


@pytest.mark.parametrize(
    ("arguments", "field"), [(["old"], "name"), (["new", {"b": ng.Real(0, 1)}], "space['b']")]
)
def test_a_bad_fork_is_refused(old, arguments, field):
    with pytest.raises(ng.InvalidArgumentError) as refusal:
        old.fork(*arguments)
    assert refusal.value.field == field


def test_a_series_holds_the_standard_values(client):
    session = client.create_session("s", {"r": ng.Real(1e3, 1e4, series="E6")})
    assert session.optimize(lambda trial: abs(trial["r"] - 5000)).x == {"r": 4700}
    values = sorted(trial["r"] for trial in session.trials())
    assert values == [1000, 1500, 2200, 3300, 4700, 6800, 10000]
    with pytest.raises(ng.InvalidArgumentError, match=r"series.*'e24'"):
        client.create_session("t", {"r": ng.Real(1, 10, series="E25")})
