"""Real Optuna studies, with their sampler switched."""

import math
import pickle

import natgrad as ng
import optuna
import pytest
from natgrad.optuna import NatgradSampler
from support.guarded_server import ADMIN

optuna.logging.set_verbosity(optuna.logging.ERROR)


def bowl(trial):
    return (trial.suggest_float("x", -5, 5) - 1) ** 2 + (trial.suggest_float("y", -5, 5) + 2) ** 2


@pytest.fixture
def sampler(client):
    return NatgradSampler(client, seed=1)


@pytest.fixture
def study(sampler):
    return optuna.create_study(sampler=sampler)


def test_one_line_switches_a_study(natgrad_binary, monkeypatch):
    monkeypatch.setenv("NATGRAD_BINARY", str(natgrad_binary))
    study = optuna.create_study(direction="maximize", sampler=NatgradSampler(seed=1))
    study.optimize(lambda trial: -bowl(trial), n_trials=60)
    assert study.best_value > -1e-8

    study.sampler = pickle.loads(pickle.dumps(study.sampler))
    study.optimize(lambda trial: -bowl(trial), n_trials=1)
    assert study.sampler.session.progress.imported == 60


def test_every_distribution_is_searched(study, sampler):
    def f(trial):
        trial.suggest_float("fixed", 2, 2)
        return (
            (math.log10(trial.suggest_float("rate", 1e-6, 1, log=True)) + 3) ** 2
            + (trial.suggest_float("drop", 0.1, 0.9, step=0.1) - 0.3) ** 2 * 10
            + math.log2(trial.suggest_int("width", 1, 1024, log=True) / 8) ** 2
            + (trial.suggest_int("odd", 1, 21, step=2) - 7) ** 2 / 10
            + (trial.suggest_categorical("kind", ["a", None, 2.5, True]) is not None)
        )

    study.optimize(f, n_trials=250)
    best = {"fixed": 2, "rate": 1e-3, "drop": 0.3, "width": 8, "odd": 7}
    assert study.best_params["kind"] is None
    assert {name: study.best_params[name] for name in best} == pytest.approx(best, rel=0.2)
    assert type(study.best_params["odd"]) is int
    assert [t.value for t in sampler.session.trials()] == [t.value for t in study.trials]


def test_the_session_follows_a_space_that_is_defined_by_the_run(study, sampler):
    def f(trial):
        return bowl(trial) + (trial.suggest_float("z", 0, 1) if trial.number % 5 < 4 else 0)

    study.optimize(f, n_trials=20)
    assert list(sampler.session.best().params) == ["x", "y"]
    stored = {(t["x"], t["y"], t.value) for t in sampler.session.trials("state = completed")}
    assert stored == {(t.params["x"], t.params["y"], t.value) for t in study.trials}


def branches(trial):
    kind = trial.suggest_categorical("the kind", ["flat", "deep", None])
    if kind is None:
        return 3 + trial.suggest_float("rate", 0, 1)
    value = (trial.suggest_float("rate", 2, 4) - 3) ** 2
    if kind == "flat":
        return value + 2
    layers = trial.suggest_int("layers", 1, 3)
    return value + sum(trial.suggest_float(f"width{i}", 0, 1) ** 2 for i in range(layers))


def stored_results(session):
    return sorted(trial.value for trial in session.trials("state = completed"))


def test_conditional_parameters_are_searched_and_no_result_is_lost(client):
    drawn = []

    class Recording(optuna.samplers.RandomSampler):
        def sample_independent(self, study, trial, *parameter):
            drawn.append(trial.number)
            return super().sample_independent(study, trial, *parameter)

    sampler = NatgradSampler(client, seed=1, independent_sampler=Recording(1))
    study = optuna.create_study(sampler=sampler)
    study.optimize(branches, n_trials=3)
    study.enqueue_trial({"the kind": None})
    study.enqueue_trial({"the kind": "flat"})
    for layers in (1, 2, 3):
        study.enqueue_trial({"the kind": "deep", "layers": layers})
    study.optimize(branches, n_trials=37)

    assert max(drawn) < 8 and study.best_value < 0.01
    assert stored_results(sampler.session) == sorted(trial.value for trial in study.trials)
    conditions = {name: kind.when for name, kind in sampler.session.space.items()}
    assert {conditions.pop("rate"), conditions.pop("rate (2)")} == {
        "`the kind` == 2",
        "`the kind` == 0 or `the kind` == 1",
    }
    assert conditions == {
        "the kind": None,
        "layers": "`the kind` == 1",
        "width0": "`the kind` == 1",
        "width1": "`layers` == 2 or `layers` == 3",
        "width2": "`layers` == 3",
    }


def test_two_parents_are_found_and_other_dependencies_are_left_alone(client):
    def f(trial):
        a, b = (trial.suggest_categorical(name, [False, True]) for name in "ab")
        x = trial.suggest_float("x", 0.1, 1)
        both = trial.suggest_float("both", 0, 1) if a and b else 1
        rare = trial.suggest_float("rare", 0, 1) if x > 0.5 else 0
        return x + both + rare + trial.suggest_float("below x", 0, x)

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(1))
    study.optimize(f, n_trials=40)
    study.sampler = NatgradSampler(client, seed=1)
    study.optimize(f, n_trials=3)
    conditions = {name: kind.when for name, kind in study.sampler.session.space.items()}
    assert conditions == {"a": None, "b": None, "x": None, "both": "(`a` == 1) and (`b` == 1)"}
    assert study.sampler.session.progress.completed == 43


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_a_wrapper_may_fix_a_conditional_parameter(sampler):
    fixing = optuna.samplers.PartialFixedSampler({"width0": 0.5}, sampler)
    study = optuna.create_study(sampler=fixing)
    study.enqueue_trial({"the kind": "deep"})
    study.optimize(branches, n_trials=12)
    assert "width0" not in sampler.session.space
    assert len({str(trial.params) for trial in study.trials}) == 12


def test_trials_that_are_enqueued_in_part_differ_in_the_rest(study):
    study.optimize(bowl, n_trials=2)
    for _ in range(4):
        study.enqueue_trial({"x": 3})
    study.optimize(bowl, n_trials=4)
    assert {trial.params["x"] for trial in study.trials[2:]} == {3}
    assert len({trial.params["y"] for trial in study.trials[2:]}) == 4


def test_failed_trials_rank_worst(study, sampler):
    def f(trial):
        trial.suggest_float("x", -5, 5)
        if trial.number == 2:
            raise ArithmeticError
        value = bowl(trial)
        return math.nan if trial.number == 4 else value

    study.optimize(f, n_trials=6, catch=ArithmeticError)
    reasons = [trial.reason.split()[-1] for trial in sampler.session.trials("state != completed")]
    assert reasons == ["FAIL", "FAIL"]


@pytest.mark.filterwarnings("ignore:Fixed parameter")
def test_earlier_and_enqueued_trials_count_with_their_true_parameters(sampler):
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(1))
    study.enqueue_trial({"x": 99, "y": 0})
    study.optimize(bowl, n_trials=5)
    study.sampler = sampler
    study.enqueue_trial({"x": 1, "y": -2})
    study.enqueue_trial({"x": 3})
    study.optimize(bowl, n_trials=5)
    stored = sorted((t.value, t["x"], t["y"]) for t in sampler.session.trials())
    assert stored == sorted((t.value, t.params["x"], t.params["y"]) for t in study.trials[1:])


def test_threads_tell_each_result_to_its_own_point(study, sampler):
    study.optimize(bowl, n_trials=60, n_jobs=4)
    for trial in sampler.session.trials("state = completed"):
        assert trial.value == bowl(optuna.trial.FixedTrial(trial.params))
    progress = sampler.session.progress
    assert progress.running == 0 and progress.evaluations >= 50


@pytest.mark.parametrize("by_function", [False, True])
def test_constraints_steer_the_search(client, by_function):
    def f(trial):
        value = bowl(trial)
        if not by_function:
            trial.set_constraint("right", 2 - trial.params["x"])
        return value

    limits = (lambda trial: [2 - trial.params["x"]]) if by_function else None
    study = optuna.create_study(sampler=NatgradSampler(client, seed=1, constraints_func=limits))
    study.optimize(f, n_trials=150)
    assert study.best_value == pytest.approx(1, abs=0.02)


def test_an_infinitely_good_number_is_no_failure(study, sampler):
    def f(trial):
        value = bowl(trial)
        trial.set_constraint("slack", -math.inf)
        return -math.inf if trial.number == 2 else value

    study.optimize(f, n_trials=4)
    assert [trial.feasible for trial in sampler.session.trials()] == [True] * 4
    assert sampler.session.best().params == study.best_params


def test_a_trial_that_constraints_func_did_not_judge_is_not_feasible(client):
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(1))
    study.optimize(bowl, n_trials=3)
    study.sampler = NatgradSampler(client, constraints_func=lambda trial: [1])
    study.optimize(bowl, n_trials=3)
    assert [trial.feasible for trial in study.sampler.session.trials()] == [False] * 3


def test_a_named_constraint_that_was_not_set_holds_as_in_optuna(study, sampler):
    def f(trial):
        if trial.number % 2 == 0:
            trial.set_constraint("even", 1)
        return bowl(trial)

    study.optimize(f, n_trials=6)
    assert sampler.session.best().value == study.best_value


def test_a_pickled_sampler_keeps_its_token(guarded):
    guarded.start()
    with ng.connect(guarded.address, ADMIN) as client:
        study = optuna.create_study(sampler=NatgradSampler(client))
        study = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(study))))
    study.optimize(bowl, n_trials=3)
    assert study.sampler.session.progress.completed == 3


def test_spaces_beyond_the_servers_limits_abort_nothing(client, study, sampler):
    def f(trial):
        trial.suggest_categorical("part", range(20_000))
        assert trial.suggest_int("thirds", 1, 3 * 2**58 + 1, step=3) >= 1
        return bowl(trial) + trial.suggest_int("key", 0, 2**60) / 2**60

    study.optimize(f, n_trials=8)
    assert sampler.session.progress.evaluations >= 3
    assert list(sampler.session.best().params) == ["key", "x", "y"]

    alone = optuna.create_study(sampler=NatgradSampler(client))
    alone.optimize(lambda trial: trial.suggest_categorical("part", range(20_000)), n_trials=3)
    assert (len(alone.trials), alone.sampler.session) == (3, None)


def test_a_study_outlasts_its_session(study, sampler):
    study.optimize(bowl, n_trials=3)
    sampler.session.delete()
    study.optimize(bowl, n_trials=2)
    assert sampler.session.progress.completed == 5


def test_a_study_goes_on_when_its_space_is_exhausted(study, sampler):
    study.optimize(lambda trial: trial.suggest_int("n", 1, 4), n_trials=8)
    assert sorted(trial.value for trial in study.trials[:4]) == [1, 2, 3, 4]
    assert (len(study.trials), sampler.session.stop_reason) == (8, "exhausted")


def test_a_study_with_several_directions_has_the_sessions_front(client):
    def f(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        return (math.nan, 0) if trial.number == 5 else (x + y, math.sqrt(x) - y)

    sampler = NatgradSampler(
        client, seed=1, thresholds=[None, 0.1], constraints_func=lambda t: [t.params["x"] - 0.6]
    )
    study = optuna.create_study(directions=["minimize", "maximize"], sampler=sampler)
    study.optimize(f, n_trials=25)
    front = sampler.session.front()
    assert front.objectives == {"values_0": "minimize", "values_1": "maximize"}
    assert front.thresholds == {"values_1": 0.1}
    assert sorted(trial.values for trial in study.best_trials) == front.to_numpy().tolist()
    assert len(front) > 3 and all(trial.params["x"] <= 0.6 for trial in study.best_trials)
    assert any(trial.params["x"] > 0.6 for trial in study.trials)
    assert (sampler.session.progress.completed, sampler.session.progress.failed) == (24, 1)


@pytest.mark.parametrize(
    ("count", "settings", "words"),
    [
        (7, {}, "study: has 7 directions; at most 6"),
        (2, {"target": 0}, "target: needs a study with one direction"),
        (2, {"thresholds": [1]}, "thresholds: must be a list .* 2 directions"),
        (1, {"thresholds": [1]}, "thresholds: need a study with several"),
    ],
)
def test_a_goal_that_does_not_fit_the_study_is_refused_before_a_trial(count, settings, words):
    sampler = NatgradSampler("127.0.0.1:0", **settings)
    study = optuna.create_study(directions=["minimize"] * count, sampler=sampler)
    with pytest.raises(ng.InvalidArgumentError, match=words):
        study.optimize(pytest.fail, n_trials=1)


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ({"rules": ["x + y <= 1"]}, "constraints_func"),
        ({"derived": {"sum": "x + y"}}, "constraints_func"),
        ({"constraints": {"gain": (0, 1)}}, "constraints_func"),
        ({"max_stall": 5}, "study.stop"),
        ({"direction": "maximize"}, "create_study"),
        ({"objectives": {"a": "minimize"}}, "create_study"),
        ({"algoritm": "random"}, "algorithm"),
    ],
)
def test_a_setting_that_a_study_cannot_honour_is_refused_at_once(setting, advice):
    with pytest.raises(ng.InvalidArgumentError, match=advice) as refusal:
        NatgradSampler(**setting)
    assert refusal.value.field in setting
