"""Short forms for the messages of a RawClient."""

import contextlib

import grpc
import pytest


def real(name, lower=0, upper=10, **fields):
    return {"name": name, "real": {"lower": lower, "upper": upper}} | fields


def choice(name, options, **fields):
    return {"name": name, "choice": {"options": [value_of(each) for each in options]}} | fields


def value_of(plain):
    if isinstance(plain, list):
        return {"array": {"values": plain}}
    kinds = {str: "text", bool: "boolean", int: "integer", float: "real"}
    return {kinds[type(plain)]: plain}


def at(**params):
    """A design, or the start of an imported trial."""
    return {"params": {name: value_of(plain) for name, plain in params.items()}}


def point_of(trial):
    def plain(value):
        held = getattr(value, value.WhichOneof("kind"))
        return list(held.values) if value.HasField("array") else held

    return {name: plain(value) for name, value in trial.params.items()}


def create(raw, spec, name="s", **fields):
    return raw.CreateSession(session={"id": name, "spec": {"seed": 1} | spec} | fields)


def evaluate(raw, count, result_at, name="s"):
    """Tells the result of up to `count` trials, one after another, and returns their points."""
    points = []
    while len(points) < count and (trials := raw.Ask(session_id=name).trials):
        points.append(point_of(trials[0]))
        raw.Tell(session_id=name, results=[{"trial_id": trials[0].id} | result_at(**points[-1])])
    return points


def fork_as(raw, spec, name="new"):
    return raw.ForkSession(source_id="s", session={"id": name, "spec": {"seed": 1} | spec})


def left_out(answer):
    return [(entry.cause, entry.name, entry.count) for entry in answer.left_out]


@contextlib.contextmanager
def refused(start, code=grpc.StatusCode.INVALID_ARGUMENT):
    with pytest.raises(grpc.RpcError) as error:
        yield
    assert error.value.code() == code
    assert error.value.details().startswith(start), error.value.details()
