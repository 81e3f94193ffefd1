"""`Session.optimize` on pools of threads and processes, and on a Dask cluster."""

import functools
import os
import subprocess
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import distributed
import natgrad as ng
import pytest
from support.objectives import (
    bowl_and_process,
    crash_in_trial_3,
    killed_in_trials_3_and_5,
    quote_a_file,
    typo,
)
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
    assert (crashed.attempt, crashed.failure_kind) == (1, "reported")


def run_a_killed_simulator(trial):
    if trial.id == 3 or (trial.id, trial.attempt) == (5, 1):
        subprocess.run(["sh", "-c", "kill -KILL $$"], check=True)
    return bowl(trial)


@pytest.mark.parametrize(
    ("f", "executor"), [(killed_in_trials_3_and_5, "processes"), (run_a_killed_simulator, None)]
)
def test_a_kill_from_outside_fails_a_point_only_the_third_time(session, f, executor):
    session.optimize(f, workers=1, executor=executor)
    [killed] = session.trials("state != completed")
    assert (killed.id, killed.attempt, killed.failure_kind) == (3, 3, "killed")
    assert (session.trial(5).attempt, session.progress.completed) == (2, 23)


@pytest.mark.parametrize("executor", [None, "processes"])
def test_a_token_stays_out_of_reasons_and_logs(server, session, tmp_path, caplog, executor):
    token = "token-that-f-quotes"
    (tmp_path / "settings").write_text(token)
    f = functools.partial(quote_a_file, tmp_path / "settings")
    with ng.connect(server.address, token) as client, pytest.raises(ng.EvaluationError) as error:
        client.session("s").optimize(f, workers=1, executor=executor, max_failures=1)
    for text in session.trial(1).reason, caplog.text, str(error.value):
        assert "the settings were [hidden]" in text and token not in text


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
