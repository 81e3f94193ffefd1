import natgrad as ng
import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.pages import button, chart, column, field, problem_of, table

COURSE = "Plot of blend over the trials"


def test_a_mixture_reads_as_shares_and_has_its_course(visit, client, open_report):
    space = {"mixed": ng.Choice([False, True]), "blend": ng.Mixture(3, when="mixed == true")}
    session = client.create_session("fuel", space, "random")
    session.import_trials(
        [
            ({"mixed": True, "blend": [1 - 2**-30, 2**-30, 0]}, 3),
            ({"mixed": False}, 2),
            ({"mixed": True, "blend": [0.125, 0.375, 0.5]}, 1),
        ]
    )
    page = visit("#/sessions/fuel")
    expect(column(page, "params.blend[0]")).to_have_text(["12.5%", "inactive", "99.9999999%"])

    def check():
        point = table(page, "Parameters")
        expect(point.locator(".keyed")).to_have_text(["[0] 12.5%", "[1] 37.5%", "[2] 50%"])
        widths = np.array([rect.bounding_box()["width"] for rect in point.locator("rect").all()])
        assert sorted(widths / widths.sum()) == pytest.approx([0.125, 0.375, 0.5], abs=0.01)
        assert chart(page, COURSE)["blend[2]"] == [[1, 0], [2, None], [3, 0.5]]
        assert chart(page, "Plot of blend[2]")["x_labels"][-1] == "50%"

    check()
    open_report(page)
    check()


def test_a_long_mixture_is_one_column_and_its_other_shares_one_layer(visit, client):
    session = client.create_session("fuel", {"blend": ng.Mixture(16)}, "random")
    session.import_trials([({"blend": [1 / 32] * 15 + [17 / 32]}, 1)])
    page = visit("#/sessions/fuel")
    expect(column(page, "blend").locator("rect")).to_have_count(16)
    expect(table(page, "Parameters").locator(".keyed").first).to_have_text("[15] 53.125%")
    expect(table(page, "Parameters")).to_contain_text("and 4 more")
    assert chart(page, COURSE)["other shares"] == [[1, 20 / 32]]


def test_shares_are_typed_as_fractions_or_percentages(visit, client):
    session = client.create_session("fuel", {"blend": ng.Mixture(3)}, "random")
    page = visit("#/sessions/fuel")
    form = page.get_by_role("dialog")
    button(page, "Add a design").click()
    field(page, "blend").fill("0.2 0.3 0.4")
    expect(form).to_contain_text("Together: 90%")
    button(page, "Add to the queue").click()
    expect(problem_of(page, "blend")).to_contain_text("sum")
    assert session.progress.queued == 0

    field(page, "blend").fill("12.5%, 37.5 % 0.5")
    expect(form).to_contain_text("Together: 100%")
    button(page, "Add to the queue").click()
    expect(form.get_by_role("status")).to_have_text("Queued as trial 1.")
    assert session.ask()[0]["blend"].tolist() == [0.125, 0.375, 0.5]
