"""The kinds of parameter. They are checked when a session is created, so an error can name one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, SupportsFloat, SupportsIndex

from numpy.typing import ArrayLike

from natgrad import _arguments as check
from natgrad import _values
from natgrad.v1 import space_pb2

Option = float | int | str | bool | None

SERIES = {f"e{number}": number for number in space_pb2.Series.values() if number}


class Parameter(ABC):
    """The base of all kinds of parameter.

    Each takes `initial`, a first guess, and `when`, a condition on other parameters such as
    "solver == 'sor'". Where the condition does not hold, the parameter is absent from a trial.
    """

    _kind: ClassVar[str]
    initial: Any
    when: str | None = None

    @abstractmethod
    def _fields(self, path: str) -> dict[str, Any]:
        """The fields of this kind's message."""

    def _message(self, name: str, path: str) -> space_pb2.Parameter:
        fields: dict[str, Any] = {self._kind: self._fields(path)}
        if self.initial is not None:
            fields["initial"] = _values.encode(f"{path}.initial", self.initial)
        if self.when is not None:
            fields["when"] = check.formula(f"{path}.when", self.when)
        return space_pb2.Parameter(name=name, **fields)


@dataclass(frozen=True)
class Real(Parameter):
    """A float between two bounds, both included.

    `log` searches on a logarithmic scale. `step` allows only the values lower + k * step. `values`
    allows only those listed, and the bounds then default to the least and the greatest of them.
    `series` allows only the standard component values of a series from "E3" to "E192", and implies
    `log`.
    """

    _kind = "real"
    lower: SupportsFloat | None = None
    upper: SupportsFloat | None = None
    log: bool = False
    step: SupportsFloat | None = None
    values: ArrayLike | None = None
    initial: SupportsFloat | None = None
    series: str | None = None
    when: str | None = None

    def _fields(self, path: str) -> dict[str, Any]:
        values = check.numbers(f"{path}.values", self.values)
        if self.values is not None and not values:
            raise check.expected(f"{path}.values", "at least one number", self.values)
        lower = min(values, default=None) if self.lower is None else self.lower
        upper = max(values, default=None) if self.upper is None else self.upper
        step = check.optional_number(f"{path}.step", self.step)
        fields = _interval(path, lower, upper, self.log) | {"step": step, "values": values}
        if self.series is not None:
            fields["series"] = check.keyword(f"{path}.series", self.series, SERIES)
        return fields


@dataclass(frozen=True)
class Integer(Parameter):
    """An int between two bounds, both included. Fractional bounds are rounded inward."""

    _kind = "integer"
    lower: SupportsFloat
    upper: SupportsFloat
    log: bool = False
    initial: SupportsIndex | None = None
    when: str | None = None

    def _fields(self, path: str) -> dict[str, Any]:
        return _interval(path, self.lower, self.upper, self.log)


def _interval(path: str, lower: object, upper: object, log: object) -> dict[str, Any]:
    return {
        "lower": check.number(f"{path}.lower", lower),
        "upper": check.number(f"{path}.upper", upper),
        "log": check.flag(f"{path}.log", log),
    }


@dataclass(frozen=True)
class _Listed(Parameter):
    options: Iterable[Option]
    initial: Option = None
    when: str | None = None

    def _fields(self, path: str) -> dict[str, Any]:
        options = enumerate(check.listed(f"{path}.options", self.options))
        return {"options": [_values.encode_option(f"{path}.options[{i}]", x) for i, x in options]}


class Choice(_Listed):
    """One of several options that have no order."""

    _kind = "choice"


class Ordinal(_Listed):
    """One of several options, where neighbours in the list are alike."""

    _kind = "ordinal"


@dataclass(frozen=True)
class Vector(Parameter):
    """An array of `n` floats.

    `lower`, `upper`, `initial` and `scale` are each one number for all elements, or one for each.
    `scale` is the standard deviation with which the search starts.
    """

    _kind = "vector"
    n: SupportsIndex
    lower: ArrayLike | None = None
    upper: ArrayLike | None = None
    initial: ArrayLike | None = None
    scale: ArrayLike | None = None
    when: str | None = None

    def _fields(self, path: str) -> dict[str, Any]:
        return {
            "size": check.whole(f"{path}.n", self.n),
            "lower": check.numbers(f"{path}.lower", self.lower),
            "upper": check.numbers(f"{path}.upper", self.upper),
            "scale": check.numbers(f"{path}.scale", self.scale),
        }


@dataclass(frozen=True)
class Mixture(Parameter):
    """An array of `n` shares that are at least 0 and sum to 1.

    `lower` and `upper` are each one number for all shares, or one for each.
    """

    _kind = "mixture"
    n: SupportsIndex
    lower: ArrayLike | None = None
    upper: ArrayLike | None = None
    initial: ArrayLike | None = None
    when: str | None = None

    def _fields(self, path: str) -> dict[str, Any]:
        return {
            "size": check.whole(f"{path}.n", self.n),
            "lower": check.numbers(f"{path}.lower", self.lower),
            "upper": check.numbers(f"{path}.upper", self.upper),
        }


@dataclass(frozen=True)
class _Sized(Parameter):
    n: SupportsIndex
    initial: ArrayLike | None = None
    when: str | None = None

    def _fields(self, path: str) -> dict[str, Any]:
        return {"size": check.whole(f"{path}.n", self.n)}


class Spins(_Sized):
    """`n` variables that are +1 or -1."""

    _kind = "spins"


class Bits(_Sized):
    """`n` variables that are 0 or 1."""

    _kind = "bits"


class Sphere(_Sized):
    """A unit vector of `n` elements."""

    _kind = "sphere"


class Torus(_Sized):
    """`n` angles in radians, which wrap around."""

    _kind = "torus"


class Rotation(_Sized):
    """An orthogonal `n` by `n` matrix of determinant 1."""

    _kind = "rotation"


class RigidMotion(_Sized):
    """A rotation and a translation in `n` dimensions, as a homogeneous matrix of n + 1 rows."""

    _kind = "rigid_motion"


class Spd(_Sized):
    """A symmetric positive definite `n` by `n` matrix."""

    _kind = "spd"


@dataclass(frozen=True)
class FixedRank(Parameter):
    """An `m` by `n` matrix of rank `k`."""

    _kind = "fixed_rank"
    m: SupportsIndex
    n: SupportsIndex
    k: SupportsIndex
    initial: ArrayLike | None = None
    when: str | None = None

    def _fields(self, path: str) -> dict[str, Any]:
        return {
            "rows": check.whole(f"{path}.m", self.m),
            "columns": check.whole(f"{path}.n", self.n),
            "rank": check.whole(f"{path}.k", self.k),
        }


@dataclass(frozen=True)
class _Frame(Parameter):
    n: SupportsIndex
    p: SupportsIndex
    initial: ArrayLike | None = None
    when: str | None = None

    def _fields(self, path: str) -> dict[str, Any]:
        return {
            "rows": check.whole(f"{path}.n", self.n),
            "columns": check.whole(f"{path}.p", self.p),
        }


class Stiefel(_Frame):
    """An `n` by `p` matrix with orthonormal columns."""

    _kind = "stiefel"


class Grassmann(_Frame):
    """A subspace of dimension `p`, as an `n` by `p` matrix whose orthonormal columns span it."""

    _kind = "grassmann"
