"""Calls to one server, repeated through its outages."""

import contextlib
import random
import threading
import time
import uuid
from collections.abc import Generator
from typing import TypeVar

import grpc
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message

from natgrad.errors import FailedPreconditionError, NatgradError, UnavailableError, from_rpc

Response = TypeVar("Response", bound=Message)

SERVICE = "/natgrad.v1.NatgradService/"
MAX_MESSAGE_BYTES = 64 * 2**20
ATTEMPT_SECONDS = 60.0
FIRST_PAUSE_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 1.0
CHANNEL_OPTIONS = (
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # gRPC's own back-off grows to two minutes, and its channels share it.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # Notices a host that vanished. gRPC servers forbid more than one ping in five minutes.
    ("grpc.keepalive_time_ms", 360_000),
)


def new_request_id() -> str:
    return uuid.uuid4().hex


def is_outage(error: grpc.RpcError) -> bool:
    if error.code() == grpc.StatusCode.UNKNOWN:
        return "Stream removed" in (error.details() or "")  # A connection died in mid-call.
    return error.code() in (
        grpc.StatusCode.UNAVAILABLE,
        grpc.StatusCode.DEADLINE_EXCEEDED,
        grpc.StatusCode.CANCELLED,
    )


class Outage:
    """Decides, for one call, whether and when to try again."""

    def __init__(self, address: str, patience: float, spent: float = 0) -> None:
        self._address = address
        self._patience = patience
        self._deadline = time.monotonic() + patience - spent
        self._pause = FIRST_PAUSE_SECONDS
        self._cause = "it did not answer"

    def pause_after(self, error: grpc.RpcError) -> float:
        """The seconds to wait before the next attempt. Raises if there is to be none."""
        if not is_outage(error):
            raise from_rpc(error) from None
        if error.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
            self._cause = error.details() or self._cause
        self._pause = min(2 * self._pause, LONGEST_PAUSE_SECONDS)
        pause = self._pause * random.SystemRandom().uniform(0.5, 1)
        if pause >= self.remaining():
            raise UnavailableError(
                f"the natgrad server at {self._address} is unavailable after "
                f"{self._patience:g} s of trying: {self._cause}"
            ) from None
        return pause

    def remaining(self) -> float:
        return max(self._deadline - time.monotonic(), 0)


class Connection:
    """Thread-safe. A request that changes something must be safe to repeat."""

    def __init__(self, address: str, token: str | None, retry_for: float) -> None:
        self.address = address
        self._retry_for = retry_for
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._channel = grpc.insecure_channel(address, CHANNEL_OPTIONS)
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()
        self._channel.close()

    def sleep(self, seconds: float) -> None:
        """Returns early if the connection is closed."""
        self._closed.wait(seconds)

    def wait_for_server(self, patience: float) -> None:
        try:
            self._repeat("/grpc.health.v1.Health/Check", Empty(), Empty, patience, patience)
        except UnavailableError as error:
            raise UnavailableError(f"{error}. Is `natgrad serve` running there?") from None
        except NatgradError:
            pass  # Even a refusal shows that a server is there.

    def call(self, method: str, request: Message, response: type[Response]) -> Response:
        return self._repeat(SERVICE + method, request, response, self._retry_for, ATTEMPT_SECONDS)

    def call_once(
        self, method: str, request: Message, response: type[Response], timeout: float
    ) -> Response:
        try:
            return self._attempt(SERVICE + method, request, response, timeout, wait=True)
        except grpc.RpcError as error:
            raise from_rpc(error) from None

    def stream(
        self, method: str, request: Message, response: type[Response]
    ) -> Generator[Response, None, None]:
        """After an outage, sends `request` again as it then stands. The caller moves it on."""
        outage = None
        while True:
            try:
                with self._while_open():
                    call = self._channel.unary_stream(
                        SERVICE + method, type(request).SerializeToString, response.FromString
                    )(request, metadata=self._metadata)
                try:
                    for message in call:
                        outage = None
                        yield message
                    return
                finally:
                    call.cancel()
            except grpc.RpcError as error:
                outage = outage or Outage(self.address, self._retry_for)
                self.sleep(outage.pause_after(error))

    def _repeat(
        self, path: str, request: Message, response: type[Response], patience: float, timeout: float
    ) -> Response:
        outage = None
        while True:
            try:
                # The first attempt does not wait for a connection, to learn why there is none.
                return self._attempt(path, request, response, timeout, wait=outage is not None)
            except grpc.RpcError as error:
                silent = error.code() == grpc.StatusCode.DEADLINE_EXCEEDED
                outage = outage or Outage(self.address, patience, spent=timeout if silent else 0)
                self.sleep(outage.pause_after(error))
                timeout = min(ATTEMPT_SECONDS, outage.remaining())

    def _attempt(
        self, path: str, request: Message, response: type[Response], timeout: float, wait: bool
    ) -> Response:
        with self._while_open():
            method = self._channel.unary_unary(
                path, type(request).SerializeToString, response.FromString
            )
            return method(request, timeout=timeout, metadata=self._metadata, wait_for_ready=wait)

    @contextlib.contextmanager
    def _while_open(self) -> Generator[None, None, None]:
        try:
            yield
        except (ValueError, grpc.RpcError):
            if self._closed.is_set():
                raise FailedPreconditionError("the client is closed") from None
            raise
