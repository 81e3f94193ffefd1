"""One attempt to report measurements, and what a process needs in order to make it."""

import functools
from dataclasses import dataclass, field

from natgrad._transport.blocking import finish
from natgrad._transport.connection import BlockingConnection
from natgrad.tls import Tls, encryption_for
from natgrad.v1 import curves_pb2

Request = curves_pb2.ReportMeasurementsRequest
Response = curves_pb2.ReportMeasurementsResponse

# The longest wait for an answer. It was not tuned: it allows for a TLS handshake and a slow disk,
# and is short beside a simulation.
WAIT_SECONDS = 2.0
# A pool's process may outlive many searches, so it keeps only the newest few connections.
KEPT_CONNECTIONS = 4


@dataclass(frozen=True)
class Access:
    """The arguments with which a process connects to the server."""

    address: str
    token: str = field(repr=False)
    tls: Tls | None


@functools.lru_cache(KEPT_CONNECTIONS)
def connection_for(access: Access) -> BlockingConnection:
    encryption = encryption_for(access.tls)
    return BlockingConnection(access.address, access.token, WAIT_SECONDS, encryption)


def report(connection: BlockingConnection, request: Request) -> Response:
    return finish(connection.call_if_ready("ReportMeasurements", request, Response, WAIT_SECONDS))
