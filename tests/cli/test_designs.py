"""Exploring with a space-filling design, and searching on from its results."""

import pytest

DATA = ("--data", "natgrad-data")


@pytest.mark.parametrize("algorithm", ["sobol", "latin-hypercube", "grid"])
def test_a_fork_to_auto_searches_on_from_a_design(cli, algorithm):
    cli.job(search=f'algorithm = "{algorithm}"', evaluations=8)
    cli("run", "job.toml")
    quarters = {min(int((trial["params"]["x"] + 5) / 2.5), 3) for trial in cli.trials()}
    assert quarters == {0, 1, 2, 3}
    changes = ["--name", "search", "--algorithm", "auto", "--max-evaluations", 10]
    assert cli.json("fork", "job", *changes, *DATA)["added"] == 8
    session = cli.json("run", "job.toml", "--session", "search", "--workers", 1)
    assert session["progress"]["best_value"] < 1e-4
