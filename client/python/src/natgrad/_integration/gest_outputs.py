"""The objectives, constraints and observables of a gest-api VOCS, as the metrics of a session."""

import contextlib
import logging
import math
from collections.abc import Mapping
from typing import Any

from gest_api.vocs import (
    VOCS,
    BaseConstraint,
    BaseObjective,
    BoundsConstraint,
    GreaterThanConstraint,
    LessThanConstraint,
    MaximizeObjective,
    MinimizeObjective,
)

from natgrad import _arguments as check
from natgrad._integration.gest_inputs import Layout, finite_or_none, is_absent
from natgrad._integration.libensemble_specs import output_names, without_missing_outputs
from natgrad._requests.goal import Direction
from natgrad.errors import InvalidArgumentError, invalid
from natgrad.trial import Result

logger = logging.getLogger("natgrad")

MAX_METRICS = 1_000  # The server's limit for one result.

Limits = tuple[float | None, float | None]


class Outputs:
    """Gives a session its objectives and limits, and converts a driver's results."""

    def __init__(self, vocs: VOCS) -> None:
        if not 1 <= len(vocs.objectives) <= check.MAX_OBJECTIVES:
            cause = f"natgrad optimizes from 1 to {check.MAX_OBJECTIVES}"
            raise invalid("vocs.objectives", f"are {list(vocs.objectives)}, and {cause}")
        self.objectives: dict[str, Direction] = {}
        self._required: dict[str, Layout] = {}
        for name, objective in vocs.objectives.items():
            layout = self._required[name] = _layout_of_objective(name, objective)
            maximizes = isinstance(objective, MaximizeObjective)
            self.objectives[layout.names[0]] = "maximize" if maximizes else "minimize"
        self.limits: dict[str, Limits] = {}
        self._all_names = output_names(vocs)
        for name, constraint in vocs.constraints.items():
            path = f"vocs.constraints[{name!r}]"
            if (limits := _limits_of(path, constraint)) != (None, None):
                layout = self._required.setdefault(name, Layout(path, name, constraint))
                self.limits |= dict.fromkeys(layout.names, limits)
        room = MAX_METRICS - len({*self.objectives, *self.limits})
        if room < 0:
            most = MAX_METRICS - len(self.objectives)
            raise invalid("vocs.constraints", f"may have at most {most} elements")
        self._observables = [name for name in vocs.observables if name not in self._required][:room]

    def outcome(self, row: Mapping[str, Any]) -> Result:
        """The row's result, without a trial. The server fails it for NaN or an infinity."""
        # Xopt sets this field for an evaluation that raised.
        if not is_absent(failed := row.get("xopt_error")) and failed:
            return Result(failure=str(row.get("xopt_error_str", "Xopt reported an error")))
        row = without_missing_outputs(row, self._all_names)
        metrics: dict[str, float] = {}
        try:
            for name, layout in self._required.items():
                if name not in row:
                    raise invalid(name, "is missing from the result")
                metrics.update(zip(layout.names, layout.numbers(name, row[name]), strict=True))
        except InvalidArgumentError as error:
            logger.warning("a point counts as failed: %s", error)
            return Result(failure=str(error))
        for name in self._observables:
            # The search does not need an observable, so text and arrays stay with the driver.
            with contextlib.suppress(InvalidArgumentError):
                metrics.setdefault(name, check.number(name, row.get(name)))
        return Result(metrics=metrics)


def _layout_of_objective(name: str, objective: BaseObjective) -> Layout:
    path = f"vocs.objectives[{name!r}]"
    if not isinstance(objective, MinimizeObjective | MaximizeObjective):
        kind = type(objective).__name__
        raise invalid(path, f"is {kind}, and natgrad can only minimize or maximize")
    layout = Layout(path, name, objective)
    if len(layout.names) > 1:
        raise invalid(path, "is an array, and each objective must be one number")
    return layout


def _limits_of(path: str, constraint: BaseConstraint) -> Limits:
    """The limits in natgrad's form, which includes its ends. One-sided gest limits do not."""
    if isinstance(constraint, BoundsConstraint):
        lower, upper = constraint.range
    elif isinstance(constraint, LessThanConstraint):
        lower, upper = -math.inf, constraint.value
    elif isinstance(constraint, GreaterThanConstraint):
        lower, upper = constraint.value, math.inf
    else:
        raise invalid(path, f"is a {type(constraint).__name__}, which natgrad does not know")
    if not lower < upper:
        raise invalid(path, "is met by no number")
    least, most = finite_or_none(lower), finite_or_none(upper)
    if isinstance(constraint, BoundsConstraint):
        return least, most
    return (
        None if least is None else math.nextafter(least, math.inf),
        None if most is None else math.nextafter(most, -math.inf),
    )
