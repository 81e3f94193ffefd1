"""What a program or shared library asks of the system that loads it."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Elf:
    """The dynamic section, symbol versions and CPU notes of an ELF file."""

    soname: str | None
    needed: list[str]
    rpath: str | None
    runpath: str | None
    # Versions of glibc's symbols, such as "2.17" or "PRIVATE".
    glibc_versions: set[str]
    # Levels above the baseline, such as "x86-64-v3", without which the file does not load.
    cpu_levels: set[str]


def read(file: Path) -> Elf:
    text = subprocess.check_output(
        ["readelf", "--wide", "--dynamic", "--version-info", "--notes", file],
        text=True,
        env=os.environ | {"LC_ALL": "C"},
    )

    def entries(tag: str) -> list[str]:
        return re.findall(rf"\({tag}\) .*?\[(.*)\]", text)

    return Elf(
        soname=next(iter(entries("SONAME")), None),
        needed=entries("NEEDED"),
        rpath=next(iter(entries("RPATH")), None),
        runpath=next(iter(entries("RUNPATH")), None),
        glibc_versions=set(re.findall(r"Name: GLIBC_(\S+) +Flags", text)),
        cpu_levels={
            level
            for levels in re.findall(r"x86 ISA needed: ((?:x86-64-\w+(?:, )?)+)", text)
            for level in re.findall(r"x86-64-v\d", levels)
        },
    )
