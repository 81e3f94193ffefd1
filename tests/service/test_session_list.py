"""Searching and sorting the list of sessions, and telling whether a session has a live worker."""

from datetime import timedelta

import pytest
from support.raw_client import RawClient
from support.trade_offs import LINE, refusal
from support.workers import eventually


@pytest.fixture
def server(start_server):
    return start_server(in_memory=True)


def create(raw, name, labels=None, **spec):
    spec |= {"parameters": LINE, "algorithm": "random"}
    raw.CreateSession(session={"id": name, "spec": spec, "labels": labels})


def listed(raw, **request):
    """The ids on all pages, which hold two sessions each."""
    ids, token = [], ""
    while True:
        page = raw.ListSessions(page_size=2, page_token=token, **request)
        ids += [session.id for session in page.sessions]
        if not (token := page.next_page_token):
            return ids


def test_a_search_needs_each_word_in_the_id_or_a_label(raw):
    create(raw, "Wing-2", {"team": "Aero"})
    create(raw, "wing.3", {"team": "RF", "rig": "Überschall"})
    create(raw, "amp", {"note": "for the wing"})
    assert listed(raw, search=" WING ") == ["Wing-2", "amp", "wing.3"]
    assert listed(raw, search="wing team=a") == ["Wing-2"]
    assert listed(raw, search="g.") == listed(raw, search="überSCHALL") == ["wing.3"]
    assert listed(raw, search="wing", filter="labels.team != RF") == ["Wing-2"]
    assert listed(raw, search="(") == []
    assert refusal(listed, raw, search="x" * 257).startswith("search:")


def test_every_order_holds_across_pages(servers):
    raw = RawClient(servers[0].address)
    values = {"d": [0.1 + 0.2], "b b": [], "a": [7, -1], "e": [], "c": [0.1 + 0.2]}
    for name, told in values.items():
        create(raw, name)
        for value in told:
            trial = raw.Ask(session_id=name).trials[0]
            raw.Tell(session_id=name, results=[{"trial_id": trial.id, "value": value}])
    raw.UpdateSession(session={"id": "b b", "paused": True})
    for order, ids in {
        "": ["a", "b b", "c", "d", "e"],
        "id desc": ["e", "d", "c", "b b", "a"],
        "state": ["a", "c", "d", "e", "b b"],
        "create_time": ["d", "b b", "a", "e", "c"],
        "update_time DESC": ["b b", "c", "e", "a", "d"],
        "evaluations desc": ["a", "c", "d", "b b", "e"],
        "value": ["a", "c", "d", "b b", "e"],
        "value desc": ["c", "d", "a", "b b", "e"],
    }.items():
        assert listed(raw, order_by=order) == ids, order
    assert listed(raw, order_by="create_time", filter="value > 0") == ["d", "c"]
    assert refusal(listed, raw, order_by="name").startswith("order_by:")
    token = raw.ListSessions(page_size=1).next_page_token
    for other in [{"order_by": "value"}, {"search": "a"}]:
        assert refusal(raw.ListSessions, page_token=token, **other).startswith("page_token:")


def test_the_end_of_the_last_lease_follows_renewals_releases_and_restarts(servers):
    first, second = (RawClient(server.address) for server in servers)

    def lease_end():
        (session,) = second.ListSessions().sessions
        return session.lease_expire_time if session.HasField("lease_expire_time") else None

    create(first, "s")
    assert lease_end() is None
    older = first.Ask(session_id="s", worker="a", renews=True).trials[0]
    newer = second.Ask(session_id="s", worker="b", renews=True).trials[0]
    assert lease_end() == newer.lease_expire_time
    first.RenewLeases(session_id="s", leases=[{"trial_id": older.id}])
    renewed = first.GetTrial(session_id="s", trial_id=older.id).lease_expire_time
    servers[0].restart()
    assert lease_end() == renewed != newer.lease_expire_time
    first.ReleaseLeases(session_id="s", worker="a")
    assert lease_end() == newer.lease_expire_time
    second.Tell(session_id="s", results=[{"trial_id": newer.id, "value": 1}])
    assert lease_end() is None


def test_an_expired_lease_leaves_no_end(raw):
    create(raw, "s", lease_duration=timedelta(milliseconds=100))
    raw.Ask(session_id="s")
    eventually(lambda: raw.GetSession(session_id="s").progress.queued == 1)
    assert not raw.GetSession(session_id="s").HasField("lease_expire_time")


def test_a_caller_that_does_not_renew_has_as_long_as_the_server_would_wait(raw):
    def patience(trial):
        end = raw.GetSession(session_id="s").lease_expire_time
        return end.ToDatetime() - trial.start_time.ToDatetime()

    create(raw, "s")
    done, silent = raw.Ask(session_id="s", count=2).trials
    assert patience(silent) == timedelta(days=1)
    raw.Tell(session_id="s", results=[{"trial_id": done.id, "value": 1}])
    assert timedelta(minutes=1) <= patience(silent) < timedelta(hours=1)
