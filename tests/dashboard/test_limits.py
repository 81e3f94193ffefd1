"""Limits, targets and bounds read as they were given, and a value reads on its side of them."""

import natgrad as ng
from playwright.sync_api import expect

from dashboard.pages import button, chart, column, facts, panel, tile


def test_a_metric_has_all_of_its_limits_with_all_their_digits(visit, client, raw):
    spec = {
        "parameters": [{"name": "x", "real": {"lower": 0, "upper": 1}}],
        "constraints": [{"metric": "f", "lower": 2.4e9}, {"metric": "f", "upper": 2.400001e9}],
    }
    raw.CreateSession(session={"id": "radio", "spec": spec})
    session = client.session("radio")
    for frequency in 2.4000005e9, 2.40000101e9, float("nan"):
        session.tell(session.ask()[0], 1, metrics={"f": frequency})
    page = visit("#/sessions/radio")
    limits = "from 2.4e9 to 2.400001e9"
    expect(column(page, "metrics.f")).to_have_text(["NaN", "2.40000101e9", "2.4000005e9"])
    expect(column(page, "metrics.f").locator(".broken")).to_have_count(2)
    assert facts(page.get_by_role("region", name="Best point"))["Subject to"] == f"f {limits}"
    expect(page.get_by_role("heading", name=f"f {limits} holds in 1 of 2")).to_be_visible()
    for trial in "Trial 2", "Trial 3":
        button(page, trial).click()
        expect(page.get_by_role("dialog")).to_contain_text(f"not {limits}")
        page.keyboard.press("Escape")
    assert chart(page, "Plot of f")["Limit"][0][1] == 2.400001e9


def test_close_bounds_and_a_nearly_met_target_are_told_apart(visit, client):
    space = {"f": ng.Real(2.4e9, 2.400001e9), "gain": ng.Choice([1.0000001, 1.0000002])}
    session = client.create_session("radio", space, target=1.2345678)
    session.import_trials([({"f": 2400000250.25, "gain": 1.0000002}, 1.23456781)])
    page = visit("#/sessions/radio")
    expect(tile(page, "Best value")).to_have_text("1.23457")
    expect(panel(page, "Best value")).to_contain_text("target 1.2345678")
    best = page.get_by_role("region", name="Best point")
    expect(best.locator(".gauge span")).to_have_text(["2.4e9", "2.400001e9"])
    expect(best.locator("code")).to_contain_text(["2.40000025e9", "1.0000002"])
    expect(column(page, "params.f")).to_have_text(["2.40000025e9"])
    assert chart(page, "Plot of gain")["x_labels"] == ["1.0000001", "1.0000002"]

    session.set_budget(target=1)
    session.import_trials([({"f": 2.4e9, "gain": 1.0000002}, 1.00000004)])
    expect(tile(page, "Best value")).to_have_text("1.00000004")
