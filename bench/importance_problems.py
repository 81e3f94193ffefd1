"""Functions whose Sobol indices a large quasi-Monte Carlo sample gives to three digits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import natgrad as ng
import numpy as np
from numpy.typing import NDArray
from scipy.stats import qmc

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Range:
    lower: float
    upper: float
    kind: str = "real"  # Or "log", "integer" or "choice". A choice's options are whole numbers.

    def parameter(self) -> ng.Real | ng.Integer | ng.Choice:
        if self.kind == "choice":
            return ng.Choice(list(range(int(self.lower), int(self.upper) + 1)))
        if self.kind == "integer":
            return ng.Integer(int(self.lower), int(self.upper))
        return ng.Real(self.lower, self.upper, log=self.kind == "log")

    def at(self, unit: Array) -> Array:
        if self.kind == "log":
            return self.lower * np.power(self.upper / self.lower, unit)
        if self.kind == "real":
            return self.lower + (self.upper - self.lower) * unit
        return self.lower + np.floor((self.upper - self.lower + 1) * unit)


@dataclass(frozen=True)
class Problem:
    function: Callable[[Array], Array]  # Takes a row for each variable.
    ranges: Sequence[Range]
    held_out: bool = False

    @property
    def names(self) -> list[str]:
        return [f"x{i}" for i in range(len(self.ranges))]

    def total_effects(self, ranges: Sequence[Range]) -> Array:
        """By the estimator of Jansen (1999)."""
        size = len(ranges)
        units = qmc.Sobol(2 * size, seed=0).random_base2(15).T
        first = np.array([each.at(units[i]) for i, each in enumerate(ranges)])
        values = self.function(first)
        totals = np.zeros(size)
        for i, each in enumerate(ranges):
            moved = first.copy()
            moved[i] = each.at(units[size + i])
            totals[i] = np.mean((self.function(moved) - values) ** 2) / (2 * np.var(values))
        return totals


def box(*bounds: tuple[float, float]) -> list[Range]:
    return [Range(*each) for each in bounds]


def ishigami(x: Array) -> Array:
    return np.asarray(np.sin(x[0]) * (1 + 0.1 * x[2] ** 4) + 7 * np.sin(x[1]) ** 2)


def sobol_g(*weights: float) -> Callable[[Array], Array]:
    return lambda x: np.prod([(abs(4 * x[i] - 2) + a) / (1 + a) for i, a in enumerate(weights)], 0)


def borehole(x: Array) -> Array:
    well, reach, upper_flow, upper_head, lower_flow, lower_head, length, conductivity = x
    logarithm = np.log(reach / well)
    drag = 2 * length * upper_flow / (logarithm * well**2 * conductivity) + upper_flow / lower_flow
    return np.asarray(2 * np.pi * upper_flow * (upper_head - lower_head) / (logarithm * (1 + drag)))


def otl_circuit(x: Array) -> Array:
    base1, base2, feedback, collector1, collector2, gain = x
    load = gain * (collector2 + 9)
    driven = (12 * base2 / (base1 + base2) + 0.74) * load
    return np.asarray((driven + feedback * (11.35 + 0.74 * load / collector1)) / (load + feedback))


def piston(x: Array) -> Array:
    mass, area, start, spring, pressure, ambient, filling = x
    force = pressure * area + 19.62 * mass - spring * start / area
    gas = pressure * start * ambient / filling
    volume = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * gas) - force)
    return np.asarray(2 * np.pi * np.sqrt(mass / (spring + area**2 * gas / volume**2)))


def wing_weight(x: Array) -> Array:
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = x
    cosine = np.cos(np.radians(sweep))
    shape = (aspect / cosine**2) ** 0.6 * taper**0.04 * (100 * thickness / cosine) ** -0.3
    loading = fuel**0.0035 * pressure**0.006 * (load * gross) ** 0.49
    return np.asarray(0.036 * area**0.758 * shape * loading + area * paint)


def linear(x: Array) -> Array:
    return np.asarray(np.array([8, -5, 4, 3, -2, 1, 1, 0.5, 0, 0]) @ x)


def quadratic(x: Array) -> Array:
    bowl = 4 * (x[0] - 0.3) ** 2 + 2 * (x[1] + 0.2) ** 2 + x[2] ** 2 + 0.5 * x[3] ** 2
    return np.asarray(bowl + 3 * x[0] * x[1] + x[2] * x[3] + 0.3 * x[4])


def with_choice(x: Array) -> Array:
    option = x[0].astype(int)
    offset, center = np.array([0, 0.6, 0.3])[option], np.array([0.2, 0.5, 0.8])[option]
    return np.asarray(offset + 3 * (x[1] - center) ** 2 + np.sin(3 * x[2]) + 0.3 * x[3])


def friedman(x: Array) -> Array:
    bent = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2
    return np.asarray(bent + 10 * x[3] + 5 * x[4])


def rosenbrock(x: Array) -> Array:
    return np.asarray(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2, axis=0))


def heavy_tail(x: Array) -> Array:
    return np.asarray(np.exp(4 * x[0] + 2 * x[1] + 4 * (x[2] - 0.4) ** 2 + 0.5 * x[3]))


def ackley(x: Array) -> Array:
    z = (x.T * np.array([1, 0.7, 0.4, 0.2]) - 0.5).T
    funnel = -20 * np.exp(-0.2 * np.sqrt(np.mean(z**2, axis=0)))
    return np.asarray(funnel - np.exp(np.mean(np.cos(2 * np.pi * z), axis=0)))


def branin(x: Array) -> Array:
    valley = x[1] - 5.1 * x[0] ** 2 / (4 * np.pi**2) + 5 * x[0] / np.pi - 6
    return np.asarray(valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10)


def robot_arm(x: Array) -> Array:
    return np.asarray(np.abs(np.sum(x[4:] * np.exp(1j * np.cumsum(x[:4], axis=0)), axis=0)))


def curved(x: Array) -> Array:
    """Of Dette and Pepelyshev (2010)."""
    valley = 4 * (x[0] - 2 + 8 * x[1] - 8 * x[1] ** 2) ** 2 + (3 - 4 * x[1]) ** 2
    return np.asarray(valley + 16 * np.sqrt(x[2] + 1) * (2 * x[2] - 1) ** 2)


def filter_loss(x: Array) -> Array:
    """The loss of an RC ladder at 1 kHz in decibels, off its target of 20."""
    resistance, capacitance, stages, kind = x[:4]
    turn = 2e3 * np.pi * resistance * capacitance * np.array([1, 0.5, 2])[kind.astype(int)]
    return np.asarray(np.abs(10 * stages * np.log10(1 + turn**2) - 20))


UNIT = (0, 1)
# fmt: off
PROBLEMS = {
    "ishigami": Problem(ishigami, box(*[(-np.pi, np.pi)] * 3)),
    "sobol-g-8": Problem(sobol_g(0, 1, 4.5, 9, 99, 99, 99, 99), box(*[UNIT] * 8)),
    "borehole": Problem(borehole, box(
        (0.05, 0.15), (100, 5e4), (63070, 115600), (990, 1110), (63.1, 116), (700, 820),
        (1120, 1680), (9855, 12045))),
    "otl-circuit": Problem(otl_circuit, box(
        (50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300))),
    "linear": Problem(linear, box(*[UNIT] * 10)),
    "quadratic": Problem(quadratic, box(*[(-1, 1)] * 6)),
    "choice": Problem(with_choice, [Range(0, 2, "choice"), *box(*[UNIT] * 4)]),
    "friedman": Problem(friedman, box(*[UNIT] * 10)),
    "rosenbrock": Problem(rosenbrock, box(*[(-2, 2)] * 5)),
    "heavy-tail": Problem(heavy_tail, box(*[UNIT] * 5)),
    "ackley": Problem(ackley, box(*[(-10, 10)] * 4)),
    "branin": Problem(branin, box((-5, 10), (0, 15), UNIT, UNIT)),
    "piston": Problem(piston, box(
        (30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000), (9e4, 11e4), (290, 296), (340, 360)),
        held_out=True),
    "wing-weight": Problem(wing_weight, box(
        (150, 200), (220, 300), (6, 10), (-10, 10), (16, 45), (0.5, 1), (0.08, 0.18), (2.5, 6),
        (1700, 2500), (0.025, 0.08)), held_out=True),
    "sobol-g-6": Problem(sobol_g(0, 0.5, 3, 9, 99, 99), box(*[UNIT] * 6), held_out=True),
    "robot-arm": Problem(robot_arm, box(*[(0, 2 * np.pi)] * 4, *[UNIT] * 4), held_out=True),
    "curved": Problem(curved, box(*[UNIT] * 4), held_out=True),
    "filter": Problem(filter_loss, [
        Range(1e2, 1e4, "log"), Range(1e-8, 3e-7, "log"), Range(1, 4, "integer"),
        Range(0, 2, "choice"), Range(0, 1)], held_out=True),
}
# fmt: on
