"""Workers that vanish, crowd in, or report out of order."""

import random
import subprocess
import sys
import threading

import natgrad as ng
import pytest
from support.workers import PLANE, bowl, eventually, in_parallel, work

DOOMED_WORKER = """
import sys, natgrad as ng
[trial] = ng.connect(sys.argv[1]).session("s").ask()
print(trial["x"].tolist(), flush=True)
sys.stdin.read()
"""


def test_the_point_of_a_killed_worker_goes_to_another(server, client):
    session = client.create_session("s", PLANE, max_evaluations=1, lease_duration=0.3)
    command = [sys.executable, "-c", DOOMED_WORKER, server.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        point = worker.stdout.readline().decode().strip()
        worker.kill()
    [trial] = eventually(session.ask)
    assert (trial.id, trial.attempt, str(trial["x"].tolist())) == (1, 2, point)


def test_a_late_result_is_kept_and_counted_once(client, raw):
    session = client.create_session("s", PLANE, max_evaluations=1, lease_duration=0.1)
    raw.Ask(session_id="s")
    [again] = eventually(session.ask)
    raw.Tell(session_id="s", results=[{"trial_id": 1, "attempt": 1, "value": 3}])
    assert session.tell(again, 3).repeated
    with pytest.raises(ng.AlreadyExistsError, match="3"):
        session.tell(again, 4)
    assert [trial.value for trial in session.trials()] == [3]
    assert (session.progress.evaluations, session.done) == (1, True)


def test_a_point_that_kills_every_worker_is_abandoned_yet_may_still_be_told(client, raw):
    session = client.create_session(
        "s", PLANE, max_evaluations=1, lease_duration=0.1, max_attempts=2
    )
    for attempt in (1, 2):
        [trial] = eventually(lambda: raw.Ask(session_id="s").trials)
        assert (trial.id, trial.attempt) == (1, attempt)
    eventually(lambda: session.done)
    assert session.trial(1).state == "abandoned"
    session.tell(1, 2.5)
    progress = session.progress
    assert (progress.evaluations, progress.abandoned, progress.best_value) == (1, 0, 2.5)


def test_a_lease_still_expires_after_a_restart(server, client, raw):
    session = client.create_session("s", PLANE, max_evaluations=1, lease_duration=0.2)
    raw.Ask(session_id="s")
    server.restart()
    assert [(trial.id, trial.attempt) for trial in eventually(session.ask)] == [(1, 2)]


def test_a_failed_machine_costs_no_budget_and_teaches_nothing(client):
    session = client.create_session("s", PLANE, max_evaluations=5)
    [trial] = session.ask()
    assert session.interrupt(trial, "no licence").state == "queued"
    assert (session.trial(1).reason, session.progress.evaluations) == ("no licence", 0)
    [again] = session.ask()
    assert (again.id, again["x"].tolist()) == (1, trial["x"].tolist())
    assert session.interrupt(trial, "an old attempt").repeated
    assert session.trial(1).state == "running"


@pytest.mark.parametrize("schedule", ["asynchronous", "generational"])
def test_many_asks_and_tells_in_any_order_never_freeze(client, raw, schedule):
    session = client.create_session("s", PLANE, seed=1, max_evaluations=300, schedule=schedule)
    chance = random.Random(3)
    held = []
    while not session.done:
        for _ in range(12):
            answer = raw.Ask(session_id="s", count=10)
            assert answer.trials or answer.retry_delay.ToNanoseconds() > 0
            held += [session.trial(trial.id) for trial in answer.trials]
            if not answer.trials:
                break
        if schedule == "asynchronous" and not session.progress.completed:
            assert len(held) == 120
        assert held
        chance.shuffle(held)
        some = chance.randint(1, len(held))
        session.tell_many((trial, bowl(trial)) for trial in held[:some])
        del held[:some]
    assert session.progress.completed == 300


def test_thirty_two_workers_create_one_session_and_meet_its_budget_exactly(server, client):
    start = threading.Barrier(32)

    def join(client, index):
        start.wait()
        session = client.create_session("s", {"x": ng.Vector(8)}, max_evaluations=333)
        return session.seed, work(session, batch=1 + index % 4)

    seeds, told = zip(*in_parallel(server.address, 32, join), strict=True)
    [session] = client.sessions()
    assert set(seeds) == {session.seed}
    assert sorted(id for results in told for id, _ in results) == list(range(1, 334))
    assert len({tuple(trial["x"]) for trial in session.trials()}) == 333
    assert session.stop_reason == "max_evaluations"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"space": {"x": ng.Vector(2, lower=-5, upper=6)}}, "upper"),
        ({"space": PLANE | {"extra": ng.Real(0, 1)}}, "extra"),
        ({"algorithm": "random"}, "algorithm"),
        ({"seed": 2}, "seed"),
        ({"direction": "maximize"}, "direction"),
    ],
)
def test_the_same_name_with_another_spec_is_refused(client, change, named):
    settings = {"name": "s", "space": PLANE, "seed": 1}
    client.create_session(**settings)
    with pytest.raises(ng.AlreadyExistsError, match=named):
        client.create_session(**settings | change)


def test_a_long_history_comes_in_pages_and_a_stalled_reader_blocks_no_writer(client, raw):
    count = 20_000
    space = {"x": ng.Vector(20)}
    session = client.create_session("s", space, "random", max_evaluations=count)
    stalled = session.watch()
    session.tell(session.ask()[0], 1e9)
    first = next(stalled)
    early_size = raw.GetSession(session_id="s").ByteSize()
    while trials := session.ask(5000):
        session.tell_many((trial, -trial.id) for trial in trials)

    assert raw.GetSession(session_id="s").ByteSize() < early_size + 200
    page = raw.ListTrials(session_id="s", page_size=count)
    assert 0 < len(page.trials) <= 1000 and page.next_page_token
    assert [trial.id for trial in session.trials()] == list(range(1, count + 1))
    updates = [first, *stalled]
    assert sum(len(update.trials) for update in updates) == count
    assert max(len(update.trials) for update in updates) < count


def test_reading_during_a_run_sees_a_consistent_history(server, client):
    client.create_session("s", {"x": ng.Vector(8)}, max_evaluations=300)

    def read_or_write(client, index):
        session = client.session("s")
        if index:
            work(session)
        while not session.done:
            ids = [trial.id for trial in session.trials()]
            assert ids == list(range(1, len(ids) + 1))

    in_parallel(server.address, 3, read_or_write)
    assert client.session("s").progress.completed == 300


def test_a_missing_measurement_is_a_failure_with_the_tail_of_the_output(client):
    session = client.create_session("s", PLANE)
    [trial] = session.ask()
    session.fail(trial, "µ" * 100_000 + "measure gain failed")
    stored = session.trial(trial.id)
    assert (stored.state, stored.value, stored.feasible) == ("failed", None, False)
    assert stored.reason.endswith("µmeasure gain failed")
    assert 16_000 < len(stored.reason.encode()) <= 16 * 1024


@pytest.mark.parametrize("declared", [True, False])
def test_a_better_but_unstable_design_is_never_the_best(client, declared):
    limits = {"pole": (None, 0)} if declared else None
    session = client.create_session("s", PLANE, seed=1, max_evaluations=600, constraints=limits)
    while trials := session.ask(6):
        session.tell_many(
            ng.Result(t, bowl(t), None if declared else [t["x"][0]], {"pole": t["x"][0]})
            for t in trials
        )
    best = session.best()
    assert best.feasible and best.metrics["pole"] <= 0
    assert best.value == pytest.approx(1, abs=0.05)
    assert any(trial.value < 1 and not trial.feasible for trial in session.trials())
