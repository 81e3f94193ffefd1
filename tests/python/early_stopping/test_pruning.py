"""Optuna's pruned trials, and natgrad as Optuna's pruner."""

import math
import pickle

import natgrad as ng
import optuna
import pytest
from natgrad.optuna import NatgradPruner, NatgradSampler

optuna.logging.set_verbosity(optuna.logging.ERROR)


def settling(trial):
    x = trial.suggest_float("x", 0, 10)
    for step in range(12):
        trial.report(x + 1 / (1 + step), step)
        if trial.should_prune():
            raise optuna.TrialPruned
    return x


def assert_same_trials(study, session):
    """Returns how many were pruned."""
    stored = session.trials("state = completed")
    found = {
        trial["x"]: (trial.stopped_early, trial.value, dict(zip(c.steps, c.values, strict=True)))
        for trial, c in zip(stored, session.curves(stored), strict=True)
    }
    expected = {}
    for trial in study.trials:
        is_pruned = trial.state == optuna.trial.TrialState.PRUNED
        value = None if is_pruned else trial.value
        expected[trial.params["x"]] = is_pruned, value, trial.intermediate_values
    assert found == expected
    return session.progress.stopped_early


@pytest.mark.parametrize("pruner", [optuna.pruners.MedianPruner, NatgradPruner])
def test_pruned_trials_are_stopped_also_after_loading(client, pruner):
    sampler = NatgradSampler(client, seed=1, algorithm="sobol")
    study = optuna.create_study(sampler=sampler, pruner=pruner())
    study.optimize(settling, n_trials=20)
    assert assert_same_trials(study, sampler.session) > 2
    assert sampler.session.stop_early == (pruner is NatgradPruner)

    loaded = pickle.loads(pickle.dumps(study))
    loaded.optimize(settling, n_trials=2)
    assert loaded.sampler.session.progress.imported == 20
    assert assert_same_trials(loaded, loaded.sampler.session) > 2
    assert loaded.sampler.session.best().value == loaded.best_value


def odd_trials(trial):
    x = trial.suggest_float("x", 0, 10)
    if trial.number == 1:
        raise optuna.TrialPruned  # It lacks a parameter.
    trial.suggest_float("y", 0, 1)
    if trial.number == 3:
        trial.report(-7, 5)
        trial.report(3, 2)
    if trial.number == 4:
        trial.report(math.nan, 0)
    if trial.number == 5:
        # This is far quicker than so many calls of `report`, each of which copies the rest.
        stored = trial.storage.get_trial(trial._trial_id)
        stored.intermediate_values = dict.fromkeys(range(10_001), 1.0)
    if trial.number in (2, 3, 4, 5):
        raise optuna.TrialPruned
    return x


@pytest.mark.parametrize("constraints_func", [None, lambda trial: [-1]])
def test_a_pruned_trial_needs_no_number_and_its_value_is_never_the_best(client, constraints_func):
    study = optuna.create_study(sampler=NatgradSampler(client, constraints_func=constraints_func))
    study.optimize(odd_trials, n_trials=6)
    told = study.sampler.session
    study.sampler = NatgradSampler(client, constraints_func=constraints_func)
    study.optimize(odd_trials, n_trials=1)
    for session, count in ((told, 5), (study.sampler.session, 4)):
        *_, bare, lowest, diverged, long = stopped = session.trials("stopped_early = true")
        assert len(stopped) == count and not session.progress.failed and session.best().value >= 0
        assert (bare.last_measurement, bare.metrics) == (None, {})
        assert (lowest.metrics, lowest.last_measurement) == ({"value": -7}, (5, -7))
        assert math.isnan(diverged.last_measurement.value) and long.last_measurement == (10_000, 1)


def test_a_trial_that_ignores_the_pruner_keeps_its_value(client):
    advice = []

    def f(trial):
        x = trial.suggest_float("x", 0, 10)
        for step in range(3 if any(advice) else 12):
            trial.report(x, step)
            advice.append(trial.should_prune())
        return x

    study = optuna.create_study(
        sampler=NatgradSampler(client, seed=1, algorithm="sobol"), pruner=NatgradPruner()
    )
    study.optimize(f, n_trials=16)
    assert any(advice) and assert_same_trials(study, study.sampler.session) == 0


def test_a_study_with_several_directions_may_prune(client):
    def f(trial):
        x = trial.suggest_float("x", 0, 1)
        if trial.number == 2:
            raise optuna.TrialPruned
        return x, -x

    sampler = NatgradSampler(client)
    study = optuna.create_study(
        directions=["minimize"] * 2, sampler=sampler, pruner=NatgradPruner()
    )
    study.optimize(f, n_trials=4)
    assert [trial.stopped_early for trial in sampler.session.trials()] == [
        False,
        False,
        True,
        False,
    ]


def test_the_pruner_needs_the_sampler():
    study = optuna.create_study(pruner=NatgradPruner())
    with pytest.raises(ng.InvalidArgumentError, match="needs a study whose sampler"):
        study.optimize(settling, n_trials=1)
