"""Tells the Ctrl-C that ends one `minimize` from the Ctrl-C that ends the program."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Generator
from types import FrameType
from typing import Any, ClassVar

from natgrad._optimize.evaluation import Function
from natgrad._optimize.evaluator import BlockingEvaluator, Evaluated, Pending
from natgrad.trial import Trial

# For this long after an interrupted call, Ctrl-C counts as a second press, which ends a loop over
# many calls. Neither this time nor the next was tuned.
SECOND_PRESS_SECONDS = 5
# Signals this close together count as one press. A launcher such as `timeout` sends a signal to the
# program and then again to its whole process group.
ECHO_SECONDS = 0.1


class CtrlC:
    """The SIGINT handler of one `minimize`, which its `with` block installs.

    Outside `interrupting`, a first press is only noted. It therefore cannot cut short the start or
    the end of a server, which would leave that server running. A second press always raises.
    """

    _last_interrupted_call: ClassVar[float] = -math.inf

    def __init__(self) -> None:
        self.was_pressed = False
        self._must_leave = False
        self._interrupts = False
        self._pressed_at = -math.inf
        self._previous: Any = None

    def __enter__(self) -> "CtrlC":
        previous = signal.getsignal(signal.SIGINT)
        if isinstance(previous, CtrlC):
            # This call is inside the `f` of another, which must not take half a search for a
            # result.
            self._must_leave = True
        elif callable(previous) and threading.current_thread() is threading.main_thread():
            self._previous = previous
            signal.signal(signal.SIGINT, self)
        return self

    def __exit__(self, *exception: object) -> None:
        is_installed = signal.getsignal(signal.SIGINT) is self  # `f` may have set its own.
        if is_installed:
            signal.signal(signal.SIGINT, self._previous)
        if self._pressed_at > -math.inf:
            CtrlC._last_interrupted_call = time.monotonic()

    def __call__(self, number: int, frame: FrameType | None) -> None:
        """Handles SIGINT. It counts as a press only if the program's earlier handler raises."""
        now = time.monotonic()
        if now < self._pressed_at + ECHO_SECONDS:
            return
        try:
            self._previous(number, frame)
        except KeyboardInterrupt:
            follows_another_call = now < CtrlC._last_interrupted_call + SECOND_PRESS_SECONDS
            self._must_leave = self.was_pressed or follows_another_call
            self.was_pressed = True
            self._pressed_at = now
            if self._must_leave or self._interrupts:
                raise

    @contextlib.contextmanager
    def interrupting(self) -> Generator[None, None, None]:
        """A first press ends this block, and the program goes on after it."""
        try:
            self._interrupts = True
            yield
            self._interrupts = False
        except KeyboardInterrupt:
            self.was_pressed = True
            if self._must_leave:
                raise
        finally:
            self._interrupts = False


class InterruptibleEvaluator(BlockingEvaluator):
    """Discards what `f` returns after it has caught the KeyboardInterrupt, and raises again.

    A bare `except:` that returns a penalty would give the point a value that it does not have.
    """

    def __init__(self, f: Function, workers: object, executor: Any, ctrl_c: CtrlC) -> None:
        super().__init__(f, workers, executor)
        self._ctrl_c = ctrl_c

    def start(self, trial: Trial) -> Pending:
        pending = super().start(trial)
        if self._ctrl_c.was_pressed and isinstance(pending, Evaluated):
            raise KeyboardInterrupt
        return pending
