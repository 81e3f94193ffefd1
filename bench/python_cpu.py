"""The Python client's CPU time a trial, over that of the client of an earlier commit."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import natgrad as ng
from python_cpu_worker import SERIAL_WAYS, WAYS
from service_rig import ROOT, open_rig, parser

RELEASED_COMMIT = "a2fb831"
PRESENT_PACKAGE = Path(ng.__file__).parent


class Worker:
    """A process that has imported one version of the client."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def microseconds(self, way: str, trials: int) -> float:
        assert self._process.stdin and self._process.stdout
        print(way, trials, file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


@contextlib.contextmanager
def start_worker(package: Path, address: str, binary: Path) -> Iterator[Worker]:
    program = f"import python_cpu_worker; python_cpu_worker.serve({address!r})"
    command = [sys.executable, "-c", program]
    path = f"{package.parent}{os.pathsep}{ROOT / 'bench'}"
    variables = os.environ | {"PYTHONPATH": path, "NATGRAD_BINARY": str(binary)}
    variables.pop("NATGRAD_SERVER", None)  # So that `minimize` starts its own server.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=variables
    ) as process:
        yield Worker(process)


def extract_package(commit: str, folder: Path) -> Path:
    """The generated messages are in no commit, so the old package gets the present ones."""
    package = Path(tempfile.mkdtemp(dir=folder), "natgrad")
    shutil.copytree(PRESENT_PACKAGE / "v1", package / "v1")
    tree = f"{commit}:client/python/src/natgrad"
    archive = subprocess.check_output(["git", "archive", tree], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=package, check=True)
    return package


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--against", default=RELEASED_COMMIT, metavar="COMMIT")
    arguments.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    arguments.add_argument("--trials", type=int, default=500)
    arguments.add_argument("--rounds", type=int, default=15)
    options = arguments.parse_args()
    with open_rig(options) as rig, contextlib.ExitStack() as cleanup:
        server = rig.serve("memory")
        workers = [
            cleanup.enter_context(start_worker(package, server.address, server.binary))
            for package in (extract_package(options.against, rig.folder), PRESENT_PACKAGE)
        ]
        print(f"| Way | {options.against}, us | Now, us | Ratio |\n| --- | --- | --- | --- |")
        ratios = {}
        for way in options.ways:
            for worker in workers:
                worker.microseconds(way, 50)  # Imports and connections are not timed.
            rounds = [
                [worker.microseconds(way, options.trials) for worker in workers]
                for _ in range(options.rounds)
            ]
            earlier, present = map(median, zip(*rounds, strict=True))
            ratios[way] = median(new / old for old, new in rounds)
            print(f"| {way} | {earlier:.0f} | {present:.0f} | {ratios[way]:.2f} |", flush=True)
        for way in SERIAL_WAYS:
            if way in ratios:
                rig.at_most(way, ratios[way], 0.5, "x")


if __name__ == "__main__":
    main()
