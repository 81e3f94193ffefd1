"""`minimize`, and the life of its private server."""

import contextlib
import functools
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import natgrad as ng
import numpy as np
import pytest
from support.objectives import typo
from support.workers import PLANE, bowl, eventually

# A forked child outlives the program, as the workers of a pool do.
STALLS_IN_TRIAL_5 = """
import os, select, sys, natgrad as ng
def f(trial):
    if trial.id == 5:
        if os.fork() == 0:
            os.read(0, 1)
            os._exit(0)
        print(flush=True)
        while not select.select([0], [], [], 0.05)[0]:  # One long wait could miss the signal.
            pass
    return float(((trial["x"] - 1) ** 2).sum())
data = sys.argv[1] if sys.argv[1:] else None
ng.minimize(f, {"x": ng.Vector(2, lower=-5, upper=5)}, max_evaluations=9, data=data)
"""


@pytest.fixture(autouse=True)
def binary_on_the_path(natgrad_binary, monkeypatch):
    monkeypatch.setenv("PATH", str(natgrad_binary.parent), prepend=os.pathsep)
    monkeypatch.delenv("NATGRAD_BINARY", raising=False)


def is_served(folder):
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if f"--data={folder}".encode() in command.read_bytes():
                return True
    return False


def test_it_needs_only_a_function_and_a_space(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = ng.minimize(bowl, PLANE, seed=1)
    assert (result.success, result.status) == (True, "converged")
    assert result.x["x"] == pytest.approx([1, 1], abs=1e-5)
    assert pickle.loads(pickle.dumps(result)).nfev == result["nfev"]
    assert "nfev: " in repr(result) and not hasattr(result, "jac")
    assert list(tmp_path.iterdir()) == []


def test_a_given_server_is_used(server, client, monkeypatch):
    monkeypatch.setenv("PATH", "")
    results = [
        ng.minimize(bowl, PLANE, max_evaluations=5, server=x) for x in (client, server.address)
    ]
    monkeypatch.setenv("NATGRAD_SERVER", server.address)
    results.append(ng.minimize(bowl, PLANE, max_evaluations=5, name="mine"))
    assert {session.name for session in client.sessions()} == {r.session_name for r in results}
    assert len(client.sessions()) == 3


def test_the_server_ends_with_an_error(tmp_path):
    with pytest.raises(ng.EvaluationError):
        ng.minimize(typo, PLANE, data=tmp_path)
    assert not is_served(tmp_path)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_the_server_ends_with_python_and_the_folder_resumes(tmp_path, how):
    with subprocess.Popen(
        [sys.executable, "-c", STALLS_IN_TRIAL_5, tmp_path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as program:
        program.stdout.readline()
        assert is_served(tmp_path)
        program.send_signal(how)
        eventually(lambda: not is_served(tmp_path))
    assert resume(tmp_path) == [5, 6, 7, 8, 9]


def resume(data):
    """The ids of the new trials that `STALLS_IN_TRIAL_5` evaluates when it is run again."""
    called = []
    result = ng.minimize(
        lambda trial: called.append(trial) or bowl(trial), PLANE, max_evaluations=9, data=data
    )
    assert result.nfev == 9
    assert sum(trial.state == "completed" for trial in called) in (1, 2)
    return [trial.id for trial in called if trial.state == "running"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_call_without_a_folder_says_how_to_recover(tmp_path, monkeypatch, caplog, how):
    monkeypatch.chdir(tmp_path)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", STALLS_IN_TRIAL_5], **pipes) as program:
        program.stdout.readline()
        [folder] = tmp_path.iterdir()
        ng.minimize(bowl, PLANE, max_evaluations=1)
        assert caplog.text == "", "a call that still runs is no leftover"
        program.send_signal(how)
        program.wait()
        message = program.communicate()[1].decode()
    assert f"data={str(folder)!r}" in message
    assert folder.stat().st_mode & 0o777 == 0o700

    # A scheduler kills every process of a job, so the next call must say it too.
    ng.minimize(bowl, PLANE, max_evaluations=1)
    assert (f"data={str(folder)!r}" in caplog.text) == (how == signal.SIGKILL)
    eventually(lambda: not is_served(folder))
    assert resume(folder) == [5, 6, 7, 8, 9]
    assert list(tmp_path.iterdir()) == [folder]


def test_an_error_before_any_result_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ng.EvaluationError):
        ng.minimize(typo, PLANE)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def again(client):
    """Runs `minimize` under one name."""
    return functools.partial(ng.minimize, space=PLANE, server=client, name="s", seed=1)


@pytest.mark.parametrize("budget", [60, 70])
@pytest.mark.parametrize(
    "changed",
    [
        lambda trial: 2 * bowl(trial),
        lambda trial: bowl(trial) + (bowl(trial) < 1e-3),
        lambda trial: ng.Result(value=bowl(trial), constraints=[-1]),
        lambda trial: 1 / 0,
    ],
)
def test_a_changed_function_does_not_mix_with_stored_results(client, again, changed, budget):
    first = again(bowl, max_evaluations=60)
    with pytest.raises(ng.FailedPreconditionError, match=r"(?s)gave value = .*now gives.*Undo"):
        again(changed, max_evaluations=budget)
    assert len(client.session("s").trials()) == 60

    def rewritten(trial):
        x = trial["x"]
        return {"value": x @ x - 2 * x.sum() + 2, "seconds": 3}

    result = again(rewritten, max_evaluations=budget)
    assert result.nfev == budget and result.fun <= first.fun


def test_a_private_server_whose_disk_is_full_is_waited_for(caplog):
    def limit_files(size):
        for task in Path("/proc/self/task").iterdir():
            for pid in (task / "children").read_text().split():
                if b"serve" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    resource.prlimit(
                        int(pid), resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
                    )

    def make_room_once_it_waits():
        eventually(lambda: "goes on trying" in caplog.text)
        limit_files(resource.RLIM_INFINITY)

    def f(trial):
        if trial.id == 3:
            limit_files(4096)
            threading.Thread(target=make_room_once_it_waits).start()
        return bowl(trial)

    assert ng.minimize(f, PLANE, max_evaluations=5).nfev == 5


def penalized(trial):
    return bowl(trial) if trial["x"][0] > 0.5 else 1e20


@pytest.mark.parametrize(
    ("f", "changed"),
    [
        (penalized, lambda trial: penalized(trial) + 30),
        (lambda trial: bowl(trial) - 7.5e7, lambda trial: 1.5 * bowl(trial) - 7.5e7 + 1),
    ],
)
def test_a_penalty_or_an_offset_hides_no_change(again, f, changed):
    again(f, max_evaluations=60)
    again(f, max_evaluations=61)
    with pytest.raises(ng.FailedPreconditionError):
        again(changed, max_evaluations=70)


def test_a_new_fork_is_checked_against_its_imports(client, again):
    again(bowl, max_evaluations=20)
    client.session("s").fork("forked")
    with pytest.raises(ng.FailedPreconditionError):
        again(lambda trial: bowl(trial) + 100, name="forked", max_evaluations=20)
    assert again(bowl, name="forked", max_evaluations=20).nfev == 20


def test_a_solver_that_starts_from_its_last_solution_is_no_change(again):
    def new_solver():
        solution = 0.0

        def solve(trial):
            nonlocal solution
            while abs((error := bowl(trial) + 1 - solution) / (bowl(trial) + 1)) > 1e-4:
                solution += error / 2
            return solution

        return solve

    again(new_solver(), max_evaluations=30)
    assert again(new_solver(), max_evaluations=31).nfev == 31


def test_a_changed_global_shows_both_values_in_a_folder(tmp_path):
    settings = {"offset": 3}

    def f(trial):
        return settings["offset"]

    ng.minimize(f, PLANE, max_evaluations=3, data=tmp_path)
    settings["offset"] = 4
    with pytest.raises(ng.FailedPreconditionError, match="gave value = 3, and now gives value = 4"):
        ng.minimize(f, PLANE, max_evaluations=3, data=tmp_path)


@pytest.mark.parametrize("noisy", [False, True])
def test_noise_is_no_change_but_a_shift_is(again, noisy):
    random = np.random.default_rng(1)
    for budget in 20, 30, 40:
        result = again(lambda t: bowl(t) + random.normal(), max_evaluations=budget, noisy=noisy)
        assert result.nfev == budget
    with pytest.raises(ng.FailedPreconditionError, match="not the function"):
        again(lambda t: bowl(t) + random.normal(1000), max_evaluations=50, noisy=noisy)


def test_a_budget_set_by_hand_stands_until_the_program_changes_its_own(tmp_path):
    def run(budget):
        return ng.minimize(bowl, PLANE, max_evaluations=budget, data=tmp_path).nfev

    def set_by_hand(budget):
        with ng.start_server(tmp_path) as client:
            client.session("minimize").set_budget(budget)

    assert run(5) == 5
    set_by_hand(8)
    assert run(5) == 8
    set_by_hand(100)
    assert run(10) == 10
    assert run(None) == 10


def test_the_server_outlives_its_thread_and_admits_no_second(tmp_path):
    with ThreadPoolExecutor(1) as pool:
        starting = pool.submit(ng.start_server, tmp_path)
    with starting.result() as client:
        with pytest.raises(ng.UnavailableError, match=f"did not start.*{tmp_path.name}"):
            ng.start_server(tmp_path)
        assert client.sessions() == []
    assert not is_served(tmp_path)


def test_a_missing_binary_says_how_to_get_it(natgrad_binary, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ng.FailedPreconditionError, match=r"scripts/build.*NATGRAD_BINARY"):
        ng.minimize(bowl, PLANE)
    assert ng.minimize(bowl, PLANE, max_evaluations=1, binary=natgrad_binary).nfev == 1
    monkeypatch.setenv("NATGRAD_BINARY", str(natgrad_binary))
    assert ng.minimize(bowl, PLANE, max_evaluations=1).nfev == 1
