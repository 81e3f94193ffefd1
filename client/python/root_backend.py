"""Builds this package when pip is pointed at the repository's root."""

import os
from pathlib import Path

from hatchling.build import *  # noqa: F403

# A front end calls each hook in a process of its own, and passes absolute paths.
os.chdir(Path(__file__).parent)
