"""Rules and derived values."""

import natgrad as ng
from playwright.sync_api import expect

from dashboard.pages import MARKUP, button, chart, column, field, table

SPACE = {MARKUP: ng.Real(0, 10), "b": ng.Real(0, 10)}
SUM_RULE = f"`{MARKUP}` + b <= 3"
AREA = f"`{MARKUP}` * b"


def cells(page, name):
    return table(page, name).locator("th, td")


def test_rules_and_derived_values_are_shown_as_text_with_what_binds(visit, client, open_report):
    session = client.create_session(
        "wing",
        SPACE,
        "random",
        rules=[SUM_RULE, "b >= 0.5"],
        derived={"area": AREA, "worst": "max(hot, cold)"},
        constraints={"worst": (None, 9)},
    )
    session.import_trials(
        [
            ng.Result({MARKUP: 1, "b": 2}, 1, metrics={"hot": 4, "cold": 7}),
            ng.Result({MARKUP: 0.5, "b": 1}, 2, metrics={"hot": 5, "cold": 3}),
        ]
    )
    session.enqueue([{MARKUP: 0.25, "b": 1}])
    page = visit("#/sessions/wing")
    expect(column(page, "metrics.area")).to_have_text(["0.25", "0.5", "2"])

    def check(trials):
        expect(cells(page, "Rules")).to_have_text([SUM_RULE, "may bind", "b >= 0.5", ""])
        expect(cells(page, "Derived values")).to_have_text(
            [f"area = {AREA}", "2", "worst = max(hot, cold)", "7"]
        )
        binding = cells(page, "Limits, rules and bounds that may bind: this trial is within 1%")
        expect(binding).to_have_text([SUM_RULE, "0 to spare", "rule"])
        expect(cells(page, "Metrics")).to_contain_text(["worstƒ", "7 = max(hot, cold)", "≤ 9"])
        marked = table(page, trials).locator("th", has=page.get_by_role("img", name="derived"))
        expect(marked).to_have_text(["worstƒ", "areaƒ"])
        assert chart(page, "Plot of worst")["Completed"] == [[1, 7], [2, 5]]
        expect(page.locator("main img, main b")).to_have_count(0)

    check("Trials")
    open_report(page)
    check("Best trials")


def test_a_session_without_formulas_has_no_such_section(visit, client):
    client.create_session("box", SPACE)
    sections = visit("#/sessions/box").get_by_role("navigation", name="Sections")
    expect(sections).to_contain_text("Best point")
    expect(sections).not_to_contain_text("Rules")


def test_a_design_that_breaks_a_rule_is_refused_with_that_rule(visit, client):
    session = client.create_session("wing", SPACE, "random", rules=["b >= 0.5", SUM_RULE])
    page = visit("#/sessions/wing")
    button(page, "Add a design").click()
    form = page.get_by_role("dialog")
    expect(form.get_by_role("listitem")).to_have_text(["b >= 0.5", SUM_RULE])
    field(page, MARKUP).fill("2")
    field(page, "b").fill("2")
    button(page, "Add to the queue").click()
    expect(form.get_by_role("alert")).to_contain_text("These values break the rule")
    expect(form.get_by_role("alert")).to_contain_text(SUM_RULE)
    expect(page.locator("main img, main b")).to_have_count(0)
    assert session.progress.queued == 0

    field(page, "b").fill("1")
    button(page, "Add to the queue").click()
    expect(form.get_by_role("status")).to_have_text("Queued as trial 1.")
    expect(form.get_by_role("alert")).to_have_count(0)


def test_a_broken_rule_is_not_shown_as_room_to_spare(visit, client):
    client.create_session("wing", SPACE)
    rule = {"kind": "LIMIT_KIND_RULE", "name": "b <= 3", "upper": True, "limit": 3, "value": 3.5}
    session = {"spec": {"rules": ["b <= 3"]}, "limits": [rule], "omittedLimits": 0}
    text = visit("#/sessions/wing").evaluate(
        """async (session) => {
          const main = document.querySelector("script[type=module]").src;
          const { limitTable } = await import(new URL("sessions/limit_list.js", main));
          return limitTable(session).textContent;
        }""",
        session,
    )
    assert "missed by 0.5" in text
