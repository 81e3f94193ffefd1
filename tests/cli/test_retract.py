"""Taking back wrong results with `natgrad retract`."""

import pytest

DATA = ("--data", "natgrad-data")
DESIGNS = "".join(f"[[enqueue]]\nx = {x}\n" for x in (1, 2, 3, 4))


@pytest.fixture
def finished(cli):
    """Trials 1 to 3 have the values 0, 1 and 4, and trial 4 has failed."""
    cli.job(f'[ "$1" != 4.0 ] && {cli.SQUARE}', evaluations=4, more=DESIGNS)
    cli("run", "job.toml", "--workers", 1)


def test_the_new_best_is_printed_and_the_trial_stays_on_record(cli, finished):
    printed = cli("retract", "job", 1, 4, "--reason", "a wrong mesh", *DATA).stdout
    assert printed.split()[:7] == ["retracted", "2", "best", "value", "1", "(trial", "2)"]
    assert cli.json("retract", "job", 1, "--reason", "again", *DATA)["already_retracted"] == 1
    assert "2 completed; 2 retracted" in cli("show", "job", *DATA).stdout
    assert "best 1, 2 retracted" in cli("watch", "job", *DATA).stdout
    assert "a wrong mesh" in cli("rerun", "job.toml", 1, *DATA).stdout
    assert cli.json("rerun", "job.toml", "best", *DATA)["trial"]["id"] == "2"


def test_one_bad_argument_retracts_nothing(cli, finished):
    assert "99" in cli("retract", "job", 1, 99, "--reason", "wrong", *DATA, code=4).stderr
    assert '"last"' in cli("retract", "job", 1, "last", "--reason", "wrong", *DATA, code=2).stderr
    assert "--reason" in cli("retract", "job", 1, *DATA, code=2).stderr
    assert "retracted" not in {trial["state"] for trial in cli.trials()}


@pytest.mark.parametrize("form", [(), ("--json",)])
@pytest.mark.parametrize("has_the_results", [False, True])
def test_a_retraction_goes_through_export_and_import(cli, finished, form, has_the_results):
    def outcomes(*where):
        keys = ("state", "reason", "value", "metrics", "failure_kind", "params")
        return [[trial.get(key) for key in keys] for trial in cli.trials(*where)]

    def copy():
        (cli.folder / "export").write_text(cli("export", "job", *form, *DATA).stdout)
        assert cli("import", "job", "export", "--data", "copy").stderr == ""

    cli.job()
    cli("create", "job.toml", "--data", "copy")
    if has_the_results:
        copy()
    cli("retract", "job", 1, 4, "--reason", "a wrong mesh", *DATA)
    for _ in range(2):
        copy()
        assert outcomes("--data", "copy") == outcomes()


def test_the_best_is_retracted_and_the_job_does_not_enqueue_it_again(cli, finished):
    assert "(trial 2)" in cli("retract", "job", "best", "--reason", "wrong", *DATA).stdout
    cli("create", "job.toml", *DATA)
    assert len(cli.trials()) == 4


def test_an_export_in_any_order_keeps_a_confirmed_result(cli, finished):
    def import_export(folder, *flags):
        (cli.folder / "export").write_text(cli("export", "job", *flags, *DATA).stdout)
        return cli("import", "job", "export", "--data", folder).stdout

    cli.job(evaluations=5)
    cli("create", "job.toml", "--data", "copy")
    import_export("copy")
    cli("retract", "job", 1, "--reason", "a doubt", *DATA)
    assert "retracted 1" in " ".join(import_export("copy").split())
    cli("enqueue", "job", "--set", "x=1", *DATA)
    cli("run", "job.toml")
    assert "stays retracted" in import_export("copy", "--filter", "state = completed")
    for folder in ("natgrad-data", "copy"):
        import_export(folder, "--order-by", "id desc")
        states = [trial["state"] for trial in cli.trials("--data", folder)]
        assert states == ["retracted", "completed", "completed", "failed", "completed"]


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_a_withdrawn_design_is_left_out_of_copies(cli, finished, form):
    cli("enqueue", "job", "--set", "x=2.5", *DATA)
    cli("retract", "job", 5, "--reason", "a typo", *DATA)
    (cli.folder / "export").write_text(cli("export", "job", *form, *DATA).stdout)
    for command in (("import", "job", "export"), ("fork", "job", "--name", "other")):
        assert [each["cause"] for each in cli.json(*command, *DATA)["left_out"]] == ["no result"]


def test_a_mended_simulator_is_not_compared_with_a_retracted_result(cli):
    wrong_at_one = f'if [ "$1" = 1.0 ]; then echo -7; else {cli.SQUARE}; fi'
    cli.job(wrong_at_one, evaluations=4, more=DESIGNS)
    cli("run", "job.toml", "--workers", 1)
    cli.job(evaluations=5, more=DESIGNS)
    assert "In trial 1" in cli("run", "job.toml", code=2).stderr
    cli("retract", "job", 1, "--reason", "a bug in the script", *DATA)
    cli("enqueue", "job", "--set", "x=1", *DATA)
    best = cli.json("run", "job.toml")["best_trial"]
    assert (best["id"], best["value"]) == ("5", 0)
