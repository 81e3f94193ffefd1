import re

import pytest


def values_of(cli, settings):
    cli.job(space=f'x = {{ type = "real", {settings} }}', evaluations=500)
    assert cli.json("run", "job.toml")["progress"]["stop_reason"] == "STOP_REASON_EXHAUSTED"
    return sorted(trial["params"]["x"] for trial in cli.trials())


@pytest.mark.parametrize(
    ("series", "lower", "upper", "values"),
    [
        ("E3", 1e-10, 1e-9, [1e-10, 2.2e-10, 4.7e-10, 1e-9]),
        ("e6", 3, 16, [3.3, 4.7, 6.8, 10, 15]),
        ("E12", 2.7e-9, 8.2e-9, [2.7e-9, 3.3e-9, 3.9e-9, 4.7e-9, 5.6e-9, 6.8e-9, 8.2e-9]),
        ("E24", 2400, 5100, [2400, 2700, 3000, 3300, 3600, 3900, 4300, 4700, 5100]),
        ("E48", 0.9, 1.1, [0.909, 0.953, 1, 1.05, 1.1]),
        ("E96", 47e3, 52e3, [47500, 48700, 49900, 51100]),
        ("E192", 900, 935, [909, 920, 931]),
    ],
)
def test_a_series_gives_exactly_its_standard_values(cli, series, lower, upper, values):
    assert values_of(cli, f'lower = {lower}, upper = {upper}, series = "{series}"') == values
    shown = cli("show", "job", "--data", "natgrad-data").stdout
    assert re.search(rf"\n  x +\S+ +\({series.upper()}\)\n", shown)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('lower = 5, upper = 9, series = "E3"', "E3 has no value from 5 to 9"),
        ('lower = 0, upper = 9, series = "E3"', "space.x.lower: must be above 0"),
        ('lower = 1, upper = 9, series = "E3", step = 1', "cannot be combined with a step"),
        ('lower = 1, upper = 9, series = "E3", values = [1]', "cannot be combined with values"),
        ('lower = 1, upper = 9, series = "E25"', 'space.x.series: "E25" is unknown'),
    ],
)
def test_a_bad_series_is_refused_at_its_line(cli, settings, message):
    cli.job(space=f'x = {{ type = "real", {settings} }}')
    error = cli("run", "job.toml", code=2).stderr
    assert "job.toml:3: " in error
    assert message in error
