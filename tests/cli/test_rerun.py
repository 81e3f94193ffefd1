"""`natgrad rerun` and `natgrad run --dry-run`."""

import re
from pathlib import Path

import pytest

DATA = ("--data", "natgrad-data")
METRICS = "[metrics]\nvalue = 'f (\\S+)'\nmass = 'mass (\\S+)'"


def test_rerun_compares_keeps_the_folder_and_stores_nothing(cli):
    command = ["sh", "-c", "echo $1 > seed; echo f $0 mass $2", "{{x}}", "{{trial.seed}}"]
    cli.job(command=[*command, "1"], more=METRICS)
    cli("run", "job.toml")
    before = cli.trials()
    cli.job(command=[*command, "2"], more=METRICS)
    shown = cli("rerun", "job.toml", 3, *DATA).stdout
    assert re.search(r"mass +1 +2 +differs\nvalue +(\S+) +\1 +same\n", shown)
    assert re.search(r"folder +natgrad-trials/job/trial-3\n", shown)
    assert int((cli.folder / "natgrad-trials/job/trial-3/seed").read_text()) == before[2]["seed"]
    assert cli.json("rerun", "job.toml", 3, *DATA)["folder"] == "natgrad-trials/job/trial-3-2"
    best = cli.json("rerun", "job.toml", "best", *DATA)["result"]["metrics"]["value"]
    assert best == min(trial["value"] for trial in before)
    assert cli.trials() == before


def test_rerun_refuses_what_it_cannot_repeat(cli):
    cli.job()
    cli("run", "job.toml")
    assert "TRIAL" in cli("rerun", "job.toml", "last", *DATA, code=2).stderr
    assert "99" in cli("rerun", "job.toml", 99, *DATA, code=4).stderr
    cli.job(space='x = { type = "vector", size = 2 }')
    assert "space.x" in cli("rerun", "job.toml", 1, *DATA, code=2).stderr


def test_a_dry_run_evaluates_once_and_stores_nothing(cli):
    cli.job("echo $2 >> $NOTES/calls; echo f 7 mass 8 | tee out", more=METRICS)
    result = cli("run", "job.toml", "--dry-run")
    assert re.search(r"command +sh -c 'echo \$2 .*mass +8\nvalue +7\n", result.stdout, re.DOTALL)
    assert result.stderr == "the job works\n"
    assert (Path(re.search(r"folder +(.+)", result.stdout)[1]) / "out").exists()
    assert cli.note("calls") == ["1"]
    assert cli.names(cli.folder) == ["calls", "job.toml", "scratch"]


def test_a_dry_run_names_every_missing_metric(cli):
    cli.job("echo weight 8", more=METRICS)
    message = cli("run", "job.toml", "--dry-run", code=5).stderr
    assert re.search(r'for "value".*for "mass".*weight 8', message, re.DOTALL)


@pytest.mark.parametrize("more", ['stdin = "json"', "persistent = true"])
def test_a_script_that_was_left_beside_the_job_gets_advice_that_works(cli, more):
    (cli.folder / "model.sh").write_text("""read line; echo '{"value": 1}'""")
    cli.job(command=["sh", "model.sh"], more=more)
    advice = re.search(r"write (\S+) in", cli("run", "job.toml", "--dry-run", code=5).stderr)[1]
    cli.job(command=["sh", advice], more=more)
    assert ("last number" in cli("run", "job.toml", "--dry-run").stderr) == ("stdin" in more)

    (cli.folder / "model.sh").write_text('echo "$0 is broken"; exit 1')
    for path, files in (("model.sh", '["model.sh"]'), (advice, "[]")):
        cli.job(command=["sh", path], more=f"{more}\nfiles = {files}")
        assert "job.dir" not in cli("run", "job.toml", "--dry-run", code=5).stderr


@pytest.mark.parametrize(
    ("program", "text", "mode", "advice"),
    [
        ("solve", "#!/bin/sh\n", 0o755, "write ./solve"),
        ("./solve", "#!/bin/sh\n", 0o644, "chmod +x"),
        ("./solve", "echo 1\n", 0o755, "#!/bin/sh"),
        ("./solve", "#!/bin/sh\r\n", 0o755, "Windows line ends"),
        ("./absent", "", 0o755, "absent: No such file or directory"),
    ],
)
def test_a_program_that_cannot_start_is_explained(cli, program, text, mode, advice):
    (cli.folder / "solve").write_text(text)
    (cli.folder / "solve").chmod(mode)
    cli.job(command=[program, "{{x}}"])
    assert advice in cli("run", "job.toml", "--dry-run", code=1).stderr.splitlines()[-1]


def test_a_pattern_in_double_quotes_is_explained(cli):
    cli.job(more=METRICS.replace("'", '"'))
    assert "single quotes" in cli("run", "job.toml", "--dry-run", code=2).stderr


@pytest.mark.parametrize(
    ("line", "advised"), [('name = "größe\\d"', True), ("name = '\\d' escape sequence", False)]
)
def test_single_quotes_are_advised_only_for_a_bad_escape(cli, line, advised):
    (cli.folder / "job.toml").write_text(f"\n{line}\n")
    message = cli("run", "job.toml", "--dry-run", code=2).stderr
    assert "job.toml:2: not valid TOML" in message
    assert ("single quotes" in message) == advised


def test_a_sessions_name_cannot_lead_out_of_the_kept_folders(cli):
    cli.job(evaluations=1, more='keep = "all"')
    job = cli.folder / "job.toml"
    job.write_text(job.read_text().replace('"job"', '"../a/b"'))
    cli("run", "job.toml")
    assert cli.names(cli.folder / "natgrad-trials") == ["%2E.%2Fa%2Fb"]
