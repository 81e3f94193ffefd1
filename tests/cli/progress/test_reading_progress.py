"""What `progress` reads, and what the user is told about it."""

import pytest

PATTERN = r"progress = 'iter (\d+) drag (\S+)'"
LINES = r"printf 'iter 1 drag 3\niter 2 drag 2\niter 5 drag 1.5'"
READ = "3 measurements, from 3 at step 1 to 1.5 at step 5"


def dry_run(cli, script, more, **options):
    cli.job(script, more=more, **options)
    return cli("run", "job.toml", "--dry-run")


@pytest.mark.parametrize(
    ("more", "error"),
    [
        ("", "job.toml:8: search.stop_early: needs `progress` in [simulator]"),
        ("progress = 'drag'", "simulator.progress: needs groups around the step and the value"),
        (r"progress = '(\d+) (a|b) (\S+)'", "and has 3; write any other group as (?:...)"),
        (r"progress = 'drag (\d+(\.\d+)?)'", "has one group inside the other"),
        (r"progress = '(?P<step>\d+)'", "has only the step's"),
        (r"progress = '(?P<drag>\S+)'", 'has a group named "drag"'),
        (r"progress = 'iter (\d+)\ndrag (\S+)'", "cannot span lines"),
        ("progress = '('", "is not an RE2 pattern"),
        ("progress = { file = 'log' }", "needs either pattern or column"),
        ("progress = { pattern = '(.)', step = 't' }", "progress.step: goes with `column`"),
        ("progress = { column = 't', step = 't' }", "progress.step: must be another column"),
        ("progress = { column = 'c', file = '../log' }", "must be a path inside the trial's"),
        ("progress = { colum = 'c' }", 'did you mean "column"?'),
    ],
)
def test_a_mistake_is_refused_by_name(cli, more, error):
    cli.job(search="stop_early = true", more=more)
    assert error in cli("run", "job.toml", code=2).stderr


def test_a_dry_run_shows_the_curve_and_what_was_passed_over(cli):
    result = dry_run(cli, r"printf 'iter 0 drag ?x\niter 1 drag 3\n';" + LINES, PATTERN)
    assert READ in result.stdout
    assert 'passed over 1 that it could not read; in the first, "?x" is not' in result.stderr
    assert "passed over 1 whose step was not above" in result.stderr


@pytest.mark.parametrize(
    ("last", "warns"), [("2.9", False), ("1e-06", True), ("-3", True), ("inf", True)]
)
def test_a_dry_run_warns_of_a_curve_that_ends_far_from_the_objective(cli, last, warns):
    more = f"""{PATTERN}\n[metrics]\nhalf = 'half (\\S+)'
        [derived]\ndrag = "2 * half"\n[goal]\nmetric = "drag"\nconstraints.half.upper = 1"""
    said = dry_run(cli, f"echo iter 1 drag {last}; echo half 1.5", more).stderr
    assert ("but the objective is 3." in said) == warns


def test_a_dry_run_warns_of_buffered_output_until_it_is_flushed(cli):
    source = "import time\nfor i in range(6):\n print('iter', i, 'drag 1'); time.sleep(0.1)"
    python, *rest = cli.python(source)
    more = PATTERN + '\nenvironment = { X = "{{x}}", PYTHONUNBUFFERED = "" }'
    assert "python3 -u" in dry_run(cli, "", more, command=[python, *rest]).stderr
    assert "all at once" not in dry_run(cli, "", more, command=[python, "-u", *rest]).stderr


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (PATTERN, r"standard output: no line matches 'iter (\d+) drag (\S+)'"),
        ("progress = { file = 'log', column = 'c' }", "log: cannot read it: No such file"),
        ("progress = { file = 'pipe', column = 'c' }", "pipe: it is not a regular file"),
        ("progress = { file = 'a.csv', column = 'c', step = 't' }", 'has no column "t"'),
    ],
)
def test_finding_nothing_is_said_once_and_fails_no_trial(cli, more, cause):
    cli.job(r"mkfifo pipe; printf 'c\n1\n' > a.csv;" + cli.SQUARE, evaluations=3, more=more)
    said = cli("run", "job.toml", "--workers", 2).stderr
    assert said.count("found no measurement") == 1
    assert cause in said
    assert [trial["state"] for trial in cli.trials()] == ["completed"] * 3


@pytest.mark.parametrize("copied", ["out", "out/history.csv"])
@pytest.mark.parametrize(
    ("writing", "expected"),
    [
        (r"printf '1,3\n2,2\n5,1.5\n' >>", READ),
        (r"printf 'iter,drag\n1,3\n2,2\n5,1.5\n' >", READ),
        (": >>", "no measurement"),
    ],
)
def test_rows_of_a_copied_file_are_no_measurements(cli, copied, writing, expected):
    (cli.folder / "out").mkdir()
    (cli.folder / "out/history.csv").write_text("iter,drag\n100,7\n")
    more = f"""files = ["{copied}"]
        progress = {{ file = "out/history.csv", column = "drag", step = "iter" }}"""
    assert expected in dry_run(cli, f"{writing} out/history.csv; echo 1", more).stdout


@pytest.mark.uninstrumented
@pytest.mark.parametrize("file", [None, "log"])
def test_a_long_curve_and_an_endless_line_take_little_memory(cli, file):
    target = f"> {file}" if file else ""
    script = f"""(yes 'f 1' | head -n 300000; head -c 200M /dev/zero; echo; echo f 2) {target}
        grep VmHWM /proc/$PPID/status"""
    more = rf"""progress = {{ pattern = '^f (\S+)'{f', file = "{file}"' if file else ""} }}
        [metrics]
        value = 'VmHWM:\s*(\d+) kB'"""
    cli.job(script, evaluations=1, more=more)
    best = cli.json("run", "job.toml")["best_trial"]
    assert best["last_measurement"] == {"step": 300_001, "value": 2}
    assert best["value"] < 150_000


def test_progress_is_no_change_of_the_simulator(cli):
    script = f"{LINES}; echo; {cli.SQUARE}"
    cli.job(script, evaluations=2)
    cli("run", "job.toml")
    cli.job(script, evaluations=3, more=PATTERN)
    assert "has changed" not in cli("run", "job.toml").stderr


def test_a_session_with_another_objective_gets_no_measurements(cli, server, raw):
    where = ("--server", server.address)
    more = f"{PATTERN}\n[metrics]\nvalue = 'drag (\\S+)'\nother = 'iter (\\S+)'"
    job = cli.folder / "job.toml"
    for name, search in (("plain", ""), ("stopping", "stop_early = true")):
        cli.job(LINES, evaluations=1, search=search, more=more + '\n[goal]\nmetric = "other"')
        job.write_text(job.read_text().replace('name = "job"', f'name = "{name}"'))
        cli("create", "job.toml", *where)
    cli.job(LINES, more=more)

    cli("worker", "job.toml", "--session", "plain", *where)
    assert not raw.GetTrial(session_id="plain", trial_id=1).HasField("last_measurement")
    refusal = cli("worker", "job.toml", "--session", "stopping", *where, code=2).stderr
    assert 'simulator.progress: shows "value", but the session "stopping" stops' in refusal


def test_a_trial_that_hangs_is_named_once_also_after_a_restart(cli):
    script = f"""if [ $2 = 4 ]; then pwd > "$NOTES/folder"; {cli.GATED}; else echo 1; fi"""
    cli.job(script, evaluations=3)
    assert "far longer" not in cli("run", "job.toml", "--workers", 1).stderr
    cli.job(script, evaluations=4)
    run = cli.start("run", "job.toml")
    assert any("trial 4 has run for" in line for line in run.stderr)
    assert cli.note("folder")[0] in next(run.stderr)
    assert "simulator.timeout" in next(run.stderr)
    (cli.folder / "go").touch()
    assert "far longer" not in run.stderr.read()
    assert run.wait() == 0
