"""The parts of an object's display in a notebook. These functions escape every text.

The parts set no colour, so that they follow the notebook's light or dark theme.
"""

import itertools
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np

from natgrad._display.text import cell

MOST_ROWS = 30
LEFT = 'style="text-align: left"'


def card(title: str, *parts: str) -> str:
    """A titled box. `parts` come from the functions below, and stand side by side if they fit."""
    # The classes keep MathJax from reading a text between dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><strong>{escape(title)}</strong>'
        '<div style="display: flex; flex-wrap: wrap; gap: 0 2em; align-items: flex-start">'
        f"{''.join(parts)}</div></div>"
    )


def note(text: str) -> str:
    return f'<div style="width: 100%; margin: 0.3em 0">{escape(text)}</div>' if text else ""


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    def line(tag: str, texts: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag} {LEFT}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    if not body:
        return ""
    return (
        '<div style="max-width: 100%; overflow-x: auto"><table style="margin: 0.4em 0">'
        f"<thead>{line('th', heading)}</thead><tbody>{body}</tbody></table></div>"
    )


def first_rows(rows: list[list[str]]) -> list[list[str]]:
    """The rows that fit in a table. If some are left out, a last row counts them."""
    if len(rows) <= MOST_ROWS:
        return rows
    rest = ["...", f"{len(rows) - MOST_ROWS:,} more"]
    return [*rows[:MOST_ROWS], rest + [""] * (len(rows[0]) - len(rest))]


def fields(heading: str, values: Mapping[str, object]) -> str:
    """A table of names and values. If it is cut short, its last row counts the rest."""
    rows = [
        [cell(name), cell(value)] for name, value in itertools.islice(values.items(), MOST_ROWS)
    ]
    if len(values) > MOST_ROWS:
        rows.append(["...", f"{len(values) - MOST_ROWS:,} more"])
    return table([heading, ""], rows)


def spread_out(params: Mapping[str, Any]) -> Mapping[str, Any]:
    """Gives each element of a vector its own entry, if all of them fit in one table."""
    if sum(map(np.size, params.values())) > MOST_ROWS:
        return params
    rows = {}
    for name, value in params.items():
        if np.ndim(value) == 1:
            rows.update({f"{name}[{i}]": element for i, element in enumerate(value)})
        else:
            rows[name] = value
    return rows
