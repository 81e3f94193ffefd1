"""Reads the notices of the code that the bundled libraries have copied from other projects.

embedded.toml lists that code, and explains the fields of a part.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tomllib

from bundle import Refusal, comments
from bundle.source_distributions import SourceDistribution

TABLE = Path(__file__).with_name("embedded.toml")


@dataclass(frozen=True)
class Part:
    """A piece of a bundled library that has authors and a licence of its own."""

    package: str
    name: str
    licence: str
    source: SourceDistribution | None = None
    files: Sequence[str] = ()
    comments_of: Sequence[str] = ()

    def texts(self, prefix: Path) -> dict[Path, bytes]:
        """Returns the notices by file name. `prefix` is the conda environment."""
        # The folder tells apart files of the same name, such as each algorithm's COPYRIGHT.
        texts = {Path("-".join(Path(p).parts[-2:])): self.read(p, prefix) for p in self.files}
        for path in self.comments_of:
            notices = comments.copyright_notices([self.read(path, prefix)])
            if not notices:
                raise Refusal(f"{path} has no copyright notice for {self.package}'s {self.name}")
            texts[Path(f"{Path(path).name}.txt")] = notices
        return texts

    def read(self, path: str, prefix: Path) -> bytes:
        if self.source:
            return self.source.read(path)
        if not (prefix / path).is_file():
            raise Refusal(
                f"the environment has no {path}, with the notice for {self.package}'s {self.name}"
            )
        return (prefix / path).read_bytes()


def load(table: Path, downloads: Path) -> list[Part]:
    content = tomllib.loads(table.read_text())
    sources = {
        name: SourceDistribution(name, downloads=downloads, **pin)
        for name, pin in content.get("sources", {}).items()
    }
    parts = []
    for fields in content.get("parts", []):
        source = sources[fields.pop("source")] if "source" in fields else None
        parts.append(Part(source=source, **fields))
    return parts
