"""The build backend of the repository's root: the client, and the server if it can be built."""

import os
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# When hatchling sees this variable of pip's, it offers no hooks for metadata alone. pip would then
# compile the server just to learn the package's version and dependencies.
os.environ.pop("PIP_BUILD_TRACKER", None)

from hatchling import build as hatchling
from hatchling.build import *  # noqa: F403
from hatchling.builders.sdist import SdistBuilder
from server_build import build_server

CLIENT = Path(__file__).resolve().parent
ROOT = CLIENT.parents[1]
SDIST_FILES = {
    "only-include": [
        *("CMakeLists.txt", "LICENSE", "README.md", "environment.yml"),
        *("base", "cli", "client", "cmake", "core", "docs", "proto", "scripts", "server"),
    ],
    "exclude": ["/client/python/dist", "/client/python/src/natgrad/v1"],
}

Settings = dict[str, Any] | None

# A front end calls each hook in a process of its own, and passes absolute paths.
os.chdir(CLIENT)


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with bundled_server():
        return hatchling.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with bundled_server():
        return hatchling.build_editable(wheel_directory, config_settings, metadata_directory)


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Keeps the repository's layout, so that installing the sdist is like installing the root."""
    client = SdistBuilder(str(CLIENT)).metadata
    licence = {"license": client.core.license_expression, "dynamic": []}
    config = {
        "project": client.config["project"] | licence,
        "tool": {"hatch": {"build": SDIST_FILES}},
    }
    builder = SdistBuilder(str(ROOT), config=config)
    return Path(next(builder.build(directory=sdist_directory, versions=["standard"]))).name


@contextmanager
def bundled_server() -> Iterator[None]:
    """Builds the server and names it to hatch_build.py, unless the caller has named one."""
    with tempfile.TemporaryDirectory(prefix="natgrad-build-") as scratch:
        if not os.environ.get("NATGRAD_BUNDLE") and (tree := build_server(ROOT, Path(scratch))):
            os.environ["NATGRAD_BUNDLE"] = str(tree)
            os.environ["NATGRAD_BUNDLE_PLATFORM"] = sysconfig.get_platform().replace("-", "_")
        yield
