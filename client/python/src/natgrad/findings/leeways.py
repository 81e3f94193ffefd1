"""How far each variable may move from a trial before a limit or a rule breaks."""

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from natgrad._display import html, tables, text
from natgrad._display.text import cell
from natgrad.findings.effects import ByVariable
from natgrad.findings.predictions import Options, value_of
from natgrad.v1 import importance_pb2

if TYPE_CHECKING:
    import pandas

_CAUSES = {
    number: name.removeprefix("LEEWAY_CAUSE_").lower()
    for name, number in importance_pb2.LeewayCause.items()
}


@dataclasses.dataclass(frozen=True)
class Leeway:
    """A variable may move from `value` down to `lower` and up to `upper`, while all others stay.

    An end's cause is "limit" or "rule", which the end's limit then names, "bound" if nothing breaks
    before the parameter's bound, or "unknown" if the results do not show what happens beyond it.
    """

    value: Any
    lower: Any
    lower_cause: str
    lower_limit: str
    upper: Any
    upper_cause: str
    upper_limit: str


class Leeways(ByVariable[Leeway]):
    """The `Leeway` of each ordered variable, by name. It is displayed as a table."""

    def __repr__(self) -> str:
        return text.table(*self._table()) if self else "{}"

    def _repr_html_(self) -> str | None:
        return html.card("Leeways", html.table(*self._table())) if self else None

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row for each variable, with its name as the index. It needs pandas."""
        columns = {
            field.name: [getattr(leeway, field.name) for leeway in self.values()]
            for field in dataclasses.fields(Leeway)
        }
        return tables.dataframe("variable", self, columns)

    def _table(self) -> tuple[list[str], list[list[str]]]:
        rows = [
            [
                cell(name),
                cell(each.value, digits=6),
                cell(each.lower, digits=6),
                _cause_text(each.lower_cause, each.lower_limit),
                cell(each.upper, digits=6),
                _cause_text(each.upper_cause, each.upper_limit),
            ]
            for name, each in self.items()
        ]
        return ["variable", "value", "down to", "set by", "up to", "set by"], html.first_rows(rows)


def decode_leeways(
    messages: Iterable[importance_pb2.Leeway], refusal: str, options: Options
) -> Leeways:
    leeways = {
        each.name: Leeway(
            value=value_of(each.name, each.value, options),
            lower=value_of(each.name, each.lower.value, options),
            lower_cause=_CAUSES.get(each.lower.cause, "unknown"),
            lower_limit=each.lower.limit,
            upper=value_of(each.name, each.upper.value, options),
            upper_cause=_CAUSES.get(each.upper.cause, "unknown"),
            upper_limit=each.upper.limit,
        )
        for each in messages
    }
    return Leeways(leeways, refusal or ("" if leeways else "the session has no limits"))


def _cause_text(cause: str, limit: str) -> str:
    if cause == "unknown":
        return f"too few results on {cell(limit)}" if limit else "too few results"
    return "its bound" if cause == "bound" else cell(limit)
