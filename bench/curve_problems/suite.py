"""The problems, their split, and the scale on which a value's quality is measured."""

import functools
import json
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from small_budget.problem import Array
from small_budget.suite import MOST_DIGITS

from curve_problems import held_out, tuning
from curve_problems.problem import Point

SETS = {"tuning": tuning.PROBLEMS, "held-out": held_out.PROBLEMS}
PROBLEMS = {problem.name: problem for members in SETS.values() for problem in members}

_REFERENCES_PATH = Path(__file__).with_name("references.json")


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


@functools.cache
def references() -> dict[str, Reference]:
    """What early_stopping_references.py found."""
    stored = json.loads(_REFERENCES_PATH.read_text())
    return {name: Reference(**fields) for name, fields in stored.items()}


def store_reference(name: str, reference: Reference) -> None:
    known = references()
    known[name] = reference
    lines = [f'  "{key}": {json.dumps(asdict(known[key]))}' for key in sorted(known)]
    _REFERENCES_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def digits(problem: str, values: Array) -> Array:
    """The decades of the gap to the optimum that each value closes. Infinity closes none."""
    reference = references()[problem]
    gaps = (values - reference.optimum) / reference.scale
    if gaps.min() < 0:
        warnings.warn(f"{problem}: {values.min():.5g} beats the reference", stacklevel=1)
    return np.asarray(np.log10(1 / np.clip(gaps, 10.0**-MOST_DIGITS, 1)))
