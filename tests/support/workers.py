"""Workers, and problems for them."""

import time
from concurrent.futures import ThreadPoolExecutor

import natgrad as ng
import numpy as np

PLANE = {"x": ng.Vector(2, lower=-5, upper=5)}


def bowl(trial):
    return float(np.sum((trial["x"] - 1) ** 2))


def work(session, objective=bowl, batch=1):
    """Evaluates until the session is done, and returns the (id, value) that were acknowledged."""
    told = []
    while not session.done:
        trials = session.ask(batch, wait=False)
        results = [(trial, objective(trial)) for trial in trials]
        session.tell_many(results)
        told += [(trial.id, value) for trial, value in results]
        if not trials:
            time.sleep(0.002)
    return told


def in_parallel(address, count, job):
    """Runs job(client, index) on `count` clients at once, and returns what each returned."""
    clients = [ng.connect(address, retry_timeout=30) for _ in range(count)]
    with ThreadPoolExecutor(count) as pool:
        try:
            return list(pool.map(job, clients, range(count)))
        finally:
            for client in clients:
                client.close()  # Ends the other jobs if one has failed.


def facts(trials):
    """What must be the same in a replay."""
    return [
        (t.id, t.state, t.seed, t.value, {k: np.asarray(v).tolist() for k, v in t.params.items()})
        for t in trials
    ]


def eventually(condition):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value
