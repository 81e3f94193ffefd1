"""The default display of a dataclass: a table of its fields."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from natgrad._display import html, text


class ShownAsFields:
    """Gives a dataclass a table of its fields in a notebook, and a `repr` of bounded length."""

    def __repr__(self: Any) -> str:
        names = (each.name for each in dataclasses.fields(self))
        texts = (f"{name}={text.brief_repr(getattr(self, name))}" for name in names)
        return f"{type(self).__name__}({', '.join(texts)})"

    def _repr_html_(self: Any) -> str:
        values = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        tables = [
            html.fields(name, value) for name, value in values.items() if isinstance(value, Mapping)
        ]
        plain = {
            name: _outline(value)
            for name, value in values.items()
            if not (value is None or isinstance(value, Mapping))
        }
        return html.card(type(self).__name__, html.fields("field", plain), *tables)


def _outline(value: object) -> object:
    """Shortens a nested value to its length or its type."""
    if isinstance(value, list):
        return f"a list of {len(value):,}"
    if isinstance(value, ShownAsFields):
        return type(value).__name__
    return value
