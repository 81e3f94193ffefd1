"""The front and its hypervolume in real sessions, against the moocore package."""

import moocore
import numpy as np
import pytest
from support.specs import create

SPACE = [{"name": "x", "integer": {"lower": 0, "upper": 1_000_000}}]


def near_sphere(count, objectives, seed):
    """Values to minimize, on scales of their own, and with few digits so that many tie."""
    random = np.random.default_rng(seed)
    directions = np.abs(random.normal(size=(count, objectives)))
    radii = 1 + 0.2 * random.random((count, 1))
    values = np.round(radii * directions / np.linalg.norm(directions, axis=1, keepdims=True), 2)
    values[-count // 10 :] = values[: count // 10]
    return (values - 0.5) * 10.0 ** np.arange(-2, objectives - 2)


def signs_of(values):
    """Every second objective is maximized."""
    return (-1) ** np.arange(values.shape[1])


def import_session(raw, values, thresholds=None, feasible=None, points=None):
    """Takes values and thresholds to minimize. Returns the trials' ids."""
    signs = signs_of(values)
    objectives = [
        {"metric": f"f{i}", "direction": "DIRECTION_MAXIMIZE" if sign < 0 else "DIRECTION_MINIMIZE"}
        for i, sign in enumerate(signs)
    ]
    for i, threshold in (thresholds or {}).items():
        objectives[i]["threshold"] = signs[i] * threshold
    spec = {
        "parameters": SPACE,
        "objectives": objectives,
        "constraints": [{"metric": "heat", "upper": 0}],
        "algorithm": "random",
        "noisy": points is not None,
    }
    create(raw, spec)
    trials = []
    for row, told in enumerate(values * signs):
        metrics = {f"f{i}": value for i, value in enumerate(told)}
        metrics["heat"] = -1 if feasible is None or feasible[row] else 1
        x = row if points is None else points[row]
        trials.append({"params": {"x": {"integer": x}}, "result": {"metrics": metrics}})
    ids = []
    for start in range(0, len(trials), 1000):
        answer = raw.ImportTrials(session_id="s", trials=trials[start : start + 1000])
        ids += [each.trial_id for each in answer.acknowledgements]
    return np.array(ids)


def reference_of(front, values):
    return np.array([axis.reference for axis in front.objectives]) * signs_of(values)


@pytest.mark.parametrize("with_thresholds", [False, True])
@pytest.mark.parametrize("objectives", range(2, 7))
def test_the_front_and_its_growth_agree_with_moocore(raw, objectives, with_thresholds):
    values = near_sphere(200, objectives, seed=objectives)
    feasible = np.arange(200) % 7 != 3
    limited = range(1, objectives, 3) if with_thresholds else []
    thresholds = {i: np.sort(values[:, i])[150] for i in limited}
    ids = import_session(raw, values, thresholds, feasible)
    front = raw.GetFront(session_id="s")

    rows = np.flatnonzero(feasible)[moocore.is_nondominated(values[feasible], keep_weakly=True)]
    rows = sorted(rows, key=lambda row: (*values[row], row))
    members = values[rows]
    assert len(np.unique(members, axis=0)) < len(members)
    assert [member.trial.id for member in front.members] == list(ids[rows])
    assert [list(each.values) for each in front.members] == (members * signs_of(values)).tolist()

    limits = np.array([thresholds.get(i, np.inf) for i in range(objectives)])
    beyond = (members > limits).any(axis=1)
    assert beyond.any() == with_thresholds
    assert [member.beyond_thresholds for member in front.members] == list(beyond)
    margin = members[~beyond].max(axis=0) + np.ptp(members[~beyond], axis=0) / 10
    reference = np.where(np.isinf(limits), margin, limits)
    assert reference_of(front, values) == pytest.approx(reference, rel=1e-12)

    assert not front.HasField("hypervolume_error")
    assert (front.growth[-1].results, front.growth[-1].hypervolume) == (200, front.hypervolume)
    assert len(front.growth) > 20
    for entry in list(front.growth)[::-3]:
        so_far = values[: entry.results][feasible[: entry.results]]
        expected = moocore.hypervolume(so_far, ref=reference)
        assert entry.hypervolume == pytest.approx(expected, rel=1e-10)


def test_a_noisy_front_is_that_of_the_means(raw):
    draws = near_sphere(60, 3, seed=1) * np.random.default_rng(2).normal(1, 0.1, (4, 60, 3))
    ids = import_session(raw, draws.reshape(-1, 3), points=list(range(60)) * 4)
    front = raw.GetFront(session_id="s")

    means = draws.mean(axis=0)
    rows = sorted(np.flatnonzero(moocore.is_nondominated(means)), key=lambda row: (*means[row],))
    assert [member.trial.id for member in front.members] == list(ids[rows])
    errors = draws.std(axis=0, ddof=1)[rows] / 2
    assert np.array([each.standard_errors for each in front.members]) == pytest.approx(errors)
    expected = moocore.hypervolume(means, ref=reference_of(front, means))
    assert front.hypervolume == pytest.approx(expected, rel=1e-10)


def test_the_hypervolume_of_a_large_front_is_within_its_stated_error(raw):
    values = np.abs(np.random.default_rng(3).normal(size=(1500, 6)))
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    import_session(raw, values)
    front = raw.GetFront(session_id="s", page_size=1)

    # moocore's exact method would take many seconds here. Its approximation is deterministic.
    expected = moocore.hv_approx(values, ref=reference_of(front, values), nsamples=50_000)
    assert front.size == 1500
    assert 0 < front.hypervolume_error < 0.01 * expected
    assert front.hypervolume == pytest.approx(expected, abs=4 * front.hypervolume_error)
