"""`minimize` for a function of an array, called as SciPy's is."""

import functools
import pickle
import threading
import time

import natgrad as ng
import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint
from support.objectives import distance_from, first_element
from support.workers import PLANE, bowl

CENTER = np.array([1.5, -2.5])


def misfit(x):
    return distance_from(x, CENTER)


@pytest.fixture
def minimize(start_server):
    with ng.connect(start_server(in_memory=True).address) as client:
        yield functools.partial(ng.minimize, server=client, seed=1, max_evaluations=40)


@pytest.mark.parametrize(
    ("x0", "bounds"),
    [
        ([1, 1], None),
        ((1, 1), [(2, None), (None, 4)]),
        (np.array([1, 1]), ((-np.inf, 1.25), (0, np.inf))),
        (np.float32([1, 1]), np.array([[-5, 5], [-2, 5]])),
        ([1, 1], [(1, 1), (None, None)]),
        ([1, 1], [(-1, 1)]),
        ([1, 1], Bounds(-1, 1)),
        ([1, 1], Bounds([-np.inf, 0], [1, np.inf], keep_feasible=True)),
    ],
)
def test_one_word_changes_and_the_answer_is_scipys(minimize, x0, bounds):
    expected = scipy.optimize.minimize(misfit, np.float64(x0), bounds=bounds)
    result = minimize(misfit, x0, bounds=bounds)
    assert type(result.x) is np.ndarray and result.x == pytest.approx(expected.x, abs=1e-3)
    assert result.fun == misfit(result.x)
    assert (result.success, result.nfev, result.nit) == (True, 40, 40)
    assert pickle.loads(pickle.dumps(result)).x.tolist() == result["x"].tolist()


def test_every_way_to_give_the_problem(minimize):
    for result in (
        minimize(misfit, bounds=[(0, 5), (-5, 0)]),
        minimize(misfit, bounds=Bounds([0, -5], [5, 0])),
        minimize(fun=misfit, x0=[0, 0], method=None, jac=False, tol=None, constraints=()),
        minimize(distance_from, [0, 0], (CENTER,)),
        minimize(distance_from, [0, 0], args=CENTER),
    ):
        assert result.x == pytest.approx(CENTER, abs=1e-3)
    assert minimize(lambda x: (x - 0.5) ** 2, 3).x == pytest.approx([0.5], abs=1e-3)


def test_x0_comes_first_and_each_array_is_fs_own(minimize):
    seen = []

    def f(x):
        assert x.dtype == np.float64
        seen.append(x.tolist())
        value = misfit(x)
        x[:] = np.nan
        return value

    result = minimize(f, [0.1, 7], constraints={"type": "ineq", "fun": lambda x: x[0]})
    assert seen[0] == [0.1, 7] and result.x == pytest.approx(CENTER, abs=1e-3)


def test_x0_is_moved_inside_its_bounds(minimize, caplog):
    assert minimize(misfit, [0, 9], bounds=[(0, 1)], max_evaluations=1).x.tolist() == [0, 1]
    assert "x0[1] is 9.0, outside its bounds" in caplog.text


def test_x0_gives_the_units_of_a_variable_without_bounds(minimize):
    result = minimize(lambda x: distance_from(x / [2e6, 3e-12], 1), [1e6, 1e-12])
    assert result.x / [2e6, 3e-12] == pytest.approx([1, 1], abs=1e-3)


def test_x0_and_args_with_a_space(minimize):
    space = {"a": ng.Real(0, 9, initial=1), "c": ng.Choice([*range(99), None]), **PLANE}
    x0 = {"a": 2, "c": None}
    result = minimize(lambda trial, k: k * trial["a"], space, (5,), x0=x0, max_evaluations=1)
    assert (result.fun, result.x["a"], result.x["c"]) == (10, 2, None)


def test_without_a_budget_each_variable_gets_500_evaluations(minimize):
    random = np.random.default_rng(1)
    settings = {"max_evaluations": None, "algorithm": "random"}
    result = minimize(lambda x: random.normal(), bounds=[(0, 1)], **settings)
    assert (result.nfev, result.status) == (500, "max_evaluations")


def test_processes_and_resuming(tmp_path, natgrad_binary):
    call = functools.partial(
        ng.minimize,
        distance_from,
        [0, 0],
        args=(CENTER,),
        constraints=[NonlinearConstraint(first_element, -np.inf, 1), LinearConstraint([0, 1], -2)],
        data=tmp_path,
        binary=natgrad_binary,
        seed=1,
    )
    assert call(max_evaluations=10, workers=2, executor="processes").nfev == 10
    assert call().nfev == 10, "the default budget is for a new session"
    result = call(max_evaluations=60)
    assert result.nfev == 60 and result.x == pytest.approx([1, -2], abs=1e-2)


def test_resuming_from_another_x0_says_what_to_do(minimize):
    first = minimize(misfit, [0, 0], name="s", max_evaluations=5)
    with pytest.raises(ng.AlreadyExistsError, match="x0: the session began with another x0"):
        minimize(misfit, first.x + 1, name="s")


@pytest.mark.parametrize(
    "constraints",
    [
        {"type": "ineq", "fun": lambda x: x[0] + x[1]},
        [{"type": "ineq", "fun": lambda x, most: most - x, "args": (1,)}],
        NonlinearConstraint(lambda x: x @ x, 1, 4),
        NonlinearConstraint(lambda x: x @ x, 16, 25),
        (NonlinearConstraint(lambda x: x, [2, -np.inf], [np.inf, -3]),),
        LinearConstraint([[1, 1], [1, -1]], [0, -np.inf], [np.inf, 3]),
        LinearConstraint(scipy.sparse.csr_array([[1.0, 1.0]]), ub=-2),
    ],
)
def test_constraints_mean_what_they_mean_to_scipy(minimize, constraints):
    expected = scipy.optimize.minimize(misfit, [1, -1], constraints=constraints)
    assert expected.success and expected.fun > 0.1
    result = minimize(misfit, [1, -1], constraints=constraints, max_evaluations=60)
    assert result.x == pytest.approx(expected.x, abs=1e-2)
    assert result.fun >= expected.fun - 1e-5


@pytest.mark.filterwarnings("ignore:Equality and inequality constraints")
@pytest.mark.parametrize("bounds", [None, [(-0.5, 4), (-4, 4)]])
@pytest.mark.parametrize(
    "rows",
    [
        ([1, 2], 3, 3, False),
        (scipy.sparse.csr_array([[1e-6, 2e-6], [1, -1]]), [3e-6, -np.inf], [3e-6, 1], False),
        ([[1, 1], [1, -1]], [0, -1], [np.inf, 3], True),
    ],
)
def test_f_never_breaks_a_linear_equality_or_keep_feasible(minimize, caplog, rows, bounds):
    constraint, seen = LinearConstraint(*rows), []
    problem = {"x0": [-0.5, -1], "bounds": bounds}
    relaxed = LinearConstraint(scipy.sparse.csr_array(constraint.A).toarray(), *rows[1:3])
    expected = scipy.optimize.minimize(misfit, constraints=relaxed, **problem)
    result = minimize(lambda x: seen.append(x) or misfit(x), constraints=constraint, **problem)
    assert result.x == pytest.approx(expected.x, abs=1e-2)
    kept = (constraint.lb == constraint.ub) | constraint.keep_feasible
    assert min(np.array(constraint.residual(x))[:, kept].min() for x in seen) > -1e-11
    assert "x0 breaks constraints, so the search starts from" in caplog.text


def test_rules_hold_beside_a_linear_equality(minimize):
    line = LinearConstraint([1, 1], 0, 0)
    result = minimize(misfit, [0, 0], constraints=line, rules=["x[0] <= 1"])
    assert result.x == pytest.approx([1, -1], abs=1e-3)
    with pytest.raises(ng.InvalidArgumentError, match=r"dot\(x, \[1.0, 1.0\]\) == 0"):
        minimize(misfit, bounds=[(1, 2)] * 2, constraints=line)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({"type": "ineq", "fun": lambda x: x[0] < 1}, "True or False"),
        ({"type": "ineq", "fun": lambda x: [x[1] + 2, float(x[0]) < 1]}, "True or False"),
        ({"type": "ineq", "fun": lambda x: None}, "returned None"),
        (NonlinearConstraint(lambda x: x, [0, 0, 0], 9), "gave 2 numbers for 3 limits"),
    ],
)
def test_a_broken_constraint_costs_one_evaluation(minimize, constraints, message):
    points = []
    with pytest.raises(ng.EvaluationError, match=message):
        minimize(lambda x: points.append(x) or misfit(x), [0, 0], constraints=constraints)
    assert len(points) == 1


@pytest.mark.parametrize(
    "constraints",
    [
        {"type": "ineq", "fun": lambda x: np.inf if x[0] < 1 else -np.inf},
        NonlinearConstraint(lambda x: x[0] < 1, 0.5, np.inf),
    ],
)
def test_a_constraint_may_only_say_whether_it_holds(minimize, constraints):
    result = minimize(misfit, [0, 0], constraints=constraints, max_evaluations=10)
    assert result.success and result.x[0] < 1


@pytest.mark.parametrize("form", [ng.Result, dict])
def test_the_constraints_of_f_hold_beside_scipys(minimize, form):
    result = minimize(
        lambda x: form(value=misfit(x), constraints=[x[0] - 1]),
        [0, 0],
        constraints={"type": "ineq", "fun": lambda x: x[1] + 2},
    )
    assert result.x == pytest.approx([1, -2], abs=1e-2)


def test_a_dict_of_pairs_still_limits_metrics(minimize):
    result = minimize(
        lambda x: {"value": misfit(x), "type": x[0], "fun": x[1]},
        [0, 0],
        constraints={"type": (None, 1), "fun": (-2, None)},
    )
    assert result.x == pytest.approx([1, -2], abs=1e-2)


INEQUALITY = {"type": "ineq", "fun": first_element}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "SLSQP"}, "method: .*algorithm="),
        ({"tol": 0}, "tol: .*target="),
        ({"jac": True}, "jac: .*gradient="),
        ({"options": {"maxiter": 5}}, r"options\['maxiter'\]: .*max_evaluations="),
        ({"popsize": 5}, "popsize: "),
        ({"x0": None}, "space: .*x0 or bounds"),
        ({"x0": [(0, 1), (0, 1)]}, "x0: .*bounds="),
        ({"x0": Bounds(0, 1)}, "x0: .*bounds="),
        ({"x0": [0, np.nan]}, "x0: .*finite"),
        ({"x0": [0, 1j]}, "x0: .*number"),
        ({"x0": []}, "x0: .*one or more"),
        ({"bounds": (0, 1)}, r"bounds\[0\]: .*pair"),
        ({"bounds": [(0, 1)] * 3}, "bounds: has 3 pairs, but x0 has 2"),
        ({"bounds": [(0, 1), (2, 1)]}, r"bounds\[1\]: no number"),
        ({"bounds": [(0, np.nan)]}, r"bounds\[0\]: no number"),
        ({"constraints": INEQUALITY | {"type": "eq"}}, "equality.*tolerance"),
        ({"constraints": [NonlinearConstraint(sum, 2, 2)]}, r"constraints\[0\]: is an equality"),
        ({"constraints": LinearConstraint([1, np.nan], 2, 2)}, "A: must have only finite"),
        ({"constraints": INEQUALITY | {"jac": abs}}, "derivatives"),
        ({"constraints": INEQUALITY | {"arg": ()}}, "a key of constraints"),
        ({"constraints": {"fun": abs}}, r"constraints\['type'\]"),
        ({"constraints": LinearConstraint([1, 1, 1], 0)}, "3 columns for 2 variables"),
        ({"constraints": NonlinearConstraint(sum, 0, 1, keep_feasible=True)}, "keep_feas.*rules="),
        ({"constraints": first_element}, "constraints: must be a dict"),
        ({"callback": lambda x, convergence: None}, r"callback: .*callback\(xk\)"),
        ({"space": PLANE}, "x0: must be a dict"),
        ({"space": PLANE, "x0": {"y": 1}}, r"x0\['y'\]: the space has no"),
        ({"space": PLANE, "x0": None, "bounds": [(0, 1)]}, "bounds: cannot"),
        ({"space": PLANE, "x0": None, "constraints": INEQUALITY}, "constraints: with a space"),
    ],
)
def test_what_cannot_be_honoured_is_refused_before_a_server_starts(arguments, message):
    with pytest.raises(ng.InvalidArgumentError, match=message):
        ng.minimize(misfit, binary="absent", **{"x0": [0, 0]} | arguments)


def test_both_forms_of_callback_see_the_best_after_each_evaluation(minimize):
    values, points, results = [], [], []
    minimize(lambda x: values.append(misfit(x)) or values[-1], [0, 0], callback=points.append)
    assert list(map(misfit, points)) == np.minimum.accumulate(values).tolist()

    def keep(intermediate_result):
        results.append((intermediate_result.nfev, intermediate_result.fun))
        assert intermediate_result.fun == misfit(intermediate_result.x)
        intermediate_result.x[:] = 0
        return len(results)  # Only True stops.

    assert minimize(misfit, [0, 0], callback=keep).success
    assert results == list(enumerate(map(misfit, points), 1))


def raise_stop():
    raise StopIteration


@pytest.mark.parametrize("stop", [raise_stop, lambda: True, lambda: np.True_])
def test_a_callback_stops_the_search(natgrad_binary, working_directory, stop):
    calls = []
    result = ng.minimize(
        lambda trial: calls.append(trial) or bowl(trial),
        PLANE,
        callback=lambda params: params["x"].size == 2 and len(calls) == 3 and stop(),
        binary=natgrad_binary,
    )
    assert (result.success, result.status, result.nfev, len(calls)) == (False, "callback", 3, 3)
    assert result.fun == min(map(bowl, calls)) and "callback" in result.message
    assert list(working_directory.iterdir()) == []


def test_a_callback_runs_in_the_calling_thread_and_its_stop_loses_no_evaluation(minimize):
    started, threads, stopping = [], set(), threading.Event()

    def f(x):
        started.append(x)
        if not x.any():  # The first guess outlasts the stop.
            stopping.wait(60)
            time.sleep(0.05)
            return -1
        return misfit(x)

    def callback(intermediate_result):
        threads.add(threading.current_thread())
        if intermediate_result.nfev >= 9:
            stopping.set()
            raise StopIteration

    result = minimize(f, [0, 0], workers=4, callback=callback)
    assert (result.fun, result.nfev, threads) == (-1, len(started), {threading.current_thread()})


@pytest.mark.parametrize(("direction", "worst"), [("minimize", np.inf), ("maximize", -np.inf)])
def test_an_infeasible_point_never_passes_for_a_result(minimize, direction, worst):
    seen = []
    result = minimize(
        misfit,
        [0, 0],
        constraints={"type": "ineq", "fun": lambda x: -1 - x @ x},
        callback=lambda intermediate_result: seen.append(intermediate_result.fun),
        direction=direction,
        max_evaluations=5,
    )
    assert seen == [worst] * 5
    assert (result.success, result.x, result.nearest["x"].tolist()) == (False, None, [0, 0])


def test_an_error_in_the_callback_is_raised_and_the_results_stay(client):
    with pytest.raises(ZeroDivisionError):
        ng.minimize(misfit, [0, 0], callback=lambda x: 1 / 0, server=client, name="s")
    assert [trial.state for trial in client.session("s").trials()] == ["completed", "queued"]
