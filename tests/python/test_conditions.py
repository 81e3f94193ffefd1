"""Parameters that exist only under a condition, and reading a session's space back."""

import io

import matplotlib.figure
import natgrad as ng
import numpy as np
import pandas
import pytest

SPACE = {
    "solver": ng.Choice(["cg", "sor", "multigrid"]),
    "omega": ng.Real(1, 2, log=True, when="solver == 'sor'"),
    "levels": ng.Integer(1, 4, when="solver == 'multigrid'"),
    "smoother": ng.Choice([None, "jacobi"], when="solver == 'multigrid'"),
    "weights": ng.Vector(12, 0, 1, when="smoother == 'jacobi'"),
    "shift": ng.Vector(2, -1, 1),
}
POINTS = [
    {"solver": "cg", "shift": [0, 0]},
    {"solver": "sor", "omega": 1.5, "shift": [1, 0]},
    {"solver": "multigrid", "levels": 2, "smoother": None, "shift": [0, 1]},
    {
        "solver": "multigrid",
        "levels": 3,
        "smoother": "jacobi",
        "weights": [1] * 12,
        "shift": [1, 1],
    },
]
EVERY_KIND = {
    "real": ng.Real(1, 9, log=True, initial=2),
    "stepped": ng.Real(0, 1, step=0.5),
    "listed": ng.Real(1, 4, values=[1, 4]),
    "part": ng.Real(1, 100, log=True, series="E12"),
    "integer": ng.Integer(0, 5),
    "choice": ng.Choice([None, 1, "a"], initial="a"),
    "ordinal": ng.Ordinal(["low", "high"]),
    "vector": ng.Vector(2, lower=[0, 1], upper=5, scale=0.5),
    "mixture": ng.Mixture(3, lower=0.1, upper=[0.5, 1, 1]),
    **{kind.__name__: kind(3) for kind in (ng.Bits, ng.Spins, ng.Sphere, ng.Torus, ng.Spd)},
    **{kind.__name__: kind(3) for kind in (ng.Rotation, ng.RigidMotion)},
    **{kind.__name__: kind(4, 2) for kind in (ng.Stiefel, ng.Grassmann)},
    "matrix": ng.FixedRank(4, 3, 2),
}


def cost(solver, shift, omega=0, levels=0, smoother=None, weights=()):
    return float(shift @ shift + omega + levels + sum(weights))


def f(trial):
    return cost(**trial.params)


def points_of(trials):
    return [{name: np.asarray(x).tolist() for name, x in t.params.items()} for t in trials]


@pytest.fixture
def session(client):
    session = client.create_session("s", SPACE, "random", max_evaluations=len(POINTS))
    session.enqueue(POINTS)
    session.optimize(f)
    return session


def test_an_inactive_parameter_is_absent(session):
    trials = session.trials()
    assert points_of(trials) == POINTS
    assert trials[2].inactive == ("omega", "weights") and "omega" not in trials[2]
    with pytest.raises(KeyError, match="'omega' is inactive in trial 1"):
        trials[0]["omega"]
    assert "omega" in repr(trials) and "omega" not in trials[0]._repr_html_()
    assert session.enqueue(POINTS[0] | {"omega": 1.2})[0].repeated


def test_a_table_has_empty_cells_and_can_be_enqueued(client, session):
    table = session.to_dataframe()
    assert table["params.omega"].isna().tolist() == [True, False, True, True]
    assert table["params.levels"].tolist() == [pandas.NA, pandas.NA, 2, 3]
    assert table["params.smoother"].tolist() == [pandas.NA, pandas.NA, None, "jacobi"]

    for name, given in {"export": table, "plain": pandas.DataFrame(POINTS)}.items():
        other = client.create_session(name, SPACE, "random")
        other.enqueue(pandas.DataFrame(POINTS[:1]))  # It has no column for the inactive ones.
        other.enqueue(given)
        assert points_of(other.trials()) == POINTS


@pytest.mark.filterwarnings("error")
def test_plots_show_only_the_trials_in_which_a_variable_is_active(session):
    names = ["omega", "smoother", "weights[11]", "shift[1]"]
    figure = matplotlib.figure.Figure()
    panels = ng.plot_parameters(session, names, ax=figure.subplots(4))
    figure.savefig(io.BytesIO())
    places = [{line.get_label(): line.get_xdata() for line in axes.lines} for axes in panels]
    shown = [each["feasible"][np.isfinite(each["feasible"])].tolist() for each in places]
    assert shown == [[1.5], [0, 1], [1], [0, 0, 1, 1]]
    assert ["best" in each for each in places] == [False, False, False, True]


def test_a_fork_adds_an_option_with_its_own_parameter(session):
    solver = ng.Choice([*session.space["solver"].options, "gmres"])
    restart = ng.Integer(5, 50, when="solver == 'gmres'")
    wider = session.fork("wider", {"solver": solver, "restart": restart})
    assert points_of(wider.trials()) == POINTS and wider.space["restart"] == restart


def test_minimize_starts_from_a_result_and_resumes(client):
    def run(budget):
        return ng.minimize(f, SPACE, x0=POINTS[1], max_evaluations=budget, server=client, name="s")

    assert points_of([run(1).trial]) == [POINTS[1]]
    assert run(5).nfev == 5


def test_a_calibration_has_no_error_for_an_inactive_parameter(client):
    times = np.linspace(0, 1, 20)
    measured = 2 * times + np.random.default_rng(1).normal(0, 0.01, 20)
    space = {
        "law": ng.Choice(["linear", "constant"]),
        "slope": ng.Real(0, 5, when="law == 'linear'"),
        "level": ng.Real(0, 5, when="law == 'constant'"),
    }

    def misfit(trial):
        model = trial["slope"] * times if "slope" in trial else trial["level"]
        return ng.Result(residuals=model - measured)

    session = client.create_session("s", space, max_evaluations=30, seed=1)
    session.optimize(misfit)
    fit = session.uncertainty()
    assert list(fit.standard_errors) == ["slope"] and "level" not in repr(fit)


@pytest.mark.parametrize("when", [None, "switch == 1"])
def test_a_stored_space_reads_back_as_it_was_given(client, when):
    space = {"switch": ng.Integer(0, 1)} | {
        name: type(kind)(**vars(kind) | {"when": when}) for name, kind in EVERY_KIND.items()
    }
    client.create_session("s", space, "random")
    stored = client.session("s").space
    assert list(stored.items()) == list(space.items())
