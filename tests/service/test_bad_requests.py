"""A bad request gets the right status, names its field, and changes nothing."""

import math

import grpc
import pytest
from grpc import StatusCode
from natgrad.errors import from_rpc
from support.raw_client import RawClient
from support.server_process import ServerProcess

REAL = {"name": "a", "real": {"lower": 0, "upper": 1}}
GOOD = {"trial_id": 1, "value": 1}
SPEC = "session.spec."
FIRST = SPEC + "parameters[0]."


def create(*parameters, id="new", budget=None, **spec):
    spec["parameters"] = parameters
    return "CreateSession", {"session": {"id": id, "spec": spec, "budget": budget}}


def create_one(**kind):
    return create({"name": "a"} | kind)


def on_session(method, **fields):
    return method, {"session_id": "s"} | fields


def tell(**second):
    return on_session("Tell", results=[GOOD, {"trial_id": 2} | second])


def import_point(**params):
    good = {"params": {"x": {"array": {"values": [0, 0]}}}, "result": {"value": 1}}
    return on_session("ImportTrials", trials=[good, good | {"params": params}])


INVALID = {
    "inverted bounds": (create_one(real={"lower": 2, "upper": 1}), FIRST + "real.lower"),
    "NaN bound": (create_one(real={"lower": 0, "upper": math.nan}), FIRST + "real.upper"),
    "infinite bound": (create_one(real={"lower": -math.inf, "upper": 0}), FIRST + "real.lower"),
    "missing bound": (create_one(real={"lower": -1}), FIRST + "real.upper"),
    "log of zero": (create_one(real={"lower": 0, "upper": 1, "log": True}), FIRST + "real.lower"),
    "wrong length": (create_one(vector={"size": 3, "lower": [0, 0]}), FIRST + "vector.lower"),
    "huge dimension": (create_one(vector={"size": 2**31 - 1}), FIRST + "vector.size"),
    "negative size": (create_one(spins={"size": -1}), FIRST + "spins.size"),
    "no options": (create_one(choice={}), FIRST + "choice.options"),
    "equal options": (
        create_one(choice={"options": [{"text": "a"}] * 2}),
        FIRST + "choice.options",
    ),
    "guess out of bounds": (create(REAL | {"initial": {"real": 2}}), FIRST + "initial"),
    "duplicate names": (create(REAL, REAL), SPEC + "parameters[1].name"),
    "long parameter name": (create(REAL | {"name": "a" * 257}), FIRST + "name"),
    "no parameters": (create(), SPEC + "parameters"),
    "no id": (create(REAL, id=""), "session.id"),
    "long id": (create(REAL, id="a" * 257), "session.id"),
    "control character": (create(REAL, id="a\nb"), "session.id"),
    "unknown algorithm": (create(REAL, algorithm="cmaes"), SPEC + "algorithm"),
    "short lease": (create(REAL, lease_duration={"nanos": 10**6}), SPEC + "lease_duration"),
    "negative budget": (
        create(REAL, budget={"max_evaluations": -1}),
        "session.budget.max_evaluations",
    ),
    "NaN target": (create(REAL, budget={"target": math.nan}), "session.budget.target"),
    "negative count": (on_session("Ask", count=-1), "count"),
    "count past the limit": (on_session("Ask", count=10_001), "count"),
    "long worker name": (on_session("Ask", worker="w" * 257), "worker"),
    "long request id": (on_session("Ask", request_id="r" * 257), "request_id"),
    "no results": (on_session("Tell"), "results"),
    "batch past the limit": (on_session("Tell", results=[GOOD] * 10_001), "results"),
    "no value": (tell(), "results[1]"),
    "long reason": (tell(failure="x" * (16 * 1024 + 1)), "results[1].failure"),
    "long metric name": (tell(value=1, metrics={"m" * 257: 1}), "results[1].metrics"),
    "uneven constraints": (tell(value=1, constraints=[0]), "results[1].constraints"),
    "good tell, bad ask": (on_session("TellAndAsk", results=[GOOD], count=-1), "count"),
    "too many leases": (on_session("RenewLeases", leases=[{"trial_id": 1}] * 10_001), "leases"),
    "wrong length imported": (import_point(x={"array": {"values": [0]}}), "trials[1].params"),
    "import out of bounds": (import_point(x={"array": {"values": [0, 9]}}), "trials[1].params"),
    "import of a text": (import_point(x={"text": "0"}), "trials[1].params"),
    "import of no point": (import_point(), "trials[1].params"),
    "bad filter": (on_session("ListTrials", filter="colour = red"), "filter"),
    "bad page token": (on_session("ListTrials", page_token="?"), "page_token"),
    "fixed field in a mask": (
        ("UpdateSession", {"session": {"id": "s"}, "update_mask": {"paths": ["spec"]}}),
        "update_mask",
    ),
}
NOT_FOUND = {
    f"{method} of an unknown session": ((method, {"session_id": "none"} | fields), "session_id")
    for method, fields in {
        "GetSession": {},
        "DeleteSession": {},
        "Ask": {},
        "Tell": {"results": [GOOD]},
        "TellAndAsk": {},
        "RenewLeases": {"leases": [{"trial_id": 1}]},
        "ReleaseLeases": {"worker": "w"},
        "ReportMeasurements": {"trial_id": 1, "measurements": [{"step": 1}]},
        "GetCurves": {},
        "GetTrial": {"trial_id": 1},
        "ListTrials": {},
        "GetDistribution": {},
        "GetOverview": {"first_variable": 1},
        "GetUncertainty": {},
        "GetFront": {},
        "GetImportance": {},
        "GetReport": {},
    }.items()
} | {
    "unknown trial": (tell(trial_id=99, value=1), "results[1].trial_id"),
    "GetTrial of an unknown trial": (on_session("GetTrial", trial_id=99), "trial_id"),
}
CASES = [
    pytest.param(*call, field, status, id=name)
    for status, cases in [(StatusCode.INVALID_ARGUMENT, INVALID), (StatusCode.NOT_FOUND, NOT_FOUND)]
    for name, (call, field) in cases.items()
]


@pytest.fixture(scope="module")
def raw(natgrad_binary, tmp_path_factory):
    """One server serves all cases, since none may change it. Trials 1 and 2 are running."""
    folder = tmp_path_factory.mktemp("server")
    server = ServerProcess(natgrad_binary, folder / "server.log", folder / "data")
    server.start()
    try:
        raw = RawClient(server.address)
        plane = {"name": "x", "vector": {"size": 2, "lower": [-5], "upper": [5]}}
        raw.CreateSession(**create(plane, id="s", lease_duration={"seconds": 3600})[1])
        raw.Ask(session_id="s", count=2)
        yield raw
    finally:
        server.kill()


def refusal(raw, method, fields):
    def everything():
        revisions = [(each.id, each.progress.revision) for each in raw.ListSessions().sessions]
        return revisions, raw.ListTrials(session_id="s"), raw.GetDistribution(session_id="s")

    before = everything()
    with pytest.raises(grpc.RpcError) as error:
        getattr(raw, method)(**fields)
    assert everything() == before
    return error.value


@pytest.mark.parametrize(("method", "fields", "field", "status"), CASES)
def test_refusal(raw, method, fields, field, status):
    error = refusal(raw, method, fields)
    assert error.code() == status, error.details()
    assert error.details().startswith(field)
    assert (from_rpc(error).field or "").startswith(field)


def test_a_message_past_the_limit_is_refused(raw):
    error = refusal(raw, *tell(failure="x" * 64 * 2**20))
    assert error.code() == StatusCode.RESOURCE_EXHAUSTED


def test_an_error_that_quotes_a_long_text_still_arrives(raw):
    error = refusal(raw, *import_point(**{"é" * 100_000: {"real": 0}}))
    assert error.code() == StatusCode.INVALID_ARGUMENT
