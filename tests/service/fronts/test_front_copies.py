"""A front in pages, forks, exports and backups, and on servers that are killed."""

import csv
import io
import math
import random
import signal
import subprocess

import pytest
from support.raw_client import RawClient
from support.trade_offs import GAIN, MASS, create, ids_of, refusal, row, tell, values_of

DIAGONAL = [(i, i) for i in range(1, 11)]


def exact_front(trials):
    pairs = [(trial.metrics["mass"], trial.metrics["gain"]) for trial in trials if trial.feasible]
    return sorted(
        pair
        for pair in pairs
        if not any(other != pair and other[0] <= pair[0] and other[1] >= pair[1] for other in pairs)
    )


@pytest.mark.parametrize("algorithm", ["random", "auto"])
def test_the_front_stays_exact_through_replicas_retractions_and_kills(servers, algorithm):
    clients = [RawClient(server.address) for server in servers]
    create(clients[0], algorithm=algorithm, constraints=[{"metric": "mass", "upper": 25}])
    numbers = random.Random(1)
    running = clients[0].Ask(session_id="s").trials[0]
    for step in range(6):
        writer, reader = clients[step % 2], clients[1 - step % 2]
        masses = [numbers.randrange(30) for _ in range(4)]
        tell(writer, *[(mass, mass - numbers.randrange(6)) for mass in masses])
        before = reader.GetFront(session_id="s")
        if step in (1, 3):
            # A server that stops in order leaves a snapshot, and one that is killed does not.
            servers[step % 2].restart(signal.SIGTERM if step == 1 else signal.SIGKILL)
            assert writer.GetFront(session_id="s") == before
        if step == 2:
            writer.RetractTrials(session_id="s", trial_ids=ids_of(before)[:2], reason="bad mesh")
        front = reader.GetFront(session_id="s")
        assert values_of(front) == exact_front(reader.ListTrials(session_id="s").trials)
        assert reader.GetSession(session_id="s").progress.front_size == front.size
    late = {"trial_id": running.id, "metrics": {"mass": -1, "gain": 99}}
    clients[1].Tell(session_id="s", results=[late])
    assert ids_of(clients[0].GetFront(session_id="s")) == [running.id]


def test_later_pages_show_the_moment_of_the_first(raw):
    create(raw)
    tell(raw, *DIAGONAL)
    first = raw.GetFront(session_id="s", page_size=4)
    tell(raw, (0, 7))
    raw.RetractTrials(session_id="s", trial_ids=[9], reason="bad mesh")
    second = raw.GetFront(session_id="s", page_size=4, page_token=first.next_page_token)
    third = raw.GetFront(session_id="s", page_token=second.next_page_token)
    assert values_of(first) + values_of(second) + values_of(third) == DIAGONAL
    assert (third.size, third.next_page_token, len(third.objectives)) == (10, "", 0)
    assert values_of(raw.GetFront(session_id="s")) == [(0, 7), (8, 8), (10, 10)]


def test_a_server_without_the_first_page_goes_on_behind_its_last_member(servers):
    first, second = (RawClient(server.address) for server in servers)
    uid = create(first).uid
    tell(first, (1, 1), (2, 2), (2, 2), (3, 3), (4, 4))
    token = first.GetFront(session_id="s", page_size=2).next_page_token
    servers[0].restart()
    tell(first, (2.5, 3))
    assert ids_of(second.GetFront(session_id="s", page_token=token)) == [3, 6, 5]
    first.DeleteSession(session_id="s")
    create(first)
    assert refusal(second.GetFront, session_id="s", page_token=token).startswith("page_token:")
    assert "deleted" in refusal(second.GetFront, session_id="s", session_uid=uid, code="NOT_FOUND")


def test_a_spread_page_shows_every_distinct_trade_off_before_ties(raw):
    create(raw)
    tell(raw, *[(1, 1)] * 9, (2, 2), *[(3, 3)] * 9)
    page = raw.GetFront(session_id="s", page_size=4, spread=True)
    assert len(page.members) == 4
    assert {tuple(member.values) for member in page.members} == {(1, 1), (2, 2), (3, 3)}


def test_a_spread_page_has_both_ends_even_if_its_trials_are_large(raw):
    create(raw)
    tell(raw, *DIAGONAL)
    page = raw.GetFront(session_id="s", page_size=4, spread=True)
    assert (ids_of(page), page.size, page.next_page_token) == ([1, 4, 8, 10], 10, "")

    create(
        raw,
        "wide",
        parameters=[{"name": "x", "vector": {"size": 50_000, "lower": [0], "upper": [1]}}],
    )
    for pair in DIAGONAL:
        tell(raw, pair, name="wide")
    page = raw.GetFront(session_id="wide", spread=True)
    assert 2 < len(page.members) < 10 and page.ByteSize() < 4 << 20
    assert (ids_of(page)[0], ids_of(page)[-1]) == (1, 10)
    first = raw.GetFront(session_id="wide")
    rest = raw.GetFront(session_id="wide", page_token=first.next_page_token)
    assert values_of(first) + values_of(rest) == DIAGONAL


def test_a_fork_goes_to_several_objectives_and_back(raw):
    create(raw, objectives=[MASS], algorithm="auto", budget={"target": -1, "max_stall": 50})
    lacking = {"params": {"x": {"real": 9}}, "result": {"value": 7}}
    rows = [row(1, 1, 5), row(2, 2, 9), row(3, 3, 8), row(4, 0, math.nan), lacking]
    raw.ImportTrials(session_id="s", trials=rows)

    def fork(source, name, **changes):
        return raw.ForkSession(source_id=source, changes={"id": name} | changes)

    answer = fork("s", "both", objectives=[MASS, GAIN | {"threshold": 6}])
    assert (answer.added, answer.left_out[0].name) == (4, "gain")
    assert not answer.session.budget.HasField("target") and answer.session.budget.max_stall == 50
    assert answer.session.chosen_algorithm == "front-portfolio"
    assert values_of(raw.GetFront(session_id="both")) == [(1, 5), (2, 9)]
    assert fork("both", "same", seed=5).session.spec.objectives == answer.session.spec.objectives
    assert fork("s", "kept", objectives=[MASS]).session.budget.target == -1

    # The failure for a NaN gain is a result again, and the gain keeps its direction.
    assert fork("both", "light", objective=MASS).session.progress.best_value == 0
    loud = fork("both", "loud", objective={"metric": "gain"}).session
    assert (loud.progress.best_value, loud.progress.front_size) == (9, 0)
    message = refusal(fork, "both", "bad", objective=MASS, objectives=[GAIN])
    assert message.startswith("changes.objectives:")


@pytest.mark.parametrize("noisy", [False, True])
def test_an_export_imports_back_to_the_same_front(
    raw, server, gateway, natgrad_binary, tmp_path, noisy
):
    def export(query=""):
        return gateway.send("GET", f"/v1/sessions/s/trials:export?{query}").body.decode()

    def ids_in(table):
        return [int(line["id"]) for line in csv.DictReader(io.StringIO(table))]

    create(raw, noisy=noisy)
    assert {"metrics.mass", "metrics.gain"} <= set(export().strip().split(","))
    rows = [row(1, 1, 0.1), row(2, 2, 9), row(3, 5, 5), row(4, 0, 99), row(2, 2, 8), row(5, 1, 0.1)]
    raw.ImportTrials(session_id="s", trials=rows)
    raw.RetractTrials(session_id="s", trial_ids=[4], reason="bad mesh")
    # Under noise, a member stands for all results at its point.
    assert ids_in(export("frontOnly=true")) == ([1, 2, 5, 6] if noisy else [1, 2, 6])
    assert ids_in(export("frontOnly=true&filter=value%3C2&orderBy=id+desc&limit=1")) == [6]

    front = values_of(raw.GetFront(session_id="s"))
    for i, query in enumerate(["", "format=jsonl", "frontOnly=true"]):
        create(raw, f"copy{i}", noisy=noisy)
        (tmp_path / "trials").write_text(export(query))
        for name in (f"copy{i}", "s"):
            command = [natgrad_binary, "import", name, tmp_path / "trials"]
            subprocess.run([*command, "--server", server.address], check=True, capture_output=True)
            assert values_of(raw.GetFront(session_id=name)) == front
    assert raw.GetSession(session_id="s").progress.completed == 5


def test_a_restored_backup_has_the_same_front(start_server, raw, gateway, natgrad_binary, tmp_path):
    create(raw)
    tell(raw, *DIAGONAL, (3, 5))
    (tmp_path / "backup").write_bytes(gateway.send("GET", "/v1:backup").body)
    restored = start_server()
    restored.stop()
    restored.data = tmp_path / "data"
    command = [natgrad_binary, "restore", tmp_path / "backup", "--data", restored.data]
    subprocess.run(command, check=True, capture_output=True)
    restored.start()
    assert RawClient(restored.address).GetFront(session_id="s") == raw.GetFront(session_id="s")
