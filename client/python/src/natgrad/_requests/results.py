"""The results that a user tells or imports, and the trials whose results a user retracts."""

from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np

from natgrad import _arguments as check
from natgrad import _values
from natgrad._transport.remote_session import RemoteSession
from natgrad.errors import NotFoundError, invalid
from natgrad.trial import Result, Trial, as_result, encode_outcome, encode_result
from natgrad.v1 import service_pb2, trial_pb2

Results = Iterable[Result | tuple[Trial | SupportsIndex, SupportsFloat]]
ImportedResults = Iterable[Result | tuple[Mapping[str, Any], SupportsFloat]]


def encode_results(results: Results, session_name: str) -> list[trial_pb2.Result]:
    return [
        encode_result(f"results[{index}].", as_result(f"results[{index}]", each), session_name)
        for index, each in enumerate(check.listed("results", results))
    ]


def encode_imports(results: ImportedResults, origin: str | None) -> list[service_pb2.ImportedTrial]:
    origin = check.text("origin", "" if origin is None else origin)
    return [
        _encode_import(f"results[{index}]", each, origin)
        for index, each in enumerate(check.listed("results", results))
    ]


def _encode_import(path: str, given: object, origin: str) -> service_pb2.ImportedTrial:
    result = as_result(path, given)
    point: Any = result.trial.params if isinstance(result.trial, Trial) else result.trial
    params = check.named(f"{path}.params", point)
    return service_pb2.ImportedTrial(
        params={name: _values.encode(f"{path}.params[{name!r}]", x) for name, x in params.items()},
        result=encode_outcome(f"{path}.", result),
        origin=origin,
    )


async def ids_to_retract(session: RemoteSession, trials: Any) -> list[int]:
    """The ids of one trial or of several, each of which may already be an id."""
    if isinstance(trials, Trial) or not np.iterable(trials):
        return [await _id_of(session, "trials", trials)]
    if hasattr(trials, "columns"):  # Iterating over a table would give its headings.
        raise invalid("trials", "is a table. Pass its `index`, which holds the ids")
    return [
        await _id_of(session, f"trials[{index}]", each)
        for index, each in enumerate(check.listed("trials", trials))
    ]


async def _id_of(session: RemoteSession, path: str, given: object) -> int:
    if not isinstance(given, Trial):
        if type(check.plain(given)) is not int:  # A mask of bools must not count as ids.
            raise check.expected(path, "a trial or its id", given)
        return check.whole(path, given, check.INT64_MAX)
    # The request holds only the id, which would also fit a trial of another session.
    if given.session_name != session.name:
        raise invalid(path, f"belongs to the session {given.session_name!r}")
    try:
        if given.ticket == (await session.trial(given.id)).ticket:
            return given.id
    except NotFoundError as error:
        if error.field != "trial_id":
            raise
    cause = f"session {session.name!r} was deleted or restored, and no longer has this trial"
    raise NotFoundError(f"{path}: {cause}", path)
