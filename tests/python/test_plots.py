"""The plots, judged by the numbers that they draw."""

import asyncio
import io
import pickle
import subprocess
import sys

import matplotlib
import natgrad as ng
import numpy as np
import pytest
from matplotlib import pyplot
from support.workers import PLANE, bowl

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


def drawn(axes):
    """The points of each labelled line."""
    return {line.get_label(): np.column_stack(line.get_data()).tolist() for line in axes.lines}


@pytest.mark.parametrize("sign", [1, -1])
def test_progress_tells_the_kinds_of_trial_apart(natgrad_binary, sign):
    outcomes = [(5, 0), (1, 9), (np.nan, 0), (3, 0), (4, 0)]
    result = ng.minimize(
        lambda t: {"value": sign * outcomes[t.id - 1][0], "heat": outcomes[t.id - 1][1]},
        PLANE,
        constraints={"heat": (None, 7)},
        direction="minimize" if sign > 0 else "maximize",
        max_evaluations=5,
        binary=natgrad_binary,
    )
    result = pickle.loads(pickle.dumps(result))
    given = pyplot.subplots()[1]
    assert ng.plot_progress(result, ax=given) is given
    assert drawn(given) == {
        "best so far": [[1, 5 * sign], [4, 3 * sign], [5, 3 * sign]],
        "feasible": [[1, 5 * sign], [4, 3 * sign], [5, 4 * sign]],
        "infeasible": [[2, sign]],
        "failed": [[3, sign > 0]],  # On the frame, at the worse end.
    }
    lines = drawn(ng.plot_limits(result, "heat"))
    assert (lines["infeasible"], lines["best"], lines["limit"][0][1]) == ([[2, 9]], [[4, 0]], 7)


def test_any_metric_against_any_variable(client):
    def f(trial):
        metrics = {f"m{i:02}": i * trial["r $\\x$"] for i in range(20)}
        return metrics | {"value": trial["x"][0], "constraints": [-1.0 - i for i in range(15)]}

    space = {
        "r $\\x$": ng.Real(1, 1e4, log=True),
        "kind": ng.Choice(["$\\y$", 1, None]),
        "x": ng.Vector(70, 0, 1),
        "m": ng.Rotation(2),
    }
    result = ng.minimize(f, space, max_evaluations=9, algorithm="random", server=client)
    session = client.session(result.session_name)
    trials, best = session.trials(), result.trial
    for source in (result, session):
        lines = drawn(ng.plot_parameters(source, "x[30]", metric="m19"))
        assert lines["feasible"] == [[trial["x"][30], trial.metrics["m19"]] for trial in trials]
        assert lines["best"] == [[best["x"][30], best.metrics["m19"]]]
        assert drawn(ng.plot_limits(source, "constraints[14]"))["best"] == [[best.id, -15]]
    lines = drawn(ng.plot_parameters(session, ["x[69]", "m[1,0]"])[1])
    assert lines["feasible"] == [[trial["m"][1, 0], trial.value] for trial in trials]
    with pytest.raises(ng.NotFoundError, match="first 60 variables"):
        ng.plot_parameters(result, "x[69]")
    with pytest.raises(ng.NotFoundError, match=r"there is no 'x\[70\]'"):
        ng.plot_parameters(session, "x[70]")
    assert len(ng.plot_parameters(result)) == 12

    resistor, kind = ng.plot_parameters(result, ["r $\\x$", "kind"])
    assert resistor.get_xscale() == "log"
    assert [label.get_text() for label in kind.get_xticklabels()[1:]] == ["1", "None"]
    assert drawn(kind)["best"] == [[space["kind"].options.index(best["kind"]), best.value]]
    kind.figure.savefig(io.BytesIO())  # It would raise if the names were read as formulas.


def test_a_long_session_draws_a_sample_and_its_true_best(client):
    session = client.create_session("s", PLANE, "random")
    trials = session.ask(3000)
    session.tell_many((trial, 1e-9 if trial.id == 1002 else trial.id) for trial in trials)
    axes = ng.plot_progress(session)
    lines = drawn(axes)
    assert lines["feasible"] == [[n, n] for n in range(1, 3001, 8)]
    assert lines["best so far"][-1] == [3000, 1e-9]
    assert (axes.get_yscale(), axes.get_xlabel()) == ("log", "evaluations (dots: 1 in 8)")
    assert drawn(ng.plot_parameters(session, "x[0]"))["best"] == [[trials[1001]["x"][0], 1e-9]]


def test_a_penalty_does_not_flatten_the_plot(client):
    session = client.create_session("s", PLANE, "random", max_evaluations=40)
    session.optimize(lambda trial: 1e20 if trial.id % 2 == 0 else -trial.id)
    axes = ng.plot_progress(session)
    assert axes.get_ylim()[1] < 10 and len(drawn(axes)["feasible, off scale"]) == 20


def test_residuals(client):
    result = ng.minimize(
        lambda x: ng.Result(residuals=x - [1, 3]), [0], max_evaluations=1, server=client
    )
    for source in (result, client.session(result.session_name)):
        assert [[10, -1], [20, -3]] in drawn(ng.plot_residuals(source, [10, 20])).values()
    with pytest.raises(ng.InvalidArgumentError, match="x: has 1 numbers, but there are 2"):
        ng.plot_residuals(result, [10])


def test_what_there_is_nothing_to_draw_of(client):
    session = client.create_session("s", PLANE, max_evaluations=1)
    assert drawn(ng.plot_progress(session)) == drawn(ng.plot_parameters(session)[1]) == {}
    with pytest.raises(ng.InvalidArgumentError, match="plot its session"):
        ng.plot_progress(session.optimize(bowl))
    with pytest.raises(ng.FailedPreconditionError, match="no limits"):
        ng.plot_limits(session)
    with pytest.raises(ng.FailedPreconditionError, match="residuals"):
        ng.plot_residuals(session)
    with pytest.raises(ng.InvalidArgumentError, match="ax: must be 2"):
        ng.plot_parameters(session, ax=pyplot.subplots()[1])


def test_an_asyncio_session(server):
    async def main():
        async with ng.connect_async(server.address) as client:
            session = await client.create_session("s", PLANE, max_evaluations=3)
            await session.optimize(bowl)
            assert len(drawn(ng.plot_progress(session))["feasible"]) == 3

    asyncio.run(main())


def test_only_a_plot_needs_matplotlib(server):
    program = f"""
import sys
sys.modules["matplotlib"] = sys.modules["scipy"] = None
import natgrad as ng
ng.plot_progress(ng.minimize(sum, bounds=[(0, 1)], max_evaluations=2, server="{server.address}"))
"""
    errors = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert errors.endswith("natgrad's plots need matplotlib: pip install matplotlib\n")


def test_retracted_and_waiting_trials_are_not_drawn(client):
    session = client.create_session("s", PLANE, "random")
    trials = session.ask(5)
    session.tell_many(zip(trials, [5, -100, 3, -200, 4], strict=True))
    session.retract(trials[1::2], "the mesh was wrong")
    session.enqueue({"x": [0, 0]})
    assert drawn(ng.plot_progress(session)) == {
        "best so far": [[1, 5], [2, 3], [3, 3]],
        "feasible": [[1, 5], [2, 3], [3, 4]],
    }
