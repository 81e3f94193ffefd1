import itertools

import natgrad as ng
import numpy as np
import pytest

SIZE = 24
COUPLINGS = {(i, (i + 1) % SIZE): (-1) ** (i % 5) * (1 + i / 8) for i in range(SIZE)}


def ring(x):
    return 7 + 0.5 * x[3] + sum(weight * x[i] * x[j] for (i, j), weight in COUPLINGS.items())


def ring_optimum(values, best):
    """By dynamic programming: the best sums up to each variable, by the first and the last."""
    sums = {(first, first): 7 for first in values}
    for i in range(1, SIZE):
        weight, field = COUPLINGS[i - 1, i], 0.5 * (i == 3)
        sums = {
            (first, x): best(
                total + weight * last * x + field * x
                for (start, last), total in sums.items()
                if start == first
            )
            for first, x in itertools.product(values, repeat=2)
        }
    return best(total + COUPLINGS[SIZE - 1, 0] * a * b for (a, b), total in sums.items())


def learn(client, space, objective, evaluations=400, **settings):
    settings = {"algorithm": "sparse-sngd", "seed": 1} | settings
    session = client.create_session("learner", space, max_evaluations=evaluations, **settings)
    while not session.done:
        session.tell_many([(trial, objective(trial)) for trial in session.ask(4)])
    return session


@pytest.mark.parametrize("algorithm", ["sparse-sngd", "auto"])
@pytest.mark.parametrize(("direction", "best"), [("minimize", min), ("maximize", max)])
@pytest.mark.parametrize(("kind", "values"), [(ng.Spins, (-1, 1)), (ng.Bits, (0, 1))])
def test_a_session_learns_its_objective_and_proves_its_best(
    client, algorithm, direction, best, kind, values
):
    settings = {"algorithm": algorithm, "direction": direction}
    session = learn(client, {"x": kind(SIZE)}, lambda trial: ring(trial["x"]), 600, **settings)
    model = session.model()
    assert model.exact
    assert not model.of_ranks
    assert model.held_out_r2 > 0.9
    assert model.variables["x[0]"] == values
    expected = {(f"x[{min(pair)}]", f"x[{max(pair)}]"): value for pair, value in COUPLINGS.items()}
    terms = model.in_bits() if kind is ng.Bits else {(): model.constant, **model.terms}
    assert terms == pytest.approx({(): 7, ("x[3]",): 0.5, **expected})
    assert model(session.best().params) == pytest.approx(session.best().value)

    analysis = session.analyze()
    assert analysis.direction == direction
    assert analysis.optimum is None
    assert analysis.bound == pytest.approx(ring_optimum(values, best))
    assert analysis.gap.best_trial_id == session.best().id
    assert analysis.gap.predicted == pytest.approx(analysis.bound)
    assert analysis.gap.distance == 0


def test_a_model_names_options_and_skips_fixed_and_idle_variables(client):
    space = {
        "fixed": ng.Choice(["only"]),
        "metal": ng.Choice(["steel", "brass"]),
        "idle": ng.Bits(12),
        "ribs": ng.Integer(4, 5),
    }
    session = learn(client, space, lambda trial: trial["ribs"] * (trial["metal"] == "brass"), 200)
    model = session.model()
    assert model.variables == {"metal": ("steel", "brass"), "ribs": (4, 5)}
    assert model.in_bits() == pytest.approx({("metal",): 4, ("metal", "ribs"): 1})
    assert model.coefficient("ribs", "metal") == pytest.approx(0.25)
    assert session.analyze().optimum.point["metal"] == "steel"


def test_a_noisy_model_is_not_exact(client):
    noise = np.random.default_rng(1)
    session = learn(
        client, {"x": ng.Spins(SIZE)}, lambda trial: ring(trial["x"]) + noise.normal(), noisy=True
    )
    model = session.model()
    assert not model.exact
    assert 0.5 < model.held_out_r2 < 1
