"""Plots of a session, or of the result of `minimize`. They need matplotlib.

Each draws on the axes given, or on a new figure, and returns the axes. Dots are the server's sample
of at most 500 trials, so a plot costs the same for a million trials.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from natgrad import _arguments as check
from natgrad._history import History, outputs_of
from natgrad._plots import drawing as draw
from natgrad._plots.read_history import KEPT_VARIABLES, read_history
from natgrad._transport.blocking import finish
from natgrad._transport.remote_session import RemoteSession
from natgrad.async_session import AsyncSession
from natgrad.errors import FailedPreconditionError, NotFoundError, invalid
from natgrad.optimize_result import OptimizeResult
from natgrad.session import Session

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Source = Session | AsyncSession | OptimizeResult

DEFAULT_PANELS = 12
MOST_PANELS = 60


def plot_progress(source: Source, *, ax: "Axes | None" = None) -> "Axes":
    """Plots the trials' values, and the best value so far, against the number of evaluations.

    `source` is a session or the result of `minimize`. Returns the Axes, which is `ax` if given.
    """
    history = _history_of(source, variables=[])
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
    named = _names("parameters", parameters)
    history = _history_of(source, variables=named or [])
    names = named or list(history.variables)[:DEFAULT_PANELS]
    _require("parameters", names, history.variables, _variables_hint(source, history))
    output = history.objective if metric is None else check.text("metric", metric)
    _require("metric", [output], history.outputs)
    panels = draw.panels(ax, len(names))
    for axes, name in zip(panels, names, strict=True):
        if name in history.logarithmic:
            axes.set_xscale("log")
        if name in history.options:
            draw.label_options(axes, history.options[name])
        best_x = history.variable_of(history.best, name) if history.best else None
        _draw_output(axes, history, history.variables[name], output, best_x)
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
    named = _names("limits", limits)
    history = _history_of(source, variables=[])
    if not history.limits:
        raise FailedPreconditionError("the session has no limits, and no trial has constraints")
    names = named or list(history.limits)[:DEFAULT_PANELS]
    _require("limits", names, history.limits)
    panels = draw.panels(ax, len(names))
    for axes, name in zip(panels, names, strict=True):
        best_x = history.number_of(history.best) if history.best else None
        _draw_output(axes, history, history.numbers, name, best_x)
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
        else finish(AsyncSession(_remote(source)).best())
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
    axes: "Axes", history: History, places: ArrayLike, output: str, best_x: float | None
) -> None:
    """Draws one output of the sampled trials and of the best trial, and that output's limits."""
    limits = history.limits.get(output, (None, None))
    shown = [limit for limit in limits if limit is not None]
    if history.best and best_x is not None:
        best_y = outputs_of(history.best, history.objective).get(output, np.nan)
        axes.plot([best_x], [best_y], label="best", **draw.BEST)
        shown.append(best_y)
    draw.trials(axes, history, places, output, also_shown=shown)
    draw.forbidden(axes, *limits)
    axes.set_ylabel(draw.literal(output))


def _history_of(source: Source, variables: Sequence[str]) -> History:
    if not isinstance(source, OptimizeResult):
        return finish(read_history(_remote(source), variables))
    if source._history is None:
        raise invalid("source", "this result holds no history, so plot its session")
    return source._history


def _remote(source: object) -> RemoteSession:
    if isinstance(source, Session):
        return source._twin._remote
    if isinstance(source, AsyncSession):
        return source._remote.without_event_loop()
    raise check.expected("source", "a session, or the result of minimize", source)


def _names(field: str, given: str | Sequence[str] | None) -> list[str] | None:
    if given is None:
        return None
    names = [given] if isinstance(given, str) else check.listed(field, given)
    if not 1 <= len(names) <= MOST_PANELS:
        raise invalid(field, f"has {len(names)} names; it must have from 1 to {MOST_PANELS}")
    return [check.text(field, name) for name in names]


def _require(field: str, names: list[str], known: dict[str, Any], hint: str = "") -> None:
    for name in names:
        if name not in known:
            some = ", ".join(map(repr, list(known)[:DEFAULT_PANELS]))
            more = ", ..." if len(known) > DEFAULT_PANELS else ""
            raise NotFoundError(f"{field}: there is no {name!r} among {some}{more}{hint}", field)


def _variables_hint(source: Source, history: History) -> str:
    if isinstance(source, OptimizeResult) and history.variable_count > KEPT_VARIABLES:
        return f". A result keeps the first {KEPT_VARIABLES} variables, and a session has all"
    return ""
