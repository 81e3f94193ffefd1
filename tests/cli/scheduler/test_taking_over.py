"""What a controller makes of the folders that it finds."""

import shutil
import signal

import pytest


def test_jobs_beyond_a_lowered_cap_are_followed_and_no_more_are_added(cli, small):
    small.job(small.GATED, 4, scheduler="max_jobs = 3")
    small.leave_jobs(3)
    small.edit("max_jobs = 3", "max_jobs = 1")
    small.hook("accepted", "ls job-* > live")
    process = small.start()
    small.release(2, 3)
    small.await_text(process, "2 of 4")
    small.release()
    cli.finish(process)
    small.check_results(4)
    assert small.lines("queue/live") == ["job-4.test"]


@pytest.mark.parametrize("attempts", [1, 3])
def test_a_worker_takes_over_after_the_leases_have_run_out(cli, small, server, client, attempts):
    where = ("--server", server.address)
    small.job(small.GATED, search=f'lease_duration = "0.3s"\nmax_attempts = {attempts}')
    process = cli.start("worker", "job.toml", *where)
    small.await_starts(2)
    assert "another natgrad is following" in cli("worker", "job.toml", *where, code=1).stderr
    small.kill(process)
    cli.wait_until(lambda: "running" not in {trial["state"] for trial in cli.trials(*where)})
    assert cli.trials(*where)[0]["state"] == ("abandoned" if attempts == 1 else "queued")
    client.session("job").pause()
    process = cli.start("worker", "job.toml", *where)
    small.await_text(process, "taking over 2 jobs")
    small.release()
    cli.finish(process)
    small.check_results(2, *where)
    assert small.submitted() == [1, 2]


def test_a_trial_that_is_handed_out_again_gets_no_second_job(cli, small, server):
    where = ("--server", server.address)
    small.job(small.GATED, 1, scheduler="max_jobs = 2")
    process = cli.start("worker", "job.toml", *where)
    small.await_starts(1)
    cli("tell", "job", 1, "--interrupt", "by hand", *where)
    cli.wait_until(lambda: cli.trials(*where)[0]["attempt"] == 2)
    small.release()
    cli.finish(process)
    small.check_results(1, *where)
    assert small.submitted() == [1]


def test_the_job_of_a_trial_that_has_ended_is_cancelled(cli, small):
    small.job(small.GATED, 1)
    small.leave_jobs(1)
    cli("tell", "job", 1, "7", "--data", "natgrad-data")
    cli("run", "job.toml")
    assert cli.trials()[0]["value"] == 7
    small.check_nothing_left()


def test_stale_and_half_written_folders_are_no_results(cli, small):
    small.job(small.GATED, 1)
    small.leave_jobs(1, finished=True)
    (stale,) = small.folders()
    (stale / "stdout").write_text("-123456789.0000000000000\n")
    half_written = shutil.copytree(stale, stale.with_name("natgrad-job-1-000000000000"))
    (half_written / "record").unlink()
    # The seed gives the new session the same points.
    cli("delete", "job", "--data", "natgrad-data")
    assert "has 1 job of another session" in cli("run", "job.toml", code=1).stderr
    assert small.folders() == [stale]
    assert cli.json("cancel", "job.toml", "--all") == {"removed": 1, "finished": 0}
    cli("run", "job.toml")
    small.check_results(1)


def test_an_input_file_is_no_result_for_a_later_controller(cli, small):
    (cli.folder / "out").write_text("-99\n")
    small.job(small.GATED, 1, 'files = ["out"]\n[metrics]\nvalue = { file = "out" }')
    small.leave_jobs(1, finished=True)
    cli("run", "job.toml", code=5)
    assert "was there before the simulation" in cli.trials()[0]["reason"]


def test_a_copied_log_is_no_curve_for_a_later_controller(cli, small):
    (cli.folder / "out.log").write_text("step 7: -99\n")
    script = f'{small.GATED}; echo "step 1: $1" >> out.log'
    progress = small.PROGRESS.replace("{", '{ file = "out.log",')
    small.job(script, 1, f'files = ["out.log"]\n{progress}')
    small.leave_jobs(1, finished=True)
    (cli.folder / "out.log").write_text("from a later run by hand\n")
    cli("run", "job.toml")
    (trial,) = small.check_results(1)
    assert trial["curve"]["steps"] == [1]


def test_a_stopped_session_cancels_queued_jobs_and_waits_for_running_ones(cli, small):
    small.job(small.GATED, 9, scheduler="max_jobs = 3")
    small.edit("[budget]", "[budget]\ntarget = 10")
    small.hook("before-execute", '[ "$2" != 3.test ] || while [ -e job-$2 ]; do sleep 0.05; done')
    process = small.start(2)
    cli.wait_until(lambda: len(small.live()) == 3)
    small.release(small.starts()[0])
    small.await_text(process, "the session has stopped; waiting for 1 job")
    small.release()
    cli.finish(process)
    states = sorted(trial["state"] for trial in cli.trials())
    assert states == ["completed", "completed", "queued"]
    assert len(small.starts()) == 2
    small.check_nothing_left()


def test_cancel_keeps_the_folders_while_the_scheduler_is_down(cli, small):
    small.job(small.GATED, 1)
    small.leave_jobs(1)
    small.hook("before-poll", "exit 1")
    assert "so the folders stay" in cli("cancel", "job.toml", code=1).stderr
    # The job sees that it is unwanted, and ends itself.
    small.await_idle()
    small.unhook("before-poll")
    small.release()
    cli("run", "job.toml")
    assert small.check_results(1)[0]["attempt"] == 2


@pytest.fixture
def being_stopped(cli, small):
    """The controller has died between deciding to stop the last trial and cancelling its job."""
    count = small.GOOD_TRIALS + 1
    options = {"search": "stop_early = true", "simulator": small.PROGRESS}
    small.job(small.CONVERGING, count, scheduler='latency = "10m"', **options)
    small.hook("before-cancel", "exit 1")
    process = small.start()
    small.await_text(process, f"{small.GOOD_TRIALS} of")
    small.kill(process)
    # The next controller must read the curve from its beginning.
    small.release()
    process = small.start()
    small.await_text(process, "could not be cancelled yet")
    small.kill(process)
    small.unhook("before-cancel")
    yield
    assert small.submitted() == list(range(1, count + 1))


def test_a_stop_outlasts_the_controller(cli, small, being_stopped):
    small.signal_jobs(signal.SIGTERM)
    small.await_idle()
    cli("run", "job.toml")
    small.check_last_trial_stopped()


def test_a_job_that_finishes_before_its_stop_has_a_full_result(cli, small, being_stopped):
    small.release("last")
    small.await_idle()
    cli("run", "job.toml")
    last = cli.trials()[-1]
    assert (last["value"], last.get("stopped_early", False)) == (1000, False)
    small.check_nothing_left()
