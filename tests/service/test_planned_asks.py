"""Sessions of `auto`, whose proposals are computed outside the session's lock."""

import natgrad as ng
import pytest
from support.workers import bowl, facts, in_parallel, work

SPACE = {"x": ng.Vector(4, lower=-5, upper=5, initial=3)}


def evaluate(session, rounds):
    for _ in range(rounds):
        trials = session.ask(2)
        more = session.tell_and_ask([ng.Result(trial, bowl(trial)) for trial in trials], 1)
        session.tell_many((trial, bowl(trial)) for trial in more)


@pytest.mark.parametrize("noisy", [False, True])
def test_a_killed_session_proposes_what_an_unbroken_one_does(server, noisy):
    with ng.connect(server.address, retry_timeout=30) as client:
        unbroken, killed = (
            client.create_session(name, SPACE, seed=1, noisy=noisy, max_evaluations=60)
            for name in ("unbroken", "killed")
        )
        evaluate(unbroken, 12)
        for _ in range(3):
            evaluate(killed, 4)
            server.restart()
        assert facts(killed.trials()) == facts(unbroken.trials())


def test_workers_at_two_replicas_get_distinct_points(start_server, postgres):
    url = postgres.new_database()
    replicas = [start_server(postgres=url) for _ in range(2)]

    def join(_, index):
        with ng.connect(replicas[index % 2].address) as client:
            session = client.create_session("s", SPACE, seed=1, max_evaluations=60)
            work(session, batch=1 + index % 3)
            return {tuple(trial["x"]) for trial in session.trials()}

    assert all(len(points) == 60 for points in in_parallel(replicas[0].address, 6, join))
