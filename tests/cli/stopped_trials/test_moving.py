"""Curves and stopped trials in exports, imports and forks."""

import csv
import io
import json

import optuna
import pytest

KEPT = ("state", "value", "feasible", "params", "metrics", "stopped_early", "last_measurement")


def kept(trials, *more):
    return [{key: trial.get(key) for key in (*KEPT, *more)} for trial in trials]


def import_text(cli, name, text, code=0):
    (cli.folder / "in.txt").write_text(text)
    process = cli("import", name, "in.txt", "--json", code=code)
    return json.loads(process.stdout) if code == 0 else process.stderr


def counts(report):
    left_out = {each["cause"]: each["count"] for each in report["left_out"]}
    return report["added"], report["already_there"], left_out


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_round_trip(cli, sessions, form, noisy):
    sessions.fill("old", noisy=noisy)
    sessions.create("new", noisy=noisy)
    text = cli("export", "old", "--format", form).stdout
    assert counts(import_text(cli, "new", text)) == (7, 0, {})
    old, new = sessions.trials("old"), sessions.trials("new")
    assert [trial["id"] for trial in old if trial.get("stopped_early")] == [3, 4, 5, 7]
    assert old[4]["curve"] == {"steps": [1, 2], "values": ["Infinity", "NaN"]}
    assert kept(new) == kept(old)
    if form == "jsonl":
        assert kept(new, "curve") == kept(old, "curve")
    else:
        assert new[0]["curve"] == {"steps": [1000], "values": [1.001]}
    for name in ("old", "new"):
        assert counts(import_text(cli, name, text)) == (0, 7, {})
        assert cli.json("show", name)["progress"]["best_value"] == 1


def test_files_without_measurements_have_no_new_field(cli, sessions):
    sessions.fill("s")
    header = cli("export", "s", "--filter", "id = 2").stdout.splitlines()[0]
    assert header == (
        "id,state,value,feasible,params.x,metrics.heat,metrics.loss,reason,worker,attempt,seed,"
        "imported,start_time,end_time,failure_kind"
    )
    assert list(sessions.trials("s")[1])[3:5] == ["feasible", "params"]
    assert list(sessions.trials("s")[1])[-1] == "failure_kind"


def test_the_flag_as_people_write_it(cli, sessions):
    sessions.create("s")
    flags = ["TRUE", "True", "yes", "1", "1.0", "FALSE", "0", ""]
    rows = [f"0,{i + 1};{9 - i};1;{flag}" for i, flag in enumerate(flags)]
    text = "\r\n".join(["x;value;heat;Stopped Early", *rows])
    assert counts(import_text(cli, "s", text)) == (8, 0, {})
    assert [trial["value"] for trial in sessions.trials("s")] == [None] * 5 + [4, 3, 2]
    error = import_text(cli, "s", "x,value,heat,stopped_early\n0.5,1,1,0\n0.5,1,1,WAHR\n", code=2)
    assert 'in.txt:3: column "stopped_early": "WAHR" is not true or false' in error


def test_a_full_and_a_stopped_row_with_the_same_numbers_are_two_trials(cli, sessions):
    sessions.create("s")
    text = "x,value,heat,stopped_early,last_measurement.step\n0.5,1,1,true,3\n0.5,1,1,true,4\n"
    text += "0.5,1,1,false,9\n0.5,1,1,false,8\n"
    assert counts(import_text(cli, "s", text)) == (4, 0, {})
    assert counts(import_text(cli, "s", text)) == (0, 4, {})
    assert [trial["value"] for trial in sessions.trials("s")] == [None, None, 1, 1]


def test_an_export_that_has_lost_the_flag_is_refused(cli, sessions):
    sessions.fill("old")
    sessions.create("new")
    table = io.StringIO()
    rows = csv.reader(io.StringIO(cli("export", "old").stdout))
    csv.writer(table).writerows(row[:4] + row[5:] for row in rows)
    error = import_text(cli, "new", table.getvalue(), code=2)
    assert 'in.txt:4: column "value": is empty' in error
    lines = cli("export", "old", "--json").stdout.replace('"stopped_early":true,', "")
    assert "in.txt:3: value: is empty" in import_text(cli, "new", lines, code=2)
    assert sessions.trials("new") == []


@pytest.mark.parametrize(
    ("member", "error"),
    [
        ('"curve": {"steps": [1, 2], "values": [1]}', "curve.values: has 1 numbers"),
        ('"curve": [1, 2]', "curve.steps: must be a list"),
        ('"curve": {"steps": [-1], "values": [1]}', "step: is -1"),
        ('"last_measurement": {"value": 1}', "last_measurement.step: must be a number"),
        ('"last_measurement": {"step": -1, "value": 1}', "last_measurement.step: must be a finite"),
        ('"stopped_early": [true]', "stopped_early: must be true or false"),
    ],
)
def test_a_bad_curve_is_refused(cli, sessions, member, error):
    sessions.create("s")
    text = f'{{"params": {{"x": 0.5}}, "metrics": {{"loss": 1, "heat": 1}}, {member}}}'
    assert error in import_text(cli, "s", text, code=2)


def test_an_export_of_another_objective_gives_only_its_results(cli, sessions):
    sessions.fill("old")
    sessions.create("new", objective="heat")
    report = import_text(cli, "new", cli("export", "old", "--json").stdout)
    assert counts(report) == (3, 0, {"stopped early under another objective": 4})
    assert not any("curve" in trial for trial in sessions.trials("new"))


@pytest.mark.parametrize("form", ["csv", "json"])
def test_optunas_pruned_trials_and_intermediate_values(cli, sessions, form):
    def objective(trial):
        if trial.number == 0:
            raise optuna.TrialPruned
        trial.suggest_float("x", 0, 1)
        for step in range(12 if trial.number == 1 else 2):
            trial.report(-step * trial.number, step)
        if trial.number == 2:
            raise optuna.TrialPruned
        return 5

    study = optuna.create_study()
    study.optimize(objective, n_trials=3)
    table = study.trials_dataframe(("number", "value", "params", "state", "intermediate_values"))
    sessions.create("s", constraints=[])
    text = table.to_csv() if form == "csv" else table.to_json(orient="records")
    assert counts(import_text(cli, "s", text)) == (2, 0, {'no column "params_x"': 1})
    full, pruned = sessions.trials("s")
    assert (full["value"], full["curve"]["steps"]) == (5, list(range(12)))
    assert (pruned["value"], pruned["stopped_early"]) == (None, True)
    assert pruned["curve"] == {"steps": [0, 1], "values": [0, -2]}


@pytest.mark.parametrize("noisy", [False, True])
def test_a_fork_keeps_curves_and_stops_and_can_be_repeated(cli, sessions, noisy):
    sessions.fill("old", noisy=noisy)
    fork = ("fork", "old", "--name", "new", "--constraint", "heat=:6", "--stop-early")
    report = cli.json(*fork)
    assert counts(report) == (7, 0, {})
    assert report["session"]["spec"]["stop_early"]
    assert kept(sessions.trials("new"), "curve") == kept(sessions.trials("old"), "curve")

    sessions.tell("new", [(5, 5)], stopped_early=True)
    sessions.tell("old", [(6, 6)], stopped_early=True)
    cli("retract", "old", 3, "--reason", "wrong too")
    assert counts(cli.json(*fork)) == (1, 7, {})
    assert counts(cli.json(*fork)) == (0, 8, {})
    new = sessions.trials("new")
    assert (new[2]["state"], new[8]["curve"]) == ("retracted", {"steps": [6], "values": [6]})


@pytest.mark.parametrize(
    ("flags", "has_curves", "doubt"),
    [
        (["--constraint", "heat=:4"], True, "the best trial, 1, is left out or now infeasible"),
        (["--minimize", "loss", "--minimize", "heat"], True, "the objectives have changed"),
        (["--maximize", "loss"], False, "the objectives have changed"),
        (["--minimize", "heat"], False, "the objectives have changed"),
    ],
)
def test_a_fork_leaves_out_stops_that_may_be_wrong(cli, sessions, flags, has_curves, doubt):
    sessions.fill("old", stop_early=True)
    report = cli.json("fork", "old", "--name", "new", *flags)
    assert counts(report) == (3, 0, {"stopped early": 4})
    assert report["left_out"][0]["example"] == f"trial 3 may no longer be hopeless, as {doubt}"
    assert report["session"]["spec"]["stop_early"] == (len(flags) == 2)
    assert ("curve" in sessions.trials("new")[0]) == has_curves
    assert counts(cli.json("fork", "old", "--name", "new", *flags)) == (0, 3, {"stopped early": 4})


def test_a_rule_that_excludes_the_best_trial_leaves_out_the_stops(cli, sessions):
    sessions.fill("old")
    best = sessions.trials("old")[0]["params"]["x"]
    report = cli.json("fork", "old", "--name", "new", "--rule", f"abs(x - {best}) >= 1e-6")
    assert counts(report)[2]["stopped early"] == 4


def test_the_flags_of_a_fork_for_stopping_early(cli, sessions):
    sessions.create("s", stop_early=True)
    fork = ("fork", "s", "--name", "new")
    both = ("--minimize", "loss", "--minimize", "heat")
    assert "--stop-early: needs a single" in cli(*fork, *both, "--stop-early", code=2).stderr
    assert "excludes" in cli(*fork, "--stop-early", "--no-stop-early", code=2).stderr
    assert not cli.json(*fork, "--no-stop-early")["session"]["spec"]["stop_early"]
    assert "stop_early is dropped" in cli("fork", "s", "--name", "front", *both).stderr
