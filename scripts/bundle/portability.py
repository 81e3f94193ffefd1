"""Checks that a finished tree needs nothing but glibc 2.28 and any x86-64 CPU."""

import re
from pathlib import Path

from bundle import Refusal, elf, libraries

OLDEST_GLIBC = (2, 28)


def in_oldest_glibc(version: str) -> bool:
    is_number = re.fullmatch(r"[\d.]+", version) is not None
    return is_number and tuple(map(int, version.split("."))) <= OLDEST_GLIBC


def check(tree: Path) -> None:
    binaries = libraries.binaries(tree)
    available = libraries.GLIBC | {binary.name for binary in binaries}
    for binary in binaries:
        facts = elf.read(binary)
        lacking = [
            *(name for name in facts.needed if name not in available),
            *(f"GLIBC_{v}" for v in sorted(facts.glibc_versions) if not in_oldest_glibc(v)),
            *sorted(facts.cpu_levels),
        ]
        if lacking:
            raise Refusal(f"{binary.name} needs {', '.join(lacking)}, which an old system lacks")
        if facts.runpath is not None or facts.rpath != libraries.search_path(tree, binary):
            raise Refusal(f"{binary.name} would look for libraries outside the bundle")
