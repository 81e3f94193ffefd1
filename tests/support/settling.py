"""A simulation whose value settles step by step, for other processes to import."""

import os

import natgrad as ng

LINE = {"x": ng.Real(0, 10)}
STEPS = 12


def value_at(trial, step):
    """Curves never cross, and end at x."""
    return trial["x"] + (STEPS - step) / STEPS


def run(trial):
    """The last step, and whether the trial was told to stop there."""
    for step in range(1, STEPS):
        if trial.should_stop(step, value_at(trial, step)):
            return step, True
    return STEPS, False


def settle(trial):
    """Returns the last value, as the manual's samples do. The metrics say what happened."""
    step, was_stopped = run(trial)
    value = value_at(trial, step)
    return {"value": value, "step": step, "was_stopped": was_stopped, "process": os.getpid()}


def ask_once(trial):
    return trial.should_stop(1, 5.0)


def check_results(session):
    """Checks the results of `settle`, and returns the trials that were stopped."""
    trials = session.trials()
    for trial, curve in zip(trials, session.curves(trials), strict=True):
        assert (trial.state, trial.stopped_early) == ("completed", trial.metrics["was_stopped"])
        assert trial.value == (None if trial.stopped_early else trial["x"])
        steps = list(range(1, min(int(trial.metrics["step"]) + 1, STEPS)))
        assert curve.steps.tolist() == steps
        assert curve.values.tolist() == [value_at(trial, step) for step in steps]
    stopped = [trial for trial in trials if trial.stopped_early]
    assert 0 < len(stopped) == session.progress.stopped_early
    return stopped
