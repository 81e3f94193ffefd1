"""Makes a stored sample with the built binary. docs/reference/compatibility.md says when.

PYTHONPATH=tests build/venv/bin/python -m release.make_store build/bin/natgrad NAME
"""

import argparse
import json
import shutil
import signal
import tarfile
import tempfile
from pathlib import Path

import natgrad as ng
from release.sample_sessions import SESSIONS
from release.simulation import advance, curve_to, simulate
from release.stored_sample import (
    BACKUP,
    DUMP,
    EXPECTED,
    FOLDER,
    STORES,
    plain,
    read_facts,
    read_search,
    sql,
)
from support.postgres import PostgresCluster, program
from support.programs import run
from support.raw_client import RawClient
from support.server_process import ServerProcess

RESULTS_LEFT = 40
SNAPSHOTS = "SELECT id, body FROM sessions JOIN snapshots ON session = key"


def begin(server):
    """Works each session up to its snapshot, with a trial abandoned on the way."""
    raw = RawClient(server.address)
    with ng.connect(server.address) as client:
        for seed, (name, (results, settings)) in enumerate(SESSIONS.items()):
            limits = {"max_evaluations": results + RESULTS_LEFT, "lease_duration": 86_400}
            session = client.create_session(name, seed=seed, **limits, **settings)
            if name.endswith("import"):
                session.import_trials([({"x": [i, 0, 1], "r": 1}, 9 + i) for i in range(3)])
            if name.endswith("steering"):
                session.enqueue([{"x": [i, 0, 1], "r": 1} for i in range(3)])
                advance(raw, name, results // 2)
                session.retract(session.best(), "the mesh was wrong")
            advance(raw, name, results)


def abandon_a_trial(raw, name):
    state = None
    while state != "TRIAL_STATE_ABANDONED":
        (trial,) = raw.Ask(session_id=name).trials
        result = {"trial_id": trial.id, "interruption": "no licence"}
        state = plain(raw.Tell(session_id=name, results=[result]).acknowledgements[0])["state"]


def leave_midway(raw, name):
    """A result with a request id, one running trial and one queued."""
    (trial,) = raw.Ask(session_id=name).trials
    request = {"session_id": name, "results": [simulate(name, trial)], "count": 2}
    request |= {"worker": "second", "request_id": "last call"}
    answer = raw.TellAndAsk(**request)
    for extra in answer.trials[1:]:
        raw.Tell(session_id=name, results=[{"trial_id": extra.id, "interruption": "power cut"}])
    if name.endswith("with curves"):
        running = answer.trials[0].id
        raw.ReportMeasurements(session_id=name, trial_id=running, measurements=curve_to(1, 1))
    return {"request": request, "answer": plain(answer)}


def fill(server):
    """Leaves the folder as a crash does, and returns what is expected of each session."""
    server.start()
    raw = RawClient(server.address)
    begin(server)
    abandon_a_trial(raw, "auto after an import")
    server.restart(signal.SIGTERM)  # Takes the snapshots.
    snapshots = sql(server.data, SNAPSHOTS)
    expected = {name: {"search": read_search(raw, name)} for name in SESSIONS}
    for name in SESSIONS:
        expected[name]["last_call"] = leave_midway(raw, name)
    raw.UpdateSession(session={"id": "auto after an import", "paused": True})
    for name in SESSIONS:
        expected[name]["facts"] = read_facts(raw, name)
    if sql(server.data, SNAPSHOTS) != snapshots:
        raise SystemExit("A slow call made the server take a later snapshot. Run this again.")
    server.kill()
    return expected


def dump(binary, backup):
    with PostgresCluster(syncs=False) as cluster:
        url = cluster.new_database()
        run(binary, "restore", backup, "--postgres", url)
        text = run(program("pg_dump"), "--no-owner", "--no-privileges", url)
    # Older releases of psql do not know these commands.
    lines = text.splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith(("\\restrict", "\\unrestrict")))


def anonymous(member):
    member.uname = member.gname = ""
    return member


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("name", help="the release, such as 0.2.0")
    given = parser.parse_args()
    target = STORES / f"{given.name}.tar.xz"
    if target.exists():
        parser.error(f"{target} exists; delete it first, unless it is of a release")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        server = ServerProcess(given.binary.resolve(), scratch / "log", scratch / "live")
        try:
            expected = fill(server)
        finally:
            server.kill()
        # Copied before anything opens it, which would fold its log into the database.
        shutil.copytree(server.data, scratch / FOLDER)
        run(server.binary, "backup", scratch / BACKUP, "--data", server.data)
        (scratch / DUMP).write_text(dump(server.binary, scratch / BACKUP))
        (scratch / EXPECTED).write_text(json.dumps(expected))
        with tarfile.open(target, "x:xz", preset=9) as archive:
            for part in (FOLDER, BACKUP, DUMP, EXPECTED):
                archive.add(scratch / part, part, filter=anonymous)
    print(f"Wrote {target}: {len(expected)} sessions in {target.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
