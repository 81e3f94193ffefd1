"""The program as scripts/build leaves it."""

import subprocess


def test_it_loads_no_library_from_the_current_folder(natgrad_binary, tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("not a library")
    subprocess.run([natgrad_binary, "--version"], cwd=tmp_path, check=True, capture_output=True)
