"""Finding sessions, and the caller's own role."""

import natgrad as ng
import pytest
from support.guarded_server import READER
from support.workers import PLANE, bowl


def test_search_and_order(client):
    for name, team, count in [("amp", "RF", 2), ("wing", "aero", 3), ("mixer", "rf", 1)]:
        session = client.create_session(name, PLANE, max_evaluations=count, labels={"team": team})
        session.optimize(bowl)

    def names(*filter, **keywords):
        return [session.name for session in client.sessions(*filter, **keywords)]

    assert names(search="team=rf") == ["amp", "mixer"] and names(search="rf MIX") == ["mixer"]
    assert names("state = stopped", order_by="evaluations desc") == ["wing", "amp", "mixer"]
    with pytest.raises(ng.InvalidArgumentError, match="order_by"):
        names(order_by="colour")
    assert client.caller().role == "admin"


def test_the_caller(guarded):
    guarded.start()
    with ng.connect(guarded.address, READER) as client:
        assert (client.caller().project, client.caller().role) == ("red", "reader")
