"""Each kind of robust variance, against statsmodels and against its formula."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import simstudy as ss
from simstudy.core.draws import Regressors, Sample

CLUSTERS = np.random.default_rng(3).integers(11, size=60)
KINDS = ["hc0", "hc1", "hc2", "hc3"]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("errors", KINDS)
def test_ols_matches_statsmodels(data, errors, intercept):
    X, y = data
    design = sm.add_constant(X, prepend=False) if intercept else X
    theirs = sm.OLS(y, design).fit(cov_type=errors.upper())
    ours = ss.OLS(errors=errors, intercept=intercept).fit(X, y)
    assert_allclose(ours.covariance, theirs.cov_params()[:6, :6], rtol=1e-9)
    assert_allclose(ours.predict_se(X), theirs.get_prediction(design).se_mean, rtol=1e-9)


@pytest.mark.parametrize(("errors", "corrected"), [("hc0", False), ("hc1", True)])
def test_clustered_ols_matches_statsmodels(data, errors, corrected):
    X, y = data
    settings = {"groups": CLUSTERS, "use_correction": corrected}
    theirs = sm.OLS(y, sm.add_constant(X)).fit(cov_type="cluster", cov_kwds=settings)
    ours = ss.OLS(errors=errors).fit(X, y, clusters=CLUSTERS)
    assert_allclose(ours.covariance, theirs.cov_params()[1:, 1:], rtol=1e-9)


def textbook(X, y, penalty, errors, clusters):
    n, design = len(X), sm.add_constant(X)
    operator = np.linalg.solve(design.T @ design + np.diag([0, *[penalty] * X.shape[1]]), design.T)
    M, labels = np.eye(n) - design @ operator, np.unique(clusters)
    scores = []
    for rows in (clusters == label for label in labels):
        values, vectors = np.linalg.eigh(M[np.ix_(rows, rows)])
        power = {"hc2": -0.5, "hc3": -1}.get(errors, 0)
        gains = np.where(values > 1e-9, np.abs(values) + 1e-300, np.inf) ** power
        scores.append(operator[1:, rows] @ (vectors * gains) @ vectors.T @ (M @ y)[rows])
    factor = len(labels) / (len(labels) - 1) * (n - 1) / M.trace() if errors == "hc1" else 1
    return factor * np.transpose(scores) @ scores


@pytest.mark.parametrize("clusters", [None, CLUSTERS, np.arange(60) // 20])
@pytest.mark.parametrize("penalty", [0, 7])
@pytest.mark.parametrize("errors", KINDS)
def test_ridge_matches_the_formula(data, errors, penalty, clusters):
    fit = ss.Ridge(penalty, errors=errors, standardize=False).fit(*data, clusters=clusters)
    labels = np.arange(60) if clusters is None else clusters
    assert_allclose(fit.covariance, textbook(*data, penalty, errors, labels), rtol=1e-8)


def test_cr2_allows_a_dummy_for_a_cluster(data):
    X, y = np.column_stack([data[0], CLUSTERS == 2]), data[1]
    fit = ss.OLS(errors="hc2").fit(X, y, clusters=CLUSTERS)
    assert_allclose(fit.covariance, textbook(X, y, 0, "hc2", CLUSTERS), rtol=1e-8)


def test_a_row_that_is_fitted_exactly_adds_nothing_to_hc2(data):
    X, y = data
    padded = ss.OLS(errors="hc2").fit(np.column_stack([X, np.eye(60)[0]]), y)
    assert_allclose(padded.se[:6], ss.OLS(errors="hc2").fit(X[1:], y[1:]).se, rtol=1e-9)


@pytest.mark.parametrize("errors", ["hc0", "hc1", "hc2", "homoskedastic"])
def test_a_saturated_fit_claims_no_precision(data, errors):
    assert np.isnan(ss.OLS(errors=errors).fit(data[0][:7], data[1][:7]).se).all()


@pytest.mark.parametrize("clusters", [None, CLUSTERS])
@pytest.mark.parametrize("errors", [*KINDS, "homoskedastic"])
def test_a_block_has_the_errors_of_its_replications(data, errors, clusters):
    X, Y = data[0], np.random.default_rng(0).normal(size=(3, 60))
    ols = ss.OLS(errors=errors)
    block = ols.fit_block(Sample(Regressors(X, clusters), Y)).inference.standard_errors(np.eye(6))
    assert_allclose(block, [ols.fit(X, y, clusters=clusters).se for y in Y], rtol=1e-9)


@pytest.mark.parametrize("errors", KINDS)
def test_the_stein_family_shrinks_by_the_chosen_covariance(data, errors):
    ols = sm.OLS(data[1], sm.add_constant(data[0])).fit(cov_type=errors.upper())
    expected = ss.SteinRule().shrink(ols.params[1:], ols.cov_params()[1:, 1:])
    assert_allclose(ss.SteinRule(errors=errors).fit(*data).coef, expected, rtol=1e-9)
