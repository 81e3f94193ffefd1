"""A list of trials that is displayed as a table.

A pickled list refers to this module by name, so the module must keep its path.
"""

from collections.abc import Sequence
from typing import Any, SupportsIndex

from natgrad._display import html, text
from natgrad._display.text import cell
from natgrad.trial import Trial, other_metrics, state_label

# These keep a table within about one screen. A longer list shows its first and last trials.
MOST_TRIALS = 20
MOST_PARAMETER_COLUMNS = 8
MOST_METRIC_COLUMNS = 4


class TrialList(list[Trial]):
    """An ordinary list, except that it and its slices are displayed as a table."""

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        found = super().__getitem__(index)
        return TrialList(found) if isinstance(found, list) else found

    def __repr__(self) -> str:
        return _trials_text(self) if self._holds_only_trials() else super().__repr__()

    def _repr_html_(self) -> str | None:
        return _trials_html(self) if self._holds_only_trials() else None

    def _holds_only_trials(self) -> bool:
        return all(isinstance(each, Trial) for each in self)


def short_cell(value: object) -> str:
    return text.printable(cell(value, digits=6, elements=4), 70)


def _trials_text(trials: Sequence[Trial]) -> str:
    if not trials:
        return "[]"
    return f"{text.table(*_trial_table(trials))}\n{_counted(trials)}"


def _trials_html(trials: Sequence[Trial]) -> str:
    return html.card(_counted(trials), html.table(*_trial_table(trials)))


def _counted(trials: Sequence[Trial]) -> str:
    return f"{len(trials):,} trial{'' if len(trials) == 1 else 's'}"


def _trial_table(trials: Sequence[Trial]) -> tuple[list[str], list[list[str]]]:
    half = MOST_TRIALS // 2
    shown = [*trials[:half], *trials[-half:]] if len(trials) > MOST_TRIALS else trials
    all_parameters = dict.fromkeys(name for trial in shown for name in trial.params)
    all_metrics = dict.fromkeys(name for trial in shown for name in other_metrics(trial))
    parameters = list(all_parameters)[:MOST_PARAMETER_COLUMNS]
    metrics = list(all_metrics)[:MOST_METRIC_COLUMNS]
    omitted = len(all_parameters) + len(all_metrics) - len(parameters) - len(metrics)
    rows = [
        [
            str(trial.id),
            state_label(trial),
            "" if trial.value is None else short_cell(trial.value),
            *(short_cell(trial.params.get(name, "")) for name in parameters),
            *(short_cell(trial.metrics.get(name, "")) for name in metrics),
        ]
        for trial in shown
    ]
    heading = ["id", "state", "value", *map(short_cell, parameters + metrics)]
    if omitted:
        heading.append(f"{omitted:,} more")
        rows = [[*row, "..."] for row in rows]
    if len(trials) > MOST_TRIALS:
        rows.insert(half, ["..."] * len(heading))
    return heading, rows
