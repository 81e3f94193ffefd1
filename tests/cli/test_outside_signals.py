"""Simulators that a scheduler, the kernel or a person ends."""

import json
import os
import signal

import pytest

# Prints its progress, and hangs the first time that it runs.
PROGRESS = """trap 'exit %d' TERM USR2; echo 99
if [ ! -e "$NOTES/pid" ]; then echo $$ > "$NOTES/pid"; sleep 1000 & wait; fi; echo 1 # $1"""
PERSISTENT = """
import json, os, signal, sys, time
signal.signal(signal.SIGTERM, signal.default_int_handler)
for line in sys.stdin:
    value = 1
    try:
        if not os.path.exists(os.environ["NOTES"] + "/pid"):
            print(os.getpid(), file=open(os.environ["NOTES"] + "/pid", "w"), flush=True)
            time.sleep(1000)
    except KeyboardInterrupt:
        value = 99
    print(json.dumps({"value": value}), flush=True)
"""


def start(cli):
    """The run, and its simulator's process group."""
    process = cli.start("run", "job.toml", "--workers", 1)
    return process, os.getpgid(int(cli.note("pid")[0]))


def outcomes(cli):
    return [(trial["state"], trial.get("value"), trial["attempt"]) for trial in cli.trials()]


@pytest.mark.parametrize("exit_code", [0, 1])
@pytest.mark.parametrize("worker_first", [True, False])
def test_a_job_that_a_scheduler_ends_stores_no_result(cli, exit_code, worker_first):
    cli.job(PROGRESS % exit_code, evaluations=1)
    process, group = start(cli)
    for target in (process.pid, -group) if worker_first else (-group, process.pid):
        os.kill(target, signal.SIGTERM)
    cli.finish(process, 143)
    assert [trial["state"] for trial in cli.trials()] == ["queued"]
    cli("run", "job.toml")
    assert [trial["value"] for trial in cli.trials()] == [1]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR2, signal.SIGKILL])
def test_a_simulator_that_is_signalled_alone_runs_again(cli, number):
    cli.job(PROGRESS % 0, evaluations=1)
    process, group = start(cli)
    os.killpg(group, number)
    assert f"goes out again: killed by signal {int(number)}" in cli.finish(process).stderr
    assert outcomes(cli) == [("completed", 1, 2)]


def test_the_answer_of_a_signalled_persistent_simulator_does_not_count(cli):
    cli.job(command=cli.python(PERSISTENT), evaluations=1, more="persistent = true")
    process, group = start(cli)
    os.killpg(group, signal.SIGTERM)
    cli.finish(process)
    assert outcomes(cli) == [("completed", 1, 2)]


@pytest.mark.parametrize("death", ["kill -KILL $$", "sh -c 'kill -KILL $$'; exit"])
def test_a_point_that_is_killed_three_times_fails(cli, death):
    cli.job(f"echo $1; if [ $2 = 2 ]; then {death}; fi", evaluations=3)
    cli("run", "job.toml", "--workers", 1)
    first, killed, last = cli.trials()
    assert (first["state"], last["state"]) == ("completed", "completed")
    assert (killed["state"], killed["attempt"]) == ("failed", 3)
    assert "killed by signal 9" in killed["reason"]


def test_a_dry_run_that_is_killed_says_so(cli):
    cli.job("echo $1; kill -KILL $$")
    result = cli("run", "job.toml", "--dry-run", "--json", code=5)
    assert "killed by signal 9" in result.stderr
    assert json.loads(result.stdout)["result"]["killed"]


def test_a_script_may_clean_up_its_own_group(cli):
    cli.job("trap '' TERM; echo 1; kill 0 # $1", evaluations=2)
    cli("run", "job.toml")
    assert outcomes(cli) == [("completed", 1, 1)] * 2


def test_a_signal_to_the_worker_alone_spares_a_simulator_with_a_trap(cli):
    cli.job("trap 'exit 0' TERM; " + cli.GATED)
    process = cli.start("run", "job.toml", "--workers", 1)
    cli.note("pids")
    process.terminate()
    assert any("finishing the running trials" in line for line in process.stderr)
    (cli.folder / "go").touch()
    cli.finish(process, 143)
    assert outcomes(cli) == [("completed", 1, 1)]
