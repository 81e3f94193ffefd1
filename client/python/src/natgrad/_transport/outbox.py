"""Saves the results that the server has not acknowledged, so that they survive the program."""

import contextlib
import hashlib
import logging
import os
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable
from pathlib import Path

from google.protobuf.message import DecodeError

from natgrad.v1 import service_pb2, trial_pb2

logger = logging.getLogger("natgrad")

# A result and, if it is known, its point. With the point, the result can be imported if the server
# has lost its trial.
Unsent = service_pb2.ImportedTrial

# A result is saved once it has waited this long. The time was not tuned: it is long enough that a
# healthy server causes no file, and short beside a simulation.
WAIT_SECONDS = 0.5


class Outbox:
    """One file for each result, in a private folder under the working directory. Thread-safe.

    The folder's name comes from the session's uid, so no other session gets these results.
    """

    def __init__(self, session_name: str, session_uid: str) -> None:
        self._session_name = session_name
        name = f"python-{_digest(session_name + session_uid)}"
        self._folder = _writable_directory() / "natgrad-unsent" / name
        self._lock = threading.Lock()  # Guards the fields below.
        self._files: set[Path] = set()
        self._has_looked = False

    def keep(self, unsent: Iterable[Unsent]) -> None:
        """Writes results that this program gives up on sending, and says where they are."""
        entries = [each for each in unsent if not each.result.HasField("interruption")]
        if not entries:
            return
        try:
            self._save(entries)
        except OSError as error:
            logger.error("%d unsent results could not be saved: %s", len(entries), error)
        else:
            logger.warning(
                "%d unsent results are kept in %s. The next program that works on session %r from "
                "the same working directory sends them first",
                len(entries),
                self._folder,
                self._session_name,
            )

    @contextlib.contextmanager
    def saving_delayed(self, unsent: Callable[[], list[Unsent]]) -> Generator[None, None, None]:
        """While the block runs, a thread saves each result that stays in `unsent()` for long."""
        ended = threading.Event()

        def guard() -> None:
            earlier: dict[Path, Unsent] = {}
            while True:
                is_last = ended.wait(WAIT_SECONDS)
                present = {self._file(each.result): each for each in unsent()}
                self.discard(each.result for file, each in earlier.items() if file not in present)
                if is_last:
                    self.keep(present.values())
                    return
                with contextlib.suppress(OSError):  # `keep` reports the error if it lasts.
                    self._save(each for file, each in present.items() if file in earlier)
                earlier = present

        thread = threading.Thread(target=guard, name="natgrad-outbox", daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()

    def load(self) -> list[Unsent]:
        """The results that this program or an earlier one has left."""
        with self._lock:
            if not self._has_looked:
                with contextlib.suppress(OSError):  # Another user's folder cannot be read.
                    self._files.update(self._folder.glob("*.binpb"))
                self._has_looked = True
            entries = []
            for file in sorted(self._files):
                try:
                    entries.append(Unsent.FromString(file.read_bytes()))
                except FileNotFoundError:
                    self._files.remove(file)  # Another program has sent this result.
                except (OSError, DecodeError) as error:
                    self._files.remove(file)
                    logger.warning("the unsent result in %s cannot be read: %s", file, error)
            return entries

    def discard(self, results: Iterable[trial_pb2.Result]) -> None:
        """Removes the files of these results, and then the folders if they are empty.

        An interruption has no file, and does not replace a result that is kept for its trial.
        """
        with self._lock:
            if not self._files:
                return
            files = (self._file(each) for each in results if not each.HasField("interruption"))
            with contextlib.suppress(OSError):
                for file in self._files.intersection(files):
                    self._files.remove(file)
                    file.unlink(missing_ok=True)
                self._folder.rmdir()
                self._folder.parent.rmdir()

    def _file(self, result: trial_pb2.Result) -> Path:
        return self._folder / f"{result.trial_id}-{_digest(result.ticket)}.binpb"

    def _save(self, entries: Iterable[Unsent]) -> None:
        for entry in entries:
            file = self._file(entry.result)
            with self._lock:
                if file not in self._files:
                    _write(file, entry.SerializeToString())
                    self._files.add(file)


def _writable_directory() -> Path:
    """The working directory or, if that is read-only or deleted, the home directory."""
    with contextlib.suppress(FileNotFoundError):
        if os.access(Path.cwd(), os.W_OK):
            return Path.cwd()
    return Path(os.path.expanduser("~"))  # noqa: PTH111 (pathlib raises for a user with no home)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _write(file: Path, content: bytes) -> None:
    """Writes a file that only its owner can read. A crash leaves it whole or absent."""
    for folder in (file.parent.parent, file.parent):
        folder.mkdir(mode=0o700, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=file.parent)
    partial = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
