"""What `should_stop` returns in an event loop, where its caller may or may not write `await`."""

import asyncio
import logging
from collections.abc import Callable, Generator
from typing import Any

logger = logging.getLogger("natgrad")


def is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class AwaitableFalse(int):
    """The answer of a trial that is not running. It is an int, since bool has no subclasses."""

    def __repr__(self) -> str:
        return "False"

    def __await__(self) -> Generator[Any, None, bool]:
        yield from ()
        return False


class PendingAnswer:
    """The answer of a running trial. Awaiting it leaves the loop free.

    A coroutine object would count as True where `await` is missing, as it must be in a plain
    function that a coroutine calls. This object then waits for the real answer instead.

    `fetch` waits for the server. `deliver` turns what it got into the answer, and is called only if
    the evaluation gets that answer, which a cancelled `await` does not.
    """

    _has_warned = False

    def __init__(
        self, fetch: Callable[[], bool | None], deliver: Callable[[bool | None], bool]
    ) -> None:
        self._fetch = fetch
        self._deliver = deliver
        self._stop: bool | None = None

    def __repr__(self) -> str:
        return "<the answer of should_stop, which is to be awaited>"

    def __await__(self) -> Generator[Any, None, bool]:
        if self._stop is None:
            self._stop = self._deliver((yield from asyncio.to_thread(self._fetch).__await__()))
        return self._stop

    def __bool__(self) -> bool:
        if self._stop is None:
            if not PendingAnswer._has_warned:
                PendingAnswer._has_warned = True
                logger.warning("should_stop holds up the event loop unless it is awaited")
            self._stop = self._deliver(self._fetch())
        return self._stop
