"""Design problems with rules between real parameters.

Those that name no source are ours, from textbook formulas and invented parts. Every function has a
value throughout its box, so a peer that breaks a rule still learns from the evaluation.
"""

import itertools

import numpy as np
from small_budget import constrained
from small_budget.problem import Outputs, Real, limited

from structured.problem import Mixture, Params, Space, Vector, problem


@problem(
    "burner",
    Space(
        {
            "h2": Real(0, 1),
            "nh3": Real(0, 1),
            "t1": Real(1, 20),
            "t2": Real(1, 20),
            "richness": Real(0.9, 1.5),
            "preheat": Real(300, 700),
        },
        ["h2 + nh3 <= 1", "t1 + t2 <= 20"],
    ),
    limits=1,
)
def burner(p: Params) -> Outputs:
    """The emissions of a burner with a rich and a lean stage of t1 and t2 milliseconds, whose flame
    must not flash back. Methane makes up the rest of the fuel."""
    methane = 1 - p.h2 - p.nh3
    excess = p.richness - 1
    kelvins = 2000 + 260 * p.h2 - 150 * p.nh3 + 0.55 * (p.preheat - 300) - 900 * excess**2
    rate = np.exp(9000 * (1 / 2100 - 1 / kelvins))
    fuel_nox = 9 * p.nh3 * np.exp(-5 * excess - 0.12 * rate * p.t1)
    thermal_nox = 0.02 * p.t2 * rate**3 + 1.5 * p.nh3 * excess**2
    unburnt = (0.3 + 4 * excess**2 + p.nh3) * np.exp(-0.25 * rate * p.t2)
    flame_speed = 0.1 * np.exp(2.6 * p.h2 + methane - 2 * excess**2) * (p.preheat / 300) ** 1.5
    return limited(
        np.exp(2 * methane) - 0.9 + fuel_nox + thermal_nox + unburnt, flame_speed / 0.5 - 1
    )


@problem(
    "concrete",
    Space(
        {
            "mix": Mixture(
                [0.05, 0, 0, 0, 0.05, 0.15, 0.2], [0.25, 0.15, 0.15, 0.04, 0.12, 0.5, 0.6]
            )
        },
        ["mix[1] + mix[2] <= mix[0]"],
    ),
    limits=2,
)
def concrete(p: Params) -> Outputs:
    """The price of a concrete, with that of its carbon, under limits on strength and slump."""
    cement, slag, ash, silica, water, sand, gravel = p.mix
    binder = cement + 0.8 * slag + 0.35 * ash + 2 * silica
    fineness = sand / (sand + gravel)
    strength = 130 * 8 ** (-water / binder) * (1 - 3 * (fineness - 0.36) ** 2)
    demand = 0.2 * cement + 0.19 * slag + 0.12 * ash + 0.9 * silica
    demand += (sand + gravel) * (0.035 + 0.25 * (fineness - 0.44) ** 2)
    slump = 100 * (water / demand) ** 3
    price = p.mix @ [190, 110, 75, 600, 1, 14, 11]
    return limited(price, 1 - strength / 50, 1 - slump / 120)


@problem(
    "dispatch",
    Space(
        {
            "power": Vector(
                [20, 20, 30, 30, 10, 10, 40, 40], [150, 160, 220, 250, 90, 110, 300, 280]
            )
        },
        ["sum(power) == 1100", "power[2] + power[3] <= 330", "power[6] - power[7] <= 40"],
    ),
)
def dispatch(p: Params) -> Outputs:
    """The cost of fuel, emissions and line losses, beyond 20 a megawatt, of eight generators that
    share a load. Two lines limit the flow between them."""
    fuel = p.power @ [24, 26, 17, 18, 31, 28, 16, 21]
    fuel += p.power**2 @ [0.03, 0.022, 0.012, 0.01, 0.05, 0.04, 0.011, 0.014]
    emissions = 25 * np.exp(p.power / [45, 60, 70, 85, 40, 35, 75, 70]).sum()
    flows = np.cumsum(p.power - [180, 90, 60, 120, 200, 170, 100, 180])
    return Outputs(fuel + emissions + 0.012 * flows @ flows - 20 * p.power.sum())


_OVEN = np.linspace(0, 1, 41)


@problem(
    "heaters",
    Space(
        {"place": Vector([0] * 8, [1] * 8)},
        [f"place[{left}] + 0.047 <= place[{left + 1}]" for left in range(7)],
    ),
)
def heaters(p: Params) -> Outputs:
    """The error in an oven's temperature profile, with eight unequal heaters that stand in order
    and cannot overlap. The rules allow a millionth of the box."""
    powers = np.array([1.0, 0.7, 1.2, 0.9, 0.6, 1.1, 0.8, 1.0])
    profile = 1 / (1 + ((_OVEN[:, None] - p.place) / 0.09) ** 2) @ powers
    wanted = 1.1 + 2.6 * np.exp(-(((_OVEN - 0.68) / 0.12) ** 2))
    return Outputs(float(np.sqrt(np.mean((profile - wanted) ** 2))))


_WIND_DIRECTIONS = np.exp(2j * np.pi * np.arange(12) / 12)
_WIND_SHARES = np.array([22, 16, 7, 3, 2, 4, 9, 12, 6, 3, 5, 11]) / 100


@problem(
    "wind-farm",
    Space(
        {"east": Vector([-4] * 4, [4] * 4), "north": Vector([-4] * 4, [4] * 4)},
        [
            *(f"east[{i}]**2 + 1.8 * north[{i}]**2 <= 16" for i in range(4)),
            *(
                f"(east[{i}] - east[{j}])**2 + (north[{i}] - north[{j}])**2 >= 9"
                for i, j in itertools.combinations(range(4), 2)
            ),
        ],
    ),
)
def wind_farm(p: Params) -> Outputs:
    """The percentage that four turbines lose to wakes and cables, on an elliptic site and three
    rotor diameters apart. The allowed region is not convex."""
    places = p.east + 1j * p.north
    apart = (places[:, None] - places)[~np.eye(4, dtype=bool)]
    seen = apart[:, None] / _WIND_DIRECTIONS
    width = 0.9 + 0.2 * np.abs(seen.real)
    wakes = (1 + np.tanh(2 * seen.real)) * np.exp(-((seen.imag / width) ** 2) / 2) / width**2
    cables = np.sqrt(1 + np.abs(places - (3 + 1j)) ** 2).sum()
    return Outputs(12 * float(wakes.sum(axis=0) @ _WIND_SHARES) + 0.15 * cables)


@problem(
    "exchanger-train",
    Space(
        {
            "a1": Real(100, 1e4, log=True),
            "a2": Real(1000, 1e4, log=True),
            "a3": Real(1000, 1e4, log=True),
            "t": Vector([10] * 5, [1000] * 5),
        },
        ["t[0] + t[2] <= 400", "t[1] + t[3] <= 400 + t[0]", "t[4] <= 100 + t[1]"],
    ),
    limits=3,
)
def exchanger_train(p: Params) -> Outputs:
    """The three heat exchangers of small_budget.constrained, with their heat balances as rules."""
    outputs = constrained.heat_exchangers(np.array([p.a1, p.a2, p.a3, *p.t]))
    return limited(outputs.value, outputs.constraints[3:])


@problem(
    "inductor",
    Space(
        {
            "leg": Real(4, 30, log=True),
            "depth": Real(4, 40, log=True),
            "width": Real(2, 25, log=True),
            "height": Real(5, 50, log=True),
            "turns": Real(5, 100, log=True),
            "wire": Real(0.4, 3, log=True),
            "gap": Real(0.1, 3, log=True),
        },
        [
            "turns * pi * wire**2 / 4 <= 0.45 * width * height",
            "2 * (leg + width) * (height + leg) * (depth + 2 * width) <= 30000",
            "depth <= 2 * leg",
            "gap <= 0.3 * width",
        ],
    ),
    limits=2,
)
def inductor(p: Params) -> Outputs:
    """The watts lost in a gapped inductor, in millimetres, whose winding fits its window and which
    fits its case, under limits on inductance and flux density."""
    area, path = p.leg * p.depth, 2 * (p.width + p.height + p.leg)
    fringing = 1 + p.gap / np.sqrt(area) * np.log(2 * p.height / p.gap)
    henries = 4e-10 * np.pi * p.turns**2 * area / (p.gap / fringing + path / 2000)
    teslas_an_ampere = henries / (p.turns * area * 1e-6)
    ohms = 2.2e-5 * p.turns * (2 * (p.leg + p.depth) + np.pi * p.width) / (np.pi * p.wire**2 / 4)
    proximity = 1 + 0.6 * (p.turns * p.wire**2 / p.height) ** 2 * (1 + p.gap / p.width)
    core = 0.02 * area * path * (1.2 * teslas_an_ampere) ** 2.5
    return limited(
        ohms * (6**2 + 0.5 * proximity) + core,
        1 - henries / 150e-6,
        7.2 * teslas_an_ampere / 0.3 - 1,
    )


_LIGHT = np.linspace(420, 680, 27)
_LED_PEAKS = np.array([445, 470, 500, 525, 560, 590, 615, 635, 660])
_LED_WIDTHS = np.array([16, 18, 24, 28, 75, 14, 55, 15, 16])


@problem("lamp", Space({"share": Mixture([0] * 9, [1] * 9)}))
def lamp(p: Params) -> Outputs:
    """How far a blend of nine LEDs is from a warm spectrum, plus the power that it takes. The best
    blend leaves several out."""
    spectra = np.exp(-(((_LIGHT[:, None] - _LED_PEAKS) / _LED_WIDTHS) ** 2)) / _LED_WIDTHS
    wanted = (_LIGHT / 550) ** -5 * np.exp(-14.4e6 / 3500 * (1 / _LIGHT - 1 / 550))
    ratios = (spectra @ p.share + 2e-4) / wanted * 150
    power = p.share @ [1.5, 1.9, 3.2, 3.6, 2.0, 6.0, 2.2, 2.4, 1.8]
    return Outputs(float(np.sqrt(np.mean(np.log(ratios) ** 2))) + 0.25 * (power - 1.5))


@problem(
    "rocket",
    Space(
        {
            "fuel": Vector([50, 5, 1], [500, 150, 40]),
            "thrust": Vector([1000, 100, 10], [9000, 2000, 400]),
            "diameter": Real(2, 6),
        },
        [
            "thrust[0] >= 14 * (sum(fuel) + 5)",
            "thrust[1] >= 8 * (fuel[1] + fuel[2] + 5)",
            "sum(fuel) <= 7 * diameter**3",
            "thrust[0] <= 380 * diameter**2",
        ],
    ),
    limits=1,
    held_out=True,
)
def rocket(p: Params) -> Outputs:
    """The cost of a three-stage rocket, in tonnes and kilonewtons, that must bring five tonnes to
    orbital speed."""
    dry = 0.05 * p.fuel + 0.0014 * p.thrust + np.array([0.2, 0.08, 0.03]) * p.diameter**2
    full = 5 + np.cumsum((p.fuel + dry)[::-1])[::-1]
    exhaust = np.array([2850, 3300, 4300])
    burn_seconds = p.fuel * exhaust / p.thrust
    speed = exhaust @ np.log(full / (full - p.fuel)) - burn_seconds @ [6.5, 2.5, 0.6]
    speed -= 3500 * p.diameter**2 / full[0]
    return limited(dry @ [1, 1.8, 5] + p.fuel @ [0.01, 0.01, 0.08], 1 - speed / 8600)


_SOLVENTS = np.array(
    [
        # Three solubility parameters, the logarithms of viscosity and evaporation rate, and price.
        [15.5, 10.4, 7.0, -1.1, 1.7, 1.1],
        [15.8, 3.7, 6.3, -0.3, 0.0, 1.5],
        [17.8, 1.0, 3.1, -0.5, -0.4, 0.9],
        [16.0, 5.7, 15.8, 1.0, -0.8, 1.3],
        [17.8, 8.4, 5.1, 0.7, -1.2, 2.4],
        [15.3, 0.0, 0.0, -0.9, 1.3, 0.7],
    ]
)


@problem(
    "lacquer",
    Space(
        {"blend": Mixture([0] * 6, [1] * 6), "solids": Real(0.1, 0.5), "celsius": Real(15, 45)},
        ["blend[2] * (1 - solids) <= 0.2"],
    ),
    limits=2,
    held_out=True,
)
def lacquer(p: Params) -> Outputs:
    """The cost of spraying a kilogram of resin in a blend of six solvents, under limits on
    viscosity and on the rate of drying. The aromatic solvent is restricted."""
    means = p.blend @ _SOLVENTS
    mismatch = (means[:3] - [17.2, 7.5, 7.0]) ** 2 @ [4, 1, 1] / 60
    viscosity = np.exp(means[3] + p.solids * (13 + 6 * mismatch) - 0.025 * (p.celsius - 20))
    drying = p.blend @ np.exp(_SOLVENTS[:, 4]) * np.exp(0.045 * (p.celsius - 20))
    cost = (means[5] + 0.002 * (p.celsius - 20) ** 2) * (1 - p.solids) / p.solids + 2 * mismatch
    return limited(cost, np.log(viscosity / 45), drying / 2.2 - 1)


@problem(
    "compressor",
    Space(
        {"rise": Vector([0.2] * 5, [1.6] * 5), "cooler": Vector([0.1] * 4, [5] * 4)},
        ["sum(rise) == 4.6", "sum(cooler) <= 7", "rise[4] <= rise[3]"],
    ),
    limits=1,
    held_out=True,
)
def compressor(p: Params) -> Outputs:
    """The work beyond the isothermal of five compressor stages, whose logarithmic pressure ratios
    have a fixed sum and whose coolers share a floor, under a limit on the last outlet's heat."""
    ratios = p.rise + np.append(0.004 * p.cooler**2 * [4, 2, 1, 0.5], 0)
    efficiencies = np.array([0.86, 0.84, 0.82, 0.79, 0.76]) - 0.08 * (ratios - 0.8) ** 2
    inlet, work = 293.0, 0.0
    for ratio, efficiency, cooler in zip(ratios, efficiencies, [*p.cooler, 0], strict=True):
        outlet = inlet * np.exp(0.286 * ratio / efficiency)
        work += outlet - inlet
        inlet = 298 + (outlet - 298) * np.exp(-cooler)
    return limited(work - 0.286 * 293 * p.rise.sum(), outlet / 400 - 1)


@problem(
    "ramped-reactor",
    Space(
        {"kelvins": Vector([300] * 9, [400] * 9)},
        [
            rule
            for step in range(8)
            for rule in (
                f"kelvins[{step + 1}] <= kelvins[{step}] + 9",
                f"kelvins[{step}] <= kelvins[{step + 1}] + 9",
            )
        ],
    ),
    held_out=True,
)
def ramped_reactor(p: Params) -> Outputs:
    """The share that a batch reactor fails to convert in a reversible reaction whose product also
    decays, with a jacket that changes by 9 K a step at most. The rules allow a millionth of the
    box."""
    product, feed = 0.0, 1.0
    for kelvins in p.kelvins:
        rates = np.exp(np.array([4500, 12000, 9000]) * (1 / 340 - 1 / kelvins))
        forward, backward, decay = rates * [0.4, 0.06, 0.002]
        total = feed + product
        balance = total * forward / (forward + backward)
        product = balance + (product - balance) * np.exp(-forward - backward)
        feed = total - product
        product *= np.exp(-decay)
    return Outputs(1 - product)


PROBLEMS = [
    *(burner, concrete, dispatch, heaters, wind_farm, exchanger_train, inductor, lamp),
    *(rocket, lacquer, compressor, ramped_reactor),
]
