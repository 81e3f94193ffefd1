"""The results that a user tells or imports."""

from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

from natgrad import _arguments as check
from natgrad import _values
from natgrad.trial import Result, Trial, Value, as_result, encode_outcome, encode_result
from natgrad.v1 import service_pb2, trial_pb2

Results = Iterable[Result | tuple[Trial | SupportsIndex, Value]]
ImportedResults = Iterable[Result | tuple[Mapping[str, Any], Value]]


def encode_results(
    results: Results, session_name: str, objectives: tuple[str, ...]
) -> list[trial_pb2.Result]:
    return [
        encode_result(
            f"results[{index}].", as_result(f"results[{index}]", each), session_name, objectives
        )
        for index, each in enumerate(check.listed("results", results))
    ]


def encode_imports(
    results: ImportedResults, origin: str | None, objectives: tuple[str, ...]
) -> list[service_pb2.ImportedTrial]:
    origin = check.text("origin", "" if origin is None else origin)
    return [
        _encode_import(f"results[{index}]", each, origin, objectives)
        for index, each in enumerate(check.listed("results", results))
    ]


def _encode_import(
    path: str, given: object, origin: str, objectives: tuple[str, ...]
) -> service_pb2.ImportedTrial:
    result = as_result(path, given)
    point: Any = result.trial.params if isinstance(result.trial, Trial) else result.trial
    params = check.named(f"{path}.params", point)
    return service_pb2.ImportedTrial(
        params={name: _values.encode(f"{path}.params[{name!r}]", x) for name, x in params.items()},
        result=encode_outcome(f"{path}.", result, objectives),
        origin=origin,
    )
