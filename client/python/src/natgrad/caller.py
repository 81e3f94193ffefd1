"""Who the server takes a client to be."""

from dataclasses import dataclass

from natgrad.v1 import caller_pb2

_ROLES = {
    number: name.removeprefix("ROLE_").lower() for name, number in caller_pb2.Role.items() if number
}


@dataclass(frozen=True)
class Caller:
    """The `project` whose sessions a client sees, and its `role`: "reader", "worker" or "admin".

    `name` is the name of the client's token, and is empty if the server needs no token.
    """

    project: str
    role: str
    name: str


def decode_caller(message: caller_pb2.Caller) -> Caller:
    return Caller(message.project, _ROLES.get(message.role, "unknown"), message.name)
