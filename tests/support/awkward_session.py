"""A session with everything that is hard to write to a file and to read back."""

import io
import json
import math

import natgrad as ng
import numpy as np

OPTIONS = [1, "1", 2.0, True, "true", None, "null", "", " a ", "=b", "'c", 'd,";\r\ne', "<é>\u2028"]
CONTINUOUS = {
    "real": ng.Real(1e-9, 1e20, log=True),
    "=v, w": ng.Vector(2),
    "sphere": ng.Sphere(3),
    "torus": ng.Torus(2),
    "rotation": ng.Rotation(3),
    "motion": ng.RigidMotion(2),
    "spd": ng.Spd(2),
    "rank": ng.FixedRank(3, 2, 1),
    "stiefel": ng.Stiefel(3, 2),
    "grassmann": ng.Grassmann(3, 1),
}
SPACE = CONTINUOUS | {
    "seed": ng.Integer(-5, 2**52),
    "choice": ng.Choice(OPTIONS),
    "ordinal": ng.Ordinal(["low", -3, -math.inf, 2**60 + 1]),
    "spins": ng.Spins(9),
    "bits": ng.Bits(1),
}
METRICS = {"nan": math.nan, "-low ": -math.inf, "a": 5e-324, "a b": 1e21, "<a>": -0.0, "é": 1e-7}
REASONS = ['=cmd|"x"\r\nsecond;\tline ', "", "'", "NA", "</script>\x1b[0m\x7f\u202e😀"]


def create(client: ng.Client, name: str) -> ng.Session:
    return client.create_session(name, SPACE, "random", seed=1, noisy=True)


def fill(session: ng.Session) -> None:
    """Leaves the last trial running."""
    trials = session.ask(100)
    assert len({repr(trial["choice"]) for trial in trials}) == len(OPTIONS)
    session.tell_many(
        ng.Result(
            trial,
            residuals=[trial["real"] / 7, -0.1, trial.id],
            constraints=[trial["=v, w"][0], -1.0],
            metrics=METRICS if trial.id % 2 else {},
            gradient={name: np.divide(trial[name], 3) for name in CONTINUOUS}
            if trial.id % 3
            else None,
        )
        for trial in trials[:93]
    )
    for trial, reason in zip(trials[93:], REASONS, strict=False):
        session.fail(trial, reason)
    session.tell(trials[98], math.nan)
    session.import_trials([ng.Result(trials[0].params, 2.5, [0, 1])], origin="=batch, 1")


def results(session: ng.Session) -> list[str]:
    """What an import keeps of each result. As text, in which 1 is not true and NaN equals NaN."""
    lost = {"id", "worker", "attempt", "seed", "imported", "start_time", "end_time"}
    file = io.BytesIO()
    session.export(file, format="jsonl", filter="state != running")
    records = [json.loads(line) for line in file.getvalue().splitlines()]
    assert len(records) == 100
    return [repr([item for item in record.items() if item[0] not in lost]) for record in records]
