"""The samples that start a server, or call one directly. All keep to loopback."""

import json
import re

import pytest
from google.protobuf.json_format import Parse
from support.certificates import Authority
from support.raw_client import SERVICE, message_class

JOB = """name = "job"
space.x = { type = "real", lower = 0, upper = 1 }
budget.max_evaluations = 3
simulator.command = ["echo", "{{x}}"]
"""


def serve_first_line(reader, sample):
    """Returns the other lines."""
    command, _, rest = sample.replace("\\\n", "").partition("\n")
    reader.serve(command.partition("#")[0].replace("--listen 0.0.0.0:7070", ""))
    return rest


def test_a_worker_with_a_token(reader):
    reader.open("docs/guides/cluster.md")
    reader.write("job.toml", JOB)
    worker = serve_first_line(reader, reader.take("--make-token"))
    worker = worker.replace("...", "$(cat tokens)").replace("127.0.0.1:0", "$NATGRAD_SERVER")
    assert "3 of 3" in reader.sh(worker + "natgrad show job")


def test_tls(reader):
    Authority(reader.folder, "ca").sign("server")
    reader.open("docs/reference/access.md")
    rest = serve_first_line(reader, reader.take("--tls-cert"))
    reader.sh(rest.replace("opt.example.com:7070", "$NATGRAD_SERVER"))
    address = reader.environment["NATGRAD_SERVER"]
    reader.python(
        "import natgrad as ng\ntoken = open('tokens').read().strip()",
        reader.take("ng.Tls").replace("opt.example.com:7070", address),
        "assert not list(client.sessions())",
    )


@pytest.mark.parametrize(
    ("page", "sessions"), [("guides/backup", ["job"]), ("guides/replicas", [])]
)
def test_postgresql(reader, postgres, page, sessions):
    reader.write("job.toml", JOB)
    reader.sh("natgrad run job.toml")
    reader.open(f"docs/{page}.md")
    script = re.sub(
        r"postgresql://\S+", f"'{postgres.new_database()}'", reader.take("export NATGRAD_POSTGRES")
    )
    reader.serve(script)
    assert [session["id"] for session in json.loads(reader.sh("natgrad list --json"))] == sessions


def test_the_requests_for_grpcurl(reader, raw):
    """Debian has no grpcurl, so they go through protobuf's own JSON parser."""
    reader.open("docs/reference/api.md")
    for name, body in re.findall(r"^call (\w+) '([^']*)'", reader.take("grpcurl"), re.MULTILINE):
        request = Parse(body, message_class(SERVICE.methods_by_name[name].input_type)())
        answer = getattr(raw, name)(**{field.name: x for field, x in request.ListFields()})
    assert answer.best_trial.value == 0.25
