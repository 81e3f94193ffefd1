"""What a real Slurm does to jobs, and what becomes of their trials."""

import json
import signal

import pytest

# It lists no job that has ended, as happens once MinJobAge has passed.
FORGETFUL_SQUEUE = '"$real" "$@" > listed || exit; grep -E "PENDING|RUNNING|COMPLETING" listed; :'


@pytest.mark.parametrize(
    "options", [["--partition=cancel"], ["--partition=requeue", "--requeue"]], ids=str
)
def test_preemption_is_an_interruption(cli, slurm, options):
    slurm.job(slurm.GATED, 1, scheduler=f"options = {json.dumps(options)}")
    process = slurm.start(1)
    slurm.cluster.run("sbatch", "-p", "urgent", "--exclusive", "-o", "/dev/null", "--wrap", "true")
    slurm.await_text(process, "trial 1 was preempted")
    slurm.release()
    cli.finish(process)
    assert slurm.check_results(1)[0]["attempt"] == 2


def test_a_job_that_ends_in_its_grace_time_gives_no_result_once_slurm_has_forgotten_it(cli, slurm):
    slurm.job(slurm.GATED, 1, scheduler='options = ["--partition=grace"]')
    slurm.leave_jobs(1)
    slurm.cluster.run("sbatch", "-p", "urgent", "--exclusive", "-o", "/dev/null", "--wrap", "true")
    preempt_time = ("squeue", "-h", "-j", slurm.job_of(1), "-O", "PreemptTime")
    cli.wait_until(lambda: slurm.cluster.run(*preempt_time)[0].isdigit())
    slurm.release()
    slurm.await_idle()
    slurm.wrap("squeue", FORGETFUL_SQUEUE)
    assert "trial 1 was preempted" in cli("run", "job.toml").stderr
    assert slurm.check_results(1)[0]["attempt"] == 2


def test_cancelled_jobs_are_interruptions_also_once_slurm_has_forgotten_them(cli, slurm):
    slurm.job(slurm.GATED, 1)
    process = slurm.start()
    # A third kill would fail the trial.
    for count in (1, 2, 3, 4):
        slurm.await_starts(count)
        if count == 2:
            slurm.wrap("squeue", FORGETFUL_SQUEUE)
        slurm.cluster.run("scancel", slurm.job_of(1))
    slurm.await_starts(5)
    slurm.release()
    assert "trial 1 was cancelled in Slurm" in cli.finish(process).stderr
    assert slurm.check_results(1)[0]["attempt"] == 5


def test_a_node_that_goes_down_is_an_interruption(cli, slurm):
    slurm.job(slurm.GATED, 1)
    process = slurm.start(1)
    slurm.cluster.run("scontrol", "update", "nodename=node", "state=down", "reason=test")
    try:
        slurm.await_text(process, "trial 1 was lost with its node")
    finally:
        # The node may have registered again by itself.
        slurm.cluster.run("scontrol", "update", "nodename=node", "state=resume", check=False)
    slurm.await_starts(2)
    slurm.release()
    cli.finish(process)
    assert slurm.check_results(1)[0]["attempt"] == 2


def test_the_time_limit_fails_the_point(cli, slurm):
    slurm.job(slurm.GATED, scheduler='options = ["--time=10"]')
    process = slurm.start(2)
    jobs = [slurm.job_of(trial) for trial in (1, 2)]
    slurm.wrap("squeue", f'"$real" "$@" > listed || exit; grep -v "^{jobs[1]}|TIMEOUT" listed; :')
    for job in jobs:
        slurm.cluster.run("scontrol", "update", f"job={job}", "endtime=now+1")
    cli.finish(process, 5)
    for trial in cli.trials():
        assert trial["state"] == "failed"
        assert "the scheduler's time limit" in trial["reason"]
    assert slurm.submitted() == [1, 2]
    slurm.check_nothing_left()


def test_the_timeout_leaves_out_the_queue_and_needs_no_controller(cli, slurm):
    script = f'[ "$2" = 1 ] && echo "$1" || {{ {slurm.GATED}; }}'
    slurm.job(script, simulator='timeout = "1s"', scheduler='options = ["--begin=now+2"]')
    process = slurm.start()
    slurm.await_text(process, "2 in the queue")
    slurm.await_starts(1)
    slurm.kill(process)
    slurm.await_idle()
    cli("run", "job.toml")
    first, second = cli.trials()
    assert first["value"] == first["params"]["x"]
    assert second["reason"].startswith("timed out after 1s")
    slurm.check_nothing_left()


def test_a_crash_and_an_exit_code_fail_the_point_and_keep_its_folder(cli, slurm):
    script = """echo mesh > mesh; case $2 in
        1) echo bad mesh >&2; exit 3;; 2) kill -SEGV $$;; *) echo "$1";; esac"""
    slurm.job(script, 3, simulator='keep = "failed"')
    cli("run", "job.toml")
    first, second, third = cli.trials()
    assert first["reason"] == "exit code 3\nstandard error:\nbad mesh"
    assert second["reason"].startswith("exit code 139")
    assert third["state"] == "completed"
    kept = cli.folder / "natgrad-trials/job"
    assert cli.names(kept) == ["trial-1", "trial-2"]
    assert cli.names(kept / "trial-1") == ["mesh", "natgrad.stderr", "natgrad.stdout"]
    slurm.check_nothing_left()


def test_wrong_options_are_errors_that_cost_nothing(cli, slurm):
    for option, message in {
        "--partition=typo": "invalid partition specified: typo",
        # For this one sbatch exits with 255.
        "--ntasks 2": "unrecognized option",
        # Slurm lists this job as failed, although it has refused it.
        "--mem=1T": "Memory specification can not be satisfied",
    }.items():
        slurm.job(evaluations=3, scheduler=f'options = ["{option}"]')
        errors = cli("run", "job.toml", code=1).stderr
        assert message in errors
        assert "jobs wait" not in errors
        assert {trial["state"] for trial in cli.trials()} == {"queued"}
        slurm.check_nothing_left()
    slurm.job(evaluations=3)
    cli("run", "job.toml")
    slurm.check_results(3)


def test_a_job_that_can_never_start_is_pointed_out(cli, slurm):
    slurm.job(scheduler='options = ["--ntasks=999"]')
    slurm.await_text(slurm.start(), "will not start as it is: the scheduler says Partition")


def test_a_full_queue_and_a_slurm_that_is_down_mean_waiting(cli, slurm):
    slurm.job(slurm.GATED)
    refusal = "echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1"
    slurm.wrap("sbatch", f'[ -e go ] || mkdir one 2> /dev/null || {{ {refusal}; }}; "$real" "$@"')
    process = slurm.start(1)
    slurm.await_text(process, "QOSMaxSubmitJobPerUserLimit")
    slurm.cluster.stop_daemon("slurmctld")
    try:
        slurm.await_text(process, "the scheduler cannot be polled")
    finally:
        slurm.cluster.start_controller()
    slurm.release()
    cli.finish(process)
    slurm.check_results(2)
    assert slurm.submitted() == slurm.starts() == [1, 2]


@pytest.mark.parametrize("name", ["""a b's "%j" $HOME""", r"a\b%j"])
def test_users_text_stays_text_and_tokens_stay_here(cli, slurm, monkeypatch, name):
    word = """it's "$(touch ran)" `touch ran` \\ %j @FOLDER@\n*"""
    folder = cli.folder / name
    monkeypatch.setenv("NATGRAD_TOKEN", "secret-of-the-controller")
    monkeypatch.setenv("SQUEUE_PARTITION", "urgent")
    script = """printf %s "$3" > word; printf %s "$WORD" > variable; env > env; cat > input
        echo "$1" """
    slurm.job(
        evaluations=1,
        command=["sh", "-c", script, "sh", "{{x}}", "{{trial.id}}", word],
        space='x = { type = "real", lower = 0, upper = 1 }\n'
        'cores = { type = "integer", lower = 2, upper = 3 }',
        simulator=f'keep = "all"\nstdin = "json"\nenvironment.WORD = {json.dumps(word)}',
        scheduler=f"folder = {json.dumps(str(folder))}\n"
        + 'options = ["-c", "{{cores}}"]\n'
        + 'setup = """#!/bin/bash\n#SBATCH --mem=7\nexport NATGRAD_TOKEN=secret BY=$BASH"""',
    )
    cli("run", "job.toml")
    (trial,) = slurm.check_results(1)
    kept = cli.folder / "natgrad-trials/job/trial-1"
    assert (kept / "word").read_text() == (kept / "variable").read_text() == word
    assert json.loads((kept / "input").read_text())["params"] == trial["params"]
    environment = (kept / "env").read_text()
    assert "NATGRAD_TOKEN" not in environment
    cores = f"SLURM_CPUS_PER_TASK={trial['params']['cores']}"
    assert {cores, "SLURM_MEM_PER_NODE=7", "BY=/bin/bash"} <= set(environment.splitlines())
    assert cli.names(folder) == []
    assert not list(cli.folder.rglob("ran"))


def test_a_hopeless_job_is_cancelled(cli, slurm):
    slurm.job(
        slurm.CONVERGING,
        slurm.GOOD_TRIALS + 1,
        search="stop_early = true",
        simulator=slurm.PROGRESS,
    )
    process = slurm.start()
    slurm.await_text(process, f"{slurm.GOOD_TRIALS} of")
    slurm.release()
    cli.finish(process)
    slurm.check_last_trial_stopped()
    assert slurm.submitted() == list(range(1, slurm.GOOD_TRIALS + 2))


def test_an_interrupted_dry_run_cancels_its_job(cli, slurm):
    slurm.job(slurm.GATED)
    process = slurm.start(1, "--dry-run")
    process.send_signal(signal.SIGINT)
    cli.finish(process, 130)
    slurm.check_nothing_left()
