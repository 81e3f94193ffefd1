"""A session that trades mass against gain, as a program without a client library drives it."""

import grpc
import pytest

MASS = {"metric": "mass"}
GAIN = {"metric": "gain", "direction": "DIRECTION_MAXIMIZE"}
LINE = [{"name": "x", "real": {"lower": 0, "upper": 1e6}}]


def create(raw, name="s", budget=None, **spec):
    spec = {"parameters": LINE, "objectives": [MASS, GAIN], "algorithm": "random", "seed": 1} | spec
    return raw.CreateSession(session={"id": name, "spec": spec, "budget": budget})


def tell(raw, *pairs, name="s"):
    """Asks for a trial for each (mass, gain), and tells it that result."""
    trials = raw.Ask(session_id=name, count=len(pairs)).trials
    results = [
        {"trial_id": trial.id, "metrics": {"mass": mass, "gain": gain}}
        for trial, (mass, gain) in zip(trials, pairs, strict=True)
    ]
    return raw.Tell(session_id=name, results=results)


def row(x, mass, gain, **metrics):
    """An entry of an import."""
    metrics |= {"mass": mass, "gain": gain}
    return {"params": {"x": {"real": x}}, "result": {"metrics": metrics}}


def values_of(front):
    return [tuple(member.values) for member in front.members]


def ids_of(front):
    return [member.trial.id for member in front.members]


def refusal(call, *arguments, code="INVALID_ARGUMENT", **fields):
    """The message of a call that must be refused."""
    with pytest.raises(grpc.RpcError) as error:
        call(*arguments, **fields)
    assert error.value.code().name == code, error.value.details()
    return error.value.details()
