"""Published results and other programs' output, reproduced through the public names."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model

import simstudy
from simstudy import OLS, BestSubset, ElasticNet, Lasso, PostLasso, Ridge, SteinRule
from simstudy.estimators.lasso import plugin_factor

AS_GIVEN = {"intercept": False, "standardize": False}


@pytest.fixture
def prostate(reference):
    men = pd.read_csv(reference("prostate.csv"))
    return men.iloc[:, :8], men.lpsa, men.train == 1


@pytest.mark.parametrize("row", range(9))
def test_glmnet_fits(reference, prostate, row):
    X, y, _ = prostate
    alpha, lambda_, intercept, *coef = pd.read_csv(reference("prostate_glmnet_fits.csv")).iloc[row]
    penalty, ridge_weight = simstudy.from_glmnet(lambda_, alpha, n=len(y), sd_y=y.std(ddof=0))
    ends = {0: [Lasso(penalty)], 1: [Ridge(penalty)]}.get(ridge_weight, [])
    for method in [ElasticNet(penalty, ridge_weight), *ends]:
        fit = method.fit(X, y)
        assert_allclose([fit.intercept, *fit.coef], [intercept, *coef], rtol=0, atol=1e-8)
        assert list(fit.coef == 0) == [value == 0 for value in coef]


@pytest.mark.parametrize(("rule", "mark"), [("cv", "is_min"), ("1se", "is_1se")])
def test_glmnet_cross_validation(reference, prostate, rule, mark):
    X, y, _ = prostate
    glmnet = pd.read_csv(reference("prostate_glmnet_cv.csv"))
    grid = 2 * len(y) * glmnet.glmnet_lambda
    fit = Lasso(rule, folds=np.arange(len(y)) % 10, grid=grid).fit(X, y)
    assert_allclose(fit.curve.values, glmnet.cv_mean, rtol=0, atol=1e-8)
    assert_allclose(fit.curve.se, glmnet.cv_se, rtol=0, atol=1e-8)
    assert fit.penalty == grid[glmnet[mark] == 1].item()


@pytest.mark.parametrize(
    ("method", "expected", "test_error"),
    [
        (OLS(), [2.465, 0.680, 0.263, -0.141, 0.210, 0.305, -0.288, -0.021, 0.267], 0.521),
        (BestSubset(size=2), [2.477, 0.740, 0.316, 0, 0, 0, 0, 0, 0], 0.492),
    ],
)
def test_elements_of_statistical_learning_table_3_3(prostate, method, expected, test_error):
    X, y, train = prostate
    X = (X - X.mean()) / X.std()
    fit = method.fit(X[train], y[train])
    assert_allclose([fit.intercept, *fit.coef], expected, atol=5e-4)
    assert np.mean((y - fit.predict(X))[~train] ** 2) == pytest.approx(test_error, abs=5e-4)


def test_efron_and_morris_batters(reference):
    batters = pd.read_csv(reference("efron_morris.csv"))
    early, rest = (np.sqrt(45) * np.arcsin(2 * batters[name].to_numpy() - 1) for name in "yp")
    shrunk = SteinRule(towards="mean", positive_part=True).shrink(early)
    assert_allclose((early - shrunk) / (early - early.mean()), 0.791, atol=5e-4)
    assert np.sum((early - rest) ** 2) == pytest.approx(17.6, abs=0.05)
    assert np.sum((shrunk - rest) ** 2) == pytest.approx(5.0, abs=0.05)


def test_hansen_section_29_7_wage_profile(reference):
    names = "age female hisp education earnings hours week union uncov region race marital"
    people = pd.read_csv(reference("cps09mar.txt"), sep="\t", names=names.split())
    men = people.query("race == 4 and female == 0 and education >= 16")
    experience = (men.age - men.education - 6).to_numpy()
    X = (experience - experience.mean())[:, None] ** np.arange(1, 6)
    y = np.log(men.earnings / (men.hours * men.week))
    fit = Ridge("loo").fit(X, y)
    assert len(y) == 875
    assert fit.penalty == pytest.approx(19.04, abs=5e-3)
    assert fit.curve.values.min() == pytest.approx(442.9828, abs=5e-5)
    assert Ridge(grid=[0]).fit(X, y).curve.values[0] == pytest.approx(444.2600, abs=5e-5)


@pytest.fixture
def contours():
    X = np.linalg.cholesky([[1.54161803, 2.55753321], [2.55753321, 6.65668444]]).T
    return X, X @ [1.5, 0.75]


def test_hansen_figure_29_1(contours):
    fit = Ridge(tau=1, **AS_GIVEN).fit(*contours)
    assert_allclose([fit.penalty, *fit.coef], [2.249028, 0.554656, 0.832080], atol=5e-7, rtol=0)


def test_hansen_figure_29_3(contours):
    fit, path = Lasso(tau=0.8, **AS_GIVEN).fit(*contours), Lasso(**AS_GIVEN).path(*contours)
    assert_allclose([fit.penalty, *fit.coef], [7.006931, 0, 0.8], atol=5e-7, rtol=0)
    assert_allclose(path.penalties, [17.657626, 2.723312, 0], atol=5e-7, rtol=0)
    assert_allclose(path.coef, [[0, 0], [0, 1.121753], [1.5, 0.75]], atol=5e-7, rtol=0)


def test_thresholding_on_orthonormal_columns():
    b = np.linspace(-1.8, 1.8, 12)
    X = np.linalg.qr(np.random.default_rng(0).normal(size=(20, 12)))[0]
    for method, expected in [
        (Ridge(3 / 7, **AS_GIVEN), 0.7 * b),
        (Lasso(2, **AS_GIVEN), np.sign(b) * (np.abs(b) - 1).clip(min=0)),
        (PostLasso(2, **AS_GIVEN), b * (np.abs(b) > 1)),
    ]:
        assert_allclose(method.fit(X, X @ b).coef, expected, atol=1e-13)


def test_plugin_factor():
    assert plugin_factor(100, 100) == pytest.approx(81.36005, abs=5e-6)


@pytest.mark.parametrize("l1_ratio", [1, 0.7, 0.1])
@pytest.mark.parametrize("intercept", [True, False])
def test_scikit_learn_elastic_net(data, l1_ratio, intercept):
    settings = {"fit_intercept": intercept, "tol": 1e-14, "max_iter": 10**5}
    theirs = linear_model.ElasticNet(0.3, l1_ratio=l1_ratio, **settings).fit(*data)
    penalty = simstudy.from_sklearn(0.3, l1_ratio, n=60)
    ours = ElasticNet(*penalty, intercept=intercept, standardize=False).fit(*data)
    assert_allclose([ours.intercept, *ours.coef], [theirs.intercept_, *theirs.coef_], atol=1e-9)


def test_scikit_learn_ridge(data):
    theirs = linear_model.Ridge(7.0).fit(*data)
    ours = Ridge(7.0, standardize=False).fit(*data)
    assert_allclose([ours.intercept, *ours.coef], [theirs.intercept_, *theirs.coef_], atol=1e-11)


def test_scikit_learn_knots(data):
    X, y = data
    alphas, _, coef = linear_model.lars_path(X - X.mean(axis=0), y - y.mean(), method="lasso")
    path = Lasso(standardize=False).path(X, y)
    assert_allclose(path.penalties, 2 * len(y) * alphas, atol=1e-9)
    assert_allclose(path.coef, coef.T, atol=1e-11)
