"""The calls that only read a session: its state, its trials and what the search has learned."""

import contextlib
from collections.abc import AsyncGenerator, Iterable
from typing import TYPE_CHECKING, Literal, SupportsIndex

from natgrad import _arguments as check
from natgrad._export import download
from natgrad._export.dataframe import read_table
from natgrad._requests.analysis import AnalysisOptions, encode_request
from natgrad._requests.importance import Pairs, encode_pairs
from natgrad._session.stored_space import options_of
from natgrad._transport.remote_session import RemoteSession
from natgrad._transport.trial_ids import id_of, ids_of
from natgrad._trial_list import TrialList
from natgrad.analysis import Analysis, decode_analysis
from natgrad.distribution import Distribution, decode_distribution
from natgrad.errors import (
    NoFeasibleTrialError,
)
from natgrad.findings.curves import Curves
from natgrad.findings.front import Front
from natgrad.findings.importance import Importance, decode_importance
from natgrad.findings.uncertainty import Uncertainty, decode_uncertainty
from natgrad.limit import Limit, decode_limit, describe_nearest
from natgrad.model import LearnedModel
from natgrad.overview import Overview, decode_overview
from natgrad.progress import Budget, Progress, SessionState, Update, decode_budget, decode_progress
from natgrad.trial import (
    Trial,
)
from natgrad.v1 import (
    analysis_pb2,
    distribution_pb2,
    importance_pb2,
    service_pb2,
    uncertainty_pb2,
)

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack


class SessionQueries:
    """The part of `AsyncSession` that changes nothing on the server."""

    name: str
    _remote: RemoteSession

    async def progress(self) -> Progress:
        """The session's state, its counts of trials and its best value."""
        return decode_progress((await self._remote.read()).progress)

    async def done(self) -> bool:
        """Whether the session has stopped. Raising its budget makes this false again."""
        return (await self.progress()).state is SessionState.STOPPED

    async def stop_reason(self) -> str | None:
        """Why the session stopped, such as "max_evaluations" or "converged", or else None."""
        return (await self.progress()).stop_reason

    async def stop_message(self) -> str:
        """Why the session stopped, in words for a person."""
        return (await self.progress()).stop_message

    async def budget(self) -> Budget:
        """The limits at which the session stops."""
        return decode_budget((await self._remote.read()).budget)

    async def labels(self) -> dict[str, str]:
        """A copy of the session's labels. `update` changes them."""
        return dict(sorted((await self._remote.read()).labels.items()))

    async def best(self) -> Trial:
        """The best feasible trial. Raises `NoFeasibleTrialError` if there is none.

        In a noisy session, its `value` is the mean of the results at its point. With several
        objectives, it is the member of the front that is best in the first.
        """
        message = await self._remote.read()
        progress = message.progress
        best = await self._remote.best_of(message)
        if best is None:
            nearest = describe_nearest(progress)
            stopped = progress.curves.stopped_early
            raise NoFeasibleTrialError(
                f"session {self.name!r} has no feasible trial: {progress.completed - stopped} "
                f"broke a constraint, {progress.failed} failed and {progress.running} are running"
                + (f"; {stopped} stopped early" if stopped else "")
                + (f"; {progress.retracted} retracted" if progress.retracted else "")
                + (nearest and f"; the {nearest}")
            )
        return best

    async def front(self) -> Front:
        """The feasible trials that no other dominates, as a list that also has a `hypervolume`.

        It is empty while no trial is feasible. With one objective, it holds the best trial alone.
        """
        return await self._remote.front()

    async def importance(
        self,
        metric: str | None = None,
        *,
        trial: Trial | SupportsIndex | None = None,
        contours: Pairs | None = None,
    ) -> Importance:
        """Which parameters matter for `metric`, by default the first objective. It costs no trial.

        The result also says what matters near `trial`, and how far each variable may move from it.
        That is by default the best trial, or else the nearest. `contours` is a pair of variables,
        such as ("a", "x[3]"), or a list of up to 15 pairs, over which to predict the metric.
        """
        request = importance_pb2.GetImportanceRequest(
            session_id=self.name,
            session_uid=self._remote.uid,
            metric="" if metric is None else check.text("metric", metric),
            contours=encode_pairs(contours),
        )
        if trial is not None:
            trial_id = await id_of(self._remote, "trial", trial)
            request.trial_id = check.whole("trial", trial_id, check.INT64_MAX, least=1)
        message = await self._remote.connection.call(
            "GetImportance", request, importance_pb2.Importance
        )
        center = await self._remote.trial(message.trial_id) if message.trial_id else None
        return decode_importance(message, center, options_of(self._remote.spec.parameters))

    async def nearest(self) -> Trial | None:
        """The infeasible trial that comes nearest to its limits. None if there is a best trial."""
        return self._remote.nearest_of(await self._remote.read())

    async def limits(self) -> list[Limit]:
        """The limits that hold the search back, up to 100 of them.

        While no trial is feasible, these are the limits that the nearest trial breaks, the worst
        first. Afterwards they are the limits, rules and bounds that the best trial lies near.
        """
        return [decode_limit(limit) for limit in (await self._remote.read()).limits]

    async def trial(self, id: SupportsIndex) -> Trial:
        """The trial with this id, as it is now."""
        return await self._remote.trial(check.whole("id", id, check.INT64_MAX))

    async def trials(
        self,
        filter: str | None = None,
        *,
        order_by: str | None = None,
        limit: SupportsIndex | None = None,
        residuals: bool = True,
    ) -> list[Trial]:
        """All trials, or those that match a filter like "feasible = true AND metrics.gain > 85".

        They are sorted by id, or by `order_by`, such as "best" or "metrics.gain desc". `limit` is
        the most to return. `residuals=False` leaves out the residuals, which may be large.
        """
        pages = self._remote.pages(
            check.text("filter", filter or ""),
            check.text("order_by", order_by or ""),
            check.INT64_MAX if limit is None else check.whole("limit", limit, check.INT64_MAX),
            residuals=check.flag("residuals", residuals),
        )
        return TrialList([self._remote.decode(message) async for page in pages for message in page])

    async def curves(
        self,
        trials: Trial | SupportsIndex | Iterable[Trial | SupportsIndex] | None = None,
        *,
        max_measurements: SupportsIndex | None = None,
    ) -> Curves:
        """The measurements of one trial or of several, which may be given by id, as a list.

        By default these are up to 100 trials that have any: the best, the running ones and the
        newest. `max_measurements` thins each curve, and keeps its first and its last.
        """
        most = 0
        if max_measurements is not None:
            most = check.whole("max_measurements", max_measurements, least=2)
        ids = None if trials is None else await ids_of(self._remote, trials)
        return await self._remote.curves(ids, most)

    async def to_dataframe(
        self,
        filter: str | None = None,
        *,
        order_by: str | None = None,
        limit: SupportsIndex | None = None,
        front_only: bool = False,
    ) -> "pandas.DataFrame":
        """One row for each of `trials`, with the id as its index. It needs pandas.

        `front_only` leaves out the trials that are not on the front.
        """
        request = download.new_request(self._remote, filter, order_by, front_only)
        if limit is not None:
            request.limit = check.whole("limit", limit, check.INT64_MAX)
        return await read_table(self._remote, request)

    async def export(
        self,
        file: download.Destination,
        *,
        format: Literal["csv", "jsonl"] | None = None,
        filter: str | None = None,
        order_by: str | None = None,
        front_only: bool = False,
    ) -> None:
        """Writes what `natgrad export` prints to a path, or to an open binary or text file.

        The default format is JSON Lines for a name that ends in .jsonl, .ndjson or .json, and
        otherwise CSV. If the export fails, the path or the file stays as it was. `front_only`
        leaves out the trials that are not on the front.
        """
        request = download.new_request(self._remote, filter, order_by, front_only)
        request.format = download.format_for(file, format)
        await download.save(self._remote, request, file)

    async def overview(self, first_variable: SupportsIndex = 0) -> Overview:
        """A summary of the history for plots, whose cost does not grow with the trials.

        Its sample holds up to 12 variables, starting at the index `first_variable` in the space.
        """
        position = check.whole("first_variable", first_variable, check.INT32_MAX)
        return decode_overview(await self._remote.overview(position))

    async def uncertainty(self) -> Uncertainty:
        """How well the residuals of a calibration determine its parameters. It costs no trial."""
        request = service_pb2.GetUncertaintyRequest(session_id=self.name)
        return decode_uncertainty(
            await self._remote.connection.call(
                "GetUncertainty", request, uncertainty_pb2.Uncertainty
            )
        )

    async def report(self) -> str:
        """An HTML page about the session that needs no server and no network. Save it as UTF-8."""
        request = service_pb2.GetReportRequest(session_id=self.name)
        return (await self._remote.connection.call("GetReport", request, service_pb2.Report)).html

    async def distribution(self) -> Distribution:
        """The probability distribution from which the search now draws its points."""
        request = service_pb2.GetDistributionRequest(session_id=self.name)
        message = await self._remote.connection.call(
            "GetDistribution", request, distribution_pb2.Distribution
        )
        return decode_distribution(message, self._remote.names)

    async def model(self) -> LearnedModel | None:
        """The model that the search has learned of the objective, or None if it has none."""
        return (await self.distribution()).model

    async def analyze(self, **options: "Unpack[AnalysisOptions]") -> Analysis:
        """As `Client.analyze`, for the learned model. It also gives the best trial's `gap`."""
        request = encode_request(options)
        request.session_id = self.name
        response = await self._remote.connection.call(
            "Analyze", request, analysis_pb2.AnalyzeResponse
        )
        return decode_analysis(response)

    async def watch(
        self, after_revision: SupportsIndex | None = None
    ) -> AsyncGenerator[Update, None]:
        """Yields an `Update` for each change until the session stops.

        It misses no change, even if the server restarts. It starts from now, or from the first
        trial with `after_revision=0`.
        """
        start = (await self.progress()).revision if after_revision is None else after_revision
        request = service_pb2.WatchSessionRequest(
            session_id=self.name,
            after_revision=check.whole("after_revision", start, check.INT64_MAX),
        )
        stream = self._remote.connection.stream(
            "WatchSession", request, service_pb2.WatchSessionResponse
        )
        last = None
        async with contextlib.aclosing(stream) as changes:
            async for change in changes:
                if not change.trials and last == (change.revision, change.progress.revision):
                    continue  # A heartbeat.
                last = change.revision, change.progress.revision
                request.after_revision = change.revision
                trials = [self._remote.decode(message) for message in change.trials]
                yield Update(decode_progress(change.progress), trials, change.revision)
