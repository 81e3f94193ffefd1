"""The Python client, installed as users install it, runs a search outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tomllib
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "client/python/pyproject.toml").read_text())["project"]
OLDEST = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]

MAIN_JOB = """
import asyncio, math, sys, unittest
import natgrad as ng

def simulate(r1, x):
    return math.log10(r1 / 4700) ** 2 + float(x @ x)

client = ng.connect(sys.argv[1], token=None)
session = client.create_session(
    "filter",
    space={"r1": ng.Real(1e2, 1e5, log=True), "x": ng.Vector(10, lower=-5, upper=5)},
    algorithm="auto", seed=1, max_evaluations=2000, target=1e-6,
)
while not session.done:
    for trial in session.ask(8):
        session.tell(trial, simulate(trial["r1"], trial["x"]))
assert abs(session.best().params["r1"] - 4700) < 20, session.best()

async def watch():
    async with ng.connect_async(sys.argv[1]) as client:
        session = await client.session("filter")
        with unittest.TestCase().assertRaises(ng.InvalidArgumentError):
            await session.trials("no filter")
        return sum([len(update.trials) async for update in session.watch(0)])

assert asyncio.run(watch()) == session.progress.evaluations
result = ng.minimize(lambda t: t["n"], {"n": ng.Integer(3, 9)}, binary=sys.argv[2], progress=True)
assert result.x == {"n": 3}
assert ng.__file__.startswith(sys.prefix)
"""


def run(*command, cwd):
    environment = {name: x for name, x in os.environ.items() if not name.startswith("PYTHON")}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Made from a copy of the sources, so that nothing generated in the checkout helps."""
    folder = tmp_path_factory.mktemp("sources")
    copy = folder / "repository"
    generated = shutil.ignore_patterns("__pycache__", "dist")
    for part in ("client/python", "proto"):
        shutil.copytree(ROOT / part, copy / part, ignore=generated)
    shutil.rmtree(copy / "client/python/src/natgrad/v1", ignore_errors=True)
    shutil.copy(ROOT / "pyproject.toml", copy)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=no"]
    run("git", *author, "commit", "--message", "Copy", cwd=copy)
    run(
        find_uv_bin(), "build", "--python", sys.executable, "-o", folder, cwd=copy / "client/python"
    )
    return {
        "wheel": next(folder.glob("*.whl")),
        "sdist": next(folder.glob("*.tar.gz")),
        "git": f"git+{copy.as_uri()}",
    }


@pytest.mark.parametrize("versions", ["newest", "oldest"])
@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_the_main_job(sources, source, versions, start_server, natgrad_binary, tmp_path):
    uv, python = find_uv_bin(), tmp_path / "venv/bin/python"
    run(uv, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    # uv is many times quicker, so pip gets only the one line that the manual gives.
    if (source, versions) == ("git", "newest"):
        run(uv, "pip", "install", "--python", python, "pip", cwd=tmp_path)
        run(python, "-m", "pip", "install", "--no-compile", sources[source], cwd=tmp_path)
    else:
        pins = OLDEST if versions == "oldest" else ["--upgrade"]
        run(uv, "pip", "install", "--python", python, sources[source], *pins, cwd=tmp_path)
    server = start_server(in_memory=True)
    run(python, "-c", MAIN_JOB, server.address, natgrad_binary, cwd=tmp_path)
