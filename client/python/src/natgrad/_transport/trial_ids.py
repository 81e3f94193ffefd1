"""The ids of the trials that a user names, checked against the session that they must belong to."""

from typing import Any

import numpy as np

from natgrad import _arguments as check
from natgrad._transport.remote_session import RemoteSession
from natgrad.errors import NotFoundError, invalid
from natgrad.trial import Trial


async def ids_of(session: RemoteSession, trials: Any) -> list[int]:
    """The ids of one trial or of several, each of which may already be an id."""
    if isinstance(trials, Trial) or not np.iterable(trials):
        return [await id_of(session, "trials", trials)]
    if hasattr(trials, "columns"):  # Iterating over a table would give its headings.
        raise invalid("trials", "is a table. Pass its `index`, which holds the ids")
    return [
        await id_of(session, f"trials[{index}]", each)
        for index, each in enumerate(check.listed("trials", trials))
    ]


async def id_of(session: RemoteSession, path: str, given: object) -> int:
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
