"""A session's history, thinned so that its size does not grow with the number of trials."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from natgrad._display.fields import ShownAsFields
from natgrad.progress import Progress, decode_progress
from natgrad.trial import TrialState, decode_state, decode_time
from natgrad.v1 import overview_pb2

Columns = dict[str, NDArray[np.float64]]


@dataclass(frozen=True)
class Improvement:
    """A change of the best value, after `results` results and `elapsed` seconds of work."""

    results: int
    elapsed: float
    trial_id: int
    value: float


@dataclass(frozen=True, eq=False)
class Moment:
    """A summary of the search distribution after `results` results.

    `probabilities` has an entry for each discrete variable. It is the probability of the second
    value if the variable has two, or else that of the likeliest value.
    """

    results: int
    algorithm: str
    updates: int
    restarts: int
    step_size: float | None
    axis_lengths: NDArray[np.float64] | None
    standard_deviations: dict[str, float]
    probabilities: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class TrialSample(ShownAsFields):
    """Evenly spaced trials, as columns. A missing number is NaN, and a choice is its index.

    `variables` holds up to 12 of the space's `variable_count` variables.
    """

    ids: NDArray[np.int64]
    states: list[TrialState]
    feasible: NDArray[np.bool_]
    values: NDArray[np.float64]
    variables: Columns
    variable_count: int
    metrics: Columns
    constraints: Columns
    stopped_early: NDArray[np.bool_]


@dataclass(frozen=True)
class Attempt:
    """The time that one worker spent on a trial."""

    trial_id: int
    state: TrialState
    worker: str
    start_time: datetime | None
    end_time: datetime | None
    stopped_early: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Overview(ShownAsFields):
    """A summary of a session's history, from `Session.overview`.

    Each list has its oldest entry first. `attempts` covers only the newest trials.
    """

    progress: Progress
    improvements: list[Improvement]
    moments: list[Moment]
    sample: TrialSample
    attempts: list[Attempt]


def decode_overview(message: overview_pb2.Overview) -> Overview:
    return Overview(
        progress=decode_progress(message.session.progress),
        improvements=[
            Improvement(each.results, each.elapsed.ToNanoseconds() / 1e9, each.trial_id, each.value)
            for each in message.improvements
        ],
        moments=[_decode_moment(each) for each in message.moments],
        sample=_decode_sample(message.sample),
        attempts=[_decode_attempt(each) for each in message.attempts],
    )


def _decode_moment(message: overview_pb2.Moment) -> Moment:
    return Moment(
        results=message.results,
        algorithm=message.algorithm,
        updates=message.updates,
        restarts=message.restarts,
        step_size=message.step_size if message.HasField("step_size") else None,
        axis_lengths=np.array(message.axis_lengths) if message.axis_lengths else None,
        standard_deviations=dict(sorted(message.standard_deviations.items())),
        probabilities=dict(sorted(message.probabilities.items())),
    )


def _decode_sample(message: overview_pb2.TrialSample) -> TrialSample:
    return TrialSample(
        ids=np.array(message.ids, dtype=np.int64),
        states=[decode_state(state) for state in message.states],
        feasible=np.array(message.feasible, dtype=np.bool_),
        values=np.array(message.values),
        variables=_decode_columns(message.variables),
        variable_count=message.variable_count,
        metrics=_decode_columns(message.metrics),
        constraints=_decode_columns(message.constraints),
        stopped_early=np.array(message.stopped_early or [False] * len(message.ids), dtype=np.bool_),
    )


def _decode_columns(columns: Iterable[overview_pb2.Column]) -> Columns:
    return {column.name: np.array(column.values) for column in columns}


def _decode_attempt(message: overview_pb2.Attempt) -> Attempt:
    return Attempt(
        trial_id=message.trial_id,
        state=decode_state(message.state),
        worker=message.worker,
        start_time=decode_time(message.start_time),
        end_time=decode_time(message.end_time),
        stopped_early=message.stopped_early,
    )
