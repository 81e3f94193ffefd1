"""One search of one space, with blocking calls."""

import functools
from collections.abc import Awaitable, Callable, Generator
from typing import Any, Concatenate, SupportsIndex

from natgrad import _arguments as check
from natgrad._optimize.loop import optimize
from natgrad._optimize.slots import BlockingSlots
from natgrad._transport.blocking import P, blocking, finish, iterate
from natgrad.async_session import AsyncSession
from natgrad.optimize_result import OptimizeResult
from natgrad.progress import Budget, Progress, Update
from natgrad.trial import Trial


def opening(
    method: Callable[Concatenate[Any, P], Awaitable[AsyncSession]],
) -> Callable[Concatenate[Any, P], "Session"]:
    """As `blocking`, for a method that returns a session."""

    @functools.wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> "Session":
        return Session(finish(method(self._twin, *args, **kwargs)))

    return call


class Session:
    """A thread-safe handle from `Client.create_session` or `Client.session`.

    Only `name`, `seed` and `algorithm` are kept here. All else is read from the server each time,
    because other workers change it.
    """

    def __init__(self, twin: AsyncSession) -> None:
        self.name = twin.name
        self.seed = twin.seed
        self.algorithm = twin.algorithm
        self._twin = twin

    def __repr__(self) -> str:
        return f"<natgrad.Session {self.name!r} at {self._twin._remote.connection.address}>"

    def _repr_html_(self) -> str:
        return self._twin._repr_html_()

    def optimize(
        self,
        f: Callable[[Trial], Any],
        workers: SupportsIndex | None = None,
        *,
        executor: Any = None,
        progress: bool | None = None,
        max_failures: SupportsIndex | None = None,
    ) -> OptimizeResult:
        """Evaluates `f(trial)`, for `workers` trials at once, until the session stops.

        `f` returns a value, a dict of metrics or a `Result`. An exception or NaN means that the
        point fails, and `Retry` that the machine did. After `max_failures` exceptions in a row this
        raises `EvaluationError`. On any exit, finished results are stored and the rest given back.

        `executor` is a `concurrent.futures.Executor`, a Dask client or "processes". Without one,
        several workers are threads. `progress` forces the bar on or off.
        """
        slots = BlockingSlots(f, workers, executor)
        return finish(optimize(self._twin._remote, slots, progress, max_failures))

    ask = blocking(AsyncSession.ask)
    tell = blocking(AsyncSession.tell)
    fail = blocking(AsyncSession.fail)
    interrupt = blocking(AsyncSession.interrupt)
    tell_many = blocking(AsyncSession.tell_many)
    tell_and_ask = blocking(AsyncSession.tell_and_ask)
    import_trials = blocking(AsyncSession.import_trials)
    release_leases = blocking(AsyncSession.release_leases)
    best = blocking(AsyncSession.best)
    nearest = blocking(AsyncSession.nearest)
    limits = blocking(AsyncSession.limits)
    trial = blocking(AsyncSession.trial)
    trials = blocking(AsyncSession.trials)
    to_dataframe = blocking(AsyncSession.to_dataframe)
    overview = blocking(AsyncSession.overview)
    uncertainty = blocking(AsyncSession.uncertainty)
    report = blocking(AsyncSession.report)
    distribution = blocking(AsyncSession.distribution)
    model = blocking(AsyncSession.model)
    analyze = blocking(AsyncSession.analyze)
    pause = blocking(AsyncSession.pause)
    resume = blocking(AsyncSession.resume)
    set_budget = blocking(AsyncSession.set_budget)
    fork = opening(AsyncSession.fork)
    delete = blocking(AsyncSession.delete)

    @property
    def progress(self) -> Progress:
        return finish(self._twin.progress())

    @property
    def done(self) -> bool:
        """Whether the session has stopped. Raising its budget makes this false again."""
        return finish(self._twin.done())

    @property
    def stop_reason(self) -> str | None:
        """Such as "max_evaluations", "target" or "converged". None unless the session is done."""
        return self.progress.stop_reason

    @property
    def stop_message(self) -> str:
        return self.progress.stop_message

    @property
    def budget(self) -> Budget:
        return finish(self._twin.budget())

    def watch(self, after_revision: SupportsIndex | None = None) -> Generator[Update, None, None]:
        """Yields changes until the session stops, missing none if the server restarts.

        It starts from now, or with `after_revision=0` from the first trial.
        """
        start = self.progress.revision if after_revision is None else after_revision
        return iterate(self._twin.watch(check.whole("after_revision", start, check.INT64_MAX)))
