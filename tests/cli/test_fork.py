import shlex

import natgrad as ng
import pytest

DATA = ("--data", "natgrad-data")
SCRIPT = """awk "BEGIN { printf \\"error %.17g\\\\nsize %.17g\\", ($1 - 3) ^ 2, $1 }" """
GOAL = """
[goal]
metric = "error"
constraints.size = { upper = 1.5 }
[metrics]
error = 'error (\\S+)'
size = 'size (\\S+)'
"""


@pytest.fixture
def source(client, server, monkeypatch):
    monkeypatch.setenv("NATGRAD_SERVER", server.address)
    return client.create_session("old", {"x": ng.Real(0, 10)}, max_evaluations=50, seed=1)


def fill(cli):
    """Results at x = 0 to 9 with the value x, a failure, a NaN, and a trial that is running."""
    rows = [f"{x},{x},{x * x if x else ''},1,," for x in range(10)]
    rows += ["0.5,,,,failed,crashed", "1.5,NaN,2.25,,,"]
    header = "x,value,metrics.area,gradient.x,state,reason"
    (cli.folder / "old.csv").write_text("\n".join([header, *rows]))
    cli("import", "old", "old.csv")
    cli("ask", "old")


def causes(report):
    return {item["cause"]: item["count"] for item in report["left_out"]}


def test_a_run_goes_on_from_a_fork_with_wider_bounds_and_limits(cli):
    cli.job(SCRIPT, evaluations=30, space='x = { type = "real", lower = 0, upper = 2 }', more=GOAL)
    before = cli.json("run", "job.toml", "--workers", 1)
    assert before["best_trial"]["value"] >= 1.5**2
    old = cli.trials()
    assert [trial["feasible"] for trial in old] == [t["params"]["x"] <= 1.5 for t in old]
    assert not all(trial["feasible"] for trial in old)

    job = (cli.folder / "job.toml").read_text()
    assert "another name" in cli("fork", "job", "job.toml", *DATA, code=2).stderr
    job = job.replace('"job"', '"wide"').replace("upper = 2", "upper = 9").replace("1.5", "4")
    (cli.folder / "wide.toml").write_text(job)
    forked = cli.json("fork", "job", "wide.toml", *DATA)
    assert (forked["added"], forked["left_out"]) == (30, [])
    assert forked["session"]["best_trial"]["value"] == min(trial["value"] for trial in old)

    after = cli.json("run", "wide.toml", "--workers", 1)
    assert after["best_trial"]["value"] < 1e-2
    assert (after["progress"]["evaluations"], after["progress"]["imported"]) == ("30", "30")
    assert "already there  30" in cli("fork", "job", "wide.toml", *DATA).stdout
    assert cli.trials() == old
    assert "natgrad delete" in cli("fork", "job", "--name", "wide", *DATA, code=2).stderr


@pytest.mark.parametrize("algorithm", ["random", "cma-es"])
def test_a_fork_with_the_same_seed_draws_new_points_whatever_the_restarts(cli, algorithm):
    cli.job(evaluations=3, search=f'algorithm = "{algorithm}"')
    cli("run", "job.toml", "--workers", 1)
    job = (cli.folder / "job.toml").read_text()
    points = {}
    for name, budgets in [("straight", [9]), ("stepwise", [4, 9])]:
        cli("fork", "job", "--name", name, "--max-evaluations", 9, *DATA)
        for budget in budgets:
            text = job.replace('"job"', f'"{name}"').replace("= 3", f"= {budget}")
            (cli.folder / "new.toml").write_text(text)
            cli("run", "new.toml", "--workers", 1)
        points[name] = [trial["params"]["x"] for trial in cli.trials(session=name)]
    assert len(set(points["straight"])) == 12
    assert points["straight"] == points["stepwise"]


def test_narrower_bounds_and_a_grid_leave_points_out(cli, source):
    fill(cli)
    words = cli("fork", "old", "--name", "narrow", "--bounds", "x=:5").stdout
    assert 'params["x"] does not fit (trial 7: 6 is above the greatest value, 5)' in words
    cli.job(space='x = { type = "integer", lower = 0, upper = 20 }')
    report = cli.json("fork", "old", "job.toml")
    assert (report["added"], causes(report)) == (
        10,
        {'params["x"] does not fit': 2, "no result": 1},
    )


def test_another_goal_judges_the_stored_metrics_anew(cli, source, server):
    fill(cli)
    flags = ("--maximize", "area", "--constraint", "area=2:50", "--algorithm", "nelder-mead")
    report = cli.json("fork", "old", "--name", "new", *flags)
    assert causes(report) == {'no metric "area"': 1, "no result": 1}
    assert report["session"]["chosen_algorithm"] == "nelder-mead"
    assert report["session"]["best_trial"]["value"] == 49
    trials = cli.trials("--server", server.address, session="new")
    assert [(t["state"], t["value"], t["reason"]) for t in trials[-2:]] == [
        ("failed", None, "crashed"),
        ("completed", 2.25, ""),
    ]
    assert not any(trial["gradient"] for trial in trials)

    report = cli.json("fork", "new", "--name", "free", "--constraint", "area=:")
    assert report["session"]["best_trial"]["value"] == 81
    cli("fork", "old", "--name", "same")
    assert cli.trials("--server", server.address, session="same")[0]["gradient"] == {"x": 1}


def test_a_killed_fork_goes_on_without_doubling(cli, source, client):
    count = 8000
    (cli.folder / "many.csv").write_text("x,value\n" + "1,1\n2,3\n" * (count // 2))
    cli("import", "old", "many.csv")
    fork = ("fork", "old", "--name", "new", "--algorithm", "random")
    new = client.create_session("new", {"x": ng.Real(0, 10)}, algorithm="random", seed=1)
    process = cli.start(*fork)
    cli.wait_until(lambda: new.progress.imported > 0)
    process.kill()
    process.wait()
    cli(*fork)
    assert new.progress.imported == count


def test_bad_changes_create_nothing(cli, source):
    for flags, message in [
        ([], "--name: is required"),
        (["--name", "\udcff"], "--name: must be UTF-8"),
        (["--name", "new", "--bounds", "y=0:1"], '"y" is no parameter'),
        (["--name", "new", "--bounds", "x=1"], "must be NAME=LOW:HIGH"),
        (["--name", "new", "--bounds", "x=20:"], "lower"),
        (["--name", "new", "--constraint", "area=a:"], "is not a number"),
        (["--name", "new", "--maximize", ""], "--maximize: needs the name of a metric"),
        (["--name", "new", "--algorithm", "magic"], "unknown algorithm"),
        (["job.toml", "--name", "new"], "excludes"),
    ]:
        assert message in cli("fork", "old", *flags, code=2).stderr
    cli("fork", "absent", "--name", "new", code=4)
    assert [session["id"] for session in cli.json("list")] == ["old"]


@pytest.mark.parametrize("way", ["fork", "csv", "jsonl"])
def test_a_jobs_nan_is_judged_anew_and_its_crash_is_not(cli, server, way):
    script = "echo size 1; [ $2 = 1 ] && echo error 2 || echo error nan; [ $2 != 3 ]"
    where = ("--server", server.address)
    cli.job(script, evaluations=3, more=GOAL)
    cli("create", "job.toml", *where)
    cli("worker", "job.toml", "--workers", 1, *where)
    assert [t["failure_kind"] for t in cli.trials(*where)] == [None, "not_finite", "reported"]

    job = (cli.folder / "job.toml").read_text().replace('"job"', '"new"')
    (cli.folder / "new.toml").write_text(job.replace('metric = "error"', 'metric = "size"'))
    if way == "fork":
        cli("fork", "job", "new.toml", *where)
    else:
        (cli.folder / "trials").write_text(cli("export", "job", "--format", way, *where).stdout)
        cli("create", "new.toml", *where)
        cli("import", "new", "trials", *where)
    assert [(t["value"], t["failure_kind"]) for t in cli.trials(*where, session="new")] == [
        (1, None),
        (1, None),
        (None, "reported"),
    ]


def test_a_run_on_a_fork_notices_a_changed_simulator(cli):
    cli.job(evaluations=3)
    cli("run", "job.toml")
    cli("fork", "job", "--name", "new", *DATA)
    job = (cli.folder / "job.toml").read_text().replace('"job"', '"new"')
    (cli.folder / "new.toml").write_text(job.replace("- 1)", "- 2)"))
    assert "command" in cli("run", "new.toml", code=2).stderr
    assert len(cli.trials(session="new")) == 3
    (cli.folder / "new.toml").write_text(job)
    assert cli.json("run", "new.toml")["progress"]["evaluations"] == "3"


def test_the_printed_command_goes_on_from_a_fork_by_flags(cli):
    cli.job(SCRIPT, evaluations=10, space='x = { type = "real", lower = 0, upper = 1 }', more=GOAL)
    cli("run", "job.toml", "--workers", 1)
    flags = ("--bounds", "x=:9", "--constraint", "size=:4", "--max-evaluations", 25)
    advice = cli("fork", "job", "--name", "far out", *flags, *DATA).stderr.splitlines()[-1]
    _, *command = shlex.split(advice.replace("JOB", "job.toml"))

    assert "the job works" in cli(*command, "--dry-run").stderr
    after = cli.json(*command, "--workers", 1)
    assert after["best_trial"]["value"] < 1e-2
    assert (after["progress"]["evaluations"], after["progress"]["imported"]) == ("25", "10")
    again = cli.json("rerun", "job.toml", "best", "--session", "far out", *DATA)
    assert again["trial"]["id"] == after["best_trial"]["id"]
    assert len(cli.trials()) == 10
    cli("run", "job.toml", "--session", "absent", code=4)


def test_a_worker_serves_a_fork_with_another_objective(cli, server):
    where = ("--server", server.address)
    cli.job(SCRIPT, evaluations=4, more=GOAL)
    cli("worker", "job.toml", *where)
    advice = cli("fork", "job", "--name", "new", "--maximize", "size", *where).stderr
    _, *command = shlex.split(advice.splitlines()[-1].replace("JOB", "job.toml"))
    cli(*command)
    trials = cli.trials(*where, session="new")
    assert [trial["value"] for trial in trials] == [trial["params"]["x"] for trial in trials]
    assert len(trials) == 8


@pytest.mark.parametrize(
    ("space", "goal", "edit", "message"),
    [
        ({"y": ng.Real(0, 1)}, {}, None, 'space.x: is no parameter of the session "other"'),
        ({"x": ng.Real(0, 1), "y": ng.Bits(2)}, {}, None, 'lacks the parameter "y"'),
        ({"x": ng.Vector(2, 0, 1)}, {}, None, "has another type or size"),
        ({"x": ng.Real(0, 1)}, {}, ("{{x}}", "{{x|.2f}}"), "writes fewer digits"),
        ({"x": ng.Real(0, 1)}, {"objective": "area"}, None, 'lacks "area"'),
        ({"x": ng.Real(0, 1)}, {"constraints": {"area": (0, 1)}}, None, 'lacks "area"'),
        (
            {"x": ng.Real(0, 1)},
            {"objective": "area"},
            ("[simulator]", "[simulator]\ngradient = 'slope (\\S+)'"),
            'gradient belongs to "value"',
        ),
    ],
)
def test_a_simulator_that_cannot_serve_the_session_is_refused(
    cli, client, server, space, goal, edit, message
):
    other = client.create_session("other", space, **goal)
    cli.job()
    path = cli.folder / "job.toml"
    if edit:
        path.write_text(path.read_text().replace(*edit))
    refusal = cli("worker", "job.toml", "--session", "other", "--server", server.address, code=2)
    assert message in refusal.stderr
    assert other.trials() == []


def test_a_run_refuses_a_fork_that_was_interrupted(cli, source, client, server):
    rows = "".join(f"{i / 5000},1\n" for i in range(30_000))
    (cli.folder / "many.csv").write_text("x,value\n" + rows)
    cli("import", "old", "many.csv")
    process = cli.start("fork", "old", "--name", "new", "--max-evaluations", 2)
    cli.wait_until(lambda: len(client.sessions()) == 2)
    server.kill()
    process.kill()
    process.wait()

    cli.job()
    run = ("run", "job.toml", "--session", "new", "--data", server.data)
    assert 'the fork of "old" into "new" is not finished' in cli(*run, code=1).stderr
    assert 'fork from "old" is not finished' in cli("show", "new", "--data", server.data).stdout
    refusal = cli("fork", "new", "--name", "newer", "--data", server.data, code=1)
    assert 'the fork of "old" into "new" is not finished' in refusal.stderr
    cli("fork", "old", "--name", "new", "--data", server.data)
    assert cli.json(*run)["progress"]["imported"] == "30000"


def test_flags_change_rules_and_derived_values(cli, client, source):
    derived = {"half": "x / 2", "twice": "2 * x"}
    ruled = source.fork("ruled", rules=["x <= 9", "x >= 1"], derived=derived)
    ruled.import_trials(({"x": x}, x) for x in (1, 5, 8))
    flags = ["--drop-rule", "x >= 1", "--rule", "max(x, 1) <= 6", "--rule", "x <= 9"]
    flags += ["--derived", "half=", "--derived", "cost = if(x == 5, 0, value)"]
    report = cli.json("fork", "ruled", "--name", "new", *flags, "--minimize", "cost")
    assert causes(report) == {'breaks the rule "max(x, 1) <= 6"': 1}
    new = client.session("new")
    assert new.rules == ["x <= 9", "max(x, 1) <= 6"]
    assert new.derived == {"twice": "2 * x", "cost": "if(x == 5, 0, value)"}
    assert [trial.value for trial in new.trials()] == [1, 0]

    for flag, text, message in [
        ("--drop-rule", "x >=1", 'is no rule of the source; did you mean "x >= 1"'),
        ("--derived", "third=", "--derived third: is no derived value of the source"),
        ("--derived", "third=x /", "--derived third: "),
        ("--derived", "third", "must be NAME=FORMULA"),
    ]:
        assert message in cli("fork", "ruled", "--name", "bad", flag, text, code=2).stderr


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_an_objective_derived_from_the_value_survives_export_and_import(cli, client, source, flags):
    goal = {"derived": {"c": "value + x"}, "objective": "c"}
    first, second = source.fork("first", **goal), source.fork("second", **goal)
    (cli.folder / "own.csv").write_text("x,value\n1,10\n0,20\n2,NaN\n")
    cli("import", "first", "own.csv")
    assert [trial.value for trial in first.trials()] == [11, 20, None]
    name = "all.jsonl" if flags else "all.csv"
    (cli.folder / name).write_text(cli("export", "first", *flags).stdout)
    for session in first, second:
        cli("import", session.name, name)
        assert [trial.value for trial in session.trials()] == [11, 20, None]
        assert next(iter(session.trials())).metrics == {"value": 10, "c": 11}
