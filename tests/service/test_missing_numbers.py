"""Over HTTP, what means "no value" fails the point or is refused. It is never a number."""

import pytest
from support.http_client import HttpClient

S = "/v1/sessions/s"
X = {"name": "x", "vector": {"size": 2, "lower": -1, "upper": 1}}
SPEC = {
    "parameters": [X],
    "objectives": [{"metric": "loss"}],
    "constraints": [{"metric": "stress", "upper": 1}],
}
GOOD = {"trialId": 1, "metrics": {"loss": 5, "stress": 0.5}}


@pytest.fixture
def gateway(start_server):
    gateway = HttpClient(start_server(in_memory=True, http=True).http)
    gateway("POST", "/v1/sessions", {"id": "s", "spec": SPEC})
    gateway("POST", f"{S}:ask")
    return gateway


@pytest.mark.parametrize(
    "measured",
    [
        {"value": None, "metrics": {"stress": 0.5}},
        {"value": float("nan"), "metrics": {"stress": 0.5}},
        {"metrics": {"loss": None, "stress": 0.5}},
        {"metrics": {"loss": 5, "stress": None}},
        {"constraints": [-1, None, -1]},
    ],
    ids=str,
)
def test_null_in_what_was_measured_fails_the_point(gateway, measured):
    told = gateway("POST", f"{S}:tell", {"results": [GOOD | measured]})
    assert told["acknowledgements"][0]["state"] == "TRIAL_STATE_FAILED"
    assert "bestTrial" not in gateway("GET", S)


def test_null_in_a_side_metric_or_for_a_text_loses_nothing(gateway):
    result = GOOD | {"metrics": GOOD["metrics"] | {"mass": None}, "failure": None, "gradient": None}
    gateway("POST", f"{S}:tell", {"results": [result], "worker": None})
    best = gateway("GET", S)["bestTrial"]
    assert best["value"] == 5 and best["metrics"]["mass"] == "NaN"


def test_null_beside_an_interruption_is_still_an_interruption(gateway):
    result = {"trialId": 1, "value": None, "interruption": "the node went down"}
    told = gateway("POST", f"{S}:tell", {"results": [result]})
    assert told["acknowledgements"][0]["state"] == "TRIAL_STATE_QUEUED"


def tell(**fields):
    return "POST", f"{S}:tell", {"results": [GOOD | fields]}


def import_point(value):
    result = {"metrics": GOOD["metrics"]}
    return "POST", f"{S}/trials:import", {"trials": [{"params": {"x": value}, "result": result}]}


def create(**spec):
    return "POST", "/v1/sessions", {"id": "t", "spec": SPEC | spec}


def array(*values):
    return {"array": {"values": values}}


REFUSED = [
    (tell(value=""), 'results[0].value: is ""'),
    (tell(value="NA"), 'results[0].value: is "NA"'),
    (tell(value=[]), "results[0].value: is []"),
    (tell(value={}), "results[0].value: is an object"),
    (tell(value=False), "results[0].value: is false"),
    (tell(metrics={"loss": "", "stress": 0}), 'results[0].metrics["loss"]: is ""'),
    (tell(metrics={"loss": [], "stress": 0}), 'results[0].metrics["loss"]: is []'),
    (tell(constraints=None), "results[0].constraints: is null"),
    (tell(constraints=[-1, [], -1]), "results[0].constraints[1]: is []"),
    (tell(constraints=[-1, ""]), 'results[0].constraints[1]: is ""'),
    (tell(trialId=None), "results[0].trial_id: is null"),
    (tell(gradient={"x": None}), 'results[0].gradient["x"]: is null'),
    (tell(gradient={"x": array(1, None, 2)}), 'results[0].gradient["x"].array.values[1]: is null'),
    (("POST", f"{S}:tell", {"results": [GOOD, None]}), "results[1]: is null"),
    (import_point(array(0, None, 0)), 'trials[0].params["x"].array.values[1]: is null'),
    (import_point({"real": None}), 'trials[0].params["x"].real: is null'),
    (import_point(None), 'trials[0].params["x"]: is null'),
    (("PATCH", S, {"budget": {"target": None}}), "budget.target: is null"),
    (("PATCH", S, {"budget": {"maxEvaluations": None}}), "budget.max_evaluations: is null"),
    (("PATCH", S, {"budget": {"maxDuration": None}}), "budget.max_duration: is null"),
    (("PATCH", S, {"budget": {"maxDuration": "s"}}), 'budget.max_duration: is "s"'),
    (create(constraints=[{"metric": "a", "lower": None}]), "spec.constraints[0].lower: is null"),
    (
        create(parameters=[X | {"vector": {"size": 2, "lower": [None, 0]}}]),
        "spec.parameters[0].vector.lower[0]: is null",
    ),
    (create(algorithm="cma-es", options={"population": None}), "session.spec.options"),
    (("POST", f"{S}:ask", b'{"count": 1, "count": 2}'), "count: is given twice"),
]


def test_no_value_anywhere_else_is_refused_by_name(gateway):
    before = gateway("GET", "/v1/sessions")
    for request, message in REFUSED:
        answer = gateway.send(*request)
        assert answer.status == 400 and answer.error["message"].startswith(message), request
    assert gateway("GET", "/v1/sessions") == before


def test_every_form_of_a_value_arrives(gateway):
    options = [{"none": None}, {"text": ""}, {"boolean": False}, {"integer": "-3"}, {"real": -0.5}]
    parameters = [
        {"name": "c", "choice": {"options": options}},
        {"name": "b", "bits": {"size": 3}, "initial": {"bits": {"data": "BQ==", "size": 3}}},
        {"name": "v", "vector": {"size": 4.0, "lower": [[-1, -2], [-3, -4]], "upper": [1]}},
    ]
    spec = {"parameters": parameters, "seed": 2**64 - 1, "leaseDuration": "1.500s", "noisy": True}
    sent = {"id": "μ\U0001f600", "spec": spec, "budget": {"maxEvaluations": 1e6}}
    session = gateway("POST", "/v1/sessions", sent)
    choice, bits, vector = session["spec"]["parameters"]
    assert choice["choice"]["options"] == options
    assert bits == parameters[1] | {"precision": [], "when": ""}  # Empty fields are sent too.
    assert vector["vector"]["lower"] == [-1, -2, -3, -4]
    assert (session["id"], session["budget"]) == (sent["id"], {"maxEvaluations": "1000000"})
    assert (session["spec"]["seed"], session["spec"]["leaseDuration"]) == (str(2**64 - 1), "1.500s")
    assert gateway("POST", "/v1/sessions", session)["spec"] == session["spec"]
