"""The data folder of a `minimize` that was given none. It is kept only if the call ends early."""

import contextlib
import logging
import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

from natgrad._local_server.program import require_linux

logger = logging.getLogger("natgrad")

PREFIX = "natgrad-minimize-"
# This file is locked while the call runs. It is removed once the user has been told of the folder.
MARKER = "unreported"
# A shell script that prints its argument if its input ends without a line, as when Python is
# killed.
WATCHDOG = 'read -r line || printf "%s\\n" "$0" >&2'


class ScratchFolder:
    """A private folder in the working directory, since a cluster wipes TMPDIR when a job ends."""

    def __init__(self) -> None:
        require_linux()
        import fcntl  # The rest of the package also runs on Windows.

        self._lock = threading.Lock()  # Guards `close`.
        try:
            self.path = Path(tempfile.mkdtemp(prefix=PREFIX, dir=Path.cwd()))
        except OSError:  # The working directory is read-only.
            self.path = Path(tempfile.mkdtemp(prefix=PREFIX))
        # Report the folders of earlier calls whose watchdog died with Python, as in a power cut.
        for marker in self.path.parent.glob(f"{PREFIX}*/{MARKER}"):
            with contextlib.suppress(OSError), marker.open("r+") as stream:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                marker.unlink()
                logger.warning("an earlier %s", _advice(marker.parent))
        descriptor, name = tempfile.mkstemp(dir=self.path)
        self._marker = os.fdopen(descriptor)
        # On a file system without locks, no other call gets one either.
        with contextlib.suppress(OSError):
            fcntl.flock(self._marker, fcntl.LOCK_EX)
        Path(name).rename(self.path / MARKER)
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, _advice(self.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def close(self, keep: bool) -> None:
        """Keeps or deletes the folder, once its server has ended. Only the first call counts."""
        with self._lock:
            if self._marker.closed:
                return
            self._watchdog.communicate(b"\n")
            (self.path / MARKER).unlink(missing_ok=True)
            self._marker.close()
            if keep:
                logger.warning("%s", _advice(self.path))
            else:
                shutil.rmtree(self.path, ignore_errors=True)


def _advice(folder: Path) -> str:
    return (
        "natgrad.minimize did not finish, and its results are kept. To go on from them, call it "
        f"again with data={str(folder)!r}. Otherwise, delete that folder"
    )
