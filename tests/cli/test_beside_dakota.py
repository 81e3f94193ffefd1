"""One driver under the real Dakota and under natgrad, and Dakota's table as an import."""

import json
import math
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

DAKOTA = Path(sys.executable).with_name("dakota")
pytestmark = pytest.mark.skipif(not DAKOTA.exists(), reason="Dakota's wheel is for x86-64")

STUDY = """\
environment tabular_data tabular_data_file 'table.dat'
method list_parameter_study list_of_points {points}
variables continuous_design 2 descriptors 'x_1' 'x_2'
  discrete_design_range 1 descriptors 'n'
interface fork analysis_drivers '{driver}' parameters_file 'params.in' results_file 'results.out'
  {keywords}
responses objective_functions 1 nonlinear_inequality_constraints 1 descriptors 'value' 'c'
  no_gradients no_hessians
"""
SPACE = f"""\
x = {{ type = "vector", size = 2, lower = -3, upper = {math.pi}, initial = [0.5, -2] }}
n = {{ type = "integer", lower = 1, upper = 5, initial = 3 }}"""
GOAL = "[goal]\nconstraints.c.upper = 0\n"
# It has no #! line, and notes all that it is given.
DRIVER = """\
{ echo "$@" "$DAKOTA_PARAMETERS_FILE" "$DAKOTA_RESULTS_FILE"
  cat "$DAKOTA_PARAMETERS_FILE"; } > "$(dirname "$0")/seen"
awk '$2 == "x_1" { print $1 * $1, "value"; print ($1 > 1 ? 1 : "-inf"), "c" }' \\
  "$DAKOTA_PARAMETERS_FILE" > "$DAKOTA_RESULTS_FILE"
"""


def run_dakota(cli, points, driver="./driver", keywords=""):
    (cli.folder / "driver").write_text(DRIVER)
    (cli.folder / "driver").chmod(0o755)
    study = STUDY.format(points=points, driver=driver, keywords=keywords)
    (cli.folder / "study.in").write_text(study)
    subprocess.run([DAKOTA, "-i", "study.in"], cwd=cli.folder, check=True, capture_output=True)


def what_the_driver_saw(cli):
    """With reals as numbers, since natgrad writes one digit more."""
    words = (cli.folder / "seen").read_text().split()
    (cli.folder / "seen").unlink()
    return [float(word) if "e+" in word or "e-" in word else word for word in words]


@pytest.mark.parametrize(
    ("driver", "keywords"),
    [
        ("./driver", []),
        ("./driver", ["file_tag"]),
        ("./driver -i {PARAMETERS}", []),
        ("./driver --in={PARAMETERS} {RESULTS}", ["verbatim", "file_tag"]),
    ],
)
def test_a_driver_is_given_what_dakota_gives_it(cli, driver, keywords):
    run_dakota(cli, "0.5 -2 3", driver, " ".join(keywords))
    from_dakota = what_the_driver_saw(cli)
    keys = "".join(f"{keyword} = true\n" for keyword in keywords)
    more = f"[simulator.dakota]\n{keys}{GOAL}"
    cli.job(command=shlex.split(driver), space=SPACE, more=more, evaluations=1)
    best = cli.json("run", "job.toml")["best_trial"]
    assert what_the_driver_saw(cli) == from_dakota
    assert (best["value"], best["feasible"]) == (0.25, True)


def test_calibration_terms_are_asked_for_as_dakota_does(cli):
    driver = 'cp "$1" "$(dirname "$0")/seen"; echo 3 4 -1 > "$2"\n'
    (cli.folder / "driver").write_text(driver)
    (cli.folder / "driver").chmod(0o755)
    study = STUDY.format(points="0.5 -2 3", driver="./driver", keywords="")
    study = study.replace("objective_functions 1", "calibration_terms 2")
    (cli.folder / "study.in").write_text(study.replace("descriptors 'value' 'c'", ""))
    subprocess.run([DAKOTA, "-i", "study.in"], cwd=cli.folder, check=True, capture_output=True)
    from_dakota = what_the_driver_saw(cli)
    more = "[simulator.dakota]\ncalibration_terms = 2\n" + GOAL.replace(".c.", ".nln_ineq_con_1.")
    cli.job(command=["./driver"], space=SPACE, more=more, evaluations=1)
    best = cli.json("run", "job.toml")["best_trial"]
    assert what_the_driver_saw(cli) == from_dakota
    assert best["metrics"] == {"value": 25, "nln_ineq_con_1": -1}


def test_dakotas_table_is_imported(cli, server):
    run_dakota(cli, f"0.5 -2 3 {math.pi} 1e-5 4")
    cli.job(space=SPACE, command=["driver"], more=f"[simulator.dakota]\n{GOAL}")
    where = ("--server", server.address)
    cli("create", "job.toml", *where)
    done = cli("import", "job", "table.dat", *where, "--json")
    assert (json.loads(done.stdout)["added"], done.stderr) == (2, "")
    assert [(t["params"], t["state"], t["feasible"]) for t in cli.trials(*where)] == [
        ({"x": [0.5, -2], "n": 3}, "completed", True),
        ({"x": [math.pi, 1e-5], "n": 4}, "completed", False),
    ]
