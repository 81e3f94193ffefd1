from playwright.sync_api import expect
from support.workers import PLANE

from dashboard.pages import MARKUP, button, table

AWKWARD_KEY = "a \"b\", c.D = 'e'"
AWKWARD_VALUE = '" AND ' + MARKUP


def test_labels_are_edited_on_the_page_and_a_change_made_elsewhere_is_kept(
    visit, client, open_report
):
    session = client.create_session("bowl", PLANE, labels={"stage": "draft", "team": "rf"})
    page = visit("#/sessions/bowl")
    labels = page.locator(".label-list .label")
    expect(labels).to_have_text(["stage: draft", "team: rf"])
    button(page, "Edit labels").click()
    session.update(labels={"team": "optics", "owner": "ada"})
    expect(labels).to_have_count(3)

    keys, values = (page.get_by_role("textbox", name=name) for name in ("Key", "Value"))
    refusal = page.get_by_role("dialog").get_by_role("alert")
    button(page, "Remove").first.click()
    button(page, "Add a label").click()
    values.last.fill(AWKWARD_VALUE)
    for key, cause in [("team", "“team” is there twice"), ("k" * 300, "256")]:
        keys.last.fill(key)
        button(page, "Save").click()
        expect(refusal).to_contain_text(cause)
    keys.last.fill(AWKWARD_KEY)
    button(page, "Save").click()
    expected = [f"{AWKWARD_KEY}: {AWKWARD_VALUE}", "owner: ada", "team: optics"]
    expect(labels).to_have_text(expected)
    assert session.labels == {AWKWARD_KEY: AWKWARD_VALUE, "owner": "ada", "team": "optics"}
    open_report(page)
    expect(labels).to_have_text(expected)


def test_labels_filter_the_list_and_are_edited_in_it(visit, client):
    client.create_session("amp", PLANE, labels={"team": "rf", AWKWARD_KEY: AWKWARD_VALUE})
    lens = client.create_session("lens", PLANE, labels={"team": "optics"})
    client.create_session("mixer", PLANE, labels={"team": "rf"})
    page = visit()
    links = table(page, "Sessions").get_by_role("link")
    typed = page.get_by_role("searchbox", name="Filter")
    button(page, "team: rf").first.click()
    expect(links).to_have_text(["amp", "mixer"])
    expect(typed).to_have_value('labels."team" = "rf"')
    page.get_by_role("button", name=AWKWARD_KEY).click()
    expect(links).to_have_text(["amp"])
    expect(page.locator("main img, main b")).to_have_count(0)

    typed.fill("team = rf")
    typed.press("Enter")
    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("labels.KEY")
    expect(page.locator("#connection")).to_be_empty()
    typed.fill("")
    expect(links).to_have_count(3)

    button(page, "Edit the labels of lens").click()
    page.get_by_role("textbox", name="Value").fill("rf")
    button(page, "Save").click()
    expect(button(page, "team: rf")).to_have_count(3)
    assert lens.labels == {"team": "rf"}
