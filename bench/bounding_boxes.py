"""Mean excess volume of the oriented bounding boxes that a search on SO(3) finds for meshes.

The reference is the least volume that a separate thorough search or any run has found. Exits with 1
if `auto` exceeds 0.15% at 2,000 evaluations or 0.01% at 20,000, or `pso` 0.17% at 20,000.
"""

import argparse
import contextlib
import math
import sys
from pathlib import Path

import numpy as np
import trimesh
from bridge import Curved, Manifold, Point
from coco_targets import Finished
from manifold_problems import random_rotation
from manifold_solvers import solve
from scipy.optimize import minimize
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

# By solver and budget.
MAX_PERCENT = {("auto", 2_000): 0.15, ("auto", 20_000): 0.01, ("pso", 20_000): 0.17}
POLISHED_BOXES = 20


class Hull:
    def __init__(self, path: Path) -> None:
        vertices = np.asarray(trimesh.load_mesh(path).vertices)
        hull = ConvexHull(vertices)
        self.name = path.stem
        self._corners = np.ascontiguousarray(vertices[hull.vertices].T)
        self._normals = hull.equations[:, :3]
        self.pca_volume = self.volume(np.linalg.eigh(np.cov(vertices.T))[1].T)

    def volume(self, axes: Point) -> float:
        """Of the box along the rows of `axes`."""
        heights = axes @ self._corners
        return float(math.prod((heights.max(axis=1) - heights.min(axis=1)).tolist()))

    def thorough_volume(self) -> float:
        """Takes the best box flush with each face, and polishes the least by SciPy's simplex."""
        boxes = sorted(map(self._flush_axes, self._normals), key=self.volume)
        return min(map(self._polish, boxes[:POLISHED_BOXES]))

    def _flush_axes(self, normal: Point) -> Point:
        """The least rectangle around a polygon has a side along one of its edges."""
        plane = np.linalg.svd(normal[None])[2][1:]
        shadow = (plane @ self._corners).T
        outline = ConvexHull(shadow)
        across = outline.equations[:, :2]
        along = across[:, ::-1] * [-1, 1]
        widths = np.ptp(np.stack([across, along]) @ shadow[outline.vertices].T, axis=2)
        edge = widths.prod(axis=0).argmin()
        return np.stack([normal, across[edge] @ plane, along[edge] @ plane])

    def _polish(self, axes: Point) -> float:
        def turned(vector: Point) -> Point:
            return np.asarray(Rotation.from_rotvec(vector).as_matrix() @ axes)

        for size in (0.05, 0.005):
            options = {"initial_simplex": size * np.eye(4, 3, -1), "xatol": 1e-9}
            found = minimize(
                lambda vector: self.volume(turned(vector)),
                np.zeros(3),
                method="Nelder-Mead",
                options=options,
            )
            axes = turned(found.x)
        return self.volume(axes)


def least_volume(solver: str, hull: Hull, seed: int, budget: int) -> float:
    volumes = []

    def objective(rotation: Point) -> float:
        volumes.append(hull.volume(rotation))
        if len(volumes) >= budget:
            raise Finished
        return volumes[-1]

    start = random_rotation(3, np.random.default_rng(seed))
    with contextlib.suppress(Finished):
        solve(solver, Curved(Manifold.ROTATION, 3), objective, start, seed, budget)
    return min(volumes)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


def report(hulls: list[Hull], volumes: dict[tuple[str, int], Point]) -> bool:
    """`volumes` has a row for each hull and a column for each seed."""
    thorough = np.array([hull.thorough_volume() for hull in hulls])
    least = np.min([thorough, *(runs.min(axis=1) for runs in volumes.values())], axis=0)

    def print_excess(label: str, found: Point) -> float:
        percent = 100 * (found / least - 1)
        print_row(label, *(f"{share:.4f}%" for share in (*percent, percent.mean())))
        return float(percent.mean())

    print_row("Method", *(hull.name for hull in hulls), "Mean")
    print_row(*["---"] * (len(hulls) + 2))
    print_row("Least volume known", *(f"{volume:.10g}" for volume in least), "")
    print_excess("Thorough search", thorough)
    print_excess("PCA", np.array([hull.pca_volume for hull in hulls]))
    passed = True
    for (solver, budget), runs in volumes.items():
        percent = print_excess(f"{solver}, {budget:,}", runs.mean(axis=1))
        passed &= percent < MAX_PERCENT.get((solver, budget), math.inf)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshes", type=Path, required=True, help="a folder of OBJ and STL files")
    parser.add_argument(
        "--solvers",
        nargs="+",
        default=["auto", "pso"],
        help="algorithms of natgrad, or the peers of manifold_evaluations",
    )
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--seeds", type=int, default=30, help="how many")
    parser.add_argument(
        "--budget", type=int, nargs="+", default=[2_000, 20_000], help="each gets runs of its own"
    )
    arguments = parser.parse_args()
    if min(arguments.first_seed, arguments.seeds, *arguments.budget) < 1:
        parser.error("--first-seed, --seeds and --budget must be at least 1")
    paths = [path for path in arguments.meshes.glob("*") if path.suffix.lower() in (".obj", ".stl")]
    if not paths:
        parser.error(f"--meshes: no OBJ or STL file in {arguments.meshes}")

    hulls = [Hull(path) for path in sorted(paths)]
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    volumes = {
        (solver, budget): np.array(
            [[least_volume(solver, hull, seed, budget) for seed in seeds] for hull in hulls]
        )
        for solver in arguments.solvers
        for budget in arguments.budget
    }
    return 0 if report(hulls, volumes) else 1


if __name__ == "__main__":
    sys.exit(main())
