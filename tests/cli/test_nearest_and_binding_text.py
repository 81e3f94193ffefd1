"""What the commands say of the nearest trial, and of the limits that bind."""

import re

import natgrad as ng

SPACE = 'x = { type = "real", lower = 2, upper = 5, initial = 2 }'
DATA = ("--data", "natgrad-data")


def test_every_command_gives_the_nearest_of_a_run_without_a_feasible_trial(cli):
    cli.job(space=SPACE, search="[goal]\nconstraints.value.upper = 0.8")
    summary = "trial 1 misses value by 25%"
    table = r"the nearest is trial 1, which breaks 1 limit\n"
    table += r"  value <= 0.8  is 1  misses by 0.2 \(25%\)\n"
    run = cli("run", "job.toml", "--workers", 1, code=5)
    assert f"5 of 5 evaluations, best none yet ({summary})" in run.stderr
    for output in (run.stdout, cli("show", "job", *DATA).stdout):
        assert "nearest parameters (trial 1, infeasible)\n  x  2\n" in output
        assert re.search(table, output)
        assert "best" not in output
    assert re.search(table, cli("watch", "job", *DATA).stdout)
    assert f"- ({summary})" in cli("list", *DATA).stdout
    assert summary in cli("rerun", "job.toml", "best", *DATA, code=5).stderr
    assert summary in cli("run", "job.toml", "--dry-run").stderr

    session = cli.json("run", "job.toml", code=5)
    assert (session["nearest_trial"]["id"], session["limits"][0]["name"]) == ("1", "value")
    assert "best_trial" not in session
    shown = cli.json("show", "job", *DATA)
    assert (shown["best_params"], shown["nearest_params"]) == ({}, {"x": 2})


def test_a_run_ends_with_what_binds(cli):
    cli.job(space=SPACE, search="[goal]\nconstraints.value.upper = 1.005")
    assert cli("run", "job.toml", "--workers", 1).stdout.endswith(
        "limits and bounds that may bind (the best trial is within 1%)\n"
        "  value <= 1.005  is 1\n"
        "  x >= 2          is 2  a bound\n"
    )


def test_a_limit_of_zero_has_no_percentage(cli, server, client):
    session = client.create_session("s", {"x": ng.Real(0, 1)})
    session.import_trials([ng.Result({"x": 0.5}, 1, [3])])
    shown = cli("show", "s", "--server", server.address).stdout
    assert re.search(r"constraints\[0\] <= 0 +is 3 +misses by 3\n", shown)
