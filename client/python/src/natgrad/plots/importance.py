"""Plots of which parameters matter, and of how a metric changes with them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from natgrad import _arguments as check
from natgrad._history import place_of
from natgrad._plots import drawing as draw
from natgrad._plots.sources import DEFAULT_PANELS, names_in, remote_of, require_among
from natgrad._transport.blocking import finish
from natgrad.async_session import AsyncSession
from natgrad.errors import FailedPreconditionError, NotFoundError, invalid
from natgrad.findings.effects import Effects
from natgrad.findings.importance import Importance
from natgrad.findings.predictions import Axis, Contour
from natgrad.session import Session
from natgrad.trial import Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Source = Session | AsyncSession | Importance

# The constants below are choices of appearance, and were not tuned.
MOST_BARS = 20
CONTOUR_LEVELS = 14
HATCH = "///"


def plot_importance(
    source: Source, metric: str | None = None, *, near: bool = False, ax: "Axes | None" = None
) -> "Axes":
    """Plots the total and the main effects of the 20 variables that matter most.

    `source` is a session or its `importance()`. `near` shows the effects near the best trial, and
    not over the whole space. Returns the Axes.
    """
    effects, region = _effects_of(source, metric, near)
    names = list(effects.total)[:MOST_BARS]
    [axes] = draw.panels(ax, 1, inches=(6.4, 1.8 + 0.3 * len(names))).flat
    rows, colour = np.arange(len(names)), draw.FEASIBLE["color"]
    totals, mains, errors = (
        [shares[name] for name in names]
        for shares in (effects.total, effects.main, effects.total_errors)
    )
    grey = draw.LEVEL_LINE["color"]
    axes.barh(rows, totals, 0.7, xerr=errors, ecolor=grey, color=colour, alpha=0.4, label="total")
    axes.barh(rows, mains, 0.35, color=colour, label="main: alone")
    axes.set_yticks(rows, map(draw.literal, names))
    axes.set(ylim=(len(names) - 0.4, -0.6), xlim=(0, None))
    axes.set_xlabel(
        f"share of the variance of {draw.literal(effects.metric)} {region}\n"
        f"model quality {effects.quality:.2f}, from {effects.results_used:,} results"
    )
    draw.legend([axes], above=True)
    result: Axes = axes
    return result


def plot_effects(
    source: Source,
    parameters: str | Sequence[str] | None = None,
    *,
    metric: str | None = None,
    near: bool = False,
    ax: Any = None,
) -> Any:
    """Plots how the metric's mean changes with each variable, on one scale for all of them.

    `source` and `near` are as in `plot_importance`. `parameters` defaults to the 12 variables that
    matter most. For one name, `ax` and the return value are one Axes. Otherwise they are an array.
    """
    named = names_in("parameters", parameters)
    effects, _ = _effects_of(source, metric, near)
    names = named or list(effects.curves)[:DEFAULT_PANELS]
    if not names:
        raise FailedPreconditionError("there are no curves, since manifolds and mixtures have none")
    require_among("parameters", names, effects.curves)
    panels = draw.panels(ax, len(names))
    means = np.concatenate([effects.curves[name].means for name in names])
    for axes, name in zip(panels, names, strict=True):
        curve = effects.curves[name]
        places = _lay_out(axes, curve.axis)
        style = draw.FEASIBLE | {"markersize": 7} if curve.axis.has_options else {"linewidth": 2}
        axes.plot(places, curve.means, **(style | {"color": draw.FEASIBLE["color"]}))
        axes.update_datalim([(places[0], np.nanmin(means)), (places[0], np.nanmax(means))])
        axes.autoscale_view()
        axes.set_xlabel(f"{draw.literal(name)} (total effect {effects.total[name]:.2f})")
        axes.set_ylabel(f"mean {draw.literal(effects.metric)}")
    return panels[0] if isinstance(parameters, str) else panels


def plot_contour(
    source: Source,
    x: str,
    y: str,
    *,
    metric: str | None = None,
    trial: Trial | SupportsIndex | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Plots the predicted metric over the variables `x` and `y`, with all others as at `trial`.

    `trial` defaults to the best one. `source` is a session, or an `importance()` that has this
    contour. Returns the Axes.
    """
    pair = check.text("x", x), check.text("y", y)
    importance = _importance_of(source, metric, trial, pair)
    if pair not in importance.contours:
        if importance.refusal and importance.near.refusal:
            raise FailedPreconditionError(f"there is no contour: {importance.refusal_message}")
        raise NotFoundError(f"source: has no such contour; pass contours={pair} to importance")
    contour = importance.contours[pair]
    [axes] = draw.panels(ax, 1).flat
    xs, ys = _lay_out(axes, contour.x), _lay_out(axes, contour.y, vertical=True)
    colours = _fill(axes, contour, xs, ys)
    axes.figure.colorbar(colours, ax=axes, label=f"predicted {draw.literal(importance.metric)}")
    if center := importance.trial:
        at = [
            place_of(center, axis.name, axis.values if axis.has_options else None)
            for axis in (contour.x, contour.y)
        ]
        if None not in at:
            star = draw.BEST | {"color": "white", "markeredgecolor": "black", "clip_on": False}
            axes.plot(*at, label=f"trial {center.id}", **star)
    axes.set(xlabel=draw.literal(x), ylabel=draw.literal(y))
    draw.legend([axes], above=True)
    result: Axes = axes
    return result


def _importance_of(
    source: Source,
    metric: str | None,
    trial: Trial | SupportsIndex | None = None,
    contour: tuple[str, str] | None = None,
) -> Importance:
    if isinstance(source, Session | AsyncSession):
        session = AsyncSession(remote_of(source))
        return finish(session.importance(metric, trial=trial, contours=contour))
    if not isinstance(source, Importance):
        raise invalid("source", "must be a session or its importance(), as the server makes these")
    if metric not in (None, source.metric):
        raise invalid("metric", f"cannot be chosen, since this importance is of {source.metric!r}")
    if trial is not None:
        raise invalid(
            "trial", "cannot be chosen here. Pass it to importance(), or plot the session"
        )
    return source


def _effects_of(source: Source, metric: str | None, near: bool) -> tuple[Effects, str]:
    """The effects, and their region in words."""
    importance = _importance_of(source, metric)
    effects: Effects = importance
    region = "over the whole space"
    if check.flag("near", near) and importance.trial:
        effects, region = importance.near, f"near trial {importance.trial.id}"
    if effects.refusal:
        raise FailedPreconditionError(f"there are no effects {region}: {effects.refusal_message}")
    return effects, region


def _lay_out(axes: "Axes", axis: Axis, vertical: bool = False) -> NDArray[np.float64]:
    """Gives the axes this variable's scale or labels, and returns the places of its values."""
    if axis.has_options:
        draw.label_options(axes, axis.values, vertical)
        return np.arange(len(axis.values), dtype=np.float64)
    if axis.log:
        (axes.set_yscale if vertical else axes.set_xscale)("log")
    return np.array(axis.values)


def _fill(axes: "Axes", contour: Contour, xs: NDArray[np.float64], ys: NDArray[np.float64]) -> Any:
    """Paints the metric, and hatches where a limit breaks. Returns the colours, for their key."""
    values = np.ma.masked_invalid(contour.values)
    broken = np.zeros(values.shape, bool) if contour.feasible is None else ~contour.feasible
    broken &= np.isfinite(contour.values)
    if broken.any():
        axes.fill([], [], label="a limit breaks", fill=False, hatch=HATCH, linewidth=0.5)
    # Between two options there are no values, so those get cells and no smooth contour.
    if contour.x.has_options or contour.y.has_options or min(values.shape) < 3:
        cells = axes.pcolormesh(xs, ys, values, shading="nearest", cmap=draw.colour_map())
        marked = np.ma.masked_where(~broken, values)
        axes.pcolor(xs, ys, marked, shading="nearest", hatch=HATCH, facecolor="none", linewidth=0)
        return cells
    bands = axes.contourf(xs, ys, values, CONTOUR_LEVELS, cmap=draw.colour_map())
    if broken.any():
        marked = np.ma.masked_array(broken.astype(float), values.mask)
        axes.contourf(xs, ys, marked, [0.5, 1.5], colors="none", hatches=[HATCH])
    return bands
