"""Whatever means "no value" is never a number."""

import math

import natgrad as ng
import numpy as np
import pandas
import pytest
from support.workers import PLANE, bowl

MISSING = [
    np.ma.masked,
    np.ma.array(0.0, mask=True),
    np.ma.array([0], mask=[True]),
    pandas.NA,
    pandas.NaT,
    np.timedelta64("NaT", "s"),
]
LISTS_WITH_A_GAP = [
    [-1, None],
    [-1, np.ma.masked],
    np.ma.masked_values([-1, -9999.0], -9999),
    pandas.array([-1, pandas.NA], dtype="Int64"),
    pandas.Series([False, pandas.NA], dtype="boolean"),
]


@pytest.fixture
def session(client):
    return client.create_session("s", PLANE, constraints={"mass": (None, 1)}, max_evaluations=40)


def test_a_missing_number_that_the_goal_needs_fails_the_point(session):
    results = [{"value": each, "metrics": {"mass": 0}} for each in MISSING]
    results += [{"value": 1, "metrics": {"mass": each}} for each in [*MISSING, None]]
    results += [{"value": 1, "metrics": {"mass": 0}, "constraints": c} for c in LISTS_WITH_A_GAP]
    for result in results:
        [trial] = session.ask()
        assert session.tell(trial, **result).state == "failed", result
        [imported] = session.import_trials([ng.Result({"x": trial["x"] / 2}, **result)])
        assert imported.state == "failed", result
    assert {trial.failure_kind for trial in session.trials()} == {"not_finite"}


def test_a_masked_mean_never_becomes_the_best(client):
    def misfit(trial):
        model = np.full(5, np.nan if trial["k"] > 8 else trial["k"])
        return np.ma.masked_invalid((model - np.arange(5)) ** 2).mean()

    space = {"k": ng.Real(0, 10, initial=9)}
    result = ng.minimize(misfit, space, max_evaluations=60, seed=1, server=client)
    assert result.fun == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("missing", [None, np.ma.masked, pandas.NA])
def test_a_missing_side_metric_leaves_the_value(session, missing):
    best = session.optimize(lambda t: {"value": bowl(t), "mass": 0, "crack": missing}).trial
    assert session.progress.completed == 40
    assert math.isnan(best.metrics["crack"])


def test_a_gradient_with_a_gap_is_refused_by_tell_and_dropped_by_optimize(session, caplog):
    result = {"value": 1, "metrics": {"mass": 0}, "gradient": {"x": LISTS_WITH_A_GAP[2]}}
    [trial] = session.ask()
    with pytest.raises(ng.InvalidArgumentError, match="finite"):
        session.tell(trial, **result)
    session.interrupt(trial)
    best = session.optimize(lambda trial: ng.Result(**result)).trial
    assert (best.value, best.gradient, session.progress.failed) == (1, {}, 0)
    assert caplog.text.count("without a gradient") == 1
