"""The ways in which a point goes to a simulator, and numbers come back."""

import json

import pytest

ODD = "a b; $(x)"
SPACE = f"""x = {{ type = "real", lower = -5, upper = 5 }}
kind = {{ type = "choice", options = [{json.dumps(ODD)}, "'`touch ran`\\""] }}"""

ECHO = """
import json, os, sys
request = json.load(open("/dev/stdin"))
assert os.path.samefile(request["folder"], ".")
seen = [request, sys.argv[1:], os.environ["KIND"], open("in.txt").read()]
json.dump(seen, open(f"{os.environ['NOTES']}/seen-{request['id']}", "w"))
print(request["params"]["x"])
"""

RESULTS = """
import json, sys
x, *v = map(float, sys.argv[1:])
print("step {1}")
print(json.dumps({"cases": [{"f": 0}, {"f": x}], "junk": float("nan"), "g": [x - 1, -1]}, indent=1))
print("done }")
json.dump({"d": {"v": [2, 3], "x": 1}}, open("d.json", "w"))
open("t.csv", "w").write("\\ufeffA run\\r\\ntime; Peak\\r\\n0; 1,5\\r\\n1; 2,5\\r\\n\\r\\n")
open("f.txt", "w").write(" MASS =  1.5D+03\\n TINY = 0.25-103\\n")
"""


def test_text_reaches_the_simulator_unchanged_by_every_way(cli):
    (cli.folder / "in.txt").write_text("<{{kind}}> {{trial.seed}}")
    more = 'stdin = "json"\ntemplates = ["in.txt"]\nenvironment = { KIND = "{{kind}}" }'
    cli.job(command=[*cli.python(ECHO), "{{kind}}"], space=SPACE, more=more, evaluations=12)
    cli("run", "job.toml", "--workers", 1)
    trials = cli.trials()
    for trial in trials:
        request, arguments, variable, text = json.loads(
            (cli.folder / f"seen-{trial['id']}").read_text()
        )
        kind = trial["params"]["kind"]
        assert (request["params"], request["seed"]) == (trial["params"], trial["seed"])
        assert (arguments, variable, text) == ([kind], kind, f"<{kind}> {trial['seed']}")
        assert trial["value"] == trial["params"]["x"]
    assert ODD in {trial["params"]["kind"] for trial in trials}


@pytest.mark.parametrize("script", ["wc -c", "echo 400000"])
def test_a_long_input_blocks_nothing_whether_or_not_it_is_read(cli, script):
    space = 's = { type = "bits", size = 100000 }'
    search = 'algorithm = "random"'
    cli.job(command=["sh", "-c", script], space=space, search=search, more='stdin = "json"')
    assert cli.json("run", "job.toml")["progress"]["best_value"] > 200000


def test_numbers_come_by_path_column_and_pattern(cli):
    more = """
constraints = { json = "g" }
gradient = { file = "d.json", json = "$.d" }
[metrics]
value = { json = "cases[-1].f" }
peak = { file = "t.csv", column = "peak" }
mass = { file = "f.txt", pattern = 'MASS = +(\\S+)' }
tiny = { file = "f.txt" }
"""
    space = 'x = { type = "real", lower = -5, upper = 0 }\nv = { type = "vector", size = 2 }'
    cli.job(command=[*cli.python(RESULTS), "{{x}}", "{{v}}"], space=space, more=more, evaluations=2)
    cli("run", "job.toml")
    for trial in cli.trials():
        x = trial["params"]["x"]
        assert trial["metrics"] == {"value": x, "peak": 2.5, "mass": 1500, "tiny": 0.25e-103}
        assert trial["constraints"] == [x - 1, -1]
        assert trial["gradient"] == {"x": 1, "v": [2, 3]}


def test_a_list_is_every_match_or_row(cli):
    more = """constraints = 'g=(\\S+)'\ngradient = { file = "d.csv", column = "d" }"""
    cli.job("printf 'd\\n7\\n' > d.csv; echo g=-1 g=-2 $1", more=more, evaluations=1)
    cli("run", "job.toml")
    assert [(t["constraints"], t["gradient"]) for t in cli.trials()] == [([-1, -2], {"x": 7})]


def test_a_result_that_the_server_refuses_fails_its_trial_alone(cli):
    cli.job("echo g=-1; [ $2 = 2 ] && echo g=-1; echo 0", more="constraints = 'g=(\\S+)'")
    cli("run", "job.toml", "--workers", 1)
    assert [trial["id"] for trial in cli.trials() if trial["state"] == "failed"] == [2]
    assert "earlier results had 1" in cli.trials()[1]["reason"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("[metrics]\nvalue = { json = 'a[' }", "metrics.value.json: is not a path"),
        ("[metrics]\nvalue = { json = 'a', column = 'b' }", "only one of pattern, json and"),
        ("retry.pattern = 'x*'", "simulator.retry.pattern: matches even an empty output"),
        ("retry.exit_codes = [256]", "exit_codes[0]: must be at most 255"),
        ("fail.file = 'log'", "simulator.fail.pattern: is required"),
        ("environment = { 'A=B' = 'c' }", "cannot be the name of an environment variable"),
        ("persistent = true", "command[4]: cannot hold {{x}}"),
        ("startup_timeout = 5", "is only for a persistent simulator"),
        ("nomad.outputs = 'OBJ PD'", '"PD" is unknown'),
        ("nomad.outputs = 'OBJ OBJ'", "exactly one OBJ"),
        ("dakota.responses = ['f']", '"value" is not in [metrics] or among the driver'),
        ("dakota.responses = ['value', 'a b']", "has white space"),
    ],
)
def test_a_bad_key_is_named(cli, more, message):
    cli.job(more=more)
    assert message in cli("run", "job.toml", code=2).stderr
