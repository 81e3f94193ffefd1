"""A noisy session keeps equal draws of different origins, and takes no draw twice."""

import json

import natgrad as ng
import pytest

SPACE = {"x": ng.Real(0, 1)}
PASS, FAIL = ({"x": 0.5}, 1), ({"x": 0.5}, 0)


@pytest.fixture(autouse=True)
def draws(without_user_settings, server, client, monkeypatch):
    monkeypatch.setenv("NATGRAD_SERVER", server.address)
    return client.create_session("draws", SPACE, noisy=True)


def added(cli, *command):
    return json.loads(cli(*command, "--json").stdout)["added"]


def import_values(cli, file, values):
    (cli.folder / file).write_text("x,value\n" + "".join(f"0.5,{value}\n" for value in values))
    return added(cli, "import", "draws", file)


def test_another_file_adds_its_equal_draws_and_the_same_file_none(cli):
    assert import_values(cli, "a.csv", [1, 1, 0]) == 3
    assert import_values(cli, "b.csv", [1, 0, 1]) == 3
    assert added(cli, "import", "draws", "./a.csv") == 0
    assert added(cli, "import", "draws", "b.csv") == 0


@pytest.mark.parametrize("appended", ["", "0.5,1\n"])
def test_a_copied_file_is_refused_and_equal_draws_can_be_appended(cli, draws, appended):
    assert import_values(cli, "a.csv", [1, 1, 0]) == 3
    (cli.folder / "copy.csv").write_text((cli.folder / "a.csv").read_text() + appended)
    refusal = cli("import", "draws", "copy.csv", code=2)
    assert "the first 3 rows are exactly those of a file" in refusal.stderr
    assert draws.progress.imported == 3
    assert import_values(cli, "a.csv", [1, 1, 0, 1, 1, 0]) == 3


def test_a_grown_file_adds_its_new_rows_and_an_overwritten_one_all(cli):
    assert import_values(cli, "a.csv", [1, 0]) == 2
    assert import_values(cli, "a.csv", [1, 0, 1]) == 1
    assert import_values(cli, "a.csv", [1, 0, 1, 1, 0]) == 2
    assert import_values(cli, "a.csv", [1, 0, 1, 1, 0]) == 0
    assert import_values(cli, "a.csv", [1, 1, 0]) == 3


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_draw_is_known_through_forks_and_exports(cli, client, draws, form):
    def copy(source, target):
        (cli.folder / "export").write_text(cli("export", source, "--format", form).stdout)
        return added(cli, "import", target, "export")

    draws.import_trials([PASS, PASS])
    draws.tell(draws.ask()[0], 1)
    import_values(cli, "a.csv", [1, 1])
    assert copy("draws", "draws") == 0
    assert added(cli, "fork", "draws", "--name", "fork") == 5
    assert draws.fork("fork").progress.imported == 5
    assert copy("draws", "fork") == copy("fork", "draws") == 0
    assert added(cli, "import", "fork", "a.csv") == 0

    client.create_session("other", SPACE, noisy=True).import_trials([PASS, PASS])
    assert copy("other", "draws") == 2
    assert draws.fork("fork").progress.imported == 7


def test_a_fork_keeps_draws_that_equal_those_of_the_new_session(cli, client, draws):
    draws.import_trials([PASS])
    fork = draws.fork("fork")
    fork.import_trials([PASS, PASS])
    draws.import_trials([PASS])
    assert added(cli, "fork", "draws", "--name", "fork") == 1
    draws.import_trials([PASS])
    assert draws.fork("fork").progress.imported == 5


def test_a_program_names_the_origin_of_its_draws(draws):
    def repeated(results, origin):
        return [each.repeated for each in draws.import_trials(results, origin=origin)]

    assert repeated([PASS, PASS], "monday") == [False, False]
    assert repeated([PASS, PASS, FAIL, PASS], "monday") == [True, True, False, False]
    assert repeated([PASS], "tuesday") == [False]
    with pytest.raises(ng.InvalidArgumentError, match="origin"):
        repeated([PASS], "x" * 1025)
