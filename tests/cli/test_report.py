import json
import os
import pty
import re

DATA = ("--data", "natgrad-data")


def best_values(html):
    text = re.search(r'<script type="application/json" id="report">(.*?)</script>', html, re.DOTALL)
    return [trial["value"] for trial in json.loads(text[1])["best"]]


def test_the_report_of_a_run_goes_to_a_file_or_a_pipe(cli):
    cli.job()
    cli("run", "job.toml")
    values = sorted(trial["value"] for trial in cli.trials())
    assert cli("report", "job", *DATA, "-o", "job.html").stdout == ""
    assert best_values((cli.folder / "job.html").read_text()) == values
    assert best_values(cli("report", "job", *DATA).stdout) == values
    assert "cannot write no/a.html" in cli("report", "job", *DATA, "-o", "no/a.html", code=1).stderr


def test_a_missing_session_leaves_an_older_file_alone(cli, server):
    (cli.folder / "old.html").write_text("old")
    cli("report", "absent", "--server", server.address, "-o", "old.html", code=4)
    assert (cli.folder / "old.html").read_text() == "old"


def test_a_terminal_is_spared_the_page(cli):
    screen, terminal = pty.openpty()
    result = cli.finish(cli.start("report", "job", *DATA, stdout=terminal), code=2)
    os.close(screen)
    os.close(terminal)
    assert "-o report.html" in result.stderr
