"""Stopping after so many evaluations without a gain."""

DATA = ("--data", "natgrad-data")


def test_a_stalled_run_stops_and_says_how_to_go_on(cli):
    # The value is the trial's id, so only the first trial is a gain.
    cli.job("echo $2", evaluations="50\nmax_stall = 3")
    run = cli("run", "job.toml", "--workers", 1)
    assert "3 of 3 evaluations without a gain" in run.stdout
    assert "raise max_stall above 3" in run.stderr
    assert len(cli.trials()) == 4

    refusal = cli("resume", "job", "--max-stall", 3, *DATA, code=1)
    assert "give --max-stall above 3, or --no-max-stall" in refusal.stderr
    cli("resume", "job", "--max-stall", 5, *DATA)
    progress = cli.json("run", "job.toml", "--workers", 1)["progress"]
    assert (progress["stop_reason"], progress["evaluations"]) == ("STOP_REASON_MAX_STALL", "6")

    forked = cli.json("fork", "job", "--name", "patient", "--max-stall", 20, *DATA)
    assert forked["session"]["budget"]["max_stall"] == "20"


def test_the_limit_can_be_removed(cli):
    cli.job("echo $2", evaluations="7\nmax_stall = 2")
    cli("run", "job.toml", "--workers", 1)
    assert "max_stall" not in cli.json("resume", "job", "--no-max-stall", *DATA)["budget"]
    assert cli.json("run", "job.toml", "--workers", 1)["progress"]["evaluations"] == "7"
    assert "give --max-evaluations above 7" in cli("resume", "job", *DATA, code=1).stderr
