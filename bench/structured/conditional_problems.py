"""Design problems in which a choice brings parameters of its own.

Those that name no source are ours, from textbook formulas and invented parts.
"""

import numpy as np
from numpy.typing import NDArray
from small_budget.problem import Integer, Outputs, Real, limited

from structured.problem import Declarations, Options, Params, conditional_space, problem


def _preconditioner(p: Params) -> tuple[float, float, float]:
    """The condition number that remains, the work of an iteration, and the work of the setup."""
    if p.preconditioner == "ssor":
        return 160 * ((2 - p.omega) / 0.06 + 0.06 / (2 - p.omega)), 2.2, 1
    if p.preconditioner == "ilu":
        fill = 1 + (1 + p.level) ** 1.3 / (1 + (p.drop / 3e-3) ** 0.6)
        instability = 1 + 0.002 * fill / p.shift + 6 * p.shift
        return 900 * instability / fill**1.7, 1 + 0.7 * fill, 3 * fill**2
    if p.smoother == "jacobi":
        damping, work = max(abs(1 - 2 * p.weight), 1 - p.weight / 2) ** p.sweeps, p.sweeps
    else:
        spread = 1 / np.cosh(p.degree * np.arccosh((1 + p.cutoff) / (1 - p.cutoff)))
        damping, work = spread + (1 - spread) * p.cutoff**2 / (0.1 + p.cutoff**2), 1.1 * p.degree
    coarse = 2.5 + 60 * (p.strength - 0.55) ** 2
    complexity = 1.3 + 2 * p.strength**2
    if p.cycle == "w":
        coarse, work = coarse**0.7, 1.7 * work + 1
    return coarse / (1.001 - damping) ** 2, 1 + complexity * (1 + 2 * work), 25 * complexity


@problem(
    "linear-solver",
    conditional_space(
        {
            "method": Options("gmres", "bicgstab", "sor"),
            "relaxation": (Real(1, 1.99), "method == 'sor'"),
            "restart": (Integer(5, 100), "method == 'gmres'"),
            "preconditioner": (Options("ssor", "amg", "ilu"), "method != 'sor'"),
            "omega": (Real(1, 1.99), "preconditioner == 'ssor'"),
            "level": (Integer(0, 5), "preconditioner == 'ilu'"),
            "drop": (Real(1e-5, 1e-1, log=True), "preconditioner == 'ilu'"),
            "shift": (Real(1e-4, 1, log=True), "preconditioner == 'ilu'"),
            "strength": (Real(0.05, 0.9), "preconditioner == 'amg'"),
            "cycle": (Options("v", "w"), "preconditioner == 'amg'"),
            "smoother": (Options("jacobi", "chebyshev"), "preconditioner == 'amg'"),
            "weight": (Real(0.2, 1), "smoother == 'jacobi'"),
            "sweeps": (Integer(1, 6), "smoother == 'jacobi'"),
            "degree": (Integer(1, 8), "smoother == 'chebyshev'"),
            "cutoff": (Real(0.01, 0.6, log=True), "smoother == 'chebyshev'"),
        }
    ),
)
def linear_solver(p: Params) -> Outputs:
    """The work of solving a sparse system, in products of its matrix with a vector."""
    if p.method == "sor":
        jacobi = 0.9985 * p.relaxation
        radius = abs((jacobi + np.emath.sqrt(jacobi**2 - 4 * (p.relaxation - 1))) / 2) ** 2
        return Outputs(100 / -np.log(radius))
    condition, work, setup = _preconditioner(p)
    iterations = 9 * np.sqrt(condition)
    if p.method == "bicgstab":
        return Outputs(setup + 0.72 * iterations * (2 * work + 1))
    return Outputs(
        setup + iterations * (1 + np.sqrt(condition) / p.restart) * (work + 0.06 * p.restart)
    )


def _fin_resistance(film: float, area: float, fin_number: float, air_flow: float) -> float:
    capacity = 1170 * air_flow
    return float(
        1 / (capacity * -np.expm1(-film * area * np.tanh(fin_number) / fin_number / capacity))
    )


@problem(
    "cooler",
    conditional_space(
        {
            "base": Real(2, 12),
            "spreader": Options("solid", "heat-pipes"),
            "pipes": (Integer(1, 6), "spreader == 'heat-pipes'"),
            "sink": Options("plates", "pins", "liquid"),
            "air_speed": (Real(0.5, 8, log=True), "sink != 'liquid'"),
            "height": (Real(10, 70), "sink != 'liquid'"),
            "thickness": (Real(0.2, 2, log=True), "sink == 'plates'"),
            "gap": (Real(0.8, 8, log=True), "sink == 'plates'"),
            "diameter": (Real(0.8, 5, log=True), "sink == 'pins'"),
            "pitch": (Real(1.4, 4), "sink == 'pins'"),
            "layout": (Options("in-line", "staggered"), "sink == 'pins'"),
            "offset": (Real(0.1, 0.9), "layout == 'staggered'"),
            "channel": (Real(0.2, 3, log=True), "sink == 'liquid'"),
            "litres": (Real(0.1, 5, log=True), "sink == 'liquid'"),
            "radiator": (Real(0.1, 2, log=True), "sink == 'liquid'"),
        }
    ),
    limits=1,
)
def cooler(p: Params) -> Outputs:
    """The cost of a cooler of 80 mm by 80 mm and its power, under a limit on thermal resistance."""
    pipes = p.pipes if p.spreader == "heat-pipes" else 0
    resistance = 0.004 * p.base + 0.5 / (p.base + 4 * pipes)
    cost = 0.2 * p.base + 0.7 * pipes
    if p.sink == "liquid":
        resistance += 0.05 * p.channel**0.8 / p.litres**0.3 + 0.015 / p.litres + 0.06 / p.radiator
        cost += 5 + 4 * p.radiator + 0.2 / p.channel + 0.1 * p.litres**2 / p.channel**2
        return limited(cost, resistance / 0.3 - 1)
    height = p.height / 1000
    if p.sink == "plates":
        solid = p.thickness / (p.thickness + p.gap)
        speed, gap = p.air_speed / (1 - solid), p.gap / 1000
        film = 0.013 / gap * np.cbrt(430 + 1.4e7 * speed * gap**2)
        area, half_width = 12.8 * height / (p.thickness + p.gap), p.thickness / 2000
        pascals = 1.8e-5 * speed / gap**2 + 0.6 * speed**2
    else:
        mixing = 1 + 1.4 * p.offset * (1 - p.offset) if p.layout == "staggered" else 1
        solid, speed = np.pi / 4 / p.pitch**2, p.air_speed / (1 - 1 / p.pitch)
        film = 95 * mixing * np.sqrt(speed / p.diameter)
        area, half_width = 25.6 * height * solid / p.diameter, p.diameter / 4000
        pascals = 9 * mixing * speed**2 / (p.pitch * p.diameter)
        cost += 0.5 / p.diameter
    flow = 0.08 * height * p.air_speed
    resistance += _fin_resistance(film, area, height * np.sqrt(film / (200 * half_width)), flow)
    return limited(cost + 1 + 260 * height * solid + 5 * pascals * flow, resistance / 0.3 - 1)


def _tree_parameters() -> Declarations:
    """Node k has the children 2k and 2k + 1, and the nodes from 8 are the leaves."""
    parameters: Declarations = {"turn1": Options("left", "right")}
    for node in range(2, 16):
        reached = f"turn{node // 2} == '{'right' if node % 2 else 'left'}'"
        if node < 8:
            parameters[f"turn{node}"] = (Options("left", "right"), reached)
        else:
            parameters[f"x{node}"] = (Real(-1, 1), reached)
        if node < 4:
            parameters[f"shared{node}"] = (Real(0, 1), reached)
    return parameters


@problem("tree", conditional_space(_tree_parameters()))
def tree(p: Params) -> Outputs:
    """A binary tree with a parabola at each of eight leaves and a slope in each half (Jenatton et
    al., 2017), with the leaves shuffled and their minima moved off the centre."""
    values = vars(p)
    leaf = next(node for node in range(8, 16) if f"x{node}" in values)
    floor = [0.5, 0.2, 0.8, 0.4, 0.7, 0.1, 0.3, 0.6][leaf - 8]
    centre = [0.3, -0.5, 0.1, 0.6, -0.2, -0.65, 0.45, -0.35][leaf - 8]
    return Outputs((values[f"x{leaf}"] - centre) ** 2 + floor + values[f"shared{leaf // 4}"])


_PASSBAND, _STOPBAND = np.linspace(0.05, 1, 12), np.geomspace(1.7, 8, 16)


def _filter_parameters() -> Declarations:
    parameters: Declarations = {"gain": Real(0.7, 1.3)}
    for section in "ab":
        second_order = f"{section}_order == 'second'"
        parameters |= {
            f"{section}_order": Options("first", "second"),
            f"{section}_corner": (Real(0.2, 3, log=True), f"{section}_order == 'first'"),
            f"{section}_pole": (Real(0.3, 2, log=True), second_order),
            f"{section}_q": (Real(0.4, 8, log=True), second_order),
            f"{section}_shape": (Options("low-pass", "notch"), second_order),
            f"{section}_zero": (Real(1.2, 8, log=True), f"{section}_shape == 'notch'"),
        }
    return parameters


@problem("filter", conditional_space(_filter_parameters()))
def low_pass(p: Params) -> Outputs:
    """The ripple and leakage of a low-pass filter of two sections, plus a price for its parts."""
    values, s = vars(p), 1j * np.concatenate([_PASSBAND, _STOPBAND])
    response, parts = np.full(len(s), p.gain, dtype=complex), 0
    for section in "ab":
        if values[f"{section}_order"] == "first":
            response /= 1 + s / values[f"{section}_corner"]
            continue
        scaled = s / values[f"{section}_pole"]
        response /= 1 + scaled / values[f"{section}_q"] + scaled**2
        parts += 1
        if values[f"{section}_shape"] == "notch":
            response *= 1 + (s / values[f"{section}_zero"]) ** 2
            parts += 1 if section == "b" else 3
    passed, leaked = np.split(np.abs(response), [len(_PASSBAND)])
    error = np.sqrt(np.mean(np.log(passed) ** 2) + 16 * np.mean(leaked**2))
    return Outputs(float(error) + 0.01 * parts)


Response = NDArray[np.complexfloating]
_HERTZ = np.geomspace(1, 80, 160)


def _mount_stiffness(p: Params, s: Response) -> tuple[Response, float]:
    """The complex stiffness for a unit mass, and the price."""
    if p.mount == "rubber":
        return p.rubber_hertz**2 * (1 + 1j * p.loss) + 0 * s, 0.02 + 0.1 * p.loss
    if p.mount == "air":
        relaxing = s / p.orifice / (1 + s / p.orifice)
        return p.air_hertz**2 * (1 + p.chamber * relaxing), 0.12 + 0.02 * p.chamber
    damper = 2 * p.damping * p.coil_hertz * s
    if p.coupling == "elastic":
        return p.coil_hertz**2 + 1 / (1 / damper + 1 / (p.bush * p.coil_hertz**2)), 0.08
    return p.coil_hertz**2 + damper, 0.06


@problem(
    "isolator",
    conditional_space(
        {
            "ballast": Real(0, 2),
            "mount": Options("rubber", "coil", "air"),
            "rubber_hertz": (Real(5, 25, log=True), "mount == 'rubber'"),
            "loss": (Real(0.05, 0.6), "mount == 'rubber'"),
            "coil_hertz": (Real(2, 15, log=True), "mount == 'coil'"),
            "damping": (Real(0.02, 1, log=True), "mount == 'coil'"),
            "coupling": (Options("rigid", "elastic"), "mount == 'coil'"),
            "bush": (Real(0.5, 20, log=True), "coupling == 'elastic'"),
            "air_hertz": (Real(1.5, 6, log=True), "mount == 'air'"),
            "chamber": (Real(0.3, 8, log=True), "mount == 'air'"),
            "orifice": (Real(0.5, 50, log=True), "mount == 'air'"),
            "absorber": Options("none", "tuned"),
            "mass": (Real(0.02, 0.4, log=True), "absorber == 'tuned'"),
            "tuning": (Real(1.5, 40, log=True), "absorber == 'tuned'"),
            "absorber_damping": (Real(0.02, 0.5, log=True), "absorber == 'tuned'"),
        }
    ),
    held_out=True,
)
def isolator(p: Params) -> Outputs:
    """The force that a machine passes to its floor, plus its own movement and the parts' price."""
    s = 1j * _HERTZ
    stiffness, price = _mount_stiffness(p, s)
    inertia = (1 + p.ballast) * s**2
    if p.absorber == "tuned":
        link = p.tuning**2 + 2 * p.absorber_damping * p.tuning * s
        inertia += p.mass * s**2 * link / (s**2 + link)
        price += 0.01 + 0.15 * p.mass
    forcing = 0.15 + 6 * np.exp(-((np.log(_HERTZ / 24) / 0.15) ** 2))
    movement = forcing * np.abs(1 / (inertia + stiffness)) ** 2
    force = np.sqrt(np.mean(movement * np.abs(stiffness) ** 2))
    return Outputs(force + 4 * np.sqrt(np.mean(movement)) + price + 0.07 * p.ballast)


@problem(
    "power-supply",
    conditional_space(
        {
            "kilohertz": Real(40, 1500, log=True),
            "switch": Options("silicon", "gan"),
            "silicon_area": (Real(1, 40, log=True), "switch == 'silicon'"),
            "gate_volts": (Real(5, 15), "switch == 'silicon'"),
            "gan_area": (Real(0.5, 15, log=True), "switch == 'gan'"),
            "topology": Options("flyback", "forward", "resonant"),
            "duty": (Real(0.15, 0.7), "topology != 'resonant'"),
            "clamp": (Options("passive", "active"), "topology == 'flyback'"),
            "overshoot": (Real(1.1, 3), "clamp == 'passive'"),
            "clamp_timing": (Real(0.3, 3, log=True), "clamp == 'active'"),
            "ripple": (Real(0.1, 1.5, log=True), "topology == 'forward'"),
            "quality": (Real(0.1, 2, log=True), "topology == 'resonant'"),
            "inductance_ratio": (Real(2, 15, log=True), "topology == 'resonant'"),
            "rectifier": Options("diode", "synchronous"),
            "rectifier_area": (Real(1, 60, log=True), "rectifier == 'synchronous'"),
            "dead_time": (Real(5, 200, log=True), "rectifier == 'synchronous'"),
        }
    ),
    held_out=True,
)
def power_supply(p: Params) -> Outputs:
    """The watts that a converter loses, plus its parts' price in watts."""
    rate = p.kilohertz / 200
    # The squared current, the voltage on the switch, and the share of its charge that is lost.
    if p.topology == "resonant":
        current = 1.2 + 2 / (p.quality * p.inductance_ratio) ** 2
        stress, hardness = 1.0, 0.1 + 0.25 * p.quality**2 * p.inductance_ratio
        other = 2.6 + 0.6 * p.quality
    elif p.topology == "forward":
        current, stress, hardness = (1 + p.ripple**2 / 3) / p.duty, 1 / (1 - p.duty), 0.8
        other = 1.2 + 0.3 / (p.ripple * rate)
    elif p.clamp == "passive":
        current, stress, hardness = 1.3 / p.duty, (1 + (p.overshoot - 1) * p.duty) / (1 - p.duty), 1
        other = 0.45 * p.overshoot / (p.overshoot - 1)
    else:
        current, stress = 1.5 / p.duty, 1 / (1 - p.duty)
        hardness, other = 1 - 0.85 * np.exp(-4 * np.log(p.clamp_timing * rate**0.5) ** 2), 1.1
    if p.switch == "gan":
        conduction, charge, other = (
            0.6 / p.gan_area,
            0.05 * p.gan_area,
            other + 0.3 + 0.08 * p.gan_area,
        )
    else:
        conduction, charge = (
            1.6 / (p.silicon_area * (1 - 3.5 / p.gate_volts)),
            0.06 * p.silicon_area,
        )
        other += p.silicon_area * (0.01 + 1e-4 * rate * p.gate_volts**2)
    if p.rectifier == "diode":
        other += 2.1
    else:
        other += 0.4 + 3 * current / p.rectifier_area + 0.025 * rate * p.rectifier_area
        other += rate * (0.004 * p.dead_time + 3 * np.exp(-p.dead_time / 12))
    switch = current * conduction * stress + charge * rate * hardness * stress**2
    return Outputs(switch + other + 2.2 / rate**0.7 + 0.35 * rate)


PROBLEMS = [linear_solver, cooler, tree, low_pass, isolator, power_supply]
