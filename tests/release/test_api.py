"""The check that scripts/lint makes of the protos refuses what would break a program."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.programs import ROOT

IMAGE = Path(__file__).with_name("api.binpb")
BUF = os.environ.get("NATGRAD_BUF", ROOT / "build/node/node_modules/.bin/buf")
FIELD = "int32 first_variable = 2;"


def complaints_after(folder, old, new):
    protos = shutil.copytree(ROOT / "proto", folder / "proto")
    service = protos / "natgrad/v1/service.proto"
    assert old in service.read_text()
    service.write_text(service.read_text().replace(old, new))
    check = subprocess.run(
        [BUF, "breaking", protos, "--against", IMAGE], capture_output=True, text=True
    )
    assert bool(check.returncode) == bool(check.stdout), check.stderr
    return check.stdout


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (FIELD, "", "was deleted"),
        (FIELD, "int32 first_variable = 3;", "was deleted"),
        (FIELD, "int32 first = 2;", "changed name"),
        (FIELD, "int64 first_variable = 2;", "changed type"),
        ("rpc GetReport(", "rpc MakeReport(", "was deleted"),
    ],
)
def test_a_breaking_edit_is_refused(tmp_path, old, new, complaint):
    assert complaint in complaints_after(tmp_path, old, new)


def test_a_new_field_is_allowed(tmp_path):
    assert not complaints_after(tmp_path, FIELD, f"{FIELD} int32 added = 1000;")
