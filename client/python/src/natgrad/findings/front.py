"""The trade-off between a session's objectives: its Pareto front."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from natgrad._display import html, tables, text
from natgrad._display.text import cell
from natgrad._requests.goal import Direction, directions_of, thresholds_of
from natgrad._trial_list import MOST_PARAMETER_COLUMNS, MOST_TRIALS, TrialList, short_cell
from natgrad.trial import Trial
from natgrad.v1 import front_pb2, trial_pb2

if TYPE_CHECKING:
    import pandas


class Front(TrialList):
    """The feasible trials that no other dominates, from the best in the first objective on.

    `objectives` and `thresholds` are the session's. `beyond_thresholds` has the ids of the members
    that miss a threshold.

    `hypervolume` is the volume between the front and the point `reference`. It is None if the front
    is empty, there is one objective, or a float cannot hold it. `hypervolume_error` is None unless
    the volume is estimated.
    `growth` lists pairs of a number of results and the hypervolume at that time.

    If the session is `noisy`, a member's objectives are the means of the results at its point.
    `results` counts those results, and `standard_errors` has the means' errors, both by the trial's
    id. A member with only one result may be a lucky draw.
    """

    objectives: dict[str, Direction]
    thresholds: dict[str, float]
    beyond_thresholds: set[int]
    hypervolume: float | None
    hypervolume_error: float | None
    reference: dict[str, float]
    growth: list[tuple[int, float]]
    noisy: bool
    results: dict[int, int]
    standard_errors: dict[int, dict[str, float]]

    def __repr__(self) -> str:
        if not self._holds_only_members():
            return super().__repr__()
        title = front_title(self, len(self))
        return f"{title}\n{text.table(*front_table(self))}" if self else title

    def _repr_html_(self) -> str | None:
        if not self._holds_only_members():
            return super()._repr_html_()
        return html.card(front_title(self, len(self)), html.table(*front_table(self)))

    def _holds_only_members(self) -> bool:
        return self._holds_only_trials() and all(each.id in self.results for each in self)

    def to_numpy(self) -> NDArray[np.float64]:
        """The objectives' values, with a row for each member."""
        rows = [[trial.metrics[name] for name in self.objectives] for trial in self]
        return np.array(rows, dtype=np.float64).reshape(len(self), len(self.objectives))

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row for each member, with the id as its index and the objectives first.

        The columns are named as in `Session.to_dataframe`. It needs pandas.
        """
        tables.require_pandas()
        import pandas

        metrics = dict.fromkeys([*self.objectives, *(name for t in self for name in t.metrics)])
        columns: dict[str, list[Any]] = {
            f"metrics.{name}": [trial.metrics.get(name, math.nan) for trial in self]
            for name in metrics
        }
        points = [_elements_of(trial) for trial in self]
        for name in dict.fromkeys(name for point in points for name in point):
            is_real = all(isinstance(point.get(name, 0.0), float) for point in points)
            inactive = math.nan if is_real else pandas.NA
            columns[f"params.{name}"] = [point.get(name, inactive) for point in points]
        if self.thresholds:
            columns["beyond_thresholds"] = [trial.id in self.beyond_thresholds for trial in self]
        if self.noisy:
            columns["results"] = [self.results[trial.id] for trial in self]
            errors = [self.standard_errors.get(trial.id, {}) for trial in self]
            for name in self.objectives:
                columns[f"standard_errors.{name}"] = [each.get(name, math.nan) for each in errors]
        table = tables.dataframe("id", (trial.id for trial in self), columns)
        # An integer that is inactive in some members stays a column of numbers.
        gapped = {int, type(pandas.NA)}
        return table.astype(
            {name: "Int64" for name, cells in columns.items() if set(map(type, cells)) == gapped}
        )


def decode_front(
    pages: Sequence[front_pb2.Front], decode_trial: Callable[[trial_pb2.Trial], Trial], noisy: bool
) -> Front:
    first = pages[0]
    members = [member for page in pages for member in page.members]
    goal = [axis.objective for axis in first.objectives]
    names = [objective.metric for objective in goal]
    front = Front(_with_values(decode_trial(each.trial), names, each.values) for each in members)
    front.objectives = directions_of(goal)
    front.thresholds = thresholds_of(goal)
    front.beyond_thresholds = {each.trial.id for each in members if each.beyond_thresholds}
    front.hypervolume = first.hypervolume if first.HasField("hypervolume") else None
    front.hypervolume_error = (
        first.hypervolume_error if first.HasField("hypervolume_error") else None
    )
    front.reference = {
        axis.objective.metric: axis.reference
        for axis in first.objectives
        if axis.HasField("reference")
    }
    front.growth = [(each.results, each.hypervolume) for each in first.growth]
    front.noisy = noisy
    front.results = {each.trial.id: each.results for each in members}
    front.standard_errors = {
        each.trial.id: dict(zip(names, each.standard_errors, strict=True))
        for each in members
        if each.standard_errors
    }
    return front


def _with_values(trial: Trial, names: list[str], values: Sequence[float]) -> Trial:
    """The trial with the values that put it on the front, which under noise are means."""
    judged = dict(zip(names, values, strict=True))
    derived = {name: judged.get(name, number) for name, number in trial.derived.items()}
    return dataclasses.replace(
        trial, value=values[0], metrics=trial.metrics | judged, derived=derived
    )


def _elements_of(trial: Trial) -> dict[str, Any]:
    """The parameters, with an entry such as "m[0][2]" for each element of an array."""
    elements = {}
    for name, value in trial.params.items():
        if isinstance(value, np.ndarray):
            for index, element in np.ndenumerate(value):
                elements[name + "".join(f"[{i}]" for i in index)] = element.item()
        else:
            elements[name] = value
    return elements


def front_title(front: Front, size: int) -> str:
    """`size` is that of the whole front, of which `front` may be a part."""
    if not size:
        return "The front is empty, since no trial is feasible"
    title = f"A front of {size:,} trial{'' if size == 1 else 's'}"
    if front.hypervolume is not None:
        title += f", hypervolume {front.hypervolume:.6g}"
    if front.hypervolume_error is not None:
        title += f" ± {front.hypervolume_error:.2g}"
    if (shown := min(len(front), MOST_TRIALS)) < size:
        title += f" ({shown} of them, from end to end)"
    if len(front) == size:
        title += "".join(f"; {each}" for each in _warnings(front))
    return title


def _warnings(front: Front) -> Iterator[str]:
    if all(trial.id in front.beyond_thresholds for trial in front):
        yield "none meets the thresholds"
    if unconfirmed := sum(_is_unconfirmed(front, trial) for trial in front):
        yield f"{unconfirmed:,} unconfirmed, from a single noisy result"


def _is_unconfirmed(front: Front, trial: Trial) -> bool:
    return front.noisy and trial.id not in front.standard_errors


def front_table(front: Front) -> tuple[list[str], list[list[str]]]:
    """A long front shows members from all over it, since its middle matters as much as its ends."""
    places = np.linspace(0, len(front) - 1, min(len(front), MOST_TRIALS)).round().astype(int)
    shown = [front[place] for place in places]
    all_parameters = dict.fromkeys(name for trial in shown for name in trial.params)
    parameters = list(all_parameters)[:MOST_PARAMETER_COLUMNS]
    columns = [("id", [str(trial.id) for trial in shown])]
    for name, direction in front.objectives.items():
        heading = f"{short_cell(name)} ({direction[:3]})"
        columns.append((heading, [_objective_cell(front, trial, name) for trial in shown]))
    if front.noisy:
        columns.append(("results", [_results_cell(front, trial) for trial in shown]))
    if front.beyond_thresholds:
        marks = ["missed" if trial.id in front.beyond_thresholds else "met" for trial in shown]
        columns.append(("thresholds", marks))
    for name in parameters:
        columns.append((short_cell(name), [short_cell(t.params.get(name, "")) for t in shown]))
    if omitted := len(all_parameters) - len(parameters):
        columns.append((f"{omitted:,} more", ["..."] * len(shown)))
    rows = zip(*(cells for _, cells in columns), strict=True)
    return [heading for heading, _ in columns], list(map(list, rows))


def _objective_cell(front: Front, trial: Trial, name: str) -> str:
    error = front.standard_errors.get(trial.id, {}).get(name)
    return short_cell(trial.metrics[name]) + ("" if error is None else f" ± {error:.2g}")


def _results_cell(front: Front, trial: Trial) -> str:
    count = cell(front.results[trial.id])
    return f"{count} (unconfirmed)" if _is_unconfirmed(front, trial) else count
