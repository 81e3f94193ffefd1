"""Results that arrive after their session was deleted, or went back to an earlier state."""

import shutil

import pytest

# f(x) = x, once the test lets it go.
IDENTITY = """echo $2 > "$NOTES/running"; until [ -e "$NOTES/go" ]; do sleep 0.01; done; echo $1"""


def start_worker(cli, server):
    return cli.start("worker", "job.toml", "--workers", 1, "--server", server.address)


def assert_true_results(cli, server):
    trials = cli.trials("--server", server.address)
    assert trials
    assert [trial["value"] for trial in trials] == [trial["params"]["x"] for trial in trials]
    return trials


def test_a_worker_of_a_deleted_session_stops_and_its_result_reaches_no_other(cli, server):
    cli.job(IDENTITY, evaluations=2)
    old = start_worker(cli, server)
    cli.note("running")
    cli("delete", "job", "--server", server.address)
    cli("create", "job.toml", "--server", server.address)
    (cli.folder / "go").touch()
    assert "the session that it worked for is gone" in cli.finish(old, 4).stderr
    assert cli.trials("--server", server.address) == []

    assert "belongs to another session" in cli.finish(start_worker(cli, server)).stderr
    assert len(assert_true_results(cli, server)) == 2
    assert len(cli.names(cli.folder / "natgrad-unsent/job")) == 1


@pytest.mark.parametrize("worker_survives", [True, False])
def test_a_result_whose_trial_is_gone_is_imported(cli, server, worker_survives):
    cli.job(IDENTITY, evaluations=2)
    cli("create", "job.toml", "--server", server.address)
    server.stop()
    shutil.copytree(server.data, cli.folder / "copy")
    server.start()
    worker = start_worker(cli, server)
    cli.note("running")
    server.kill()
    (cli.folder / "go").touch()
    cli.wait_until(lambda: list(cli.folder.glob("natgrad-unsent/job/*.json")))
    if not worker_survives:
        worker.kill()
    shutil.rmtree(server.data)
    shutil.copytree(cli.folder / "copy", server.data)
    server.start()
    cli.finish(worker if worker_survives else start_worker(cli, server))
    assert assert_true_results(cli, server)[0]["imported"]
    assert cli.names(cli.folder / "natgrad-unsent/job") == []
