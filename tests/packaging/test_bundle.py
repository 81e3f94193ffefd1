"""scripts/bundle, on a tiny program and a conda environment of two real libraries."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support.programs import ROOT, run

# It has no main(), since Debian's start-up code asks for a newer glibc than the bundle allows.
PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
const char* outer(void);
__attribute__((force_align_arg_pointer)) void _start(void) { exit(puts(outer()) < 0); }
"""
OUTER = "const char* inner(void); const char* outer(void) { return inner(); }"
RECIPE = "# From https://example.org\nsource:\n  url: https://example.com/%s.tar.gz\n"


class Environment:
    """natgrad needs libouter, which needs libinner under an alias, as Clp needs OpenBLAS."""

    def __init__(self, folder):
        self.folder = folder
        self.prefix, self.tree = folder / "environment", folder / "tree"
        self.checkout = folder / "checkout"
        self.lib = self.prefix / "lib"
        for part in (self.lib, self.prefix / "conda-meta", self.prefix / "include"):
            part.mkdir(parents=True)
        (self.tree / "bin").mkdir(parents=True)

        self.library("libalias.so.3", 'const char* inner(void) { return ""; }')
        self.library("libouter.so.1", OUTER, self.lib / "libalias.so.3")
        program = self.tree / "bin/natgrad"
        self.compile(program, PROGRAM, "-nostartfiles", self.lib / "libouter.so.1")
        (self.lib / "libalias.so.3").unlink()
        (self.lib / "libalias.so.3").symlink_to("libinner.so.0")
        self.answer("ours")
        (self.prefix / "include/only.h").touch()
        (folder / "headers.txt").write_text(f"{self.prefix}/include/only.h\n/usr/include/stdio.h\n")

        self.package("outer", "EPL-2.0", "lib/libouter.so.1")
        self.package("inner", "MIT", "lib/libinner.so.0")
        self.package("headers", "BSL-1.0", "include/only.h")
        self.package("unused", "GPL-3.0-only", "lib/libunused.so")

    def compile(self, output, source, *flags):
        (self.folder / "source.c").write_text(source)
        run("gcc", "-o", output, self.folder / "source.c", f"-Wl,-rpath,{self.lib}", *flags)

    def library(self, name, source, *flags, folder=None):
        shared = "-shared", "-fPIC", f"-Wl,-soname,{name}"
        self.compile((folder or self.lib) / name, source, *shared, *flags)

    def answer(self, text, *flags, folder=None):
        """Makes the program print `text`."""
        source = f'const char* inner(void) {{ return "{text}"; }}'
        self.library("libinner.so.0", source, *flags, folder=folder)

    def package(self, name, licence, file):
        info = self.folder / "cache" / name / "info"
        for part, text in [
            ("licenses/COPYING", f"{name}'s terms"),
            ("recipe/meta.yaml", RECIPE % name),
        ]:
            (info / part).parent.mkdir(parents=True, exist_ok=True)
            (info / part).write_text(text)
        record = {"name": name, "version": "1.2", "build": "h0_0", "license": licence}
        record |= {"files": [file], "link": {"source": str(info.parent)}}
        (self.prefix / f"conda-meta/{name}.json").write_text(json.dumps(record))

    def bundle(self):
        """Returns the refusal, or nothing."""
        command = [sys.executable, "-m", "bundle", self.tree, "--prefix", self.prefix]
        command += ["--checkout", self.checkout, "--headers", self.folder / "headers.txt"]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert process.returncode == (1 if process.stderr else 0)
        assert "Traceback" not in process.stderr
        return process.stderr

    def output_elsewhere(self, **variables):
        assert self.bundle() == ""
        shutil.rmtree(self.prefix)
        moved = self.tree.rename(self.folder / "another place")
        return run(moved / "bin/natgrad", **variables).strip()


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


def test_the_tree_runs_when_moved_and_ignores_the_library_path(environment, tmp_path):
    modules = tmp_path / "modules"
    modules.mkdir()
    environment.answer("a module's", folder=modules)
    environment.library("libouter.so.1", 'char* outer(void) { return "theirs"; }', folder=modules)
    assert environment.output_elsewhere(LD_LIBRARY_PATH=str(modules)) == "ours"
    libraries = (tmp_path / "another place/libexec/natgrad").iterdir()
    assert sorted(file.name for file in libraries) == ["libinner.so.0", "libouter.so.1"]


@pytest.mark.parametrize(
    ("compiled", "sought"),
    [
        ("{}/ssl/certs", "/etc/ssl/certs"),
        ("{}/ssl/cert.pem", "/etc/pki/tls/cert.pem"),
        ("{}/lib/ossl-modules", "/nonexistent/lib/ossl-modules"),
        ("/etc/a:{0}/etc/a:{0}/b", "/etc/a:/nonexistent/etc/a:/nonexistent/b"),
    ],
)
def test_no_library_looks_in_the_environment(environment, compiled, sought):
    environment.answer(compiled.format(environment.prefix))
    assert environment.output_elsewhere() == sought


def test_the_environment_may_be_named_through_a_link(environment, tmp_path):
    environment.answer(f"{environment.prefix}/ssl/certs")
    (tmp_path / "link").symlink_to(tmp_path)
    environment.prefix = tmp_path / "link/environment"
    assert environment.output_elsewhere() == "/etc/ssl/certs"


def test_the_notices_cover_what_is_used(environment):
    assert environment.bundle() == ""
    notices = environment.tree / "share/doc/natgrad"
    texts = {file.parent.name: file.read_text() for file in notices.glob("licenses/*/COPYING")}
    assert texts == {name: f"{name}'s terms" for name in ("headers", "inner", "outer")}
    row = "| outer | 1.2, conda-forge build h0_0 | EPL-2.0 | https://example.com/outer.tar.gz |"
    assert row in (notices / "THIRD-PARTY.md").read_text()
    assert (notices / "licenses/expression.txt").read_text() == "BSL-1.0 AND EPL-2.0 AND MIT\n"


@pytest.mark.parametrize("licence", ["GPL-3.0-only", "MIT AND GPL-2.0-only", ""])
def test_a_licence_that_is_not_reviewed_is_refused(environment, licence):
    environment.package("inner", licence, "lib/libinner.so.0")
    assert f"inner is under '{licence}'" in environment.bundle()


@pytest.mark.parametrize(
    ("missing", "refusal"),
    [
        ("environment/lib/libinner.so.0", "libouter.so.1 needs libalias.so.3"),
        ("environment/conda-meta/inner.json", "libinner.so.0 belongs to no conda package"),
        ("cache/inner/info/licenses/COPYING", "inner comes without the text of its licence"),
        ("cache/outer/info/recipe/meta.yaml", "outer does not say where its source is"),
    ],
)
def test_a_missing_part_is_refused(environment, tmp_path, missing, refusal):
    (tmp_path / missing).unlink()
    assert refusal in environment.bundle()


def test_a_newer_glibc_is_refused(environment):
    source = "int gettid(void); const char* inner(void) { gettid(); return 0; }"
    environment.library("libinner.so.0", source)
    assert "libinner.so.0 needs GLIBC_2.30" in environment.bundle()


def test_a_newer_cpu_is_refused(environment):
    environment.answer("ours", "-Wl,-z,x86-64-v3")
    assert "libinner.so.0 needs x86-64-v3" in environment.bundle()


@pytest.mark.parametrize("given", ["checkout", "link/checkout"])
def test_a_path_of_the_checkout_is_refused(environment, tmp_path, given):
    environment.answer(f"{tmp_path}/checkout/settings")
    (tmp_path / "link").symlink_to(tmp_path)
    environment.checkout = tmp_path / given
    assert f"path {tmp_path}/checkout/settings" in environment.bundle()
