import json
import subprocess
from urllib.parse import quote

import natgrad as ng
import pytest
from playwright.sync_api import expect
from support import awkward_session
from support.guarded_server import ADMIN, READER
from support.http_client import HttpClient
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


def json_records(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize(("label", "form"), [("CSV", "csv"), ("JSON Lines", "jsonl")])
def test_every_client_exports_the_same_bytes_and_they_import_back(
    visit, server, client, tmp_path, label, form
):
    def natgrad(*arguments):
        return subprocess.check_output([server.binary, *arguments, "--server", server.address])

    session = awkward_session.create(client, "odd é")
    awkward_session.fill(session)
    printed = natgrad("export", session.name, "--format", form)

    session.export(tmp_path / "from-python", format=form)
    assert (tmp_path / "from-python").read_bytes() == printed
    path = f"/v1/sessions/{quote(session.name)}/trials:export?format={form}"
    assert HttpClient(server.http).send("GET", path).body == printed
    page = visit(f"#/sessions/{quote(session.name)}")
    button(page, "Export").click()
    saved = export(page, label, tmp_path)
    assert saved.name == f"odd é.{form}"
    assert saved.read_bytes() == printed

    copy = awkward_session.create(client, "copy")
    natgrad("import", "copy", saved)
    assert awkward_session.results(copy) == awkward_session.results(session)
    # The origins show that these draws are the session's own.
    assert json.loads(natgrad("import", session.name, saved, "--json"))["added"] == 0


def test_a_reader_saves_a_large_session_and_its_token_is_in_no_url(page, guarded, tmp_path):
    guarded.start()
    with ng.connect(guarded.address, ADMIN) as client:
        session = client.create_session("wide", {"x": ng.Bits(100_000)}, "random")
        session.ask(60)
        session.export(tmp_path / "expected.csv")
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.add_init_script(f"sessionStorage.setItem('natgrad-token', '{READER}')")
    page.goto(f"http://{guarded.http}/#/sessions/wide")
    button(page, "Export").click()
    saved = export(page, "CSV", tmp_path).read_bytes()
    assert saved.count(b"\n") == 61
    assert saved == (tmp_path / "expected.csv").read_bytes()
    assert not [url for url in urls if READER in url]


def test_a_download_that_breaks_off_saves_nothing(visit, server, client):
    session = client.create_session("wide", {"x": ng.Bits(100_000)}, "random")
    session.ask(150)
    page = visit("#/sessions/wide")
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    button(page, "Export").click()
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")

    def throttle(bytes_a_second):
        rates = {"downloadThroughput": bytes_a_second, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", {"offline": False, "latency": 0} | rates)

    throttle(100_000)
    with page.expect_response(lambda response: "trials:export" in response.url):
        button(page, "CSV").click()
    server.kill()
    throttle(-1)
    expect(page.get_by_role("dialog")).to_contain_text("Nothing was saved. The download broke off")
    assert not downloads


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
