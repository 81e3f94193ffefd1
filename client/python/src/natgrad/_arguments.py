"""Turns what callers pass into what a message can hold, or raises an error naming the argument.

Only types are judged here. Whether a value makes sense is for the server to say.
"""

import math
import reprlib
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, TypeVar

import numpy as np
from google.protobuf.duration_pb2 import Duration
from numpy.typing import NDArray

from natgrad.errors import InvalidArgumentError, invalid

MAX_BATCH = 10_000
MAX_REASON_BYTES = 16 * 1024
MAX_DURATION_SECONDS = 315_576_000_000  # The range of google.protobuf.Duration.
INT32_MAX = 2**31 - 1
INT64_MAX = 2**63 - 1
UINT64_MAX = 2**64 - 1

T = TypeVar("T")


def expected(field: str, what: str, given: object) -> InvalidArgumentError:
    return invalid(field, f"must be {what}, not {reprlib.repr(given)}")


def plain(given: Any) -> Any:
    """The Python number or list that a numpy scalar or array holds."""
    return given.tolist() if isinstance(given, np.generic | np.ndarray) else given


def number(field: str, given: Any) -> float:
    scalar = (
        given.item() if isinstance(given, np.generic | np.ndarray) and given.size == 1 else given
    )
    if isinstance(scalar, str | bytes):
        raise expected(field, "a number", given)
    try:
        return float(scalar)
    except OverflowError:
        return math.inf if scalar > 0 else -math.inf
    except (TypeError, ValueError):
        raise expected(field, "a number", given) from None


def optional_number(field: str, given: object) -> float | None:
    return None if given is None else number(field, given)


def whole(field: str, given: object, most: int = INT32_MAX, least: int = 0) -> int:
    value = plain(given)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int) or not least <= value <= most:
        raise expected(field, f"a whole number from {least} to {most}", given)
    return value


def flag(field: str, given: object) -> bool:
    if plain(given) not in (True, False):
        raise expected(field, "True or False", given)
    return bool(given)


def array(field: str, given: Any) -> NDArray[np.float64]:
    try:
        values = np.asarray(given)
    except ValueError:
        raise expected(field, "numbers in rows of equal length", given) from None
    if values.dtype.kind in "biuf":
        return values.astype(np.float64)
    return np.array([number(field, each) for each in values.flat]).reshape(values.shape)


def numbers(field: str, given: object) -> list[float]:
    """From None, one number, or a sequence of numbers."""
    if given is None:
        return []
    values = array(field, given)
    if values.ndim > 1:
        raise expected(field, "a number or a flat list of numbers", given)
    return list(values.ravel().tolist())


def text(field: str, given: object) -> str:
    if not isinstance(given, str):
        raise expected(field, "a string", given)
    try:
        return given.encode().decode()
    except UnicodeEncodeError:
        raise expected(field, "valid Unicode", given) from None


def reason(given: object) -> str:
    """Keeps the end of a long reason, which is where a simulator says what went wrong."""
    message = f"{type(given).__name__}: {given}" if isinstance(given, BaseException) else given
    data = message if isinstance(message, bytes) else str(message).encode(errors="replace")
    data = data.decode(errors="replace").encode()
    if len(data) > MAX_REASON_BYTES:
        data = b"..." + data[3 - MAX_REASON_BYTES :]
    return data.decode(errors="ignore")


def seconds(field: str, given: object) -> float:
    value = given.total_seconds() if isinstance(given, timedelta) else number(field, given)
    if not value > 0:
        raise expected(field, "a positive number of seconds", given)
    return value


def duration(field: str, given: object) -> Duration | None:
    if given is None:
        return None
    message = Duration()
    message.FromNanoseconds(round(min(seconds(field, given), MAX_DURATION_SECONDS) * 1e9))
    return message


def named(field: str, given: Mapping[str, T] | None) -> dict[str, T]:
    if given is None:
        return {}
    if not hasattr(given, "items"):
        raise expected(field, "a dict", given)
    return {text(f"a name in {field}", name): value for name, value in given.items()}


def listed(field: str, given: Iterable[T]) -> list[T]:
    # A set's order differs between processes, so workers would disagree about it.
    if isinstance(given, str | bytes | set | frozenset) or not np.iterable(given):
        raise expected(field, "a list", given)
    return list(given)


def pair(field: str, what: str, given: Any) -> tuple[Any, Any]:
    if not isinstance(plain(given), tuple | list) or len(given) != 2:
        raise expected(field, what, given)
    return given[0], given[1]


def keyword(field: str, given: object, meanings: Mapping[str, T]) -> T:
    word = text(field, given).lower()
    if word not in meanings:
        raise expected(field, " or ".join(map(repr, meanings)), given)
    return meanings[word]
