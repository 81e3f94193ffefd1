"""Standard errors are right, or they are refused with the reason."""

import natgrad as ng
import numpy as np
import pytest
from support.decay import SPACE, Decay, cloud, import_fits


def uncertainty_of(client, residuals_of, points, space=SPACE):
    session = client.create_session("s", space, algorithm="random")
    import_fits(session, residuals_of, points)
    return session.uncertainty()


@pytest.mark.parametrize(("count", "digits"), [(40, 17), (40, 5), (100_000, 17)])
def test_errors_and_correlations_are_scipys(client, count, digits):
    decay = Decay(count, digits)
    found = uncertainty_of(client, decay.residuals, cloud(decay.best))
    assert found.refusal is None
    assert found.standard_errors == pytest.approx(decay.errors, rel=0.03)
    correlations = [list(row.values()) for row in found.correlations.values()]
    assert np.allclose(correlations, decay.correlations, atol=0.03)
    assert (found.degrees_of_freedom, found.unidentified) == (count - 3, [])
    assert found.residual_deviation == pytest.approx(0.02, rel=0.15)
    assert np.array_equal(found.residuals, decay.residuals(found.values))


@pytest.mark.parametrize("digits", [17, 5])
def test_a_product_and_an_idle_parameter_are_named(client, digits):
    decay = Decay(digits=digits)
    space = SPACE | {"gain": ng.Real(0.1, 4), "idle": ng.Real(0, 3)}
    points = cloud(decay.best | {"gain": 1, "idle": 1}, count=80)

    def residuals_of(point):
        return decay.residuals(point | {"size": point["size"] * point["gain"]})

    found = uncertainty_of(client, residuals_of, points, space)
    assert found.unidentified == ["size", "gain", "idle"]
    expected = {name: decay.errors[name] for name in ("rate", "offset")}
    assert found.standard_errors == pytest.approx(expected, rel=0.03)
    with pytest.raises(KeyError, match="'gain' has no standard error: the measurements cannot"):
        found.standard_errors["gain"]


def test_a_bound_and_a_choice_hold_their_variables(client):
    x = np.linspace(1, 2, 20)
    y = 2 * x - 1 + 0.01 * np.sin(50 * x)
    slope = x @ y / (x @ x)
    space = {"slope": ng.Real(0, 5), "offset": ng.Real(0, 1), "law": ng.Choice(["line", "square"])}
    points = [
        {"slope": slope + step, "offset": offset, "law": law}
        for step in (0, -0.01, 0.02, 0.1)
        for offset in (0, 0.01, 0.05)
        for law in ("line", "square")
    ]

    def residuals_of(point):
        return point["slope"] * (x if point["law"] == "line" else 9 * x * x) + point["offset"] - y

    found = uncertainty_of(client, residuals_of, points, space)
    assert (found.at_bound, found.held) == (["offset"], ["law"])
    expected = np.linalg.norm(slope * x - y) / np.sqrt(19) / np.linalg.norm(x)
    assert found.standard_errors == pytest.approx({"slope": expected}, rel=1e-3)


DECAY = Decay()
ON_A_LINE = [{name: x * t for name, x in DECAY.best.items()} for t in np.linspace(0.9, 1.1, 21)]
AWAY = cloud(DECAY.best | {"rate": 2.5}, count=60)[:45]


@pytest.mark.parametrize(
    ("residuals_of", "points", "refusal"),
    [
        (DECAY.residuals, [], "no_residuals"),
        (lambda point: DECAY.residuals(point)[:3], cloud(DECAY.best), "too_few_residuals"),
        (DECAY.residuals, cloud(DECAY.best, count=4), "too_few_results"),
        (DECAY.residuals, ON_A_LINE, "too_few_results"),
        (Decay(digits=5).residuals, cloud(DECAY.best)[:13], "too_few_results"),
        (DECAY.residuals, AWAY, "not_converged"),
    ],
)
def test_results_that_cannot_support_errors_say_so(client, residuals_of, points, refusal):
    found = uncertainty_of(client, residuals_of, points)
    assert (found.refusal, found.standard_errors, found.unidentified) == (refusal, {}, [])
    with pytest.raises(ng.FailedPreconditionError, match=found.refusal_message):
        found.standard_errors["rate"]


def test_a_space_without_reals_is_refused(client):
    found = uncertainty_of(client, lambda _: [1, 2], [{"n": 1}], {"n": ng.Integer(1, 5)})
    assert found.refusal == "unsuited_space"
