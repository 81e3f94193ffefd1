"""Nothing acknowledged is lost, nothing counts twice, and runs can be replayed."""

import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import natgrad as ng
import numpy as np
import pytest
from support.workers import PLANE, bowl, eventually, facts, in_parallel, work

SPACES = {
    "continuous": {"x": ng.Vector(4, lower=-5, upper=5)},
    "spins": {"x": ng.Spins(40)},
    "mixed": {"x": ng.Real(0.1, 9, log=True), "n": ng.Integer(0, 9), "c": ng.Choice([0, 1, 2])},
}


def rugged(trial):
    values = np.concatenate([np.ravel(value) for value in trial.params.values()])
    return float(np.sqrt(np.arange(1, len(values) + 1)) @ (values - 1) ** 2)


def create_all(client, prefix, **settings):
    """A session for every algorithm that the server lists, on each space that it accepts."""
    with pytest.raises(ng.InvalidArgumentError) as refusal:
        client.create_session("probe", PLANE, algorithm="?")
    algorithms = str(refusal.value).split("the algorithms are ")[1].split(", ")
    assert {"auto", "cma-es", "sngd", "random"} <= set(algorithms)
    sessions = []
    for algorithm in set(algorithms) - {"auto"}:
        for kind, space in SPACES.items():
            name = f"{prefix} {algorithm} {kind}"
            try:
                sessions.append(client.create_session(name, space, algorithm, seed=7, **settings))
            except ng.InvalidArgumentError as error:
                assert error.field.endswith("algorithm")
        assert sessions[-1].algorithm == algorithm
    return sorted(sessions, key=lambda session: session.name)


def test_twenty_kills_under_eight_workers_lose_nothing(server, client):
    session = client.create_session("s", {"x": ng.Vector(30)}, seed=1, max_evaluations=10**6)
    acknowledged = []

    def evaluate(client, index):
        session = client.session("s")
        while not session.done:
            trials = session.ask(1 + index % 3, wait=False)
            # Unrepeatable, so a trial that went out twice would end in a conflict.
            results = [(trial, bowl(trial) + random.random()) for trial in trials]
            answers = session.tell_many(results)
            assert not any(answer.repeated for answer in answers)
            acknowledged.extend((trial.id, trial["x"].tolist(), value) for trial, value in results)

    moments = random.Random(1)
    with ThreadPoolExecutor(1) as pool:
        workers = pool.submit(in_parallel, server.address, 8, evaluate)
        try:
            eventually(lambda: session.progress.completed > 100)
            for _ in range(20):
                enough = len(acknowledged) + moments.randrange(20, 80)
                eventually(lambda enough=enough: len(acknowledged) >= enough or workers.done())
                time.sleep(moments.uniform(0, 0.02))
                server.restart()
        finally:
            session.pause()
            budget = len(session.trials()) + 101
            session.set_budget(budget)
            session.resume()
        workers.result()

    server.restart()
    stored = [(trial.id, trial["x"].tolist(), trial.value) for trial in session.trials()]
    assert stored == sorted(acknowledged)
    assert [id for id, _, _ in stored] == list(range(1, budget + 1))
    progress = session.progress
    assert (progress.evaluations, progress.completed, progress.running) == (budget, budget, 0)
    assert session.best().value == min(value for _, _, value in stored)


@pytest.mark.parametrize("schedule", ["asynchronous", "generational"])
def test_restarts_change_no_trial_of_any_algorithm(server, client, schedule):
    steps, batch = 60, 5
    chance = random.Random(2)
    signals = [signal.SIGKILL, signal.SIGTERM] * 4
    restarts = dict(zip(chance.sample(range(2 * steps), len(signals)), signals, strict=True))

    def run(prefix, restarts):
        sessions = create_all(client, prefix, schedule=schedule, max_evaluations=steps * batch)
        for step in range(steps):
            held = [session.ask(batch) for session in sessions]
            if 2 * step in restarts:
                server.restart(restarts[2 * step])
            for session, trials in zip(sessions, held, strict=True):
                session.tell_many((t, rugged(t) if t.id % 17 else np.nan) for t in trials)
            if 2 * step + 1 in restarts:
                server.restart(restarts[2 * step + 1])
        assert all(session.distribution().updates for session in sessions if "cma" in session.name)
        return {session.name.removeprefix(prefix): facts(session.trials()) for session in sessions}

    uninterrupted = run("a", {})
    assert not {name: len(trials) for name, trials in uninterrupted.items() if len(trials) < steps}
    assert run("b", restarts) == uninterrupted


def test_generational_trials_do_not_depend_on_the_workers(server, client):
    settings = {"schedule": "generational", "max_evaluations": 230}
    alone = create_all(client, "a", **settings)
    shared = create_all(client, "b", **settings)
    for session in alone:
        work(session, rugged, batch=7)

    def evaluate(client, index):
        for session in shared:
            work(client.session(session.name), rugged, batch=1 + index % 3)

    in_parallel(server.address, 8, evaluate)
    for one, eight in zip(alone, shared, strict=True):
        assert facts(eight.trials()) == facts(one.trials()), one.name
    assert len({trial.worker for session in shared for trial in session.trials()}) == 8


def test_options_seed_and_pause_survive_a_restart(server, client, raw):
    session = client.create_session("s", PLANE, "cma-es", options={"population": 13}, target=-1)
    session.pause()
    before = raw.GetSession(session_id="s")
    server.restart()
    assert raw.GetSession(session_id="s") == before
    assert session.distribution().population == 13


@pytest.mark.parametrize("restart", [None, signal.SIGKILL, signal.SIGTERM])
def test_a_repeated_request_gets_its_first_answer(server, client, raw, restart):
    session = client.create_session("s", PLANE, max_evaluations=50)
    imported = {"params": {"x": {"array": {"values": [1, 2]}}}, "result": {"value": 1}}
    calls = [
        (raw.Ask, {"count": 3, "worker": "w"}),
        (raw.Tell, {"results": [{"trial_id": 1, "value": 5}]}),
        (raw.TellAndAsk, {"results": [{"trial_id": 2, "value": 6}], "count": 2}),
        (raw.ImportTrials, {"trials": [imported]}),
        (raw.ReleaseLeases, {"worker": "w"}),
        (raw.Ask, {"count": 1, "worker": "w"}),
    ]

    def send_all():
        answers = []
        for index, (call, fields) in enumerate(calls):
            answer = call(session_id="s", request_id=f"request {index}", **fields)
            answers.append(
                (
                    [(t.id, t.attempt, t.params["x"]) for t in getattr(answer, "trials", [])],
                    list(getattr(answer, "acknowledgements", [])),
                    list(getattr(answer, "trial_ids", [])),
                )
            )
        raw.UpdateSession(session={"id": "s", "budget": {"max_evaluations": 60}}, request_id="up")
        return answers

    first = send_all()
    session.set_budget(70)
    before = facts(session.trials())
    assert len(before) == 6
    if restart:
        server.restart(restart)
    assert send_all() == first
    assert facts(session.trials()) == before
    assert session.budget.max_evaluations == 70


def test_a_deleted_session_stays_deleted(server, client):
    session = client.create_session("s", PLANE, max_evaluations=5)
    work(session)
    session.delete()
    server.restart()
    assert client.sessions() == []
    assert client.create_session("s", {"y": ng.Real(0, 1)}).trials() == []


def test_shutdown_under_load_keeps_what_it_acknowledged(server, client):
    session = client.create_session("s", {"x": ng.Vector(30)}, max_evaluations=600)
    exits = []

    def stop_midway():
        eventually(lambda: session.progress.completed >= 100)
        exits.append(server.stop())
        server.start()

    stopper = threading.Thread(target=stop_midway)
    stopper.start()
    told = in_parallel(server.address, 4, lambda client, _: work(client.session("s")))
    stopper.join()
    assert exits == [0]
    stored = [(trial.id, trial.value) for trial in session.trials()]
    assert stored == sorted(result for results in told for result in results)
    assert len(stored) == 600
