"""The commands and the worker before a server with tokens and a request rate."""

import re

import pytest
from support.guarded_server import ADMIN, READER, WORKER


@pytest.fixture
def use(guarded, monkeypatch):
    def use(token):
        monkeypatch.setenv("NATGRAD_SERVER", guarded.address)
        monkeypatch.setenv("NATGRAD_TOKEN", token)

    return use


def test_a_refusal_has_its_own_exit_code(cli, guarded, use):
    guarded.start()
    cli.job()
    use("")
    cli("health")
    assert "set NATGRAD_TOKEN" in cli("list", code=8).stderr
    use("secret-but-wrong")
    message = cli("worker", "job.toml", code=8).stderr
    assert "the token is wrong" in message
    assert "secret" not in message
    use(READER)
    assert "needs the role worker" in cli("worker", "job.toml", code=8).stderr
    use(WORKER)
    cli("worker", "job.toml", "--worker-name", "one")
    cli.job(evaluations=6)
    assert "needs the role admin" in cli("create", "job.toml", code=8).stderr
    assert "needs the role admin" in cli("delete", "job", code=8).stderr
    use(ADMIN)
    cli("delete", "job")


def test_a_worker_may_pause_a_failing_session(cli, guarded, use):
    guarded.start()
    cli.job("exit 1", more="pause_after = 2")
    use(WORKER)
    cli("create", "job.toml")
    cli.start("worker", "job.toml", "--workers", 1)
    cli.wait_until(lambda: cli.json("show", "job")["progress"]["state"] == "SESSION_STATE_PAUSED")


def test_a_revoked_worker_keeps_its_result(cli, guarded, use):
    guarded.start()
    cli.job(cli.GATED, evaluations=1)
    use(WORKER)
    worker = cli.start("worker", "job.toml", "--workers", 2)
    cli.note("pids")
    guarded.revoke(WORKER)
    (cli.folder / "go").touch()
    assert re.search("results kept in.*revoked", cli.finish(worker, code=8).stderr, re.DOTALL)
    use(ADMIN)
    assert "results reported from" in cli("worker", "job.toml").stderr
    assert [trial["value"] for trial in cli.trials("--server", guarded.address)] == [1]


def test_a_worker_waits_its_turn(cli, guarded, use):
    guarded.start("--max-request-rate", 15)
    cli.job(evaluations=30)
    use(WORKER)
    assert cli.json("worker", "job.toml", "--workers", 4)["progress"]["completed"] == "30"


@pytest.mark.parametrize(
    "command",
    [
        "serve --in-memory --http off --listen 0.0.0.0:0",
        "serve --in-memory --http off --listen [::]:0",
        "serve --in-memory --listen 127.0.0.1:0 --http 0.0.0.0:0",
        "run job.toml --listen 0.0.0.0:0",
    ],
)
def test_listening_beyond_loopback_needs_tokens(cli, command):
    cli.job()
    assert re.search("--token-file.*--allow-anonymous", cli(*command.split(), code=2).stderr)


def test_a_run_beyond_loopback_warns_and_lets_its_own_workers_in(cli):
    cli.job()
    (cli.folder / "tokens").write_text(f"{READER} reader")
    run = "run", "job.toml", "--listen", "0.0.0.0:0"
    assert "plain text" in cli(*run, "--token-file", "tokens").stderr
    assert len(cli.trials()) == 5
    assert "whoever reaches it is an admin" in cli(*run, "--allow-anonymous").stderr
