"""Design problems of the literature with real variables and limits, in their sources' units."""

import numpy as np

from small_budget.problem import Array, Kind, Outputs, Problem, Real, limited


def spring(point: Array) -> Outputs:
    """A coil spring's weight under limits on deflection, shear and surge (Arora, 1989)."""
    wire, coil, turns = point
    shear = (4 * coil**2 - wire * coil) / (12566 * wire**3 * (coil - wire)) + 1 / (5108 * wire**2)
    return limited(
        (turns + 2) * coil * wire**2,
        1 - coil**3 * turns / (71785 * wire**4),
        shear - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (wire + coil) / 1.5 - 1,
    )


def welded_beam(point: Array) -> Outputs:
    """A welded cantilever's cost (Ragsdell and Phillips, 1976, in the form of Coello, 2000)."""
    weld, seam, height, width = point
    load, length, young, rigidity = 6000, 14, 30e6, 12e6
    radius = np.hypot(seam, weld + height) / 2
    polar_moment = 2 * np.sqrt(2) * weld * seam * (seam**2 / 12 + (weld + height) ** 2 / 4)
    direct = load / (np.sqrt(2) * weld * seam)
    torsion = load * (length + seam / 2) * radius / polar_moment
    buckling = 4.013 * young * height * width**3 / (6 * length**2)
    buckling *= 1 - height / (2 * length) * np.sqrt(young / (4 * rigidity))
    return limited(
        1.10471 * weld**2 * seam + 0.04811 * height * width * (length + seam),
        np.sqrt(direct**2 + direct * torsion * seam / radius + torsion**2) / 13_600 - 1,
        6 * load * length / (width * height**2) / 30_000 - 1,
        weld / width - 1,
        4 * load * length**3 / (young * height**3 * width) / 0.25 - 1,
        1 - buckling / load,
    )


def speed_reducer(point: Array) -> Outputs:
    """A gearbox's weight under limits on its teeth and two shafts (Golinski, 1973)."""
    face, module, teeth = point[:3]
    lengths, diameters = point[3:5], point[5:7]
    pitch = module * teeth
    weight = 0.7854 * face * module**2 * (3.3333 * teeth**2 + 14.9334 * teeth - 43.0934)
    weight += np.sum((0.7854 * lengths - 1.508 * face + 7.4777 * diameters) * diameters**2)
    moments = np.sqrt((745 * lengths / pitch) ** 2 + [16.9e6, 157.5e6])
    return limited(
        weight,
        27 / (face * module * pitch) - 1,
        397.5 / (face * pitch**2) - 1,
        1.93 * lengths**3 / (pitch * diameters**4) - 1,
        moments / (diameters**3 * [110, 85]) - 1,
        5 * module / face - 1,
        (diameters * [1.5, 1.1] + 1.9) / lengths - 1,
    )


def truss(areas: Array) -> Outputs:
    """The ten-bar truss's weight under limits on stress and sag (Schmit and Farshi, 1974)."""
    nodes = 360.0 * np.array([[2, 1], [2, 0], [1, 1], [1, 0], [0, 1], [0, 0]])
    bars = [(4, 2), (2, 0), (5, 3), (3, 1), (2, 3), (0, 1), (4, 3), (5, 2), (2, 1), (3, 0)]
    lengths, stretch = np.zeros(10), np.zeros((10, 6, 2))
    for bar, (start, end) in enumerate(bars):
        lengths[bar] = np.linalg.norm(nodes[end] - nodes[start])
        stretch[bar, end] = (nodes[end] - nodes[start]) / lengths[bar]
        stretch[bar, start] = -stretch[bar, end]
    strain = stretch[:, :4].reshape(10, 8) / lengths[:, None]  # The last two nodes are fixed.
    young, loads = 1e4, np.array([0, 0, 0, -100, 0, 0, 0, -100])
    movement = np.linalg.solve(young * (strain.T * areas * lengths) @ strain, loads)
    return limited(
        0.1 * float(areas @ lengths),
        np.abs(young * strain @ movement) / 25 - 1,
        -movement[[1, 3]] / 2 - 1,
    )


def cantilever(point: Array) -> Outputs:
    """A stepped beam's volume under limits on each step's stress and shape, and on the tip's
    deflection (Vanderplaats, 1984). The widths come first, then the heights."""
    widths, heights = np.split(point, 2)
    load, young = 50_000, 2e7
    arms = np.linspace(500, 0, len(widths) + 1)
    deflection = 4 * load / young * np.sum(-np.diff(arms**3) / (widths * heights**3))
    return limited(
        500 * np.mean(widths * heights),
        6 * load * arms[:-1] / (widths * heights**2) / 14_000 - 1,
        heights / (20 * widths) - 1,
        deflection / 2.5 - 1,
    )


def heat_exchangers(point: Array) -> Outputs:
    """The area of three heat exchangers in series (Avriel and Williams, 1971; problem 106 of Hock
    and Schittkowski). All six limits bind, and almost none of the box is feasible."""
    areas, (first, second), outlets = point[:3], point[3:5], point[5:]
    duties = np.array(
        [833.33252 * first - 83333.333, 1250 * (second - first), 1.25e6 - 2500 * second]
    )
    return limited(
        areas.sum(),
        (first + outlets[0]) / 400 - 1,
        (second + outlets[1] - first) / 400 - 1,
        (outlets[2] - second) / 100 - 1,
        (duties / areas + [100, first, second]) / outlets - 1,
    )


def _cantilever_of(steps: int, name: str) -> Problem:
    variables = [Real(1, 6)] * steps + [Real(10, 100)] * steps
    return Problem(name, Kind.CONSTRAINED, variables, cantilever, 2 * steps + 1)


SPRING = Problem(
    "spring",
    Kind.CONSTRAINED,
    [Real(0.05, 0.24, True), Real(0.25, 1.3, True), Real(2, 15)],
    spring,
    constraint_count=4,
    published=0.0126652,
)
WELDED_BEAM = Problem(
    "welded-beam",
    Kind.CONSTRAINED,
    [Real(0.125, 2), Real(0.1, 10), Real(0.1, 10), Real(0.1, 2)],
    welded_beam,
    constraint_count=5,
    published=1.724852,
)
SPEED_REDUCER = Problem(
    "speed-reducer",
    Kind.CONSTRAINED,
    [
        *[Real(2.6, 3.6), Real(0.7, 0.8), Real(17, 28)],
        *[Real(7.3, 8.3), Real(7.3, 8.3), Real(2.9, 3.9), Real(5, 5.5)],
    ],
    speed_reducer,
    constraint_count=9,
    published=2994.471,
)
TRUSS = Problem("truss", Kind.CONSTRAINED, [Real(0.1, 35)] * 10, truss, 12, published=5060.85)
CANTILEVER = _cantilever_of(10, "cantilever")
HEAT_EXCHANGERS = Problem(
    "heat-exchangers",
    Kind.CONSTRAINED,
    [Real(100, 1e4, True), *[Real(1000, 1e4, True)] * 2, *[Real(10, 1000, True)] * 5],
    heat_exchangers,
    constraint_count=6,
    published=7049.248,
)

LARGE = _cantilever_of(25, "cantilever-50")
