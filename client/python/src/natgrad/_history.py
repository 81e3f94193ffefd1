"""The data that the plots show of a session. Its size is bounded, and it needs no server.

A pickled `OptimizeResult` refers to this module by name, so the module must keep its path.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from natgrad.findings.curves import Curves
from natgrad.overview import Columns, Improvement
from natgrad.progress import Progress
from natgrad.trial import Trial

Range = tuple[float | None, float | None]


@dataclass(frozen=True, eq=False)
class History:
    """A session's goal and progress, and a sample of one trial in every `stride`.

    Each array has one entry for each sampled trial. `outputs` holds the objective, the metrics and
    the told constraints. `options` lists the values of each choice or ordinal, whose entries in
    `variables` are indices into that list. `curves` is None if no trial has measurements.
    """

    objective: str
    maximizes: bool
    target: float | None
    progress: Progress
    improvements: list[Improvement]
    best: Trial | None
    ids: NDArray[np.int64]
    stride: int
    feasible: NDArray[np.bool_]
    infeasible: NDArray[np.bool_]
    failed: NDArray[np.bool_]
    outputs: Columns
    limits: dict[str, Range]
    variables: Columns
    variable_count: int
    options: dict[str, list[object]]
    logarithmic: set[str]
    # A pickle of an earlier release lacks these.
    stopped: NDArray[np.bool_] | None = None
    curves: Curves | None = None

    @property
    def numbers(self) -> NDArray[np.int64]:
        """The position of each sampled trial among all trials, counted from 1."""
        return 1 + self.stride * np.arange(len(self.ids))

    def number_of(self, trial: Trial) -> int:
        """The position of any trial, estimated from the last sampled trial before it."""
        before = max(int(np.searchsorted(self.ids, trial.id, side="right")) - 1, 0)
        return int(self.numbers[before]) + min(trial.id - int(self.ids[before]), self.stride - 1)

    def variable_of(self, trial: Trial, name: str) -> float | None:
        """None if the variable's parameter is inactive in the trial."""
        return place_of(trial, name, self.options.get(name))


def place_of(trial: Trial, variable: str, options: list[object] | None) -> float | None:
    """A variable's value, or its index among `options`. None if it is inactive or not listed."""
    if variable in trial.inactive:
        return None
    if options:
        # Comparing by `repr` tells 1 from True, which Python counts as equal.
        return {repr(each): i for i, each in enumerate(options)}.get(repr(trial[variable]))
    if variable in trial:
        return float(trial[variable])
    parameter, index = split_element(variable)
    return float(trial[parameter][index]) if parameter in trial else None


def outputs_of(trial: Trial, objective: str) -> dict[str, float]:
    told = {f"constraints[{i}]": number for i, number in enumerate(trial.constraints)}
    return trial.metrics | told | {objective: math.nan if trial.value is None else trial.value}


def split_element(variable: str) -> tuple[str, tuple[int, ...]]:
    """Splits a variable's name, such as "m[0,2]", into the parameter "m" and the index (0, 2)."""
    parameter, _, index = variable.removesuffix("]").rpartition("[")
    return parameter, tuple(map(int, index.split(",")))
