"""Plots of a search's trials: its progress, its parameters, its limits and its residuals."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from natgrad import _arguments as check
from natgrad._history import History, outputs_of
from natgrad._plots import drawing as draw
from natgrad._plots.sources import (
    DEFAULT_PANELS,
    Source,
    front_of,
    history_of,
    leaders_of,
    names_in,
    remote_of,
    require_among,
    variables_hint,
)
from natgrad._transport.blocking import finish
from natgrad.async_session import AsyncSession
from natgrad.errors import FailedPreconditionError, invalid
from natgrad.findings.front import Front
from natgrad.optimize_result import OptimizeResult
from natgrad.trial import Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_progress(source: Source, *, ax: "Axes | None" = None) -> "Axes":
    """Plots the trials' values, and the best value so far, against the number of evaluations.

    `source` is a session or the result of `minimize`. Returns the Axes, which is `ax` if given.
    """
    history = history_of(source, variables=[])
    [axes] = draw.panels(ax, 1).flat
    counts = [each.results for each in history.improvements]
    values = [each.value for each in history.improvements]
    if history.progress.best_value is not None:
        counts.append(history.progress.completed + history.progress.failed)
        values.append(history.progress.best_value)
        axes.step(counts, values, where="post", label="best so far", **draw.BEST_LINE)
    if history.target is not None:
        axes.axhline(history.target, label="target", **draw.LEVEL_LINE)
        values.append(history.target)
    draw.trials(axes, history, history.numbers, history.objective, also_shown=values)
    draw.label_evaluations(axes, history)
    axes.set_ylabel(draw.literal(history.objective))
    draw.legend([axes])
    result: Axes = axes
    return result


def plot_parameters(
    source: Source,
    parameters: str | Sequence[str] | None = None,
    *,
    metric: str | None = None,
    ax: Any = None,
) -> Any:
    """Plots the objective, or another `metric`, against variables such as "r1" or "x[3]".

    `source` is a session or the result of `minimize`. `parameters` defaults to the first 12
    variables. For one name, `ax` and the return value are one Axes. Otherwise they are an array
    with an Axes for each variable.
    """
    named = names_in("parameters", parameters)
    history = history_of(source, variables=named or [])
    names = named or list(history.variables)[:DEFAULT_PANELS]
    require_among("parameters", names, history.variables, variables_hint(source, history))
    output = history.objective if metric is None else check.text("metric", metric)
    require_among("metric", [output], history.outputs)
    panels = draw.panels(ax, len(names))
    front = front_of(source)
    for axes, name in zip(panels, names, strict=True):
        if name in history.logarithmic:
            axes.set_xscale("log")
        if name in history.options:
            draw.label_options(axes, history.options[name])
        place_of = partial(history.variable_of, name=name)
        _draw_output(axes, history, front, output, history.variables[name], place_of)
        axes.set_xlabel(draw.literal(name))
    draw.legend(panels)
    return panels[0] if isinstance(parameters, str) else panels


def plot_limits(
    source: Source, limits: str | Sequence[str] | None = None, *, ax: Any = None
) -> Any:
    """Plots limited metrics, and constraints such as "constraints[0]", against the evaluations.

    `source` is a session or the result of `minimize`. `limits` defaults to the first 12. For one
    name, `ax` and the return value are one Axes. Otherwise they are an array with an Axes for each.
    """
    named = names_in("limits", limits)
    history = history_of(source, variables=[])
    if not history.limits:
        raise FailedPreconditionError("the session has no limits, and no trial has constraints")
    names = named or list(history.limits)[:DEFAULT_PANELS]
    require_among("limits", names, history.limits)
    panels = draw.panels(ax, len(names))
    front = front_of(source)
    for axes, name in zip(panels, names, strict=True):
        _draw_output(axes, history, front, name, history.numbers, history.number_of)
        draw.label_evaluations(axes, history)
    draw.legend(panels)
    return panels[0] if isinstance(limits, str) else panels


def plot_residuals(
    source: Source, x: ArrayLike | None = None, *, ax: "Axes | None" = None
) -> "Axes":
    """Plots the residuals of a calibration's best trial against `x`, or against their index."""
    best = (
        source.trial
        if isinstance(source, OptimizeResult)
        else finish(AsyncSession(remote_of(source)).best())
    )
    if best is None or best.residuals is None:
        raise FailedPreconditionError("there is no best trial with residuals, as a calibration has")
    residuals = best.residuals
    places = np.arange(len(residuals)) if x is None else np.ravel(x)
    if len(places) != len(residuals):
        raise invalid("x", f"has {len(places)} numbers, but there are {len(residuals)} residuals")
    [axes] = draw.panels(ax, 1).flat
    axes.axhline(0, **draw.LEVEL_LINE)
    axes.plot(places, residuals, **draw.FEASIBLE)
    axes.set_xlabel("index" if x is None else "")
    axes.set_ylabel(f"residual of trial {best.id}")
    result: Axes = axes
    return result


def _draw_output(
    axes: "Axes",
    history: History,
    front: Front | None,
    output: str,
    places: ArrayLike,
    place_of: Callable[[Trial], float | None],
) -> None:
    """Draws one output of the sampled trials and of the front or the best, and its limits."""
    limits = history.limits.get(output, (None, None))
    shown = [limit for limit in limits if limit is not None]
    points = [
        (x, outputs_of(trial, history.objective).get(output, np.nan))
        for trial in leaders_of(history, front)
        if (x := place_of(trial)) is not None
    ]
    if points:
        xs, ys = zip(*points, strict=True)
        axes.plot(
            xs, ys, label="front" if front else "best", **(draw.FRONT if front else draw.BEST)
        )
        shown.extend(ys)
    draw.trials(axes, history, places, output, also_shown=shown)
    draw.forbidden(axes, *limits)
    axes.set_ylabel(draw.literal(output))
