"""Ten smooth problems on manifolds, with random instances whose optima have closed forms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from bridge import Curved, Manifold, Point
from numpy.random import Generator


@dataclass(frozen=True)
class Problem:
    """`cost` and `start` are in the manifold's natural form, a vector or a matrix."""

    manifold: Curved
    cost: Callable[[Point], float]
    optimum: float
    start: Point


def nearest_rotation(matrix: Point) -> Point:
    left, _, right = np.linalg.svd(matrix)
    left[:, -1] *= np.sign(np.linalg.det(left @ right))
    return np.asarray(left @ right)


def nearest(manifold: Curved, numbers: Point) -> Point:
    """The projection of an array of the natural shape."""
    match manifold.kind:
        case Manifold.SPHERE:
            return numbers / float(np.linalg.norm(numbers))
        case Manifold.ROTATION:
            return nearest_rotation(numbers)
        case Manifold.RIGID_MOTION:
            motion = np.eye(len(numbers))
            motion[:-1, :-1] = nearest_rotation(numbers[:-1, :-1])
            motion[:-1, -1] = numbers[:-1, -1]
            return motion
        case Manifold.SPD:
            values, vectors = np.linalg.eigh((numbers + numbers.T) / 2)
            floor = 1e-12 * np.abs(values).max()
            return np.asarray(vectors * np.maximum(values, floor) @ vectors.T)
        case Manifold.FIXED_RANK:
            left, values, right = np.linalg.svd(numbers, full_matrices=False)
            values[manifold.rank :] = 0
            return np.asarray(left * values @ right)
        case Manifold.STIEFEL | Manifold.GRASSMANN:
            left, _, right = np.linalg.svd(numbers, full_matrices=False)
            return np.asarray(left @ right)
    raise ValueError(f"no problem lies on {manifold.kind.name}")


def random_rotation(size: int, random: Generator) -> Point:
    return nearest_rotation(random.normal(size=(size, size)))


def weighted_trace(manifold: Curved, spectrum: Point, weights: Point, random: Generator) -> Problem:
    """trace(X' A X diag(weights)), least when the heaviest column is A's first eigenvector."""
    axes = random_rotation(manifold.rows, random)
    shape = (manifold.rows, manifold.columns) if manifold.columns else (manifold.rows,)
    return Problem(
        manifold,
        lambda point: float(np.sum(spectrum @ (axes @ point) ** 2 * weights)),
        float(np.sort(spectrum)[: len(weights)] @ np.sort(weights)[::-1]),
        nearest(manifold, random.normal(size=shape)),
    )


def rayleigh(spectrum: Point, random: Generator) -> Problem:
    return weighted_trace(Curved(Manifold.SPHERE, len(spectrum)), spectrum, np.ones(1), random)


def dominant_subspace(random: Generator) -> Problem:
    return weighted_trace(Curved(Manifold.GRASSMANN, 10, 3), -np.arange(10.0), np.ones(3), random)


def brockett(random: Generator) -> Problem:
    return weighted_trace(Curved(Manifold.STIEFEL, 8, 3), np.arange(8.0), np.arange(1.0, 4), random)


def noisy_pairs(random: Generator) -> tuple[Point, Point]:
    """Twenty points as columns, and their images under a rotation."""
    source = random.normal(size=(3, 20))
    return source, random_rotation(3, random) @ source + 0.1 * random.normal(size=source.shape)


def wahba(random: Generator) -> Problem:
    source, target = noisy_pairs(random)

    def cost(rotation: Point) -> float:
        return float(np.sum((rotation @ source - target) ** 2))

    optimum = cost(nearest_rotation(target @ source.T))
    return Problem(Curved(Manifold.ROTATION, 3), cost, optimum, random_rotation(3, random))


def registration(random: Generator) -> Problem:
    source, target = noisy_pairs(random)
    target += random.normal(size=(3, 1))

    def cost(motion: Point) -> float:
        return float(np.sum((motion[:3, :3] @ source + motion[:3, 3:] - target) ** 2))

    # Kabsch's solution.
    best = np.eye(4)
    best[:3, :3] = nearest_rotation((target - target.mean(axis=1, keepdims=True)) @ source.T)
    best[:3, 3] = (target - best[:3, :3] @ source).mean(axis=1)
    manifold = Curved(Manifold.RIGID_MOTION, 3)
    return Problem(manifold, cost, cost(best), nearest(manifold, random.normal(size=(4, 4))))


def karcher_mean(condition: float, random: Generator) -> Problem:
    """The mean squared distance to G exp(S) G' and G exp(-S) G', which is |S|^2 at G G'."""
    size = 5
    spread = np.geomspace(condition**-0.25, condition**0.25, size)
    inverse_factor = random_rotation(size, random) / spread @ random_rotation(size, random)
    logarithms = random.normal(size=size)
    whiteners = np.stack(
        [np.diag(np.exp(sign * logarithms / 2)) @ inverse_factor for sign in (-1, 1)]
    )

    def cost(point: Point) -> float:
        # Singular values of factors keep the digits that eigenvalues of the products would lose.
        try:
            roots = np.linalg.svd(whiteners @ np.linalg.cholesky(point), compute_uv=False)
        except np.linalg.LinAlgError:
            return np.inf
        return float(2 * np.sum(np.log(roots) ** 2))

    factor = random_rotation(size, random) * np.exp(random.normal(size=size) / 4)
    optimum = float(logarithms @ logarithms)
    return Problem(Curved(Manifold.SPD, size), cost, optimum, factor @ factor.T)


def low_rank(random: Generator) -> Problem:
    manifold = Curved(Manifold.FIXED_RANK, 8, 6, 2)
    target = random.normal(size=(8, 6))

    def cost(point: Point) -> float:
        return float(np.sum((point - target) ** 2))

    start = nearest(manifold, random.normal(size=target.shape))
    return Problem(manifold, cost, cost(nearest(manifold, target)), start)


PROBLEMS: dict[str, Callable[[Generator], Problem]] = {
    "rayleigh-10": partial(rayleigh, np.arange(10.0)),
    "rayleigh-30": partial(rayleigh, np.arange(30.0)),
    "rayleigh-ill": partial(rayleigh, np.geomspace(1, 1e6, 10)),
    "wahba": wahba,
    "registration": registration,
    "karcher": partial(karcher_mean, 10),
    "karcher-ill": partial(karcher_mean, 1e6),
    "subspace": dominant_subspace,
    "brockett": brockett,
    "low-rank": low_rank,
}
