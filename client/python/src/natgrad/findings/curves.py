"""The measurements that trials have reported in mid-run."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from natgrad._display import html, tables, text
from natgrad._display.fields import ShownAsFields
from natgrad._trial_list import MOST_TRIALS, short_cell
from natgrad.progress import Progress, describe_savings
from natgrad.trial import TrialState, decode_state, decode_time, state_label
from natgrad.v1 import curves_pb2

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class TrialCurve(ShownAsFields):
    """One trial's measurements: its `values` at the rising `steps`. The rest is as in `Trial`."""

    trial_id: int
    steps: NDArray[np.float64]
    values: NDArray[np.float64]
    state: TrialState
    stopped_early: bool
    feasible: bool
    value: float | None
    estimated_value: float | None
    worker: str
    start_time: datetime | None


class Curves(list[TrialCurve]):
    """The list that `Session.curves` returns. It also has the session's `progress`.

    `objective` names the metric that the curves measure.
    """

    def __init__(self, curves: Iterable[TrialCurve], objective: str, progress: Progress) -> None:
        super().__init__(curves)
        self.objective = objective
        self.progress = progress

    def __repr__(self) -> str:
        return f"{self._title()}\n{text.table(*self._table())}" if self else self._title()

    def _repr_html_(self) -> str:
        return html.card(self._title(), html.table(*self._table()))

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row for each measurement, with the trial's id as its index. It needs pandas."""
        tables.require_pandas()
        import pandas

        lengths = np.array([len(curve.steps) for curve in self], dtype=np.int64)

        def repeated(cells: list[object], kind: type) -> NDArray[np.generic]:
            return np.repeat(np.array(cells, dtype=kind), lengths)

        columns = {
            "step": np.concatenate([[], *(curve.steps for curve in self)]),
            "value": np.concatenate([[], *(curve.values for curve in self)]),
            "state": repeated([str(curve.state) for curve in self], object),
            "stopped_early": repeated([curve.stopped_early for curve in self], bool),
        }
        ids = repeated([curve.trial_id for curve in self], np.int64)
        return pandas.DataFrame(columns, pandas.Index(ids, name="id")).astype({"state": "string"})

    def _title(self) -> str:
        savings = describe_savings(self.progress)
        return f"{len(self):,} curve{'' if len(self) == 1 else 's'}" + (savings and f"; {savings}")

    def _table(self) -> tuple[list[str], list[list[str]]]:
        heading = ["id", "state", "measurements", "last step", "last measured", "value"]
        if len(self) <= MOST_TRIALS:
            return heading, list(map(_row, self))
        half = MOST_TRIALS // 2
        return heading, [*map(_row, self[:half]), ["..."] * len(heading), *map(_row, self[-half:])]


def _row(curve: TrialCurve) -> list[str]:
    last = (curve.steps[-1], curve.values[-1]) if len(curve.steps) else (None, None)
    numbers = ("" if each is None else short_cell(each) for each in (*last, curve.value))
    return [str(curve.trial_id), state_label(curve), f"{len(curve.steps):,}", *numbers]


def decode_curve(message: curves_pb2.Curve) -> TrialCurve:
    return TrialCurve(
        trial_id=message.trial_id,
        steps=np.array(message.steps, dtype=np.float64),
        values=np.array(message.values, dtype=np.float64),
        state=decode_state(message.state),
        stopped_early=message.stopped_early,
        feasible=message.feasible,
        value=message.value if message.HasField("value") else None,
        estimated_value=message.estimated_value if message.HasField("estimated_value") else None,
        worker=message.worker,
        start_time=decode_time(message.start_time),
    )
