"""Reads the server's CSV export into a pandas table. The server names and types the columns."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from natgrad import _values
from natgrad._display import tables
from natgrad._export.download import download
from natgrad._transport.remote_session import RemoteSession
from natgrad.v1 import export_pb2
from natgrad.v1.export_pb2 import ExportColumn

if TYPE_CHECKING:
    import pandas

# The CSV parser of older versions of pandas ends a cell at a NUL character, which a simulator's
# output may put into a reason. So NUL is parsed as a byte that UTF-8 never has, and then put back.
NUL_STAND_IN = b"\xff"


async def read_table(
    remote: RemoteSession, request: export_pb2.ExportTrialsRequest
) -> "pandas.DataFrame":
    tables.require_pandas()
    import pandas

    request.omit_residuals = True
    request.describe_columns = True
    file = io.BytesIO()
    columns = await download(remote, request, file)
    reals = {column.name for column in columns if column.type == ExportColumn.TYPE_REAL}
    cells = pandas.read_csv(
        io.BytesIO(file.getvalue().replace(b"\0", NUL_STAND_IN)),
        header=None,
        skiprows=1,
        names=[column.name for column in columns],
        converters=dict.fromkeys(reals, _real),
        dtype={column.name: object for column in columns if column.name not in reals},
        na_filter=False,
        encoding_errors="surrogateescape",
    )
    typed = {column.name: _typed(cells[column.name], column) for column in columns}
    table = pandas.DataFrame(typed).set_index("id")
    table["failure_kind"] = table["failure_kind"].replace("", pandas.NA)
    return table


def _real(cell: str) -> float:
    return float(cell.removeprefix("'") or "nan")


def _with_nul(cell: str) -> str:
    return cell.replace(NUL_STAND_IN.decode(errors="surrogateescape"), "\0")


def _typed(cells: "pandas.Series[Any]", column: ExportColumn) -> "pandas.Series[Any]":
    import pandas

    match column.type:
        case ExportColumn.TYPE_REAL:
            return cells.astype("float64")
        case ExportColumn.TYPE_INTEGER:
            if (cells == "").any():  # An inactive parameter has an empty cell.
                return pandas.Series([int(cell) if cell else None for cell in cells], dtype="Int64")
            return cells.astype("int64")
        case ExportColumn.TYPE_BOOLEAN:
            return cells == "true"
        case ExportColumn.TYPE_TIME:
            times = np.array([cell.removesuffix("Z") for cell in cells], dtype="datetime64[ns]")
            return pandas.Series(pandas.DatetimeIndex(times, tz="UTC"))
        case ExportColumn.TYPE_OPTION:
            options = {"": pandas.NA} | {
                cell: _values.decode(option) for cell, option in column.options.items()
            }
            return tables.column_of([options[_with_nul(cell)] for cell in cells])
    return pandas.Series([_with_nul(cell).removeprefix("'") for cell in cells], dtype="string")
