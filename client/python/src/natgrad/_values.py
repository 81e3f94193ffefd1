"""Converts parameter values between Python and the API's `Value` message."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from natgrad import _arguments as check
from natgrad.v1 import space_pb2


def encode_option(field: str, given: object) -> space_pb2.Value:
    """A single number, string, bool or None, such as an option of a `Choice`."""
    match value := check.plain(given):
        case None if given is None:
            return space_pb2.Value(none="NULL_VALUE")
        case bool():
            return space_pb2.Value(boolean=value)
        case int():
            most = check.INT64_MAX
            return space_pb2.Value(integer=check.whole(field, value, most, least=-most - 1))
        case float():
            return space_pb2.Value(real=value)
        case str():
            return space_pb2.Value(text=check.text(field, value))
    raise check.expected(field, "a number, a string, a bool or None", given)


def encode(field: str, given: object) -> space_pb2.Value:
    if isinstance(given, str) or not np.iterable(given):
        return encode_option(field, given)
    return encode_numbers(field, given)


def encode_numbers(field: str, given: object, missing: float | None = None) -> space_pb2.Value:
    values = check.array(field, given, missing)
    if values.ndim == 0:
        return space_pb2.Value(real=float(values))
    shape = values.shape if values.ndim > 1 else ()
    return space_pb2.Value(array=space_pb2.Array(values=values.ravel().tolist(), shape=shape))


def decode(value: space_pb2.Value) -> Any:
    match kind := value.WhichOneof("kind"):
        case "real":
            return value.real
        case "array":
            array = value.array
            values = np.array(array.values[:], dtype=np.float64)
            return values.reshape(shape[:]) if (shape := array.shape) else values
        case "spins":
            return 2 * _unpack(value.spins) - 1
        case "bits":
            return _unpack(value.bits)
        case "none" | None:
            return None
    return getattr(value, kind)


def decode_point(point: Mapping[str, space_pb2.Value], names: tuple[str, ...]) -> dict[str, Any]:
    """Decodes a point in the order of `names`, since a protobuf map has no order."""
    if not point:
        return {}
    return {name: decode(point[name]) for name in names if name in point}


def _unpack(bits: space_pb2.PackedBits) -> NDArray[np.int64]:
    # A narrower type would silently overflow in products such as `s @ s`.
    data = np.frombuffer(bits.data, dtype=np.uint8)
    return np.unpackbits(data, count=bits.size, bitorder="little").astype(np.int64)
