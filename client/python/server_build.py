"""Compiles the natgrad program during a `pip install` of the repository's root."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

# A login node has many cores, but they are shared, and so is its memory.
MOST_JOBS = 4
BYTES_PER_JOB = 2 * 2**30
# pip hides installed packages through these, which would break a cmake or ninja from PyPI.
ISOLATION_VARIABLES = ("PYTHONPATH", "PYTHONNOUSERSITE")


def build_server(source: Path, scratch: Path) -> Path | None:
    """A tree in `scratch` that holds bin/natgrad, or None if this machine cannot build one."""
    build = scratch / "build"
    if obstacle := configure(source, build):
        announce(
            f"installing the client alone. docs/install.md has the ways to a server.\n{obstacle}"
        )
        return None
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(default_jobs())
    announce(f"compiling the server, which takes some minutes (parallel jobs: {jobs}).")
    command = ["nice", "cmake", "--build", str(build), "--target", "natgrad", "--parallel", jobs]
    if subprocess.run(command, env=tool_environment()).returncode != 0:
        raise SystemExit(
            "natgrad: the server did not compile; the cause is above. If the compiler was killed "
            "for lack of memory, set CMAKE_BUILD_PARALLEL_LEVEL=1. For the client alone, install "
            "the folder client/python."
        )
    # `cmake --install` would remove the program's paths to its libraries, such as conda's.
    tree = scratch / "tree"
    (tree / "bin").mkdir(parents=True)
    shutil.copy(build / "bin/natgrad", tree / "bin")
    return tree


def configure(source: Path, build: Path) -> str | None:
    """Returns what keeps the server from being built here, if anything does."""
    if sys.platform != "linux":
        return "The server runs only on Linux."
    command = ["cmake", "-S", str(source), "-B", str(build), "-G", "Ninja", "-DNATGRAD_TESTS=OFF"]
    try:
        done = subprocess.run(
            command, env=tool_environment(), stderr=subprocess.PIPE, text=True, errors="replace"
        )
    except OSError as error:
        return f"CMake cannot be run: {error}"
    return f"CMake could not configure the server:\n{done.stderr}" if done.returncode else None


def default_jobs() -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(MOST_JOBS, len(os.sched_getaffinity(0)), memory // BYTES_PER_JOB))


def tool_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in ISOLATION_VARIABLES}


def announce(text: str) -> None:
    """pip and uv hide the output of a build that succeeds, so this also writes to the terminal."""
    print(f"natgrad: {text}", file=sys.stderr, flush=True)
    with contextlib.suppress(OSError), os.fdopen(os.open("/dev/tty", os.O_WRONLY), "w") as terminal:
        print(f"\nnatgrad: {text}", file=terminal)
