"""Standard errors, tuning rules and the Stein family, against the formulas written out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from simstudy import OLS, Lasso, PostLasso, Pretest, Ridge, Shrinkage, SteinRule, Stepwise

CLUSTERS = np.random.default_rng(0).permutation(60) % 14
LINEAR = [0, 8, (0, 1, 5, 5, 0, 90)]  # penalties
RESTRICTIONS = np.array([[1, 1, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0], [0, 0, 0, 1, -2, 0.5]])


def written_out(X, penalty):
    """[1 X], and the matrix of its normal equations."""
    D = np.column_stack([np.ones(len(X)), X])
    return D, D.T @ D + np.diag([0, *np.multiply(penalty, X.var(axis=0))])


def sandwich(X, y, penalty, errors, clusters=None):
    D, A = written_out(X, penalty)
    operator = np.linalg.solve(A, D.T)
    if errors == "homoskedastic":
        M = np.eye(len(y)) - D @ operator
        return operator @ operator.T * np.sum((M @ y) ** 2) / np.trace(M @ M)
    scores, units = [], np.arange(len(y)) if clusters is None else clusters
    for out in (units == unit for unit in set(units)):
        refit = np.linalg.solve(A - D[out].T @ D[out], y[~out] @ D[~out])
        scores.append(operator[:, out] @ (y[out] - D[out] @ refit))
    return np.transpose(scores) @ scores


@pytest.mark.parametrize("penalty", LINEAR, ids=str)
@pytest.mark.parametrize("errors", ["robust", "homoskedastic"])
@pytest.mark.parametrize("clusters", [None, CLUSTERS], ids=["rows", "clusters"])
def test_sandwich_errors(data, penalty, errors, clusters):
    X, y = data
    method = Ridge(penalty, errors=errors) if penalty else OLS(errors=errors)
    fit, V = method.fit(X, y, clusters=clusters), sandwich(X, y, penalty, errors, clusters)
    D, A = written_out(X, penalty)
    assert_allclose([fit.intercept, *fit.coef], np.linalg.solve(A, y @ D), rtol=1e-9)
    assert_allclose(fit.covariance, V[1:, 1:], rtol=1e-8)
    assert_allclose(fit.se**2, V.diagonal()[1:], rtol=1e-9)
    assert_allclose(fit.predict_se(X) ** 2, (D @ V * D).sum(axis=1), rtol=1e-9)
    assert fit.df == pytest.approx(np.trace(np.linalg.solve(A, D.T @ D)))


@pytest.mark.parametrize("method", [PostLasso(30), Stepwise()])
def test_errors_after_selection_are_those_of_ols_on_the_selected(data, method):
    X, y = data
    fit = method.fit(X, y)
    chosen = fit.coef != 0
    assert 0 < chosen.sum() < 6
    assert_allclose(fit.se[chosen] ** 2, sandwich(X[:, chosen], y, 0, "robust").diagonal()[1:])


def test_only_identified_coefficients_have_errors(data):
    X, y = data
    se = OLS().fit(np.column_stack([X, X[:, 0]]), y).se
    assert_allclose(se, [np.nan, *OLS().fit(X, y).se[1:], np.nan], equal_nan=True)


@pytest.mark.parametrize("penalty", LINEAR, ids=str)
def test_conditional_bias_and_variance(data, penalty):
    X, beta, sd = data[0], np.arange(6.0), np.linspace(1, 3, 60)
    Omega = np.outer(sd, sd) * (0.7 * np.eye(60) + 0.3 * np.equal.outer(CLUSTERS, CLUSTERS))
    D, A = written_out(X, penalty)
    operator = np.linalg.solve(A, D.T)[1:]
    method = Ridge(penalty)
    bias, variance = method.bias_and_variance(X, beta, sd**2, clusters=CLUSTERS, correlation=0.3)
    assert_allclose(bias, operator @ X @ beta - beta, atol=1e-11)
    assert_allclose(variance, operator @ Omega @ operator.T, rtol=1e-8)


def test_mallows(data):
    X, y = data

    def ssr_and_df(penalty):
        D, A = written_out(X, penalty)
        H = D @ np.linalg.solve(A, D.T)
        return np.array([np.sum((y - H @ y) ** 2), np.trace(H)])

    prices = np.array([1, 2 * ssr_and_df(0)[0] / 53])
    fit = Ridge("mallows").fit(X, y)
    assert_allclose(fit.curve.values, [prices @ ssr_and_df(x) for x in fit.curve.penalties])
    for nearby in 0.99, 1.01:
        assert prices @ ssr_and_df(fit.penalty) < prices @ ssr_and_df(nearby * fit.penalty)


def test_the_plugin_rule_ends_on_the_loadings_of_its_own_residuals(problem_of):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 300))
    y = X[:, :3] @ [2, -1, 1] + X[:, 0] * rng.normal(size=200)
    fit, problem = Lasso("plugin").fit(X, y), problem_of(X, y)
    e = y - OLS(columns=np.flatnonzero(fit.coef)).fit(X, y).predict(X)
    factor = 2.2 * np.sqrt(200) * stats.norm.isf(0.1 / np.log(200) / 600)
    loadings = np.sqrt(e**2 @ problem.Z**2 / 200)
    assert fit.coef[:3].all()
    problem.assert_optimal(fit.coef, factor, weights=loadings)
    assert fit.penalty == pytest.approx(factor * loadings.mean())


def test_the_default_grid_continues_while_its_end_is_best(data, problem_of):
    X, y = data[0], data[0] @ np.ones(6) + 1e-5 * data[1] ** 2
    curve, top = Lasso().fit(X, y).curve, problem_of(X, y).largest_penalty()
    assert_allclose(curve.penalties[:100], top * np.logspace(0, -4, 100))
    assert curve.best >= 100


def test_folds_keep_clusters_whole(data):
    by_label = Lasso(folds=CLUSTERS).fit(*data).curve
    assert_allclose(Lasso(folds=14).fit(*data, clusters=CLUSTERS).curve.values, by_label.values)


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_stepwise_stops_where_its_criterion_is_least(criterion):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 12))
    y = X @ 0.7 ** np.arange(12) + rng.normal(size=50)
    fits = [Stepwise(size=size).fit(X, y) for size in range(13)]
    logs = 50 * np.log([np.sum((y - fit.predict(X)) ** 2) for fit in fits])
    best = np.argmin(logs + {"aic": 2, "bic": np.log(50)}[criterion] * np.arange(13))
    assert_allclose(Stepwise(criterion).fit(X, y).coef, fits[best].coef)


@pytest.mark.parametrize(
    ("errors", "clusters"), [("homoskedastic", None), ("robust", None), ("robust", CLUSTERS)]
)
@pytest.mark.parametrize("signal", [0.1, 1])
@pytest.mark.parametrize(
    ("target", "R", "r"),
    [
        ({}, np.eye(6), 0),
        ({"towards": "mean"}, np.diff(np.eye(6), axis=0), 0),
        ({"towards": RESTRICTIONS, "values": [0.1, 0.2, 0]}, RESTRICTIONS, [0.1, 0.2, 0]),
    ],
    ids=["zero", "mean", "restrictions"],
)
def test_the_stein_family_on_ols(data, errors, clusters, signal, target, R, r):
    X = data[0]
    y = data[1] - (1 - signal) * X @ OLS().fit(*data).coef
    b, V = OLS().fit(X, y).coef, sandwich(X, y, 0, errors, clusters)[1:, 1:]
    multipliers = np.linalg.solve(R @ V @ R.T, R @ b - r)
    gap, wald, q = V @ R.T @ multipliers, (R @ b - r) @ multipliers, len(R)
    for method, options, w in [
        (Shrinkage, {"w": 0.3}, 0.3),
        (SteinRule, {}, (q - 2) / wald),
        (SteinRule, {"c": 9, "positive_part": True}, min(1, 9 / wald)),
        (Pretest, {"c": (c := stats.chi2.isf(0.1, q))}, wald <= c),
    ]:
        fit = method(errors=errors, **target, **options).fit(X, y, clusters=clusters)
        assert_allclose(fit.coef, b - w * gap, atol=1e-9)
        assert fit.intercept == pytest.approx(np.mean(y - X @ fit.coef))
        assert_allclose(method(**target, **options).shrink(b, V), b - w * gap, atol=1e-9)
