"""How much of a metric's variance each variable causes in one region of the space."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from natgrad._display import html, tables, text
from natgrad._display.text import cell
from natgrad.errors import NotFoundError
from natgrad.findings.predictions import Curve, Options, decode_axis
from natgrad.v1 import importance_pb2

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")

# The length in characters of the bar of a total effect of 1.
BAR_LENGTH = 20

_REFUSALS = {
    number: name.removeprefix("IMPORTANCE_REFUSAL_").lower() if number else None
    for name, number in importance_pb2.ImportanceRefusal.items()
}


class ByVariable(dict[str, T]):
    """A dict whose error for a missing variable gives the `refusal` that left the dict empty."""

    def __init__(self, entries: Mapping[str, T], refusal: str) -> None:
        super().__init__(entries)
        self._refusal = refusal

    def __missing__(self, name: str) -> T:
        cause = self._refusal or f"the variables are {text.brief_repr(list(self))}"
        raise NotFoundError(f"there is no entry for {name!r}: {cause}")


@dataclass(frozen=True, eq=False, repr=False)
class Effects:
    """The effects on `metric` of variables such as "a" or "x[3]", from the greatest on.

    `main` has the share of the metric's variance that each variable causes alone, and `total` the
    share that it causes alone or with others. `total_errors` are standard errors. `curves` show
    how the metric changes. `deviation` is the metric's standard deviation in the region.
    `held` names the variables that have only one value there, as a choice has near a trial. They
    are not rated.

    `quality` is the share of the variance that the model predicts for results which it was not
    fitted to, or None if no model was fitted. If the results cannot support the effects, the dicts
    are empty, `refusal` is a word such as "too_few_results" or "poor_model", and `refusal_message`
    says what would help.
    """

    metric: str
    total: dict[str, float]
    main: dict[str, float]
    total_errors: dict[str, float]
    curves: dict[str, Curve]
    held: list[str]
    deviation: float | None
    quality: float | None
    results_used: int
    refusal: str | None
    refusal_message: str

    def __repr__(self) -> str:
        return effects_text(self, f"Effects on {cell(self.metric)}")

    def _repr_html_(self) -> str:
        return effects_html(self, f"Effects on {cell(self.metric)}")

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row for each variable, with its name as the index. It needs pandas."""
        columns = {"total": self.total, "total_error": self.total_errors, "main": self.main}
        cells = {heading: shares.values() for heading, shares in columns.items()}
        return tables.dataframe("variable", self.total, cells)


def decode_effects(message: importance_pb2.RegionEffects, metric: str, options: Options) -> Effects:
    held = [each.name for each in message.effects if len(each.axis.values) == 1]
    effects = [each for each in message.effects if each.name not in held]
    why = message.refusal_message
    curves = {
        each.name: Curve(decode_axis(each.axis, options), np.array(each.means))
        for each in effects
        if each.means
    }
    return Effects(
        metric=metric,
        total=ByVariable({each.name: each.total for each in effects}, why),
        main=ByVariable({each.name: each.main for each in effects}, why),
        total_errors=ByVariable({each.name: each.total_error for each in effects}, why),
        curves=ByVariable(curves, why),
        held=held,
        deviation=None if message.refusal else message.deviation,
        quality=message.quality if message.HasField("quality") else None,
        results_used=message.results_used,
        refusal=_REFUSALS.get(message.refusal, "unknown"),
        refusal_message=why,
    )


def effects_text(effects: Effects, title: str) -> str:
    verdict = f"{title}: {_verdict(effects)}"
    return f"{verdict}\n{text.table(*_effect_table(effects))}" if effects.total else verdict


def effects_html(effects: Effects, title: str) -> str:
    return html.card(title, html.note(_verdict(effects)), html.table(*_effect_table(effects)))


def _verdict(effects: Effects) -> str:
    if effects.refusal or effects.quality is None:
        return f"not shown, because {cell(effects.refusal_message)}"
    verdict = f"model quality {effects.quality:.2f}, from {effects.results_used:,} results"
    if effects.held:
        verdict += f"; held fixed, and so not rated: {cell(', '.join(effects.held))}"
    return verdict


def _effect_table(effects: Effects) -> tuple[list[str], list[list[str]]]:
    rows = [
        [
            cell(name),
            f"{total:.3f} ± {effects.total_errors[name]:.3f}",
            f"{effects.main[name]:.3f}",
            "█" * round(BAR_LENGTH * min(total, 1)),
        ]
        for name, total in effects.total.items()
    ]
    return ["variable", "total", "main", ""], html.first_rows(rows)
