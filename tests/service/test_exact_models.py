"""A learned model is exact only while every stored result agrees with it."""

import natgrad as ng
import numpy as np
import pytest

SIZE = 12
SPACE = {"x": ng.Spins(SIZE)}


def ring(x):
    return -float(x @ np.roll(x, 1))


def ring_with_a_well(x):
    """The well covers one point in 64, so a uniform sample can miss it."""
    return -ring(x) - 20 * bool((x[:6] == 1).all())


def search(session, objective, together=1):
    while not session.done:
        session.tell_many([(trial, objective(trial["x"])) for trial in session.ask(together)])


def assert_no_result_contradicts(session):
    model = session.model()
    if model is None or not model.exact or model.of_ranks:
        return
    trials = [trial for trial in session.trials() if trial.value is not None]
    values = [trial.value for trial in trials]
    assert [model(trial.params) for trial in trials] == pytest.approx(values, abs=1e-4)
    assert session.analyze().bound <= min(values)


@pytest.mark.parametrize(
    ("algorithm", "seed"), [("auto", 3), ("auto", 4), ("auto", 6), ("sparse-sngd", 3), ("sngd", 3)]
)
def test_a_rare_term_that_was_seen_is_not_explained_away(client, algorithm, seed):
    session = client.create_session("s", SPACE, algorithm, seed=seed, max_evaluations=400)
    search(session, ring_with_a_well)
    assert session.best().value <= -20
    assert_no_result_contradicts(session)


@pytest.mark.parametrize("schedule", ["asynchronous", "generational"])
@pytest.mark.parametrize("algorithm", ["auto", "sparse-sngd", "sngd"])
def test_one_later_result_ends_the_claim(client, algorithm, schedule):
    options = {}
    if algorithm == "sngd":
        options["monomials"] = [(f"x[{i}]", f"x[{(i + 1) % SIZE}]") for i in range(SIZE)]
    session = client.create_session(
        "s", SPACE, algorithm, options=options, seed=1, max_evaluations=301, schedule=schedule
    )
    search(session, ring)
    assert (session.model().exact, session.model().results) == (True, 301)
    session.import_trials([(session.trials()[0].params, -50)])
    assert session.model() is None or not session.model().exact


@pytest.mark.parametrize("algorithm", ["auto", "sparse-sngd"])
def test_a_session_does_not_stay_converged_on_a_contradicted_model(client, raw, algorithm):
    def stop_message():
        return raw.GetSession(session_id="s").progress.stop_message

    session = client.create_session("s", {"x": ng.Spins(16)}, algorithm, seed=1)
    search(session, ring, together=4)
    assert "explains every result" in stop_message()
    session.import_trials([(session.trials()[0].params, 50)])
    assert "explains every result" not in stop_message()


def test_large_penalties_do_not_hide_the_terms_that_decide(client):
    def penalized(x):
        return 1e8 * (2 + x[0] * x[5] + x[2] * x[7]) + ring(x)

    session = client.create_session("s", SPACE, seed=1, max_evaluations=300)
    search(session, penalized)
    model, best = session.model(), session.best()
    assert not model.exact or model(best.params) == pytest.approx(best.value, abs=0.5)


@pytest.mark.parametrize("constraints", [[], [-1]])
def test_a_gap_says_whether_it_ignores_constraints(client, raw, constraints):
    session = client.create_session("s", SPACE, seed=1, max_evaluations=300)
    while not session.done:
        session.tell_many(
            [ng.Result(each, ring(each["x"]), constraints) for each in session.ask(4)]
        )
    assert raw.Analyze(session_id="s").gap.ignores_constraints == bool(constraints)
