"""A random β, drawn once or in every replication."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import simstudy as ss

RANDOM = [ss.Dense(random=True), ss.Sparse(2, support="random")]


@pytest.mark.parametrize("fixed_x", [False, True])
@pytest.mark.parametrize("beta", RANDOM)
def test_each_replication_has_its_own_truth(beta, fixed_x):
    once = ss.Regression(n=30, p=40, sigma=1e-9, snr=4e18, beta=beta, fixed_x=fixed_x)
    dgp = replace(once, beta=replace(beta, redraw=True))
    truth = dgp.truth(1)
    assert_array_equal(truth.coef, once.truth(1).coef)
    blocks = [dgp.draw(truth, 1, r) for r in range(4)]
    assert len({block.truth.coef.tobytes() for block in blocks}) == 4
    for r, block in enumerate(blocks):
        coef, sample = block.truth.coef, block.data
        assert (len(sample), sample.first) == (1, r)
        assert truth.weight.form(coef) == pytest.approx(4)
        further = sample.validation
        for X, y in [(sample.X, sample.y), (further.X, further.y), dgp.test_rows(truth, 1, r)]:
            assert_allclose(y, X @ coef, atol=1e-7)


@pytest.mark.parametrize("fixed_x", [False, True])
def test_only_errors_that_are_free_of_beta_keep_a_closed_form(fixed_x):
    def exact(method, redraw, p=20):
        beta = ss.Sparse(3, support="random", redraw=redraw)
        truth = ss.Regression(p=p, beta=beta, fixed_x=fixed_x).truth(1)
        return method.with_truth(truth).exact(truth, truth.weight)

    assert_allclose(exact(ss.OLS(), True).variances, exact(ss.OLS(), False).variances)
    for method in ss.OracleOLS(), ss.OLS(columns=[0, 1]), ss.Ridge(5):
        assert exact(method, True) is None
    assert exact(ss.Ridgeless(standardize=False), True, p=200) is None


def test_the_oracle_follows_the_support(run):
    dgp = ss.Regression(n=40, beta=ss.Sparse(3, support="random", redraw=True))
    summary = run(dgp=dgp, estimator=ss.OracleOLS(), replications=300).summary.set_index("metric")
    assert summary.value["false_positives"] == 0
    assert abs(summary.value["wmse"] - 3 / (40 - 3 - 2)) < 4 * summary.mcse["wmse"]
    assert np.isnan(summary.exact["mse"])


@pytest.mark.parametrize("beta", RANDOM)
def test_results_that_are_conditional_on_one_draw_say_so(beta):
    (caveat,) = ss.Regression(beta=beta).caveats()
    assert "dgp.beta.redraw=true" in caveat
    assert not ss.Regression(beta=replace(beta, redraw=True)).caveats()
    assert not ss.Regression(beta=beta, snr=0).caveats()
    assert not ss.Regression().caveats()
    assert "fixed X" in ss.Regression(fixed_x=True).caveats()[0]


@pytest.mark.parametrize("pattern", [ss.Dense, ss.Sparse])
def test_only_a_random_beta_can_be_redrawn(pattern):
    with pytest.raises(ss.InputError, match="redraw has no effect"):
        pattern(redraw=True)
