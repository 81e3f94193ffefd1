import os
import signal
from pathlib import Path

import natgrad as ng
import pytest
from support.guarded_server import GuardedServer
from support.postgres import PostgresCluster
from support.raw_client import RawClient
from support.server_process import ServerProcess

ROOT = Path(__file__).resolve().parent.parent

# A shell starts background jobs with SIGINT ignored, which the tests' children would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
# So would they inherit nohup's ignored SIGHUP, but not a handler that does nothing.
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture(autouse=True)
def without_user_settings(monkeypatch):
    monkeypatch.delenv("NATGRAD_SERVER", raising=False)
    monkeypatch.delenv("NATGRAD_POSTGRES", raising=False)
    for name in ("TOKEN", "TLS_CA", "TLS_CERT", "TLS_KEY", "TLS_SERVER_NAME"):
        monkeypatch.delenv(f"NATGRAD_{name}", raising=False)


@pytest.fixture(scope="session")
def natgrad_binary():
    binary = Path(os.environ.get("NATGRAD_BINARY", ROOT / "build/bin/natgrad")).resolve()
    if not binary.is_file():
        pytest.fail(f"{binary} is missing: run scripts/build, or set NATGRAD_BINARY", pytrace=False)
    return binary


@pytest.fixture(scope="session")
def postgres_cluster():
    with PostgresCluster(syncs=False) as cluster:
        yield cluster


@pytest.fixture
def postgres(postgres_cluster):
    """Running, also after a test that killed it."""
    postgres_cluster.start()
    return postgres_cluster


@pytest.fixture
def start_server(natgrad_binary, tmp_path_factory):
    """Starts a server on a fresh data folder, or in memory. It ends with the test."""
    servers = []

    def start(in_memory=False, http=False, postgres=None, flags=()):
        folder = tmp_path_factory.mktemp("server")
        data = None if in_memory else folder / "data"
        servers.append(ServerProcess(natgrad_binary, folder / "server.log", data))
        servers[-1].http = "127.0.0.1:0" if http else "off"
        servers[-1].postgres = postgres
        servers[-1].flags = [str(flag) for flag in flags]
        servers[-1].start()
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
        print(server.log.read_text())  # pytest shows it when the test has failed.


@pytest.fixture
def guarded(natgrad_binary, tmp_path_factory):
    """A server with a token file, not yet started. No test may get a token into its log."""
    server = GuardedServer(natgrad_binary, tmp_path_factory.mktemp("guarded"))
    yield server
    server.kill()
    log = server.log.read_text()
    print(log)
    assert "secret" not in log
    assert "PRIVATE KEY-----" not in log


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def client(server):
    with ng.connect(server.address, retry_timeout=30) as client:
        yield client


@pytest.fixture
def other_client(server):
    with ng.connect(server.address, worker="other") as client:
        yield client


@pytest.fixture
def raw(server):
    return RawClient(server.address)
