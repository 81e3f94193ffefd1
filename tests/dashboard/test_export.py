import csv
import json
import subprocess

import natgrad as ng
from playwright.sync_api import expect
from support.workers import PLANE

from dashboard.pages import (
    MARKUP,
    button,
    chart,
    clipboard,
    column,
    export,
    set_hidden,
    tell_values,
    tile,
)


def csv_cells(text):
    """The two programs write some numbers differently, such as 1e-07 and 1e-7."""

    def read(cell):
        try:
            return repr(float(cell))
        except ValueError:
            return cell

    return [[read(cell) for cell in row] for row in csv.reader(text.splitlines(keepends=True))]


def json_records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_trials_are_saved_as_the_command_line_exports_them(visit, server, client, tmp_path):
    space = {
        "=r": ng.Real(1e-9, 1e-3, log=True),
        "kind": ng.Choice(["a,b", "1", "", 1, None, False]),
        "spins": ng.Spins(9),
        "turn": ng.Rotation(2),
    }
    session = client.create_session("mixed", space, "random", seed=1)
    first, second, *others = session.ask(1003)
    gradient = {"=r": 2, "turn": [[1, 2], [3, 4]]}
    session.tell(first, 0.1, [-1], {"z": float("nan"), "a": -float("inf")}, gradient=gradient)
    session.fail(second, '=cmd|"x"\nsecond line')
    session.tell_many([ng.Result(trial, trial.id, [1]) for trial in others[:-1]])
    page = visit("#/sessions/mixed")
    button(page, "Export").click()
    for label, form, parse in ("CSV", "csv", csv_cells), ("JSON Lines", "jsonl", json_records):
        command = [server.binary, "export", "mixed", "--server", server.address, "--format", form]
        saved = export(page, label, tmp_path)
        assert saved.name == f"mixed.{form}"
        assert parse(saved.read_text()) == parse(subprocess.check_output(command, text=True))


def test_a_session_too_large_for_the_browser_points_to_the_command_line(visit, client):
    session = client.create_session("wide", {"x": ng.Bits(100_000)}, "random")
    while session.progress.running <= 50:
        session.ask(51)
    page = visit("#/sessions/wide")
    button(page, "Export").click()
    expect(page.get_by_text("up to 50 trials of this space. Use natgrad export.")).to_be_visible()
    expect(button(page, "CSV")).to_be_disabled()


def test_an_export_has_the_trials_that_came_after_its_dialog_opened(visit, client, tmp_path):
    # The ids of the second session go on from those of the first.
    first = client.create_session("bowl", PLANE)
    tell_values(first, [9] * 5)
    first.delete()
    session = client.create_session("bowl", PLANE)
    tell_values(session, [1])
    page = visit("#/sessions/bowl")
    button(page, "Export").click()
    set_hidden(page, True)
    tell_values(session, [2, 3])
    saved = json_records(export(page, "JSON Lines", tmp_path).read_text())
    assert [trial["value"] for trial in saved] == [1, 2, 3]
    set_hidden(page, False)
    expect(page.get_by_text("3 trials, in the form of")).to_be_visible()


def test_the_report_opens_from_a_file_with_no_server(visit, client, open_report):
    session = client.create_session("bowl", PLANE, max_evaluations=4)
    trials = tell_values(session, [5, "the mesh is tangled", 2, 3])
    page = visit("#/sessions/bowl")
    open_report(page)
    expect(page.get_by_text("Stopped: the budget of 4 evaluations is spent.")).to_be_visible()
    expect(tile(page, "Best value")).to_have_text("2")
    assert chart(page, "Best value against evaluations")["Best value"] == [[1, 5], [3, 2], [4, 2]]
    expect(column(page, "id", "Best trials")).to_have_text(["3", "4", "1"])
    expect(column(page, "Reason", "Failures")).to_have_text(["the mesh is tangled"])
    expect(column(page, "Failure", "Failures")).to_have_text(["reported"])
    expect(button(page, "Pause")).to_have_count(0)
    button(page, "Copy as JSON").click()
    assert json.loads(clipboard(page)) == {"x": trials[2]["x"].tolist()}


def test_markup_is_text_in_the_list_the_page_and_the_report(visit, server, open_report):
    name, parameter, option, metric, worker, reason = (
        f"</script>{MARKUP}{what}"
        for what in ("session", "parameter", "option", "metric", "worker", "reason")
    )
    with ng.connect(server.address, worker=worker) as client:
        space = {parameter: ng.Real(0, 1), "kind": ng.Choice([option])}
        session = client.create_session(name, space, constraints={metric: (0, 2)})
        session.tell(session.ask()[0], 1, metrics={metric: 1})
        tell_values(session, [reason])

    def check(page):
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        expect(page.get_by_role("heading", name=metric)).to_be_visible()
        button(page, "Trial 2").click()
        for text in parameter, option, worker, reason:
            expect(page.get_by_role("dialog")).to_contain_text(text)
        page.keyboard.press("Escape")
        expect(page.locator("main img, main b")).to_have_count(0)

    page = visit()
    link = page.get_by_role("link", name=name)
    expect(link).to_have_text(name)
    link.click()
    check(page)
    open_report(page)
    check(page)
