"""`should_stop` in every kind of process, with a private server, a token and TLS."""

import contextlib
import multiprocessing
import os
import pickle
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import distributed
import natgrad as ng
import pytest
from joblib.externals import loky
from natgrad._transport.measurements import forks
from support.certificates import Authority
from support.guarded_server import ADMIN
from support.settling import LINE, ask_once, check_results, run, settle
from support.workers import eventually

# Python warns of a fork beside threads, which is what these tests are about.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork")
FORK = multiprocessing.get_context("fork")
SETTINGS = {"algorithm": "sobol", "seed": 1, "max_evaluations": 16, "stop_early": True}


@pytest.fixture
def pads(tmp_path, monkeypatch):
    """The folder for temporary files."""
    (tmp_path / "pads").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "pads"))
    return tmp_path / "pads"


@pytest.fixture
def secure_client(guarded, working_directory):
    """It needs a token and a certificate, whose paths are relative."""
    authority = Authority(working_directory, "ca")
    cert, key = authority.sign("server")
    authority.sign("client")
    guarded.start("--tls-cert", cert, "--tls-key", key, "--tls-client-ca", authority.cert)
    with ng.connect(guarded.address, ADMIN, tls=ng.Tls("ca.pem", "client.pem", "client.key")) as it:
        yield it


@contextlib.contextmanager
def dask_client():
    cluster = distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


EXECUTORS = {
    "own": lambda: contextlib.nullcontext("processes"),  # They are spawned.
    "fork": lambda: ProcessPoolExecutor(1, FORK),
    "forkserver": lambda: ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")),
    "loky": lambda: loky.ProcessPoolExecutor(1),
    "dask": dask_client,
}


@pytest.mark.parametrize("name", EXECUTORS)
def test_every_executor_with_a_token_and_tls(secure_client, name, caplog):
    session = secure_client.create_session("s", LINE, **SETTINGS)
    with EXECUTORS[name]() as executor:
        session.optimize(settle, workers=1 if name == "own" else None, executor=executor)
    assert os.getpid() not in {trial.metrics["process"] for trial in check_results(session)}
    assert "cannot report" not in caplog.text


def test_threads(session):
    session.optimize(settle, workers=4)
    check_results(session)


def test_minimize_with_a_private_server_and_a_forked_pool(natgrad_binary):
    with ProcessPoolExecutor(1, FORK) as pool:
        result = ng.minimize(settle, LINE, executor=pool, binary=natgrad_binary, **SETTINGS)
    assert result.fun == result.x["x"] and "stopped early, which saved about" in result.message


def run_and_name_the_relay(trial, pipe):
    pipe.recv()
    pipe.send((run(trial), forks.relay._process.pid))


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_fork_in_the_middle_of_a_call(session):
    session.optimize(settle)
    session.set_budget(max_evaluations=100)
    trial = max(session.ask(4), key=lambda trial: trial["x"])
    updates = session.watch()
    waiting = threading.Thread(target=next, args=(updates,))
    waiting.start()

    near_end, far_end = FORK.Pipe()
    child = FORK.Process(target=run_and_name_the_relay, args=(trial, far_end))
    child.start()
    assert not trial.should_stop(0, 0)  # What this process heard must not outvote the child.
    near_end.send("go on")
    (step, was_stopped), relay = near_end.recv()
    child.join()
    session.tell(trial, -1)
    waiting.join()
    stored = session.trial(trial.id)
    assert was_stopped and stored.stopped_early and stored.last_measurement.step == step
    eventually(lambda: has_ended(relay))


def in_a_new_program(pickled, **environment):
    """What it logs when it calls `should_stop`."""
    program = "import pickle, sys; pickle.load(sys.stdin.buffer).should_stop(1, 5)"
    ended = subprocess.run(
        [sys.executable, "-c", program],
        input=pickled,
        cwd="/",
        env=os.environ | environment,
        capture_output=True,
        check=True,
    )
    return ended.stderr.decode()


def test_a_pickled_trial_can_use_the_token_but_does_not_hold_it(pads, secure_client):
    session = secure_client.create_session("s", LINE)
    first, second = session.ask(2)
    assert not list(pads.iterdir())
    pickles = [pickle.dumps(first), pickle.dumps(second)]
    [pad] = pads.iterdir()
    assert pad.stat().st_mode & 0o077 == 0
    shown = repr((first, vars(first), first._repr_html_())).encode()
    assert not any(
        b"secret" in each or b"KEY" in each for each in [*pickles, pad.read_bytes(), shown]
    )

    assert not in_a_new_program(pickles[0])
    assert session.trial(first.id).last_measurement == (1, 5)
    pad.unlink()  # As on another machine.
    assert "set NATGRAD_TOKEN" in in_a_new_program(pickles[1])
    assert session.trial(second.id).last_measurement is None
    assert not in_a_new_program(pickles[1], NATGRAD_TOKEN=ADMIN)
    assert session.trial(second.id).last_measurement == (1, 5)


def test_closing_the_client_makes_a_pickles_token_useless(pads, guarded):
    guarded.start()
    with ng.connect(guarded.address, ADMIN) as client:
        [trial] = client.create_session("s", LINE).ask()
        pickle.dumps(trial)
        assert list(pads.iterdir())
    assert not list(pads.iterdir()) and trial.should_stop(1, 1) is False


def test_another_machine_does_not_try_its_own_loopback(session, monkeypatch, caplog):
    session.set_budget(max_evaluations=2)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        monkeypatch.setattr(socket, "gethostname", lambda: "the-laptop")
        [trial] = session.ask()
        assert pool.submit(ask_once, trial).result() is False
        session.tell(trial, 1)
        assert session.trial(1).last_measurement is None
        session.optimize(settle, executor=pool)
    assert "is local to the machine the-laptop" in caplog.text
    assert session.trial(2).value is not None and len(session.curves(2)[0].steps) == 11
