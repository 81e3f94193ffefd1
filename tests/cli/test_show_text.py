"""Details of what `natgrad show` prints."""

import re

DATA = ("--data", "natgrad-data")


def test_probabilities_name_their_options(cli):
    space = 'x = { type = "choice", options = ["cg", 7] }'
    cli.job(space=space, search='algorithm = "sngd"')
    cli("create", "job.toml", *DATA)
    assert re.search(r"x +cg: 0.5, 7: 0.5\n", cli("show", "job", *DATA).stdout)


def test_a_value_within_rounding_of_its_bound_is_printed_as_the_bound(cli):
    space = 'x = { type = "real", lower = 0.01, upper = 1, log = true }'
    cli.job("echo $1", 1, space, more="[[enqueue]]\nx = 0.010000000000000005")
    printed = cli("run", "job.toml").stdout
    assert "\n  x  0.01\n" in printed
    assert "x >= 0.01  is 0.01  a bound" in printed
