"""The blocking connection to a server."""

from datetime import timedelta

from natgrad._transport.blocking import blocking, finish
from natgrad._transport.connection import DEFAULT_RETRY_SECONDS
from natgrad.async_client import AsyncClient
from natgrad.session import Session, opening
from natgrad.tls import Tls


class Client:
    """Thread-safe. Made by `connect` or `start_server`."""

    def __init__(self, twin: AsyncClient) -> None:
        self.address = twin.address
        self.worker = twin.worker
        self._twin = twin

    def __repr__(self) -> str:
        return f"<natgrad.Client of {self.address}>"

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    close = blocking(AsyncClient.close)
    create_session = opening(AsyncClient.create_session)
    session = opening(AsyncClient.session)
    analyze = blocking(AsyncClient.analyze)

    def sessions(self, filter: str | None = None) -> list[Session]:
        """All sessions by name, or those that match, such as "state != stopped"."""
        return [Session(twin) for twin in finish(self._twin.sessions(filter))]


def connect(
    address: str | None = None,
    token: str | None = None,
    *,
    tls: Tls | bool | None = None,
    worker: str | None = None,
    connect_timeout: float | timedelta = 5,
    retry_timeout: float | timedelta = DEFAULT_RETRY_SECONDS,
) -> Client:
    """Connects to HOST:PORT, or raises `UnavailableError` after `connect_timeout` seconds.

    The defaults are $NATGRAD_SERVER (or else 127.0.0.1:7070) and $NATGRAD_TOKEN. From then on, each
    call outlasts an outage of `retry_timeout` seconds; unless that is given, `optimize` outlasts
    any. `worker` is the name kept with trials. `tls` is a `Tls`, True for the system's authorities,
    or False; by default $NATGRAD_TLS_CA and its kin decide.
    """
    twin = AsyncClient(address, token, tls, worker, connect_timeout, retry_timeout, blocking=True)
    return Client(finish(twin))
