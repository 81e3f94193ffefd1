"""Functions of a trial in `PLANE` that other processes can import."""

import os
import signal

from support.workers import bowl


def bowl_and_process(trial):
    return {"value": bowl(trial), "process": os.getpid()}


def crash_in_trial_3(trial):
    if trial.id == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return bowl(trial)


def typo(trial):
    return trail["x"]  # noqa: F821
