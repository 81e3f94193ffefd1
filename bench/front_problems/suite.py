"""The problems, their split, and the measure: a share of the reference front's hypervolume."""

from dataclasses import dataclass
from pathlib import Path

import moocore
import numpy as np
from small_budget.problem import Array
from small_budget.reference_file import ReferenceFile

from front_problems import held_out, tuning

SETS = {"tuning": tuning.PROBLEMS, "held-out": held_out.PROBLEMS}
PROBLEMS = {problem.name: problem for members in SETS.values() for problem in members}

# Where the reference front spans the unit cube, the hypervolume's corner is this in each objective.
CORNER = 1.1


def _hypervolume(objectives: Array, ideal: list[float], nadir: list[float]) -> float:
    scaled = (objectives - ideal) / np.subtract(nadir, ideal)
    inside = scaled[(scaled < CORNER).all(axis=1)]
    return float(moocore.hypervolume(inside, ref=[CORNER] * len(ideal))) if len(inside) else 0.0


@dataclass(frozen=True)
class Reference:
    """The best and the worst of each objective on the reference front, and its hypervolume."""

    ideal: list[float]
    nadir: list[float]
    hypervolume: float

    @staticmethod
    def of(front: Array) -> "Reference":
        ideal, nadir = front.min(axis=0).tolist(), front.max(axis=0).tolist()
        return Reference(ideal, nadir, round(_hypervolume(front, ideal, nadir), 5))

    def share(self, objectives: Array) -> float:
        """Of the points whose objectives are the rows. An infinite row adds nothing."""
        return _hypervolume(objectives, self.ideal, self.nadir) / self.hypervolume


# What front_references.py found.
REFERENCES = ReferenceFile(Path(__file__).with_name("references.json"), Reference)
