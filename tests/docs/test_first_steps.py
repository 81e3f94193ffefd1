"""Every sample of the README and of Getting started, in its order."""

import re
import shutil
from urllib.request import urlopen

import pytest
from support.manual import ROOT

# The binary under test is built already.
NO_BUILD = """root=$PWD build=$PWD/build
in_conda() { false; }
install_packages() { :; }
build_targets() { mkdir -p build/bin; ln -s '%s' build/bin/natgrad; }
"""
REPEATABLE = '[search]\nseed = 1\nschedule = "generational"\n'


def test_the_readme(reader, natgrad_binary):
    for part in ("client/python", "proto", "examples/filter", "scripts"):
        shutil.copytree(ROOT / part, reader.folder / part)
    shutil.copy(ROOT / "pyproject.toml", reader.folder)
    reader.write("scripts/common.sh", NO_BUILD % natgrad_binary)
    reader.program("solve", 'awk "BEGIN { print ($1 - 0.2) ^ 2 + ($2 - 3) ^ 2 }"')
    reader.environment["PATH"] = "/usr/bin:/bin"
    reader.environment["PIP_COMPILE"] = "no"
    for name in ("PYTHONPATH", "NATGRAD_BINARY"):
        reader.environment.pop(name, None)

    reader.open("README.md")
    reader.write("job.toml", reader.take("[space]"))
    reader.write("sample.py", reader.take("ng.minimize"))
    script = "".join(map(reader.take, ["scripts/quickstart", "natgrad run", "pip install"]))
    assert reader.unread == []
    del reader.environment["NATGRAD_SERVER"]
    output = reader.sh(script + "python sample.py")
    assert re.search(r"session +filter\nstate +stopped: .*target", output)
    assert re.search(r"width +0\.(19|2)\d*\n +ribs +3\n", output)
    assert "beam" in (reader.folder / "beam.html").read_text()
    assert float(output.splitlines()[-1].split()[0]) < 1e-3


def test_getting_started(reader):
    reader.open("docs/guides/getting-started.md")
    reader.write("solve", reader.take("#!/bin/sh"))
    reader.write("job.toml", reader.take("[space]") + REPEATABLE)
    output = reader.sh(reader.take("--dry-run")).partition("best parameters")[2]
    best = {name: float(x) for name, x in re.findall(r"^  (\w+) +(\S+)$", output, re.MULTILINE)}
    stated = {"width": 0.01, "height": 0.049, "mass": 3.85, "stress": 250e6}
    assert best == pytest.approx(stated, rel=0.05)

    assert "200 of 200" in reader.sh(reader.take("natgrad show"))
    assert len((reader.folder / "trials.csv").read_text().splitlines()) == 201
    assert "stress" in (reader.folder / "bar.html").read_text()

    dashboard = reader.serve(reader.take("natgrad serve"))
    assert "300 of 300 evaluations" in reader.sh(reader.take("natgrad watch"))
    program = reader.take("ng.minimize").replace("name=", "seed=1, name=")
    mass = float(reader.python(program).split()[0])
    assert mass == pytest.approx(stated["mass"], rel=0.05)
    with urlopen(dashboard + "v1/sessions") as answer:
        assert b'"bar-in-python"' in answer.read()
    assert reader.unread == []
