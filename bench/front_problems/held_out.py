"""The problems that were set aside before any tuning. Report on them, and do not tune on them.

Those that name no source are ours, from textbook formulas and invented parts.
"""

import numpy as np
from small_budget.problem import Array, Choice, Integer, Listed, Real

from front_problems.problem import Evaluation, front_problem


def disc_brake(point: Array) -> Evaluation:
    """A multiple disc brake's mass against its stopping time, under limits on its size, pressure,
    temperature and torque (Osyczka and Kundu, 1995, in the form of Ray and Liew, 2002)."""
    inner, width, force, surfaces = point
    # The source's outer radius is replaced by the lining's width, so that every design is a ring.
    squares, cubes = (inner + width) ** 2 - inner**2, (inner + width) ** 3 - inner**3
    return [4.9e-5 * squares * (surfaces - 1), 9.82e6 * squares / (force * surfaces * cubes)], [
        1 - width / 20,
        (inner + width) / 110 - 1,
        2.5 * (surfaces + 1) / 30 - 1,
        force / (3.14 * squares) / 0.4 - 1,
        2.22e-3 * force * cubes / squares**2 - 1,
        1 - 2.66e-2 * force * surfaces * cubes / squares / 900,
    ]


# Young's modulus and strength in Pa, and density in kg/m3: glass fibre, aluminium, carbon fibre.
_FACES = [(20e9, 250e6, 1800), (70e9, 240e6, 2700), (60e9, 550e6, 1550)]
# The same for the solid polymer of a foam.
_FOAMS = [(1.6e9, 127e6, 1200), (3e9, 90e6, 1400), (3.6e9, 75e6, 1200)]


def sandwich_panel(point: Array) -> Evaluation:
    """The mass of a square metre of floor against its sag in millimetres over a span of 2 m, under
    limits on the faces' yield and wrinkling, the core's shear, and the depth (the formulas are
    those of Gibson and Ashby, Cellular Solids, 1997)."""
    young, strength, density = _FACES[int(point[0])]
    solid_young, solid_strength, solid_density = _FOAMS[int(point[1])]
    top, bottom, core = point[2:5] / 1000
    foam_density, pressure, span = point[5], 15e3, 2
    fraction = foam_density / solid_density
    foam_young, foam_strength = solid_young * fraction**2, 0.15 * solid_strength * fraction**1.5
    lever = core + (top + bottom) / 2
    bending = 5 * pressure * span**4 / (384 * young * lever**2) * (1 / top + 1 / bottom)
    shear = pressure * span**2 * core / (8 * 0.4 * foam_young * lever**2)
    face_force = pressure * span**2 / (8 * lever)
    return [density * (top + bottom) + foam_density * core, 1000 * (bending + shear)], [
        face_force / top / strength - 1,
        face_force / bottom / strength - 1,
        face_force / top / (0.57 * np.cbrt(young * foam_young**2)) - 1,
        pressure * span / (2 * lever) / foam_strength - 1,
        (top + core + bottom) / 0.08 - 1,
        (bending + shear) / 0.04 - 1,
    ]


def tubular_reactor(point: Array) -> Evaluation:
    """The share of the feed that does not end as B, against the minutes spent in a tube where
    A <-> B gives off heat and B decays to C. Each of nine equal zones has its own temperature."""
    minutes, temperatures = point[0], point[1:]
    step, coldness = minutes / len(temperatures), 1 / temperatures - 1 / 350
    rates = np.exp(-np.outer(coldness, [5000, 10_000, 8000])) * [0.5, 0.08, 0.01]
    feed, product = 1.0, 0.0
    for forward, backward, decay in rates.tolist():
        # The exponential of a 2 x 2 matrix, from its eigenvalues -mean +- spread.
        mean = (forward + backward + decay) / 2
        spread = (mean**2 - forward * decay) ** 0.5
        slow, fast = np.exp((spread - mean) * step), np.exp(-(spread + mean) * step)
        even, odd = (slow + fast) / 2, (slow - fast) / (2 * spread)
        feed, product = (
            even * feed + odd * ((mean - forward) * feed + backward * product),
            even * product + odd * (forward * feed + (forward - mean) * product),
        )
    return [1 - product, minutes], []


def bulk_carrier(point: Array) -> Evaluation:
    """A ship's cost of carrying a tonne, its empty mass and its yearly cargo, negated, under limits
    on its proportions, deadweight, speed and stability (Sen and Yang, 1998, in the form of Parsons
    and Scott, 2004). The bounds are ours."""
    length, beam, depth, draught, block, knots = point
    displacement = 1.025 * length * beam * draught * block
    froude = 0.5144 * knots / np.sqrt(9.8065 * length)
    admiralty = 4977.06 * block**2 - 8105.61 * block + 4456.51
    admiralty += froude * (-10847.2 * block**2 + 12817 * block - 6960.32)
    power = displacement ** (2 / 3) * knots**3 / admiralty
    steel = 0.034 * length**1.7 * beam**0.7 * depth**0.4 * block**0.5
    outfit = length**0.8 * beam**0.6 * depth**0.3 * block**0.1
    empty_mass = steel + outfit + 0.17 * power**0.9
    deadweight = displacement - empty_mass

    daily_fuel, sea_days = 0.19 * 24 * power / 1000 + 0.2, 5000 / (24 * knots)
    cargo = deadweight - daily_fuel * (sea_days + 5) - 2 * np.sqrt(deadweight)
    trips = 350 / (sea_days + 2 * (cargo / 8000 + 0.5))
    price = 1.3 * (2000 * steel**0.85 + 3500 * outfit + 2400 * power**0.8)
    voyage = 105 * daily_fuel * sea_days + 6.3 * deadweight**0.8
    yearly_cost = 0.2 * price + 40_000 * deadweight**0.3 + voyage * trips
    metacentre = 0.53 * draught + (0.085 * block - 0.002) * beam**2 / (draught * block)
    return [yearly_cost / (cargo * trips), empty_mass, -cargo * trips], [
        1 - length / beam / 6,
        length / depth / 15 - 1,
        length / draught / 19 - 1,
        draught / (0.45 * deadweight**0.31) - 1,
        draught / (0.7 * depth + 0.7) - 1,
        1 - deadweight / 25_000,
        froude / 0.32 - 1,
        1 - (metacentre - 1 - 0.52 * depth) / (0.07 * beam),
    ]


_SHEETS = Listed([0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.5, 2, 2.5, 3])

PROBLEMS = [
    front_problem(
        "disc-brake",
        [Real(55, 80), Real(5, 55), Real(1000, 3000), Integer(2, 20)],
        disc_brake,
        objectives=2,
        constraints=6,
    ),
    front_problem(
        "sandwich-panel",
        [
            *[Choice(len(_FACES)), Choice(len(_FOAMS)), _SHEETS, _SHEETS],
            *[Real(15, 80), Real(30, 300, True)],
        ],
        sandwich_panel,
        objectives=2,
        constraints=6,
    ),
    front_problem(
        "tubular-reactor", [Real(0.5, 10), *[Real(310, 410)] * 9], tubular_reactor, objectives=2
    ),
    front_problem(
        "bulk-carrier",
        [
            Real(150, 274.32),
            Real(20, 32.31),
            Real(13, 25),
            Real(10, 11.71),
            Real(0.63, 0.75),
            Real(14, 18),
        ],
        bulk_carrier,
        objectives=3,
        constraints=8,
    ),
]
