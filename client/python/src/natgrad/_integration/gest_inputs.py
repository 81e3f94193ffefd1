"""The variables and constants of a gest-api VOCS, as the parameters of a session."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gest_api.vocs import (
    VOCS,
    BaseField,
    BaseVariable,
    ContextualVariable,
    ContinuousVariable,
    DiscreteVariable,
)

from natgrad import _arguments as check
from natgrad.errors import invalid
from natgrad.space import Choice, Integer, Parameter, Real, Vector

# The server's limits.
MAX_ELEMENTS = 10_000
MAX_TEXT_BYTES = 4_096
LARGEST_BOUND = 1e300
LARGEST_INTEGER = 2**53


class Layout:
    """The type and shape that a field's `dtype` gives, and element names such as "x[0,1]"."""

    def __init__(self, path: str, name: str, field: BaseField) -> None:
        given: Any = field.dtype
        if isinstance(given, tuple) and all(isinstance(size, int) for size in given):
            given = (float, given)  # libEnsemble reads a bare shape in this way.
        try:
            dtype = None if given is None else np.dtype(given)
        except (TypeError, ValueError):
            raise check.expected(f"{path}.dtype", "a type, or (type, shape)", given) from None
        self.element_type = None if dtype is None else dtype.base
        self.shape = () if dtype is None else dtype.shape
        if not 1 <= math.prod(self.shape) <= MAX_ELEMENTS:
            raise invalid(f"{path}.dtype", f"must have from 1 to {MAX_ELEMENTS} elements")
        self.names = [
            f"{name}[{','.join(map(str, index))}]" if index else name
            for index in np.ndindex(self.shape)
        ]

    def cast(self, value: Any) -> Any:
        """One element, as a driver that stores it under this dtype will give it back."""
        if self.element_type is None or self.element_type.hasobject:
            return check.plain(value)
        return np.array(value, self.element_type).item()

    def numbers(self, path: str, given: object) -> list[float]:
        """Reads one number for each element. A missing number becomes NaN."""
        values = check.array(path, given, math.nan)
        if values.size != len(self.names):
            raise invalid(path, f"has {values.size} numbers instead of {len(self.names)}")
        return list(values.ravel().tolist())


class _Continuous:
    """A continuous variable: its parameter, and the conversions between driver and session."""

    def __init__(self, path: str, variable: ContinuousVariable, layout: Layout) -> None:
        self._layout = layout
        lower, upper = variable.domain
        initial = variable.default_value
        dtype = layout.element_type or np.dtype(float)
        self.parameter: Parameter
        if dtype.kind in "iu":
            whole = np.iinfo(dtype)
            lower, upper = max(lower, whole.min), min(upper, whole.max)
            first = None if initial is None else round(initial)
            self.parameter = Integer(lower, upper, initial=first)
        elif dtype.kind != "f":
            raise check.expected(f"{path}.dtype", "a type of floats or integers", variable.dtype)
        elif math.isfinite(lower) and math.isfinite(upper):
            self.parameter = Real(lower, upper, initial=initial)
        else:  # Only a vector may lack a bound.
            self.parameter = Vector(1, finite_or_none(lower), finite_or_none(upper), initial)
        self._domain = lower, upper

    def to_driver(self, stored: Any) -> Any:
        value = self._layout.cast(np.ravel(stored)[0])
        lower, upper = self._domain
        if self._layout.element_type is not None and not lower <= value <= upper:
            # Rounding to a narrow type, such as float32, has crossed a bound.
            narrow = self._layout.element_type.type
            inward = math.inf if value < lower else -math.inf
            return np.nextafter(narrow(value), narrow(inward)).item()
        return value

    def to_session(self, path: str, given: Any) -> list[Any]:
        numbers = self._layout.numbers(path, given)
        return [[x] for x in numbers] if isinstance(self.parameter, Vector) else numbers


class _Discrete:
    """A discrete variable. Numbers keep their order and distances; other values are choices."""

    def __init__(self, path: str, variable: DiscreteVariable, layout: Layout) -> None:
        self._layout = layout
        values = [self._cast(path, value) for value in variable.values]
        self._is_numeric = all(map(_is_number, values))
        self._is_text = all(isinstance(value, str) for value in values)
        self._labels = {value: self._label(value) for value in values}
        self._values = {label: value for value, label in self._labels.items()}
        if len(self._values) < len(values):
            raise invalid(f"{path}.values", "has values that cannot be told apart")
        initial = None
        if (default := variable.default_value) is not None:
            if default not in variable.values:
                raise check.expected(f"{path}.default_value", "one of the values", default)
            initial = self._labels[layout.cast(default)]
        labels = sorted(self._values)  # A set's order differs between processes.
        self.parameter: Parameter
        if not self._is_numeric:
            self.parameter = Choice(labels, initial)
        elif all(type(x) is int for x in labels) and labels[-1] - labels[0] < len(labels):
            self.parameter = Integer(labels[0], labels[-1], initial=initial)
        else:
            self.parameter = Real(values=labels, initial=initial)

    def _cast(self, path: str, value: Any) -> Any:
        try:
            cast = self._layout.cast(value)
            if cast == value or (isinstance(cast, float) and _is_number(check.plain(value))):
                return cast
        except (TypeError, ValueError, OverflowError):
            pass
        raise invalid(f"{path}.values", f"has {value!r}, which its dtype cannot hold")

    def _label(self, value: Any) -> Any:
        return value if self._is_numeric or self._is_text else repr(value)

    def to_driver(self, stored: Any) -> Any:
        return self._values[stored]

    def to_session(self, path: str, given: Any) -> list[Any]:
        """The session's values. One that is not listed is left for the server to judge."""
        if self._is_numeric:
            return self._layout.numbers(path, given)
        elements = np.array(given, object).ravel().tolist() if self._layout.shape else [given]
        if len(elements) != len(self._layout.names):
            raise invalid(path, f"has {len(elements)} values instead of {len(self._layout.names)}")
        try:
            return [self._labels.get(check.plain(each), str(each)) for each in elements]
        except TypeError:  # The value cannot be hashed.
            raise check.expected(path, "one of the variable's values", given) from None


class Inputs:
    """Converts between a driver's points and a session's parameters.

    A constant that is a number or a string is a fixed parameter. The server then refuses a result,
    or a stored session, in which it had another value.
    """

    def __init__(self, vocs: VOCS) -> None:
        if not vocs.variables:
            raise invalid("vocs.variables", "is empty")
        self.space: dict[str, Parameter] = {}
        self._variables: dict[str, tuple[Layout, _Continuous | _Discrete]] = {}
        self._constants = {name: constant.value for name, constant in vocs.constants.items()}
        self._fixed: dict[str, Any] = {}
        for name, variable in vocs.variables.items():
            path = f"vocs.variables[{name!r}]"
            layout = Layout(path, name, variable)
            kind = _kind_of(path, variable, layout)
            self._variables[name] = layout, kind
            for element in layout.names:
                self._add(path, element, kind.parameter)
        for name, constant in vocs.constants.items():
            path, value = f"vocs.constants[{name!r}]", check.plain(constant.value)
            if _is_number(value):
                value = self._constants[name] = Layout(path, name, constant).cast(value)
            if _is_number(value) or _is_short_text(value):
                self._fixed[name] = value
                self._add(path, name, Real(value, value) if _is_number(value) else Choice([value]))

    def _add(self, path: str, name: str, parameter: Parameter) -> None:
        if name in self.space or name == "_id":
            raise invalid(path, f"needs the name {name!r}, which is taken")
        self.space[name] = parameter

    def point(self, params: Mapping[str, Any]) -> dict[str, Any]:
        point = {}
        for name, (layout, kind) in self._variables.items():
            elements = [kind.to_driver(params[element]) for element in layout.names]
            if layout.shape:
                point[name] = np.array(elements, layout.element_type).reshape(layout.shape)
            else:
                point[name] = elements[0]
        # A simulator may change an array or a list in place.
        return point | {
            name: copy.copy(value) if isinstance(value, np.ndarray | list | dict) else value
            for name, value in self._constants.items()
        }

    def params(self, path: str, row: Mapping[str, Any]) -> dict[str, Any]:
        params: dict[str, Any] = {}
        for name, (layout, kind) in self._variables.items():
            if name not in row:
                raise invalid(path, f"lacks the variable {name!r}")
            elements = kind.to_session(f"{path}[{name!r}]", row[name])
            params.update(zip(layout.names, elements, strict=True))
        for name, value in self._fixed.items():
            params[name] = value if is_absent(row.get(name)) else check.plain(row[name])
        return params


def _kind_of(path: str, variable: BaseVariable, layout: Layout) -> _Continuous | _Discrete:
    if isinstance(variable, DiscreteVariable):
        return _Discrete(path, variable, layout)
    if isinstance(variable, ContinuousVariable) and not isinstance(variable, ContextualVariable):
        return _Continuous(path, variable, layout)
    raise invalid(path, f"is a {type(variable).__name__}, which natgrad cannot search")


def _is_number(value: object) -> bool:
    """Whether the value is a number that the server can hold exactly as a real."""
    if isinstance(value, float):
        return abs(value) <= LARGEST_BOUND
    return type(value) is int and abs(value) <= LARGEST_INTEGER


def _is_short_text(value: object) -> bool:
    return isinstance(value, str) and len(value.encode()) <= MAX_TEXT_BYTES


def is_absent(given: object) -> bool:
    """Whether a cell is empty. A table fills with NaN the cells that a row did not have."""
    return check.is_missing(given) or (isinstance(given, float | np.floating) and math.isnan(given))


def finite_or_none(limit: float) -> float | None:
    return None if math.isinf(limit) else limit
