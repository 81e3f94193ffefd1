"""The calls on one session, in their blocking form."""

import functools
from collections.abc import Awaitable, Callable, Generator
from typing import Any, Concatenate, SupportsIndex

from natgrad import _arguments as check
from natgrad._optimize.evaluator import BlockingEvaluator
from natgrad._optimize.loop import optimize
from natgrad._transport.blocking import P, blocking, finish, iterate
from natgrad.async_session import AsyncSession
from natgrad.optimize_result import OptimizeResult
from natgrad.progress import Budget, Progress, Update
from natgrad.space import Parameter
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
    """One search on the server, from `Client.create_session` or `Client.session`. Thread-safe.

    Only the settings that never change, such as `seed` and `space`, are kept in this object. The
    rest is read from the server each time, because other workers change it.
    """

    def __init__(self, twin: AsyncSession) -> None:
        self.name = twin.name
        self.seed = twin.seed
        self.algorithm = twin.algorithm
        self.objectives = twin.objectives
        self.thresholds = twin.thresholds
        self.rules = twin.rules
        self.derived = twin.derived
        self.stop_early = twin.stop_early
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

        `f` returns a value, a dict of metrics or a `Result`. With several objectives, the value is
        a tuple in their order. If `f` raises or returns NaN, the point fails. If it raises `Retry`,
        the machine is at fault and the point is handed out again. After `max_failures` exceptions
        in a row, this call raises `EvaluationError`. Once `trial.should_stop` has said True, `f`
        may return whatever it has, even None.

        `executor` is a `concurrent.futures.Executor`, a Dask client or "processes". Without one, a
        single worker runs in the calling thread, and several run in threads. `progress` turns the
        progress bar on or off; by default it shows in a terminal or a notebook.

        However the call ends, finished results are stored and the other trials are given back. A
        result is discarded if Ctrl-C may have cut its evaluation short.
        """
        evaluator = BlockingEvaluator(f, workers, executor)
        return finish(optimize(self._twin._remote, evaluator, progress, max_failures))

    ask = blocking(AsyncSession.ask)
    tell = blocking(AsyncSession.tell)
    fail = blocking(AsyncSession.fail)
    interrupt = blocking(AsyncSession.interrupt)
    tell_many = blocking(AsyncSession.tell_many)
    tell_and_ask = blocking(AsyncSession.tell_and_ask)
    import_trials = blocking(AsyncSession.import_trials)
    enqueue = blocking(AsyncSession.enqueue)
    retract = blocking(AsyncSession.retract)
    release_leases = blocking(AsyncSession.release_leases)
    best = blocking(AsyncSession.best)
    front = blocking(AsyncSession.front)
    importance = blocking(AsyncSession.importance)
    nearest = blocking(AsyncSession.nearest)
    limits = blocking(AsyncSession.limits)
    trial = blocking(AsyncSession.trial)
    trials = blocking(AsyncSession.trials)
    curves = blocking(AsyncSession.curves)
    to_dataframe = blocking(AsyncSession.to_dataframe)
    export = blocking(AsyncSession.export)
    overview = blocking(AsyncSession.overview)
    uncertainty = blocking(AsyncSession.uncertainty)
    report = blocking(AsyncSession.report)
    distribution = blocking(AsyncSession.distribution)
    model = blocking(AsyncSession.model)
    analyze = blocking(AsyncSession.analyze)
    pause = blocking(AsyncSession.pause)
    resume = blocking(AsyncSession.resume)
    set_budget = blocking(AsyncSession.set_budget)
    update = blocking(AsyncSession.update)
    fork = opening(AsyncSession.fork)
    delete = blocking(AsyncSession.delete)

    @property
    def space(self) -> dict[str, Parameter]:
        """The session's parameters, in the form that `create_session` takes."""
        return self._twin.space

    @property
    def progress(self) -> Progress:
        """The session's state, its counts of trials and its best value."""
        return finish(self._twin.progress())

    @property
    def done(self) -> bool:
        """Whether the session has stopped. Raising its budget makes this false again."""
        return finish(self._twin.done())

    @property
    def stop_reason(self) -> str | None:
        """Why the session stopped, such as "max_evaluations" or "converged", or else None."""
        return self.progress.stop_reason

    @property
    def stop_message(self) -> str:
        """Why the session stopped, in words for a person."""
        return self.progress.stop_message

    @property
    def budget(self) -> Budget:
        """The limits at which the session stops."""
        return finish(self._twin.budget())

    @property
    def labels(self) -> dict[str, str]:
        """A copy of the session's labels. `update` changes them."""
        return finish(self._twin.labels())

    def watch(self, after_revision: SupportsIndex | None = None) -> Generator[Update, None, None]:
        """Yields an `Update` for each change until the session stops.

        It misses no change, even if the server restarts. It starts from now, or from the first
        trial with `after_revision=0`.
        """
        start = self.progress.revision if after_revision is None else after_revision
        return iterate(self._twin.watch(check.whole("after_revision", start, check.INT64_MAX)))
