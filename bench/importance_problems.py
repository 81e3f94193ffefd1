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
    bore, reach, upper_flow, upper_head, lower_flow, lower_head, length, conductivity = x
    logarithm = np.log(reach / bore)
    drag = 2 * length * upper_flow / (logarithm * bore**2 * conductivity) + upper_flow / lower_flow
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


def shifted_g(weights: Sequence[float], kinks: Sequence[float]) -> Callable[[Array], Array]:
    """Sobol's g function with its kinks off the center."""
    pairs = list(enumerate(zip(weights, kinks, strict=True)))
    return lambda x: np.prod(
        [(abs(x[i] - at) / (at * at - at + 0.5) + a) / (1 + a) for i, (a, at) in pairs], 0
    )


def distances(x: Array) -> Array:
    aligned = 3 * abs(x[0] - 0.3) + 2 * abs(x[1] - 0.64) + abs(x[2] - 0.2)
    return np.asarray(aligned + 2 * abs(x[3] - 0.5 * x[0] - 0.3))


def worst_case(x: Array) -> Array:
    return np.asarray(np.max([2 * x[0] + x[1], 2 - 2 * x[0] + x[2] ** 2, 1.5 * x[3] + 1 - x[1]], 0))


def dixon_price(x: Array) -> Array:
    return np.asarray((x[0] - 1) ** 2 + np.arange(2, len(x) + 1) @ (2 * x[1:] ** 2 - x[:-1]) ** 2)


def styblinski(x: Array) -> Array:
    return np.asarray(1 / np.arange(1, len(x) + 1) @ (x**4 - 16 * x**2 + 5 * x))


def resonance(x: Array) -> Array:
    return np.asarray(-x[2] / np.hypot(1 - x[0] * x[1], x[3] * x[0]))


def ratio(x: Array) -> Array:
    return np.asarray((x[0] * x[1] / x[2] - 1.3) ** 2 + 0.5 * x[3] * x[0] + np.exp(-3 * x[4]))


def well(x: Array) -> Array:
    bowl = 6 * (x[0] - 0.4) ** 2 + 3 * (x[1] - 0.7) ** 2 + 2 * (x[2] - x[0]) ** 2
    return np.asarray(-np.exp(-bowl - 0.5 * x[3]))


def penalties(x: Array) -> Array:
    excess = 10 * np.maximum(0, 1 / (x[0] * x[3] + 0.3) - 1.5) + 3 * np.maximum(0, 0.6 - x[1])
    return np.asarray(x[0] + x[1] * x[2] + excess)


def log_bowl(x: Array) -> Array:
    bowl = 4 * (x[0] - 0.3) ** 2 + 2 * (x[1] - 0.6) ** 2 + (x[2] - x[3]) ** 2
    return np.asarray(np.log(0.01 + bowl))


def waves(x: Array) -> Array:
    return np.asarray(np.sin(4 * x[0] + 2 * x[1]) * (1 + x[2]) + x[3] * np.cos(5 * x[4]))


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


def cantilever(x: Array) -> Array:
    """The deflection of its tip under two loads."""
    width, height, length, modulus, across, down = x
    bending = np.hypot(down / height**2, across / width**2)
    return np.asarray(4 * length**3 / (modulus * width * height) * bending)


def oscillator(x: Array) -> Array:
    """The margin of an undamped spring against yielding under a rectangular pulse."""
    mass, first, second, reach, force, duration = x
    swing = 2 * force / (first + second) * np.sin(np.sqrt((first + second) / mass) * duration / 2)
    return np.asarray(3 * reach - np.abs(swing))


def hartmann(x: Array) -> Array:
    widths = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
    centers = [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    steps = x[:3] - 1e-4 * np.array(centers)[:, :, None]
    return np.asarray(-np.array([1, 1.2, 3, 3.2]) @ np.exp(-(widths[:, :, None] * steps**2).sum(1)))


def gear_train(x: Array) -> Array:
    """The square of its ratio's distance from a target."""
    return np.asarray((1 / 6.931 - x[0] * x[1] / (x[2] * x[3])) ** 2)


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
    "shifted-g-6": Problem(shifted_g(
        (0, 0.7, 2, 6, 50, 50), (0.37, 0.62, 0.44, 0.7, 0.3, 0.55)), box(*[UNIT] * 6)),
    "shifted-g-5": Problem(shifted_g(
        (0.4, 1, 1, 5, 20), (0.31, 0.58, 0.73, 0.4, 0.6)), box(*[UNIT] * 5)),
    "distances": Problem(distances, box(*[UNIT] * 6)),
    "worst-case": Problem(worst_case, box(*[UNIT] * 5)),
    "dixon-price": Problem(dixon_price, box(*[(-3, 4)] * 5)),
    "styblinski": Problem(styblinski, box(*[(-5, 4.5)] * 6)),
    "resonance": Problem(resonance, box((0.5, 2), (0.5, 2), (1, 2), (0.2, 0.6), UNIT)),
    "ratio": Problem(ratio, box(*[(0.5, 2)] * 6)),
    "well": Problem(well, box(*[UNIT] * 6)),
    "penalties": Problem(penalties, box(*[UNIT] * 5)),
    "log-bowl": Problem(log_bowl, box(*[UNIT] * 5)),
    "waves": Problem(waves, box(*[UNIT] * 7)),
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
    "cantilever": Problem(cantilever, box(
        (2, 4), (2, 5), (80, 120), (2.6e7, 3.2e7), (300, 700), (800, 1200)), held_out=True),
    "oscillator": Problem(oscillator, box(
        (0.5, 1.5), (0.5, 1.5), (0.05, 0.15), (0.4, 0.6), (0.5, 1.5), (0.5, 2)), held_out=True),
    "hartmann": Problem(hartmann, box(*[UNIT] * 5), held_out=True),
    "gear-train": Problem(gear_train, box(*[(20, 60)] * 4), held_out=True),
}
# fmt: on
