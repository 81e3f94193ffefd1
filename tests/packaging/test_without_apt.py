"""Where apt cannot install the libraries, the scripts point to conda."""

import shutil
import subprocess

import pytest
from support.programs import ROOT


def refusal(tmp_path, *command):
    """Runs a copy of a script with a PATH that has no dpkg, apt, sudo or conda."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "environment.yml", tmp_path)
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("bash", "dirname", "grep", "head", "sed"):
        (programs / name).symlink_to(shutil.which(name))
    process = subprocess.run(
        command, cwd=tmp_path, env={"PATH": str(programs)}, capture_output=True, text=True
    )
    assert process.returncode == 1
    return process.stderr


@pytest.mark.parametrize("script", ["build", "package", "quickstart"])
def test_a_script_names_its_conda_form(tmp_path, script):
    assert f"scripts/with-conda scripts/{script}\n" in refusal(tmp_path, f"scripts/{script}")


def test_with_conda_says_where_to_get_micromamba(tmp_path):
    assert "mamba.readthedocs.io" in refusal(tmp_path, "scripts/with-conda", "scripts/build")
