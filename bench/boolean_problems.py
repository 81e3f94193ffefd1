"""Functions of bits with known maxima."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pycosat
from numpy.typing import NDArray

Bitstring = NDArray[np.int8]


@dataclass(frozen=True)
class Problem:
    """To be maximized. A solver sees `value` plus normal noise of deviation `noise`."""

    size: int
    value: Callable[[Bitstring], float]
    optimum: float
    noise: float = 0.0


def scrambled(problem: Problem, random: np.random.Generator) -> Problem:
    order = random.permutation(problem.size)
    flips = random.integers(2, size=problem.size, dtype=np.int8)
    return replace(problem, value=lambda bits: problem.value(bits[order] ^ flips))


def spin_glass(path: Path) -> Problem:
    """Line 1 starts with the ground state's energy; from line 3 on, each is `i j J`."""
    ground_energy = float(path.read_text().split()[0])
    first, second, couplings = np.loadtxt(path, skiprows=2, dtype=np.int64, unpack=True)

    def value(bits: Bitstring) -> float:
        return float(couplings @ (1 - 2 * (bits[first] ^ bits[second])))

    return Problem(int(max(first.max(), second.max())) + 1, value, -ground_energy)


def distorted(problem: Problem) -> Problem:
    def distort(value: float) -> float:
        return float(np.exp(value / 10))

    return Problem(problem.size, lambda b: distort(problem.value(b)), distort(problem.optimum))


def traps(size: int) -> Problem:
    scores = np.array([4, 3, 2, 1, 0, 5])
    return Problem(size, lambda bits: float(scores[bits.reshape(-1, 5).sum(axis=1)].sum()), size)


def nk_chain(size: int, random: np.random.Generator) -> Problem:
    """A random table for each five neighbouring bits."""
    tables = random.random((size - 4, 32))
    rows = np.arange(size - 4)
    best = np.zeros(16)  # For each value of the last four bits so far.
    for table in tables:
        best = (np.repeat(best, 2) + table).reshape(2, 16).max(axis=0)

    def value(bits: Bitstring) -> float:
        return float(tables[rows, np.convolve(bits, [1, 2, 4, 8, 16], "valid")].sum())

    return Problem(size, value, float(best.max()))


def max_3sat(size: int, clauses: int, random: np.random.Generator) -> Problem:
    """Uniform formulas are drawn until one is satisfiable."""
    while True:
        variables = np.array([random.choice(size, 3, replace=False) for _ in range(clauses)])
        wanted = random.integers(2, size=variables.shape)
        if pycosat.solve(((variables + 1) * (2 * wanted - 1)).tolist()) != "UNSAT":
            break
    return Problem(size, lambda bits: float((bits[variables] == wanted).any(axis=1).sum()), clauses)


def one_max(size: int) -> Problem:
    return Problem(size, lambda bits: float(bits.sum()), size)


def leading_ones(size: int) -> Problem:
    return Problem(size, lambda bits: float(np.cumprod(bits).sum()), size)


def hiff(levels: int) -> Problem:
    """Hierarchical if-and-only-if: each aligned block of equal bits scores its length."""
    size = 2**levels
    blocks = [(start, 2**k) for k in range(levels + 1) for start in range(0, size, 2**k)]
    starts, lengths = np.array(blocks).T

    def value(bits: Bitstring) -> float:
        ones = np.array([0, *itertools.accumulate(bits.tolist())])
        return float(lengths @ ((ones[starts + lengths] - ones[starts]) % lengths == 0))

    return Problem(size, value, size * (levels + 1))
