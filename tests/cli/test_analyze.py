import re

import natgrad as ng
import pytest

TOY = ("analyze", "--polynomial", "x1 + 2 x2 + 3 x1 x2")


def rows(output):
    return [re.split(r"\s{2,}", line.strip()) for line in output.splitlines()]


def test_the_toy_problem_needs_no_server_and_leaves_no_files(cli):
    table = rows(cli(*TOY, "--all", "--start-expectation", "-0.8,0.5").stdout)
    assert ["lower bound", "-4"] in table
    assert ["minimum", "-4 at x1 = 1, x2 = -1"] in table
    assert ["vertex", "stable", "-2", "(-1, 1)"] in table
    assert ["interior", "saddle", "-0.666667", "(-0.6667, -0.3333)"] in table
    assert ["1 - E[x2] >= 0"] in table
    assert [row[-1] for row in table if row[0] == "natural"] == ["(-1, 1)", "(-1, 1)"]
    assert [path.name for path in cli.folder.iterdir()] == ["scratch"]


def test_a_family_of_ones_own_removes_the_local_minimum(cli):
    analysis = cli.json(*TOY, "--critical-points", "--statistics", "x2, x1*x2")
    points = analysis["critical_points"]["points"]
    assert [each["value"] for each in points if each["type"] == "CRITICAL_TYPE_STABLE"] == [-4]


def test_a_file_in_bits_is_maximized(cli):
    (cli.folder / "qubo.txt").write_bytes(b"\xef\xbb\xbfbits: *\r\n-3 a b # clash\r\n2 a\r\nb\r\n")
    table = rows(cli("analyze", "--file", "qubo.txt", "--maximize").stdout)
    assert ["upper bound", "2"] in table
    assert ["maximum", "2 at a = 1, b = 0"] in table


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a SESSION, --polynomial or --file"),
        (["--file", "absent.txt"], "absent.txt: No such file"),
        (["--file", "comma.txt"], "comma.txt: line 2, column 2: unexpected comma"),
        (["--polynomial", "-a b c d e f", "--facets"], "6 variables; the limit"),
        (
            ["--polynomial", "a", "--flows", "--start-expectation", "half"],
            '--start-expectation: "half" is not a number',
        ),
        (["job", "--polynomial", "a"], "excludes"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, message):
    (cli.folder / "comma.txt").write_text("a\n1,5 b\n")
    assert message in cli("analyze", *arguments, code=2).stderr


def test_show_and_analyze_give_a_sessions_model(cli, server, client):
    session = client.create_session(
        "gain", {"b": ng.Bits(16)}, algorithm="sparse-sngd", direction="maximize", seed=1
    )
    where = ("gain", "--server", server.address)
    assert "no learned model" in cli("analyze", *where, code=1).stderr
    for _ in range(50):
        session.tell_many(
            [(each, 8 * each["b"][0] * each["b"][1] - 6 * each["b"][1]) for each in session.ask(4)]
        )

    shown = rows(cli("show", *where).stdout)
    assert ["model", "3 terms of order up to 2 in 2 variables"] in shown
    assert ["b[0]*b[1]", "2"] in shown
    assert ["b[1]", "-1"] in shown
    assert ["In these terms a bit is -1 for 0 and +1 for 1."] in shown
    model = cli.json("show", *where)["distribution"]["model"]
    assert model["exact"]
    terms = {tuple(term["variables"]): term["coefficient"] for term in model["polynomial"]["terms"]}
    assert terms == pytest.approx({(): -1, ("b[0]",): 2, ("b[1]",): -1, ("b[0]", "b[1]"): 2})

    analysis = rows(cli("analyze", *where).stdout)
    assert ["maximum", "2 at b[0] = 1, b[1] = 1"] in analysis
    assert ["The best trial is an optimum of the model."] in analysis


def test_the_verdict_says_what_the_model_does_not_know(cli, server, client):
    session = client.create_session("chain", {"s": ng.Spins(12)}, seed=1, max_evaluations=300)
    while not session.done:
        trials = session.ask(4)
        session.tell_many([ng.Result(t, float(t["s"][:-1] @ t["s"][1:]), [-1]) for t in trials])
    where = ("chain", "--server", server.address)
    exact = cli("analyze", *where).stdout
    assert ["fit", "exact on all 300 results"] in rows(exact)
    assert ["lower bound", "-11"] in rows(exact)
    assert "This ignores the constraints" in exact

    session.import_trials([ng.Result(trials[0].params, -20, [-1])])
    contradicted = cli("analyze", *where).stdout
    assert ["model's lower bound", "-11"] in rows(contradicted)
    assert "The model is not exact, so it does not bound the objective" in contradicted
    assert "exact on all" not in cli("show", *where).stdout
