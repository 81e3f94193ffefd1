"""A problem with named parameters, rules between them, and conditions on them.

Rules and conditions are written in what natgrad's formulas have in common with Python. natgrad is
given the text, and Python evaluates the same text here, so the check shares no code with natgrad.
"""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import CodeType, SimpleNamespace
from typing import Any

import numpy as np
from small_budget.problem import Array, Choice, Integer, Kind, Outputs, Problem, Real, Variable

# A rule's two sides may be out by this share of their size, which covers rounding.
RULE_TOLERANCE = 1e-11

_FUNCTIONS = {"sum": np.sum, "dot": np.dot, "sqrt": np.sqrt, "pi": np.pi}

# What a problem's function is given: the active parameters, as attributes.
Params = SimpleNamespace


class Options(Choice):
    """A choice between named options."""

    def __init__(self, *labels: str) -> None:
        super().__init__(len(labels))
        self.labels = labels


@dataclass(frozen=True)
class Vector:
    lower: Sequence[float]
    upper: Sequence[float]


class Mixture(Vector):
    """Shares that sum to 1."""


@dataclass(frozen=True)
class Bits:
    size: int


Parameter = Variable | Vector | Bits
# By name, each a parameter, or a parameter and its condition.
Declarations = dict[str, Parameter | tuple[Parameter, str]]


@functools.cache
def _compiled(formula: str) -> CodeType:
    return compile(formula, formula, "eval")


def _evaluate(formula: str, values: Mapping[str, Any]) -> Any:
    return eval(_compiled(formula), _FUNCTIONS, values)


class Rule:
    """One comparison by <=, >= or ==."""

    def __init__(self, text: str) -> None:
        left, relation, right = re.split(" ([<>=]=) ", text)
        self.is_equality = relation == "=="
        self._lesser, self._greater = (right, left) if relation == ">=" else (left, right)

    def excess(self, values: Mapping[str, Any]) -> float:
        """At most 0 where an inequality holds, and 0 where an equality does."""
        return float(_evaluate(self._lesser, values) - _evaluate(self._greater, values))

    def holds(self, values: Mapping[str, Any]) -> bool:
        lesser, greater = _evaluate(self._lesser, values), _evaluate(self._greater, values)
        excess = abs(lesser - greater) if self.is_equality else lesser - greater
        return bool(excess <= RULE_TOLERANCE * max(abs(lesser), abs(greater)))


def _variables_of(parameter: Parameter) -> list[Variable]:
    if isinstance(parameter, Vector):
        return [Real(*bounds) for bounds in zip(parameter.lower, parameter.upper, strict=True)]
    if isinstance(parameter, Bits):
        return [Integer(0, 1)] * parameter.size
    return [parameter]


@dataclass(frozen=True)
class Space:
    parameters: Mapping[str, Parameter]
    rules: Sequence[str] = ()
    # The conditions, by parameter. Each reads only parameters that stand before its own.
    when: Mapping[str, str] = field(default_factory=dict)

    @functools.cached_property
    def variables(self) -> list[Variable]:
        return [each for kind in self.parameters.values() for each in _variables_of(kind)]

    @functools.cached_property
    def positions(self) -> dict[str, range]:
        """Where each parameter's numbers stand in a point."""
        positions, start = {}, 0
        for name, parameter in self.parameters.items():
            positions[name] = range(start, start + len(_variables_of(parameter)))
            start = positions[name].stop
        return positions

    @functools.cached_property
    def all_rules(self) -> list[Rule]:
        """The rules, and the sum of each mixture."""
        mixtures = [name for name, kind in self.parameters.items() if isinstance(kind, Mixture)]
        return [Rule(text) for text in (*self.rules, *(f"sum({name}) == 1" for name in mixtures))]

    def active(self, values: Mapping[str, Any]) -> Iterator[tuple[str, Parameter]]:
        """The active parameters. The caller puts each one into `values` before taking the next."""
        for name, parameter in self.parameters.items():
            try:
                is_active = name not in self.when or _evaluate(self.when[name], values)
            except NameError:  # The condition reads an inactive parameter.
                is_active = False
            if is_active:
                yield name, parameter

    def values(self, point: Array) -> dict[str, Any]:
        """The active parameters by name: arrays, numbers, and the labels of options."""
        values: dict[str, Any] = {}
        for name, parameter in self.active(values):
            place = self.positions[name]
            if isinstance(parameter, Vector | Bits):
                values[name] = point[place.start : place.stop]
            elif isinstance(parameter, Options):
                values[name] = parameter.labels[int(point[place.start])]
            elif isinstance(parameter, Integer):
                values[name] = int(point[place.start])
            else:
                values[name] = point[place.start]
        return values


def conditional_space(parameters: Declarations) -> Space:
    pairs = {name: each for name, each in parameters.items() if isinstance(each, tuple)}
    return Space(
        {name: each[0] if isinstance(each, tuple) else each for name, each in parameters.items()},
        when={name: condition for name, (_, condition) in pairs.items()},
    )


@dataclass(frozen=True, kw_only=True)
class StructuredProblem(Problem):
    space: Space
    held_out: bool

    def allows(self, point: Array) -> bool:
        values = self.space.values(point)
        return all(rule.holds(values) for rule in self.space.all_rules)


def problem(
    name: str, space: Space, *, limits: int = 0, held_out: bool = False
) -> Callable[[Callable[[Params], Outputs]], StructuredProblem]:
    """Turns a function of the active parameters into a problem."""
    if not all(isinstance(variable, Real) for variable in space.variables):
        kind = Kind.MIXED
    else:
        kind = Kind.CONSTRAINED if limits or space.all_rules else Kind.BOUNDS
    return lambda function: StructuredProblem(
        name,
        kind,
        space.variables,
        lambda point: function(Params(**space.values(point))),
        limits,
        space=space,
        held_out=held_out,
    )
