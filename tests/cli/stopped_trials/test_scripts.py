"""`natgrad should-stop` and `natgrad tell`, as a shell script uses them."""

import os
import subprocess

from support.manual import samples

WING = """\
name = "wing"
space.angle = { type = "real", lower = 0, upper = 10 }
budget.max_evaluations = 16
search = { algorithm = "random", seed = 1, stop_early = true }
"""


def test_the_manuals_loop(cli, sessions):
    (cli.folder / "wing.toml").write_text(WING)
    cli("create", "wing.toml")
    (cli.folder / "iterate").write_text('#!/bin/sh\nawk "BEGIN { print $2 + 10 / $3 }"\n')
    (cli.folder / "iterate").chmod(0o755)
    script = next(s.text for s in samples("docs/reference/cli.md") if "should-stop" in s.text)
    path = f"{cli.binary.parent}:{os.environ['PATH']}"
    subprocess.run(
        ["sh", "-ec", script], cwd=cli.folder, env=os.environ | {"PATH": path}, check=True
    )

    trials = sessions.trials("wing")
    assert len(trials) == 16
    assert any(trial.get("stopped_early") for trial in trials)
    for trial in trials:
        assert (trial["value"] is not None) == (trial["last_measurement"]["step"] == 800)
    assert min(trials, key=lambda trial: trial["params"]["angle"])["feasible"]


def test_a_plain_tell_goes_by_the_last_answer(cli, sessions):
    sessions.create("s", constraints=[], stop_early=True)
    for i in range(10):
        sessions.tell("s", [(step, i + 1 / step) for step in range(1, 101)], value=i + 0.01)

    def run_until_stopped():
        trial = cli.json("ask", "s")["id"]
        for step in (2, 5, 10, 20, 40, 60):
            process = cli.start("should-stop", "s", trial, step, 1000)
            if process.communicate()[0] == "stop\n":
                assert process.returncode == 0
                return trial
        raise AssertionError("a hopeless trial was never stopped")

    cli("tell", "s", run_until_stopped(), -5)
    cli("tell", "s", run_until_stopped())
    cli("tell", "s", run_until_stopped(), -1, "--ran-to-end")
    cli("tell", "s", cli.json("ask", "s")["id"], -7, "--stopped-early")
    ends = [(trial["value"], trial.get("stopped_early")) for trial in sessions.trials("s")[10:]]
    assert ends == [(None, True), (None, True), (-1, None), (None, True)]


def test_no_error_looks_like_stop(cli, sessions, server):
    sessions.create("s", constraints=[])
    trial = cli.json("ask", "s")["id"]
    answer = cli("should-stop", "s", trial, 0, "-.5", code=9)
    assert (answer.stdout, answer.stderr) == ("continue\n", "")
    assert not cli.json("should-stop", "s", trial, "1.5D+00", "nan", code=9)["stop"]
    assert sessions.trials("s")[0]["curve"] == {"steps": [0, 1.5], "values": [-0.5, "NaN"]}
    for arguments, code, message in [
        ([trial, 2], 2, "VALUE: is required"),
        ([trial, 2, ""], 2, 'VALUE: "" is not a number'),
        ([trial, "inf", 1], 2, "STEP: is inf"),
        ([99, 2, 1], 4, "99"),
        ([trial, 2, 1, "--ticket", "other"], 4, "ticket"),
    ]:
        refused = cli("should-stop", "s", *arguments, code=code)
        assert (refused.stdout, message in refused.stderr) == ("", True), refused.stderr
    assert "excludes" in cli("tell", "s", trial, "--stopped-early", "--fail", "x", code=2).stderr
    server.kill()
    assert cli("should-stop", "s", trial, 3, 1, code=3).stdout == ""
