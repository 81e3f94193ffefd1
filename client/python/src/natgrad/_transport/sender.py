"""Sends a session's results, and decides what becomes of those that are held up or refused."""

import asyncio
import contextlib
import copy
import hashlib
import logging
import re
from collections.abc import Generator, Sequence

from natgrad._transport.connection import Connection, new_request_id
from natgrad._transport.leases import LeaseKeeper, SessionKey
from natgrad._transport.outbox import Outbox, Unsent
from natgrad.errors import (
    AlreadyExistsError,
    InvalidArgumentError,
    NatgradError,
    NotFoundError,
    UnavailableError,
)
from natgrad.trial import Acknowledgement, decode_acknowledgement
from natgrad.v1 import service_pb2, trial_pb2

logger = logging.getLogger("natgrad")


class Sender:
    """Sends one session's results.

    Once the server has acknowledged a result, the sender stops the renewal of its lease and removes
    its file from the outbox.
    """

    def __init__(
        self, connection: Connection, leases: LeaseKeeper, worker: str, key: SessionKey
    ) -> None:
        self.outbox = Outbox(key.name, key.uid)
        self._connection = connection
        self._leases = leases
        self._worker = worker
        self._key = key

    def through(self, connection: Connection) -> "Sender":
        """A view of this sender that uses another connection and the same outbox."""
        view = copy.copy(self)
        view._connection = connection
        return view

    @contextlib.contextmanager
    def saving_if_unanswered(self, results: list[trial_pb2.Result]) -> Generator[None, None, None]:
        """Saves `results` to the outbox if the block ends without an answer from the server."""
        try:
            yield
        except (UnavailableError, KeyboardInterrupt, asyncio.CancelledError):
            self.outbox.keep(Unsent(result=result) for result in results)
            raise

    def exchange_request(
        self, results: list[trial_pb2.Result], count: int
    ) -> service_pb2.TellAndAskRequest:
        """A request that tells `results` and asks for `count` trials."""
        return service_pb2.TellAndAskRequest(
            session_id=self._key.name,
            session_uid=self._key.uid,
            results=results,
            count=count,
            worker=self._worker,
            renews=self._leases.is_reliable,
            request_id=new_request_id(),
        )

    async def exchange(
        self, request: service_pb2.TellAndAskRequest, level: int = logging.WARNING
    ) -> service_pb2.TellAndAskResponse:
        """Sends the request, and logs the server's notes on its results at `level`."""
        response = await self._connection.call(
            "TellAndAsk", request, service_pb2.TellAndAskResponse
        )
        self._note_acknowledged(request.results, response.acknowledgements, level)
        return response

    async def tell(self, results: list[trial_pb2.Result]) -> list[Acknowledgement]:
        if not results:
            return []
        request = service_pb2.TellRequest(
            session_id=self._key.name,
            session_uid=self._key.uid,
            results=results,
            worker=self._worker,
            request_id=new_request_id(),
        )
        response = await self._connection.call("Tell", request, service_pb2.TellResponse)
        self._note_acknowledged(results, response.acknowledgements)
        return list(map(decode_acknowledgement, response.acknowledgements))

    async def import_trials(
        self, trials: list[service_pb2.ImportedTrial], request_id: str
    ) -> list[Acknowledgement]:
        request = service_pb2.ImportTrialsRequest(
            session_id=self._key.name,
            session_uid=self._key.uid,
            trials=trials,
            request_id=request_id,
        )
        response = await self._connection.call(
            "ImportTrials", request, service_pb2.ImportTrialsResponse
        )
        self._note_acknowledged([], response.acknowledgements)
        return list(map(decode_acknowledgement, response.acknowledgements))

    async def deliver(self, unsent: Unsent) -> Acknowledgement | None:
        """Stores one result, and imports it if the server has lost its trial.

        Returns None if the result cannot be used, as when another worker finished the trial first.
        """
        result = unsent.result
        try:
            return (await self.tell([result]))[0]
        except AlreadyExistsError as error:
            logger.warning("another worker finished trial %d first: %s", result.trial_id, error)
            acknowledgement = None
        except NotFoundError as error:
            if not _is_lost_trial(error):
                raise
            acknowledgement = await self._import_lost(unsent)
        self._forget([result])
        return acknowledgement

    async def deliver_leftovers(self) -> None:
        """Sends what an outage has left in the session's outbox."""
        for unsent in self.outbox.load():
            try:
                await self.deliver(unsent)
            except InvalidArgumentError as error:
                logger.warning("the unsent result of trial %d: %s", unsent.result.trial_id, error)
                self._forget([unsent.result])

    async def _import_lost(self, unsent: Unsent) -> Acknowledgement | None:
        lost_id = unsent.result.trial_id
        if unsent.result.HasField("interruption"):
            return None
        if not unsent.params:
            logger.warning(
                "session %r has no trial %d for an unsent result", self._key.name, lost_id
            )
            return None
        origin = f"unsent-{lost_id}-{unsent.result.ticket}"
        imported = Unsent(params=unsent.params, result=unsent.result, origin=origin)
        for field in ("trial_id", "attempt", "ticket"):
            imported.result.ClearField(field)
        # Two programs that find the same file send the same request id, so the result counts once.
        request_id = hashlib.sha256(unsent.SerializeToString(deterministic=True)).hexdigest()
        [acknowledgement] = await self.import_trials([imported], request_id)
        logger.warning(
            "session %r no longer has trial %d, so its result was imported as trial %d",
            self._key.name,
            lost_id,
            acknowledgement.trial_id,
        )
        return acknowledgement

    def _forget(self, results: Sequence[trial_pb2.Result]) -> None:
        """Stops renewing the leases of these results, and removes their files."""
        self._leases.drop(self._key, results)
        self.outbox.discard(results)

    def _note_acknowledged(
        self,
        results: Sequence[trial_pb2.Result],
        answers: Sequence[trial_pb2.Acknowledgement],
        level: int = logging.WARNING,
    ) -> None:
        self._leases.drop_told(self._key, results)
        self.outbox.discard(results)
        for answer in answers:
            if answer.note:
                logger.log(
                    level, "session %r, trial %d: %s", self._key.name, answer.trial_id, answer.note
                )


def concerns_one_result(error: NatgradError) -> bool:
    """Whether a refused call may succeed when its results are sent one by one."""
    return isinstance(error, InvalidArgumentError | AlreadyExistsError) or _is_lost_trial(error)


def _is_lost_trial(error: NatgradError) -> bool:
    """Whether the session exists but lacks the trial, as after a restore from a backup."""
    place = re.fullmatch(r"results\[\d+\]\.(trial_id|ticket)", error.field or "")
    return isinstance(error, NotFoundError) and place is not None
