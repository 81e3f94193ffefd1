import csv
import io
import json
import os
import pty
import re
import signal
from urllib.request import urlopen

import pytest

COMMANDS = """serve run create worker rerun list show watch report export import fork ask tell
analyze pause resume delete backup restore health"""


def test_every_command_has_help_with_an_example(cli):
    overview = cli("--help").stdout
    assert "Exit codes" in overview
    for command in COMMANDS.split():
        assert f"\n  {command} " in overview
        assert f"Examples:\n  natgrad {command}" in cli(command, "--help").stdout
    assert re.fullmatch(r"natgrad \d+\.\d+\.\d+\n", cli("--version").stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage"),
        (["fly", "job.toml"], 'no command "fly"'),
        (["show"], "SESSION"),
        (["run", "absent.toml"], "absent.toml: No such file"),
        (["run", "job.toml", "--workers", "0"], "--workers"),
        (["run", "job.toml", "--http", "7071"], "HOST:PORT"),
        (["serve", "--in-memory", "--data", "folder"], "excludes"),
        (["export", "job", "--format", "xml"], "xml"),
        (["list", "--data", "absent"], "absent holds no natgrad store"),
        (["show", "\udcff", "--data", "absent"], "UTF-8"),
        (["ask", "job", "--worker-name", "\udcff", "--data", "absent"], "--worker-name: must be"),
    ],
)
def test_bad_arguments_exit_with_2_and_change_nothing(cli, arguments, message):
    cli.job()
    result = cli(*arguments, code=2)
    assert message in result.stderr
    assert result.stdout == ""
    assert sorted(path.name for path in cli.folder.iterdir()) == ["job.toml", "scratch"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_serve_prints_one_line_and_ends_cleanly(cli, stop):
    process = cli.start("serve", "--listen", "127.0.0.1:0", "--http", "off")
    address = re.fullmatch(r"natgrad is serving on (\S+)\n", process.stdout.readline())[1]
    assert cli.json("health", "--server", address) == {"status": "SERVING"}
    cli("serve", "--listen", address, "--http", "off", "--in-memory", code=1)
    assert "use --server" in cli("list", "--data", "natgrad-data", code=1).stderr
    cli.job()
    assert "use natgrad worker" in cli("run", "job.toml", code=1).stderr
    process.send_signal(stop)
    assert cli.finish(process).stdout == ""

    for command in (["health"], ["list"], ["worker", "job.toml"]):
        message = cli(*command, "--server", address, code=3).stderr
        assert f"no natgrad server answers at {address}" in message
        assert "Connection refused" in message
        assert ("--data natgrad-data" in message) == (command == ["list"])


def test_serve_says_where_the_dashboard_is(cli):
    serve = ("serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--in-memory")
    lines = cli.start(*serve).stdout
    lines.readline()
    ready = json.loads(cli.start(*serve, "--json").stdout.readline())
    cli("health", "--server", ready["address"])
    for url in (ready["dashboard"], lines.readline().removeprefix("the dashboard is at ").strip()):
        with urlopen(url) as page:
            assert page.headers.get_content_type() == "text/html"


def test_a_session_from_creation_to_deletion(cli, server, monkeypatch):
    monkeypatch.setenv("NATGRAD_SERVER", server.address)
    cli.job(evaluations=20)
    assert cli("create", "job.toml").stdout == "job is active\n"
    assert cli("pause", "job").stdout == "job is paused\n"
    assert cli.json("list", "--filter", "state = active") == []
    assert cli("resume", "job").stdout == "job is active\n"

    for worker in [cli.start("worker", "job.toml", "--workers", 2) for _ in range(2)]:
        assert "job is stopped" in cli.finish(worker).stdout
    assert re.search(r"job +stopped +real-portfolio +20 of 20 ", cli("list").stdout)
    assert "stays stopped" in cli("resume", "job", code=1).stderr

    cli("resume", "job", "--max-evaluations", 25, "--max-duration", "1h")
    cli("worker", "job.toml")
    shown = cli.json("show", "job")
    assert shown["budget"] == {"max_evaluations": "25", "max_duration": "3600s"}
    assert shown["progress"]["completed"] == "25"
    assert shown["distribution"]["gaussian"]["variables"] == ["x"]
    text = cli("show", "job").stdout
    assert "real-portfolio (chosen by auto)" in text
    assert re.search(r"updates +25\n +results used +25\n +population +1\n", text)
    assert shown["progress"]["stop_message"] in text
    assert re.search(r"^seed +1$", text, re.MULTILINE)
    assert float(re.search(r"\n  x +(\S+)", text)[1]) == shown["best_trial"]["params"]["x"]["real"]

    cli("delete", "job")
    for command in ("show", "export", "pause", "resume", "delete"):
        cli(command, "job", code=4)


def test_export_gives_every_number_exactly(cli):
    space = 'x = { type = "real", lower = -5, upper = 5 }\nv = { type = "vector", size = 2 }'
    cli.job(command=["echo", "{{v}}", "{{x}}"], space=space, evaluations=30)
    cli("run", "job.toml")
    trials = cli.trials()
    rows = list(csv.DictReader(io.StringIO(cli("export", "job", "--data", "natgrad-data").stdout)))
    assert [trial["id"] for trial in trials] == list(range(1, 31))
    for trial, row in zip(trials, rows, strict=True):
        assert trial["value"] == trial["params"]["x"] == float(row["params.x"])
        assert trial["value"] == float(row["value"]) == float(row["metrics.value"])
        assert trial["params"]["v"] == [float(row["params.v[0]"]), float(row["params.v[1]"])]
    assert cli.trials("--data", "natgrad-data", "--filter", "id > 28") == trials[28:]
    ordered = ("--data", "natgrad-data", "--order-by", "value desc")
    falling = sorted((trial["value"] for trial in trials), reverse=True)
    assert [trial["value"] for trial in cli.trials(*ordered)] == falling
    table = csv.DictReader(io.StringIO(cli("export", "job", *ordered).stdout))
    assert [float(row["value"]) for row in table] == falling


def test_text_stays_text_in_a_command_a_spreadsheet_and_a_terminal(cli):
    space = r"""x = { type = "choice", options = ["=a b; $(x),\"\u001b[2J"] }"""
    option = '=a b; $(x),"\x1b[2J'
    cli.job('printf "%s\\n" "$1" > "$NOTES/seen"; echo 1', space=space, evaluations=1)
    assert r'=a b; $(x),"\x1b[2J' in cli("run", "job.toml").stdout
    assert (cli.folder / "seen").read_text() == option + "\n"
    assert cli.trials()[0]["params"]["x"] == option
    export = ("export", "job", "--data", "natgrad-data")
    assert next(csv.DictReader(io.StringIO(cli(*export).stdout)))["params.x"] == "'" + option

    screen, terminal = pty.openpty()
    cli.finish(cli.start(*export, stdout=terminal))
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"\x1b" not in shown
    assert rb"\x1b[2J" in shown
