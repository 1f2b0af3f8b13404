"""The Stein family's exact risks, against tabulated values, other formulas and quadrature."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from simstudy import NormalMeans, OracleShrinkage, Pretest, Shrinkage, SteinRule, Unshrunk

PLUS = SteinRule(positive_part=True)


def wmse(method, K, noncentrality, **options):
    truth = NormalMeans(K=K, noncentrality=noncentrality, rho=0.4, spread=5, **options).truth(0)
    error = method.with_truth(truth).exact(truth, truth.weight)
    return truth.weight.form(error.bias) + error.weighted_variance


@pytest.mark.parametrize(
    ("K", "noncentrality", "plain", "positive_part"),
    [
        (3, 0, 2, 1.60250),
        (4, 4, 3.13534, 2.97087),
        (6, 6, 4.17797, 4.02416),
        (10, 5, 4.78374, 4.46081),
        (48, 48, 25.24205, 25.24135),
        (5, 2000, 4.99550, 4.99550),
    ],
)
def test_james_stein(K, noncentrality, plain, positive_part):
    assert wmse(SteinRule(), K, noncentrality) == pytest.approx(plain, abs=5e-6)
    assert wmse(PLUS, K, noncentrality) == pytest.approx(positive_part, abs=5e-6)


@pytest.mark.parametrize(
    ("K", "at_zero", "at_one"),
    [(4, 0.3679, 0.7427), (6, 0.2256, 0.6707), (12, 0.1027, 0.5949), (48, 0.0231, 0.5259)],
)
def test_hansen_figure_28_3(K, at_zero, at_one):
    assert_allclose([wmse(PLUS, K, 0) / K, wmse(PLUS, K, K) / K], [at_zero, at_one], atol=5e-5)


@pytest.mark.parametrize("K", [3, 4, 9, 60])
@pytest.mark.parametrize("noncentrality", [0, 0.3, 12, 900, 1e6])
def test_risks_are_those_of_the_textbook_formulas(K, noncentrality):
    J, c = special.hyp1f1(1, K / 2, -noncentrality / 2) / (K - 2), 2.5
    F2, F4 = (stats.ncx2.cdf(c, K + more, noncentrality) for more in (2, 4))
    for method, options, expected in [
        (Unshrunk(), {}, K),
        (SteinRule(0), {}, K),
        (Shrinkage(0.3), {}, K * 0.49 + 0.09 * noncentrality),
        (OracleShrinkage(), {}, K * noncentrality / (K + noncentrality)),
        (SteinRule(c), {}, K - c * (2 * (K - 2) - c) * J),
        (SteinRule(c), {"scale_df": 7}, K - (2 * c * (K - 2) - c**2 * 9 / 7) * J),
        (Pretest(c), {}, K + (2 * noncentrality - K) * F2 - noncentrality * F4),
    ]:
        assert wmse(method, K, noncentrality, **options) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("c", [0.5, 3, 20])
def test_the_positive_part_at_any_constant_is_steins_unbiased_risk(c):
    K, Q = 5, stats.ncx2(5, 4)
    below = integrate.quad(lambda q: (q - 2 * K) * Q.pdf(q), 0, c)[0]
    above = integrate.quad(lambda q: c * (c - 2 * (K - 2)) / q * Q.pdf(q), c, np.inf)[0]
    assert wmse(SteinRule(c, positive_part=True), K, 4) == pytest.approx(K + below + above)


@pytest.mark.parametrize("theta", [0, 1, -2.5])
def test_the_pretest_of_one_mean_is_hard_thresholding(theta):
    def loss(x):
        return (x * (abs(x) > 1.959964) - theta) ** 2 * stats.norm.pdf(x - theta)

    expected = integrate.quad(loss, -15, 15, points=[-1.959964, 1.959964])[0]
    assert wmse(Pretest(), 1, theta**2) == pytest.approx(expected, rel=1e-6)
