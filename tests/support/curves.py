"""Trials with measurements, through the bare API."""

from support.raw_client import RawClient

LINE = [{"name": "x", "real": {"lower": -1, "upper": 1}}]
STEPS = 20


def measured(pairs):
    return [{"step": step, "value": value} for step, value in pairs]


def settling(level, steps=STEPS):
    """A curve that falls towards `level`. Two such curves never cross."""
    return [(step, level + 1 / step) for step in range(1, steps + 1)]


class Lab:
    """Makes calls on one session."""

    def __init__(self, address, name="s"):
        self.raw = RawClient(address)
        self.name = name

    def call(self, method, **fields):
        return getattr(self.raw, method)(session_id=self.name, **fields)

    def create(self, **spec):
        spec = {"parameters": LINE, "seed": 1, "algorithm": "random"} | spec
        return self.raw.CreateSession(session={"id": self.name, "spec": spec})

    def ask(self, **fields):
        (trial,) = self.call("Ask", **{"renews": True} | fields).trials
        return trial

    def report(self, trial, pairs):
        fields = {"trial_id": trial.id, "attempt": trial.attempt, "ticket": trial.ticket}
        return self.call("ReportMeasurements", measurements=measured(pairs), **fields)

    def tell(self, trial, **result):
        result = {"trial_id": trial.id, "attempt": trial.attempt} | result
        return self.call("Tell", results=[result]).acknowledgements[0]

    def run_in_full(self, level, sign=1, **result):
        trial = self.ask()
        curve = [(step, sign * value) for step, value in settling(level)]
        self.report(trial, curve[:1])
        result |= {"value": curve[-1][1], "measurements": measured(curve)}
        self.tell(trial, stopped_early=False, **result)
        return trial

    def teach(self, sign=1, **result):
        """Runs enough trials for a curve at the level 100 to be hopeless. The first is the best."""
        return [self.run_in_full(level, sign, **result) for level in (1, 5, 3, 8, 2, 7, 4, 6)]

    def report_losing(self, trial, sign=1):
        return self.report(trial, [(step, sign * value) for step, value in settling(100, 15)])

    def trial(self, trial_id):
        return self.call("GetTrial", trial_id=trial_id)

    def progress(self):
        return self.call("GetSession").progress

    def curve(self, trial_id, **fields):
        (curve,) = self.call("GetCurves", trial_ids=[trial_id], **fields).curves
        return list(zip(curve.steps, curve.values, strict=True))
