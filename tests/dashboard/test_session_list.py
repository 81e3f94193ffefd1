import re

import natgrad as ng
from playwright.sync_api import expect
from support.workers import PLANE

from dashboard.pages import MARKUP, button, clipboard, column, table, tell_values, tile


def test_an_empty_server_says_how_to_start_and_the_recipe_works(visit, server):
    page = visit()
    expect(page.get_by_role("heading", name="No sessions yet")).to_be_visible()
    expect(page.get_by_text("natgrad worker job.toml")).to_be_visible()
    button(page, "Copy").last.click()
    names = {}
    exec(clipboard(page).replace("127.0.0.1:7070", server.address), names)
    names["client"].close()
    expect(table(page, "Sessions").get_by_role("row").last).to_contain_text("500 / 500")
    expect(page.get_by_role("heading", name="No sessions yet")).to_be_hidden()


def test_the_list_is_live_and_keeps_the_focus_on_its_session(visit, client):
    session = client.create_session("middle", PLANE)
    page = visit()
    link = page.get_by_role("link", name="middle")
    link.focus()
    client.create_session("earlier", PLANE)
    tell_values(session, [0.125])
    expect(table(page, "Sessions").get_by_role("row").nth(2)).to_contain_text("0.125")
    expect(link).to_be_focused()


def test_the_list_is_paged_searched_and_sorted_and_keeps_its_place(visit, client):
    sessions = [client.create_session(f"s{i:02}", PLANE, labels={"rig": "A"}) for i in range(40)]
    client.create_session("tip", PLANE)
    sessions[3].pause()
    tell_values(sessions[7], [2, 1])
    page = visit()
    links = table(page, "Sessions").get_by_role("link")
    search = page.get_by_role("searchbox", name="Search")
    expect(links).to_have_count(25)
    button(page, "Evaluations").click()
    expect(links.first).to_have_text("s07")
    page.get_by_label("Order").select_option(label="name, Z to A")
    expect(links.first).to_have_text("tip")
    search.fill("RIG=a")
    expect(links.first).to_have_text("s39")
    button(page, "Next").click()
    second_page = [f"s{i:02}" for i in range(14, -1, -1)]
    expect(links).to_have_text(second_page)
    expect(button(page, "Next")).to_be_disabled()

    links.last.scroll_into_view_if_needed()
    position = page.evaluate("scrollY")
    assert position > 100
    links.last.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("s00")
    page.go_back()
    expect(links).to_have_text(second_page)
    expect(search).to_have_value("RIG=a")
    assert page.evaluate("scrollY") == position
    assert page.url.endswith("#/?search=RIG%3Da&order=id+desc")

    button(page, "Previous").click()
    expect(links.first).to_have_text("s39")
    page.get_by_label("State").select_option("paused")
    expect(links).to_have_text(["s03"])
    search.fill("nothing")
    expect(page.get_by_text("No session matches.")).to_be_visible()
    visit(f"#/?order=nonsense&search={'x' * 300}")
    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("256")


def test_running_is_told_from_no_worker_by_the_clock_of_the_server(page, visit, client):
    client.create_session("bowl", PLANE).ask()
    page.clock.install(time="2100-01-01")
    row = visit().get_by_role("row").last
    expect(row.locator(".badge")).to_have_text("running")

    # The server soon takes an ended lease back, so the ended lease is written into its answers.
    def with_ended_lease(route):
        answer = route.fetch()
        body = re.sub(r'(?<="leaseExpireTime":")\d{4}', "2001", answer.text())
        route.fulfill(response=answer, body=body)

    page.route(re.compile(r"/v1/sessions(/bowl(/overview)?)?(\?|$)"), with_ended_lease)
    page.clock.fast_forward(1000)
    expect(row.locator(".badge")).to_have_text("no worker")
    page.get_by_role("link", name="bowl").click()
    expect(page.get_by_text("No worker has renewed its lease in time")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")


def test_a_name_full_of_the_signs_of_a_url_opens(visit, client):
    name = "a/b:watch?c=d&e+f #g 100% é"
    tell_values(client.create_session(name, {"x": ng.Real(0, 1)}), [7])
    page = visit()
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    page.reload()
    expect(tile(page, "Best value")).to_have_text("7")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sessions")


def test_an_address_that_leads_nowhere_says_so(visit):
    for address, text in [
        ("#/nowhere", "The dashboard has nothing at #/nowhere."),
        ("#/sessions/100%", "There is no session named “100%”."),
        ("#/sessions/%00", "No such session"),
        ("#/sessions/..", "A browser cannot ask for “..”."),
    ]:
        expect(visit(address).get_by_text(text)).to_be_visible()


def test_it_works_under_the_prefix_of_a_proxy(page, server, client):
    def forward(route):
        before, prefix, after = route.request.url.partition("/natgrad/")
        if not prefix:
            return route.abort()
        return route.fulfill(response=route.fetch(url=f"{before}/{after}"))

    tell_values(client.create_session("bowl", PLANE), [7])
    page.route("**", forward)
    page.goto(f"http://{server.http}/natgrad/")
    page.get_by_role("link", name="bowl").click()
    expect(column(page, "value")).to_have_text(["7"])
    page.unroute_all(behavior="ignoreErrors")


def test_an_unfinished_fork_says_so_in_the_list_and_on_its_page(page, visit, client):
    client.create_session("new", PLANE).pause()

    # Interrupting a real fork is a race, so the field is written into the server's answers.
    def as_unfinished(route):
        answer = route.fetch()
        marked = f'"unfinishedForkOf":"{MARKUP}"'
        route.fulfill(response=answer, body=answer.text().replace('"unfinishedForkOf":""', marked))

    page.route(re.compile(r"/v1/sessions(/new/overview)?\?"), as_unfinished)
    expect(visit().get_by_role("row").last).to_contain_text("unfinished fork")
    page.get_by_role("link", name="new").click()
    expect(page.get_by_text(f"Paused: the fork from “{MARKUP}” is not finished")).to_be_visible()
    page.unroute_all(behavior="wait")
