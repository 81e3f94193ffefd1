"""The results that a user tells or imports."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, SupportsIndex

from natgrad import _arguments as check
from natgrad import _values
from natgrad._requests.outcome import encode_outcome, result_of_dict
from natgrad.errors import invalid
from natgrad.trial import Result, Trial, Value, may_have_stopped, reporter_of
from natgrad.v1 import service_pb2, trial_pb2

Results = Iterable[Result | tuple[Trial | SupportsIndex, Value | None]]
ImportedResults = Iterable[Result | tuple[Mapping[str, Any] | Trial, Value | None]]
# Gives the trial of an id, if the client holds it.
HeldTrials = Callable[[int], Trial | None]


def _as_result(path: str, given: object) -> Result:
    if isinstance(given, Result):
        return given
    return Result(*check.pair(path, "a Result or a pair that ends in the value", given))


def result_to_tell(given: Result, objectives: tuple[str, ...]) -> Result:
    """Unpacks the `value` of `tell`, which may be anything that `f` returns under `optimize`."""
    whole: object = given.value
    if not objectives and isinstance(whole, Mapping):
        whole = result_of_dict(whole)
    if not isinstance(whole, Result):
        return given
    parts = {name: part for name, part in vars(given).items() if part is not None}
    del parts["value"]
    for name in parts:
        if name != "trial" and getattr(whole, name) is not None:
            raise invalid(name, "is given in the value too")
    return replace(whole, **parts)


def encode_result(
    prefix: str, result: Result, session_name: str, objectives: tuple[str, ...], held: HeldTrials
) -> trial_pb2.Result:
    trial = result.trial
    if not isinstance(trial, Trial):
        if not isinstance(check.plain(trial), int):
            raise check.expected(f"{prefix}trial", "one trial or its id", trial)
        trial_id = check.whole(f"{prefix}trial", trial, check.INT64_MAX)
        trial, lease = held(trial_id), (trial_id, 0, "")
    elif trial.session_name == session_name:
        lease = trial.id, trial.attempt, trial.ticket
    else:
        raise invalid(f"{prefix}trial", f"belongs to the session {trial.session_name!r}")
    message = encode_outcome(prefix, result, objectives, may_have_stopped(trial))
    message.trial_id, message.attempt, message.ticket = lease
    if trial is not None and (reporter := reporter_of(trial)):
        reporter.complete(message)
    return message


def encode_results(
    results: Results, session_name: str, objectives: tuple[str, ...], held: HeldTrials
) -> list[trial_pb2.Result]:
    return [
        encode_result(
            f"results[{index}].",
            _as_result(f"results[{index}]", each),
            session_name,
            objectives,
            held,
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
    result = _as_result(path, given)
    point: Any = result.trial.params if isinstance(result.trial, Trial) else result.trial
    params = check.named(f"{path}.params", point)
    imported = service_pb2.ImportedTrial(
        params={name: _values.encode(f"{path}.params[{name!r}]", x) for name, x in params.items()},
        result=encode_outcome(f"{path}.", result, objectives),
        origin=origin,
    )
    if isinstance(result.trial, Trial):
        _keep_stopped(result.trial, imported.result)
    return imported


def _keep_stopped(trial: Trial, copy: trial_pb2.Result) -> None:
    """The numbers of a stopped trial must not pass for a full result in another session."""
    if reporter := reporter_of(trial):
        reporter.complete(copy)
    if trial.stopped_early and not (copy.HasField("stopped_early") or copy.WhichOneof("problem")):
        copy.stopped_early = True
        if trial.last_measurement and not copy.measurements:
            copy.measurements.add(**trial.last_measurement._asdict())
