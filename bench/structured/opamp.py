"""The op-amp of examples/opamp through a real server, as either of its job files states it."""

from pathlib import Path

import natgrad as ng
import numpy as np
import tomllib
from small_budget import simulators
from small_budget.harness import Task
from small_budget.problem import Array, Outputs

from structured.problem import Params, Space, problem

_FOLDER = Path(__file__).resolve().parents[2] / "examples/opamp"


@problem("opamp", Space(simulators.OPAMP_VARIABLES), limits=9, held_out=True)
def opamp(p: Params) -> Outputs:
    """Both jobs are judged by this, and not by what the server derives."""
    return simulators.opamp(np.array(list(vars(p).values())))


def served(task: Task, job_name: str, algorithm: str, binary: Path) -> None:
    """Takes the space, the derived values and the goal from the job file, and tells raw metrics."""
    job = tomllib.loads((_FOLDER / job_name).read_text())
    with ng.start_server(binary=binary) as client:
        session = client.create_session(
            job["name"],
            {
                name: ng.Real(each["lower"], each["upper"], log=each["log"])
                for name, each in job["space"].items()
            },
            algorithm,
            task.seed,
            task.budget,
            derived=job.get("derived"),
            objective=job["goal"]["metric"],
            constraints={
                name: (limit.get("lower"), limit.get("upper"))
                for name, limit in job["goal"]["constraints"].items()
            },
        )

        def point_of(trial: ng.Trial) -> Array:
            return np.array([trial.params[name] for name in simulators.OPAMP_VARIABLES])

        def ask() -> tuple[ng.Trial, Array] | None:
            trials = session.ask(1, wait=False)
            return (trials[0], point_of(trials[0])) if trials else None

        def tell(trial: ng.Trial, outputs: Outputs) -> None:
            if outputs.failed:
                session.fail(trial, "ngspice did not print every metric")
            else:
                session.tell(trial, metrics=simulators.opamp_metrics(*point_of(trial)))

        task.run_workers(ask, tell)
