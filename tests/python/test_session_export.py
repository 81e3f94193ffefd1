import asyncio
import concurrent.futures
import io
import json
import os
import stat

import grpc
import natgrad as ng
import pytest
from natgrad.v1 import export_pb2, service_pb2, session_pb2
from support.workers import PLANE


@pytest.fixture
def session(client):
    session = client.create_session("s", PLANE, "random")
    *told, failed = session.ask(4)
    session.tell_many((trial, -trial.id) for trial in told)
    session.fail(failed, "é\r\n")
    return session


def exported(session, **options):
    file = io.BytesIO()
    session.export(file, **options)
    return file.getvalue()


def test_paths_and_files_get_the_same_export(session, server, tmp_path):
    expected = exported(session)
    assert expected.startswith(b"id,state,") and "é\r\n".encode() in expected
    session.export(str(tmp_path / "a.csv"))
    assert (tmp_path / "a.csv").read_bytes() == expected
    text = io.StringIO(newline="")
    session.export(text)
    assert text.getvalue() == expected.decode()

    async def export_with_asyncio():
        async with ng.connect_async(server.address) as client:
            twin = await client.session("s")
            await twin.export(tmp_path / "b.jsonl", filter="value < -1", order_by="value")

    asyncio.run(export_with_asyncio())
    lines = (tmp_path / "b.jsonl").read_text().splitlines()
    assert [json.loads(line)["value"] for line in lines] == [-3, -2]


def test_a_link_its_permissions_and_a_pipe_stay_what_they_are(session, tmp_path):
    target, link, pipe = (tmp_path / name for name in ("target", "link", "pipe"))
    target.touch(0o600)
    link.symlink_to(target)
    session.export(link)
    assert link.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert target.read_bytes() == exported(session)

    os.mkfifo(pipe)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        read = pool.submit(pipe.read_bytes)
        session.export(pipe)
        assert read.result() == exported(session)


def test_bad_arguments_name_their_field_and_leave_no_file(session, client, tmp_path):
    for field, options in {"format": {"format": "xml"}, "filter": {"filter": "a = b"}}.items():
        with pytest.raises(ng.InvalidArgumentError) as refusal:
            session.export(tmp_path / "trials", **options)
        assert refusal.value.field == field
    with pytest.raises(ng.InvalidArgumentError, match="file: must be a path"):
        session.export(None)
    with pytest.raises(FileNotFoundError, match="missing/trials"):
        session.export(tmp_path / "missing/trials")
    session.delete()
    client.create_session("s", PLANE)
    with pytest.raises(ng.NotFoundError, match="another now has its name"):
        session.export(tmp_path / "trials")
    assert not list(tmp_path.iterdir())


def test_more_exports_than_the_server_takes_at_once_wait_their_turn(session):
    with concurrent.futures.ThreadPoolExecutor(20) as pool:
        files = set(pool.map(lambda _: exported(session), range(60)))
    assert files == {exported(session)}


class BreakingServer:
    """Its first `breaks` exports end half way."""

    def __init__(self, breaks):
        self.breaks = breaks
        handlers = {
            "ListSessions": self.answer(service_pb2.ListSessionsResponse()),
            "GetSession": self.answer(session_pb2.Session(id="s")),
            "ExportTrials": grpc.unary_stream_rpc_method_handler(self.export),
        }
        service = grpc.method_handlers_generic_handler("natgrad.v1.NatgradService", handlers)
        self.server = grpc.server(concurrent.futures.ThreadPoolExecutor(2), [service])
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def answer(self, message):
        return grpc.unary_unary_rpc_method_handler(lambda *_: message.SerializeToString())

    def export(self, request, context):
        self.breaks -= 1
        data = b"id\n1\n" if self.breaks < 0 else b"id\n1\n2\n3"
        yield export_pb2.ExportTrialsResponse(data=data).SerializeToString()
        if self.breaks >= 0:
            context.abort(grpc.StatusCode.UNAVAILABLE, "the server is shutting down")


def test_an_export_that_breaks_off_starts_over_and_never_leaves_half_a_file(tmp_path):
    path, file = tmp_path / "trials.csv", io.BytesIO()
    path.write_text("older")
    breaking = BreakingServer(breaks=8)
    try:
        with ng.connect(breaking.address) as client:
            session = client.session("s")
            for destination in path, file:
                with pytest.raises(ng.UnavailableError, match="broke off 3 times"):
                    session.export(destination)
            assert (path.read_text(), file.getvalue()) == ("older", b"")
            session.export(path)
    finally:
        breaking.server.stop(None)
    assert path.read_text() == "id\n1\n"
    assert list(tmp_path.iterdir()) == [path]
