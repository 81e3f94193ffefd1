"""Evaluates the sessions of the stored samples, so its results must never change."""

import math

from natgrad import _values

FAILING_TRIAL = 7


def numbers_of(value):
    decoded = _values.decode(value)
    if hasattr(decoded, "flat"):
        return [float(number) for number in decoded.flat]
    return [len(decoded) if isinstance(decoded, str) else float(decoded or 0)]


def curve_to(value, steps):
    return [{"step": step, "value": value + 10 - step} for step in range(1, steps + 1)]


def simulate(session_id, trial):
    """A chain of coupled variables, as the fields of a Result."""
    parts = {name: numbers_of(trial.params[name]) for name in sorted(trial.params)}
    x = [number for part in parts.values() for number in part]
    result = {"trial_id": trial.id}
    if trial.id == FAILING_TRIAL:
        return result | {"failure": "the mesh is invalid: <1 µm\nsee the log"}
    if session_id.endswith("with gradients"):
        slopes = {name: [4 * (v - 1) ** 3 for v in part] for name, part in parts.items()}
        gradient = {"r": {"real": slopes["r"][0]}, "x": {"array": {"values": slopes["x"]}}}
        return result | {"value": sum((v - 1) ** 4 for v in x), "gradient": gradient}
    if session_id.endswith("with residuals"):
        misfits = [v * x[i - 1] - math.sin(i + 1) for i, v in enumerate(x)]
        return result | {"residuals": misfits + [0.3 * (v - 1) for v in x]}
    value = sum(v * v - math.sin(i + 1) * v * x[i - 1] + 0.3 * v for i, v in enumerate(x))
    if session_id.endswith("with noise"):
        value += trial.seed / 2**31
    if session_id.endswith("with curves"):
        stopped = value > 10
        result |= {"measurements": curve_to(value, 3 if stopped else 10), "stopped_early": stopped}
    if session_id.endswith("mixed space"):
        result["constraints"] = [x[1] - 0.5]
    return result | {"value": value, "metrics": {"mass": abs(x[0]), "cost": abs(x[-1]), "id": 1}}


def advance(raw, session_id, evaluations):
    """Works until the session has so many evaluations or stops, and leaves no trial running."""
    answer = raw.TellAndAsk(session_id=session_id, count=4, worker="first")
    while answer.trials:
        results = [simulate(session_id, trial) for trial in answer.trials]
        if answer.progress.evaluations + len(results) >= evaluations:
            return raw.Tell(session_id=session_id, results=results).progress
        answer = raw.TellAndAsk(session_id=session_id, results=results, count=4, worker="first")
    return answer.progress
