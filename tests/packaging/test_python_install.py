"""The Python package, installed as users install it, runs a search outside the checkout."""

import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import tomllib
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "client/python/pyproject.toml").read_text())["project"]
OLDEST = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
UV = find_uv_bin()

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
PRIVATE_JOB = """
import natgrad as ng
assert ng.minimize(lambda t: t["n"], {"n": ng.Integer(3, 9)}).x == {"n": 3}
"""
WITHOUT_SERVER = """
import natgrad as ng, unittest
with unittest.TestCase().assertRaisesRegex(ng.FailedPreconditionError, "(?s)alone.*pip install"):
    ng.minimize(lambda t: t["n"], {"n": ng.Integer(3, 9)})
"""
# Compiling takes minutes, so this compiler launcher takes the objects of the checkout's build.
# Configuring, generating and linking are real.
REUSE_OBJECTS = f"""
for argument; do
  built="{ROOT}/build/$argument"
  [ "$previous" = -o ] && [ -f "$built" ] && exec cp "$built" "$argument"
  previous=$argument
done
exec "$@"
"""


def attempt(*command, cwd, **variables):
    inherited = {
        name: x for name, x in os.environ.items() if not name.startswith(("PYTHON", "NATGRAD"))
    }
    return subprocess.run(
        command,
        cwd=cwd,
        env=inherited | {name: str(x) for name, x in variables.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,  # Keeps the build's notices off the developer's terminal.
    )


def run(*command, cwd, **variables):
    done = attempt(*command, cwd=cwd, **variables)
    assert done.returncode == 0, done.stdout
    return done.stdout


def write_program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A copy of the sources, so that nothing generated in the checkout helps."""
    copy = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=no"]
    run("git", *author, "commit", "--message", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def client_sources(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    run(UV, "build", "--python", sys.executable, "-o", folder, cwd=repository / "client/python")
    return {
        "wheel": next(folder.glob("*-py3-none-any.whl")),
        "sdist": next(folder.glob("*.tar.gz")),
        "git": f"git+{repository.as_uri()}#subdirectory=client/python",
    }


@pytest.fixture(scope="module")
def quick_build(tmp_path_factory):
    launcher = write_program(tmp_path_factory.mktemp("launcher") / "reuse", REUSE_OBJECTS)
    return {"CMAKE_CXX_COMPILER_LAUNCHER": launcher, "LDFLAGS": "-fuse-ld=mold"}


@pytest.fixture
def python(tmp_path):
    """The Python of a new environment, which is never activated."""
    run(UV, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    return tmp_path / "venv/bin/python"


@pytest.fixture
def pip(python, tmp_path):
    """uv is many times quicker, so it installs the dependencies."""
    run(UV, "pip", "install", "--python", python, "pip", *PROJECT["dependencies"], cwd=tmp_path)
    return [str(python), "-m", "pip", "install", "--no-compile"]


@pytest.fixture
def other_natgrad(tmp_path):
    """A folder for the PATH, whose natgrad fails."""
    return write_program(tmp_path / "other/natgrad", "echo the other natgrad >&2; exit 1").parent


@pytest.mark.parametrize("versions", ["newest", "oldest"])
@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_the_client_alone_runs_the_main_job(
    client_sources, source, versions, python, start_server, natgrad_binary, tmp_path
):
    pins = OLDEST if versions == "oldest" else ["--upgrade"]
    run(UV, "pip", "install", "--python", python, client_sources[source], *pins, cwd=tmp_path)
    server = start_server(in_memory=True)
    run(python, "-c", MAIN_JOB, server.address, natgrad_binary, cwd=tmp_path)


@pytest.mark.parametrize(
    ("bundled", "stated"), [(False, "Apache-2.0"), (True, "Apache-2.0 AND EPL-2.0 AND MIT")]
)
def test_a_wheel_states_the_licences_of_what_it_holds(repository, bundled, stated, tmp_path):
    licences = tmp_path / "tree/share/doc/natgrad/licenses"
    licences.mkdir(parents=True)
    (licences / "expression.txt").write_text("Apache-2.0 AND EPL-2.0 AND MIT\n")
    write_program(tmp_path / "tree/bin/natgrad", "")
    bundle = {"NATGRAD_BUNDLE": tmp_path / "tree", "NATGRAD_BUNDLE_PLATFORM": "linux_x86_64"}
    build = [UV, "build", "--wheel", "--python", sys.executable, "-o", tmp_path]
    run(*build, cwd=repository / "client/python", **(bundle if bundled else {}))
    [wheel] = tmp_path.glob("*.whl")
    info = zipfile.Path(wheel, f"natgrad-{PROJECT['version']}.dist-info/")
    assert f"License-Expression: {stated}\n" in (info / "METADATA").read_text()
    assert (info / "licenses/LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_pip_installs_the_server_too(repository, pip, python, quick_build, other_natgrad, tmp_path):
    run(*pip, f"git+{repository.as_uri()}", cwd=tmp_path, **quick_build)
    (tmp_path / "simulator").mkdir()
    (tmp_path / "simulator/libstdc++.so.6").write_text("The program must not load this.")
    assert "natgrad" in run(python.with_name("natgrad"), "--help", cwd=tmp_path / "simulator")
    run(python, "-c", PRIVATE_JOB, cwd=tmp_path, PATH=other_natgrad)
    chosen = attempt(
        python, "-c", PRIVATE_JOB, cwd=tmp_path, NATGRAD_BINARY=other_natgrad / "natgrad"
    )
    assert "did not start: the other natgrad" in chosen.stdout


def test_a_wheel_made_from_the_sdist_holds_the_server(
    repository, quick_build, other_natgrad, tmp_path
):
    run(UV, "build", "--python", sys.executable, "-o", tmp_path, cwd=repository, **quick_build)
    [wheel] = tmp_path.glob("natgrad-*-py3-none-linux_*.whl")
    for installer in ([sys.executable, "-m", "pip"], [UV, "pip"]):
        target = tmp_path / f"target-of-{Path(installer[0]).name}"
        options = ["--no-deps", "--no-compile", "--target", target]
        run(*installer, "install", *options, wheel, cwd=tmp_path, UV_PYTHON=sys.executable)
        run(sys.executable, "-c", PRIVATE_JOB, cwd=tmp_path, PYTHONPATH=target, PATH=other_natgrad)


def test_without_a_library_pip_installs_the_client_alone_and_says_so(
    repository, pip, python, start_server, natgrad_binary, tmp_path
):
    in_terminal = ["script", "--quiet", "--return", "--command", shlex.join([*pip, "."])]
    shown = run(*in_terminal, os.devnull, cwd=repository, PKG_CONFIG_LIBDIR=tmp_path)
    assert "installing the client alone" in shown
    assert "CMake Error" in shown
    run(python, "-c", WITHOUT_SERVER, cwd=tmp_path, PATH="")
    server = start_server(in_memory=True)
    run(python, "-c", MAIN_JOB, server.address, natgrad_binary, cwd=tmp_path)


def test_in_the_conda_environment_a_failure_to_configure_fails_the_install(
    repository, python, tmp_path
):
    for name in ("cmake", "g++", "grpc_cpp_plugin"):
        write_program(tmp_path / "bin" / name, "echo the registry is away >&2; exit 1")
    install = [UV, "pip", "install", "--python", python, "--no-deps", "--editable", "."]
    done = attempt(*install, cwd=repository, CONDA_PREFIX=tmp_path)
    assert done.returncode != 0
    assert "the registry is away" in done.stdout


def test_a_compile_error_fails_the_install(repository, python, tmp_path):
    # CMake's own trials of the compiler pass.
    script = 'case "$*" in *natgrad_*) echo the compiler broke; exit 1;; esac; exec "$@"'
    launcher = write_program(tmp_path / "broken", script)
    install = [UV, "pip", "install", "--python", python, "--editable", "."]
    done = attempt(*install, cwd=repository, CMAKE_CXX_COMPILER_LAUNCHER=launcher)
    assert done.returncode != 0
    assert "the server did not compile" in done.stdout
    assert "the compiler broke" in done.stdout
