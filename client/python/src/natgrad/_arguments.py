"""Converts a caller's arguments into values that a message can hold.

Each function takes the argument's name as `field`, and raises an `InvalidArgumentError` that names
it. Only types are checked here. The server decides whether a value makes sense.
"""

import math
import reprlib
import sys
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, TypeVar

import numpy as np
from google.protobuf.duration_pb2 import Duration
from numpy.typing import NDArray

from natgrad import _secrets
from natgrad.errors import InvalidArgumentError, invalid

# The server's limits on the trials of one call, the residuals of one result, a failure's reason,
# the objectives of a session, and the measurements of one result.
MAX_BATCH = 10_000
MAX_RESIDUALS = 100_000
MAX_REASON_BYTES = 16 * 1024
MAX_OBJECTIVES = 6
MAX_MEASUREMENTS = 10_000
MAX_DURATION_SECONDS = 315_576_000_000  # The range of google.protobuf.Duration.
INT32_MAX = 2**31 - 1
INT64_MAX = 2**63 - 1
UINT64_MAX = 2**64 - 1

T = TypeVar("T")


def expected(field: str, what: str, given: object) -> InvalidArgumentError:
    """The error for an argument that is not `what` it must be."""
    return invalid(field, f"must be {what}, not {reprlib.repr(given)}")


def plain(given: Any) -> Any:
    """The Python number or list that a numpy scalar or array holds, with None where masked."""
    return given.tolist() if isinstance(given, np.generic | np.ndarray) else given


def _from_tensor(field: str, given: Any) -> Any:
    """numpy cannot read a PyTorch tensor that needs a gradient or is on a GPU."""
    if not hasattr(given, "requires_grad"):
        return given
    try:
        return np.array(given.tolist())
    except RuntimeError:
        raise expected(field, "a dense tensor without a mask", given) from None


def is_missing(given: object) -> bool:
    """Whether this is one of the ways to say "no value" other than NaN."""
    pandas = sys.modules.get("pandas")
    return given is None or (pandas is not None and (given is pandas.NA or given is pandas.NaT))


def number(field: str, given: Any, missing: float | None = None) -> float:
    """A float. If `given` says "no value", returns `missing`, or raises if that is None."""
    if isinstance(given, float):  # This includes numpy's float64.
        return float(given)
    scalar = _from_tensor(field, given)
    if isinstance(scalar, np.generic | np.ndarray) and scalar.size == 1:
        scalar = None if np.ma.is_masked(scalar) else scalar.item()
    if missing is not None and is_missing(scalar):
        return missing
    if isinstance(scalar, str | bytes):
        raise expected(field, "a number", given)
    try:
        return float(scalar)
    except OverflowError:
        return math.inf if scalar > 0 else -math.inf
    except (TypeError, ValueError):
        raise expected(field, "a number", given) from None


def step(field: str, given: object) -> float:
    """The step of a measurement. It is checked here, since a report may be sent much later."""
    value = number(field, given)
    if not 0 <= value < math.inf:
        raise expected(field, "a finite number that is at least 0", given)
    return value


def optional_number(field: str, given: object) -> float | None:
    return None if given is None else number(field, given)


def whole(field: str, given: object, most: int = INT32_MAX, least: int = 0) -> int:
    """An int from `least` to `most`. A float is accepted if it has no fraction."""
    value = plain(given)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int) or not least <= value <= most:
        raise expected(field, f"a whole number from {least} to {most}", given)
    return value


def flag(field: str, given: object) -> bool:
    if is_missing(given) or plain(given) not in (True, False):
        raise expected(field, "True or False", given)
    return bool(given)


def array(field: str, given: Any, missing: float | None = None) -> NDArray[np.float64]:
    """An array of floats of any shape. `missing` is as in `number`."""
    try:
        values = np.asarray(_unmasked(field, given))
    except InvalidArgumentError:
        raise
    except (ValueError, RecursionError):
        raise expected(field, "numbers in rows of equal length", given) from None
    if values.dtype.kind in "biuf":
        return values.astype(np.float64)
    return np.array([number(field, each, missing) for each in values.flat]).reshape(values.shape)


def _unmasked(field: str, given: Any) -> Any:
    """Replaces masked elements with None, since numpy would read the number under the mask."""
    if isinstance(given, list | tuple):
        return [each if type(each) is float else _unmasked(field, each) for each in given]
    if np.ma.is_masked(given):
        return np.where(np.ma.getmaskarray(given), np.array(None), np.ma.getdata(given))
    return _from_tensor(field, given)


def numbers(field: str, given: object, missing: float | None = None) -> list[float]:
    """A flat list of floats, from None, one number, or a sequence of numbers."""
    if given is None:
        return []
    values = array(field, given, missing)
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


def formula(field: str, given: object) -> str:
    """The text of a formula. Only the server reads it."""
    if not isinstance(given, str) or not given.strip():
        raise expected(field, 'a formula in a string, such as "a + b <= 3"', given)
    return text(field, given)


def reason(given: object) -> str:
    """The text of a failure's reason, without secrets and within the size limit.

    A long text keeps its end, which is where a simulator says what went wrong.
    """
    message = f"{type(given).__name__}: {given}" if isinstance(given, BaseException) else given
    data = message if isinstance(message, bytes) else str(message).encode(errors="replace")
    data = _secrets.hide(data.decode(errors="replace")).encode()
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
    """A dict whose keys are strings. None gives an empty one."""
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
    """The meaning of a word, whatever its case."""
    word = text(field, given).lower()
    if word not in meanings:
        raise expected(field, " or ".join(map(repr, meanings)), given)
    return meanings[word]
