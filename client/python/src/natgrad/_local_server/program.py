"""Finds the `natgrad` program, or says how to get one."""

import shlex
import shutil
import sys
from importlib import metadata

from natgrad.errors import FailedPreconditionError

USE_RUNNING_SERVER = "To use a server that is running, set NATGRAD_SERVER to its HOST:PORT"


def require_linux() -> None:
    if sys.platform != "linux":
        raise FailedPreconditionError(
            "natgrad's server runs only on Linux, so a private one cannot be started here. Run "
            "`natgrad serve` on a Linux machine, in Docker or in WSL, as docs/guides/install.md in "
            f"natgrad's source folder describes. {USE_RUNNING_SERVER}, and give no `data`"
        )


def find_program(given: str | None) -> str:
    """The program given, or else the one installed with this package, or else the PATH's."""
    require_linux()
    for name in [given] if given else [*_installed_paths(), "natgrad"]:
        if found := shutil.which(name):
            return found
    if given:
        raise FailedPreconditionError(
            f"found no program {given!r} to start a server with. Correct `binary` or "
            "NATGRAD_BINARY, or leave both out to use the installed program"
        )
    raise FailedPreconditionError(
        "found no program 'natgrad' to start a server with: the client was installed alone. "
        "To get one, do one of these in natgrad's source folder (see docs/guides/install.md):\n"
        f"- Without root, with a conda: run `scripts/with-conda {shlex.quote(sys.executable)} "
        "-m pip install .`\n"
        "- On Debian 12: run scripts/build, and set NATGRAD_BINARY to build/bin/natgrad.\n"
        "- Install a wheel that scripts/package has made, with `pip install --force-reinstall`.\n"
        f"{USE_RUNNING_SERVER}"
    )


def _installed_paths() -> list[str]:
    """Where the installer put the program. That folder need not be on the PATH."""
    try:
        package = metadata.distribution("natgrad")
    except metadata.PackageNotFoundError:
        return []
    recorded = [str(file) for file in package.files or [] if file.match("bin/natgrad")]
    # `pip install --target` moves bin/ next to the package after it has recorded the path.
    return [str(package.locate_file(file)) for file in ["bin/natgrad", *recorded]]
