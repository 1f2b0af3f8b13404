"""Exact curves against closed forms and published values; simulated points against the curves."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import hyp1f1
from scipy.stats import norm

from simstudy.gallery import post_lasso_distribution, ridge_vs_ols


def values(rows, metric, key):
    return rows[rows.metric == metric].set_index(key).value


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("shrinkage_risk", ["w"]),
        ("stein_constant", ["noncentrality", "c"]),
        ("james_stein_risk", ["K", "noncentrality_over_K"]),
        ("ridge_vs_ols", ["penalty"]),
    ],
)
def test_simulated_points_lie_on_the_drawn_curves(plotted, name, keys):
    points, curves = (
        plotted(name)[s].round(dict.fromkeys(keys, 8)) for s in ("simulated", "exact")
    )
    both = points.merge(curves, on=[*keys, "metric"], suffixes=("", "_of_curve"))
    assert len(both) == len(points) > 10
    assert np.isfinite(both.mcse).all()
    assert (abs(both.value - both.value_of_curve) <= 4.5 * both.mcse + 1e-9).all()


def test_shrinkage_risk(plotted):
    series, K, noncentrality = plotted("shrinkage_risk"), 6, 10
    bias2, variance = (values(series["exact"], part, "w") for part in ("bias2", "variance"))
    assert bias2.to_numpy() == approx(noncentrality * bias2.index**2)
    assert variance.to_numpy() == approx(K * (1 - variance.index) ** 2)
    assert values(series["best"], "wmse", "w").to_dict() == approx({0.375: 3.75})
    assert values(series["crossing"], "wmse", "w").item() == approx(K)


def test_stein_constant(plotted):
    curves, K = plotted("stein_constant")["exact"], 10
    J = hyp1f1(1, K / 2, -curves.noncentrality / 2) / (K - 2)
    assert curves.value.to_numpy() == approx(K - curves.c * (2 * (K - 2) - curves.c) * J)
    assert curves.query("noncentrality == 5 and c == 8").value.item() == approx(4.78374, abs=1e-5)


def test_james_stein_risk(plotted):
    curves = values(plotted("james_stein_risk")["exact"], "wmse_over_K", "noncentrality_over_K")
    assert list(curves[0.0]) == approx([0.3679, 0.2256, 0.1027, 0.0231], abs=5e-5)
    assert list(curves[1.0]) == approx([0.7427, 0.6707, 0.5949, 0.5259], abs=5e-5)


def test_ridge_vs_ols(plotted):
    series, truth = plotted("ridge_vs_ols"), ridge_vs_ols.DGP.truth(1)
    A, beta = truth.fixed.X.T @ truth.fixed.X, truth.coef

    def mse(penalty):
        M = np.linalg.inv(A + penalty * np.eye(len(A)))
        return np.sum((penalty * M @ beta) ** 2) + np.trace(M @ A @ M)

    curve = values(series["exact"], "mse", "penalty")
    assert curve.to_numpy() == approx([mse(penalty) for penalty in curve.index])
    bound, crossing = (series[mark].penalty.iloc[0] for mark in ("bound", "crossing"))
    assert bound == approx(2 / (beta @ beta))
    assert crossing > bound and mse(crossing) == approx(mse(0))


def test_post_lasso_is_not_normal_where_ols_is(plotted):
    series, truth = plotted("post_lasso_distribution"), post_lasso_distribution.DGP.truth(1)
    bins, keys = series["density"], ["estimator", "coefficient"]
    zero, coverage = (series[name].set_index(keys).value for name in ("zero", "coverage"))
    bins = bins.assign(share=bins.value * (bins.high - bins.low))
    assert (bins.groupby(keys).share.sum() + zero).to_numpy() == approx(1)

    X = truth.fixed.X - truth.fixed.X.mean(axis=0)
    sd = np.sqrt(np.linalg.inv(X.T @ X).diagonal())
    for (name, j), own in bins.query("estimator == 'ols' or coefficient == 1").groupby(keys):
        normal = norm.cdf(own.high, truth.coef[int(j) - 1], sd[int(j) - 1])
        distance = abs(own.share.cumsum() - normal).max()
        assert distance < 0.03 if name == "ols" else distance > 0.15
    assert coverage["ols"].between(0.93, 0.98).all()
    assert (coverage["post_lasso_plugin"] < 0.8).all()
    assert zero["post_lasso_plugin", 2] > 0.2 and not zero["ols"].any()


def test_double_descent(plotted):
    series, snr = plotted("double_descent"), 4
    limits = dict(list(series["limit"].groupby("estimator")))
    ratio = limits["ridgeless"].p_over_n.to_numpy()
    interpolating = snr * (1 - 1 / ratio) + 1 / (ratio - 1)
    expected = np.where(ratio < 1, ratio / (1 - ratio), interpolating)
    assert limits["ridgeless"].value.to_numpy() == approx(expected)
    # At its best penalty l, ridge's risk is γ times the Marchenko–Pastur transform at −l.
    shift = 1 - ratio + ratio / snr
    best = (np.sqrt(shift**2 + 4 * ratio**2 / snr) - shift) * snr / (2 * ratio)
    assert limits["ridge_loo"].value.to_numpy() == approx(best)

    points = dict(list(series["simulated"].groupby("estimator")))
    ridgeless, ridge = points["ridgeless"], points["ridge_loo"]
    assert (abs(ridgeless.value - ridgeless.exact) < 4.5 * ridgeless.mcse).all()
    assert ridge.exact.isna().all()
    assert (series["simulated"].replications == 100).all()  # no draw failed
    limit = np.interp(ridge.p_over_n, ratio, best)  # which n = 100 reaches to about 1/√n
    assert (abs(ridge.value - limit) < 0.1 * limit + 4.5 * ridge.mcse).all()
