"""Which files give a result, who may read them, and what happens when their disk is full."""

import os
import stat
import subprocess

import pytest
from support.guarded_server import WORKER

FROM_FILE = (
    """files = ["case"]\n[metrics]\nvalue = { file = "case/out", pattern = 'mass (\\S+)' }"""
)
WITH_SIDE = "[metrics]\nvalue = 'f (\\S+)'\nside = 'side (\\S+)'"


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        (":", "case/out was there before the simulation"),
        ("echo no mesh >> case/out", "nothing matches"),
        ("echo mass 2 >> case/out", 2),
        ("echo mass 2 > case/out", 2),
        ("echo mass 1 > case/out", 1),
    ],
)
def test_only_what_the_simulation_wrote_is_a_result(cli, script, outcome):
    (cli.folder / "case").mkdir()
    (cli.folder / "case/out").write_text("mass 1\n")
    cli.job(script, more=FROM_FILE)
    if isinstance(outcome, str):
        assert outcome in cli("run", "job.toml", "--dry-run", code=5).stderr
    else:
        assert cli.json("run", "job.toml", "--dry-run")["result"]["metrics"] == {"value": outcome}


@pytest.mark.parametrize("end", ["\n", "\r\n", ""])
def test_only_the_rows_that_the_simulation_appended_count(cli, end):
    (cli.folder / "table").write_text("t,v\n1,-50" + end)
    more = """files = ["table"]\nconstraints = { file = "table", column = "v" }
        [metrics]\nvalue = { file = "table", column = "v" }"""
    append = f"({':' if end else 'echo'}; echo %s) >> table # $1"
    cli.job(append % "solver diverged", more=more)
    message = cli("run", "job.toml", "--dry-run", code=5).stderr
    assert 'no value for "value"' in message
    assert "has no new row" in message
    cli.job(append % "2,7", more=more)
    result = cli.json("run", "job.toml", "--dry-run")["result"]
    assert (result["metrics"], result["constraints"]) == ({"value": 7}, [7])


def test_a_template_is_no_result_of_a_persistent_simulator(cli):
    (cli.folder / "deck").write_text("{{x}}")
    more = 'persistent = true\ntemplates = ["deck"]\n[metrics]\nvalue.file = "deck"'
    cli.job(command=["sh", "-c", "read line; echo {}"], more=more)
    assert "deck was there before" in cli("run", "job.toml", "--dry-run", code=5).stderr


def test_an_old_log_does_not_fail_a_trial(cli):
    (cli.folder / "log").write_text("diverged\n")
    more = 'files = ["log"]\nfail = { pattern = "diverged", file = "log" }'
    cli.job("echo done >> log; echo $1", more=more)
    assert "the job works" in cli("run", "job.toml", "--dry-run").stderr


def test_a_value_counts_without_a_side_metric(cli):
    cli.job("echo f $1; [ $2 = 2 ] || echo side 7", evaluations=2, more=WITH_SIDE)
    assert 'trial 2 counts, but has no value for "side"' in cli("run", "job.toml").stderr
    assert [sorted(trial["metrics"]) for trial in cli.trials()] == [["side", "value"], ["value"]]
    assert {trial["state"] for trial in cli.trials()} == {"completed"}


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("echo f nan side 7 g 1", "FAILURE_KIND_NOT_FINITE"),
        ("echo side 7 g 1", "FAILURE_KIND_NOT_FINITE"),
        ("echo f 1 side 7", None),
        ("echo f 1 side 7 g 1; exit 1", None),
    ],
)
def test_a_failure_says_whether_another_goal_could_use_its_numbers(cli, script, kind):
    cli.job(script, more=f"constraints = 'g (\\S+)'\n{WITH_SIDE}")
    result = cli.json("run", "job.toml", "--dry-run", code=5)["result"]
    assert (result.get("failure_kind") == "FAILURE_KIND_NOT_FINITE") == (kind is not None)
    if kind:
        assert (result["metrics"]["side"], result["constraints"]) == (7, [1])


def test_no_secret_reaches_a_simulator_or_a_stored_reason(cli, guarded, monkeypatch):
    guarded.start()
    monkeypatch.setenv("NATGRAD_TOKEN", WORKER)
    monkeypatch.setenv("NATGRAD_POSTGRES", "postgres://natgrad:secret-password@127.0.0.1/none")
    (cli.folder / "profile").write_text(f"export NATGRAD_TOKEN={WORKER}\n")
    cli.job("""env > "$NOTES/seen"; cat "$NOTES/profile" >&2; exit 1""", evaluations=1)
    cli("worker", "job.toml", "--server", guarded.address)
    seen = (cli.folder / "seen").read_text()
    assert "NATGRAD_TOKEN=" not in seen
    assert "NATGRAD_POSTGRES=" not in seen
    [trial] = cli.trials("--server", guarded.address)
    assert trial["reason"].endswith("export NATGRAD_TOKEN=[NATGRAD_TOKEN]")


@pytest.mark.parametrize("existing", [False, True])
def test_kept_folders_and_unsent_results_are_private(cli, server, existing):
    kept, unsent = cli.folder / "natgrad-trials", cli.folder / "natgrad-unsent"
    if existing:
        (kept / "job/trial-9").mkdir(parents=True)
        (unsent / "job").mkdir(parents=True)
        (unsent / "job/old.part").touch()
    cli.job(cli.GATED, more='keep = "all"')
    cli.start("worker", "job.toml", "--workers", 1, "--server", server.address, umask=0)
    cli.note("pids")
    assert [stat.S_IMODE(path.stat().st_mode) for path in cli.scratch.iterdir()] == [0o700]
    server.kill()
    (cli.folder / "go").touch()
    cli.wait_until(lambda: list(unsent.glob("job/*.json")))
    assert (kept / "job/trial-1/natgrad.stdout").exists()
    for path in (kept, unsent, *kept.rglob("*"), *unsent.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


@pytest.fixture
def small_disk():
    """Mounts a disk of 4 MiB on a folder, and returns a file on it that leaves `room` bytes."""
    mounted = []

    def mount(folder, room):
        folder.mkdir(exist_ok=True)
        command = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
        if os.geteuid() != 0 or subprocess.run(command, capture_output=True).returncode != 0:
            pytest.skip("mounting a disk needs root")
        mounted.append(folder)
        (folder / "ballast").write_bytes(bytes((4 << 20) - room))
        return folder / "ballast"

    yield mount
    for folder in mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize(
    ("script", "more"),
    [
        ("head -c 1M /dev/zero > out && echo 12345", ""),
        ("(head -c 8190 /dev/zero | tr '\\0' ' '; echo 12345) > out; true", "value.file = 'out'"),
        ("echo 12345", "files = ['mesh']"),
    ],
    ids=["failure", "cut number", "input"],
)
def test_a_full_scratch_disk_is_waited_out(cli, small_disk, script, more):
    ballast = small_disk(cli.scratch, room=8192)
    (cli.folder / "mesh").write_bytes(bytes(1 << 20))
    more = more.replace("value.", "[metrics]\nvalue.")
    cli.job(script, evaluations=1, more=f"retry.delay = 0.05\n{more}")
    process = cli.start("run", "job.toml", "--workers", 1)
    assert any("is tried again" in line for line in process.stderr)
    ballast.unlink()
    cli.finish(process)
    assert [trial["value"] for trial in cli.trials()] == [12345]


def test_a_run_goes_on_when_its_store_has_room_again(cli, small_disk):
    ballast = small_disk(cli.folder / "disk", room=1 << 20)
    cli.job("""echo $2 >> "$NOTES/calls"; echo $1""", evaluations=60)
    process = cli.start("run", "job.toml", "--workers", 2, "--data", "disk/data")
    assert any("results are kept for it" in line for line in process.stderr)
    ballast.unlink()
    cli.finish(process)
    assert [trial["state"] for trial in cli.trials("--data", "disk/data")] == ["completed"] * 60
    assert len(cli.note("calls")) == 60


def test_a_result_waits_in_memory_while_the_unsent_folder_is_full(cli, small_disk, server):
    small_disk(cli.folder / "natgrad-unsent", room=0)
    cli.job(cli.GATED, evaluations=1)
    worker = cli.start("worker", "job.toml", "--workers", 1, "--server", server.address)
    cli.note("pids")
    server.kill()
    (cli.folder / "go").touch()
    cli.wait_until((cli.folder / "natgrad-unsent/job").exists)
    server.start()
    cli.finish(worker)
    assert [trial["value"] for trial in cli.trials("--server", server.address)] == [1]
    assert cli.names(cli.folder / "natgrad-unsent/job") == []
