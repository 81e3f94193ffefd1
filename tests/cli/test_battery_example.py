import csv
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import least_squares

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/battery"
# What the synthetic measurements were made from.
TRUTH = [0.024, 0.013, 11, 0.021, 170, 4.08, 0.8, 0.5]


def test_the_fit_and_its_errors_are_scipys(cli, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    session = cli.json("run", EXAMPLE / "job.toml", "--workers", 1)

    voltages = runpy.run_path(str(EXAMPLE / "cell.py"))["voltages"]
    rows = np.array(list(csv.reader((EXAMPLE / "pulses.csv").read_text().splitlines()))[1:], float)
    fit = least_squares(
        lambda x: (np.fromiter(voltages(rows[:, :2], x), float) - rows[:, 2]) / 0.001,
        TRUTH,
        x_scale=TRUTH,
    )
    errors = np.sqrt(np.diag(np.linalg.inv(fit.jac.T @ fit.jac)) * 2 * fit.cost / (300 - 8))
    assert session["progress"]["best_value"] == pytest.approx(2 * fit.cost, abs=1)
    variables = session["uncertainty"]["variables"]
    assert [each["standard_error"] for each in variables] == pytest.approx(errors, rel=0.1)
    assert np.all(np.abs([each["value"] for each in variables] - fit.x) < errors)
