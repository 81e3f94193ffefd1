"""Meshes that have a volume to enclose."""

from pathlib import Path

import numpy as np
import trimesh

MAX_FILE_BYTES = 256 << 20
MAX_COORDINATE = 1e100
# STL files round to seven digits, which gives a tilted sheet about this much thickness.
LEAST_RELATIVE_THICKNESS = 1e-6


def read_mesh(path: Path) -> trimesh.Trimesh:
    """Raises ValueError with the reason if the file is of no use."""
    if path.suffix.lower() not in (".obj", ".stl"):
        raise ValueError("the name must end in .obj or .stl")
    if not path.is_file():
        raise ValueError("there is no such file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"the file is larger than {MAX_FILE_BYTES >> 20} MiB")
    try:
        mesh = trimesh.load_mesh(path, process=False, skip_materials=True)
        corners = mesh.triangles.reshape(-1, 3)
    except Exception as error:  # The parsers have no error type of their own.
        raise ValueError("the file is damaged or cannot be read") from error
    if len(corners) == 0:
        raise ValueError("found no faces; the file holds only points, or is damaged")
    if not (np.abs(corners) <= MAX_COORDINATE).all():
        raise ValueError(f"a coordinate is not a number within {MAX_COORDINATE:g} of zero")
    spreads = np.linalg.svd(corners - corners.mean(axis=0), compute_uv=False)
    if spreads[-1] <= LEAST_RELATIVE_THICKNESS * spreads[0]:
        raise ValueError("the mesh is flat, so its least box has no volume")
    return mesh


def tilted_chair() -> trimesh.Trimesh:
    """The corners of its back tip the principal axes, so that their box fits badly."""
    seat = [(0, 0, 0.42), (0.44, 0.44, 0.47)]
    arms = [[(0, y, 0.66), (0.44, y + 0.04, 0.70)] for y in (0, 0.4)]
    rails = [[(0, 0.04, z), (0.04, 0.4, z + 0.08)] for z in (0.58, 0.7, 0.82)]
    legs = [
        [(x, y, 0), (x + 0.04, y + 0.04, height)]
        for x, height in ((0, 0.9), (0.4, 0.66))
        for y in (0, 0.4)
    ]
    parts = [trimesh.creation.box(bounds=bounds) for bounds in (seat, *arms, *rails, *legs)]
    chair: trimesh.Trimesh = trimesh.util.concatenate(parts)
    return chair.apply_transform(trimesh.transformations.euler_matrix(0.2, -0.15, 0.5))
