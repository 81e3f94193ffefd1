import itertools

import natgrad as ng
import numpy as np
import pytest

TOY = "x1 + 2 x2 + 3 x1 x2"


def test_a_session_without_a_model_says_so(client):
    session = client.create_session("real", {"x": ng.Real(0, 1)})
    assert session.model() is None
    with pytest.raises(ng.FailedPreconditionError, match="no learned model"):
        session.analyze()


def test_the_toy_problem_has_its_exact_geometry(client):
    toy = client.analyze(TOY, geometry=True, start_natural=[0.3, -0.2])
    assert toy.bound == -4
    assert toy.optimum == ng.Optimum(-4, {"x1": 1, "x2": -1})
    assert toy.statistics == [("x1",), ("x2",)]
    assert toy.geometry.log_partition == pytest.approx(1.4505032029)
    assert toy.geometry.gradient == pytest.approx([0.3732606092, 2.7619777921])
    assert toy.geometry.fisher @ toy.geometry.natural_gradient == pytest.approx(
        toy.geometry.gradient
    )


def test_maximizing_turns_the_flows_but_not_the_values(client):
    parts = {"geometry": True, "flows": True, "critical_points": True}
    toy = client.analyze(TOY, direction="maximize", family="saturated", **parts)
    assert toy.bound == 6
    assert toy.geometry.natural_gradient == pytest.approx([1, 2, 3])
    assert toy.flows["natural", "natural"].values[-1] == pytest.approx(6, abs=1e-4)
    assert [point.value for point in toy.critical_points if point.type == "stable"] == [6]


def test_a_flow_is_followed_on_the_family_and_from_the_start_given(client):
    settings = {"flows": True, "parameterization": "expectation", "start_expectation": [-0.8, 0.5]}
    trapped = client.analyze(TOY, **settings).flows
    assert set(trapped) == {("vanilla", "expectation"), ("natural", "expectation")}
    path = trapped["natural", "expectation"].expectation
    assert path[0] == pytest.approx([-0.8, 0.5])
    assert path[-1] == pytest.approx([-1, 1], abs=1e-4)
    freed = client.analyze(TOY, statistics=[("x1", "x2"), "x2"], **settings).flows
    assert freed["natural", "expectation"].values[-1] == pytest.approx(-4, abs=1e-4)


def test_facets_hold_at_every_state(client):
    facets = client.analyze("a + b + c", family="pairwise", facets=True).facets
    states = [[1, a, b, c, a * b, a * c, b * c] for a, b, c in itertools.product((-1, 1), repeat=3)]
    assert len(facets) == 16
    assert ((facets @ np.transpose(states)).min(axis=1) == 0).all()


@pytest.mark.parametrize(
    ("polynomial", "options", "field"),
    [
        ("x1 +", {}, "polynomial"),
        ("a b c d e f", {"facets": True}, "facets"),
        ("a b c d e", {"critical_points": True, "family": "pairwise"}, "critical_points"),
        ("a b c d e f g h i", {"flows": True}, "flows"),
        (TOY, {"flows": True, "start_expectation": [0.5]}, "start"),
        (TOY, {"flows": True, "start_expectation": [float("nan"), 0]}, "start.expectation[0]"),
        (
            TOY,
            {"flows": True, "family": "pairwise", "start_expectation": [0.9, 0.9, -0.9]},
            "start.expectation",
        ),
        (TOY, {"flows": True, "statistics": ["x3"]}, "family.statistics[0]"),
        (TOY, {"flows": True, "duration": 0}, "duration"),
        (TOY, {"family": "pairwise"}, "family"),
        (TOY, {"flow": True}, "flow"),
    ],
)
def test_bad_requests_name_their_field(client, polynomial, options, field):
    with pytest.raises(ng.InvalidArgumentError) as refusal:
        client.analyze(polynomial, **options)
    assert refusal.value.field == field
