"""Rules, derived values and mixtures in job files, and in the commands that work on them."""

import json
import math

import pytest

DATA = ("--data", "natgrad-data")
PLATE = """\
name = "job"
rules = ["w + h <= 3"]
[space]
w = { type = "real", lower = 0, upper = 3 }
h = { type = "real", lower = 0, upper = 3 }
[derived]
area = "w * h"
worst = "min(hot, cold)"
[goal]
metric = "worst"
direction = "maximize"
[budget]
max_evaluations = 12
[search]
seed = 1
[simulator]
workers = 1
command = ["awk", "-v", "a={{area|.3f}}", "BEGIN { print \\"hot\\", a; print \\"cold\\", a + 1 }"]
[metrics]
hot = 'hot (\\S+)'
cold = 'cold (\\S+)'
"""


def write_plate(cli, *changes, file="job.toml"):
    text = PLATE
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (cli.folder / file).write_text(text)


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_run_keeps_the_rule_and_derives_its_input_and_its_goal(cli):
    write_plate(cli, ("= 12", "= 30"))
    printed = lines_of(cli("run", "job.toml").stdout)
    trials = cli.trials()
    for trial in trials:
        w, h = trial["params"].values()
        assert w + h <= 3
        assert trial["metrics"]["area"] == w * h
        assert trial["value"] == trial["metrics"]["hot"] == pytest.approx(w * h, abs=5e-4)
    best = max(trial["value"] for trial in trials)
    assert best == pytest.approx(2.25, abs=0.02)
    assert f"worst {best} = min(hot, cold)" in printed
    assert "w + h <= 3 may bind" in printed
    rerun = lines_of(cli("rerun", "job.toml", "best", *DATA).stdout)
    assert f"worst {best} {best} same" in rerun


def test_a_dry_run_prints_the_derived_values(cli):
    write_plate(cli, ("[budget]", "[[enqueue]]\nw = 0.5\nh = 2\n[budget]"))
    printed = lines_of(cli("run", "job.toml", "--dry-run").stdout)
    assert {"area 1", "cold 2", "hot 1", "worst 1"} <= set(printed)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("w + h <= 3", "w + hh <= 3", "job.toml:2: rules[0]: "),
        ('"w + h <= 3"', '"w >= 0",\n"w + <= 3"', "job.toml:3: rules[1]: "),
        ("w + h <= 3", "w + h <= -1", "job.toml:2: rules"),
        ('["w + h <= 3"]', '"w + h <= 3"', "job.toml:2: rules: must be a list"),
        ("[goal]", 'rules = ["w < h"]\n[goal]', "job.toml:9: derived.rules: is inside a table"),
        ("[budget]", 'enqueue = "a.csv"\n[budget]', "job.toml:12: goal.enqueue: is inside a table"),
        ("w * h", "w * (h", "job.toml:7: derived.area: "),
        ("min(hot, cold)", "min(hot, colt)", 'job.toml:8: derived.worst: needs "colt"'),
        ("min(hot, cold)", "min(hot, colt)", 'did you mean "cold"'),
        ("w * h", "w * hh", 'job.toml:7: derived.area: needs "hh"'),
        ("[metrics]", "[metrics]\narea = 'a (.*)'", "job.toml:7: derived.area: is also the name"),
        ("{{area|.3f}}", "{{worst}}", "{{worst}}: is derived from metrics"),
        ("w * h", "2 * w", "job.toml:5: space.h: never reaches the simulator"),
        ("upper = 3 }\n[d", 'upper = 3, when = "v > 1" }\n[d', "job.toml:5: space.h.when: "),
        ("[budget]", "[[enqueue]]\nw = 2\nh = 2\n[budget]", "job.toml:12: enqueue[0]"),
    ],
)
def test_a_mistake_is_refused_at_its_line_before_any_evaluation(cli, old, new, message):
    write_plate(cli, (old, new))
    assert message in cli("run", "job.toml", code=2).stderr


def test_a_missing_metric_fails_the_trial_with_the_output(cli):
    write_plate(cli, ("'cold (", "'frozen ("))
    stderr = cli("run", "job.toml", "--dry-run", code=5).stderr
    assert '"worst" cannot be computed\n  no value for "cold"' in stderr


def test_a_fork_derives_a_new_goal_from_the_stored_metrics(cli):
    write_plate(cli)
    cli("run", "job.toml")
    changes = [('"job"', '"mean"'), ("min(hot, cold)", "(hot + cold) / 2"), ("= 12", "= 2")]
    write_plate(cli, *changes, file="mean.toml")
    assert cli.json("fork", "job", "mean.toml", *DATA)["added"] == 12
    # The old job file serves the fork too, whose own formulas count.
    cli("run", "job.toml", "--session", "mean")
    trials = cli.trials(session="mean")
    assert len(trials) == 14
    for trial in trials:
        assert trial["value"] == pytest.approx(trial["metrics"]["hot"] + 0.5)


def test_a_fork_leaves_out_what_breaks_its_rules(cli):
    write_plate(cli)
    cli("run", "job.toml")
    breaking = sum(trial["params"]["w"] > 1 for trial in cli.trials())
    write_plate(cli, ('"job"', '"thin"'), ("w + h <= 3", "w <= 1"))
    (left_out,) = cli.json("fork", "job", "job.toml", *DATA)["left_out"]
    assert left_out["count"] == breaking
    assert "w <= 1" in left_out["cause"]


def test_a_changed_formula_or_metric_counts_as_a_changed_simulator(cli):
    write_plate(cli, ("= 12", "= 4"))
    cli("run", "job.toml")
    write_plate(cli, ("a + 1", "a + 2"))
    assert '"cold" was' in cli("run", "job.toml", code=2).stderr
    write_plate(cli, ('"job"', '"double"'), ("w * h", "2 * w * h"))
    cli("fork", "job", "job.toml", *DATA)
    assert "the simulator has changed (derived)" in cli("run", "job.toml", code=2).stderr


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_an_export_is_imported_with_its_derived_values_computed_anew(cli, form):
    write_plate(cli, ("= 12", "= 5"))
    cli("run", "job.toml")
    (cli.folder / "export").write_text(cli("export", "job", *form, *DATA).stdout)
    assert cli.json("import", "job", "export", *DATA)["already_there"] == 5
    write_plate(cli, ("min(hot", "max(hot"))
    cli("create", "job.toml", "--data", "copy")
    assert cli("import", "job", "export", "--data", "copy").stderr == ""
    copies = cli.trials("--data", "copy")
    assert [copy["value"] for copy in copies] == [t["metrics"]["cold"] for t in cli.trials()]


def test_a_table_needs_the_metrics_and_must_keep_the_rules(cli):
    def imported(text, code=0):
        (cli.folder / "own.csv").write_text(text)
        return cli("import", "job", "own.csv", *DATA, code=code).stderr

    write_plate(cli)
    cli("create", "job.toml", *DATA)
    refusal = imported("w,h,hot,cold\n1,1,5,6\n2,2,5,6\n", code=2)
    assert "own.csv:3: " in refusal
    assert "w + h <= 3" in refusal
    assert '"cold"' in imported("w,h,hot,worst\n1,1,5,5\n", code=2)
    assert 'column "worst": is 99' in imported("w,h,hot,cold,worst\n1,1,5,6,99\n", code=2)
    assert imported("w,h,Hot,cold,worst\n1,1,5,6,5\n1,2,5,,\n") == ""
    outcomes = [(trial["state"], trial["value"]) for trial in cli.trials()]
    assert outcomes == [("completed", 5), ("failed", None)]


def test_a_persistent_simulator_answers_with_the_metrics_that_the_formulas_read(cli):
    command = cli.python(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    area = json.loads(line)['derived']['area']\n"
        "    print(json.dumps({'hot': area + 1, 'cold': area}), flush=True)\n"
    )
    simulator = f"persistent = true\ncommand = {json.dumps(command)}\n"
    write_plate(cli, ("= 12", "= 3"), (PLATE[PLATE.index("command") :], simulator))
    cli("run", "job.toml")
    trials = cli.trials()
    assert [t["value"] for t in trials] == [t["params"]["w"] * t["params"]["h"] for t in trials]


def test_ask_gives_the_derived_values(cli):
    write_plate(cli, ("[budget]", "[[enqueue]]\nw = 0.5\nh = 2\n[budget]"))
    cli("create", "job.toml", *DATA)
    assert "derived_area='1.0'" in cli("ask", "job", *DATA).stdout


def test_a_format_rounds_a_mixture_to_shares_that_sum_to_one_and_keep_the_rule(cli):
    script = 'awk "BEGIN { print ($1 - 0.5) ^ 2 + ($2 - 0.3) ^ 2 + $3 }"'
    cli.job(
        space='x = { type = "mixture", size = 3, lower = [0, 0.1, 0] }',
        command=["sh", "-c", script, "sh", "{{x|.2f}}"],
        evaluations=20,
        # In floating point, these shares sum to just below 1.
        more="[[enqueue]]\nx = [0.3, 0.6, 0.1]",
    )
    job = cli.folder / "job.toml"
    job.write_text('rules = ["x[0] <= 1.3 * x[1]"]\n' + job.read_text())
    cli("run", "job.toml", "--workers", 1)
    trials = cli.trials()
    assert len(trials) >= 10
    for trial in trials:
        shares = trial["params"]["x"]
        assert trial["state"] == "completed"
        assert [round(share, 2) for share in shares] == shares
        assert math.fsum(shares) == pytest.approx(1, abs=1e-12)
        assert shares[0] <= 1.3 * shares[1] + 1e-12
        assert shares[1] >= 0.1


def test_thirds_that_are_typed_with_five_digits_are_a_mixture(cli):
    cli.job(space='x = { type = "mixture", size = 3 }')
    cli("create", "job.toml", *DATA)
    for share, code in [(0.33333, 0), (0.3, 2)]:
        (cli.folder / "own.json").write_text(json.dumps({"x": [share] * 3}))
        cli("enqueue", "job", "own.json", *DATA, code=code)
    assert [trial["params"]["x"] for trial in cli.trials()] == [pytest.approx([1 / 3] * 3, 1e-4)]


def test_a_stored_session_names_the_formulas_that_it_overrules(cli):
    write_plate(cli, ("= 12", "= 2"))
    cli("run", "job.toml")
    assert "differs" not in cli("run", "job.toml", "--session", "job").stderr
    condition = ("upper = 3 }\n[d", 'upper = 3, when = "w > 1" }\n[d')
    write_plate(cli, ("<= 3", "<= 2"), ("min(", "max("), condition)
    note = cli("run", "job.toml", "--session", "job").stderr
    assert 'differs from the session "job" in derived.worst, rules, space.h.when;' in note


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("side * h", "side * h / 2"), 'derived.area: reaches the simulator, but is "side * h"'),
        (("2 * w", "3 * w"), 'derived.side: reaches the simulator, but is "2 * w"'),
    ],
)
def test_a_simulator_never_gets_a_stored_value_under_an_edited_formula(cli, edit, message):
    nested = ('"w * h"', '"side * h"\nside = "2 * w"')
    write_plate(cli, nested)
    cli("create", "job.toml", *DATA)
    write_plate(cli, nested, edit)
    assert message in cli("run", "job.toml", "--session", "job", code=2).stderr
    assert cli.trials() == []


def test_a_fork_warns_if_no_result_has_the_metric_of_its_goal(cli):
    write_plate(cli, ("= 12", "= 3"))
    cli("run", "job.toml")
    warning = cli("fork", "job", "--name", "sum", "--maximize", "hot+cold", *DATA).stderr
    assert 'no completed trial, because its goal needs the metric "hot+cold"' in warning
    assert "area, cold, hot, worst" in warning
    assert "--derived NAME=FORMULA" in warning
    typo = cli("fork", "job", "--name", "typo", "--constraint", "colt=:1", *DATA).stderr
    assert 'did you mean "cold"' in typo
    assert "warning" not in cli("fork", "job", "--name", "fine", "--maximize", "hot", *DATA).stderr


def test_too_coarse_a_format_is_blamed_on_its_placeholder(cli):
    space = 'x = { type = "mixture", size = 3, lower = [0.2, 0.2, 0] }'
    (cli.folder / "in.txt").write_text("{{x|.3f}}\n\n{{x|.0f}}\n{{x|.2f}}\n")
    cli.job(space=space, command=["cat", "in.txt"], more='templates = ["in.txt"]')
    assert "in.txt:3: {{x|.0f}}: " in cli("run", "job.toml", code=2).stderr
    cli.job(space=space, command=["echo", "{{x|.0f}}"])
    assert "simulator.command: {{x|.0f}}: " in cli("run", "job.toml", code=2).stderr
