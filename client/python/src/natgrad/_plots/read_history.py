"""Reads from the server what the plots show of a session."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from natgrad._history import History, Range, outputs_of, split_element
from natgrad._session.stored_space import options_of, shape_of
from natgrad._transport.remote_session import RemoteSession
from natgrad.findings.curves import Curves
from natgrad.overview import Columns, TrialSample, decode_overview
from natgrad.progress import Progress
from natgrad.trial import TrialState
from natgrad.v1 import session_pb2

# The server's overview has at most this many columns each of variables, metrics and constraints.
OVERVIEW_COLUMNS = 12
# These limit the size of the history that the result of `minimize` keeps.
KEPT_VARIABLES = 60
KEPT_OUTPUTS = 1000
KEPT_MEASUREMENTS = 256


async def read_history(session: RemoteSession, variables: Sequence[str] | None = None) -> History:
    """Reads the `variables` that are named, or else the first `KEPT_VARIABLES` and the curves."""
    await session.read()  # This raises if another session has taken the name.
    message = await session.overview()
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
        best=await session.best_of(message.session),
        ids=sample.ids,
        stride=_stride(sample, overview.progress),
        feasible=completed & sample.feasible,
        infeasible=completed & ~sample.feasible & ~sample.stopped_early,
        failed=np.array([state in ended_badly for state in sample.states], dtype=bool),
        outputs=outputs,
        limits=_limits(spec, outputs),
        variables=await _read_variables(session, sample, variables),
        variable_count=sample.variable_count,
        options=options_of(spec.parameters),
        logarithmic={
            each.name
            for each in spec.parameters
            if each.real.log or each.real.series or each.integer.log
        },
        stopped=completed & sample.stopped_early,
        curves=await read_curves(session)
        if variables is None and overview.progress.curves
        else None,
    )


async def read_curves(session: RemoteSession) -> Curves:
    return await session.curves(None, KEPT_MEASUREMENTS)


def _stride(sample: TrialSample, progress: Progress) -> int:
    """The sample holds one trial in this many. Ids may have gaps, so the least step counts."""
    # Even a full sample leaves out the retracted trials and the enqueued ones that still wait.
    count = progress.running + progress.completed + progress.failed + progress.abandoned
    count += sample.states.count(TrialState.QUEUED)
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


async def _read_outputs(session: RemoteSession, sample: TrialSample, objective: str) -> Columns:
    outputs = {objective: sample.values} | sample.metrics | sample.constraints
    if OVERVIEW_COLUMNS in (len(sample.metrics), len(sample.constraints)):
        # The overview may have left some outputs out, so they are read from the trials.
        for row, trial_id in enumerate(sample.ids):
            for name, number in outputs_of(await session.trial(int(trial_id)), objective).items():
                if name not in outputs and len(outputs) < KEPT_OUTPUTS:
                    outputs[name] = np.full(len(sample.ids), np.nan)
                if name in outputs:
                    outputs[name][row] = number
    return outputs


async def _read_variables(
    session: RemoteSession, sample: TrialSample, names: Sequence[str] | None
) -> Columns:
    variables = dict(sample.variables)

    async def read_from(position: int) -> None:
        # Other workers may have changed the sample meanwhile, so its rows are matched by id.
        further = decode_overview(await session.overview(position)).sample
        _, rows, further_rows = np.intersect1d(sample.ids, further.ids, return_indices=True)
        for name, column in further.variables.items():
            variables[name] = np.full(len(sample.ids), np.nan)
            variables[name][rows] = column[further_rows]

    if names is None:
        end = min(sample.variable_count, KEPT_VARIABLES)
        for position in range(OVERVIEW_COLUMNS, end, OVERVIEW_COLUMNS):
            await read_from(position)
    elif len(sample.ids):
        for name in names:
            if name not in variables and (found := _position_of(name, session.spec)) is not None:
                await read_from(found)
    return variables


def _position_of(variable: str, spec: session_pb2.Spec) -> int | None:
    """The index of a variable among all variables of the space, or None."""
    position = 0
    for each in spec.parameters:
        name, shape = each.name, shape_of(each)
        if name == variable:
            return position
        if variable.startswith(f"{name}["):
            try:
                parameter, index = split_element(variable)
                if parameter == name:
                    return position + int(np.ravel_multi_index(index, shape))
            except ValueError:
                pass  # The name is not an element of this parameter, but may be another's.
        position += math.prod(shape)
    return None
