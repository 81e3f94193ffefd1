"""The problems that were set aside before any tuning. Report on them, and do not tune on them."""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np
from small_budget.problem import Array, Integer, Outputs, Real, limited

from curve_problems.problem import CurveProblem


@functools.cache
def _wine_table() -> tuple[Array, Array]:
    """The standardized table, and 1 for each of the 70% of its entries that are shown."""
    from sklearn.datasets import load_wine

    table = load_wine().data
    shown = np.random.default_rng(0).random(table.shape) < 0.7
    return (table - table.mean(axis=0)) / table.std(axis=0), shown.astype(float)


def wine_factorization(
    row_rate: float, column_rate: float, momentum: float, penalty: float, spread: float, rank: int
) -> Iterator[Outputs]:
    """The squared error on the hidden entries of scikit-learn's wine table, after each step of
    gradient descent with momentum on two factors. A weak penalty leads, and then overfits."""
    table, shown = _wine_table()
    hidden = (1 - shown) / (1 - shown).sum()
    # A higher rank starts with the factors of a lower one.
    start = spread * np.random.default_rng(1).standard_normal((rank, sum(table.shape)))
    rows, columns = start[:, : len(table)].T.copy(), start[:, len(table) :].copy()
    row_velocity, column_velocity = np.zeros_like(rows), np.zeros_like(columns)
    errors = rows @ columns - table
    while True:
        errors *= shown
        row_velocity = momentum * row_velocity + errors @ columns.T + penalty * rows
        column_velocity = momentum * column_velocity + rows.T @ errors + penalty * columns
        rows -= row_rate * row_velocity
        columns -= column_rate * column_velocity
        errors = rows @ columns - table
        yield Outputs(float(np.vdot(hidden, errors**2)))


@functools.cache
def _tumours() -> tuple[Array, Array]:
    """The shuffled cases' squared distances from 40 of the training cases, and their labels."""
    from sklearn.datasets import load_breast_cancer

    features, labels = load_breast_cancer(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    features = ((features - features.mean(axis=0)) / features.std(axis=0))[order]
    return ((features[:, None] - features[:40]) ** 2).mean(axis=2), labels[order].astype(float)


def tumour_classifier(
    rate: float, rate_decay: float, forgetting: float, penalty: float, radius: float
) -> Iterator[Outputs]:
    """The validation log loss of logistic regression on radial basis functions of scikit-learn's
    breast cancer data, after each epoch of Adam. `forgetting` is 1 less Adam's first beta."""
    distances, labels = _tumours()
    features = np.column_stack([np.exp(-distances / radius**2), np.ones(len(labels))])
    batches = itertools.cycle(
        [(features[i : i + 60], labels[i : i + 60]) for i in range(0, 240, 60)]
    )
    weights, mean, square = np.zeros((3, features.shape[1]))
    for update, (batch, targets) in enumerate(batches, 1):
        errors = 1 / (1 + np.exp(-batch @ weights)) - targets
        gradient = errors @ batch / len(batch) + penalty * weights
        mean += forgetting * (gradient - mean)
        square += 0.001 * (gradient**2 - square)
        unbiasing = math.sqrt(1 - 0.999**update) / (1 - (1 - forgetting) ** update)
        weights -= rate / (1 + rate_decay * update) * unbiasing * mean / (np.sqrt(square) + 1e-8)
        if update % 4 == 0:
            margins = (2 * labels[240:] - 1) * (features[240:] @ weights)
            yield Outputs(float(np.logaddexp(0, -margins).mean()))


@functools.cache
def _road() -> list[float]:
    """The height in metres at each 4 ms: a smooth random road that turns rough, with two humps."""
    times = 0.004 * np.arange(2500)
    frequencies = np.geomspace(0.4, 15, 60)
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, 60)
    waves = np.sin(2 * np.pi * times[:, None] * frequencies + phases) @ frequencies**-0.5
    humps = sum(0.07 * np.exp(-(((times - at) / 0.15) ** 2)) for at in (4.5, 8))
    return list(map(float, waves * np.interp(times, [0, 0.2, 3, 6], [0, 8e-4, 8e-4, 2e-3]) + humps))


def suspension(
    spring: float, bump: float, rebound: float, skyhook: float, gap: float, buffer: float
) -> Iterator[Outputs]:
    """The root mean square so far of the body's acceleration in a quarter car with a semi-active
    damper and rubber buffers, in SI units. The greatest stroke and the root mean square of the
    tyre's dynamic load have limits."""
    body_mass, wheel_mass, tyre_stiffness, time_step = 300, 40, 180e3, 0.004
    weight = 9.81 * (body_mass + wheel_mass)
    body = wheel = body_speed = wheel_speed = shaking = loading = greatest_stroke = 0.0
    for count, ground in enumerate(_road(), 1):
        stroke, speed = wheel - body, wheel_speed - body_speed
        force = spring * stroke + (bump if speed > 0 else rebound) * speed
        force += math.copysign(buffer * max(abs(stroke) - gap, 0), stroke)
        if body_speed * speed < 0:  # A damper can only take energy out.
            force -= skyhook * body_speed
        tyre_load = max(tyre_stiffness * (ground - wheel), -weight)
        body_speed += time_step * force / body_mass
        wheel_speed += time_step * (tyre_load - force) / wheel_mass
        body += time_step * body_speed
        wheel += time_step * wheel_speed
        shaking += (force / body_mass) ** 2
        loading += (tyre_load / weight) ** 2
        greatest_stroke = max(greatest_stroke, abs(stroke))
        if count % 50 == 0:
            excesses = greatest_stroke / 0.045 - 1, math.sqrt(loading / count) / 0.14 - 1
            yield limited(math.sqrt(shaking / count), excesses)


@functools.cache
def _pratt_truss() -> tuple[Array, Array]:
    """For each bar, a row with 1 and -1 at its ends, and a one-hot row for its group: lower chord,
    upper chord, post or diagonal. Joints 0 to 8 are on the deck, and 9 to 15 are above 1 to 7."""
    groups = [
        [(joint, joint + 1) for joint in range(8)],
        [(0, 9), *((joint, joint + 1) for joint in range(9, 15)), (15, 8)],
        [(joint, joint + 8) for joint in range(1, 8)],
        [(9, 2), (10, 3), (11, 4), (13, 4), (14, 5), (15, 6)],
    ]
    ends = np.eye(16)[np.concatenate(groups)]
    return ends[:, 0] - ends[:, 1], np.repeat(np.eye(4), [len(group) for group in groups], axis=0)


def truss_bridge(
    end: float, outer: float, inner: float, crown: float, upper: float, post: float, diagonal: float
) -> Iterator[Outputs]:
    """The mean sag in millimetres of a loaded bridge of 32 m and 0.3 cubic metres of steel, found
    by dynamic relaxation: it starts at zero, overshoots and rings down. The variables are four
    heights, and three cross-sections relative to the lower chord's."""
    incidence, groups = _pratt_truss()
    deck = 4.0 * np.arange(9)
    heights = np.array([end, outer, inner, crown, inner, outer, end])
    bars = incidence @ np.concatenate([deck, deck[1:8] + 1j * heights])
    lengths, areas = abs(bars), groups @ [1, upper, post, diagonal]
    stiffnesses = 210e9 * areas * 0.3 / (areas @ lengths) / lengths
    # A column for each joint's horizontal movement, and then one for each joint's vertical one.
    stretches = np.hstack(
        [incidence * part(bars / lengths)[:, None] for part in (np.real, np.imag)]
    )
    loads = np.zeros(32)
    loads[17:24] = -100e3
    supports = [0, 16, 24]
    stretches, loads = np.delete(stretches, supports, axis=1), np.delete(loads, supports)
    stiffness = stretches.T @ (stiffnesses[:, None] * stretches)
    # By Gershgorin's theorem, these fictitious masses keep a time step of 1 stable.
    masses = abs(stiffness).sum(axis=1) / 3
    movements, velocities = np.zeros((2, len(loads)))
    while True:
        for _ in range(8):
            velocities = 0.97 * velocities + (loads - stiffness @ movements) / masses
            movements += velocities
        yield Outputs(float(1000 * loads @ movements / abs(loads.sum())))


PROBLEMS = [
    CurveProblem(
        {
            "row_rate": Real(0.003, 0.2, log=True),
            "column_rate": Real(0.0003, 0.02, log=True),
            "momentum": Real(0, 0.9),
            "penalty": Real(0.1, 10, log=True),
            "spread": Real(0.01, 0.5, log=True),
            "rank": Integer(1, 10),
        },
        80,
        wine_factorization,
    ),
    CurveProblem(
        {
            "rate": Real(0.01, 3, log=True),
            "rate_decay": Real(0.001, 0.3, log=True),
            "forgetting": Real(0.02, 1, log=True),
            "penalty": Real(1e-6, 0.01, log=True),
            "radius": Real(0.5, 8, log=True),
        },
        40,
        tumour_classifier,
    ),
    CurveProblem(
        {
            "spring": Real(8e3, 50e3, log=True),
            "bump": Real(300, 4000, log=True),
            "rebound": Real(300, 4000, log=True),
            "skyhook": Real(0, 4000),
            "gap": Real(0.015, 0.07),
            "buffer": Real(1e4, 3e5, log=True),
        },
        50,
        suspension,
        limit_count=2,
    ),
    CurveProblem(
        {
            **dict.fromkeys(["end", "outer", "inner", "crown"], Real(2, 12)),
            **dict.fromkeys(["upper", "post", "diagonal"], Real(0.25, 3, log=True)),
        },
        60,
        truss_bridge,
    ),
]
