"""The problems in their fixed order, the split that follows from it, and the measure."""

import functools
import json
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from small_budget import bounds, calibration, constrained, mixed, nist, simulators
from small_budget.problem import Array, Problem

MOST_DIGITS = 4
REFERENCES_PATH = Path(__file__).with_name("references.json")

# Every third problem of a class is held out, so a new problem goes at the end of its class.
# A string names one of NIST's files.
_CLASSES: list[list[Problem | str]] = [
    [*bounds.PROBLEMS],
    [
        simulators.OPAMP,
        constrained.SPRING,
        constrained.WELDED_BEAM,
        constrained.SPEED_REDUCER,
        simulators.YAGI,
        constrained.TRUSS,
        constrained.CANTILEVER,
        constrained.HEAT_EXCHANGERS,
        simulators.ARCH,
    ],
    [*mixed.PROBLEMS],
    [
        calibration.KINETICS,
        calibration.BATTERY,
        "Chwirut1",
        calibration.DIODE,
        "Misra1a",
        "Kirby2",
        "MGH17",
        "Rat42",
        "MGH09",
    ],
]


def problem_sets(nist_folder: Path | None) -> dict[str, list[Problem]]:
    """The sets "tuning", "held-out" and "large". Without a folder, NIST's problems are absent."""
    sets = {"tuning": [], "held-out": [], "large": [bounds.LARGE, constrained.LARGE]}
    for entries in _CLASSES:
        for place, entry in enumerate(entries, 1):
            members = sets["tuning" if place % 3 else "held-out"]
            if isinstance(entry, Problem):
                members.append(entry)
            elif nist_folder:
                members.append(nist.read(nist_folder, entry).problem())
    return sets


def problems(nist_folder: Path | None = None) -> dict[str, Problem]:
    """All problems, by name."""
    return {each.name: each for members in problem_sets(nist_folder).values() for each in members}


@dataclass(frozen=True)
class Reference:
    """The least feasible value known, where it lies, and the gap that counts as no digits."""

    optimum: float
    scale: float
    point: list[float]


@functools.cache
def references() -> dict[str, Reference]:
    """What small_budget_references.py and structured_references.py found."""
    stored = json.loads(REFERENCES_PATH.read_text())
    return {name: Reference(**fields) for name, fields in stored.items()}


def store_reference(name: str, reference: Reference) -> None:
    known = references()
    known[name] = reference
    lines = [f'  "{key}": {json.dumps(asdict(known[key]))}' for key in sorted(known)]
    REFERENCES_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def digits(problem: Problem, values: Array) -> Array:
    """The decades of the gap to the optimum that each value closes. Infinity closes none."""
    reference = references()[problem.name]
    gaps = (values - reference.optimum) / reference.scale
    if gaps.min() < -(10.0**-MOST_DIGITS):
        warnings.warn(f"{problem.name}: {values.min():.7g} beats the reference", stacklevel=1)
    return np.asarray(np.log10(1 / np.clip(gaps, 10.0**-MOST_DIGITS, 1)))
