"""Design problems with bounds only. The models are textbook physics; the numbers are ours unless
a source is named."""

import functools

import numpy as np
from scipy.signal import lfilter

from small_budget.problem import FAILURE, Array, Kind, Outputs, Problem, Real


def coating(thicknesses: Array) -> Outputs:
    """Mean reflectance in percent of six layers on glass, by characteristic matrices.

    Thicknesses are in nanometres, from the glass outwards. There are many basins.
    """
    wavelengths = np.linspace(420, 680, 14)
    electric, magnetic = np.ones(14, dtype=complex), np.full(14, 1.52, dtype=complex)
    for thickness, index in zip(thicknesses, [2.35, 1.38] * 3, strict=True):
        phase = 2 * np.pi * index * thickness / wavelengths
        electric, magnetic = (
            electric * np.cos(phase) + 1j * magnetic * np.sin(phase) / index,
            magnetic * np.cos(phase) + 1j * electric * np.sin(phase) * index,
        )
    return Outputs(100 * np.mean(np.abs((electric - magnetic) / (electric + magnetic)) ** 2))


def controller(point: Array) -> Outputs:
    """A PID controller of three lags and a delay: the time-weighted error after a load step, plus
    a price for amplifying sensor noise. An unstable loop is a failure."""
    gain, integral_time, derivative_time, filter_time = point
    step = 0.25
    # Transfer functions are polynomials in the delay of one step, lowest power first.
    poles = np.exp(-step / np.array([10, 3, 1]))
    plant_above, plant_below = np.r_[np.zeros(6), np.prod(1 - poles)], np.poly(poles)
    difference = np.array([1, -1]) / step
    lag = np.array([1, 0]) + filter_time * difference
    control_below = np.convolve(difference, lag)
    control_above = gain * (
        control_below
        + np.r_[lag, 0] / integral_time
        + derivative_time * np.convolve(difference, difference)
    )
    loop = np.convolve(plant_above, control_above)
    loop[:6] += np.convolve(plant_below, control_below)
    if np.abs(np.roots(loop)).max() >= 1:
        return FAILURE
    times = step * np.arange(800)
    error = lfilter(np.convolve(plant_above, control_below), loop, np.ones(800))
    noise = lfilter(np.convolve(control_above, plant_below), loop, times == 0)
    return Outputs(step * times @ np.abs(error) + np.linalg.norm(noise))


def dampers(point: Array) -> Outputs:
    """The peak response of a structure with two tuned mass dampers that share 5% of its mass.

    As in Den Hartog's single damper, the best design has equal peaks, so it lies on a kink.
    """
    share, tunings, dampings = point[0], point[1:3], point[3:5]
    frequency = np.linspace(0.5, 1.5, 1001)
    stiffness = 1 - frequency**2 + 0.02j * frequency
    for mass, tuning, damping in zip([share, 1 - share], tunings, dampings, strict=True):
        link = tuning**2 + 2j * damping * tuning * frequency
        stiffness -= 0.05 * mass * frequency**2 * link / (link - frequency**2)
    return Outputs(1 / np.abs(stiffness).min())


def linkage(point: Array) -> Outputs:
    """The RMS distance of a four-bar linkage's coupler point from a steady, straight stroke.

    Links that cannot be assembled over the whole stroke are a failure.
    """
    crank, coupler, rocker, ground, reach, offset_angle = point
    pin = crank * np.exp(1j * np.radians(np.linspace(80, 280, 21)))
    diagonal = ground - pin
    span = np.abs(diagonal)
    opening = np.arccos((coupler**2 + span**2 - rocker**2) / (2 * coupler * span))
    path = pin + reach * diagonal / span * np.exp(1j * (opening + offset_angle))
    return Outputs(np.sqrt(np.mean(np.abs(path - np.linspace(4.4, -0.4, 21) - 4.2j) ** 2)))


def triplet(point: Array) -> Outputs:
    """The RMS spot radius in micrometres of a Cooke triplet at f/5, over three fields and colours.

    The variables are five curvatures and two air gaps. The last curvature sets the focal length to
    50 mm. A ray that misses a surface or is totally reflected is a failure.
    """
    gaps = [3, point[5], 1, point[6], 3]
    crown, flint, air = np.array([1.6276, 1.6204, 1.6173]), np.array([1.6321, 1.62, 1.615]), 1.0
    media = [np.broadcast_to(each, 3) for each in (air, crown, air, flint, air, crown, air)]

    height, slope = 1.0, 0.0  # Of a paraxial ray; the slope is multiplied by the index.
    for surface, gap in enumerate(gaps):
        slope -= height * point[surface] * (media[surface + 1][1] - media[surface][1])
        height += gap * slope / media[surface + 1][1]
    curvatures = [*point[:5], (slope + 1 / 50) / (height * (air - crown[1]))]

    # The axes of the rays' arrays are field, place in the pupil, colour and coordinate.
    pupil = np.outer([2.3, 4.44], np.exp(1j * np.pi * np.arange(0.5, 6) / 3)).ravel()
    fields = np.radians([0, 12, 18])[:, None, None]
    position, direction = np.zeros((2, 3, 12, 3, 3))
    position[..., 0] = pupil.real[:, None]
    position[..., 1] = pupil.imag[:, None] - 8 * np.tan(fields)
    direction[..., 1], direction[..., 2] = np.sin(fields), np.cos(fields)
    for surface, (curvature, gap) in enumerate(zip(curvatures, [*gaps, 0], strict=True)):
        outside = curvature * (position**2).sum(-1) - 2 * position[..., 2]
        along = direction[..., 2] - curvature * (position * direction).sum(-1)
        incidence = np.sqrt(along**2 - curvature * outside)
        position += (outside / (along + incidence))[..., None] * direction
        ratio = media[surface] / media[surface + 1]
        bend = np.sqrt(1 - ratio**2 * (1 - incidence**2)) - ratio * incidence
        direction = ratio[:, None] * direction + bend[..., None] * (
            [0, 0, 1] - curvature * position
        )
        position[..., 2] -= gap

    slopes = direction[..., :2] / direction[..., 2:]
    spots = position[..., :2] - position[..., 2:] * slopes
    spots -= spots.mean(axis=(1, 2), keepdims=True)
    slopes -= slopes.mean(axis=(1, 2), keepdims=True)
    best_focus = -(spots * slopes).sum() / (slopes**2).sum()
    return Outputs(1000 * np.sqrt(2 * np.mean((spots + best_focus * slopes) ** 2)))


def antenna_array(gaps: Array) -> Outputs:
    """The mean sidelobe power of a symmetric line of 25 equal radiators, over the main beam's.

    The gaps are in wavelengths, from the middle outwards.
    """
    sines = np.linspace(0.075, 1, 200)
    pattern = (1 + 2 * np.cos(2 * np.pi * np.outer(sines, np.cumsum(gaps))).sum(axis=1)) / 25
    return Outputs(np.mean(pattern**2))


def reactor(temperatures: Array) -> Outputs:
    """The share of the feed that does not end as B in a batch reactor with A -> B -> C.

    Each temperature holds for an equal time. The rates are those of Ray's Advanced Process Control
    (1981), whose best smooth profile yields 0.6108.
    """
    duration = 1 / len(temperatures)
    nodes, weights = _quadrature()
    times = duration * (nodes + 1) / 2
    feed, product = 1.0, 0.0
    for temperature in temperatures:
        forming, decay = 4000 * np.exp(-2500 / temperature), 620_000 * np.exp(-5000 / temperature)
        formed = forming * (feed / (1 + forming * feed * times)) ** 2
        product *= np.exp(-decay * duration)
        product += duration / 2 * weights @ (formed * np.exp(-decay * (duration - times)))
        feed /= 1 + forming * feed * duration
    return Outputs(1 - product)


@functools.cache
def _quadrature() -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(6)


PROBLEMS = [
    Problem("coating", Kind.BOUNDS, [Real(5, 160)] * 6, coating),
    Problem(
        "controller",
        Kind.BOUNDS,
        [Real(0.02, 50, True), Real(0.5, 500, True), Real(0.02, 20, True), Real(0.01, 10, True)],
        controller,
    ),
    Problem(
        "dampers",
        Kind.BOUNDS,
        [Real(0.1, 0.9), Real(0.6, 1.1), Real(0.8, 1.5), *[Real(0.005, 0.5, True)] * 2],
        dampers,
    ),
    Problem(
        "linkage",
        Kind.BOUNDS,
        [Real(0.5, 2), Real(1, 5), Real(1, 5), Real(1, 4), Real(2, 7), Real(-0.6, 1)],
        linkage,
    ),
    Problem(
        "triplet",
        Kind.BOUNDS,
        [
            *[Real(0.01, 0.07), Real(-0.03, 0.03), Real(-0.07, 0), Real(0.01, 0.07)],
            *[Real(-0.02, 0.04), Real(1, 8), Real(1, 8)],
        ],
        triplet,
    ),
    Problem("antenna-array", Kind.BOUNDS, [Real(0.3, 1)] * 12, antenna_array),
    Problem("reactor", Kind.BOUNDS, [Real(298, 398)] * 14, reactor),
]

LARGE = Problem("reactor-50", Kind.BOUNDS, [Real(298, 398)] * 50, reactor)
