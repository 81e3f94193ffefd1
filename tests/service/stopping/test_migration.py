"""Stores of format 1, which have no table for measurements."""

import pytest
from release.stored_sample import DUMP, FOLDER, STORES
from support.curves import Lab, settling
from support.postgres import program
from support.programs import run
from support.raw_client import RawClient


@pytest.mark.parametrize("through_backup", [False, True])
@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_running_trial_gets_a_curve(
    request, natgrad_binary, start_server, tmp_path, store, through_backup
):
    run("tar", "-xf", STORES / "0.1.0.tar.xz", "-C", tmp_path)
    url = request.getfixturevalue("postgres").new_database() if store == "postgres" else None
    if url:
        run(program("psql"), "-Xq", "-v", "ON_ERROR_STOP=1", "-f", tmp_path / DUMP, url)
    if through_backup:
        source = ["--postgres", url] if url else ["--data", tmp_path / FOLDER]
        run(natgrad_binary, "backup", tmp_path / "unmigrated", *source)
    server = start_server(postgres=None if through_backup else url)
    server.stop()
    if through_backup:
        run(natgrad_binary, "restore", tmp_path / "unmigrated", "--data", server.data)
    else:
        server.data = tmp_path / FOLDER
    server.start()

    lab = Lab(server.address, RawClient(server.address).ListSessions().sessions[0].id)
    trial = lab.call("ListTrials", filter="state = running").trials[0]
    assert not lab.call("GetCurves").curves
    assert not lab.report(trial, settling(0)).lost
    lab.tell(trial, stopped_early=True)
    server.restart()
    assert lab.curve(trial.id) == settling(0) and lab.trial(trial.id).stopped_early
