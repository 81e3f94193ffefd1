"""What a worker does with the answers to its measurements, and without them."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from natgrad.v1 import curves_pb2

PATTERN = r"progress = 'iter (\d+) drag (\S+)'"
STOP_EARLY = "stop_early = true"
# A relay says to stop any trial that reports this value.
HOPELESS = 99
# The even trials report it, and then wait.
EVEN_ONES_LOSE = f"""
if [ $(($2 % 2)) = 0 ]; then
  trap 'echo iter 9 drag -5; exit 0' TERM
  sleep 1000 & echo $! >> "$NOTES/children"; echo iter 1 drag {HOPELESS}; wait
fi
echo iter 1 drag 7
"""


class Relay(grpc.GenericRpcHandler):
    """Passes calls on to a real server, but gives its own answers to measurements."""

    def __init__(self, address):
        self.channel = grpc.insecure_channel(address)
        self.reported = threading.Event()
        self.before_answer = lambda context: None
        self.server = grpc.server(ThreadPoolExecutor(8), handlers=[self])
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def service(self, call):
        def relay(request, context):
            try:
                answer = self.channel.unary_unary(call.method)(request)
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())
            if not call.method.endswith("/ReportMeasurements"):
                return answer
            self.reported.set()
            self.before_answer(context)
            last = curves_pb2.ReportMeasurementsRequest.FromString(request).measurements[-1]
            stop = last.value == HOPELESS
            return curves_pb2.ReportMeasurementsResponse(stop=stop).SerializeToString()

        return grpc.unary_unary_rpc_method_handler(relay)

    def never_answer(self, context):
        ended = threading.Event()
        if context.add_callback(ended.set):
            ended.wait()


@pytest.fixture
def relay(server):
    relay = Relay(server.address)
    yield relay
    relay.server.stop(0).wait()
    relay.channel.close()


def start_worker(cli, server):
    return cli.start("worker", "job.toml", "--workers", 1, "--server", server.address)


def work(cli, server, code=0):
    return cli.finish(start_worker(cli, server), code).stderr


def outcomes(raw):
    return [
        "stopped" if trial.stopped_early else trial.value if trial.HasField("value") else "failed"
        for trial in raw.ListTrials(session_id="job").trials
    ]


def curve(raw, trial_id):
    (found,) = raw.GetCurves(session_id="job", trial_ids=[trial_id]).curves
    return list(zip(found.steps, found.values, strict=True))


@pytest.mark.parametrize(("keep", "kept"), [("failed", []), ("all", [1, 2, 3, 4])])
def test_a_last_iterate_after_the_signal_is_no_result(cli, relay, raw, keep, kept):
    more = f'{PATTERN}\npause_after = 1\nkeep = "{keep}"'
    cli.job(EVEN_ONES_LOSE, evaluations=4, search=STOP_EARLY, more=more)
    assert "failed" not in work(cli, relay)
    assert outcomes(raw) == [7, "stopped", 7, "stopped"]
    assert curve(raw, 2) == [(1, HOPELESS)]
    assert not raw.GetTrial(session_id="job", trial_id=2).metrics
    assert sorted(path.name for path in cli.folder.glob("natgrad-trials/job/*")) == [
        f"trial-{number}" for number in kept
    ]
    cli.wait_for_end_of(cli.note("children"))
    assert cli.names(cli.scratch) == []


def test_the_server_stops_a_run_that_is_plainly_losing(cli):
    script = """if [ $2 = 21 ]; then seq -f 'iter %g drag 1e6' 50; sleep 1000; fi
        seq -f "iter %g drag $2" 100"""
    search = f'{STOP_EARLY}\nalgorithm = "random"'
    cli.job(script, evaluations=21, search=search, more=PATTERN + "\ntimeout = 30")
    session = cli.json("run", "job.toml", "--workers", 1)
    assert session["best_trial"]["value"] == 1
    assert cli.trials()[-1]["stopped_early"]


def test_a_run_that_ends_before_the_answer_has_a_full_result(cli, relay, raw):
    relay.before_answer = relay.never_answer
    script = f"echo iter 1 drag {HOPELESS}; {cli.GATED}; echo iter 2 drag 4"
    cli.job(script, evaluations=1, search=STOP_EARLY, more=PATTERN)
    worker = start_worker(cli, relay)
    assert relay.reported.wait(30)
    (cli.folder / "go").touch()
    cli.finish(worker)
    assert outcomes(raw) == [4]
    assert curve(raw, 1) == [(1, HOPELESS), (2, 4)]


def test_a_silent_server_holds_up_neither_a_timeout_nor_ctrl_c(cli, relay, raw):
    relay.before_answer = relay.never_answer
    cli.job(f"echo iter 1 drag 3; {cli.GATED}", evaluations=1, more=PATTERN + "\ntimeout = 0.5")
    assert "timed out" in work(cli, relay)
    assert curve(raw, 1) == [(1, 3)]

    cli.job(f"echo iter 1 drag 3; {cli.GATED}", more=PATTERN)
    raw.DeleteSession(session_id="job")
    relay.reported.clear()
    worker = start_worker(cli, relay)
    assert relay.reported.wait(30)
    worker.send_signal(signal.SIGINT)
    cli.finish(worker, 130)
    assert raw.GetSession(session_id="job").progress.queued == 1


def test_a_server_without_measurements_is_named_once_and_gets_the_results(cli, relay, raw):
    relay.before_answer = lambda context: context.abort(grpc.StatusCode.UNIMPLEMENTED, "")
    cli.job("echo iter 1 drag 3; sleep 0.2", evaluations=2, more=PATTERN)
    assert work(cli, relay).count("too old to take measurements") == 1
    assert outcomes(raw) == [3, 3]


def test_a_stopped_result_waits_in_the_outbox(cli, server, relay, raw):
    relay.before_answer = lambda context: server.kill()
    script = f"echo iter 1 drag {HOPELESS}; sleep 1000"
    cli.job(script, evaluations=1, search=STOP_EARLY, more=PATTERN)
    worker = start_worker(cli, relay)
    cli.wait_until(lambda: list(cli.folder.glob("natgrad-unsent/job/*.json")))
    worker.kill()
    worker.wait()
    server.start()
    assert "results reported from" in work(cli, server)
    assert outcomes(raw) == ["stopped"]


def test_stops_do_not_hide_that_every_other_trial_fails(cli, relay, raw):
    cli.job(EVEN_ONES_LOSE + "exit 1", 20, search=STOP_EARLY, more=PATTERN + "\npause_after = 3")
    worker = start_worker(cli, relay)
    assert any("The session is paused" in line for line in worker.stderr)
    assert outcomes(raw)[:5] == ["failed", "stopped", "failed", "stopped", "failed"]


def test_a_persistent_simulator_is_started_again_after_a_stop(cli, relay, raw):
    command = cli.python(f"""if True:
        import json, sys, time
        for count, line in enumerate(sys.stdin):
            trial = json.loads(line)["id"]
            print("iter 1 drag", {HOPELESS} if trial == 3 else trial, flush=True)
            time.sleep(1000 if trial == 3 else 0)
            print(json.dumps(dict(id=trial, value=count)), flush=True)""")
    cli.job(command=command, evaluations=4, search=STOP_EARLY, more=PATTERN + "\npersistent = true")
    work(cli, relay)
    assert outcomes(raw) == [0, 1, "stopped", 0]
    assert [curve(raw, trial) for trial in (1, 2, 4)] == [[(1, 1)], [(1, 2)], [(1, 4)]]


@pytest.mark.parametrize(
    ("driver", "answer"),
    [('dakota = { responses = ["value"] }', 'echo 7 > "$2"'), ('nomad.outputs = "OBJ"', "echo 7")],
)
def test_a_driver_is_stopped_by_its_log(cli, relay, raw, driver, answer):
    script = f"""if [ -e "$NOTES/first" ]; then echo 1 {HOPELESS} > log; sleep 1000; fi
        echo 1 8 > log; touch "$NOTES/first"; {answer}"""
    more = driver + "\nprogress = { file = 'log', pattern = '(\\d+) (\\S+)' }"
    cli.job(command=["sh", "-c", script, "sh"], evaluations=2, search=STOP_EARLY, more=more)
    work(cli, relay)
    assert outcomes(raw) == [7, "stopped"]
    assert curve(raw, 1) == [(1, 8)]


def test_neither_the_check_of_an_edit_nor_rerun_reports_or_uses_a_stop(cli, server, relay, raw):
    cli.job(EVEN_ONES_LOSE, evaluations=2, search=STOP_EARLY, more=PATTERN)
    work(cli, relay)
    relay.reported.clear()
    edited = (
        f'echo $2 >> "$NOTES/calls"; echo iter 1 drag {HOPELESS}; sleep 0.1; echo iter 2 drag 7'
    )
    cli.job(edited, evaluations=2, search=STOP_EARLY, more=PATTERN)
    assert "they give the same results" in work(cli, relay)
    assert cli.note("calls") == ["1"]

    shown = cli("rerun", "job.toml", 2, "--server", relay.address).stdout
    assert "completed, stopped early" in shown
    assert "differs" not in shown
    result = json.loads(cli("rerun", "job.toml", 2, "--server", relay.address, "--json").stdout)
    assert result["result"]["metrics"] == {"value": 7}
    assert not relay.reported.is_set()
    assert outcomes(raw) == [7, "stopped"]
