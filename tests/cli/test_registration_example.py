import re

import numpy as np
import pytest
import trimesh

SCRIPT = "registration/register.py"


def test_the_motion_between_two_shuffled_files_is_recovered(example, tmp_path):
    random = np.random.default_rng(1)
    source = random.exponential([30, 20, 10], size=(150, 3))
    motion = trimesh.transformations.compose_matrix(angles=[2, -1, 0.5], translate=[500, -40, 7])
    np.savetxt(tmp_path / "source.xyz", source)
    target = random.permutation(trimesh.transform_points(source, motion))
    trimesh.PointCloud(target).export(tmp_path / "target.ply")

    output = example(SCRIPT, "source.xyz", "target.ply", "--evaluations", 2000).stdout
    assert np.loadtxt(output.splitlines()[1:5]) == pytest.approx(motion, abs=1e-2)


def test_without_files_it_registers_two_samples_of_a_curve(example):
    output = example(SCRIPT, "--evaluations", 2000).stdout
    angle, shift = re.search(r"by (\S+) degrees and a shift of (\S+)\.$", output).groups()
    assert float(angle) < 1 and float(shift) < 0.05


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("nothing of use\n", "no points"),
        ("0 0 0\n1 1 1\n2 2 2\n", "on a line"),
        ("0 0 0\n1 0 1\n2 2 nan\n", "not a number"),
    ],
)
def test_a_bad_cloud_is_refused_in_one_line(example, tmp_path, text, reason):
    (tmp_path / "bad.xyz").write_text(text)
    (message,) = example(SCRIPT, "bad.xyz", "bad.xyz", code=1).stderr.splitlines()
    assert message.startswith("bad.xyz: ") and reason in message
