"""Infers a space with conditional parameters from the trials of a define-by-run study.

Optuna declares no space, so a condition is a hypothesis. It stands until a trial contradicts it.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.trial import FrozenTrial

# These were not tuned. Each wrong hypothesis costs a new session, and larger numbers allow more of
# them: an integer's threshold is found one value at a time, and a range that is computed from
# another parameter is new in every trial.
MOST_INTEGER_VALUES = 32
MOST_RANGES = 8
MOST_PARENTS = 2


@dataclass(frozen=True)
class Clause:
    """Holds if the parameter `parent` is active and has one of the `values`."""

    parent: str
    values: frozenset[int]


@dataclass(frozen=True)
class Searched:
    """One of the study's parameters with one distribution. It is active if all `clauses` hold."""

    name: str
    distribution: BaseDistribution
    clauses: tuple[Clause, ...] = ()

    def is_in(self, trial: FrozenTrial) -> bool:
        return trial.distributions.get(self.name) == self.distribution

    def value_in(self, trial: FrozenTrial) -> float:
        return self.distribution.to_internal_repr(trial.params[self.name])

    def when(self) -> str | None:
        """The clauses as a formula. A categorical's options are its indices in the session."""
        alternatives = [
            " or ".join(f"`{clause.parent}` == {value}" for value in sorted(clause.values))
            for clause in self.clauses
        ]
        if len(alternatives) > 1:
            return " and ".join(f"({each})" for each in alternatives)
        return alternatives[0] if alternatives else None


# By the parameter's name in the session. That is its name in the study, except that the second
# range of "C" is named "C (2)". Parents come before their children.
Space = dict[str, Searched]


def point_of(trial: FrozenTrial, space: Space) -> dict[str, float] | None:
    """The trial as a point of the space, or None if it contradicts the space's conditions."""
    point: dict[str, float] = {}
    for key, searched in space.items():
        is_active = all(point.get(each.parent) in each.values for each in searched.clauses)
        if is_active != searched.is_in(trial):
            return None
        if is_active:
            point[key] = searched.value_in(trial)
    return point


@dataclass
class _Seen:
    """A name and a distribution that the study has suggested, with its values by trial number."""

    key: str
    name: str
    distribution: BaseDistribution
    values: dict[int, float] = field(default_factory=dict)


class SpaceInference:
    """Keeps a space that explains which parameters each completed trial of a study has."""

    def __init__(self) -> None:
        self.space: Space = {}
        self._numbers: set[int] = set()
        self._seen: dict[str, _Seen] = {}  # By key, in the order of first appearance.
        self._ranges: dict[str, list[_Seen]] = {}  # By the study's name.
        self._left_out: set[str] = set()

    def update(self, completed: Iterable[FrozenTrial]) -> None:
        is_outdated = False
        for trial in completed:
            if trial.number not in self._numbers:
                is_outdated |= self._record(trial) or point_of(trial, self.space) is None
        if is_outdated:
            self.space = self._infer()

    def leave_out(self, names: Collection[str]) -> None:
        """Stops searching these of the study's parameters, and those that only they explain."""
        if not self._left_out.issuperset(names):
            self._left_out.update(names)
            self.space = self._infer()

    def _record(self, trial: FrozenTrial) -> bool:
        """Returns whether the trial has a parameter or a range that no earlier trial had."""
        self._numbers.add(trial.number)
        count = len(self._seen)
        for name, distribution in trial.distributions.items():
            if distribution.single() or name in self._left_out:
                continue
            ranges = self._ranges.setdefault(name, [])
            seen = next((each for each in ranges if each.distribution == distribution), None)
            if seen is None:
                seen = _Seen(self._new_key(name), name, distribution)
                self._seen[seen.key] = seen
                ranges.append(seen)
            seen.values[trial.number] = distribution.to_internal_repr(trial.params[name])
            if len(ranges) > MOST_RANGES:
                self._left_out.add(name)
        return len(self._seen) > count

    def _new_key(self, name: str) -> str:
        key, count = name, 1
        while key in self._seen:
            count += 1
            key = f"{name} ({count})"
        return key

    def _infer(self) -> Space:
        candidates = [seen for seen in self._seen.values() if seen.name not in self._left_out]
        # A parent is in more trials than its child, so this order also rules out cycles. The
        # parameters that every trial has are sorted by name, since storages differ in their order.
        candidates.sort(key=lambda seen: (-len(seen.values), seen.key))
        space: Space = {}
        parents: list[_Seen] = []
        for seen in candidates:
            if (clauses := self._explain(seen, parents)) is not None:
                space[seen.key] = Searched(seen.name, seen.distribution, clauses)
                if _can_be_parent(seen):
                    parents.append(seen)
        return space

    def _explain(self, child: _Seen, parents: list[_Seen]) -> tuple[Clause, ...] | None:
        """The clauses that hold in exactly the trials that have the child, or None."""
        unexplained = self._numbers - child.values.keys()
        if not unexplained:
            return ()
        # For each clause that holds wherever the child is: the trials in which it holds.
        holds_in: dict[Clause, set[int]] = {}
        for parent in parents:
            if parent.name != child.name and parent.values.keys() > child.values.keys():
                clause = _clause_on(parent, {int(parent.values[each]) for each in child.values})
                holds_in[clause] = {n for n, x in parent.values.items() if x in clause.values}
        clauses: list[Clause] = []
        while unexplained and holds_in and len(clauses) < MOST_PARENTS:
            # While there are few trials, several parents fit by chance. Branches are usually chosen
            # by a categorical, and by one with few of its options.
            clause = min(
                holds_in,
                key=lambda each: (
                    len(holds_in[each] & unexplained),
                    isinstance(self._seen[each.parent].distribution, IntDistribution),
                    len(each.values),
                ),
            )
            unexplained &= holds_in.pop(clause)
            clauses.append(clause)
        return None if unexplained else tuple(sorted(clauses, key=lambda each: each.parent))


def _can_be_parent(seen: _Seen) -> bool:
    if "`" in seen.key:  # A formula cannot name it.
        return False
    if isinstance(seen.distribution, IntDistribution):
        return len(_integers(seen.distribution)) <= MOST_INTEGER_VALUES
    return isinstance(seen.distribution, CategoricalDistribution)


def _integers(distribution: IntDistribution) -> range:
    # The length of a range must fit a machine word, and only short ones matter here.
    end = min(distribution.high, distribution.low + MOST_INTEGER_VALUES * distribution.step)
    return range(distribution.low, end + 1, distribution.step)


def _clause_on(parent: _Seen, with_child: set[int]) -> Clause:
    """An integer usually counts things such as layers, so a threshold is preferred for it."""
    if isinstance(parent.distribution, IntDistribution):
        without_child = set(parent.values.values()) - with_child
        if without_child and max(without_child) < (least := min(with_child)):
            with_child = with_child | {x for x in _integers(parent.distribution) if x >= least}
    return Clause(parent.key, frozenset(with_child))
