"""A session's objectives, between the API's messages and the arguments that state them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsFloat

from natgrad import _arguments as check
from natgrad.errors import invalid
from natgrad.v1 import fork_pb2, session_pb2

Direction = Literal["minimize", "maximize"]
Objectives = Mapping[str, Direction]
Thresholds = Mapping[str, SupportsFloat | None]

DIRECTIONS = {
    "minimize": session_pb2.DIRECTION_MINIMIZE,
    "maximize": session_pb2.DIRECTION_MAXIMIZE,
}

_EXAMPLE = 'a dict such as {"mass": "minimize", "gain": "maximize"}'


class _Default(str):
    """A default that can be told from the same word given by the caller."""


DEFAULT_OBJECTIVE: Any = _Default("value")
DEFAULT_DIRECTION: Any = _Default("minimize")


def encode_goal(
    objective: str, direction: str, objectives: Objectives | None, thresholds: Thresholds | None
) -> list[session_pb2.Objective]:
    """The objectives that the arguments of `create_session` state."""
    if objectives is not None:
        _refuse_beside_objectives(objective=objective, direction=direction)
        return _encode_objectives(objectives, thresholds)
    _refuse_several(objective=objective, direction=direction)
    only: Any = {check.text("objective", objective): direction}
    check.keyword("direction", direction, DIRECTIONS)
    return _encode_objectives(only, thresholds)


def encode_goal_changes(
    source: Sequence[session_pb2.Objective],
    objective: str | None,
    direction: str | None,
    objectives: Objectives | None,
    thresholds: Thresholds | None,
) -> fork_pb2.SessionChanges:
    """The changes to the objectives of `source` that the arguments of `fork` state."""
    changes = fork_pb2.SessionChanges()
    thresholds = check.named("thresholds", thresholds)
    if objectives is not None:
        _refuse_beside_objectives(objective=objective, direction=direction)
        changes.objectives.extend(_encode_objectives(objectives, thresholds))
    elif objective is not None or direction is not None:
        _refuse_several(objective=objective, direction=direction)
        _refuse_with_one_objective(thresholds)
        if objective is not None:
            changes.objective.metric = check.text("objective", objective)
        if direction is not None:
            changes.objective.direction = check.keyword("direction", direction, DIRECTIONS)
    elif thresholds:
        merged = {**thresholds_of(source), **thresholds}
        changes.objectives.extend(_encode_objectives(directions_of(source), merged))
    return changes


def directions_of(objectives: Iterable[session_pb2.Objective]) -> dict[str, Direction]:
    return {
        each.metric: "maximize" if each.direction == DIRECTIONS["maximize"] else "minimize"
        for each in objectives
    }


def thresholds_of(objectives: Iterable[session_pb2.Objective]) -> dict[str, float]:
    return {each.metric: each.threshold for each in objectives if each.HasField("threshold")}


def _encode_objectives(
    objectives: Objectives, thresholds: Thresholds | None
) -> list[session_pb2.Objective]:
    if not hasattr(objectives, "items") or len(objectives) == 0:
        raise check.expected("objectives", _EXAMPLE, objectives)
    directions = check.named("objectives", objectives)
    levels = check.named("thresholds", thresholds)
    if len(directions) == 1:
        _refuse_with_one_objective(levels)
    for name in levels:
        if name not in directions:
            cause = f"is not one of the objectives {list(directions)}"
            raise invalid(f"thresholds[{name!r}]", f"{cause}. To limit a metric, use `constraints`")
    return [
        session_pb2.Objective(
            metric=name,
            direction=check.keyword(f"objectives[{name!r}]", direction, DIRECTIONS),
            threshold=check.optional_number(f"thresholds[{name!r}]", levels.get(name)),
        )
        for name, direction in directions.items()
    ]


def _refuse_several(**arguments: object) -> None:
    for name, given in arguments.items():
        if isinstance(given, Mapping | list | tuple):
            raise invalid(name, f"is for one objective. For several, give `objectives` {_EXAMPLE}")


def _refuse_beside_objectives(**arguments: object) -> None:
    for name, given in arguments.items():
        if given is not None and not isinstance(given, _Default):
            cause = "cannot be given with `objectives`, which names each metric and its direction"
            raise invalid(name, cause)


def _refuse_with_one_objective(thresholds: Thresholds) -> None:
    if any(level is not None for level in thresholds.values()):
        cause = "need several `objectives`. With one objective, set limits with `constraints`"
        raise invalid("thresholds", cause)
