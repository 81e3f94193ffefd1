"""Mixed problems with a known optimum: COCO's bbob-mixint, and nine kinds with choices."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import coco_targets
import numpy as np
from bridge import Point
from numpy.random import Generator
from numpy.typing import NDArray

# Every real variable lies between -BOUND and BOUND.
BOUND = 5.0

Options = NDArray[np.intp]


@dataclass(frozen=True)
class Problem:
    """A point holds the integers, then the reals, then the choices."""

    levels: Sequence[int]  # Of each integer, which counts from 0.
    reals: int
    options: Sequence[int]  # Of each choice.
    gap: Callable[[Point], float]  # To the optimum.

    @property
    def dimension(self) -> int:
        return len(self.levels) + self.reals + len(self.options)


def mixint(function: int, dimension: int, instances: Sequence[int]) -> Iterator[Problem]:
    """Each is valid until the next is taken."""
    for problem in coco_targets.problems("bbob-mixint", [function], dimension, instances):
        integers = problem.number_of_integer_variables
        levels = [int(upper) + 1 for upper in problem.upper_bounds[:integers]]
        gap = _less(problem, coco_targets.optimum(problem))
        yield Problem(levels, dimension - integers, [], gap)


def _less(objective: Callable[[Point], float], optimum: float) -> Callable[[Point], float]:
    return lambda point: float(objective(point)) - optimum


def _with_choices(
    reals: int, options: Sequence[int], gap: Callable[[Point, Options], float]
) -> Problem:
    return Problem([], reals, options, lambda x: float(gap(x[:reals], x[reals:].astype(np.intp))))


def _costs(random: Generator, choices: int, options: int) -> Callable[[Options], float]:
    """A sum over the choices, each of which has one free option and others at 0.1 to 10."""
    table = 10 ** random.uniform(-1, 1, (choices, options))
    rows = np.arange(choices)
    table[rows, random.integers(options, size=choices)] = 0
    return lambda chosen: float(table[rows, chosen].sum())


def _bowl(random: Generator, size: int, condition: float = 1) -> Callable[[Point], float]:
    rotation = np.linalg.qr(random.normal(size=(size, size))).Q
    root = np.geomspace(1, np.sqrt(condition), size)[:, None] * rotation
    center = random.uniform(-4, 4, size)
    return lambda x: float(np.square(root @ (x - center)).sum())


def _independent(random: Generator) -> Problem:
    """A sphere, plus the costs of five choices."""
    bowl, cost = _bowl(random, 5), _costs(random, 5, 5)
    return _with_choices(5, [5] * 5, lambda x, c: bowl(x) + cost(c))


def _long_list(random: Generator) -> Problem:
    """A sphere, plus the cost of one option in forty."""
    bowl, cost = _bowl(random, 4), _costs(random, 1, 40)
    return _with_choices(4, [40], lambda x, c: bowl(x) + cost(c))


def _all_kinds(random: Generator) -> Problem:
    """A rotated ellipsoid over three integers and four reals, plus the costs of three choices."""
    cost = _costs(random, 3, 4)
    best = np.concatenate([random.integers(21, size=3), random.uniform(-4, 4, 4)])
    units = np.array([0.5] * 3 + [1] * 4)
    root = np.geomspace(1, 30, 7)[:, None] * np.linalg.qr(random.normal(size=(7, 7))).Q * units

    def gap(x: Point) -> float:
        return float(np.square(root @ (x[:7] - best)).sum()) + cost(x[7:].astype(np.intp))

    return Problem([21] * 3, 4, [4] * 3, gap)


def _chain(random: Generator) -> Problem:
    """A sphere, plus a cost for each pair of neighbours among six choices."""
    bowl, tables = _bowl(random, 4), random.uniform(0, 3, (5, 3, 3))

    def cost(chosen: Options) -> float:
        return float(tables[np.arange(5), chosen[:-1], chosen[1:]].sum())

    least = min(cost(np.array(chosen)) for chosen in itertools.product(range(3), repeat=6))
    return _with_choices(4, [3] * 6, lambda x, c: bowl(x) + (cost(c) - least))


def _curvatures(random: Generator) -> Problem:
    """Each choice sets the weight of one real, and the options with low weights mislead."""
    center, cost = random.uniform(-4, 4, 5), _costs(random, 5, 4)
    weights = 10 ** random.uniform(-1, 2, (5, 4))
    return _with_choices(
        5, [4] * 5, lambda x, c: float(weights[np.arange(5), c] @ np.square(x - center)) + cost(c)
    )


def _product(random: Generator) -> Problem:
    """The choices' costs multiply an ellipsoid."""
    bowl, cost = _bowl(random, 6, 100), _costs(random, 4, 6)
    return _with_choices(6, [6] * 4, lambda x, c: (1 + bowl(x)) * (1 + cost(c)) - 1)


def _branches(random: Generator) -> Problem:
    """A choice says which of three pairs of reals counts, beside two that always do."""
    bowls, cost = [_bowl(random, 2, 10) for _ in range(4)], _costs(random, 1, 3)
    return _with_choices(
        8, [3], lambda x, c: bowls[c[0]](x[2 * c[0] : 2 * c[0] + 2]) + bowls[3](x[6:]) + cost(c)
    )


def _moved_optimum(random: Generator) -> Problem:
    """Each option of one choice has an optimum of its own."""
    bowls, cost = [_bowl(random, 4, 10) for _ in range(5)], _costs(random, 1, 5)
    return _with_choices(4, [5], lambda x, c: bowls[c[0]](x) + cost(c))


def _moved_coordinates(random: Generator) -> Problem:
    """Each of five choices moves the optimum of one real."""
    centers, cost = random.uniform(-3, 3, (5, 3)), _costs(random, 5, 3)
    return _with_choices(
        5, [3] * 5, lambda x, c: np.square(x - centers[np.arange(5), c]).sum() + cost(c)
    )


CHOICE_KINDS: dict[str, Callable[[Generator], Problem]] = {
    "independent": _independent,
    "long list": _long_list,
    "all kinds": _all_kinds,
    "chain": _chain,
    "curvatures": _curvatures,
    "product": _product,
    "branches": _branches,
    "moved optimum": _moved_optimum,
    "moved coordinates": _moved_coordinates,
}


def with_choices(kind: str, instances: Sequence[int]) -> Iterator[Problem]:
    for instance in instances:
        yield CHOICE_KINDS[kind](np.random.default_rng([instance, *kind.encode()]))
