"""A session on the server, as the calls and messages that the rest of the package builds on."""

import copy
import dataclasses
import logging
import re
import warnings
from collections.abc import AsyncGenerator, Sequence

from google.protobuf.field_mask_pb2 import FieldMask

from natgrad import _arguments as check
from natgrad._requests.fork import argument_of
from natgrad._transport.connection import AsyncioConnection, Connection, new_request_id
from natgrad._transport.leases import LeaseKeeper, SessionKey
from natgrad._transport.measurements.endpoint import Endpoint
from natgrad._transport.measurements.reporter import Destination, Reporter
from natgrad._transport.sender import Sender
from natgrad.errors import NatgradError, NotFoundError, UnavailableError, UnimplementedError
from natgrad.findings.curves import Curves, decode_curve
from natgrad.findings.front import Front, decode_front
from natgrad.progress import decode_progress
from natgrad.trial import Acknowledgement, Trial, decode_acknowledgement, decode_trial
from natgrad.v1 import (
    curves_pb2,
    fork_pb2,
    front_pb2,
    overview_pb2,
    service_pb2,
    session_pb2,
    steering_pb2,
    trial_pb2,
)

logger = logging.getLogger("natgrad")

# The number of trials or sessions that one call of a listing asks for.
PAGE_SIZE = 1000
# The server's limit on the curves of one call.
MAX_CURVES = 100
# The longest pause of an `ask` that gets no trial, as its docstring promises.
LONGEST_WAIT_SECONDS = 1.0
# How often the reading of a front is begun. It was not tuned, since a second time is already rare.
FRONT_ATTEMPTS = 3


class RemoteSession:
    """The state behind a `Session` or an `AsyncSession`, which check the user's arguments.

    The `uid` tells this session from a later one of the same name.
    """

    def __init__(
        self,
        connection: Connection,
        leases: LeaseKeeper,
        endpoint: Endpoint,
        worker: str,
        message: session_pb2.Session,
    ) -> None:
        self.name: str = message.id
        self.uid: str = message.uid
        self.key = SessionKey(self.name, self.uid)
        self.seed: int = message.spec.seed
        self.algorithm: str = message.chosen_algorithm
        self.names = tuple(parameter.name for parameter in message.spec.parameters)
        self.spec = message.spec  # It never changes.
        # The objectives' metrics. It is empty if there is only one.
        metrics = tuple(objective.metric for objective in message.spec.objectives)
        self.several_objectives = metrics if len(metrics) > 1 else ()
        self.connection = connection
        self.leases = leases
        self.worker = worker
        self.sender = Sender(connection, leases, worker, self.key)
        is_asyncio = isinstance(connection, AsyncioConnection)
        self._destination = Destination(endpoint, self.name, self.uid, is_asyncio)
        self._derived_names = sorted(message.spec.derived)
        self._unknown_kinds = [p.name for p in message.spec.parameters if not p.WhichOneof("kind")]

    async def fork(self, changes: fork_pb2.SessionChanges) -> "RemoteSession":
        """Has the server fork this session, and logs what the server left out."""
        request = fork_pb2.ForkSessionRequest(
            source_id=self.name, source_uid=self.uid, changes=changes
        )
        try:
            answer = await self.connection.call_without_deadline(
                "ForkSession", request, fork_pb2.ForkSessionResponse
            )
        except NatgradError as error:
            if error.field and (argument := argument_of(error.field, changes)):
                raise _with_argument_name(error, error.field, argument) from None
            added = [each.name for each in changes.parameters if each.name not in self.names]
            named = _with_objective_name(error, changes.objectives)
            raise with_parameter_name(named, [*self.names, *added]) from None
        for each in answer.left_out:
            logger.warning(
                "fork %r left out %d: %s (%s)",
                changes.id,
                each.count,
                each.description,
                each.example,
            )
        endpoint = self._destination.endpoint
        return RemoteSession(self.connection, self.leases, endpoint, self.worker, answer.session)

    async def enqueue(
        self, argument: str, designs: Sequence[steering_pb2.Design], only_missing: bool = False
    ) -> list[Acknowledgement]:
        """Queues the designs. An error calls them by the name of the user's `argument`."""
        if not designs:
            return []
        request = steering_pb2.EnqueueTrialsRequest(
            session_id=self.name,
            session_uid=self.uid,
            designs=designs,
            only_missing=only_missing,
            request_id=new_request_id(),
        )
        try:
            answer = await self.connection.call(
                "EnqueueTrials", request, steering_pb2.EnqueueTrialsResponse
            )
        except NatgradError as error:
            raise _with_argument_name(error, "designs", argument) from None
        return list(map(decode_acknowledgement, answer.acknowledgements))

    async def retract(self, trial_ids: Sequence[int], reason: str) -> list[Acknowledgement]:
        if not trial_ids:
            return []
        request = steering_pb2.RetractTrialsRequest(
            session_id=self.name, session_uid=self.uid, trial_ids=trial_ids, reason=reason
        )
        try:
            answer = await self.connection.call(
                "RetractTrials", request, steering_pb2.RetractTrialsResponse
            )
        except NatgradError as error:
            raise _with_argument_name(error, "trial_ids", "trials") from None
        return list(map(decode_acknowledgement, answer.acknowledgements))

    async def trial(self, trial_id: int) -> Trial:
        request = service_pb2.GetTrialRequest(session_id=self.name, trial_id=trial_id)
        return self.decode(await self.connection.call("GetTrial", request, trial_pb2.Trial))

    async def overview(self, first_variable: int = 0) -> overview_pb2.Overview:
        request = service_pb2.GetOverviewRequest(
            session_id=self.name, first_variable=first_variable
        )
        return await self.connection.call("GetOverview", request, overview_pb2.Overview)

    async def curves(self, trial_ids: Sequence[int] | None, max_measurements: int = 0) -> Curves:
        """The curves of these trials or, for None, of those that the server picks."""
        ids = trial_ids or []
        messages: list[curves_pb2.Curve] = []
        for start in range(0, max(len(ids), 1), MAX_CURVES):
            request = curves_pb2.GetCurvesRequest(
                session_id=self.name,
                session_uid=self.uid,
                trial_ids=ids[start : start + MAX_CURVES],
                max_measurements=max_measurements,
            )
            try:
                answer = await self.connection.call("GetCurves", request, curves_pb2.Curves)
            except NatgradError as error:
                place = re.fullmatch(r"trial_ids\[(\d+)\]", error.field or "")
                argument = f"trials[{start + int(place[1])}]" if place else "trials"
                field = place[0] if place else "trial_ids"
                raise _with_argument_name(error, field, argument) from None
            if ids or trial_ids is None:
                messages.extend(answer.curves)
        objective = self.spec.objectives[0].metric
        return Curves(map(decode_curve, messages), objective, decode_progress(answer.progress))

    async def front(self) -> Front:
        """The whole front.

        The server keeps the front as it was at the first page. If it has lost that copy, as in a
        restart, the pages may not fit together, and the reading starts again.
        """
        for _ in range(FRONT_ATTEMPTS):
            pages = await self._front_pages()
            if {page.size for page in pages} == {sum(len(page.members) for page in pages)}:
                return decode_front(pages, self.decode, self.spec.noisy)
        raise UnavailableError(f"the front changed while it was read, {FRONT_ATTEMPTS} times")

    async def _front_pages(self) -> list[front_pb2.Front]:
        request = front_pb2.GetFrontRequest(session_id=self.name, session_uid=self.uid)
        pages = []
        while True:
            pages.append(await self.connection.call("GetFront", request, front_pb2.Front))
            if not pages[-1].next_page_token:
                return pages
            request.page_token = pages[-1].next_page_token

    async def _first_member(self) -> Trial | None:
        request = front_pb2.GetFrontRequest(
            session_id=self.name, session_uid=self.uid, page_size=1, spread=True
        )
        page = await self.connection.call("GetFront", request, front_pb2.Front)
        return next(iter(decode_front([page], self.decode, self.spec.noisy)), None)

    async def best_of(self, message: session_pb2.Session) -> Trial | None:
        """The session's best trial, with its residuals and, if noisy, the mean at its point."""
        if not message.HasField("best_trial"):
            return None
        if self.several_objectives and self.spec.noisy and (member := await self._first_member()):
            return member  # The session has the mean of the first objective alone.
        stored = message.best_trial
        best = await self.trial(stored.id) if stored.residual_count else self.decode(stored)
        return dataclasses.replace(best, value=message.progress.best_value)

    def nearest_of(self, message: session_pb2.Session) -> Trial | None:
        return self.decode(message.nearest_trial) if message.HasField("nearest_trial") else None

    async def pages(
        self,
        filter: str = "",
        order_by: str = "",
        limit: int = check.INT64_MAX,
        residuals: bool = False,
    ) -> AsyncGenerator[Sequence[trial_pb2.Trial], None]:
        """Yields the matching trials, one page at a time."""
        if self.uid:
            await self.read()  # This raises if another session has taken the name.
        request = service_pb2.ListTrialsRequest(
            session_id=self.name, filter=filter, order_by=order_by, omit_residuals=not residuals
        )
        while limit > 0:
            request.page_size = min(PAGE_SIZE, limit)
            page = await self.connection.call("ListTrials", request, service_pb2.ListTrialsResponse)
            yield page.trials
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token
            limit -= len(page.trials)

    async def read(self) -> session_pb2.Session:
        """The session's present state. Raises if another session has taken its name."""
        request = service_pb2.GetSessionRequest(session_id=self.name)
        message = await self.connection.call("GetSession", request, session_pb2.Session)
        if self.uid and message.uid != self.uid:
            raise NotFoundError(f"session {self.name!r} was deleted, and another now has its name")
        return message

    async def update(self, session: session_pb2.Session, paths: list[str]) -> None:
        session.id, session.uid = self.name, self.uid
        request = service_pb2.UpdateSessionRequest(
            session=session, update_mask=FieldMask(paths=paths), request_id=new_request_id()
        )
        await self.connection.call("UpdateSession", request, session_pb2.Session)

    def decode(self, message: trial_pb2.Trial) -> Trial:
        reporter = None
        if message.state == trial_pb2.TRIAL_STATE_RUNNING:
            reporter = Reporter(self._destination, message.id, message.attempt, message.ticket)
        return decode_trial(message, self.name, self.names, self._derived_names, reporter)

    def held_trial(self, trial_id: int) -> Trial | None:
        """The trial of this id, if the program has it from this client and has not told it yet."""
        return self.leases.held_trial(self.key, trial_id)

    def with_retry_timeout(self, seconds: float) -> "RemoteSession":
        """A view of this session whose calls wait at most `seconds` for the server."""
        view = copy.copy(self)
        view.connection = self.connection.with_retry_timeout(seconds)
        view.sender = self.sender.through(view.connection)
        return view

    def without_event_loop(self) -> "RemoteSession":
        """A view for reading whose calls block, since a display or a plot cannot await."""
        view = copy.copy(self)
        view.connection = self.leases.connection
        return view

    async def prepare_to_ask(self) -> None:
        """Checks that this package can read the trials, and sends any saved results first."""
        if self._unknown_kinds:
            raise UnimplementedError(
                f"parameter {self._unknown_kinds[0]!r} is of a kind that this version of the "
                "natgrad package cannot read, so it takes no trial. Upgrade the package"
            )
        await self.sender.deliver_leftovers()

    async def take(
        self, response: service_pb2.AskResponse | service_pb2.TellAndAskResponse, wait: bool
    ) -> list[Trial]:
        """Decodes the trials of an answer and starts renewing their leases.

        If there are none and `wait` is set, pauses for as long as the server advises.
        """
        trials = [self.decode(message) for message in response.trials]
        if response.limit_reached:
            warnings.warn(response.limit_reached, stacklevel=1)
        if trials:
            self.leases.hold(self.key, trials, response.lease_duration.ToNanoseconds() / 1e9)
        elif wait:
            delay = response.retry_delay.ToNanoseconds() / 1e9
            await self.connection.sleep(min(delay, LONGEST_WAIT_SECONDS))
        return trials


async def create(connection: Connection, session: session_pb2.Session) -> session_pb2.Session:
    """Creates or joins a session, and returns it as the server has it."""
    request = service_pb2.CreateSessionRequest(session=session)
    try:
        return await connection.call("CreateSession", request, session_pb2.Session)
    except NatgradError as error:
        names = [parameter.name for parameter in session.spec.parameters]
        named = _with_objective_name(error, session.spec.objectives)
        raise with_parameter_name(named, names) from None


def _with_argument_name(error: NatgradError, field: str, argument: str) -> NatgradError:
    """The caller knows a `field` of the request by the name of an `argument`."""
    if not error.field or not error.field.startswith(field):
        return error
    path = argument + error.field.removeprefix(field)
    return type(error)(f"{path}: {str(error).removeprefix(f'{error.field}: ')}", path)


def _with_objective_name(
    error: NatgradError, objectives: Sequence[session_pb2.Objective]
) -> NatgradError:
    """The server identifies one of several objectives by its index, but the caller by name."""
    place = re.search(r"\.objectives\[(\d+)\](\.threshold)?", error.field or "")
    if not place or len(objectives) < max(2, int(place[1]) + 1):
        return error
    argument = "thresholds" if place[2] else "objectives"
    return type(error)(f"{argument}[{objectives[int(place[1])].metric!r}]: {error}", error.field)


def with_parameter_name(error: NatgradError, names: Sequence[str]) -> NatgradError:
    """The server identifies a parameter by its index, but the caller knows it by name."""
    place = parameter_at_fault(error)
    if place is None or place >= len(names):
        return error
    return type(error)(f"space[{names[place]!r}]: {error}", error.field)


def parameter_at_fault(error: NatgradError) -> int | None:
    """The position in the space of the parameter that the server refused."""
    place = re.search(r"\.parameters\[(\d+)\]", error.field or "")
    return int(place[1]) if place else None
