"""`minimize`, and the life of its private server."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import natgrad as ng
import pytest
from support.objectives import typo
from support.workers import PLANE, bowl, eventually

# A forked child outlives the program, as the workers of a pool do.
STALLS_IN_TRIAL_5 = """
import os, sys, natgrad as ng
def f(trial):
    if trial.id == 5:
        if os.fork() == 0:
            os.read(0, 1)
            os._exit(0)
        print(flush=True)
        os.read(0, 1)
    return float(trial["x"] @ trial["x"])
ng.minimize(f, {"x": ng.Vector(2, lower=-5, upper=5)}, max_evaluations=9, data=sys.argv[1])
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
    called = []
    result = ng.minimize(
        lambda trial: called.append(trial.id) or 1, PLANE, max_evaluations=9, data=tmp_path
    )
    assert (called, result.nfev) == ([5, 6, 7, 8, 9], 9)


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
