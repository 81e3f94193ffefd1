import io
import subprocess

import natgrad as ng
import numpy as np
import pandas
from support import awkward_session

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
    assert empty["params.value"].dtype == "int64"


def test_every_cell_is_exactly_what_the_trial_has(client):
    session = awkward_session.create(client, "s")
    awkward_session.fill(session)
    session.fail(session.ask()[0], "before\0after")
    table = session.to_dataframe()
    trials = session.trials()

    def assert_column(name, dtype, expected):
        assert table[name].dtype == dtype, name
        assert repr(table[name].tolist()) == repr(expected), name

    assert table.index.tolist() == [trial.id for trial in trials]
    for name, dtype in {"real": float, "seed": int, "choice": object, "ordinal": object}.items():
        assert_column(f"params.{name}", dtype, [trial[name] for trial in trials])
    assert_column("params.spins[8]", int, [int(trial["spins"][8]) for trial in trials])
    assert_column("params.rank[2][1]", float, [float(trial["rank"][2, 1]) for trial in trials])
    assert_column("gradient.real", float, [trial.gradient.get("real", np.nan) for trial in trials])
    for name in awkward_session.METRICS:
        expected = [trial.metrics.get(name, np.nan) for trial in trials]
        assert_column(f"metrics.{name}", float, expected)
    assert_column("feasible", bool, [trial.feasible for trial in trials])
    assert_column("reason", "string", [trial.reason for trial in trials])
    assert_column("failure_kind", "string", [trial.failure_kind or pandas.NA for trial in trials])
    assert table.end_time.dtype == "datetime64[ns, UTC]"
    assert abs(table.end_time.iloc[0] - trials[0].end_time) <= pandas.Timedelta(microseconds=1)
    assert table.origin[101] == "=batch, 1"
    assert "residuals[0]" not in table
