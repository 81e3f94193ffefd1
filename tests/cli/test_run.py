import json
import os
import re
import signal
from urllib.request import urlopen

import pytest

# Trial 12 hangs, with a child, the first time that it runs.
HANG_ONCE = """
if [ "$2" = 12 ] && [ ! -e "$NOTES/pids" ]; then sleep 1000 & echo $$ $! > "$NOTES/pids"; wait; fi
"""


def history(trials):
    return [(trial["id"], trial["state"], trial["params"], trial["value"]) for trial in trials]


def test_run_finds_the_optimum_and_applies_a_changed_budget(cli):
    cli.job(evaluations=10)
    first = cli("run", "job.toml")
    assert "10 of 10 evaluations" in first.stderr
    assert "\x1b" not in first.stderr
    assert re.search(r"state +stopped: .+best parameters", first.stdout, re.DOTALL)
    assert cli("run", "job.toml").stdout == first.stdout

    cli.job(evaluations=150)
    session = cli.json("run", "job.toml", "--workers", 4)
    assert session["progress"]["completed"] == "150"
    assert session["best_trial"]["params"]["x"]["real"] == pytest.approx(1, abs=0.05)
    assert list(cli.scratch.iterdir()) == []


def test_a_budget_that_was_raised_by_hand_stands_until_the_jobs_own_is_edited(cli):
    cli.job(evaluations=3)
    cli("run", "job.toml")
    cli("resume", "job", "--max-evaluations", 6, "--data", "natgrad-data")
    assert "changed by hand" in cli("run", "job.toml").stderr
    assert len(cli.trials()) == 6
    cli.job(evaluations=4)
    assert cli.json("run", "job.toml")["budget"]["max_evaluations"] == "4"


def test_a_changed_space_is_refused_with_advice_that_works(cli):
    cli.job()
    cli("run", "job.toml")
    cli.job(space='x = { type = "real", lower = -5, upper = 6 }', evaluations=7)
    message = cli("run", "job.toml", code=2).stderr
    assert "job.toml:3: space.x" in message
    assert "natgrad fork" in message
    assert "natgrad delete" in message
    assert len(cli.trials()) == 5
    cli("delete", "job", "--data", "natgrad-data")
    cli("run", "job.toml")


def test_paths_are_relative_to_the_job_file(cli):
    cli.job(command=["./simulate"], more='templates = ["in/x.txt"]\nfiles = ["parts/"]')
    folder = cli.folder / "else where"
    for name, text in {
        "in/x.txt": "{{x}}",
        "parts/tail.txt": " done",
        "simulate": "#!/bin/sh\ncat in/x.txt parts/tail.txt",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "simulate").chmod(0o755)
    (cli.folder / "job.toml").rename(folder / "job.toml")
    cli("run", "else where/job.toml")
    assert [trial["value"] == trial["params"]["x"] for trial in cli.trials()] == [True] * 5


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_resumes_with_the_same_trials(cli, stop, code):
    cli.job(HANG_ONCE + cli.SQUARE, evaluations=30, search='lease_duration = "1h"')
    process = cli.start("run", "job.toml", "--workers", 1, start_new_session=True)
    pids = cli.note("pids")
    os.killpg(process.pid, stop)
    cli.finish(process, code)
    cli.wait_for_end_of(pids)
    assert list(cli.scratch.iterdir()) == []
    assert cli.trials()[-1]["state"] == ("running" if stop == signal.SIGKILL else "queued")

    assert "after 11 evaluations" in cli("run", "job.toml", "--workers", 1).stderr
    cli("run", "job.toml", "--workers", 1, "--data", "straight")
    assert history(cli.trials()) == history(cli.trials("--data", "straight"))


def test_a_simulator_that_gets_the_signal_first_is_not_a_failure(cli):
    cli.job("trap 'kill -TERM $PPID' EXIT; exit 143")
    cli("run", "job.toml", "--workers", 1, code=143)
    assert [trial["state"] for trial in cli.trials()] == ["queued"]


def test_a_missing_measurement_is_a_failure_with_the_output(cli):
    cli.job("echo gain 1; echo it diverged", more="[metrics]\nvalue = 'loss (\\S+)'")
    assert "it diverged" in cli("run", "job.toml", code=5).stderr
    trials = cli.trials()
    assert [trial["state"] for trial in trials] == ["failed"] * 5
    assert trials[0]["reason"].startswith('no value for "value"')
    assert trials[0]["reason"].endswith("gain 1\nit diverged")


def test_a_run_says_that_nothing_is_feasible_and_how_many_results_it_used(cli):
    cli.job(evaluations=9, search='algorithm = "cma-es"\n[goal]\nconstraints.value.upper = -1')
    result = cli("run", "job.toml", "--workers", 1, code=5)
    assert "no feasible trial" in result.stdout
    assert "no trial succeeded within the constraints" in result.stderr
    shown = cli("show", "job", "--data", "natgrad-data").stdout
    assert "no feasible trial" in shown
    assert re.search(r"updates +2\n +results used +8\n", shown)
    assert "best_trial" not in cli.json("show", "job", "--data", "natgrad-data")


def test_a_timeout_kills_the_whole_group(cli):
    script = """trap '' TERM; sleep 1000 & echo $$ $! > "$NOTES/pids"; echo 1; wait"""
    cli.job(script, evaluations=1, more="timeout = 1")
    cli("run", "job.toml", code=5)
    assert cli.trials()[0]["reason"].startswith("timed out after 1s")
    cli.wait_for_end_of(cli.note("pids"))


def test_a_command_that_cannot_start_stops_the_run_and_costs_nothing(cli):
    cli.job(command=["no-such-simulator", "{{x}}"])
    assert "cannot start no-such-simulator" in cli("run", "job.toml", code=1).stderr
    assert {trial["state"] for trial in cli.trials()} == {"queued"}


def test_a_run_can_be_looked_at(cli):
    cli.job(cli.GATED)
    process = cli.start("run", "job.toml", "--workers", 1, "--http", "127.0.0.1:0")
    address = re.search(r"--server (\S+)", process.stderr.readline())[1]
    dashboard = re.fullmatch(r"the dashboard is at (\S+)\n", process.stderr.readline())[1]
    cli.note("pids")
    assert cli.json("show", "job", "--server", address)["progress"]["running"] == "1"
    with urlopen(dashboard + "v1/sessions/job") as answer:
        assert json.load(answer)["progress"]["running"] == "1"
    (cli.folder / "go").touch()
    assert any("serving the final state" in line for line in process.stderr)
    with urlopen(dashboard + "v1/sessions/job") as answer:
        assert json.load(answer)["progress"]["state"] == "SESSION_STATE_STOPPED"
    cli.finish(process)
    assert "final state" not in cli("run", "job.toml", "--http", "127.0.0.1:0").stderr


def test_a_worker_keeps_its_result_through_an_outage(cli, server):
    cli.job(cli.GATED)
    worker = cli.start("worker", "job.toml", "--workers", 1, "--server", server.address)
    cli.note("pids")
    server.kill()
    (cli.folder / "go").touch()
    assert any("is unavailable" in line for line in worker.stderr)
    server.start()
    cli.finish(worker)
    trials = cli.trials("--server", server.address)
    assert [(trial["value"], trial["attempt"]) for trial in trials] == [(i, 1) for i in range(1, 6)]


def test_a_worker_goes_on_when_another_has_finished_its_trial(cli, server):
    worker = (
        "worker",
        "job.toml",
        "--workers",
        1,
        "--worker-name",
        "twin",
        "--server",
        server.address,
    )
    cli.job(
        f"""if [ -e "$NOTES/pids" -a ! -e "$NOTES/go" ]; then echo -$2; exit; fi; {cli.GATED}"""
    )
    slow = cli.start(*worker)
    cli.note("pids")
    cli(*worker)
    cli("resume", "job", "--max-evaluations", 6, "--server", server.address)
    (cli.folder / "go").touch()
    assert "trial 1 was finished elsewhere" in cli.finish(slow).stderr
    values = [trial["value"] for trial in cli.trials("--server", server.address)]
    assert values == [-1, -2, -3, -4, -5, 6]


def test_a_program_in_the_job_folder_needs_no_placeholder(cli):
    cli.job(command=["{{job.dir}}/simulate.sh", "{{x}}"])
    assert '"./simulate.sh" starts at the job\'s folder' in cli("run", "job.toml", code=2).stderr
