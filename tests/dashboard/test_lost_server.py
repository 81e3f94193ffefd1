"""What a page shows when its server ends, hangs or is shared by many tabs."""

import json
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect
from support.server_process import PATIENCE_SECONDS
from support.workers import PLANE

from dashboard.pages import button, clipboard, set_hidden, tell_values, tile

# Each trial is better than the one before, and all but the first wait for the file "go".
JOB = """\
name = "job"
space.x = { type = "real", lower = -5, upper = 5 }
budget.max_evaluations = 4
[simulator]
command = ["sh", "-c", '[ $1 = 1 ] || until [ -e "$0/go" ]; do sleep 0.01; done; echo -$1',
           "{{job.dir}}", "{{trial.id}}", "{{x}}"]
"""
AGE = "This page shows how things stood on"


def state(page):
    """The badge beside the session's name, with the word that the style sheet may put before it."""
    return page.locator(".title .badge").evaluate(
        """badge => {
          const before = getComputedStyle(badge, "::before").content;
          return (before === "none" ? "" : JSON.parse(before)) + badge.textContent;
        }"""
    )


def open_and_watch(page, address):
    with page.expect_response(re.compile(":watch")):
        page.goto(address)


@pytest.mark.parametrize("hidden", [False, True], ids=["in view", "in a hidden tab"])
def test_the_page_of_a_run_ends_on_its_final_best(page, natgrad_binary, tmp_path, hidden):
    (tmp_path / "job.toml").write_text(JOB)
    command = [natgrad_binary, "run", "job.toml", "--workers=1", "--http=127.0.0.1:0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as run:
        try:
            address = next(line.split()[-1] for line in run.stderr if "dashboard is at" in line)
            open_and_watch(page, f"{address}#/sessions/job")
            expect(tile(page, "Best value")).to_have_text("-1")
            set_hidden(page, hidden)
            (tmp_path / "go").touch()
            final = json.loads(run.communicate(timeout=PATIENCE_SECONDS)[0])
        finally:
            run.kill()
    set_hidden(page, False)
    expect(page.get_by_text(AGE)).to_be_visible()
    expect(page.get_by_text("Stopped: the budget of 4 evaluations is spent.")).to_be_visible()
    assert state(page) == "stopped"
    expect(tile(page, "Best value")).to_have_text("-4")
    button(page, "Copy as JSON").click()
    assert json.loads(clipboard(page)) == {"x": final["best_trial"]["params"]["x"]["real"]}


def test_the_last_best_is_shown_even_if_no_poll_found_it(page, server, client):
    session = client.create_session("bowl", PLANE)
    tell_values(session, [5])
    open_and_watch(page, f"http://{server.http}/#/sessions/bowl")
    set_hidden(page, True)
    best, _ = tell_values(session, [2, 3])
    page.route("**/v1/**", lambda route: route.abort())
    server.stop()
    expect(page.get_by_text(AGE)).to_be_visible()
    expect(tile(page, "Best value")).to_have_text("2")
    assert state(page) == "was active"
    expect(page.get_by_text("The plots and the table of trials are older")).to_be_visible()
    button(page, "Copy as JSON").click()
    assert json.loads(clipboard(page)) == {"x": best["x"].tolist()}


def test_a_server_that_hangs_is_not_taken_for_a_quiet_one(page, visit, server, client):
    tell_values(client.create_session("bowl", PLANE), [5])
    page.clock.install()
    expect(tile(visit("#/sessions/bowl"), "Best value")).to_have_text("5")
    server.send(signal.SIGSTOP)
    page.clock.run_for(8000)
    expect(page.get_by_text("The server is not answering.")).to_contain_text(AGE)
    assert state(page) == "was active"
    server.send(signal.SIGCONT)
    expect(page.get_by_text(AGE)).to_be_hidden()
    assert state(page) == "active"


def test_many_tabs_leave_the_browser_connections_to_spare(page, server, client):
    client.create_session("bowl", PLANE)
    # One more than the six connections that Chromium makes to a server.
    for _ in range(7):
        tab = page.context.new_page()
        open_and_watch(tab, f"http://{server.http}/#/sessions/bowl")
        expect(tab.get_by_text("No trials.")).to_be_visible()
        set_hidden(tab, True)
