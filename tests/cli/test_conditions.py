"""Conditional parameters: in each way of reaching a simulator, and in the commands."""

import json

import pytest

DATA = ("--data", "natgrad-data")
SPACE = """\
solver = { type = "choice", options = ["cg", "sor"] }
omega = { type = "real", lower = 1, upper = 2, when = "solver == 'sor'" }
x = { type = "real", lower = -5, upper = 5 }"""
DESIGNS = '[[enqueue]]\nsolver = "cg"\nx = 1\n[[enqueue]]\nsolver = "sor"\nomega = 1.5\nx = 2\n'
POINTS = [{"solver": "cg", "x": 1}, {"solver": "sor", "omega": 1.5, "x": 2}]


def write_job(cli, script="echo $1", arguments=None, more="", evaluations=2):
    arguments = ["{{x}}", "{{solver}}", "{{omega|omit}}"] if arguments is None else arguments
    command = ["sh", "-c", script, "sh", *arguments]
    cli.job(space=SPACE, command=command, more=f"{more}\n{DESIGNS}", evaluations=evaluations)


def seen(cli):
    """Runs both designs, and returns what their simulations appended to $NOTES/seen."""
    cli("run", "job.toml", "--workers", 1)
    assert [trial["state"] for trial in cli.trials()] == ["completed"] * 2
    return (cli.folder / "seen").read_text()


def test_a_template_an_argument_and_a_variable_say_what_an_inactive_parameter_becomes(
    cli, monkeypatch
):
    monkeypatch.setenv("OMEGA", "inherited")
    (cli.folder / "in.txt").write_text(
        "[{{omega|5.2f|else=0}}]\nrelax {{omega|omit}}\n"
        "{{#active omega}}\nsor {{omega}}\n{{#else}}\ncg\n{{#end}}\n"
    )
    write_job(
        cli,
        '{ cat in.txt; echo "$# $* ${OMEGA-unset}"; } >> "$NOTES/seen"; echo 1',
        ["--omega={{omega|omit}}", "{{x}}"],
        'templates = ["in.txt"]\nenvironment.OMEGA = "{{omega|omit}}"',
    )
    assert seen(cli) == (
        "[    0]\ncg\n1 1.0 unset\n" + "[ 1.50]\nrelax 1.5\nsor 1.5\n2 --omega=1.5 2.0 1.5\n"
    )


def test_json_has_only_the_values_that_the_trial_has(cli):
    derived = '[derived]\nstep = "omega * x"\ntwice = "2 * x"'
    write_job(cli, 'cat >> "$NOTES/seen"; echo 1', [], f'stdin = "json"\n{derived}')
    requests = [json.loads(line) for line in seen(cli).splitlines()]
    assert [request["params"] for request in requests] == POINTS
    assert [request["derived"] for request in requests] == [{"twice": 2}, {"step": 3, "twice": 4}]


def test_the_files_of_nomad_and_dakota_need_a_value_in_its_place(cli):
    script = 'cat x.txt >> "$NOTES/seen"; echo 1'
    write_job(cli, script, [], "[simulator.nomad]")
    assert "simulator.nomad.inactive.omega: is required" in cli("run", "job.toml", code=2).stderr
    write_job(cli, script, [], "[simulator.nomad]\ninactive.omega = 0")
    assert seen(cli) == "cg 0.0 1.0\nsor 1.5 2.0\n"

    cli("delete", "job", *DATA)
    (cli.folder / "seen").unlink()
    script = 'head -2 "$1" | tail -1 >> "$NOTES/seen"; echo "1 [ 7 8 ]" > "$2"'
    write_job(cli, script, [], "[simulator.dakota]\ngradients = true\ninactive.omega = -1")
    assert [float(word) for word in seen(cli).split()[::2]] == [-1, 1.5]
    assert [trial["gradient"] for trial in cli.trials()] == [{"x": 8}, {"omega": 7, "x": 8}]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("{{omega}}", "{{omega}}: omega is active only when solver == 'sor'. Add |else=TEXT"),
        ("{{step}}", "{{step}}: step needs a parameter that may be inactive"),
    ],
)
def test_a_placeholder_that_does_not_say_so_is_refused(cli, argument, message):
    derived = "[derived]\nstep = 'omega * x'\nsafe = \"if(solver == 'sor', omega, 1)\""
    write_job(cli, arguments=["{{x}}", "{{safe}}", argument], more=derived)
    assert message in cli("run", "job.toml", code=2).stderr
    write_job(cli, arguments=["{{x}}", "{{safe}}"], more=derived)
    assert cli.json("run", "job.toml", "--dry-run")["command"][-1] == "1.0"


def test_the_commands_show_an_inactive_parameter(cli):
    write_job(cli)
    cli("create", "job.toml", *DATA)
    assert "omega  when solver == 'sor'" in cli("show", "job", *DATA).stdout
    assert "param_omega=''" in cli("ask", "job", *DATA).stdout
    cli("tell", "job", 1, 1, *DATA)
    assert "omega   inactive  when solver == 'sor'" in cli("run", "job.toml").stdout
    assert cli.json("show", "job", *DATA)["best_params"] == POINTS[0]
    assert "omega      inactive" in cli("rerun", "job.toml", "best", *DATA).stdout


@pytest.mark.parametrize(
    "content",
    [
        "solver,omega,x,value\ncg,,1,1\nsor,1.5,2,2\n",
        "solver;omega;x;value\r\ncg;NA;1;1\r\nsor;1,5;2;2\r\ncg;1,2;1;1\r\n",
        '{"solver": "cg", "x": 1, "value": 1}\n{"solver": "sor", "omega": 1.5, "x": 2, "value": 2}',
        '{"params": {"solver": "cg", "omega": null, "x": 1}, "value": 1}\n'
        '{"params": {"solver": "sor", "omega": 1.5, "x": 2}, "value": 2}',
    ],
)
def test_a_file_may_leave_an_inactive_parameter_empty(cli, content):
    write_job(cli)
    (cli.folder / "own").write_text(content)
    cli("create", "job.toml", *DATA)
    assert cli.json("enqueue", "job", "own", *DATA)["added"] == 0
    cli("run", "job.toml")
    cli("import", "job", "own", *DATA)
    assert {json.dumps(trial["params"]) for trial in cli.trials()} == set(map(json.dumps, POINTS))


def test_an_active_parameter_is_still_required_and_an_export_reads_back(cli):
    write_job(cli)
    cli("run", "job.toml")
    (cli.folder / "own.csv").write_text("solver,omega,x\nsor,,1\n")
    assert 'own.csv:2: column "omega": ' in cli("enqueue", "job", "own.csv", *DATA, code=2).stderr
    settings = ["--set", "solver=cg", "--set", "x=3"]
    assert cli.json("enqueue", "job", *settings, *DATA)["added"] == 1
    (cli.folder / "export").write_text(cli("export", "job", *DATA).stdout)
    assert cli.json("import", "job", "export", *DATA)["already_there"] == 2
