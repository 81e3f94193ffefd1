"""The importances, the effects' curves, the leeways and the contour."""

import re

import natgrad as ng
import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.pages import button, chart, click_chart, record_calls, table

SPACE = {"a": ng.Real(0, 1), "b": ng.Real(0, 1), "idle": ng.Real(0, 1)}


def result(a, b, idle):
    """The shares of the value's variance are 0.8, 0.2 and 0. The limit holds where b >= 0.3."""
    return ng.Result({"a": a, "b": b, "idle": idle}, 2 * a + b, metrics={"load": 1 - b})


def totals(page, metric):
    rows = table(page, f"Effects on {metric} over the whole space").locator("tbody tr")
    expect(rows).to_have_count(3)
    cells = [text.split() for text in rows.all_inner_texts()]
    return {name: int(total.rstrip("%")) / 100 for name, _, total, *_ in cells}


def reading_at(page, x, y):
    """Clicks the contour, and gives the prediction there and whether a limit breaks."""
    click_chart(page, "Contour", x, y)
    text = page.get_by_text(re.compile(r"^At \w = ")).inner_text()
    return float(re.search(r"≈ (\S+)", text)[1]), "a limit breaks" in text


def test_the_page_asks_only_in_view_and_the_report_holds_the_answers(
    page, visit, client, open_report
):
    session = client.create_session("plate", SPACE, "random", constraints={"load": (None, 0.7)})
    points = np.random.default_rng(1).random((40, 3))
    session.import_trials([result(0.1, 0.5, 0.5), *(result(*point) for point in points[:2])])
    calls = record_calls(page)
    section = visit("#/sessions/plate").get_by_role("region", name="Importance")
    expect(table(page)).to_be_visible()
    assert not [url for url in calls if "importance" in url]
    section.scroll_into_view_if_needed()
    expect(section.get_by_text("Declined:").first).to_contain_text("results")
    expect(section.get_by_role("table")).to_have_count(0)

    page.get_by_role("heading", level=1).scroll_into_view_if_needed()
    expect(section).not_to_be_in_viewport()
    session.import_trials(result(*point) for point in points[2:])
    expect(section.get_by_role("status")).to_have_text("As of 3 completed trials")
    assert len([url for url in calls if "importance" in url]) == 1
    parallel = page.get_by_role("region", name="Parallel coordinates")
    parallel.get_by_role("slider", name="Least b").press("PageUp")
    button(parallel, "Choose trial 1").click()
    section.scroll_into_view_if_needed()
    expect(section.get_by_role("heading", name="Leeways at trial 1", exact=True)).to_be_visible()
    leeway = table(page, "Leeways").get_by_role("row", name=re.compile("^b "))
    expect(leeway).to_contain_text("then load breaks")
    assert float(leeway.locator("code").first.inner_text()) == pytest.approx(0.3, abs=0.03)

    def check():
        assert totals(page, "value") == pytest.approx({"a": 0.8, "b": 0.2, "idle": 0}, abs=0.05)
        curve = np.array(chart(page, "Effect of a")["Mean"])
        assert curve[:, 1] == pytest.approx(2 * curve[:, 0] + 0.5, abs=0.05)
        assert reading_at(page, 0.85, 0.1) == (pytest.approx(1.8, abs=0.05), True)
        drawn = chart(page, "Contour")
        assert sorted(drawn["Infeasible"]) == sorted(points[points[:, 1] < 0.3, :2].tolist())
        section.get_by_label("Across").select_option("b")
        expect(page.get_by_role("img", name="Contour")).to_have_text("value over b and a.")
        assert reading_at(page, 0.65, 0.1) == (pytest.approx(0.85, abs=0.05), False)

    check()
    section.get_by_label("Metric").select_option("load")
    assert totals(page, "load") == pytest.approx({"b": 1, "a": 0, "idle": 0}, abs=0.05)
    open_report(page)
    check()


def test_choices_integers_and_failures_are_not_misread(visit, client):
    space = {"a": ng.Real(0, 1), "n": ng.Integer(1, 3), "metal": ng.Choice(["tin", "gold"])}
    session = client.create_session("mixed", space, "sobol", seed=1)
    trials = session.ask(32)
    failed = [trial for trial in trials if trial["a"] > 0.9]
    for trial in failed:
        session.fail(trial, "no mesh")
    session.tell_many(
        [(t, 2 * t["a"] + t["n"] + 3 * (t["metal"] == "gold")) for t in trials if t["a"] <= 0.9]
    )
    page = visit("#/sessions/mixed")
    section = page.get_by_role("region", name="Importance")
    section.scroll_into_view_if_needed()
    assert totals(page, "value")["metal"] > 0.5
    expect(section).to_contain_text("Held fixed here, and so not rated: metal.")
    near = section.get_by_role("table", name="near trial")
    expect(near.locator("tbody tr")).to_have_count(2)

    # The second pick comes before the answer to the first, and must not undo it.
    section.get_by_label("Across").select_option("n")
    section.get_by_label("Up").select_option("a")
    expect(page.get_by_role("img", name="Contour")).to_have_text("value over n and a.")
    assert sorted(chart(page, "Contour")["Failed"]) == sorted([t["n"], t["a"]] for t in failed)
    # The pointer is nearest to n = 2, so the prediction must be the one there.
    assert reading_at(page, 2.4, 0.5)[0] == pytest.approx(3, abs=0.1)
