"""Inputs that have broken well-known libraries, tried on every regression estimator."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from simstudy import (
    OLS,
    AdaptiveLasso,
    BestSubset,
    ElasticNet,
    FitError,
    InputError,
    Lasso,
    PostLasso,
    Pretest,
    RelaxedLasso,
    Ridge,
    Ridgeless,
    Shrinkage,
    SteinRule,
    Stepwise,
)

ANY_SHAPE = {
    "ridgeless": Ridgeless(),
    "ridge": Ridge(2.0),
    "ridge_loo": Ridge(),
    "ridge_cv": Ridge("cv"),
    "ridge_tau": Ridge(tau=0.5),
    "lasso": Lasso(2.0),
    "lasso_cv": Lasso(),
    "lasso_1se": Lasso("1se"),
    "lasso_plugin": Lasso("plugin"),
    "lasso_tau": Lasso(tau=0.5),
    "post_lasso_cv": PostLasso(),
    "post_lasso_plugin": PostLasso("plugin"),
    "elastic_net": ElasticNet(2.0, 0.5),
    "elastic_net_cv": ElasticNet(),
    "corrected_net": ElasticNet(ridge_penalty=[0, 1], rescale=True, folds=3),
    "relaxed_lasso_cv": RelaxedLasso(),
    "adaptive_lasso_cv": AdaptiveLasso(),
    "lasso_bic": Lasso("bic"),
    "ridge_gcv": Ridge("gcv"),
    "stepwise": Stepwise(),
    "stepwise_cv": Stepwise("cv"),
}
ANY_RANK = ANY_SHAPE | {"ols": OLS(), "mallows": Ridge("mallows"), "best_subset": BestSubset()}
ON_OLS = {"stein": SteinRule(1.0), "pretest": Pretest(), "shrinkage": Shrinkage(0.1)}
EVERY = ANY_RANK | ON_OLS


def each(methods):
    return pytest.mark.parametrize("method", methods.values(), ids=methods)


@each(EVERY)
def test_units_and_origins_of_columns_do_not_matter(method, data):
    X, y = data
    X = np.round(X * 2**20) / 2**20  # so that adding 1e8 loses nothing
    units, origins = 10.0 ** np.array([-8, 8, 0, -3, 5, 0]), np.array([0, 0, 1e8, 0, 0, -1e8])
    plain, moved = method.fit(X, y), method.fit(X * units + origins, y)
    assert plain.coef.any()
    assert_allclose(moved.coef * units, plain.coef, rtol=1e-7, atol=1e-10)
    assert_allclose(moved.predict(X * units + origins), plain.predict(X), atol=1e-6)


@pytest.mark.parametrize("unit", [1e-90, 1e-8, 1e8, 1e90])
@each({k: m for k, m in EVERY.items() if "tau" not in k and k not in ("lasso", "elastic_net")})
def test_units_of_y_do_not_matter(method, data, unit):
    X, y = data
    assert_allclose(method.fit(X, y * unit).coef / unit, method.fit(X, y).coef, atol=1e-7)


@pytest.mark.parametrize("method", [Ridgeless(), Ridge(0), Lasso(0), ElasticNet(0, 0.5)])
def test_unstandardised_columns_of_any_scale_keep_their_coefficients(method, data):
    X, y = data
    units = np.logspace(-8, 8, 6)
    fit = replace(method, standardize=False).fit(X * units, y)
    assert_allclose(fit.coef * units, OLS().fit(X, y).coef, rtol=1e-8)


@each({name: method for name, method in ANY_RANK.items() if "plugin" not in name})
def test_a_constant_column_changes_nothing(method, data):
    X, y = data
    to_round_off = np.where(np.arange(60) % 3, 0.3, 0.1 + 0.2)
    fit = method.fit(np.column_stack([np.zeros(60), X, np.full(60, 0.1), to_round_off]), y)
    assert_allclose(fit.coef, [0, *method.fit(X, y).coef, 0, 0], rtol=1e-6, atol=0)


@each({"lasso": Lasso("plugin"), "post_lasso": PostLasso("plugin")})
def test_the_plugin_rule_leaves_out_a_constant_column(method, data):
    X, y = data
    fit = method.fit(np.column_stack([X, np.full(60, 0.1)]), y)
    assert fit.coef[0] != 0
    assert fit.coef[-1] == 0


@each(ON_OLS | {"towards_mean": SteinRule(towards="mean")})
def test_a_wald_statistic_is_refused_on_collinear_columns(method, data):
    X, y = data
    for extra in (X[:, 0], np.ones(60)):
        with pytest.raises(FitError, match="collinear or constant"):
            method.fit(np.column_stack([X, extra]), y)


@each({k: ANY_RANK[k] for k in ANY_RANK if k.startswith(("lasso", "post", "ols", "best", "step"))})
def test_copies_of_columns_leave_the_fitted_values(method, data):
    X, y = data
    padded, plain = (np.column_stack([X, extra]) for extra in (0 * X, X * [1, -1, 1, -1, 1, -1]))
    fitted = method.fit(plain, y).predict(plain)
    assert_allclose(fitted, method.fit(padded, y).predict(padded), atol=1e-8)


@each(
    {k: m for k, m in ANY_RANK.items() if k.startswith(("ridge", "ols", "mal"))}
    | {"net": ElasticNet(2, 0.5)}
)
def test_copies_of_columns_share_their_coefficient(method, data):
    X, y = data
    coef = method.fit(np.column_stack([X, X, -X]), y).coef
    assert_allclose([coef[6:12], -coef[12:]], [coef[:6]] * 2, atol=1e-10)


def test_exactly_tied_columns_enter_together():
    X = np.array([[(-1) ** (i & j).bit_count() for j in range(1, 8)] for i in range(8)], float)
    b = np.array([1, 1, -1, 1, 0.5, -0.5, 0])
    assert_allclose(Lasso().path(X, X @ b).penalties, [16, 8, 0], atol=1e-12)
    for penalty in (16, 12, 8, 4):
        soft = np.sign(b) * (np.abs(b) - penalty / 16).clip(min=0)
        assert_allclose(Lasso(penalty).fit(X, X @ b).coef, soft, rtol=1e-12)
        net = ElasticNet(2 * penalty, 0.5).fit(X, X @ b)
        assert_allclose(net.coef, soft * 8 / (8 + penalty), rtol=1e-12)


@pytest.mark.parametrize("level", [0, 0.1, 7])
@each(EVERY)
def test_a_constant_response_has_no_slopes(method, data, level):
    fit = method.fit(data[0], np.full(60, level))
    assert not fit.coef.any()
    assert fit.intercept == level


@each(
    {
        k: EVERY[k]
        for k in EVERY
        if k.startswith(("post", "best", "step", "ols", "lasso_c", "lasso_p"))
    }
    | {k: EVERY[k] for k in ("ridge_loo", "mallows", "stein", "pretest", "elastic_net_cv")}
)
def test_a_noise_free_response_is_recovered(method, data):
    X, beta = data[0], np.array([1, -0.5, 2, 0, 0, 0])
    assert_allclose(method.fit(X, 2 + X @ beta).coef, beta, atol=1e-8)


@pytest.mark.parametrize("method", [Lasso(0), Lasso(1e-14), PostLasso(), Stepwise(), BestSubset()])
def test_round_off_is_not_selected_on_noise_free_wide_data(method):
    X = np.random.default_rng(2).normal(size=(24, 30))
    assert list(np.flatnonzero(method.fit(X, X[:, 3] - 2 * X[:, 7]).coef)) == [3, 7]


@each(EVERY)
def test_integers_lists_and_frames_are_just_numbers(method, data):
    X, y = (np.round(3 * part).astype(int) for part in data)
    expected = method.fit(X.astype(float), y.astype(float)).coef
    for given in [
        (X, y),
        (X.tolist(), y.tolist()),
        (pd.DataFrame(X).astype("Int64"), pd.Series(y)),
        (np.asfortranarray(X, np.float32), y[:, None]),
    ]:
        assert_array_equal(method.fit(*given).coef, expected)


@each(EVERY)
def test_one_column_is_shrunk_towards_zero(method, data):
    x, y = data[0][:, 0], data[1]
    assert 0 < method.fit(x, y).coef.item() <= np.polyfit(x, y, 1)[0] + 1e-12


@pytest.mark.parametrize(("n", "p"), [(12, 11), (12, 12), (12, 13), (4, 2), (3, 1), (2, 1), (2, 5)])
@each(EVERY)
def test_few_rows_give_a_fit_or_a_reason(method, n, p):
    rng = np.random.default_rng(3)
    X, y = rng.normal(size=(n, p)), rng.normal(size=n)
    if method.obstacle(n, p):
        assert method not in ANY_SHAPE.values()
        with pytest.raises(InputError, match=f"p = {p} and n = {n}"):
            method.fit(X, y)
    else:
        residuals = y - method.fit(X, y).predict(X)
        assert residuals.mean() == pytest.approx(0, abs=1e-12)
        assert residuals @ residuals <= n * y.var() * (1 + 1e-12) or method == EVERY["stein"]


def test_with_fewer_rows_than_folds_each_row_is_a_fold(data):
    X, y = (part[:7] for part in data)
    by_row = Lasso(folds=range(7)).fit(X, y).curve
    assert_allclose(Lasso(folds=10).fit(X, y).curve.values, by_row.values, rtol=1e-9)


PENALISED = [Ridge, Lasso, PostLasso, *[lambda x, w=w: ElasticNet(x, w) for w in (0, 0.5, 1)]]


@pytest.mark.parametrize("make", PENALISED)
def test_the_smallest_and_largest_penalties(make, data):
    X, y = data
    for penalty in (0, 1e-300, 1e-14):
        assert_allclose(make(penalty).fit(X, y).coef, OLS().fit(X, y).coef, atol=1e-11)
    for penalty in (1e30, 1e300):
        fit = make(penalty).fit(X, y)
        assert_allclose(fit.coef, 0, atol=1e-25)
        assert fit.intercept == pytest.approx(y.mean())


def test_post_lasso_that_selects_nothing_is_the_mean(data):
    X, y = data
    fit = PostLasso(1e6, errors="homoskedastic").fit(X, y)
    assert fit.df == 1
    assert not fit.se.any()
    assert_allclose(fit.predict_se(X), y.std(ddof=1) / np.sqrt(60))


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, "n/a", None, pd.NA])
def test_a_bad_value_is_refused_by_its_place(data, bad):
    X, y = pd.DataFrame(data[0], columns=list("abcdef")), pd.Series(data[1])
    bad_X, bad_y = X.astype(object), y.astype(object)
    bad_X.loc[4, "c"] = bad_y[9] = bad
    for method in EVERY.values():
        with pytest.raises(InputError, match=r"X, column 'c', holds .* in row 4"):
            method.fit(bad_X, y)
        with pytest.raises(InputError, match=r"y holds .* in row 9"):
            method.fit(X, bad_y)


@each(EVERY)
def test_mismatched_shapes_are_refused(method, data):
    X, y = data
    for arguments, options, message in [
        ((X, y[1:]), {}, "y has 59 values where 60"),
        ((X, X), {}, "y must be one column"),
        ((X[:0], y[:0]), {}, "X must have rows and columns"),
        (([[1, 2], [3]], [1, 2]), {}, "rows of X differ"),
        ((X, y), {"clusters": [1, 2]}, "clusters needs 60"),
        ((X, y), {"clusters": [1] * 60}, "clusters has a single"),
        ((X, y), {"seed": -1}, "seed"),
        ((pd.DataFrame(X), pd.Series(y)[::-1]), {}, "different orders"),
    ]:
        with pytest.raises(InputError, match=message):
            method.fit(*arguments, **options)


@each(EVERY)
def test_a_fit_leaves_its_inputs_and_does_not_depend_on_them_later(method, data):
    X, y = (part.copy() for part in data)
    fit, expected = method.fit(X, y), method.fit(*data)
    assert_array_equal(X, data[0])
    assert_array_equal(y, data[1])
    X[:], y[:] = 0, 0
    assert_array_equal(fit.coef, expected.coef)
    if fit.inference:
        assert_array_equal(fit.se, expected.se)


@pytest.mark.parametrize("problem", [73, 161, 593, 2239], indirect=True)
def test_large_coefficients_that_cancel_are_optimal_too(problem):
    for penalty in problem.largest_penalty() * np.array([1e-6, 1e-8, 1e-11, 1e-14, 0]):
        fit = Lasso(penalty, **problem.options).fit(problem.X, problem.y)
        problem.assert_optimal(fit.coef, penalty)
    assert np.abs(fit.coef).sum() > 100


@pytest.mark.parametrize("problem", [(5082, 130), (5146, 130)], indirect=True)
def test_an_elastic_net_with_hundreds_of_copied_columns_active(problem):
    for penalty in problem.largest_penalty() * np.array([1e-4, 1e-14]):
        fit = ElasticNet(penalty, 0.01, **problem.options).fit(problem.X, problem.y)
        assert np.count_nonzero(fit.coef) > len(problem.y)
        problem.assert_optimal(fit.coef, penalty, 0.01)


@each({k: m for k, m in ANY_SHAPE.items() if k not in ("elastic_net_cv", "corrected_net")})
def test_fifty_thousand_columns_need_no_square_matrix(method):
    X = np.random.default_rng(4).normal(size=(12, 50_000))
    tracemalloc.start()
    try:
        fit = method.fit(X, X[:, 0] + 0.1 * X[:, 1])
        assert fit.inference is None or fit.se.shape == (50_000,)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 500e6  # p × p would take 20e9


def test_normal_means_estimators_load_no_heavy_library():
    code = (
        "import sys, simstudy.estimators.base, simstudy.estimators.stein as stein;"
        "stein.SteinRule().shrink([1, 2, 3]);"
        "print([name for name in ('numba', 'scipy.special') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
