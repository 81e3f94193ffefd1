"""Importances as Python objects, tables and plots, on a function whose effects are known."""

import io
import pickle

import matplotlib
import natgrad as ng
import numpy as np
import pytest
from matplotlib import pyplot
from support.server_process import ServerProcess

matplotlib.use("agg")

B = "<b>$\\b$"
SPACE = {
    "a": ng.Real(0, 1),
    B: ng.Real(1, 100, log=True),
    "size": ng.Ordinal(["S", "M", "L"]),
    "kind": ng.Choice([None, 1]),
}


def f(trial):
    """The variances of the value's two terms are 9/12 and 4/12."""
    return {"value": 3 * trial["a"] + np.log10(trial[B]), "stress": 1 - trial["a"]}


@pytest.fixture(scope="module")
def session(natgrad_binary, tmp_path_factory):
    server = ServerProcess(natgrad_binary, tmp_path_factory.mktemp("server") / "log")
    server.start()
    try:
        with ng.connect(server.address) as client:
            limits = {"stress": (None, 0.7)}
            session = client.create_session("s", SPACE, "sobol", 1, 64, constraints=limits)
            session.optimize(f)
            yield session
    finally:
        pyplot.close("all")
        server.kill()


@pytest.fixture(scope="module")
def importance(session):
    return pickle.loads(pickle.dumps(session.importance(contours=[("a", B), ("size", "a")])))


def test_effects_and_curves(session, importance):
    exact = {"a": 9 / 13, B: 4 / 13, "size": 0, "kind": 0}
    assert importance.total == pytest.approx(exact, abs=0.05)
    assert importance.main == pytest.approx(exact, abs=0.05)
    assert importance.quality > 0.95 and importance.refusal is None
    assert importance.trial.id == session.best().id
    assert "kind" in importance.near.held and "kind" not in importance.near.total
    curve = importance.curves["a"]
    assert curve.means == pytest.approx(3 * np.array(curve.axis.values) + 1, abs=0.1)
    assert importance.curves[B].axis.log and importance.curves["kind"].axis.values == [None, 1]
    assert importance.curves["kind"].to_dataframe().index.tolist() == [None, 1]
    assert importance.to_dataframe()["main"].to_dict() == importance.main
    with pytest.raises(KeyError, match="no entry for 'c': the variables are"):
        importance.total["c"]
    other = session.importance("stress", trial=session.trial(3))
    assert (other.metric, other.trial.id) == ("stress", 3) and other.total["a"] > 0.95


def test_leeways_and_contours(importance):
    leeway = importance.leeways["a"]
    assert (leeway.lower_cause, leeway.lower_limit) == ("limit", "stress")
    assert leeway.lower == pytest.approx(0.3, abs=0.02) and leeway.value == importance.trial["a"]
    assert importance.leeways["size"].value == importance.trial["size"]
    assert importance.leeways.to_dataframe().loc["a", "lower"] == leeway.lower
    assert importance.contours["size", "a"].values.shape[1] == 3
    grid = importance.contours["a", B].to_dataframe()
    exact = 3 * grid["params.a"] + np.log10(grid[f"params.{B}"])
    assert grid["value"].tolist() == pytest.approx(exact.tolist(), abs=0.1)
    assert grid["params.a"][grid["feasible"]].min() == pytest.approx(0.3, abs=0.06)


def test_the_displays(importance):
    for shown in (repr(importance), importance._repr_html_()):
        assert f"{importance.total['a']:.3f}" in shown and "stress" in shown
        assert f"near trial {importance.trial.id}" in shown
    assert "<b>" not in importance._repr_html_() and B in repr(importance)


def test_the_plots(session, importance):
    bars = ng.plot_importance(importance)
    widths = [bar.get_width() for bar in bars.patches]
    assert widths == [*importance.total.values(), *importance.main.values()]
    curves = ng.plot_effects(importance)
    assert curves[0].lines[0].get_ydata().tolist() == importance.curves["a"].means.tolist()
    assert curves[1].get_xscale() == "log" and curves[0].get_ylim() == curves[3].get_ylim()
    contour = ng.plot_contour(session, "a", B)
    best = importance.trial
    assert contour.lines[-1].get_xydata().tolist() == [[best["a"], best[B]]]
    cells = ng.plot_contour(importance, "size", "a")
    assert [label.get_text() for label in cells.get_xticklabels()] == ["S", "M", "L"]
    contour.figure.savefig(io.BytesIO(), dpi=20)  # It would raise if a name were read as a formula.
    with pytest.raises(ng.NotFoundError, match="pass contours="):
        ng.plot_contour(importance, "a", "kind")
    with pytest.raises(ng.InvalidArgumentError, match="this importance is of 'value'"):
        ng.plot_importance(importance, "stress")


def test_a_declined_model_says_why(client):
    session = client.create_session("s", SPACE, max_evaluations=3)
    assert session.importance().trial is None
    session.optimize(f)
    importance = session.importance(contours=("a", B))
    assert importance.total == importance.main == importance.near.total == importance.contours == {}
    assert importance.refusal == "too_few_results" and importance.to_dataframe().empty
    assert importance.refusal_message in repr(importance)
    for fails in (
        lambda: importance.total["a"],
        lambda: ng.plot_importance(session),
        lambda: ng.plot_contour(importance, "a", B),
    ):
        with pytest.raises(ng.NatgradError) as error:
            fails()
        assert importance.refusal_message in str(error.value)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"metric": "strain"}, "strain"),
        ({"trial": 0}, "trial: must be a whole number from 1"),
        ({"contours": ["a", "size", "kind"]}, r"contours\[0\]: must be two variables"),
        ({"contours": ("a", "c")}, r"contours\[0\]\.y"),
    ],
)
def test_bad_arguments(session, arguments, words):
    with pytest.raises((ng.InvalidArgumentError, ng.NotFoundError), match=words):
        session.importance(**arguments)
