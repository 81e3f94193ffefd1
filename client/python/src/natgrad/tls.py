"""TLS settings: how a client verifies its server, and which certificate it presents."""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import grpc

from natgrad.errors import invalid


@dataclass(frozen=True)
class Tls:
    """The TLS settings of `connect`. `ca`, `cert` and `key` are paths of PEM files.

    `ca` holds the authorities that may have signed the server's certificate, by default the
    system's. `cert` and `key` are for a server that demands a certificate of its clients.
    `server_name` is the name in the server's certificate, if that is not the host of the address.
    """

    ca: str | os.PathLike[str] | None = None
    cert: str | os.PathLike[str] | None = None
    key: str | os.PathLike[str] | None = None
    server_name: str | None = None


@dataclass(frozen=True)
class Encryption:
    """A `Tls` in the form that gRPC takes."""

    credentials: grpc.ChannelCredentials
    options: tuple[tuple[str, str], ...]


def settings_for(given: Tls | bool | None) -> Tls | None:
    """What the argument `tls` of `connect` asks for. None means no encryption."""
    tls = _from_environment() if given is None else Tls() if given is True else given
    if tls is False:
        return None
    if not isinstance(tls, Tls):
        raise invalid("tls", f"must be a natgrad.Tls, True or False, not {type(tls).__name__}")
    return tls


def with_absolute_paths(tls: Tls) -> Tls:
    """The settings for another process, which may have another working directory."""
    ca, cert, key = (str(Path(path).absolute()) if path else None for path in _files(tls))
    return Tls(ca, cert, key, tls.server_name)


def for_this_machine(tls: Tls) -> Tls:
    """Another machine's settings or, if their files are not here, those of the environment."""
    if all(Path(path).exists() for path in _files(tls) if path):
        return tls
    return settings_for(None) or tls


def _files(tls: Tls) -> tuple[str | os.PathLike[str] | None, ...]:
    return tls.ca, tls.cert, tls.key


def encryption_for(tls: Tls | None) -> Encryption | None:
    if tls is None:
        return None
    ca = _read("tls.ca", tls.ca or ssl.get_default_verify_paths().cafile)
    cert, key = _read("tls.cert", tls.cert), _read("tls.key", tls.key)
    _check(tls)
    name = (("grpc.ssl_target_name_override", tls.server_name),) if tls.server_name else ()
    return Encryption(grpc.ssl_channel_credentials(ca, key, cert), name)


def _from_environment() -> Tls | bool:
    ca, cert, key, name = (
        os.environ.get(f"NATGRAD_TLS_{part}") for part in ("CA", "CERT", "KEY", "SERVER_NAME")
    )
    return any((ca, cert, key, name)) and Tls(None if ca == "system" else ca, cert, key, name)


def _read(field: str, path: str | os.PathLike[str] | None) -> bytes | None:
    if not path:
        return None
    if not isinstance(path, (str, os.PathLike)) or "-----BEGIN" in str(path):
        # The error does not quote the argument, which may be the key itself.
        raise invalid(field, "must be the path of a file")
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise invalid(field, f"{path} cannot be read: {error.strerror}") from None


def _check(tls: Tls) -> None:
    """Checks the files here, since gRPC would report only that it cannot connect."""
    if bool(tls.cert) != bool(tls.key):
        raise invalid("tls", "needs both cert and key, or neither")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if tls.ca:
            context.load_verify_locations(tls.ca)
    except ssl.SSLError:
        raise invalid("tls.ca", f"{tls.ca} holds no PEM certificate") from None
    try:
        if tls.cert:
            context.load_cert_chain(tls.cert, tls.key, password=_refuse_passphrase)
    except ssl.SSLError:
        raise invalid(
            "tls", f"{tls.cert} and {tls.key} are not a PEM certificate and its key"
        ) from None


def _refuse_passphrase() -> NoReturn:
    raise invalid("tls.key", "must have no passphrase")
