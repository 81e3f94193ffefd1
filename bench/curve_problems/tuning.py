"""The problems on which early stopping is tuned. The engineering ones have invented constants."""

import functools
import itertools
from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from small_budget.problem import Array, Integer, Outputs, Real, limited

from curve_problems.problem import CurveProblem

Singles = NDArray[np.float32]


@functools.cache
def _digits() -> tuple[Singles, Singles]:
    """Shuffled images, with a constant for the bias, and their one-hot labels, as columns."""
    from sklearn.datasets import load_digits

    images, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    inputs = np.column_stack([(images - images.mean(axis=0)) / 8, np.ones(len(labels))])
    return inputs[order].T.astype(np.float32), np.eye(10, dtype=np.float32)[:, labels[order]]


def _softmax(scores: Singles) -> Singles:
    weights = np.exp(scores - scores.max(axis=0))
    return np.asarray(weights / weights.sum(axis=0))


def digits_network(
    rate: float, rate_decay: float, momentum: float, penalty: float, spread: float, width: int
) -> Iterator[Outputs]:
    """The validation log loss of a network with one layer of rectifiers on scikit-learn's digits,
    after each epoch of stochastic gradient descent with momentum."""
    inputs, labels = _digits()
    batches = [
        (inputs[:, i : i + 100].copy(), labels[:, i : i + 100].copy()) for i in (0, 100, 200)
    ]
    held_inputs, held_labels = inputs[:, 300:600].copy(), labels[:, 300:600].copy()
    # A wider network starts with the units of a narrower one.
    start = spread * np.random.default_rng(1).standard_normal((width, 75), dtype=np.float32)
    first, second = start[:, :65].copy(), start[:, 65:].T.copy()
    velocities = np.zeros_like(first), np.zeros_like(second)
    for epoch in itertools.count():
        for batch, targets in batches:
            hidden = np.maximum(first @ batch, 0)
            errors = (_softmax(second @ hidden) - targets) / batch.shape[1]
            gradients = ((second.T @ errors) * (hidden > 0)) @ batch.T, errors @ hidden.T
            for layer, velocity, gradient in zip(
                (first, second), velocities, gradients, strict=True
            ):
                velocity *= momentum
                velocity += gradient + penalty * layer
                layer -= rate / (1 + rate_decay * epoch) * velocity
        chances = _softmax(second @ np.maximum(first @ held_inputs, 0))
        yield Outputs(-float(np.log((chances * held_labels).sum(axis=0) + 1e-7).mean()))


@functools.cache
def _diabetes_splits() -> tuple[Array, Array]:
    """For nine thresholds of each feature, a row that is 1 for the patients below; the targets."""
    from sklearn.datasets import load_diabetes

    features, targets = load_diabetes(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(targets))
    features, targets = features[order], targets[order]
    thresholds = np.quantile(features[:280], np.arange(1, 10) / 10, axis=0)
    below = features.T[None] <= thresholds[:, :, None]
    return below.reshape(90, -1).astype(float), (targets - targets[:280].mean()) / targets.std()


@functools.cache
def _boosting_draws() -> tuple[Array, Array]:
    """For each round, the uniform numbers that select its rows and its splits."""
    random = np.random.default_rng(1)
    return random.random((100, 280)), random.random((100, 90))


def diabetes_boosting(
    rate: float, row_share: float, split_share: float, penalty: float, clip: float, least_leaf: int
) -> Iterator[Outputs]:
    """The validation error of stochastic gradient boosting with stumps and Huber's loss on
    scikit-learn's diabetes data, after every two rounds. A high rate leads, and then overfits."""
    below, errors = _diabetes_splits()
    training = below[:, :280].copy()
    for round_number, (row_draws, split_draws) in enumerate(
        zip(*_boosting_draws(), strict=True), 1
    ):
        rows = (row_draws < row_share).astype(float)
        pulls = rows * errors[:280].clip(-clip, clip)
        left_count, left_sum = training @ rows, training @ pulls
        right_count, right_sum = rows.sum() - left_count, pulls.sum() - left_sum
        left, right = left_sum / (left_count + penalty), right_sum / (right_count + penalty)
        allowed = (split_draws < split_share) & (np.minimum(left_count, right_count) >= least_leaf)
        best = np.argmax(allowed * (left * left_sum + right * right_sum))
        if allowed[best]:
            errors = errors - rate * (right[best] + (left[best] - right[best]) * below[best])
        if round_number % 2 == 0:
            yield Outputs(float(errors[280:] @ errors[280:]) / len(errors[280:]))


@functools.cache
def _two_grids() -> tuple[Array, Array, Array, Array]:
    """The operators along and across the flow, scaled so that their diagonals sum to 1, the
    interpolation along one axis, and the inverse of Galerkin's coarse operator."""
    size = 23
    second_difference = 2 * np.eye(size) - np.eye(size, k=1) - np.eye(size, k=-1)
    along = second_difference + 0.4 * (np.eye(size) - np.eye(size, k=-1))
    across = 0.02 * second_difference
    along, across = (each / (along[0, 0] + across[0, 0]) for each in (along, across))
    interpolation = np.maximum(1 - abs(np.arange(size)[:, None] - np.arange(1, size, 2)) / 2, 0)
    coarse_along, coarse_across, mass = (
        interpolation.T @ each @ interpolation for each in (along, across, np.eye(size))
    )
    coarse = np.kron(coarse_along, mass) + np.kron(mass, coarse_across)
    return along, across, interpolation, np.linalg.inv(coarse)


def multigrid(
    first: float, second: float, third: float, correction: float, momentum: float
) -> Iterator[Outputs]:
    """The decimal logarithm of the residual of anisotropic convection and diffusion, after each
    two-grid cycle with three weighted Jacobi sweeps. An unstable mode may take long to show."""
    along, across, interpolation, coarse_inverse = _two_grids()
    source = np.zeros_like(along)
    source[4:9, 6:13] = 1
    field = previous = np.zeros_like(source)

    def residual(field: Array) -> Array:
        return source - along @ field - field @ across

    while True:
        field, previous = field + momentum * (field - previous), field
        field += first * residual(field)
        field += second * residual(field)
        coarse = interpolation.T @ residual(field) @ interpolation
        change = (coarse_inverse @ coarse.ravel()).reshape(coarse.shape)
        field += correction * interpolation @ change @ interpolation.T
        field += third * residual(field)
        yield Outputs(float(np.log10(np.linalg.norm(residual(field)))))


def tubular_reactor(
    feed: float, front: float, middle: float, back: float, speed: float
) -> Iterator[Outputs]:
    """The share of the feed that does not leave as B, from exothermic reactions A -> B -> C in a
    tube with three cooling zones, marched in pseudo-time to its steady state. Temperatures are in
    kelvin. The tube starts full of A and its bed heats slowly, so the yield overshoots."""
    cells, time_step = 12, 0.04
    coolant = np.repeat([front, middle, back], cells // 3)
    # The rows are A, B and the temperature, and the first column is the inlet.
    state = np.repeat([[1.0], [0.0], [350.0]], cells + 1, axis=1)
    state[2, 0] = feed
    inside, upstream = state[:, 1:], state[:, :-1]
    activation, rate_at_350 = np.array([[6000.0], [11000.0]]), np.array([[1.6], [0.25]])
    heat_capacity = 4
    courant = speed * cells * time_step * np.array([[1], [1], [1 / heat_capacity]])
    effects = np.array([[-1, 0], [1, -1], [60 / heat_capacity, 60 / heat_capacity]])
    while True:
        for _ in range(5):
            inside += courant * (upstream - inside)
            rates = rate_at_350 * np.exp(activation / 350 - activation / inside[2])
            inside += effects @ (-inside[:2] * np.expm1(-time_step * rates))
            inside[2] += time_step * 3 / heat_capacity * (coolant - inside[2])
        yield Outputs(1 - float(inside[1, -1]))


def pid_loop(
    gain: float, reset: float, lead: float, smoothing: float, weight: float, tracking: float
) -> Iterator[Outputs]:
    """The accumulated absolute error of a PID controller on three lags with a dead time, a valve
    that saturates and a noisy sensor. The set point steps at once, and the load after 12 s. The
    valve's whole travel has a limit."""
    time_step = 0.02
    noise = iter(np.random.default_rng(0).normal(0, 0.002, 2000).tolist())
    pipe = deque([0.0] * 25)
    first = second = output = filtered = integral = valve = error = travel = 0.0
    for step in itertools.count():
        load = -0.5 if step >= 24 else 0.0
        for sensor_error in itertools.islice(noise, 25):
            measured = output + sensor_error
            slope = (measured - filtered) / (smoothing + time_step)
            filtered += time_step * slope
            demand = gain * (weight - measured - lead * slope) + integral
            opening = min(max(demand, 0.0), 2.0)
            integral += time_step * (gain * (1 - measured) / reset + (opening - demand) / tracking)
            travel += abs(opening - valve)
            valve = opening
            pipe.append(valve + load)
            first += time_step * (pipe.popleft() - first) / 2
            second += time_step * (first - second)
            output += time_step * (second - output) / 0.5
            error += time_step * abs(1 - output)
        yield limited(error, travel / 25 - 1)


PROBLEMS = [
    CurveProblem(
        {
            "rate": Real(0.01, 1, log=True),
            "rate_decay": Real(0.003, 1, log=True),
            "momentum": Real(0, 0.95),
            "penalty": Real(1e-5, 0.03, log=True),
            "spread": Real(0.003, 0.5, log=True),
            "width": Integer(8, 40),
        },
        30,
        digits_network,
    ),
    CurveProblem(
        {
            "rate": Real(0.02, 1, log=True),
            "row_share": Real(0.2, 1),
            "split_share": Real(0.05, 1),
            "penalty": Real(0.1, 100, log=True),
            "clip": Real(0.2, 3, log=True),
            "least_leaf": Integer(1, 40),
        },
        50,
        diabetes_boosting,
    ),
    CurveProblem(
        {
            "first": Real(0.2, 1.2),
            "second": Real(0.3, 1.5),
            "third": Real(0.5, 3),
            "correction": Real(0.3, 1.8),
            "momentum": Real(0, 0.7),
        },
        40,
        multigrid,
    ),
    CurveProblem(
        {
            "feed": Real(300, 380),
            "front": Real(290, 370),
            "middle": Real(290, 370),
            "back": Real(290, 370),
            "speed": Real(0.4, 2, log=True),
        },
        50,
        tubular_reactor,
    ),
    CurveProblem(
        {
            "gain": Real(0.3, 8, log=True),
            "reset": Real(0.8, 20, log=True),
            "lead": Real(0.05, 3, log=True),
            "smoothing": Real(0.02, 1, log=True),
            "weight": Real(0, 1),
            "tracking": Real(0.1, 10, log=True),
        },
        60,
        pid_loop,
        limit_count=1,
    ),
]
