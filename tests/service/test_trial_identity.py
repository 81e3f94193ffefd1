"""A result reaches only the very trial that was handed out, whatever happened to its session."""

import shutil
import subprocess

import grpc
import pytest
from support.raw_client import RawClient

LINE = {"parameters": [{"name": "x", "real": {"lower": 0, "upper": 1}}], "algorithm": "random"}


def create(raw, seed):
    return raw.CreateSession(session={"id": "s", "spec": LINE | {"seed": seed}})


def ask(raw, count):
    return list(raw.Ask(session_id="s", count=count).trials)


def assert_not_found(call, field, **request):
    with pytest.raises(grpc.RpcError) as refusal:
        call(**request)
    assert refusal.value.code() == grpc.StatusCode.NOT_FOUND
    assert refusal.value.details().startswith(field + ":")


@pytest.fixture(params=["sqlite", "memory", "postgres"])
def any_store(request, start_server):
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database()
        return RawClient(start_server(postgres=url).address)
    return RawClient(start_server(in_memory=request.param == "memory").address)


def test_a_recreated_session_takes_nothing_from_the_old_ones_workers(any_store):
    raw = any_store
    old = create(raw, seed=1)
    held = ask(raw, 3)
    raw.DeleteSession(session_id="s")
    create(raw, seed=2)
    raw.DeleteSession(session_id="s")
    new = create(raw, seed=1)
    fresh = ask(raw, 3)

    assert [trial.id for trial in fresh] == [4, 5, 6]
    assert [(t.params["x"], t.seed) for t in fresh] == [(t.params["x"], t.seed) for t in held]
    assert list(raw.GetOverview(session_id="s").sample.ids) == [4, 5, 6]
    result = {"trial_id": held[0].id, "value": -1}
    assert_not_found(raw.Tell, "results[0].trial_id", session_id="s", results=[result])
    for call in (raw.Ask, raw.TellAndAsk):
        assert_not_found(call, "session_uid", session_id="s", session_uid=old.uid)
    pause = {"id": "s", "uid": old.uid, "paused": True}
    assert_not_found(raw.UpdateSession, "session_uid", session=pause)
    told = raw.Tell(session_id="s", session_uid=new.uid, results=[{"trial_id": 4, "value": 1}])
    assert told.progress.completed == 1


def test_a_restored_session_uses_no_id_that_was_handed_out_since(natgrad_binary, server, tmp_path):
    raw = RawClient(server.address)
    uid = create(raw, seed=1).uid
    (before,) = ask(raw, 1)
    backup = tmp_path / "backup"
    subprocess.run([natgrad_binary, "backup", backup, "--server", server.address], check=True)
    since = ask(raw, 2)
    server.kill()
    shutil.rmtree(server.data)
    subprocess.run([natgrad_binary, "restore", backup, "--data", server.data], check=True)
    server.start()

    raw = RawClient(server.address)
    fresh = ask(raw, 2)
    assert fresh[0].id > 1_000_000
    assert [trial.params["x"] for trial in fresh] == [trial.params["x"] for trial in since]
    stale = {"trial_id": since[0].id, "value": -1}
    assert_not_found(raw.Tell, "results[0].trial_id", session_id="s", results=[stale])
    known = {"trial_id": before.id, "ticket": before.ticket, "value": 1}
    assert raw.Tell(session_id="s", session_uid=uid, results=[known]).progress.completed == 1
    server.restart()
    raw = RawClient(server.address)
    assert ask(raw, 1)[0].id == fresh[1].id + 1
    assert len(raw.GetOverview(session_id="s").sample.ids) == 4


def test_a_ticket_guards_against_a_folder_that_was_put_back(natgrad_binary, server, tmp_path):
    raw = RawClient(server.address)
    create(raw, seed=1)
    server.kill()
    shutil.copytree(server.data, tmp_path / "copy")
    server.start()
    (held,) = ask(RawClient(server.address), 1)
    server.kill()
    shutil.rmtree(server.data)
    shutil.copytree(tmp_path / "copy", server.data)
    server.start()

    raw = RawClient(server.address)
    raw.DeleteSession(session_id="s")
    create(raw, seed=2)
    assert ask(raw, 1)[0].id == held.id
    lease = {"trial_id": held.id, "ticket": held.ticket}
    assert list(raw.RenewLeases(session_id="s", leases=[lease]).lost_trial_ids) == [held.id]
    assert_not_found(raw.Tell, "results[0].ticket", session_id="s", results=[lease | {"value": 0}])
    tell = [natgrad_binary, "tell", "s", "1", "0", "--server", server.address]
    assert subprocess.run([*tell, "--ticket", held.ticket], check=False).returncode == 4
