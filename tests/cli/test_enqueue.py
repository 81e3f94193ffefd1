"""The user's own designs, from `natgrad enqueue` and from job files."""

import subprocess

import pytest

DATA = ("--data", "natgrad-data")
SPACE = """x = { type = "real", lower = -5, upper = 5 }
solver = { type = "choice", options = ["cg", "lu"] }"""


def write_job(cli, designs="", top="", **options):
    command = ["sh", "-c", cli.SQUARE, "sh", "{{x}}", "{{solver}}"]
    cli.job(**{"space": SPACE, "command": command, "more": designs} | options)
    job = cli.folder / "job.toml"
    job.write_text(top + job.read_text())


def tables(*xs):
    return "".join(f'[[enqueue]]\nx = {x}\nsolver = "cg"\n' for x in xs)


def designs(cli, *where, session="job"):
    trials = cli.trials(*where, session=session)
    return [(trial["params"]["x"], trial["state"]) for trial in trials if trial.get("enqueued")]


@pytest.mark.parametrize(
    "content",
    [
        b"x,solver\n2.5,cg\n-1,lu\n",
        b"\xef\xbb\xbfSolver;X;value;note\r\nCG;2,5;oops;mine\r\nlu;-1;;\r\n;;;\r\n",
        b'[{"x": 2.5, "solver": "cg"}, {"x": "-1", "solver": "lu", "state": "done"}]',
        b'{"params": {"x": 2.5, "solver": "cg"}, "value": []}\n'
        b'{"params": {"x": -1, "solver": "lu"}}',
    ],
)
def test_a_file_is_enqueued_before_any_server_runs(cli, content):
    write_job(cli)
    (cli.folder / "designs").write_bytes(content)
    cli("create", "job.toml", *DATA)
    assert cli.json("enqueue", "job", "designs", *DATA)["trial_ids"] == [1, 2]
    again = cli("enqueue", "job", "designs", *DATA).stdout
    assert again.split()[:5] == ["added", "0", "already", "there", "2"]
    cli("run", "job.toml", "--workers", 1)
    trials = cli.trials()
    assert len(trials) == 5
    assert [(trial["params"], trial["value"]) for trial in trials[:2]] == [
        ({"x": 2.5, "solver": "cg"}, 2.25),
        ({"x": -1, "solver": "lu"}, 4),
    ]


def test_bad_designs_are_named_and_nothing_is_enqueued(cli):
    write_job(cli)
    cli("create", "job.toml", *DATA)
    (cli.folder / "bad.csv").write_text("x,solver\n1,cg\n9,cg\n")
    (cli.folder / "many.csv").write_text("x,solver\n" + "1,cg\n" * 10_001)
    for arguments, message in [
        (["bad.csv"], 'bad.csv:3: column "x": '),
        (["many.csv"], "many.csv:10002: is past the limit of 10000 designs"),
        (["--set", "x=1"], "--set solver: is missing"),
        (["--set", "x=one", "--set", "solver=cg"], "--set x: "),
        (["--set", "x=1", "--set", "solver=qr"], '--set solver: "qr" is not one of the options'),
        (["--set", "x=1", "--set", "solvr=cg"], 'did you mean "solver"'),
        (["--set", "x=1", "--set", "x=2"], "--set x: is given twice"),
        ([], "FILE: is required"),
    ]:
        assert message in cli("enqueue", "job", *arguments, *DATA, code=2).stderr
    assert cli.trials() == []


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_an_export_is_read_from_a_pipe_as_designs_but_not_as_results(cli, form):
    write_job(cli, tables(1, 2, 3), evaluations=2)
    cli("run", "job.toml")
    export = cli("export", "job", *form, *DATA).stdout
    cli("delete", "job", *DATA)
    write_job(cli)
    cli("create", "job.toml", *DATA)
    piped = cli.start("enqueue", "job", "-", *DATA, stdin=subprocess.PIPE)
    assert piped.communicate(export)[1] == ""
    assert designs(cli) == [(1, "queued"), (2, "queued"), (3, "queued")]

    cli("delete", "job", *DATA)
    cli("create", "job.toml", *DATA)
    (cli.folder / "export").write_text(export)
    imported = cli.json("import", "job", "export", *DATA)
    assert (imported["added"], imported["left_out"][0]["cause"]) == (2, "no result")


def test_a_spent_budget_is_mentioned_and_a_fork_takes_the_design_along(cli):
    write_job(cli, evaluations=2)
    cli("run", "job.toml")
    enqueued = cli("enqueue", "job", "--set", "x=1", "--set", "solver=lu", *DATA)
    assert "raise max_evaluations to 3" in enqueued.stderr
    assert cli.json("fork", "job", "--name", "next", *DATA)["enqueued"] == 1
    assert designs(cli, session="next") == [(1, "queued")]
    write_job(cli, evaluations=3)
    assert cli.json("run", "job.toml")["progress"]["best_value"] == 0


@pytest.mark.parametrize("in_file", [False, True])
def test_a_design_that_is_added_to_the_job_later_runs_and_none_runs_twice(cli, in_file):
    for xs, evaluations in [((4, 3), 3), ((4, 1, 3), 5)]:
        if in_file:
            (cli.folder / "own.csv").write_text("x,solver\n" + "".join(f"{x},cg\n" for x in xs))
            write_job(cli, top='enqueue = "own.csv"\n', evaluations=evaluations)
        else:
            write_job(cli, tables(*xs), evaluations=evaluations)
        assert "has changed" not in cli("run", "job.toml", "--workers", 1).stderr
    assert designs(cli) == [(4, "completed"), (3, "completed"), (1, "completed")]
    assert [trial["id"] for trial in cli.trials() if trial.get("enqueued")] == [1, 2, 4]
    assert cli.json("run", "job.toml", "--dry-run")["trial"]["params"]["x"] == {"real": 4}


def test_several_workers_add_the_draws_of_a_noisy_job_once(cli, start_server):
    where = ("--server", start_server(in_memory=True).address)
    write_job(cli, tables(2, 2, 3), search="noisy = true", evaluations=6)
    for worker in [cli.start("worker", "job.toml", "--workers", 1, *where) for _ in range(3)]:
        cli.finish(worker)
    cli("create", "job.toml", *where)
    assert designs(cli, *where) == [(2, "completed"), (2, "completed"), (3, "completed")]


def test_a_design_that_the_format_cannot_write_is_refused(cli):
    command = ["sh", "-c", "echo $1", "sh", "{{x|.2f}}", "{{solver}}"]
    write_job(cli, tables(2.71828), command=command, evaluations=1)
    refusal = cli("run", "job.toml", code=2).stderr
    assert "enqueue[0].x: 2.71828 has more digits" in refusal
    write_job(cli, tables(2.72), command=command, evaluations=1)
    cli("run", "job.toml")
    assert [(trial["params"]["x"], trial["value"]) for trial in cli.trials()] == [(2.72, 2.72)]


@pytest.mark.parametrize(
    ("top", "more", "message"),
    [
        ("", tables(1, 9), "job.toml:16: enqueue[1].x: "),
        ("", "[[enqueue]]\nx = 1\n", "job.toml:12: enqueue[0].solver: is required"),
        ("", tables(1) + "y = 2\n", "job.toml:15: enqueue[0].y: unknown key"),
        ("", "[enqueue]\nx = 1\n", "job.toml:12: enqueue: must be the name of a file"),
        ('enqueue = "absent.csv"\n', "", "job.toml:1: enqueue: absent.csv: No such file"),
        ('enqueue = "bad.csv"\n', "", 'job.toml:1: enqueue: bad.csv:2: column "solver": '),
    ],
)
def test_a_bad_design_in_a_job_leaves_no_session(cli, top, more, message):
    (cli.folder / "bad.csv").write_text("x,solver\n1,qr\n")
    write_job(cli, more, top)
    for command in ("create", "run"):
        assert message in cli(command, "job.toml", *DATA, code=2).stderr
    assert not (cli.folder / "natgrad-data").exists() or cli.json("list", *DATA) == []
