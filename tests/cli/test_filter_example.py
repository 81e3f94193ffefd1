import subprocess
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/filter"

# Raw waveforms, on a finer grid and for longer than the example looks.
CHECK = """
.control
ac dec 200 500 50k
wrdata gain.txt vdb(out)
tran 1u 5m
wrdata pulse.txt v(out)
quit
.endc
.end
"""


def check_circuit(parts, folder):
    """The RMS error in dB, and the largest output after the first millisecond."""
    circuit = (EXAMPLE / "filter.cir").read_text().partition(".control")[0]
    for name, value in parts.items():
        circuit = circuit.replace("{{" + name + "}}", repr(value))
    (folder / "check.cir").write_text(circuit + CHECK)
    subprocess.run(["ngspice", "-n", "-b", "check.cir"], cwd=folder, check=True)

    hertz, gain_db = np.loadtxt(folder / "gain.txt", unpack=True)
    chebyshev = np.polynomial.Chebyshev.basis(3)(hertz / 10e3)
    target_db = 20 * np.log10(2 / np.hypot(1, np.sqrt(10**0.05 - 1) * chebyshev))
    seconds, volts = np.loadtxt(folder / "pulse.txt", unpack=True)
    return np.sqrt(np.mean((gain_db - target_db) ** 2)), np.abs(volts[seconds > 1e-3]).max()


def test_the_winner_meets_the_target_and_is_stable(cli):
    session = cli.json("run", EXAMPLE / "job.toml", "--workers", 2)
    assert session["progress"]["stop_reason"] == "STOP_REASON_TARGET"
    parts = {name: value["real"] for name, value in session["best_trial"]["params"].items()}
    error_db, ringing_volts = check_circuit(parts, cli.folder)
    assert error_db < 0.1
    assert ringing_volts < 1e-3


def test_the_winner_on_standard_parts_is_stable_too(cli):
    session = cli.json("run", EXAMPLE / "e24.toml", "--workers", 1)
    assert session["progress"]["stop_reason"] == "STOP_REASON_TARGET"
    parts = {name: value["real"] for name, value in session["best_trial"]["params"].items()}
    e24 = "10 11 12 13 15 16 18 20 22 24 27 30 33 36 39 43 47 51 56 62 68 75 82 91"
    standard = {float(f"{digits}e{power}") for digits in e24.split() for power in range(-11, 5)}
    assert set(parts.values()) <= standard
    error_db, ringing_volts = check_circuit(parts, cli.folder)
    assert error_db < 0.1
    assert ringing_volts < 1e-3
