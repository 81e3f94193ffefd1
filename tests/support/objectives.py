"""Functions of a trial that other processes can import. Most take a trial in `PLANE`."""

import os
import signal

import natgrad as ng
from support.workers import bowl


def bowl_and_process(trial):
    return {"value": bowl(trial), "process": os.getpid()}


def as_a_tuple(trial):
    return trial["x"][0], trial["x"][1]


def crash_in_trial_3(trial):
    if trial.id == 3:
        os._exit(7)
    return bowl(trial)


def killed_in_trials_3_and_5(trial):
    """Trial 3 always, as for its memory, and trial 5 once, as by a scheduler."""
    if trial.id == 3 or (trial.id, trial.attempt) == (5, 1):
        os.kill(os.getpid(), signal.SIGKILL)
    return bowl(trial)


def quote_a_file(path, trial):
    raise ValueError(f"the settings were {path.read_text()}")


def typo(trial):
    return trail["x"]  # noqa: F821


def residuals_of_a_line(trial):
    return ng.Result(residuals=[trial["x"] - 1, trial["x"] - 2])


def distance_from(x, center):
    """A function of an array, as SciPy's users write it."""
    return float(((x - center) ** 2).sum())


def first_element(x):
    return x[0]
