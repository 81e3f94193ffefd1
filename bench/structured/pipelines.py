"""scikit-learn pipelines on its bundled datasets, scored by three-fold cross-validation.

The folds and the models' seeds are fixed, so a point always has the same value.
"""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import sklearn
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, LogisticRegression, RidgeClassifier
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from small_budget.problem import FAILURE, Array, Integer, Outputs, Real

from structured.problem import Declarations, Options, Params, conditional_space, problem

# A support vector machine with a bad kernel could otherwise take seconds.
_MOST_ITERATIONS = 3000


@functools.cache
def _folds(load: Callable[..., Any], rows: int) -> list[tuple[Array, Array, Array, Array]]:
    """For each fold, the inputs and targets to train on, and those to test on."""
    inputs, targets = load(return_X_y=True)
    chosen = np.random.default_rng(0).permutation(len(targets))[:rows]
    return [
        (inputs[chosen[train]], targets[chosen[train]], inputs[chosen[test]], targets[chosen[test]])
        for train, test in KFold(3).split(chosen)
    ]


def _cross_validated(
    steps: list[Any],
    load: Callable[..., Any],
    rows: int,
    loss: Callable[[Any, Array, Array], float],
) -> Outputs:
    pipeline = make_pipeline(*(step for step in steps if step is not None))
    with (
        warnings.catch_warnings(),
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        warnings.simplefilter("ignore")
        try:
            losses = [loss(pipeline.fit(*fold[:2]), *fold[2:]) for fold in _folds(load, rows)]
        except ValueError:  # The fit overflowed.
            return FAILURE
    return Outputs(float(np.mean(losses)))


def _scaler(p: Params) -> Any:
    return {"none": None, "standard": StandardScaler(), "min-max": MinMaxScaler()}[p.scaler]


def _reducer(p: Params, score: Callable[..., Any]) -> Any:
    if p.reducer == "pca":
        return PCA(p.components, whiten=p.whiten == "yes", svd_solver="covariance_eigh")
    return SelectKBest(score, k=p.features) if p.reducer == "select" else None


def _given(p: Params, *names: str) -> dict[str, Any]:
    """Those of the named parameters that are active."""
    return {name: getattr(p, name) for name in names if hasattr(p, name)}


def _reducer_parameters(most: int) -> Declarations:
    return {
        "reducer": Options("none", "pca", "select"),
        "components": (Integer(2, most), "reducer == 'pca'"),
        "whiten": (Options("no", "yes"), "reducer == 'pca'"),
        "features": (Integer(2, most), "reducer == 'select'"),
    }


_KERNEL_PARAMETERS: Declarations = {
    "gamma": (Real(1e-4, 10, log=True), "kernel != 'linear'"),
    "degree": (Integer(2, 4), "kernel == 'poly'"),
    "coef0": (Real(0, 3), "kernel == 'poly'"),
}
_KERNEL = ("kernel", *_KERNEL_PARAMETERS)
_NEIGHBOUR_PARAMETERS: Declarations = {
    "n_neighbors": (Integer(1, 40), "model == 'neighbours'"),
    "weights": (Options("uniform", "distance"), "model == 'neighbours'"),
}
_TREE_PARAMETERS: Declarations = {
    "max_depth": (Integer(1, 10), "model == 'tree'"),
    "min_samples_leaf": (Integer(1, 30), "model == 'tree'"),
}


@problem(
    "tumours",
    conditional_space(
        {
            "scaler": Options("none", "standard", "min-max"),
            **_reducer_parameters(25),
            "model": Options("tree", "svm", "neighbours", "logistic"),
            **_TREE_PARAMETERS,
            **_NEIGHBOUR_PARAMETERS,
            "logistic_c": (Real(1e-4, 1e3, log=True), "model == 'logistic'"),
            "C": (Real(1e-2, 1e3, log=True), "model == 'svm'"),
            "kernel": (Options("linear", "poly", "rbf"), "model == 'svm'"),
            **_KERNEL_PARAMETERS,
        }
    ),
)
def tumours(p: Params) -> Outputs:
    """The area above the ROC curve, on 300 rows of the breast cancer data."""
    if p.model == "tree":
        model = DecisionTreeClassifier(random_state=0, **_given(p, *_TREE_PARAMETERS))
    elif p.model == "neighbours":
        model = KNeighborsClassifier(algorithm="kd_tree", **_given(p, *_NEIGHBOUR_PARAMETERS))
    elif p.model == "logistic":
        model = LogisticRegression(C=p.logistic_c, solver="liblinear", random_state=0)
    else:
        model = SVC(max_iter=_MOST_ITERATIONS, **_given(p, "C", *_KERNEL))

    def loss(fitted: Any, inputs: Array, targets: Array) -> float:
        if hasattr(fitted, "decision_function"):
            scores = fitted.decision_function(inputs)
        else:
            scores = fitted.predict_proba(inputs)[:, 1]
        margins = scores[targets == 1, None] - scores[targets == 0]
        return float(np.mean(1 - np.sign(margins)) / 2)

    steps = [_scaler(p), _reducer(p, f_classif), model]
    return _cross_validated(steps, datasets.load_breast_cancer, 300, loss)


@problem(
    "diabetes",
    conditional_space(
        {
            "scaler": Options("none", "standard", "min-max"),
            **_reducer_parameters(9),
            "model": Options("elastic-net", "neighbours", "kernel", "tree"),
            "alpha": (Real(1e-3, 100, log=True), "model == 'elastic-net'"),
            "l1_ratio": (Real(0.01, 1), "model == 'elastic-net'"),
            **_NEIGHBOUR_PARAMETERS,
            **_TREE_PARAMETERS,
            "machine": (Options("ridge", "svr"), "model == 'kernel'"),
            "ridge": (Real(1e-4, 100, log=True), "machine == 'ridge'"),
            "C": (Real(0.1, 1e4, log=True), "machine == 'svr'"),
            "epsilon": (Real(0.1, 100, log=True), "machine == 'svr'"),
            "kernel": (Options("rbf", "poly", "linear"), "model == 'kernel'"),
            **_KERNEL_PARAMETERS,
        }
    ),
)
def diabetes(p: Params) -> Outputs:
    """The root of the mean squared error, on 300 rows of the diabetes data."""
    if p.model == "elastic-net":
        model = ElasticNet(p.alpha, l1_ratio=p.l1_ratio)
    elif p.model == "neighbours":
        model = KNeighborsRegressor(**_given(p, *_NEIGHBOUR_PARAMETERS))
    elif p.model == "tree":
        model = DecisionTreeRegressor(random_state=0, **_given(p, *_TREE_PARAMETERS))
    elif p.machine == "ridge":
        model = KernelRidge(p.ridge, **_given(p, *_KERNEL))
    else:
        model = SVR(max_iter=_MOST_ITERATIONS, **_given(p, "C", "epsilon", *_KERNEL))

    def loss(fitted: Any, inputs: Array, targets: Array) -> float:
        return float(np.sqrt(np.mean((fitted.predict(inputs) - targets) ** 2)))

    steps = [_scaler(p), _reducer(p, f_regression), model]
    return _cross_validated(steps, datasets.load_diabetes, 300, loss)


@problem(
    "handwriting",
    conditional_space(
        {
            "scaler": Options("standard", "min-max", "none"),
            **_reducer_parameters(50),
            "model": Options("svm", "bayes", "ridge", "neighbours"),
            "var_smoothing": (Real(1e-9, 1, log=True), "model == 'bayes'"),
            "alpha": (Real(1e-3, 1e4, log=True), "model == 'ridge'"),
            **_NEIGHBOUR_PARAMETERS,
            "C": (Real(1e-2, 1e3, log=True), "model == 'svm'"),
            "kernel": (Options("poly", "linear", "rbf"), "model == 'svm'"),
            **_KERNEL_PARAMETERS,
        }
    ),
    held_out=True,
)
def handwriting(p: Params) -> Outputs:
    """The share of errors, on 360 rows of the handwritten digits."""
    if p.model == "bayes":
        model = GaussianNB(var_smoothing=p.var_smoothing)
    elif p.model == "ridge":
        model = RidgeClassifier(p.alpha)
    elif p.model == "neighbours":
        model = KNeighborsClassifier(algorithm="kd_tree", **_given(p, *_NEIGHBOUR_PARAMETERS))
    else:
        model = SVC(max_iter=_MOST_ITERATIONS, **_given(p, "C", *_KERNEL))

    def loss(fitted: Any, inputs: Array, targets: Array) -> float:
        return float(np.mean(fitted.predict(inputs) != targets))

    steps = [_scaler(p), _reducer(p, f_classif), model]
    return _cross_validated(steps, datasets.load_digits, 360, loss)


PROBLEMS = [tumours, diabetes, handwriting]
