"""What the adapters to other frameworks share: the Optuna sampler and the gest-api generator."""

import os
import threading
from collections.abc import Callable
from operator import length_hint
from typing import Any

from natgrad import _arguments as check
from natgrad.client import Client, connect
from natgrad.errors import InvalidArgumentError
from natgrad.private_server import Location, client_for
from natgrad.session import Session
from natgrad.trial import Result

# A larger import is split. This is a tenth of the server's limit on the items of a request.
MOST_MEASUREMENTS = 100_000


class Adapter:
    """The base of a framework's plug-in. It connects, or starts a private server, on first use.

    Frameworks pickle, copy and fork their plug-ins, and a connection survives none of these, so
    each copy makes its own. A subclass's `__getstate__` must leave out whatever uses the
    connection.
    """

    def __init__(
        self, server: str | Client | None, data: Location | None, binary: Location | None
    ) -> None:
        self._server = server
        # An unpickled adapter calls `connect` with these, in place of the client that it was given.
        self._client_arguments: dict[str, Any] | None = None
        self._data = data
        self._binary = binary
        self._process = os.getpid()
        self._lock = threading.Lock()  # Guards the client, and what a subclass changes.
        self._client: Client | None = None

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_lock": None, "_client": None}
        if isinstance(self._server, Client):
            state |= {"_server": None, "_client_arguments": self._server._twin._arguments}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._process, self._lock = os.getpid(), threading.Lock()

    def _reset_if_forked(self) -> None:
        if self._process != os.getpid():
            self.__setstate__(self.__getstate__())

    def _connected(self) -> Client:
        if self._client is None and self._client_arguments is not None:
            self._client = connect(**self._client_arguments)
        self._client = self._client or client_for(self._server, self._data, self._binary)
        return self._client

    def _disconnect(self) -> None:
        """Closes the adapter's own client and private server. A user's client stays open."""
        client, self._client = self._client, None
        if client is not None and client is not self._server:
            client.close()


def import_what_fits(
    session: Session,
    results: list[Result],
    on_refusal: Callable[[InvalidArgumentError], None],
    origin: str | None = None,
) -> list[Result]:
    """Imports the results that the session accepts, and returns those that were new to it.

    The server refuses a whole batch for one point outside the space, so a refused batch is halved.
    """
    measurements = sum(length_hint(each.measurements) for each in results)
    if len(results) <= check.MAX_BATCH and measurements <= MOST_MEASUREMENTS:
        try:
            answers = session.import_trials(results, origin=origin)
        except InvalidArgumentError as error:
            if len(results) == 1:
                on_refusal(error)
                return []
        else:
            pairs = zip(results, answers, strict=True)
            return [result for result, answer in pairs if not answer.repeated]
    halves = results[: len(results) // 2], results[len(results) // 2 :]
    return [new for half in halves for new in import_what_fits(session, half, on_refusal, origin)]
