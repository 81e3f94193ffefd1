"""Ctrl-C in a script that calls `minimize`. As from a terminal, the whole process group gets it."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import natgrad as ng
import psutil
import pytest
from support.workers import eventually

HEAD = """
import json, os, signal, subprocess, sys, time
import natgrad as ng

def stall():
    os.write(1, b"stalled\\n")
    while True:  # One long wait could miss the signal.
        time.sleep(0.02)

def f(trial):
    if trial.id > 4:
        stall()
    return -trial.id

def run(f, **settings):
    result = ng.minimize(f, {"x": ng.Real(0, 1)}, **settings)
    fields = [result[key] for key in ("success", "status", "fun", "nfev", "message")]
    print(json.dumps(fields), flush=True)

if __name__ == "__main__":
"""


class Script:
    def __init__(self, process, folder):
        self.process = process
        self._folder = folder

    def press_ctrl_c(self, stalls=1, send=os.killpg):
        for _ in range(stalls):
            assert self.process.stdout.readline() == "stalled\n"
        send(self.process.pid, signal.SIGINT)

    def result(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def other_programs(self):
        """Those that run in the script's folder, but for the helper of multiprocessing."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (entry / "cwd").readlink() == self._folder:
                    found.append((entry / "cmdline").read_text())
        return [each for each in found if "script.py" not in each and "tracker" not in each]


@pytest.fixture
def start(natgrad_binary, tmp_path):
    with contextlib.ExitStack() as cleanup:

        def start(*lines, head=""):
            (tmp_path / "script.py").write_text(head + HEAD + "".join(f"    {x}\n" for x in lines))
            process = subprocess.Popen(
                [sys.executable, "script.py"],
                cwd=tmp_path,
                env=os.environ | {"NATGRAD_BINARY": str(natgrad_binary)},
                text=True,
                start_new_session=True,
                **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
            )
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            return Script(process, tmp_path)

        yield start


@pytest.mark.parametrize(("workers", "executor"), [(1, None), (2, None), (2, "processes")])
def test_it_returns_what_it_has_and_leaves_no_process(
    start, tmp_path, natgrad_binary, workers, executor
):
    script = start(
        f"run(f, workers={workers}, executor={executor!r})",
        "assert signal.getsignal(signal.SIGINT) is signal.default_int_handler",
        "sys.stdin.read()",
    )
    script.press_ctrl_c(stalls=workers)
    message = "interrupted by Ctrl-C after 4 evaluations"
    assert script.result() == [False, "interrupted", -4, 4, message]
    eventually(lambda: script.other_programs() == [])
    errors = script.process.communicate()[1]
    assert script.process.returncode == 0 and "Traceback" not in errors

    [folder] = tmp_path.glob("natgrad-minimize-*")
    assert f"data={str(folder)!r}" in errors
    with ng.start_server(folder, binary=natgrad_binary) as client:
        states = [trial.state for trial in client.session("minimize").trials()]
    assert states == ["completed"] * 4 + ["queued"] * workers


@pytest.mark.parametrize("workers", [1, 2])
def test_before_any_result(start, tmp_path, workers):
    script = start(f"run(lambda trial: stall(), workers={workers})")
    script.press_ctrl_c(stalls=workers)
    assert script.result()[:4] == [False, "interrupted", None, 0]
    assert script.process.wait() == 0
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_the_first_results_may_come_after_it(start, tmp_path):
    script = start(
        "import concurrent.futures, threading",
        "returned = threading.Event()",
        "def slow(trial):",
        "    os.write(1, b'stalled\\n')",
        "    returned.wait()",
        "    return -trial.id",
        "run(slow, executor=concurrent.futures.ThreadPoolExecutor(3))",
        "returned.set()",
    )
    script.press_ctrl_c(stalls=3)
    assert script.result()[:4] == [False, "interrupted", None, 0]
    errors = script.process.communicate()[1]
    [folder] = tmp_path.glob("natgrad-minimize-*")
    assert f"data={str(folder)!r}" in errors

    script = start(
        "def same(trial):",
        "    print('evaluated', trial.id, trial.state, file=sys.stderr)",
        "    return -trial.id",
        f"run(same, max_evaluations=3, data={str(folder)!r})",
    )
    assert script.result()[:4] == [True, "max_evaluations", -3, 3]
    # Ctrl-C may have come while the third trial was being handed to its thread.
    evaluated = script.process.communicate()[1]
    assert "1 running" not in evaluated and "2 running" not in evaluated


def test_the_penalty_for_a_killed_simulator_is_no_result(start, tmp_path):
    script = start(
        "def simulate(trial):",
        "    code = subprocess.call('echo stalled; exec sleep 100', shell=True)",
        "    return 1e9 if code else 0",
        "run(simulate, workers=3)",
    )
    script.press_ctrl_c(stalls=3)
    assert script.result()[:4] == [False, "interrupted", None, 0]
    assert script.process.wait() == 0
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


# This simulator runs until the file "go" exists, and then fails if it has had a SIGINT.
SLOW_TO_DIE = """
import concurrent.futures, multiprocessing, threading, traceback

SIMULATOR = "trap 'code=1' INT; echo stalled; until [ -e go ]; do sleep 0.02; done; exit ${code-0}"

def simulate(trial, **settings):
    return 1e9 if subprocess.call(SIMULATOR, shell=True, **settings) else 1

def detached(trial):
    return simulate(trial, start_new_session=True)

def under_os_system(trial):
    return 1e9 if os.system(SIMULATOR) else 1

def catching(trial):
    simulator = subprocess.Popen(SIMULATOR, shell=True, stdout=subprocess.PIPE)
    try:
        os.write(1, simulator.stdout.readline())
        simulator.wait()
    except KeyboardInterrupt:
        pass
    return 1e9 if simulator.wait() else 1

def report_when_the_loop_waits():
    def is_waiting():
        stack = traceback.walk_stack(sys._current_frames()[threading.main_thread().ident])
        return any(frame.f_code is concurrent.futures.wait.__code__ for frame, _ in stack)

    while not is_waiting():
        time.sleep(0.01)
    os.write(1, b"stalled\\n")

def open_session(address):
    return ng.connect(address).create_session("s", {"x": ng.Real(0, 1)}, max_evaluations=1)
"""


def stored_after_interrupt(start, server, client, tmp_path, send, f, executor, setup="", delay=0):
    """The one trial of an `optimize` whose evaluation ends only after the KeyboardInterrupt."""
    script = start(
        f"session, executor = open_session({server.address!r}), {executor}",
        setup,
        "threading.Thread(target=report_when_the_loop_waits).start()",
        f"try: session.optimize({f}, workers=1, executor=executor)",
        "except KeyboardInterrupt: print('[]', flush=True)",
        "executor.shutdown()",
        head=SLOW_TO_DIE,
    )
    script.press_ctrl_c(stalls=2, send=send)
    script.result()
    time.sleep(delay)
    (tmp_path / "go").touch()
    assert script.process.wait() == 0
    return client.session("s").trial(1)


THREADS = "concurrent.futures.ThreadPoolExecutor(1)"
PROCESSES = "concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context('spawn'))"


@pytest.mark.parametrize(("f", "executor"), [("simulate", THREADS), ("catching", PROCESSES)])
def test_a_simulator_that_is_slow_to_die_leaves_no_penalty(
    start, server, client, tmp_path, f, executor
):
    arguments = (start, server, client, tmp_path, os.killpg, f, executor)
    assert stored_after_interrupt(*arguments, delay=2.5).state == "queued"


@pytest.mark.parametrize(
    ("send", "f", "executor"),
    [
        pytest.param(os.kill, "simulate", THREADS, id="to one process, with threads"),
        pytest.param(os.kill, "simulate", PROCESSES, id="to one process, with processes"),
        pytest.param(os.killpg, "detached", THREADS, id="simulator in another group"),
    ],
)
def test_a_simulator_that_the_signal_missed_keeps_its_result(
    start, server, client, tmp_path, send, f, executor
):
    assert stored_after_interrupt(start, server, client, tmp_path, send, f, executor).value == 1


def test_a_simulator_that_the_programs_handler_ends_leaves_no_penalty(
    start, server, client, tmp_path
):
    setup = (
        "signal.signal(signal.SIGINT, lambda *_: "
        "[child.send_signal(signal.SIGINT) for child in psutil.Process().children() "
        "if SIMULATOR in child.cmdline()] and signal.default_int_handler(0, None)); import psutil"
    )
    arguments = (start, server, client, tmp_path, os.kill, "simulate", THREADS, setup)
    assert stored_after_interrupt(*arguments).state == "queued"


@pytest.mark.parametrize(
    ("f", "workers"), [("under_os_system", 1), ("under_os_system", 2), ("catching", 1)]
)
def test_a_signal_that_f_swallows_leaves_no_penalty(start, server, client, tmp_path, f, workers):
    script = start(f"open_session({server.address!r}).optimize({f}, {workers})", head=SLOW_TO_DIE)
    script.press_ctrl_c()
    (tmp_path / "go").touch()
    assert "goes out again" in script.process.communicate()[1]
    trial = client.session("s").trial(1)
    assert (trial.value, trial.attempt) == (1, 2)


def test_a_simulation_that_ended_before_the_signal_keeps_its_result(start):
    script = start(
        "import concurrent.futures, threading",
        "may_end, pool = threading.Event(), concurrent.futures.ThreadPoolExecutor(2)",
        "def simulate(trial):",
        "    if trial.id == 2: may_end.wait()",
        "    subprocess.call('true')",
        "    return -trial.id",
        "def callback(x):  # The loop is held here, so it cannot collect trial 2.",
        "    may_end.set(); pool.shutdown(); stall()",
        "run(simulate, executor=pool, callback=callback)",
    )
    script.press_ctrl_c()
    assert script.result()[:4] == [False, "interrupted", -2, 2]


def test_the_witness_of_signals_ends_with_the_last_evaluation(client):
    def witnesses():
        children = psutil.Process().children()
        return [child for child in children if "natgrad-signal-witness" in child.cmdline()]

    def f(trial):
        if trial.id == 1:
            return release.wait()
        raise ValueError

    earlier, release = witnesses(), threading.Event()
    session = client.create_session("s", {"x": ng.Real(0, 1)})
    with pytest.raises(ng.EvaluationError):
        session.optimize(f, workers=2, max_failures=1)
    [witness] = set(witnesses()) - set(earlier)
    release.set()
    eventually(lambda: not witness.is_running())
    eventually(lambda: session.trial(1).value == 1)


def test_processes_that_still_import_end_quietly(start, tmp_path):
    (tmp_path / "heavy.py").write_text(
        "import os, time\n"
        "def f(trial): return 0\n"
        "if 'IS_WORKER' in os.environ:\n"
        "    os.write(1, b'stalled\\n')\n"
        "    while True: time.sleep(0.02)\n"
        "os.environ['IS_WORKER'] = 'yes'\n"
    )
    script = start(
        "def linger(*_):  # So that the workers meet the signal before they are killed.",
        "    time.sleep(0.3)",
        "    raise KeyboardInterrupt",
        "signal.signal(signal.SIGINT, linger)",
        "run(heavy.f, workers=2, executor='processes')",
        head="import heavy\n",
    )
    script.press_ctrl_c(stalls=2)
    assert script.result()[:4] == [False, "interrupted", None, 0]
    assert "Traceback" not in script.process.communicate()[1]
    assert script.other_programs() == [] and not list(tmp_path.glob("natgrad-*"))


def test_while_the_server_starts(start, tmp_path, natgrad_binary):
    slow = tmp_path / "slow"
    slow.write_text(
        f'#!/bin/sh\ntouch begun\nuntil [ -e go ]; do sleep 0.02; done\nexec {natgrad_binary} "$@"'
    )
    slow.chmod(0o755)
    script = start("run(f, binary='./slow')", "sys.stdin.read()")
    eventually((tmp_path / "begun").exists)
    script.press_ctrl_c(stalls=0)
    (tmp_path / "go").touch()
    assert script.result()[:4] == [False, "interrupted", None, 0]
    assert script.other_programs() == []


@pytest.mark.parametrize("answer", ["float('nan')", "-1000"])
def test_a_function_that_catches_it_gives_no_result_and_the_search_ends(start, answer):
    script = start(
        "def careless(trial):",
        "    try: return f(trial)",
        f"    except BaseException: return {answer}",
        "run(careless)",
    )
    script.press_ctrl_c()
    assert script.result()[:4] == [False, "interrupted", -4, 4]


def test_a_second_one_leaves_at_once(start):
    script = start(
        "def stubborn(trial):",
        "    try: return f(trial)",
        "    except KeyboardInterrupt: time.sleep(0.2); stall()",
        "run(stubborn)",
    )
    script.press_ctrl_c()
    script.press_ctrl_c()
    output, errors = script.process.communicate()
    assert (script.process.returncode, output) == (-signal.SIGINT, "")
    assert "data=" in errors and script.other_programs() == []


def test_a_second_one_ends_a_loop_of_calls(start):
    script = start(
        "ng._minimize.ctrl_c.SECOND_PRESS_SECONDS = 1000  # However slow this machine is.",
        "for _ in range(100): run(f)",
    )
    script.press_ctrl_c()
    assert script.result()[1] == "interrupted"
    script.press_ctrl_c()
    output, errors = script.process.communicate()
    assert (script.process.returncode, output) == (-signal.SIGINT, "")
    assert "press Ctrl-C again" in errors and script.other_programs() == []


def test_half_an_inner_search_is_no_result_of_the_outer_one(start):
    script = start("run(lambda trial: ng.minimize(f, {'y': ng.Real(0, 1)}).fun)")
    script.press_ctrl_c()
    assert script.result()[:4] == [False, "interrupted", None, 0]


def test_the_programs_own_handler_decides(natgrad_binary):
    presses = []
    earlier = signal.signal(signal.SIGINT, lambda *_: presses.append("pressed"))
    try:
        result = ng.minimize(
            lambda x: signal.raise_signal(signal.SIGINT) or x[0],
            [0],
            max_evaluations=3,
            binary=natgrad_binary,
        )
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert (result.status, len(presses)) == ("max_evaluations", 3)
