import math
import runpy
import sys
from pathlib import Path

import pytest
from scipy.optimize import brentq

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/heat_sink"
SINK = runpy.run_path(str(EXAMPLE / "sink.py"))


def test_a_straight_fin_ends_at_the_textbook_temperature():
    fins, height, root = 10, 0.05, 0.001

    def watts(rise):
        film = SINK["film_coefficient"]((0.1 - fins * root) / (fins - 1), rise)
        decay = math.sqrt(2 * film / (200 * root))
        area = 2 * fins * math.tanh(decay * height) / decay + 0.1 - fins * root
        return film * area * 0.1 * rise

    *_, steady = SINK["base_temperatures"](fins, height, root, 1)
    assert steady == pytest.approx(25 + brentq(lambda rise: watts(rise) - 30, 1, 500), abs=0.02)


def test_the_job_reports_curves_and_its_best_trial_ran_to_the_end(cli, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    job = (EXAMPLE / "job.toml").read_text().replace("{{job.dir}}", str(EXAMPLE))
    (cli.folder / "job.toml").write_text(job.replace("evaluations = 60", "evaluations = 10"))
    session = cli.json("run", "job.toml", "--workers", 2)

    best = session["best_trial"]
    point = {name: float(*value.values()) for name, value in best["params"].items()}
    *_, steady = SINK["base_temperatures"](
        int(point["fins"]), point["height"] / 1000, point["root"] / 1000, point["taper"]
    )
    assert session["spec"]["stop_early"]
    assert best["value"] == pytest.approx(steady, abs=0.001)
    assert best["metrics"]["mass"] <= 200
    assert best["last_measurement"] == {"step": 300, "value": best["value"]}
