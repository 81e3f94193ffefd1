"""A watch behind real proxies outlasts their idle timeouts and the death of its server."""

import json
import select
import socket
import subprocess
from contextlib import ExitStack, closing

import natgrad as ng
import pytest
from support.http_client import HttpClient
from support.workers import eventually

# The timeouts are just above the time between two heartbeats.
NGINX = """\
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {{
    listen {grpc} http2;
    location / {{ grpc_pass {server.address}; grpc_read_timeout 9s; }}
  }}
  server {{
    listen {http};
    location / {{ proxy_pass http://{server.http}; proxy_read_timeout 9s; }}
  }}
}}
"""
HAPROXY = """\
global
  maxconn 100
defaults
  mode http
  timeout connect 2s
  timeout client 9s
  timeout server 9s
listen grpc
  bind {grpc} proto h2
  server one {server.address} proto h2
listen http
  bind {http}
  server one {server.http}
"""
PROXIES = {
    "nginx": (NGINX, ["/usr/sbin/nginx", "-e", "stderr", "-p", ".", "-c"]),
    "haproxy": (HAPROXY, ["/usr/sbin/haproxy", "-db", "-f"]),
}


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def is_live(gateway):
    try:
        return gateway.send("GET", "/livez").status == 200
    except ConnectionError:
        return False


@pytest.fixture
def server(start_server):
    return start_server(http=True)


@pytest.fixture
def proxies(server, tmp_path):
    """The address for gRPC and the HTTP client of each proxy."""
    with ExitStack() as stack:
        started = []
        for name, (template, command) in PROXIES.items():
            grpc, http = free_address(), free_address()
            config = tmp_path / f"{name}.conf"
            config.write_text(template.format(grpc=grpc, http=http, server=server))
            proxy = stack.enter_context(subprocess.Popen([*command, config], cwd=tmp_path))
            stack.callback(proxy.kill)
            started.append((grpc, HttpClient(http)))
            eventually(lambda: is_live(started[-1][1]))
        yield started


def test_a_watch_behind_a_proxy(cli, server, client, proxies):
    session = client.create_session("s", {"x": ng.Real(0, 1)}, max_evaluations=1)
    watches = [cli.start("watch", "s", "--server", grpc) for grpc, _ in proxies]
    with ExitStack() as stack:
        streams = []
        for _, gateway in proxies:
            connection = stack.enter_context(closing(gateway.connect()))
            connection.request("GET", "/v1/sessions/s:watch")
            streams.append(connection.getresponse())
        for stream in streams:
            # The first message, and two heartbeats, which take longer than the proxy would wait.
            assert [json.loads(stream.readline())["trials"] for _ in range(3)] == [[]] * 3
    for watch in watches:
        assert not select.select([watch.stderr], [], [], 0)[0], watch.stderr.readline()

    server.kill()
    for watch in watches:
        assert watch.stderr.readline().startswith("waiting for the server")
    server.start()
    session.tell(session.ask(1)[0], 0.5)
    for watch in watches:
        assert "1 of 1 evaluations, best 0.5" in cli.finish(watch).stdout
