"""Finds the `natgrad` program, or says how to get one."""

import shutil
from importlib import metadata

from natgrad.errors import FailedPreconditionError


def find_program(given: str | None) -> str:
    """The program given, or else the one installed with this package, or else the PATH's."""
    for name in [given] if given else [*_installed_paths(), "natgrad"]:
        if found := shutil.which(name):
            return found
    raise FailedPreconditionError(
        f"found no program {name!r} to start a server with. Install natgrad's Debian package, or "
        "run scripts/build in its source folder and set NATGRAD_BINARY to build/bin/natgrad. "
        "To use a server that is running, set NATGRAD_SERVER to its HOST:PORT"
    )


def _installed_paths() -> list[str]:
    """Where the installer put the program. That folder need not be on the PATH."""
    try:
        package = metadata.distribution("natgrad")
    except metadata.PackageNotFoundError:
        return []
    recorded = [file for file in package.files or [] if file.match("bin/natgrad")]
    # `pip install --target` moves bin/ next to the package after it has recorded the path.
    return [str(package.locate_file(file)) for file in ["bin/natgrad", *recorded]]
