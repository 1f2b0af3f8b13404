import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import hyp1f1

import simstudy
from simstudy import InputError


def table(results, column="value"):
    return results.summary.set_index(["estimator", "metric"], append=True)[column]


def assert_agrees_with_theory(summary):
    known = summary[np.isfinite(summary.exact) & np.isfinite(summary.mcse)]
    assert len(known) > 3
    assert ((known.value - known.exact).abs() <= 4.5 * known.mcse + 1e-12).all(), known


def test_james_stein_has_its_closed_form_risk(run):
    results = run("dgp=normal_means", "dgp.K=12", "dgp.noncentrality=5", replications=100_000)
    risk = 12 - 10 * hyp1f1(1, 6, -2.5)
    assert_allclose(table(results, "exact")[0, "james_stein", "wmse"], risk)
    assert_agrees_with_theory(results.summary)


@pytest.mark.parametrize("fixed", [False, True])
def test_ols_has_its_closed_form_risk(run, fixed):
    results = run(
        "dgp=sparse", f"dgp.fixed_x={fixed}", "estimator=[ols,oracle_ols]", "coefficients=[1,9]"
    )
    assert_allclose(table(results, "exact")[0, "ols", "wmse"], 20 / (100 if fixed else 78))
    assert_agrees_with_theory(results.summary)
    value = table(results).unstack()
    assert_allclose(value.bias2 + value.variance, value.wmse, rtol=1e-14)


def test_the_summary_is_what_the_draws_give_by_hand(run):
    words = "dgp=sparse", "dgp.p=6", "estimator=[lasso_cv]", "weight=[1,2,3,4,5,0]"
    value = table(run(*words, replications=60))[0, "lasso_cv"]
    draws = [simstudy.draw(*words, replication=r) for r in range(60)]
    coef = np.array([simstudy.replay(*words, replication=r)["lasso_cv"].coef for r in range(60)])
    errors, W = coef - draws[0].beta, np.array([1, 2, 3, 4, 5, 0])
    assert_allclose(value["wmse"], (errors**2 @ W).mean())
    assert_allclose(value["mse"], (errors**2).sum(axis=1).mean())
    assert_allclose(value["variance"], errors.var(axis=0, ddof=1) @ W)
    assert_allclose(value["model_size"], (coef != 0).sum(axis=1).mean())
    assert_allclose(value["false_positives"], (coef[:, 5] != 0).mean())
    assert_allclose(value["true_positives"], (coef[:, :5] != 0).sum(axis=1).mean())


@pytest.mark.parametrize(
    ("words", "mcse_is_finite", "mean_is_finite"),
    [
        ("dgp=normal_means dgp.K=5 estimator=[james_stein]", True, True),
        ("dgp=normal_means dgp.K=4 estimator=[james_stein]", False, True),
        ("dgp=normal_means dgp.K=4 estimator=[james_stein_plus]", True, True),
        ("dgp=normal_means dgp.K=2 estimator=[stein] estimator.stein.c=1", False, False),
        ("dgp.n=20 dgp.p=15 estimator=[ols]", True, True),
        ("dgp.n=20 dgp.p=16 estimator=[ols]", False, True),
        ("dgp.n=20 dgp.p=18 estimator=[ols]", False, False),
        ("dgp.n=20 dgp.p=22 estimator=[ridgeless]", False, True),
        ("dgp.n=20 dgp.p=23 estimator=[ridgeless]", True, True),
        ("dgp/noise=student_t dgp.noise.df=4 estimator=[ridge_loo]", False, True),
    ],
)
def test_a_loss_with_no_variance_gets_no_error(run, words, mcse_is_finite, mean_is_finite):
    wmse = run(*words.split(), replications=20).summary.query("metric == 'wmse'").iloc[0]
    assert np.isfinite(wmse.mcse) == mcse_is_finite
    assert (wmse.exact != np.inf) == mean_is_finite


def test_post_lasso_intervals_cover_too_rarely(run):
    words = "dgp.p=10 dgp.beta.value=0.15 estimator=[ols,post_lasso_plugin] coefficients=[5]"
    value = table(run(*words.split(), replications=400))
    assert 0.92 < value[0, "ols", "coverage[5]"] < 0.99
    assert value[0, "post_lasso_plugin", "coverage[5]"] < 0.7


def test_any_two_estimators_or_swept_variants_can_be_paired(run):
    words = "dgp=sparse dgp.fixed_x=true estimator=[ols,ridge] estimator.ridge.penalty=1,10"
    results = run(*words.split(), replications=300, baseline="ols")
    assert results.computed == 3 * 300  # OLS is fitted once for both scenarios
    losses = results.replications(estimator="ridge").wmse
    gaps = losses[0].to_numpy() - losses[1].to_numpy()
    paired = results.paired((0, "ridge"), (1, "ridge"))
    assert_allclose(paired.difference, [gaps.mean(), gaps.std(ddof=1) / 300**0.5])
    assert results.paired("ridge", "ols", 1).ratio.value == table(results)[1, "ridge", "wmse_ratio"]
    assert min(gap.value for gap in results.against_best(0).values()) == 0
    with pytest.raises(InputError, match="Did you mean 'ridge'"):
        results.paired("rigde", "ols")
    with pytest.raises(InputError, match="cannot be paired"):
        results.paired("ridge", "ols", metric="bias2")


def test_summary_csv_is_tidy_and_keeps_text_as_text(run):
    estimators = {"=1+1": simstudy.OLS(), 'a,"b"': simstudy.Ridge(1.0)}
    results = run("dgp.p=5,6", estimator=estimators, replications=5)
    saved = pd.read_csv(results.folder / "summary.csv")
    assert (
        " ".join(saved) == "dgp.p estimator metric value mcse exact replications failures warnings"
    )
    assert set(saved.estimator) == {"'=1+1", 'a,"b"'}
    assert_allclose(saved.value, results.summary.value, rtol=1e-12)
    pd.testing.assert_frame_equal(simstudy.load(results.folder).summary, results.summary)


def test_precision_adds_stages_until_it_is_reached_or_capped(run):
    words = "dgp=normal_means dgp.K=2,50 estimator=[unshrunk] replications=100 precision=0.01"
    results = run(*words.split(), max_replications=5000)
    wmse = results.summary.query("metric == 'wmse'")
    assert [scenario.capped for scenario in results.scenarios] == [True, False]
    assert wmse.replications[0] == 5000  # a χ² on K degrees of freedom needs 20,000 / K
    assert 300 < wmse.replications[1] < 800
    assert wmse.mcse[1] <= 0.01 * wmse.value[1]
    assert run(*words.split(), max_replications=5000, jobs=2).summary.equals(results.summary)
