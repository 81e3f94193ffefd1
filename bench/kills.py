"""Results lost or doubled while replicas and their database are killed under load."""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from support.kills import kill_under_load  # noqa: E402
from support.postgres import PostgresCluster  # noqa: E402
from support.server_process import ServerProcess  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        logs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = stack.enter_context(PostgresCluster())
        replicas = [ServerProcess(options.build / "bin/natgrad", logs / name) for name in "ab"]
        for replica in replicas:
            replica.postgres = database.url()
            replica.start()
            stack.callback(replica.kill)
        outcome = kill_under_load(database, replicas, options.kills, options.seed)

    findings = outcome.findings.values()
    faults = {
        "Lost": sum(len(found.lost) for found in findings),
        "Doubled": sum(len(found.doubled) for found in findings),
        "Stored but never acknowledged": sum(len(found.untold) for found in findings),
        "Miscounted": outcome.miscounted,
        "Trials that reached no worker": outcome.orphans,
    }
    kills = {f"Kills of {kind}": count for kind, count in outcome.kills.items()}
    for name, count in (kills | {"Results acknowledged": outcome.results} | faults).items():
        print(f"| {name} | {count:,} |")
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
