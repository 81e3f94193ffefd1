"""A stored sample: the same sessions as a data folder, a backup and a PostgreSQL dump."""

import sqlite3
from contextlib import closing
from pathlib import Path

from google.protobuf.json_format import MessageToDict

STORES = Path(__file__).with_name("stores")
FOLDER = "data"
BACKUP = "sessions.backup"
DUMP = "postgres.sql"
EXPECTED = "expected.json"


def plain(message):
    return MessageToDict(message, preserving_proto_field_name=True)


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "natgrad.db")) as database, database:
        return database.execute(statement).fetchall()


def read_facts(raw, session_id):
    """All that a store holds of a session but its optimizer. It does not load the session."""
    trials = raw.ListTrials(session_id=session_id, page_size=1000).trials
    for trial in trials:
        trial.ClearField("lease_expire_time")  # A restore renews it.
    session = raw.GetSession(session_id=session_id)
    session.ClearField("lease_expire_time")
    overview = plain(raw.GetOverview(session_id=session_id))
    return {
        "session": plain(session),
        "trials": [plain(trial) for trial in trials],
        "curves": [plain(curve) for curve in raw.GetCurves(session_id=session_id).curves],
        "improvements": overview["improvements"],
        "moments": overview["moments"],
    }


def read_search(raw, session_id):
    """What the optimizer knows. An update makes the server ask it for the best trial."""
    session = raw.UpdateSession(session={"id": session_id}, update_mask={"paths": ["paused"]})
    return {
        "best_trial_id": session.progress.best_trial_id,
        "distribution": plain(raw.GetDistribution(session_id=session_id)),
    }
