"""Runs trials with measurements over HTTP, and reads the plot of their curves."""

from support.http_client import HttpClient

PLOT = "Curves of the trials"


def falling(end, steps=10):
    """The first `steps` values of a curve that reaches `end` at step 10."""
    return [end + 10 - step for step in range(1, steps + 1)]


class Runs:
    """A session named "wing", whose trials report values at the steps 1, 2, 3 and so on."""

    def __init__(self, server, **spec):
        self.http = HttpClient(server.http)
        self.path = "/v1/sessions/wing"
        usual = {
            "parameters": [{"name": "x", "real": {"lower": 0, "upper": 1}}],
            "objectives": [{"metric": "drag"}],
            "algorithm": "random",
            "seed": 1,
        }
        self.http("POST", "/v1/sessions", {"id": "wing", "spec": usual | spec})

    def start(self, values=(), worker="node-1"):
        (trial,) = self.http("POST", f"{self.path}:ask", {"worker": worker})["trials"]
        if values:
            self.measure(trial["id"], values)
        return trial["id"]

    def measure(self, trial_id, values):
        measurements = [{"step": step, "value": value} for step, value in enumerate(values, 1)]
        body = {"trialId": trial_id, "measurements": measurements}
        self.http("POST", f"{self.path}:reportMeasurements", body)

    def tell(self, trial_id, **result):
        self.http("POST", f"{self.path}:tell", {"results": [{"trialId": trial_id, **result}]})

    def finish(self, values, **metrics):
        self.tell(self.start(values), metrics={"drag": values[-1], **metrics}, stoppedEarly=False)

    def stop(self, values, **metrics):
        self.tell(self.start(values), metrics=metrics, stoppedEarly=True)

    def fail(self, values):
        self.tell(self.start(values), failure="diverged")

    def trial(self, trial_id):
        return self.http("GET", f"{self.path}/trials/{trial_id}")


def value_range(page):
    return page.get_by_role("img", name=PLOT).evaluate(
        "canvas => { const {min, max} = Chart.getChart(canvas).scales.y; return [min, max]; }"
    )
