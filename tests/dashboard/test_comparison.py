"""Two sessions side by side."""

import natgrad as ng
from playwright.sync_api import expect
from support.workers import PLANE

from dashboard.pages import MARKUP, button, chart, clipboard, table, tell_values

AIMS = {"mass": "minimize", "gain": "maximize"}


def cells(page, heading):
    return table(page, "Comparison").locator(f'tr[data-key="{heading}"] td')


def test_two_sessions_are_picked_in_the_list_and_their_link_can_be_shared(visit, client):
    awkward = f"a&b=c #{MARKUP}"
    first = client.create_session(awkward, PLANE)
    tell_values(first, [5, 7, 3])
    tell_values(client.create_session("plain", PLANE, rules=["x[0] <= 100"]), [4, 2])
    tell_values(client.create_session("up", PLANE, direction="maximize"), [9])
    page = visit()
    for name in (awkward, "up", "plain"):
        page.get_by_role("checkbox", name=f"Compare {name}").check()
    expect(page.get_by_role("checkbox", name="Compare up")).not_to_be_checked()
    page.get_by_role("link", name="Compare").click()
    button(page, "Copy link").click()
    link = clipboard(page)
    page.go_back()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)

    page.goto(link)
    expect(page.get_by_role("status")).to_contain_text("differ in their limits or rules")
    curves = chart(page, "Best value against evaluations")
    assert curves[awkward] == [[1, 5], [3, 3], [3, 3]]
    assert curves["plain"] == [[1, 4], [2, 2], [2, 2]]
    tell_values(first, [1])
    expect(cells(page, "Best")).to_have_text(["1", "2"])
    assert chart(page, "Best value against evaluations")[awkward][-1] == [4, 1]

    visit("#/compare?a=plain&b=up")
    expect(page.get_by_role("status")).to_contain_text("cannot be compared")
    assert "plain" not in chart(page, "Best value of up")
    for address, text in [("a=up&b=gone", "no session named “gone”"), ("a=up", "Tick two")]:
        expect(visit(f"#/compare?{address}").get_by_text(text)).to_be_visible()


def test_hypervolumes_share_an_axis_only_if_they_share_their_reference(visit, client):
    def create(name, objectives, thresholds, designs):
        space = {"x": ng.Real(0, 9)}
        session = client.create_session(
            name, space, "random", objectives=objectives, thresholds=thresholds
        )
        session.import_trials(
            ng.Result({"x": i}, metrics={"mass": mass, "gain": gain})
            for i, (mass, gain) in enumerate(designs)
        )

    create("one", AIMS, {"mass": 4, "gain": 0}, [(1, 1), (2, 3)])
    create("two", dict(reversed(AIMS.items())), {"mass": 4, "gain": 0}, [(3, 5)])
    create("wide", AIMS, {"mass": 9, "gain": 0}, [(3, 5)])
    page = visit()
    expect(table(page, "Sessions").locator("td.outcome").first).to_have_text("front of 2")

    visit("#/compare?a=one&b=two")
    expect(cells(page, "Hypervolume")).to_have_text(["7", "5"])
    expect(page.get_by_role("status")).to_be_hidden()
    curves = chart(page, "Hypervolume against evaluations")
    assert (curves["one"][-1], curves["two"][-1]) == ([2, 7], [1, 5])
    fronts = chart(page, "Both fronts")
    assert (fronts["one"], fronts["two"]) == ([[1, 1], [2, 3]], [[3, 5]])

    visit("#/compare?a=one&b=wide")
    expect(page.get_by_role("status")).to_contain_text("different reference points")
    assert chart(page, "Hypervolume of wide")["wide"][-1] == [1, 30]
    expect(cells(page, "Hypervolume")).to_have_text(["7 (not comparable)", "30 (not comparable)"])
