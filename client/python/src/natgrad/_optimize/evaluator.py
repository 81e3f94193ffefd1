"""Starts evaluations in the calling thread, on an executor or as tasks, and reads outcomes."""

import asyncio
import concurrent.futures
import functools
import inspect
import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import replace
from typing import Any

from natgrad import _arguments as check
from natgrad._optimize.evaluation import (
    Function,
    Outcome,
    evaluate,
    evaluate_async,
    failed,
    interrupted,
    killed,
    without_secrets,
)
from natgrad._optimize.executors import ProcessDied, Processes, ProcessKilled, Threads
from natgrad._optimize.signal_watch import Exposure, SignalWatch
from natgrad.errors import EvaluationError, invalid
from natgrad.trial import Trial

# How often a Dask cluster is asked for its size. It was not tuned; each question is a round trip.
RECOUNT_SECONDS = 2.0
CUT_SHORT = "a signal such as Ctrl-C may have cut its evaluation short"


class Evaluated:
    """Stands in for the future of an evaluation in the calling thread, and needs no locks."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome

    def done(self) -> bool:
        return True

    def cancel(self) -> bool:
        return False

    def cancelled(self) -> bool:
        return False

    def exception(self) -> None:
        return None


Pending = Future[Outcome] | asyncio.Future[Outcome] | Evaluated


def _usable_cpus() -> int:
    """The CPUs that this process may use. A batch scheduler may allow only some of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Evaluator(ABC):
    """Runs `f` for one `optimize`, as its arguments `workers` and `executor` ask."""

    def __init__(self, f: Function, workers: object, executor: Any) -> None:
        if not callable(f):
            raise check.expected("f", "a function of a trial", f)
        self._f = f
        # The session's objectives if it has several. They name the numbers that `f` returns.
        self.objectives: tuple[str, ...] = ()
        # The evaluations that were still running when Ctrl-C or an error ended the loop.
        self.left_running: dict[Future[Outcome], Trial] = {}
        self._signals = SignalWatch()
        self._exposures: dict[Pending, Exposure] = {}
        self._unfollowed: list[Future[Outcome] | asyncio.Future[Outcome]] = []
        self._is_coroutine = any(map(inspect.iscoroutinefunction, (f, type(f).__call__)))
        self._cluster = None
        self._counted = -RECOUNT_SECONDS
        self._owned = executor is None or executor == "processes"
        if hasattr(executor, "get_executor"):
            executor = executor.get_executor(pure=False)
        if workers is not None:
            self._count = check.whole("workers", workers, check.MAX_BATCH, least=1)
        elif executor is None:
            self._count = 1
        else:
            # Executors have no public way to give their size.
            self._count = getattr(executor, "_max_workers", None) or _usable_cpus()
            if hasattr(getattr(executor, "_client", None), "nthreads"):
                self._cluster = executor._client
        self._executor: Executor
        if self._owned:
            self._executor = Processes(self._count, f) if executor else Threads(self._count)
        elif hasattr(executor, "submit"):
            self._executor = executor
        else:
            raise check.expected("executor", 'an Executor, a Dask client or "processes"', executor)

    def capacity(self) -> int:
        """How many evaluations may run at once.

        This follows a Dask cluster as it grows. It is at least 1, since a waiting task is what
        makes an empty cluster grow.
        """
        if self._cluster and time.monotonic() > self._counted + RECOUNT_SECONDS:
            self._count = max(1, sum(self._cluster.nthreads().values()))
            self._counted = time.monotonic()
        return min(self._count, check.MAX_BATCH)

    def close(self) -> None:
        """Signals are still watched for the evaluations that are left running."""
        if self._owned:
            self._executor.shutdown()

        def stop_watching_if_idle(_: object = None) -> None:
            if all(future.done() for future in self.left_running):
                self._signals.close()

        for future in self.left_running:
            future.add_done_callback(stop_watching_if_idle)
        stop_watching_if_idle()

    def start(self, trial: Trial) -> Pending:
        exposure = self._signals.begin()
        try:
            pending = self._submit(trial)
        except Exception as error:
            raise _executor_error(error) from error
        if isinstance(pending, Evaluated):
            if self._signals.may_be_cut_short(exposure, pending.outcome):
                pending.outcome = _cut_short(trial)
        else:
            self._exposures[pending] = exposure
            self._unfollowed.append(pending)
        return pending

    def follow_running(self) -> None:
        """Call this before the loop turns to other work, which can take long.

        The end of each evaluation is then noted at once, so a later signal does not put it in
        doubt. Quick evaluations have been taken by now, and are spared the cost of a callback.
        """
        for future in self._unfollowed:
            if exposure := self._exposures.get(future):
                future.add_done_callback(functools.partial(self._note_end, exposure))
        self._unfollowed.clear()

    def _note_end(
        self, exposure: Exposure, future: Future[Outcome] | asyncio.Future[Outcome]
    ) -> None:
        if not future.cancelled() and future.exception() is None:
            self._signals.end(exposure, future.result().seconds)

    def note_keyboard_interrupt(self) -> None:
        self._signals.note_keyboard_interrupt(list(self._exposures.values()))

    def outcome(self, pending: Pending, trial: Trial) -> Outcome:
        """The outcome of an evaluation that has ended. Raises if the executor is at fault.

        It is an interruption if a signal may have cut the evaluation short.
        """
        if isinstance(pending, Evaluated):
            return pending.outcome
        outcome = _outcome_of(pending, trial)
        exposure = self._exposures.get(pending)
        if exposure is None or self._signals.may_be_cut_short(exposure, outcome):
            return _cut_short(trial)
        return outcome

    def returned_outcome(self, pending: Pending, trial: Trial) -> Outcome | None:
        """As `outcome`, but None if the evaluation still runs or the executor did not finish it."""
        if not pending.done() or pending.cancelled() or pending.exception():
            return None
        return self.outcome(pending, trial)

    def forget(self, pending: Pending) -> None:
        """Call this once the outcome has been taken. It is not trusted if it is read again."""
        self._exposures.pop(pending, None)

    @abstractmethod
    def _submit(self, trial: Trial) -> Pending: ...

    @abstractmethod
    async def wait(self, running: Collection[Any], seconds: float) -> None:
        """Waits until one of the evaluations has ended, or the time is up."""


class BlockingEvaluator(Evaluator):
    """The evaluator of `Session.optimize` and `minimize`."""

    def __init__(self, f: Function, workers: object, executor: Any) -> None:
        super().__init__(f, workers, executor)
        if self._is_coroutine:
            raise invalid("f", "is a coroutine function, which needs the client of connect_async")
        # The calling thread suits debuggers, and simulators that need the main thread.
        self._in_calling_thread = executor is None and self._count == 1

    def _submit(self, trial: Trial) -> Pending:
        if self._in_calling_thread:
            return Evaluated(evaluate(self._f, trial, self.objectives))
        return self._executor.submit(evaluate, self._f, trial, self.objectives)

    async def wait(self, running: Collection[Any], seconds: float) -> None:
        if not running:
            time.sleep(seconds)
        elif not self._in_calling_thread:
            concurrent.futures.wait(running, seconds, concurrent.futures.FIRST_COMPLETED)


class AsyncioEvaluator(Evaluator):
    """The evaluator of `AsyncSession.optimize`, which also runs coroutine functions."""

    def __init__(self, f: Function, workers: object, executor: Any) -> None:
        super().__init__(f, workers, executor)
        if self._is_coroutine and executor is not None:
            raise invalid("executor", "cannot run a coroutine function")

    def _submit(self, trial: Trial) -> Pending:
        if self._is_coroutine:
            return asyncio.create_task(evaluate_async(self._f, trial, self.objectives))
        return asyncio.wrap_future(self._executor.submit(evaluate, self._f, trial, self.objectives))

    async def wait(self, running: Collection[Any], seconds: float) -> None:
        if running:
            await asyncio.wait(running, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        else:
            await asyncio.sleep(seconds)


def _cut_short(trial: Trial) -> Outcome:
    return replace(interrupted(CUT_SHORT, trial), warning=f"{CUT_SHORT}, so it goes out again")


def _outcome_of(future: Future[Outcome] | asyncio.Future[Outcome], trial: Trial) -> Outcome:
    if future.cancelled():
        return interrupted("the executor cancelled it", trial)
    error = future.exception()
    if error is None:
        return without_secrets(future.result())
    if not isinstance(error, Exception):
        raise error
    # Dask does not say why its workers died, and on a cluster they are often preempted.
    dask = sys.modules.get("distributed")
    if isinstance(error, ProcessKilled) or (dask and isinstance(error, dask.KilledWorker)):
        return killed(error, trial)
    if isinstance(error, ProcessDied):
        return failed(check.reason(error))
    raise _executor_error(error) from error


def _executor_error(error: Exception) -> EvaluationError:
    if isinstance(error, BrokenExecutor):
        return EvaluationError(
            "the executor broke, and its trials go back. Either a process could not import f, or "
            'f crashed it, which executor="processes" outlasts'
        )
    return EvaluationError(f"the executor could not run f: {check.reason(error)}")
