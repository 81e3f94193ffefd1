"""A noisy session stops, and ranks its points, on what repeated results confirm."""

import itertools
import json
import re
import time

import natgrad as ng
import numpy as np
import pytest

SPACES = {
    "reals": {"x": ng.Vector(3, lower=-5, upper=5)},
    "bits": {"x": ng.Bits(12)},
    "integers": {"x": ng.Integer(-20, 20), "y": ng.Integer(-20, 20)},
    "mixed": {"x": ng.Real(-5, 5), "y": ng.Choice([0, 1, 4])},
}


def bowl(trial):
    return sum(float(np.sum((np.asarray(value) - 1) ** 2)) for value in trial.params.values())


def search(session, measure, together=4):
    while not session.done:
        session.tell_many([ng.Result(trial, *measure(trial)) for trial in session.ask(together)])


def progress(raw):
    return raw.GetSession(session_id="s").progress


def draws_at(session, point):
    def is_there(trial):
        return all(np.array_equal(trial[name], point[name]) for name in point.params)

    return [trial for trial in session.trials() if is_there(trial)]


@pytest.mark.parametrize("space", SPACES)
def test_a_lucky_draw_is_repeated_at_once_and_does_not_stop_the_session(client, space):
    session = client.create_session("s", SPACES[space], noisy=True, seed=1, target=0)
    for value in (5, 6, 7):
        session.tell(session.ask(1)[0], value)
    lucky = session.ask(1)[0]
    session.tell(lucky, -1)
    assert not session.done
    repeat = session.ask(1)[0]
    assert repeat.id in [trial.id for trial in draws_at(session, lucky)]
    session.tell(repeat, 8)
    assert not session.done


@pytest.mark.parametrize("direction", ["minimize", "maximize"])
@pytest.mark.parametrize("space", SPACES)
def test_a_target_that_is_truly_met_stops_the_session(client, raw, space, direction):
    noise = np.random.default_rng(1)
    sign = 1 if direction == "minimize" else -1
    settings = {"direction": direction, "target": 2.5 * sign, "max_evaluations": 600}
    session = client.create_session("s", SPACES[space], noisy=True, seed=1, **settings)
    search(session, lambda trial: (sign * bowl(trial) + 0.5 * noise.normal(),))
    assert session.stop_reason == "target"
    assert bowl(session.best()) <= 2.5
    values = [trial.value for trial in draws_at(session, session.best())]
    estimate = progress(raw).best_estimate
    assert (estimate.trial_id, estimate.results) == (session.best().id, len(values))
    assert estimate.value == pytest.approx(np.mean(values))
    assert estimate.standard_error == pytest.approx(np.std(values, ddof=1) / len(values) ** 0.5)


def test_a_function_without_noise_stops_five_results_after_it_meets_the_target(client):
    session = client.create_session("s", SPACES["reals"], noisy=True, seed=1, target=2)
    search(session, lambda trial: (bowl(trial),), together=1)
    assert session.stop_reason == "target"
    assert [trial.value <= 2 for trial in session.trials()[-7:]] == [False] + [True] * 6


def test_a_target_set_later_is_confirmed_across_a_crash(server, client, raw):
    noise = np.random.default_rng(1)
    session = client.create_session("s", SPACES["reals"], noisy=True, seed=1)
    for _ in range(10):
        session.tell_many([(each, bowl(each) + 0.01 * noise.normal()) for each in session.ask(4)])
    best = session.best()
    raw.UpdateSession(session={"id": "s", "budget": {"target": best.value + 0.5}})
    session.tell(session.ask(1)[0], best.value + 0.01)
    server.kill()
    server.start()
    for error in (-0.01, 0.005):
        assert not session.done
        session.tell(session.ask(1)[0], best.value + error)
    assert (session.stop_reason, session.best().id) == ("target", best.id)


@pytest.mark.parametrize("algorithm", ["auto", "pso", "random"])
def test_the_best_keeps_a_noisy_limit_and_its_mean_has_every_draw(client, raw, algorithm):
    noise = np.random.default_rng(1)
    session = client.create_session(
        "s", SPACES["reals"], algorithm, noisy=True, seed=1, max_evaluations=400
    )
    search(session, lambda trial: (bowl(trial), [trial["x"][0] + 0.3 * noise.normal()]))
    best = session.best()
    assert best["x"][0] < -0.3  # Feasible 84% of the time.
    draws = draws_at(session, best)
    estimate = progress(raw).best_estimate
    assert estimate.results == len(draws) >= 9
    assert estimate.feasible_results == sum(trial.feasible for trial in draws)


@pytest.mark.parametrize("space", ["reals", "bits"])
def test_a_small_budget_ends_on_a_repeated_point(client, raw, space):
    noise = np.random.default_rng(1)
    session = client.create_session("s", SPACES[space], noisy=True, seed=1, max_evaluations=12)
    search(session, lambda trial: (bowl(trial) + 20 * noise.normal(),), together=1)
    assert progress(raw).best_estimate.results >= 3


def test_a_time_limit_is_planned_for(client, raw):
    """The limit is moved to the time that has elapsed, so the test holds at any pace."""
    values = itertools.count(-1, -1)  # Each draw is the luckiest so far.
    session = client.create_session("s", SPACES["reals"], noisy=True, seed=1)
    for _ in range(40):
        trial = session.ask(1)[0]
        time.sleep(0.01)
        session.tell(trial, next(values))
    best = session.best()
    limit = int(1.1 * progress(raw).elapsed.ToNanoseconds())
    duration = {"seconds": limit // 10**9, "nanos": limit % 10**9}
    raw.UpdateSession(session={"id": "s", "budget": {"max_duration": duration}})
    assert np.array_equal(session.ask(1)[0]["x"], best["x"])


def test_the_report_ranks_points_by_their_estimates(client, raw):
    draws = {"lucky": [-10, 20, 21, 22], "good": [1, 2, 3, 4], "fair": [5, 6, 7, 8]}
    session = client.create_session("s", {"c": ng.Choice(list(draws))}, noisy=True)
    session.import_trials(
        [
            ng.Result({"c": name}, value, [int(value == 22)])
            for name, values in draws.items()
            for value in values
        ]
    )
    html = raw.GetReport(session_id="s").html
    report = json.loads(re.search(r'id="report">(.*?)</script>', html, re.DOTALL)[1])
    assert [trial["id"] for trial in report["best"]] == ["5", "9", "1"]
    shown = [(e["trialId"], e["value"], e["feasibleResults"]) for e in report["estimates"]]
    assert shown == [("5", 2.5, "4"), ("9", 6.5, "4"), ("1", 13.25, "3")]
