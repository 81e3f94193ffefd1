import json
import re
import time

import natgrad as ng
import pytest
from playwright.sync_api import expect
from support.workers import PLANE, eventually

from dashboard.pages import (
    button,
    chart,
    clipboard,
    column,
    record_calls,
    set_hidden,
    tell_values,
    tile,
)


@pytest.fixture
def session(client):
    return client.create_session("bowl", PLANE, seed=1, max_evaluations=5)


def test_a_running_session_updates_until_it_stops(visit, session):
    page = visit("#/sessions/bowl")
    expect(page.get_by_text("No worker has asked for a trial yet.")).to_be_visible()
    expect(page.get_by_text("No results yet.")).to_have_count(2)

    tell_values(session, [9, 12])
    expect(tile(page, "Best value")).to_have_text("9")
    (running,) = session.ask()
    expect(tile(page, "Running")).to_have_text("1")
    expect(column(page, "state")).to_have_text(["running", "completed", "best"])

    session.tell(running, 4)
    tell_values(session, ["it broke", 6])
    expect(page.get_by_text("Stopped: the budget of 5 evaluations is spent.")).to_be_visible()
    expect(tile(page, "Failed")).to_have_text("1")
    drawn = chart(page, "Best value against evaluations")
    assert drawn["Best value"] == [[1, 9], [3, 4], [5, 4]]
    assert drawn["Completed"] == [[1, 9], [2, 12], [3, 4], [5, 6]]
    assert drawn["Failed"] == [[4, 12]]
    times, values = zip(*chart(page, "Best value against time")["Best value"], strict=True)
    assert values == (9, 4, 4)
    assert 0 < times[0] < times[1] < times[2]

    button(page, "Copy as JSON").click()
    assert json.loads(clipboard(page)) == {"x": running["x"].tolist()}


def test_an_update_leaves_focus_scrolling_selection_and_a_form_alone(visit, session):
    tell_values(session, [1])
    page = visit("#/sessions/bowl")
    control = button(page, "Copy as JSON")
    control.focus()
    page.get_by_role("region", name="Best point").locator("code").first.select_text()
    where = "element => [element.getBoundingClientRect().top, String(getSelection())]"
    page.get_by_role("heading", name="Best point").evaluate("element => element.scrollIntoView()")
    before = control.evaluate(where)
    assert before[1]
    tell_values(session, [2])
    expect(column(page, "id")).to_have_count(2)
    expect(control).to_be_focused()
    assert control.evaluate(where) == before

    button(page, "Change budget").click()
    page.keyboard.type("77")
    tell_values(session, [3])
    expect(tile(page, "Evaluations")).to_have_text("3")
    expect(page.get_by_role("textbox", name="Evaluations")).to_have_value("77")


def test_a_hidden_tab_makes_no_calls(page, visit, session):
    # With the clock stopped, no call is under way when the tab is hidden.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    visit("#/sessions/bowl")
    expect(page.get_by_text("No trials.")).to_be_visible()
    set_hidden(page, True)
    calls = record_calls(page)
    tell_values(session, [3])
    page.clock.fast_forward("01:00")
    page.evaluate("fetch('v1/sessions').then(() => {})")
    eventually(lambda: page.title() and calls)
    assert [url.rsplit("/", 1)[1] for url in calls] == ["sessions"]
    set_hidden(page, False)
    expect(tile(page, "Best value")).to_have_text("3")


def test_a_lost_server_is_shown_and_found_again(page, start_server):
    server = start_server(http=True)
    with ng.connect(server.address, retry_timeout=30) as client:
        session = client.create_session("bowl", PLANE)
        tell_values(session, [5])
        page.goto(f"http://{server.http}/#/sessions/bowl")
        expect(column(page, "id")).to_have_count(1)
        server.kill()
        trouble = page.get_by_text(re.compile("^The server cannot be reached"))
        expect(trouble).to_be_visible()
        expect(tile(page, "Best value")).to_have_text("5")
        button(page, "Pause").click()
        expect(trouble).to_have_count(2)
        server.start()
        tell_values(session, [2])
        expect(tile(page, "Best value")).to_have_text("2")
        expect(trouble).to_have_count(0)


def test_a_deleted_session_is_said_to_be_gone_until_another_takes_its_name(visit, client, session):
    tell_values(session, [5])
    page = visit("#/sessions/bowl")
    expect(tile(page, "Best value")).to_have_text("5")
    session.delete()
    expect(page.get_by_text("“bowl” has been deleted.")).to_be_visible()
    tell_values(client.create_session("bowl", {"y": ng.Real(0, 1)}), [8])
    expect(tile(page, "Best value")).to_have_text("8")
    expect(column(page, "params.y")).to_have_count(1)


def test_a_new_session_of_the_same_name_starts_afresh(visit, client):
    old = client.create_session("bowl", {"x": ng.Vector(20)})
    tell_values(old, [5])
    page = visit("#/sessions/bowl")
    button(page.get_by_role("group", name="Pages of variables"), "Next").click()
    expect(page.get_by_text("Variables 13 to 20 of 20")).to_be_visible()
    set_hidden(page, True)
    old.delete()
    tell_values(client.create_session("bowl", PLANE), [8])
    set_hidden(page, False)
    expect(tile(page, "Best value")).to_have_text("8")
    assert len(chart(page, "Plot of x[0]")["Completed"]) == 1


def test_elapsed_goes_on_during_a_trial_whatever_the_browsers_clock_says(page, visit, session, raw):
    page.clock.install(time=time.time() + 7200)
    raw.Ask(session_id="bowl")
    elapsed = tile(visit("#/sessions/bowl"), "Elapsed")
    seconds = re.compile(r"^[1-9][\d.]* s$")
    expect(elapsed).to_have_text(seconds)
    expect(elapsed).not_to_have_text(elapsed.inner_text())
    expect(elapsed).to_have_text(seconds)


def test_an_open_trial_follows_its_end(visit, session):
    (trial,) = session.ask()
    page = visit("#/sessions/bowl")
    button(page, "Trial 1").click()
    details = page.get_by_role("dialog")
    expect(details).to_contain_text("running")
    session.tell(trial, float("nan"))
    expect(details).to_contain_text("not finite: a number that the goal needs")
    page.keyboard.press("Escape")
    page.get_by_role("heading", level=1).click()
    expect(column(page, "Failure")).to_have_text(["not finite"])
