import contextlib
import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from support.slurm import CannotStartError, SlurmCluster

SMALL_SCHEDULER = str(Path(__file__).with_name("small_scheduler.sh"))

# A job's script sleeps for half a second at its end, in case a signal is on its way. Only one test
# needs that time, so here it lasts for as long as the file `linger` exists.
SLEEP = f"""#!/bin/sh
[ "$1" = 0.5 ] || exec {shutil.which("sleep")} "$@"
while [ -e "$NOTES/linger" ]; do touch "$NOTES/lingering"; sleep 0.05; done
"""


class Site:
    """A scheduler, and a job file that uses it. A simulator's value is its x."""

    # It notes its start, and waits for the file go or go-ID. Told to end, it prints a wrong number
    # and exits with 0, as a solver does that saves its last iterate.
    GATED = """trap 'echo -99; exit 0' TERM; echo "$2" >> "$NOTES/starts"
        until [ -e "$NOTES/go" ] || [ -e "$NOTES/go-$2" ]; do sleep 0.05; done; echo "$1" """
    PLAIN = """echo "$2" >> "$NOTES/starts"; echo "$1" """
    # The last trial lies far behind the others. It waits for go, and half-way for go-last.
    GOOD_TRIALS = 7
    CONVERGING = f"""trap 'echo -99; exit 0' TERM
        await() {{ until [ -e "$NOTES/$1" ]; do sleep 0.05; done; }}
        [ "$2" -le {GOOD_TRIALS} ] || {{ set -- 1000; await go; }}
        for step in $(seq 40); do
            echo "step $step: $1"
            [ "$1 $step" != "1000 20" ] || await go-last
        done"""
    PROGRESS = r"progress = { pattern = 'step (\d+): (\S+)' }"

    def __init__(self, cli, table):
        self.cli = cli
        self.table = table
        self.install("sleep", SLEEP)

    def install(self, name, script):
        """Puts a program at the front of the PATH, for the controller and its jobs."""
        program = self.cli.folder / "bin" / name
        program.write_text(script)
        program.chmod(0o755)

    def job(self, script=PLAIN, evaluations=2, simulator="", scheduler="", **options):
        keys = {"poll_interval": '"0.05s"', "latency": '"2s"'} | self.table
        lines = [f"{key} = {text}" for key, text in keys.items() if f"{key} =" not in scheduler]
        more = "\n".join([simulator, "[scheduler]", *lines, scheduler])
        self.cli.job(script, evaluations, more=more, **options)

    def edit(self, old, new, name="job.toml"):
        path = self.cli.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def lines(self, name):
        path = self.cli.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def starts(self):
        """The id of the trial, for each time that a simulator began."""
        return sorted(map(int, self.lines("starts")))

    def await_starts(self, count):
        self.cli.wait_until(lambda: len(self.starts()) >= count)

    def start(self, starts=0, *arguments):
        process = self.cli.start("run", "job.toml", *arguments)
        self.await_starts(starts)
        return process

    def kill(self, process):
        process.kill()
        process.wait()

    def leave_jobs(self, starts, finished=False):
        self.kill(self.start(starts))
        if finished:
            self.release()
            self.await_idle()

    def release(self, *trials):
        for name in [f"go-{trial}" for trial in trials] or ["go"]:
            (self.cli.folder / name).touch()

    def folders(self):
        return sorted(self.cli.folder.glob("natgrad-jobs/*/natgrad-*"))

    def await_idle(self):
        self.cli.wait_until(lambda: not self.live())

    def await_text(self, process, text):
        """Reads the process's messages up to one that has the text."""
        assert any(text in line for line in iter(process.stderr.readline, "")), text

    def check_results(self, count, *where):
        trials = self.cli.trials(*where)
        assert [trial["state"] for trial in trials] == ["completed"] * count
        assert all(trial["value"] == trial["params"]["x"] for trial in trials)
        self.check_nothing_left()
        return trials

    def check_last_trial_stopped(self):
        last = self.cli.trials()[-1]
        assert (last["state"], last["stopped_early"]) == ("completed", True)
        assert last.get("value") is None
        self.check_nothing_left()

    def check_nothing_left(self):
        assert not self.live()
        assert not (self.cli.folder / "natgrad-jobs").exists()


class SlurmSite(Site):
    def __init__(self, cli, cluster):
        super().__init__(cli, {"type": '"slurm"', "poll_interval": '"0.1s"'})
        self.cluster = cluster
        self.earlier = set(cluster.jobs("all"))

    def live(self):
        return self.cluster.jobs()

    def submitted(self):
        """The id of the trial, for each job that Slurm has on record."""
        names = [name for job, name in self.cluster.jobs("all").items() if job not in self.earlier]
        return sorted(int(name.split("-")[-2]) for name in names if name.startswith("natgrad-"))

    def job_of(self, trial):
        (job,) = [
            job for job, name in self.live().items() if name.split("-")[-2:-1] == [str(trial)]
        ]
        return job

    def wrap(self, command, script):
        """Gives the controller a script for one of Slurm's commands, which it knows as $real."""
        real = shutil.which(command, path=os.defpath)
        start = f'real={real}; [ -z "$SLURM_JOB_ID" ] || exec "$real" "$@"; cd "$NOTES"'
        self.install(command, f"#!/bin/sh\n{start}\n{script}\n")


class SmallSite(Site):
    def __init__(self, cli):
        commands = {
            "submit": [SMALL_SCHEDULER, "submit", "{{scheduler.script}}", "{{scheduler.name}}"],
            "poll": [SMALL_SCHEDULER, "poll"],
            "cancel": [SMALL_SCHEDULER, "cancel", "{{scheduler.id}}"],
        }
        super().__init__(cli, {key: json.dumps(words) for key, words in commands.items()})
        self.queue = cli.folder / "queue"
        self.queue.mkdir()

    def live(self):
        return sorted(path.name for path in self.queue.glob("job-*"))

    def submitted(self):
        scripts = self.lines("queue/submitted")
        return sorted(int(re.search(r"-(\d+)-\w+/job.sh$", script)[1]) for script in scripts)

    def calls(self, command):
        return [line for line in self.lines("queue/calls") if line.split()[0] == command]

    def hook(self, name, text=""):
        (self.queue / "draft").write_text(text)
        (self.queue / "draft").rename(self.queue / name)

    def unhook(self, name):
        (self.queue / name).unlink()

    def signal_jobs(self, number):
        for path in self.queue.glob("group-*"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError, ValueError):
                os.killpg(int(path.read_text()), number)


@pytest.fixture(scope="session")
def slurm_cluster():
    with contextlib.ExitStack() as stack:
        try:
            cluster = stack.enter_context(SlurmCluster())
        except CannotStartError as error:
            pytest.skip(f"Slurm cannot start here: {error}")
        yield cluster


@pytest.fixture
def own_programs(cli, monkeypatch):
    (cli.folder / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{cli.folder}/bin:{os.environ['PATH']}")


@pytest.fixture
def slurm(cli, slurm_cluster, own_programs, monkeypatch):
    environment = slurm_cluster.environment()
    for name in set(os.environ) - set(environment):
        monkeypatch.delenv(name)
    monkeypatch.setenv("SLURM_CONF", environment["SLURM_CONF"])
    yield SlurmSite(cli, slurm_cluster)
    for process in cli.started:
        process.kill()
    slurm_cluster.cancel_all()


@pytest.fixture
def small(cli, own_programs):
    site = SmallSite(cli)
    yield site
    for process in cli.started:
        process.kill()
    for name in site.live():
        (site.queue / name).unlink(missing_ok=True)
    site.signal_jobs(signal.SIGKILL)
