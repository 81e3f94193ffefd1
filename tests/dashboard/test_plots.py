import json
import math
import subprocess
import sys

import natgrad as ng
import numpy as np
import pytest
from playwright.sync_api import expect
from support.workers import PLANE, eventually

from dashboard.pages import button, chart, clipboard, column, tell_values

PROGRESS = "Best value against evaluations"


def test_values_over_many_decades_get_a_log_scale_until_it_is_turned_off(visit, client):
    tell_values(client.create_session("bowl", PLANE), [1e3, 1, 1e-3])
    page = visit("#/sessions/bowl")
    drawn = chart(page, PROGRESS)
    assert drawn["y"] == "logarithmic"
    assert drawn["y_labels"] == ["0.001", "0.01", "0.1", "1", "10", "100", "1000"]
    page.get_by_label("Log scale").first.uncheck()
    assert chart(page, PROGRESS)["y"] == "linear"


def test_a_log_scale_ends_near_its_values(visit, client):
    tell_values(client.create_session("bowl", PLANE), [220, 9.8])
    page = visit("#/sessions/bowl")
    page.get_by_label("Log scale").first.check()
    assert chart(page, PROGRESS)["y_labels"] == ["10", "20", "50", "100", "200"]


def test_the_best_point_shows_a_short_vector_within_its_bounds(visit, client):
    space = {"x": ng.Vector(2, lower=[0, -np.inf], upper=8)}
    client.create_session("bowl", space).import_trials([({"x": [2, -3]}, 1)])
    best = visit("#/sessions/bowl").get_by_role("region", name="Best point")
    expect(best.get_by_role("rowheader")).to_have_text(["x[0]", "x[1]", "value"])
    expect(best.locator("code")).to_have_text(["2", "-3", "1"])
    expect(best.locator("circle")).to_have_attribute("cx", "25%")


def test_a_penalty_does_not_flatten_the_other_values(visit, client):
    session = client.create_session("bowl", PLANE, "random", direction="maximize")
    tell_values(session, [-1e9, *range(30)])
    drawn = chart(visit("#/sessions/bowl"), PROGRESS)
    assert drawn["Best value"][-1] == [31, 29]
    assert -5 < drawn["Completed"][0][1] < 0


def test_a_frequent_penalty_does_not_flatten_a_log_scale(visit, client):
    session = client.create_session("bowl", PLANE, "random")
    tell_values(session, [*[1e200] * 10, *np.logspace(0, 3, 30)])
    drawn = chart(visit("#/sessions/bowl"), PROGRESS)
    assert drawn["y_labels"] == ["1", "10", "100", "1000"]


@pytest.mark.parametrize("least", [math.ulp(0), -sys.float_info.max])
def test_the_ends_of_the_doubles_can_be_drawn(visit, client, least):
    session = client.create_session("bowl", PLANE, "random")
    for number in least, 1, sys.float_info.max:
        session.tell(session.ask()[0], number, metrics={"load": number})
    page = visit("#/sessions/bowl")
    for name in PROGRESS, "Plot of load":
        assert len(chart(page, name)["y_labels"]) >= 3


def test_every_kind_of_parameter_is_plotted_and_copied(visit, client):
    space = {
        "gain": ng.Real(1e-3, 1e3, log=True),
        "taps": ng.Integer(1, 9),
        "metal": ng.Choice(["tin", 2, True, None]),
        "spins": ng.Spins(3),
        "bits": ng.Bits(9),
        "turn": ng.Rotation(2),
    }
    trials = tell_values(client.create_session("mixed", space, seed=1), [3, 1, 2])
    best = trials[1]
    page = visit("#/sessions/mixed")
    gain = chart(page, "Plot of gain")
    assert gain["x"] == "logarithmic"
    assert gain["Completed"] == [[t["gain"], y] for t, y in zip(trials, [3, 1, 2], strict=True)]
    assert gain["Best"] == [[best["gain"], 1]]
    metal = chart(page, "Plot of metal")
    assert metal["x_labels"] == ["tin", "2", "true", "null"]
    assert metal["Best"] == [metal["Completed"][1]]
    assert ["tin", 2, True, None][round(metal["Best"][0][0])] == best["metal"]
    assert 2 * round(chart(page, "Plot of spins[2]")["Best"][0][0]) - 1 == best["spins"][2]

    button(page.get_by_role("group", name="Pages of variables"), "Next").click()
    expect(page.get_by_text("Variables 13 to 19 of 19")).to_be_visible()
    page.get_by_role("region", name="Parameters").get_by_role("combobox").select_option("trial")
    assert chart(page, "Plot of turn[1,0]")["Best"] == [[2, best["turn"][1, 0]]]

    button(page, "Copy as JSON").click()
    assert json.loads(clipboard(page)) == {name: np.asarray(best[name]).tolist() for name in space}


def test_a_huge_vector_is_abridged_on_a_phone_and_copied_whole(page, visit, client):
    (trial,) = tell_values(client.create_session("w" * 200, {"x": ng.Vector(20_000)}), [1])
    page.set_viewport_size({"width": 360, "height": 740})
    visit(f"#/sessions/{'w' * 200}")
    expect(column(page, "x")).to_contain_text("… (20,000)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    button(page, "Copy as JSON").click()
    assert json.loads(clipboard(page)) == {"x": trial["x"].tolist()}


def test_constraints_are_plotted_with_their_limits(visit, client):
    session = client.create_session("beam", PLANE, constraints={"stress": (None, 5)})

    def tell(value, stress):
        session.tell(session.ask()[0], value, [-1], {"stress": stress})

    tell(1, stress=8)
    page = visit("#/sessions/beam")
    expect(page.get_by_text("No trial has met every constraint yet.")).to_be_visible()
    tell(2, stress=3)
    expect(column(page, "state")).to_have_text(["best", "infeasible"])
    expect(page.get_by_role("heading", name="stress ≤ 5 holds in 1 of 2")).to_be_visible()
    stress = chart(page, "Plot of stress")
    assert (stress["Infeasible"], stress["Completed"]) == ([[1, 8]], [[2, 3]])
    assert stress["Limit"] == [[1, 5], [2, 5]]
    assert chart(page, "Plot of constraints[0]")["Limit"] == [[1, 0], [2, 0]]


def test_a_worker_has_a_lane_for_each_trial_that_it_holds_at_once(visit, server, client):
    client.create_session("bowl", PLANE)
    for name, count in ("node10", 1), ("node2", 2):
        with ng.connect(server.address, worker=name) as worker:
            session = worker.session("bowl")
            session.tell_many([(trial, 1) for trial in session.ask(count)])
            tell_values(session, ["it broke"])
    drawn = chart(visit("#/sessions/bowl"), "Timeline of workers")
    assert drawn["y_labels"] == ["node2", "", "node10"]
    assert [lane for _, lane in drawn["completed"]] == ["0", "1", "2"]
    assert [lane for _, lane in drawn["failed"]] == ["0", "2"]
    assert all(0 <= start < end for (start, end), _ in drawn["completed"])


def test_a_session_of_failures_shows_where_they_were(visit, client):
    trials = tell_values(client.create_session("bowl", PLANE), ["no licence"] * 2)
    page = visit("#/sessions/bowl")
    expect(page.get_by_text("Every result so far is a failure.")).to_have_count(2)
    assert chart(page, "Plot of x[0]")["Failed"] == [[t.id, t["x"][0]] for t in trials]


def test_charts_follow_the_color_scheme(visit, client):
    tell_values(client.create_session("bowl", PLANE), [1])
    page = visit("#/sessions/bowl")
    canvas = page.get_by_role("img", name=PROGRESS)
    line_color = "canvas => Chart.getChart(canvas).data.datasets[0].borderColor"
    light = canvas.evaluate(line_color)
    page.emulate_media(color_scheme="dark")
    eventually(lambda: canvas.evaluate(line_color) != light)


def test_trials_are_plotted_in_order_across_a_jump_of_their_ids(page, start_server, tmp_path):
    server = start_server(http=True)
    with ng.connect(server.address) as client:
        tell_values(client.create_session("bowl", PLANE), [3, 2])
    backup, restored = tmp_path / "backup", tmp_path / "restored"
    subprocess.check_call([server.binary, "backup", backup, "--server", server.address])
    server.stop()
    subprocess.check_call([server.binary, "restore", backup, "--data", restored])
    server.data = restored
    server.start()
    with ng.connect(server.address) as client:
        session = client.session("bowl")
        (last,) = session.ask()
        session.tell(last, 1, metrics={"load": 7})
    assert last.id > 1000
    page.goto(f"http://{server.http}/#/sessions/bowl")
    drawn = chart(page, PROGRESS)
    assert drawn["Completed"] == [[1, 3], [2, 2], [3, 1]]
    assert drawn["Best value"][-1] == [3, 1]
    assert chart(page, "Plot of load")["Completed"] == [[3, 7]]
    page.get_by_role("region", name="Parameters").get_by_role("combobox").select_option("trial")
    assert chart(page, "Plot of x[0]")["Best"] == [[3, last["x"][0]]]
