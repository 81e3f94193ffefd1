"""The gest-api generator under the real libEnsemble, which forks its workers."""

import subprocess
import sys

import natgrad as ng
import numpy as np
import psutil
import pytest

PROGRAM = """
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

def run(generator, count, history=None, simulator=simulate, asynchronous=False, **settings):
    ensemble = Ensemble(
        libE_specs=LibeSpecs(nworkers=3, final_gen_send=True, **settings),
        gen_specs=GenSpecs(generator=generator, vocs=vocs, initial_batch_size=4),
        sim_specs=SimSpecs(simulator=simulator, vocs=vocs),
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


@pytest.mark.parametrize("settings", ["", "asynchronous=True, gen_on_manager=True"])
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
run(generator, 4, simulator=lambda inputs: {"f": inputs["x"]})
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
