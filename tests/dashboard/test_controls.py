import json

import natgrad as ng
import pytest
from playwright.sync_api import expect
from support.guarded_server import ADMIN, READER, TOKENS, WORKER, bearer
from support.http_client import HttpClient
from support.workers import PLANE, eventually

from dashboard.pages import button, clipboard, column, panel, tab_to, tell_values, tile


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
    page.get_by_role("textbox", name="Evaluations").fill("10")
    page.get_by_label("Time limit").fill("0")
    button(page, "Save").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("must be positive")
    assert session.done

    page.get_by_label("Time limit").fill("")
    button(page, "Save").click()
    expect(page.get_by_text("active", exact=True)).to_be_visible()
    budget = session.budget
    assert (budget.max_evaluations, budget.target, budget.max_duration) == (10, -2, None)

    notice = page.get_by_text("The session needs a worker to go on")
    expect(notice).to_be_visible()
    expect(visit().get_by_text("no worker", exact=True)).to_be_visible()
    session.ask()
    expect(tile(visit("#/sessions/bowl"), "Running")).to_have_text("1")
    expect(notice).to_be_hidden()


def test_a_double_click_or_a_held_key_pauses_once(page, visit, client):
    session = client.create_session("bowl", PLANE)
    visit("#/sessions/bowl")
    button(page, "Pause").hover()
    changes = []
    page.on("request", lambda request: request.method == "PATCH" and changes.append(request))
    page.mouse.down()
    page.mouse.up()
    expect(button(page, "Resume")).to_be_visible()
    button(page, "Resume").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)

    page.keyboard.down("Enter")
    expect(button(page, "Pause")).to_be_visible()
    page.keyboard.down("Enter")
    tell_values(session, [1])
    expect(tile(page, "Best value")).to_have_text("1")
    assert [change.post_data_json["paused"] for change in changes] == [True, False]


def type_into(page, label, text):
    page.get_by_label(label, exact=True).and_(page.get_by_role("textbox")).select_text()
    page.keyboard.type(text + "\n")


def test_the_budget_form_saves_what_was_meant_or_nothing(visit, client):
    session = client.create_session("bowl", PLANE, max_evaluations=7)
    page = visit("#/sessions/bowl")
    dialog = page.get_by_role("dialog")
    for label, texts in {
        "Evaluations": ["1,000", "1.000", "2k", "1e99"],
        "Target value": ["0,05", "1e", "--1", "1e999", "NaN", "0x10"],
        "Time limit": ["2 hours", "1:30", "1h30", "1,5h", "-5", "1e30"],
    }.items():
        button(page, "Change budget").click()
        for text in texts:
            type_into(page, label, text)
            expect(dialog.get_by_role("alert")).to_contain_text(f"{label}: “{text}” is not")
        page.keyboard.press("Escape")
    assert session.budget == ng.Budget(max_evaluations=7, target=None, max_duration=None)

    for label, text, name, saved in [
        ("Time limit", "2h", "max_duration", 7200),
        ("Time limit", "1 h 30 min", "max_duration", 5400),
        ("Time limit", "90.5", "max_duration", 90.5),
        ("Target value", " -2.4E9", "target", -2.4e9),
        ("Evaluations", "1e3", "max_evaluations", 1000),
    ]:
        button(page, "Change budget").click()
        type_into(page, label, text)
        expect(dialog).to_be_hidden()
        assert getattr(session.budget, name) == saved


def test_a_change_does_not_reach_a_new_session_of_the_same_name(page, visit, client):
    old = client.create_session("bowl", PLANE)
    # With the clock stopped, the page cannot notice the new session first.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.route("**/bowl:watch*", lambda _: None)
    visit("#/sessions/bowl")
    expect(page.get_by_text("No trials.")).to_be_visible()
    old.delete()
    new = client.create_session("bowl", PLANE)
    with page.expect_response(lambda response: response.request.method == "PATCH") as change:
        button(page, "Pause").click()
    assert change.value.status == 404
    assert len(new.ask(wait=False)) == 1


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


def test_each_role_sees_its_project_and_its_own_controls(locked_page, guarded):
    page = locked_page
    controls = page.locator(".controls > .row").get_by_role("button")
    details = page.get_by_role("dialog").get_by_role("button")
    sign_in(page, READER)
    expect(panel(page, "Your access").locator("span")).to_have_text(["Project red", "reader"])
    expect(controls).to_have_text(["Export"])
    button(page, "Trial 1").click()
    expect(details).to_have_text(["Close", "Copy as JSON"])
    page.get_by_role("dialog").press("Escape")
    page.get_by_role("link", name="Sessions").click()
    expect(page.get_by_role("link", name="bowl")).to_be_visible()
    expect(button(page, "Edit the labels of bowl")).to_be_hidden()
    button(page, "Sign out").click()
    expect(panel(page, "Your access")).to_be_hidden()
    assert page.evaluate("sessionStorage.length") == 0

    sign_in(page, WORKER)
    expect(button(page, "Edit the labels of bowl")).to_be_visible()
    page.get_by_role("link", name="bowl").click()
    expect(controls).to_have_text(["Pause", "Add a design", "Edit labels", "Export"])
    button(page, "Pause").click()
    expect(controls).to_have_text(["Add a design", "Edit labels", "Export"])

    guarded.tokens.write_text(TOKENS.replace(f"{WORKER} worker", f"{WORKER} reader"))
    http = HttpClient(guarded.http)
    eventually(lambda: b"READER" in http.send("GET", "/v1/caller", None, bearer(WORKER)).body)
    button(page, "Edit labels").click()
    button(page, "Save").click()
    expect(page.get_by_text("You may not do this.")).to_contain_text("reader")
    expect(panel(page, "Your access")).to_contain_text("reader")


def test_a_user_who_is_not_admitted_reads_why_and_is_asked_for_no_token(page, visit, client):
    client.create_session("bowl", PLANE)
    expect(button(visit("#/sessions/bowl"), "Pause")).to_be_visible()
    # As when another user's server has taken the port: it would not even have sent the page.
    error = {"code": 403, "status": "PERMISSION_DENIED", "message": "only user 1000 is admitted"}
    page.route("**/v1/**", lambda route: route.fulfill(status=403, json={"error": error}))
    expect(page.get_by_role("main")).to_contain_text(error["message"])
    expect(page.get_by_label("Token")).to_have_count(0)
    expect(button(page, "Pause")).to_have_count(0)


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
