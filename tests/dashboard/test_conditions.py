"""Parameters that exist only under a condition."""

import json

import natgrad as ng
import pytest
from playwright.sync_api import expect

from dashboard.pages import (
    button,
    chart,
    clipboard,
    column,
    evaluate,
    field,
    panel,
    problem_of,
    table,
)

SOR = "solver == 'sor'"
SPACE = {
    "solver": ng.Choice(["cg", "sor"]),
    "omega": ng.Real(1, 2, when=SOR),
    # Every JavaScript object has a property of this name.
    "constructor": ng.Choice([None, "red-black"], when=SOR),
    "skip": ng.Bits(2, when="omega > 1.5"),
}
FULL = {"solver": "sor", "omega": 1.75, "constructor": None, "skip": [1, 0]}


@pytest.fixture
def session(client):
    session = client.create_session("solve", SPACE, "random")
    session.import_trials([({"solver": "cg"}, 1)])
    return session


def test_an_inactive_parameter_is_marked_in_tables_and_has_no_dot(visit, session, open_report):
    page = visit("#/sessions/solve")
    expect(column(page, "skip")).to_have_text(["inactive"])
    expect(page.get_by_text("Inactive in every trial that is plotted.")).to_have_count(4)
    button(page.get_by_role("region", name="Best point"), "Copy as JSON").click()
    assert json.loads(clipboard(page)) == {"solver": "cg"}
    session.import_trials([(FULL, 2)])
    expect(column(page, "params.skip[0]")).to_have_text(["1", "inactive"])

    def check():
        expect(table(page, "Conditions").get_by_role("row").first).to_have_text(
            f"omega when {SOR}inactive"
        )
        expect(table(page, "Parameters").locator(".inactive")).to_have_count(3)
        for name, x in [("omega", 1.75), ("constructor", 0), ("skip[0]", 1)]:
            drawn = chart(page, f"Plot of {name}")
            assert drawn["Completed"] == [[pytest.approx(x, abs=0.25), 2]]
            assert drawn["Best"] == []
        assert len(chart(page, "Plot of solver")["Best"]) == 1

    check()
    open_report(page)
    check()
    expect(column(page, "params.constructor", "Best trials")).to_have_text(["inactive", "null"])


def test_the_distribution_leaves_out_what_is_inactive_at_its_center(visit, client):
    space = {
        "solver": ng.Choice(["cg", "sor"]),
        "omega": ng.Vector(2, lower=1, upper=2, when=SOR),
        "order": ng.Choice(["a", "b", "c"], when=SOR),
        "x": ng.Vector(2, lower=-5, upper=5),
    }
    session = client.create_session("solve", space, "cma-es", seed=1)
    evaluate(session, lambda trial: trial["x"] @ trial["x"] + 99 * (trial["solver"] == "sor"), 128)
    page = visit("#/sessions/solve")
    expect(page.get_by_role("region", name="Distribution")).to_contain_text("now: omega, order.")
    drawn = chart(page, "Standard deviations")
    gaussian = session.distribution().gaussian
    assert [name for name in gaussian.variables if name in drawn] == ["x[0]", "x[1]"]
    first, second = (gaussian.variables.index(name) for name in ("x[0]", "x[1]"))
    correlations = panel(page, "Correlations now").locator("dd")
    expect(correlations).to_have_text([f"{gaussian.correlations[first, second]:.2f}"])
    expect(panel(page, "Likeliest values now").locator("b")).to_have_text(["solver"])


def test_the_server_decides_which_fields_a_design_needs(visit, session):
    page = visit("#/sessions/solve")
    outcome = page.get_by_role("dialog").get_by_role("status")
    add = button(page, "Add to the queue")
    button(page, "Add a design").click()
    field(page, "omega").fill("1.2")
    add.click()
    expect(outcome).to_contain_text("Nothing was added: trial 1")
    expect(outcome).to_contain_text("Ignored as inactive: omega.")

    field(page, "solver").select_option("sor")
    add.click()
    expect(problem_of(page, "constructor")).to_contain_text("constructor: is required")
    expect(field(page, "constructor")).to_be_focused()
    field(page, "constructor").select_option("null")
    add.click()
    expect(outcome).to_have_text("Queued as trial 2.")
    assert session.ask()[0].params == {"solver": "sor", "omega": 1.2, "constructor": None}
