"""How stopped trials and their curves are read, shown, copied and resumed."""

import pickle

import matplotlib
import natgrad as ng
import numpy as np
import pytest
from matplotlib import pyplot
from support.settling import LINE, settle

matplotlib.use("agg")


@pytest.fixture
def mixed(client):
    """Trial 1 ran to its end, 2 was stopped, 3 failed and 4 runs."""
    session = client.create_session("mixed", LINE, "sobol", objective="drag")
    full, stopped, failed, running = session.ask(4)
    session.tell(full, ng.Result(value=1, measurements=[(1, 4), (2, 3), (3, 2), (4, 1)]))
    session.tell(stopped, ng.Result(value=0.5, measurements=[(1, 9)]), stopped_early=True)
    session.tell(failed, ng.Result(failure="diverged", measurements=[(1, 5), (2, np.inf)]))
    running.should_stop(1, 6)
    yield session
    pyplot.close("all")


def test_curves(mixed):
    curves = pickle.loads(pickle.dumps(mixed.curves()))
    assert [line.split() for line in repr(curves).splitlines()[2:]] == [
        ["1", "completed", "4", "4", "1", "1"],
        ["2", "stopped", "early", "1", "1", "9"],
        ["3", "failed", "2", "2", "inf"],
        ["4", "running", "1", "1", "6"],
    ]
    savings = "4 curves; 1 trial was stopped early, which saved about 30% of the steps"
    assert repr(curves).startswith(savings) and savings in curves._repr_html_()
    summary = mixed.progress.curves
    assert (summary.final_step, summary.steps_run, summary.steps_saved) == (4, 7, 3)

    table = curves.to_dataframe()
    assert table.loc[1, "value"].tolist() == [4, 3, 2, 1]
    assert table[table.stopped_early].index.tolist() == [2]
    assert mixed.curves([]) == [] and mixed.curves([]).to_dataframe().empty
    assert mixed.curves(1, max_measurements=2)[0].steps.tolist() == [1, 4]
    with pytest.raises(ng.NotFoundError) as refusal:
        mixed.curves([1, 99])
    assert refusal.value.field == "trials[1]"


def test_more_curves_than_one_call_gives(client):
    session = client.create_session("many", LINE)
    session.import_trials(
        ng.Result({"x": i / 100}, i, measurements=[(1, i)]) for i in range(1, 121)
    )
    assert len(session.curves()) == 100
    backwards = list(range(120, 0, -1))
    assert [curve.values[0] for curve in session.curves(backwards)] == backwards


def test_a_stopped_trial_is_not_shown_as_infeasible(mixed):
    trial = mixed.trial(2)
    assert "value=None, stopped_early=True)" in repr(trial) and trial.metrics == {"drag": 0.5}
    for shown in (trial._repr_html_(), repr(mixed.trials()), mixed._repr_html_()):
        assert "stopped early" in shown and "infeasible" not in shown
    assert "about 30% of the steps" in mixed._repr_html_()
    assert mixed.overview().sample.stopped_early.tolist() == [False, True, False, False]
    table = mixed.to_dataframe()
    assert table.index[table.stopped_early].tolist() == [2] and np.isnan(table.value[2])
    labels = {line.get_label(): list(line.get_xdata()) for line in ng.plot_progress(mixed).lines}
    assert labels["stopped early"] == [2] and "infeasible" not in labels


def test_the_plot_of_curves(mixed, client):
    for source in (mixed, mixed.curves()):
        axes = ng.plot_curves(source)
        lines = {line.get_label(): np.nan_to_num(line.get_ydata()).tolist() for line in axes.lines}
        assert lines == {
            "best": [4, 3, 2, 1],
            "stopped early": [9],
            "running": [6],
            "failed": [5, 0],
        }
        assert axes.get_ylabel() == "drag"
    axes.figure.canvas.draw()
    with pytest.raises(ng.FailedPreconditionError, match="no trial has measurements"):
        ng.plot_curves(client.create_session("empty", LINE))


@pytest.mark.parametrize(("rate", "scale"), [(3, "linear"), (30, "log")])
def test_a_curve_that_diverges_runs_out_of_the_frame(mixed, rate, scale):
    [trial] = mixed.ask()
    values = [*np.linspace(rate, 1, 30), 1e9]
    mixed.tell(trial, ng.Result(failure="diverged", measurements=list(enumerate(values))))
    axes = ng.plot_curves(mixed)
    bottom, top = axes.get_ylim()
    assert axes.get_yscale() == scale and 0 < bottom < 1 and max(rate, 9) < top < 50


def test_a_copy_of_a_stopped_trial_stays_stopped(mixed, client):
    trials = mixed.trials("state = completed")
    copies = {
        "pairs": [(trial, trial.value) for trial in trials],
        "metrics": [ng.Result(trial, metrics=trial.metrics) for trial in trials],
    }
    for name, results in copies.items():
        session = client.create_session(name, LINE, objective="drag")
        session.import_trials(results)
        copy = session.trial(2)
        assert (session.best().value, copy.stopped_early, copy.last_measurement) == (
            1,
            True,
            (1, 9),
        )


def test_a_fork_may_change_the_setting(mixed):
    stopping = mixed.fork("stopping", stop_early=True)
    assert stopping.stop_early and not mixed.stop_early and stopping.trial(2).stopped_early
    assert stopping.fork("same").stop_early
    assert not stopping.fork("full", stop_early=False).stop_early


def test_minimize_resumes_and_plots(client, capsys):
    seen = []
    settings = {"server": client, "name": "m", "algorithm": "sobol", "stop_early": True}
    ng.minimize(settle, LINE, max_evaluations=20, progress=True, **settings)
    assert "stopped early" in capsys.readouterr().err
    result = ng.minimize(settle, LINE, max_evaluations=24, callback=seen.append, **settings)
    full = {t["x"] for t in client.session("m").trials() if not t.stopped_early}
    assert result.success and result.nfev == 24 and {each["x"] for each in seen} <= full
    assert len(ng.plot_curves(pickle.loads(pickle.dumps(result))).lines) == 24
    pyplot.close("all")
    with pytest.raises(ng.FailedPreconditionError, match="f is not the function"):
        ng.minimize(lambda trial: 2 * trial["x"] + 1, LINE, **settings)


def test_a_search_in_which_every_trial_stops_has_no_best(client):
    settings = {"server": client, "name": "m", "max_evaluations": 3}
    for _ in range(2):
        result = ng.minimize(lambda x: ng.Result(value=x[0], stopped_early=True), [1.0], **settings)
        assert (result.x, result.fun, result.nearest, result.success) == (None, None, None, False)
        assert result.message.endswith("3 trials were stopped early")


def test_a_function_of_an_array_cannot_ask_whether_to_stop():
    with pytest.raises(ng.InvalidArgumentError, match="stop_early: needs an f that takes a trial"):
        ng.minimize(sum, [1.0], stop_early=True)
