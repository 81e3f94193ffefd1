"""The client as on Windows, imitated by taking away what only Unix has."""

import subprocess
import sys

PROGRAM = """
import asyncio, multiprocessing.connection, os, signal, subprocess, sys, unittest
import concurrent.futures.process, google.protobuf.message, grpc.aio, numpy, tqdm.auto

sys.platform = "win32"
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
del os.fork, os.register_at_fork, os.geteuid, os.getuid, os.killpg, os.sched_getaffinity
del signal.SIGHUP, signal.SIGKILL, signal.pthread_sigmask

import natgrad as ng

space = {"n": ng.Integer(3, 9)}
assert ng.minimize(lambda t: t["n"], space, server=sys.argv[1], workers=2).x == {"n": 3}
for start in (ng.start_server, lambda: ng.minimize(lambda t: t["n"], space)):
    with unittest.TestCase().assertRaisesRegex(ng.FailedPreconditionError, "only on Linux.*WSL"):
        start()
"""


def test_the_client_connects_and_explains_that_it_cannot_start_a_server(
    start_server, tmp_path, monkeypatch
):
    monkeypatch.delenv("NATGRAD_SERVER", raising=False)
    command = [sys.executable, "-c", PROGRAM, start_server(in_memory=True).address]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
