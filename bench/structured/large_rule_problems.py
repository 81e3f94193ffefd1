"""Problems like those of rule_problems.py, with 10 to 16 variables, which 100 evaluations seldom
solve to four digits."""

import numpy as np
from small_budget import constrained
from small_budget.problem import Outputs, limited

from structured.problem import Mixture, Params, Space, Vector, problem


@problem(
    "tapered-beam",
    Space(
        {"width": Vector([1] * 8, [6] * 8), "height": Vector([10] * 8, [100] * 8)},
        [
            *(f"height[{step}] <= 20 * width[{step}]" for step in range(8)),
            *(f"height[{step}] <= height[{step + 1}] + 6" for step in range(7)),
        ],
    ),
    limits=9,
)
def tapered_beam(p: Params) -> Outputs:
    """The stepped beam of small_budget.constrained, with rules on its shapes and steps."""
    outputs = constrained.cantilever(np.concatenate([p.width, p.height]))
    return limited(outputs.value, outputs.constraints[:8], outputs.constraints[-1])


_INFLOWS = np.array([4, 5, 9, 16, 20, 14, 8, 5, 4, 4, 5, 6])
_DEMANDS = np.array([26, 25, 21, 16, 13, 15, 20, 22, 18, 19, 23, 27])


def _released_by(month: int) -> str:
    return " + ".join(f"release[{earlier}]" for earlier in range(month + 1))


@problem(
    "reservoir",
    Space(
        {"release": Vector([2] * 12, [20] * 12)},
        [
            f"sum(release) == {_INFLOWS.sum()}",
            *(f"{_released_by(m)} <= {_INFLOWS[: m + 1].sum() + 12}" for m in (1, 2, 3)),
            *(f"{_released_by(m)} >= {_INFLOWS[: m + 1].sum() - 14}" for m in (4, 5, 6, 7)),
        ],
    ),
)
def reservoir(p: Params) -> Outputs:
    """The cost of the power that a dam leaves to other plants in a year. The lake ends as it began,
    and may neither run dry in spring nor spill in summer."""
    stored = 20 + np.cumsum(_INFLOWS - p.release) - (_INFLOWS - p.release) / 2
    head = np.cbrt(np.logaddexp(0, stored) / 20) - 0.01 * p.release
    power = 1.6 * p.release * head * (1 - 0.003 * (p.release - 10) ** 2)
    return Outputs(float(np.exp((_DEMANDS - power) / 5).sum()))


_BANDS = np.linspace(0, 1, 24)
_ABSORPTION = 9 * np.exp(-(((_BANDS[:, None] - np.linspace(0, 1, 7)) / 0.16) ** 2))


@problem(
    "two-coats",
    Space(
        {"top": Mixture([0] * 7, [1] * 7), "ground": Mixture([0] * 7, [1] * 7)},
        ["top[1] + ground[1] <= 0.3"],
    ),
    limits=1,
)
def two_coats(p: Params) -> Outputs:
    """The colour error of a glaze over a ground coat, each a mixture of a white and six pigments,
    under a limit on fading. One pigment is scarce."""
    strength = np.array([0, 1.2, 0.7, 1, 0.8, 1.4, 0.9])
    ratio = 0.02 + _ABSORPTION @ (strength * p.ground) / (0.3 + 4 * p.ground[0])
    reflectance = np.exp(-0.5 * _ABSORPTION @ (strength * p.top)) / (
        1 + ratio + np.sqrt(ratio**2 + 2 * ratio)
    )
    wanted = 0.06 + 0.5 * np.exp(-(((_BANDS - 0.6) / 0.15) ** 2)) + 0.2 * (_BANDS > 0.9)
    fading = (3 * p.top + p.ground) @ [0, 0.5, 2, 1, 0.6, 1.5, 3]
    return limited(float(np.sqrt(np.mean(np.log(reflectance / wanted) ** 2))), fading / 1.2 - 1)


_CENTRES = [(2.5, 0.4, 1.3), (5.5, -1.2, 1.5), (8, 0.9, 1.0)]


@problem(
    "robot-path",
    Space(
        {"x": Vector([0] * 6, [10] * 6), "y": Vector([-4] * 6, [4] * 6)},
        [
            "x[0]**2 + y[0]**2 <= 3.6",
            *(f"(x[{i + 1}] - x[{i}])**2 + (y[{i + 1}] - y[{i}])**2 <= 3.6" for i in range(5)),
            "(10 - x[5])**2 + y[5]**2 <= 3.6",
            *(
                f"(x[{i}] - {x})**2 + (y[{i}] - {y})**2 >= {radius}**2"
                for i in range(6)
                for x, y, radius in _CENTRES
            ),
        ],
    ),
)
def robot_path(p: Params) -> Outputs:
    """The energy of a drive over a slope through six waypoints, which are a short step apart and
    clear of three obstacles. The allowed region is tiny, and in several parts."""
    steps = np.diff(np.concatenate([[0], p.x + 1j * p.y, [10]]))
    ground = np.concatenate([[0], 0.5 * np.sin(0.6 * p.x) * p.y, [0]])
    turning = np.abs(np.diff(steps)) ** 2
    return Outputs(
        float(turning.sum() + np.sum(np.diff(ground) ** 2) + 0.1 * np.abs(steps**2).sum())
    )


@problem(
    "stiff-truss",
    Space(
        {"area": Vector([0.1] * 10, [35] * 10)},
        ["dot(area, [1, 1, 1, 1, 1, 1, 1.414, 1.414, 1.414, 1.414]) <= 100"],
    ),
    limits=10,
    held_out=True,
)
def stiff_truss(p: Params) -> Outputs:
    """The mean sag of the ten-bar truss of small_budget.constrained, with a rule on its weight and
    limits on its stresses."""
    constraints = constrained.truss(p.area).constraints
    return limited(float(np.sum(constraints[10:] + 1)), constraints[:10])


# For each pipe: the pipe that feeds it, its kilometres, and the litres a second drawn at its end.
_PIPES = [
    *[
        (-1, 2.0, 5),
        (0, 1.2, 12),
        (1, 0.8, 9),
        (2, 1.5, 14),
        (0, 1.0, 6),
        (4, 0.7, 20),
        (5, 1.8, 4),
    ],
    *[(1, 0.6, 8), (7, 1.1, 3), (4, 1.4, 10), (9, 0.9, 7), (2, 0.5, 16)],
]
_OUTLETS = [3, 6, 8, 10, 11]


@problem(
    "water-main",
    Space(
        {"bore": Vector([0.05] * 12, [0.5] * 12), "pump": Vector([10], [80])},
        [
            " + ".join(f"{km} * bore[{pipe}]**1.5" for pipe, (_, km, _) in enumerate(_PIPES))
            + " <= 1.1",
            *(f"bore[{pipe}] <= bore[{feed}]" for pipe, (feed, _, _) in enumerate(_PIPES) if pipe),
        ],
    ),
    limits=5,
    held_out=True,
)
def water_main(p: Params) -> Outputs:
    """The cost of pumping and leakage in a branched main of twelve pipes, which narrow downstream
    and share a budget, under limits on the pressure at five outlets."""
    flows = np.array([drawn for _, _, drawn in _PIPES]) / 1000
    for pipe in range(len(_PIPES) - 1, 0, -1):
        flows[_PIPES[pipe][0]] += flows[pipe]
    heads = np.zeros(len(_PIPES))
    for pipe, (feed, km, _) in enumerate(_PIPES):
        loss = 1.3 * km * flows[pipe] ** 1.852 / p.bore[pipe] ** 4.87
        heads[pipe] = (heads[feed] if pipe else p.pump[0]) - loss
    leakage = p.bore @ np.sqrt(np.logaddexp(0, heads))
    return limited(p.pump[0] + leakage, np.arcsinh(1 - heads[_OUTLETS] / [20, 15, 25, 18, 22]))


PROBLEMS = [tapered_beam, reservoir, two_coats, robot_path, stiff_truss, water_main]
