"""A session keeps the results of one simulator, whatever is edited and whenever."""

import re
import shutil
import sys

import pytest

NOISY = "noisy = true"
CHANGED = "the simulator has changed"
# A model prints awk's formula of x, and notes the call. The first trial is at x = 1.
MODEL = """#!/bin/sh
echo "$2" >> "$NOTES/calls"
%s
awk -v x="$1" 'BEGIN { printf "%%.17g\\n", %s }'
"""
SPACE = 'x = { type = "real", lower = -5, upper = 5, initial = 1 }'
WAIT_IN_TRIAL = """if [ "$2" = %d ]; then
  echo > "$NOTES/waiting"; until [ -e "$NOTES/go" ]; do sleep 0.01; done
fi"""


def write_model(cli, formula="(x - 1) ^ 2", first="", name="model.sh"):
    """Replaces the file as an editor does, so that a running shell goes on with the old one."""
    draft = cli.folder / "draft"
    draft.write_text(MODEL % (first, formula))
    draft.chmod(0o755)
    draft.rename(cli.folder / name)


def job(cli, evaluations, command=("./model.sh",), **more):
    words = [*command, "{{x}}", "{{trial.id}}"]
    cli.job(command=words, evaluations=evaluations, space=SPACE, **more)


def run(cli, code=0, workers=1):
    return cli("run", "job.toml", "--workers", workers, code=code).stderr


def calls(cli):
    return len((cli.folder / "calls").read_text().split())


def assert_one_function(trials, function=lambda x: (x - 1) ** 2):
    completed = [trial for trial in trials if trial["state"] == "completed"]
    assert completed
    for trial in completed:
        assert trial["value"] == pytest.approx(function(trial["params"]["x"]))


def test_an_edit_that_changes_results_stops_the_run_until_it_is_undone(cli):
    write_model(cli)
    job(cli, 6)
    run(cli)
    before = cli.trials()
    write_model(cli, "(x + 3) ^ 2 + 5")
    for evaluations in (6, 9):
        job(cli, evaluations)
        result = cli("run", "job.toml", code=2)
        assert result.stdout == ""
        assert "(file model.sh), and so have its results" in result.stderr
        assert 'In trial 1, "value" was 0, and now it is 21' in result.stderr
        assert re.search("Undo the change.*new name.*natgrad delete", result.stderr, re.DOTALL)
    assert cli.trials() == before
    write_model(cli)
    assert CHANGED not in run(cli)
    assert len(cli.trials()) == 9


@pytest.mark.parametrize("formula", ["2 * (x - 1) ^ 2", "(x - 1) ^ 2 + 100 * (x != 1)"])
def test_a_change_that_spares_the_best_trial_is_found(cli, formula):
    write_model(cli)
    job(cli, 6)
    run(cli)
    write_model(cli, formula)
    assert CHANGED in run(cli, code=2, workers=3)


def test_a_harmless_edit_is_checked_once_and_costs_no_budget(cli):
    write_model(cli)
    job(cli, 6)
    run(cli)
    write_model(cli, "x * x - 2 * x + 1", first="# Multiplied out.")
    job(cli, 8)
    assert "the same results" in run(cli)
    assert (len(cli.trials()), calls(cli)) == (8, 8 + 3)
    assert CHANGED not in run(cli)


@pytest.mark.parametrize(
    ("command", "more"),
    [
        (["sh", "{{job.dir}}/my model.sh"], ""),
        (["sh", "-c", """sh '{{job.dir}}/my model.sh' "$0" "$1" """], ""),
        (["sh", "-c", "{{job.dir}}/model.sh $0 $1; true"], ""),
        (["sh", "-c", "cd {{job.dir}} && sh model.sh $0 $1"], ""),
        (["sh", "-c", "$MODEL $0 $1"], 'environment.MODEL = "{{job.dir}}/model.sh"'),
        (["sh", "model.sh"], 'files = ["model.sh"]'),
        (["sh", "model.sh"], 'templates = ["model.sh"]'),
        (["sh", "case/model.sh"], 'files = ["case"]'),
        (["./wrapper"], ""),
    ],
)
def test_a_script_is_watched_however_it_is_reached(cli, command, more):
    (cli.folder / "case").mkdir()
    (cli.folder / "wrapper").write_text('#!/bin/sh\nexec "$(dirname "$0")/model.sh" "$@"\n')
    (cli.folder / "wrapper").chmod(0o755)
    job(cli, 2, command, more=more)
    for formula, code in (("x", 0), ("x + 1", 2)):
        for name in ("model.sh", "my model.sh", "case/model.sh"):
            write_model(cli, formula, name=name)
        message = run(cli, code)
    assert re.search(r"has changed \(.*model\.sh\)", message)


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("echo a $1", "echo a 1$1", "simulator.command"),
        ('B = "2"', 'B = "3"', "simulator.environment"),
        ("'a (", "'b (", "metric value"),
    ],
)
def test_the_jobs_own_settings_are_watched(cli, old, new, part):
    more = """environment.B = "2"\n[goal]\nconstraints.b.upper = 9
        [metrics]\nvalue = 'a (\\S+)'\nb = 'b (\\S+)'"""
    cli.job("echo a $1 b $B", space=SPACE, more=more, evaluations=1)
    run(cli)
    path = cli.folder / "job.toml"
    path.write_text(path.read_text().replace(old, new))
    assert f"has changed ({part})" in run(cli, code=2)


def test_moving_the_folder_or_adding_a_metric_repeats_nothing(cli):
    write_model(cli)
    metrics = "[metrics]\nvalue = '(\\S+)'\n"
    job(cli, 3, ["sh", str(cli.folder / "model.sh")], more=metrics)
    run(cli)
    moved = cli.folder / "else where"
    moved.mkdir()
    shutil.move(cli.folder / "model.sh", moved)
    job(cli, 4, ["sh", "{{job.dir}}/model.sh"], more=f"timeout = 60\n{metrics}side = '(\\d)'")
    shutil.move(cli.folder / "job.toml", moved)
    assert CHANGED not in cli("run", moved / "job.toml").stderr
    assert calls(cli) == 4


def test_a_huge_input_is_sampled(cli):
    with (cli.folder / "mesh").open("wb") as mesh:
        mesh.truncate(1 << 40)
    cli.job("head -c 1 {{job.dir}}/mesh | tr '\\0' 7; echo; : $1", evaluations=1)
    run(cli)
    with (cli.folder / "mesh").open("r+b") as mesh:
        mesh.write(b"8")
    assert "was 7, and now it is 8" in run(cli, code=2)


@pytest.mark.parametrize(
    ("writes", "at_first", "extra_calls"),
    [
        ("echo $2 >> {{job.dir}}/ran", "\n", 0),
        ("echo $2 | tee -a {{job.dir}}/ran >&2", None, 0),
        ("echo $2 | tee -a {{job.dir}}/ran >&2", "", 0),
        ("echo $2 | tee -a {{job.dir}}/ran >&2", "\n", 1),
    ],
)
def test_what_the_simulator_writes_is_no_change(cli, writes, at_first, extra_calls):
    if at_first is not None:
        (cli.folder / "ran").write_text(at_first)
    for evaluations in (6, 12):
        cli.job(f"{writes}; echo $1", evaluations=evaluations)
        assert CHANGED not in run(cli, workers=3)
    assert len(cli.note("ran")) == 12 + extra_calls
    assert {trial["attempt"] for trial in cli.trials()} == {1}


@pytest.mark.parametrize(
    ("script", "text", "used"),
    [
        ("main.py", "from lib.model import K\nprint(K)", "lib/model.py"),
        ("main.py", "from lib import K\nprint(K)", "lib/__init__.py"),
        ("main.sh", 'sh "$(dirname "$0")/lib/solver"', "lib/solver"),
        ("main.sh", 'echo >> "$NOTES/history"; cat $(dirname $0)/k.txt', "k.txt"),
    ],
)
def test_what_a_script_uses_is_watched_and_what_it_writes_is_not(cli, script, text, used):
    (cli.folder / "lib").mkdir()
    (cli.folder / "history").touch()
    (cli.folder / script).write_text(text)
    program = [sys.executable, "-SB"] if script.endswith(".py") else ["sh"]
    content = {"lib/solver": "#!/bin/sh\necho %d", "k.txt": "%d"}.get(used, "K = %d")
    (cli.folder / used).write_text(content % 1)
    for evaluations in (2, 4):
        job(cli, evaluations, [*program, "{{job.dir}}/" + script])
        assert CHANGED not in run(cli)
    (cli.folder / used).write_text(content % 2)
    assert f"has changed (file {used})" in run(cli, code=2)


def test_a_scattering_simulator_that_keeps_a_record_is_not_stopped(cli):
    (cli.folder / "best").write_text("0\n")
    script = """echo >> $NOTES/calls; count=$(wc -l < $NOTES/calls)
        case $count in 1|6|20) echo $count | dd of={{job.dir}}/best status=none; esac
        echo $((count % 5)) # $1"""
    cli.job(script, evaluations=20)
    assert "the same results" in run(cli)
    assert [(trial["state"], trial["attempt"]) for trial in cli.trials()] == [("completed", 1)] * 20
    assert CHANGED not in run(cli)


@pytest.mark.parametrize("name", ["result_$2", "history"])
def test_files_that_simulations_add_to_an_input_folder_are_no_change(cli, name):
    (cli.folder / "case").mkdir()
    write_model(cli, first=f'echo $$ >> "$NOTES/case/{name}"', name="case/model.sh")
    for evaluations in (3, 6, 9):
        job(cli, evaluations, ["sh", "case/model.sh"], more='files = ["case"]')
        assert CHANGED not in run(cli, workers=2)
    assert calls(cli) == 9
    (cli.folder / "case/options").touch()
    assert "has changed (file case/options)" in run(cli)


@pytest.mark.parametrize("side", ["$$", "{{trial.seed}}"])
def test_a_fork_with_a_new_constraint_repeats_nothing(cli, side):
    script = f"echo $2 >> $NOTES/calls; echo a $1 b {side}"
    metrics = "[metrics]\nvalue = 'a (\\S+)'\nb = 'b (\\S+)'\n"
    cli.job(script, evaluations=3, more=metrics)
    run(cli)
    cli.job(script, evaluations=3, more=metrics + "[goal]\nconstraints.b.upper = 1e10")
    path = cli.folder / "job.toml"
    path.write_text(path.read_text().replace('"job"', '"fork"'))
    cli("fork", "job", "job.toml", "--data", "natgrad-data")
    assert CHANGED not in run(cli)
    assert calls(cli) == 6


def test_equal_draws_of_a_rare_outcome_are_no_change(cli):
    script = "echo >> $NOTES/calls; echo $(($(wc -l < $NOTES/calls) < 3)) # $1"
    cli.job(script, search=NOISY)
    run(cli)
    cli.job(script + " A comment.", search=NOISY)
    assert "the same results" in run(cli)


def test_a_file_that_is_saved_during_a_check_stays_watched(cli):
    data = cli.folder / "k"
    data.write_text("1\n")
    script = """echo $2 >> $NOTES/calls; head -1 {{job.dir}}/k; : $1
        if [ $(wc -l < $NOTES/calls) = 4 ]; then set -- 0 0; fi\n"""
    cli.job(script + WAIT_IN_TRIAL % 0, evaluations=3)
    run(cli)
    data.write_text("1\nsaved\n")
    cli.job(script + WAIT_IN_TRIAL % 0, evaluations=5)
    process = cli.start("run", "job.toml", "--workers", 1)
    cli.note("waiting")
    data.write_text("1\nsaved again\n")
    (cli.folder / "go").touch()
    cli.finish(process)
    data.write_text("2\n")
    assert "was 1, and now it is 2" in run(cli, code=2)


def test_a_simulator_with_no_value_yet_is_simply_repaired(cli):
    write_model(cli, first="exit 1")
    job(cli, 3)
    run(cli, code=5)
    write_model(cli)
    job(cli, 6)
    assert CHANGED not in run(cli)
    assert calls(cli) == 6


def test_a_session_that_a_program_filled_is_adopted(cli, server, client):
    write_model(cli)
    job(cli, 3)
    where = ("--server", server.address)
    cli("create", "job.toml", *where)
    session = client.session("job")
    session.tell(session.ask()[0], 0.0)
    assert CHANGED not in cli("worker", "job.toml", *where).stderr
    write_model(cli, "x")
    assert CHANGED in cli("worker", "job.toml", *where, code=2).stderr


@pytest.mark.parametrize(
    ("noise", "shift"),
    [("{{trial.seed}} % 100", "0.001"), ("$(wc -l < $NOTES/calls) % 2", "50")],
    ids=["seeded", "unseeded"],
)
def test_a_noisy_session_tells_a_change_from_its_noise(cli, noise, shift):
    def run_with(change, code):
        script = f"""echo >> $NOTES/calls; awk "BEGIN {{ print {noise} + {change} }}" # $1"""
        cli.job(script, search=NOISY)
        return run(cli, code)

    run_with("0", code=0)
    assert "the same results" in run_with("0.0", code=0)
    assert "8 draws lie between" in run_with(shift, code=2)


@pytest.mark.parametrize("trial", [1, 4])
def test_a_harmless_edit_during_a_run_loses_nothing(cli, trial):
    write_model(cli, first=WAIT_IN_TRIAL % trial)
    job(cli, 6)
    process = cli.start("run", "job.toml", "--workers", 1)
    cli.note("waiting")
    write_model(cli, first="# No more waiting.")
    (cli.folder / "go").touch()
    cli.finish(process)
    assert [(trial["state"], trial["attempt"]) for trial in cli.trials()] == [("completed", 1)] * 6


@pytest.mark.parametrize(
    ("trial", "code", "function"), [(1, 0, lambda x: x + 7), (4, 2, lambda x: (x - 1) ** 2)]
)
def test_an_edit_during_a_run_mixes_no_results(cli, trial, code, function):
    write_model(cli, first=WAIT_IN_TRIAL % trial)
    job(cli, 6)
    process = cli.start("run", "job.toml", "--workers", 1)
    cli.note("waiting")
    write_model(cli, "x + 7")
    (cli.folder / "go").touch()
    cli.finish(process, code)
    assert_one_function(cli.trials(), function)


def test_of_two_different_workers_that_start_together_one_stops(cli, server):
    worker = ("worker", "job.toml", "--workers", 1, "--server", server.address)
    write_model(cli, "x + 7", first=WAIT_IN_TRIAL % 1, name="other.sh")
    job(cli, 6, ["./other.sh"])
    slow = cli.start(*worker)
    cli.note("waiting")
    write_model(cli)
    job(cli, 6)
    quick = cli.start(*worker)
    cli.wait_until(lambda: calls(cli) == 6)
    (cli.folder / "go").touch()
    assert CHANGED in cli.finish(slow, 2).stderr
    cli.finish(quick)
    assert_one_function(cli.trials("--server", server.address))


def test_many_workers_pass_a_harmless_edit_together(cli, server):
    where = ("--server", server.address)
    write_model(cli)
    job(cli, 4)
    cli("worker", "job.toml", *where)
    write_model(cli, first="# A comment.")
    cli("resume", "job", "--max-evaluations", 20, *where)
    for worker in [cli.start("worker", "job.toml", *where) for _ in range(4)]:
        cli.finish(worker)
    assert len(cli.trials(*where)) == 20
    assert CHANGED not in cli("worker", "job.toml", *where).stderr


def test_an_unsent_result_stays_with_the_simulator_that_gave_it(cli, server):
    worker = ("worker", "job.toml", "--workers", 1, "--server", server.address)
    write_model(cli, first=WAIT_IN_TRIAL % 1)
    job(cli, 3)
    process = cli.start(*worker)
    cli.note("waiting")
    server.kill()
    (cli.folder / "go").touch()
    cli.wait_until(lambda: list(cli.folder.glob("natgrad-unsent/job/*.json")))
    process.kill()
    server.start()
    write_model(cli, "x + 7")
    assert "was 0, and now it is 8" in cli(*worker, code=2).stderr
    assert [trial["value"] for trial in cli.trials("--server", server.address)] == [0]


def fork_with_format(cli, placeholder, script, more=""):
    """Runs a job without a format, and forks it into one that writes `placeholder`."""
    cli.job(evaluations=4, more=more)
    cli("run", "job.toml", "--workers", 1)
    cli.job(evaluations=2, command=["sh", "-c", script, "sh", placeholder])
    path = cli.folder / "job.toml"
    path.write_text(path.read_text().replace('"job"', '"coarse"'))
    cli("fork", "job", "job.toml", "--data", "natgrad-data")


def test_a_fork_with_a_coarser_format_runs(cli):
    fork_with_format(cli, "{{x|.1f}}", cli.SQUARE, more="[[enqueue]]\nx = 0.125")
    cli("run", "job.toml", "--workers", 1)
    assert [trial["state"] for trial in cli.trials(session="coarse")] == ["completed"] * 6


def test_a_coarser_format_does_not_hide_a_change_at_a_point_that_it_can_write(cli):
    fork_with_format(cli, "{{x|.1f}}", "echo 77", more="[[enqueue]]\nx = 0.5")
    assert "and now it is 77" in cli("run", "job.toml", code=2).stderr


def test_a_check_without_a_point_to_write_says_so(cli):
    designs = "".join(f"[[enqueue]]\nx = {x}.125\n" for x in range(4))
    fork_with_format(cli, "{{x|.1f}}", cli.SQUARE, more=designs)
    news = cli("run", "job.toml").stderr
    assert "without a check" in news
    assert "they give the same results" not in news
