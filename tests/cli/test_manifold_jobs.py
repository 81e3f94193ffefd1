import csv
import json
import re

import numpy as np
import pytest

DATA = ("--data", "natgrad-data")
EVERY_KIND = """
v = { type = "sphere", size = 3, initial = [0, 0.6, 0.8] }
a = { type = "torus", size = 2 }
r = { type = "rotation", size = 2, initial = [[0, -1], [1, 0]] }
pose = { type = "rigid_motion", size = 2 }
c = { type = "spd", size = 2 }
m = { type = "fixed_rank", rows = 2, columns = 3, rank = 1, initial = [[1, 2, 3], [2, 4, 6]] }
f = { type = "stiefel", rows = 3, columns = 2 }
g = { type = "grassmann", rows = 4, columns = 1 }
"""
SHAPES = {
    "v": (3,),
    "a": (2,),
    "r": (2, 2),
    "pose": (3, 3),
    "c": (2, 2),
    "m": (2, 3),
    "f": (3, 2),
    "g": (4, 1),
}


def test_a_command_gets_a_quaternion_and_a_translation(cli):
    # The best pose turns x to y, y to z and z to x, and moves by (1, 0, -1).
    script = """awk "BEGIN { printf \\"%.17g\\", 1 - (($1) + ($2) + ($3) + ($4)) ^ 2 / 4 \
        + ($5 - 1) ^ 2 + ($6) ^ 2 + ($7 + 1) ^ 2 }" """
    cli.job(
        space='pose = { type = "rigid_motion", size = 3 }',
        command=["sh", "-c", script, "sh", "{{pose.quaternion}}", "{{pose.translation}}"],
        evaluations=300,
        search='algorithm = "riemannian-gd"',
    )
    cli("run", "job.toml", "--workers", 1)
    best = cli.json("show", "job", *DATA)["best_params"]["pose"]
    expected = [[0, 0, 1, 1], [1, 0, 0, 0], [0, 1, 0, -1], [0, 0, 0, 1]]
    assert np.array(best) == pytest.approx(np.array(expected), abs=1e-5)


def test_every_kind_keeps_its_shape_in_templates_exports_and_reports(cli):
    members = ", ".join(f'"{name}": {{{{{name}|json}}}}' for name in SHAPES)
    (cli.folder / "point.json").write_text(f"{{ {members} }}")
    cli.job(
        space=EVERY_KIND,
        command=["sh", "-c", "cp point.json $NOTES/{{trial.id}}.json; echo {{trial.id}}"],
        more='templates = ["point.json"]',
    )
    cli("run", "job.toml", "--workers", 1)

    trials = cli.trials()
    assert len(trials) == 5
    for trial in trials:
        assert {name: np.shape(x) for name, x in trial["params"].items()} == SHAPES
        assert json.loads((cli.folder / f"{trial['id']}.json").read_text()) == trial["params"]
    assert cli.json("show", "job", *DATA)["best_params"] == trials[0]["params"]
    assert re.search(r"\n  m +1  2  3\n +2  4  6\n", cli("show", "job", *DATA).stdout)
    first = next(csv.DictReader(cli("export", "job", *DATA).stdout.splitlines()))
    assert (first["params.r[0][1]"], first["params.m[1][2]"]) == ("-1", "6")


@pytest.mark.parametrize(
    ("settings", "placeholder", "message"),
    [
        ("size = 2, initial = [[3, 0], [0, 3]]", "x", r":3: space.x.initial: .*distance of 2.83"),
        ("size = 2, initial = [[1, 0], [0]]", "x", r"initial\[1\]: must have 2 numbers"),
        ("size = 3, initial = [[1, 0], [0, 1]]", "x", "3 by 3 matrix, but its shape is 2 by 2"),
        ("size = 1", "x", r":3: space.x.size: must be from 2 to"),
        ("size = 2", "x.quaternion", "only a rotation of size 3"),
    ],
)
def test_a_mistake_is_located_in_the_job_file(cli, settings, placeholder, message):
    space = f'x = {{ type = "rotation", {settings} }}'
    cli.job(space=space, command=["echo", "{{" + placeholder + "}}"])
    assert re.search(message, cli("run", "job.toml", code=2).stderr)
