import natgrad as ng
from playwright.sync_api import expect
from support.workers import PLANE

from dashboard.pages import button, column, record_calls, table, tell_values, tile


def texts(numbers):
    return [str(number) for number in numbers]


def test_trials_are_paged_and_sorted_across_pages(visit, client):
    session = client.create_session("bowl", PLANE, "random", direction="maximize")
    values = [(7 * i) % 20 for i in range(20)]
    trials = tell_values(session, values)
    page = visit("#/sessions/bowl")
    expect(column(page, "id")).to_have_text(texts(range(20, 5, -1)))
    button(page, "Next").click()
    expect(column(page, "id")).to_have_text(texts(range(5, 0, -1)))

    button(page, "value").click()
    expect(column(page, "value")).to_have_text(texts(range(19, 4, -1)))
    expect(table(page).locator("[aria-sort=descending]")).to_have_text("value")
    button(page, "value").click()
    expect(column(page, "value")).to_have_text(texts(range(15)))
    button(page, "Next").click()
    expect(column(page, "value")).to_have_text(texts(range(15, 20)))

    button(page, "x[1]").click()
    ids = [trial.id for trial in sorted(trials, key=lambda trial: trial["x"][1])]
    expect(column(page, "id")).to_have_text(texts(ids[:15]))


def test_feasible_trials_lead_the_best_and_a_typed_filter_selects(visit, client):
    session = client.create_session("amp", PLANE, "random", constraints={"gain": (85, None)})
    for value, gain in [(1, 20), (5, 90), (2, 80), (4, 99)]:
        session.tell(session.ask()[0], value, metrics={"gain": gain})
    page = visit("#/sessions/amp")
    button(page, "value").click()
    expect(column(page, "id")).to_have_text(["4", "2", "3", "1"])

    for state, ids in [("feasible", ["4", "2"]), ("infeasible", ["3", "1"])]:
        page.get_by_label("State").select_option(label=state)
        expect(column(page, "id")).to_have_text(ids)
    page.get_by_label("State").select_option(label="all")

    typed = page.get_by_role("searchbox", name="Filter")
    typed.fill("feasible = true AND metrics.gain < 95")
    typed.press("Enter")
    expect(column(page, "id")).to_have_text(["2"])
    typed.fill("gain < 95")
    typed.press("Enter")
    expect(page.get_by_role("alert").filter(has_text="gain")).to_contain_text("metrics.NAME")
    expect(page.get_by_text("The session has changed")).to_have_count(0)


def test_failures_are_listed_with_the_ends_of_their_reasons(visit, client):
    long_reason = "Traceback:\n" + "  in the solver\n" * 40 + "the mesh is tangled at node 7"
    tell_values(client.create_session("bowl", PLANE), [1, "no convergence", 2, long_reason])
    page = visit("#/sessions/bowl")
    page.get_by_label("State").select_option("failed")
    expect(column(page, "id")).to_have_text(["4", "2"])
    expect(column(page, "Reason").last).to_have_text("no convergence")
    lines = column(page, "Reason").first.locator("p")
    expect(lines).to_have_text(["Traceback:", "… the mesh is tangled at node 7"])
    expect(lines.last).to_be_visible()
    button(page, "Trial 4").click()
    whole = page.get_by_role("dialog", name="Trial 4").locator("pre.reason")
    expect(whole).to_have_text(long_reason)
    assert whole.evaluate(
        """pre => {
          const text = document.createRange();
          text.selectNodeContents(pre);
          const [all, seen] = [text, pre].map(each => each.getBoundingClientRect());
          return all.top < seen.top && all.bottom <= seen.bottom;
        }"""
    )


def test_rows_stay_while_some_are_selected_or_about_to_be_clicked(visit, client):
    session = client.create_session("bowl", PLANE)
    tell_values(session, [1.5])
    page = visit("#/sessions/bowl")
    column(page, "value").select_text()
    tell_values(session, [2])
    expect(page.get_by_text("The session has changed")).to_be_visible()
    expect(column(page, "id")).to_have_text(["1"])
    page.evaluate("getSelection().removeAllRanges()")
    expect(column(page, "id")).to_have_text(["2", "1"])

    button(page, "Trial 2").hover()
    tell_values(session, [3])
    expect(page.get_by_text("The session has changed")).to_be_visible()
    expect(column(page, "id")).to_have_text(["2", "1"])
    page.mouse.move(0, 0)
    expect(column(page, "id")).to_have_text(["3", "2", "1"])


def test_a_large_session_is_sampled_and_sorted_only_on_request(page, visit, client):
    session = client.create_session("large", {"x": ng.Real(0, 1)}, "random")
    session.import_trials([({"x": i / 6000}, i + 1) for i in range(6000)])
    calls = record_calls(page)
    visit("#/sessions/large")
    expect(page.get_by_text("of 6,000 trials, evenly spaced").first).to_be_visible()
    button(page, "value").click()
    expect(column(page, "value").first).to_have_text("1")
    assert sum("/trials" in url for url in calls) == 2

    tell_values(session, [0.5])
    expect(tile(page, "Best value")).to_have_text("0.5")
    expect(button(page, "Refresh")).to_be_visible()
    assert sum("/trials" in url for url in calls) == 2
    button(page, "Refresh").click()
    expect(column(page, "value").first).to_have_text("0.5")
