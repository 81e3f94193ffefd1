"""Workers at replicas of one database, while replicas and the database are killed."""

import random
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import natgrad as ng
import numpy as np
from support.checker import Fact, Findings, check
from support.postgres import PostgresCluster
from support.server_process import ServerProcess

PATIENCE_SECONDS = 120
SESSIONS = ["a", "b"]
WORKERS = 8


@dataclass
class Outcome:
    kills: Counter[str]
    results: int
    findings: dict[str, Findings]
    # Trials that were handed out, but to nobody who heard of it.
    orphans: int
    # Results that the sessions count, less those that they hold.
    miscounted: int


def fact_of(trial: ng.Trial, value: float) -> Fact:
    return Fact(trial.id, tuple(np.asarray(trial["x"]).tolist()), value)


class Load:
    def __init__(self, replicas: Sequence[ServerProcess]) -> None:
        self.addresses = [replica.address for replica in replicas]
        self.told: dict[str, list[Fact]] = {name: [] for name in SESSIONS}
        self.enough = threading.Event()

    def results(self) -> int:
        return sum(map(len, self.told.values()))

    def work(self, index: int) -> None:
        """Each session has workers at each replica. Only some of them can fail over."""
        name = SESSIONS[index % len(SESSIONS)]
        first = index // len(SESSIONS) % len(self.addresses)
        order = self.addresses[first:] + self.addresses[:first]
        address = order[0] if index < WORKERS // 2 else "ipv4:" + ",".join(order)
        with ng.connect(address, retry_timeout=PATIENCE_SECONDS) as client:
            session = client.session(name)
            while not self.enough.is_set():
                trials = session.ask(1 + index % 3, wait=False)
                results = [(trial, random.random()) for trial in trials]
                for answer, result in zip(session.tell_many(results), results, strict=True):
                    if not answer.repeated:
                        self.told[name].append(fact_of(*result))

    def await_more(self, count: int, workers: Sequence[Future[None]]) -> None:
        wanted, deadline = self.results() + count, time.monotonic() + PATIENCE_SECONDS
        while self.results() < wanted:
            for worker in workers:
                if worker.done():
                    worker.result()
            if time.monotonic() > deadline:
                raise TimeoutError("the workers have stalled")
            time.sleep(0.002)


def kill_under_load(
    database: PostgresCluster, replicas: Sequence[ServerProcess], kills: int, seed: int
) -> Outcome:
    """Each round kills one replica, all of them, the database, or everything."""
    with ng.connect(replicas[0].address) as client:
        for name in SESSIONS:
            space = {"x": ng.Vector(10)}
            client.create_session(name, space, "cma-es", seed=seed, max_evaluations=10**9)
    load, chance, counts = Load(replicas), random.Random(seed), Counter[str]()
    with ThreadPoolExecutor(WORKERS) as pool:
        workers = [pool.submit(load.work, index) for index in range(WORKERS)]
        try:
            load.await_more(200, workers)
            for turn in range(kills):
                time.sleep(chance.uniform(0, 0.02))
                one = [chance.choice(replicas)]
                kind, victims = [
                    ("one replica", one),
                    ("the database", []),
                    ("one replica", one),
                    ("all replicas", replicas),
                    ("everything", replicas),
                ][turn % 5]
                if kind in ("the database", "everything"):
                    database.kill()
                for replica in victims:
                    replica.kill()
                database.start()
                for replica in victims:
                    replica.start()
                counts[kind] += 1
                load.await_more(chance.randrange(50, 150), workers)
        finally:
            load.enough.set()
        for worker in workers:
            worker.result()

    # What is read then has come through a crash.
    database.kill()
    database.start()
    replicas[0].restart()
    outcome = Outcome(counts, load.results(), findings={}, orphans=0, miscounted=0)
    with ng.connect(replicas[0].address) as client:
        for name, told in load.told.items():
            session = client.session(name)
            trials = session.trials()
            stored = [fact_of(trial, trial.value) for trial in trials if trial.value is not None]
            outcome.findings[name] = check(told, stored)
            outcome.orphans += len(trials) - len(stored)
            outcome.miscounted += abs(session.progress.completed - len(stored))
    return outcome
