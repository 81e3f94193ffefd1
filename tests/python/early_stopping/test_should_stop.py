"""What `trial.should_stop` sends and answers, and what the result then says."""

import asyncio
import copy
import dataclasses
import math
import pickle
import signal
import subprocess
import time
from types import SimpleNamespace

import grpc
import natgrad as ng
import numpy as np
import pytest
from natgrad._transport.measurements import backoff, call
from natgrad._transport.measurements.reporter import KEPT_AT_START, LONGEST_BACKLOG
from support.settling import LINE, STEPS, check_results, run, settle, value_at
from support.workers import eventually

DOWN = grpc.StatusCode.UNAVAILABLE


@pytest.fixture
def clock(monkeypatch):
    """The time by which pauses end. It stands still until a test moves it."""
    clock = SimpleNamespace(now=time.monotonic())
    monkeypatch.setattr(backoff, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_the_loop_of_ask_and_tell(session):
    while not session.done:
        for trial in session.ask():
            session.tell(trial, settle(trial))
    for trial in check_results(session):
        step = trial.metrics["step"]
        assert trial.last_measurement == ng.Measurement(step, value_at(trial, step))
        assert not trial.feasible and trial.estimated_value > session.best().value
    assert session.stop_early and session.best().value == min(t["x"] for t in session.trials())


LEFTOVERS = [
    None,
    0.0,
    math.nan,
    {},
    {"heat": 3},
    {"residuals": []},
    ng.Result(),
    ng.Result(value=-1, constraints=[]),
]


@pytest.mark.parametrize("by_optimize", [False, True])
def test_whatever_a_stopped_trial_gives_is_neither_a_value_nor_a_failure(session, by_optimize):
    stopped = []

    def f(trial):
        if not run(trial)[1]:
            return trial["x"]
        stopped.append(trial.id)
        return LEFTOVERS[len(stopped) % len(LEFTOVERS)]

    if by_optimize:
        session.optimize(f, max_failures=1)
    while not session.done:
        [trial] = session.ask()
        session.tell(trial, f(trial))
    assert len(stopped) >= len(LEFTOVERS) and session.progress.completed == 24
    assert [trial.id for trial in session.trials() if trial.value is None] == stopped


def test_an_exception_after_the_answer_to_stop_is_a_failure(session):
    session.optimize(lambda trial: 1 / 0 if run(trial)[1] else trial["x"])
    assert session.progress.failed and not session.progress.stopped_early


def test_a_solver_that_is_killed_after_the_answer_to_stop_is_not_run_again(session):
    def f(trial):
        if run(trial)[1]:
            raise subprocess.CalledProcessError(-signal.SIGTERM, "solve")
        return trial["x"]

    session.optimize(f, max_failures=1)
    assert session.progress.stopped_early and not session.progress.failed
    assert {trial.attempt for trial in session.trials()} == {1}


def test_a_forgotten_return_is_still_noticed(session):
    def f(trial):
        trial.should_stop(1, 1)

    with pytest.raises(ng.EvaluationError, match="must be a number, not None"):
        session.optimize(f)


def test_a_rule_of_ones_own_needs_no_setting(client):
    session = client.create_session("own", LINE, "sobol", max_evaluations=10)
    [first, second] = session.ask(2)
    assert first.should_stop(1, 1e9) is False
    session.tell(first, stopped_early=True)
    session.tell_many([ng.Result(second, -5, stopped_early=True, measurements=np.ones((1, 2)))])
    with pytest.raises(ng.NoFeasibleTrialError, match=r"0 broke a constraint.*2 stopped early"):
        session.best()
    result = session.optimize(lambda t: ng.Result(value=t["x"], stopped_early=t.id % 2 == 0))
    assert result.trial.id % 2 and session.progress.stopped_early == 6
    assert [t.last_measurement for t in session.trials(limit=3)] == [(1, 1e9), (1, 1), None]


@pytest.mark.parametrize(
    ("answers", "stopped"),
    [
        ([], None),
        ([False], False),
        ([False, True], True),
        ([True, False], False),
        # The server may have said to stop, but the evaluation went on.
        ([True, grpc.StatusCode.DEADLINE_EXCEEDED], False),
    ],
)
@pytest.mark.parametrize("by_id", [False, True])
def test_the_result_says_what_the_evaluation_last_heard(play, answers, stopped, by_id):
    trial = play.ask(*answers)
    heard = [copy.deepcopy(trial).should_stop(step, 1) for step in range(len(answers))]
    assert heard == [answer is True for answer in answers]
    play.session.tell(trial.id if by_id else trial, 1)
    assert play.told_stopped() is stopped


def test_the_user_has_the_last_word(play):
    trial = play.ask(True)
    assert trial.should_stop(1, 1)
    play.session.tell(trial, 1, stopped_early=False)
    assert play.told_stopped() is False
    play.session.fail(trial)
    assert play.told_stopped() is None


def test_only_the_server_knows_what_a_copy_has_heard(play):
    trial = play.ask(False, False, DOWN)
    trial.should_stop(1, 1)
    shipped = pickle.loads(pickle.dumps(trial))
    for each in (trial, shipped):
        play.session.tell(each, 1)
        assert play.told_stopped() is None
    trial.should_stop(2, 1)  # The copy may still ask after this.
    play.session.tell(trial, 1)
    assert play.told_stopped() is None
    trial.should_stop(3, 1)  # The server may have said to stop, unheard.
    play.session.tell(trial, 1)
    assert play.told_stopped() is False


@pytest.mark.parametrize(
    "copied",
    [copy.copy, lambda t: dataclasses.replace(t, params={"x": 1}), lambda t: ng.Trial(**vars(t))],
)
def test_a_copy_in_this_process_asks_for_the_original(play, copied):
    trial = play.ask(True)
    assert copied(trial).should_stop(1, 1)
    play.session.tell(trial, 1)
    assert play.told_stopped() is True
    assert not any(name.startswith("_") for name in dataclasses.asdict(trial))


class Tensor:
    requires_grad = True

    def tolist(self):
        return 0.25


def test_numbers_of_any_library_are_taken(play):
    trial = play.ask()
    for step, value in [(np.int64(1), np.float32(0.5)), (np.array([2]), Tensor()), (3, None)]:
        assert trial.should_stop(step, value) is False
    sent = [each.measurements[0] for each in play.scripted.requests("ReportMeasurements")]
    assert [(m.step, repr(m.value)) for m in sent] == [(1, "0.5"), (2, "0.25"), (3, "nan")]


@pytest.mark.parametrize(
    ("mistake", "field"),
    [
        (lambda s, t: t.should_stop(-1, 1), "step"),
        (lambda s, t: t.should_stop(math.nan, 1), "step"),
        (lambda s, t: t.should_stop(None, 1), "step"),
        (lambda s, t: t.should_stop(1, "0.5"), "value"),
        (lambda s, t: t.should_stop(1, np.ones(2)), "value"),
        (lambda s, t: s.tell(t, stopped_early="yes"), "stopped_early"),
        (lambda s, t: s.tell(t, {"a": 1}, metrics={"b": 1}), "metrics"),
        (lambda s, t: s.tell(t, ng.Result(failure="x"), stopped_early=True), "stopped_early"),
        (lambda s, t: s.tell(t, ng.Result(measurements=[1, 2])), "measurements[0]"),
        (lambda s, t: s.tell(t, ng.Result(measurements=[(-1, 2)])), "measurements[0].step"),
        (lambda s, t: s.curves(max_measurements=1), "max_measurements"),
        (lambda s, t: s.curves(["1"]), "trials[0]"),
    ],
)
def test_a_bad_argument_is_named(play, mistake, field):
    with pytest.raises(ng.InvalidArgumentError) as refusal:
        mistake(play.session, play.ask())
    assert refusal.value.field == field and not play.reported_steps()


def test_a_backlog_goes_with_the_next_report(play, clock, caplog):
    trial = play.ask(False, DOWN, DOWN, True)
    for step in (1, 2, 3, 4):
        assert trial.should_stop(step, 1) is False
    clock.now += 100
    assert not trial.should_stop(5, 1) and not trial.should_stop(6, 1)
    clock.now += 100
    assert trial.should_stop(7, 1)
    assert play.reported_steps() == [[1], [2], [2, 3, 4, 5], [2, 3, 4, 5, 6, 7]]
    assert caplog.text.count("does not answer") == 1
    play.session.tell(trial)
    assert not play.told().measurements


def test_a_bounded_backlog_goes_with_the_result(play, clock):
    trial = play.ask(DOWN)
    assert not any(trial.should_stop(step, 1) for step in range(3000))
    play.session.tell(trial, 1)
    newest = range(3000 - LONGEST_BACKLOG + KEPT_AT_START, 3000)
    assert [each.step for each in play.told().measurements] == [*range(KEPT_AT_START), *newest]
    assert play.reported_steps() == [[0]]


def test_slow_answers_cost_a_small_share_of_the_time(clock):
    pauses, waited, start = backoff.Backoff(), 0, clock.now
    for _ in range(10_000):
        clock.now += 0.1
        if not pauses.is_pausing():
            clock.now += 1
            waited += 1
            pauses.note_answer(1)
    assert 0.02 < waited / (clock.now - start) < 0.04


@pytest.mark.parametrize("code", [grpc.StatusCode.NOT_FOUND, grpc.StatusCode.UNIMPLEMENTED])
def test_a_refusal_fails_no_simulation(play, clock, caplog, code):
    trial = play.ask(code)
    assert not trial.should_stop(1, 1) and not trial.should_stop(2, 1)
    assert play.reported_steps() == [[1]] and caplog.text.count("as scripted") == 1
    play.session.tell(trial, 1)
    # A server that lacks the call would refuse the fields too.
    assert len(play.told().measurements) == (2 if code == grpc.StatusCode.NOT_FOUND else 0)


def test_a_frozen_server_loses_no_measurement(server, session, monkeypatch):
    monkeypatch.setattr(call, "WAIT_SECONDS", 0.1)
    [trial] = session.ask()
    server.send(signal.SIGSTOP)
    assert run(trial) == (STEPS, False)
    server.send(signal.SIGCONT)
    session.tell(trial, 1)
    assert session.best().value == 1 and len(session.curves(trial)[0].steps) == STEPS - 1


def test_a_trial_reports_only_while_it_runs(session, other_client):
    [trial] = session.ask()
    assert not other_client.session("s").trial(trial.id).should_stop(1, 7)
    assert eventually(lambda: session.trial(trial.id).last_measurement) == (1, 7)
    session.tell(trial, 1)
    assert session.best().should_stop(2, 8) is False
    assert session.best().last_measurement == (1, 7)


async def awaiting(trial):
    for step in range(1, STEPS):
        if await trial.should_stop(step, value_at(trial, step)):
            return {"value": value_at(trial, step), "step": step, "was_stopped": True}
    return {"value": trial["x"], "step": STEPS, "was_stopped": False}


async def without_await(trial):
    return settle(trial)


@pytest.mark.parametrize("f", [awaiting, without_await, settle])
def test_the_asyncio_client(server, session, f):
    async def main():
        async with ng.connect_async(server.address) as client:
            twin = await client.session("s")
            best = (await twin.optimize(f, workers=2)).trial
            for again in (await awaiting(best), settle(best)):
                assert (again["value"], again["was_stopped"]) == (best.value, False)

    asyncio.run(main())
    check_results(session)


def test_awaiting_the_answer_leaves_the_event_loop_free(server, session):
    async def main():
        async with ng.connect_async(server.address) as client:
            [trial] = await (await client.session("s")).ask()
            server.send(signal.SIGSTOP)
            # A loop that was held up would not thaw the server before the report has given up.
            asyncio.get_running_loop().call_later(0.05, server.send, signal.SIGCONT)
            assert await trial.should_stop(1, 7) is False
            server.send(signal.SIGCONT)
            return pickle.loads(pickle.dumps(trial))

    trial = asyncio.run(main())
    assert not vars(trial)["_reporter"]._backlog
