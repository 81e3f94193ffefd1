"""The commands on a session that has a front."""

import re

import natgrad as ng
import pytest

DATA = ("--data", "natgrad-data")
SPACE = 'x = { type = "real", lower = 0, upper = 1 }\ny = { type = "real", lower = 0, upper = 1 }'
SCRIPT = """awk "BEGIN { printf \\"cost %.17g gain %.17g\\", $1 + $2 / 50, sqrt($1) }" """
BOTH = 'objectives = { cost = "minimize", gain = "maximize" }\n'
METRICS = "[metrics]\ncost = 'cost (\\S+)'\ngain = 'gain (\\S+)'\n"


def write_job(cli, goal=BOTH, evaluations=30, search=""):
    command = ["sh", "-c", SCRIPT, "sh", "{{x}}", "{{y}}"]
    more = "[goal]\n" + goal + METRICS
    search = 'algorithm = "sobol"\n' + search
    cli.job(command=command, space=SPACE, evaluations=evaluations, search=search, more=more)


def undominated(trials):
    points = {each["id"]: (each["metrics"]["cost"], -each["metrics"]["gain"]) for each in trials}
    return [
        number
        for number, point in sorted(points.items(), key=lambda item: item[1])
        if not any(p != point and p[0] <= point[0] and p[1] <= point[1] for p in points.values())
    ]


def table(text):
    """The rows of the printed front."""
    lines = text.partition("that no other dominates")[2].partition("\n\n")[0].splitlines()[1:]
    return [line.split() for line in lines]


def objectives(cli, *flags):
    report = cli.json("fork", *flags, *DATA)
    return [tuple(each.values()) for each in report["session"]["spec"]["objectives"]]


def test_a_run_ends_with_the_front_and_no_command_names_a_best_trial(cli):
    write_job(cli, BOTH + "thresholds.gain = 0.5\n")
    run = cli("run", "job.toml", "--workers", 2)
    trials = {each["id"]: each for each in cli.trials()}
    front = undominated(trials.values())
    assert 15 < len(front) < 30
    assert f"30 of 30 evaluations, {len(front)} on the front" in run.stderr
    assert "minimize cost, maximize gain (threshold 0.5)" in run.stdout
    assert f"the front: {len(front)} trials that no other dominates; here are 15" in run.stdout
    heading, *rows, footnote = table(run.stdout)
    assert (heading, len(rows), footnote[0]) == (["TRIAL", "cost", "gain", "x", "y"], 15, "*")
    for number, *cells in rows:
        trial = trials[int(number.rstrip("*"))]
        assert trial["id"] in front
        assert number.endswith("*") == (trial["metrics"]["gain"] < 0.5)
        numbers = [trial["metrics"]["cost"], trial["metrics"]["gain"], *trial["params"].values()]
        assert [float(cell) for cell in cells] == pytest.approx(numbers, rel=1e-3)

    shown = cli.json("show", "job", *DATA)["front"]
    assert [int(member["trial"]["id"]) for member in shown["members"]] == front
    assert f"hypervolume {shown['hypervolume']:.6g}, from the reference point" in run.stdout
    assert cli.json("run", "job.toml")["front"] == shown
    exported = cli.trials("--front", "--order-by", "value", *DATA)
    assert [each["id"] for each in exported] == front

    text = cli("show", "job", "--no-importance", *DATA).stdout
    assert table(text) == table(run.stdout)
    assert "best" not in text + run.stdout + run.stderr + cli("watch", "job", *DATA).stdout
    assert f"front of {len(front)}" in cli("list", *DATA).stdout
    for command in (("rerun", "job.toml"), ("retract", "job", "--reason", "r")):
        assert "no single best trial" in cli(*command, "best", *DATA, code=2).stderr
    left = len(undominated(each for each in trials.values() if each["id"] != front[0]))
    retracted = cli("retract", "job", front[0], "--reason", "r", *DATA).stdout
    assert re.search(rf"front +{left} trials", retracted)


def test_without_a_feasible_trial_the_nearest_is_shown(cli):
    write_job(cli, BOTH + "constraints.gain.lower = 2\n", evaluations=3)
    run = cli("run", "job.toml", code=5)
    assert "no front yet (trial" in run.stderr
    assert "nearest parameters" in run.stdout
    assert "the front:" not in run.stdout


def test_a_fork_by_flags_goes_to_several_objectives_and_back(cli):
    write_job(cli, 'metric = "cost"\n', evaluations="8\ntarget = -1")
    cli("run", "job.toml")
    flags = ("--maximize", "gain", "--threshold", "cost=0.9", "--minimize", "cost")
    gain, cost = ("gain", "DIRECTION_MAXIMIZE"), ("cost", "DIRECTION_MINIMIZE")
    assert objectives(cli, "job", "--name", "both", *flags) == [gain, (*cost, 0.9)]
    session = cli.json("run", "job.toml", "--session", "both")
    members = [int(member["trial"]["id"]) for member in session["front"]["members"]]
    assert members[::-1] == undominated(cli.trials(session="both"))

    flags = ("--threshold", "cost=", "--threshold", "gain=0.1")
    assert objectives(cli, "both", "--name", "moved", *flags) == [(*gain, 0.1), cost]
    assert objectives(cli, "both", "--name", "one", "--minimize", "cost") == [cost]
    flags = ("--minimize", "cost", "--minimize", "gain")
    assert objectives(cli, "moved", "--name", "turned", *flags) == [cost, ("gain", cost[1])]
    fork = cli("fork", "moved", "--name", "turned", *flags, *DATA)
    assert 'the threshold 0.1 of "gain" is dropped' in fork.stderr
    flags = ("--minimize", "cost", "--maximize", "gain")
    assert objectives(cli, "both", "--name", "swapped", *flags) == [(*cost, 0.9), gain]
    assert "dropped" not in cli("fork", "both", "--name", "swapped", *flags, *DATA).stderr
    for flags, error in [
        (("--threshold", "gains=1"), '--threshold gains: is no objective; did you mean "gain"?'),
        (("--minimize", "cost", "--threshold", "cost=1"), "--threshold cost: "),
        (("--minimize", "cost", "--maximize", "cost"), '--maximize: "cost" is an objective'),
        (("--target", "1"), "--target: "),
        (("--algorithm", "cma-es"), "--algorithm: cma-es takes one objective"),
        ([f"--minimize=m{i}" for i in range(7)], "--minimize and --maximize: "),
    ]:
        assert error in cli("fork", "both", "--name", "bad", *flags, *DATA, code=2).stderr


def test_a_job_whose_objectives_were_edited_is_sent_to_fork(cli):
    write_job(cli, 'metric = "cost"\n', evaluations=6)
    cli("run", "job.toml")
    write_job(cli, evaluations=2)
    error = cli("run", "job.toml", code=2).stderr
    assert re.search(r"job.toml:\d+: goal.objectives", error)
    assert "`natgrad fork`" in error
    job = cli.folder / "job.toml"
    job.write_text(job.read_text().replace('"job"', '"both"'))
    size = len(undominated(cli.trials()))
    assert re.search(rf"added +6\nfront +{size} trials", cli("fork", "job", job, *DATA).stdout)
    assert "simulator has changed" not in cli("run", "job.toml").stderr


@pytest.mark.parametrize(
    "headings", ["Cost;GAIN", "obj_fn_1;obj_fn_2", "values_0;values_1", "values_cost;values_gain"]
)
def test_import_finds_each_objective_by_name_or_by_position(cli, headings):
    write_job(cli)
    cli("create", "job.toml", *DATA)
    rows = f"\ufeffx;y;{headings}\r\n0.1;0;1;10\r\n0.2;0;2;30\r\n0.3;0;3;20\r\n0.4;0;0;\r\n"
    (cli.folder / "old.csv").write_text(rows)
    assert re.search(r"added +4\nfront +2 trials", cli("import", "job", "old.csv", *DATA).stdout)
    *completed, failed = cli.trials()
    assert completed[1]["metrics"] == {"cost": 2, "gain": 30}
    assert failed["reason"] == 'the imported file has no value for "gain"'


def test_an_export_moves_to_a_session_with_the_objectives_in_another_order(cli):
    write_job(cli, evaluations=4)
    cli("run", "job.toml")
    (cli.folder / "front.csv").write_text(cli("export", "job", "--front", *DATA).stdout)
    write_job(cli, 'objectives = { gain = "maximize", cost = "minimize" }\n')
    cli("create", "job.toml", "--data", "other")
    cli("import", "job", "front.csv", "--data", "other")
    moved = cli.trials("--data", "other")
    assert [each["metrics"] for each in moved] == [
        each["metrics"] for each in cli.trials("--front", *DATA)
    ]
    assert all(each["value"] == each["metrics"]["gain"] for each in moved)


def test_a_noisy_front_shows_means_with_their_errors(cli):
    write_job(cli, search="noisy = true")
    cli("create", "job.toml", *DATA)
    (cli.folder / "draws.csv").write_text("x,y,cost,gain\n0.5,0.25,1,10\n0.5,0.25,3,14\n")
    cli("import", "job", "draws.csv", *DATA)
    text = cli("show", "job", "--no-importance", *DATA).stdout
    assert "Those give single draws" in text
    assert "a single draw" in cli("show", "job", "--trial", 1, "--no-importance", *DATA).stdout
    heading, row = table(text)
    assert heading == ["TRIAL", "cost", "gain", "RESULTS", "x", "y"]
    assert " ".join(row) == "1 2 ± 1 12 ± 2 2 0.5 0.25"
    (cli.folder / "more.csv").write_text("x,y,cost,gain\n0.75,0.25,0,20\n")
    cli("import", "job", "more.csv", *DATA)
    assert "1 (unconfirmed)" in cli("show", "job", "--no-importance", *DATA).stdout


def test_the_distribution_of_a_front_says_that_it_is_partial(cli, server, other_client):
    aims = {"cost": "minimize", "gain": "maximize"}
    other_client.create_session("s", {"x": ng.Bits(8)}, "como-igo", objectives=aims)
    text = cli("show", "s", "--server", server.address).stdout
    assert "distribution, for only one part of the front\n" in text


def test_a_wide_table_keeps_its_objectives_and_escapes_text(cli):
    space = 'c = { type = "choice", options = ["\\u001b[2J"] }\n' + "\n".join(
        f'parameter_{i} = {{ type = "real", lower = 0, upper = 1 }}' for i in range(30)
    )
    more = 'stdin = "json"\n[goal]\n' + BOTH + METRICS
    cli.job(command=["echo", "cost 1 gain 2"], space=space, evaluations=1, more=more)
    text = cli("run", "job.toml").stdout
    heading, row, note = table(text)
    assert row[:4] == ["1", "1", "2", "\\x1b[2J"]
    assert " ".join(note) == f"({31 - len(heading[3:])} parameters do not fit)"


def test_list_searches_and_sorts(cli, server, other_client):
    for name, team in [("amp-a", "rf"), ("amp-b", "RF"), ("amp-c", "cfd"), ("wing", "rf")]:
        other_client.create_session(name, {"x": ng.Real(0, 1)}, labels={"team": team})
    flags = ("--search", "AMP team=rf", "--order-by", "id desc", "--server", server.address)
    assert [each["id"] for each in cli.json("list", *flags)] == ["amp-b", "amp-a"]
