"""Requests that no client library would send, as bytes."""

import select
import socket
from collections.abc import Iterable
from typing import Any

import grpc

API = "/natgrad.v1.NatgradService/"
HEALTH_CHECK = "/grpc.health.v1.Health/Check"
REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"


def varint(number: int) -> bytes:
    low, high = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + varint(high) if high else bytes([low])


def field(number: int, content: bytes | int) -> bytes:
    """A field in protobuf's wire format: a message, a text or a packed list, or else an integer."""
    if isinstance(content, int):
        return varint(number << 3) + varint(content)
    return varint(number << 3 | 2) + varint(len(content)) + content


def nested(*numbers: int, content: bytes) -> bytes:
    """The content within a field of each number, outermost first."""
    for number in reversed(numbers):
        content = field(number, content)
    return content


def open_channel(address: str) -> grpc.Channel:
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    return grpc.insecure_channel(address, options)


def call_with_bytes(address: str, path: str, request: bytes, **options: Any) -> tuple[str, str]:
    """The name of the status, and its message."""
    with open_channel(address) as channel:
        method: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(path)
        try:
            method(request, timeout=60, **options)
        except grpc.RpcError as error:
            return error.code().name, error.details() or ""
    return "OK", ""


def connect(address: str) -> socket.socket:
    host, port = address.rsplit(":", 1)
    return socket.create_connection((host.strip("[]"), int(port)), timeout=60)


def send_until_answered(address: str, pieces: Iterable[bytes]) -> int:
    """Sends an HTTP request until the server answers, and returns the status."""
    with connect(address) as connection:
        for piece in pieces:
            if has_input(connection):
                break
            connection.sendall(piece)
        return status_of(connection)


def has_input(connection: socket.socket) -> bool:
    waiting = select.poll()
    waiting.register(connection, select.POLLIN)
    return bool(waiting.poll(0))


def status_of(connection: socket.socket) -> int:
    with connection.makefile("rb") as answer:
        return int(answer.readline().split()[1])
