"""The packages of a conda environment, from its records and the package cache."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from bundle import Refusal


@dataclass(frozen=True)
class Package:
    """An installed conda package. Its `files` are absolute paths."""

    name: str
    version: str
    build: str
    licence: str
    files: frozenset[Path]
    # The package's folder in conda's cache. Only that has the licences and the recipe.
    cache: Path

    def info(self) -> Path:
        if not (self.cache / "info").is_dir():
            raise Refusal(
                f"{self.name} is no longer in conda's package cache, which has its licence; "
                "delete the environment and make it again"
            )
        return self.cache / "info"

    def licence_files(self) -> dict[Path, Path]:
        """The licence files, each under a relative path that is unique within the package."""
        folder = self.info() / "licenses"
        cached = {file.relative_to(folder): file for file in folder.rglob("*") if file.is_file()}
        return cached | {Path(file.name): file for file in self.files if "licenses" in file.parts}

    def source(self) -> str | None:
        """The address of the source archive that the package was built from."""
        # The two tools that build conda packages name the finished recipe differently.
        for name in ["rendered_recipe.yaml", "meta.yaml"]:
            recipe = self.info() / "recipe" / name
            if recipe.exists():
                found = re.search(r"\bsource:\n(?:.*\n)*?.*?(https?://\S+)", recipe.read_text())
                return found[1] if found else None
        return None


def installed(prefix: Path) -> dict[str, Package]:
    records = [json.loads(file.read_text()) for file in (prefix / "conda-meta").glob("*.json")]
    root = prefix.resolve()
    return {
        record["name"]: Package(
            name=record["name"],
            version=record["version"],
            build=record["build"],
            licence=record.get("license", ""),
            files=frozenset(root / file for file in record["files"]),
            cache=Path(record["link"]["source"]),
        )
        for record in records
    }


def owners(packages: dict[str, Package], files: list[Path]) -> list[Package]:
    """The packages that installed `files`. A file of no package is refused."""
    wanted = set(files)
    found = [package for _, package in sorted(packages.items()) if package.files & wanted]
    if strays := wanted.difference(*(package.files for package in found)):
        raise Refusal(f"{min(strays)} belongs to no conda package, so its licence is unknown")
    return found
