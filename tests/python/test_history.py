"""Reading a session's past: orders of trials, the overview and the report."""

import math

import natgrad as ng
import numpy as np
import pytest
from natgrad._transport import remote_session

VALUES = [5, 7, 3, None, 4, 1]


@pytest.fixture
def session(other_client):
    """Six results, of which one is a failure, and a trial that runs."""
    space = {"x": ng.Vector(13, lower=0, upper=1), "metal": ng.Choice(["tin", "lead"])}
    session = other_client.create_session("past", space, algorithm="cma-es", seed=1)
    for value, trial in zip(VALUES, session.ask(7), strict=False):
        if value is None:
            session.fail(trial, "</script> µ")
        else:
            session.tell(trial, value, constraints=[value - 6], metrics={"gain": -value})
    return session


def test_trials_come_in_the_order_asked_across_pages(session, monkeypatch):
    monkeypatch.setattr(remote_session, "PAGE_SIZE", 2)

    def values(**order):
        return [trial.value for trial in session.trials("state = completed", **order)]

    assert values() == [5, 7, 3, 4, 1]
    assert values(order_by="value desc") == [7, 5, 4, 3, 1]
    assert values(order_by="metrics.gain desc", limit=3) == [1, 3, 4]
    assert values(limit=0) == []
    assert list(session.to_dataframe(order_by="value", limit=2).index) == [6, 3]


@pytest.mark.parametrize(
    "field", ["metrics.it's hot", 'metrics."it\'s hot"', "metrics.'it''s hot'"]
)
def test_a_field_is_quoted_alike_in_a_filter_and_an_order(client, field):
    session = client.create_session("quotes", {"x": ng.Real(0, 9)}, "random")
    session.import_trials([ng.Result({"x": x}, x, metrics={"it's hot": x}) for x in (2, 1, 3)])
    trials = session.trials(f"{field} > 1", order_by=f"{field} desc")
    assert [trial.value for trial in trials] == [3, 2]


@pytest.mark.parametrize("element", ["m[0,2]", "m[0][2]"])
def test_trials_are_ordered_by_a_matrix_element_as_a_table_names_it(client, element):
    session = client.create_session("turns", {"m": ng.Rotation(3)}, "random", seed=1)
    session.ask(12)
    column = session.to_dataframe(order_by=f"params.{element}")["params.m[0][2]"]
    assert list(column) == sorted(trial["m"][0, 2] for trial in session.trials())


def test_the_overview_has_the_improvements_and_the_workers(session):
    overview = session.overview()
    assert (overview.progress.completed, overview.progress.failed) == (5, 1)
    steps = [(each.results, each.trial_id, each.value) for each in overview.improvements]
    assert steps == [(1, 1, 5), (3, 3, 3), (6, 6, 1)]
    assert overview.attempts == [
        ng.Attempt(trial.id, trial.state, "other", trial.start_time, trial.end_time)
        for trial in session.trials()
    ]
    assert overview.attempts[0].start_time <= overview.attempts[0].end_time
    assert overview.attempts[-1].end_time is None
    moment = overview.moments[-1]
    assert moment.algorithm == "cma-es"
    assert moment.step_size == session.distribution().gaussian.step_size


def test_the_sample_has_the_trials_as_columns(session):
    trials = session.trials()
    sample = session.overview().sample
    values = np.array([*VALUES, None], dtype=float)
    assert list(sample.ids) == [trial.id for trial in trials]
    assert sample.states == [trial.state for trial in trials]
    assert list(sample.ids[sample.feasible]) == [1, 3, 5, 6]
    np.testing.assert_array_equal(sample.values, values)
    np.testing.assert_array_equal(sample.metrics["gain"], -values)
    np.testing.assert_array_equal(sample.constraints["constraints[0]"], values - 6)
    assert (len(sample.variables), sample.variable_count) == (12, 14)

    rest = session.overview(first_variable=12).sample.variables
    assert {name: list(column) for name, column in rest.items()} == {
        "x[12]": [trial["x"][12] for trial in trials],
        "metal": [["tin", "lead"].index(trial["metal"]) for trial in trials],
    }


def test_the_overview_of_a_new_session_is_empty(client):
    overview = client.create_session("new", {"s": ng.Spins(3)}).overview()
    assert overview.improvements == overview.moments == overview.attempts == []
    assert overview.sample.values[overview.sample.feasible].size == 0


def test_the_report_is_a_page_with_the_sessions_text_escaped(session):
    page = session.report()
    assert page.lower().startswith("<!doctype html>")
    assert "past" in page
    assert "</script> µ" not in page


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (lambda session: session.trials(order_by="colour"), "order_by"),
        (lambda session: session.trials(limit=-1), "limit"),
        (lambda session: session.overview(-1), "first_variable"),
        (lambda session: session.overview(math.pi), "first_variable"),
    ],
)
def test_bad_arguments_are_named(session, call, field):
    with pytest.raises(ng.InvalidArgumentError) as refusal:
        call(session)
    assert refusal.value.field == field
