import json
import subprocess

import pytest

LOOP = """
while trial=$("$0" ask job --worker-name script) || { echo "$?"; false; }; do
  eval "$trial"
  printf %s "$param_the_mode" > "seen$trial_id"
  set -- $param_PATH
  "$0" tell job "$trial_id" "$1" --metric "second=$2" --metric "seed=$trial_seed"
done
"""


@pytest.fixture
def create(cli, server, monkeypatch):
    monkeypatch.setenv("NATGRAD_SERVER", server.address)

    def create_job(**settings):
        cli.job(**settings)
        job = cli.folder / "job.toml"
        job.write_text(job.read_text().partition("[simulator]")[0])
        cli("create", "job.toml")
        return lambda: cli.trials("--server", server.address)

    return create_job


def test_a_shell_loop_meets_the_budget_and_runs_no_value(cli, create):
    option = "a b; $(touch ran) `touch ran` 'c\n\"d\\"
    trials = create(
        space=f'"the mode" = {{ type = "choice", options = [{json.dumps(option)}] }}\n'
        'PATH = { type = "vector", size = 2, lower = -2, upper = -1 }',
        evaluations=3,
    )
    loop = subprocess.run(["sh", "-c", LOOP, cli.binary], cwd=cli.folder, capture_output=True)
    assert loop.stdout == b"6\n"
    assert b"job is stopped" in loop.stderr
    assert (cli.folder / "seen3").read_text() == option
    assert not (cli.folder / "ran").exists()
    assert len(trials()) == 3
    for trial in trials():
        assert [trial["value"], trial["metrics"]["second"]] == trial["params"]["PATH"]
        assert (trial["worker"], trial["metrics"]["seed"]) == ("script", trial["seed"])


def test_every_kind_of_result(cli, create):
    trials = create()
    assert [cli.json("ask", "job")["id"] for _ in range(5)] == [1, 2, 3, 4, 5]
    cli("tell", "job", 1, "-.5", "--constraint", "-.25", "--constraint", "2")
    cli("tell", "job", "--constraint", "-1e-3", "--constraint", "0", 2, "-1.5D+03")
    assert "counts as a failure" in cli("tell", "job", 3, "-inf").stderr
    cli("tell", "job", 4, "--fail", "", "--metric", "a=b=7")
    answer = cli.json("tell", "job", 5, "--interrupt", "no licence", "--attempt", 1)
    assert answer["acknowledgements"][0]["state"] == "TRIAL_STATE_QUEUED"
    assert [(t["state"], t["value"], t["constraints"]) for t in trials()] == [
        ("completed", -0.5, [-0.25, 2]),
        ("completed", -1500, [-1e-3, 0]),
        ("failed", None, []),
        ("failed", None, []),
        ("queued", None, []),
    ]
    assert trials()[3]["metrics"] == {"a=b": 7}

    for arguments, message in [
        ([5], "VALUE: is required"),
        ([5, ""], 'VALUE: "" is not a number'),
        ([5, "1,5"], "is not a number"),
        ([5, 1, 2], "not expected: 2"),
        ([5, "--metrik=1"], "not expected"),
        ([5, "--metric", "7"], "a name and ="),
        ([5, "--metric", "a=1"], "natgrad: value: is required"),
        ([5, 1, "--interrupt", "x"], "takes no value"),
        ([3, 1, "--constraint", 0, "--constraint", 0], "has already finished"),
    ]:
        assert message in cli("tell", "job", *arguments, code=2).stderr
    cli("tell", "job", 99, 1, code=4)


def test_ask_waits_for_an_expired_lease_and_a_late_result_counts(cli, create):
    trials = create(evaluations=1, search='lease_duration = "1s"')
    cli("pause", "job")
    assert "is paused" in cli("ask", "job", "--no-wait", code=7).stderr
    cli("resume", "job")
    first, second = cli.json("ask", "job"), cli.json("ask", "job")
    assert (second["id"], second["attempt"], second["params"]) == (1, 2, first["params"])
    cli("tell", "job", 1, 3)
    cli("tell", "job", 1, 3)
    assert cli("ask", "job", code=6).stdout == ""
    assert [trial["value"] for trial in trials()] == [3]


def test_names_that_a_shell_cannot_tell_apart_take_no_trial(cli, create):
    trials = create(space='a-b = { type = "bits", size = 1 }\na_b = { type = "bits", size = 1 }')
    assert "would both be $param_a_b" in cli("ask", "job", code=2).stderr
    assert trials() == []
