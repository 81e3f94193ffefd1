"""Applies the arguments of `fork` to a copy of the source session, with which the fork begins.

The API's `SessionChanges` can name neither formulas nor new parameters, so the call sends the whole
new session. For the changes that `natgrad fork` also takes, both must arrive at the same session.
"""

from collections.abc import Mapping
from typing import Any

from natgrad import _arguments as check
from natgrad._requests.spec import (
    DIRECTIONS,
    encode_constraints,
    encode_derived,
    encode_options,
    encode_space,
)
from natgrad.errors import invalid
from natgrad.space import Parameter
from natgrad.v1 import session_pb2


def change_space(spec: session_pb2.Spec, space: Mapping[str, Parameter] | None) -> None:
    existing = {parameter.name: parameter for parameter in spec.parameters}
    for parameter in encode_space(space or {}):
        if parameter.name in existing:
            existing[parameter.name].CopyFrom(parameter)
        elif parameter.when:
            spec.parameters.append(parameter)
        else:
            raise invalid(
                f"space[{parameter.name!r}]",
                "is no parameter of the source. A new one needs a `when`, since only results in "
                "which it is inactive can be copied",
            )


def change_derived(spec: session_pb2.Spec, derived: Mapping[str, str | None] | None) -> None:
    for name, formula in check.named("derived", derived).items():
        if formula is not None:
            spec.derived.update(encode_derived({name: formula}))
        elif spec.derived.pop(name, None) is None:
            raise invalid(f"derived[{name!r}]", "is no derived value of the source")


def change_constraints(spec: session_pb2.Spec, constraints: Mapping[str, Any] | None) -> None:
    """A metric may have several entries. The new one takes the place of the first."""
    for new in encode_constraints(constraints):
        places = [i for i, each in enumerate(spec.constraints) if each.metric == new.metric]
        for place in reversed(places):
            del spec.constraints[place]
        if new.HasField("lower") or new.HasField("upper"):
            spec.constraints.insert(places[0] if places else len(spec.constraints), new)


def change_objective(
    session: session_pb2.Session, metric: str | None, direction: str | None
) -> None:
    """The old target means nothing to another objective, so it is dropped."""
    objective = session.spec.objectives[0]
    before = objective.metric, objective.direction
    if metric is not None:
        objective.metric = check.text("objective", metric) or objective.metric
    if direction is not None:
        objective.direction = check.keyword("direction", direction, DIRECTIONS)
    if (objective.metric, objective.direction) != before:
        session.budget.ClearField("target")


def change_search(
    spec: session_pb2.Spec, algorithm: str | None, options: Mapping[str, Any] | None, seed: object
) -> None:
    """Another algorithm starts from its default options."""
    if algorithm and check.text("algorithm", algorithm) != spec.algorithm:
        spec.algorithm = algorithm
        spec.ClearField("options")
    if options is not None:
        spec.ClearField("options")
        if encoded := encode_options(options):
            spec.options.CopyFrom(encoded)
    if seed is not None:
        spec.seed = check.whole("seed", seed, check.UINT64_MAX)
