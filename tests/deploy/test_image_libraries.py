"""The packages that the Dockerfile installs hold every library that the program loads."""

import re
import subprocess
from pathlib import Path

RUNTIME_PACKAGES = Path(__file__).resolve().parents[2] / "scripts/packages/runtime.txt"


def output(*command):
    return subprocess.check_output(command, text=True)


def test_the_image_has_every_library(natgrad_binary):
    listed = RUNTIME_PACKAGES.read_text().split()
    tree = output("apt-cache", "depends", "--recurse", "--important", "--installed", *listed)
    present = set(re.findall(r"^\w\S*", tree, re.MULTILINE))
    needed = re.findall(r"NEEDED +(\S+)", output("objdump", "--private-headers", natgrad_binary))
    assert needed
    owners = output("dpkg-query", "--search", *(f"*/{library}" for library in needed))
    found = re.findall(r"^([^:\s]+).*/(\S+)$", owners, re.MULTILINE)
    assert set(needed) == {library for package, library in found if package in present}
