"""The examples in Go, Java, Node.js and shell, built outside the checkout."""

import http.server
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from support.programs import ROOT, check_booth_minimum, run

# Each builds the example in its folder, and gives the command that runs it.


def go(folder):
    run("go", "generate", cwd=folder / "go")
    # Unoptimized and without debugging data, gRPC compiles sooner.
    run("go", "build", "-gcflags=all=-N -l -dwarf=false", "-ldflags=-w", cwd=folder / "go")
    return [folder / "go/booth"]


def java(folder):
    quick_start = "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 " + os.getenv("JAVA_TOOL_OPTIONS", "")
    maven = ["env", quick_start, "mvn", "--batch-mode", "--quiet", "-f", folder / "java/pom.xml"]
    run(*maven, "compile")
    return [*maven, "exec:exec"]


def node(folder):
    return ["node", folder / "node/booth.mjs"]


def curl(folder):
    return [folder / "shell/gateway.sh"]


def shell(folder):
    return [folder / "shell/ask_tell.sh"]


@pytest.fixture(scope="module", params=[go, java, node, curl, shell])
def example(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    for name in ("examples", "proto"):
        shutil.copytree(ROOT / name, folder / name)
    return request.param.__name__, request.param(folder / "examples")


@pytest.fixture(autouse=True)
def natgrad_on_the_path(natgrad_binary, monkeypatch):
    monkeypatch.setenv("PATH", str(natgrad_binary.parent), prepend=os.pathsep)


@pytest.fixture
def server(start_server):
    return start_server(in_memory=True, http=True)


@pytest.fixture
def refusing_servers():
    """The settings for a gRPC and an HTTP server that refuse a call and quote its token."""

    class Rpc(grpc.GenericRpcHandler):
        def service(self, details):
            message = f"refused {dict(details.invocation_metadata).get('authorization')}"
            return grpc.unary_unary_rpc_method_handler(
                lambda _, context: context.abort(grpc.StatusCode.UNAUTHENTICATED, message)
            )

    class Http(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(401, explain=f"refused {self.headers['Authorization']}")

    rpc = grpc.server(ThreadPoolExecutor(1), [Rpc()])
    port = rpc.add_insecure_port("127.0.0.1:0")
    rpc.start()
    with http.server.HTTPServer(("127.0.0.1", 0), Http) as web:
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        yield {
            "NATGRAD_SERVER": f"127.0.0.1:{port}",
            "NATGRAD_URL": f"http://127.0.0.1:{web.server_port}",
        }
        web.shutdown()
    rpc.stop(None).wait()


@pytest.mark.timeout(600)
def test_it_finds_the_minimum(example, server, client):
    name, command = example
    output = run(*command, NATGRAD_SERVER=server.address, NATGRAD_URL=f"http://{server.http}")
    session = client.session(f"booth-{name}")
    assert session.done
    assert session.best().params == pytest.approx({"x": 1, "y": 3}, abs=0.01)
    for trial in session.trials():
        x, y = trial.params["x"], trial.params["y"]
        assert trial.value == pytest.approx((x + 2 * y - 7) ** 2 + (2 * x + y - 5) ** 2)
    if name == "shell":
        assert "60 of 60" in output
    else:
        check_booth_minimum(output)


@pytest.mark.timeout(600)
def test_it_sends_the_token_and_shows_a_refusal(example, refusing_servers):
    environment = os.environ | refusing_servers | {"NATGRAD_TOKEN": "open-sesame"}
    process = subprocess.run(example[1], env=environment, capture_output=True, text=True)
    assert process.returncode != 0
    assert "refused Bearer open-sesame" in process.stderr
