"""The geometry explorer, against the closed forms for f = x1 + 2 x2 + a x1 x2."""

import math
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from support.workers import eventually

ANALYZE = re.compile(r":analyze$")
VERTICES = ["(1, 1)", "(1, -1)", "(-1, 1)", "(-1, -1)"]


@pytest.fixture
def explore(visit):
    def open_explorer(**settings):
        return drawn(visit(f"#/explorer?{urlencode(settings)}"))

    return open_explorer


def drawn(page):
    expect(page.locator(".explorer")).to_have_attribute("aria-busy", "false")
    return page


def rows(page, table):
    found = drawn(page).get_by_role("region", name=table).locator("tbody tr")
    return [row.split("\t") for row in found.all_inner_texts()]


def kinds(page):
    return {point: kind for kind, point, *_ in rows(page, "Critical points")}


def flow_ends(page):
    return {gradient: rest for gradient, *rest in rows(page, "Ends of the flows")}


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def on_screen(page, x, y, reach=1):
    box = page.locator(".plane .square").bounding_box()
    return (
        box["x"] + box["width"] * (1 + x / reach) / 2,
        box["y"] + box["height"] * (1 - y / reach) / 2,
    )


def test_the_slider_passes_through_both_bifurcations(explore):
    page = explore()
    for strength, at_vertices, other in [
        ("0", "unstable saddle saddle stable", None),
        ("0.85", "unstable saddle saddle stable", ["saddle", "(-2.353, -1.177)", "outside"]),
        ("1", "unstable degenerate saddle degenerate", ["degenerate", "(-2, -1)", "outside"]),
        ("1.25", "unstable stable saddle saddle", ["center", "(-1.6, -0.8)", "outside"]),
        ("2", "unstable stable degenerate degenerate", ["degenerate", "(-1, -0.5)", "face"]),
        ("5", "unstable stable stable unstable", ["saddle", "(-0.4, -0.2)", "interior"]),
    ]:
        page.get_by_label("Interaction strength").fill(strength)
        points = [row[:3] for row in rows(page, "Critical points")]
        expected = [[*pair, "vertex"] for pair in zip(at_vertices.split(), VERTICES, strict=True)]
        assert points == expected + ([other] if other else []), strength
        assert page.get_by_text("a whole line may stand still").count() == (strength in ("1", "2"))
        for kind in ("stable", "unstable", "saddle", "center", "degenerate"):
            marks = page.locator(f".plane .critical.{kind}")
            assert marks.count() == sum(point[0] == kind for point in points)

    expect(page.get_by_label("Polynomial")).to_have_value("x1 + 2 x2 + 5 x1 x2")
    # The saddle's eigenvalues are ±sqrt((a² - 1)(a² - 4)) / a.
    assert rows(page, "Critical points")[-1][3:] == ["-0.4", "-4.49, 4.49"]
    saddle = middle(page.locator(".plane .critical.saddle"))
    assert saddle == pytest.approx(on_screen(page, -0.4, -0.2), abs=1)


def test_a_click_chooses_the_basin(explore):
    page = explore()
    page.mouse.click(*on_screen(page, 0, 0))
    assert flow_ends(page)["natural"] == ["(1, -1)", "-4", "at rest"]

    page.mouse.click(*on_screen(page, -0.8, 0.5))
    assert flow_ends(page)["natural"] == ["(-1, 1)", "-2", "at rest"]
    assert flow_ends(page)["vanilla"][2] == "at the boundary"
    line = page.locator(".plane .flow.natural polyline").bounding_box()
    assert (line["x"], line["y"]) == pytest.approx(on_screen(page, -1, 1), abs=8)
    corner = (line["x"] + line["width"], line["y"] + line["height"])
    assert corner == pytest.approx(on_screen(page, -0.8, 0.5), abs=8)


def test_a_model_with_the_interaction_has_no_local_minimum(explore):
    page = explore(start="0.5,-0.4")
    for model, minimum in [
        ("Interaction: x2, x1 x2", "(-1, -1)"),
        ("Saturated: x1, x2, x1 x2", "(1, -1, -1)"),
    ]:
        page.get_by_label("Model").select_option(label=model)
        assert [point for point, kind in kinds(page).items() if kind == "stable"] == [minimum]
        assert all(row[2] != "interior" for row in rows(page, "Critical points"))
    assert flow_ends(page)["natural"] == ["(1, -1, -1)", "-4", "at rest"]


def test_the_start_is_one_distribution_in_either_parameters(explore):
    page = explore(parameters="natural", start="0.3,-0.2")
    expect(
        page.get_by_text("η = (0.2913, -0.1974), θ = (0.3, -0.2), of value -0.2759")
    ).to_be_visible()
    saddle = on_screen(page, math.atanh(-2 / 3), math.atanh(-1 / 3), reach=3)
    assert middle(page.locator(".plane .critical.saddle")) == pytest.approx(saddle, abs=1)
    assert flow_ends(page)["vanilla"] == ["(1, -1)", "-4", "at rest"]

    page.get_by_label("Model").select_option("saturated")
    page.get_by_label("Start θ(x1 x2)").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("η = (0.2056, -0.0645, 0.4157)")).to_contain_text("of value 1.324")

    page.get_by_label("Parameters").select_option("expectation")
    expect(page.get_by_label("Start η(x1)")).to_have_value("0.2056")
    expect(page.get_by_label("Start η(x2)")).to_have_value("-0.0645")


def test_the_keyboard_sets_a_picture_that_the_address_keeps(explore):
    page = explore(start="0,0")
    page.get_by_label("Polynomial").focus()
    for key in ["Tab", "End", "Tab", "ArrowLeft", "ArrowLeft", "ArrowUp"]:
        page.keyboard.press(key)
    for key in ["Tab", "Tab", "Tab", "ArrowDown"]:
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("direction=maximize"))

    page.reload()
    expect(page.get_by_label("Polynomial")).to_have_value("x1 + 2 x2 + 5 x1 x2")
    expect(page.get_by_text("From η = (-0.1, 0.05)")).to_contain_text("The maximum is 8.")
    assert flow_ends(page)["natural"] == ["(1, 1)", "8", "at rest"]


def test_the_examples_show_what_they_name(explore):
    page = explore(model="nonsense", start="7,x")
    expect(page.get_by_text("From η = (0.99, 0)")).to_be_visible()
    page.get_by_role("button", name="A center").click()
    assert "center" in kinds(page).values()
    page.get_by_role("button", name="A local minimum").click()
    assert flow_ends(page)["natural"][1] == "-4"
    page.get_by_role("button", name="A better model").click()
    assert flow_ends(page)["natural"][1] == "-6"
    expect(page.locator(".plane .flow.portrait").first).to_be_attached()


def test_a_bad_polynomial_is_explained_at_its_field(explore):
    page = explore()
    field, error = page.get_by_label("Polynomial"), page.locator("#explorer-error")
    for text, cause in [
        ("x1 + <b>", 'line 1, column 6: unexpected "<"'),
        ("", "polynomial: has no terms"),
        ("a b c", "the explorer needs 2 variables, and this has 3"),
    ]:
        field.fill(text)
        expect(error).to_contain_text(cause)
        expect(field).to_have_attribute("aria-invalid", "true")
        expect(page.get_by_label("Interaction strength")).to_be_disabled()

    field.fill('bits: *; 4 "<b>a</b>" b')
    expect(error).to_be_hidden()
    expect(page.locator(".plane")).to_contain_text("η(<b>a</b>)")
    page.get_by_label("Interaction strength").fill("-2")
    expect(field).to_have_value('1 + "<b>a</b>" + b - 2 "<b>a</b>" b')
    assert kinds(page)["(0.5, 0.5)"] == "saddle"


def test_a_mistyped_start_is_refused(explore):
    page = explore(start="0.25,0.25")
    page.get_by_label("Start η(x1)").select_text()
    page.keyboard.type("0,5\n")
    expect(page.get_by_text("Start η(x1): “0,5” is not a number")).to_be_visible()
    expect(page.get_by_text("From η = (0.25, 0.25)")).to_be_visible()


def test_a_picture_that_an_outage_held_up_comes_by_itself(explore, server):
    page = explore()
    server.kill()
    page.get_by_label("Interaction strength").fill("5")
    error = page.locator("#explorer-error")
    expect(error).to_contain_text("The server cannot be reached")
    server.start()
    expect(error).to_be_hidden()
    assert kinds(page)["(-0.4, -0.2)"] == "saddle"


def test_sliding_past_a_slow_answer_asks_only_for_the_last_position(explore):
    page = explore()
    expect(page.locator(".plane .flow.portrait").first).to_be_attached()
    asked, held = [], []

    def hold_the_first(route):
        asked.append(route.request.post_data_json["polynomial"])
        if held:
            route.fallback()
        else:
            held.append(route)

    page.route(ANALYZE, hold_the_first)

    slider = page.get_by_label("Interaction strength")
    slider.fill("0.5")
    # Playwright runs handlers only during its own calls.
    eventually(lambda: page.title() and held)
    for strength in ("0.75", "1.5", "2.5", "5"):
        slider.fill(strength)
    assert asked == ["x1 + 2 x2 + 0.5 x1 x2"]

    held[0].fallback()
    assert kinds(page)["(-0.4, -0.2)"] == "saddle"
    expect(slider).to_have_value("5")
    assert set(asked) == {"x1 + 2 x2 + 0.5 x1 x2", "x1 + 2 x2 + 5 x1 x2"}
