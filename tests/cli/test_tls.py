"""TLS between the server and each kind of client."""

import asyncio
import http.client
import ssl

import natgrad as ng
import pytest
from support.certificates import Authority
from support.guarded_server import ADMIN, bearer
from support.programs import run
from support.workers import PLANE


@pytest.fixture
def ours(tmp_path):
    return Authority(tmp_path, "ours")


@pytest.fixture
def theirs(tmp_path):
    return Authority(tmp_path, "theirs")


@pytest.fixture
def serve(guarded, ours, monkeypatch):
    def serve(*flags, names="IP:127.0.0.1"):
        cert, key = ours.sign("server", names)
        guarded.start("--tls-cert", cert, "--tls-key", key, *flags)
        monkeypatch.setenv("NATGRAD_SERVER", guarded.address)
        monkeypatch.setenv("NATGRAD_TOKEN", ADMIN)

    return serve


def https_status(server, authority, path, identity=None, **headers):
    context = ssl.create_default_context(cafile=authority.cert)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if identity:
        context.load_cert_chain(*identity)
    connection = http.client.HTTPSConnection(server.http, context=context, timeout=30)
    try:
        connection.request("GET", path, headers=bearer(ADMIN) | headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_every_client_connects(cli, guarded, serve, ours, monkeypatch):
    serve(names="IP:127.0.0.1,DNS:opt.example")
    cli.job()
    cli("worker", "job.toml", "--tls-ca", ours.cert)
    assert https_status(guarded, ours, "/v1/sessions/job") == 200
    assert https_status(guarded, ours, "/v1/sessions", Host="opt.example") == 200
    assert https_status(guarded, ours, "/v1/sessions", Host="other.example") == 403
    with ng.connect(tls=ng.Tls(ca=ours.cert)) as client:
        assert len(client.session("job").trials()) == 5

    async def count():
        async with ng.connect_async() as client:
            return len(await client.sessions())

    monkeypatch.setenv("NATGRAD_TLS_CA", str(ours.cert))
    assert asyncio.run(count()) == 1
    cli("health")
    # The variables are not meant for a server of one's own.
    cli("run", "job.toml")
    assert len(cli.trials()) == 5
    with ng.start_server(binary=cli.binary) as private:
        private.create_session("s", PLANE)


def test_a_client_checks_the_authority_and_the_name(cli, serve, ours, theirs):
    serve(names="DNS:opt.example")
    name = "--tls-server-name", "opt.example"
    cli("health", "--tls-ca", ours.cert, *name)
    ng.connect(tls=ng.Tls(ours.cert, server_name="opt.example")).close()
    assert "if it uses TLS" in cli("list", code=3).stderr
    for flags in [(ours.cert,), (theirs.cert, *name), ("system", *name)]:
        assert "signed its certificate" in cli("list", "--tls-ca", *flags, code=3).stderr
    for tls in [False, ng.Tls(ours.cert), ng.Tls(theirs.cert, server_name="opt.example")]:
        with pytest.raises(ng.UnavailableError, match="`tls`"):
            ng.connect(tls=tls, connect_timeout=0.3)


def test_mutual_tls_admits_only_signed_clients(cli, guarded, serve, ours, theirs):
    serve("--tls-client-ca", ours.cert)
    friend, stranger = ours.sign("friend"), theirs.sign("stranger")
    for (cert, key), code in [(friend, 0), (stranger, 3), (("", ""), 3)]:
        cli("list", "--tls-ca", ours.cert, "--tls-cert", cert, "--tls-key", key, code=code)
    with ng.connect(tls=ng.Tls(ours.cert, *friend)) as client:
        assert client.sessions() == []
    assert https_status(guarded, ours, "/v1/sessions", friend) == 200
    assert https_status(guarded, ours, "/v1/sessions") == 401
    assert https_status(guarded, ours, "/healthz") == 200
    with pytest.raises((ssl.SSLError, ConnectionError)):
        https_status(guarded, ours, "/v1/sessions", stranger)


def test_the_server_names_a_bad_file(guarded, ours, tmp_path):
    cert, key = ours.sign("server")
    locked = tmp_path / "locked.key"
    run("openssl", "pkey", "-in", key, "-aes128", "-passout", "pass:word", "-out", locked)
    for files, cause in [
        ((cert, ours.key), f"{ours.key}: is not the key of"),
        ((key, key), f"--tls-cert {key}: holds no usable PEM certificate"),
        ((cert, cert), f"--tls-key {cert}: holds no PEM private key"),
        ((cert, locked), "without a passphrase"),
        ((cert, tmp_path / "absent"), "absent: cannot be read"),
        ((cert, key, "--tls-client-ca", key), f"--tls-client-ca {key}: holds no PEM certificate"),
        (("", ""), "is empty"),
    ]:
        assert cause in guarded.refusal("--tls-cert", files[0], "--tls-key", *files[1:])
    assert "--tls-key: is required" in guarded.refusal("--tls-cert", cert)


def test_a_client_names_a_bad_file(cli, serve, ours):
    serve()
    cert, key = ours.sign("client")
    assert "absent: cannot be read" in cli("list", "--tls-ca", "absent", code=2).stderr
    assert "holds no PEM CERTIFICATE" in cli("list", "--tls-ca", key, code=2).stderr
    assert "both" in cli("list", "--tls-cert", cert, code=2).stderr
    mismatched = "--tls-ca", ours.cert, "--tls-cert", cert, "--tls-key", ours.key
    assert "certificate and key" in cli("list", *mismatched, code=3).stderr
    for tls, cause in [
        (ng.Tls(cli.folder / "absent"), "cannot be read"),
        (ng.Tls(key), "holds no PEM certificate"),
        (ng.Tls(cert=cert), "both"),
        (ng.Tls(cert=cert, key=ours.key), "not a PEM certificate and its key"),
        (ng.Tls(cert=cert, key=key.read_text()), "^tls.key: must be the path of a file$"),
    ]:
        with pytest.raises(ng.InvalidArgumentError, match=cause):
            ng.connect(tls=tls)
