"""The controller dies or is stopped, and a real Slurm goes on."""

import random
import signal
import time

import pytest


def test_twenty_kills_lose_no_result_and_repeat_no_job(cli, slurm):
    count = 40
    script = """echo "$2" >> "$NOTES/starts"; sleep "0.$(($2 % 7))"
        [ "$2" -lt 37 ] || until [ -e "$NOTES/go" ]; do sleep 0.05; done; echo "$1" """
    slurm.job(script, count, scheduler="max_jobs = 6")
    chance = random.Random(1)
    for kill in range(20):
        process = slurm.start()
        # Every other kill is timed from the start of the work, so that a slow machine gets there.
        if kill % 2:
            slurm.await_text(process, "with up to 6 jobs")
        time.sleep(chance.uniform(0, chance.choice([0.03, 0.3, 0.8])))
        assert process.poll() is None, process.stderr.read()
        slurm.kill(process)
        time.sleep(chance.uniform(0, 0.15))
    assert slurm.starts()
    slurm.release()
    cli("run", "job.toml")
    slurm.check_results(count)
    assert slurm.submitted() == slurm.starts() == list(range(1, count + 1))


PAUSE = "echo $$ > pause; until [ -e killed ]; do sleep 0.02; done"


@pytest.mark.parametrize(
    "sbatch",
    [
        pytest.param(f'{PAUSE}; sleep 1; exec "$real" "$@"', id="still submitting at the restart"),
        pytest.param(f'"$real" "$@"; {PAUSE}', id="accepted"),
        pytest.param(f'"$real" "$@" > /dev/null; {PAUSE}; kill -KILL 0', id="id lost"),
        pytest.param(f"{PAUSE}; kill -KILL 0", id="never sent"),
    ],
)
def test_a_kill_around_sbatch(cli, slurm, sbatch):
    slurm.job(evaluations=1)
    slurm.wrap("sbatch", f'[ ! -e pause ] || exec "$real" "$@"\n{sbatch}')
    process = slurm.start()
    cli.note("pause")
    slurm.kill(process)
    (cli.folder / "killed").touch()
    cli("run", "job.toml")
    slurm.check_results(1)
    assert slurm.submitted() == slurm.starts() == [1]


def test_an_sbatch_that_times_out_may_have_been_accepted(cli, slurm):
    slurm.job(scheduler='options = ["--begin=now+1"]')
    slurm.wrap(
        "sbatch",
        '"$real" "$@" > /dev/null; echo "Socket timed out on send/recv operation" >&2; exit 1',
    )
    cli("run", "job.toml")
    slurm.check_results(2)
    assert slurm.submitted() == [1, 2]


def test_signals_leave_the_jobs_running(cli, slurm):
    slurm.job(slurm.GATED)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        process = slurm.start(2)
        slurm.await_text(process, "2 running")
        process.send_signal(number)
        errors = cli.finish(process, 128 + number).stderr
        assert "leaving 2 jobs with the scheduler" in errors
        assert "`natgrad cancel job.toml`" in errors
        assert len(slurm.cluster.jobs("running")) == len(slurm.folders()) == 2
    slurm.release()
    slurm.await_idle()
    assert "taking over 2 jobs" in cli("run", "job.toml").stderr
    assert [trial["attempt"] for trial in slurm.check_results(2)] == [1, 1]
    assert slurm.submitted() == [1, 2]


def test_cancel_ends_running_and_queued_jobs_and_spares_a_result(cli, slurm):
    slurm.job(slurm.GATED, 4, scheduler='options = ["--cpus-per-task=4"]')
    process = slurm.start(2)
    slurm.await_text(process, "2 running, 2 in the queue")
    assert "another natgrad is following" in cli("cancel", "job.toml", code=1).stderr
    slurm.kill(process)
    first = slurm.starts()[0]
    slurm.release(first)
    slurm.await_starts(3)
    assert cli.json("cancel", "job.toml") == {"removed": 3, "finished": 1}
    assert not slurm.live()
    assert len(slurm.folders()) == 1

    slurm.release()
    slurm.edit("--cpus-per-task=4", "--cpus-per-task=1")
    cli("run", "job.toml")
    slurm.check_results(4)
    assert slurm.submitted() == sorted([1, 2, 3, 4, *({1, 2, 3, 4} - {first})])
