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
    """The session exists with another spec, or the trial with another result."""


class FailedPreconditionError(NatgradError):
    """The call is not possible in the present state."""


class NoFeasibleTrialError(FailedPreconditionError):
    """There is no best trial, because none is both completed and within its constraints."""


class ResourceExhaustedError(NatgradError):
    """A message is too large, or the server is out of room."""


class UnauthenticatedError(NatgradError):
    """The token is missing or wrong."""


class UnimplementedError(NatgradError):
    """The server does not have this feature."""


class UnavailableError(NatgradError):
    """The server did not answer in time. The call may or may not have taken effect."""


class EvaluationError(NatgradError):
    """`optimize` gave up, because the function always raises or its executor cannot run it."""


class Retry(Exception):
    """Raised by the function under `optimize` to say that the machine failed, not the point.

    The point goes out again and the optimizer learns nothing. The slot rests for `after` seconds,
    by default 0.1 and twice as long with each attempt, up to a minute.
    """

    def __init__(self, reason: object = "no reason was given", after: float | None = None) -> None:
        super().__init__(reason)
        self.after = after


_BY_STATUS: dict[grpc.StatusCode, type[NatgradError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidArgumentError,
    grpc.StatusCode.OUT_OF_RANGE: InvalidArgumentError,
    grpc.StatusCode.NOT_FOUND: NotFoundError,
    grpc.StatusCode.ALREADY_EXISTS: AlreadyExistsError,
    grpc.StatusCode.FAILED_PRECONDITION: FailedPreconditionError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: ResourceExhaustedError,
    grpc.StatusCode.UNAUTHENTICATED: UnauthenticatedError,
    grpc.StatusCode.PERMISSION_DENIED: UnauthenticatedError,
    grpc.StatusCode.UNIMPLEMENTED: UnimplementedError,
}


def invalid(field: str, cause: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"{field}: {cause}", field)


def from_rpc(error: grpc.RpcError) -> NatgradError:
    kind = _BY_STATUS.get(error.code(), NatgradError)
    return kind(error.details() or error.code().name, _field_at_fault(error))


def _field_at_fault(error: grpc.RpcError) -> str | None:
    # In old versions of grpc.aio, the metadata has a `keys` that misleads `dict`.
    trailers = dict(iter(error.trailing_metadata() or ()))  # type: ignore[arg-type,var-annotated]
    for detail in error_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b"")).details:
        if detail.type_url.endswith("/google.rpc.BadRequest"):
            for violation in error_pb2.BadRequest.FromString(detail.value).field_violations:
                return violation.field
    return None
