"""A private Slurm cluster of one node, which needs no root and listens only on the loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_SECONDS = 60
CPUS = 8
# Slurm binds either to every address, or to that of the host's name, which in a container is no
# loopback address. So its daemons are told another name.
AS_LOCALHOST = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": "localhost"}

# The node declares more processors than it may have. Slurm's delays are cut to their least. A job
# of the partition "urgent" preempts those of the other partitions in the way that they name.
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/completions
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=requeue
KillWait=2
MessageTimeout=3
MinJobAge=3600
ReturnToService=2
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs={cpus} RealMemory=1000
PartitionName=requeue Nodes=node Default=YES PreemptMode=requeue
PartitionName=cancel Nodes=node PreemptMode=cancel
PartitionName=grace Nodes=node PreemptMode=cancel GraceTime=600
PartitionName=urgent Nodes=node PriorityTier=2 PreemptMode=off
"""


class CannotStartError(Exception):
    """This machine does not let Slurm run."""


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in sockets]
    for listener in sockets:
        listener.close()
    return ports


class SlurmCluster:
    def __init__(self) -> None:
        # A socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="slurm-", dir="/tmp"))
        self.configuration = self.folder / "slurm.conf"
        self.daemons: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "SlurmCluster":
        try:
            self.start()
        except BaseException:
            self.end_daemons()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.cancel_all()
        finally:
            self.end_daemons()

    def start(self) -> None:
        name = subprocess.check_output(["hostname"], env=os.environ | AS_LOCALHOST, text=True)
        assert name == "localhost\n", "nss_wrapper is missing: scripts/test installs it"
        self.folder.chmod(0o755)
        self.configuration.write_text(
            CONFIGURATION.format(
                ports=free_ports(2),
                user=getpass.getuser(),
                folder=self.folder,
                cpus=CPUS,
            )
        )
        key = self.folder / "munge.key"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        files = [f"--{name}-file={self.folder}/munge.{name}" for name in ("key", "pid", "seed")]
        self.start_daemon("munged", "-F", f"--socket={self.folder}/munge.socket", *files)
        self.wait_until((self.folder / "munge.socket").exists)
        self.start_controller()
        (self.folder / "spool").mkdir()
        self.start_daemon("slurmd", "-D", "-N", "node")
        self.wait_until(lambda: self.run("sinfo", "-h", "-o", "%t", check=False).strip() == "idle")

    def start_daemon(self, name: str, *arguments: str) -> None:
        program = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
        assert program, f"{name} is missing: scripts/test installs it"
        with (self.folder / f"{name}.log").open("ab") as log:
            self.daemons[name] = subprocess.Popen(
                [program, *arguments], env=self.environment() | AS_LOCALHOST, stdout=log, stderr=log
            )

    def start_controller(self) -> None:
        self.start_daemon("slurmctld", "-D")
        self.wait_until(lambda: "UP" in self.run("scontrol", "ping", check=False))

    def stop_daemon(self, name: str) -> None:
        daemon = self.daemons.pop(name)
        daemon.terminate()
        try:
            daemon.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            daemon.kill()
            daemon.wait()

    def end_daemons(self) -> None:
        for name in reversed(list(self.daemons)):
            self.stop_daemon(name)
        shutil.rmtree(self.folder, ignore_errors=True)

    def environment(self) -> dict[str, str]:
        """The caller's, without the settings of any other cluster."""
        prefixes = ("SLURM_", "SBATCH_", "SQUEUE_", "SCANCEL_", "SINFO_")
        kept = {name: text for name, text in os.environ.items() if not name.startswith(prefixes)}
        return kept | {"SLURM_CONF": str(self.configuration)}

    def run(self, *command: str, check: bool = True) -> str:
        environment = self.environment() | {"PATH": os.defpath}
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert process.returncode == 0 or not check, process.stderr
        return process.stdout

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            for name, daemon in self.daemons.items():
                if daemon.poll() is None:
                    continue
                log = (self.folder / f"{name}.log").read_text()
                lacks_rights = "not permitted" in log or "Permission denied" in log
                raise (CannotStartError if lacks_rights else RuntimeError)(f"{name} ended: {log}")
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.05)

    def jobs(self, states: str = "") -> dict[str, str]:
        """The names of the jobs by their ids. By default, of those that have not ended."""
        choice = [f"--states={states}"] if states else []
        lines = self.run("squeue", "--noheader", "--format=%i %j", *choice).splitlines()
        return dict(line.split(" ", 1) for line in lines)

    def cancel_all(self) -> None:
        self.run("scancel", "--me")
        self.wait_until(lambda: not self.jobs())
