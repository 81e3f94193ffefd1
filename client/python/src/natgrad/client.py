"""The blocking client, which creates and finds sessions."""

from datetime import timedelta

from natgrad._transport.blocking import blocking, finish
from natgrad._transport.connection import DEFAULT_RETRY_SECONDS
from natgrad.async_client import AsyncClient
from natgrad.session import Session, opening
from natgrad.tls import Tls


class Client:
    """A thread-safe connection to a server, made by `connect` or `start_server`.

    `close`, or the end of a `with` block, ends the connection.
    """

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
    caller = blocking(AsyncClient.caller)
    analyze = blocking(AsyncClient.analyze)

    def sessions(
        self, filter: str | None = None, *, search: str | None = None, order_by: str | None = None
    ) -> list[Session]:
        """All sessions, or those that match a filter like "state != stopped".

        Each word of `search` must be part of a session's name or of a label, in any letter case.
        The sessions are sorted by name, or by `order_by`, such as "update_time desc".
        """
        twins = finish(self._twin.sessions(filter, search=search, order_by=order_by))
        return [Session(twin) for twin in twins]


def connect(
    address: str | None = None,
    token: str | None = None,
    *,
    tls: Tls | bool | None = None,
    worker: str | None = None,
    connect_timeout: float | timedelta = 5,
    retry_timeout: float | timedelta = DEFAULT_RETRY_SECONDS,
) -> Client:
    """Connects to the server at `address`, which is HOST:PORT.

    `address` defaults to $NATGRAD_SERVER, or else to 127.0.0.1:7070, and `token` to $NATGRAD_TOKEN.
    `worker` is the name that is stored with this client's trials.

    `tls` is a `Tls`, True to trust the system's authorities, or False for no encryption. By
    default, $NATGRAD_TLS_CA and the other $NATGRAD_TLS_* variables decide.

    Raises `UnavailableError` if the server does not answer within `connect_timeout` seconds. Each
    later call waits up to `retry_timeout` seconds for a server that is down. `optimize` waits for
    ever, unless `retry_timeout` is given.
    """
    twin = AsyncClient(address, token, tls, worker, connect_timeout, retry_timeout, blocking=True)
    return Client(finish(twin))
