"""The problems on which natgrad may be tuned.

Five take their physics from small_budget, and turn a quantity that is limited there into an
objective. Those that name no source are ours, from textbook formulas and invented parts.
"""

import numpy as np
from small_budget import constrained, mixed
from small_budget.problem import Array, Integer, Real

from front_problems.problem import Evaluation, front_problem

_MIXED = {problem.name: problem for problem in mixed.PROBLEMS}


def truss(areas: Array) -> Evaluation:
    """The ten-bar truss's weight against its tip's sag, under a limit on each bar's stress (Schmit
    and Farshi, 1974)."""
    outputs = constrained.truss(areas)
    stresses, sags = np.split(outputs.constraints, [10])
    return [outputs.value, 2 * (sags.max() + 1)], stresses


def welded_beam(point: Array) -> Evaluation:
    """A welded cantilever's cost against its deflection, under limits on shear, bending and
    buckling (Ragsdell and Phillips, 1976, with the objectives and bounds of Deb, 2001)."""
    outputs = constrained.welded_beam(point)
    return [outputs.value, 0.25 * (outputs.constraints[3] + 1)], np.delete(outputs.constraints, 3)


def speed_reducer(point: Array) -> Evaluation:
    """A gearbox's weight against the bending stress in its teeth, as a share of the limit
    (Golinski, 1973). The shafts may bear more than in the source, and still under 1% of the box is
    feasible."""
    outputs = constrained.speed_reducer(point)
    constraints = outputs.constraints
    constraints[4:6] = (constraints[4:6] + 1) * [1100, 850] / [1300, 1100] - 1
    return [outputs.value, constraints[0] + 1], constraints


def gauged_spring(point: Array) -> Evaluation:
    """The volume of a spring of standard wire against its shear stress (Sandgren, 1990, with the
    objectives of Deb, Pratap and Moitra, 2000)."""
    outputs = mixed.gauged_spring(point)
    return [outputs.value, 189_000 * (outputs.constraints[0] + 1)], outputs.constraints


_SINES = np.linspace(0, 1, 401)
_PAIR_PATTERNS = np.cos(np.pi * np.outer(_SINES, np.arange(0.5, 7)))


def tapered_array(currents: Array) -> Evaluation:
    """The half-power beamwidth in degrees of 14 radiators half a wavelength apart, against their
    highest sidelobe in decibels (Dolph, 1946). The middle pair's current is 1."""
    pattern = np.abs(_PAIR_PATTERNS @ np.append(1, currents)) / (1 + currents.sum())
    first_null = int(np.argmax(np.diff(pattern) > 0))
    half_power = np.interp(-np.sqrt(0.5), -pattern[:first_null], _SINES[:first_null])
    return [2 * np.degrees(np.arcsin(half_power)), 20 * np.log10(pattern[first_null:].max())], []


def heat_sink(point: Array) -> Evaluation:
    """The price of a finned heat sink and its fan, its thermal resistance and its volume in litres,
    under limits on resistance, mass and the fins' slenderness."""
    outputs = mixed.heat_sink(point)
    height, length, base = point[4:]
    resistance = 0.3 * (outputs.constraints[0] + 1)
    objectives = [outputs.value, resistance, 80e-6 * length * (height + base)]
    return objectives, [resistance / 0.8 - 1, *outputs.constraints[1:]]


def side_impact(point: Array) -> Evaluation:
    """A car's weight, the force on a passenger's pelvis and the speed at which the side intrudes,
    under ten limits of the European side-impact test. The variables are the gauges of seven panels
    (the response surfaces of Gu and others, 2001, in the form of Jain and Deb, 2014)."""
    pillar, brace, floor, cross, beam, belt, roof = point
    weight = 1.98 + float(point @ [4.9, 6.67, 6.98, 4.01, 1.78, 1e-5, 2.73])
    pelvis_force = 4.72 - 0.5 * cross - 0.19 * brace * floor
    pillar_speed = 10.58 - 0.674 * pillar * brace - 0.67275 * brace
    door_speed = 16.45 - 0.489 * floor * roof - 0.843 * beam * belt
    abdomen_load = 1.16 - 0.3717 * brace * cross - 0.0092928 * floor
    upper_chest = 0.261 - 0.0159 * pillar * brace - 0.06486 * pillar - 0.019 * brace * roof
    upper_chest += 0.0144 * floor * beam + 0.0154464 * belt
    middle_chest = 0.214 + 0.00817 * beam - 0.0587118 * pillar + 0.030408 * floor
    middle_chest += brace * (0.03099 * belt - 0.018 * roof - 0.018 * brace) - 0.00364 * beam * belt
    lower_chest = 0.74 - 0.61 * brace - 0.031296 * floor - 0.031872 * roof + 0.227 * brace**2
    ribs = [
        28.98 + 3.818 * floor - 4.2 * pillar * brace + 1.27296 * belt - 2.68065 * roof,
        35.31728 + 2.95 * floor - 5.057 * pillar * brace - 3.795 * brace - 3.4431 * roof,
        46.36 - 9.9 * brace - 4.4505 * pillar,
    ]
    chest = [upper_chest, middle_chest, lower_chest]
    responses = np.array([abdomen_load, *chest, *ribs, pelvis_force, pillar_speed, door_speed])
    limits = [1, 0.32, 0.32, 0.32, 32, 32, 32, 4, 9.9, 15.7]
    return [weight, pelvis_force, (pillar_speed + door_speed) / 2], responses / limits - 1


_ROAD_HERTZ = np.geomspace(0.2, 30, 160)
# The road's variance in each band: class C of ISO 8608, at 20 m/s.
_ROAD_VARIANCES = 256e-6 * 0.1**2 * 20 / _ROAD_HERTZ**2 * np.gradient(_ROAD_HERTZ)


def suspension(point: Array) -> Evaluation:
    """A quarter of a car on a rough road, with a tuned absorber on its wheel: the RMS of the body's
    acceleration, of the tyre's load and of the spring's travel, and the absorber's mass."""
    spring, damper, absorber_mass, absorber_hertz, absorber_damping = point
    body_mass, wheel_mass, tyre = 320, 40, 200e3
    rate, tuning = 2j * np.pi * _ROAD_HERTZ, 2 * np.pi * absorber_hertz
    strut, mount = spring + damper * rate, tuning**2 + 2 * absorber_damping * tuning * rate
    # The body and the absorber move by these multiples of the wheel's movement.
    body, absorber = strut / (strut + body_mass * rate**2), mount / (mount + rate**2)
    wheel = tyre / (tyre + rate**2 * (wheel_mass + body_mass * body + absorber_mass * absorber))
    responses = np.array([rate**2 * body * wheel, tyre * (1 - wheel), 1000 * (1 - body) * wheel])
    return [*np.sqrt(np.abs(responses) ** 2 @ _ROAD_VARIANCES), absorber_mass], []


PROBLEMS = [
    front_problem("truss", constrained.TRUSS.variables, truss, objectives=2, constraints=10),
    front_problem(
        "welded-beam",
        [Real(0.125, 5), Real(0.1, 10), Real(0.1, 10), Real(0.125, 5)],
        welded_beam,
        objectives=2,
        constraints=4,
    ),
    front_problem(
        "speed-reducer",
        [
            *constrained.SPEED_REDUCER.variables[:2],
            Integer(17, 28),
            *constrained.SPEED_REDUCER.variables[3:],
        ],
        speed_reducer,
        objectives=2,
        constraints=9,
    ),
    front_problem(
        "gauged-spring",
        _MIXED["gauged-spring"].variables,
        gauged_spring,
        objectives=2,
        constraints=5,
    ),
    front_problem("tapered-array", [Real(0.2, 1)] * 6, tapered_array, objectives=2),
    front_problem(
        "heat-sink",
        # Forty fins of 1.9 mm still leave a gap.
        [
            *_MIXED["heat-sink"].variables[:2],
            Integer(8, 40),
            Real(0.3, 1.9, True),
            *_MIXED["heat-sink"].variables[4:],
        ],
        heat_sink,
        objectives=3,
        constraints=3,
    ),
    front_problem(
        "side-impact",
        [
            *[Real(0.5, 1.5), Real(0.45, 1.35), Real(0.5, 1.5), Real(0.5, 1.5)],
            *[Real(0.875, 2.625), Real(0.4, 1.2), Real(0.4, 1.2)],
        ],
        side_impact,
        objectives=3,
        constraints=10,
    ),
    front_problem(
        "suspension",
        [Real(8e3, 6e4, True), Real(400, 5000, True), Real(1, 12), Real(5, 20), Real(0.05, 0.8)],
        suspension,
        objectives=4,
    ),
]
