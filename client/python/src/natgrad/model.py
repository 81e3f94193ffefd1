"""Polynomials in two-valued variables, and the one that a session has learned."""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from natgrad import _values
from natgrad.errors import NotFoundError, invalid
from natgrad.v1 import distribution_pb2

# A product of k spins expands into 2^k products of bits, so `in_bits` needs a limit on its work.
MAX_BIT_TERMS = 1_000_000


@dataclass(frozen=True, repr=False)
class Polynomial:
    """A sum of coefficients times products of spins.

    `variables` gives each variable's two values: the one whose spin is -1, then the one whose spin
    is +1. `terms` holds the coefficients by the names of their variables, the largest first.
    """

    variables: dict[str, tuple[Any, Any]]
    constant: float
    terms: dict[tuple[str, ...], float]

    def __repr__(self) -> str:
        size = f"{len(self.terms)} terms in {len(self.variables)} variables"
        return f"<natgrad.{type(self).__name__} of {size}>"

    def coefficient(self, *names: str) -> float:
        """The coefficient of the product of these variables, or 0 if there is no such term."""
        if not names:
            return self.constant
        if len(set(names)) < len(names) or not self.variables.keys() >= set(names):
            return 0.0
        return self.terms.get(tuple(sorted(names, key=list(self.variables).index)), 0.0)

    def in_bits(self) -> dict[tuple[str, ...], float]:
        """The same function with each variable as 0 or 1, as in a QUBO. The key () is its constant.

        Terms that cancel to within rounding error are left out.
        """
        if sum(2 ** len(names) for names in self.terms) > MAX_BIT_TERMS:
            raise invalid("terms", f"in bits they would be more than {MAX_BIT_TERMS}")
        parts: dict[tuple[str, ...], list[float]] = defaultdict(list, {(): [self.constant]})
        for names, coefficient in self.terms.items():
            for order in range(len(names) + 1):
                for factor in itertools.combinations(names, order):
                    parts[factor].append(coefficient * 2**order * (-1) ** (len(names) - order))
        sums = {
            names: math.fsum(each)
            for names, each in parts.items()
            if abs(math.fsum(each)) > 1e-9 * max(map(abs, each))
        }
        return _largest_first(sums)

    def __call__(self, params: Mapping[str, Any]) -> float:
        """The value at a point, given by variable or, like `trial.params`, by parameter."""
        spins = {name: _spin(name, pair, params) for name, pair in self.variables.items()}
        return self.constant + math.fsum(
            coefficient * math.prod(spins[name] for name in names)
            for names, coefficient in self.terms.items()
        )


@dataclass(frozen=True, repr=False)
class LearnedModel(Polynomial):
    """The polynomial that a search has fitted to the objective.

    It has the objective's own sign, and only the variables that the objective was found to depend
    on. If `exact` is set, it reproduces all of its `results`. If `of_ranks` is set, it predicts
    only which points are better. The held-out measures are taken on results that it had not seen.
    """

    exact: bool
    of_ranks: bool
    results: int
    held_out_r2: float | None
    held_out_rank_correlation: float | None


def decode_polynomial(message: distribution_pb2.Polynomial) -> Polynomial:
    terms = {tuple(term.variables): term.coefficient for term in message.terms}
    return Polynomial(
        variables={
            each.name: (_values.decode(each.minus), _values.decode(each.plus))
            for each in message.variables
        },
        constant=terms.pop((), 0.0),
        terms=_largest_first(terms),
    )


def decode_model(message: distribution_pb2.LearnedModel) -> LearnedModel:
    def measure(field: str) -> float | None:
        return getattr(message, field) if message.HasField(field) else None

    return LearnedModel(
        **vars(decode_polynomial(message.polynomial)),
        exact=message.exact,
        of_ranks=message.of_ranks,
        results=message.results,
        held_out_r2=measure("held_out_r2"),
        held_out_rank_correlation=measure("held_out_rank_correlation"),
    )


def _largest_first(terms: dict[tuple[str, ...], float]) -> dict[tuple[str, ...], float]:
    return dict(sorted(terms.items(), key=lambda term: -abs(term[1])))


def _spin(name: str, pair: tuple[Any, Any], params: Mapping[str, Any]) -> int:
    array, _, index = name.removesuffix("]").rpartition("[")
    try:
        value = params[name] if name in params else params[array][int(index)]
    except (LookupError, ValueError):
        raise NotFoundError(f"params: there is no value for {name!r}", "params") from None
    if value not in pair:
        raise invalid(f"params[{name!r}]", f"must be {pair[0]!r} or {pair[1]!r}, not {value!r}")
    return 1 if value == pair[1] else -1
