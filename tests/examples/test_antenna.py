import json

import numpy as np
import pytest
from support.programs import ROOT, run

WAVENUMBER = 2 * np.pi * 144.3e6 / 299_792_458e3  # Per millimetre.
RADIUS = 3


def solve(positions, arms, fed, modes=11):
    """The feed's impedance, and the gains in dBi forward and backward, of parallel dipoles.

    This is Galerkin's method with piecewise sinusoidal currents, whose fields have a closed form.
    nec2c uses other currents and matches at points.
    """
    k = WAVENUMBER
    x = np.repeat(positions, modes)
    half = np.repeat(2 * np.array(arms) / (modes + 1), modes)
    center = half * np.tile(np.arange(modes) - modes // 2, len(arms))

    steps = (np.arange(400) + 0.5) / 200 - 1
    weights = np.sin(k * np.outer(half, 1 - abs(steps))) * (half / 200 / np.sin(k * half))[:, None]
    along = center[:, None] + np.outer(half, steps)
    across = np.hypot(x[:, None] - x, RADIUS)[..., None]

    def wave(sources):
        distance = np.hypot(across, along - sources[:, None, None])
        return np.exp(-1j * k * distance) / distance

    ends = wave(center - half) + wave(center + half)
    field = ends - 2 * np.cos(k * half)[:, None, None] * wave(center)
    impedances = 30j * (field * weights).sum(axis=2) / np.sin(k * half)[:, None]

    feed = fed * modes + modes // 2
    currents = np.linalg.solve(impedances.T, np.eye(len(x))[feed])
    far = np.exp(1j * k * np.outer([1, -1], x)) @ (currents * weights.sum(axis=1))
    return 1 / currents[feed], *10 * np.log10(30 * abs(k * far) ** 2 / currents[feed].real)


def test_the_check_knows_the_half_wave_dipole():
    impedance, forward_dbi, _ = solve([0], [np.pi / 2 / WAVENUMBER], fed=0, modes=1)
    assert impedance == pytest.approx(73.1 + 42.5j, abs=0.5)
    assert forward_dbi == pytest.approx(2.15, abs=0.01)


def test_the_winner_is_a_matched_beam_by_another_method(natgrad_binary, tmp_path):
    job = ROOT / "examples/antenna/job.toml"
    output = run(natgrad_binary, "run", job, "--workers", "1", "--json", cwd=tmp_path)
    best = json.loads(output)["best_trial"]
    size = {name: value["real"] for name, value in best["params"].items()}
    impedance, forward_dbi, backward_dbi = solve(
        [-size["reflector_gap"], 0, size["director_gap"]],
        [size["reflector_arm"], size["driven_arm"], size["director_arm"]],
        fed=1,
    )
    print(impedance, forward_dbi, backward_dbi, best)
    assert best["value"] > 7.8
    assert forward_dbi == pytest.approx(best["value"], abs=0.2)
    assert forward_dbi - backward_dbi > 16
    reflection = abs((impedance - 50) / (impedance + 50))
    assert (1 + reflection) / (1 - reflection) < 1.3
