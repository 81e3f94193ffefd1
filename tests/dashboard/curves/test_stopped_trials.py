"""A trial that was stopped early passes neither for a result nor for an infeasible trial."""

from playwright.sync_api import expect
from support.workers import PLANE

from dashboard.curves.runs import Runs, falling
from dashboard.pages import button, chart, column, facts, panel, tile

LIFT = [{"metric": "lift", "lower": 1}]


def axis_of_stopped_trials(page):
    return page.get_by_role("img", name="Best value against evaluations").evaluate(
        """canvas => Chart.getChart(canvas).getSortedVisibleDatasetMetas()
          .find(({label}) => label === "Stopped early").yScale.ticks.map(({label}) => label)"""
    )


def test_no_view_shows_partial_metrics_as_results(page, visit, server, open_report):
    runs = Runs(server, constraints=LIFT, stopEarly=True)
    runs.finish(falling(3), lift=2)
    runs.finish(falling(1), lift=0)
    runs.stop(falling(9, steps=2), drag=-77, lift=0.25)
    visit()
    expect(page.get_by_role("row", name="wing")).to_contain_text("1 stopped early")
    visit("#/sessions/wing")
    expect(column(page, "state")).to_have_text(["stopped early", "infeasible", "best"])
    expect(column(page, "value")).to_have_text(["\N{EN DASH}", "1", "3"])
    for state, trial_id in (("infeasible", "2"), ("stopped early", "3")):
        page.get_by_label("State").select_option(label=state)
        expect(column(page, "id")).to_have_text([trial_id])

    def check(name):
        expect(tile(page, "Best value")).to_have_text("3")
        expect(panel(page, "Evaluations")).to_contain_text("1 stopped early")
        assert facts(page.get_by_role("region", name="Best point"))["Early stopping"] == "on"
        expect(column(page, "metrics.lift", name)).to_have_text(["partial"])
        progress = chart(page, "Best value against evaluations")
        assert (progress["Infeasible"], progress["Stopped early"]) == ([[2, 1]], [[3, 0]])
        expect(page.get_by_role("region", name="Progress")).to_contain_text("Stopped early")
        assert axis_of_stopped_trials(page) == ["stopped"]
        lift = chart(page, "Plot of lift")
        assert (lift["Infeasible"], lift["Stopped early"]) == ([[2, 0]], [])
        expect(page.get_by_role("region", name="Parallel coordinates")).to_contain_text("2 lines")
        timeline = chart(page, "Timeline of workers")
        assert (len(timeline["completed"]), len(timeline["stopped early"])) == (2, 1)

        button(page, "Trial 3").click()
        details = page.get_by_role("dialog")
        assert "Value" not in facts(details)
        guess, remark = facts(details)["The search's guess"].split(", ")
        assert float(guess) == float(f"{estimated:.3g}")
        assert remark == "which is not a result"
        partial = details.get_by_role("table", name="Partial metrics")
        expect(partial.locator("td")).to_have_text(["-77 when stopped", "0.25 when stopped"])
        page.keyboard.press("Escape")

    estimated = runs.trial(3)["estimatedValue"]
    check("Trials")
    open_report(page)
    check("Stopped early")
    expect(column(page, "id", "Best trials")).to_have_text(["1", "2"])


def test_a_stopped_trial_can_be_run_to_the_end_and_retracted(visit, server):
    runs = Runs(server)
    runs.finish(falling(1))
    runs.stop(falling(9, steps=2))
    page = visit("#/sessions/wing")
    button(page, "Trial 1").click()
    expect(button(page, "Run to the end")).to_be_hidden()
    page.keyboard.press("Escape")
    button(page, "Trial 2").click()
    button(page, "Run to the end").dblclick()
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("Queued as trial 3.")
    assert runs.trial(3)["params"] == runs.trial(2)["params"]
    assert runs.http("GET", runs.path)["progress"]["queued"] == "1"

    button(page, "Retract").click()
    page.keyboard.type("the mesh was wrong\n")
    expect(column(page, "state")).to_have_text(["queuedown design", "retracted", "best"])
    expect(page.get_by_role("region", name="Curves")).not_to_contain_text("Stopped early")


def test_a_session_whose_trials_were_all_stopped_says_so(visit, server, client):
    runs = Runs(server, constraints=LIFT)
    for _ in range(2):
        runs.stop([], lift=0)
    page = visit("#/sessions/wing")
    for name in ("Progress", "Best point"):
        region = page.get_by_role("region", name=name)
        expect(region).to_contain_text("No trial has run to its end yet.")
    for name in ("Curves", "Parallel coordinates", "Importance", "Constraints and metrics"):
        expect(page.get_by_role("region", name=name)).to_be_hidden()
    assert len(chart(page, "Plot of x")["Stopped early"]) == 2
    button(page, "Trial 1").click()
    assert facts(page.get_by_role("dialog"))["Stopped"] == "before its end, with no measurement"

    client.create_session("other", PLANE)
    visit("#/compare?a=wing&b=other")
    expect(page.get_by_role("row", name="Stopped early").locator("td")).to_have_text(
        ["2", "\N{EN DASH}"]
    )
