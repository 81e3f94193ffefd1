import signal

import natgrad as ng
import numpy as np
import pytest

SPACE = {"frame": ng.Stiefel(6, 2), "gain": ng.Real(0.1, 100, log=True), "shift": ng.Vector(2)}
GOAL = np.linalg.qr(np.arange(12.0).reshape(6, 2) ** 2)[0]
ZEROS = {"frame": np.zeros((6, 2)), "gain": 0, "shift": [0, 0]}


def adjoint(trial, sign=1):
    errors = {
        "frame": trial["frame"] - GOAL,
        "gain": np.log(trial["gain"] / 20),
        "shift": trial["shift"] - [1, -2],
    }
    gradient = {name: sign * 2 * error for name, error in errors.items()}
    gradient["gain"] /= trial["gain"]
    return sign * sum(np.sum(error**2) for error in errors.values()), gradient


def descend(client, name, sign=1, told=True, after_tell=lambda trial: None):
    session = client.create_session(
        name,
        SPACE,
        algorithm="riemannian-gd",
        seed=1,
        direction="minimize" if sign > 0 else "maximize",
        target=sign * 1e-10,
        max_evaluations=2000,
    )
    while trials := session.ask():
        value, gradient = adjoint(trials[0], sign)
        session.tell(trials[0], value, gradient=gradient if told else None)
        after_tell(trials[0])
    assert session.stop_reason == "target"
    return [trial["frame"].tolist() for trial in session.trials()]


def test_a_told_gradient_saves_most_evaluations_in_either_direction(client):
    points = descend(client, "told")
    assert descend(client, "upward", sign=-1) == points
    assert 5 * len(points) < len(descend(client, "differences", told=False))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_descent_goes_on_exactly_after_a_restart(client, server, stop):
    def restart(trial):
        if trial.id in (2, 5):
            server.restart(stop)

    points = descend(client, "interrupted", after_tell=restart)
    assert len(points) > 6
    assert points == descend(client, "straight")


def test_a_gradient_is_stored_and_counts_once(client, server):
    session = client.create_session("once", SPACE)
    (trial,) = session.ask()
    value, gradient = adjoint(trial)
    assert not session.tell(trial, value, gradient=gradient).repeated
    server.restart()
    assert session.tell(trial, value, gradient=gradient).repeated
    np.testing.assert_equal(session.trial(trial.id).gradient, gradient)
    with pytest.raises(ng.AlreadyExistsError, match="and a gradient"):
        session.tell(trial, value, gradient=ZEROS)


def test_an_imported_gradient_gives_the_first_step(client):
    session = client.create_session("warm", {"x": ng.Vector(20)}, algorithm="riemannian-gd")
    start = np.full(20, 3.0)
    session.import_trials([ng.Result({"x": start}, start @ start, gradient={"x": 2 * start})])
    assert session.ask()[0]["x"] == pytest.approx(start - 1 / np.sqrt(20))


def test_a_failure_drops_its_gradient(client):
    session = client.create_session("failure", SPACE)
    (trial,) = session.ask()
    assert session.tell(trial, np.nan, gradient={"gain": np.nan}).state == "failed"
    assert session.trial(trial.id).gradient == {}


def test_a_wrong_gradient_is_refused_by_name(client):
    session = client.create_session("wrong", SPACE | {"lens": ng.Choice([1, 2])})
    (trial,) = session.ask()
    for gradient, message in [
        (ZEROS | {"gian": 0}, r'gradient\["gian"\]: is not a parameter'),
        ({"gain": 0, "shift": [0, 0]}, r'gradient\["frame"\]: is required'),
        (ZEROS | {"frame": np.zeros((2, 6))}, "6 by 2 matrix, but its shape is 2 by 6"),
        (ZEROS | {"shift": 0}, r'gradient\["shift"\]: must have 2 numbers, but has 1'),
        (ZEROS | {"shift": [0, np.inf]}, r'gradient\["shift"\]: must be finite'),
        (ZEROS | {"gain": [0, 0]}, r'gradient\["gain"\]: must be a number'),
        (ZEROS | {"lens": 1}, r'gradient\["lens"\]: is discrete'),
        (ZEROS | {"gain": "steep"}, r"gradient\['gain'\]: must be a number"),
        (np.zeros(15), "gradient: must be a dict"),
    ]:
        with pytest.raises(ng.InvalidArgumentError, match=message):
            session.tell(trial, 1.0, gradient=gradient)
    assert session.tell(trial, 1.0, gradient=ZEROS).state == "completed"
