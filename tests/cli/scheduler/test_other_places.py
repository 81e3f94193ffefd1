"""The job's folder is moved or copied, or the run is resumed elsewhere, while jobs are out."""

import shutil

import pytest


@pytest.fixture
def project(cli, small):
    """The folder `first` has a job file. One of its jobs runs, and the other is queued."""
    script = small.GATED.replace('echo "$1"', ". {{job.dir}}/model.sh")
    small.job(script, scheduler='latency = "10m"')
    first = cli.folder / "first"
    first.mkdir()
    (first / "model.sh").write_text('echo "$1"\n')
    (cli.folder / "job.toml").rename(first / "job.toml")
    small.hook("before-execute", '[ "$2" != 2.test ] || while [ -e job-$2 ]; do sleep 0.05; done')
    process = cli.start("run", "first/job.toml")
    small.await_starts(1)
    cli.wait_until(lambda: len(small.live()) == 2)
    small.kill(process)
    return first


def test_a_run_with_other_data_submits_nothing(cli, small, project):
    errors = cli("run", "first/job.toml", "--data", "elsewhere", code=1).stderr
    assert f"has 2 jobs of another session of this name, which ran in {cli.folder}" in errors
    assert small.submitted() == [1, 2]


def test_a_copy_leaves_the_originals_jobs_alone(cli, small, project):
    shutil.copytree(project, cli.folder / "copy")
    assert cli.json("cancel", "copy/job.toml") == {"removed": 0, "finished": 0}
    assert not (cli.folder / "copy/natgrad-jobs").exists()
    assert not small.calls("cancel")
    assert len(small.live()) == len(list(project.glob("natgrad-jobs/job/natgrad-*"))) == 2


def test_a_link_is_no_copy(cli, small, project):
    (cli.folder / "link").symlink_to(project / "natgrad-jobs")
    small.edit("[scheduler]", '[scheduler]\nfolder = "../link"', "first/job.toml")
    assert cli.json("cancel", "first/job.toml") == {"removed": 2, "finished": 0}
    assert not small.live()


def test_a_move_fails_no_point(cli, small, project):
    project.rename(cli.folder / "moved")
    small.release()
    assert "failed after its folder was moved" in cli("run", "moved/job.toml").stderr
    small.check_results(2)
    assert not (cli.folder / "moved/natgrad-jobs").exists()
