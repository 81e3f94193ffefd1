"""The nearest trial while none is feasible, and the limits that bind at the best."""

import natgrad as ng
import pytest
from playwright.sync_api import expect

from dashboard.pages import MARKUP, button, column, panel, table, tile


def result(x, value, gain, bandwidth):
    return ng.Result({"x": x}, value, metrics={MARKUP: gain, "bandwidth": bandwidth})


@pytest.fixture
def session(client):
    limits = {MARKUP: (85, None), "bandwidth": (50e6, None)}
    session = client.create_session("amp", {"x": ng.Real(0, 1)}, constraints=limits)
    session.import_trials([result(0.3, 1, 45, 60e6), result(0.6, 2, 84, 49e6)])
    return session


def test_the_page_and_the_report_show_the_nearest_as_no_result(visit, session, open_report):
    summary = "trial 2 misses bandwidth by 2%, +1 more"
    expect(visit().get_by_role("row").last).to_contain_text(summary)

    def check(page):
        expect(tile(page, "Best value")).to_have_text("\N{EN DASH}")
        expect(panel(page, "Best value")).to_contain_text(summary)
        best = page.get_by_role("region", name="Best point", exact=True)
        expect(best).to_contain_text("No feasible trial yet. The nearest is trial 2.")
        expect(table(best, "2 limits broken by this trial").get_by_role("row")).to_have_text(
            ["bandwidth ≥ 5e74.9e7misses by 1e6 (2%)", f"{MARKUP} ≥ 8584misses by 1 (1.18%)"]
        )
        expect(button(best, "Copy as JSON")).to_be_hidden()

    page = visit("#/sessions/amp")
    check(page)
    open_report(page)
    check(page)
    expect(column(page, "id", "Nearest trials")).to_have_text(["2", "1"])


def test_a_feasible_trial_replaces_it_with_what_binds(visit, session, open_report):
    page = visit("#/sessions/amp")
    best = page.get_by_role("region", name="Best point", exact=True)
    expect(best).to_contain_text("The nearest is trial 2")
    session.import_trials([result(1, 3, 90, 50.1e6)])
    binding = table(best, "Limits and bounds that may bind: this trial is within 1%")
    expect(binding.get_by_role("rowheader")).to_have_text(["bandwidth ≥ 5e7", "x ≤ 1"])
    expect(best).not_to_contain_text("nearest")
    open_report(page)
    expect(binding.get_by_role("rowheader")).to_have_text(["bandwidth ≥ 5e7", "x ≤ 1"])
