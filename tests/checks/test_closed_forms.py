import numpy as np
import pytest
from scipy import integrate, stats

from simstudy.checks.cases import select
from simstudy.checks.importance import TRUE, NearOrigin, weights
from simstudy.checks.regression import ridge_operator
from simstudy.dgp.noise import Clustered
from simstudy.dgp.normal_means import NormalMeans


def positive_part(K, noncentrality):
    return select(["28.13"], [f"dgp.K={K}", f"dgp.noncentrality={noncentrality}"])[0].check


@pytest.mark.parametrize(
    ("K", "noncentrality", "james_stein", "truncated"),
    [
        (3, 0, 2, 1.60250),
        (4, 4, 3.13534, 2.97087),
        (6, 6, 4.17797, 4.02416),
        (10, 5, 4.78374, 4.46081),
        (48, 48, 25.24205, 25.24135),
    ],
)
def test_stein_risks_have_their_known_values(K, noncentrality, james_stein, truncated):
    check = positive_part(K, noncentrality)
    assert check.stein_risk(K - 2) == pytest.approx(james_stein, abs=1e-5)
    assert check.stein_risk(K - 2) - check.gain() == pytest.approx(truncated, abs=1e-5)


def test_a_vanishing_gain_keeps_its_relative_accuracy():
    density = stats.ncx2(6, 200).pdf
    gain = integrate.quad(lambda Q: (12 - Q - 16 / Q) * density(Q), 0, 4, epsabs=0)[0]
    assert positive_part(6, 200).gain() / gain == pytest.approx(1, rel=1e-7)


@pytest.mark.parametrize(("K", "noncentrality"), [(3, 0), (3, 8), (6, 50), (20, 100)])
def test_importance_weights_give_back_the_noncentral_chi_squared(K, noncentrality):
    sampler = NearOrigin(NormalMeans(K, noncentrality, rho=-0.7, spread=9))
    truth = sampler.truth(1)
    blocks = [sampler.draw(truth, 1, block) for block in range(8)]
    Q = np.concatenate([draws.data.wald for draws in blocks])
    w = np.concatenate([weights(draws) for draws in blocks])
    assert w.max() <= 1 / TRUE
    for point in (K - 2, K + noncentrality, np.inf):
        terms, chance = w * (point > Q), stats.ncx2.cdf(point, K, noncentrality)
        error = terms.std() / np.sqrt(len(terms))
        assert abs(terms.mean() - chance) < 4.5 * error < 0.15 * chance


def test_the_weighted_stein_loss_has_no_pole_at_k_3():
    sampler = NearOrigin(NormalMeans(3))
    draws = sampler.draw(sampler.truth(1), 1, 0)
    assert (1 / draws.data.wald).max() > 1e5
    assert (weights(draws) / draws.data.wald).max() < 10


def test_the_textbook_ridge_is_the_textbook_formula():
    design = select(["ridge"], ["dgp.p=30"])[0].check.fixed(Clustered(5, 0.5))
    X, omega = design.X, 1.5**2 * np.kron(np.eye(4), 0.5 + 0.5 * np.eye(5))
    M = np.linalg.inv(X.T @ X + 3 * np.eye(30))
    bias, variance = design.bias_and_variance(3)
    np.testing.assert_allclose(ridge_operator(X, 3), M @ X.T, atol=1e-12)
    np.testing.assert_allclose(bias, -3 * M @ design.beta, atol=1e-12)
    np.testing.assert_allclose(variance, M @ X.T @ omega @ X @ M, atol=1e-12)
