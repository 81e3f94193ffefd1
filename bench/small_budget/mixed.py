"""Design problems with integers, catalogue sizes and choices. Those that name no source are ours,
from textbook formulas and invented parts."""

import numpy as np

from small_budget.problem import (
    FAILURE,
    Array,
    Choice,
    Integer,
    Kind,
    Listed,
    Outputs,
    Problem,
    Real,
    limited,
)


def pressure_vessel(point: Array) -> Outputs:
    """The cost of a tank rolled from plates in sixteenths of an inch (Sandgren, 1990)."""
    shell, head, radius, length = point
    cost = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return limited(
        cost + shell**2 * (3.1661 * length + 19.84 * radius),
        0.0193 * radius / shell - 1,
        0.00954 * radius / head - 1,
        1 - np.pi * radius**2 * (length + 4 / 3 * radius) / 1_296_000,
    )


# Conductivity in W/(m K), density in kg/m3, and price a kilogram.
_METALS = [(200, 2700, 9), (390, 8900, 14), (120, 2700, 6.5)]
# Pressure in Pa with no flow, flow in m3/s with no pressure, and price.
_FANS = [(60, 0.012, 3.2), (25, 0.008, 2.0), (160, 0.02, 5.5), (40, 0.018, 2.9)]


def heat_sink(point: Array) -> Outputs:
    """The price of a finned heat sink, 80 mm wide, and its fan, under limits on thermal resistance,
    mass and the fins' slenderness. Fins that leave no gap are a failure."""
    conductivity, density, metal_price = _METALS[int(point[0])]
    stall_pressure, free_flow, fan_price = _FANS[int(point[1])]
    fins, (thickness, height, length, base) = point[2], point[3:] / 1000
    width = 0.08
    gap = (width - fins * thickness) / (fins - 1)
    if gap <= 0:
        return FAILURE

    # The fan's straight characteristic meets laminar friction plus the losses at both ends.
    section = (fins - 1) * gap * height
    linear = 12 * 1.85e-5 * length / (gap**2 * section) + stall_pressure / free_flow
    quadratic = 1.5 * 1.16 / (2 * section**2)
    flow = 2 * stall_pressure / (linear + np.sqrt(linear**2 + 4 * quadratic * stall_pressure))

    reynolds = flow / section * 2 * gap / 1.6e-5
    nusselt = np.cbrt(7.54**3 + 1.85**3 * reynolds * 0.71 * 2 * gap / length)
    film = nusselt * 0.026 / (2 * gap)
    fin_number = height * np.sqrt(2 * film / (conductivity * thickness))
    area = (fins - 1) * length * (gap + 2 * height * np.tanh(fin_number) / fin_number)
    capacity = 1.16 * 1007 * flow
    resistance = 1 / (capacity * -np.expm1(-film * area / capacity))
    # Heat crosses the base, and spreads in it from a source of 30 mm by 30 mm.
    resistance += (
        base / 0.03**2 + np.log(width * length / 0.03**2) / (8 * np.pi * base)
    ) / conductivity
    mass = density * length * (width * base + fins * thickness * height)
    return limited(
        metal_price * mass + fan_price + 0.03 * fins,
        resistance / 0.3 - 1,
        mass / 0.45 - 1,
        height / (60 * thickness) - 1,
    )


_WIRE_GAUGES = (
    *(0.105, 0.12, 0.135, 0.148, 0.162, 0.177, 0.192, 0.207, 0.225, 0.244),
    *(0.263, 0.283, 0.307, 0.331, 0.362, 0.394, 0.4375, 0.5),
)


def gauged_spring(point: Array) -> Outputs:
    """The volume of a compression spring with whole turns of standard wire (Sandgren, 1990).

    Gauges under 0.1 inch, which the source's own limit on the wire excludes, are left out.
    """
    turns, wire, coil = point
    index = coil / wire
    wahl_factor = (4 * index - 1) / (4 * index - 4) + 0.615 / index
    stiffness = 11.5e6 * wire**4 / (8 * turns * coil**3)
    return limited(
        np.pi**2 * coil * wire**2 * (turns + 2) / 4,
        8 * wahl_factor * 1000 * coil / (np.pi * wire**3) / 189_000 - 1,
        (1000 / stiffness + 1.05 * (turns + 2) * wire) / 14 - 1,
        1 - wire / 0.2,
        1 - index / 3,
        1 - 700 / stiffness / 1.25,
    )


def redundancy(point: Array) -> Outputs:
    """The chance that one of five stages in series fails, given each stage's number of parallel
    units and their reliability, under limits on volume, cost and weight (Tillman, Hwang and Kuo,
    1977)."""
    units, reliabilities = point[:5], point[5:]
    prices = (
        np.array([2.33, 1.45, 0.541, 8.05, 1.95]) * 1e-5 * (-1000 / np.log(reliabilities)) ** 1.5
    )
    return limited(
        1 - np.prod(1 - (1 - reliabilities) ** units),
        units**2 @ [1, 2, 3, 4, 2] / 110 - 1,
        prices @ (units + np.exp(units / 4)) / 175 - 1,
        units * np.exp(units / 4) @ [7, 8, 8, 6, 9] / 200 - 1,
    )


def batch_plant(point: Array) -> Outputs:
    """The cost of three stages that make two products, given each stage's number of vessels, their
    volume and the batch sizes (Grossmann and Sargent, 1979)."""
    vessels, volumes, batches = point[:3], point[3:6], point[6:]
    cycle_hours = (np.array([[8, 20, 8], [10, 12, 3]]) / vessels).max(axis=1)
    return limited(
        float(vessels * volumes**0.6 @ [250, 500, 340]),
        np.array([[2, 3, 4], [4, 6, 3]]) * batches[:, None] / volumes - 1,
        cycle_hours / batches @ [200_000, 150_000] / 6000 - 1,
    )


# Resistance in ohms, gate charge in coulombs, and switching time in seconds.
_TRANSISTORS = [
    (9e-3, 22e-9, 14e-9),
    (3e-3, 75e-9, 38e-9),
    (28e-3, 8e-9, 7e-9),
    (15e-3, 30e-9, 25e-9),
]
# Section and window in m2, a turn's length in m, volume in m3, and the ferrite's loss factor.
_CORES = [
    (31e-6, 26e-6, 0.034, 1.5e-6, 1.0),
    (64e-6, 31e-6, 0.042, 2.4e-6, 2.2),
    (20e-6, 22e-6, 0.029, 0.75e-6, 0.7),
    (52e-6, 56e-6, 0.050, 3.0e-6, 1.3),
]


def converter(point: Array) -> Outputs:
    """The loss in watts of a buck converter from 48 V to 12 V at 8 A, under limits on the core's
    flux, the winding's room and the output's ripple."""
    on_resistance, gate_charge, switching_time = _TRANSISTORS[int(point[0])]
    section, window, turn_length, volume, loss_factor = _CORES[int(point[1])]
    turns, wire, frequency, inductance = point[2], point[3] / 1000, point[4], point[5]
    ripple = 12 * (1 - 12 / 48) / (inductance * frequency)
    flux_per_ampere = inductance / (turns * section)
    copper = np.pi * wire**2 / 4
    winding = 2.1e-8 * turns * turn_length / copper
    skin_effect = np.hypot(1, wire * np.sqrt(frequency) / 0.1)
    conduction = (on_resistance + winding) * 64 + (
        on_resistance + winding * skin_effect
    ) * ripple**2 / 12
    switching = frequency * (48 * 8 * switching_time + 2 * 10 * gate_charge)
    core = 2 * loss_factor * volume * frequency**1.45 * (flux_per_ampere * ripple / 2) ** 2.6
    return limited(
        conduction + switching + core,
        flux_per_ampere * (8 + ripple / 2) / 0.3 - 1,
        turns * copper / (0.45 * window) - 1,
        ripple * (0.004 + 1 / (8 * frequency * 100e-6)) / 0.04 - 1,
    )


PROBLEMS = [
    Problem(
        "pressure-vessel",
        Kind.MIXED,
        [*[Listed([count / 16 for count in range(1, 33)])] * 2, Real(10, 100), Real(10, 200)],
        pressure_vessel,
        constraint_count=3,
        published=6059.714,
    ),
    Problem(
        "heat-sink",
        Kind.MIXED,
        [
            *[Choice(len(_METALS)), Choice(len(_FANS)), Integer(8, 60)],
            *[Real(0.3, 3, True), Real(10, 60), Real(40, 150), Real(2, 12)],
        ],
        heat_sink,
        constraint_count=3,
    ),
    Problem(
        "gauged-spring",
        Kind.MIXED,
        [Integer(1, 32), Listed(_WIRE_GAUGES), Real(0.6, 3)],
        gauged_spring,
        constraint_count=5,
        published=2.658559,
    ),
    Problem(
        "redundancy",
        Kind.MIXED,
        [*[Integer(1, 5)] * 5, *[Real(0.5, 0.99)] * 5],
        redundancy,
        constraint_count=3,
        published=1 - 0.9316824,
    ),
    Problem(
        "batch-plant",
        Kind.MIXED,
        [*[Integer(1, 3)] * 3, *[Real(250, 2500)] * 3, *[Real(40, 800)] * 2],
        batch_plant,
        constraint_count=7,
        published=167_427.66,
    ),
    Problem(
        "converter",
        Kind.MIXED,
        [
            *[Choice(len(_TRANSISTORS)), Choice(len(_CORES)), Integer(3, 40)],
            Listed([0.5, 0.63, 0.71, 0.8, 0.9, 1, 1.12, 1.25, 1.4, 1.6, 1.8, 2]),
            *[Real(3e4, 1e6, True), Real(2e-6, 2e-4, True)],
        ],
        converter,
        constraint_count=3,
    ),
]
