"""Sends one finished result, whatever has become of its trial meanwhile."""

import hashlib
import logging
import re
from typing import TYPE_CHECKING

from natgrad._outbox import Unsent
from natgrad.errors import AlreadyExistsError, InvalidArgumentError, NatgradError, NotFoundError
from natgrad.trial import Acknowledgement

if TYPE_CHECKING:
    from natgrad.async_session import AsyncSession

logger = logging.getLogger("natgrad")


def concerns_one_result(error: NatgradError) -> bool:
    """Whether a refused call may succeed when its results are sent one by one."""
    return isinstance(error, InvalidArgumentError | AlreadyExistsError) or _is_lost_trial(error)


async def deliver(session: "AsyncSession", unsent: Unsent) -> Acknowledgement | None:
    """None if the session has no use for the result."""
    result = unsent.result
    try:
        return (await session._tell([result]))[0]
    except AlreadyExistsError as error:
        logger.warning("another worker finished trial %d first: %s", result.trial_id, error)
        acknowledgement = None
    except NotFoundError as error:
        if not _is_lost_trial(error):
            raise
        acknowledgement = await _import(session, unsent)
    session._forget([result])
    return acknowledgement


async def deliver_leftovers(session: "AsyncSession") -> None:
    """Sends what an outage has left in the session's outbox."""
    for unsent in session._outbox.load():
        try:
            await deliver(session, unsent)
        except InvalidArgumentError as error:
            logger.warning("the unsent result of trial %d: %s", unsent.result.trial_id, error)
            session._forget([unsent.result])


def _is_lost_trial(error: NatgradError) -> bool:
    """The session exists but lacks the trial, as after a restore from a backup."""
    place = re.fullmatch(r"results\[\d+\]\.(trial_id|ticket)", error.field or "")
    return isinstance(error, NotFoundError) and place is not None


async def _import(session: "AsyncSession", unsent: Unsent) -> Acknowledgement | None:
    lost_id = unsent.result.trial_id
    if unsent.result.HasField("interruption"):
        return None
    if not unsent.params:
        logger.warning("session %r has no trial %d for an unsent result", session.name, lost_id)
        return None
    imported = Unsent(params=unsent.params, result=unsent.result)
    for field in ("trial_id", "attempt", "ticket"):
        imported.result.ClearField(field)
    # Two programs that find the same file send the same request id, so the result counts once.
    request_id = hashlib.sha256(unsent.SerializeToString(deterministic=True)).hexdigest()
    [acknowledgement] = await session._import([imported], request_id)
    logger.warning(
        "session %r no longer has trial %d, so its result was imported as trial %d",
        session.name,
        lost_id,
        acknowledgement.trial_id,
    )
    return acknowledgement
