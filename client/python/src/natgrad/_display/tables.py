"""Makes pandas tables. The package needs pandas for nothing else, so it is imported on demand."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


def require_pandas() -> None:
    try:
        import pandas  # noqa: F401
    except ImportError as error:
        raise ImportError("to_dataframe needs pandas: pip install pandas") from error


def dataframe(
    index_name: str, index: Iterable[Any], columns: Mapping[str, Iterable[Any]]
) -> "pandas.DataFrame":
    require_pandas()
    import pandas

    table = pandas.DataFrame({name: column_of(list(cells)) for name, cells in columns.items()})
    table.index = pandas.Index(column_of(list(index)), name=index_name)
    return table


def column_of(cells: list[Any]) -> "pandas.Series[Any]":
    """Left to itself, pandas would turn the cells 1 and None into 1.0 and NaN."""
    import pandas

    is_mixed = len({type(each) for each in cells}) != 1
    return pandas.Series(cells, dtype=object if is_mixed else None)
