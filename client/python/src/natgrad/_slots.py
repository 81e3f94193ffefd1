"""Where evaluations run, and how many at once."""

import asyncio
import concurrent.futures
import inspect
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from concurrent.futures import Executor, Future
from typing import Any

from natgrad import _arguments as check
from natgrad._evaluation import Function, Outcome, evaluate, evaluate_async
from natgrad._executors import CallingThread, Processes, Threads
from natgrad.errors import invalid
from natgrad.trial import Trial

RECOUNT_SECONDS = 2.0

Pending = Future[Outcome] | asyncio.Future[Outcome]


def _usable_cpus() -> int:
    """A batch scheduler may allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Slots(ABC):
    def __init__(self, f: Function, workers: object, executor: Any) -> None:
        if not callable(f):
            raise check.expected("f", "a function of a trial", f)
        self._f = f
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

    def count(self) -> int:
        """Follows a Dask cluster as it grows. With no workers yet, one task makes it grow."""
        if self._cluster and time.monotonic() > self._counted + RECOUNT_SECONDS:
            self._count = max(1, sum(self._cluster.nthreads().values()))
            self._counted = time.monotonic()
        return min(self._count, check.MAX_BATCH)

    def close(self) -> None:
        if self._owned:
            self._executor.shutdown()

    @abstractmethod
    def start(self, trial: Trial) -> Pending: ...

    @abstractmethod
    async def wait(self, running: Collection[Any], seconds: float) -> None:
        """Until one evaluation has ended, or the time is up."""


class BlockingSlots(Slots):
    def __init__(self, f: Function, workers: object, executor: Any) -> None:
        super().__init__(f, workers, executor)
        if self._is_coroutine:
            raise invalid("f", "is a coroutine function, which needs the client of connect_async")
        if executor is None and self._count == 1:
            self._executor = CallingThread()

    def start(self, trial: Trial) -> Pending:
        return self._executor.submit(evaluate, self._f, trial)

    async def wait(self, running: Collection[Any], seconds: float) -> None:
        if running:
            concurrent.futures.wait(running, seconds, concurrent.futures.FIRST_COMPLETED)
        else:
            time.sleep(seconds)


class AsyncioSlots(Slots):
    def __init__(self, f: Function, workers: object, executor: Any) -> None:
        super().__init__(f, workers, executor)
        if self._is_coroutine and executor is not None:
            raise invalid("executor", "cannot run a coroutine function")

    def start(self, trial: Trial) -> Pending:
        if self._is_coroutine:
            return asyncio.create_task(evaluate_async(self._f, trial))
        return asyncio.wrap_future(self._executor.submit(evaluate, self._f, trial))

    async def wait(self, running: Collection[Any], seconds: float) -> None:
        if running:
            await asyncio.wait(running, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        else:
            await asyncio.sleep(seconds)
