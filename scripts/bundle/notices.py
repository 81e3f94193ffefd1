"""Copies the licence of everything in the bundle, and lists it all in THIRD-PARTY.md."""

import json
from dataclasses import dataclass
from pathlib import Path

from bundle import Refusal, comments, conda_packages, embedded, licences

INTRODUCTION = """\
# Other software in this copy of natgrad

The libraries in `libexec/natgrad/` and parts of the program come from the packages below, each
under its own licence. The texts are in `licenses/`. They come without warranty from their authors,
and any terms beyond those licences are natgrad's alone.

The source of each conda-forge package is at the address given. Its patches and build script are in
the folder `info/recipe` of the package with that name, version and build. We have only removed the
libraries' debugging symbols, and changed the paths and library names that they look for. You may
replace any library with your own build, and debug the result.

A name such as `nlopt/slsqp` is code of other authors inside that package.

This product includes software developed by Computing Services at Carnegie Mellon University, and by
the University of Michigan at Ann Arbor. Cyrus SASL has code derived from the RSA Data Security,
Inc. MD5 Message-Digest Algorithm.

NLopt has subroutines that are Copyright Ladislav Luksan, 2007, and Copyright Jan Vlcek, 2007, under
the GNU LGPL, version 2.1 or later. The originals are available at
http://www.cs.cas.cz/~luksan/subroutines.html. Used by permission.

| Package | Version | Licence | Source |
| --- | --- | --- | --- |
"""


@dataclass(frozen=True)
class Notice:
    """A row of THIRD-PARTY.md, and the texts for the folder licenses/NAME."""

    name: str
    version: str
    licence: str
    source: str | None
    texts: dict[Path, bytes]


def of_conda_package(
    package: conda_packages.Package,
    installed: dict[str, conda_packages.Package],
    headers: list[Path],
) -> Notice:
    files = package.licence_files()
    for owner, name in licences.GNU_TEXTS.get(package.licence, []):
        files[Path(name)] = installed[owner].licence_files()[Path(name)]
    texts = {name: file.read_bytes() for name, file in files.items()}
    version = f"{package.version}, conda-forge build {package.build}"
    notice = Notice(package.name, version, package.licence, package.source(), texts)
    # The headers' comments are added after this check, since they do not replace the licence.
    check(notice)
    own_headers = [file.read_bytes() for file in sorted(package.files.intersection(headers))]
    if in_headers := comments.copyright_notices(own_headers):
        texts[Path("notices-in-headers.txt")] = in_headers
    return notice


def of_embedded_part(part: embedded.Part, packages: dict[str, Notice], prefix: Path) -> Notice:
    # Skipping the part would silently lose its notice when conda-forge renames the package.
    if part.package not in packages:
        raise Refusal(
            f"{part.package} is not in the bundle, but scripts/bundle/embedded.toml lists its "
            f"part {part.name}; correct or delete that entry"
        )
    name, source = f"{part.package}/{part.name}", packages[part.package].source
    notice = Notice(name, f"as in {part.package}", part.licence, source, part.texts(prefix))
    check(notice)
    return notice


def of_npm_package(folder: Path) -> Notice:
    manifest = json.loads((folder / "package.json").read_text())
    texts = {Path(file.name): file.read_bytes() for file in folder.glob("LICENSE*")}
    notice = Notice(manifest["name"], manifest["version"], manifest["license"], "npm", texts)
    check(notice)
    return notice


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


def gather(
    prefix: Path,
    libraries: list[Path],
    headers: list[Path],
    parts: list[embedded.Part],
    npm_packages: list[Path],
) -> list[Notice]:
    """`libraries` and `headers` are the files that were taken from the environment `prefix`."""
    installed = conda_packages.installed(prefix)
    packages = {
        package.name: of_conda_package(package, installed, headers)
        for package in conda_packages.owners(installed, libraries + headers)
    }
    notices = [
        *packages.values(),
        *(of_embedded_part(part, packages, prefix) for part in parts),
        *map(of_npm_package, npm_packages),
    ]
    return sorted(notices, key=lambda notice: notice.name.split("/"))


def write(folder: Path, notices: list[Notice]) -> None:
    rows = []
    for notice in notices:
        for name, text in notice.texts.items():
            copy = folder / "licenses" / notice.name / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text)
        rows.append(
            f"| {notice.name} | {notice.version} | {notice.licence} | {notice.source or ''} |\n"
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "THIRD-PARTY.md").write_text(INTRODUCTION + "".join(rows))
    # The wheel's metadata takes this SPDX expression (client/python/hatch_build.py).
    expression = " AND ".join(sorted({notice.licence for notice in notices}))
    (folder / "licenses/expression.txt").write_text(expression + "\n")
