"""Fits to NIST's Statistical Reference Datasets for nonlinear regression, read from a folder."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from small_budget.problem import Array, Kind, Problem, Real, fitted


def _saturation(b: Array, x: Array) -> Array:
    return np.asarray(b[0] * -np.expm1(-b[1] * x))


def _two_peaks(b: Array, x: Array) -> Array:
    peaks = sum(b[i] * np.exp(-(((x - b[i + 1]) / b[i + 2]) ** 2)) for i in (2, 5))
    return np.asarray(b[0] * np.exp(-b[1] * x) + peaks)


def _three_decays(b: Array, x: Array) -> Array:
    return np.asarray(np.exp(-np.outer(x, b[1::2])) @ b[::2])


def _rational(b: Array, x: Array) -> Array:
    above, below = np.split(b, [len(b) // 2 + 1])
    return np.asarray(np.polyval(above[::-1], x) / np.polyval([*below[::-1], 1], x))


# In NIST's notation: parameters b, and predictor x. ENSO is absent because one of its certified
# values has another sign than both of its starts, and so lies outside the bounds of `problem`.
MODELS: dict[str, Callable[[Array, Array], Array]] = {
    "Bennett5": lambda b, x: b[0] * (b[1] + x) ** (-1 / b[2]),
    "BoxBOD": _saturation,
    "Chwirut1": lambda b, x: np.exp(-b[0] * x) / (b[1] + b[2] * x),
    "DanWood": lambda b, x: b[0] * x ** b[1],
    "Gauss1": _two_peaks,
    "Gauss3": _two_peaks,
    "Hahn1": _rational,
    "Kirby2": _rational,
    "Lanczos1": _three_decays,
    "Lanczos2": _three_decays,
    "Lanczos3": _three_decays,
    "MGH09": lambda b, x: b[0] * (x**2 + x * b[1]) / (x**2 + x * b[2] + b[3]),
    "MGH10": lambda b, x: b[0] * np.exp(b[1] / (x + b[2])),
    "MGH17": lambda b, x: b[0] + b[1] * np.exp(-x * b[3]) + b[2] * np.exp(-x * b[4]),
    "Misra1a": _saturation,
    "Misra1b": lambda b, x: b[0] * (1 - (1 + b[1] * x / 2) ** -2),
    "Misra1d": lambda b, x: b[0] * b[1] * x / (1 + b[1] * x),
    "Nelson": lambda b, x: b[0] - b[1] * x[0] * np.exp(-b[2] * x[1]),
    "Rat42": lambda b, x: b[0] / (1 + np.exp(b[1] - b[2] * x)),
    "Roszman1": lambda b, x: b[0] - b[1] * x - np.arctan(b[2] / (x - b[3])) / np.pi,
}


@dataclass(frozen=True)
class Dataset:
    name: str
    starts: Array  # A row for each parameter, with NIST's two starting values.
    certified: Array
    standard_errors: Array
    least_squares: float
    predictors: Array
    responses: Array

    def residuals(self, parameters: Array) -> Array:
        return MODELS[self.name](parameters, self.predictors) - self.responses

    def problem(self) -> Problem:
        """The variables are the parameters' magnitudes, since both starts have the same sign. Each
        is log-scaled, from a tenth of the smaller start to ten times the larger."""
        signs = np.sign(self.starts[:, 0])
        magnitudes = self.starts * signs[:, None]
        lower, upper = magnitudes.min(axis=1) / 10, magnitudes.max(axis=1) * 10
        if not np.all((lower < signs * self.certified) & (signs * self.certified < upper)):
            raise ValueError(f"{self.name}: a certified value lies outside the bounds")
        return Problem(
            self.name,
            Kind.CALIBRATION,
            [Real(float(low), float(high), True) for low, high in zip(lower, upper, strict=True)],
            lambda point: fitted(self.residuals(signs * point)),
            published=self.least_squares,
        )


def read(folder: Path, name: str) -> Dataset:
    """Reads `folder`/`name`.dat, for a name in MODELS."""
    text = (folder / f"{name}.dat").read_text()
    parameters = np.loadtxt(re.findall(r"^ *b\d+ *=(.*)", text, re.MULTILINE))
    (least_squares,) = re.findall(r"Residual Sum of Squares: *(\S+)", text)
    table = np.loadtxt(text.rpartition("Data:")[2].splitlines()[1:])
    return Dataset(
        name,
        starts=parameters[:, :2],
        certified=parameters[:, 2],
        standard_errors=parameters[:, 3],
        least_squares=float(least_squares),
        predictors=table[:, 1:].T.squeeze(),
        responses=np.log(table[:, 0]) if name == "Nelson" else table[:, 0],
    )
