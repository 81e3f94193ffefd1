"""The marks, scales and labels that the plots share. matplotlib is imported on demand."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from natgrad._display.text import printable
from natgrad._history import History
from natgrad.errors import invalid

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

Style = dict[str, Any]

# Each kind of trial has its own shape as well as a colour, and all show on white and on black.
DOT: Style = {"linestyle": "none", "markersize": 4}
FEASIBLE: Style = DOT | {"marker": "o", "color": "#3585c5", "markeredgewidth": 0, "alpha": 0.8}
INFEASIBLE: Style = DOT | {
    "marker": "o",
    "color": "#e08a00",
    "markerfacecolor": "none",
    "alpha": 0.8,
}
FAILED: Style = DOT | {"marker": "x", "color": "#d43d51", "clip_on": False}
STOPPED: Style = DOT | {"marker": "|", "color": "#888888", "markersize": 7, "clip_on": False}
BEST: Style = DOT | {"marker": "*", "color": "#009e73", "markersize": 13, "zorder": 4}
FRONT: Style = DOT | {
    "marker": "D",
    "color": "#009e73",
    "markeredgewidth": 0,
    "markersize": 5,
    "zorder": 4,
}
BEST_LINE: Style = {"color": "#009e73", "linewidth": 2, "zorder": 3}
LEVEL_LINE: Style = {"color": "#888888", "linestyle": "--", "linewidth": 1}
# The colours of a metric's values. It leaves out the ends that would vanish on white or on black.
COLOUR_RANGE = (0.15, 0.9)

# The constants below are choices of appearance, and were not tuned.
PANELS_IN_A_ROW = 3
PANEL_INCHES = (3.4, 2.6)
MOST_OPTION_LABELS = 20
LONGEST_LABEL = 40
# Positive numbers get a logarithmic axis if the usual ones are this many times the smallest.
LOGARITHMIC_RATIO = 100
# Curves get one sooner, since they start high and differ at their low ends.
LINES_LOGARITHMIC_RATIO = 10
# The ends of a vertical axis with matplotlib's usual margins, as shares of its height without them.
MARGINS = ((0, -0.05), (0, 1.05))
# On an axis that also shows 0, the logarithmic part spans at most this ratio.
WIDEST_RATIO = 1e100
# A number is off scale, as a penalty often is, if it lies further outside the usual range (the 10th
# to the 90th percentile) than this many times the width of that range.
OUTLIER_SPAN = 10


def panels(given: Any, count: int, inches: tuple[float, float] | None = None) -> NDArray[Any]:
    """A flat array of `count` axes: those given, or those of a new figure of these `inches`."""
    try:
        from matplotlib.axes import Axes
    except ImportError as error:
        raise ImportError("natgrad's plots need matplotlib: pip install matplotlib") from error
    if given is not None:
        axes = np.ravel(np.array(given, dtype=object))
        if len(axes) < count or not all(isinstance(each, Axes) for each in axes):
            raise invalid("ax", f"must be {count} of matplotlib's Axes, one for each panel")
        return axes[:count]

    from matplotlib import pyplot

    columns = 2 if count == 4 else min(count, PANELS_IN_A_ROW)
    rows = math.ceil(count / columns)
    size = (columns * PANEL_INCHES[0], rows * PANEL_INCHES[1] + 0.4) if count > 1 else None
    figure = pyplot.figure(figsize=inches or size, layout="constrained")
    return np.array([figure.add_subplot(rows, columns, i + 1) for i in range(count)])


def trials(
    axes: "Axes", history: History, places: ArrayLike, output: str, also_shown: Sequence[float]
) -> None:
    """Draws one output of the sampled trials, on a scale that also includes `also_shown`."""
    xs = np.asarray(places)
    ys = history.outputs.get(output, np.full(len(xs), np.nan))
    ys = np.where((history.feasible | history.infeasible) & np.isfinite(ys), ys, np.nan)
    needed = np.array([number for number in also_shown if math.isfinite(number)])
    low, high = _choose_scale(axes, ys[np.isfinite(ys)], needed)
    # A trial that is off scale or has no value is drawn on the frame, which runs from 0 up to 1.
    on_frame = axes.get_xaxis_transform()
    for label, kind, style in (
        ("infeasible", history.infeasible, INFEASIBLE),
        ("feasible", history.feasible, FEASIBLE),
    ):
        if (inside := kind & (ys >= low) & (ys <= high)).any():
            axes.plot(xs[inside], ys[inside], label=label, **style)
        for outside, edge, marker in ((kind & (ys > high), 1, "^"), (kind & (ys < low), 0, "v")):
            if outside.any():
                arrows: Style = style | {"marker": marker, "markersize": 5, "clip_on": False}
                edges = np.full(outside.sum(), edge)
                name = f"{label}, off scale"
                axes.plot(xs[outside], edges, transform=on_frame, label=name, **arrows)
    worst_edge = 0 if history.maximizes and output == history.objective else 1
    for label, valueless, style in (
        ("stopped early", history.stopped, STOPPED),
        ("failed", history.failed, FAILED),
    ):
        if valueless is not None and valueless.any():
            edges = np.full(valueless.sum(), worst_edge)
            axes.plot(xs[valueless], edges, transform=on_frame, label=label, **style)


def fit_scale(axes: "Axes", values: NDArray[np.float64]) -> None:
    """Sets the vertical scale of lines, and lets those that diverge run out of the frame."""
    low, high = _choose_scale(axes, values, np.empty(0))
    if 0 < LINES_LOGARITHMIC_RATIO * low < high:
        axes.set_yscale("log")
    if values.size and low < high and (low, high) != (values.min(), values.max()):
        axes.set_ylim(low, high)
        bottom, top = axes.transData.inverted().transform(axes.transAxes.transform(MARGINS))[:, 1]
        axes.set_ylim(bottom, top)


def _choose_scale(
    axes: "Axes", values: NDArray[np.float64], needed: NDArray[np.float64]
) -> tuple[float, float]:
    """Sets the vertical scale, and returns the least and the greatest number that it shows."""
    everything = np.concatenate([values, needed])
    if not everything.size:
        return -math.inf, math.inf
    # A repeated penalty counts once, so that it stays an outlier however often it comes.
    distinct = np.unique(everything)
    usual_low = np.quantile(distinct, 0.1, method="higher")
    usual_high = np.quantile(distinct, 0.9, method="lower")
    low, high = distinct[0], distinct[-1]
    if low > 0 and usual_high > LOGARITHMIC_RATIO * low:
        axes.set_yscale("log")
    elif low == 0 and high > 0 and usual_high > LOGARITHMIC_RATIO * distinct[1]:
        # A search often ends at exactly 0, which a logarithm cannot show.
        least = max(distinct[1], high / WIDEST_RATIO)
        room_for_zero = max(1, math.log10(high / least) / 8)  # In decades, so no labels overlap.
        axes.set_yscale("symlog", linthresh=least, linscale=room_for_zero)
    elif len(distinct) >= 10:
        reach = OUTLIER_SPAN * (usual_high - usual_low)
        usual = distinct[(distinct >= usual_low - reach) & (distinct <= usual_high + reach)]
        shown = np.concatenate([usual, needed])
        low, high = shown.min(), shown.max()
    return low, high


def forbidden(axes: "Axes", lower: float | None, upper: float | None) -> None:
    """Draws the limits, and shades what lies beyond them."""
    limits = [limit for limit in (lower, upper) if limit is not None]
    if not limits:
        return
    for limit in limits:
        axes.axhline(limit, label="limit", **LEVEL_LINE)
    axes.autoscale_view()
    bottom, top = axes.get_ylim()
    for start, edge in ((lower, bottom), (upper, top)):
        if start is not None:
            axes.axhspan(start, edge, color=FAILED["color"], alpha=0.1, linewidth=0, zorder=0)
    axes.set_ylim(bottom, top)


def colour_map() -> "Colormap":
    from matplotlib import colormaps, colors

    return colors.ListedColormap(colormaps["viridis"](np.linspace(*COLOUR_RANGE, 256)))


def label_evaluations(axes: "Axes", history: History) -> None:
    stride = history.stride
    axes.set_xlabel("evaluations" + (f" (dots: 1 in {stride:,})" if stride > 1 else ""))
    axes.locator_params(axis="x", integer=True, nbins=5)


def label_options(axes: "Axes", options: list[object], vertical: bool = False) -> None:
    places = range(0, len(options), math.ceil(len(options) / MOST_OPTION_LABELS))
    labels = [literal(str(options[place])) for place in places]
    if vertical:
        axes.set_yticks(places, labels)
    else:
        axes.set_xticks(places, labels, rotation=90 if sum(map(len, labels)) > 30 else 0)
    axes.set_xlim(-0.5, len(options) - 0.5)


def legend(all_axes: Iterable["Axes"], above: bool = False) -> None:
    """One legend for all panels: above them if they fill their figure, or else in the first.

    `above` is for a lone panel that has no free corner.
    """
    all_axes = list(all_axes)
    handles = {
        label: handle
        for axes in all_axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure = all_axes[0].figure
    if not handles:
        return
    entries = list(handles.values()), list(handles)
    # Only a constrained layout makes room for a legend outside the axes.
    if len(figure.axes) == len(all_axes) > 1 and figure.get_constrained_layout():
        figure.legend(*entries, loc="outside upper center", ncols=5, frameon=False)
    elif above:
        place: Style = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "frameon": False}
        all_axes[0].legend(*entries, ncols=4, fontsize="small", **place)
    else:
        all_axes[0].legend(*entries, fontsize="small")


def literal(text: str) -> str:
    """Escapes a user's text, since matplotlib reads text between dollar signs as a formula."""
    return printable(text, LONGEST_LABEL).replace("$", r"\$")
