"""The problems, their split, and the measure: a share of the reference front's hypervolume."""

import functools
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import moocore
import numpy as np
from small_budget.problem import Array

from front_problems import held_out, tuning

SETS = {"tuning": tuning.PROBLEMS, "held-out": held_out.PROBLEMS}
PROBLEMS = {problem.name: problem for members in SETS.values() for problem in members}

# Where the reference front spans the unit cube, the hypervolume's corner is this in each objective.
CORNER = 1.1
_REFERENCES_PATH = Path(__file__).with_name("references.json")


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


@functools.cache
def references() -> dict[str, Reference]:
    """What front_references.py found."""
    stored = json.loads(_REFERENCES_PATH.read_text())
    return {name: Reference(**fields) for name, fields in stored.items()}


def store_reference(name: str, reference: Reference) -> None:
    known = references()
    known[name] = reference
    lines = [f'  "{key}": {json.dumps(asdict(known[key]))}' for key in sorted(known)]
    _REFERENCES_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
