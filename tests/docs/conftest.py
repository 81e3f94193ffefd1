import os
import re
import signal
import subprocess
import sys

import pytest
from support.manual import samples


class Reader:
    """Follows a page in a folder of its own, with the built binary on the PATH."""

    def __init__(self, binary, folder):
        self.folder = folder
        self.environment = os.environ | {
            "PATH": f"{binary.parent}:{os.environ['PATH']}",
            "TMPDIR": str(folder),
        }
        # No sample may reach a server of the user's.
        self.use_server("127.0.0.1:0")
        self.unread = []
        self.started = []

    def open(self, page):
        # A sample of plain text shows output, and is nothing to run.
        self.unread = [sample for sample in samples(page) if sample.language != "text"]

    def use_server(self, address):
        self.environment["NATGRAD_SERVER"] = address

    def take(self, words):
        """The first unread sample that has these words, with the test's addresses."""
        sample = next(sample for sample in self.unread if words in sample.text)
        self.unread.remove(sample)
        text = re.sub(r"(127\.0\.0\.1|HOST):7070", self.environment["NATGRAD_SERVER"], sample.text)
        return text.replace("127.0.0.1:7071", "127.0.0.1:0")

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def program(self, name, script):
        self.write(name, f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def start(self, *command):
        options = {"cwd": self.folder, "env": self.environment, "start_new_session": True}
        self.started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options))
        return self.started[-1]

    def run(self, *command):
        process = self.start(*command)
        output = process.communicate()[0]
        assert process.returncode == 0, output
        return output

    def sh(self, script):
        return self.run("bash", "-euo", "pipefail", "-c", script)

    def python(self, *parts):
        return self.run(sys.executable, "-c", "\n".join(parts))

    def serve(self, command):
        """Runs it as in a second terminal, on free ports. Returns the dashboard's address."""
        output = self.start(
            "sh", "-c", f"{command.strip()} --listen 127.0.0.1:0 --http 127.0.0.1:0"
        )
        ready = next(line for line in output.stdout if line.startswith("natgrad is serving"))
        self.use_server(ready.split()[-1])
        return output.stdout.readline().split()[-1]


@pytest.fixture
def reader(natgrad_binary, tmp_path):
    reader = Reader(natgrad_binary, tmp_path)
    yield reader
    for process in reader.started:
        with process:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
