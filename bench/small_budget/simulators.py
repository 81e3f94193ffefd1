"""Design problems whose evaluations run a real simulator and read its printed output."""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from small_budget.problem import FAILURE, Array, Kind, Outputs, Problem, Real, limited

_EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def _simulate(command: str, input_name: str, text: str, output_name: str = "stdout") -> str:
    """Runs the command in an empty folder. Returns its output file, or "" if it wrote none."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / input_name).write_text(text)
        with (folder / "stdout").open("w") as stdout:
            subprocess.run(command.split(), cwd=folder, stdout=stdout, stderr=subprocess.DEVNULL)
        output = folder / output_name
        return output.read_text() if output.exists() else ""


def _number(pattern: str, text: str) -> float:
    """NaN, which makes the evaluation a failure, if the simulator did not print the number."""
    match = re.search(pattern, text, re.MULTILINE)
    return float(match[1]) if match else np.nan


_OPAMP_VARIABLES = {
    "ib": Real(1e-6, 1e-4, True),
    "w5": Real(2e-6, 1e-4, True),
    "w1": Real(2e-6, 2e-4, True),
    "l1": Real(3.5e-7, 2e-6, True),
    "w3": Real(1e-6, 1e-4, True),
    "l3": Real(3.5e-7, 2e-6, True),
    "w6": Real(2e-6, 3e-4, True),
    "w7": Real(2e-6, 3e-4, True),
    "rz": Real(100, 3e4, True),
    "cc": Real(2e-13, 1e-11, True),
}


def opamp(point: Array) -> Outputs:
    """The milliwatts of the op-amp of examples/opamp, under limits on its gain, bandwidth and phase
    margin at three process corners."""
    netlist = (_EXAMPLES / "opamp/opamp.cir").read_text()
    for name, value in zip(_OPAMP_VARIABLES, point, strict=True):
        netlist = netlist.replace("{{" + name + "}}", str(value))
    output = _simulate("ngspice -n -b opamp.cir", "opamp.cir", netlist)
    shortfalls = [
        1 - _number(rf"^{metric}_{corner}\s*=\s*(\S+)", output) / least
        for corner in ("tt", "ss", "ff")
        for metric, least in (("gain", 85), ("ugb", 50e6), ("pm", 60))
    ]
    return limited(_number(r"^power_ff\s*=\s*(\S+)", output), shortfalls)


def yagi(point: Array) -> Outputs:
    """The inverse of a four-element Yagi antenna's forward gain at 144.3 MHz, under limits on the
    wave that it reflects into 50 ohms and on its backward field.

    The variables are the elements' half lengths and then their gaps, in millimetres.
    """
    places = np.r_[0, np.cumsum(point[4:])]
    wires = [
        f"GW {tag} 11 {place:.4f} {-arm:.4f} 0 {place:.4f} {arm:.4f} 0 3"
        for tag, (place, arm) in enumerate(zip(places, point[:4], strict=True), 1)
    ]
    cards = ["CE", *wires, "GS 0 0 0.001", "GE 0", "LD 5 0 0 0 2.5e7", "EX 0 2 6 0 1 0"]
    cards += ["FR 0 1 0 0 144.3 0", "RP 0 1 2 1000 90 0 0 180", "EN", ""]
    output = _simulate("nec2c -i yagi.nec -o yagi.out", "yagi.nec", "\n".join(cards), "yagi.out")
    resistance, reactance, watts = (
        _number(rf"INPUT PARAMETERS(?:.*\n){{3}}(?: +\S+){{{column}}} +(\S+)", output)
        for column in (6, 7, 10)
    )
    # The field has five digits, where the gain in decibels has only two decimals.
    forward, backward = (
        _number(rf"^ +90\.00 +{azimuth}\.00 .* (\S+) +\S+ *$", output) for azimuth in (0, 180)
    )
    if not forward > 0:
        return FAILURE
    impedance = complex(resistance, reactance)
    reflection = abs((impedance - 50) / (impedance + 50))
    return limited(60 * watts / forward**2, reflection / 0.2 - 1, backward / forward / 0.1 - 1)


OPAMP = Problem(
    "opamp", Kind.CONSTRAINED, list(_OPAMP_VARIABLES.values()), opamp, 9, simulator="ngspice"
)
YAGI = Problem(
    "yagi",
    Kind.CONSTRAINED,
    [Real(480, 560), Real(450, 530), Real(420, 500), Real(420, 500), *[Real(150, 750)] * 3],
    yagi,
    constraint_count=2,
    simulator="nec2c",
)
