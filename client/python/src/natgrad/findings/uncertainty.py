"""How well the measurements of a calibration determine its parameters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from natgrad._display import html, text
from natgrad._display.text import cell
from natgrad.errors import FailedPreconditionError
from natgrad.v1 import uncertainty_pb2

# The display leaves out the table of correlations if there are more variables than this.
MOST_CORRELATED = 10

_REFUSALS = {
    number: name.removeprefix("UNCERTAINTY_REFUSAL_").lower() if number else None
    for name, number in uncertainty_pb2.UncertaintyRefusal.items()
}


class _Estimates(dict[str, float]):
    """A dict of standard errors, whose error for a missing variable says why it has none."""

    def __init__(self, estimates: dict[str, float], reasons: dict[str, str], refusal: str) -> None:
        super().__init__(estimates)
        self._reasons = reasons
        self._refusal = refusal

    def __missing__(self, name: str) -> float:
        if reason := self._reasons.get(name, self._refusal):
            raise _NoEstimateError(f"{name!r} has no standard error: {reason}")
        raise KeyError(name)


class _NoEstimateError(FailedPreconditionError, KeyError):
    """A variable has no standard error. It is also a KeyError, as a dict's callers expect."""


@dataclass(frozen=True, eq=False, repr=False)
class Uncertainty:
    """The linearized uncertainty of the best fit. Variables have names such as "k1" or "x[3]".

    `standard_errors` are in the parameters' own units. `correlations["a"]["b"]` is from -1 to 1.
    A variable has neither if it is `unidentified` (the measurements cannot determine it),
    `at_bound`, or `held` (it is discrete, or part of a manifold).

    If the results cannot support error bars, all of these are empty, `refusal` is a word such as
    "too_few_results" or "not_converged", and `refusal_message` says what would help.
    """

    values: dict[str, float]
    standard_errors: dict[str, float]
    correlations: dict[str, dict[str, float]]
    unidentified: list[str]
    at_bound: list[str]
    held: list[str]
    refusal: str | None
    refusal_message: str
    trial_id: int | None
    residuals: NDArray[np.float64]
    residual_deviation: float | None
    degrees_of_freedom: int
    results_used: int

    def __repr__(self) -> str:
        return _uncertainty_text(self)

    def _repr_html_(self) -> str:
        return _uncertainty_html(self)


def decode_uncertainty(message: uncertainty_pb2.Uncertainty) -> Uncertainty:
    def names_in(state: uncertainty_pb2.FittedState) -> list[str]:
        return [variable.name for variable in message.variables if variable.state == state]

    errors = {v.name: v.standard_error for v in message.variables if v.HasField("standard_error")}
    unidentified = names_in(uncertainty_pb2.FITTED_STATE_UNIDENTIFIED)
    at_bound = names_in(uncertainty_pb2.FITTED_STATE_AT_BOUND)
    held = names_in(uncertainty_pb2.FITTED_STATE_HELD)
    reasons = (
        dict.fromkeys(unidentified, "the measurements cannot determine it")
        | dict.fromkeys(at_bound, "it is held by a bound")
        | dict.fromkeys(held, "it is discrete, or part of a manifold")
    )
    rows = np.reshape(message.correlations, (len(errors), len(errors))).tolist()
    return Uncertainty(
        values={variable.name: variable.value for variable in message.variables},
        standard_errors=_Estimates(errors, reasons, message.refusal_message),
        correlations={
            name: dict(zip(errors, row, strict=True))
            for name, row in zip(errors, rows, strict=True)
        },
        unidentified=unidentified,
        at_bound=at_bound,
        held=held,
        refusal=_REFUSALS.get(message.refusal, "unknown"),
        refusal_message=message.refusal_message,
        trial_id=message.trial_id or None,
        residuals=np.array(message.residuals),
        residual_deviation=None if message.refusal else message.residual_deviation,
        degrees_of_freedom=message.degrees_of_freedom,
        results_used=message.results_used,
    )


def _uncertainty_text(uncertainty: Uncertainty) -> str:
    return f"{_verdict(uncertainty)}\n{text.table(*_error_table(uncertainty))}"


def _uncertainty_html(uncertainty: Uncertainty) -> str:
    names = list(uncertainty.correlations)
    correlations = [
        [cell(row), *(f"{uncertainty.correlations[row][column]:.3f}" for column in names)]
        for row in (names if 1 < len(names) <= MOST_CORRELATED else ())
    ]
    return html.card(
        "Uncertainty",
        html.note(_verdict(uncertainty)),
        html.table(*_error_table(uncertainty)),
        html.table(["correlation", *map(cell, names[:MOST_CORRELATED])], correlations),
    )


def _verdict(uncertainty: Uncertainty) -> str:
    if uncertainty.refusal:
        return f"No standard errors: {cell(uncertainty.refusal_message)}"
    return (
        f"The fit of trial {uncertainty.trial_id}: residual deviation "
        f"{uncertainty.residual_deviation:.3g}, {uncertainty.degrees_of_freedom} degrees of freedom"
    )


def _error_table(uncertainty: Uncertainty) -> tuple[list[str], list[list[str]]]:
    errors = (
        {name: f"{error:.3g}" for name, error in uncertainty.standard_errors.items()}
        | dict.fromkeys(uncertainty.unidentified, "unidentified")
        | dict.fromkeys(uncertainty.at_bound, "at a bound")
        | dict.fromkeys(uncertainty.held, "held")
    )
    values = uncertainty.values.items()
    rows = [[cell(name), cell(value), errors.get(name, "")] for name, value in values]
    return ["variable", "value", "standard error"], html.first_rows(rows)
