"""Finds the rigid motion that lays one point cloud onto another, without known pairs of points.

Both clouds should cover the same object. Without files it samples a knotted curve twice, and moves
one sample at random.
"""

import argparse
import hashlib
from pathlib import Path

import natgrad as ng
import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]

MAX_FILE_BYTES = 256 << 20
MAX_COORDINATE = 1e100
MOVED_POINTS = 200  # Of the source, in each evaluation.


def read_cloud(path: Path) -> Array:
    if not path.is_file():
        raise SystemExit(f"{path}: there is no such file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise SystemExit(f"{path}: the file is larger than {MAX_FILE_BYTES >> 20} MiB")
    try:
        parts = trimesh.load_scene(path, process=False).dump()
        points = np.concatenate([part.vertices for part in parts])
    except Exception as error:  # The parsers have no error type of their own.
        raise SystemExit(f"{path}: found no points in PLY, XYZ, OBJ or STL form") from error
    if not (np.abs(points) <= MAX_COORDINATE).all():
        raise SystemExit(f"{path}: a coordinate is not a number within {MAX_COORDINATE:g} of zero")
    if len(points) < 3 or np.linalg.matrix_rank(points - points[0]) < 2:
        raise SystemExit(f"{path}: the points lie on a line, which leaves the rotation open")
    return np.asarray(np.unique(points, axis=0))


def sample_curve(count: int, random: np.random.Generator) -> Array:
    """An open piece of a widening knot, which has no symmetry."""
    t = random.uniform(0, 5, count)
    knot = np.stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)])
    return np.asarray((knot * (1 + t / 5)).T + 0.02 * random.normal(size=(count, 3)))


def move(motion: Array, points: Array) -> Array:
    return points @ motion[:3, :3].T + motion[:3, 3]


def register(source: Array, target: Array, arguments: argparse.Namespace) -> tuple[Array, float]:
    """The motion, and the root mean square distance from moved points to their nearest targets."""
    # With both clouds centered and of radius 1, a turn and a shift of equal size matter equally.
    source_center, target_center = source.mean(axis=0), target.mean(axis=0)
    radius = np.sqrt(target.var(axis=0).sum())
    sample = (np.random.default_rng(0).permutation(source)[:MOVED_POINTS] - source_center) / radius
    tree = KDTree((target - target_center) / radius)

    def mean_square(pose: Array) -> float:
        distances, _ = tree.query(move(pose, sample))
        return float(np.mean(distances**2))

    # On a shared server, the name lets a second run on the same clouds resume, or share the work.
    digest = hashlib.sha256(source.tobytes() + target.tobytes()).hexdigest()[:12]
    result = ng.minimize(
        lambda trial: mean_square(trial["pose"]),
        {"pose": ng.RigidMotion(3)},
        name=f"registration-{digest}-{arguments.algorithm}-{arguments.seed}",
        algorithm=arguments.algorithm,
        seed=arguments.seed,
        max_evaluations=arguments.evaluations,
    )

    motion = np.array(result.x["pose"])
    distance = radius * np.sqrt(mean_square(motion))
    motion[:3, 3] = target_center + radius * motion[:3, 3] - motion[:3, :3] @ source_center
    return motion, distance


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, nargs="?", help="a PLY, XYZ, OBJ or STL file")
    parser.add_argument("target", type=Path, nargs="?", help="another, which stays in place")
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--evaluations", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.source and not arguments.target:
        parser.error("give both files or neither")
    if arguments.seed < 0:
        parser.error("--seed must not be negative")

    truth = None
    if arguments.source:
        source, target = read_cloud(arguments.source), read_cloud(arguments.target)
    else:
        random = np.random.default_rng(arguments.seed)
        truth = np.eye(4)
        truth[:3, :3] = Rotation.from_quat(random.normal(size=4)).as_matrix()
        truth[:3, 3] = random.uniform(-10, 10, 3)
        source, target = sample_curve(500, random), move(truth, sample_curve(1000, random))
    try:
        motion, distance = register(source, target, arguments)
    except ng.NatgradError as error:
        raise SystemExit(str(error)) from error

    print("The motion from source to target:")
    for row in motion:
        print(" ".join(f"{number:16.9g}" for number in row))
    print(f"The root mean square distance to the nearest target point is {distance:.4g}.")
    if truth is not None:
        angle = np.degrees(Rotation.from_matrix(motion[:3, :3] @ truth[:3, :3].T).magnitude())
        shift = np.linalg.norm(motion[:3, 3] - truth[:3, 3])
        print(f"It differs from the true motion by {angle:.3f} degrees and a shift of {shift:.4f}.")


if __name__ == "__main__":
    main()
