"""The file in which a suite keeps what is known of each problem's best."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

Reference = TypeVar("Reference")


class ReferenceFile(Generic[Reference]):
    """A JSON object with one line for each problem, which holds the fields of a dataclass."""

    def __init__(self, path: Path, kind: Callable[..., Reference]) -> None:
        self._path = path
        self._kind = kind

    @functools.cached_property
    def by_problem(self) -> dict[str, Reference]:
        stored = json.loads(self._path.read_text())
        return {name: self._kind(**fields) for name, fields in stored.items()}

    def store(self, name: str, reference: Reference) -> None:
        known = self.by_problem
        known[name] = reference
        lines = [f'  "{key}": {json.dumps(vars(known[key]))}' for key in sorted(known)]
        self._path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
