"""The public surface beside the protos, one fact a line, as the binary and the client give it.

Run as a module, it adds what is new to the stored list. It never removes a line.
"""

import argparse
import dataclasses
import enum
import inspect
import re
import subprocess
import tempfile
from pathlib import Path

import natgrad as ng
import natgrad.gest
import natgrad.optuna
from natgrad._integration import Adapter
from natgrad._requests.analysis import AnalysisOptions
from support.http_client import HttpClient
from support.programs import ROOT, run
from support.server_process import ServerProcess

STORED = Path(__file__).with_name("surface.txt")

VALID_JOB = {
    "name": '"job"',
    "space.x.type": '"bits"',
    "space.x.size": "1",
    "simulator.command": '["echo", "{{x}}"]',
}
JOB_TABLES = [
    "budget",
    "goal",
    "goal.constraints.NAME",
    "metrics.NAME",
    "scheduler",
    "search",
    "simulator",
    "simulator.dakota",
    "simulator.fail",
    "simulator.nomad",
    "simulator.progress",
    "simulator.retry",
]
JOB_WORDS = [
    "goal.direction",
    "search.schedule",
    "simulator.dakota.format",
    "simulator.keep",
    "simulator.stdin",
]
SPACES = {
    "reals": {"x": ng.Vector(3, lower=0, upper=1)},
    "spins": {"x": ng.Spins(4)},
}


def commands(binary):
    overview = run(binary, "--help")
    listing = overview.partition("Subcommands:\n")[2].partition("\n\n")[0]
    pages = {
        name: run(binary, name, "--help") for name in re.findall(r"(?m)^  (\w[\w-]*)", listing)
    }
    for name, page in ({"natgrad": overview} | pages).items():
        yield f"command {name}"
        usage = re.search(r"Usage: .*\[OPTIONS\](.*)", page)[1]
        for position, argument in enumerate(usage.split(), 1):
            yield f"command {name} argument {position} is {argument}"
        for flags, rest in re.findall(r"(?m)^  (-[\w,-]+)(.*)", page):
            required = " is required" if "REQUIRED" in rest else ""
            yield from (f"command {name} {flag}{required}" for flag in flags.split(","))
        yield from (f"environment {variable}" for variable in re.findall(r"NATGRAD_\w+", page))


def job_keys(binary, folder):
    def allowed(wrong):
        """What the refusal of a job with these entries lists."""
        job = folder / "job.toml"
        job.write_text("".join(f"{key} = {value}\n" for key, value in (VALID_JOB | wrong).items()))
        refusal = subprocess.run([binary, "run", job, "--dry-run"], capture_output=True, text=True)
        listed = re.search(r"(?i)unknown.*allowed: (.*)", refusal.stderr)
        assert listed and "..." not in listed[1], refusal.stderr
        return listed[1].split(", ")

    for table in ["", *(f"{name}." for name in JOB_TABLES)]:
        yield from (f"job {table}{key}" for key in allowed({f"{table}unheard-of": "1"}))
    for key in JOB_WORDS:
        yield from (f"job {key} = {word}" for word in allowed({key: '"?"'}))
    real = {"space.y": '{type = "real", lower = 1, upper = 9, series = "?"}'}
    yield from (f"job space.NAME.series = {word}" for word in allowed(real))
    for kind in allowed({"space.y.type": '"?"'}):
        keys = allowed({"space.y.type": f'"{kind}"', "space.y.unheard-of": "1"})
        yield from (f"job space.NAME.{key} of {kind}" for key in keys)


def listed_in_refusal(client, what, **settings):
    try:
        client.create_session("refused", **settings)
    except ng.InvalidArgumentError as error:
        listed = re.search(f"the {what} are (.*)", str(error))
        return listed[1].split(", ") if listed else []
    raise AssertionError(f"{settings} was not refused")


def algorithm_names(client):
    """Maps each name to a goal that the algorithm takes, which has one objective if it can."""
    return {
        name: goal
        for goal in ({"objectives": {"a": "minimize", "b": "minimize"}}, {})
        for name in listed_in_refusal(
            client, "algorithms", space=SPACES["reals"], algorithm="?", **goal
        )
    }


def algorithms(client):
    for name, goal in algorithm_names(client).items():
        for kind, space in SPACES.items():
            settings = {"space": space, "algorithm": name, "options": {"?": 1}, **goal}
            for option in listed_in_refusal(client, "options", **settings):
                yield f"algorithm {name} on {kind} takes {option}"


def routes(gateway):
    """Those of the manual that the server has. An unused method makes it list a path's own."""
    for method, path in re.findall(
        r"`([A-Z]+) (/v1\S+)`", (ROOT / "docs/reference/http.md").read_text()
    ):
        answer = gateway.send("PUT", path.replace("/N", "/1"), b"")
        if method in answer.headers.get("Allow", ""):
            yield f"route {method} {path}"
    for path in ("/", "/healthz", "/readyz", "/metrics"):
        if gateway.send("GET", path).status == 200:
            yield f"route GET {path}"


def metrics(client, gateway):
    client.create_session("counted", SPACES["reals"])
    text = gateway.send("GET", "/metrics").body.decode()
    for name, kind in re.findall(r"# TYPE (\w+) (\w+)", text):
        yield f"metric {name} is a {kind}"


def python_arguments(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = []
    for position, parameter in enumerate(parameters, 1):
        place = f" at {position}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        if parameter.default is not parameter.empty:
            yield f"python {name}({parameter.name}={parameter.default!r}){place}"
        elif parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            required.append(parameter.name)
    # One line, so that a further required argument changes it.
    yield f"python {name}({', '.join(required)})"


def python_class(name, kind):
    yield f"python {name}"
    for base in kind.__mro__[1:]:
        if issubclass(base, Exception):
            yield f"python {name} is caught as {base.__name__}"
    if issubclass(kind, enum.Enum):
        yield from (f"python {name}.{member.name} = {member.value}" for member in kind)
        return
    if dataclasses.is_dataclass(kind):
        yield from (f"python {name}.{field.name}" for field in dataclasses.fields(kind))
    # Only the client makes the others.
    if issubclass(kind, ng.Parameter | ng.Result | ng.Tls | Adapter):
        yield from python_arguments(name, kind)
    own = [base for base in kind.__mro__ if base.__module__.startswith("natgrad")]
    for member in {member for base in own for member in vars(base) if member[0] != "_"}:
        if inspect.isfunction(function := getattr(kind, member)):
            yield from python_arguments(f"{name}.{member}", function)
        else:
            yield f"python {name}.{member}"


def python_names():
    exported = {name: getattr(ng, name) for name in ng.__all__}
    exported["gest.NatgradGenerator"] = natgrad.gest.NatgradGenerator
    exported["optuna.NatgradSampler"] = natgrad.optuna.NatgradSampler
    exported["optuna.NatgradPruner"] = natgrad.optuna.NatgradPruner
    for name, thing in exported.items():
        yield from (python_class if inspect.isclass(thing) else python_arguments)(name, thing)
    yield from (f"python analyze takes {keyword}" for keyword in AnalysisOptions.__annotations__)


def read_surface(binary, folder):
    server = ServerProcess(binary, folder / "server.log")
    server.http = "127.0.0.1:0"
    server.start()
    try:
        gateway = HttpClient(server.http)
        with ng.connect(server.address) as client:
            served = {*algorithms(client), *routes(gateway), *metrics(client, gateway)}
    finally:
        server.kill()
    return {*served, *commands(binary), *job_keys(binary, folder), *python_names()}


def stored_surface():
    return set(STORED.read_text().splitlines())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.resolve()
    with tempfile.TemporaryDirectory() as folder:
        lines = stored_surface() | read_surface(binary, Path(folder))
    STORED.write_text("".join(f"{line}\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
