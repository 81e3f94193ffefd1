"""`submit`, `poll` and `cancel`, with a small scheduler whose every fault a test can choose."""

import json
import os
import random
import signal
import time

import pytest


def leave_out_names(small):
    small.table["submit"] = json.dumps(json.loads(small.table["submit"])[:-1])


def test_kills_at_random_moments(cli, small):
    leave_out_names(small)
    count = 24
    script = f'[ "$2" -lt 22 ] || {{ {small.GATED}; exit; }}; {small.PLAIN}'
    small.job(script, count, scheduler="max_jobs = 6")
    chance = random.Random(2)
    for _ in range(20):
        process = small.start()
        small.await_text(process, "with up to 6 jobs")
        time.sleep(chance.uniform(0, chance.choice([0.02, 0.1, 0.3])))
        small.kill(process)
    small.release()
    cli("run", "job.toml")
    small.check_results(count)
    assert small.submitted() == small.starts() == list(range(1, count + 1))


def test_polls_are_shared_and_jobs_are_capped(cli, small):
    small.job(evaluations=8, scheduler='max_jobs = 4\npoll_interval = "0.5s"')
    small.hook("before-poll", "date +%s.%N >> poll-times")
    small.hook("accepted", "ls job-* | wc -l >> sizes")
    cli("run", "job.toml")
    small.check_results(8)
    times = list(map(float, small.lines("queue/poll-times")))
    assert len(times) <= (times[-1] - times[0]) / 0.5 + 1
    assert max(map(int, small.lines("queue/sizes"))) <= 4


def test_a_failed_poll_does_not_mean_that_jobs_are_gone(cli, small):
    small.job(small.GATED)
    small.hook("hold")
    process = small.start()
    cli.wait_until(lambda: len(small.live()) == 2)
    small.hook("before-poll", "sleep 0.8; echo no answer >&2; exit 1")
    small.await_text(process, "exited with 1: no answer")
    # These take longer than the latency.
    polls = len(small.calls("poll"))
    cli.wait_until(lambda: len(small.calls("poll")) >= polls + 3)
    small.unhook("before-poll")
    small.unhook("hold")
    small.release()
    cli.finish(process)
    small.check_results(2)
    assert small.submitted() == [1, 2]


def test_a_job_that_the_poll_overlooks_lives_by_its_pulse(cli, small):
    small.job(f"sleep 2.5; {small.PLAIN}", 1)
    small.hook("before-poll", "exit 0")
    assert "runs, but the poll does not list it" in cli("run", "job.toml").stderr
    small.await_idle()
    small.check_results(1)
    assert small.submitted() == [1]


def test_a_poll_that_fails_without_jobs_or_lists_ended_ones_is_pointed_out(cli, small):
    small.job(evaluations=1)
    small.hook("before-poll", "exit 1")
    process = small.start()
    small.await_text(process, "must exit with 0 also if there is no job")
    small.hook("before-poll", "echo 1.test C")
    small.await_text(process, "job 1.test has ended, but the poll still lists it")


def test_a_duplicate_job_does_not_run(cli, small):
    leave_out_names(small)
    small.job(evaluations=1)
    small.hook("hold")
    small.hook("accepted", "rm accepted; exit 1")
    process = small.start()
    cli.wait_until(lambda: len(small.live()) == 2)
    small.unhook("hold")
    cli.finish(process)
    small.await_idle()
    small.check_results(1)
    assert small.starts() == [1]


def test_a_reused_id_is_not_taken_for_the_job(cli, small):
    small.job(evaluations=1)
    small.hook("after-poll", "echo 1.test natgrad-other-7-0123456789ab")
    cli("run", "job.toml")
    small.check_results(1)
    assert not small.calls("cancel")


def test_a_full_queue_means_waiting_and_a_lasting_refusal_is_an_error(cli, small):
    small.job(evaluations=3)
    small.hook("before-submit", "echo unknown queue >&2; exit 1")
    assert "refuses the job" in (errors := cli("run", "job.toml", code=1).stderr)
    assert "exited with 1: unknown queue" in errors
    small.check_nothing_left()
    small.hook("before-submit", '[ -z "$(ls job-* 2> /dev/null)" ] || exit 1')
    cli("run", "job.toml")
    small.check_results(3)


def test_exit_code_75_always_means_waiting(cli, small):
    small.job(evaluations=1, scheduler='poll_interval = "0.01s"')
    small.hook("before-submit", '[ "$(grep -c submit calls)" -gt 4 ] || exit 75')
    cli("run", "job.toml")
    small.check_results(1)


@pytest.mark.parametrize(
    ("number", "message"),
    [(signal.SIGTERM, "killed by signal 15"), (signal.SIGKILL, "lost without a trace")],
)
def test_a_job_that_is_killed_gives_no_result(cli, small, number, message):
    small.job(small.GATED, 1, scheduler='setup = "#!/bin/bash"')
    process = small.start(1)
    small.signal_jobs(number)
    small.await_starts(2)
    small.release()
    assert message in cli.finish(process).stderr
    assert small.check_results(1)[0]["attempt"] == 2


def test_a_signal_that_reaches_the_script_last_is_noticed(cli, small):
    small.job(f'echo $$ > "$NOTES/pid"; {small.GATED}', 1)
    (cli.folder / "linger").touch()
    process = small.start(1)
    os.kill(int(cli.note("pid")[0]), signal.SIGTERM)
    cli.wait_until((cli.folder / "lingering").exists)
    small.signal_jobs(signal.SIGTERM)
    (cli.folder / "linger").unlink()
    small.release()
    cli.finish(process)
    assert small.check_results(1)[0]["attempt"] == 2


@pytest.mark.parametrize(
    ("word", "runs", "reason"),
    [
        ("time_limit", 1, "time limit"),
        ("out_of_memory", 3, "killed 3 times, last: killed for lack"),
    ],
)
def test_a_poll_may_say_why_a_job_ended(cli, small, word, runs, reason):
    small.job(evaluations=1)
    small.hook("after-execute", f'echo "$2 {word}" >> ended')
    small.hook("after-poll", "cat ended 2> /dev/null")
    # The job must not be seen between its end and the scheduler's word on it.
    small.hook("before-poll", '[ "$(cat submitted | wc -l)" = "$(cat ended | wc -l)" ] || exit 1')
    cli("run", "job.toml", code=5)
    assert reason in cli.trials()[0]["reason"]
    assert small.starts() == [1] * runs


def test_a_result_that_shows_late_is_waited_for(cli, small):
    small.job(f"{small.PLAIN} > out", 1, '[metrics]\nvalue = { file = "out" }', 'latency = "60s"')
    small.kill(small.start(1))
    small.await_idle()
    # A network file system may show the job's last file late, and its data later still.
    (folder,) = small.folders()
    (folder / "end").rename(folder / "hidden")
    number = (folder / "work/out").read_text()
    (folder / "work/out").write_text(number[:3])
    polls = len(small.calls("poll"))
    process = small.start()
    cli.wait_until(lambda: len(small.calls("poll")) >= polls + 4)
    (folder / "hidden").rename(folder / "end")
    time.sleep(0.5)
    (folder / "work/out").write_text(number)
    cli.finish(process)
    small.check_results(1)
    assert small.submitted() == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"command": ["solver", "{{x}}"]}, "solver is missing on"),
        ({"scheduler": 'setup = "modul load solver"'}, "modul: "),
    ],
)
def test_a_simulator_that_cannot_start_costs_nothing(cli, small, options, message):
    small.job(evaluations=3, **options)
    assert message in cli("run", "job.toml", code=1).stderr
    assert {trial["state"] for trial in cli.trials()} <= {"queued", "running"}
    cli("cancel", "job.toml")
    small.check_nothing_left()


def test_a_folder_that_the_nodes_do_not_see_is_an_error(cli, small):
    small.job(evaluations=3)
    small.hook("before-execute", 'rm "job-$2"; exit')
    assert "The nodes must see" in cli("run", "job.toml", code=1).stderr
    assert {trial["state"] for trial in cli.trials()} <= {"queued", "running"}


def test_a_machine_without_the_scheduler_submits_nothing(cli, small):
    small.job(scheduler='poll = ["no-such-qstat"]')
    errors = cli("run", "job.toml", code=1).stderr
    assert "cannot start no-such-qstat" in errors
    assert not small.submitted()
    small.check_nothing_left()


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_timeout_ends_a_simulators_children_too(cli, small, shell):
    script = 'sleep 600 & echo $! > "$NOTES/pids"; wait; echo $1'
    small.job(script, 1, 'timeout = "1s"', f'setup = "#!/bin/{shell}"')
    cli("run", "job.toml", code=5)
    assert cli.trials()[0]["reason"].startswith("timed out after 1s")
    cli.wait_for_end_of(cli.note("pids"))


def test_the_timeout_leaves_out_a_suspension(cli, small):
    small.job(f"sleep 0.2; {small.GATED}; sleep 0.2", 1, 'timeout = "3s"')
    process = small.start(1)
    small.signal_jobs(signal.SIGSTOP)
    time.sleep(3)
    small.release()
    small.signal_jobs(signal.SIGCONT)
    cli.finish(process)
    small.check_results(1)


def test_a_job_that_runs_far_too_long_is_pointed_out(cli, small):
    small.job(small.GATED, 4)
    small.release(1, 2, 3)
    small.await_text(small.start(), "trial 4 has run for")


def test_a_driver_and_its_files_work_in_a_job(cli, small):
    (cli.folder / "driver").write_text("""awk '$2 == "x" { print $1 }' "$1" > "$2"\n""")
    (cli.folder / "driver").chmod(0o755)
    small.job(evaluations=1, command=["driver"], simulator="dakota = {}")
    cli("run", "job.toml")
    small.check_results(1)


def test_a_retry_gets_a_new_job_and_a_new_folder(cli, small):
    script = f'[ ! -e stale ] && touch stale && ! mkdir "$NOTES/tried" || exit 75; {small.PLAIN}'
    small.job(script, 1, 'retry = { exit_codes = [75], delay = "0.1s" }')
    cli("run", "job.toml")
    small.check_results(1)
    assert small.submitted() == [1, 1]


def test_dry_run_and_rerun_go_through_the_scheduler_and_leave_nothing(cli, small):
    small.job(small.GATED, 1)
    process = small.start(1, "--dry-run")
    small.kill(process)
    assert "removed: 1" in cli("cancel", "job.toml").stdout
    small.check_nothing_left()
    small.release()
    assert "the job works" in cli("run", "job.toml", "--dry-run").stderr
    cli("run", "job.toml")
    assert "same" in cli("rerun", "job.toml", 1, "--data", "natgrad-data").stdout
    assert cli.names(cli.folder / "natgrad-trials/job") == ["trial-1"]
    small.check_results(1)
    assert small.submitted() == [1] * 4
