import io
import subprocess

import natgrad as ng
import pandas

SPACE = {"value": ng.Integer(0, 9), "kind": ng.Choice([None, 1, "a"]), "turn": ng.Rotation(2)}


def test_the_table_has_the_columns_and_numbers_of_an_export(natgrad_binary, server, client):
    session = client.create_session("s", SPACE, "random", seed=1)
    empty = session.to_dataframe()
    *told, failed, _ = session.ask(12)
    session.tell_many(ng.Result(trial, trial.id / 3, [-1], {"gain": 2}) for trial in told)
    session.fail(failed, "it diverged")
    command = [natgrad_binary, "export", "s", "--server", server.address]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    exported = pandas.read_csv(io.StringIO(text), index_col="id")

    table = session.to_dataframe()
    assert set(table) == set(exported)
    numeric = ["value", "params.value", "params.turn[0][1]", "metrics.gain", "constraints[0]"]
    pandas.testing.assert_frame_equal(table[numeric], exported[numeric], check_dtype=False)
    assert list(table["params.kind"]) == [trial["kind"] for trial in session.trials()]
    assert list(table.state.iloc[-3:]) == ["completed", "failed", "running"]
    assert (table.end_time - table.start_time).notna().sum() == 11
    assert list(session.to_dataframe("state = failed").reason) == ["it diverged"]
    assert len(empty) == 0 and empty.value.dtype == float
