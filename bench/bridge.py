"""natgrad's optimizers in this process, through the library built from bridge.cc."""

import ctypes
import enum
import functools
import os
import weakref
from collections.abc import Mapping, Sequence
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Point = NDArray[np.float64]

_BUILT_LIBRARY = Path(__file__).resolve().parents[1] / "build/bench/libnatgrad_bench.so"
_LIBRARY_PATH = Path(os.environ.get("NATGRAD_BENCH_LIBRARY", _BUILT_LIBRARY))
# Numbers go in as bytes, which ctypes passes several times faster than arrays.
_NUMBERS = c_char_p

# For each function, its result and its arguments after the handle.
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "natgrad_delete": (None, []),
    "natgrad_add_vector": (None, [c_int, *[_NUMBERS, c_int] * 4]),
    "natgrad_add_real": (None, [c_double, c_double, c_bool, _NUMBERS, c_int]),
    "natgrad_add_integer": (None, [c_double, c_double]),
    "natgrad_add_choice": (None, [c_int, c_void_p]),
    "natgrad_add_mixture": (None, [c_int, *[_NUMBERS, c_int] * 2]),
    "natgrad_add_bits": (None, [c_int]),
    "natgrad_add_curved": (None, [c_int, c_int, c_int, c_int, _NUMBERS, c_int]),
    "natgrad_name_parameter": (None, [c_char_p, c_char_p]),
    "natgrad_add_rule": (None, [c_char_p]),
    "natgrad_set_thresholds": (None, [_NUMBERS, c_int]),
    "natgrad_set_flag": (None, [c_char_p, c_bool]),
    "natgrad_set_number": (None, [c_char_p, c_double]),
    "natgrad_set_word": (None, [c_char_p, c_char_p]),
    "natgrad_start": (c_int, [c_char_p, c_uint64, c_bool, c_bool, c_bool]),
    "natgrad_error": (c_char_p, []),
    "natgrad_set_budget": (None, [c_int64]),
    "natgrad_set_target": (None, [c_double]),
    "natgrad_target_is_confirmed": (c_bool, []),
    "natgrad_feed": (c_int, [_NUMBERS, c_int]),
    "natgrad_snapshot": (c_int64, []),
    "natgrad_ask": (c_int64, [c_void_p]),
    "natgrad_tell": (None, [c_int64, _NUMBERS, c_double, *[_NUMBERS, c_int] * 4]),
    "natgrad_best_ticket": (c_int64, []),
}


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(_LIBRARY_PATH))
    library.natgrad_new.restype = c_void_p
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype = result
        function.argtypes = [c_void_p, *arguments]
    return library


def _counted(numbers: ArrayLike) -> tuple[bytes, int]:
    array = np.asarray(numbers, dtype=np.float64)
    return array.tobytes(), array.size


@dataclass(frozen=True)
class Vector:
    """Each list is empty, one number for all elements, or one for each."""

    size: int
    lower: ArrayLike = ()
    upper: ArrayLike = ()
    scale: ArrayLike = ()
    initial: ArrayLike = ()


@dataclass(frozen=True)
class Real:
    """If there are `values`, the parameter takes only those."""

    lower: float
    upper: float
    log: bool = False
    values: Sequence[float] = ()


@dataclass(frozen=True)
class Integer:
    lower: int
    upper: int


@dataclass(frozen=True)
class Choice:
    """Formulas know the options by their `labels`, or else by their indices."""

    options: int
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Mixture:
    """Shares that sum to 1. The bounds are lists like those of a Vector."""

    size: int
    lower: ArrayLike = ()
    upper: ArrayLike = ()


@dataclass(frozen=True)
class Bits:
    size: int


class Manifold(enum.IntEnum):
    """Curved::Kind of core/space/parameter.h."""

    SPHERE = 0
    TORUS = 1
    ROTATION = 2
    RIGID_MOTION = 3
    SPD = 4
    FIXED_RANK = 5
    STIEFEL = 6
    GRASSMANN = 7


@dataclass(frozen=True)
class Curved:
    """A point of a manifold. A matrix stands in a trial's point row after row."""

    kind: Manifold
    rows: int
    columns: int = 0
    rank: int = 0
    initial: ArrayLike = ()


Parameter = Vector | Real | Integer | Choice | Mixture | Bits | Curved


@dataclass(frozen=True)
class Trial:
    """`point` holds the parameters' values one after another; ticket 0 marks an import."""

    point: Point
    ticket: int = 0


class Optimizer:
    """Minimizes. `budget` informs the algorithm's plans; stopping is up to the caller.

    `rules` and the conditions in `when` refer to the parameters by name, so they need a mapping as
    the space. With several objectives, `thresholds` has an entry for each, which may be infinite.
    """

    def __init__(
        self,
        algorithm: str,
        space: Sequence[Parameter] | Mapping[str, Parameter],
        *,
        seed: int,
        rules: Sequence[str] = (),
        when: Mapping[str, str] | None = None,
        options: Mapping[str, bool | float | str] | None = None,
        budget: int | None = None,
        noisy: bool = False,
        generational: bool = False,
        constrained: bool = False,
        thresholds: ArrayLike = (),
    ) -> None:
        self._library = _library()
        self._handle = self._library.natgrad_new()
        weakref.finalize(self, self._library.natgrad_delete, self._handle)
        if isinstance(space, Mapping):
            for name, parameter in space.items():
                self._add(parameter)
                condition = (when or {}).get(name, "")
                self._library.natgrad_name_parameter(
                    self._handle, name.encode(), condition.encode()
                )
        else:
            for parameter in space:
                self._add(parameter)
        for rule in rules:
            self._library.natgrad_add_rule(self._handle, rule.encode())
        self._library.natgrad_set_thresholds(self._handle, *_counted(thresholds))
        for name, value in (options or {}).items():
            self._set(name.encode(), value)
        self._size: int = self._library.natgrad_start(
            self._handle, algorithm.encode(), seed, noisy, generational, constrained
        )
        if not self._size:
            raise ValueError(self._library.natgrad_error(self._handle).decode())
        self._proposal = (c_double * self._size)()
        if budget is not None:
            self._library.natgrad_set_budget(self._handle, budget)

    def ask(self) -> Trial | None:
        """None if the optimizer has converged or needs a result first."""
        ticket = self._library.natgrad_ask(self._handle, self._proposal)
        return Trial(np.frombuffer(self._proposal).copy(), ticket) if ticket else None

    def tell(
        self,
        trial: Trial,
        value: float,
        constraints: ArrayLike = (),
        residuals: ArrayLike = (),
        pieces: ArrayLike = (),
        other_values: ArrayLike = (),
    ) -> None:
        """A constraint holds when <= 0. NaN and infinities make the point a failure.

        If there are residuals, `value` must be the sum of their squares. If there are pieces, it
        must be the greatest of them. With several objectives, it is the first.
        """
        point, size = _counted(trial.point)
        if size != self._size:
            raise ValueError(f"a point has {self._size} numbers, not {size}")
        lists = (
            *_counted(constraints),
            *_counted(residuals),
            *_counted(pieces),
            *_counted(other_values),
        )
        self._library.natgrad_tell(self._handle, trial.ticket, point, value, *lists)

    def feed(self, values: ArrayLike) -> int:
        """Tells the values to as many new trials, in a C++ loop. Returns how many were used."""
        return int(self._library.natgrad_feed(self._handle, *_counted(values)))

    def snapshot_bytes(self) -> int:
        """Describes and saves the optimizer, as a session does."""
        return int(self._library.natgrad_snapshot(self._handle))

    def set_target(self, target: float) -> None:
        self._library.natgrad_set_target(self._handle, target)

    def target_is_confirmed(self) -> bool:
        """Whether a noisy session would stop at its target."""
        return bool(self._library.natgrad_target_is_confirmed(self._handle))

    def best_ticket(self) -> int:
        """The trial that a noisy session would call its best, or 0."""
        return int(self._library.natgrad_best_ticket(self._handle))

    def _add(self, parameter: Parameter) -> None:
        match parameter:
            case Vector(size, lower, upper, scale, initial):
                lists = (*_counted(lower), *_counted(upper), *_counted(scale), *_counted(initial))
                self._library.natgrad_add_vector(self._handle, size, *lists)
            case Real(lower, upper, log, values):
                self._library.natgrad_add_real(self._handle, lower, upper, log, *_counted(values))
            case Integer(lower, upper):
                self._library.natgrad_add_integer(self._handle, lower, upper)
            case Choice(options, labels):
                texts = (c_char_p * options)(*map(str.encode, labels)) if labels else None
                self._library.natgrad_add_choice(self._handle, options, texts)
            case Mixture(size, lower, upper):
                bounds = (*_counted(lower), *_counted(upper))
                self._library.natgrad_add_mixture(self._handle, size, *bounds)
            case Bits(size):
                self._library.natgrad_add_bits(self._handle, size)
            case Curved(kind, rows, columns, rank, initial):
                sizes = (rows, columns, rank)
                self._library.natgrad_add_curved(self._handle, kind, *sizes, *_counted(initial))

    def _set(self, name: bytes, value: bool | float | str) -> None:
        if isinstance(value, bool):
            self._library.natgrad_set_flag(self._handle, name, value)
        elif isinstance(value, str):
            self._library.natgrad_set_word(self._handle, name, value.encode())
        else:
            self._library.natgrad_set_number(self._handle, name, value)
