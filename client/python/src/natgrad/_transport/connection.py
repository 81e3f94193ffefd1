"""A gRPC connection to one server, which repeats calls while the server is unavailable."""

import asyncio
import copy
import os
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, TypeVar

import grpc
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message

from natgrad.errors import (
    FailedPreconditionError,
    NatgradError,
    UnavailableError,
    from_rpc,
    is_from_server,
    retry_hint,
)
from natgrad.tls import Encryption

Response = TypeVar("Response", bound=Message)

SERVICE = "/natgrad.v1.NatgradService/"
# The server's limit on one message.
MAX_MESSAGE_BYTES = 64 * 2**20
# These times are choices that were not tuned. An attempt may take long enough for a slow call. The
# pause between attempts doubles, so that a short outage costs little time and a long one little
# load.
ATTEMPT_SECONDS = 60.0
FIRST_PAUSE_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 1.0
CHANNEL_OPTIONS = (
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # By default, gRPC's delay between reconnections grows to two minutes and is shared by all
    # channels.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
    # Pings detect a host that has vanished. gRPC servers forbid more than one in five minutes.
    ("grpc.keepalive_time_ms", 360_000),
    # Retries and channelz both cost time in every call. `Connection` repeats calls itself, and
    # nothing reads channelz.
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
)
# What gRPC may raise in a call whose channel is closed.
CLOSED_CHANNEL_ERRORS = (ValueError, grpc.RpcError, grpc.aio.UsageError, asyncio.CancelledError)


class _Default(int):
    """A default value that `is` can tell from the same number given by a caller."""


# A call waits this long for the server. `optimize` waits for ever, unless the client was given a
# `retry_timeout`.
DEFAULT_RETRY_SECONDS = _Default(120)


def new_request_id() -> str:
    """An id by which the server recognizes a repeated request, and applies it only once."""
    return os.urandom(16).hex()


# How gRPC reports a connection that died in mid-call, or a stream that a proxy has reset.
BROKEN_STREAM_CODES = (grpc.StatusCode.UNKNOWN, grpc.StatusCode.INTERNAL)


def is_outage(error: grpc.RpcError) -> bool:
    if error.code() in BROKEN_STREAM_CODES:
        return not is_from_server(error)
    return error.code() in (
        grpc.StatusCode.UNAVAILABLE,
        grpc.StatusCode.DEADLINE_EXCEEDED,
        grpc.StatusCode.CANCELLED,
    )


def open_channel(library: Any, address: str, encryption: Encryption | None) -> Any:
    """`library` is grpc or grpc.aio."""
    if encryption is None:
        return library.insecure_channel(address, CHANNEL_OPTIONS)
    options = CHANNEL_OPTIONS + encryption.options
    return library.secure_channel(address, encryption.credentials, options)


class Outage:
    """Decides whether and when to repeat one call, for at most `patience` seconds in all."""

    def __init__(self, address: str, patience: float, spent: float = 0) -> None:
        self._address = address
        self._patience = patience
        self._deadline = time.monotonic() + patience - spent
        self._pause = FIRST_PAUSE_SECONDS
        self._cause = "it did not answer"

    def pause_after(self, error: grpc.RpcError) -> float:
        """The seconds to wait before the next attempt. Raises if the call must not be repeated."""
        hint = retry_hint(error)
        if hint is None and not is_outage(error):
            raise from_rpc(error) from None
        if error.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
            self._cause = error.details() or self._cause
        self._pause = min(2 * self._pause, LONGEST_PAUSE_SECONDS)
        pause = (hint or 0) + self._pause * random.SystemRandom().uniform(0.5, 1)
        if pause >= self.remaining():
            if hint is not None:
                raise from_rpc(error) from None
            raise UnavailableError(
                f"the natgrad server at {self._address} is unavailable after "
                f"{self._patience:g} s of trying: {self._cause}"
            ) from None
        return pause

    def remaining(self) -> float:
        return max(self._deadline - time.monotonic(), 0)


class Connection(ABC):
    """The calls to one server. Any call may be sent twice, so each must be safe to repeat."""

    def __init__(self, address: str, token: str | None, retry_timeout: float, channel: Any) -> None:
        self.address = address
        # Says whether `optimize` should keep trying after a call has given up on the server.
        self.is_worth_waiting_for: Callable[[], bool] = lambda: (
            retry_timeout is DEFAULT_RETRY_SECONDS
        )
        self._retry_timeout = retry_timeout
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._channel = channel
        self._unary_methods: dict[str, Any] = {}  # By path.
        self._closed = threading.Event()

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def _answer(self, call: Any) -> Any:
        """The response of a unary call."""

    @abstractmethod
    async def _read(self, call: Any) -> Any:
        """The next message of a stream, or None at its end."""

    def with_retry_timeout(self, seconds: float) -> "Connection":
        """A view of this connection whose calls wait at most `seconds` for the server."""
        view = copy.copy(self)
        view._retry_timeout = min(self._retry_timeout, seconds)
        return view

    async def wait_for_server(self, patience: float) -> None:
        try:
            await self._repeat("/grpc.health.v1.Health/Check", Empty(), Empty, patience, patience)
        except UnavailableError as error:
            advice = "Is `natgrad serve` running there, and does `tls` match it?"
            raise UnavailableError(f"{error}. {advice}") from None
        except NatgradError:
            pass  # Even a refusal shows that a server is there.

    async def call(self, method: str, request: Message, response: type[Response]) -> Response:
        """Makes a unary call, and repeats it through an outage."""
        path = SERVICE + method
        return await self._repeat(path, request, response, self._retry_timeout, ATTEMPT_SECONDS)

    async def call_without_deadline(
        self, method: str, request: Message, response: type[Response]
    ) -> Response:
        """As `call`, for a request that may take minutes."""
        outage = None
        while True:
            try:
                return await self._attempt(SERVICE + method, request, response, None, wait=False)
            except grpc.RpcError as error:
                failure = error
            outage = outage or Outage(self.address, self._retry_timeout)
            await self.sleep(outage.pause_after(failure))
            # An attempt that waited for the connection itself would wait for ever.
            await self.wait_for_server(outage.remaining())

    async def call_once(
        self, method: str, request: Message, response: type[Response], timeout: float
    ) -> Response:
        try:
            return await self._attempt(SERVICE + method, request, response, timeout, wait=True)
        except grpc.RpcError as error:
            raise from_rpc(error) from None

    async def call_if_ready(
        self, method: str, request: Message, response: type[Response], timeout: float
    ) -> Response:
        """As `call_once`, but raises `UnavailableError` at once if the server cannot be reached."""
        try:
            return await self._attempt(SERVICE + method, request, response, timeout, wait=False)
        except grpc.RpcError as error:
            refusal = from_rpc(error)
            raise (UnavailableError(str(refusal)) if is_outage(error) else refusal) from None

    async def stream(
        self,
        method: str,
        request: Message,
        response: type[Response],
        on_break: Callable[[], None] = lambda: None,
    ) -> AsyncGenerator[Response, None]:
        """Yields the messages of a streaming call.

        After an outage, `request` is sent again, so the caller must keep its position up to date.
        `on_break` is called before that, if the stream had already yielded messages.
        """
        outage = None
        while True:
            has_begun = False
            try:
                call = self._channel.unary_stream(
                    SERVICE + method, type(request).SerializeToString, response.FromString
                )(request, metadata=self._metadata)
                try:
                    while (message := await self._read(call)) is not None:
                        outage, has_begun = None, True
                        yield message
                    return
                finally:
                    call.cancel()
            except CLOSED_CHANNEL_ERRORS as error:
                self._require_open()
                if not isinstance(error, grpc.RpcError):
                    raise
                outage = outage or Outage(self.address, self._retry_timeout)
                await self.sleep(outage.pause_after(error))
                if has_begun:
                    on_break()

    async def _repeat(
        self, path: str, request: Message, response: type[Response], patience: float, timeout: float
    ) -> Response:
        outage = None
        while True:
            try:
                # The first attempt fails at once without a connection, so its error gives the
                # cause.
                return await self._attempt(path, request, response, timeout, outage is not None)
            except grpc.RpcError as error:
                failure = error
            # This runs outside the `except` block, so that the gRPC error does not become the
            # context of ours. Dask pickles an error's context, and gRPC's errors hold locks.
            silent = failure.code() == grpc.StatusCode.DEADLINE_EXCEEDED
            outage = outage or Outage(self.address, patience, spent=timeout if silent else 0)
            await self.sleep(outage.pause_after(failure))
            if retry_hint(failure) is None:
                timeout = min(ATTEMPT_SECONDS, outage.remaining())

    async def _attempt(
        self,
        path: str,
        request: Message,
        response: type[Response],
        timeout: float | None,
        wait: bool,
    ) -> Response:
        try:
            method = self._unary_methods.get(path)
            if method is None:
                method = self._unary_methods[path] = self._channel.unary_unary(
                    path, type(request).SerializeToString, response.FromString
                )
            answer: Response = await self._answer(
                method(request, timeout=timeout, metadata=self._metadata, wait_for_ready=wait)
            )
        except CLOSED_CHANNEL_ERRORS:
            self._require_open()
            raise
        return answer

    def _require_open(self) -> None:
        if self._closed.is_set():
            raise FailedPreconditionError("the client is closed") from None


class BlockingConnection(Connection):
    """A thread-safe connection whose coroutines block and never suspend."""

    def __init__(
        self,
        address: str,
        token: str | None,
        retry_timeout: float,
        encryption: Encryption | None = None,
    ) -> None:
        super().__init__(address, token, retry_timeout, open_channel(grpc, address, encryption))
        self.after_close: Callable[[], object] = lambda: None

    async def close(self) -> None:
        self._closed.set()
        self._channel.close()
        self.after_close()

    async def sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)

    async def _answer(self, call: Any) -> Any:
        return call

    async def _read(self, call: Any) -> Any:
        return next(call, None)


class AsyncioConnection(Connection):
    """A connection that belongs to the event loop in which it was made."""

    def __init__(
        self,
        address: str,
        token: str | None,
        retry_timeout: float,
        encryption: Encryption | None = None,
    ) -> None:
        channel = open_channel(grpc.aio, address, encryption)
        super().__init__(address, token, retry_timeout, channel)
        self._awaited: set[Any] = set()

    async def close(self) -> None:
        self._closed.set()
        # Old versions of grpc.aio leave calls hanging when their channel closes.
        for call in list(self._awaited):
            call.cancel()
        await self._channel.close()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def _answer(self, call: Any) -> Any:
        return await self._await(call, call)

    async def _read(self, call: Any) -> Any:
        message = await self._await(call, call.read())
        return message if isinstance(message, Message) else None

    async def _await(self, call: Any, step: Awaitable[Any]) -> Any:
        self._awaited.add(call)
        try:
            return await step
        finally:
            self._awaited.discard(call)
