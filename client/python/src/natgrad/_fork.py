"""Carries the results of one session into another, whose server judges each anew."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from natgrad import _arguments as check
from natgrad import _spec
from natgrad._transport.connection import new_request_id
from natgrad._transport.remote_session import RemoteSession
from natgrad.errors import InvalidArgumentError, invalid
from natgrad.space import Parameter
from natgrad.v1 import service_pb2, session_pb2, trial_pb2

logger = logging.getLogger("natgrad")

ENDED = (trial_pb2.TRIAL_STATE_COMPLETED, trial_pb2.TRIAL_STATE_FAILED)


def change_space(spec: session_pb2.Spec, space: Mapping[str, Parameter] | None) -> None:
    parameters = {parameter.name: parameter for parameter in spec.parameters}
    for changed in _spec.encode_space(space or {}):
        if changed.name not in parameters:
            raise invalid(f"space[{changed.name!r}]", f"is none of {list(parameters)}")
        parameters[changed.name].CopyFrom(changed)


def change_constraints(spec: session_pb2.Spec, constraints: Mapping[str, Any] | None) -> None:
    given = {each.metric: each for each in _spec.encode_constraints(constraints)}
    # The API lets a metric have several entries. The new one takes the place of the first.
    named = set(given)
    limits = [
        given.pop(each.metric, session_pb2.Constraint()) if each.metric in named else each
        for each in spec.constraints
    ]
    limits.extend(given.values())
    kept = [each for each in limits if each.HasField("lower") or each.HasField("upper")]
    changed = session_pb2.Spec(constraints=kept)
    spec.ClearField("constraints")
    spec.MergeFrom(changed)


def change_objective(session: session_pb2.Session, metric: object, direction: object) -> None:
    goal = session.spec.objectives[0]
    before = goal.metric, goal.direction
    if metric is not None:
        goal.metric = check.text("objective", metric)
    if direction is not None:
        goal.direction = check.keyword("direction", direction, _spec.DIRECTIONS)
    if (goal.metric, goal.direction) != before:
        session.budget.ClearField("target")


async def carry(
    source: RemoteSession,
    target: RemoteSession,
    with_gradients: bool,
    with_residuals: bool,
    noisy: bool,
) -> None:
    occurrences: Counter[bytes] = Counter()
    left_out: dict[str, list[str]] = {}
    async for page in source.pages(residuals=with_residuals):
        trials = []
        for trial in page:
            if trial.state not in ENDED:
                left_out.setdefault("no result", []).append(f"trial {trial.id}")
                continue
            carried = _carried(trial, with_gradients)
            if noisy:
                carried.origin = _origin_of_copy(trial)
            identity = _identity(carried)
            occurrences[identity] += 1
            carried.occurrence = occurrences[identity]
            trials.append((trial.id, carried))
        await _send(target, trials, left_out)
    for cause, cases in left_out.items():
        logger.warning("fork %r left out %d: %s (%s)", target.name, len(cases), cause, cases[0])


async def _send(
    target: RemoteSession,
    trials: list[tuple[int, service_pb2.ImportedTrial]],
    left_out: dict[str, list[str]],
) -> None:
    """One refusal voids its whole batch, so batches shrink after one and grow without."""
    size = len(trials)
    while trials:
        request = service_pb2.ImportTrialsRequest(
            session_id=target.name,
            session_uid=target.uid,
            trials=[trial for _, trial in trials[:size]],
            request_id=new_request_id(),
        )
        try:
            await target.connection.call("ImportTrials", request, service_pb2.ImportTrialsResponse)
        except InvalidArgumentError as error:
            place = re.fullmatch(r"trials\[(\d+)\]\.(?:result\.)?(.*)", error.field or "")
            if not place:
                raise
            index, field = int(place[1]), place[2]
            if field.startswith("gradient"):
                trials[index][1].result.ClearField("gradient")
            else:
                cause = str(error).removeprefix(f"{error.field}: ")
                example = f"trial {trials.pop(index)[0]}: {cause}"
                left_out.setdefault(f"{field} does not fit", []).append(example)
            size = max(index, 1)
        else:
            del trials[:size]
            size *= 2


def _carried(trial: trial_pb2.Trial, with_gradient: bool) -> service_pb2.ImportedTrial:
    """Without the value, which the new goal takes from the metrics."""
    result = trial_pb2.Result(
        metrics=trial.metrics,
        constraints=trial.constraints,
        gradient=trial.gradient if with_gradient else None,
        residuals=trial.residuals,
    )
    if trial.state == trial_pb2.TRIAL_STATE_FAILED:
        result.failure, result.failure_kind = trial.reason, trial.failure_kind
    return service_pb2.ImportedTrial(params=trial.params, result=result)


def _origin_of_copy(trial: trial_pb2.Trial) -> str:
    """As the API defines it at Trial.origin."""
    return trial.origin or f"trial-{trial.id}-{trial.end_time.seconds}-{trial.end_time.nanos}"


def _identity(trial: service_pb2.ImportedTrial) -> bytes:
    """Equal for entries with the same point, numbers and origin."""
    result = trial_pb2.Result(metrics=trial.result.metrics, constraints=trial.result.constraints)
    numbers = service_pb2.ImportedTrial(params=trial.params, result=result, origin=trial.origin)
    return hashlib.sha256(numbers.SerializeToString(deterministic=True)).digest()
