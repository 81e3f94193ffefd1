"""Residuals from a job file and from a script, and what the commands do with them."""

import json

import natgrad as ng
import pytest
from support.decay import SPACE, Decay, cloud, import_fits

X = 'x = { type = "real", lower = -5, upper = 5, initial = 2 }'
COLUMN = r"""printf 't,y\n0,%s\n1,4\n2,6\n' "$1" > out.csv"""
FROM_COLUMN = 'residuals = { file = "out.csv", column = "y" }\n'
DATA = ("--data", "natgrad-data")


def first_trial(cli, script, more, code=0):
    cli.job(script, evaluations=1, space=X, more=more)
    cli("run", "job.toml", code=code)
    return cli.trials()[0]


@pytest.mark.parametrize(
    ("script", "more"),
    [
        (COLUMN, FROM_COLUMN),
        ('echo "step 7"; printf "r = %s\\n" "$1" 4 6', "residuals = 'r = (\\S+)'"),
        ('echo "{\\"r\\": [[$1, 4], [6]]}"', 'residuals = { json = "r" }'),
        ('echo "$1" 4 6 > r.txt', 'residuals = { file = "r.txt" }'),
        ('echo 2 a 4 b 6 c > "$DAKOTA_RESULTS_FILE"', "[simulator.dakota]\ncalibration_terms = 3"),
    ],
)
def test_every_source_gives_residuals(cli, script, more):
    trial = first_trial(cli, script, more)
    assert (trial["residuals"], trial["metrics"]) == ([2, 4, 6], {"value": 56})
    assert "differs" not in cli("rerun", "job.toml", "best", *DATA).stdout


def test_a_persistent_simulator_answers_with_residuals(cli):
    source = "import sys\nfor _ in sys.stdin: print('{\"residuals\": [3, 4]}', flush=True)"
    cli.job(command=cli.python(source), evaluations=2, more="persistent = true\nresiduals = {}")
    assert cli.json("run", "job.toml")["progress"]["best_value"] == 25


@pytest.mark.parametrize(
    ("table", "keys", "residuals"),
    [
        ("y,s\n1,0.5\n2,1\n3,2\n", ', sigma = "s"', [2, 2, 1.5]),
        ("y,w\n1,4\n2,0\n3,1\n", ', weight = "w"', [2, 3]),
        ("y\n1\n2\n3\n", ", sigma = 0.5", [2, 4, 6]),
        ("t,y,s\n0,1,1\n1,,\n2,NA,1\n,,\n", ', sigma = "s"', [1]),
        ("\ufeffRun 7;\r\n\r\nt;Y\r\n[s];[V]\r\n0;1,5\r\n1;2\r\n2;3\r\n;\r\n", "", [0.5, 2, 3]),
    ],
)
def test_measurements_are_subtracted_and_weighed(cli, table, keys, residuals):
    (cli.folder / "data.csv").write_bytes(table.encode())
    more = FROM_COLUMN + f'measured = {{ file = "data.csv", column = "y"{keys} }}'
    assert first_trial(cli, COLUMN, more)["residuals"] == residuals


MEASURED = FROM_COLUMN + 'measured = { file = "data.csv", column = "y", sigma = "s" }'


@pytest.mark.parametrize(
    ("table", "more", "words"),
    [
        ("y,s\n1,1\n2,0\n", MEASURED, 'data.csv:3: column "s" is 0; must be a positive'),
        ("y,s\n1,1\n2,\n", MEASURED, 'data.csv:3: column "s" is empty'),
        ("y,s\n1,1\n<2,1\n", MEASURED, 'data.csv:3: column "y"'),
        ("z,s\n1,1\n", MEASURED, 'has no column "y"'),
        ("y,s\n", MEASURED, "data.csv has 0 measurements"),
        ("y,s\n1,1\n", MEASURED.removeprefix(FROM_COLUMN), "needs `residuals`"),
        ("", FROM_COLUMN + '[goal]\ndirection = "maximize"', "goal.direction: must be minimize"),
    ],
)
def test_a_bad_job_is_refused_before_any_trial(cli, table, more, words):
    (cli.folder / "data.csv").write_text(table)
    cli.job(COLUMN, more=more)
    assert words in cli("run", "job.toml", code=2).stderr


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (COLUMN.replace("4", "nan"), "residuals[1] is nan"),
        (COLUMN.replace(r"2,6\n", ""), "the simulator gave 2 numbers for the 3 rows of data.csv"),
        ("true", "no value for the residuals"),
    ],
)
def test_an_incomplete_simulation_fails_its_trial(cli, script, reason):
    (cli.folder / "data.csv").write_text("y,s\n1,1\n2,1\n3,1\n")
    trial = first_trial(cli, script, MEASURED, code=5)
    assert (trial["state"], reason in trial["reason"]) == ("failed", True)


def test_other_measurements_are_another_function(cli):
    data = cli.folder / "data.csv"
    data.write_text("y,s\n1,1\n2,1\n3,1\n")
    first_trial(cli, COLUMN, MEASURED)
    data.write_text("y;s\n1,0;1\n2;1\n3;1\n")
    cli.job(COLUMN, evaluations=2, space=X, more=MEASURED)
    assert "changed" not in cli("run", "job.toml").stderr
    data.write_text("y,s\n1,1\n2.5,1\n3,1\n")
    cli.job(COLUMN, evaluations=3, space=X, more=MEASURED)
    assert "has changed (simulator.measured)" in cli("run", "job.toml", code=2).stderr
    assert len(cli.trials()) == 2


def test_tell_reads_a_file(cli, server, client):
    session = client.create_session("job", {"x": ng.Real(0, 1)})
    [trial] = session.ask()
    where = ("--server", server.address)
    tell = ("tell", "job", trial.id, "--residuals", "r.txt", *where)
    assert "--residuals" in cli(*tell, code=2).stderr
    (cli.folder / "r.txt").write_text("3\n-4e0\n")
    cli(*tell)
    assert [(t["value"], t["residuals"]) for t in cli.trials(*where)] == [(25, [3, -4])]


def test_they_survive_export_fork_and_backup(cli, server, client):
    where = ("--server", server.address)
    space = {"x": ng.Real(0, 1)}
    results = [
        ng.Result({"x": 0.5}, residuals=[0.1, -2e-9], metrics={"mass": 3}),
        ng.Result({"x": 0.25}, failure="no mesh"),
        ng.Result({"x": 0.75}, 4, metrics={"mass": 5}),
    ]
    client.create_session("job", space).import_trials(results)

    def outcomes(name, where=where):
        return [(t["value"], t.get("residuals")) for t in cli.trials(*where, session=name)]

    expected = [(0.1**2 + 2e-9**2, [0.1, -2e-9]), (None, None), (4, None)]
    for form in ("csv", "jsonl"):
        (cli.folder / form).write_text(cli("export", "job", "--format", form, *where).stdout)
        client.create_session(form, space)
        client.create_session(f"mass-{form}", space, objective="mass")
        for name in (form, f"mass-{form}", "job"):
            cli("import", name, form, *where)
        assert outcomes(form) == outcomes("job") == expected
        assert outcomes(f"mass-{form}") == [(3, None), (None, None), (5, None)]
    cli("fork", "job", "--name", "fork", *where)
    assert outcomes("fork") == expected
    cli("backup", "saved", *where)
    cli("restore", "saved", *DATA)
    assert outcomes("job", DATA) == expected

    (cli.folder / "own.csv").write_text("x,residuals[1],residuals[0]\n0.1,4,3\n")
    cli("import", "job", "own.csv", *where)
    assert outcomes("job")[-1] == (25, [3, 4])


def test_show_gives_the_errors_or_the_reason(cli, server, client):
    decay = Decay()
    session = client.create_session("job", SPACE | {"idle": ng.Real(0, 3)}, algorithm="random")
    points = cloud(decay.best | {"idle": 1}, count=50)
    show = ("show", "job", "--server", server.address)
    import_fits(session, decay.residuals, points[:3])
    assert "no standard errors: the trials near the best fit" in cli(*show).stdout
    import_fits(session, decay.residuals, points[3:])
    lines = [line.split(maxsplit=2) for line in cli(*show).stdout.splitlines()]
    assert ["rate", f"{decay.best['rate']:.6g}", f"{decay.errors['rate']:.3g}"] in lines
    assert ["idle", "1", "none: the data cannot identify it"] in lines
    assert ["rate,", "offset", f"{decay.correlations[1, 2]:+.3f}"] in lines
    size = json.loads(cli(*show, "--json").stdout)["uncertainty"]["variables"][0]
    assert size["standard_error"] == pytest.approx(decay.errors["size"], rel=0.01)
