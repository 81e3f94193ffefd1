"""Fetches pinned source distributions from PyPI with pip, and reads files from them."""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bundle import Refusal


@dataclass(frozen=True)
class SourceDistribution:
    name: str
    version: str
    sha256: str
    # The folder that keeps the archive, so that only the first run needs the network.
    downloads: Path

    def __str__(self) -> str:
        return f"{self.name}-{self.version}"

    def read(self, path: str) -> bytes:
        with tarfile.open(self.fetch()) as archive:
            for member in archive:
                if member.name == f"{self}/{path}" and (file := archive.extractfile(member)):
                    return file.read()
        raise Refusal(f"the source distribution {self} has no {path}")

    def fetch(self) -> Path:
        archive = self.downloads / f"{self}.tar.gz"
        if archive.exists() and hashlib.sha256(archive.read_bytes()).hexdigest() == self.sha256:
            return archive
        # pip runs a source distribution's build script to learn its metadata, so pip itself must
        # check the hash first. It takes hashes only from a requirements file.
        with tempfile.NamedTemporaryFile("w") as requirements:
            requirements.write(f"{self.name}=={self.version} --hash=sha256:{self.sha256}\n")
            requirements.flush()
            command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            command += ["--no-binary", self.name, "--dest", str(self.downloads)]
            command += ["--requirement", requirements.name]
            if subprocess.run(command).returncode != 0:
                raise Refusal(
                    f"pip could not fetch the source distribution {self}, which has notices that "
                    "the bundle needs; pip's reason is above"
                )
        return archive
