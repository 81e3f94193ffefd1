"""Values as short text, for the prompt and for notebooks."""

import itertools
import sys
from collections.abc import Mapping

import numpy as np

# A longer dict, list or array is shown in part.
MOST_ITEMS = 50
LONGEST_TEXT = 300


def printable(text: str, longest: int = LONGEST_TEXT) -> str:
    """One short line, without control characters, which could send commands to a terminal."""
    line = "".join(each if each.isprintable() else " " for each in text[: longest + 1])
    return line if len(line) <= longest else line[: longest - 3] + "..."


def brief_repr(value: object) -> str:
    """As `repr`, but with only a part of a long dict, list or array."""
    if isinstance(value, Mapping):
        first = itertools.islice(value.items(), MOST_ITEMS)
        brackets, items = "{}", [f"{key!r}: {brief_repr(each)}" for key, each in first]
    elif isinstance(value, list):
        brackets, items = "[]", [brief_repr(each) for each in value[:MOST_ITEMS]]
    else:
        with np.printoptions(threshold=MOST_ITEMS):
            return repr(value)
    if len(value) > MOST_ITEMS:
        items.append(f"... {len(value) - MOST_ITEMS:,} more")
    return brackets[0] + ", ".join(items) + brackets[1]


def cell(value: object, digits: int = 10, elements: int = 12) -> str:
    """A value's text in a table. A float shows `digits`, and an array at most `elements`."""
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    if isinstance(value, np.ndarray):
        text = np.array2string(
            value,
            max_line_width=sys.maxsize,
            separator=", ",
            threshold=elements,
            edgeitems=max(elements // 4, 1) if value.ndim == 1 else 1,
            formatter={"float_kind": lambda number: f"{number:.{min(digits, 8)}g}"},
        ).replace("\n", "")
        return text if value.size <= elements else f"{text} ({value.size:,} numbers)"
    return printable(str(value))


def table(heading: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (heading, *rows))
    return "\n".join(lines)
