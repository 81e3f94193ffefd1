"""`Session.optimize` on pools of threads and processes, and on a Dask cluster."""

import os
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import distributed
import natgrad as ng
import pytest
from support.objectives import bowl_and_process, crash_in_trial_3, typo
from support.workers import PLANE, bowl


@pytest.fixture
def session(client):
    return client.create_session("s", PLANE, seed=1, max_evaluations=24)


@pytest.fixture(scope="module")
def dask_client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"allowed_failures": 0, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def processes(session):
    return {trial.metrics["process"] for trial in session.trials()} - {os.getpid()}


def test_a_pool_is_filled_and_left_open(session):
    together = threading.Barrier(6, timeout=30)
    with ThreadPoolExecutor(6) as pool:
        session.optimize(lambda trial: together.wait(), executor=pool)
        assert pool.submit(abs, -1).result() == 1
    assert session.progress.completed == 24


def test_a_process_pool(session):
    with ProcessPoolExecutor(2) as pool:
        with pytest.raises(ng.EvaluationError, match="pickle"):
            session.optimize(lambda trial: 0, executor=pool)
        with pytest.raises(ng.EvaluationError, match=r"return trail\["):
            session.optimize(typo, executor=pool)
        session.optimize(bowl_and_process, executor=pool)
    assert session.progress.completed == 24
    assert processes(session)


def test_a_broken_pool_gives_its_trials_back(session):
    with ProcessPoolExecutor(2) as pool, pytest.raises(ng.EvaluationError, match="broke"):
        session.optimize(crash_in_trial_3, executor=pool)
    assert (session.progress.running, session.progress.failed) == (0, 0)
    assert session.trial(3).state == "queued"


def test_own_processes_blame_a_crash_on_its_trial(session):
    session.optimize(crash_in_trial_3, workers=2, executor="processes")
    [crashed] = session.trials("state != completed")
    assert (crashed.id, crashed.state, session.progress.completed) == (3, "failed", 23)
    assert "died" in crashed.reason


def test_own_processes_keep_to_the_cpus_that_are_allowed(session):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        session.optimize(bowl_and_process, executor="processes")
    finally:
        os.sched_setaffinity(0, allowed)
    assert len(processes(session)) == 1


def test_own_processes_end_with_the_call(session):
    session.optimize(bowl_and_process, workers=2, executor="processes")
    assert processes(session)
    assert not any(Path(f"/proc/{pid:.0f}").exists() for pid in processes(session))


@pytest.mark.parametrize("as_executor", [False, True])
def test_a_dask_cluster(session, dask_client, as_executor):
    held = []
    executor = dask_client.get_executor() if as_executor else dask_client
    session.optimize(bowl_and_process, executor=executor)
    trials = session.trials()
    assert [trial.value for trial in trials] == [bowl(trial) for trial in trials]
    assert (len(trials), len(processes(session))) == (24, 2)
    for trial in trials:
        held.append(sum(each.start_time <= trial.start_time < each.end_time for each in trials))
    assert max(held) == 4


def test_dask_shows_a_typo_and_outlasts_a_crash(session, dask_client):
    with pytest.raises(ng.EvaluationError, match=r"return trail\["):
        session.optimize(typo, executor=dask_client)
    session.optimize(crash_in_trial_3, workers=1, executor=dask_client)
    [crashed] = session.trials("state != completed")
    assert crashed.id == 3 and "KilledWorker" in crashed.reason
