"""A list of trials that shows as a table."""

from typing import Any, SupportsIndex

from natgrad import _display
from natgrad.trial import Trial


class TrialList(list[Trial]):
    """An ordinary list but for its display, which its slices keep."""

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        found = super().__getitem__(index)
        return TrialList(found) if isinstance(found, list) else found

    def __repr__(self) -> str:
        return _display.trials_text(self) if self._holds_only_trials() else super().__repr__()

    def _repr_html_(self) -> str | None:
        return _display.trials_html(self) if self._holds_only_trials() else None

    def _holds_only_trials(self) -> bool:
        return all(isinstance(each, Trial) for each in self)
