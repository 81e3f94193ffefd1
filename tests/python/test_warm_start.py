"""An earlier study's trials shorten a new search."""

import natgrad as ng

SPACE = {
    "gain": ng.Real(1e-2, 1e2, log=True),
    "x": ng.Vector(3, lower=-5, upper=5),
    "turns": ng.Integer(1, 60),
    "core": ng.Choice(["air", "iron", "ferrite", "powder"]),
}


def loss(trial):
    x = trial["x"]
    valley = 1e3 * (x[0] - x[1]) ** 2 + (x[0] - 1) ** 2 + (x[2] + 2) ** 2
    misses = abs(trial["turns"] - 41) + (trial["core"] != "ferrite")
    return valley + (trial["gain"] - 3) ** 2 + misses


def finish(session):
    while not session.done:
        trials = session.ask(9)
        session.tell_many([(trial, loss(trial)) for trial in trials])
    return session


def test_imported_trials_set_where_the_search_begins(client):
    old = finish(client.create_session("old", SPACE, "cma-es", seed=1, max_evaluations=540))
    cold = finish(client.create_session("cold", SPACE, "cma-es", seed=2, max_evaluations=180))
    warm = client.create_session("warm", SPACE, "cma-es", seed=2, max_evaluations=180)
    warm.import_trials((trial.params, trial.value) for trial in old.trials())

    center = warm.distribution().center
    assert (center["turns"], center["core"]) == (41, "ferrite")
    assert finish(warm).best().value < min(old.best().value / 10, cold.best().value / 1000)
