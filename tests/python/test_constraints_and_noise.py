"""Constraints and noise as a user of the client meets them."""

import natgrad as ng
import numpy as np
import pytest

BOX = {"x": ng.Vector(4, lower=-5, upper=5)}


def distance(trial):
    return float(((trial["x"] - 2) ** 2).sum())


def search(session, measure):
    while not session.done:
        session.tell_many([ng.Result(trial, *measure(trial)) for trial in session.ask(8)])


def test_the_best_is_feasible_and_at_the_constraints(client):
    session = client.create_session("s", BOX, "cma-es", seed=1, max_evaluations=800)
    search(session, lambda trial: (distance(trial), [1e6 * trial["x"][0], trial["x"][1] - 1]))
    best = session.best()
    assert best.feasible
    assert best.value == pytest.approx(5, abs=1e-6)
    assert any(trial.value < best.value for trial in session.trials())


def test_a_noisy_best_is_an_estimate_and_beats_the_luckiest_draw(client):
    noise = np.random.default_rng(1)
    recommended, luckiest = [], []
    for seed in range(3):
        session = client.create_session(
            f"s{seed}", BOX, "cma-es", seed=seed, noisy=True, max_evaluations=1000
        )
        search(session, lambda trial: (distance(trial) + noise.normal(),))
        best, trials = session.best(), session.trials()
        draws = [trial.value for trial in trials if (trial["x"] == best["x"]).all()]
        assert len(draws) >= 4
        assert best.value == pytest.approx(np.mean(draws))
        recommended.append(distance(best))
        luckiest.append(distance(min(trials, key=lambda trial: trial.value)))
    assert np.mean(recommended) < np.mean(luckiest)


def test_minimize_gives_the_nearest_apart_from_its_result(server, capsys):
    space = {"x": ng.Real(2, 5, initial=2)}
    settings = {"server": server.address, "max_evaluations": 5, "progress": True}
    result = ng.minimize(lambda t: t["x"], space, constraints={"value": (None, 1.5)}, **settings)
    assert (result.x, result.fun, result.trial, result.success) == (None, None, None, False)
    assert result.nearest.params == {"x": 2}
    assert result.limits == [ng.Limit("metric", "value", True, 1.5, 2, 0.5)]
    for text in (result.message, capsys.readouterr().err):
        assert "nearest is trial 1: value <= 1.5 is missed by 0.5" in text

    result = ng.minimize(lambda t: t["x"], space, **settings)
    assert (result.x, result.nearest) == ({"x": 2}, None)
    assert "limits: x >= 2 holds at 2" in repr(result)
