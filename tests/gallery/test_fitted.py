"""The figures that need no simulation, against published values and other programs."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import Lasso, Ridge, RidgeCV

from simstudy.gallery import coefficient_paths

PLANE = ["beta1", "beta2"]


def test_ridge_geometry(plotted):
    series = plotted("ridge_geometry")
    solution, path = series["solution"].iloc[0], series["path"]
    assert list(solution[["penalty", *PLANE]]) == approx([2.249028, 0.554656, 0.832080], abs=1e-6)
    assert path.tau.to_numpy() == approx((path[PLANE] ** 2).sum(axis=1))
    assert path[PLANE].iloc[[0, -1]].to_numpy().ravel() == approx([0, 0, 1.5, 0.75], abs=1e-4)


def test_lasso_geometry(plotted):
    series = plotted("lasso_geometry")
    solution = series["solution"].iloc[0]
    assert list(solution[["penalty", *PLANE]]) == approx([7.006931, 0, 0.8], abs=1e-6)
    knots = [[17.657626, 0, 0], [2.723312, 0, 1.121753], [0, 1.5, 0.75]]
    assert series["path"][["penalty", *PLANE]].to_numpy() == approx(np.array(knots), abs=1e-6)


@pytest.mark.parametrize("name", ["ridge_geometry", "lasso_geometry"])
def test_a_contour_touches_the_constraint_at_the_solution(plotted, name):
    series = plotted(name)
    least = series["solution"].sse_above_ols.item()
    assert series["constraint"].sse_above_ols.min() >= least - 1e-9
    assert series["constraint"].sse_above_ols.min() == approx(least, abs=1e-3)
    assert np.isclose(series["contour"].sse_above_ols, least).sum() == 361


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("ridge", lambda b: 0.7 * b),
        ("lasso", lambda b: np.sign(b) * (abs(b) - 1).clip(0)),
        ("post_lasso", lambda b: b * (abs(b) > 1)),
    ],
)
def test_thresholding(plotted, name, rule):
    curve = plotted("thresholding")[name]
    assert (curve.ols.min(), curve.ols.max()) == (-1.8, 1.8)
    assert curve.estimate.to_numpy() == approx(rule(curve.ols), abs=1e-12)


def test_norm_balls(plotted):
    edges = plotted("norm_balls")["edge"].groupby("order")
    assert list(edges.groups) == [0, 0.5, 1, 2, np.inf]
    for order, edge in edges:
        points = edge[PLANE].to_numpy()
        assert np.linalg.norm(points[points.any(axis=1)], order, axis=1) == approx(1)


def test_coefficient_paths_agree_with_scikit_learn(plotted):
    series, dgp, seed = plotted("coefficient_paths"), coefficient_paths.DGP, coefficient_paths.SEED
    sample = dgp.draw(dgp.truth(seed), seed, 0).data
    scale = sample.X.std(axis=0)
    Z, y = sample.X / scale, sample.y
    chosen = series["chosen"].set_index("estimator")
    ridge, lasso = chosen.penalty["ridge_loo"], chosen.penalty["lasso_cv"]
    peers = [
        ("ridge_loo", ridge, Ridge(ridge)),
        ("lasso_cv", lasso, Lasso(lasso / (2 * len(y)), tol=1e-12)),
    ]
    for name, penalty, peer in peers:
        path = series["path"].groupby(["estimator", "penalty"]).get_group((name, penalty))
        assert path.value.to_numpy() == approx(peer.fit(Z, y).coef_ / scale, abs=1e-7)
        assert chosen.value[name] == series["cv"].query("estimator == @name").value.min()
    tuned = RidgeCV(coefficient_paths.RIDGE_GRID).fit(Z, y)
    assert (ridge, chosen.value["ridge_loo"]) == approx((tuned.alpha_, -tuned.best_score_))
    assert chosen.penalty["lasso_1se"] > lasso
