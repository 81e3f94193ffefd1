"""scripts/bundle, on a tiny program and a conda environment of two real libraries."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest
import tomllib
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
HEADER = """\
// Copyright 2001 A. Header
// Keep this notice.

// This comment is about the code.
int code;  /* Based on work that is copyright B. Other. */
"""
NOTICES_IN_HEADER = """\
// Copyright 2001 A. Header
// Keep this notice.

/* Based on work that is copyright B. Other. */
"""
# pip asks a source distribution's own backend for its name and version.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import pathlib
def prepare_metadata_for_build_wheel(folder, config_settings=None):
    info = pathlib.Path(folder, "upstream-1.0.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\\nName: upstream\\nVersion: 1.0\\n")
    return info.name
"""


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
        (self.prefix / "include/only.h").write_text(HEADER)
        (folder / "embedded.toml").touch()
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

    def publish(self, folder):
        """Writes the source distribution upstream 1.0, and pins it in the table."""
        archive = self.folder / folder / "upstream-1.0.tar.gz"
        archive.parent.mkdir()
        files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "hash.c": HEADER}
        files |= {
            "sort/COPYING": "sort's terms",
            "tree/COPYING": "tree's terms",
            "bare.c": "int x;",
        }
        with tarfile.open(archive, "w:gz") as contents:
            for name, text in files.items():
                member = tarfile.TarInfo(f"upstream-1.0/{name}")
                member.size = len(text)
                contents.addfile(member, io.BytesIO(text.encode()))
        sha256 = hashlib.sha256(archive.read_bytes()).hexdigest()
        pin = f'sources.upstream = {{ version = "1.0", sha256 = "{sha256}" }}\n'
        (self.folder / "embedded.toml").write_text(pin)
        return archive

    def embed(self, **fields):
        """Lists a part of a library in the table."""
        fields = {"package": "inner", "name": "copied", "licence": "ISC"} | fields
        with (self.folder / "embedded.toml").open("a") as table:
            table.write("[[parts]]\n")
            table.writelines(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())

    def bundle(self):
        """Returns the refusal, or nothing."""
        command = [sys.executable, "-m", "bundle", self.tree, "--prefix", self.prefix]
        command += ["--checkout", self.checkout, "--headers", self.folder / "headers.txt"]
        command += ["--embedded", self.folder / "embedded.toml"]
        command += ["--downloads", self.folder / "downloads"]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
        environment |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.folder / "index")}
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


def test_the_notices_in_included_headers_are_copied(environment):
    assert environment.bundle() == ""
    copy = environment.tree / "share/doc/natgrad/licenses/headers/notices-in-headers.txt"
    assert copy.read_text() == NOTICES_IN_HEADER


def test_code_inside_a_library_has_its_own_notices(environment):
    environment.publish("index")
    files = ["sort/COPYING", "tree/COPYING"]
    environment.embed(source="upstream", files=files, comments_of=["hash.c"])
    environment.embed(package="outer", licence="Zlib", comments_of=["include/only.h"])
    assert environment.bundle() == ""
    folder = environment.tree / "share/doc/natgrad/licenses"
    assert {str(f.relative_to(folder)): f.read_text() for f in folder.glob("*/copied/*")} == {
        "inner/copied/sort-COPYING": "sort's terms",
        "inner/copied/tree-COPYING": "tree's terms",
        "inner/copied/hash.c.txt": NOTICES_IN_HEADER,
        "outer/copied/only.h.txt": NOTICES_IN_HEADER,
    }
    row = "| inner/copied | as in inner | ISC | https://example.com/inner.tar.gz |"
    assert row in (folder.parent / "THIRD-PARTY.md").read_text()
    expression = "BSL-1.0 AND EPL-2.0 AND ISC AND MIT AND Zlib\n"
    assert (folder / "expression.txt").read_text() == expression


@pytest.mark.parametrize(
    ("part", "refusal"),
    [
        ({"source": "upstream", "files": ["gone"]}, "upstream-1.0 has no gone"),
        ({"source": "upstream", "comments_of": ["bare.c"]}, "bare.c has no copyright notice"),
        ({"files": ["include/gone.h"]}, "the environment has no include/gone.h"),
        ({}, "inner/copied comes without the text of its licence"),
        ({"package": "unused"}, "unused is not in the bundle"),
        ({"licence": "GPL-2.0-only"}, "inner/copied is under 'GPL-2.0-only'"),
    ],
)
def test_code_inside_a_library_is_refused_without_its_notice(environment, part, refusal):
    environment.publish("downloads")
    environment.embed(**part)
    assert refusal in environment.bundle()


def test_a_source_distribution_with_another_hash_is_refused(environment, tmp_path):
    archive = environment.publish("index")
    archive.write_bytes(archive.read_bytes() + bytes(1))
    shutil.copytree(archive.parent, tmp_path / "downloads")
    environment.embed(source="upstream", files=["sort/COPYING"])
    assert "pip could not fetch the source distribution upstream-1.0" in environment.bundle()


def test_grpc_s_notices_come_from_the_release_that_is_bundled():
    table = tomllib.loads((ROOT / "scripts/bundle/embedded.toml").read_text())
    release = table["sources"]["grpcio"]["version"].rpartition(".")[0]
    assert f"  - libgrpc={release}\n" in (ROOT / "environment.yml").read_text()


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
