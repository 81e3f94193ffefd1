"""The gest-api generator under the real libEnsemble, which forks its workers."""

import subprocess
import sys

import natgrad as ng
import numpy as np
import psutil
import pytest

PROGRAM = """
import os, time
import natgrad as ng
import numpy as np
from gest_api.vocs import VOCS
from libensemble import Ensemble
from libensemble.alloc_funcs.start_only_persistent import only_persistent_gens
from libensemble.specs import AllocSpecs, ExitCriteria, GenSpecs, LibeSpecs, SimSpecs
from natgrad.gest import NatgradGenerator

vocs = VOCS(
    variables={"x": [-5, 5], "y": [-5, 5], "solver": {"cg", "sor"}},
    objectives={"f": "MINIMIZE"},
    constraints={"sum": ["GREATER_THAN", 0]},
    constants={"offset": 2},
)

def simulate(inputs):
    x, y = inputs["x"], inputs["y"]
    f = (x - 1) ** 2 + (y + inputs["offset"]) ** 2 + (inputs["solver"] == "cg")
    return {"f": f if y < 3 else np.nan, "sum": x + y}

def run(
    generator, count, history=None, simulator=simulate, asynchronous=False, own=False, **settings
):
    specs = generator.libensemble_specs(simulator, initial_batch_size=4)
    if own:
        specs["gen_specs"] = GenSpecs(generator=generator, vocs=vocs, initial_batch_size=4)
        specs["sim_specs"] = SimSpecs(simulator=simulator, vocs=vocs)
    ensemble = Ensemble(
        **specs,
        libE_specs=LibeSpecs(nworkers=3, final_gen_send=True, **settings),
        alloc_specs=AllocSpecs(alloc_f=only_persistent_gens, user={"async_return": asynchronous}),
        exit_criteria=ExitCriteria(sim_max=count),
        H0=history,
    )
    history = ensemble.run()[0]
    np.save("history.npy", history[history["sim_ended"]])
    return np.load("history.npy")
"""


@pytest.fixture
def run(natgrad_binary, monkeypatch, working_directory):
    """Runs a program, sees that it leaves no server, and returns its last history."""
    monkeypatch.setenv("NATGRAD_BINARY", str(natgrad_binary))

    def servers():
        processes = psutil.process_iter(["cwd", "cmdline"])
        here = [each for each in processes if each.info["cwd"] == str(working_directory)]
        return [each for each in here if "off" in each.info["cmdline"] and each.ppid() != mine]

    mine = psutil.Process().pid

    def run(text):
        subprocess.run([sys.executable, "-c", PROGRAM + text], check=True)
        assert not psutil.wait_procs(servers(), timeout=30)[1]
        return np.load("history.npy")

    return run


def best_of(history):
    return np.nanmin(history["f"][history["sum"] > 0])


@pytest.mark.parametrize("settings", ["own=True", "asynchronous=True, gen_on_manager=True"])
def test_an_ensemble_finds_the_optimum_and_stores_every_result(run, settings):
    generator = "NatgradGenerator(vocs, max_evaluations=62, seed=1, data='data')"
    history = run(f"run({generator}, 62, {settings})")
    assert best_of(history) == pytest.approx(0.5, abs=0.05)
    with ng.start_server("data") as client:
        session = client.session("gest")
        assert session.best().value == best_of(history)
        progress = session.progress
    assert (progress.evaluations, progress.imported, progress.running) == (len(history), 0, 0)
    assert progress.failed == np.isnan(history["f"]).sum()


def test_a_restart_from_a_history_on_a_client_that_was_forked(run, server, client):
    history = run(f"""
history = run(NatgradGenerator(vocs, seed=1), 8)
client = ng.connect({server.address!r})
run(NatgradGenerator(vocs, seed=1, server=client, name="again"), 8, history)
""")
    progress = client.session("again").progress
    assert (progress.imported, progress.evaluations) == (8, 8)
    assert len(set(zip(history["x"], history["y"], history["solver"], strict=True))) == 16


def test_a_generator_that_is_forked_after_use_keeps_its_results(run):
    history = run("""
generator = NatgradGenerator(
    VOCS(variables={"x": {0, 1, 2}, "y": {0, 1}, "solver": {"sor"}}, objectives={"f": "MINIMIZE"})
)
generator.ingest([{"x": 0, "y": y, "solver": "sor", "f": y} for y in (0, 1)])
vocs.constants = {}
run(generator, 4, simulator=lambda inputs: {"f": inputs["x"]}, own=True)
""")
    assert sorted(history["x"]) == [1, 1, 2, 2]


def test_an_aborted_ensemble_leaves_no_server_and_can_be_resumed(run):
    history = run("""
def broken(inputs):
    raise RuntimeError("no licence")

try:
    run(NatgradGenerator(vocs, data="data"), 8, simulator=broken)
except Exception:
    run(NatgradGenerator(vocs, data="data"), 8)
""")
    with ng.start_server("data") as client:
        progress = client.session("gest").progress
    assert (progress.completed + progress.failed, progress.running) == (len(history), 0)


def test_a_missing_output_is_a_failure_and_a_true_zero_is_a_value(run):
    history = run("""
from gest_api.vocs import LessThanConstraint

vocs = VOCS(
    variables={"x": set(range(8))},
    objectives={"f": "MINIMIZE"},
    constraints={"faults": LessThanConstraint(value=1, dtype=int)},
    observables={"mass"},
)
RETURNED = [
    {"f": 0, "faults": 0, "mass": 0},
    {"f": 0.0, "faults": 0},
    {"faults": 0},
    {"f": 1},
    {"f": 1, "faults": None},
    {"f": np.ma.masked, "faults": 0},
    {},
    None,
]
run(NatgradGenerator(vocs, data="data"), 8, simulator=lambda inputs: RETURNED[inputs["x"]])
""")
    with ng.start_server("data") as client:
        trials = sorted(client.session("gest").trials(), key=lambda trial: trial["x"])
    assert [trial.state for trial in trials] == ["completed"] * 2 + ["failed"] * 6
    assert trials[0].metrics == {"f": 0, "faults": 0, "mass": 0}
    assert trials[1].metrics == {"f": 0, "faults": 0}
    assert sorted(history["x"][np.isnan(history["f"])]) == [2, 5, 6, 7]


def test_the_points_of_a_history_that_have_no_result_are_not_zeros(run):
    run("""
history = run(NatgradGenerator(vocs, seed=1), 4)
for field in ("f", "sum", "sim_started", "sim_ended", "gen_informed"):
    history[field][-1] = 0

def waiting_for_the_generator(inputs):
    while not os.path.exists("data"):
        time.sleep(0.01)
    return simulate(inputs)

run(NatgradGenerator(vocs, data="data"), 5, history, waiting_for_the_generator)
""")
    with ng.start_server("data") as client:
        trials = client.session("gest").trials()
    assert sum(trial.imported for trial in trials) >= 3
    assert all(trial.value != 0 for trial in trials)
