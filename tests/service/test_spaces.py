"""Awkward spaces and values, as a user meets them."""

import itertools
import math
import random

import natgrad as ng
import numpy as np
import pytest
from support.workers import PLANE, bowl, facts, work

each_algorithm = pytest.mark.parametrize("algorithm", ["cma-es", "random"])


@pytest.fixture
def solve(client):
    names = map(str, itertools.count())

    def solve(space, objective, max_evaluations=400, seed=1, **settings):
        session = client.create_session(
            next(names), space, seed=seed, max_evaluations=max_evaluations, **settings
        )
        work(session, objective, batch=6)
        return session

    return solve


def test_the_first_program_of_the_manual(server):
    def simulate(r1, x):
        return (math.log10(r1) - 3) ** 2 + np.sum((x - 1) ** 2)

    client = ng.connect(server.address, token=None)
    session = client.create_session(
        "filter",
        space={"r1": ng.Real(1e2, 1e5, log=True), "x": ng.Vector(10, lower=-5, upper=5)},
        algorithm="auto",
        seed=1,
        max_evaluations=2000,
    )
    while not session.done:
        for trial in session.ask(8):
            session.tell(trial, simulate(trial["r1"], trial["x"]))
    assert session.best().value < 1e-5
    assert session.best().params["r1"] == pytest.approx(1000, rel=0.01)
    assert (len(session.trials()), session.algorithm) == (2000, "real-portfolio")


def test_spins_are_solved(solve):
    session = solve(
        {"s": ng.Spins(20)}, lambda t: t["s"].sum(), 5000, direction="maximize", target=20
    )
    assert (session.stop_reason, session.best().value) == ("target", 20)
    assert session.algorithm == "boolean-portfolio"


@pytest.mark.parametrize("width", [1, 1e-9])
def test_one_variable_beside_a_fixed_one(solve, width):
    space = {"a": ng.Real(2, 2 + width), "fixed": ng.Real(0.1, 0.1)}
    session = solve(space, lambda trial: abs((trial["a"] - 2) / width - 0.3))
    assert session.best().value < 1e-4
    assert all(t["fixed"] == 0.1 and 2 <= t["a"] <= 2 + width for t in session.trials())


def test_an_optimum_on_the_bounds(solve):
    space = {"r": ng.Real(0.3, 700, log=True), "n": ng.Integer(0.5, 7.9), "x": PLANE["x"]}
    session = solve(space, lambda t: math.log(t["r"]) - t["n"] + t["x"].sum(), 1000)
    for trial in session.trials():
        assert 0.3 <= trial["r"] <= 700 and trial["n"] in range(1, 8)
        assert np.all(np.abs(trial["x"]) <= 5)
    best = session.best()
    assert [best["r"], best["n"], *best["x"]] == pytest.approx([0.3, 7, -5, -5], abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "grid"),
    [
        (ng.Real(0.1, 1, step=0.1), [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]),
        (ng.Real(0.1, 0.75, log=True, step=0.2), [0.1, 0.3, 0.5, 0.7]),
        (ng.Real(values=[4.7e-9, 1e-9, 2.2e-9], log=True), [1e-9, 2.2e-9, 4.7e-9]),
    ],
)
@each_algorithm
def test_a_grid_holds_its_shortest_decimals(solve, algorithm, kind, grid):
    session = solve({"a": kind}, lambda trial: trial["a"], algorithm=algorithm)
    assert sorted(trial["a"] for trial in session.trials()) == grid


def test_a_grid_outside_its_bounds_is_refused(client):
    with pytest.raises(ng.InvalidArgumentError, match="r1") as refusal:
        client.create_session("s", {"r1": ng.Real(1, 10, log=True, values=[2.2, 47])})
    assert refusal.value.field == "session.spec.parameters[0].real.values[1]"


def test_seed_zero_is_a_seed_and_an_unset_one_is_drawn_and_shown(solve):
    def run(seed):
        session = solve(PLANE, bowl, 12, seed)
        return session.seed, facts(session.trials())

    assert run(0) == run(0) and run(0)[0] == 0
    drawn, trials = run(None)
    assert run(drawn) == (drawn, trials)
    assert run(None)[1] != trials


@pytest.mark.parametrize("direction", ["minimize", "maximize"])
def test_nan_and_infinities_are_failures(solve, direction):
    sign = 1 if direction == "minimize" else -1
    bad = {0: math.nan, 3: math.inf, 6: -math.inf}
    session = solve(PLANE, lambda t: bad.get(t.id % 13, sign * bowl(t)), 600, direction=direction)
    assert abs(session.best().value) < 1e-3
    for trial in session.trials():
        assert (trial.state == "failed") == (trial.id % 13 in bad)
        assert np.all(np.isfinite(trial["x"]))


@pytest.mark.parametrize(
    "scale", [lambda y: 1e300 * (y - 50), lambda y: 1 + (y > 2) * 2**-52], ids=["huge", "last bit"]
)
def test_extreme_values_leave_the_proposals_finite(solve, scale):
    session = solve(PLANE, lambda trial: scale(bowl(trial)))
    assert all(np.all(np.isfinite(trial["x"])) for trial in session.trials())
    assert bowl(session.best()) <= 2


@pytest.mark.parametrize(
    ("value", "budget", "reason"),
    [(math.nan, 20_000, "all_failed"), (7, None, "all_equal"), (7, 200, "max_evaluations")],
)
@each_algorithm
def test_patience_with_useless_results_is_bounded(solve, algorithm, value, budget, reason):
    session = solve(PLANE, lambda _: value, budget, algorithm=algorithm)
    assert session.stop_reason == reason and session.stop_message


def test_neither_a_corner_nor_the_first_guess_is_paid_for_twice(solve):
    space = {"x": ng.Vector(2, lower=0.2, upper=0.5, initial=0.3)}
    session = solve(space, lambda trial: trial["x"].sum(), 300)
    assert len({tuple(trial["x"]) for trial in session.trials()}) == 300
    assert session.best().value == pytest.approx(0.4)


@pytest.mark.parametrize("bound", [1e3, 1e20])
def test_bounds_that_stand_for_none_do_not_hide_the_valley_at_the_first_guess(client, bound):
    space = {name: ng.Real(-bound, bound, initial=0) for name in "ab"}
    session = client.create_session("s", space, seed=1, max_evaluations=300)
    work(session, lambda t: 100 * (t["b"] - t["a"] ** 2) ** 2 + (1 - t["a"]) ** 2)
    assert session.best().value < 1e-3


def solve_beside_crashes(client, algorithm, **settings):
    space = {"x": ng.Vector(2, lower=-5, upper=5, initial=[-1, -1])}
    session = client.create_session("s", space, algorithm, seed=1, max_evaluations=240, **settings)
    while trials := session.ask(6):
        session.tell_many(
            ng.Result(t, failure="crash") if t["x"][0] < 0 else ng.Result(t, bowl(t))
            for t in trials
        )
    return session, [trial.id for trial in session.trials("state = failed")]


def test_the_search_leaves_a_region_that_crashes(client):
    session, failed = solve_beside_crashes(client, "cma-es")
    assert failed and max(failed) < 180
    assert session.best().value < 1e-3


def test_auto_gets_from_a_guess_that_crashes_to_the_optimum_with_few_failures(client):
    session, failed = solve_beside_crashes(client, "auto", target=1e-8)
    assert session.stop_reason == "target"
    assert 0 < len(failed) < 40


@pytest.mark.parametrize("algorithm", ["auto", "cma-es", "sngd", "random"])
def test_a_small_space_is_exhausted_without_repeats(solve, algorithm):
    session = solve({"b": ng.Bits(5)}, lambda t: t["b"] @ [1, 2, 4, 8, 16], algorithm=algorithm)
    assert sorted(trial.value for trial in session.trials()) == list(range(32))
    assert session.stop_reason == "exhausted"


def test_noisy_points_go_out_again(solve):
    noise = random.Random(1)
    session = solve(
        {"b": ng.Bits(2)}, lambda t: t["b"].sum() + noise.gauss(0, 0.3), 100, noisy=True
    )
    assert len(session.trials()) == 100
    assert session.best()["b"].tolist() == [0, 0]


def test_the_noisy_best_is_judged_on_its_mean(client):
    session = client.create_session("s", {"c": ng.Choice(["lucky", "good"])}, noisy=True)
    draws = {"lucky": [-10, 20, 21, 22], "good": [1, 2, 3, 4]}
    session.import_trials([({"c": c}, value) for c, values in draws.items() for value in values])
    assert len(session.trials()) == 8
    assert (session.best()["c"], session.best().value) == ("good", pytest.approx(2.5))


def test_earlier_results_are_imported_and_used(client):
    def far_bowl(x):
        return np.sum((x - 4) ** 2)

    session = client.create_session("s", PLANE, seed=1, max_evaluations=10)
    before = session.distribution().center["x"]
    points = np.random.default_rng(1).uniform(-5, 5, size=(200, 2))
    session.import_trials([({"x": x}, far_bowl(x)) for x in points])
    assert session.best().value == min(map(far_bowl, points))
    assert far_bowl(session.distribution().center["x"]) < far_bowl(before) / 2
    assert len(work(session)) == 10
    assert [trial.imported for trial in session.trials()] == [True] * 200 + [False] * 10
