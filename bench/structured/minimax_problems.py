"""Design problems whose value is the worst of several smooth pieces.

Those that name no source are ours, from textbook formulas and invented parts.
"""

import numpy as np
from small_budget.problem import Outputs, Real, worst_of

from structured.problem import Params, Space, Vector, problem

_GIGAHERTZ = np.array([0.5, 0.6, 0.7, 0.77, 0.9, 1, 1.1, 1.23, 1.3, 1.4, 1.5])


@problem(
    "transformer",
    Space({"length": Vector([0.6] * 3, [1.6] * 3), "impedance": Vector([1, 2, 4], [3, 6, 9])}),
)
def transformer(p: Params) -> Outputs:
    """The worst reflection of three line sections that match 10 to 1 over an octave and a half
    (Bandler and Macdonald, 1969). Lengths are in quarter waves at 1 GHz."""
    load = np.full(len(_GIGAHERTZ), 10 + 0j)
    for length, impedance in zip(p.length[::-1], p.impedance[::-1], strict=True):
        slope = 1j * np.tan(np.pi / 2 * length * _GIGAHERTZ)
        load = impedance * (load + impedance * slope) / (impedance + load * slope)
    return worst_of(np.abs((load - 1) / (load + 1)))


# The strengths of the n and p transistors, at four process corners.
_DRIVE_CORNERS = np.array([[0.8, 0.8], [0.68, 1.15], [1.15, 0.64], [1.2, 1.2]])


@problem(
    "clock-driver",
    Space(
        {
            f"{kind}{stage}": Real(0.5 * 2**stage, 12 * 3**stage, log=True)
            for stage in range(4)
            for kind in "np"
        }
    ),
    limits=1,
)
def clock_driver(p: Params) -> Outputs:
    """The worst delay of four inverters in a chain, over both edges and four corners, under a limit
    on the switched capacitance."""
    widths = np.array(list(vars(p).values())).reshape(4, 2)
    gates = widths.sum(axis=1)
    loads = 0.6 * gates + np.append(gates[1:], 900) + 4
    resistances = np.array([1, 2.3]) / (widths * _DRIVE_CORNERS[:, None, :])
    stages = np.arange(4)
    delays = [resistances[:, stages, (stages + edge) % 2] @ loads for edge in (0, 1)]
    return worst_of(np.concatenate(delays) + 1.5 * gates[0], gates.sum() / 220 - 1)


_LINK_ANGLES = np.radians(np.linspace(0, 90, 7))


@problem(
    "balancer",
    Space(
        {
            "stiffness": Real(200, 4000, log=True),
            "anchor": Real(0.05, 0.3),
            "arm": Real(0.1, 0.5),
            "tilt": Real(-0.6, 0.6),
            "free_length": Real(0.04, 0.2),
        }
    ),
    limits=1,
    held_out=True,
)
def balancer(p: Params) -> Outputs:
    """The worst torque, either way, that remains on a lid held by a spring, at seven angles, under
    a limit on the spring's force."""
    between = np.pi / 2 - _LINK_ANGLES + 0.5 + p.tilt
    length = np.sqrt(p.anchor**2 + p.arm**2 - 2 * p.anchor * p.arm * np.cos(between) + 1e-4)
    force = p.stiffness * (length - p.free_length)
    torque = force * p.anchor * p.arm * np.sin(between) / length
    remainder = torque - 40 * np.cos(_LINK_ANGLES) - 12 * np.cos(2 * _LINK_ANGLES) - 14
    return worst_of(np.concatenate([remainder, -remainder]) + 1, force[0] / 450 - 1)


_SIDELOBE_SINES = np.linspace(0.22, 1, 16)


@problem(
    "sidelobes",
    Space({"gap": Vector([0.35] * 4, [0.8] * 4), "weight": Vector([0.2] * 3, [1.2] * 3)}),
    held_out=True,
)
def sidelobes(p: Params) -> Outputs:
    """The greatest power that a symmetric array of eight antennas sends in 16 directions beside its
    main beam. Gaps are in wavelengths."""
    places, weights = np.cumsum(p.gap) - p.gap[0] / 2, np.append(1, p.weight)
    field = np.cos(2 * np.pi * np.outer(_SIDELOBE_SINES, places)) @ weights / weights.sum()
    return worst_of(field**2 + 1e-3)


PROBLEMS = [transformer, clock_driver, balancer, sidelobes]
