import numpy as np
import pytest
import trimesh
from matplotlib.image import imread

SCRIPT = "bounding_box/least_box.py"
TILT = trimesh.transformations.euler_matrix(0.4, 1.1, -0.7)
TETRAHEDRON = "f 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"


@pytest.mark.parametrize("name", ["brick.obj", "brick.STL"])
def test_the_box_of_a_tilted_brick_is_the_brick(example, tmp_path, name):
    # The lump inside one corner turns the principal axes.
    lump = trimesh.creation.icosphere(1, radius=0.1).apply_translation([0.3, 0.8, 1.3])
    mesh = trimesh.creation.box([1, 2, 3]) + lump
    mesh.apply_transform(TILT).apply_translation([5, 6, 7]).export(tmp_path / name)

    lines = example(SCRIPT, name, "--evaluations", 800).stdout.splitlines()
    center, sides, *axes = np.array([line.split()[-3:] for line in lines[1:6]], dtype=float)
    assert float(lines[0].split()[1].rstrip(",")) == pytest.approx(6, rel=1e-3)
    assert float(lines[0].split()[-1].rstrip(".")) > 7
    assert center == pytest.approx([5, 6, 7], abs=1e-2)
    assert np.sort(sides) == pytest.approx([1, 2, 3], abs=1e-2)
    assert np.abs(np.array(axes)[np.argsort(sides)] @ TILT[:3, :3]) == pytest.approx(
        np.eye(3), abs=1e-2
    )


def test_without_a_file_it_draws_both_boxes_of_a_chair(example, tmp_path):
    example(SCRIPT, "--evaluations", 50, "--picture", "chair.png")
    pixels = imread(tmp_path / "chair.png")
    left, right = np.array_split(pixels[..., 0] - pixels[..., 2], 2, axis=1)
    assert (left > 0.5).sum() > 2000 and (right < -0.5).sum() > 2000


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("nothing of use\n", "no faces"),
        ("v 0 0 0\nf 1 2 9\n", "damaged"),
        ("v 0 0 0\nv 1 0 1\nv 0 1 1\nv 1 1 2\n" + TETRAHEDRON, "flat"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 nan\n" + TETRAHEDRON, "not a number"),
    ],
)
def test_a_bad_mesh_is_refused_in_one_line(example, tmp_path, text, reason):
    (tmp_path / "bad.obj").write_text(text)
    (message,) = example(SCRIPT, "bad.obj", code=1).stderr.splitlines()
    assert message.startswith("bad.obj: ") and reason in message
