"""The pretest rejects a true restriction as often as its level says."""

import numpy as np
import pytest
import statsmodels.api as sm

import simstudy as ss


def rejection_rate(pretest, dgp, replications):
    truth = dgp.truth(1)
    samples = (dgp.draw(truth, 1, r).data for r in range(replications))
    fits = [(pretest.fit_block(s).coef, ss.OLS().fit_block(s).coef) for s in samples]
    return np.mean([np.allclose(*pair) for pair in fits])


@pytest.mark.parametrize(
    "dgp",
    [
        ss.Regression(p=10, snr=0, x=ss.AR1(), noise=ss.Heteroskedastic(1)),
        ss.Regression(p=50, snr=0, x=ss.AR1()),
        ss.Regression(p=5, snr=0, x=ss.AR1(cluster_rho=0.5), noise=ss.Clustered()),
    ],
    ids=["heteroskedastic", "many columns", "clustered"],
)
def test_the_bootstrap_holds_its_level(dgp):
    assert rejection_rate(ss.Pretest(), dgp, 1200) == pytest.approx(0.05, abs=0.02)


def test_the_bootstrap_holds_its_level_on_some_coefficients_and_has_power():
    pretest = ss.Pretest(towards=np.eye(8)[:4] + np.eye(8)[1:5], values=[2, 2, 2, 2])
    true, false = (
        ss.Regression(p=8, x=ss.AR1(), beta=ss.Sparse(6, value), noise=ss.Heteroskedastic())
        for value in (1, 1.3)
    )
    assert rejection_rate(pretest, true, 1200) == pytest.approx(0.05, abs=0.02)
    assert rejection_rate(pretest, false, 40) > 0.9


@pytest.mark.parametrize("intercept", [True, False])
def test_with_homoskedastic_errors_it_is_the_f_test(data, intercept):
    X, y = data
    ols = sm.OLS(y, sm.add_constant(X, prepend=False) if intercept else X).fit()
    R = np.eye(len(ols.params))[3:6]
    p_value = float(ols.f_test(R).pvalue)
    for level, kept in [(p_value * 1.0001, True), (p_value * 0.9999, False)]:
        options = {"towards": R[:, :6], "errors": "homoskedastic", "intercept": intercept}
        coef = ss.Pretest(level=level, **options).fit(X, y).coef
        assert (np.abs(coef[3:]).max() > 1e-9) == kept


def test_an_estimated_scale_of_normal_means_gets_the_f_test():
    dgp = ss.NormalMeans(K=6, scale_df=5)
    kept = ss.Pretest().fit_block(dgp.draw(dgp.truth(1), 1, 0).data).coef.any(axis=1)
    assert kept.mean() == pytest.approx(0.05, abs=4 * np.sqrt(0.05 * 0.95 / len(kept)))


@pytest.mark.parametrize("errors", ["robust", "homoskedastic"])
def test_the_extreme_levels_never_and_always_reject(data, errors):
    assert not ss.Pretest(level=0, errors=errors).fit(*data).coef.any()
    assert ss.Pretest(level=1, errors=errors).fit(data[0], np.arange(60) % 2).coef.all()


def test_a_small_level_gets_more_draws_or_is_refused(data):
    assert ss.Pretest(level=5e-4).fit(*data).coef.all()
    with pytest.raises(ss.InputError, match="the bootstrap stops at"):
        ss.Pretest(level=1e-6).fit(*data)
