"""How the client's objects look in a notebook and at the prompt. The size of each is bounded."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from natgrad import _html, _text
from natgrad._text import cell

if TYPE_CHECKING:
    from natgrad.limit import Limit
    from natgrad.optimize_result import OptimizeResult
    from natgrad.trial import Trial
    from natgrad.uncertainty import Uncertainty

# A longer list of trials shows its first and last ones.
MOST_TRIALS = 20
MOST_PARAMETER_COLUMNS = 8
MOST_METRIC_COLUMNS = 4
MOST_CORRELATED = 10


class ShownAsFields:
    """Gives a dataclass a table of its fields in a notebook, and a `repr` of bounded length."""

    def __repr__(self: Any) -> str:
        names = (each.name for each in dataclasses.fields(self))
        texts = (f"{name}={_text.brief_repr(getattr(self, name))}" for name in names)
        return f"{type(self).__name__}({', '.join(texts)})"

    def _repr_html_(self: Any) -> str:
        values = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        tables = [
            _html.fields(name, value)
            for name, value in values.items()
            if isinstance(value, Mapping)
        ]
        plain = {
            name: _outline(value)
            for name, value in values.items()
            if not (value is None or isinstance(value, Mapping))
        }
        return _html.card(type(self).__name__, _html.fields("field", plain), *tables)


def _outline(value: object) -> object:
    if isinstance(value, list):
        return f"a list of {len(value):,}"
    if isinstance(value, ShownAsFields):
        return type(value).__name__
    return value


def result_text(result: "OptimizeResult") -> str:
    texts = {key: _text.brief_repr(value) for key, value in result.items()}
    texts["limits"] = "; ".join(cell(limit) for limit in result.get("limits", ()))
    shown = [key for key, text in texts.items() if text and key not in ("trial", "nearest")]
    indent = "\n" + " " * 14
    return "\n".join(f"{key:>12}: {indent.join(texts[key].splitlines())}" for key in shown)


def result_html(result: "OptimizeResult") -> str:
    tabled = ("message", "x", "trial", "nearest", "limits")
    return _html.card(
        "OptimizeResult",
        _html.note(cell(result.get("message", ""))),
        _html.fields("field", {key: value for key, value in result.items() if key not in tabled}),
        leader_html(result.get("trial"), result.get("nearest"), result.get("limits", ())),
    )


def leader_html(best: "Trial | None", nearest: "Trial | None", limits: Sequence["Limit"]) -> str:
    """The best trial or else the nearest, and the limits that bind or are broken there."""
    leader = best or nearest
    if leader is None:
        return ""
    heading = f"trial {leader.id}" if leader.feasible else f"nearest trial {leader.id} (infeasible)"
    rows = [[cell(limit)] for limit in limits[: _html.MOST_ROWS]]
    if len(limits) > _html.MOST_ROWS:
        rows.append([f"... {len(limits) - _html.MOST_ROWS} more"])
    return (
        _html.fields(heading, _spread_out(leader.params))
        + _html.fields("metric", _other_metrics(leader))
        + _html.table(["limits that may bind" if best else "broken limits"], rows)
    )


def _spread_out(params: Mapping[str, Any]) -> Mapping[str, Any]:
    """Each element of a vector gets its own row, if all fit."""
    if sum(map(np.size, params.values())) > _html.MOST_ROWS:
        return params
    rows = {}
    for name, value in params.items():
        if np.ndim(value) == 1:
            rows.update({f"{name}[{i}]": element for i, element in enumerate(value)})
        else:
            rows[name] = value
    return rows


def _other_metrics(trial: "Trial") -> dict[str, float]:
    """Without the default objective, which repeats the trial's value."""
    return {name: x for name, x in trial.metrics.items() if (name, x) != ("value", trial.value)}


def _standing(trial: "Trial") -> str:
    return "infeasible" if trial.state == "completed" and not trial.feasible else str(trial.state)


def trial_text(trial: "Trial") -> str:
    return (
        f"Trial(id={trial.id}, state={str(trial.state)!r}, "
        f"params={_text.brief_repr(trial.params)}, value={trial.value!r}"
        + (", feasible=False)" if _standing(trial) == "infeasible" else ")")
    )


def trial_html(trial: "Trial") -> str:
    outputs = {
        "value": trial.value,
        "residuals": trial.residuals,  # Without any, a metric may have this name.
        **trial.metrics,
        **{f"constraints[{i}]": number for i, number in enumerate(trial.constraints)},
    }
    return _html.card(
        f"Trial {trial.id}: {_standing(trial)}",
        # The end of a traceback says what went wrong.
        _html.note(cell(trial.reason.strip().rpartition("\n")[2])),
        _html.fields("parameter", _spread_out(trial.params)),
        _html.fields("output", {name: x for name, x in outputs.items() if x is not None}),
    )


def trials_text(trials: Sequence["Trial"]) -> str:
    if not trials:
        return "[]"
    return f"{_text.table(*_trial_table(trials))}\n{_counted(trials)}"


def trials_html(trials: Sequence["Trial"]) -> str:
    return _html.card(_counted(trials), _html.table(*_trial_table(trials)))


def _counted(trials: Sequence["Trial"]) -> str:
    return f"{len(trials):,} trial{'' if len(trials) == 1 else 's'}"


def _trial_table(trials: Sequence["Trial"]) -> tuple[list[str], list[list[str]]]:
    half = MOST_TRIALS // 2
    shown = [*trials[:half], *trials[-half:]] if len(trials) > MOST_TRIALS else trials
    all_parameters = dict.fromkeys(name for trial in shown for name in trial.params)
    all_metrics = dict.fromkeys(name for trial in shown for name in _other_metrics(trial))
    parameters = list(all_parameters)[:MOST_PARAMETER_COLUMNS]
    metrics = list(all_metrics)[:MOST_METRIC_COLUMNS]
    omitted = len(all_parameters) + len(all_metrics) - len(parameters) - len(metrics)

    def short(value: object) -> str:
        return _text.printable(cell(value, digits=6, elements=4), 70)

    rows = [
        [
            str(trial.id),
            _standing(trial),
            "" if trial.value is None else short(trial.value),
            *(short(trial.params.get(name, "")) for name in parameters),
            *(short(trial.metrics.get(name, "")) for name in metrics),
        ]
        for trial in shown
    ]
    heading = ["id", "state", "value", *map(short, parameters + metrics)]
    if omitted:
        heading.append(f"{omitted:,} more")
        rows = [[*row, "..."] for row in rows]
    if len(trials) > MOST_TRIALS:
        rows.insert(half, ["..."] * len(heading))
    return heading, rows


def uncertainty_text(uncertainty: "Uncertainty") -> str:
    return f"{_verdict(uncertainty)}\n{_text.table(*_error_table(uncertainty))}"


def uncertainty_html(uncertainty: "Uncertainty") -> str:
    names = list(uncertainty.correlations)
    correlations = [
        [cell(row), *(f"{uncertainty.correlations[row][column]:.3f}" for column in names)]
        for row in (names if 1 < len(names) <= MOST_CORRELATED else ())
    ]
    return _html.card(
        "Uncertainty",
        _html.note(_verdict(uncertainty)),
        _html.table(*_error_table(uncertainty)),
        _html.table(["correlation", *map(cell, names[:MOST_CORRELATED])], correlations),
    )


def _verdict(uncertainty: "Uncertainty") -> str:
    if uncertainty.refusal:
        return f"No standard errors: {cell(uncertainty.refusal_message)}"
    return (
        f"The fit of trial {uncertainty.trial_id}: residual deviation "
        f"{uncertainty.residual_deviation:.3g}, {uncertainty.degrees_of_freedom} degrees of freedom"
    )


def _error_table(uncertainty: "Uncertainty") -> tuple[list[str], list[list[str]]]:
    errors = (
        {name: f"{error:.3g}" for name, error in uncertainty.standard_errors.items()}
        | dict.fromkeys(uncertainty.unidentified, "unidentified")
        | dict.fromkeys(uncertainty.at_bound, "at a bound")
        | dict.fromkeys(uncertainty.held, "held")
    )
    values = itertools.islice(uncertainty.values.items(), _html.MOST_ROWS)
    rows = [[cell(name), cell(value), errors.get(name, "")] for name, value in values]
    if len(uncertainty.values) > _html.MOST_ROWS:
        rows.append(["...", f"{len(uncertainty.values) - _html.MOST_ROWS:,} more", ""])
    return ["variable", "value", "standard error"], rows
