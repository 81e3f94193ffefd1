"""A session with several objectives is shown by its front, on the page and in the report."""

import json

import natgrad as ng
import pytest
from playwright.sync_api import expect

from dashboard.pages import (
    MARKUP,
    button,
    chart,
    click_chart,
    clipboard,
    column,
    panel,
    table,
    tile,
)

PLOT = "Plot of the front"
# The metal, mass, gain and stress of trials 1 to 6. The front has the first four.
DESIGNS = [
    ("tin", 1, 10, 1),
    ("tin", 2, 30, 2),
    ("gold", 3, 40, 3),
    ("gold", 5, 50, 4),
    ("tin", 4, 25, 1),
    ("gold", 1.5, 45, 9),
]


@pytest.fixture
def beam(client):
    session = client.create_session(
        "beam",
        {"width": ng.Real(0, 10), "metal": ng.Choice(["tin", "gold"])},
        "como-cma-es",
        objectives={"mass": "minimize", "gain": "maximize"},
        thresholds={"mass": 6, "gain": 20},
        constraints={"stress": (None, 5)},
    )
    session.import_trials(
        ng.Result({"width": i, "metal": metal}, metrics={"mass": m, "gain": g, "stress": s})
        for i, (metal, m, g, s) in enumerate(DESIGNS, 1)
    )
    return session


def members(page):
    return table(page, "Front").get_by_role("button")


def test_a_click_or_a_key_gives_the_design_on_the_page_and_in_the_report(visit, beam, open_report):
    def check(page):
        expect(tile(page, "Front")).to_have_text("4 designs")
        assert "best value" not in page.locator("main").inner_text().lower()
        expect(page.get_by_role("region", name="Best")).to_have_count(0)
        drawn = chart(page, PLOT)
        assert drawn["Front"] == [[2, 30], [3, 40], [5, 50]]
        assert drawn["Beyond the thresholds"] == [[1, 10]]
        assert (drawn["Dominated"], drawn["Infeasible"]) == ([[4, 25]], [[1.5, 45]])
        assert drawn["Threshold"][:2] == [[6, 10], [6, 50]]
        # Three strips up to the thresholds: 1 * 10 + 2 * 20 + 1 * 30.
        expect(page.get_by_role("heading", name="Hypervolume: 80")).to_be_visible()
        assert chart(page, "Hypervolume against evaluations")["Hypervolume"][-1] == [6, 80]
        expect(members(page)).to_have_text(["1", "2", "3", "4"])
        assert "Best" not in {name for name, dots in chart(page, "Plot of width").items() if dots}

        design = panel(page, "Chosen design")
        expect(design.get_by_role("heading")).to_have_text("Trial 2")
        click_chart(page, PLOT, 4, 25)
        expect(design.get_by_role("heading")).to_have_text("Trial 5")
        expect(design.get_by_role("row", name="width")).to_contain_text("5")
        click_chart(page, PLOT, 5, 50)
        expect(design.get_by_role("status")).to_have_text("Trial 4on the front")
        panel(page, "Members of the front").press("ArrowLeft")
        button(design, "Copy as JSON").click()
        assert json.loads(clipboard(page)) == {"width": 3, "metal": "gold"}
        page.get_by_role("region", name="Front").get_by_label("Across").select_option("gain")
        assert chart(page, PLOT)["Chosen"] == [[40, 3]]

    page = visit("#/sessions/beam")
    check(page)
    expect(column(page, "state")).to_have_text(["infeasible", *["completed"] * 5])
    distribution = page.get_by_role("region", name="Distribution")
    expect(distribution).to_contain_text("only one part of the front")
    open_report(page)
    check(page)


def test_ranges_are_set_by_mouse_touch_and_keyboard(visit, beam):
    page = visit("#/sessions/beam")
    section = page.get_by_role("region", name="Parallel coordinates")
    count = section.get_by_role("status").first
    expect(count).to_have_text("6 lines")
    expect(section.locator(".axis-name")).to_have_text(["mass", "gain", "stress", "width", "metal"])

    def point(name, position):
        track = panel(section, f"Axis of {name}").locator("svg")
        track.scroll_into_view_if_needed()
        box = track.bounding_box()
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + (1 - position) * box["height"]}

    page.mouse.move(**point("gain", 0.45))
    page.mouse.down()
    page.mouse.move(**point("gain", 1.05))
    page.mouse.up()
    expect(panel(section, "Axis of gain")).to_contain_text("from 28")
    expect(count).to_have_text("4 of 6 lines selected")
    expect(members(page)).to_have_text(["2", "3", "4"])

    section.get_by_role("slider", name="Least metal").press("ArrowUp")
    expect(panel(section, "Axis of metal")).to_contain_text("from gold")
    expect(members(page)).to_have_text(["3", "4"])

    screen = page.context.new_cdp_session(page)
    for kind, positions in ("Start", [0.1]), ("Move", [0.3]), ("Move", [0.5]), ("End", []):
        touches = [point("mass", position) for position in positions]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    expect(count).to_have_text("2 of 6 lines selected")
    button(section, "Choose trial 6").click()
    expect(panel(section, "Chosen design")).to_contain_text("Trial 6infeasible")

    page.mouse.click(**point("mass", 0.8))
    expect(count).to_have_text("3 of 6 lines selected")
    button(section, "Clear ranges").click()
    expect(members(page)).to_have_count(4)

    # A retracted trial leaves the lines and the card at once.
    beam.retract(6, "the mesh was wrong")
    expect(count).to_have_text("5 lines")
    expect(panel(page, "Chosen design").get_by_role("heading")).to_have_text("Trial 2")


def test_a_noisy_front_of_long_names_starts_empty_and_fits_a_phone(page, visit, client):
    names = [f"{MARKUP}{'long' * 12}{i}" for i in range(6)]
    session = client.create_session(
        "six",
        {"x": ng.Real(0, 1)},
        "random",
        objectives=dict.fromkeys(names, "minimize"),
        noisy=True,
    )

    def draw(x, offset, constraint):
        values = [x + offset, 1 - x + offset, *[offset] * 4]
        return ng.Result({"x": x}, None, [constraint], dict(zip(names, values, strict=True)))

    session.import_trials([draw(0.5, 0, 1)])
    page.set_viewport_size({"width": 360, "height": 740})
    front = visit("#/sessions/six").get_by_role("region", name="Front")
    expect(front).to_contain_text("No feasible point yet. The nearest is trial 1.")
    expect(front).to_contain_text("The front is empty.")

    session.import_trials([draw(x, offset, -1) for x in (0, 1) for offset in (1, 3)])
    expect(panel(page, "Chosen design")).to_contain_text("means of 2 results")
    drawn = chart(page, PLOT)
    assert drawn["Front"] == [[2, 3], [3, 2]]
    (left, y), (right, _) = drawn["Standard error"][:2]
    assert (y, left + right) == (3, pytest.approx(4))
    assert left < 2
    expect(page.locator("main img, main b")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
