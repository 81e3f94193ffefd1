"""The problems in their fixed order, the split that follows from it, and the measure."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from small_budget import bounds, calibration, constrained, mixed, nist, simulators
from small_budget.problem import Array, Problem
from small_budget.reference_file import ReferenceFile

MOST_DIGITS = 4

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


# What small_budget_references.py and structured_references.py found.
REFERENCES = ReferenceFile(Path(__file__).with_name("references.json"), Reference)


def digits(problem: Problem, values: Array) -> Array:
    """The decades of the gap to the optimum that each value closes. Infinity closes none."""
    reference = REFERENCES.by_problem[problem.name]
    gaps = (values - reference.optimum) / reference.scale
    if gaps.min() < -(10.0**-MOST_DIGITS):
        warnings.warn(f"{problem.name}: {values.min():.7g} beats the reference", stacklevel=1)
    return np.asarray(np.log10(1 / np.clip(gaps, 10.0**-MOST_DIGITS, 1)))
