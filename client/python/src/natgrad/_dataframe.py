"""Trials as a pandas table, with the column names of `natgrad export`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from natgrad.trial import Trial

if TYPE_CHECKING:
    import pandas

TIME = "datetime64[ns, UTC]"
LEADING = {"state": "string", "value": "float64", "feasible": "bool"}
TRAILING = {
    "reason": "string",
    "failure_kind": "string",
    "worker": "string",
    "attempt": "int64",
    "seed": "int64",
    "imported": "bool",
    "start_time": TIME,
    "end_time": TIME,
}


def to_dataframe(trials: list[Trial], names: tuple[str, ...]) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_dataframe needs pandas: pip install pandas") from error

    def fields(types: dict[str, str]) -> Iterator[tuple[str, Any]]:
        for name, dtype in types.items():
            yield name, pandas.Series([getattr(trial, name) for trial in trials], dtype=dtype)

    columns = dict(fields(LEADING))
    columns["state"] = pandas.Series([trial.state.value for trial in trials], dtype="string")
    for name in names:
        values = [trial[name] for trial in trials]
        if values and isinstance(values[0], np.ndarray):
            stack = np.stack(values)
            for index in np.ndindex(values[0].shape):
                label = f"params.{name}" + "".join(f"[{i}]" for i in index)
                columns[label] = stack[(slice(None), *index)]
        else:
            mixed = len({type(value) for value in values}) != 1
            columns[f"params.{name}"] = pandas.Series(values, dtype=object if mixed else None)
    for metric in sorted({metric for trial in trials for metric in trial.metrics}):
        columns[f"metrics.{metric}"] = [trial.metrics.get(metric, np.nan) for trial in trials]
    for i in range(max((len(trial.constraints) for trial in trials), default=0)):
        columns[f"constraints[{i}]"] = [
            trial.constraints[i] if i < len(trial.constraints) else np.nan for trial in trials
        ]
    columns.update(fields(TRAILING))
    table = pandas.DataFrame(columns)
    table.index = pandas.Index([trial.id for trial in trials], dtype="int64", name="id")
    return table
