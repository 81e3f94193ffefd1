import natgrad as ng
import pytest
from natgrad.v1 import trial_pb2
from support.settling import LINE


@pytest.fixture
def server(start_server):
    return start_server(in_memory=True)


@pytest.fixture
def session(client):
    """Its points are spread over the line, so that most of them are hopeless."""
    return client.create_session("s", LINE, "sobol", seed=1, max_evaluations=24, stop_early=True)


class ScriptedTrials:
    """Hands out trials of a server whose answers to measurements the test decides."""

    def __init__(self, scripted, client):
        self.scripted = scripted
        scripted.script["GetSession"] = [{"id": "s"}]
        self.session = client.session("s")

    def ask(self, *answers):
        """Each answer is whether to stop, or else a step of the script."""
        trial = {"id": 1, "attempt": 1, "state": trial_pb2.TRIAL_STATE_RUNNING}
        self.scripted.script |= {
            "Ask": [{"trials": [trial], "lease_duration": {"seconds": 600}}],
            "Tell": [{"acknowledgements": [{"trial_id": 1}]}] * 4,
            "ReportMeasurements": [
                {"stop": each} if isinstance(each, bool) else each for each in answers
            ],
        }
        return self.session.ask()[0]

    def reported_steps(self):
        requests = self.scripted.requests("ReportMeasurements")
        return [[each.step for each in request.measurements] for request in requests]

    def told(self):
        return self.scripted.requests("Tell")[-1].results[0]

    def told_stopped(self):
        return self.told().stopped_early if self.told().HasField("stopped_early") else None


@pytest.fixture
def play(scripted):
    with ng.connect(scripted.address) as client:
        yield ScriptedTrials(scripted, client)
