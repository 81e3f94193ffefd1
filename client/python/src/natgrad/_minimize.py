"""A whole search in one call."""

import contextlib
import secrets
from collections.abc import Callable, Mapping
from typing import Any, SupportsIndex

from natgrad.client import Client
from natgrad.optimize_result import OptimizeResult
from natgrad.private_server import Location, client_for
from natgrad.space import Parameter
from natgrad.trial import Trial


def minimize(
    f: Callable[[Trial], Any],
    space: Mapping[str, Parameter],
    *,
    max_evaluations: SupportsIndex | None = None,
    workers: SupportsIndex | None = None,
    executor: Any = None,
    progress: bool | None = None,
    max_failures: SupportsIndex | None = None,
    server: str | Client | None = None,
    name: str | None = None,
    data: Location | None = None,
    binary: Location | None = None,
    **settings: Any,
) -> OptimizeResult:
    """Creates a session with the `settings` of `Client.create_session`, and optimizes `f` in it.

    `server` is HOST:PORT or a client, by default $NATGRAD_SERVER. Without one, `start_server` gives
    a private one for this call. With the same `data` folder, or the same `server` and `name`, a
    second call resumes.
    """
    client, private = client_for(server, data, binary)
    with contextlib.nullcontext() if client is server else client:
        if name is None:
            name = "minimize" if private else f"minimize-{secrets.token_hex(6)}"
        session = client.create_session(name, space, max_evaluations=max_evaluations, **settings)
        if private:
            session.release_leases()
        return session.optimize(
            f, workers, executor=executor, progress=progress, max_failures=max_failures
        )
