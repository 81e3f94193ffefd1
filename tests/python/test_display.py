"""What a notebook and the prompt show."""

import asyncio
from html.parser import HTMLParser

import natgrad as ng
import numpy as np
import pytest
from support.workers import PLANE, bowl

MARKUP = "<i>a&b"


class Page(HTMLParser):
    """An object's display, as a browser reads it."""

    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(shown._repr_html_())
        self.text = "|".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        assert "color" not in dict(attributes).get("style", ""), "the theme chooses the colours"

    def handle_data(self, data):
        self.texts.append(data)


def test_a_users_text_stays_text(client):
    def f(trial):
        if trial.id == 1:
            raise ValueError(MARKUP + "\x1b[2J")
        x = trial[MARKUP]
        return {"residuals": [x - 1, x - 2, x - 4], MARKUP + "m": x}

    space = {MARKUP: ng.Real(0, 5), "c": ng.Choice([MARKUP])}
    limits = {MARKUP + "m": (None, 2)}
    session = client.create_session(MARKUP, space, max_evaluations=20, constraints=limits, seed=1)
    result = session.optimize(f)
    shown = [result, session, session.trial(1), session.best(), session.trials()[:5]]
    for each in [*shown, session.uncertainty(), session.distribution()]:
        page = Page(each)
        assert MARKUP in page.text and "i" not in page.tags and "\x1b" not in page.text
    assert f"{MARKUP}m <= 2 holds at" in Page(session).text
    assert "evaluations|20 of 20|failed|1" in Page(session).text
    assert "evaluations|20" in Page(session.progress).text


def test_a_metric_may_be_named_residuals(client):
    session = client.create_session("s", PLANE, max_evaluations=1)
    result = session.optimize(lambda trial: {"value": 1, "residuals": 0.25})
    assert "residuals|0.25" in Page(result.trial).text


def test_an_infeasible_point_is_marked(client):
    session = client.create_session(
        "s", PLANE, max_evaluations=3, constraints={"value": (None, -1)}
    )
    result = session.optimize(bowl)
    for each in (result, session, result.nearest, session.trials()):
        assert "infeasible" in Page(each).text
    assert "feasible=False" in repr(result.nearest) and "infeasible" in repr(session.trials())


@pytest.mark.parametrize(
    "space",
    [{"x": ng.Vector(100_000, 0, 1)}, {f"p{i}": ng.Real(0, 1) for i in range(10_000)}],
    ids=["variables", "parameters"],
)
def test_the_size_is_bounded(client, space):
    session = client.create_session("s", space, max_evaluations=2)
    result = session.optimize(lambda trial: {"value": 1} | {f"m{i}": i for i in range(200)})
    trials = session.trials()
    trials *= 5000
    for each in (result, session, result.trial, trials, session.distribution(), session.overview()):
        assert len(each._repr_html_()) < 30_000 and len(repr(each)) < 30_000
    assert "10,000 trials" in repr(trials)


def test_trials_are_still_a_list(client):
    session = client.create_session("s", PLANE)
    trials = session.ask(3)
    assert repr(trials).splitlines()[0].split() == ["id", "state", "value", "x"]
    assert isinstance(trials, list) and trials[1:] == [trials[1], trials[2]]
    assert session.trials("state = failed") == []
    trials.append(7)
    assert repr(trials).endswith(", 7]") and trials._repr_html_() is None


def test_the_uncertainty_is_a_table(client):
    times = np.arange(6.0)
    space = {"slope": ng.Real(0, 5), "unused": ng.Real(0, 1)}
    session = client.create_session("s", space, max_evaluations=30, seed=1)
    session.optimize(lambda t: {"residuals": (t["slope"] - 2) * times + [0.1, 0, 0, 0, 0, 0]})
    uncertainty = session.uncertainty()
    for text in (repr(uncertainty), Page(uncertainty).text):
        assert f"{uncertainty.standard_errors['slope']:.3g}" in text and "unidentified" in text


def test_a_session_that_cannot_be_read_says_so(server, client):
    deleted = client.create_session("s", PLANE)
    deleted.delete()
    assert "could not be read" in Page(deleted).text
    session = client.create_session("s", PLANE)
    assert "deleted" in Page(deleted).text and "none yet" in Page(session).text
    server.kill()
    assert "could not be read" in Page(session).text
    client.close()
    assert "the client is closed" in Page(session).text and "'s'" in repr(session)


def test_an_asyncio_session_shows_within_its_event_loop(server):
    async def main():
        async with ng.connect_async(server.address) as client:
            session = await client.create_session("s", PLANE, max_evaluations=3)
            await session.optimize(bowl)
            assert "3 of 3" in Page(session).text
        assert "the client is closed" in Page(session).text

    asyncio.run(main())
