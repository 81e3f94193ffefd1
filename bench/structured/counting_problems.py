"""Design problems with rules on integers or bits. All are ours, with invented parts."""

import numpy as np
from small_budget.problem import Integer, Outputs, Real, limited

from structured.problem import Bits, Params, Space, problem

_SITES = (np.arange(1, 25) / 24) ** 1.2
_MODE_SHAPES = np.sin(np.outer(_SITES, np.arange(0.5, 5) * np.pi))


@problem("sensors", Space({"used": Bits(24)}, ["sum(used) == 6"]))
def sensors(p: Params) -> Outputs:
    """The summed variance of five modes of a mast, estimated from exactly 6 of 24 sensors."""
    information = (_MODE_SHAPES.T * p.used / (0.5 + _SITES)) @ _MODE_SHAPES
    return Outputs(float(np.trace(np.linalg.inv(information + 0.01 * np.eye(5)))))


_SPARE_PRICES = [7, 3, 12, 5, 9, 2, 4]
_SPARE_DEMANDS = np.array([1.2, 2.8, 0.7, 2.1, 1.6, 3.5, 0.9])
_SPARES = [f"n{part}" for part in range(7)]


@problem(
    "spares",
    Space(
        {name: Integer(0, 9) for name in _SPARES},
        [
            " + ".join(f"{price} * n{part}" for part, price in enumerate(_SPARE_PRICES))
            + " <= 120",
            " + ".join(_SPARES) + " <= 22",
        ],
    ),
)
def spares(p: Params) -> Outputs:
    """The expected number of missing spare parts, with a budget and a shelf for seven kinds."""
    stock = np.array([getattr(p, name) for name in _SPARES])
    counts = np.arange(1, 30)[:, None]
    chances = np.exp(-_SPARE_DEMANDS) * np.cumprod(_SPARE_DEMANDS / counts, axis=0)
    return Outputs(float(np.sum(chances * np.maximum(counts - stock, 0))))


@problem(
    "laminate",
    Space(
        {
            "along": Integer(1, 20),
            "inner": Integer(1, 20),
            "outer": Integer(1, 20),
            "across": Integer(1, 20),
            "inner_angle": Real(10, 80),
            "outer_angle": Real(10, 80),
        },
        ["along + inner + outer + across == 24", "inner_angle + 15 <= outer_angle"],
    ),
    limits=1,
    held_out=True,
)
def laminate(p: Params) -> Outputs:
    """The compliance of 24 balanced plies under tension and shear, with a limit on Poisson's
    ratio."""
    shares = np.array([p.along, p.inner, p.outer, p.across]) / 24
    angles = np.radians([0, p.inner_angle, p.outer_angle, 90])
    second, fourth = 85.7 * shares @ np.cos(2 * angles), 19.7 * shares @ np.cos(4 * angles)
    along, across = 76.4 + second + fourth, 76.4 - second + fourth
    coupling, shear = 22.6 - fourth, 26.9 - fourth
    loads = np.array([10, 3])
    stretch = loads @ np.linalg.solve([[along, coupling], [coupling, across]], loads)
    return limited(stretch + 4**2 / shear, coupling / across / 0.35 - 1)


PROBLEMS = [sensors, spares, laminate]
