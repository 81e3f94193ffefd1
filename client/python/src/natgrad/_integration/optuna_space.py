"""Optuna's distributions and constraints in natgrad's terms."""

import math
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial

from natgrad.space import Choice, Integer, Parameter, Real

CONSTRAINTS_KEY = "constraints"  # Where Optuna's own samplers keep what `constraints_func` gave.


def parameters_for(distribution: BaseDistribution, when: str | None) -> list[Parameter]:
    """The kinds to try in turn: the exact one, then a real in case the grid is too large."""
    if isinstance(distribution, CategoricalDistribution):
        return [Choice(range(len(distribution.choices)), when=when)]  # A choice may be any object.
    if not isinstance(distribution, IntDistribution | FloatDistribution):
        return []
    bounds = distribution.low, distribution.high, distribution.log
    if distribution.step is None:
        return [Real(*bounds, when=when)]
    if isinstance(distribution, IntDistribution) and distribution.step == 1:
        return [Integer(*bounds, when=when), Real(*bounds, when=when)]
    return [Real(*bounds, step=distribution.step, when=when), Real(*bounds, when=when)]


def external_value(distribution: BaseDistribution, value: float) -> Any:
    """What `suggest` gives for a value of the session, which may lie between two steps."""
    if isinstance(distribution, IntDistribution | FloatDistribution) and distribution.step:
        steps = round((value - distribution.low) / distribution.step)
        on_grid = distribution.low + steps * distribution.step
        if isinstance(distribution, IntDistribution) or not math.isclose(value, on_grid):
            value = on_grid
        value = min(max(value, distribution.low), distribution.high)
    return distribution.to_external_repr(value)


def constraints_of(trial: FrozenTrial) -> dict[str, float]:
    if hasattr(trial, "constraints"):  # From Optuna 5.
        return dict(trial.constraints)
    return by_position(trial.system_attrs.get(CONSTRAINTS_KEY) or [])


def by_position(constraints: list[float]) -> dict[str, float]:
    """The names that Optuna 5 gives to what `constraints_func` returned."""
    return {str(position): value for position, value in enumerate(constraints)}


def has_listed_constraints(trial: FrozenTrial) -> bool:
    return trial.system_attrs.get(CONSTRAINTS_KEY) is not None
