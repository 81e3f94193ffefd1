"""Compares what clients were told with what is stored."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Fact(NamedTuple):
    """A result of a trial. No two evaluations may give the same value."""

    trial: int
    point: tuple[float, ...]
    value: float


@dataclass
class Findings:
    """Trial ids."""

    lost: list[int] = field(default_factory=list)
    doubled: list[int] = field(default_factory=list)
    # Stored, though no client heard so.
    untold: list[int] = field(default_factory=list)


def check(told: Iterable[Fact], stored: Iterable[Fact]) -> Findings:
    """`told` has one fact for each result that was acknowledged as new."""
    told, stored = list(told), list(stored)
    answers = Counter(fact.trial for fact in told)
    copies = Counter(fact.value for fact in stored)
    doubled = {trial for trial, count in answers.items() if count > 1}
    doubled |= {fact.trial for fact in stored if copies[fact.value] > 1}
    return Findings(
        lost=sorted(fact.trial for fact in set(told) - set(stored)),
        doubled=sorted(doubled),
        untold=sorted(fact.trial for fact in stored if fact.trial not in answers),
    )
