"""A whole search in one call."""

import contextlib
import secrets
from collections.abc import Callable, Mapping
from typing import Any, SupportsIndex

from natgrad import _spec
from natgrad._blocking import finish
from natgrad._optimize import optimize
from natgrad._scratch import ScratchFolder
from natgrad._slots import BlockingSlots
from natgrad.client import Client
from natgrad.errors import NatgradError
from natgrad.optimize_result import OptimizeResult
from natgrad.private_server import Location, client_for, needs_private_server
from natgrad.session import Session
from natgrad.space import Parameter
from natgrad.trial import Trial
from natgrad.v1 import session_pb2

LIMITS = ("max_evaluations", "target", "max_duration")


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
    second call resumes, once it has evaluated stored points again to see that `f` is unchanged.

    Without `data`, a private server keeps its results in a new folder. That is deleted at a normal
    end. After Ctrl-C or a crash it stays, and a message says how to go on from it.
    """
    slots = BlockingSlots(f, workers, executor)
    settings["max_evaluations"] = max_evaluations
    is_private = needs_private_server(server, data)
    if name is None:
        name = "minimize" if is_private else f"minimize-{secrets.token_hex(6)}"
    scratch = ScratchFolder() if is_private and data is None else None
    keeps_results = False
    try:
        client = client_for(server, scratch.path if scratch else data, binary)
        with contextlib.nullcontext() if client is server else client:
            if is_private:
                session = _open_private_session(client, name, space, settings)
            else:
                session = client.create_session(name, space, **settings)
            try:
                return finish(
                    optimize(session._twin, slots, progress, max_failures, checks_function=True)
                )
            except BaseException:
                keeps_results = True  # A second Ctrl-C may cut the next line short.
                keeps_results = scratch is not None and _may_have_results(session)
                raise
    finally:
        if scratch:
            scratch.close(keep=keeps_results)


def _open_private_session(
    client: Client, name: str, space: Mapping[str, Parameter], settings: dict[str, Any]
) -> Session:
    """On resuming, a limit stands unless the program now gives another than it did before."""
    if name not in (session.name for session in client.sessions()):
        return client.create_session(name, space, **settings)
    given = _spec.encode_budget(*(settings.pop(limit, None) for limit in LIMITS))
    session = client.create_session(name, space, **settings)
    stored = finish(session._twin._read())
    budget = stored.declared_budget if stored.HasField("declared_budget") else stored.budget
    if given.HasField("max_duration"):
        budget.ClearField("max_duration")  # Merging would mix the two times' seconds and nanos.
    budget.MergeFrom(given)
    finish(session._twin._update(session_pb2.Session(declared_budget=budget), ["declared_budget"]))
    session.release_leases()
    return session


def _may_have_results(session: Session) -> bool:
    try:
        return session.progress.completed > 0
    except NatgradError:
        return True
