"""Checks who owns the server at the default address.

On a shared machine, another user's server may hold that port, and must not get this user's work.
"""

import contextlib
import ipaddress
import os
import struct
from collections.abc import Generator
from pathlib import Path

from natgrad.errors import PermissionDeniedError

SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
# The state of a listening socket in these tables.
LISTENING = "0A"
# A socket that listens on one of these gets the connections to 127.0.0.1.
LOOPBACK_HOSTS = frozenset(
    map(ipaddress.ip_address, ("127.0.0.1", "0.0.0.0", "::", "::ffff:127.0.0.1", "::ffff:0.0.0.0"))
)


def require_own_server(address: str) -> None:
    """Raises if another user listens at `address`, which is a port of 127.0.0.1.

    Root is trusted, since root can read this user's files anyway.
    """
    port = int(address.rpartition(":")[2])
    if any(user not in (os.geteuid(), 0) for user in _listening_users(port)):
        raise PermissionDeniedError(
            f"the server at {address} belongs to another user. To use it, set NATGRAD_TOKEN or "
            "give its address; or start your own with natgrad.start_server()"
        )


def _listening_users(port: int) -> Generator[int, None, None]:
    for table in SOCKET_TABLES:
        # Only Linux has these tables, and only Linux runs a server. The second table is absent
        # without IPv6.
        with contextlib.suppress(FileNotFoundError):
            for line in table.read_text().splitlines()[1:]:
                _, own_end, _, state, _, _, _, user, *_ = line.split()
                host, own_port = own_end.split(":")
                if state == LISTENING and int(own_port, 16) == port and _is_loopback(host):
                    yield int(user)


def _is_loopback(host: str) -> bool:
    """The tables print an address as 32-bit words in the machine's byte order."""
    words = [int(host[start : start + 8], 16) for start in range(0, len(host), 8)]
    return ipaddress.ip_address(struct.pack(f"={len(words)}I", *words)) in LOOPBACK_HOSTS
