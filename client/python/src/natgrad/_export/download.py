"""Downloads the server's export of a session. The server alone decides what the file holds."""

import codecs
import contextlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import IO, Any

from natgrad import _arguments as check
from natgrad._transport.remote_session import RemoteSession
from natgrad.errors import UnavailableError
from natgrad.v1 import export_pb2

Destination = str | os.PathLike[str] | IO[bytes] | IO[str]

FORMATS = {"csv": export_pb2.EXPORT_FORMAT_CSV, "jsonl": export_pb2.EXPORT_FORMAT_JSONL}
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
# A download that breaks off starts again from its first byte. Without a limit, a proxy that cuts
# every long stream would keep it going for ever.
MAX_ATTEMPTS = 3


def new_request(
    remote: RemoteSession, filter: str | None, order_by: str | None, front_only: bool
) -> export_pb2.ExportTrialsRequest:
    return export_pb2.ExportTrialsRequest(
        session_id=remote.name,
        session_uid=remote.uid,
        filter=check.text("filter", filter or ""),
        order_by=check.text("order_by", order_by or ""),
        front_only=check.flag("front_only", front_only),
    )


def format_for(destination: Destination, given: str | None) -> "export_pb2.ExportFormat":
    """The format that the user named, or else the one that the file's name suggests."""
    if given is not None:
        return check.keyword("format", given, FORMATS)
    is_path = isinstance(destination, str | os.PathLike)
    name = str(destination if is_path else getattr(destination, "name", ""))
    return FORMATS["jsonl" if name.lower().endswith(JSON_SUFFIXES) else "csv"]


async def download(
    remote: RemoteSession, request: export_pb2.ExportTrialsRequest, file: IO[bytes]
) -> list[export_pb2.ExportColumn]:
    """Fills an empty file that can seek. Returns the columns, if the request asks for them."""
    columns: list[export_pb2.ExportColumn] = []
    broken_attempts = 0

    def start_over() -> None:
        nonlocal broken_attempts
        broken_attempts += 1
        if broken_attempts == MAX_ATTEMPTS:
            raise UnavailableError(f"the export broke off {MAX_ATTEMPTS} times") from None
        columns.clear()
        file.seek(0)
        file.truncate()

    stream = remote.connection.stream(
        "ExportTrials", request, export_pb2.ExportTrialsResponse, on_break=start_over
    )
    async with contextlib.aclosing(stream) as messages:
        async for message in messages:
            columns.extend(message.columns)
            file.write(message.data)
    return columns


async def save(
    remote: RemoteSession, request: export_pb2.ExportTrialsRequest, destination: Destination
) -> None:
    """The destination gets no byte until the whole export has arrived."""
    if not isinstance(destination, str | os.PathLike):
        if not hasattr(destination, "write"):
            raise check.expected("file", "a path or a file that is open for writing", destination)
        await _copy_into(remote, request, destination)
    elif (path := Path(destination)).exists() and not path.is_file():
        # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
        with path.open("wb") as file:
            await _copy_into(remote, request, file)
    else:
        await _replace(remote, request, path.resolve())


async def _copy_into(
    remote: RemoteSession, request: export_pb2.ExportTrialsRequest, file: IO[Any]
) -> None:
    with tempfile.TemporaryFile() as whole:
        await download(remote, request, whole)
        whole.seek(0)
        takes_text = hasattr(file, "encoding")
        shutil.copyfileobj(codecs.getreader("utf-8")(whole) if takes_text else whole, file)


async def _replace(
    remote: RemoteSession, request: export_pb2.ExportTrialsRequest, path: Path
) -> None:
    # Not from `tempfile`, whose files only their owner may read.
    partial = path.with_name(f".natgrad-export-{os.urandom(8).hex()}")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            await download(remote, request, file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
