"""Runs the wheel and the archive of dist/ in a root that holds glibc 2.28 and nothing else.

scripts/try-packages runs this, with a folder of the conda environments `python` and `tools`.
"""

import contextlib
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from urllib.request import Request, urlopen

from support.certificates import Authority
from support.manual import samples
from support.programs import ROOT, run

SCRATCH = Path(sys.argv[1])
PYTHON = SCRATCH / "python"
# NumPy's and gRPC's wheels expect the system to have these three libraries.
PYTHON_MOUNTS = [(PYTHON, PYTHON)] + [
    (PYTHON / "lib" / name, f"/usr/lib64/{name}")
    for name in ("libgcc_s.so.1", "libstdc++.so.6", "libz.so.1")
]
HOME = SCRATCH / "home"
NOBODY = 65534
AS_USER = (
    ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    if os.geteuid() == 0
    else []
)
NATGRAD = "/home/user/an archive/bin/natgrad"
JOB = f"""
name = "%s"
[space]
x = {{ type = "real", lower = -5, upper = 5 }}
y = {{ type = "real", lower = -5, upper = 5 }}
[budget]
max_evaluations = 40
[simulator]
command = ["{PYTHON}/bin/python", "{{{{job.dir}}}}/model.py", "{{{{x}}}}", "{{{{y}}}}"]
"""
MODEL = """
import os, sys
assert [value for name, value in os.environ.items() if name.startswith("LD_")] == ["/modules"]
print((float(sys.argv[1]) - 1) ** 2 + (float(sys.argv[2]) - 3) ** 2)
"""


def in_old_system(*command, python=False, mounts=(), **variables):
    """The command line that runs `command` there, with or without Python and a shell."""
    glibc = SCRATCH / "tools/x86_64-conda-linux-gnu/sysroot/lib64"
    line = [*AS_USER, "bwrap", "--unshare-user", "--unshare-pid", "--die-with-parent", "--clearenv"]
    line += ["--ro-bind", glibc, "/lib64", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    line += ["--bind", HOME, "/home/user", "--chdir", "/home/user"]
    for source, target in [*mounts, *(PYTHON_MOUNTS if python else [])]:
        line += ["--ro-bind", source, target]
    line += ["--symlink", PYTHON / "bin", "/bin"]
    usual = {"HOME": "/home/user", "PATH": "/home/user/venv/bin:/bin"}
    for name, value in (usual | variables).items():
        line += ["--setenv", name, value]
    return [*line, *command]


def give_to_user(folder):
    if AS_USER:
        run("chown", "-R", f"{NOBODY}:{NOBODY}", folder)


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def try_the_wheel():
    [wheel] = ROOT.glob("dist/*manylinux*.whl")
    [sample] = [s.text for s in samples("README.md") if s.language == "python"][:1]
    (HOME / "sample.py").write_text(sample)
    give_to_user(HOME)

    def python(program, *arguments):
        return run(*in_old_system(program, *arguments, python=True)).strip()

    glibc = python(PYTHON / "bin/python", "-c", "import os; print(os.confstr(2), os.getuid() > 0)")
    assert glibc == "glibc 2.28 True", glibc

    start = time.monotonic()
    # The old system is not set up to reach an index, so the wheel's dependencies are fetched here.
    tags = [f"--platform=manylinux_2_{minor}_x86_64" for minor in range(17, 29)]
    download = ["download", "--only-binary=:all:", "--platform=manylinux2014_x86_64", *tags]
    run(sys.executable, "-m", "pip", *download, "--dest", HOME / "wheels", wheel)
    python(PYTHON / "bin/python", "-m", "venv", "venv")
    install = ["install", "--no-index", "--find-links=wheels", f"wheels/{wheel.name}"]
    python("python", "-m", "pip", *install)
    installed = time.monotonic()
    output = python("python", "sample.py")
    end = time.monotonic()
    assert float(output.split()[0]) < 1e-3, output
    print(f"The wheel has {wheel.stat().st_size / 1e6:.1f} MB: {python('natgrad', '--version')}")
    print(f"It installs in {installed - start:.1f} s, and the sample takes {end - installed:.1f} s")


@contextlib.contextmanager
def postgres(cert, key):
    """Yields the port of a server on loopback that admits only TLS."""
    folder = SCRATCH / "postgres"
    folder.mkdir()
    shutil.copy(cert, folder / "cert")
    shutil.copy(key, folder / "key")
    (folder / "hba").write_text("hostssl all all 127.0.0.1/32 trust\n")
    give_to_user(folder)
    run(*AS_USER, "initdb", "--no-sync", "--no-locale", "-EUTF8", "-Unatgrad", "data", cwd=folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    command = [*AS_USER, "postgres", "-Ddata", "-h127.0.0.1", "-p", port, "-k", folder, "--ssl=on"]
    command += ["--ssl_cert_file=../cert", "--ssl_key_file=../key", f"--hba_file={folder}/hba"]
    with running([*command, "--log_min_messages=panic"], cwd=folder) as server:
        while subprocess.call(["pg_isready", "-q", "-h127.0.0.1", "-Unatgrad", "-p", port]) != 0:
            assert server.poll() is None, "PostgreSQL did not start"
            time.sleep(0.1)
        yield port


def run_a_job(name, serve, authority, trusted_files):
    """The server has glibc alone. The worker also has Python, for its simulator."""
    (HOME / "job.toml").write_text(JOB % name)
    mounts = [(SCRATCH / "modules", "/modules"), *((authority.cert, to) for to in trusted_files)]
    options = {"mounts": mounts, "LD_LIBRARY_PATH": "/modules"}
    with running(in_old_system(*serve, **options), stdout=subprocess.PIPE) as server:
        ready = json.loads(server.stdout.readline())
        token = (HOME / "tokens").read_text().split()[0]
        worker = [NATGRAD, "worker", "job.toml", "--server", ready["address"], "--tls-ca=system"]
        run(*in_old_system(*worker, python=True, NATGRAD_TOKEN=token, **options))

        def get(path):
            address = ready["dashboard"].split("#")[0].rstrip("/") + path
            request = Request(address, headers={"Authorization": f"Bearer {token}"})
            with urlopen(request, context=ssl.create_default_context(cafile=authority.cert)) as got:
                return got.read().decode()

        assert "assets/chart.min.js" in get("/") and "Chart.js" in get("/assets/chart.min.js")
        best = json.loads(get(f"/v1/sessions/{name}"))["bestTrial"]["value"]
        assert best < 1e-3, best
    print(f"With the authorities of {name}, the archive reaches {best:.2g}")


def try_the_archive():
    [archive] = ROOT.glob("dist/*.tar.gz")
    with tarfile.open(archive) as contents:
        contents.extractall(HOME, filter="data")
    tree = (HOME / archive.name.removesuffix(".tar.gz")).rename(HOME / "an archive")
    # Loading any of these stand-ins for a cluster's modules would fail. Python has its own RPATH.
    (SCRATCH / "modules").mkdir()
    for library in (tree / "libexec/natgrad").iterdir():
        (SCRATCH / "modules" / library.name).write_text("not a library")
    (HOME / "model.py").write_text(MODEL)
    authority = Authority(HOME, "authority")
    cert, key = authority.sign("server")
    subject_hash = run("openssl", "x509", "-noout", "-hash", "-in", authority.cert).strip()
    give_to_user(HOME)

    with postgres(cert, key) as port:
        url = f"postgresql://natgrad@127.0.0.1:{port}/postgres?sslrootcert=system"
        serve = [NATGRAD, "serve", "--json", "--listen=127.0.0.1:0", "--http=127.0.0.1:0"]
        serve += ["--tls-cert", cert.name, "--tls-key", key.name, "--postgres", url]
        serve += ["--token-file=tokens", "--make-token", "--log-level=warning"]
        untrusting = subprocess.run(in_old_system(*serve), capture_output=True, timeout=60)
        assert b"certificate verify failed" in untrusting.stderr, untrusting.stderr
        red_hat = ["/etc/pki/tls/cert.pem", "/etc/pki/tls/certs/ca-bundle.crt"]
        run_a_job("red-hat", serve, authority, red_hat)
        debian = ["/etc/ssl/certs/ca-certificates.crt", f"/etc/ssl/certs/{subject_hash}.0"]
        run_a_job("debian", serve, authority, debian)


if __name__ == "__main__":
    HOME.mkdir()
    try_the_wheel()
    try_the_archive()
