"""The plot of the measurements that trials have reported in mid-run."""

from typing import TYPE_CHECKING

import numpy as np

from natgrad._plots import drawing as draw
from natgrad._plots.read_history import read_curves
from natgrad._plots.sources import Source, history_of, remote_of
from natgrad._transport.blocking import finish
from natgrad.errors import FailedPreconditionError
from natgrad.findings.curves import Curves, TrialCurve
from natgrad.optimize_result import OptimizeResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The kinds of curve, in the order of the legend. These are choices of appearance.
STYLES: dict[str, draw.Style] = {
    "best": draw.BEST_LINE | {"zorder": 4},
    "ran to the end": {"color": draw.FEASIBLE["color"], "linewidth": 1, "alpha": 0.7},
    "infeasible": {"color": draw.INFEASIBLE["color"], "linewidth": 1, "linestyle": "--"},
    "stopped early": draw.STOPPED | {"linestyle": "-", "linewidth": 0.8, "clip_on": True},
    "running": {"color": "#9467bd", "linewidth": 1.2, "marker": ">", "markersize": 4, "zorder": 3},
    "failed": draw.FAILED | {"linestyle": ":", "linewidth": 0.8, "clip_on": True},
}


def plot_curves(source: Source | Curves, *, ax: "Axes | None" = None) -> "Axes":
    """Plots the trials' measurements against their steps, and marks where trials were stopped.

    `source` is a session, the result of `minimize`, or what `Session.curves` returned. Returns the
    Axes, which is `ax` if given.
    """
    curves = _curves_of(source)
    if curves is None or not any(len(curve.steps) for curve in curves):
        raise FailedPreconditionError("no trial has measurements, which `should_stop` reports")
    [axes] = draw.panels(ax, 1).flat
    kinds = [(_kind_of(curve, curves.progress.best_trial_id), curve) for curve in curves]
    for kind, style in STYLES.items():
        chosen = [curve for each, curve in kinds if each == kind and len(curve.steps)]
        for index, curve in enumerate(chosen):
            values = np.where(np.isfinite(curve.values), curve.values, np.nan)
            end = np.flatnonzero(np.isfinite(values))[-1:].tolist()
            marks: draw.Style = {"marker": ".", "markevery": end, "label": None if index else kind}
            axes.plot(curve.steps, values, **(marks | style))
    everything = np.concatenate([curve.values for curve in curves])
    draw.fit_scale(axes, everything[np.isfinite(everything)])
    axes.set_xlabel("step")
    axes.set_ylabel(draw.literal(curves.objective))
    draw.legend([axes])
    result: Axes = axes
    return result


def _curves_of(source: Source | Curves) -> Curves | None:
    if isinstance(source, Curves):
        return source
    if isinstance(source, OptimizeResult):
        return history_of(source, variables=[]).curves
    return finish(read_curves(remote_of(source)))


def _kind_of(curve: TrialCurve, best_id: int | None) -> str | None:
    """None for a curve that is not drawn, as that of a retracted trial."""
    if curve.state == "completed":
        if curve.stopped_early:
            return "stopped early"
        if curve.trial_id == best_id:
            return "best"
        return "ran to the end" if curve.feasible else "infeasible"
    return {"running": "running", "failed": "failed", "abandoned": "failed"}.get(curve.state)
