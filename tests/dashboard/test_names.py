"""Long names that are nearly the same are told apart."""

import random

import natgrad as ng
from playwright.sync_api import expect

from dashboard.pages import button, chart, column, table

CORNERS = ["slow", "fast"]


def long_name(kind, corner):
    return f"{kind}_of_the_amplifier_in_the_{corner}_corner_at_room_temperature"


def test_parameters_objectives_and_workers_that_differ_in_their_middles(visit, server, client):
    light, heavy = (long_name("gain", corner) for corner in CORNERS)
    space = {long_name("width", corner): ng.Real(0, 1) for corner in CORNERS}
    client.create_session("amp", space, "random", objectives={light: "minimize", heavy: "maximize"})
    for corner, gain in zip(CORNERS, [9, 2], strict=True):
        with ng.connect(server.address, worker=long_name("node", corner)) as worker:
            session = worker.session("amp")
            session.tell(session.ask()[0], metrics={light: 1, heavy: gain})
    page = visit("#/sessions/amp")
    expect(column(page, f"metrics.{heavy}")).to_have_text(["2", "9"])

    headings = table(page).get_by_role("button").filter(has_text="…")
    expect(headings).to_contain_text(CORNERS * 2)
    expect(column(page, "worker")).to_contain_text(CORNERS[::-1])
    lanes = chart(page, "Timeline of workers")["y_labels"]
    assert ["fast" in lanes[0], "slow" in lanes[1]] == [True, True]

    # The second objective is maximized, so its greatest value comes first.
    button(table(page), headings.nth(1).inner_text()).click()
    expect(column(page, "id")).to_have_text(["1", "2"])


def test_no_two_names_have_the_same_short_form(visit):
    draw = random.Random(1)
    names = {"a" * count for count in range(30, 34)}
    for _ in range(200):
        letters = list("the_same_words_" * 4)
        for _ in range(draw.randint(1, 3)):
            letters[draw.randrange(len(letters))] = draw.choice(["x", "", "12", "…", "😀"])
        names.add("".join(letters))
    forms_by_length = visit().evaluate(
        """async names => {
          const {learnNames, shortName} = await import("./assets/common/names.js");
          learnNames(names);
          return [6, 12, 32].map(length => names.map(name => shortName(name, length)));
        }""",
        sorted(names),
    )
    for length, forms in zip([6, 12, 32], forms_by_length, strict=True):
        assert len(set(forms)) == len(names)
        assert sorted(map(len, forms))[len(forms) // 2] <= max(length, 16)
