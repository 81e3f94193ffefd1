"""A session whose points are large holds a bounded share of the server's memory."""

import signal

import natgrad as ng
import pytest

# A point of 800 kB, so that 100 of them reach the limit of 80 MB.
WIDE = {"x": ng.Vector(100_000, lower=-5, upper=5)}
AT_LIMIT = "limit of 80 MB of points"


def ask_until_refused(session):
    held = []
    with pytest.warns(UserWarning, match=AT_LIMIT):
        while len(held) < 150 and (more := session.ask(3, wait=False)):
            held += more
    return held


def test_points_in_flight_are_limited_and_results_make_room(server, client):
    session = client.create_session("wide", WIDE, algorithm="random", lease_duration=3600)
    held = ask_until_refused(session)
    assert len(held) == 100
    assert client.create_session("small", {"x": ng.Real(0, 1)}).ask()

    session.tell(held[0], 1.0)
    held += ask_until_refused(session)
    assert len(held) == 101

    server.restart(signal.SIGTERM)
    session.tell_many([ng.Result(trial, value=2.0) for trial in held[1:3]])
    assert len(ask_until_refused(session)) == 2


def test_bits_count_as_they_are_sent(client):
    bits = {"x": ng.Bits(100_000)}
    session = client.create_session("bits", bits, algorithm="random", lease_duration=3600)
    assert len(session.ask(120)) == 120
