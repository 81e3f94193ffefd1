import csv
import io
import json
import math
import subprocess

import natgrad as ng
import numpy as np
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
KEPT = ("state", "value", "feasible", "params", "metrics", "constraints", "gradient", "reason")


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
        (header + "1,true,A,", 'in.csv:2: column "value": is required'),
        (header.encode() + b"1,true,\xe9,1", 'in.csv:2: column "kind": is not UTF-8'),
        (good.encode("utf-16"), "in.csv: is UTF-16"),
        ("r1,kind,value\n1,A,1", 'in.csv:1: column "fan": is missing'),
        ("r1,R1\n", 'in.csv:1: column "R1": repeats column "r1"'),
        ("r1,params.r2\n", 'column "params.r2": is not a parameter'),
        ("state," + header + "done,1,true,A,1", 'column "state": "done" is not completed'),
        ("constraints[1]," + header + "0,1,true,A,1", 'column "constraints[0]": is empty'),
        ("a,b\n1,2", 'expected CSV with a column "r1"'),
        (line + line[:30], "in.csv:2: is not one JSON object"),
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
