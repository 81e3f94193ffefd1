"""The reference pages' Python, with the names that they leave to the reader defined."""

import textwrap

import pytest

HEAD = """
import asyncio
import natgrad as ng
import numpy as np

client = ng.connect()
space = {"r1": ng.Real(1e2, 1e5, log=True), "x": ng.Vector(10, lower=-5, upper=5)}

def simulate(r1, x):
    return np.log10(r1 / 4700) ** 2 + x @ x

def f(trial):
    return simulate(trial["r1"], trial["x"])
"""


@pytest.fixture
def run(reader, start_server):
    """Runs samples of a page between two pieces of code, with smaller budgets."""
    reader.use_server(start_server(in_memory=True).address)

    def run(page, before, words, after):
        reader.open(f"docs/{page}.md")
        text = "".join(map(reader.take, words)).replace("=2000", "=100").replace("=500", "=100")
        if text.startswith("async "):
            text = "async def main():\n" + textwrap.indent(text, "    ")
        return reader.python(HEAD, before, text, after)

    return run


def test_a_calibration(run):
    assert run("guides/calibration", "", ["uncertainty()"], "").startswith("rate 1.5")


def test_the_loop_and_a_fork(run):
    run(
        "reference/python",
        "",
        ["session.ask(8)", "session.fork"],
        "assert session.progress.evaluations == 100 and wider.name == 'wider'",
    )


def test_own_points_and_a_retraction(run):
    run(
        "reference/python",
        "",
        ["session.ask(8)", '"r1": 4700', "session.retract"],
        "assert (session.progress.retracted, session.progress.queued) == (1, 3)",
    )


def test_formulas(run):
    after = """
[trial] = session.ask()
assert trial.derived["area"] >= 0.5 and ("omega" in trial) == (trial["solver"] == "sor")
"""
    run("reference/python", "", ['"omega"'], after)


def test_several_objectives_and_importance(run):
    before = (
        "def amplifier(width, current):\n    return current, 10 * np.log(1 + 9 * width * current)"
    )
    after = "assert cheapest.metrics['gain'] >= 25 and importance.quality > 0.5"
    output = run("reference/python", before, ['"amplifier"', "session.importance"], after)
    assert output.startswith("A front of ") and "Effects on gain over the whole space" in output


def test_early_stopping(run):
    before = """
def solver_steps(r1, x):
    return [simulate(r1, x) + 1 / step for step in range(1, 11)]
"""
    output = run("reference/python", before, ['"wing"'], "")
    assert output.startswith("40 curves; ") and "stopped early, which saved about" in output


def test_asyncio(run):
    before = "async def simulate(trial):\n    return trial['r1']"
    output = run("reference/python", before, ["connect_async"], "asyncio.run(main())")
    assert 100 <= float(output.splitlines()[-1]) < 1000


def test_models_and_analysis(run):
    before = """
session = client.create_session("glass", {"s": ng.Spins(8)}, "sparse-sngd", seed=1)
session.optimize(lambda trial: 3 * trial["s"][0] * trial["s"][1] + trial["s"].sum())
"""
    exact, _, coupling = run("reference/python", before, ["session.model()"], "").split()[:3]
    assert (exact, float(coupling)) == ("True", pytest.approx(3))


def test_minimize_and_a_private_server(run):
    run("reference/python-optimize", "", ["result.fun", "start_server"], "assert len(table) == 100")


def test_a_callback_and_a_loop_of_searches(run):
    after = "assert result.nfev == 100"
    assert run("reference/python-optimize", "", ["StopIteration", "interrupted"], after).startswith(
        "1 "
    )


def test_coming_from_scipy(run):
    run(
        "guides/python-scipy",
        "",
        ["rosen"],
        "assert np.allclose(result.x, [0.786, 0.618], atol=0.01)",
    )


def test_plots(run, reader):
    run("guides/notebooks", "import matplotlib\nmatplotlib.use('agg')", ["def beam", "savefig"], "")
    assert (reader.folder / "beam.png").stat().st_size > 0


def test_optuna(run):
    after = """
study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=5)
assert study.sampler.session.progress.evaluations == 4
"""
    run("reference/python-optimize", "import optuna", ["NatgradSampler", "NatgradPruner"], after)


def test_a_generator_under_libensemble(reader):
    reader.open("docs/reference/gest.md")
    sample = reader.take("Ensemble")
    del reader.environment["NATGRAD_SERVER"]  # The sample starts a private server.
    assert reader.python(sample) == "5.00\n"


def test_manifolds(run):
    run(
        "reference/manifolds",
        "",
        ['"camera"'],
        "assert np.allclose(rotation @ rotation.T, np.eye(3))",
    )
    before = "points = np.diag([1.0, 2, 3])\ntargets = 2 * points[[1, 2, 0]]"
    run("reference/manifolds", before, ["misfit"], "assert abs(session.best()['s'] - 2) < 1e-3")


def test_constraints(run):
    before = """
session = client.create_session("s", space)
[trial], mass, stress, clearance = session.ask(), 3, 200e6, 0.2
"""
    run(
        "reference/constraints-and-noise", before, ["clearance"], "assert session.best().value == 3"
    )


def test_a_warm_start(run):
    before = "old = client.create_session('first', space, max_evaluations=9)\nold.optimize(f)"
    run("internals/mixed", before, ["import_trials"], "assert new.best().value == old.best().value")


def test_a_space_of_many_kinds(run):
    after = "assert client.create_session('s', space).ask()[0]['length'] == 0.5"
    run("reference/spaces", "", ["ng.Choice"], after)


def test_monomials(run):
    run("reference/algorithms", "", ["bonds"], "assert client.session('chain').algorithm == 'sngd'")
