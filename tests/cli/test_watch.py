import json
import os
import pty
import re
import select
import signal
import termios

import natgrad as ng
import pytest

SPACE = {"x": ng.Real(0, 1), "v": ng.Vector(50)}
FRAME = re.compile(r"(?:\x1b\[(\d+)A)?\x1b\[\?7l((?:\r\x1b\[K[^\x1b]*)+)\x1b\[J\x1b\[\?7h")


class Terminal:
    """`natgrad watch` on a pty. Any escape but those that frame a panel fails the test."""

    def __init__(self, cli, arguments, size):
        self.cli = cli
        self.screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, size)
        self.process = cli.start("watch", *arguments, stdout=terminal)
        os.close(terminal)
        self.unread = b""
        self.lines = []

    def read(self):
        """Takes in the panels that have come, and returns whether more may."""
        try:
            while select.select([self.screen], [], [], 0)[0]:
                self.unread += os.read(self.screen, 65536)
            is_open = True
        except OSError:
            is_open = False
        *frames, self.unread = self.unread.split(b"\x1b[?7h")
        for frame in frames:
            up, body = FRAME.fullmatch(frame.decode() + "\x1b[?7h").groups()
            assert int(up or 0) == len(self.lines)
            self.lines = body.replace("\r\x1b[K", "").split("\r\n")[:-1]
        return is_open

    def wait_for(self, pattern):
        def shown():
            is_open = self.read()
            found = re.search(pattern, "\n".join(self.lines))
            assert found or is_open, self.lines
            return found

        self.cli.wait_until(shown)

    def finish(self, code=0):
        self.cli.wait_until(lambda: not self.read())
        self.cli.finish(self.process, code)
        assert self.unread == b""
        return "\n".join(self.lines)


@pytest.fixture
def watch(cli):
    terminals = []

    def start(*arguments, size=(24, 80)):
        terminals.append(Terminal(cli, arguments, size))
        return terminals[-1]

    yield start
    for terminal in terminals:
        os.close(terminal.screen)


def test_a_terminal_follows_a_session_through_a_restart_to_its_end(watch, server, other_client):
    session = other_client.create_session("s", SPACE, "random", max_evaluations=5)
    trials = session.ask(5)
    session.fail(trials[0], "before the watch")
    terminal = watch("s", "--server", server.address)
    terminal.wait_for(r"(?s)s is active.*best none yet.*other +4 running.*1 +before the watch")

    session.tell(trials[1], 1000)
    session.pause()
    terminal.wait_for(r"(?s)s is paused.*2 of 5 evaluations, best 1000,")
    server.kill()
    terminal.wait_for("waiting for the server")
    server.start()
    session.fail(trials[2], "after the restart")
    session.tell_many([(trials[3], 10), (trials[4], 0.1)])

    panel = terminal.finish()
    assert panel.startswith("s is stopped: ")
    assert re.search(rf"best parameters \(trial 5\)\n  x +{trials[4]['x']:.6g}\n  v ", panel)
    assert re.search(r"trial 3 +after the restart\n  trial 1 +before the watch", panel)
    assert "over 5 results, log scale" in panel
    blank, wide = " " * 12, 12
    assert terminal.lines[3] == "  1000  " + blank + "█" * 2 * wide
    assert terminal.lines[6] == "  0.1   " + blank + "█" * 3 * wide + "▁" * wide


def test_the_panel_of_a_front_shows_its_span_and_no_best_trial(watch, server, other_client):
    objectives = {"cost": "minimize", "gain": "maximize"}
    session = other_client.create_session(
        "s", SPACE, "random", objectives=objectives, max_evaluations=3
    )
    for trial, (cost, gain) in zip(session.ask(3), [(1, 10), (2, 30), (3, 20)], strict=True):
        session.tell(trial, metrics={"cost": cost, "gain": gain})
    panel = watch("s", "--server", server.address).finish()
    assert "3 of 3 evaluations, 2 on the front" in panel
    assert "the hypervolume over 3 results" in panel
    assert re.search(r"cost +best 1 +worst 2\n  gain +best 30 +worst 10", panel)
    assert "best parameters" not in panel


@pytest.mark.parametrize("size", [(24, 80), (5, 12), (2, 1)])
def test_the_panel_fits_and_text_cannot_steer_the_terminal(watch, server, size):
    evil = "\x1b]0;x\x07\x9b2J\r\u202e"
    space = {"c": ng.Choice([evil, evil + "b"])} | {f"x{i}": ng.Real(0, 1) for i in range(40)}
    with ng.connect(server.address, worker="w\u202e") as client:
        session = client.create_session("é\u202e", space, "random", max_evaluations=2)
        first, second = session.ask(2)
        session.tell(first, -1e308)
        session.fail(second, evil + "\n" + "é" * 300)
    terminal = watch("é\u202e", "--server", server.address, size=size)
    panel = terminal.finish()
    assert len(terminal.lines) < size[0]
    assert all(len(line) < size[1] and line.isprintable() for line in terminal.lines)
    if size == (24, 80):
        assert panel.count(r"\x1b]0;x\x07") == 2
        assert re.search(r"\(\d+ more\)", panel)


def test_a_pipe_gets_plain_lines_and_every_failure_once(cli, server, client):
    session = client.create_session("s", SPACE, "random", max_evaluations=3)
    trials = session.ask(3)
    process = cli.start("watch", "s", "--server", server.address)
    assert process.stdout.readline().startswith("0 of 3 evaluations, best none yet, 3 running")
    session.fail(trials[0], "two\nlines\x1b[2J")
    assert process.stdout.readline() == "trial 1 failed: two\\nlines\\x1b[2J\n"
    server.stop()
    assert process.stderr.readline().startswith("waiting for the server")
    server.start()
    session.fail(trials[1], "late")
    session.tell(trials[2], 0.5)
    lines = process.stdout.read().splitlines()
    assert "the server is back" in cli.finish(process).stderr
    assert [line for line in lines if line.startswith("trial")] == ["trial 2 failed: late"]
    assert lines[-2].startswith("3 of 3 evaluations, best 0.5, 2 failed")
    assert lines[-1].startswith("s is stopped: ")


def test_json_sees_the_end_of_a_run_whose_server_ends_with_it(cli):
    cli.job(cli.GATED.replace('echo "$2"', '[ "$2" != 2 ] && echo "-$2"'))
    run = cli.start("run", "job.toml", "--workers", 1)
    address = re.search(r"--server (\S+)", run.stderr.readline())[1]
    cli.note("pids")
    process = cli.start("watch", "job", "--server", address, "--json")
    assert json.loads(process.stdout.readline())["best_params"] == {}
    # A second line shows that the stream is open.
    cli("resume", "job", "--max-evaluations", 6, "--server", address)
    assert json.loads(process.stdout.readline())["budget"]["max_evaluations"] == "6"
    (cli.folder / "go").touch()
    updates = [json.loads(line) for line in process.stdout]
    cli.finish(process)
    cli.finish(run)
    assert updates[-1]["progress"]["stop_reason"] == "STOP_REASON_MAX_EVALUATIONS"
    assert updates[-1]["best_params"] == cli.trials()[5]["params"]
    assert [failure["id"] for update in updates for failure in update["failures"]] == [2]


def test_a_folder_is_shown_once_even_if_its_session_could_go_on(cli, watch, server, client):
    client.create_session("s", SPACE)
    server.stop()
    assert watch("s", "--data", server.data).finish().startswith("s is active")
    assert cli("watch", "s", "--data", server.data).stdout.startswith("0 evaluations")
    cli("watch", "absent", "--data", server.data, code=4)


def test_it_ends_on_ctrl_c_and_when_the_session_is_deleted(watch, server, client):
    session = client.create_session("s", SPACE)
    interrupted, orphaned = (watch("s", "--server", server.address) for _ in range(2))
    for terminal in (interrupted, orphaned):
        terminal.wait_for("s is active")
    interrupted.process.send_signal(signal.SIGINT)
    interrupted.finish(-signal.SIGINT)
    session.delete()
    orphaned.finish(4)


def test_a_terminal_shows_the_nearest_and_then_what_binds(watch, server, client):
    limits = {"gain": (80, None)}
    session = client.create_session("s", SPACE, "random", max_evaluations=2, constraints=limits)
    first, second = session.ask(2)
    session.tell(first, 1, metrics={"gain": 60})
    terminal = watch("s", "--server", server.address)
    terminal.wait_for(r"(?s)nearest parameters \(trial 1, infeasible\).*gain >= 80 +is 60 +misses")
    session.tell(second, 2, metrics={"gain": 80.5})
    panel = terminal.finish()
    assert re.search(r"may bind.*\n +gain >= 80 +is 80.5", panel)
    assert "nearest" not in panel
