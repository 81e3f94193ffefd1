"""Draws a mesh in each of several boxes, all from one direction and at one scale."""

import itertools
from pathlib import Path

import numpy as np
import trimesh
from box import Array, Box
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

COLORS = ("tab:red", "tab:blue")
MAX_FACES = 200_000  # A larger mesh is drawn as its convex hull.
LIGHT = np.array([-0.36, 0.48, 0.8])


def draw(mesh: trimesh.Trimesh, boxes: dict[str, Box], up: int, path: Path) -> None:
    """The last box stands upright, with its axis nearest to coordinate `up` pointing up."""
    view = view_of(list(boxes.values())[-1], up)
    drawn = mesh if len(mesh.faces) <= MAX_FACES else mesh.convex_hull
    triangles = split(drawn.triangles @ view.T, mesh.scale / 40)
    figure = Figure(figsize=(5 * len(boxes), 5.5), layout="constrained")
    panels = figure.subplots(1, len(boxes), sharex=True, sharey=True)
    for panel, (title, box), color in zip(panels, boxes.items(), COLORS, strict=False):
        draw_triangles(panel, triangles)
        draw_edges(panel, box.corners @ view.T, color)
        sides = " x ".join(f"{side:.3g}" for side in sorted(box.sides, reverse=True))
        panel.set_title(f"{title}\n{sides} = {box.volume:.4g}", color=color)
        panel.set_aspect("equal")
        panel.set_axis_off()
    figure.savefig(path, dpi=120)


def view_of(box: Box, up: int) -> Array:
    """Rows that point right, up and at the viewer, who sees three faces of the upright box."""
    side, front, top = box.axes[np.argsort(np.abs(box.axes[:, up]))]
    top = top * np.sign(top[up])
    toward = 0.84 * side + 0.42 * front + 0.34 * top
    right = np.cross(top, toward)
    view = np.stack([right, np.cross(toward, right), toward])
    return np.asarray(view / np.linalg.norm(view, axis=1, keepdims=True))


def split(triangles: Array, longest: float) -> Array:
    """Halves long edges, since only small triangles can be sorted by depth."""
    while len(triangles) < MAX_FACES:
        lengths = np.linalg.norm(triangles - np.roll(triangles, -1, axis=1), axis=2)
        long = lengths.max(axis=1) > longest
        if not long.any():
            break
        order = (lengths[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[long], order[..., None], axis=1).swapaxes(0, 1)
        halves = [np.stack([end, (a + b) / 2, c], axis=1) for end in (a, b)]
        triangles = np.concatenate([triangles[~long], *halves])
    return triangles


def draw_triangles(panel: Axes, triangles: Array) -> None:
    triangles = triangles[np.argsort(triangles[:, :, 2].mean(axis=1))]
    normals = trimesh.util.unitize(trimesh.triangles.cross(triangles))
    grays = np.outer(0.35 + 0.55 * np.abs(normals @ LIGHT), np.ones(3))
    outlines = list(triangles[:, :, :2])
    panel.add_collection(PolyCollection(outlines, color=grays, linewidth=0.3, zorder=2))


def draw_edges(panel: Axes, corners: Array, color: str) -> None:
    """The three edges at the farthest corner are dashed, and pass behind the mesh."""
    farthest = corners[:, 2].argmin()
    for ends in itertools.combinations(range(8), 2):
        if (ends[0] ^ ends[1]).bit_count() == 1:
            style, width, layer = ("--", 1, 1) if farthest in ends else ("-", 2, 3)
            x, y, _ = corners[list(ends)].T
            panel.plot(x, y, style, color=color, linewidth=width, zorder=layer)
