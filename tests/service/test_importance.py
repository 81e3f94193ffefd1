"""Importances, leeways and contours from a real server, against exact values."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import natgrad as ng
import numpy as np
import pytest
from pytest import approx

UNIT = ng.Real(0, 1)
SQUARE = {"a": UNIT, "b": UNIT}
CUBE = {"a": UNIT, "b": UNIT, "c": UNIT}


def evaluated(client, space, function, count=48, algorithm="sobol", name="s", **settings):
    """A session with `count` results. `function` gives a value, metrics, or None for a failure."""
    session = client.create_session(name, space, algorithm=algorithm, seed=1, **settings)
    results = []
    for trial in session.ask(count, wait=False):
        outcome = function(**trial.params)
        if outcome is None:
            results.append(ng.Result(trial, failure="no convergence"))
        elif isinstance(outcome, dict):
            results.append(ng.Result(trial, metrics=outcome))
        else:
            results.append(ng.Result(trial, outcome))
    session.tell_many(results)
    return session


def add_trial(session, params, **result):
    session.import_trials([ng.Result(params, **result)])
    return max(trial.id for trial in session.trials())


def shares(**variances):
    return {name: part / sum(variances.values()) for name, part in variances.items()}


def test_ishigami_after_a_search_with_five_digits(client):
    angle = ng.Real(-math.pi, math.pi)
    session = client.create_session("s", dict.fromkeys("abc", angle), max_evaluations=200, seed=1)
    while trials := session.ask(1, wait=False):
        a, b, c = trials[0].params.values()
        value = math.sin(a) * (1 + 0.1 * c**4) + 7 * math.sin(b) ** 2
        session.tell(trials[0], float(f"{value:.5g}"))
    found = session.importance()
    assert found.total == approx({"a": 0.5576, "b": 0.4424, "c": 0.2437}, abs=0.04)
    assert found.main == approx({"a": 0.3139, "b": 0.4424, "c": 0}, abs=0.04)
    assert list(found.total) == ["a", "b", "c"]
    assert found.deviation == approx(3.721, rel=0.05)
    assert 0.9 < found.quality <= 1
    curve = found.curves["b"]
    assert curve.means == approx(7 * np.sin(curve.axis.values) ** 2, abs=0.5)
    assert (found.metric, found.trial.id) == ("value", session.best().id)


def test_a_polynomial_is_recovered_from_a_valley_and_a_few_other_results(client):
    def function(a, b, c, d):
        return 30 * (b - a * a) ** 2 + 3 * (c - d * d) ** 2 + a

    random = np.random.default_rng(1)
    a, d = random.uniform(0.4, 0.7, (2, 50))
    valley = np.array([a, a * a, d * d, d]).T + random.normal(0, 0.02, (50, 4))
    session = client.create_session("s", dict.fromkeys("abcd", UNIT))
    session.import_trials(
        ng.Result(dict(zip("abcd", p, strict=True)), float(f"{function(*p):.5g}"))
        for p in [*valley, *random.random((6, 4))]
    )
    grid = function(*np.meshgrid(*[(np.arange(24) + 0.5) / 24] * 4, indexing="ij", sparse=True))
    expected = {name: grid.var(axis).mean() / grid.var() for axis, name in enumerate("abcd")}
    assert session.importance().total == approx(expected, abs=0.01)


def test_a_product_of_kinks_is_recovered_from_results_along_one_kink(client):
    def function(a, b, kind):
        return abs(a - 0.37) * (0.2 + abs(b - 0.62)) * (1 + kind)

    random = np.random.default_rng(1)
    session = client.create_session("s", {**SQUARE, "kind": ng.Choice([0, 1])})
    session.import_trials(
        ng.Result({"a": a, "b": (b := random.random()), "kind": k % 2}, function(a, b, k % 2))
        for k, a in enumerate([*random.normal(0.37, 0.01, 50), *random.uniform(0.1, 0.8, 20)])
    )
    steps = (np.arange(200) + 0.5) / 200
    grid = function(*np.meshgrid(steps, steps, [0, 1], indexing="ij"))
    expected = {name: grid.var(i).mean() / grid.var() for i, name in enumerate(["a", "b", "kind"])}
    assert session.importance().total == approx(expected, abs=0.01)


def test_a_good_quality_does_not_excuse_uncertain_effects(client):
    session = evaluated(client, CUBE, lambda a, b, c: abs(a - b) + 0.3 * c, 20)
    found = session.importance()
    assert (found.refusal, found.total) == ("poor_model", {})
    assert found.quality > 0.8
    assert "uncertain by" in found.refusal_message


def test_effects_are_declined_if_nearly_as_good_models_disagree(client):
    # The points of a search. The best model of them is sure of effects that are off by 0.15.
    points = np.loadtxt(Path(__file__).parent / "data/search_of_a_ratio.csv", delimiter=",")
    a, b, c, d, e, _ = points.T
    values = (a * b / c - 1.3) ** 2 + 0.5 * d * a + np.exp(-3 * e)
    session = client.create_session("s", dict.fromkeys("abcdef", ng.Real(0.5, 2)))
    session.import_trials(
        ng.Result(dict(zip("abcdef", point, strict=True)), float(f"{value:.5g}"))
        for point, value in zip(points, values, strict=True)
    )
    found = session.importance()
    assert (found.refusal, found.total) == ("poor_model", {})
    assert "uncertain by" in found.refusal_message


def test_interactions_under_a_rule_leave_no_noise_in_a_curve(client):
    space = {"width": ng.Real(10, 150), "cc": ng.Real(0.5, 5), "a": UNIT}

    def function(width, cc, a):
        return width * a / cc

    found = evaluated(client, space, function, rules=["width + 20*cc <= 170"]).importance()
    steps = np.diff(found.curves["width"].means)
    assert np.abs(np.diff(steps, 2)).max() < 0.1 * steps.mean()


def test_each_kind_of_flat_variable_is_drawn_on_its_own_scale(client):
    space = {
        "r": ng.Real(1, 1e4, log=True),
        "n": ng.Integer(1, 4),
        "kind": ng.Choice(["x", "y", None]),
        "bits": ng.Bits(2),
        "v": ng.Vector(2, lower=0, upper=1),
        "fixed": ng.Integer(3, 3),
    }

    def function(r, n, kind, bits, v, fixed):
        return math.log10(r) + n + {"x": 0, "y": 3, None: 0}[kind] + 2 * bits[0] + 3 * v[1]

    found = evaluated(client, space, function).importance()
    variances = {"r": 16 / 12, "n": 1.25, "kind": 2, "bits[0]": 1, "v[1]": 0.75}
    expected = shares(**variances, **{"bits[1]": 0, "v[0]": 0})
    assert found.total == approx(expected, abs=0.01)
    assert found.main == approx(expected, abs=0.01)
    assert found.curves["kind"].axis.values == ["x", "y", None]
    assert found.curves["kind"].means == approx([7, 10, 7], abs=0.02)
    assert found.curves["n"].axis.values == [1, 2, 3, 4]
    assert found.curves["r"].axis.log
    assert found.curves["r"].axis.values[::10] == approx([1, 100, 1e4])
    assert set(found.near.held) == {"kind", "bits[0]", "bits[1]"}


@pytest.mark.parametrize(
    ("parameter", "part", "variance"),
    [
        (ng.Mixture(3), lambda p: 2 * p[0], 4 / 18),
        (ng.Sphere(3), lambda p: p[2], 1 / 3),
        (ng.Torus(1), lambda p: math.cos(p[0]), 1 / 2),
        (ng.Grassmann(2, 1), lambda p: p[0, 0] ** 2, 1 / 8),
    ],
)
def test_a_mixture_or_a_manifold_has_one_effect(client, parameter, part, variance):
    found = evaluated(client, {"p": parameter, "a": UNIT}, lambda p, a: part(p) + a).importance()
    assert found.total == approx(shares(p=variance, a=1 / 12), abs=0.03)
    assert found.main == approx(shares(p=variance, a=1 / 12), abs=0.03)
    assert list(found.curves) == ["a"]
    assert set(found.near.total) == {"p", "a"}


def test_an_inactive_parameter_has_no_effect(client):
    space = {"on": ng.Choice(["no", "yes"]), "w": ng.Real(-1, 1, when="on == 'yes'"), "a": UNIT}
    found = evaluated(client, space, lambda on, a, w=0: a + w).importance()
    # Half of the variance that w causes is its own, and half an interaction with `on`.
    assert found.total == approx({"w": 2 / 3, "on": 1 / 3, "a": 1 / 3}, abs=0.02)
    assert found.main == approx({"w": 1 / 3, "on": 0, "a": 1 / 3}, abs=0.02)


def test_under_a_rule_a_variable_that_the_metric_ignores_has_no_effect(client):
    found = evaluated(client, SQUARE, lambda a, b: a, rules=["a <= b"]).importance()
    # Given b, the variance of a averages 1/24. Its whole variance is 1/18.
    assert found.total == approx({"a": 0.75, "b": 0}, abs=0.03)
    assert found.main == approx({"a": 0.75, "b": 0}, abs=0.03)
    assert found.curves["a"].means == approx(found.curves["a"].axis.values, abs=0.01)


def test_variables_that_an_equality_ties_have_one_effect(client):
    session = evaluated(client, CUBE, lambda a, b, c: 2 * a + c, rules=["a + b == 1"])
    found = session.importance()
    assert found.total == approx({"a & b": 0.8, "c": 0.2}, abs=0.03)
    tied = found.leeways["a"]
    assert (tied.lower, tied.upper, tied.upper_limit) == (tied.value, tied.value, "a + b == 1")
    with pytest.raises(ng.InvalidArgumentError, match=r"contours\[0\].x.*cannot change on its own"):
        session.importance(contours=("a", "c"))


@pytest.mark.parametrize("factor", [1, 1e290, 1e-290])
def test_the_indices_of_a_heavy_tail_are_not_those_of_its_logarithm(client, factor):
    session = evaluated(client, SQUARE, lambda a, b: factor * math.exp(8 * a + 2 * b))
    # For exp(k x), the mean square over the squared mean is (k / 2) / tanh(k / 2).
    of_a, of_b = 4 / math.tanh(4), 1 / math.tanh(1)
    variance = of_a * of_b - 1
    expected = {"a": (of_a - 1) * of_b / variance, "b": (of_b - 1) * of_a / variance}
    assert session.importance().total == approx(expected, abs=0.02)


def test_failures_penalties_and_retracted_results_are_left_out(client):
    def function(a, b):
        return None if a > 0.9 else math.nan if a < 0.05 else 1e10 if b > 0.9 else 2 * a + b

    session = evaluated(client, SQUARE, function)
    wrong = add_trial(session, {"a": 0.5, "b": 0.5}, value=40)
    assert session.importance().refusal == "poor_model"
    session.retract(wrong, "the mesh was wrong")
    assert session.importance().total == approx({"a": 0.8, "b": 0.2}, abs=0.01)
    with pytest.raises(ng.FailedPreconditionError, match=r"trial_id.*is not completed"):
        session.importance(trial=wrong)


@pytest.mark.parametrize("noisy", [True, False])
def test_noise_lowers_the_quality_and_is_no_effect(client, noisy):
    random = np.random.default_rng(1)
    session = client.create_session("s", CUBE, noisy=noisy)
    session.import_trials(
        ng.Result({"a": a, "b": b, "c": c}, 2 * a + b + random.normal(0, 0.2))
        for a, b, c in random.random((100, 3))
    )
    found = session.importance()
    assert found.total == approx({"a": 0.8, "b": 0.2, "c": 0}, abs=0.06)
    assert found.quality == approx(5 / 12 / (5 / 12 + 0.04), abs=0.05)
    assert 0.005 < found.total_errors["a"] < 0.06


def test_a_small_discrete_space_with_every_result_needs_no_prediction(client):
    space = {"p": ng.Choice([0, 1]), "q": ng.Choice([0, 1])}
    found = evaluated(client, space, lambda p, q: p ^ q, 4, "grid").importance()
    assert found.total == approx({"p": 1, "q": 1}, abs=0.01)
    assert found.main == approx({"p": 0, "q": 0}, abs=0.01)
    assert found.near.refusal == "unsuited_space"


def test_tight_clusters_do_not_pass_for_knowledge_of_the_space(client):
    def waves(a, b, c):
        return math.sin(9 * a) + math.sin(11 * b * c)

    random = np.random.default_rng(1)
    session = client.create_session("s", CUBE)
    points = np.repeat(random.uniform(0.05, 0.95, (14, 3)), 15, axis=0)
    points += random.uniform(-0.01, 0.01, points.shape)
    session.import_trials(ng.Result(dict(zip("abc", p, strict=True)), waves(*p)) for p in points)
    found = session.importance()
    assert (found.refusal, found.total) == ("poor_model", {})
    assert found.quality < 0.6
    assert "a fork with the algorithm sobol" in found.refusal_message

    fork = session.fork("spread", algorithm="sobol")
    fork.tell_many([(trial, waves(**trial.params)) for trial in fork.ask(64, wait=False)])
    assert fork.importance().quality > 0.95


def test_a_variable_that_the_results_hardly_vary_is_not_called_unimportant(client):
    session = client.create_session("s", CUBE)
    points = np.random.default_rng(1).random((40, 2))
    session.import_trials(ng.Result({"a": a, "b": b, "c": 0.5}, a + b) for a, b in points)
    found = session.importance()
    assert found.refusal == "too_few_results"
    assert "values of c" in found.refusal_message


@pytest.mark.parametrize(
    ("space", "function", "count", "refusal", "words"),
    [
        (SQUARE, lambda a, b: None, 4, "too_few_results", "no trial is completed"),
        (SQUARE, lambda a, b: a, 5, "too_few_results", "needs 10 results"),
        (SQUARE, lambda a, b: 7, 20, "constant", "the same in all results"),
        (SQUARE, lambda a, b: b if a < 0.3 else None, 64, "too_few_results", "has failed"),
        ({"x": ng.Bits(65)}, lambda x: sum(x), 4, "unsuited_space", "65 variables"),
    ],
)
def test_a_refusal_says_why(client, space, function, count, refusal, words):
    found = evaluated(client, space, function, count).importance()
    assert (found.refusal, found.total, found.quality) == (refusal, {}, None)
    assert words in found.refusal_message


def test_the_effects_near_a_chosen_trial_are_those_of_its_box(client):
    session = evaluated(client, SQUARE, lambda a, b: 4 * (a - 0.5) ** 2 + 0.2 * b)
    for a, variance_of_a in [(0.5, 16 * 4e-4 / 45), (0.8, 2.4**2 * 0.04 / 12 + 16 * 4e-4 / 45)]:
        trial = add_trial(session, {"a": a, "b": 0.5}, value=4 * (a - 0.5) ** 2 + 0.1)
        near = session.importance(trial=trial).near
        assert near.total == approx(shares(a=variance_of_a, b=0.04 * 0.04 / 12), abs=0.01)
        assert near.curves["a"].axis.values[::20] == approx([a - 0.1, a + 0.1])


@pytest.fixture
def limited(client):
    """A session with limits and a rule, and the id of a trial well within them."""

    def function(a, b, n, idle):
        return {"value": a + b, "heat": a * a + b, "load": n * a}

    space = {**SQUARE, "n": ng.Integer(1, 9), "idle": UNIT}
    limits = {"heat": (None, 0.9), "load": (0.9, 3.2)}
    session = evaluated(client, space, function, constraints=limits, rules=["b >= 0.2 * a"])
    params = {"a": 0.5, "b": 0.4, "n": 3, "idle": 0.5}
    return session, add_trial(session, params, metrics=function(**params))


def test_a_leeway_ends_at_a_limit_a_rule_or_a_bound(limited):
    session, trial = limited
    leeways = session.importance(trial=trial).leeways
    ends = {
        name: (each.lower_cause, each.lower_limit, each.upper_cause, each.upper_limit)
        for name, each in leeways.items()
    }
    assert ends == {
        "a": ("limit", "load", "limit", "heat"),
        "b": ("rule", "b >= 0.2 * a", "limit", "heat"),
        "n": ("limit", "load", "limit", "load"),
        "idle": ("bound", "", "bound", ""),
    }
    assert [(each.lower, each.upper) for each in leeways.values()] == [
        approx((0.3, math.sqrt(0.5)), abs=0.002),
        approx((0.1, 0.65), abs=0.002),
        (2, 6),
        (0, 1),
    ]


def test_a_trial_that_breaks_a_limit_has_no_leeway(limited):
    session, _ = limited
    found = session.importance(trial=next(t for t in session.trials() if not t.feasible))
    assert not found.leeways
    assert "the trial itself breaks the limit" in found.leeway_refusal


def test_a_leeway_does_not_reach_beyond_what_the_results_show(client):
    session = client.create_session("s", SQUARE)
    points = [(0.2, 0.2), *np.random.default_rng(1).uniform(0.05, 0.35, (30, 2))]
    session.import_trials(ng.Result({"a": a, "b": b}, a + b, [a - 0.9]) for a, b in points)
    found = session.importance("constraints[0]", trial=1, contours=("a", "b"))
    assert (found.refusal, found.near.total["a"]) == ("too_few_results", approx(1, abs=0.01))
    leeway = found.leeways["a"]
    assert (leeway.upper, leeway.upper_cause) == (approx(0.3, abs=1e-4), "unknown")
    assert found.contours["a", "b"].x.values[::30] == approx([0.1, 0.3])


def test_a_leeway_ends_before_a_penalty_value_of_any_limit(client):
    def function(a, b):
        # Equally many trials have each of the two penalties.
        return {"value": a, "heat": 1e9 if a < 0.25 else a + b, "load": 1e9 if a > 0.75 else b}

    session = evaluated(client, SQUARE, function, constraints={"heat": (0, 5), "load": (0, 5)})
    leeway = session.importance().leeways["a"]
    assert (leeway.upper_cause, leeway.upper_limit) == ("unknown", "load")
    assert leeway.upper == approx(0.75, abs=0.1)


def test_a_contour_is_the_slice_through_the_trial(limited):
    session, trial = limited
    contour = session.importance("heat", trial=trial, contours=("a", "b")).contours["a", "b"]
    a, b = np.meshgrid(contour.x.values, contour.y.values)
    heat, allowed = a * a + b, b >= 0.2 * a
    assert np.array_equal(np.isnan(contour.values), ~allowed)
    assert contour.values[allowed] == approx(heat[allowed], abs=0.002)
    assert np.all(contour.deviations[allowed] < 0.01)
    excess = np.maximum(heat - 0.9, 0.9 - 3 * a)
    clear = np.abs(excess) > 0.01
    assert np.array_equal(contour.feasible[clear], (allowed & (excess < 0))[clear])


def test_a_bad_request_names_its_field(limited):
    for arguments, message in [
        ({"metric": "heats"}, 'metric.*did you mean "heat"'),
        ({"metric": "constraints[0]"}, "metric.*no completed trial has"),
        ({"trial": 999}, "trial_id"),
        ({"contours": ("a", "idler")}, r'contours\[0\].y.*did you mean "idle"'),
        ({"contours": ("a", "a")}, r"contours\[0\].y.*same variable"),
        ({"contours": [("a", "b")] * 16}, "contours.*the limit is 15"),
    ]:
        with pytest.raises(ng.NatgradError, match=message):
            limited[0].importance(**arguments)


def test_a_limit_without_a_model_allows_leeways_only_if_it_is_far_from_binding(client):
    random = np.random.default_rng(1)

    def function(a, b):
        return {"value": a + b, "erratic": random.random()}

    far = evaluated(client, SQUARE, function, name="far", constraints={"erratic": (None, 100)})
    leeway = far.importance().leeways["a"]
    assert (leeway.upper, leeway.upper_cause) == (approx(leeway.value + 0.1, abs=1e-4), "unknown")
    close = evaluated(client, SQUARE, function, name="close", constraints={"erratic": (None, 0.8)})
    assert "for erratic, the model predicts only" in close.importance().leeway_refusal


def test_concurrent_callers_and_equal_sessions_get_the_same_answer(client):
    sessions = [evaluated(client, SQUARE, lambda a, b: a * b + a, name=name) for name in "pqr"]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda session: session.importance(), sessions * 2))
    assert answers[0].total
    assert all((a.total, a.quality) == (answers[0].total, answers[0].quality) for a in answers)


def test_a_large_session_is_sampled_from_all_of_its_history(client):
    random = np.random.default_rng(1)
    session = client.create_session("s", SQUARE, algorithm="random")
    points = random.uniform(0, 0.001, (4000, 2))
    points[2000:2400] = random.random((400, 2))
    session.import_trials(ng.Result({"a": a, "b": b}, 2 * a + b) for a, b in points)
    assert session.importance().total == approx({"a": 0.8, "b": 0.2}, abs=0.01)
