"""The guides whose samples form one Python program, run from start to end with smaller budgets."""

import re

from support.manual import samples


def follow(reader, page, budget, checks):
    program = [sample.text for sample in samples(page) if sample.language == "python"]
    program = [re.sub(r"(?<=max_evaluations=)\d+", str(budget), text) for text in program]
    reader.environment |= {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1"}
    del reader.environment["NATGRAD_SERVER"]  # The samples start a private server.
    return reader.python(*program, checks)


def test_a_fuel_blend(reader):
    checks = """
own = session.trials("enqueued = true")
assert [trial.state for trial in own] == ["retracted", "completed", "completed"]
assert 1 < result.fun < own[2].value and longer.best().value <= result.fun
assert (table["params.t1"] + table["params.t2"]).max() <= 20
assert table["metrics.flame_speed"].between(0.4, 1.1).all()
"""
    output = follow(reader, "docs/guides/rules-and-mixtures.md", 25, checks)
    assert "flame_speed" in output.splitlines()[0] and "reported in percent" in output
    assert (reader.folder / "burner.png").stat().st_size > 0


def test_tuning_a_model(reader):
    checks = """
assert result.nfev == 8 and result.fun == error_rate(result.trial) < 0.2
assert len(ng.plot_curves(tuned).lines) == 8 and tuned.fun == validation_loss(tuned.trial)
"""
    assert "error on the test images" in follow(reader, "docs/guides/tuning-a-model.md", 8, checks)
    assert (reader.folder / "digits.png").stat().st_size > 0
    assert (reader.folder / "epochs.png").stat().st_size > 0
