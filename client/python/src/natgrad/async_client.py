"""The asyncio client, which creates and finds sessions. `Client` runs the same code."""

import logging
import os
import re
import secrets
import socket
from collections.abc import Generator, Iterable, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, SupportsIndex

from natgrad import _arguments as check
from natgrad import _secrets
from natgrad._local_server.owner import require_own_server
from natgrad._requests import goal as _goal
from natgrad._requests import spec as _spec
from natgrad._requests.analysis import AnalysisOptions, encode_request
from natgrad._transport.connection import (
    DEFAULT_RETRY_SECONDS,
    AsyncioConnection,
    BlockingConnection,
    Connection,
)
from natgrad._transport.leases import LeaseKeeper
from natgrad._transport.measurements.endpoint import Endpoint
from natgrad._transport.remote_session import PAGE_SIZE, RemoteSession, create
from natgrad.analysis import Analysis, decode_analysis
from natgrad.async_session import AsyncSession
from natgrad.caller import Caller, decode_caller
from natgrad.errors import PermissionDeniedError, invalid
from natgrad.space import Parameter
from natgrad.tls import Tls, encryption_for, settings_for, with_absolute_paths
from natgrad.v1 import analysis_pb2, caller_pb2, service_pb2, session_pb2

if TYPE_CHECKING:
    from typing_extensions import Unpack

logger = logging.getLogger("natgrad")

DEFAULT_ADDRESS = "127.0.0.1:7070"


class AsyncClient:
    """A connection to a server for asyncio, made by `connect_async`.

    Awaiting the client, or entering it with `async with`, waits until the server answers.
    """

    def __init__(
        self,
        address: str | None,
        token: str | None,
        tls: Tls | bool | None,
        worker: str | None,
        connect_timeout: float | timedelta,
        retry_timeout: float | timedelta,
        *,
        blocking: bool,
    ) -> None:
        is_default = address is None and not os.environ.get("NATGRAD_SERVER")
        if address is None:
            address = os.environ.get("NATGRAD_SERVER") or DEFAULT_ADDRESS
        if not check.text("address", address) or address.startswith(("http://", "https://")):
            raise check.expected("address", "HOST:PORT", address)
        if worker is None:
            worker = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.address = address
        self.worker = check.text("worker", worker)
        self._patience = min(check.seconds("connect_timeout", connect_timeout), check.INT32_MAX)
        # What another process needs to connect in the same way.
        self._arguments: dict[str, Any] = {"address": address, "token": token, "tls": tls}
        retry_seconds: float = DEFAULT_RETRY_SECONDS
        if retry_timeout is not DEFAULT_RETRY_SECONDS:
            retry_seconds = check.seconds("retry_timeout", retry_timeout)
            self._arguments["retry_timeout"] = retry_seconds
        token, tls = _token(token), settings_for(tls)
        encryption = encryption_for(tls)
        # A user with a token or a certificate means to use a shared server.
        self._needs_own_server = is_default and not token and encryption is None
        settings = (address, token, retry_seconds, encryption)
        self._blocking = BlockingConnection(*settings)
        self._connection: Connection = self._blocking if blocking else AsyncioConnection(*settings)
        self._leases = LeaseKeeper(self._blocking)
        self._endpoint = Endpoint.of_client(self._blocking, tls and with_absolute_paths(tls), token)

    def __repr__(self) -> str:
        return f"<natgrad.AsyncClient of {self.address}>"

    def __await__(self) -> Generator[Any, None, "AsyncClient"]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> "AsyncClient":
        try:
            await self._connection.wait_for_server(self._patience)
            # The owner is checked after the wait, since the server may start during it. The wait
            # itself sends none of the user's work.
            if self._needs_own_server:
                require_own_server(self.address)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Closes the connection and ends calls in progress. Leases that are still held run out."""
        self._endpoint.close()
        self._leases.close()
        await self._connection.close()

    async def create_session(
        self,
        name: str,
        space: Mapping[str, Parameter],
        algorithm: str = "auto",
        seed: SupportsIndex | None = None,
        max_evaluations: SupportsIndex | None = None,
        *,
        direction: Literal["minimize", "maximize"] = _goal.DEFAULT_DIRECTION,
        noisy: bool = False,
        stop_early: bool = False,
        objective: str = _goal.DEFAULT_OBJECTIVE,
        objectives: _goal.Objectives | None = None,
        thresholds: _goal.Thresholds | None = None,
        constraints: Mapping[str, tuple[float | None, float | None]] | None = None,
        rules: str | Iterable[str] | None = None,
        derived: Mapping[str, str] | None = None,
        schedule: Literal["asynchronous", "generational"] = "asynchronous",
        options: Mapping[str, Any] | None = None,
        target: SupportsFloat | None = None,
        max_duration: float | timedelta | None = None,
        max_stall: SupportsIndex | None = None,
        lease_duration: float | timedelta | None = None,
        max_attempts: SupportsIndex | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> AsyncSession:
        """Creates a session, or joins the one of this name if it has the same settings.

        `space` maps names to kinds of parameter, as in {"x": Real(0, 1)}. `algorithm` names the
        search, and `options` are that algorithm's own. `seed` fixes the search's random numbers.
        Set `noisy` if the same point can give different results. With `stop_early`,
        `trial.should_stop` tells the trials to stop that are unlikely to win.

        `objective` names the metric to minimize or maximize. `constraints` maps other metrics to
        (lower, upper) limits, with None for no limit.

        `objectives`, such as {"mass": "minimize", "gain": "maximize"}, takes the place of
        `objective` and `direction`. With two to six, the session searches for their `front`.
        `thresholds`, such as {"gain": 40}, are the worst values that are still of interest.

        `rules` are conditions on the parameters, such as "a + b <= 3", which no trial breaks.
        `derived` names formulas of parameters and metrics, as in {"worst": "min(hot, cold)"}. Their
        values join each result's metrics, so they can be the objective or have limits.

        The session stops after `max_evaluations`, on reaching the value `target`, after
        `max_duration`, or after `max_stall` evaluations without a gain. An existing session keeps
        its budget, except that a larger `max_evaluations` replaces a smaller one if the token's
        role allows that.

        `labels` are your own notes for finding the session, as in {"team": "rf"}. An existing
        session keeps its labels.

        A trial whose worker is silent for `lease_duration` is handed out again, within the limit of
        `max_attempts`. Durations are seconds or timedeltas.

        Raises `AlreadyExistsError` if the session exists with other settings.
        """
        spec = session_pb2.Spec(
            parameters=_spec.encode_space(space),
            objectives=_goal.encode_goal(objective, direction, objectives, thresholds),
            constraints=_spec.encode_constraints(constraints),
            rules=_spec.encode_rules(rules),
            derived=_spec.encode_derived(derived),
            algorithm=check.text("algorithm", algorithm),
            options=_spec.encode_options(options),
            noisy=check.flag("noisy", noisy),
            stop_early=check.flag("stop_early", stop_early),
            schedule=check.keyword("schedule", schedule, _spec.SCHEDULES),
            lease_duration=check.duration("lease_duration", lease_duration),
        )
        if seed is not None:
            spec.seed = check.whole("seed", seed, check.UINT64_MAX)
        if max_attempts is not None:
            spec.max_attempts = check.whole("max_attempts", max_attempts, least=1)
        budget = _spec.encode_budget(max_evaluations, target, max_duration, max_stall)
        stored = await create(
            self._connection,
            session_pb2.Session(
                id=check.text("name", name),
                spec=spec,
                budget=budget,
                labels=_spec.encode_labels(labels),
            ),
        )
        session = self._handle(stored)
        limited = stored.budget.HasField("max_evaluations")
        if limited and stored.budget.max_evaluations < budget.max_evaluations:
            try:
                await session.set_budget(max_evaluations=budget.max_evaluations)
            except PermissionDeniedError as error:
                kept = stored.budget.max_evaluations
                logger.warning("session %r keeps its %d evaluations: %s", name, kept, error)
        return session

    async def session(self, name: str) -> AsyncSession:
        """Opens an existing session, or raises `NotFoundError`."""
        request = service_pb2.GetSessionRequest(session_id=check.text("name", name))
        return self._handle(await self._connection.call("GetSession", request, session_pb2.Session))

    async def sessions(
        self, filter: str | None = None, *, search: str | None = None, order_by: str | None = None
    ) -> list[AsyncSession]:
        """All sessions, or those that match a filter like "state != stopped".

        Each word of `search` must be part of a session's name or of a label, in any letter case.
        The sessions are sorted by name, or by `order_by`, such as "update_time desc".
        """
        request = service_pb2.ListSessionsRequest(
            page_size=PAGE_SIZE,
            filter=check.text("filter", filter or ""),
            search=check.text("search", search or ""),
            order_by=check.text("order_by", order_by or ""),
        )
        sessions: list[AsyncSession] = []
        while True:
            page = await self._connection.call(
                "ListSessions", request, service_pb2.ListSessionsResponse
            )
            sessions.extend(map(self._handle, page.sessions))
            if not page.next_page_token:
                return sessions
            request.page_token = page.next_page_token

    async def caller(self) -> Caller:
        """The project whose sessions this client sees, and its role there."""
        request = caller_pb2.GetCallerRequest()
        return decode_caller(await self._connection.call("GetCaller", request, caller_pb2.Caller))

    async def analyze(
        self,
        polynomial: str,
        *,
        direction: Literal["minimize", "maximize"] = "minimize",
        **options: "Unpack[AnalysisOptions]",
    ) -> Analysis:
        """Bounds the optimum of a polynomial such as "x1 + 2 x2 + 3 x1 x2".

        If it has few variables, set `geometry`, `flows`, `critical_points` or `facets` to get those
        parts too. `family` or `statistics` chooses the family of distributions, and
        `start_expectation` or `start_natural` the distribution to start from.
        """
        request = encode_request(options)
        request.polynomial = check.text("polynomial", polynomial)
        request.direction = check.keyword("direction", direction, _goal.DIRECTIONS)
        response = await self._connection.call("Analyze", request, analysis_pb2.AnalyzeResponse)
        return decode_analysis(response)

    def _handle(self, message: session_pb2.Session) -> AsyncSession:
        return AsyncSession(
            RemoteSession(self._connection, self._leases, self._endpoint, self.worker, message)
        )


def connect_async(
    address: str | None = None,
    token: str | None = None,
    *,
    tls: Tls | bool | None = None,
    worker: str | None = None,
    connect_timeout: float | timedelta = 5,
    retry_timeout: float | timedelta = DEFAULT_RETRY_SECONDS,
) -> AsyncClient:
    """As `connect`, for asyncio. Use the client with `async with` or `await`."""
    return AsyncClient(address, token, tls, worker, connect_timeout, retry_timeout, blocking=False)


def _token(given: str | None) -> str:
    token = os.environ.get("NATGRAD_TOKEN", "") if given is None else given
    # A token read from a file ends in a newline. The error must not show the secret.
    if not isinstance(token, str) or not re.fullmatch(r"[ -~]*", token.strip()):
        raise invalid("token", "must be a string of printable ASCII characters")
    _secrets.remember(token.strip())
    return token.strip()
