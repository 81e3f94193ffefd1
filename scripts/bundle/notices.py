"""Gathers the licences of all that the bundle holds, and writes the list of it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from bundle import Refusal, conda_packages, licences

INTRODUCTION = """\
# Other software in this copy of natgrad

The libraries in `libexec/natgrad/` and parts of the program come from the packages below, each
under its own licence. The texts are in `licenses/`. They come without warranty from their authors,
and any terms beyond those licences are natgrad's alone.

The source of each conda-forge package is at the address given. Its patches and build script are in
the folder `info/recipe` of the package with that name, version and build. We have only removed the
libraries' debugging symbols, and changed the paths and library names that they look for. You may
replace any library with your own build, and debug the result.

This product includes software developed by Computing Services at Carnegie Mellon University.

| Package | Version | Licence | Source |
| --- | --- | --- | --- |
"""


@dataclass(frozen=True)
class Notice:
    name: str
    version: str
    licence: str
    source: str | None
    texts: dict[Path, Path]


def of_conda_package(
    package: conda_packages.Package, installed: dict[str, conda_packages.Package]
) -> Notice:
    texts = package.licence_files()
    for owner, name in licences.GNU_TEXTS.get(package.licence, []):
        texts[Path(name)] = installed[owner].licence_files()[Path(name)]
    version = f"{package.version}, conda-forge build {package.build}"
    return Notice(package.name, version, package.licence, package.source(), texts)


def of_npm_package(folder: Path) -> Notice:
    manifest = json.loads((folder / "package.json").read_text())
    texts = {Path(file.name): file for file in folder.glob("LICENSE*")}
    return Notice(manifest["name"], manifest["version"], manifest["license"], "npm", texts)


def check(notice: Notice) -> None:
    if notice.licence not in licences.REVIEWED:
        raise Refusal(
            f"{notice.name} is under '{notice.licence}', which is not among the reviewed licences "
            "of scripts/bundle/licences.py"
        )
    if not notice.texts and notice.licence not in licences.PUBLIC_DOMAIN:
        raise Refusal(f"{notice.name} comes without the text of its licence")
    if not notice.source and notice.licence in licences.WITH_SOURCE:
        raise Refusal(f"{notice.name} does not say where its source is, as {notice.licence} asks")


def write(folder: Path, prefix: Path, used_files: list[Path], npm_packages: list[Path]) -> None:
    """`used_files` are the libraries and headers that were taken from the environment `prefix`."""
    installed = conda_packages.installed(prefix)
    used = conda_packages.owners(installed, used_files)
    notices = [of_conda_package(package, installed) for package in used]
    notices += map(of_npm_package, npm_packages)
    rows = []
    for notice in notices:
        check(notice)
        for name, text in notice.texts.items():
            copy = folder / "licenses" / notice.name / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, copy)
        rows.append(
            f"| {notice.name} | {notice.version} | {notice.licence} | {notice.source or ''} |\n"
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "THIRD-PARTY.md").write_text(INTRODUCTION + "".join(rows))
    # The wheel's metadata takes this SPDX expression (client/python/hatch_build.py).
    expression = " AND ".join(sorted({notice.licence for notice in notices}))
    (folder / "licenses/expression.txt").write_text(expression + "\n")
