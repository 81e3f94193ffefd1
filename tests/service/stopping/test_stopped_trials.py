"""Which trials are told to stop, and what becomes of their results."""

import math

import grpc
import pytest
from natgrad.v1 import trial_pb2
from support.curves import STEPS, Lab, measured, settling
from support.programs import run
from support.workers import eventually


def assert_stopped(trial):
    assert trial.state == trial_pb2.TRIAL_STATE_COMPLETED and trial.stopped_early
    assert not trial.HasField("value") and not trial.feasible


def refusal_of(call, *arguments, **fields):
    with pytest.raises(grpc.RpcError) as refusal:
        call(*arguments, **fields)
    return refusal.value


@pytest.mark.parametrize("sign", [1, -1])
def test_a_hopeless_trial_is_stopped_and_is_never_the_best(lab, sign):
    direction = "DIRECTION_MINIMIZE" if sign == 1 else "DIRECTION_MAXIMIZE"
    lab.create(stop_early=True, objectives=[{"direction": direction}])
    best = lab.teach(sign)[0]
    winner, loser = lab.ask(), lab.ask()
    assert not lab.report(winner, [(step, sign * value) for step, value in settling(0, 15)]).stop
    answer = lab.report_losing(loser, sign)
    assert answer.stop and answer.reason and not answer.lost
    assert not lab.tell(loser, value=sign * -1000).note

    stored = lab.trial(loser.id)
    assert_stopped(stored)
    assert stored.metrics == {"value": sign * -1000}
    progress = lab.progress()
    assert sign * stored.estimated_value > sign * progress.best_value
    assert (progress.best_trial_id, progress.evaluations, progress.stall) == (best.id, 9, 8)
    summary = progress.curves
    assert (summary.stopped_early, summary.final_step) == (1, STEPS)
    assert (summary.steps_run, summary.steps_saved) == (8 * STEPS + 15, STEPS - 15)
    assert summary.time_saved.ToNanoseconds() > 0

    lab.call("RetractTrials", trial_ids=[winner.id - 1], reason="wrong")
    assert lab.progress().curves.steps_run == 7 * STEPS + 15
    assert lab.progress().curves.steps_saved == STEPS - 15
    lab.call("RetractTrials", trial_ids=[loser.id], reason="wrong")
    assert lab.progress().curves.stopped_early == lab.progress().curves.steps_saved == 0


def test_an_answer_holds_across_crashes_and_replicas(servers):
    one, other = (Lab(server.address) for server in servers)
    one.create(stop_early=True)
    # With this the other replica has a referee, which must then follow the events.
    other.run_in_full(9)
    one.teach()
    first, second = one.ask(), one.ask()
    answer = other.report_losing(first)
    assert answer.stop
    servers[1].restart()
    assert other.report_losing(first) == one.report_losing(first) == answer
    assert other.report_losing(second).stop
    servers[0].restart()
    one.tell(first, value=math.nan)
    assert_stopped(other.trial(first.id))
    assert other.tell(first, value=math.nan).repeated


def test_what_the_client_says_overrules_the_answer(lab):
    lab.create(stop_early=True)
    lab.teach()
    finished, failed, interrupted = trials = [lab.ask() for _ in range(3)]
    assert all(lab.report_losing(trial).stop for trial in trials)
    lab.tell(finished, value=0, stopped_early=False)
    assert lab.progress().best_trial_id == finished.id
    assert lab.tell(failed, failure="crashed").state == trial_pb2.TRIAL_STATE_FAILED
    assert lab.tell(interrupted, interruption="preempted").state == trial_pb2.TRIAL_STATE_QUEUED
    lab.tell(lab.ask(), value=-1)
    assert lab.progress().best_trial_id == interrupted.id


@pytest.mark.parametrize("heat", [-1, math.nan])
def test_numbers_from_mid_run_are_not_judged_because_one_is_not_finite(lab, heat):
    lab.create(stop_early=True, constraints=[{"metric": "heat", "upper": 0}])
    best = lab.teach(metrics={"heat": -1})[0]
    trial = lab.ask()
    assert lab.report_losing(trial).stop
    failure = {"failure": "a metric is NaN", "failure_kind": "FAILURE_KIND_NOT_FINITE"}
    lab.tell(trial, value=-5, metrics={"heat": heat, "other": math.nan}, **failure)
    assert_stopped(lab.trial(trial.id))
    assert lab.progress().best_trial_id == best.id


def test_the_last_attempt_of_an_abandoned_trial_is_still_measured_and_stopped(servers):
    one, other = (Lab(server.address) for server in servers)
    one.create(stop_early=True, lease_duration={"nanos": 100_000_000}, max_attempts=1)
    one.teach()
    winner, loser = one.ask(), one.ask()
    one.report(winner, settling(0, 3))
    # An ask expires leases at once, and under a pause it hands out nothing.
    one.raw.UpdateSession(session={"id": "s", "paused": True})
    eventually(lambda: one.call("Ask").progress.abandoned == 2)

    for lab, steps in ((other, 10), (one, STEPS), (other, STEPS)):
        answer = lab.report(winner, settling(0, steps))
        assert not answer.stop and not answer.lost
    assert other.report_losing(loser).stop
    servers[0].restart()
    one.tell(loser, value=-9)
    one.tell(winner, value=0)
    assert_stopped(other.trial(loser.id))
    assert other.curve(winner.id) == settling(0)
    progress = other.progress()
    assert (progress.best_trial_id, progress.abandoned) == (winner.id, 0)
    assert (progress.curves.steps_run, progress.curves.steps_saved) == (9 * STEPS + 15, STEPS - 15)


def test_a_full_result_for_a_stopped_trial_is_added_once(servers):
    one, other = (Lab(server.address) for server in servers)
    one.create(stop_early=True)
    one.teach()
    first = one.ask(worker="w")
    assert one.report_losing(first).stop
    one.call("ReleaseLeases", worker="w")
    second = other.ask()
    assert "earlier attempt" in other.tell(second, attempt=0, value=100).note
    assert_stopped(one.trial(first.id))

    answer = one.tell(first, value=-5, stopped_early=False)
    assert (answer.trial_id, answer.repeated) == (first.id, False) and "trial 10" in answer.note
    servers[0].restart()
    assert other.tell(first, value=-5, stopped_early=False).repeated
    refusal = refusal_of(one.tell, first, value=-6, stopped_early=False)
    assert refusal.code() == grpc.StatusCode.ALREADY_EXISTS
    best = one.call("GetSession").best_trial
    assert (best.id, best.value, best.params) == (10, -5, first.params)
    assert one.progress().evaluations == 9 and one.ask().id == 11


@pytest.mark.parametrize("stopped", [True, False])
def test_a_second_worker_is_stopped_and_its_partial_value_changes_nothing(lab, stopped):
    lab.create()
    first = lab.ask(worker="w")
    lab.call("ReleaseLeases", worker="w")
    second = lab.ask()
    lab.tell(first, value=3, stopped_early=stopped)
    answer = lab.report(second, [(1, -9)])
    assert answer.stop and answer.lost
    assert lab.tell(second, value=-9).repeated
    assert lab.progress().completed == 1 and lab.trial(first.id).metrics == {"value": 3}


def test_a_stopped_point_can_be_enqueued_and_then_runs_to_its_end(lab):
    lab.create(stop_early=True)
    lab.teach()
    stopped = lab.ask()
    lab.tell(stopped, stopped_early=True)
    (answer,) = lab.call("EnqueueTrials", designs=[{"params": stopped.params}]).acknowledgements
    assert not answer.repeated
    again = lab.ask()
    assert again.params == stopped.params and not lab.report_losing(again).stop
    lab.tell(again, value=0)
    assert lab.progress().best_trial_id == again.id


def test_nothing_is_stopped_without_stop_early_but_estimates_are_made(lab):
    lab.create()
    lab.teach()
    trial = lab.ask()
    assert not lab.report_losing(trial).stop
    lab.tell(trial, stopped_early=True)
    assert lab.trial(trial.id).estimated_value > lab.progress().best_value


def test_a_repeat_under_noise_is_not_stopped(lab):
    coin = [{"name": "x", "integer": {"lower": 0, "upper": 1}}]
    lab.create(stop_early=True, noisy=True, parameters=coin)
    seen = [trial.params for trial in lab.teach()]
    trial = lab.ask()
    assert trial.params in seen and not lab.report_losing(trial).stop


GOALS = {
    "limits": {"constraints": [{"metric": "m", "upper": 0}]},
    "front": {"objectives": [{"metric": "value"}, {"metric": "m"}]},
    "pieces": {"objectives": [{"metric": "d"}], "derived": {"d": "max(value, m)"}},
    "noise": {"noisy": True},
}


@pytest.mark.parametrize("goal", GOALS)
def test_a_stopped_result_needs_no_number_under_any_goal(lab, server, goal):
    lab.create(algorithm="auto", **GOALS[goal])
    lab.tell(lab.ask(), stopped_early=True)
    lab.tell(lab.ask(), stopped_early=True, value=-9, metrics={"m": -9}, constraints=[1, 2, 3])
    progress = lab.progress()
    assert (progress.best_trial_id, progress.nearest_trial_id, progress.front_size) == (0, 0, 0)
    full = lab.ask()
    lab.tell(full, value=1, metrics={"m": -1}, constraints=[-1])
    lab.tell(lab.ask(), stopped_early=True)
    lab.call("RetractTrials", trial_ids=[1], reason="wrong")
    server.restart()
    assert lab.tell(lab.trial(1), stopped_early=True).repeated
    lab.tell(lab.ask(), stopped_early=True)
    assert lab.progress().best_trial_id == full.id
    assert lab.progress().curves.stopped_early == 3
    assert_stopped(lab.trial(2))


def test_a_stopped_import_is_no_copy_of_a_full_one(lab):
    lab.create()
    point = {"x": {"real": 0.5}}
    stopped = {"value": 2, "stopped_early": True, "measurements": measured(settling(2, 3))}
    trials = [{"params": point, "result": result} for result in (stopped, {"value": 2}, stopped)]
    lab.call("EnqueueTrials", designs=[{"params": point}])
    for repeated in ([False, False, True], [True] * 3):
        answers = lab.call("ImportTrials", trials=trials).acknowledgements
        assert [answer.trial_id for answer in answers] == [2, 1, 2]
        assert [answer.repeated for answer in answers] == repeated
    assert lab.progress().best_trial_id == 1 and lab.progress().curves.steps_run == 0
    assert lab.curve(2) == settling(2, 3)


def test_stop_early_is_part_of_the_spec(lab):
    for spec in (GOALS["front"], {"schedule": "SCHEDULE_GENERATIONAL"}):
        refusal = refusal_of(lab.create, stop_early=True, **spec)
        assert refusal.details().startswith("session.spec.stop_early:")
    lab.create(stop_early=True)
    assert refusal_of(lab.create).details().startswith("session.spec.stop_early:")


def test_a_backup_keeps_curves_and_answers(natgrad_binary, lab, server, start_server, postgres):
    lab.create(stop_early=True)
    lab.teach()
    told, untold = lab.ask(), lab.ask()
    assert lab.report_losing(told).stop
    lab.report(untold, settling(100, 1))
    curves = lab.call("GetCurves")
    copies = [start_server(postgres=postgres.new_database()), start_server()]
    source = server
    for index, copy in enumerate(copies):
        file = server.data.parent / f"backup{index}"
        run(natgrad_binary, "backup", file, "--server", source.address)
        copy.stop()
        store = ["--postgres", copy.postgres] if copy.postgres else ["--data", copy.data]
        run(natgrad_binary, "restore", file, *store)
        copy.start()
        source = copy
    for copy in copies:
        restored = Lab(copy.address)
        assert restored.call("GetCurves") == curves
        restored.tell(told, value=0)
        assert_stopped(restored.trial(told.id))
        assert restored.report_losing(untold).stop
