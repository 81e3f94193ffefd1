"""Plots of the trade-off between several objectives."""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from natgrad._history import History
from natgrad._plots import drawing as draw
from natgrad._plots.sources import Source, front_of, history_of, names_in, require_among
from natgrad.errors import FailedPreconditionError, invalid
from natgrad.findings.front import Front
from natgrad.optimize_result import OptimizeResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Array = NDArray[np.float64]

# The constants below are choices of appearance, and were not tuned.
# The view reaches beyond the front by at most this many times the front's own span, so that poor
# early trials do not squeeze the front into a corner.
REACH = 1.0
# An axis is logarithmic if the front's upper quartile is this many times its positive lower one.
QUARTILE_RATIO = 30
BEHIND_ALPHA = 0.45


def plot_front(
    source: Source | Front, objectives: Sequence[str] | None = None, *, ax: Any = None
) -> Any:
    """Plots the front, with the dominated and the infeasible trials behind it.

    `objectives` names two or more of the objectives, and defaults to all. With two or three, `ax`
    and the return value are one Axes, and the third objective is the colour. With more, they are an
    array with an Axes for each pair. A `Front` as the `source` is drawn without other trials.
    """
    # The sample is read first, so that any of its trials that the front lacks is indeed dominated.
    history = _history_if_kept(source)
    front = _required_front(source)
    names = names_in("objectives", objectives) or list(front.objectives)
    require_among("objectives", names, front.objectives)
    if len(names) < 2 or len(set(names)) < len(names):
        raise invalid("objectives", "must name at least two objectives, and each only once")
    pairs = list(itertools.combinations(names if len(names) > 3 else names[:2], 2))
    panels = draw.panels(ax, len(pairs))
    for axes, pair in zip(panels, pairs, strict=True):
        _draw_panel(axes, front, history, pair, colour=names[2] if len(names) == 3 else None)
    draw.legend(panels, above=True)
    return panels if len(pairs) > 1 else panels[0]


def plot_hypervolume(source: Source | Front, *, ax: "Axes | None" = None) -> "Axes":
    """Plots the front's hypervolume against the number of evaluations. Returns the Axes."""
    history = _history_if_kept(source)
    front = _required_front(source)
    [axes] = draw.panels(ax, 1).flat
    growth = list(front.growth)
    if history and growth:  # The curve goes on to the present, so that a stall shows.
        now = history.progress.completed + history.progress.failed
        if now > growth[-1][0]:
            growth.append((now, growth[-1][1]))
    if growth:
        axes.step(*zip(*growth, strict=True), where="post", label="hypervolume", **draw.BEST_LINE)
    axes.set(xlabel="evaluations", ylabel="hypervolume")
    axes.locator_params(axis="x", integer=True, nbins=5)
    result: Axes = axes
    return result


def _history_if_kept(source: Source | Front) -> History | None:
    if isinstance(source, Front):
        return None
    return source._history if isinstance(source, OptimizeResult) else history_of(source, [])


def _required_front(source: Source | Front) -> Front:
    front = source if isinstance(source, Front) else front_of(source)
    if front is None or len(front.objectives) < 2:
        raise FailedPreconditionError("the session has only one objective, so use plot_progress")
    return front


def _draw_panel(
    axes: "Axes", front: Front, history: History | None, pair: tuple[str, str], colour: str | None
) -> None:
    members = np.column_stack([_values_of(front, name) for name in pair])
    behind = _trials_behind(front, history, pair) if history else []
    everything = np.concatenate([members, *(points for _, _, points in behind)])
    window = np.empty((2, 2))
    for index, (letter, name) in enumerate(zip("xy", pair, strict=True)):
        is_log = _spans_decades(members[:, index]) and bool((everything[:, index] > 0).all())
        axes.set(**{f"{letter}scale": "log" if is_log else "linear"})
        axes.set(**{f"{letter}label": _label(front, name)})
        window[:, index] = _window(members[:, index], is_log)
        if name in front.thresholds:
            line = axes.axhline if index else axes.axvline
            line(front.thresholds[name], label="threshold", **draw.LEVEL_LINE)
    off_scale = [_draw_inside(axes, *each, window) for each in behind]
    if len(front):
        _draw_members(axes, front, pair, members, colour)
    axes.autoscale_view()
    for (label, style, _), points in zip(behind, off_scale, strict=True):
        _draw_on_frame(axes, label, style, points)


def _values_of(front: Front, name: str) -> Array:
    return front.to_numpy()[:, list(front.objectives).index(name)]


def _label(front: Front, name: str) -> str:
    return f"{draw.literal(name)} ({front.objectives[name][:3]})"


def _trials_behind(
    front: Front, history: History, pair: tuple[str, str]
) -> list[tuple[str, draw.Style, Array]]:
    """The label, the style and the points of each kind of trial that is not on the front."""
    absent = np.full(len(history.ids), np.nan)
    points = np.column_stack([history.outputs.get(name, absent) for name in pair])
    wanted = np.isfinite(points).all(axis=1) & ~np.isin(history.ids, [each.id for each in front])
    # Under noise, a single result may lie ahead of the front of the means.
    feasible = "single result" if history.progress.best_estimate else "dominated"
    faint = {"alpha": BEHIND_ALPHA}
    return [
        ("infeasible", draw.INFEASIBLE | faint, points[wanted & history.infeasible]),
        (feasible, draw.FEASIBLE | faint, points[wanted & history.feasible]),
    ]


def _spans_decades(values: Array) -> bool:
    if len(values) < 4 or values.min() <= 0:
        return False
    lower, upper = np.quantile(values, [0.25, 0.75])
    return bool(upper > QUARTILE_RATIO * lower)


def _window(values: Array, is_log: bool) -> tuple[float, float]:
    """The least and the greatest value at which a trial behind the front is still drawn."""
    if not len(values) or values.min() == values.max():
        return -math.inf, math.inf
    low, high = float(values.min()), float(values.max())
    if is_log:
        factor = (high / low) ** REACH
        return low / factor, high * factor
    return low - REACH * (high - low), high + REACH * (high - low)


def _draw_inside(
    axes: "Axes", label: str, style: draw.Style, points: Array, window: Array
) -> Array:
    """Draws the points that lie in the window, and returns the others."""
    inside = ((points >= window[0]) & (points <= window[1])).all(axis=1)
    if inside.any():
        axes.plot(*points[inside].T, label=label, **style)
    outside: Array = points[~inside]
    return outside


def _draw_on_frame(axes: "Axes", label: str, style: draw.Style, points: Array) -> None:
    """Draws each point that is out of view as a triangle on the frame, pointing towards it."""
    if not len(points):
        return
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    axes.set(xlim=(left, right), ylim=(bottom, top))
    xs, ys = points.T
    markers = np.select([ys > top, ys < bottom, xs > right, xs < left], list("^v><"), "o")
    for marker in np.unique(markers):
        places = np.clip(points[markers == marker], (left, bottom), (right, top))
        arrows: draw.Style = style | {"marker": marker, "markersize": 5, "clip_on": False}
        axes.plot(*places.T, label=label if marker == "o" else f"{label}, off scale", **arrows)


def _draw_members(
    axes: "Axes", front: Front, pair: tuple[str, str], members: Array, colour: str | None
) -> None:
    green = draw.FRONT["color"]
    xs, ys = members.T
    if front.standard_errors:
        errors = [front.standard_errors.get(trial.id, {}) for trial in front]
        x_errors, y_errors = ([each.get(name, 0) for each in errors] for name in pair)
        axes.errorbar(xs, ys, y_errors, x_errors, fmt="none", color=green, linewidth=1)
    single = np.array([trial.id not in front.standard_errors for trial in front], dtype=bool)
    if front.noisy and single.any():
        ring: draw.Style = draw.FRONT | {"marker": "o", "markersize": 11, "fillstyle": "none"}
        ring["markeredgewidth"] = 1
        axes.plot(xs[single], ys[single], label="unconfirmed", **ring)
    if len(front.objectives) == 2:
        # The steps are the edge of what the front dominates. A straight line between two members
        # would promise designs that nobody has found.
        order = np.argsort(xs)
        where: Any = "post" if front.objectives[pair[0]] == "minimize" else "pre"
        axes.step(xs[order], ys[order], where=where, color=green, linewidth=1, zorder=3)
    if colour is None:
        axes.plot(xs, ys, label="front", **draw.FRONT)
        return
    shades = _values_of(front, colour)
    dots = axes.scatter(
        xs,
        ys,
        c=shades,
        cmap=draw.colour_map(),
        norm="log" if _spans_decades(shades) else None,
        marker=draw.FRONT["marker"],
        s=draw.FRONT["markersize"] ** 2,
        zorder=draw.FRONT["zorder"],
        label="front",
    )
    bar = axes.figure.colorbar(dots, ax=axes, label=_label(front, colour))
    if colour in front.thresholds and shades.min() < front.thresholds[colour] < shades.max():
        bar.ax.axhline(front.thresholds[colour], color="white", linestyle="--")
