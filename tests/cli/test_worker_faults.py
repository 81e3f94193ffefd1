"""Simulators that misbehave, and workers and servers that are stopped or killed."""

import re
import resource
import signal
from pathlib import Path

import pytest

UNRULY = """
case $2 in
  2) sleep 1000 ;;
  3) (sleep 1000 & sleep 1000 &) ;;
  4) ulimit -c 0; kill -SEGV $$ ;;
  5) exit ;;
  6) echo NaN; exit ;;
esac
"""
BUSY_TWICE = """
echo $2 >> "$NOTES/calls"
if [ $(grep -cx $2 "$NOTES/calls") -le 2 ]; then %s; else echo 1; fi
"""


def survivors(cli):
    """The processes that the test's workers started, known by their environment."""
    mark = f"NOTES={cli.folder}\0".encode()
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if mark in path.read_bytes():
                found.append(path)
        except OSError:
            continue
    return found


def start_worker(cli, server, *flags):
    return cli.start("worker", "job.toml", "--workers", 1, "--server", server.address, *flags)


def wait_for_message(process, text):
    assert any(text in line for line in process.stderr)


def test_unruly_simulators_cost_a_trial_each_and_leave_nothing(cli):
    cli.job(UNRULY + cli.SQUARE, evaluations=20, more='timeout = 2\nkeep = "failed"')
    assert cli.json("run", "job.toml", "--workers", 4)["progress"]["evaluations"] == "20"
    reasons = {t["id"]: t["reason"].splitlines()[0] for t in cli.trials() if t["state"] == "failed"}
    assert reasons == {
        2: "timed out after 2s",
        4: "killed by signal 11 (Segmentation fault)",
        5: 'no value for "value": there is no number',
        6: '"value" is nan',
    }
    kept = cli.folder / "natgrad-trials/job"
    assert cli.names(kept) == [f"trial-{number}" for number in reasons]
    assert (kept / "trial-6/natgrad.stdout").read_text() == "NaN\n"
    cli.wait_until(lambda: not survivors(cli))
    assert cli.names(cli.scratch) == []


@pytest.mark.uninstrumented
def test_a_gigabyte_of_output_takes_little_memory(cli):
    script = "yes 'a line of the log' | head -c 1G; echo; grep VmHWM /proc/$PPID/status"
    cli.job(script, evaluations=1, more="[metrics]\nvalue = 'VmHWM:\\s*(\\d+) kB'")
    assert 0 < cli.json("run", "job.toml")["progress"]["best_value"] < 200_000


def test_many_slots_fit_under_a_low_soft_limit_on_files(cli):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 1024))

    cli.job("sleep 0.5; echo $1", evaluations=30, search='algorithm = "random"')
    cli.finish(cli.start("run", "job.toml", "--workers", 30, preexec_fn=lower_limit))
    assert [trial["state"] for trial in cli.trials()] == ["completed"] * 30


def test_the_budget_is_exact_after_a_worker_and_then_the_server_are_killed(cli, server):
    script = """echo $2 >> "$NOTES/calls"; sleep 1000 & sleep 0.05; """ + cli.SQUARE
    cli.job(script, evaluations=120, search="lease_duration = 2")
    calls = cli.folder / "calls"
    calls.touch()
    command = ("worker", "job.toml", "--workers", 3, "--server", server.address)
    doomed = cli.start(*command)
    cli.wait_until(lambda: len(calls.read_text().split()) >= 10)
    assert len(survivors(cli)) > 0
    survivor = cli.start(*command)
    wait_for_message(survivor, "with 3 workers")
    doomed.kill()
    before = len(calls.read_text().split())
    cli.wait_until(lambda: len(calls.read_text().split()) >= min(before + 10, 120))
    server.restart()
    cli.finish(survivor)
    trials = cli.trials("--server", server.address)
    assert [trial["state"] for trial in trials] == ["completed"] * 120
    assert all(t["value"] == pytest.approx((t["params"]["x"] - 1) ** 2) for t in trials)
    assert len(calls.read_text().split()) <= 120 + 3
    cli.wait_until(lambda: not survivors(cli))


@pytest.mark.parametrize(
    ("busy", "rule"),
    [
        ("exit 75", "exit_codes = [75]"),
        ("echo No licence: -15 >&2; echo 0", "pattern = '(?i)^no licen[cs]e'"),
        ("echo queue full > log; exit 1", "pattern = 'full$', file = 'log'"),
    ],
)
def test_a_busy_licence_costs_no_budget(cli, busy, rule):
    cli.job(BUSY_TWICE % busy, evaluations=2, more=f"retry = {{ {rule}, delay = 0.01 }}")
    log = cli("run", "job.toml", "--workers", 1).stderr
    assert re.findall(r"trial 1 is tried again in (\w+)", log) == ["10ms", "20ms"]
    assert [(trial["value"], trial["attempt"]) for trial in cli.trials()] == [(1, 1)] * 2


def test_the_last_retry_gives_the_trial_back(cli):
    cli.job(
        BUSY_TWICE % "exit 75", more="retry = { exit_codes = [75], delay = 0.01, max_attempts = 2 }"
    )
    assert "exit code 75" in cli("run", "job.toml", "--workers", 1, code=1).stderr
    assert [trial["state"] for trial in cli.trials()] == ["queued"]


def test_rules_overrule_the_exit_code(cli):
    more = "success_codes = [0, 4]\nfail.pattern = 'diverged'"
    cli.job("[ $2 = 2 ] && echo diverged; echo 1; exit 4", evaluations=3, more=more)
    cli("run", "job.toml")
    assert [trial["state"] for trial in cli.trials()] == ["completed", "failed", "completed"]


def test_a_run_pauses_when_every_trial_fails(cli):
    cli.job("echo no mesh >&2; exit 1", evaluations=30)
    message = cli("run", "job.toml", "--workers", 1, code=1).stderr
    assert re.search(r"10 trials in a row failed.*no mesh.*is paused", message, re.DOTALL)
    assert [trial["state"] for trial in cli.trials()] == ["failed"] * 10 + ["queued"]
    cli.job(evaluations=30)
    assert cli.json("run", "job.toml")["progress"]["completed"] == "20"


@pytest.mark.parametrize(("last", "code"), [("true", 0), ("false", 1)])
def test_quick_failures_wait_for_the_verdict_of_a_slow_trial(cli, last, code):
    script = f"""if [ $2 = 1 ]; then {cli.GATED}; {last}; exit; fi
        until [ -e "$NOTES/pids" ]; do sleep 0.01; done; [ $2 -gt 20 ] && echo 1"""
    cli.job(script, evaluations=30, more="pause_after = 5")
    run = cli.start("run", "job.toml", "--workers", 3)
    wait_for_message(run, "waiting for those that are running")
    (cli.folder / "go").touch()
    cli.finish(run, code)
    states = [trial["state"] for trial in cli.trials()]
    if code == 0:
        assert states == ["completed"] + ["failed"] * 19 + ["completed"] * 10
    else:
        assert "completed" not in states
        assert states.count("failed") < 15


def test_a_worker_waits_in_its_pause_for_resume(cli, server):
    cli.job("""test -e "$NOTES/mended" && echo 1""", more="pause_after = 2")
    worker = start_worker(cli, server)
    wait_for_message(worker, "natgrad resume")
    progress = cli.json("show", "job", "--server", server.address)["progress"]
    assert (progress["state"], progress["failed"]) == ("SESSION_STATE_PAUSED", "2")
    (cli.folder / "mended").touch()
    cli("resume", "job", "--server", server.address)
    cli.finish(worker)


def test_a_worker_that_fails_alone_leaves_the_session_running(cli, server, client):
    cli.job(f"[ $2 = 1 ] || {{ {cli.GATED}; }}; exit 1", evaluations=9, more="pause_after = 2")
    worker = start_worker(cli, server)
    cli.note("pids")
    session = client.session("job")
    session.tell(session.ask()[0], 1.0)
    (cli.folder / "go").touch()
    assert "others succeed" in cli.finish(worker, 1).stderr
    state = cli.json("show", "job", "--server", server.address)["progress"]["state"]
    assert state == "SESSION_STATE_ACTIVE"


@pytest.mark.parametrize("signals", [1, 2])
def test_sigterm_drains_and_a_second_gives_the_trial_back(cli, server, signals):
    cli.job(cli.GATED)
    worker = start_worker(cli, server)
    cli.note("pids")
    worker.terminate()
    wait_for_message(worker, "finishing the running trials")
    if signals == 2:
        worker.terminate()
    else:
        (cli.folder / "go").touch()
    cli.finish(worker, 143)
    states = [trial["state"] for trial in cli.trials("--server", server.address)]
    assert states == ["completed" if signals == 1 else "queued"]


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_result_outlasts_its_worker_during_an_outage(cli, server, stop, code):
    cli.job(f"""if [ -e "$NOTES/go" ]; then echo -$2; exit; fi; {cli.GATED}""", evaluations=2)
    worker = start_worker(cli, server)
    cli.note("pids")
    server.kill()
    (cli.folder / "go").touch()
    unsent = cli.folder / "natgrad-unsent/job"
    cli.wait_until(lambda: list(unsent.glob("*.json")))
    worker.send_signal(stop)
    assert ("results kept in" in cli.finish(worker, code).stderr) == (stop == signal.SIGTERM)

    server.start()
    cli.finish(start_worker(cli, server))
    assert [trial["value"] for trial in cli.trials("--server", server.address)] == [1, -2]
    assert cli.names(unsent) == []


def test_a_kept_result_is_not_given_to_another_point(cli):
    cli.job("kill -INT $PPID; sleep 1000", evaluations=1)
    cli("run", "job.toml", "--workers", 1, code=130)
    letter = cli.folder / "natgrad-unsent/job/trial-1.json"
    letter.parent.mkdir(parents=True)
    letter.write_text('{"params": {"x": {"real": 4.5}}, "result": {"trialId": 1, "value": 9}}')
    cli.job("echo 1", evaluations=1)
    assert "has another point" in cli("run", "job.toml").stderr
    assert [trial["value"] for trial in cli.trials()] == [1]
    assert letter.exists()
