"""`Session.optimize`: what f may give, and what a stop leaves behind."""

import io
import math
import signal
import sys
import threading
import types

import natgrad as ng
import pytest
from natgrad._transport.connection import BlockingConnection
from support.objectives import typo
from support.workers import PLANE, bowl, eventually


@pytest.fixture
def session(client):
    return client.create_session("s", PLANE, seed=1, max_evaluations=30)


def states(session):
    return [trial.state.value for trial in session.trials()]


@pytest.mark.parametrize("workers", [None, 7, 50])
def test_the_budget_is_exact(session, workers):
    called = []
    result = session.optimize(lambda trial: called.append(trial.id) or bowl(trial), workers)
    assert sorted(called) == list(range(1, 31))
    assert (result.nfev, result.success, result.status) == (30, True, "max_evaluations")
    assert result.fun == result["fun"] == min(map(bowl, session.trials()))
    assert session.optimize(typo).fun == result.fun


def test_one_worker_is_the_calling_thread(session):
    session.optimize(lambda trial: threading.current_thread() is threading.main_thread())
    assert {trial.value for trial in session.trials()} == {1}


def test_a_slow_trial_holds_up_no_other_slot(session):
    together = threading.Barrier(3, timeout=30)

    def f(trial):
        if trial.id == 1:
            eventually(lambda: session.progress.completed == 29)
        elif trial.id <= 28:
            together.wait()
        return bowl(trial)

    session.optimize(f, workers=4)
    assert states(session) == ["completed"] * 30


@pytest.mark.parametrize(
    "f",
    [
        lambda _: {"value": 1, "mass": 2, "constraints": [-3], "gradient": {"x": [4, 5]}},
        lambda _: ng.Result(value=1, metrics={"mass": 2}, constraints=-3, gradient={"x": [4, 5]}),
        lambda trial: ng.Result(trial, 1, [-3], {"mass": 2}, gradient={"x": [4, 5]}),
    ],
)
def test_f_may_give_a_whole_result(session, f):
    best = session.optimize(f).trial
    assert (best.value, best.metrics["mass"], best.constraints) == (1, 2, [-3])
    assert list(best.gradient["x"]) == [4, 5]


def test_exceptions_and_nan_fail_their_points(session, caplog):
    def f(trial):
        return {1: math.nan, 5: None, 6: {"other": 1}}.get(trial.id, bowl(trial) / (trial.id % 10))

    assert session.optimize(f).success
    reasons = {trial.id: trial.reason for trial in session.trials("state = failed")}
    assert list(reasons) == [1, 5, 6, 10, 20, 30]
    assert "nan" in reasons[1].lower() and "not None" in reasons[5] and "refused" in reasons[6]
    assert "in f\n" in reasons[10] and "ZeroDivisionError" in reasons[10]
    assert len(caplog.records) == 1


def test_retry_repeats_the_point_at_no_cost(session):
    def f(trial):
        if trial.id == 2 and trial.attempt < 3:
            raise ng.Retry("the licence server is busy", delay=0.01)
        return bowl(trial)

    session.optimize(f, workers=2)
    assert states(session) == ["completed"] * 30
    assert session.trial(2).attempt == 3


@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize(
    ("f", "shown"),
    [
        (typo, r'(?s)return trail\["x"\].*NameError'),
        (lambda trial: trial["y"], "no parameter is named 'y'"),
        (lambda trial: None, "must be a number, not None"),
        (lambda trial: ng.Result(0.5), "Result.trial"),
        (lambda trial: {"vaule": 1}, "refused.*value"),
    ],
)
def test_a_mistake_in_f_is_shown_and_costs_nothing(session, f, shown, workers):
    with pytest.raises(ng.EvaluationError, match=shown):
        session.optimize(f, workers)
    assert set(states(session)) == {"queued"}
    session.optimize(bowl)
    assert states(session) == ["completed"] * 30


@pytest.mark.parametrize(("budget", "limit", "spent"), [(3, None, 3), (99, None, 20), (99, 5, 5)])
def test_it_stops_when_every_trial_raises(session, budget, limit, spent):
    session.set_budget(budget)
    with pytest.raises(ng.EvaluationError, match=r"(?s)1 / 0.*ZeroDivisionError"):
        session.optimize(lambda trial: 1 / 0, max_failures=limit)
    assert (session.progress.failed, session.progress.running) == (spent, 0)


@pytest.mark.parametrize("slow_one_works", [True, False])
def test_quick_errors_wait_for_the_verdict_of_a_slow_trial(session, slow_one_works):
    def f(trial):
        if trial.id == 1:
            eventually(lambda: session.progress.failed >= 20)
        return 1 / (slow_one_works and (trial.id == 1 or trial.id > 25))

    if slow_one_works:
        session.optimize(f, workers=2)
        assert states(session) == ["completed"] + ["failed"] * 24 + ["completed"] * 5
    else:
        with pytest.raises(ng.EvaluationError, match="in a row"):
            session.optimize(f, workers=2)
        assert states(session)[0] == "failed"
        assert session.progress.failed <= 22


def test_no_feasible_trial_is_no_success(session):
    result = session.optimize(lambda trial: ng.Result(value=bowl(trial), constraints=[1]))
    assert (result.success, result.x, result.fun) == (False, None, None)
    assert "no trial is feasible" in result.message


def test_ctrl_c_gives_trials_back_and_keeps_late_results(session):
    release = threading.Event()

    def f(trial):
        if trial.id == 10:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        if trial.id in (1, 10):
            release.wait(30)
        return bowl(trial)

    with pytest.raises(KeyboardInterrupt):
        session.optimize(f, workers=2)
    assert states(session) == ["queued", *["completed"] * 8, "queued"]
    release.set()
    eventually(lambda: states(session) == ["completed"] * 10)


@pytest.mark.parametrize("delivered", [False, True])
def test_ctrl_c_within_a_call_loses_neither_result_nor_trial(session, monkeypatch, delivered):
    attempt = BlockingConnection._attempt

    async def cut(self, path, request, *rest):
        if not path.endswith("/TellAndAsk") or not request.results:
            return await attempt(self, path, request, *rest)
        monkeypatch.undo()
        if delivered:
            await attempt(self, path, request, *rest)
        raise KeyboardInterrupt

    monkeypatch.setattr(BlockingConnection, "_attempt", cut)
    with pytest.raises(KeyboardInterrupt):
        session.optimize(bowl)
    assert states(session) == ["completed", "queued"]


def test_it_outlasts_a_restart_of_the_server(server, session):
    def f(trial):
        if trial.id == 5:
            server.restart()
        return bowl(trial)

    session.optimize(f, workers=3)
    assert states(session) == ["completed"] * 30


def test_a_trial_that_another_finished_first_is_let_go(session):
    def f(trial):
        if trial.id == 2:
            session.tell(trial.id, -1)
        return bowl(trial)

    assert session.optimize(f).fun == -1
    assert states(session) == ["completed"] * 30


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("place", "wanted", "shown"),
    [
        ("terminal", None, True),
        ("terminal", False, False),
        ("notebook", None, True),
        ("file", None, False),
        ("file", True, True),
    ],
)
def test_the_bar_shows_where_someone_looks(session, monkeypatch, place, wanted, shown):
    output = Terminal() if place == "terminal" else io.StringIO()
    monkeypatch.setattr(sys, "stdout" if place == "notebook" else "stderr", output)
    if place == "notebook":
        shell = types.SimpleNamespace(kernel=object())
        monkeypatch.setitem(
            sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell)
        )
    best = session.optimize(bowl, progress=wanted).fun
    text = output.getvalue()
    assert ("30/30" in text and f"best {best:.6g}" in text) if shown else text == ""


@pytest.mark.parametrize(
    "arguments", [{"f": 1}, {"workers": 0}, {"executor": "threads"}, {"max_failures": 0}]
)
def test_bad_arguments_are_named(session, arguments):
    with pytest.raises(ng.InvalidArgumentError) as refusal:
        session.optimize(**{"f": bowl} | arguments)
    assert [refusal.value.field] == list(arguments)
