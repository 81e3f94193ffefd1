"""Running the examples and the tools that build them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run(*command: str | Path, cwd: Path | None = None, **environment: str) -> str:
    """The standard output of a command that must succeed."""
    process = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def check_booth_minimum(output: str) -> None:
    """Booth's function is 0 at (1, 3)."""
    printed = re.search(r"best (\S+) at x=(\S+) y=(\S+)\n", output)
    assert printed, output
    assert [float(number) for number in printed.groups()] == pytest.approx([0, 1, 3], abs=0.01)
