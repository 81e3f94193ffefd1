"""The simulator is edited while jobs are out."""

import signal

import pytest


def test_a_file_that_the_jobs_have_made_is_no_edit(cli, small):
    script = f'echo "$2" | tee -a "$LEDGER" > /dev/null; {small.GATED}'
    small.job(script, 3, 'environment.LEDGER = "{{job.dir}}/ledger"', "max_jobs = 2")
    small.leave_jobs(2, finished=True)
    cli("run", "job.toml")
    small.check_results(3)
    assert small.submitted() == [1, 2, 3]


@pytest.fixture
def editable(cli, small):
    """Trial 1 has a value, and trial 2 has a running job. The value comes from model.sh."""
    (cli.folder / "model.sh").write_text('echo "$1"\n')
    script = small.GATED.replace('echo "$1"', ". {{job.dir}}/model.sh")
    small.job(script, scheduler="max_jobs = 1")
    small.release(1)
    process = small.start(2)
    process.send_signal(signal.SIGINT)
    cli.finish(process, 130)


def test_a_harmless_edit_keeps_the_jobs(cli, small, editable):
    small.edit("echo", "# A comment.\necho", "model.sh")
    process = small.start()
    small.await_text(process, "they give the same results")
    polls = len(small.calls("poll"))
    cli.wait_until(lambda: len(small.calls("poll")) > polls)
    small.kill(process)
    small.release()
    cli("run", "job.toml")
    small.check_results(2)
    assert small.starts() == [1, 1, 2]


def test_a_job_that_has_read_a_refused_edit_is_not_used_once_that_is_undone(cli, small, editable):
    small.edit("$1", "-99", "model.sh")
    small.release()
    small.await_idle()
    errors = cli("run", "job.toml", code=2).stderr
    assert "and so have its results" in errors
    assert "discarding 1 job" in errors
    small.edit("-99", "$1", "model.sh")
    cli("run", "job.toml")
    small.check_results(2)


def test_a_refused_edit_under_a_running_controller_cancels_the_other_jobs(cli, small, editable):
    small.edit("max_jobs = 1", "max_jobs = 2")
    small.edit("max_evaluations = 2", "max_evaluations = 3")
    process = small.start(3)
    small.edit("$1", "-99", "model.sh")
    small.release(2)
    assert "discarding 2 jobs" in cli.finish(process, 2).stderr
    assert [trial["state"] for trial in cli.trials()] == ["completed", "queued", "queued"]
    small.check_nothing_left()


def test_an_edit_before_the_first_value_leaves_the_choice_to_the_user(cli, small):
    small.job(small.GATED)
    small.leave_jobs(2)
    small.edit("sleep 0.05", "sleep 0.06")
    errors = cli("run", "job.toml", code=2).stderr
    assert "has changed (simulator.command) since its jobs were submitted" in errors
    small.edit("sleep 0.06", "sleep 0.05")
    small.release()
    cli("run", "job.toml")
    small.check_results(2)
    assert small.submitted() == [1, 2]


def test_an_edit_keeps_the_jobs_that_ended_with_another_code_of_success(cli, small):
    small.job(f"{small.GATED}; exit 3", simulator="success_codes = [3]")
    small.leave_jobs(2, finished=True)
    small.edit("sleep 0.05", "sleep 0.06")
    assert "Undo the change to keep their results" in cli("run", "job.toml", code=2).stderr
    small.edit("sleep 0.06", "sleep 0.05")
    cli("run", "job.toml")
    small.check_results(2)
    assert small.submitted() == [1, 2]


def test_repairing_a_broken_job_replaces_its_failed_jobs(cli, small):
    small.job(f"{small.GATED}; exit 3")
    small.leave_jobs(2, finished=True)
    small.job()
    assert "discarding 2 jobs" in cli("run", "job.toml").stderr
    small.check_results(2)


@pytest.mark.parametrize("queued", [True, False], ids=["in the queue", "while it runs"])
def test_an_edit_that_is_undone_behind_the_controllers_back_gives_no_result(cli, small, queued):
    (cli.folder / "model.sh").write_text('echo "$1"\n')
    # A queued job reads the edit at its start, and a running one at its end.
    read = 'v=$(. "{{job.dir}}/model.sh")'
    gate = small.GATED.replace('echo "$1"', 'echo "$v"' if queued else f'{read}; echo "$v"')
    small.job(f"{read}; {gate}", 1)
    if queued:
        small.hook("hold")
    process = small.start(0 if queued else 1)
    cli.wait_until(small.live)
    small.kill(process)
    small.edit("$1", "-99", "model.sh")
    if queued:
        small.unhook("hold")
        small.await_starts(1)
    else:
        small.release()
        small.await_idle()
    small.edit("-99", "$1", "model.sh")
    small.release()
    assert "an edit of the simulator that was never checked" in cli("run", "job.toml").stderr
    small.check_results(1)


def test_a_file_that_is_saved_unchanged_is_no_edit(cli, small, editable):
    small.edit("echo", "echo", "model.sh")
    small.release()
    small.await_idle()
    small.edit("echo", "echo", "model.sh")
    cli("run", "job.toml")
    small.check_results(2)
    assert small.submitted() == [1, 2]
