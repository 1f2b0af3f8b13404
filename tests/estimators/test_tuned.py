"""Tuned, against scikit-learn's own search and the built-in rules."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge as SklearnRidge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor

import simstudy as ss
from simstudy.estimators.folds import fold_labels

DGP = ss.Regression(n=40, p=6, snr=2, beta=ss.Sparse(2))


def thresholded(X, y, cut):
    slopes = np.linalg.lstsq(X - X.mean(axis=0), y)[0]
    return np.where(np.abs(slopes) > cut, slopes, 0)


def search(model, over, X, y):
    folds = PredefinedSplit(fold_labels(ss.Lasso().sample(X, y, seed=4)))
    return GridSearchCV(model, over, cv=folds, scoring="neg_mean_squared_error").fit(X, y)


def test_a_linear_model_is_tuned_as_scikit_learn_would_on_the_lassos_folds(data):
    over = {"alpha": np.logspace(-2, 2, 5), "fit_intercept": [False, True]}
    fit, theirs = (
        ss.Tuned(SklearnRidge(), over).fit(*data, seed=4),
        search(SklearnRidge(), over, *data),
    )
    assert_allclose(fit.curve.values, -theirs.cv_results_["mean_test_score"])
    assert fit.numbers == theirs.best_params_
    assert_allclose(fit.predict(data[0]), theirs.predict(data[0]))


@pytest.mark.parametrize("rule", ["cv", "1se", "validation", "oracle"])
@pytest.mark.parametrize("replication", range(3))
def test_tuning_a_size_is_the_built_in_rule(rule, replication):
    truth = DGP.truth(0)
    data = DGP.draw(truth, 0, replication).data
    tuned = ss.Tuned(ss.Stepwise(), {"size": range(6, -1, -1)}, rule).with_truth(truth)
    ours, built_in = tuned.fit_block(data), ss.Stepwise(rule).with_truth(truth).fit_block(data)
    assert_allclose(ours.curve.values[::-1], built_in.curve.values)
    assert_allclose(ours.coef, built_in.coef)
    assert ours.numbers == {"size": np.count_nonzero(built_in.coef)}
    assert tuned.is_oracle == (rule == "oracle")


def test_slopes_alone_get_the_intercept_of_the_means(data):
    (X, y), cuts = data, [0, 0.3, 1.5]
    fit = ss.Tuned(thresholded, {"cut": cuts}, "validation").fit(
        X[:40], y[:40], validation=(X[40:], y[40:])
    )
    errors = [y - X @ thresholded(X[:40], y[:40], cut) for cut in cuts]
    assert_allclose(fit.curve.values, [np.mean((e[40:] - e[:40].mean()) ** 2) for e in errors])
    assert np.mean(y[:40] - fit.predict(X[:40])) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda X, y: ss.Tuned(thresholded, {"cat": [1]}), "over.cat is no option.*'cut'"),
        (lambda X, y: ss.Tuned(SklearnRidge(), {"alfa": [1]}), "over.alfa is no option"),
        (lambda X, y: ss.Tuned(ss.Ridge(), {"penalty": [-1]}), "over.penalty is -1"),
        (lambda X, y: ss.Tuned(thresholded, {"cut": []}), "over is"),
        (lambda X, y: ss.Tuned(thresholded, {"cut": 1}), "over is"),
        (lambda X, y: ss.Tuned(thresholded, {}), "over is"),
        (lambda X, y: ss.Tuned("lasso", {"cut": [1]}), "method must be"),
        (lambda X, y: ss.Tuned(thresholded, {"cut": [1]}, "bic"), "rule is 'bic'"),
        (lambda X, y: ss.Tuned(thresholded, {"cut": [1]}, "oracle", folds=3), "folds has no"),
        (lambda X, y: ss.Tuned(ss.OLS(), {"intercept": [True]}).fit(X[:7], y[:7]), "training set"),
    ],
)
def test_what_cannot_be_tuned_is_refused(data, attempt, message):
    with pytest.raises(ss.InputError, match=message):
        attempt(*data)


def test_a_model_that_only_predicts(data):
    X, y = pd.DataFrame(data[0], columns=list("abcdef")), data[1]
    over = {"n_neighbors": [1, 4, 30], "weights": ["uniform", "distance"]}
    fit, theirs = (
        ss.Tuned(KNeighborsRegressor(), over).fit(X, y, seed=4),
        search(KNeighborsRegressor(), over, X, y),
    )
    best = theirs.best_params_
    assert fit.numbers == {
        "n_neighbors": best["n_neighbors"],
        "weights_index": over["weights"].index(best["weights"]),
    }
    assert_allclose(fit.predict(X[list("fedcba")] + 0.5), theirs.predict(X + 0.5))


def test_a_training_set_keeps_a_users_data_in_step(data):
    X, y = pd.DataFrame(data[0], index=np.arange(60) + 100), data[1]
    clusters, seen = np.arange(60) // 6, []

    def watching(X, y, clusters, cut):
        assert_allclose(y, data[1][X.index - 100])
        assert (np.diff(clusters) != 0).tolist() == (np.diff((X.index - 100) // 6) != 0).tolist()
        seen.append(len(y))
        return thresholded(X.to_numpy(), y, cut)

    ss.Tuned(watching, {"cut": [0.1]}, folds=5).fit(X, y, clusters=clusters)
    assert seen == [48] * 5 + [60]


def test_a_study_stores_what_was_chosen_and_passes_its_level_on(tmp_path):
    def at_level(X, y, level, cut):
        return {"beta": thresholded(X, y, cut), "seen": level}

    methods = {
        "mine": ss.Tuned(at_level, {"cut": [0.5, 9]}),
        "relaxed": ss.RelaxedLasso(gamma=0.25),
        "refit": ss.PostLasso(ss.ElasticNet(ridge_penalty=3)),
    }
    results = ss.run(
        dgp="sparse",
        estimator=methods,
        level=0.8,
        coefficients=[1],
        replications=3,
        out=tmp_path,
        jobs=1,
    )
    means = results.summary.set_index(["estimator", "metric"]).value
    assert means["mine", "seen"] == pytest.approx(0.8)
    assert means["mine", "cut"] == 0.5
    assert (means["relaxed", "gamma"], means["refit", "ridge_penalty"]) == (0.25, 3)
