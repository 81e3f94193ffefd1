"""Lets a pickled trial use its client's token, although the pickle does not reveal that token.

A pickle may go through a pipe, over a network or into a file, and nothing says which. So it holds
the token under a one-time pad. The pad lies in a temporary file that only this user can read, and
is deleted with the client. Neither the pickle nor the file is of any use alone.
"""

import contextlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SealedToken:
    cipher: bytes
    pad_file: str

    def unseal(self) -> str | None:
        """None on another machine, for another user, and after `destroy`."""
        try:
            return _xor(self.cipher, Path(self.pad_file).read_bytes()).decode("ascii")
        except (OSError, ValueError):
            return None

    def destroy(self) -> None:
        with contextlib.suppress(OSError):
            Path(self.pad_file).unlink()


def seal(token: str) -> SealedToken | None:
    """None if no temporary file can be written."""
    pad = os.urandom(len(token))
    try:
        with tempfile.NamedTemporaryFile(prefix="natgrad-pad-", delete=False) as file:
            file.write(pad)
    except OSError:
        return None
    return SealedToken(_xor(token.encode("ascii"), pad), file.name)


def _xor(left: bytes, right: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(left, right, strict=True))
