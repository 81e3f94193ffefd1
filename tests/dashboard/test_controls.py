import json

import natgrad as ng
import pytest
from playwright.sync_api import expect
from support.guarded_server import ADMIN, READER
from support.workers import PLANE

from dashboard.pages import button, clipboard, column, tab_to, tell_values, tile


def test_pause_and_resume(visit, client):
    session = client.create_session("bowl", PLANE)
    page = visit("#/sessions/bowl")
    button(page, "Pause").click()
    expect(page.get_by_text("Paused: no trial goes out")).to_be_visible()
    assert session.ask(wait=False) == []
    button(page, "Resume").click()
    expect(page.get_by_text("active", exact=True)).to_be_visible()
    assert len(session.ask(wait=False)) == 1


def test_a_raised_budget_lets_a_stopped_session_go_on(visit, client):
    session = client.create_session("bowl", PLANE, max_evaluations=2, target=-1, max_duration=900)
    tell_values(session, [3, 2])
    page = visit("#/sessions/bowl")
    expect(button(page, "Pause")).to_be_disabled()
    button(page, "Change budget").click()
    session.set_budget(target=-2)
    page.get_by_role("spinbutton", name="Evaluations").fill("10")
    page.get_by_label("Time limit").fill("0")
    button(page, "Save").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("must be positive")
    assert session.done

    page.get_by_label("Time limit").fill("")
    button(page, "Save").click()
    expect(page.get_by_text("active", exact=True)).to_be_visible()
    budget = session.budget
    assert (budget.max_evaluations, budget.target, budget.max_duration) == (10, -2, None)


@pytest.fixture
def locked_page(page, guarded):
    guarded.start()
    with ng.connect(guarded.address, ADMIN) as client:
        tell_values(client.create_session("bowl", PLANE), [3])
    page.goto(f"http://{guarded.http}/#/sessions/bowl")
    return page


def sign_in(page, token):
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.insert_text(token)
    page.keyboard.press("Enter")


def test_a_missing_wrong_or_revoked_token_asks_for_one(locked_page, guarded):
    page = locked_page
    refusal = page.get_by_text("The server refused that token.")
    expect(page.get_by_role("heading", name="This server needs a token")).to_be_visible()
    expect(refusal).to_be_hidden()
    sign_in(page, "a-guess")
    expect(refusal).to_be_visible()
    sign_in(page, ADMIN)
    expect(tile(page, "Best value")).to_have_text("3")
    page.reload()
    button(page, "Pause").click()
    expect(button(page, "Resume")).to_be_visible()
    assert ADMIN not in page.url + page.content()

    guarded.revoke(ADMIN)
    expect(refusal).to_be_visible()
    expect(tile(page, "Best value")).to_be_hidden()


def test_a_reader_is_told_that_it_may_not_control_and_can_sign_out(locked_page):
    page = locked_page
    sign_in(page, READER)
    button(page, "Pause").click()
    expect(page.get_by_text("You may not do this.")).to_contain_text("reader")
    expect(button(page, "Pause")).to_be_visible()
    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_the_keyboard_alone_is_enough(visit, client):
    session = client.create_session("bowl", PLANE, max_evaluations=10)
    trials = tell_values(session, [2, 1, 3])
    page = visit()
    keys = page.keyboard

    def use(control):
        tab_to(page, control)
        keys.press("Enter")

    use(page.get_by_role("link", name="bowl"))
    use(button(page, "Pause"))
    expect(button(page, "Resume")).to_be_focused()
    use(button(page, "Change budget"))
    keys.type("20\n")
    expect(page.get_by_text("of 20", exact=True)).to_be_visible()
    expect(button(page, "Change budget")).to_be_focused()

    use(button(page.get_by_role("navigation", name="Sections"), "Trials"))
    expect(page.get_by_role("heading", name="Trials")).to_be_in_viewport()
    use(button(page, "value"))
    expect(column(page, "id")).to_have_text(["2", "1", "3"])
    expect(button(page, "value")).to_be_focused()
    use(button(page, "Trial 1"))
    use(button(page.get_by_role("dialog"), "Copy as JSON"))
    assert json.loads(clipboard(page)) == {"x": trials[0]["x"].tolist()}
    keys.press("Escape")
    expect(button(page, "Trial 1")).to_be_focused()
