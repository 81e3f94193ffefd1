"""The client's calls, against the real server."""

import math
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import natgrad as ng
import numpy as np
import pytest
from support.workers import PLANE, bowl, eventually, facts, work

OPTIONS = [1, 2.0, "a b; $(x)", False, None]
MIXED = {
    "real": ng.Real(np.float32(1), np.int64(4), initial=2),
    "integer": ng.Integer(1, 100, log=True, initial=np.int32(3)),
    "choice": ng.Choice(OPTIONS, initial=2.0),
    "ordinal": ng.Ordinal(np.array(["s", "m", "l"])),
    "vector": ng.Vector(np.int64(3), np.zeros(3), [1, 2, 3], initial=0.5, scale=0.1),
    "spins": ng.Spins(11, initial=np.ones(11, dtype=np.int8)),
    "bits": ng.Bits(9),
}


def test_values_arrive_in_their_natural_types(client):
    trials = client.create_session("s", MIXED, "random", seed=1).ask(100)
    for trial in trials:
        assert list(trial.params) == list(MIXED)
        assert [type(trial[name]) for name in ("real", "integer", "ordinal")] == [float, int, str]
        arrays = [(trial[name].shape, trial[name].dtype) for name in ("vector", "spins", "bits")]
        assert arrays == [((3,), np.float64), ((11,), np.int64), ((9,), np.int64)]
    assert {repr(trial["choice"]) for trial in trials} == set(map(repr, OPTIONS))
    assert set(np.concatenate([trial["spins"] for trial in trials])) == {-1, 1}
    assert set(np.concatenate([trial["bits"] for trial in trials])) == {0, 1}


def test_trials_of_one_session_import_exactly_into_another(client):
    old = client.create_session("old", MIXED, "random", seed=1, max_evaluations=20)
    work(old, lambda trial: trial["real"])
    new = client.create_session("new", MIXED)
    answers = new.import_trials((trial.params, trial.value) for trial in old.trials())
    assert [answer.trial_id for answer in answers] == list(range(1, 21))
    assert [row[3:] for row in facts(new.trials())] == [row[3:] for row in facts(old.trials())]


def test_a_result_is_stored_as_told(client):
    session = client.create_session("s", PLANE)
    [trial] = session.ask()
    assert (trial.state, trial.value, str(trial.state)) == ("running", None, "running")
    answer = session.tell(trial, np.float32(0.5), np.array([-1, 0]), {"gain": np.int64(3)})
    assert answer == ng.Acknowledgement(1, ng.TrialState.COMPLETED, repeated=False, note="")
    [stored] = session.trials()
    assert (stored.value, stored.constraints, stored.feasible) == (0.5, [-1, 0], True)
    assert stored.metrics == {"gain": 3, "value": 0.5}
    assert (stored.seed, stored.worker) == (trial.seed, client.worker)
    assert stored.start_time <= stored.end_time


def test_the_objective_may_be_a_named_metric(client):
    session = client.create_session("s", PLANE, objective="gain", direction="Maximize")
    for trial in session.ask(3):
        session.tell(trial, metrics={"gain": trial.id})
    assert (session.best().id, session.best().value) == (3, 3)


def test_a_note_is_logged(client, caplog):
    session = client.create_session("s", PLANE)
    answer = session.tell(session.ask()[0], math.nan)
    assert answer.state == "failed" and answer.note
    assert answer.note in caplog.text


def test_there_is_no_best_without_a_feasible_trial(client):
    session = client.create_session("s", PLANE)
    first, second = session.ask(2)
    session.tell(first, 1, constraints=[0.1])
    session.fail(second, ZeroDivisionError("in the solver"))
    assert session.trial(2).reason == "ZeroDivisionError: in the solver"
    with pytest.raises(ng.NoFeasibleTrialError, match="1 broke a constraint, 1 failed"):
        session.best()


def test_tell_and_ask_runs_a_session(client):
    session = client.create_session("s", PLANE, max_evaluations=10)
    trials = session.tell_and_ask([], 4)
    while trials:
        trials = session.tell_and_ask([(trial, trial.id) for trial in trials], 4)
    assert [trial.id for trial in session.trials("value > 7.5 AND state = completed")] == [8, 9, 10]
    assert session.ask(0) == session.tell_many([]) == session.import_trials([]) == []


def test_done_follows_other_workers_and_the_budget(client, other_client):
    session = client.create_session("s", PLANE, max_evaluations=3)
    assert (session.done, session.stop_reason) == (False, None)
    work(other_client.session("s"))
    assert (session.done, session.stop_reason, session.ask()) == (True, "max_evaluations", [])
    assert "3" in session.stop_message
    other_client.create_session("s", PLANE, max_evaluations=5)
    assert not session.done
    other_client.create_session("s", PLANE, max_evaluations=4)
    assert len(work(session)) == 2


def test_only_the_given_limits_change(client):
    session = client.create_session("s", PLANE, target=0, max_duration=timedelta(hours=1))
    assert session.budget == ng.Budget(None, 0, 3600)
    session.set_budget(max_evaluations=1e3, target=None)
    assert session.budget == ng.Budget(1000, None, 3600)


def test_a_paused_session_hands_out_nothing_and_accepts_results(client):
    session = client.create_session("s", PLANE)
    [trial] = session.ask()
    session.pause()
    assert (session.progress.state, session.done, session.ask(wait=False)) == ("paused", False, [])
    session.tell(trial, 1)
    session.resume()
    assert len(session.ask()) == 1


def test_a_handle_does_not_read_the_trials_of_a_later_session(client):
    old = client.create_session("s", {"x": ng.Real(0, 1)})
    old.delete()
    client.create_session("s", {"x": ng.Real(0, 1)}).ask()
    with pytest.raises(ng.NotFoundError, match="was deleted"):
        old.trials()


def test_sessions_are_listed_and_deleted(client):
    for name in ("b", "é/ ?", "a"):
        client.create_session(name, PLANE)
    client.session("b").delete()
    client.session("a").pause()
    assert [session.name for session in client.sessions()] == ["a", "é/ ?"]
    assert [session.name for session in client.sessions("state = paused")] == ["a"]
    with pytest.raises(ng.NotFoundError):
        client.session("b")


def test_distributions(client):
    gaussian = client.create_session("g", PLANE).distribution().gaussian
    assert gaussian.variables == ["x[0]", "x[1]"]
    assert gaussian.correlations == pytest.approx(np.eye(2))
    spins = client.create_session("s", {"s": ng.Spins(30)}, "sngd").distribution()
    assert spins.gaussian is None
    assert spins.marginals["s[29]"] == pytest.approx([0.5, 0.5])


def test_a_watch_misses_nothing_through_a_restart(server, client):
    session = client.create_session("s", PLANE, max_evaluations=4)
    trials = session.ask(4)
    session.tell(trials[0], 1)
    updates = session.watch()
    session.tell(trials[2], 3)
    seen = eventually(lambda: next(updates).trials)
    server.restart()
    session.tell_many([(trials[1], 2)])
    session.tell(trials[3], 4)
    seen += [trial for update in updates for trial in update.trials]
    assert [trial.id for trial in seen] == [3, 2, 4]
    assert [t.id for update in session.watch(0) for t in update.trials] == [1, 3, 2, 4]


def test_threads_share_one_session(client):
    session = client.create_session("s", {"x": ng.Vector(8)}, max_evaluations=200)
    with ThreadPoolExecutor(8) as pool:
        told = [result for results in pool.map(work, [session] * 8) for result in results]
    assert sorted(told) == [(trial.id, bowl(trial)) for trial in session.trials()]


def test_a_held_trial_outlives_its_lease_and_a_dropped_one_does_not(client):
    session = client.create_session("s", PLANE, max_evaluations=3, lease_duration=0.6)
    kept = session.ask()
    time.sleep(0.2)
    session.ask()
    eventually(lambda: session.trial(2).state == "queued")
    assert session.trial(kept[0].id).state == "running"


def test_a_worker_gets_its_trials_back_under_its_old_name(server, other_client):
    other_client.create_session("s", PLANE).ask(2)
    with ng.connect(server.address, worker="other") as reborn:
        session = reborn.session("s")
        assert session.release_leases() == [1, 2]
        assert [trial.id for trial in session.ask(3)] == [1, 2, 3]


def test_trials_and_errors_can_be_pickled(client):
    session = client.create_session("s", PLANE)
    copy = pickle.loads(pickle.dumps(session.ask()[0]))
    session.tell(copy, 1)
    with pytest.raises(ng.AlreadyExistsError) as conflict:
        session.tell(copy, 2)
    error = pickle.loads(pickle.dumps(conflict.value))
    assert (str(error), error.field) == (str(conflict.value), conflict.value.field)
