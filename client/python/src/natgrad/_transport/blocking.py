"""Runs the asyncio client's code without an event loop, which gives the blocking client.

Each call is written once, as a coroutine. On a `BlockingConnection`, nothing that the coroutine
awaits ever suspends, so a single step runs it to its end.
"""

import functools
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from typing import Any, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def finish(awaitable: Awaitable[T]) -> T:
    """Runs a coroutine that never suspends, and returns its result."""
    try:
        next(awaitable.__await__())
    except StopIteration as end:
        result: T = end.value
        return result
    raise RuntimeError("a call on a blocking connection was suspended")


def iterate(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    """Turns an asynchronous generator that never suspends into an ordinary one."""
    try:
        while True:
            yield finish(anext(items))
    except StopAsyncIteration:
        return
    finally:
        finish(items.aclose())


def blocking(
    method: Callable[Concatenate[Any, P], Awaitable[T]],
) -> Callable[Concatenate[Any, P], T]:
    """Makes the blocking form of a method, for a class that keeps its asyncio form in `_twin`."""

    @functools.wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(method(self._twin, *args, **kwargs))

    return call
