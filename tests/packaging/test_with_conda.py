"""Where scripts/with-conda makes its environment, with a stand-in for conda that only records."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.programs import ROOT

CONDA = """#!/bin/bash
printf '%s\\n' "$@" >>"$HOME/arguments"
while [[ $1 != --prefix ]]; do shift; done
mkdir "$2"
"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "micromamba").write_text(CONDA)
    (tmp_path / "micromamba").chmod(0o755)
    return tmp_path


def make_checkout(folder):
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    shutil.copy(ROOT / "environment.yml", folder)
    return folder


def with_conda(home, checkout, **variables):
    variables |= {"HOME": str(home), "PATH": f"{home}:{os.defpath}"}
    command = [checkout / "scripts/with-conda", "printenv", "CONDA_PREFIX"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def prefix(home, checkout):
    process = with_conda(home, checkout)
    assert process.returncode == 0, process.stderr
    return Path(process.stdout.strip())


def arguments(home):
    return (home / "arguments").read_text().splitlines()


def test_the_environment_is_made_once_from_conda_forge_alone(home):
    checkout = make_checkout(home / "natgrad")
    assert prefix(home, checkout) == prefix(home, checkout) == checkout / "build/conda-env"
    assert arguments(home).count("create") == 1
    assert {"--override-channels", "conda-forge", "gxx=14", "python=3.12"} <= set(arguments(home))


@pytest.mark.parametrize("name", ["my work", "a,b"])
def test_a_path_that_conda_cannot_use_gets_a_link(home, name):
    checkout = make_checkout(home / name)
    environment = prefix(home, checkout)
    assert environment.parent == home / ".local/share/natgrad"
    assert (checkout / "build/conda-env").resolve() == environment
    assert prefix(home, checkout) == environment
    assert arguments(home).count("create") == 1

    # The manual says that deleting build/conda-env brings newer libraries.
    (checkout / "build/conda-env").unlink()
    assert prefix(home, checkout) == environment
    assert arguments(home).count("create") == 2


def test_no_usable_path_is_refused(home):
    process = with_conda(home, make_checkout(home / "my work"), XDG_DATA_HOME=f"{home}/my data")
    assert process.returncode == 1
    assert "Set XDG_DATA_HOME" in process.stderr


def test_a_moved_checkout_gets_a_new_environment(home):
    prefix(home, make_checkout(home / "before"))
    prefix(home, (home / "before").rename(home / "after"))
    assert arguments(home).count("create") == 2
