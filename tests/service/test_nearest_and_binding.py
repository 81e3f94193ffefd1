"""The nearest trial while none is feasible, and the limits and bounds that bind at the best."""

import natgrad as ng
import numpy as np
import pytest
from google.protobuf import descriptor_pb2, message_factory
from natgrad.v1 import session_pb2
from release.stored_sample import sql
from support.http_client import HttpClient

LINE = {"x": ng.Real(0, 1000)}
AMPLIFIER = {"gain": (85, None), "bandwidth": (50e6, None)}


def measured(x, **metrics):
    return ng.Result({"x": x}, 1, metrics=metrics)


def told(x, *constraints):
    return ng.Result({"x": x}, 1, constraints)


def rules(session):
    return [(limit.name, "<=" if limit.upper else ">=", limit.limit) for limit in session.limits()]


def test_the_nearest_is_judged_by_shares_of_the_limits_and_is_no_result(client):
    session = client.create_session("s", LINE, constraints=AMPLIFIER)
    session.import_trials([ng.Result({"x": 100}, failure="no convergence")])
    assert (session.nearest(), session.limits(), session.progress.worst_limit) == (None, [], None)

    session.import_trials(
        [measured(200, gain=45, bandwidth=60e6), measured(300, gain=84, bandwidth=49e6)]
    )
    nearest, progress = session.nearest(), session.progress
    assert (nearest["x"], nearest.feasible) == (300, False)
    assert session.limits() == [
        ng.Limit("metric", "bandwidth", False, 50e6, 49e6, 1e6),
        ng.Limit("metric", "gain", False, 85, 84, 1),
    ]
    assert (progress.nearest_trial_id, progress.broken_limits) == (nearest.id, 2)
    assert progress.worst_limit == session.limits()[0]
    assert (progress.best_trial_id, progress.best_value) == (None, None)
    with pytest.raises(ng.NoFeasibleTrialError, match=r"trial 3: bandwidth >= 50000000 is missed"):
        session.best()

    session.import_trials([measured(400, gain=85.5, bandwidth=51e6)])
    progress = session.progress
    assert (session.nearest(), progress.nearest_trial_id, progress.worst_limit) == (None,) * 3
    assert session.limits() == [ng.Limit("metric", "gain", False, 85, 85.5, None)]


@pytest.mark.parametrize("units", [(1, 1, 1), (1e9, 1, 1e-9), (1e-200, 1e200, 7)])
def test_limits_of_zero_are_scaled_by_their_first_values(client, units):
    gaps = np.random.default_rng(1).uniform(-0.2, 1, (60, 3))
    gaps = gaps[gaps.max(axis=1) > 0]
    gaps[2] = 1e30  # A stand-in.
    session = client.create_session("s", LINE, "random", constraints={"margin": (0, None)})
    for count, row in enumerate(gaps * units, start=1):
        session.import_trials([ng.Result({"x": count}, 1, row[:2], {"margin": -row[2]})])
        first = np.sort(abs(gaps[: min(count, 9)]), axis=0)
        distances = (gaps[:count].clip(0) / first[(len(first) - 1) // 2]).sum(axis=1)
        assert distances[session.nearest().id - 1] == pytest.approx(distances.min())


def test_a_constraint_that_was_always_zero_and_numbers_that_overflow(client):
    session = client.create_session("s", LINE, "random", constraints={"m": (None, -1e300)})
    kept = {"m": -1e301}
    session.import_trials([ng.Result({"x": x}, 1, [2, 0], kept) for x in range(10)])
    late = [([1.5, 1e-9], kept), ([0, 5e-10], kept), ([1e308, 1e308], {"m": 1.797693134e308})]
    session.import_trials([ng.Result({"x": 20 + i}, 1, *each) for i, each in enumerate(late)])
    assert session.nearest()["x"] == 21
    assert session.limits() == [ng.Limit("told", "constraints[1]", True, 0, 5e-10, 5e-10)]


def test_repeats_unseat_a_lucky_draw_of_a_noisy_session(client):
    session = client.create_session("s", LINE, noisy=True)
    session.import_trials([told(500, 1), told(600, -0.1)])
    assert session.best()["x"] == 600
    session.import_trials([told(600, 0.01)])
    assert (session.nearest()["x"], session.nearest().feasible) == (600, False)
    session.import_trials([told(600, 5)])
    assert session.nearest()["x"] == 500


def test_a_restart_and_a_fork_keep_the_nearest(client, server):
    session = client.create_session("s", LINE, constraints={"gain": (85, None)})
    results = [ng.Result({"x": x}, 1, [1e6 * abs(x - 11)], {"gain": 80}) for x in range(20)]
    session.import_trials(results[:15])
    server.restart()
    assert session.nearest()["x"] == 11
    session.import_trials(results[15:])
    assert session.nearest()["x"] == session.fork("same").nearest()["x"] == 11
    looser = session.fork("looser", constraints={"gain": (80, None)})
    assert (looser.best()["x"], looser.nearest()) == (11, None)


def as_in_format_1(body):
    """A stored status without its record of limits, and without what the progress has from it."""
    file = descriptor_pb2.FileDescriptorProto(name="status.proto")
    fields = file.message_type.add(name="Status").field
    fields.add(name="progress", number=3, type="TYPE_BYTES")
    fields.add(name="limit_record", number=22, type="TYPE_BYTES")
    status = message_factory.GetMessages([file])["Status"].FromString(body)
    assert status.limit_record
    status.ClearField("limit_record")
    progress = session_pb2.Progress.FromString(status.progress)
    for name in ("nearest_trial_id", "broken_limits", "worst_limit"):
        progress.ClearField(name)
    status.progress = progress.SerializeToString()
    return status.SerializeToString()


def test_a_session_of_format_1_gets_its_nearest_from_its_trials(client, server):
    session = client.create_session("s", LINE, "random")
    session.import_trials([told(x, 1 + abs(x - 12)) for x in range(15)])
    server.stop()
    ((body,),) = sql(server.data, "SELECT body FROM statuses")
    sql(server.data, f"UPDATE statuses SET body = x'{as_in_format_1(body).hex()}'")
    server.start()
    assert (session.nearest()["x"], session.progress.worst_limit.excess) == (12, 1)
    session.import_trials([told(20, 2)])
    assert session.nearest()["x"] == 12


def test_replicas_agree(start_server, postgres):
    url = postgres.new_database()
    first, second = (start_server(postgres=url).address for _ in range(2))
    with ng.connect(first) as one, ng.connect(second) as other:
        sessions = [client.create_session("s", LINE, "random") for client in (one, other)]
        for x in range(14):
            sessions[x % 2].import_trials([told(x, 1 + abs(x - 10))])
            assert sessions[1 - x % 2].nearest()["x"] == min(x, 10)


@pytest.mark.parametrize(
    ("parameter", "value", "expected"),
    [
        (ng.Real(0, 10), 9.95, [("p", "<=", 10)]),
        (ng.Real(0, 10), 9.8, []),
        (ng.Real(1e-6, 1, log=True), 1.1e-6, [("p", ">=", 1e-6)]),
        (ng.Real(1e-6, 1, log=True), 1e-5, []),
        (ng.Real(3, 3), 3, []),
        (ng.Integer(1, 500), 1, [("p", ">=", 1)]),
        (ng.Integer(1, 500), 2, []),
        (ng.Integer(0, 10**6), 10**6 - 3, [("p", "<=", 10**6)]),
        (ng.Integer(1, 10**6, log=True), 2, []),
        (ng.Integer(0, 1), 1, []),
        (ng.Real(0, 1e5, values=[1, 2, 1e4]), 2, []),
        (ng.Real(0, 1e5, values=[1, 2, 1e4]), 1e4, [("p", "<=", 1e4)]),
        (ng.Real(900, 1e4, series="E6"), 1e3, [("p", ">=", 1e3)]),
        (ng.Ordinal([64, 32, 16]), 64, [("p", "<=", 64)]),
        (ng.Ordinal(["low", "middle", "high"]), "low", []),
        (ng.Choice([1, 2, 3]), 3, []),
        (ng.Vector(3, lower=0), [5, 0.001, 1], [("p[1]", ">=", 0)]),
        (ng.Bits(2), [0, 1], []),
    ],
)
def test_bounds_that_bind(client, parameter, value, expected):
    session = client.create_session("s", {**LINE, "p": parameter}, "random")
    session.import_trials([({"x": 500, "p": value}, 1)])
    assert rules(session) == expected


def test_a_bound_binds_as_nearly_as_its_precision_allows(client, raw):
    real = {"name": "r", "real": {"lower": 0.12, "upper": 2}, "precision": [{"decimals": 1}]}
    vector = {"size": 2, "lower": [0], "upper": [1.98]}
    parameters = [real, {"name": "v", "vector": vector, "precision": [{"decimals": 1}]}]
    raw.CreateSession(session={"id": "s", "spec": {"parameters": parameters}})
    session = client.session("s")
    session.import_trials([({"r": 0.2, "v": [1.8, 1.9]}, 1)])
    assert rules(session) == [("r", ">=", 0.12), ("v[1]", "<=", 1.98)]


def test_limits_that_bind(client):
    constraints = {"tuned": (144.2e6, 144.4e6), "centered": (99, 101), "ripple": (0, 10)}
    session = client.create_session("s", LINE, constraints=constraints)
    metrics = {"tuned": 144.399e6, "centered": 100, "ripple": 0.05}
    gaps = [[4e6, 3e-6], [2e6, 1e-6], [-900, -1e-6]]
    session.import_trials([ng.Result({"x": i}, 1, row, metrics) for i, row in enumerate(gaps)])
    assert rules(session) == [
        ("constraints[0]", "<=", 0),
        ("tuned", "<=", 144.4e6),
        ("ripple", ">=", 0),
        ("x", ">=", 0),
    ]


def test_long_lists_are_cut_short_and_say_so_over_http(start_server):
    server = start_server(in_memory=True, http=True)
    gateway = HttpClient(server.http)
    with ng.connect(server.address) as client:
        session = client.create_session("s", {"v": ng.Vector(100_000, 0, 1)}, "random")
        session.import_trials([ng.Result({"v": np.ones(100_000)}, 1, np.ones(1000))])
        shown = gateway("GET", "/v1/sessions/s")
        assert (len(shown["limits"]), shown["omittedLimits"]) == (100, 900)
        assert (shown["nearestTrial"]["id"], shown["progress"]["brokenLimits"]) == ("1", 1000)
        assert "bestTrial" not in shown

        session.import_trials([ng.Result({"v": np.zeros(100_000)}, 1, -np.ones(1000))])
        shown = gateway("GET", "/v1/sessions/s")
        assert (len(shown["limits"]), shown["omittedLimits"]) == (100, 99_900)
        assert "nearestTrial" not in shown
