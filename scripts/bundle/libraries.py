"""Copies the program's shared libraries beside it, and makes it load those copies."""

import shutil
import subprocess
from pathlib import Path

from bundle import Refusal, elf

PROGRAM = "bin/natgrad"
# Not lib/, which `pip install --target` silently drops.
FOLDER = "libexec/natgrad"

# glibc's libraries must match the system's loader, so they are never bundled.
GLIBC = {
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "libresolv.so.2",
    "librt.so.1",
    "libutil.so.1",
}


def binaries(tree: Path) -> list[Path]:
    return [tree / PROGRAM, *sorted((tree / FOLDER).iterdir())]


def search_path(tree: Path, binary: Path) -> str:
    return f"$ORIGIN/../{FOLDER}" if binary == tree / PROGRAM else "$ORIGIN"


def copy_into(tree: Path, prefix: Path) -> list[Path]:
    """Copies every library that the program needs, and returns the originals in `prefix`."""
    (tree / FOLDER).mkdir(parents=True)
    originals: dict[str, Path] = {}
    waiting = [tree / PROGRAM]
    while waiting:
        binary = waiting.pop()
        subprocess.run(["strip", "--strip-unneeded", binary], check=True)
        for name in sorted(set(elf.read(binary).needed) - GLIBC):
            original = (prefix / "lib" / name).resolve()
            if not original.is_file():
                raise Refusal(f"{binary.name} needs {name}, which is not in {prefix / 'lib'}")
            # A wheel holds no links, so a library with several names keeps only its soname.
            soname = elf.read(original).soname or name
            if soname != name:
                subprocess.run(["patchelf", "--replace-needed", name, soname, binary], check=True)
            if soname not in originals:
                originals[soname] = original
                copy = shutil.copyfile(original, tree / FOLDER / soname)
                waiting.append(copy)
        # The loader reads RPATH before LD_LIBRARY_PATH, and RUNPATH after it. With RUNPATH, a
        # cluster's modules would replace our libraries.
        subprocess.run(
            ["patchelf", "--force-rpath", "--set-rpath", search_path(tree, binary), binary],
            check=True,
        )
    return list(originals.values())
