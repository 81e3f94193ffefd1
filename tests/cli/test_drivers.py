"""Programs that were written for Dakota and for NOMAD."""

import pytest

MIXED = """
alloy = { type = "choice", options = ["a b; $(x)"] }
gauge = { type = "real", lower = 0.5, upper = 0.5, values = [0.5] }
ribs = { type = "integer", lower = 3, upper = 3 }
width = { type = "real", lower = 1, upper = 2, initial = 1.5 }
"""
STANDARD = """\
                                          4 variables
                     {width:.16e} width
                                          3 ribs
                                  a b; $(x) alloy
                     5.0000000000000000e-01 gauge
                                          2 functions
                                          3 ASV_1:value
                                          1 ASV_2:stress
                                          1 derivative_variables
                                          1 DVV_1:width
                                          1 analysis_components
                                   mesh.exo AC_1:driver
                                          1 eval_id
                                          0 metadata
"""
APREPRO = """\
                    {{ DAKOTA_VARS     =                      4 }}
                    {{ width           = {width:.16e} }}
                    {{ ribs            =                      3 }}
                    {{ alloy           =            "a b; $(x)" }}
                    {{ gauge           = 5.0000000000000000e-01 }}
                    {{ DAKOTA_FNS      =                      2 }}
                    {{ ASV_1:value     =                      3 }}
                    {{ ASV_2:stress    =                      1 }}
                    {{ DAKOTA_DER_VARS =                      1 }}
                    {{ DVV_1:width     =                      1 }}
                    {{ DAKOTA_AN_COMPS =                      1 }}
                    {{ AC_1:driver     =             "mesh.exo" }}
                    {{ DAKOTA_EVAL_ID  =                      1 }}
                    {{ DAKOTA_METADATA =                      0 }}
"""
PLANE = 'x = { type = "vector", size = 2, lower = -3, upper = 3 }'

# Both minimize the distance to (1, 1), with x1 + x2 <= 1.
DAKOTA_DRIVER = """awk '$2 == "x_1" { a = $1 } $2 == "x_2" { b = $1 }
END { printf "%.17g f\\n%.17g c\\n", (a - 1) ^ 2 + (b - 1) ^ 2, a + b - 1 }' "$1" > "$2"
"""
BLACK_BOX = """\
awk '{ printf "1 %.17g - %.17g -1\\n", $1 + $2 - 1, ($1 - 1) ^ 2 + ($2 - 1) ^ 2 }' "$1"
"""


def install(cli, script, **job):
    (cli.folder / "driver").write_text("#!/bin/sh\n" + script)
    (cli.folder / "driver").chmod(0o755)
    cli.job(command=["driver"], **job)


@pytest.mark.parametrize(("form", "expected"), [("standard", STANDARD), ("aprepro", APREPRO)])
def test_the_parameters_file_has_dakotas_layout_and_order(cli, form, expected):
    more = f"""[simulator.dakota]
format = "{form}"
gradients = true
analysis_components = ["mesh.exo"]
[goal]
constraints.stress.upper = 5"""
    script = """cp "$1" "$NOTES/seen"; echo '1 2 [3]' > "$2"; exit 1"""
    install(cli, script, space=MIXED, more=more, evaluations=1)
    cli("run", "job.toml")
    [trial] = cli.trials()
    assert (cli.folder / "seen").read_text() == expected.format(width=trial["params"]["width"])
    assert (trial["metrics"], trial["gradient"]) == ({"value": 1, "stress": 2}, {"width": 3})


@pytest.mark.parametrize(
    ("results", "labeled", "problem"),
    [
        ("2.0D+00 c\r\n1.0e0 value\r\n[ 3\r\n 4 ]\r\n", True, None),
        ("2 1 [9 9][3 4]\n[[ 1 0\n0 1 ]]", False, None),
        ("2 g1\n1 obj_fn\n[3 4]", False, None),
        ("1 value\n2 c\n[3 4]", True, 'value 1 of the results file lacks the label "c"'),
        (" FAILED: no mesh", False, "the driver wrote: FAILED: no mesh"),
        ("1 value [3 4]", False, "has 1 values for 2 responses"),
        ("2 1", False, "has 0 gradients"),
        ("2 1 [3]", False, "has 1 numbers for 2 continuous variables"),
        ("2 1 [3 4", False, "not closed"),
    ],
)
def test_results_files(cli, results, labeled, problem):
    (cli.folder / "answer").write_bytes(results.encode())
    more = f"dakota = {{ responses = ['c', 'value'], gradients = true, labeled = {labeled} }}"
    install(cli, 'cp "$NOTES/answer" "$2"', space=PLANE, more=more.lower())
    result = cli.json("run", "job.toml", "--dry-run", code=5 if problem else 0)["result"]
    if problem:
        assert problem in result["failure"]
    else:
        assert result["metrics"] == {"c": 2, "value": 1}
        assert result["gradient"]["x"]["array"]["values"] == [3, 4]


@pytest.mark.parametrize(
    ("script", "more"),
    [
        (DAKOTA_DRIVER, "[simulator.dakota]\n[goal]\nconstraints.c.upper = 0"),
        (BLACK_BOX, "nomad.outputs = 'CNT_EVAL pb NOTHING OBJ EB'"),
    ],
    ids=["dakota", "nomad"],
)
def test_a_driver_finds_the_constrained_optimum(cli, script, more):
    install(cli, script, space=PLANE, more=more, evaluations=250)
    best = cli.json("run", "job.toml", "--workers", 1)["best_trial"]
    assert 0.5 - 1e-12 <= best["value"] < 0.52


def test_a_black_box_may_write_a_file_and_must_give_every_output(cli):
    more = "nomad = { outputs = 'OBJ CSTR EXTRA_O', redirection = false }"
    install(cli, 'echo chatter; echo 1 2 3 > "$1.output"', space=PLANE, more=more)
    result = cli.json("run", "job.toml", "--dry-run")["result"]
    assert result["metrics"] == {"value": 1, "output_2": 2, "output_3": 3}
    assert result["constraints"] == [2]
    install(cli, 'echo 1 2 > "$1.output"', space=PLANE, more=more)
    assert (
        "gave 2 outputs, and the job lists 3" in cli("run", "job.toml", "--dry-run", code=5).stderr
    )


@pytest.mark.parametrize(
    ("printed", "outcome"),
    [
        ("1 -2 -3\\nfinished in 4 s\\n", (1, True)),
        ("1\\n-2\\n-3\\n", (1, True)),
        ("1 -inf -INF\\n", (1, True)),
        ("1 inf -3\\n", (1, False)),
        ("1 nan -3\\n", (None, False)),
        ("1 -2\\nfinished 4\\n", (None, False)),
        ("1 -2 -3 -4\\n", (None, False)),
    ],
)
def test_a_black_boxs_output_means_what_it_does_to_nomad(cli, printed, outcome):
    more = "nomad.outputs = 'OBJ PB EB'"
    install(cli, f"printf '{printed}'", space=PLANE, more=more, evaluations=1)
    cli("run", "job.toml", code=0 if outcome[1] else 5)
    assert [(trial["value"], trial["feasible"]) for trial in cli.trials()] == [outcome]


@pytest.mark.parametrize("broken", ["a + b - 1", '"inf"'])
def test_infinite_constraints_do_not_stall_the_search(cli, broken):
    script = f"""awk '{{ a = $1; b = $2
print (a - 1) ^ 2 + (b - 1) ^ 2, (a + b <= 1 ? "-inf" : {broken}) }}' "$1" """
    install(cli, script, space=PLANE, more="nomad.outputs = 'OBJ PB'", evaluations=250)
    assert 0.499 < cli.json("run", "job.toml", "--workers", 1)["best_trial"]["value"] < 0.6
