"""Imports of results that rounding has moved outside a rule."""

import natgrad as ng


def test_rows_just_outside_a_rule_are_left_out_and_the_others_imported(
    cli, client, server, monkeypatch
):
    monkeypatch.setenv("NATGRAD_SERVER", server.address)
    space = {"a": ng.Real(0, 1), "b": ng.Real(0, 1)}
    session = client.create_session("s", space, rules=["a + 2 * b <= 2"])
    rows = "a,b,value\n0.5,0.5,3\n0.666666667,0.666666667,1\n0.25,0.5,2\n"
    (cli.folder / "wrong.csv").write_text(rows + "0.7,0.7,0\n")
    refusal = cli("import", "s", "wrong.csv", code=2).stderr
    assert 'break the rule "a + 2 * b <= 2" by 0.1' in refusal
    (cli.folder / "rounded.csv").write_text(rows)
    report = cli("import", "s", "rounded.csv").stdout
    assert "in its last digits, which a spreadsheet may have rounded" in report
    assert "line 3" in report
    assert [trial.value for trial in session.trials()] == [3, 2]
