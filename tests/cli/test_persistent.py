"""A simulator that starts once and answers in JSON lines."""

import pytest

SERVER = """
import json, os, sys, time
print(os.getpid(), file=open(os.environ["NOTES"] + "/starts", "a"), flush=True)
time.sleep(float(sys.argv[1]))
print("licence granted")
asked = set()
for line in sys.stdin:
    request = json.loads(line)
    number, x = request["id"], request["params"]["x"]
    answer = {"id": number, "value": x * x, "load": x, "gradient": [2 * x]}
    %s
    asked.add(number)
    print(json.dumps({"id": 0, "value": -1}))
    print(json.dumps(answer), flush=True)
open(os.environ["NOTES"] + "/left", "w")
"""


def run(cli, twist="", more="", start_seconds=0):
    command = [*cli.python(SERVER % twist), str(start_seconds)]
    cli.job(command=command, evaluations=6, more=f"persistent = true\n{more}")
    cli("run", "job.toml", "--workers", 1)
    starts = cli.note("starts")
    cli.wait_for_end_of(starts)
    assert cli.names(cli.scratch) == []
    return cli.trials(), len(starts)


def test_one_process_answers_every_trial(cli):
    (cli.folder / "in.txt").write_text("{{x}}")
    twist = 'assert float(open(request["folder"] + "/in.txt").read()) == x'
    more = 'templates = ["in.txt"]\ngradient = {}\n[goal]\nconstraints.load.upper = 9'
    trials, starts = run(cli, twist, more)
    assert starts == 1
    assert (cli.folder / "left").exists()
    for trial in trials:
        x = trial["params"]["x"]
        assert (trial["metrics"], trial["gradient"]) == ({"value": x * x, "load": x}, {"x": 2 * x})


@pytest.mark.parametrize(
    ("twist", "reason", "expected_starts"),
    [
        ("os._exit(3)", "exit code 3 before an answer", 2),
        ("time.sleep(1000)", "timed out after 1s", 2),
        ('answer = {"failure": "no mesh"}', "the simulator says: no mesh", 1),
        ('answer["value"] = float("nan")', '"value" is nan', 1),
        ('print("{oops", flush=True); continue', 'no value for "value": not valid JSON', 1),
    ],
)
def test_trouble_fails_one_trial(cli, twist, reason, expected_starts):
    trials, starts = run(cli, f"if number == 3: {twist}", "timeout = 1\nstartup_timeout = 30")
    assert [trial["id"] for trial in trials if trial["state"] != "completed"] == [3]
    assert trials[2]["reason"].startswith(reason)
    assert starts == expected_starts


@pytest.mark.parametrize(
    ("twist", "more", "start_seconds", "expected_starts"),
    [
        ("if len(asked) == 2: break", "", 0, 3),
        ('if number not in asked: answer = {"retry": "busy"}', "retry.delay = 0.01", 0, 1),
        ("", "timeout = 1\nstartup_timeout = 30", 1.2, 1),
    ],
)
def test_a_clean_exit_a_retry_and_a_slow_start_fail_no_trial(
    cli, twist, more, start_seconds, expected_starts
):
    trials, starts = run(cli, twist, more, start_seconds)
    assert [trial["state"] for trial in trials] == ["completed"] * 6
    assert starts == expected_starts


def test_a_late_answer_without_an_id_goes_to_no_other_trial(cli):
    source = """
import json, sys
late = None
for line in sys.stdin:
    request = json.loads(line)
    answer = {"value": request["params"]["x"]}
    if request["id"] == 2:
        answer, late = {"level": "warning"}, answer
    elif late:
        answer, late = late, answer
    print(json.dumps(answer), flush=True)
"""
    cli.job(command=cli.python(source), evaluations=4, more="persistent = true")
    cli("run", "job.toml", "--workers", 1)
    right = [trial.get("value") == trial["params"]["x"] for trial in cli.trials()]
    assert right == [True, False, True, True]
