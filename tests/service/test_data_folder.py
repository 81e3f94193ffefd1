"""Who can read a data folder, and what happens when several machines can see it."""

import os
import stat
import subprocess
from pathlib import Path

import natgrad as ng
import pytest
from support.server_process import ServerProcess


def open_to_others(folder):
    return [path.name for path in folder.iterdir() if stat.S_IMODE(path.stat().st_mode) & 0o077]


def test_a_data_folder_is_private_and_an_older_one_becomes_so(server, client):
    client.create_session("s", {"x": ng.Real(0, 1)})
    assert stat.S_IMODE(server.data.stat().st_mode) == 0o700
    assert open_to_others(server.data) == []

    server.kill()
    for path in server.data.iterdir():
        path.chmod(0o644)
    server.start()
    assert open_to_others(server.data) == []


@pytest.fixture
def two_mounts(tmp_path):
    """One folder as two machines see it: neither sees the other's locks or mapped memory."""
    if os.geteuid() != 0 or not Path("/dev/fuse").exists():
        pytest.skip("mounting needs root and FUSE")
    mounts = [tmp_path / "first", tmp_path / "second"]
    (tmp_path / "shared").mkdir()
    uncached = "attr_timeout=0,entry_timeout=0"
    for mount in mounts:
        mount.mkdir()
        subprocess.run(["bindfs", "-o", uncached, tmp_path / "shared", mount], check=True)
    yield mounts
    for mount in mounts:
        subprocess.run(["umount", "--lazy", mount], check=True)


def on_another_machine(*command):
    """With a name and a kernel id of its own."""
    script = (
        "hostname other-node && mount --bind /proc/sys/kernel/random/uuid"
        ' /proc/sys/kernel/random/boot_id && exec "$@"'
    )
    unshared = ["unshare", "--uts", "--mount", "sh", "-c", script, "sh", *command]
    return subprocess.run(unshared, capture_output=True, text=True, check=False)


def test_a_folder_on_a_network_serves_one_machine_at_a_time(natgrad_binary, two_mounts, tmp_path):
    here, there = (mount / "data" for mount in two_mounts)
    server = ServerProcess(natgrad_binary, tmp_path / "log", here)
    server.start()
    try:
        with ng.connect(server.address) as client:
            session = client.create_session("s", {"x": ng.Real(0, 1)})
            session.tell(session.ask()[0], 0.25)
        assert not (here / "natgrad.db-shm").exists()
        for command in (["list"], ["backup", tmp_path / "backup"]):
            refused = on_another_machine(natgrad_binary, *command, "--data", there)
            assert refused.returncode != 0
            assert os.uname().nodename in refused.stderr and "--server" in refused.stderr
        server.restart()
    finally:
        server.kill()

    assert (
        "if it has ended, delete"
        in on_another_machine(natgrad_binary, "list", "--data", there).stderr
    )
    (there / "machine").unlink()
    assert "0.25" in on_another_machine(natgrad_binary, "export", "s", "--data", there).stdout
    assert subprocess.run([natgrad_binary, "list", "--data", here], check=False).returncode == 0
