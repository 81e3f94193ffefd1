from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import grpc
import natgrad as ng
import pytest
from natgrad.v1 import error_pb2
from support.raw_client import SERVICE, message_class


class Broken(NamedTuple):
    """A status without details, as gRPC reports for a stream that broke off."""

    code: grpc.StatusCode


def abort_if_status(step, context):
    if isinstance(step, Broken):
        context.abort(step.code, "in words that no client knows")
    if isinstance(step, grpc.StatusCode):
        details = error_pb2.Status(code=step.value[0]).SerializeToString()
        context.set_trailing_metadata([("grpc-status-details-bin", details)])
        context.abort(step, "as scripted")


class ScriptedServer(grpc.GenericRpcHandler):
    """Records calls, and plays what the real server cannot be made to do on demand.

    `script[method]` lists the next answers, each a status code or a response's fields. After
    those, the answer is an empty message. For a watch, each answer is a list of those. A status
    comes with details, as the real server's does, unless it is given as `broken(code)`.
    """

    broken = Broken

    def __init__(self):
        self.script = {}
        self.calls = []
        self.metadata = {}

    def requests(self, method):
        return [request for name, request in self.calls if name == method]

    def service(self, details):
        method = SERVICE.methods_by_name.get(details.method.rsplit("/", 1)[1])
        if method is None:
            return None

        def answer(data, context):
            self.calls.append((method.name, message_class(method.input_type).FromString(data)))
            self.metadata = dict(details.invocation_metadata)
            step = self.script[method.name].pop(0) if self.script.get(method.name) else {}
            abort_if_status(step, context)
            return encode(step)

        def encode(fields):
            return message_class(method.output_type)(**fields).SerializeToString()

        def stream(data, context):
            self.calls.append((method.name, message_class(method.input_type).FromString(data)))
            for step in self.script[method.name].pop(0):
                abort_if_status(step, context)
                yield encode(step)

        if method.name == "WatchSession":
            return grpc.unary_stream_rpc_method_handler(stream)
        return grpc.unary_unary_rpc_method_handler(answer)


@pytest.fixture(autouse=True)
def working_directory(tmp_path_factory, monkeypatch):
    """The client keeps unsent results there."""
    folder = tmp_path_factory.mktemp("working")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def scripted():
    handler = ScriptedServer()
    server = grpc.server(ThreadPoolExecutor(2), [handler])
    handler.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    yield handler
    server.stop(None).wait()


@pytest.fixture
def scripted_client(scripted):
    with ng.connect(scripted.address) as client:
        yield client
