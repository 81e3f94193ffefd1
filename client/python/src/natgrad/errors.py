"""The errors that this package raises."""

import grpc

from natgrad.v1 import error_pb2


class NatgradError(Exception):
    """The base of all errors. `field` is the path of the field at fault, if there is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes.


class InvalidArgumentError(NatgradError, ValueError):
    """The client or the server refused an argument."""


class NotFoundError(NatgradError, KeyError):
    """There is no such session, trial or parameter."""


class AlreadyExistsError(NatgradError):
    """The session exists with other settings, or the trial already has another result."""


class FailedPreconditionError(NatgradError):
    """The call is not possible in the present state."""


class NoFeasibleTrialError(FailedPreconditionError):
    """There is no best trial, because none is both completed and within its constraints."""


class ResourceExhaustedError(NatgradError):
    """A message is too large, or the project is at a limit."""


class UnauthenticatedError(NatgradError):
    """The token is missing or wrong."""


class PermissionDeniedError(NatgradError):
    """The token's role does not allow the call."""


class UnimplementedError(NatgradError):
    """The server does not have this feature."""


class UnavailableError(NatgradError):
    """The server did not answer in time. The call may or may not have taken effect."""


class EvaluationError(NatgradError):
    """`optimize` gave up, because the function always raises or its executor cannot run it."""


class Retry(Exception):
    """Raise this in the function under `optimize` to say that the machine failed, not the point.

    The point is handed out again, and the search learns nothing from the attempt. The worker pauses
    for `delay` seconds. The default is 0.1, doubled with each attempt, up to a minute.
    """

    def __init__(self, reason: object = "no reason was given", delay: float | None = None) -> None:
        super().__init__(reason)
        self.delay = delay


_BY_STATUS: dict[grpc.StatusCode, type[NatgradError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidArgumentError,
    grpc.StatusCode.OUT_OF_RANGE: InvalidArgumentError,
    grpc.StatusCode.NOT_FOUND: NotFoundError,
    grpc.StatusCode.ALREADY_EXISTS: AlreadyExistsError,
    grpc.StatusCode.FAILED_PRECONDITION: FailedPreconditionError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: ResourceExhaustedError,
    grpc.StatusCode.UNAUTHENTICATED: UnauthenticatedError,
    grpc.StatusCode.PERMISSION_DENIED: PermissionDeniedError,
    grpc.StatusCode.UNIMPLEMENTED: UnimplementedError,
}


def invalid(field: str, cause: str) -> InvalidArgumentError:
    """The error for an argument that the client itself refuses."""
    return InvalidArgumentError(f"{field}: {cause}", field)


def from_rpc(error: grpc.RpcError) -> NatgradError:
    kind = _BY_STATUS.get(error.code(), NatgradError)
    return kind(error.details() or error.code().name, _field_at_fault(error))


def is_from_server(error: grpc.RpcError) -> bool:
    """The server sends details with every error. One that gRPC or a proxy reports has none."""
    return bool(_encoded_details(error))


def retry_hint(error: grpc.RpcError) -> float | None:
    """The seconds to wait, if the call was refused for the project's request rate."""
    if error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED:
        return None
    if (detail := _detail(error, "RetryInfo")) is None:
        return None
    return error_pb2.RetryInfo.FromString(detail).retry_delay.ToNanoseconds() / 1e9


def _field_at_fault(error: grpc.RpcError) -> str | None:
    request = error_pb2.BadRequest.FromString(_detail(error, "BadRequest") or b"")
    return next((violation.field for violation in request.field_violations), None)


def _encoded_details(error: grpc.RpcError) -> bytes:
    # In old versions of grpc.aio, the metadata has a `keys` that misleads `dict`.
    trailers = dict(iter(error.trailing_metadata() or ()))  # type: ignore[arg-type,var-annotated]
    encoded: bytes = trailers.get("grpc-status-details-bin", b"")
    return encoded


def _detail(error: grpc.RpcError, kind: str) -> bytes | None:
    details = error_pb2.Status.FromString(_encoded_details(error)).details
    return next(
        (one.value for one in details if one.type_url.endswith(f"/google.rpc.{kind}")), None
    )
