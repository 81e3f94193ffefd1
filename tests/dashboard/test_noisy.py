"""A noisy session is shown by its estimates, and a single draw is called one."""

import json

import natgrad as ng
import pytest
from playwright.sync_api import expect

from dashboard.pages import button, chart, clipboard, column, facts, panel, tile


@pytest.fixture
def session(client):
    return client.create_session("noisy", {"x": ng.Real(0, 1)}, noisy=True)


def test_a_single_draw_is_not_confirmed(visit, session):
    session.import_trials([({"x": 0.5}, 1)])
    page = visit("#/sessions/noisy")
    expect(panel(page, "Best value")).to_contain_text("a single draw, not confirmed")
    expect(visit().get_by_role("row").last).to_contain_text("not confirmed")


def test_the_page_and_the_report_show_the_estimate(visit, session, open_report):
    draws = [ng.Result({"x": 0.5}, value, [-1]) for value in [1, 2] * 5]
    # The luckiest draw is at a point whose mean is worse.
    unlucky = [ng.Result({"x": 0.25}, value, [-1]) for value in [0, 6, 6]]
    session.import_trials([*draws, ng.Result({"x": 0.5}, 1.5, [1]), *unlucky])

    def check(page):
        expect(tile(page, "Best value")).to_contain_text("1.5 ± 0.1")
        best = page.get_by_role("region", name="Best point", exact=True)
        shown = facts(best)
        assert shown["Mean"].startswith("1.5 ± 0.1")
        assert (shown["Results at this point"], shown["Feasible results"]) == ("11", "10 of 11")
        expect(best).to_contain_text("Metrics of a single draw, trial 1")
        assert chart(page, "Plot of x")["Best"] == [[0.5, pytest.approx(1.5)]]
        button(best, "Copy as JSON").click()
        estimate = {"value": 1.5, "standard_error": 1 / 6, "results": 11, "feasible_results": 10}
        copied = {"params": {"x": 0.5}, "estimate": pytest.approx(estimate, rel=0.1)}
        assert json.loads(clipboard(page)) == copied

    page = visit("#/sessions/noisy")
    check(page)
    open_report(page)
    check(page)
    expect(column(page, "Mean value", "Best points")).to_have_text(["1.5", "4"])
    expect(column(page, "Feasible results", "Best points")).to_have_text(["10 of 11", "3 of 3"])
