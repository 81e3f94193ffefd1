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
# The project's scripts know how to keep a cluster's modules out of a build in conda.
SET_UP = "source scripts/common.sh; if in_conda; then use_conda_alone; fi"
CONFIGURE = 'cmake -S . -B "$1" -G Ninja -DNATGRAD_TESTS=OFF "${conda_options[@]}"'
COMPILE = 'nice cmake --build "$1" --target natgrad --parallel "$2"'


def build_server(source: Path, scratch: Path) -> Path | None:
    """A tree in `scratch` that holds bin/natgrad, or None if this machine cannot build one."""
    build = scratch / "build"
    if obstacle := configure(source, build):
        announce(
            "installing the client alone. docs/guides/install.md has the ways to a server.\n"
            f"{obstacle}"
        )
        return None
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(default_jobs())
    announce(f"compiling the server, which takes some minutes (parallel jobs: {jobs}).")
    if run_step(source, COMPILE, str(build), jobs).returncode != 0:
        raise SystemExit(
            "natgrad: the server did not compile; the cause is above. If the compiler was killed "
            "for lack of memory, set CMAKE_BUILD_PARALLEL_LEVEL=1. For the client alone, install "
            "the folder client/python."
        )
    tree = scratch / "tree"
    (tree / "bin").mkdir(parents=True)
    shutil.copy(build / "bin/natgrad", tree / "bin")
    return tree


def configure(source: Path, build: Path) -> str | None:
    """Returns what keeps the server from being built here, if anything does."""
    if sys.platform != "linux":
        return "The server runs only on Linux."
    try:
        done = run_step(source, CONFIGURE, str(build), stderr=subprocess.PIPE)
    except OSError as error:
        return f"The build needs bash: {error}"
    if done.returncode == 0:
        return None
    obstacle = f"CMake could not configure the server:\n{done.stderr.decode(errors='replace')}"
    # That environment has every library, and its user has made it to get the server.
    if run_step(source, "in_conda").returncode == 0:
        raise SystemExit(
            f"natgrad: {obstacle}For the client alone, install the folder client/python."
        )
    return obstacle


def run_step(
    source: Path, step: str, *arguments: str, stderr: int | None = None
) -> "subprocess.CompletedProcess[bytes]":
    command = ["bash", "-c", f"{SET_UP}; {step}", "bash", *arguments]
    environment = {name: x for name, x in os.environ.items() if name not in ISOLATION_VARIABLES}
    return subprocess.run(command, cwd=source, env=environment, stderr=stderr)


def default_jobs() -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(MOST_JOBS, len(os.sched_getaffinity(0)), memory // BYTES_PER_JOB))


def announce(text: str) -> None:
    """pip and uv hide the output of a build that succeeds, so this also writes to the terminal."""
    print(f"natgrad: {text}", file=sys.stderr, flush=True)
    with contextlib.suppress(OSError), os.fdopen(os.open("/dev/tty", os.O_WRONLY), "w") as terminal:
        print(f"\nnatgrad: {text}", file=terminal)
