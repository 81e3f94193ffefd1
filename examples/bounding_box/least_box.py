"""Finds the oriented bounding box of least volume around a mesh, by a search over rotations.

It prints the box, and draws it beside that of the principal axes (PCA).
"""

import argparse
import hashlib
from pathlib import Path

import natgrad as ng
import numpy as np
from box import Array, Box, principal_axes
from meshes import read_mesh, tilted_chair
from picture import draw
from scipy.spatial import ConvexHull


def search(points: Array, first_guess: Array, arguments: argparse.Namespace) -> Box:
    # On a shared server, the name lets a second run on the same mesh resume, or share the work.
    digest = hashlib.sha256(points.tobytes()).hexdigest()[:12]
    result = ng.minimize(
        lambda trial: Box.around(points, trial["axes"]).volume,
        {"axes": ng.Rotation(3, initial=first_guess)},
        name=f"box-{digest}-{arguments.algorithm}-{arguments.seed}",
        algorithm=arguments.algorithm,
        seed=arguments.seed,
        max_evaluations=arguments.evaluations,
    )
    return Box.around(points, result.x["axes"])


def numbers(values: Array) -> str:
    return " ".join(f"{value:16.9g}" for value in values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path, nargs="?", help="an OBJ or STL file; else a chair")
    parser.add_argument("--picture", type=Path, default=Path("box.png"), help="PNG, SVG or PDF")
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--evaluations", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    try:
        mesh = read_mesh(arguments.mesh) if arguments.mesh else tilted_chair()
    except ValueError as error:
        raise SystemExit(f"{arguments.mesh}: {error}") from error

    vertices = np.unique(mesh.triangles.reshape(-1, 3), axis=0)
    # Only the convex hull can touch a box.
    hull = vertices[ConvexHull(vertices - vertices.mean(axis=0)).vertices]
    pca = Box.around(hull, principal_axes(vertices))
    try:
        best = search(hull, pca.axes, arguments)
    except ng.NatgradError as error:
        raise SystemExit(str(error)) from error

    saving = max(0, 1 - best.volume / pca.volume)
    print(f"Volume {best.volume:.9g}, which is {saving:.1%} less than PCA's {pca.volume:.9g}.")
    print(f"Center {numbers(best.center)}\nSides  {numbers(best.sides)}")
    for number, axis in enumerate(best.axes, 1):
        print(f"Axis {number} {numbers(axis)}")

    boxes = {"Principal axes": pca, f"natgrad: {saving:.1%} less": best}
    # By custom, y points up in OBJ files and z elsewhere.
    up = 1 if arguments.mesh and arguments.mesh.suffix.lower() == ".obj" else 2
    try:
        draw(mesh, boxes, up, arguments.picture)
    except (OSError, ValueError) as error:
        raise SystemExit(f"--picture: {error}") from error
    print(f"The picture is in {arguments.picture}.")


if __name__ == "__main__":
    main()
