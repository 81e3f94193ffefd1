"""Models fitted to synthetic measurements. Each residual is divided by its measurement's standard
deviation, so that the value is a chi-square."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.integrate import odeint
from scipy.special import wrightomega

from small_budget.problem import Array, Kind, Problem, Real, fitted


def kinetics(point: Array) -> Array:
    """Concentrations of A, C and D under A + B <-> C -> D, at 12 times and three temperatures.

    Each reaction has a rate at 340 K and an activation energy in kJ/mol.
    """

    def change(
        amounts: Array, _time: float, binding: float, decay: float, release: float
    ) -> list[float]:
        a, b, c, _ = amounts
        bound = binding * a * b - release * c
        return [-bound, -bound, bound - decay * c, decay * c]

    times, series = np.linspace(0, 60, 13), []
    for temperature in (320, 340, 360):
        rates = point[::2] * np.exp(-point[1::2] * 1e3 / 8.314 * (1 / temperature - 1 / 340))
        amounts = odeint(change, [1, 1.3, 0, 0], times, tuple(rates), rtol=1e-8, atol=1e-10)
        series.append(amounts[1:, [0, 2, 3]])
    return np.ravel(series)


# When the current changes, in seconds, and by how many amperes.
_CURRENT_STEPS = [(20, 5), (140, -5), (300, -3), (400, 3), (600, 8), (660, -8), (900, 2)]


def battery(point: Array) -> Array:
    """The voltage of a 2.5 Ah cell under pulses: a resistor and two RC pairs in series with an
    open-circuit voltage that is quadratic in the charge drawn."""
    series, fast, fast_time, slow, slow_time, full_voltage, slope, curvature = point
    times = 4.0 * np.arange(300)
    drop, drawn = np.zeros(300), np.zeros(300)
    for start, current in _CURRENT_STEPS:
        elapsed = np.maximum(times - start, 0)
        pairs = -fast * np.expm1(-elapsed / fast_time) - slow * np.expm1(-elapsed / slow_time)
        drop += current * (series * (times >= start) + pairs)
        drawn += current * elapsed / 3600 / 2.5
    return np.asarray(full_voltage - slope * drawn + curvature * drawn**2 - drop)


def diode(point: Array) -> Array:
    """The logarithm of a diode's current at 40 voltages, with a resistance in series and a leak.

    The saturation current and the ideality factor trade off along a narrow valley.
    """
    saturation, ideality, series, leak = point
    volts, thermal = np.linspace(0.05, 1, 40), ideality * 0.02585
    exponent = np.log(saturation * series / thermal) + (volts + saturation * series) / thermal
    return np.asarray(np.log(thermal / series * wrightomega(exponent) - saturation + volts / leak))


def _fit(
    model: Callable[[Array], Array], variables: list[Real], truth: Sequence[float], deviation: float
) -> Problem:
    exact = model(np.array(truth))
    measured = exact + deviation * _MEASUREMENT_NOISE.standard_normal(len(exact))
    return Problem(
        model.__name__,
        Kind.CALIBRATION,
        variables,
        lambda point: fitted((model(point) - measured) / deviation),
    )


# The problems draw from this in turn, so their order fixes their measurements.
_MEASUREMENT_NOISE = np.random.default_rng(0)
_ENERGY, _RESISTANCE = Real(20, 120), Real(1e-3, 0.1, True)

KINETICS = _fit(
    kinetics,
    [Real(1e-3, 3, True), _ENERGY, Real(1e-3, 1, True), _ENERGY, Real(1e-4, 1, True), _ENERGY],
    truth=[0.21, 48, 0.035, 82, 0.018, 65],
    deviation=0.01,
)
BATTERY = _fit(
    battery,
    [
        *[_RESISTANCE, _RESISTANCE, Real(1, 50, True), _RESISTANCE, Real(50, 2000, True)],
        *[Real(3.5, 4.3), Real(0, 2), Real(-2, 2)],
    ],
    truth=[0.024, 0.013, 11, 0.021, 170, 4.08, 0.8, 0.5],
    deviation=0.001,
)
DIODE = _fit(
    diode,
    [Real(1e-15, 1e-6, True), Real(1, 2.5), Real(0.01, 100, True), Real(1e4, 1e9, True)],
    truth=[2.5e-9, 1.62, 0.6, 4e5],
    deviation=0.01,
)
