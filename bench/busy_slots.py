"""The share of the time in which a worker's slots simulate, with a server that stores on disk."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"

JOB = """\
name = "busy"
space.x = {{ type = "vector", size = 10, lower = -5, upper = 5 }}
budget.max_evaluations = {evaluations}
search = {{ algorithm = "{algorithm}", seed = {seed} }}
simulator.command = {command}
"""


def run(options: argparse.Namespace, algorithm: str) -> list[tuple[float, float]]:
    """The start and the length of every sleep."""
    programs = options.build.resolve() / "bin"
    # Not under TMPDIR, which may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=programs.parent) as folder:
        log = Path(folder, "sleeps")
        command = [str(programs / "natgrad_sleeper"), str(log), "{{trial.seed}}", "{{x}}"]
        job = JOB.format(algorithm=algorithm, command=json.dumps(command), **vars(options))
        Path(folder, "job.toml").write_text(job)
        natgrad = [str(programs / "natgrad"), "run", "job.toml", "--workers", str(options.slots)]
        subprocess.run(natgrad, cwd=folder, check=True, capture_output=True)
        lines = map(str.split, log.read_text().splitlines())
        return [(float(start), float(seconds)) for start, seconds in lines]


def busy_share(sleeps: list[tuple[float, float]], slots: int, until: float) -> float:
    begin = min(start for start, _ in sleeps)
    return sum(min(seconds, until - start) for start, seconds in sleeps) / slots / (until - begin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithms", nargs="+", default=["auto", "cma-es"])
    parser.add_argument("--slots", type=int, default=32)
    parser.add_argument("--evaluations", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--build", type=Path, default=BUILD)
    options = parser.parse_args()
    print("| Algorithm | Trials | Busy, whole run | Busy, until the last trial starts |")
    for algorithm in options.algorithms:
        sleeps = run(options, algorithm)
        whole = busy_share(sleeps, options.slots, max(map(sum, sleeps)))
        supplied = busy_share(sleeps, options.slots, max(start for start, _ in sleeps))
        print(f"| `{algorithm}` | {len(sleeps):,} | {whole:.1%} | {supplied:.1%} |", flush=True)


if __name__ == "__main__":
    main()
