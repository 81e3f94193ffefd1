"""A result reaches its own trial or none, through outages, restores and new sessions."""

import asyncio
import pickle
import shutil
import subprocess
import sys
import threading

import natgrad as ng
import pytest
from natgrad._transport.connection import Outage
from support.workers import PLANE, bowl, eventually

KILLS_THE_SERVER_IN_TRIAL_3 = """
import os, sys, natgrad as ng
def f(trial):
    if trial.id == 3:
        os.kill(int(sys.argv[2]), 9)
    return float(((trial["x"] - 1) ** 2).sum())
ng.connect(sys.argv[1]).session("s").optimize(f)
"""


@pytest.fixture
def session(client):
    return client.create_session("s", PLANE, max_evaluations=6)


def evaluated_by(session):
    called = []
    session.optimize(lambda trial: called.append(trial.id) or bowl(trial))
    assert [trial.value for trial in session.trials()] == list(map(bowl, session.trials()))
    return called


def test_optimize_outlasts_an_outage_of_any_length(server, session, monkeypatch, caplog):
    monkeypatch.setattr(Outage, "remaining", lambda self: 0)  # As if two minutes had passed.
    called = []

    def restart():
        eventually(lambda: "goes on trying" in caplog.text)
        monkeypatch.setattr(Outage, "remaining", lambda self: 30)
        server.start()

    def f(trial):
        called.append(trial.id)
        if trial.id == 3:
            server.kill()
            threading.Thread(target=restart).start()
        return bowl(trial)

    with ng.connect(server.address) as patient:
        assert patient.session("s").optimize(f).nfev == 6
    assert called == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("caller", ["optimize", "asyncio", "tell"])
def test_a_client_that_gives_up_leaves_its_results_to_the_next(
    server, session, working_directory, caplog, caller
):
    def f(trial):
        if trial.id == 3:
            server.kill()
        return bowl(trial)

    async def optimize_async():
        async with ng.connect_async(server.address, retry_timeout=0.2) as hasty:
            await (await hasty.session("s")).optimize(f)

    with ng.connect(server.address, retry_timeout=0.2) as hasty, pytest.raises(ng.UnavailableError):
        handle = hasty.session("s")
        if caller == "optimize":
            handle.optimize(f)
        elif caller == "asyncio":
            asyncio.run(optimize_async())
        else:
            for trial in handle.ask(3):
                handle.tell(trial, f(trial))
    [folder] = working_directory.glob("natgrad-unsent/*")
    assert str(folder) in caplog.text
    assert not any(path.stat().st_mode & 0o077 for path in working_directory.rglob("*"))
    server.start()
    assert evaluated_by(session) == [4, 5, 6]
    assert list(working_directory.iterdir()) == []


def test_a_result_outlasts_a_kill_during_an_outage(server, session, working_directory):
    command = [sys.executable, "-c", KILLS_THE_SERVER_IN_TRIAL_3, server.address, str(server.pid)]
    with subprocess.Popen(command) as program:
        try:
            eventually(lambda: list(working_directory.rglob("3-*.binpb")))
        finally:
            program.kill()
    server.restart()
    assert evaluated_by(session) == [4, 5, 6]


def test_an_old_handle_changes_nothing_in_a_new_session_of_its_name(other_client, session):
    [old_trial] = session.ask()
    other_client.session("s").delete()
    new = other_client.create_session("s", PLANE)
    [new_trial] = new.ask()
    for call in (
        lambda: session.tell(new_trial.id, 1),
        lambda: session.tell_and_ask([]),
        lambda: session.import_trials([(old_trial, 1)]),
        lambda: session.optimize(bowl),
        lambda: new.tell(pickle.loads(pickle.dumps(old_trial)), 1),
        session.ask,
        session.best,
        session.pause,
        session.release_leases,
    ):
        with pytest.raises(ng.NotFoundError):
            call()
    session.delete()
    assert [trial.state for trial in new.trials()] == ["running"]


@pytest.fixture
def put_back(server, session, tmp_path):
    """Puts the data folder back to when `session` had no trial."""
    server.stop()
    shutil.copytree(server.data, tmp_path / "copy")
    server.start()

    def put_back():
        server.kill()
        shutil.rmtree(server.data)
        shutil.copytree(tmp_path / "copy", server.data)
        server.start()

    return put_back


def test_a_pickled_trial_is_not_told_to_another_point_of_its_id(other_client, session, put_back):
    pickled = pickle.dumps(session.ask()[0])
    put_back()
    session.import_trials([({"x": [0, 0]}, 2)])
    with pytest.raises(ng.NotFoundError) as refusal:
        other_client.session("s").tell(pickle.loads(pickled), 1)
    assert refusal.value.field == "results[0].ticket"


@pytest.mark.parametrize("id_is_taken", [False, True])
def test_optimize_imports_a_result_whose_trial_a_restore_has_lost(session, put_back, id_is_taken):
    points = []

    def f(trial):
        value = bowl(trial)
        points.append(list(trial["x"]))
        trial["x"][:] = 0
        if len(points) == 2:
            put_back()
            if id_is_taken:
                session.import_trials([({"x": [1, 2]}, 1), ({"x": [1, 3]}, 4)])
        return value

    assert session.optimize(f).nfev == 6
    trials = session.trials()
    assert [trial.value for trial in trials] == list(map(bowl, trials))
    assert points[1] in [list(trial["x"]) for trial in trials if trial.imported]
