"""A session's labels, from job files and from `natgrad label`."""

DATA = ("--data", "natgrad-data")


def test_a_job_sets_only_the_labels_that_it_names(cli):
    cli.job(more='[labels]\nteam = "rf"\nstage = "draft"')
    cli("run", "job.toml")
    cli("label", "job", "note=a=b, c", "team=power", "lot.size=7", *DATA)
    cli.job(more='[labels]\nteam = "rf"')
    assert "has changed" not in cli("run", "job.toml").stderr
    printed = cli("label", "job", "--remove", "lot.size", *DATA).stdout
    assert printed.split() == ["note", "a=b,", "c", "stage", "draft", "team", "rf"]
    assert "note=a=b, c, stage=draft, team=rf" in cli("show", "job", *DATA).stdout


def test_list_shows_labels_only_if_there_are_some_and_filters_by_them(cli):
    cli.job()
    cli("create", "job.toml", *DATA)
    cli("fork", "job", "--name", "other", *DATA)
    assert "LABELS" not in cli("list", *DATA).stdout
    cli("label", "other", "team=rf", *DATA)
    header, row = cli("list", "--filter", "labels.team = rf", *DATA).stdout.splitlines()
    assert (header.split()[-1], row.split()[0], row.split()[-1]) == ("LABELS", "other", "team=rf")


def test_bad_labels_are_named(cli):
    for value in ("7", f'"{"a" * 300}"'):
        cli.job(more=f"[labels]\nteam = {value}")
        assert ": labels" in cli("create", "job.toml", *DATA, code=2).stderr
    assert cli.json("list", *DATA) == []
    assert "must be KEY=VALUE" in cli("label", "job", "team", *DATA, code=2).stderr
    assert "is also given" in cli("label", "job", "a=1", "--remove", "a", *DATA, code=2).stderr
