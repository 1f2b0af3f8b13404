"""Our estimators inside scikit-learn and DoubleML."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import simstudy as ss


@pytest.mark.parametrize(
    "estimator",
    [
        ss.Lasso("cv"),
        ss.Ridge(),
        ss.OLS(),
        ss.PostLasso("plugin"),
        ss.ElasticNet(1, 0.5),
        ss.Stepwise(),
        ss.RelaxedLasso(),
        ss.Tuned(ss.Ridge(), over={"penalty": [1, 10]}, folds=3),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_it_passes_scikit_learns_checks(estimator):
    results = check_estimator(ss.as_sklearn(estimator), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_in_a_pipeline_it_scores_as_scikit_learns_own_ridge(data):
    ours, theirs = ss.as_sklearn(ss.Ridge(7, standardize=False)), linear_model.Ridge(7)
    scores = [cross_val_score(make_pipeline(StandardScaler(), m), *data) for m in (ours, theirs)]
    assert_allclose(*scores, rtol=1e-10)


def test_a_grid_search_varies_the_options(data):
    grid, model = [0.1, 3, 100], ss.as_sklearn(ss.Ridge(1, standardize=False))
    ours = GridSearchCV(make_pipeline(model), {"sklearnregressor__penalty": grid}).fit(*data)
    theirs = GridSearchCV(linear_model.Ridge(), {"alpha": grid}).fit(*data)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert ours.best_estimator_[-1].fit_.penalty == theirs.best_params_["alpha"]
    assert model.estimator.penalty == 1


def test_it_gives_the_estimators_own_fit_and_survives_pickling(data):
    X, y, clusters = pd.DataFrame(data[0], columns=list("abcdef")), data[1], np.arange(60) // 3
    model = ss.as_sklearn(ss.PostLasso("cv"), seed=4).fit(X, y, clusters=clusters)
    model, fit = (
        pickle.loads(pickle.dumps(model)),
        model.estimator.fit(X, y, clusters=clusters, seed=4),
    )
    assert_allclose(model.predict(X), fit.predict(X))
    assert_allclose(model.fit_.se, fit.se)
    assert list(model.feature_names_in_) == list("abcdef")


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ss.as_sklearn(ss.Lasso), "takes an estimator of a regression"),
        (lambda: ss.as_sklearn(ss.DML()), "takes an estimator of a regression"),
        (lambda: ss.as_sklearn(ss.OracleOLS()), "needs the truth"),
        (lambda: ss.as_sklearn(ss.Lasso("validation")), "no validation rows"),
        (lambda: ss.as_sklearn(ss.Lasso()).set_params(penalt=1), "Did you mean 'penalty'"),
        (lambda: ss.as_sklearn(ss.Lasso()).set_params(penalty=-1), "penalty is -1"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(ss.InputError, match=message):
        attempt()


def test_scikit_learn_is_optional():
    code = "import sys; sys.modules['sklearn'] = None; from simstudy import *; as_sklearn(OLS())"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith("as_sklearn needs scikit-learn: pip install scikit-learn\n")
