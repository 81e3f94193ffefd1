import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.workers import eventually

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"
TOKEN = "the-token-of-this-deployment"
JOB = """\
name = "job"
[space]
x = { type = "real", lower = -5, upper = 5 }
[budget]
max_evaluations = 5
[simulator]
command = ["sh", "-c", 'test -d "$HOME" && echo {{x}}']
"""


class Site:
    """Runs the command lines of deploy/ as they are, but on loopback and in a folder of its own."""

    def __init__(self, binary, folder):
        self.binary = binary
        self.folder = folder
        self.deploy = shutil.copytree(
            DEPLOY, folder / "deploy", ignore=shutil.ignore_patterns(".env", "secrets")
        )
        self.token = TOKEN
        self.job = JOB
        self.started = []
        self.launcher = []  # Goes before natgrad on its command lines.

    def put(self, path, text):
        """Writes what would be at that absolute path."""
        local = self.folder / path.lstrip("/")
        local.parent.mkdir(parents=True, exist_ok=True)
        local.write_text(text)
        local.chmod(0o600)
        return local

    def localize(self, word):
        word = re.sub(r"0\.0\.0\.0:\d+", "127.0.0.1:0", word)
        return re.sub(r"(^|=)/", rf"\1{self.folder}/", word)

    def spawn(self, command, **environment):
        """With no environment but that one, as a service manager would."""
        log = self.folder / f"{len(self.started)}.log"
        path = f"{self.binary.parent}:{os.environ['PATH']}"
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env={"PATH": path} | environment,
                stdout=output,
                stderr=output,
            )
        process.log = log
        self.started.append(process)
        return process

    def natgrad(self, arguments, **environment):
        command = [*self.launcher, self.binary, *map(self.localize, arguments)]
        return self.spawn(command, **environment)

    def serve(self, arguments, **environment):
        server = self.natgrad(arguments, **environment)

        def address():
            assert server.poll() is None, server.log.read_text()
            return re.search(r"natgrad is serving on (\S+)\n", server.log.read_text())

        server.address = eventually(address)[1]
        server.http = re.search(r"HTTP is on http://([\d.:]+)", server.log.read_text())[1]
        return server


@pytest.fixture
def site(natgrad_binary, tmp_path):
    site = Site(natgrad_binary, tmp_path)
    yield site
    for process in site.started:
        process.kill()
        process.wait()
        print(process.log.read_text())  # pytest shows it when the test has failed.
