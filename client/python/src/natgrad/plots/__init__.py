"""Plots of a session, or of the result of `minimize`. They need matplotlib.

Each draws on the axes given, or on a new figure, and returns the axes. Dots are the server's sample
of at most 500 trials, so a plot costs the same for a million trials.
"""

from natgrad.plots.curves import plot_curves
from natgrad.plots.front import plot_front, plot_hypervolume
from natgrad.plots.importance import plot_contour, plot_effects, plot_importance
from natgrad.plots.parallel import plot_parallel
from natgrad.plots.search import plot_limits, plot_parameters, plot_progress, plot_residuals

__all__ = [
    "plot_contour",
    "plot_curves",
    "plot_effects",
    "plot_front",
    "plot_hypervolume",
    "plot_importance",
    "plot_limits",
    "plot_parallel",
    "plot_parameters",
    "plot_progress",
    "plot_residuals",
]
