import math

import pytest
from support.raw_client import RawClient


@pytest.fixture
def server(start_server, monkeypatch):
    server = start_server(in_memory=True)
    monkeypatch.setenv("NATGRAD_SERVER", server.address)
    return server


class Sessions:
    """Makes sessions that minimize `loss` and limit `heat`, and tells them curves."""

    def __init__(self, cli, address):
        self.cli = cli
        self.raw = RawClient(address)
        self.address = address

    def create(self, name, objective="loss", **spec):
        spec = {
            "parameters": [{"name": "x", "real": {"lower": 0, "upper": 1}}],
            "objectives": [{"metric": objective}],
            "constraints": [{"metric": "heat", "upper": 10}],
            "algorithm": "random",
            "seed": 1,
        } | spec
        self.raw.CreateSession(session={"id": name, "spec": spec})

    def tell(self, name, curve=(), **result):
        trial = self.raw.Ask(session_id=name, count=1, worker="node").trials[0]
        result["measurements"] = [{"step": step, "value": value} for step, value in curve]
        self.raw.Tell(session_id=name, results=[{"trial_id": trial.id, **result}])
        return trial.id

    def fill(self, name, **spec):
        """Trial 1 is the best. The numbers of trial 3, which was stopped, look better."""
        self.create(name, **spec)
        long_curve = [(step, 1 + 1 / step) for step in range(1, 1001)]
        self.tell(name, long_curve, metrics={"loss": 1, "heat": 5})
        self.tell(name, metrics={"loss": 2, "heat": 1})
        partial = {"loss": 0.25, "heat": 0.5}
        self.tell(name, [(0, 9), (100.5, 0.25)], metrics=partial, stopped_early=True)
        self.tell(name, stopped_early=True)
        self.tell(name, [(1, math.inf), (2, math.nan)], stopped_early=True)
        self.tell(name, [(1, 7)], failure="diverged")
        retracted = self.tell(name, [(3, 8)], stopped_early=True)
        self.cli("retract", name, retracted, "--reason", "wrong mesh")

    def trials(self, name, *flags):
        return self.cli.trials("--server", self.address, *flags, session=name)

    def ids(self, name, *flags):
        return [trial["id"] for trial in self.trials(name, *flags)]


@pytest.fixture
def sessions(cli, server):
    return Sessions(cli, server.address)
