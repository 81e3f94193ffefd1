"""The distribution of a session with the default algorithm, on each kind of space."""

import re

import natgrad as ng
import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.pages import MARKUP, chart, evaluate, panel


def last(drawn, series):
    return drawn[series][-1][1]


def test_a_gaussian_learns_a_valley_while_the_page_is_open(visit, client):
    space = {name: ng.Real(-5, 5) for name in ("a", "b", "c")}
    session = client.create_session("valley", space, seed=1)
    page = visit("#/sessions/valley")
    expect(page.get_by_text("Sampling now: real-portfolio")).to_be_visible()
    expect(panel(page, "Correlations now")).to_be_hidden()

    # The curves have a point at every power of two.
    evaluate(session, lambda t: 100 * abs(t["a"] + t["b"] - 1) + abs(t["a"]) + abs(t["c"]), 128)
    gaussian = session.distribution().gaussian
    expect(page.get_by_role("img", name="Step size")).to_contain_text("After 128 results")
    assert last(chart(page, "Step size"), "step size") == pytest.approx(gaussian.step_size)
    axes = chart(page, "Axis lengths")
    lengths = [last(axes, name) for name in ("longest", "axis 2", "shortest")]
    assert lengths == pytest.approx(gaussian.axis_lengths, rel=1e-6)
    assert lengths[0] > 5 * lengths[2]
    deviations = chart(page, "Standard deviations")
    spreads = [last(deviations, name) for name in space]
    assert spreads == pytest.approx(gaussian.standard_deviations, rel=1e-6)

    correlations = panel(page, "Correlations now")
    expect(correlations.locator("dt").first).to_have_text("a, b")
    expect(correlations.locator("dd").first).to_have_text(f"{gaussian.correlations[0, 1]:.2f}")
    red, _, blue, opacity = correlations.locator("canvas").evaluate(
        "canvas => [...canvas.getContext('2d').getImageData(1, 0, 1, 1).data]"
    )
    assert blue > red
    assert opacity > 200
    expect(panel(page, "Probabilities")).to_be_hidden()


def test_a_choice_is_decided_and_named_as_text(visit, client):
    space = {"x": ng.Real(-5, 5), "metal": ng.Choice(["tin", MARKUP, "gold"])}
    session = client.create_session("mixed", space, seed=1)
    evaluate(session, lambda trial: abs(trial["x"] - 1) + 5 * (trial["metal"] != MARKUP), 64)
    probability = session.distribution().marginals["metal"][1]
    assert probability > 0.6

    page = visit("#/sessions/mixed")
    drawn = chart(page, "Probabilities")
    assert drawn["metal"][0][1] == pytest.approx(1 / 3)
    assert last(drawn, "metal") == pytest.approx(probability)
    values = panel(page, "Likeliest values now")
    expect(values.locator(".keyed").first).to_have_text(f"{MARKUP}: {probability:.0%}")
    widths = [rect.bounding_box()["width"] for rect in values.locator("rect").all()]
    assert widths[0] / sum(widths) == pytest.approx(probability, abs=0.02)


def test_a_manifold_shows_its_tangent_coordinates_on_a_phone(page, visit, client):
    session = client.create_session("pose", {"orientation": ng.Rotation(3)}, seed=1)
    evaluate(session, lambda trial: np.abs(trial["orientation"] - np.eye(3)[[1, 2, 0]]).sum(), 128)
    page.set_viewport_size({"width": 360, "height": 740})
    visit("#/sessions/pose")
    drawn = chart(page, "Standard deviations")
    spreads = [last(drawn, f"orientation.tangent[{i}]") for i in range(3)]
    assert spreads == pytest.approx(session.distribution().gaussian.standard_deviations, rel=1e-6)
    labels = panel(page, "Correlations now").locator(".labels span")
    expect(labels).to_have_text([re.compile(rf"….*\[{i}\]$") for i in range(3)])
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("budget", [128, 1000], ids=["annealing alone", "with a model"])
def test_the_probabilities_of_bits_are_shares_of_the_best_points(visit, client, budget):
    weights = np.random.default_rng(1).normal(size=20)
    space = {"fixed": ng.Integer(1, 1), "b": ng.Bits(20)}
    session = client.create_session("bits", space, seed=1, max_evaluations=budget)
    evaluate(session, lambda trial: trial["b"] @ weights, 128)
    points = {tuple(trial["b"]) for trial in session.trials()}
    shares = np.mean(sorted(points, key=lambda bits: bits @ weights)[:32], axis=0).tolist()

    page = visit("#/sessions/bits")
    drawn = chart(page, "Probabilities")
    assert [last(drawn, f"b[{i}]") for i in range(20)] == shares
    assert [y for _, y in chart(page, "Probabilities now")["Variables"]] == shares


def test_listed_stepped_and_series_reals_are_named_by_their_values(visit, client):
    space = {
        "listed": ng.Real(0, 10, values=[8, 3, 0.5]),
        "stepped": ng.Real(-0.3, 0.3, step=0.1),
        "coarse": ng.Real(0.68, 33, series="E6"),
        "fine": ng.Real(9.0e-9, 9.4e-9, series="E192"),
    }
    session = client.create_session("parts", space, "igo", seed=1)
    trials = session.ask(200)
    rows = panel(visit("#/sessions/parts"), "Likeliest values now").get_by_role("listitem")
    expect(rows).to_have_count(len(space))
    for row, name in zip(rows.all(), space, strict=True):
        labels = [text.split(":")[0] for text in row.locator("title").all_text_contents()]
        assert sorted(map(float, labels)) == sorted({trial[name] for trial in trials})


@pytest.mark.parametrize("kind", [ng.Vector(2), ng.Bits(20)], ids=["reals", "bits"])
def test_a_search_with_no_result_waits_for_one(visit, client, kind):
    client.create_session("new", {"x": kind})
    section = visit("#/sessions/new").get_by_role("region", name="Distribution")
    expect(section).to_contain_text("There is nothing to draw until results have come.")


def test_a_search_with_no_distribution_says_so(visit, client):
    evaluate(client.create_session("blind", {"x": ng.Real(0, 1)}, "random"), lambda _: 1, 4)
    section = visit("#/sessions/blind").get_by_role("region", name="Distribution")
    expect(section).to_contain_text("It has no Gaussian and no probabilities to draw.")
    expect(section.get_by_role("group")).to_have_count(0)
