import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PATIENCE_SECONDS = 60

JOB = """\
name = "job"
[space]
{space}
[budget]
max_evaluations = {evaluations}
[search]
seed = 1
{search}
[simulator]
command = {command}
{more}
"""


class Cli:
    """Runs the real binary in a folder of its own, which scripts know as $NOTES."""

    SQUARE = """awk "BEGIN { printf \\"%.17g\\", ($1 - 1) ^ 2 }" """
    # Every trial waits until the test lets it go.
    GATED = """echo $$ > "$NOTES/pids"; until [ -e "$NOTES/go" ]; do sleep 0.01; done; echo "$2" """

    def __init__(self, binary, folder):
        self.binary = binary
        self.folder = folder
        self.scratch = folder / "scratch"
        self.scratch.mkdir()
        self.started = []

    def job(self, script=SQUARE, evaluations=5, space=None, search="", more="", command=None):
        """Writes job.toml. The script gets x as $1 and the trial's id as $2."""
        command = command or ["sh", "-c", script, "sh", "{{x}}", "{{trial.id}}"]
        text = JOB.format(
            space=space or 'x = { type = "real", lower = -5, upper = 5 }',
            evaluations=evaluations,
            search=search,
            command=json.dumps(command),
            more=more,
        )
        (self.folder / "job.toml").write_text(text)

    def python(self, source):
        """Writes a simulator, and returns its command."""
        (self.folder / "simulator.py").write_text(source)
        return [sys.executable, "-S", "{{job.dir}}/simulator.py"]

    def start(self, *arguments, **options):
        environment = os.environ | {"TMPDIR": str(self.scratch), "NOTES": str(self.folder)}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [self.binary, *map(str, arguments)]
        self.started.append(subprocess.Popen(command, cwd=self.folder, env=environment, **options))
        return self.started[-1]

    def finish(self, process, code=0):
        stdout, stderr = process.communicate(timeout=2 * PATIENCE_SECONDS)
        assert process.returncode == code, stderr
        return subprocess.CompletedProcess(process.args, code, stdout, stderr)

    def __call__(self, *arguments, code=0):
        return self.finish(self.start(*arguments), code)

    def json(self, *arguments, code=0):
        return json.loads(self(*arguments, "--json", code=code).stdout)

    def trials(self, *where, session="job"):
        output = self("export", session, "--json", *(where or ("--data", "natgrad-data"))).stdout
        return [json.loads(line) for line in output.splitlines()]

    def names(self, folder):
        return sorted(path.name for path in folder.iterdir())

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.01)

    def note(self, name):
        """The words of a line that a script writes to $NOTES/name, once it has."""
        path = self.folder / name
        self.wait_until(lambda: path.exists() and path.read_text().endswith("\n"))
        return path.read_text().split()

    def wait_for_end_of(self, pids):
        def ended(pid):
            try:
                return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in "ZX"
            except OSError:
                return True

        self.wait_until(lambda: all(map(ended, pids)))


@pytest.fixture
def cli(natgrad_binary, tmp_path):
    runner = Cli(natgrad_binary, tmp_path)
    yield runner
    for process in runner.started:
        with process:
            process.kill()


@pytest.fixture
def example(start_server, tmp_path):
    """Runs a script of examples/ against a real server, in the test's folder."""
    server = start_server(in_memory=True)

    def run(script, *arguments, code=0):
        process = subprocess.run(
            [sys.executable, EXAMPLES / script, *map(str, arguments)],
            env=os.environ | {"NATGRAD_SERVER": server.address},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert process.returncode == code, process.stderr
        return process

    return run
