"""Retracting a result, adding a design, and the limit on stalling."""

import natgrad as ng
import numpy as np
from playwright.sync_api import expect
from support.workers import PLANE

from dashboard.pages import (
    MARKUP,
    button,
    chart,
    column,
    field,
    panel,
    problem_of,
    tell_values,
    tile,
)

CURVE = "Best value against evaluations"


def retract(page, trial_id, reason):
    button(page, f"Trial {trial_id}").click()
    button(page, "Retract").click()
    page.keyboard.type(reason + "\n")


def test_a_retracted_result_is_marked_and_leaves_the_best_and_the_plots(visit, client, open_report):
    session = client.create_session("bowl", {"x": ng.Real(0, 1)}, "random")
    tell_values(session, [5, -100, 3, 4])
    page = visit("#/sessions/bowl")
    details = page.get_by_role("dialog", name="Trial 2")
    retract(page, 2, "")
    expect(details.get_by_role("alert")).to_contain_text("reason: is required")
    page.keyboard.type(MARKUP + "\n")
    expect(details.locator("pre.reason")).to_have_text(MARKUP)
    expect(details.get_by_text("retracted", exact=True)).to_be_visible()
    expect(button(details, "Retract")).to_be_hidden()
    expect(column(page, "state")).to_have_text(["completed", "best", "retracted", "completed"])
    page.keyboard.press("Escape")

    def check(name):
        expect(tile(page, "Best value")).to_have_text("3")
        expect(panel(page, "Evaluations")).to_contain_text("1 retracted")
        expect(column(page, "Reason", name)).to_have_text([MARKUP])
        expect(page.locator("main img, main b")).to_have_count(0)
        curve = chart(page, CURVE)
        assert curve["Best value"] == [[1, 5], [2, 3], [3, 3]]
        assert curve["Completed"] == [[1, 5], [2, 3], [3, 4]]
        page.get_by_role("img", name="Plot of x").scroll_into_view_if_needed()
        assert [y for _, y in chart(page, "Plot of x")["Completed"]] == [5, 3, 4]

    page.get_by_label("State").select_option("retracted")
    check("Trials")
    open_report(page)
    check("Retracted")
    button(page, "Trial 3").click()
    expect(page.get_by_role("dialog").get_by_role("button")).to_have_text(["Close", "Copy as JSON"])


def test_a_retraction_from_elsewhere_reaches_an_open_trial(visit, client):
    session = client.create_session("bowl", PLANE)
    trials = tell_values(session, [1])
    session.ask()
    page = visit("#/sessions/bowl")
    button(page, "Trial 2").click()
    expect(button(page, "Add a design from this")).to_be_visible()
    expect(button(page, "Retract")).to_be_hidden()
    page.keyboard.press("Escape")
    button(page, "Trial 1").click()
    session.retract(trials[0], "the mesh was wrong")
    expect(page.get_by_role("dialog")).to_contain_text("the mesh was wrong")
    expect(column(page, "state")).to_have_text(["running", "retracted"])
    expect(page.get_by_text("Every result so far is retracted.").first).to_be_visible()


def test_a_design_starts_at_a_trial_with_every_digit_and_goes_out_as_typed(visit, client):
    space = {
        MARKUP: ng.Real(0, 1),
        "turns": ng.Integer(-9, 9),
        "metal": ng.Choice(["tin", MARKUP, None, 2.5]),
        "x": ng.Vector(2, lower=-5, upper=5),
        "spins": ng.Spins(3),
        "turn": ng.Rotation(2),
    }
    session = client.create_session("coil", space, "random")
    best, other = tell_values(session, [1, 2])
    page = visit("#/sessions/coil")
    outcome = page.get_by_role("dialog", name="Add a design").get_by_role("status")
    button(page, "Add a design").click()
    assert float(field(page, MARKUP).input_value()) == best[MARKUP]
    button(page, "Add to the queue").click()
    expect(outcome).to_contain_text("Nothing was added: trial 1 (completed)")
    page.keyboard.press("Escape")

    button(page, "Trial 2").click()
    button(page, "Add a design from this").click()
    field(page, "turns").fill("-3")
    field(page, "metal").select_option(MARKUP)
    field(page, "x").fill("[0.5,-2e0]")
    field(page, "spins").fill("1 -1, +1")
    field(page, "turn").fill("0 -1\n1 0")
    button(page, "Add to the queue").click()
    expect(outcome).to_have_text("Queued as trial 3.")
    expect(page.locator("main img, main b")).to_have_count(0)
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    page.reload()
    expect(column(page, "state").first.locator(".badge")).to_have_text(["queued", "own design"])
    expect(column(page, "Reason")).to_have_count(0)
    button(page, "Trial 3").click()
    expect(page.get_by_role("dialog")).to_contain_text("it waits for its turn")

    (trial,) = session.ask()
    assert (trial[MARKUP], trial["turns"], trial["metal"]) == (other[MARKUP], -3, MARKUP)
    assert (trial["x"].tolist(), trial["spins"].tolist()) == ([0.5, -2], [1, -1, 1])
    np.testing.assert_allclose(trial["turn"], [[0, -1], [1, 0]], atol=1e-12)


def test_a_bad_value_is_explained_at_its_field_and_nothing_is_queued(visit, client):
    space = {"r": ng.Real(0, 1), "n": ng.Integer(1, 5), "x": ng.Vector(2, lower=0, upper=9)}
    session = client.create_session("coil", space, "random")
    page = visit("#/sessions/coil")
    button(page, "Add a design").click()
    button(page, "Add to the queue").click()
    expect(page.get_by_text("A value is required.")).to_have_count(3)
    good = {"r": "0.5", "n": "2", "x": "1 2"}
    for name, text, cause in [
        ("r", "0,5", "“0,5” is not a number"),
        ("n", "1.000", "“1.000” is not a whole number"),
        ("x", "0,5", "“0,5” is not a number"),
        ("r", "1.5", "r: "),
        ("x", "1 2 3", "x: "),
        ("x", "1 10", "x: "),
    ]:
        for each, value in (good | {name: text}).items():
            field(page, each).fill(value)
        button(page, "Add to the queue").click()
        expect(problem_of(page, name)).to_contain_text(cause)
        expect(field(page, name)).to_be_focused()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_have_count(1)
    assert session.progress.queued == 0


def test_a_double_click_adds_one_draw_to_a_noisy_session(visit, client):
    session = client.create_session("bowl", PLANE, noisy=True)
    tell_values(session, [1])
    page = visit("#/sessions/bowl")
    button(page, "Add a design").click()
    for _ in range(2):
        with page.expect_response(lambda response: "trials:enqueue" in response.url):
            button(page, "Add to the queue").click()
        expect(page.get_by_text("Queued as trial 2.")).to_be_visible()
    assert session.progress.queued == 1


def test_the_stall_limit_is_set_shown_and_lifted(visit, client):
    session = client.create_session("bowl", PLANE)
    tell_values(session, [1, 2, 3])
    page = visit("#/sessions/bowl")
    button(page, "Change budget").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 evaluations since the last gain.")
    page.get_by_label("Stall limit").fill("3")
    button(page, "Save").click()
    expect(panel(page, "Best value")).to_contain_text("2 evaluations without a gain, stops at 3")
    tell_values(session, [4])
    expect(page.get_by_text(f"Stopped: {session.stop_message}.")).to_contain_text("without a gain")

    button(page, "Change budget").click()
    page.get_by_label("Stall limit").fill("")
    button(page, "Save").click()
    expect(page.get_by_text("active", exact=True)).to_be_visible()
    assert session.budget.max_stall is None
