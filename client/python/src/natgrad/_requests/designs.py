"""Reads the points that a user enqueues: dicts, trials, or the rows of a pandas table."""

import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from natgrad import _arguments as check
from natgrad import _values
from natgrad.errors import invalid
from natgrad.trial import Trial
from natgrad.v1 import space_pb2, steering_pb2

if TYPE_CHECKING:
    import pandas

Point: TypeAlias = Mapping[str, Any] | Trial
Points: TypeAlias = "Point | Iterable[Point] | pandas.DataFrame | pandas.Series[Any]"

# An export puts this before the name of each parameter's column.
PREFIX = "params."
# What follows an array's name in the column of one element, such as "[3]" or "[0][2]".
ELEMENT_INDEX = re.compile(r"(\[\d{1,9}\]){1,2}")


def encode_designs(
    field: str, given: Any, parameters: Sequence[space_pb2.Parameter]
) -> list[steering_pb2.Design]:
    """The server checks that each point lies in the space of the `parameters`."""
    if _is_pandas(given, "Series"):
        given = given.to_frame().T
    if is_table(given):
        given = _points_of_table(field, given, parameters)
    elif is_point(given):
        given = [given]
    return [
        _encode_design(f"{field}[{index}]", point)
        for index, point in enumerate(check.listed(field, given))
    ]


def is_point(given: object) -> bool:
    return isinstance(given, Mapping | Trial)


def is_table(given: object) -> bool:
    return _is_pandas(given, "DataFrame")


def _is_pandas(given: object, class_name: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(given, getattr(pandas, class_name))


def _encode_design(path: str, point: Any) -> steering_pb2.Design:
    if isinstance(point, Trial):
        point = point.params
    if not hasattr(point, "items"):
        raise check.expected(path, "a dict of values by name", point)
    params = check.named(path, point)
    return steering_pb2.Design(
        params={name: _values.encode(f"{path}[{name!r}]", x) for name, x in params.items()}
    )


def _points_of_table(
    field: str, table: "pandas.DataFrame", parameters: Sequence[space_pb2.Parameter]
) -> list[dict[str, Any]]:
    """One point for each row. Columns that belong to no parameter, such as results, are ignored."""
    if len(table) == 0:
        return []
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise invalid(field, f"has more than one column named {repeated!r}")
    # Reading by column keeps each column's type. A row of integers and reals would become reals.
    columns = {str(heading): cells.tolist() for heading, cells in table.items()}
    # In an export, a plain column such as "value" or "seed" is never the parameter of that name.
    names = {parameter.name for parameter in parameters}
    is_export = any(heading.startswith(PREFIX) and heading not in names for heading in columns)
    headings = {name: PREFIX + name if is_export else name for name in names}
    whole = {name: columns.pop(heading) for name, heading in headings.items() if heading in columns}
    points: list[dict[str, Any]] = [{} for _ in range(len(table))]
    for parameter in parameters:
        name = parameter.name
        cells = whole.get(name) or _arrays_of_columns(field, headings[name], columns)
        if not cells and not parameter.when:
            raise invalid(field, f"has no column {headings[name]!r}")
        options = parameter.choice.options or parameter.ordinal.options
        takes_none = any(option.HasField("none") for option in options)
        for point, cell in zip(points, cells, strict=False):
            if not _is_empty(cell):
                point[name] = cell
            elif takes_none:  # pandas stores the option None as a missing value.
                point[name] = None
    return points


def _is_empty(cell: Any) -> bool:
    """Whether a cell has no value, as that of an inactive parameter."""
    if isinstance(cell, np.ndarray):
        return all(map(_is_empty, cell.flat))
    return check.is_missing(cell) or (isinstance(cell, float) and math.isnan(cell))


def _arrays_of_columns(field: str, heading: str, columns: Mapping[str, list[Any]]) -> list[Any]:
    """The array of each row, from columns such as "x[0]" and "x[1]" for "x". Empty without any."""
    elements = {
        tuple(map(int, re.findall(r"\d+", name[len(heading) :]))): cells
        for name, cells in columns.items()
        if name.startswith(heading) and ELEMENT_INDEX.fullmatch(name, len(heading))
    }
    if not elements:
        return []
    shape = [max(axis) + 1 for axis in zip(*elements, strict=False)]
    if len(elements) != math.prod(shape) or any(len(index) != len(shape) for index in elements):
        raise invalid(field, f"has columns for only some elements of {heading!r}")
    rows = zip(*(elements[index] for index in sorted(elements)), strict=True)
    return [np.array(row, dtype=object).reshape(shape) for row in rows]
