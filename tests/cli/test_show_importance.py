"""What `natgrad show` says of the parameters' effects."""

import re
from concurrent.futures import ThreadPoolExecutor

import grpc
import natgrad as ng
import pytest
from support.raw_client import SERVICE

SPACE = {"a": ng.Real(0, 1), "b": ng.Real(0, 1)}


@pytest.fixture
def plane(other_client):
    """The value is 2a + b, whose variance is a's by 4/5, and the load a - b must be at most 0.2."""
    session = other_client.create_session(
        "s", SPACE, "sobol", seed=1, constraints={"load": (None, 0.2)}
    )
    for trial in session.ask(40):
        a, b = trial["a"], trial["b"]
        session.tell(trial, 2 * a + b, metrics={"load": a - b, "fixed": 1})
    return session


def row(text, name):
    return re.search(rf"^  {name}  +(.*)", text, re.MULTILINE)[1].split()


def test_effects_come_with_the_models_quality_or_a_reason(cli, server, plane):
    show = ("show", "s", "--server", server.address)
    text = cli(*show, "--importance").stdout.partition("which parameters matter for value")[2]
    total, _, _, main, curve = row(text, "a")
    assert [float(total), float(main)] == pytest.approx([0.8, 0.8], abs=0.03)
    assert (curve[0], curve[-1]) == ("▁", "█")
    assert re.search(r"a model of 40 results with a held-out quality of (0\.9\d|1\.00)", text)

    text = cli(*show, "--metric", "fixed").stdout
    assert "matter for fixed, over the whole space\n  not known: " in text
    assert "matter for value" not in text
    assert "natgrad: --metric: " in cli(*show, "--metric", "laod", code=2).stderr
    assert "which parameters" not in cli(*show, "--no-importance").stdout

    assert not {"importances", "front"} & set(cli.json(*show))
    answers = cli.json(*show, "--metric", "load", "--metric", "value")["importances"]
    assert [each["metric"] for each in answers] == ["load", "value"]


def test_a_trial_is_shown_with_its_leeways(cli, server, plane):
    trials = cli.trials("--server", server.address, session="s")
    trial = next(t for t in trials if t["feasible"] and 0.3 < t["params"]["b"] < 0.7)
    show = ("show", "s", "--server", server.address, "--trial")
    text = cli(*show, trial["id"]).stdout
    assert float(row(text, "a")[0]) == trial["params"]["a"]
    assert f"matter for value, near trial {trial['id']}" in text
    leeway = " ".join(row(text.partition("how far each parameter may move")[2], "a"))
    upper = re.fullmatch(r"\S+ 0 \(its bound\) (\S+) \(limit on load\)", leeway)[1]
    assert float(upper) == pytest.approx(trial["params"]["b"] + 0.2, abs=0.03)

    best = min((t for t in trials if t["feasible"]), key=lambda t: t["value"])
    assert cli.json(*show, "best", "--no-importance") == {"trial": best}
    cli(*show, 99, code=4)
    [failed] = plane.ask(1)
    plane.fail(failed, "no mesh")
    assert cli(*show, failed.id).stdout.endswith("reason\n  no mesh\n")


def test_a_choice_is_not_rated_near_a_trial(cli, server, other_client):
    space = SPACE | {"metal": ng.Choice(["tin", "gold"])}
    session = other_client.create_session("s", space, "sobol", seed=1)
    session.tell_many([(t, 2 * t["a"] + t["b"] + (t["metal"] == "gold")) for t in session.ask(32)])
    text = cli("show", "s", "--server", server.address, "--trial", "best").stdout
    effects = text.partition("which parameters matter")[2]
    assert re.findall(r"^  (\w+) +[01]\.", effects, re.MULTILINE) == ["a", "b"]
    assert "held fixed here, and so not rated: metal\n" in effects


@pytest.mark.parametrize(
    "code", [grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.UNIMPLEMENTED]
)
def test_show_succeeds_when_the_server_refuses_importances(cli, server, plane, code):
    with grpc.insecure_channel(server.address) as channel, ThreadPoolExecutor(2) as pool:

        def relay(name):
            def handle(request, context):
                if name == "GetImportance":
                    context.abort(code, "not now")
                return channel.unary_unary(f"/{SERVICE.full_name}/{name}")(request)

            return grpc.unary_unary_rpc_method_handler(handle)

        handlers = {name: relay(name) for name in SERVICE.methods_by_name}
        proxy = grpc.server(
            pool, [grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)]
        )
        port = proxy.add_insecure_port("127.0.0.1:0")
        proxy.start()
        try:
            shown = cli("show", "s", "--server", f"127.0.0.1:{port}")
        finally:
            proxy.stop(0).wait()
    assert "best parameters" in shown.stdout
    assert shown.stderr.startswith("no importances for value: ")
