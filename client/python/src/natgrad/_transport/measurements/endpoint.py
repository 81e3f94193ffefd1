"""A client's way to its server, in a form that survives pickling and forking."""

import collections
import functools
import os
import re
import socket
import time
import weakref
from collections.abc import Callable
from multiprocessing.util import Finalize
from typing import Any

from natgrad import _secrets
from natgrad._transport.connection import BlockingConnection
from natgrad._transport.measurements import forks
from natgrad._transport.measurements.backoff import Backoff
from natgrad._transport.measurements.call import (
    KEPT_CONNECTIONS,
    Access,
    Request,
    Response,
    connection_for,
    report,
)
from natgrad._transport.measurements.sealed_token import SealedToken, seal
from natgrad.errors import FailedPreconditionError, UnauthenticatedError, UnavailableError
from natgrad.tls import Tls, for_this_machine

# An address that means another server on each machine.
LOCAL_ADDRESS = re.compile(r"(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]):\d+|unix.*:.*", re.I)

# All copies of an endpoint in one process are the same object, and so share its backoff. The newest
# copies are kept alive between one trial and the next.
_by_id: "weakref.WeakValueDictionary[str, Endpoint]" = weakref.WeakValueDictionary()
_newest: "collections.deque[Endpoint]" = collections.deque(maxlen=KEPT_CONNECTIONS)


class Endpoint:
    """Sends reports on the client's own connection or, in another process, on a new one."""

    def __init__(self, id: str, address: str, tls: Tls | None, token: str | None) -> None:
        self.address = address
        self.backoff = Backoff()
        self.last_warning = ""
        self._id = id
        self._tls = tls
        self._token = token  # It is None if this process has yet to find the token.
        self._sealed: SealedToken | None = None
        self._destroy_seal: Finalize[None] | None = None
        self._client_host: str | None = None  # None: this machine.
        self._client_process: int | None = None
        # A trial must not keep a private server alive, so the reference is weak.
        self._client_connection: weakref.ref[BlockingConnection] | None = None
        self._access: Access | None = None
        _by_id[id] = self

    @classmethod
    def of_client(cls, connection: BlockingConnection, tls: Tls | None, token: str) -> "Endpoint":
        endpoint = cls(os.urandom(16).hex(), connection.address, tls, token)
        endpoint._client_process = os.getpid()
        endpoint._client_connection = weakref.ref(connection)
        return endpoint

    def __reduce__(self) -> tuple[Any, ...]:
        with forks.lock:
            if self._token and self._sealed is None and (sealed := seal(self._token)):
                self._sealed = sealed
                # Unlike `weakref.finalize`, this also runs at the end of a pool's process, and
                # never in a fork.
                self._destroy_seal = Finalize(self, sealed.destroy, exitpriority=0)
        host = self._client_host or socket.gethostname()
        return _restore, (self._id, self.address, self._tls, self._token != "", self._sealed, host)

    @property
    def is_in_client_process(self) -> bool:
        return self._client_process == os.getpid()

    def close(self) -> None:
        """Makes the token in all pickles useless."""
        if self._token:
            self._token = None
        if self._destroy_seal is not None:
            self._destroy_seal()

    def report(self, request: Request) -> Response:
        """Makes one attempt, and notes in `backoff` whether the server is down or slow."""
        send = self._prepare_to_send()  # Starting a relay is not the server's slowness.
        start = time.monotonic()
        try:
            response = send(request)
        except UnavailableError:
            self.backoff.note_failure(time.monotonic() - start)
            raise
        self.backoff.note_answer(time.monotonic() - start)
        return response

    def _prepare_to_send(self) -> Callable[[Request], Response]:
        """Chooses the client's own connection, a relay after a fork, or else a new connection."""
        reference = self._client_connection
        if reference and self.is_in_client_process and (connection := reference()):
            return functools.partial(report, connection)
        access = self._find_access()
        if relay := forks.relay:
            relay.start()
            return functools.partial(relay.report, access)
        return functools.partial(report, connection_for(access))

    def _find_access(self) -> Access:
        if self._access is None:
            if self._client_host and LOCAL_ADDRESS.fullmatch(self.address):
                # Whoever listens there on this machine must not get the token.
                raise FailedPreconditionError(
                    f"{self.address} is local to the machine {self._client_host}. Connect the "
                    "client to an address that the workers can reach too"
                )
            tls = self._tls and for_this_machine(self._tls)
            self._access = Access(self.address, self._find_token(), tls)
        return self._access

    def _find_token(self) -> str:
        if self._token is not None:
            return self._token
        unsealed = self._sealed.unseal() if self._sealed else None
        token = unsealed or os.environ.get("NATGRAD_TOKEN", "").strip()
        if not token:
            raise UnauthenticatedError("this process has no token, so set NATGRAD_TOKEN for it")
        _secrets.remember(token)
        return token


def _restore(
    id: str, address: str, tls: Tls | None, has_token: bool, sealed: SealedToken | None, host: str
) -> Endpoint:
    with forks.lock:
        endpoint = _by_id.get(id)
        if endpoint is None:
            endpoint = Endpoint(id, address, tls, None if has_token else "")
            endpoint._sealed = sealed
            endpoint._client_host = None if host == socket.gethostname() else host
            _newest.append(endpoint)
        return endpoint
