"""The messages that describe a session, from the arguments of `create_session`."""

from collections.abc import Iterable, Mapping
from typing import Any

from google.protobuf.struct_pb2 import Struct

from natgrad import _arguments as check
from natgrad import _values
from natgrad.space import Parameter
from natgrad.v1 import session_pb2, space_pb2

SCHEDULES = {
    "asynchronous": session_pb2.SCHEDULE_ASYNCHRONOUS,
    "generational": session_pb2.SCHEDULE_GENERATIONAL,
}


def encode_space(space: Mapping[str, Parameter]) -> list[space_pb2.Parameter]:
    parameters = []
    for name, kind in check.named("space", space).items():
        path = f"space[{name!r}]"
        if not isinstance(kind, Parameter):
            raise check.expected(path, "a kind of parameter, such as Real(0, 1)", kind)
        parameters.append(kind._message(name, path))
    return parameters


def encode_rules(rules: str | Iterable[str] | None) -> list[str]:
    if rules is None:
        return []
    if isinstance(rules, Mapping):  # Its keys would be taken for the rules.
        raise check.expected("rules", "a list", rules)
    listed = [rules] if isinstance(rules, str) else check.listed("rules", rules)
    return [check.formula(f"rules[{index}]", rule) for index, rule in enumerate(listed)]


def encode_derived(derived: Mapping[str, str] | None) -> dict[str, str]:
    return {
        name: check.formula(f"derived[{name!r}]", formula)
        for name, formula in check.named("derived", derived).items()
    }


def encode_constraints(constraints: Mapping[str, Any] | None) -> list[session_pb2.Constraint]:
    messages = []
    for metric, limits in check.named("constraints", constraints).items():
        path = f"constraints[{metric!r}]"
        bounds = check.pair(path, "a pair (lower, upper), with None for no limit", limits)
        lower, upper = (check.optional_number(path, bound) for bound in bounds)
        messages.append(session_pb2.Constraint(metric=metric, lower=lower, upper=upper))
    return messages


def encode_options(options: Mapping[str, Any] | None) -> Struct | None:
    message = Struct()
    for name, value in check.named("options", options).items():
        message[name] = _option(f"options[{name!r}]", value)
    return message if message.fields else None


def _option(path: str, given: object) -> Any:
    value = check.plain(given)
    if isinstance(value, list | tuple):
        return [_option(path, each) for each in value]
    return _values.decode(_values.encode_option(path, value))


def encode_budget(
    max_evaluations: object = None,
    target: object = None,
    max_duration: object = None,
    max_stall: object = None,
) -> session_pb2.Budget:
    budget = session_pb2.Budget(
        target=check.optional_number("target", target),
        max_duration=check.duration("max_duration", max_duration),
    )
    if max_evaluations is not None:
        budget.max_evaluations = check.whole("max_evaluations", max_evaluations, check.INT64_MAX)
    if max_stall is not None:
        budget.max_stall = check.whole("max_stall", max_stall, check.INT64_MAX, least=1)
    return budget


def encode_labels(labels: Mapping[str, str | None] | None) -> dict[str, str]:
    """The labels that have a value."""
    return {
        key: check.text(f"labels[{key!r}]", value)
        for key, value in check.named("labels", labels).items()
        if value is not None
    }
