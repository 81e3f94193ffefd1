"""What earlier releases stored opens, whole, and goes on."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from natgrad.v1 import trial_pb2
from release.simulation import advance, simulate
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
from release.surface import algorithm_names
from support.postgres import program
from support.programs import run
from support.raw_client import RawClient

RELEASES = sorted(
    (path.name.removesuffix(".tar.xz") for path in STORES.glob("*.tar.xz")),
    key=lambda name: [int(number) for number in name.split(".")],
)
REBUILT = "rebuilding an optimizer"
AUTO_CHOICES = {"front-portfolio", "annealing", "boolean-portfolio", "real-portfolio", "sep-cma-es"}


@dataclass
class Sample:
    path: Path
    expected: dict


@pytest.fixture
def unpack(tmp_path):
    def of(release):
        run("tar", "-xf", STORES / f"{release}.tar.xz", "-C", tmp_path)
        return Sample(tmp_path, json.loads((tmp_path / EXPECTED).read_text()))

    return of


@pytest.fixture
def serve(request, natgrad_binary, start_server):
    def start(sample, source="folder"):
        url = request.getfixturevalue("postgres").new_database() if "postgres" in source else None
        if source == "postgres dump":
            run(program("psql"), "-Xq", "-v", "ON_ERROR_STOP=1", "-f", sample.path / DUMP, url)
        server = start_server(postgres=url)
        server.stop()
        if source == "folder":
            server.data = sample.path / FOLDER
        elif source.startswith("backup"):
            store = ["--postgres", url] if url else ["--data", server.data]
            run(natgrad_binary, "restore", sample.path / BACKUP, *store)
        server.start()
        return server

    return start


def differences(actual, expected, tolerance=0, path=""):
    """Where `actual` lacks what is expected. A later release may add fields."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, part in expected.items():
            yield from differences(actual.get(key), part, tolerance, f"{path}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        for index, part in enumerate(expected):
            yield from differences(actual[index], part, tolerance, f"{path}[{index}]")
    elif isinstance(expected, float) and tolerance:
        if actual != pytest.approx(expected, rel=tolerance, abs=tolerance):
            yield f"{path} is {actual}, not {expected}"
    elif actual != expected:
        yield f"{path} is {actual!s:.200}, not {expected!s:.200}"


def finish(raw, name, stored):
    """Tells what was running, and spends the rest of the budget."""
    raw.UpdateSession(session={"id": name}, update_mask={"paths": ["paused"]})
    running = raw.ListTrials(session_id=name, filter="state = running").trials
    raw.Tell(session_id=name, results=[simulate(name, trial) for trial in running])
    budget = int(stored["session"]["budget"]["max_evaluations"])
    progress = advance(raw, name, budget)
    assert (progress.evaluations, progress.running, progress.queued) == (budget, 0, 0), name

    after = read_facts(raw, name)["trials"]
    ended = [
        trial if "end_time" in trial else {"params": trial["params"]} for trial in stored["trials"]
    ]
    assert not list(differences(after[: len(ended)], ended, path=name))
    spec = stored["session"]["spec"]
    if not spec.get("noisy"):
        sign = -1 if spec["objectives"][0]["direction"] == "DIRECTION_MAXIMIZE" else 1
        best = min(sign * trial["value"] for trial in after if trial.get("feasible"))
        assert sign * progress.best_value == best, name


@pytest.mark.parametrize(
    "source", ["folder", "backup into sqlite", "backup into postgres", "postgres dump"]
)
@pytest.mark.parametrize("release", RELEASES)
def test_sessions_open_whole_and_go_on(unpack, serve, release, source):
    sample = unpack(release)
    server = serve(sample, source)
    raw = RawClient(server.address)
    assert [session.id for session in raw.ListSessions().sessions] == sorted(sample.expected)
    for name, expected in sample.expected.items():
        assert not list(differences(read_facts(raw, name), expected["facts"], path=name))
        call = expected["last_call"]
        again = plain(raw.TellAndAsk(**call["request"]))
        assert not list(differences(again, call["answer"], path=name))
        finish(raw, name, expected["facts"])
    if release == RELEASES[-1]:
        assert REBUILT not in server.log.read_text()


def searches_unlike_their_snapshots(sample, serve):
    """With every event emptied, an optimizer can know only what its snapshot holds."""
    sql(sample.path / FOLDER, "UPDATE events SET body = x''")
    raw = RawClient(serve(sample).address)
    found = {
        name: next(differences(read_search(raw, name), expected["search"], tolerance=1e-6), None)
        for name, expected in sample.expected.items()
    }
    return {name: difference for name, difference in found.items() if difference}


def test_the_newest_snapshots_are_loaded(unpack, serve):
    unlike = searches_unlike_their_snapshots(unpack(RELEASES[-1]), serve)
    assert not unlike, "if an optimizer's state has changed, see docs/reference/compatibility.md"


def test_a_discarded_snapshot_is_noticed(unpack, serve):
    sample = unpack(RELEASES[-1])
    sql(sample.path / FOLDER, "DELETE FROM snapshots")
    assert searches_unlike_their_snapshots(sample, serve).keys() == sample.expected.keys()


def test_sessions_go_on_from_their_events_alone(unpack, serve):
    """As they must in a release that cannot read their snapshots."""
    sample = unpack(RELEASES[-1])
    sql(sample.path / FOLDER, "UPDATE snapshots SET body = x''")
    server = serve(sample)
    for name, expected in sample.expected.items():
        finish(RawClient(server.address), name, expected["facts"])
    assert server.log.read_text().count(REBUILT) == len(sample.expected)


def test_the_newest_sample_has_every_algorithm_in_mid_run(unpack, client):
    facts = [each["facts"] for each in unpack(RELEASES[-1]).expected.values()]
    sessions = [each["session"] for each in facts]
    assert {session["spec"]["algorithm"] for session in sessions} == set(algorithm_names(client))
    automatic = [session for session in sessions if session["spec"]["algorithm"] == "auto"]
    assert {session["chosen_algorithm"] for session in automatic} == AUTO_CHOICES
    for session in sessions:
        assert {"completed", "failed", "running"} <= session["progress"].keys(), session["id"]
    states = {trial["state"] for each in facts for trial in each["trials"]}
    assert states == set(trial_pb2.TrialState.keys()[1:])
    curves = [curve for each in facts for curve in each["curves"]]
    assert any(curve.get("stopped_early") for curve in curves)
    assert any(curve["state"] == "TRIAL_STATE_RUNNING" for curve in curves)
