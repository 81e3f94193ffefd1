"""How a job states several objectives, and how its simulator gives them."""

import pytest

BOTH = '[goal]\nobjectives = { mass = "minimize", gain = "maximize" }\n'
METRICS = "[metrics]\nmass = 'mass (\\S+)'\ngain = 'gain (\\S+)'\n"
PRINTS = "echo mass 3 gain 40"
ANSWERS = """import sys
for line in sys.stdin:
    print('{"gain": 40, "mass": 3}', flush=True)
"""


def dry_run(cli, code=0):
    return cli.json("run", "job.toml", "--dry-run", code=code)["result"]


def install(cli, script, **job):
    (cli.folder / "driver").write_text("#!/bin/sh\n" + script)
    (cli.folder / "driver").chmod(0o755)
    cli.job(command=["driver"], **job)


@pytest.mark.parametrize(
    "goal",
    [
        BOTH + "thresholds = { gain = 30 }\n",
        '[goal]\nthresholds.gain = 30\nobjectives.mass = "Minimize"\n'
        'objectives.gain = "MAXIMIZE"\n',
        '[goal.objectives]\r\nmass = "minimize"\r\ngain = "maximize"\r\n'
        "[goal.thresholds]\r\ngain = 30\r\n",
    ],
)
def test_objectives_keep_the_order_of_the_file(cli, goal):
    cli.job(PRINTS, more=goal + METRICS)
    assert cli.json("create", "job.toml", "--data", "data")["spec"]["objectives"] == [
        {"metric": "mass", "direction": "DIRECTION_MINIMIZE"},
        {"metric": "gain", "direction": "DIRECTION_MAXIMIZE", "threshold": 30},
    ]


def test_a_table_of_one_objective_is_the_same_session_as_the_short_form(cli):
    cli.job(PRINTS, more='[goal]\nmetric = "gain"\ndirection = "maximize"\n' + METRICS)
    first = cli.json("create", "job.toml", "--data", "data")
    cli.job(PRINTS, more='[goal]\nobjectives = { gain = "maximize" }\n' + METRICS)
    assert cli.json("create", "job.toml", "--data", "data")["uid"] == first["uid"]


@pytest.mark.parametrize(
    ("more", "place", "cause"),
    [
        (BOTH + 'metric = "mass"\n' + METRICS, "goal.metric", "together with `objectives`"),
        (BOTH + 'direction = "maximize"\n' + METRICS, "goal.direction", "together with"),
        (BOTH.replace("maximize", "maximise") + METRICS, "objectives.gain", 'mean "maximize"'),
        (BOTH.replace('"maximize"', "1") + METRICS, "objectives.gain", '"minimize" or "maximize"'),
        ('[goal]\nobjectives = ["mass", "gain"]', "goal.objectives", "must be a table such as"),
        ('[goal]\nmetric = ["mass", "gain"]', "goal.metric", "for several, write objectives = {"),
        (BOTH.replace("gain", "x") + METRICS, "objectives.x", "a formula in [derived]"),
        ("[goal]\nobjectives = {}", "goal.objectives", "must be a table such as"),
        (BOTH + "thresholds.gains = 1\n" + METRICS, "thresholds.gains", 'did you mean "gain"'),
        (BOTH + "thresholds.gain = nan\n" + METRICS, "thresholds.gain", "finite"),
        ("[goal]\nthresholds.value = 1", "thresholds.value", "several objectives"),
        (BOTH.replace("gain", "gian") + METRICS, "objectives.gian", "is not in [metrics]"),
        (BOTH, "goal.objectives", "needs a [metrics] table"),
        ("nomad.outputs = 'OBJ PB'\n" + BOTH, "nomad.outputs", "(mass, gain), but has 1"),
        ("dakota.responses = ['mass']\n" + BOTH, "objectives.gain", "the driver's outputs"),
        (
            "residuals = {}\n" + BOTH.replace("minimize", "maximize") + METRICS,
            "objectives.mass",
            "first objective is the sum",
        ),
    ],
)
def test_a_mistake_is_placed_and_explained(cli, more, place, cause):
    cli.job(PRINTS, more=more)
    error = cli("run", "job.toml", "--dry-run", code=2).stderr
    assert error.startswith("natgrad: job.toml:")
    assert f"{place}: " in error
    assert cause in error


def test_a_target_is_refused_with_the_alternatives(cli):
    cli.job(PRINTS, evaluations="5\ntarget = 1", more=BOTH + METRICS)
    error = cli("run", "job.toml", "--dry-run", code=2).stderr
    assert all(word in error for word in ("job.toml:6: budget.target: ", "threshold", "max_stall"))


@pytest.mark.parametrize(
    ("printed", "reason"), [("mass 3", 'no value for "gain"'), ("mass 3 gain nan", '"gain" is nan')]
)
def test_a_trial_without_its_second_objective_fails_by_name(cli, printed, reason):
    cli.job(f"echo {printed}", more=BOTH + METRICS)
    result = dry_run(cli, code=5)
    assert reason.lower() in result["failure"].lower()
    assert result["metrics"]["mass"] == 3


def test_the_last_number_is_the_one_objective_without_a_formula(cli):
    cli.job("echo 40", more=BOTH + '[derived]\nmass = "3 + 0 * x"')
    assert dry_run(cli)["metrics"] == {"mass": 3, "gain": 40}


def test_a_persistent_simulator_answers_with_each_objective(cli):
    cli.job(command=cli.python(ANSWERS), more="persistent = true\n" + BOTH)
    assert dry_run(cli)["metrics"] == {"mass": 3, "gain": 40}
    cli.python(ANSWERS.replace('"gain": 40, ', ""))
    assert 'no value for "gain"' in dry_run(cli, code=5)["failure"]


def test_dakota_is_asked_for_the_objectives_and_then_the_other_limits(cli):
    more = "[simulator.dakota]\n" + BOTH + "constraints = { stress.upper = 9, gain.lower = 1 }"
    install(cli, 'grep -o "ASV_.*" "$1" > "$NOTES/asked"; echo 3 40 5 > "$2"', more=more)
    assert dry_run(cli)["metrics"] == {"mass": 3, "gain": 40, "stress": 5}
    assert cli.note("asked") == ["ASV_1:mass", "ASV_2:gain", "ASV_3:stress"]
    # A limit on an objective must not turn its infinity into a number.
    install(cli, 'echo 3 inf 5 > "$2"', more=more)
    assert '"gain" is inf' in dry_run(cli, code=5)["failure"]


@pytest.mark.parametrize(
    ("more", "metrics"),
    [
        ("nomad.outputs = 'OBJ PB OBJ'\n" + BOTH, {"mass": 3, "output_2": -1, "gain": 40}),
        (
            "nomad.outputs = 'OBJ PB EXTRA_O'\n" + BOTH.replace("gain", "output_3"),
            {"mass": 3, "output_2": -1, "output_3": 40},
        ),
        (
            "nomad.outputs = 'OBJ PB OBJ'\n[goal]\nmetric = 'f'\n"
            "[derived]\nf = 'output_1 + output_3'",
            {"output_1": 3, "output_2": -1, "output_3": 40, "f": 43},
        ),
    ],
)
def test_nomads_obj_outputs_are_the_objectives_in_order(cli, more, metrics):
    install(cli, "echo 3 -1 40", more=more)
    assert dry_run(cli)["metrics"] == metrics


def test_a_fork_that_reorders_a_drivers_objectives_does_not_swap_their_numbers(cli):
    install(cli, "echo 3 40", more="[simulator.nomad]\n" + BOTH, evaluations=2)
    cli("run", "job.toml")
    job = cli.folder / "job.toml"
    swapped = 'gain = "maximize", mass = "minimize"'
    text = job.read_text().replace('mass = "minimize", gain = "maximize"', swapped)
    job.write_text(text.replace('"job"', '"swapped"'))
    cli("fork", "job", "job.toml", "--data", "natgrad-data")
    assert "changed (goal.objectives)" in cli("run", "job.toml", code=2).stderr
