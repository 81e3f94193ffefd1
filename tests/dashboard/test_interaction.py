"""The learned model of a Boolean session with the default algorithm, and its bound."""

import math
import re

import natgrad as ng
import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.pages import MARKUP, button, column, evaluate, facts, panel, tile

SPINS = 12


def ring(spins):
    """Frustrated: a weak coupling is broken at the minimum, which is -11."""
    products = spins * np.roll(spins, -1)
    return 2 * products[0] - products[1:].sum()


def bound_facts(page):
    bound = panel(page, "Bound")
    expect(bound).to_contain_text("bound (LP)")
    return facts(bound)


def titles(page, selector):
    return set(panel(page, "Interactions").locator(f"{selector} > title").all_text_contents())


def test_the_graph_of_a_ring_is_a_ring_and_its_bound_proves_the_best_trial(visit, client):
    session = client.create_session("ring", {"s": ng.Spins(SPINS)}, seed=1, max_evaluations=400)
    evaluate(session, lambda trial: ring(trial["s"]), 400)
    page = visit("#/sessions/ring")
    expect(page.get_by_role("img", name="12 terms on 12 variables")).to_be_visible()
    assert titles(page, ".term.positive") == {"2 s[0] s[1]"}
    pairs = [sorted([i, (i + 1) % SPINS]) for i in range(1, SPINS)]
    assert titles(page, ".term.negative") == {f"-1 s[{i}] s[{j}]" for i, j in pairs}

    coefficients = column(page, "Coefficient", "Terms").all_inner_texts()
    assert [text for text in coefficients if text != "0"] == ["2"] + ["-1"] * 11

    boxes = [circle.bounding_box() for circle in page.locator(".graph .ring").all()]
    places = [(box["x"], box["y"]) for box in boxes]
    for i, place in enumerate(places):
        distances = [math.dist(place, other) for other in places]
        assert set(np.argsort(distances)[1:3]) == {(i - 1) % SPINS, (i + 1) % SPINS}

    shown = bound_facts(page)
    assert (shown["Model"], shown["Model's lower bound (LP)"]) == ("exact", "-11")
    assert shown["Best value"].startswith("-11 (trial")
    expect(panel(page, "Bound")).to_contain_text("The best trial is an optimum of the model.")


def test_a_maximized_model_keeps_its_sign_and_its_names(page, visit, client):
    space = {MARKUP: ng.Choice(["off", "on"]), "s": ng.Spins(SPINS)}
    session = client.create_session("up", space, seed=1, max_evaluations=400, direction="maximize")

    def objective(trial):
        switch, spins = 1 if trial[MARKUP] == "on" else -1, trial["s"]
        return 3 * switch * spins[0] * spins[1] - 2 * spins[2] + 1

    evaluate(session, objective, 400)
    page.set_viewport_size({"width": 360, "height": 740})
    visit("#/sessions/up")
    terms, coefficients = (column(page, key, "Terms") for key in ("Term", "Coefficient"))
    expect(terms).to_have_text([f"{MARKUP} · s[0] · s[1]", "s[2]", "constant"])
    expect(coefficients).to_have_text(["3", "-2", "1"])
    button(page, "Coefficient").click()
    expect(coefficients).to_have_text(["-2", "1", "3"])
    button(page, "Order").click()
    button(page, "Order").click()
    expect(column(page, "Order", "Terms")).to_have_text(["3", "1", "0"])
    expect(page.locator(".graph .term.positive rect")).to_have_count(1)
    expect(page.locator(".graph circle.term.negative")).to_have_count(1)
    assert bound_facts(page)["Model's upper bound (LP)"] == "6"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_approximate_model_claims_nothing_of_the_objective(visit, client):
    noise = np.random.default_rng(1)
    session = client.create_session("rough", {"s": ng.Spins(SPINS)}, seed=1, max_evaluations=400)
    evaluate(session, lambda trial: ring(trial["s"]) + 0.3 * noise.normal(), 300)
    page = visit("#/sessions/rough")
    shown = bound_facts(page)
    assert shown["Model"] == "approximate"
    assert 0.9 < float(shown["Held-out R²"]) < 1
    assert float(shown["Model's lower bound (LP)"]) == pytest.approx(-11, abs=1)
    expect(panel(page, "Bound")).to_contain_text("the objective may have better points")


def test_a_bound_that_was_lost_on_the_way_is_asked_for_again(page, visit, client):
    session = client.create_session("ring", {"s": ng.Spins(SPINS)}, seed=1, max_evaluations=400)
    evaluate(session, lambda trial: ring(trial["s"]), 400)
    page.clock.install()
    page.route(re.compile(":analyze$"), lambda route: route.abort(), times=1)
    visit("#/sessions/ring")
    expect(panel(page, "Bound")).to_contain_text("No bound:")
    expect(page.get_by_role("img", name="12 terms on 12 variables")).to_be_visible()
    page.clock.fast_forward("10:00")
    assert bound_facts(page)["Model's lower bound (LP)"] == "-11"


def test_a_model_that_the_best_trial_beats_bounds_nothing(visit, client):
    session = client.create_session("needle", {"s": ng.Spins(SPINS)}, seed=1, max_evaluations=400)
    evaluate(session, lambda trial: ring(trial["s"]), 300)
    page = visit("#/sessions/needle")
    bound = panel(page, "Bound")
    expect(bound).to_contain_text("The best trial is an optimum of the model.")
    session.tell(session.ask()[0], -20)
    expect(tile(page, "Best value")).to_have_text("-20")
    assert "is an optimum" not in bound.inner_text()
    expect(bound).to_contain_text("the model's bound is no bound of the objective")
    assert bound_facts(page)["Model"] != "exact"


def test_a_verdict_that_ignores_constraints_says_so(visit, client):
    session = client.create_session("ring", {"s": ng.Spins(SPINS)}, seed=1, max_evaluations=300)
    session.optimize(lambda trial: ng.Result(trial, ring(trial["s"]), [-1.0]))
    bound = panel(visit("#/sessions/ring"), "Bound")
    expect(bound).to_contain_text("The model ignores the constraints")
