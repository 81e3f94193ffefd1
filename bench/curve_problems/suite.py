"""The problems, their split, and the scale on which a value's quality is measured."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from small_budget.problem import Array
from small_budget.reference_file import ReferenceFile
from small_budget.suite import MOST_DIGITS

from curve_problems import held_out, tuning
from curve_problems.problem import Point

SETS = {"tuning": tuning.PROBLEMS, "held-out": held_out.PROBLEMS}
PROBLEMS = {problem.name: problem for members in SETS.values() for problem in members}


@dataclass(frozen=True)
class Reference:
    # The least feasible value known, and where it lies.
    optimum: float
    point: Point
    # The median value of random feasible points.
    typical: float
    # The rank correlations of the value at a tenth of the steps with the final one: among random
    # points, and among the best tenth of the feasible ones.
    random_correlation: float
    good_correlation: float

    @property
    def scale(self) -> float:
        """The gap that counts as no digits."""
        return min(self.typical - self.optimum, 10 * abs(self.optimum))


# What early_stopping_references.py found.
REFERENCES = ReferenceFile(Path(__file__).with_name("references.json"), Reference)


def digits(problem: str, values: Array) -> Array:
    """The decades of the gap to the optimum that each value closes. Infinity closes none."""
    reference = REFERENCES.by_problem[problem]
    gaps = (values - reference.optimum) / reference.scale
    if gaps.min() < 0:
        warnings.warn(f"{problem}: {values.min():.5g} beats the reference", stacklevel=1)
    return np.asarray(np.log10(1 / np.clip(gaps, 10.0**-MOST_DIGITS, 1)))
