import json
import shutil

import numpy as np
from support.programs import ROOT, run

EXAMPLE = ROOT / "examples/opamp"
CORNERS = ("tt", "ss", "ff")


def measure_from_waveforms(sizes, folder):
    """Gain, bandwidth and phase margin by corner, from a sweep 20 times as fine as the job's."""
    circuit = (EXAMPLE / "opamp.cir").read_text()
    for name, value in sizes.items():
        circuit = circuit.replace("{{" + name + "}}", repr(value))
    for corner in CORNERS:
        sweep = f"ac dec 200 10 10g\nwrdata {corner}.txt v(out)\n"
        circuit = circuit.replace("ac dec 10 10 10g\n", sweep, 1)
    (folder / "check.cir").write_text(circuit)
    run("ngspice", "-n", "-b", "check.cir", cwd=folder)
    for corner in CORNERS:
        hertz, real, imaginary = np.loadtxt(folder / f"{corner}.txt", unpack=True)
        gain = real + 1j * imaginary
        unity = np.argmax(abs(gain) < 1)
        margin = 180 + np.degrees(np.unwrap(np.angle(gain)))[unity]
        yield 20 * np.log10(abs(gain[0])), hertz[unity], margin


def test_the_winner_meets_its_limits_and_some_bind(natgrad_binary, tmp_path):
    # Half the budget keeps this quick, and one worker gives the same trials every time.
    job = shutil.copytree(EXAMPLE, tmp_path / "opamp") / "job.toml"
    job.write_text(job.read_text().replace("max_evaluations = 300", "max_evaluations = 150"))
    command = ("run", job, "--workers", "1", "--json")
    session = json.loads(run(natgrad_binary, *command, cwd=tmp_path))
    best = session["best_trial"]
    assert best["value"] < 0.25
    sizes = {name: value["real"] for name, value in best["params"].items()}
    for gain_db, bandwidth, margin in measure_from_waveforms(sizes, tmp_path):
        assert gain_db > 84.99
        assert bandwidth > 49e6
        assert margin > 59

    limits = {each["metric"]: each["lower"] for each in session["spec"]["constraints"]}
    close = [name for name, limit in limits.items() if best["metrics"][name] <= 1.01 * limit]
    assert close
    assert [each["name"] for each in session["limits"] if each["name"] in limits] == close
