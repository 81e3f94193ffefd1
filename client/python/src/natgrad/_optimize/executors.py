"""The executors that `optimize` makes for itself."""

import contextlib
import functools
import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any

from natgrad._optimize.evaluation import OUTSIDE_SIGNALS


class ProcessDied(Exception):
    """The process that ran an evaluation crashed or exited."""


class ProcessKilled(Exception):
    """The process that ran an evaluation was killed from outside."""


def _complete(future: Future[Any], call: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)


@contextlib.contextmanager
def _holding_back_ctrl_c() -> Generator[None, None, None]:
    """Blocks SIGINT for a process that is started in the block, until its `_prepare_process`.

    Before then the new process imports the user's script, which can take seconds, and Ctrl-C would
    print a traceback.
    """
    if sys.platform == "win32":  # Windows has no signal masks.
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _prepare_process() -> None:
    # Ctrl-C reaches every process of a terminal's job, and each would print a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    _end_with_parent()


def _end_with_parent() -> None:
    """Ends this process when its parent ends. A pool's process would otherwise wait for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Threads(Executor):
    """A pool of daemon threads. Unlike a ThreadPoolExecutor, it lets Python exit during calls."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._started = 0
        self._calls: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]
        self._calls = queue.SimpleQueue()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        if self._started < self._count:
            self._started += 1
            threading.Thread(target=self._work, name="natgrad-worker", daemon=True).start()
        self._calls.put((future, functools.partial(fn, *args, **kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for _ in range(self._started):
            self._calls.put(None)

    def _work(self) -> None:
        while call := self._calls.get():
            _complete(*call)


class Processes(Threads):
    """A pool with one process for each thread, so that a crash affects only its own call."""

    def __init__(self, count: int, f: Callable[..., Any]) -> None:
        super().__init__(count)
        self._f = f
        self._lock = threading.Lock()  # Guards the fields below.
        self._pools: dict[int, ProcessPoolExecutor] = {}
        self._ended = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, functools.partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown()
        with self._lock:
            self._ended = True
            pools, self._pools = self._pools, {}
        for pool in pools.values():
            # Only Python 3.14 has a public way to end a call that is running.
            for process in list(pool._processes.values()):
                process.kill()
            pool.shutdown()

    def _call(self, call: Callable[[], Any]) -> Any:
        thread = threading.get_ident()
        # Load the function first, so that a failure to load it is not blamed on a point.
        if thread not in self._pools:
            self._start(thread).result()
        pool = self._pools[thread]
        [process] = pool._processes.values()
        try:
            return pool.submit(call).result()
        except BrokenExecutor:
            with self._lock:
                # Only the thread that removes the pool may shut it down, or its pipes would close
                # twice.
                if self._pools.pop(thread, None) is None:
                    raise ProcessKilled("the executor has been shut down") from None
        pool.shutdown()  # This collects the exit code.
        code = process.exitcode or 0
        if -code in OUTSIDE_SIGNALS:
            raise ProcessKilled(f"the process that evaluated it died by signal {-code}")
        cause = f"by signal {-code}" if code < 0 else f"with exit code {code}"
        raise ProcessDied(f"the process that evaluated it died {cause}")

    def _start(self, thread: int) -> Future[Any]:
        with self._lock:
            if self._ended:
                raise RuntimeError("the executor has been shut down")
            # Forking a process that has threads, as gRPC does, can deadlock.
            context = multiprocessing.get_context("spawn")
            self._pools[thread] = ProcessPoolExecutor(1, context, _prepare_process)
            with _holding_back_ctrl_c():
                return self._pools[thread].submit(callable, self._f)
