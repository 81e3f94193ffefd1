"""Turns the arguments of `importance` into parts of its request."""

from collections.abc import Iterable
from typing import Any

from natgrad import _arguments as check
from natgrad.v1 import importance_pb2

Pairs = tuple[str, str] | Iterable[tuple[str, str]]


def encode_pairs(contours: Pairs | None) -> list[importance_pb2.VariablePair]:
    pairs: list[Any] = [] if contours is None else check.listed("contours", contours)
    if len(pairs) == 2 and all(isinstance(name, str) for name in pairs):
        pairs = [pairs]
    messages = []
    for index, pair in enumerate(pairs):
        path = f"contours[{index}]"
        x, y = check.pair(path, 'two variables, such as ("a", "x[3]")', pair)
        messages.append(importance_pb2.VariablePair(x=check.text(path, x), y=check.text(path, y)))
    return messages
