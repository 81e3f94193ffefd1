"""The plots of a front, judged by the numbers that they draw."""

import pickle

import matplotlib
import natgrad as ng
import numpy as np
import pytest
from matplotlib import pyplot

matplotlib.use("agg")

GOAL = {"mass": "minimize", "gain": "maximize"}
# Mass, gain and heat. The last is so far from the front that it is off scale.
ROWS = [(3, 40, 0), (1, 10, 0), (4, 30, 0), (0, 45, 2), (2, 20, 0), (3.5, -900, 0)]


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


def drawn(axes):
    return {line.get_label(): line.get_xydata().tolist() for line in axes.lines}


def search(client, objectives, **settings):
    return ng.minimize(
        lambda t: dict(zip(["mass", "gain", "heat"], ROWS[t.id - 1], strict=True)) | {"x": t["x"]},
        {"x": ng.Real(0, 10), "kind": ng.Choice(["a", "b"])},
        objectives=objectives,
        enqueue=[{"x": i, "kind": "ab"[i % 2]} for i in range(6)],
        max_evaluations=6,
        server=client,
        **settings,
    )


def test_two_objectives(client):
    result = search(client, GOAL, thresholds={"gain": 15}, constraints={"heat": (None, 1)})
    for source in (pickle.loads(pickle.dumps(result)), client.session(result.session_name)):
        axes = ng.plot_front(source)
        lines = drawn(axes)
        assert lines["front"] == [[1, 10], [2, 20], [3, 40]]
        assert (lines["dominated"], lines["infeasible"]) == ([[4, 30]], [[0, 45]])
        assert lines["dominated, off scale"] == [[3.5, axes.get_ylim()[0]]]
        assert lines["threshold"][0][1] == 15 and axes.get_ylabel() == "gain (max)"
    assert drawn(ng.plot_front(result.front, ["gain", "mass"]))["front"][0] == [10, 1]
    assert drawn(ng.plot_hypervolume(result))["hypervolume"][-1] == [6, result.front.hypervolume]
    assert drawn(ng.plot_parameters(result, "x"))["front"] == [[1, 1], [4, 2], [0, 3]]

    lines = {each.get_label(): each for each in ng.plot_parallel(result).collections}
    heights = np.array(lines["front"].get_segments())[:, :, 1]
    assert heights[:, :3].tolist() == [[0.2, 1, 0.25], [0.8, 0, 0.5], [0, 0, 0.75]]
    assert [len(lines[kind].get_segments()) for kind in ("feasible", "infeasible")] == [2, 1]


def test_under_noise_a_member_with_one_result_is_marked(client):
    session = client.create_session("s", {"x": ng.Real(0, 10)}, objectives=GOAL, noisy=True)
    session.import_trials([({"x": 1}, (1, 10)), ({"x": 1}, (2, 12)), ({"x": 2}, (5, 20))])
    assert drawn(ng.plot_front(session))["unconfirmed"] == [[5, 20]]


def test_more_objectives(client):
    result = search(client, GOAL | {"heat": "maximize", "x": "minimize"})
    values = result.front.to_numpy()
    panels = ng.plot_front(result)
    assert len(panels) == 6 and drawn(panels[5])["front"] == values[:, 2:].tolist()
    [dots] = ng.plot_front(result, ["mass", "gain", "x"]).collections
    assert dots.get_offsets().tolist() == values[:, :2].tolist()
    assert dots.get_array().tolist() == values[:, 3].tolist()
    with pytest.raises(ng.InvalidArgumentError, match="at least two"):
        ng.plot_front(result, "mass")


def test_no_front(client):
    empty = client.create_session("empty", {"x": ng.Real(0, 1)}, objectives=GOAL)
    for plot in (ng.plot_front, ng.plot_hypervolume, ng.plot_parallel):
        assert drawn(plot(empty)) == {}
    result = search(client, {"mass": "minimize"})
    assert "best" in [each.get_label() for each in ng.plot_parallel(result).collections]
    with pytest.raises(ng.FailedPreconditionError, match="use plot_progress"):
        ng.plot_front(result)
