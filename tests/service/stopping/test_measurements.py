"""Reporting measurements, and reading the curves that they form."""

import json
import math
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from itertools import pairwise

import grpc
import pytest
from natgrad.v1 import trial_pb2
from support.curves import Lab, measured, settling
from support.http_client import HttpClient
from support.programs import ROOT
from support.workers import eventually


def count_rows(server, table):
    with closing(sqlite3.connect(server.data / "natgrad.db")) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_steps_that_do_not_rise_are_passed_over(lab):
    lab.create()
    trial = lab.ask()
    answer = lab.report(trial, [(0, 5), (2, 4), (1, 9), (2, 9)])
    assert not answer.stop and not answer.lost
    lab.report(trial, [(0, 9), (2, 9), (2.5, math.inf)])
    assert lab.trial(trial.id).last_measurement.step == 2.5
    lab.tell(trial, value=1, measurements=measured([(2, 9), (3, 1)]))
    assert lab.curve(trial.id) == [(0, 5), (2, 4), (2.5, math.inf), (3, 1)]
    assert lab.curve(trial.id, max_measurements=2) == [(0, 5), (3, 1)]
    assert lab.trial(trial.id).value == 1


def test_a_long_curve_is_thinned_and_its_reports_are_not_all_written(lab, server):
    lab.create()
    trial = lab.ask()
    for start in (1, 10_001):
        lab.report(trial, [(step, -step) for step in range(start, start + 10_000)])
    events = count_rows(server, "events")
    for step in range(20_001, 20_101):
        lab.report(trial, [(step, -step)])
    assert count_rows(server, "events") - events < 10
    steps = [step for step, _ in lab.curve(trial.id)]
    assert steps[:256] == list(range(1, 257)) and steps[-1] == 20_100
    for before, after in pairwise(steps[255:-1]):
        assert after - before == math.ceil((before - 1) / 64)

    lab.report(trial, [(20_101, 0)])
    server.restart(signal.SIGTERM)
    assert lab.curve(trial.id)[-1] == (20_101, 0)


def test_no_curve_has_more_than_2000_measurements(lab):
    lab.create()
    trial = lab.ask()
    curve = [(1.2**power, 0) for power in range(3000)]
    lab.tell(trial, value=0, measurements=measured(curve))
    assert lab.curve(trial.id) == [*curve[:1999], curve[-1]]


@pytest.mark.parametrize("size", [2, 1000])
def test_replicas_and_restarts_continue_one_curve(servers, size):
    labs = [Lab(server.address) for server in servers]
    labs[0].create(parameters=[{"name": "x", "vector": {"size": size, "lower": [0], "upper": [1]}}])
    trial = labs[0].ask()
    curve = settling(0, 140)
    for index, start in enumerate(range(0, 133, 7)):
        labs[index % 2].report(trial, curve[max(start - 3, 0) : start + 7])
        if index == 9:
            servers[0].restart()
    assert labs[1].curve(trial.id) == curve[:133]
    labs[1].tell(trial, value=0, measurements=measured(curve[130:]))
    assert labs[0].curve(trial.id) == curve
    assert labs[0].trial(trial.id).last_measurement.step == 140


def test_each_attempt_starts_a_new_curve(servers):
    one, other = (Lab(server.address) for server in servers)
    one.create()
    first = one.ask()
    one.report(first, settling(1, 70))
    other.tell(first, interruption="preempted")
    assert other.report(first, settling(1, 71)).lost
    second = other.ask()
    assert other.curve(first.id) == [] and not other.call("GetCurves").curves
    other.report(second, settling(2, 2))
    assert not one.report(second, settling(2, 3)).lost
    assert one.report(first, settling(1, 72)).lost
    assert one.curve(first.id) == settling(2, 3)

    one.tell(first, value=1, measurements=measured([(73, 1)]))
    assert other.curve(first.id) == [(73, 1)]
    assert other.progress().curves.final_step == 73


def test_lapsed_leases_that_are_taken_up_again_cost_no_attempt(lab):
    lab.create(lease_duration={"nanos": 100_000_000}, max_attempts=2)
    trial = lab.ask()

    def has_lapsed():
        # An ask expires leases at once, and under a pause it hands out nothing.
        lab.call("Ask")
        return lab.trial(trial.id).state != trial_pb2.TRIAL_STATE_RUNNING

    lab.raw.UpdateSession(session={"id": "s", "paused": True})
    for step in range(1, 7):
        eventually(has_lapsed)
        if step % 2:
            assert not lab.report(trial, [(step, 0)]).lost
        else:
            lease = {"trial_id": trial.id, "attempt": 1}
            assert not lab.call("RenewLeases", leases=[lease]).lost_trial_ids
    assert lab.curve(trial.id) == [(1, 0), (3, 0), (5, 0)]


def test_a_report_renews_the_lease_and_a_script_keeps_its_patience(lab):
    lab.create()
    for renews, seconds in ((True, 60), (False, 86_400)):
        trial = lab.ask(renews=renews)
        lab.report(trial, [(1, 1)])
        expiry = lab.trial(trial.id).lease_expire_time.ToNanoseconds()
        assert seconds < (expiry - trial.start_time.ToNanoseconds()) / 1e9 < seconds + 50


def test_without_ids_the_best_the_running_and_the_newest_curves_come(lab):
    lab.create()
    running = lab.ask()
    lab.report(running, [(1, 1)])
    results = [
        {"trial_id": trial.id, "value": trial.id, "measurements": measured([(1, 1)])}
        for trial in lab.call("Ask", count=120).trials
    ]
    lab.call("Tell", results=results)
    lab.tell(lab.ask(), value=500)
    curves = lab.call("GetCurves").curves
    assert [curve.trial_id for curve in curves] == [1, 2, *range(24, 122)]
    assert curves[0].state == trial_pb2.TRIAL_STATE_RUNNING and curves[1].value == 2


def test_bad_requests_name_their_field_and_change_nothing(lab):
    lab.create()
    lab.ask()
    revision = lab.progress().revision
    good = {"trial_id": 1, "measurements": measured([(1, 1)])}
    stopped = {"trial_id": 1, "stopped_early": True}
    bad_steps = [measured([(1, 1), (step, 1)]) for step in (-1, math.nan, math.inf)]
    cases = [
        ("ReportMeasurements", good | {"trial_id": 0}, "trial_id: is required"),
        ("ReportMeasurements", good | {"trial_id": 9}, "trial_id: the session has no"),
        ("ReportMeasurements", good | {"attempt": -1}, "attempt:"),
        ("ReportMeasurements", good | {"ticket": "other"}, "ticket:"),
        ("ReportMeasurements", good | {"session_uid": "other"}, "session_uid:"),
        ("ReportMeasurements", {"trial_id": 1}, "measurements: is required"),
        *(
            ("ReportMeasurements", good | {"measurements": each}, "measurements[1].step:")
            for each in bad_steps
        ),
        ("Tell", {"results": [stopped | {"measurements": bad_steps[0]}]}, "results[0].measure"),
        ("Tell", {"results": [stopped | {"failure": "no"}]}, "results[0].stopped_early:"),
        ("Tell", {"results": [stopped | {"interruption": "no"}]}, "results[0].stopped_early:"),
        ("GetCurves", {"trial_ids": [1, 9]}, "trial_ids[1]:"),
        ("GetCurves", {"trial_ids": [1] * 101}, "trial_ids:"),
        ("GetCurves", {"max_measurements": 1}, "max_measurements:"),
        ("GetCurves", {"session_uid": "other"}, "session_uid:"),
    ]
    for method, fields, start in cases:
        with pytest.raises(grpc.RpcError) as refusal:
            lab.call(method, **fields)
        assert refusal.value.details().startswith(start), fields
    assert lab.progress().revision == revision


def test_the_manuals_commands_run_over_http(server):
    page = (ROOT / "docs/reference/early-stopping.md").read_text()
    script = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1]
    script = script.replace("127.0.0.1:7071", server.http)
    ran = subprocess.run(["sh", "-e"], input=script, capture_output=True, text=True, timeout=30)
    (curve,) = json.loads(ran.stdout.splitlines()[-1])["curves"]
    assert (curve["steps"], curve["value"]) == ([10, 20, 30], 0.5)

    gateway = HttpClient(server.http)
    gateway("POST", "/v1/sessions/wing:ask", {})
    diverged = {"trialId": 2, "measurements": [{"step": 1, "value": None}]}
    gateway("POST", "/v1/sessions/wing:reportMeasurements", diverged)
    curves = gateway("GET", "/v1/sessions/wing/curves?trialIds=2,1&trial_ids=2")["curves"]
    assert [curve["values"][0] for curve in curves] == ["NaN", 0.9, "NaN"]
    assert gateway.send("GET", "/v1/sessions/wing/curves?trialIds=x").status == 400
    metrics = gateway.send("GET", "/metrics").body
    assert b'natgrad_measurements_total{project="default"} 3' in metrics
