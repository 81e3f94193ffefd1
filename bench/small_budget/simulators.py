"""Design problems whose evaluations run a real simulator and read its printed output."""

import functools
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


OPAMP_VARIABLES = {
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


_CORNERS = ("tt", "ss", "ff")


@functools.lru_cache(maxsize=1)
def opamp_metrics(*point: float) -> dict[str, float]:
    """All that the netlist of examples/opamp prints."""
    netlist = (_EXAMPLES / "opamp/opamp.cir").read_text()
    for name, value in zip(OPAMP_VARIABLES, point, strict=True):
        netlist = netlist.replace("{{" + name + "}}", str(value))
    output = _simulate("ngspice -n -b opamp.cir", "opamp.cir", netlist)
    names = [
        f"{metric}_{corner}" for corner in _CORNERS for metric in ("power", "gain", "ugb", "pm")
    ]
    return {name: _number(rf"^{name}\s*=\s*(\S+)", output) for name in names}


def opamp(point: Array) -> Outputs:
    """The milliwatts of the op-amp of examples/opamp, under limits on its gain, bandwidth and phase
    margin at three process corners."""
    metrics = opamp_metrics(*point)
    shortfalls = [
        1 - metrics[f"{metric}_{corner}"] / least
        for corner in _CORNERS
        for metric, least in (("gain", 85), ("ugb", 50e6), ("pm", 60))
    ]
    return limited(metrics["power_ff"], shortfalls)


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


_ARCH_ELEMENTS = 12


def _arch_deck(rise: float, skew: float, depths: Array) -> str:
    """A row of eight-node plane-stress elements, in millimetres, newtons and tonnes."""
    along = np.linspace(0, 1, 2 * _ARCH_ELEMENTS + 1)
    axis = 2000 * along + 4j * rise * along * (1 - along) * (1 + skew * (1 - 2 * along))
    normal = 1j * np.exp(1j * np.angle(np.gradient(axis)))
    depth = np.interp(along, np.linspace(0, 1, len(depths)), depths)
    # Each station along the axis has three nodes, numbered from the underside up.
    nodes = (axis[:, None] + np.outer(normal * depth, [-0.5, 0, 0.5])).ravel()
    cards = ["*NODE, NSET=NODES"]
    cards += [f"{number}, {at.real:.6f}, {at.imag:.6f}" for number, at in enumerate(nodes, 1)]
    cards += ["*ELEMENT, TYPE=CPS8, ELSET=ARCH"]
    for element in range(_ARCH_ELEMENTS):
        corners_then_sides = 6 * element + np.array([1, 7, 9, 3, 4, 8, 6, 2])
        cards.append(", ".join(map(str, [element + 1, *corners_then_sides])))
    cards += ["*MATERIAL, NAME=STEEL", "*ELASTIC", "210000, 0.3", "*DENSITY", "7.85e-9"]
    cards += ["*SOLID SECTION, ELSET=ARCH, MATERIAL=STEEL", "20", "*BOUNDARY"]
    cards += [f"{node}, 1, 2" for node in (1, 2, 3, len(nodes) - 2, len(nodes) - 1, len(nodes))]
    cards += ["*STEP", "*FREQUENCY", "1", "*END STEP", "*STEP", "*STATIC", "*CLOAD"]
    cards += [
        f"{6 * joint + 3}, 2, {-9000 if joint < 6 else -3000}" for joint in range(1, _ARCH_ELEMENTS)
    ]
    cards += ["*NODE PRINT, NSET=NODES", "U", "*EL PRINT, ELSET=ARCH", "S"]
    cards += ["*EL PRINT, ELSET=ARCH, TOTALS=ONLY", "EVOL", "*END STEP", ""]
    return "\n".join(cards)


def arch(point: Array) -> Outputs:
    """The kilograms of a clamped steel arch of 2 m span under a lopsided load, with limits on the
    stress in each quarter, the deflection and the first natural frequency.

    The variables are the rise, the skew of the crown, and the depths at five stations.
    """
    output = _simulate(
        "ccx arch", "arch.inp", _arch_deck(point[0], point[1], point[2:]), "arch.dat"
    )
    if "total volume" not in output:
        return FAILURE
    movements, stresses, volume = (
        np.loadtxt(output.partition(title)[2].split("\n\n")[1].splitlines())
        for title in ("displacements", "stresses", "total volume")
    )
    normal, shear = stresses[:, 2:5], stresses[:, 5:]
    differences = normal - np.roll(normal, 1, axis=1)
    von_mises = np.sqrt((differences**2).sum(axis=1) / 2 + 3 * (shear**2).sum(axis=1))
    return limited(
        7.85e-6 * float(volume),
        von_mises.reshape(4, -1).max(axis=1) / 200 - 1,
        -movements[:, 2].min() / 3 - 1,
        1 - _number(r"^ +1 +\S+ +\S+ +(\S+) +\S+ *$", output) / 110,
    )


OPAMP = Problem(
    "opamp", Kind.CONSTRAINED, list(OPAMP_VARIABLES.values()), opamp, 9, simulator="ngspice"
)
YAGI = Problem(
    "yagi",
    Kind.CONSTRAINED,
    [Real(480, 560), Real(450, 530), Real(420, 500), Real(420, 500), *[Real(150, 750)] * 3],
    yagi,
    constraint_count=2,
    simulator="nec2c",
)
ARCH = Problem(
    "arch",
    Kind.CONSTRAINED,
    [Real(100, 700), Real(-0.3, 0.7), *[Real(10, 100, True)] * 5],
    arch,
    constraint_count=6,
    simulator="ccx",
)
