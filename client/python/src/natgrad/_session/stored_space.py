"""Reads the parameters of a stored session back into the kinds of `natgrad.space`."""

from collections.abc import Iterable
from typing import Any

from natgrad import _values, space
from natgrad.errors import UnimplementedError
from natgrad.v1 import space_pb2

_KINDS = {
    kind._kind: kind
    for kind in vars(space).values()
    if isinstance(kind, type) and issubclass(kind, space.Parameter) and hasattr(kind, "_kind")
}


def decode_space(parameters: Iterable[space_pb2.Parameter]) -> dict[str, space.Parameter]:
    return {parameter.name: _decode(parameter) for parameter in parameters}


def options_of(parameters: Iterable[space_pb2.Parameter]) -> dict[str, list[Any]]:
    """The options of each choice and ordinal, by its name."""
    return {
        each.name: list(map(_values.decode, options))
        for each in parameters
        if (options := each.choice.options or each.ordinal.options)
    }


def shape_of(parameter: space_pb2.Parameter) -> tuple[int, ...]:
    """The shape of the parameter's values, which is empty for a single number or option."""
    name, fields = _kind_of(parameter)
    match name:
        case "real" | "integer" | "choice" | "ordinal":
            return ()
        case "rotation" | "spd":
            return fields.size, fields.size
        case "rigid_motion":
            return fields.size + 1, fields.size + 1
        case "fixed_rank" | "stiefel" | "grassmann":
            return fields.rows, fields.columns
    return (fields.size,)


def _kind_of(parameter: space_pb2.Parameter) -> tuple[str, Any]:
    if (name := parameter.WhichOneof("kind")) is None:
        raise UnimplementedError(
            f"parameter {parameter.name!r} is of a kind that this version of the natgrad package "
            "cannot read. Upgrade the package"
        )
    return name, getattr(parameter, name)


def _decode(parameter: space_pb2.Parameter) -> space.Parameter:
    name, fields = _kind_of(parameter)
    kind: Any = _KINDS[name]
    decoded: space.Parameter = kind(
        **_arguments(name, fields),
        initial=_values.decode(parameter.initial),
        when=parameter.when or None,
    )
    return decoded


def _arguments(name: str, fields: Any) -> dict[str, Any]:
    match name:
        case "real":
            return _bounds(fields) | {
                "step": fields.step if fields.HasField("step") else None,
                "values": list(fields.values) or None,
                "series": f"E{fields.series}" if fields.series else None,
            }
        case "integer":
            return _bounds(fields)
        case "choice" | "ordinal":
            return {"options": list(map(_values.decode, fields.options))}
        case "vector":
            return {"n": fields.size} | _lists(fields, "lower", "upper", "scale")
        case "mixture":
            return {"n": fields.size} | _lists(fields, "lower", "upper")
        case "fixed_rank":
            return {"m": fields.rows, "n": fields.columns, "k": fields.rank}
        case "stiefel" | "grassmann":
            return {"n": fields.rows, "p": fields.columns}
    return {"n": fields.size}


def _bounds(fields: Any) -> dict[str, Any]:
    return {"lower": fields.lower, "upper": fields.upper, "log": fields.log}


def _lists(fields: Any, *names: str) -> dict[str, Any]:
    """Each list has no number, one for all elements, or one for each."""
    lists = {name: list(getattr(fields, name)) for name in names}
    return {name: each[0] if len(each) == 1 else each or None for name, each in lists.items()}
