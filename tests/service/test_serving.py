"""The server as an operator sees it."""

import signal
import subprocess

import natgrad as ng
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from support.raw_client import SERVICE
from support.server_process import ServerProcess
from support.workers import PLANE, work


def test_reflection_describes_the_api_and_the_health_service(raw):
    with raw.channel() as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        assert {SERVICE.full_name, "grpc.health.v1.Health"} <= set(database.get_services())
        pool = DescriptorPool(database)
        served = pool.FindServiceByName(SERVICE.full_name)
        assert list(served.methods_by_name) == list(SERVICE.methods_by_name)
        assert "Check" in pool.FindServiceByName("grpc.health.v1.Health").methods_by_name


@pytest.mark.parametrize("service", ["", SERVICE.full_name])
def test_health(raw, service):
    with raw.channel() as channel:
        request = health_pb2.HealthCheckRequest(service=service)
        answer = health_pb2_grpc.HealthStub(channel).Check(request, timeout=30)
    assert answer.status == health_pb2.HealthCheckResponse.SERVING


@pytest.mark.parametrize("shared", ["address", "data"])
def test_a_second_server_is_refused(server, client, tmp_path, shared):
    session = client.create_session("s", PLANE, max_evaluations=5)
    second = ServerProcess(server.binary, tmp_path / "log", tmp_path / "data")
    setattr(second, shared, getattr(server, shared))
    ended = subprocess.run(second.command(), capture_output=True, text=True, timeout=30)
    assert ended.returncode > 0 and ended.stdout == ""
    assert str(getattr(server, shared)) in ended.stderr and "in use" in ended.stderr
    assert len(work(session)) == 5


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_is_clean_with_a_watcher_and_a_running_trial(server, client, signal_number):
    session = client.create_session("s", PLANE)
    first, second = session.ask(2)
    updates = session.watch()
    session.tell(first, 1)
    next(updates)
    assert server.stop(signal_number) == 0
    server.start()
    assert session.tell(second, 2).state == "completed"
    assert [trial.value for trial in session.trials()] == [1, 2]


def test_a_server_in_memory_works_and_keeps_nothing(start_server):
    server = start_server(in_memory=True)
    with ng.connect(server.address) as client:
        assert len(work(client.create_session("s", PLANE, max_evaluations=20))) == 20
        server.restart(signal.SIGTERM)
        assert client.sessions() == []
