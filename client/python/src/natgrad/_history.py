"""What the plots show of a session, as plain data of a bounded size that needs no server."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from natgrad import _values
from natgrad.overview import Columns, Improvement, TrialSample, decode_overview
from natgrad.progress import Progress
from natgrad.trial import Trial, TrialState
from natgrad.v1 import overview_pb2, service_pb2, session_pb2

if TYPE_CHECKING:
    from natgrad.async_session import AsyncSession

# An overview has up to so many columns each of variables, metrics and told constraints.
OVERVIEW_COLUMNS = 12
# The result of `minimize` keeps this many of the first variables, and of the outputs.
KEPT_VARIABLES = 60
KEPT_OUTPUTS = 1000

Range = tuple[float | None, float | None]


@dataclass(frozen=True, eq=False)
class History:
    """The arrays have one entry for each trial of the server's sample.

    The sample holds one trial in `stride`. `outputs` holds the objective, the metrics and the told
    constraints. `options` lists the values of choices and ordinals, whose variables hold an index.
    """

    objective: str
    maximizes: bool
    target: float | None
    progress: Progress
    improvements: list[Improvement]
    best: Trial | None
    ids: NDArray[np.int64]
    stride: int
    feasible: NDArray[np.bool_]
    infeasible: NDArray[np.bool_]
    failed: NDArray[np.bool_]
    outputs: Columns
    limits: dict[str, Range]
    variables: Columns
    variable_count: int
    options: dict[str, list[object]]
    logarithmic: set[str]

    @property
    def numbers(self) -> NDArray[np.int64]:
        """Of the sampled trials, counted from 1 whatever their ids."""
        return 1 + self.stride * np.arange(len(self.ids))

    def number_of(self, trial: Trial) -> int:
        before = max(int(np.searchsorted(self.ids, trial.id, side="right")) - 1, 0)
        return int(self.numbers[before]) + min(trial.id - int(self.ids[before]), self.stride - 1)

    def variable_of(self, trial: Trial, name: str) -> float:
        if name in self.options:
            # Their texts tell 1 from True, which are equal.
            return list(map(repr, self.options[name])).index(repr(trial[name]))
        if name in trial:
            return float(trial[name])
        parameter, index = _split_element(name)
        return float(trial[parameter][index])


def outputs_of(trial: Trial, objective: str) -> dict[str, float]:
    told = {f"constraints[{i}]": number for i, number in enumerate(trial.constraints)}
    return trial.metrics | told | {objective: math.nan if trial.value is None else trial.value}


async def read_history(session: "AsyncSession", variables: Sequence[str] | None = None) -> History:
    """With the `variables` named, or else with the first `KEPT_VARIABLES`."""
    await session._read()  # The name may be another session's by now.
    request = service_pb2.GetOverviewRequest(session_id=session.name)
    message = await session._connection.call("GetOverview", request, overview_pb2.Overview)
    overview, spec, budget = decode_overview(message), message.session.spec, message.session.budget
    sample, goal = overview.sample, spec.objectives[0]
    outputs = await _read_outputs(session, sample, goal.metric)
    completed = np.array([state is TrialState.COMPLETED for state in sample.states], dtype=bool)
    ended_badly = (TrialState.FAILED, TrialState.ABANDONED)
    return History(
        objective=goal.metric,
        maximizes=goal.direction == session_pb2.DIRECTION_MAXIMIZE,
        target=budget.target if budget.HasField("target") else None,
        progress=overview.progress,
        improvements=overview.improvements,
        best=await session._best_of(message.session),
        ids=sample.ids,
        stride=_stride(sample, overview.progress),
        feasible=completed & sample.feasible,
        infeasible=completed & ~sample.feasible,
        failed=np.array([state in ended_badly for state in sample.states], dtype=bool),
        outputs=outputs,
        limits=_limits(spec, outputs),
        variables=await _read_variables(session, sample, variables),
        variable_count=sample.variable_count,
        options={
            each.name: [_values.decode(option) for option in options]
            for each in spec.parameters
            if (options := each.choice.options or each.ordinal.options)
        },
        logarithmic={
            each.name
            for each in spec.parameters
            if each.real.log or each.real.series or each.integer.log
        },
    )


def _stride(sample: TrialSample, progress: Progress) -> int:
    """Ids may have gaps, so the least step between two of them tells."""
    count = progress.running + progress.queued + progress.completed
    count += progress.failed + progress.abandoned
    return int(np.diff(sample.ids).min()) if 1 < len(sample.ids) < count else 1


def _limits(spec: session_pb2.Spec, outputs: Columns) -> dict[str, Range]:
    limits: dict[str, Range] = {}
    for each in spec.constraints:
        lower, upper = limits.get(each.metric, (None, None))
        if each.HasField("lower"):
            lower = each.lower if lower is None else max(lower, each.lower)
        if each.HasField("upper"):
            upper = each.upper if upper is None else min(upper, each.upper)
        limits[each.metric] = lower, upper
    for index in itertools.count():
        if (told := f"constraints[{index}]") not in outputs:
            break
        limits.setdefault(told, (None, 0.0))
    return limits


async def _read_outputs(session: "AsyncSession", sample: TrialSample, objective: str) -> Columns:
    outputs = {objective: sample.values} | sample.metrics | sample.constraints
    if OVERVIEW_COLUMNS in (len(sample.metrics), len(sample.constraints)):
        # There may be more, which only the trials themselves have.
        for row, trial_id in enumerate(sample.ids):
            for name, number in outputs_of(await session.trial(trial_id), objective).items():
                if name not in outputs and len(outputs) < KEPT_OUTPUTS:
                    outputs[name] = np.full(len(sample.ids), np.nan)
                if name in outputs:
                    outputs[name][row] = number
    return outputs


async def _read_variables(
    session: "AsyncSession", sample: TrialSample, names: Sequence[str] | None
) -> Columns:
    variables = dict(sample.variables)

    async def read_from(position: int) -> None:
        # Other workers may have changed the sample meanwhile, so its rows are matched by id.
        further = (await session.overview(position)).sample
        _, rows, further_rows = np.intersect1d(sample.ids, further.ids, return_indices=True)
        for name, column in further.variables.items():
            variables[name] = np.full(len(sample.ids), np.nan)
            variables[name][rows] = column[further_rows]

    if names is None:
        end = min(sample.variable_count, KEPT_VARIABLES)
        for position in range(OVERVIEW_COLUMNS, end, OVERVIEW_COLUMNS):
            await read_from(position)
    elif len(sample.ids) and not variables.keys() >= set(names):
        any_trial = await session.trial(sample.ids[0])
        for name in names:
            if name not in variables and (found := _position_of(name, any_trial)) is not None:
                await read_from(found)
    return variables


def _position_of(variable: str, trial: Trial) -> int | None:
    """Among all variables of the trial's space."""
    position = 0
    for name, value in trial.params.items():
        if name == variable:
            return position
        if variable.startswith(f"{name}["):
            try:
                parameter, index = _split_element(variable)
                if parameter == name:
                    return position + int(np.ravel_multi_index(index, np.shape(value)))
            except ValueError:
                pass  # It is no element, but may be another parameter's name.
        position += np.size(value)
    return None


def _split_element(variable: str) -> tuple[str, tuple[int, ...]]:
    """The variable m[0,2] is the element (0, 2) of the parameter m."""
    parameter, _, index = variable.removesuffix("]").rpartition("[")
    return parameter, tuple(map(int, index.split(",")))
