"""A calibration whose exact answer SciPy gives: the size, rate and offset of a decay."""

import natgrad as ng
import numpy as np
from scipy.optimize import least_squares

SPACE = {"size": ng.Real(0, 10), "rate": ng.Real(0.01, 100, log=True), "offset": ng.Real(-5, 5)}


class Decay:
    def __init__(self, count=40, digits=17):
        self.times = np.linspace(0, 4, count)
        noise = 0.02 * np.random.default_rng(1).standard_normal(count)
        self.measured = 3 * np.exp(-1.5 * self.times) + 1 + noise
        fit = least_squares(lambda x: self.simulate(*x) - self.measured, [3, 1.5, 1], jac="3-point")
        covariance = np.linalg.inv(fit.jac.T @ fit.jac) * 2 * fit.cost / (count - 3)
        errors = np.sqrt(np.diag(covariance))
        self.best = dict(zip(SPACE, fit.x, strict=True))
        self.errors = dict(zip(SPACE, errors, strict=True))
        self.correlations = covariance / np.outer(errors, errors)
        self._digits = digits

    def simulate(self, size, rate, offset):
        return size * np.exp(-rate * self.times) + offset

    def residuals(self, point):
        simulated = self.simulate(point["size"], point["rate"], point["offset"])
        if self._digits < 17:
            simulated = np.array([float(f"{x:.{self._digits}g}") for x in simulated])
        return simulated - self.measured


def cloud(center, count=30):
    """The center and points around it, at relative distances from 1e-7 to 0.1."""
    random = np.random.default_rng(2)
    return [center] + [
        {name: x * np.exp(spread * random.standard_normal()) for name, x in center.items()}
        for spread in np.geomspace(1e-7, 0.1, count)
    ]


def import_fits(session, residuals_of, points):
    session.import_trials([ng.Result(point, residuals=residuals_of(point)) for point in points])
