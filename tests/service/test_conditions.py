"""Parameters that exist only under a condition, in trials, reads and copies."""

import csv
import math

import pytest
from natgrad.v1 import fork_pb2
from support.http_client import HttpClient
from support.raw_client import RawClient
from support.specs import at, choice, create, evaluate, fork_as, left_out, point_of, real, refused

SOLVER = choice("solver", ["cg", "sor"])
OMEGA = real("omega", 1, 2, when="solver == 'sor'")
SWEEPS = {"name": "sweeps", "bits": {"size": 2}, "when": "omega > 1.5"}
# The dependent parameters come first, since their order must not matter.
SOLVERS = {"parameters": [SWEEPS, OMEGA, SOLVER, real("x")]}
DOES_NOT_FIT = fork_pb2.LEFT_OUT_CAUSE_PARAMETER_DOES_NOT_FIT


def add(raw, *points):
    """Imports the points, each with its x as the value."""
    trials = [at(**point) | {"result": {"value": point["x"]}} for point in points]
    return raw.ImportTrials(session_id="s", trials=trials).acknowledgements


def add_one_of_each_branch(raw):
    add(
        raw,
        {"solver": "cg", "x": 3},
        {"solver": "sor", "omega": 1.25, "x": 4},
        {"solver": "sor", "omega": 1.75, "sweeps": [0, 1], "x": 5},
    )


def test_trials_have_only_active_parameters_also_after_a_restart(servers):
    def result_at(solver, x, omega=1, sweeps=None):
        return {"value": (x - 3) ** 2 - omega}

    first, second = (RawClient(server.address) for server in servers)
    for name in "steady", "s":
        create(first, SOLVERS, name)
    points = evaluate(first, 10, result_at) + evaluate(second, 10, result_at)
    for server in servers:
        server.restart()
    points += evaluate(second, 10, result_at)
    assert points == evaluate(first, 30, result_at, "steady")
    assert {point["solver"] for point in points} == {"cg", "sor"}
    for point in points:
        assert ("omega" in point) == (point["solver"] == "sor")
        assert ("sweeps" in point) == (point.get("omega", 0) > 1.5)


def test_points_that_differ_only_in_inactive_parameters_are_one_point(raw):
    create(raw, SOLVERS)
    designs = [at(solver="cg", x=1, **more) for more in ({"omega": 1.9}, {}, {"omega": "n/a"})]
    answers = raw.EnqueueTrials(session_id="s", designs=designs).acknowledgements
    assert [answer.trial_id for answer in answers] == [1, 1, 1]
    assert point_of(raw.Ask(session_id="s").trials[0]) == {"solver": "cg", "x": 1}
    answers = add(raw, {"solver": "cg", "x": 2}, {"solver": "cg", "x": 2, "omega": 0})
    assert [answer.repeated for answer in answers] == [False, True]


@pytest.mark.parametrize(
    ("params", "error"),
    [
        ({"solver": "sor"}, '["omega"]: is required'),
        ({"solver": "sor", "omega": 3}, '["omega"]: 3 is above'),
        ({"solver": "sor", "omega": 1.6}, '["sweeps"]: is required'),
        ({"omega": 1.6}, '["solver"]: is required'),
        ({"solver": "cg", "omeg": 1.6}, '["omeg"]: is not a parameter'),
    ],
)
def test_a_design_needs_every_active_parameter(raw, params, error):
    create(raw, SOLVERS)
    with refused("designs[0].params" + error):
        raw.EnqueueTrials(session_id="s", designs=[at(x=1, **params)])


def test_a_gradient_covers_the_active_parameters(raw):
    def gradient_kept(point, **gradient):
        result = {"value": 1, "gradient": at(**gradient)["params"]}
        answer = raw.ImportTrials(session_id="s", trials=[at(**point) | {"result": result}])
        stored = raw.GetTrial(session_id="s", trial_id=answer.acknowledgements[0].trial_id)
        return sorted(stored.gradient)

    create(raw, SOLVERS)
    assert gradient_kept({"solver": "cg", "x": 1}, x=1) == ["x"]
    assert gradient_kept({"solver": "cg", "x": 2}, x=1, omega=0) == ["x"]
    with refused('trials[0].result.gradient["omega"]: is required'):
        gradient_kept({"solver": "sor", "omega": 1.2, "x": 1}, x=1)


def test_every_read_shows_an_inactive_parameter_as_absent(start_server):
    server = start_server(http=True)
    raw, gateway = RawClient(server.address), HttpClient(server.http)
    create(raw, {"parameters": [SWEEPS, OMEGA | {"initial": {"real": 1}}, SOLVER, real("x")]})
    add_one_of_each_branch(raw)

    def ids(**query):
        return [trial.id for trial in raw.ListTrials(session_id="s", **query).trials]

    assert ids(filter="params.omega != 1.25") == [3]
    assert ids(order_by="params.omega desc") == [3, 2, 1]
    assert ids(order_by="params.omega") == [2, 3, 1]
    overview = raw.GetOverview(session_id="s")
    omega = next(column.values for column in overview.sample.variables if column.name == "omega")
    assert (math.isnan(omega[0]), omega[1:]) == (True, [1.25, 1.75])
    assert not overview.session.limits
    table = gateway.send("GET", "/v1/sessions/s/trials:export").body.decode().splitlines()
    cells = [(row["params.omega"], row["params.sweeps[1]"]) for row in csv.DictReader(table)]
    assert cells == [("", ""), ("1.25", ""), ("1.75", "1")]
    assert "omega" in raw.GetReport(session_id="s").html

    add(raw, {"solver": "sor", "omega": 1, "x": 1})
    assert [limit.name for limit in raw.GetSession(session_id="s").limits] == ["omega"]


def test_a_fork_follows_the_new_conditions(raw):
    create(raw, SOLVERS)
    add_one_of_each_branch(raw)
    restart = real("restart", when="solver == 'gmres'")
    wider = [SWEEPS, OMEGA, choice("solver", ["gmres", "cg", "sor"]), real("x"), restart]
    assert fork_as(raw, {"parameters": wider}).added == 3
    assert fork_as(raw, {"parameters": wider}).already_present == 3

    always = [SWEEPS, real("omega", 1, 2), SOLVER, real("x")]
    assert left_out(fork_as(raw, {"parameters": always}, "always")) == [(DOES_NOT_FIT, "omega", 1)]
    without = fork_as(raw, {"parameters": [OMEGA, SOLVER, real("x")]}, "without")
    assert left_out(without) == [(DOES_NOT_FIT, "sweeps", 1)]
    rarer = [SWEEPS | {"when": "omega > 1.9"}, OMEGA, SOLVER, real("x")]
    assert fork_as(raw, {"parameters": rarer}, "rarer").added == 3
    assert "sweeps" not in raw.GetTrial(session_id="rarer", trial_id=3).params


def test_standard_errors_are_those_of_the_active_branch(raw):
    """The model is a + b * t, or else a + c, and the noise is orthogonal to 1 and to t."""
    times, noise = [-3, -1, 1, 3], [0.1, -0.1, -0.1, 0.1]

    def trial_at(**point):
        fitted = [point["a"] + point.get("b", 0) * t + point.get("c", 0) for t in times]
        residuals = [y - (5 + 2 * t + e) for y, t, e in zip(fitted, times, noise, strict=True)]
        return at(**point) | {"result": {"residuals": residuals}}

    space = [real("a"), real("b", when="a > 4.9"), real("c", when="a <= 4.9")]
    create(raw, {"parameters": space})
    steps = [-0.05, -0.02, 0, 0.02, 0.05]
    trials = [trial_at(a=5.0 + da, b=2.0 + db) for da in steps for db in steps]
    raw.ImportTrials(session_id="s", trials=[*trials, trial_at(a=4.89, c=0.1)])
    answer = raw.GetUncertainty(session_id="s")
    errors = {variable.name: variable.standard_error for variable in answer.variables}
    deviation = math.sqrt(0.04 / 2)
    assert errors == pytest.approx({"a": deviation / 2, "b": deviation / math.sqrt(20)}, rel=1e-3)


def test_a_bad_condition_is_refused_by_its_field(raw):
    with refused("session.spec.parameters[1].when: "):
        create(raw, {"parameters": [SOLVER, real("omega", when="solver == 'ssor'")]})
