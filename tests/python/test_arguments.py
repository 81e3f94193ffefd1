"""What the client makes of its arguments."""

import re
from decimal import Decimal

import natgrad as ng
import numpy as np
import pandas
import pytest
from natgrad import _values
from natgrad.v1 import space_pb2
from support.workers import PLANE

HALF_MASKED = np.ma.array([1, 0], mask=[False, True])


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (ng.Real(1, 2, True, 0.5), {"real": {"lower": 1, "upper": 2, "log": True, "step": 0.5}}),
        (ng.Real(values=(3, 1)), {"real": {"lower": 1, "upper": 3, "values": [3, 1]}}),
        (ng.Ordinal(range(2)), {"ordinal": {"options": [{"integer": 0}, {"integer": 1}]}}),
        (ng.Vector(n=2, upper=np.array(3)), {"vector": {"size": 2, "upper": [3]}}),
        (ng.Sphere(3), {"sphere": {"size": 3}}),
        (ng.Torus(2), {"torus": {"size": 2}}),
        (ng.Rotation(3), {"rotation": {"size": 3}}),
        (ng.RigidMotion(3), {"rigid_motion": {"size": 3}}),
        (ng.FixedRank(5, 4, 2), {"fixed_rank": {"rows": 5, "columns": 4, "rank": 2}}),
        (ng.Stiefel(5, 2), {"stiefel": {"rows": 5, "columns": 2}}),
        (ng.Grassmann(n=5, p=2), {"grassmann": {"rows": 5, "columns": 2}}),
        (
            ng.Spd(2, initial=np.eye(2)),
            {"spd": {"size": 2}, "initial": {"array": {"values": [1, 0, 0, 1], "shape": [2, 2]}}},
        ),
    ],
)
def test_kinds_on_the_wire(scripted, scripted_client, kind, fields):
    scripted_client.create_session("s", {"p": kind})
    [request] = scripted.requests("CreateSession")
    assert list(request.session.spec.parameters) == [space_pb2.Parameter(name="p", **fields)]


def test_a_matrix_travels_row_after_row():
    matrix = np.arange(6.0).reshape(3, 2).T
    message = _values.encode("m", matrix)
    assert list(message.array.values) == [0, 2, 4, 1, 3, 5]
    assert np.array_equal(_values.decode(message), matrix)


def test_bits_count_from_the_least_significant():
    message = space_pb2.Value(spins={"data": b"\x03\x02", "size": 10})
    assert _values.decode(message).tolist() == [1, 1, -1, -1, -1, -1, -1, -1, -1, 1]


@pytest.mark.parametrize("two", [2, np.int8(2), np.array(2.0), np.array([2.0]), Decimal(2)])
def test_any_kind_of_number_is_a_value(scripted, scripted_client, two):
    scripted_client.session("s").tell_many([(np.int64(1), two)])
    assert scripted.requests("Tell")[0].results[0].value == 2


@pytest.mark.parametrize(
    ("reason", "stored"), [(b"caf\xe9", "caf\ufffd"), ("file \udce9", "file ?"), ("", "")]
)
def test_any_text_is_a_reason(scripted, scripted_client, reason, stored):
    scripted_client.session("s").tell_many([ng.Result(1, failure=reason)])
    [result] = scripted.requests("Tell")[0].results
    assert result.HasField("failure") and result.failure == stored


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"name": 3}, "name"),
        ({"space": [ng.Real(0, 1)]}, "space"),
        ({"space": {"r1": (0, 1)}}, "space['r1']"),
        ({"space": {"r1": ng.Real("1k", 2)}}, "space['r1'].lower"),
        ({"space": {"r1": ng.Real(1)}}, "space['r1'].upper"),
        ({"space": {"r1": ng.Real(1, 2, 0.1)}}, "space['r1'].log"),
        ({"space": {"r1": ng.Real(1, 2, values=[])}}, "space['r1'].values"),
        ({"space": {"c": ng.Choice("abc")}}, "space['c'].options"),
        ({"space": {"c": ng.Choice({"a", "b"})}}, "space['c'].options"),
        ({"space": {"c": ng.Choice([1, (2, 3)])}}, "space['c'].options[1]"),
        ({"space": {"x": ng.Vector(2.5)}}, "space['x'].n"),
        ({"space": {"x": ng.Vector(2**40)}}, "space['x'].n"),
        ({"space": {"x": ng.Vector(2, lower=[0, None])}}, "space['x'].lower"),
        ({"space": {"x": ng.Vector(2, initial=[1j, 0])}}, "space['x'].initial"),
        ({"space": {"r1": ng.Real(np.ma.masked, 2)}}, "space['r1'].lower"),
        ({"space": {"r1": ng.Real(-1, 2, initial=np.ma.masked)}}, "space['r1'].initial"),
        ({"space": {"r1": ng.Real(1, 2, log=pandas.NA)}}, "space['r1'].log"),
        ({"space": {"c": ng.Choice([1, np.ma.masked])}}, "space['c'].options[1]"),
        ({"space": {"x": ng.Vector(2, upper=HALF_MASKED)}}, "space['x'].upper"),
        ({"space": {"x": ng.Spd(2, initial=[HALF_MASKED, [0, 1]])}}, "space['x'].initial"),
        ({"constraints": {"gain": (np.ma.masked, 3)}}, "constraints['gain']"),
        ({"target": pandas.NA}, "target"),
        ({"seed": -1}, "seed"),
        ({"direction": "up"}, "direction"),
        ({"noisy": "no"}, "noisy"),
        ({"constraints": {"gain": 3}}, "constraints['gain']"),
        ({"options": {"population": object()}}, "options['population']"),
        ({"lease_duration": float("nan")}, "lease_duration"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_sent(scripted, scripted_client, arguments, field):
    with pytest.raises(ng.InvalidArgumentError, match=re.escape(field)) as refusal:
        scripted_client.create_session(**{"name": "s", "space": PLANE} | arguments)
    assert (refusal.value.field, scripted.calls) == (field, [])


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (lambda session: session.ask(-1), "count"),
        (lambda session: session.tell(1, "0.5"), "value"),
        (lambda session: session.tell(1, np.ones(2)), "value"),
        (lambda session: session.tell(1, np.complex128(1j)), "value"),
        (lambda session: session.tell([1, 2], 1), "trial"),
        (lambda session: session.tell(1, 1, constraints={"a": 1}), "constraints"),
        (lambda session: session.tell(1, 1, metrics={"gain": "high"}), "metrics['gain']"),
        (lambda session: session.tell_many([(1, 1), 2]), "results[1]"),
        (
            lambda session: session.import_trials([({"x": HALF_MASKED}, 1)]),
            "results[0].params['x']",
        ),
    ],
)
def test_a_bad_result_is_named(scripted_client, call, field):
    with pytest.raises(ng.InvalidArgumentError) as refusal:
        call(scripted_client.session("s"))
    assert refusal.value.field == field


def test_a_refusal_by_the_server_names_the_parameter(client):
    for bad in (ng.Real(2, 1), ng.Choice([1, 1]), ng.Bits(2, initial="on")):
        with pytest.raises(ng.InvalidArgumentError, match="r2") as refusal:
            client.create_session("s", {"r1": ng.Real(1, 2), "r2": bad})
        assert refusal.value.field.startswith("session.spec.parameters[1].")


def test_a_trial_is_told_only_to_its_own_session(client):
    first, second = (client.create_session(name, PLANE) for name in "ab")
    [trial], _ = first.ask(), second.ask()
    with pytest.raises(ng.InvalidArgumentError, match="'a'"):
        second.tell(trial, 1)
    with pytest.raises(ng.NotFoundError, match=r"'y'.*\['x'\]"):
        trial["y"]
