import csv
import io
import json
import math
import subprocess

import natgrad as ng
import numpy as np
import optuna
import pytest

OPTIONS = [1, "1", 2.5, True, "true", "TRUE", None, "null", "", " a ", "=b", "'c", 'd,";\r\ne', "é"]
EVERY_KIND = {
    "real": ng.Real(1e-9, 1e20, log=True),
    "seed": ng.Integer(-5, 2**52),
    "choice": ng.Choice(OPTIONS),
    "ordinal": ng.Ordinal(["low", "Low", -3, -math.inf, 2**60 + 1]),
    "=v, w": ng.Vector(2),
    "spins": ng.Spins(3),
    "bits": ng.Bits(1),
    "sphere": ng.Sphere(3),
    "torus": ng.Torus(2),
    "rotation": ng.Rotation(3),
    "motion": ng.RigidMotion(3),
    "spd": ng.Spd(2),
    "rank": ng.FixedRank(3, 2, 1),
    "stiefel": ng.Stiefel(3, 2),
    "grassmann": ng.Grassmann(3, 1),
}
DISCRETE = {"seed", "choice", "ordinal", "spins", "bits"}
KEPT = (
    "state",
    "value",
    "feasible",
    "params",
    "metrics",
    "constraints",
    "gradient",
    "reason",
    "failure_kind",
)


@pytest.fixture(autouse=True)
def default_server(without_user_settings, server, monkeypatch):
    monkeypatch.setenv("NATGRAD_SERVER", server.address)


def results(cli, session):
    """As text, in which 1 is not true and NaN equals NaN."""
    lines = cli("export", session, "--json").stdout.splitlines()
    return [repr([json.loads(line)[key] for key in KEPT]) for line in lines]


def import_text(cli, text, code=0):
    (cli.folder / "in.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return cli("import", "parts", "in.csv", code=code)


@pytest.fixture
def parts(client):
    space = {"r1": ng.Real(0, 10), "fan": ng.Choice([True, False]), "kind": ng.Choice(["A", "b"])}
    return client.create_session("parts", space)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_imports_exactly_and_only_once(cli, client, form):
    source = client.create_session("source", EVERY_KIND, algorithm="random", seed=1)
    client.create_session("copy", EVERY_KIND, algorithm="random")
    trials = source.ask(101)
    assert len({repr(trial["choice"]) for trial in trials}) == len(OPTIONS)
    for trial in trials[:90]:
        gradient = {name: np.asarray(trial[name]) / 3 for name in EVERY_KIND.keys() - DISCRETE}
        metrics = {"nan": math.nan, "-low ": -math.inf, "Gain": 5e-324, "gain": 1.7e308}
        source.tell(
            trial,
            trial["real"] / 7,
            constraints=[trial["=v, w"][0], -1.0],
            metrics=metrics if trial.id % 2 else {},
            gradient=gradient if trial.id % 3 else None,
        )
    for trial, reason in zip(trials[90:], ['=cmd()\r\n"a";\tb ', "", "'"], strict=False):
        source.fail(trial, reason)
    for trial in trials[93:100]:
        source.tell(trial, math.nan)

    with (cli.folder / "trials").open("wb") as file:
        cli.finish(cli.start("export", "source", "--format", form, stdout=file))
    first = cli.json("import", "copy", "trials")
    assert first["added"] == 100
    assert [(item["count"], item["cause"]) for item in first["left_out"]] == [(1, "no result")]
    for session in ("copy", "source"):
        again = cli.json("import", session, "trials")
        assert (again["added"], again["already_there"]) == (0, 100)
    assert results(cli, "copy") == results(cli, "source")[:100]

    for row in csv.reader(io.StringIO(cli("export", "source").stdout)):
        for cell in row:
            assert not cell.startswith(("=", "+", "-", "@")) or math.isfinite(float(cell))


@pytest.mark.parametrize(
    "text",
    [
        "r1,fan,kind,value\n1.5,true,A,-2\n2,false,b,0.25",
        "\ufeffBench;;;\r\n;;;\r\nR1;Fan;KIND;Value\r\n1,5;TRUE;a;-2\r\n2;FALSE;B;2,5E-01\r\n",
        "sep=\t\nkind\tnote\tPARAMS.R1\tfan\tmetrics.value\n"
        "A\tx\t 1.5\tTrue\t-2\n\nb\t\t2\tfalse\t.25",
        '\ufeff{"params": {"r1": 1.5, "fan": true, "kind": "A"}, "value": -2}\r\n\r\n'
        '{"params": {"r1": 2, "fan": false, "kind": "b"}, "metrics": {"value": 0.25}}',
        "r1,fan,kind,value\n[kOhm],,,[dB]\n1.5,true,A,-2\n,,,\n2,false,b,2.5-001\n,,,\n",
        '[\n {"params": {"r1": "1.5", "fan": true, "kind": "A"},\n  "value": -2},\n'
        ' {"r1": 2, "fan": false, "kind": "b", "value": 0.25, "note": "}\\""}\n]\n',
    ],
)
def test_files_as_people_save_them(cli, parts, text):
    assert ('ignoring "note"' in import_text(cli, text).stderr) == ("note" in text)
    assert [(*(t[name] for name in ("r1", "fan", "kind")), t.value) for t in parts.trials()] == [
        (1.5, True, "A", -2),
        (2, False, "b", 0.25),
    ]


def test_a_bad_file_says_where_and_imports_nothing(cli, parts):
    header = "r1,fan,kind,value\n"
    good = header + "1,true,A,1\n" * 1500
    line = '{"params": {"r1": 1, "fan": true, "kind": "A"}, "value": 1}\n'
    for text, message in [
        (good + "11,true,A,1", 'in.csv:1502: column "r1": 11 is above the greatest value, 10'),
        (good + "1k,true,A,1", 'in.csv:1502: column "r1": "1k" is not a number'),
        (header + ",true,A,1", 'in.csv:2: column "r1": is empty'),
        (header + "1,yes,A,1", 'in.csv:2: column "fan": "yes" is not one of the options'),
        ("r1,fan,kind\n1,true,A", 'in.csv:2: metrics["value"]: is required'),
        (header + "NA,true,A,1", 'in.csv:2: column "r1": "NA" is not a number'),
        ("failure_kind," + header + "odd,1,true,A,1", '"odd" is not reported'),
        (header.encode() + b"1,true,\xe9,1", 'in.csv:2: column "kind": is not UTF-8'),
        (good.encode("utf-16"), "in.csv: is UTF-16"),
        ("r1,kind,value\n1,A,1", 'in.csv:1: column "fan": is missing'),
        ("the value is not known", 'in.csv:1: column "r1": is missing'),
        ("r1,R1\n", 'in.csv:1: column "R1": repeats column "r1"'),
        ("r1,params.r2\n", 'column "params.r2": is not a parameter'),
        ("state," + header + "done,1,true,A,1", 'column "state": "done" is not completed'),
        ("constraints[1]," + header + "0,1,true,A,1", 'column "constraints[0]": is empty'),
        ("a,b\n1,2", 'expected CSV with a column "r1"'),
        (line + line[:30], "in.csv:2: is not one JSON object"),
        ("[" + line, "the file ends before its array does"),
        (line + '{"a":' * 20_000 + "1" + "}" * 20_000, "nested more than 32 levels"),
        (line + line.replace("true", '"true"'), 'in.csv:2: params["fan"]: "true" is not one of'),
        (line + line.replace("1}", '1, "constraints": [0]}'), "in.csv:2: constraints: has 1"),
    ]:
        assert message in import_text(cli, text, code=2).stderr
    assert "No such file" in cli("import", "parts", "absent", code=2).stderr
    assert parts.trials() == []


def test_a_file_that_grew_adds_only_its_new_rows(cli, parts):
    text = "r1,fan,kind,value,reason\n" + "1,true,A,1,\n" * 2
    import_text(cli, text)
    process = cli.start("import", "parts", "-", stdin=subprocess.PIPE)
    process.communicate(text + "1,true,A,1,\n2,true,A,,smoke\n")
    assert [(t.value, t.reason) for t in parts.trials()] == [(1, "")] * 3 + [(None, "smoke")]


def test_a_missing_number_is_a_failed_trial(cli, client):
    session = client.create_session("parts", {"x": ng.Real(0, 99)}, constraints={"g": (None, 0)})
    words = ["", "NA", "n/a", "null", "None", "#DIV/0!", "-", "NaN"]
    rows = [f"{x},{word},-1,-1,1" for x, word in enumerate(words)]
    rows += ["20,1,NA,-1,1", "21,1,-1,,1", "22,1,-1,-1,NA"]
    import_text(cli, "\n".join(["x,value,g,constraints[0],metrics.side", *rows]))
    import_text(
        cli,
        '{"params": {"x": 30}, "value": null, "metrics": {"g": -1}, "constraints": [-1]}'
        '{"params": {"x": 31}, "value": NaN, "metrics": {"g": -1}, "constraints": [-1]}'
        '{"params": {"x": 32}, "value": 1, "metrics": {"g": null}, "constraints": [-1]}'
        '{"params": {"x": 33}, "value": 1, "metrics": {"g": -1}, "constraints": [null]}',
    )
    assert len(session.trials()) == 15
    assert [trial["x"] for trial in session.trials() if trial.value is not None] == [22]


@pytest.mark.parametrize("form", ["csv", "json"])
def test_optunas_table(cli, parts, form):
    def objective(trial):
        r1 = trial.suggest_float("r1", 0, 10)
        if trial.number == 0:
            raise ValueError
        trial.suggest_categorical("fan", [True, False])
        trial.suggest_categorical("kind", ["A", "b"])
        trial.set_constraint("hot", 3.5 - trial.number)
        if trial.number == 1:
            raise ValueError
        if trial.number == 2:
            trial.report(-1, step=0)
            raise optuna.TrialPruned
        return r1

    study = optuna.create_study()
    study.optimize(objective, n_trials=5, catch=ValueError)
    study.enqueue_trial({"r1": 1})
    table = study.trials_dataframe()
    text = table.to_csv() if form == "csv" else table.to_json(orient="records", date_format="iso")
    assert import_text(cli, text).stderr == ""
    expected = [study.trials[number] for number in (1, 2, 3, 4)]
    for ours, theirs in zip(parts.trials(), expected, strict=True):
        assert {name: ours[name] for name in theirs.params} == pytest.approx(theirs.params)
        assert ours.value == (None if theirs.number == 2 else pytest.approx(theirs.value))
        assert ours.feasible == (theirs.number == 4)


def test_two_imports_at_once_add_each_row_once(cli, parts):
    rows = [f"{i % 2000 / 200},true,A,{i % 2000}" for i in range(3000)]
    (cli.folder / "in.csv").write_text("\n".join(["r1,fan,kind,value", *rows]))
    both = [cli.start("import", "parts", "in.csv", "--json") for _ in range(2)]
    reports = [json.loads(cli.finish(process).stdout) for process in both]
    assert sum(report["added"] for report in reports) == len(parts.trials()) == 3000
    assert sum(report["already_there"] for report in reports) == 3000


def general(number):
    """A spreadsheet's General format has room for 11 characters."""
    if 1e-4 <= abs(number) < 1e11:
        return f"{number:.{max(0, 10 - len(str(int(abs(number)))))}f}"
    return f"{number:.5E}"


@pytest.mark.parametrize("saved", ["{:.15g}".format, general], ids=["15 digits", "General"])
def test_an_export_that_a_spreadsheet_saved_adds_nothing(cli, client, saved):
    space = {
        "c": ng.Real(1e-12, 1e15, log=True),
        "edge": ng.Real(math.pi, math.pi),
        "third": ng.Choice([1 / 3, 2 / 3]),
        "axis": ng.Sphere(3),
    }
    session = client.create_session("parts", space, algorithm="random", seed=1)
    for trial in session.ask(60):
        value = trial["c"] / 7 if trial.id % 10 else math.nan
        session.tell(trial, value, metrics={"g": trial["axis"][0]}, constraints=[-1 / 3])

    def as_saved(cell):
        try:
            return saved(float(cell)) if math.isfinite(float(cell)) else cell
        except ValueError:
            return cell.upper() if cell in ("true", "false") else cell

    text = io.StringIO()
    rows = csv.reader(io.StringIO(cli("export", "parts").stdout))
    csv.writer(text).writerows(map(as_saved, row) for row in rows)
    assert "already there  60" in import_text(cli, text.getvalue()).stdout
    assert len(session.trials()) == 60


def test_a_first_row_of_short_options_is_not_taken_for_units(cli, client):
    session = client.create_session("parts", {"a": ng.Choice(["m", "s"]), "b": ng.Choice(["Pa"])})
    import_text(cli, "a,b,value\n,,kg\nm,Pa,\ns,Pa,1\n")
    assert [(trial["a"], trial.value) for trial in session.trials()] == [("m", None), ("s", 1)]
