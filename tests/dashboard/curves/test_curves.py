"""The section of curves, on the live page and in the report."""

import pytest
from playwright.sync_api import expect
from support.workers import eventually

from dashboard.curves.runs import PLOT, Runs, falling, value_range
from dashboard.pages import (
    MARKUP,
    button,
    chart,
    click_chart,
    facts,
    panel,
    record_calls,
    table,
    tile,
)


def section(page):
    return page.get_by_role("region", name="Curves", exact=True)


def test_each_kind_of_curve_is_marked_and_opens_its_trial(page, visit, server, open_report):
    runs = Runs(server, constraints=[{"metric": "lift", "lower": 1}])
    runs.finish(falling(3), lift=2)
    runs.finish(falling(1), lift=2)
    runs.finish(falling(0), lift=0)
    runs.stop(falling(9, steps=2))
    runs.fail(falling(7, steps=4))
    runs.start(falling(5, steps=6), worker=MARKUP)
    runs.start()
    visit("#/sessions/wing")

    def check():
        ends = chart(page, PLOT)
        assert ends["Ran to the end"] == [[10, 3]]
        assert ends["Best"] == [[10, 1]]
        assert ends["Infeasible"] == [[10, 0]]
        assert ends["Stopped early"] == [[2, 17]]
        assert ends["Failed"] == [[4, 13]]
        assert ends["Running"] == [[6, 9]]
        marks = (
            section(page)
            .locator(".curve-key path:last-child")
            .evaluate_all(
                "all => all.map(path => path.getAttribute('d') + /surface/.test(path.outerHTML))"
            )
        )
        assert len(set(marks)) == 6
        expect(tile(page, "Stopped early")).to_have_text("1")
        expect(tile(page, "Estimated steps saved")).to_have_text("about 8")
        measured, silent = table(page, "Running trials").locator("tbody tr").all()
        expect(measured.locator("td")).to_contain_text(["6", "6 of about 10", "9", " s", "<img"])
        expect(silent).to_contain_text("none yet")
        expect(page.locator("main img, main b")).to_have_count(0)

        click_chart(page, PLOT, 1.5, 17.5)
        details = page.get_by_role("dialog", name="Trial 4")
        expect(details).to_contain_text("Last measured: 17 at step 2.")
        assert facts(details)["Stopped"] == "at step 2 of about 10"
        own = chart(page, "Curve of this trial")
        assert (own["Stopped early"], own["Best"], own["Failed"]) == ([[2, 17]], [[10, 1]], [])
        page.keyboard.press("Escape")

        panel(page, "Choose a curve").focus()
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowRight")
        reading = section(page).get_by_role("status")
        expect(reading).to_have_text("Trial 2: best, with the value 1. Measured 1 at step 10.")
        page.keyboard.press("End")
        expect(reading).to_contain_text("Trial 6: running at step 6.")
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog", name="Trial 6")).to_contain_text("9 at step 6")
        page.keyboard.press("Escape")

    check()
    open_report(page)
    check()


def test_the_first_running_trial_is_followed_while_nothing_ends(page, visit, server):
    runs = Runs(server)
    trial_id = runs.start()
    page.clock.install()
    visit("#/sessions/wing")
    expect(button(page, "Trial 1")).to_be_visible()
    expect(section(page)).to_be_hidden()

    def wait_for(locator):
        eventually(lambda: page.clock.fast_forward(11_000) or locator.is_visible())

    runs.measure(trial_id, [8, 7])
    wait_for(section(page))
    expect(tile(page, "Stopped early")).to_be_hidden()
    button(page, "Running trial 1").click()
    runs.measure(trial_id, [8, 7, 6.5])
    wait_for(page.get_by_role("dialog").get_by_text("6.5 at step 3").last)
    page.keyboard.press("Escape")
    wait_for(table(page, "Running trials").get_by_text("6.5", exact=True))
    assert chart(page, PLOT)["Running"] == [[3, 6.5]]

    runs.tell(trial_id, value=6)
    wait_for(section(page).get_by_text("Best", exact=True))
    expect(table(page, "Running trials")).to_be_hidden()


def test_curves_are_not_asked_for_until_a_measurement_is_seen(page, visit, server):
    runs = Runs(server)
    trial_id = runs.start()
    calls = record_calls(page)
    visit("#/sessions/wing")
    expect(button(page, "Trial 1")).to_be_visible()
    runs.tell(runs.start(), value=0.5)
    expect(tile(page, "Best value")).to_have_text("0.5")
    button(page, "Trial 1").click()
    expect(page.get_by_role("dialog").get_by_role("figure")).to_be_hidden()
    assert not [url for url in calls if "/curves" in url]

    runs.measure(trial_id, [3])
    page.reload()
    assert chart(page, PLOT)["Running"] == [[1, 3]]


def test_a_running_curve_is_found_behind_many_trials_that_wait_in_a_cluster(visit, server):
    runs = Runs(server)
    runs.start([5, 4])
    for _ in range(20):
        runs.start()
    assert chart(visit("#/sessions/wing"), PLOT)["Running"] == [[2, 4]]


def test_the_first_curves_stay_in_view_however_much_they_differ(visit, server):
    runs = Runs(server)
    for values in ([0.9, 0.89], [0.9], [0.9, 0.5, 0.3, 0.2], [2, 3]):
        runs.start(values)
    ends = chart(visit("#/sessions/wing"), PLOT)["Running"]
    assert ends == [[2, 0.89], [1, 0.9], [4, 0.2], [2, 3]]


@pytest.mark.parametrize(("scale", "sign"), [("linear", -1), ("logarithmic", 1)])
def test_diverged_curves_do_not_flatten_the_others(visit, server, scale, sign):
    runs = Runs(server)
    sound = [10.0**-step for step in range(10)] if sign > 0 else falling(-3)
    for factor in (1, 1.1, 1.2):
        runs.finish([factor * value for value in sound])
    runs.fail([1, *[sign**step * 10.0 ** (60 * step) for step in range(1, 6)], "Infinity"])
    runs.stop([1, 0, "NaN", 1, "NaN"])
    runs.stop(["NaN"])
    page = visit("#/sessions/wing")
    drawn = chart(page, PLOT)
    low, high = value_range(page)
    assert drawn["y"] == scale
    assert low <= min(sound) < max(sound) <= high < 10
    assert low > (1e-10 if sign > 0 else -5)
    assert drawn["Failed"] == [[7, high]]
    assert drawn["Stopped early"] == [[5, high], [1, high]]
    page.get_by_label("Show distant values").first.check()
    assert value_range(page)[1] >= 1e240


def test_a_report_of_a_long_session_has_the_curves_of_its_best_trials(visit, server, open_report):
    runs = Runs(server)
    for end in (1, 2):
        runs.finish(falling(end))
    for _ in range(105):
        runs.stop(falling(9, steps=2))
    page = visit("#/sessions/wing")
    open_report(page)
    expect(section(page)).to_contain_text("100 in all")
    button(page, "Trial 2").click()
    expect(page.get_by_role("dialog")).to_contain_text("Last measured: 2 at step 10.")
    page.keyboard.press("Escape")
    # No table of the report lists the oldest of the stopped trials in the plot.
    panel(page, "Choose a curve").focus()
    for key in ("Home", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name="Trial 9")).to_contain_text("at step 2 of about 10")
