"""Parallel coordinates: each trial is a line through its variables and its outputs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from natgrad._history import History, outputs_of
from natgrad._plots import drawing as draw
from natgrad._plots.sources import (
    Source,
    front_of,
    history_of,
    leaders_of,
    names_in,
    require_among,
    variables_hint,
)
from natgrad.trial import Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Array = NDArray[np.float64]

# The constants below are choices of appearance, and were not tuned.
DEFAULT_VARIABLES = 8
INCHES_PER_COLUMN = 1.05
LEAST_INCHES = (6.4, 4.4)
MOST_OPTION_TICKS = 10
# Longer names of columns are slanted, so that they do not overlap.
LONGEST_UPRIGHT_NAME = 11


def plot_parallel(
    source: Source,
    parameters: str | Sequence[str] | None = None,
    *,
    metrics: str | Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Plots each trial as a line through its variables and metrics, with the front or best on top.

    `parameters` defaults to the first 8 variables, and `metrics` to the objectives. The front's
    lines are coloured by the first of the metrics. Returns the Axes.
    """
    named = names_in("parameters", parameters)
    history = history_of(source, variables=named or [])
    front = front_of(source)
    variables = named or list(history.variables)[:DEFAULT_VARIABLES]
    require_among("parameters", variables, history.variables, variables_hint(source, history))
    objectives = [history.objective] if front is None else list(front.objectives)
    outputs = names_in("metrics", metrics) or objectives
    require_among("metrics", outputs, dict.fromkeys([*objectives, *history.outputs]))
    names = variables + outputs
    width = max(LEAST_INCHES[0], INCHES_PER_COLUMN * len(names))
    [axes] = draw.panels(ax, 1, inches=(width, LEAST_INCHES[1])).flat

    leaders = leaders_of(history, front)
    others = ~np.isin(history.ids, [trial.id for trial in leaders])
    others &= history.feasible | history.infeasible
    table = _table(history, others, leaders, variables, outputs)
    for place, name in enumerate(names):
        if place >= len(variables):
            table[:, place] = _draw_number_axis(axes, place, table[:, place], None)
        elif name in history.options:
            table[:, place] = _draw_option_axis(axes, place, table[:, place], history.options[name])
        else:
            is_log = name in history.logarithmic
            table[:, place] = _draw_number_axis(axes, place, table[:, place], is_log)

    behind, ahead = np.split(table, [others.sum()])
    faint = {"alpha": 0.3, "linewidth": 0.7}
    infeasible = faint | {"color": draw.INFEASIBLE["color"], "linestyle": "--"}
    _draw_lines(axes, behind[history.infeasible[others]], "infeasible", infeasible)
    feasible = faint | {"color": draw.LEVEL_LINE["color"]}
    _draw_lines(axes, behind[history.feasible[others]], "feasible", feasible)
    if front:
        ranks = np.argsort(np.argsort(ahead[:, len(variables)]))
        colours = draw.colour_map()(_shares(ranks.astype(np.float64)))
        _draw_lines(axes, ahead, "front", {"color": colours, "linewidth": 1.2, "zorder": 3})
    else:
        _draw_lines(axes, ahead, "best", draw.BEST_LINE)
    _label_columns(axes, names)
    draw.legend([axes], above=True)
    result: Axes = axes
    return result


def _table(
    history: History,
    rows: NDArray[np.bool_],
    leaders: list[Trial],
    variables: list[str],
    outputs: list[str],
) -> Array:
    """A row for each chosen trial of the sample, then one for each leader. NaN is no value."""
    absent = np.full(len(history.ids), np.nan)
    columns = [history.variables[name] for name in variables]
    columns += [history.outputs.get(name, absent) for name in outputs]
    further = [
        [history.variable_of(trial, name) for name in variables]
        + list(map(outputs_of(trial, history.objective).get, outputs))
        for trial in leaders
    ]
    leading = np.array(further, dtype=np.float64).reshape(len(leaders), len(columns))
    table = np.concatenate([np.column_stack(columns)[rows], leading])
    return np.where(np.isfinite(table), table, np.nan)


def _shares(values: Array) -> Array:
    """The values' places from 0 at the least to 1 at the greatest."""
    known = values[np.isfinite(values)]
    if not known.size or known.min() == known.max():
        return np.where(np.isfinite(values), 0.5, np.nan)
    shares: Array = (values - known.min()) / (known.max() - known.min())
    return shares


def _draw_number_axis(axes: "Axes", place: int, values: Array, is_log: bool | None) -> Array:
    """Returns the values' heights. For an output, `is_log` is None and the values decide."""
    known = np.unique(values[np.isfinite(values)])
    if not known.size:
        return values
    if is_log is None:
        is_log = known[-1] > draw.LOGARITHMIC_RATIO * known[0]
    is_log = is_log and known[0] > 0
    space = np.geomspace if is_log else np.linspace
    ticks = space(known[0], known[-1], min(len(known), 3))
    _draw_ticks(axes, place, _distinct_texts(ticks))
    return _shares(np.log(values) if is_log else values)


def _distinct_texts(numbers: Array) -> list[str]:
    """The numbers with three digits, or with as many more as it takes to tell them apart."""
    for digits in range(3, 17):
        texts = [f"{number:.{digits}g}" for number in numbers]
        if len(set(texts)) == len(texts):
            break
    return texts


def _draw_option_axis(axes: "Axes", place: int, indices: Array, options: list[object]) -> Array:
    """Returns the heights of the options with these indices."""
    shown = options if len(options) <= MOST_OPTION_TICKS else [options[0], options[-1]]
    _draw_ticks(axes, place, [draw.literal(str(option)) for option in shown])
    return indices / (len(options) - 1) if len(options) > 1 else indices + 0.5


def _draw_ticks(axes: "Axes", place: int, labels: list[str]) -> None:
    """Draws a column's line, with the labels evenly spaced from its bottom to its top."""
    axes.vlines(place, 0, 1, color=draw.LEVEL_LINE["color"], linewidth=1, zorder=4)
    heights = np.linspace(0, 1, len(labels)) if len(labels) > 1 else [0.5]
    backing = {"facecolor": axes.get_facecolor(), "alpha": 0.8, "linewidth": 0, "pad": 1}
    for height, label in zip(heights, labels, strict=True):
        axes.annotate(
            label,
            (place, height),
            xytext=(4, 0),
            textcoords="offset points",
            va="center",
            fontsize="small",
            bbox=backing,
            zorder=5,
        )


def _draw_lines(axes: "Axes", heights: Array, label: str, style: draw.Style) -> None:
    from matplotlib.collections import LineCollection

    if len(heights):
        lines = [np.column_stack([np.arange(len(row)), row]) for row in heights]
        axes.add_collection(LineCollection(lines, label=label, **style))


def _label_columns(axes: "Axes", names: list[str]) -> None:
    labels = list(map(draw.literal, names))
    is_long = max(map(len, labels)) > LONGEST_UPRIGHT_NAME
    slant: draw.Style = {"rotation": 30, "ha": "right"} if is_long else {}
    axes.set_xticks(range(len(names)), labels, **slant)
    axes.set(xlim=(-0.1, len(names) - 0.4), ylim=(-0.04, 1.04), yticks=[])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
