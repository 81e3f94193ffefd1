"""The files of deploy/ pass their own tools, and their command lines work."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import natgrad as ng
import numpy as np
import yaml
from support.certificates import Authority
from support.http_client import HttpClient
from support.manual import samples
from support.postgres import PostgresCluster
from support.programs import ROOT, run
from support.workers import PLANE, eventually


def composed(folder):
    return yaml.safe_load(run("docker-compose", "config", cwd=folder))


def unit(path):
    return dict(re.findall(r"^(\w+)=(.*)$", path.read_text().replace("\\\n", ""), re.MULTILINE))


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [one.getsockname()[1] for one in sockets]


def answers(address, path):
    with suppress(OSError):
        return HttpClient(address).send("GET", path).status == 200


def serve_with_token(site, *flags):
    site.put("/tokens", f"{site.token} worker\n")
    addresses = ["--listen=0.0.0.0:1", "--http=0.0.0.0:2"]
    return site.serve(["serve", *addresses, "--token-file=/tokens", *flags])


def check_job_is_done(worker, server, token):
    assert worker.wait(60) == 0
    assert HttpClient(server.http).send("GET", "/v1/sessions").status == 401
    with ng.connect(server.address, token=token) as client:
        trials = list(client.session("job").trials())
    assert [trial.state for trial in trials] == ["completed"] * 5
    return trials


def test_compose_for_one_node_keeps_the_images_folder(site):
    (service,) = composed(site.deploy / "compose/single")["services"].values()
    assert service["volumes"] == ["data:/data:rw"]
    (site.folder / "data").mkdir()
    dockerfile = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    server = site.serve(json.loads(re.search(r"^CMD (.*)", dockerfile, re.MULTILINE)[1]))
    assert (site.folder / "data/natgrad.db").exists()
    assert HttpClient(server.http).send("GET", "/v1/sessions").status == 401


def test_compose_with_replicas_outlives_each_of_them(site, postgres):
    folder = site.deploy / "compose/replicas"
    refused = subprocess.run(["docker-compose", "config"], cwd=folder, capture_output=True)
    assert b"make-secrets.sh" in refused.stderr
    run(folder / "make-secrets.sh")
    services, token = composed(folder)["services"], (folder / "secrets/tokens").read_text()
    run(folder / "make-secrets.sh")
    assert (composed(folder)["services"], (folder / "secrets/tokens").read_text()) == (
        services,
        token,
    )
    password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert len(password) == 48 and services["replica-1"]["environment"]["PGPASSWORD"] == password

    site.put("/run/secrets/tokens", token)
    url = postgres.new_database()
    replicas = {
        name: site.serve(services[name]["command"], NATGRAD_POSTGRES=url)
        for name in ["replica-1", "replica-2"]
    }
    grpc, http = (f"127.0.0.1:{port}" for port in free_ports(2))
    config = (folder / "haproxy.cfg").read_text()
    config = config.replace("bind :7070", f"bind {grpc}").replace("bind :7071", f"bind {http}")
    config = config.replace("maxconn 10000", "maxconn 100")
    for name, replica in replicas.items():
        checked = f"{replica.address} port {replica.http.split(':')[1]}"
        config = config.replace(f"{name}:7070", checked).replace(f"{name}:7071", replica.http)
    site.spawn(["/usr/sbin/haproxy", "-db", "-f", site.put("/haproxy.cfg", config)])
    eventually(lambda: answers(http, "/readyz"))

    # The balancer gives each replica one of the clients.
    with ExitStack() as stack:
        clients = [stack.enter_context(ng.connect(grpc, token=token.strip())) for _ in range(2)]
        sessions = [client.create_session("s", PLANE) for client in clients]
        trials = [session.ask(1)[0] for session in sessions]
        watches = [session.watch() for session in sessions]
        for watch in watches:
            next(watch)
        replicas["replica-1"].kill()
        for session, trial in zip(sessions, trials, strict=True):
            assert session.tell(trial, 1).state == "completed"
        for watch in watches:
            assert any(update.progress.completed == 2 for update in watch)
    assert answers(http, "/readyz")


def start_container(site, job, server):
    (container,) = job["spec"]["template"]["spec"]["containers"]
    names = [variable["name"] for variable in container["env"]]
    environment = dict(zip(names, [server.address, site.token, "pod-1"], strict=True))
    arguments = [
        re.sub(r"\$\((\w+)\)", lambda name: environment[name[1]], word)
        for word in container["args"]
    ]
    return site.natgrad(arguments, HOME=str(site.folder), **environment)


def test_kubernetes(site, postgres):
    files = sorted((site.deploy / "kubernetes").iterdir())
    run(Path(sys.executable).with_name("kubernetes-validate"), "--strict", *files)
    objects = {one["kind"]: one for file in files for one in yaml.safe_load_all(file.read_text())}
    pod = objects["Deployment"]["spec"]["template"]
    assert objects["Service"]["spec"]["selector"] == pod["metadata"]["labels"]
    assert objects["PodDisruptionBudget"]["spec"]["selector"] == {
        "matchLabels": pod["metadata"]["labels"]
    }
    (container,) = pod["spec"]["containers"]
    site.put(container["volumeMounts"][0]["mountPath"] + "/tokens", f"{site.token} worker\n")
    server = site.serve(container["args"], **{container["env"][0]["name"]: postgres.new_database()})
    for probe in ["startupProbe", "livenessProbe", "readinessProbe"]:
        assert answers(server.http, container[probe]["httpGet"]["path"])

    site.put("/job/job.toml", site.job)
    check_job_is_done(start_container(site, objects["Job"], server), server, site.token)


def test_kubernetes_abandons_only_the_point_that_kills_its_container(site):
    job = yaml.safe_load((site.deploy / "kubernetes/workers.yaml").read_text())
    assert job["spec"]["template"]["spec"]["restartPolicy"] == "OnFailure"
    server = serve_with_token(site)
    # The second trial kills its worker, which takes any other simulator with it.
    simulator = (
        'if [ {{trial.id}} = 2 ]; then kill -KILL "$(cat PID_FILE)"; fi; sleep 0.2; echo {{x}}'
    )
    simulator = simulator.replace("PID_FILE", str(site.folder / "pid"))
    site.put("/job/job.toml", re.sub(r"'test .*'", f"'{simulator}'", site.job))
    exit_codes = []
    while 0 not in exit_codes:
        assert len(exit_codes) < 10
        worker = start_container(site, job, server)
        site.put("/pid", str(worker.pid))
        exit_codes.append(worker.wait(60))
    assert exit_codes == [-signal.SIGKILL] * 5 + [0]
    with ng.connect(server.address, token=site.token) as client:
        outcomes = [(trial.state, trial.attempt) for trial in client.session("job").trials()]
    assert outcomes == [("completed", 1), ("abandoned", 5), *[("completed", 1)] * 3]


def test_systemd(site):
    folder = site.deploy / "systemd"
    for path in folder.iterdir():
        path.write_text(path.read_text().replace("/usr/bin/natgrad", str(site.binary)))
    units = [folder / "natgrad.service", folder / "natgrad-worker@job.service"]
    units[1].write_text((folder / "natgrad-worker@.service").read_text())
    # An unknown key is only a warning.
    verdict = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert verdict.returncode == 0 and "natgrad" not in verdict.stderr, verdict.stderr

    site.put("/etc/natgrad/tokens", f"{site.token} worker\n")
    server = site.serve(shlex.split(unit(units[0])["ExecStart"])[1:])
    units[1].write_text(units[1].read_text().replace("%i", "job").replace("%H", "host"))
    settings = unit(units[1])
    site.put("/etc/natgrad/jobs/job/job.toml", site.job)
    site.put(settings["WorkingDirectory"] + "/.keep", "")
    name, home = site.localize(settings["Environment"]).split("=")
    environment = {name: home, "NATGRAD_SERVER": server.address, "NATGRAD_TOKEN": site.token}
    worker = site.natgrad(shlex.split(settings["ExecStart"])[1:], **environment)
    check_job_is_done(worker, server, site.token)


def test_systemd_encrypts_its_connections_to_postgresql(site):
    settings = unit(site.deploy / "systemd/natgrad.service")
    site.put("/etc/natgrad/tokens", f"{site.token}\n")
    site.put(settings["WorkingDirectory"] + "/.keep", "")
    # As under ProtectHome and an empty CapabilityBoundingSet.
    (site.folder / "home").mkdir(mode=0)
    site.launcher = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    hidden_home = {"HOME": str(site.folder / "home/natgrad")}
    units_own = dict([site.localize(settings["Environment"]).split("=")])
    arguments = shlex.split(settings["ExecStart"])[1:]

    database = PostgresCluster(syncs=False)
    database.listen("127.0.0.1")
    database.offer_tls(*Authority(site.folder, "ca").sign("database"))
    url = f"postgresql://natgrad@127.0.0.1:{database.port}/postgres"
    query = "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) "
    query += "WHERE application_name = 'natgrad'"
    with database:
        site.serve(arguments, NATGRAD_POSTGRES=url, **hidden_home | units_own)
        assert database.sql(query) == "t"

        refused = site.natgrad(arguments, NATGRAD_POSTGRES=url, **hidden_home)
        assert refused.wait(30) == 1
        assert re.search("Permission denied.*sslmode=disable", refused.log.read_text())

        site.serve(arguments, NATGRAD_POSTGRES=url + "?sslmode=disable", **hidden_home)
        assert database.sql(query) == "f"


def test_nginx_as_the_manual_has_it(site):
    grpc, http = (f"127.0.0.1:{port}" for port in free_ports(2))
    server = serve_with_token(site)
    (lines,) = [
        sample.text for sample in samples("docs/guides/deploy.md") if sample.language == "nginx"
    ]
    lines = lines.replace("listen 8070", f"listen {grpc}").replace("listen 8071", f"listen {http}")
    lines = lines.replace("127.0.0.1:7070", server.address).replace("127.0.0.1:7071", server.http)
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    config = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
    config += f"http {{ access_log off; {folders}\n{lines} }}"
    command = ["/usr/sbin/nginx", "-e", "stderr", "-p", site.folder]
    site.spawn([*command, "-c", site.put("/nginx.conf", config)])
    eventually(lambda: answers(http, "/readyz"))

    with ng.connect(grpc, token=site.token) as client:
        session = client.create_session(
            "s", {"x": ng.Vector(1000, lower=0, upper=1)}, algorithm="random"
        )
        # More than the 1 MB that nginx takes by default.
        session.import_trials([({"x": np.full(1000, n / 200)}, n) for n in range(200)])
        headers = {"Authorization": f"Bearer {site.token}"}
        with closing(HttpClient(http).connect()) as connection:
            connection.request("GET", "/v1/sessions/s:watch", headers=headers)
            events = connection.getresponse()
            updates = session.watch()
            next(updates)
            session.tell(session.ask(1)[0], -7.25)
            assert any(update.progress.best_value == -7.25 for update in updates)
            assert any(b"-7.25" in line for line in events)


def test_slurm(site):
    server = serve_with_token(site)
    site.put("/.natgrad-token", site.token + "\n")
    worker = site.spawn(
        [site.deploy / "slurm/workers.sh", site.put("/my job.toml", site.job), server.address],
        HOME=str(site.folder),
        SLURM_CLUSTER_NAME="c",
        SLURM_ARRAY_JOB_ID="7",
        SLURM_ARRAY_TASK_ID="3",
        SLURM_CPUS_PER_TASK="2",
    )
    assert {trial.worker for trial in check_job_is_done(worker, server, site.token)} == {"c-7-3"}
