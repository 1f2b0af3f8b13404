"""What every preset promises, and what the manual says of it."""

import re
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import simstudy as ss
from simstudy.config import load_study
from simstudy.estimators.effect import EffectEstimator

MANUAL = (Path(__file__).parents[2] / "docs/estimators.md").read_text(encoding="utf-8")
SHIPPED = load_study(None, ["dgp=sparse", "estimator=glob(*)"]).scenarios[0].estimators
PRESETS = {name: one for name, one in SHIPPED.items() if not isinstance(one, EffectEstimator)}
TUNABLE = [ss.Ridge, ss.Lasso, ss.PostLasso, ss.ElasticNet, ss.RelaxedLasso, ss.AdaptiveLasso]
TUNABLE += [ss.BestSubset, ss.Stepwise]
RULED = {
    f"{kind.__name__}-{rule}": kind(rule) for kind in TUNABLE for rule in kind().accepted_rules
}
DGPS = [
    ss.NormalMeans(noncentrality=30, rho=0.5, scale_df=9),
    ss.Regression(n=40, p=8, fixed_x=True, noise=ss.Clustered(2)),
    ss.Regression(n=20, p=30, snr=20, beta=ss.Sparse(1), fixed_x=True),
]


@pytest.mark.parametrize("name", PRESETS | RULED)
def test_a_fit_depends_on_neither_its_block_nor_the_estimators_before_it(name):
    given = (PRESETS | RULED)[name]
    # The best subset of every size of 30 columns, in each fold, takes too long.
    dgps = DGPS[:2] if name.startswith("BestSubset") else DGPS
    applicable = [dgp for dgp in dgps if not given.skip_reason(dgp.truth(0))]
    assert applicable
    for dgp in applicable:
        truth, other_truth = dgp.truth(0), dgp.truth(0)
        method, block = given.with_truth(truth), dgp.draw(truth, 0, 0).data
        alone = method.fit_block(block.one(3)).coef
        assert alone.shape == (1, truth.p)
        assert truth.weight.form(alone[0] - truth.coef) < truth.weight.form(truth.coef)
        if method.takes_blocks(truth):
            assert_allclose(method.fit_block(block).coef[3], alone[0], atol=1e-12)
        used = dgp.draw(other_truth, 0, 0).data.one(3)
        others = [m for m in RULED.values() if type(m) is type(given) is not ss.BestSubset]
        for other in [*PRESETS.values(), *others]:
            if not other.skip_reason(truth):
                other.with_truth(truth).fit_block(used)
        assert_array_equal(method.fit_block(used).coef, alone)


@pytest.mark.parametrize("name", PRESETS)
def test_the_manual_gives_each_preset_and_its_options(name):
    (call,) = re.findall(rf"^\| `{name}` \| `(\w+\(.*?\))`", MANUAL, re.MULTILINE)
    assert eval(f"ss.{call}") == PRESETS[name]
    options = MANUAL.partition("## Options")[2].partition("\n## ")[0]
    assert all(f"`{option.name}`" in options for option in fields(PRESETS[name]))


def test_the_manuals_examples_run():
    conversions, own_data = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    exec(conversions, names := {})
    assert (names["penalty"], names["ridge_weight"]) == pytest.approx((12.5, 0.2))
    exec(own_data, names)
    assert_allclose(names["fit"].coef, [2, -1, 0, 0, 0], atol=0.4)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda X, y: ss.Lasso(1, tau=1), "tau replaces the penalty"),
        (lambda X, y: ss.Lasso(1, folds=5), "folds has no effect"),
        (lambda X, y: ss.Lasso("plugin", grid=[1]), "grid has no effect"),
        (lambda X, y: ss.Lasso(weights=[1, 2]).fit(X, y), "weights has 2 values"),
        (lambda X, y: ss.Lasso(folds=[1, 2]).fit(X, y), "folds has 2 labels"),
        (lambda X, y: ss.Lasso(folds=range(60)).fit(X, y, clusters=y > 5), "splits a cluster"),
        (lambda X, y: ss.Lasso().path(X, y, [-1]), "negative"),
        (lambda X, y: ss.PostLasso(ss.Lasso(), folds=5), "folds has no effect"),
        (lambda X, y: ss.Lasso("bicc"), "is no rule. Did you mean 'bic'"),
        (lambda X, y: ss.Lasso("loo"), "does not apply to this method. The choices are cv"),
        (lambda X, y: ss.Ridge("ebic"), "does not apply"),
        (lambda X, y: ss.ElasticNet("ebic", 1), "does not apply"),
        (lambda X, y: ss.Stepwise("plugin"), "criterion is 'plugin'"),
        (lambda X, y: ss.Stepwise(folds=5), "folds has no effect"),
        (lambda X, y: ss.Stepwise(grid=[7]).fit(X, y), "a size of 7"),
        (lambda X, y: ss.Ridge("aic").fit(X[:7], y[:7]), "needs residual degrees of freedom"),
        (lambda X, y: ss.Lasso("oracle").fit(X, y), "needs the truth"),
        (lambda X, y: ss.Lasso("validation").fit(X, y), r"pass validation=\(X, y\)"),
        (lambda X, y: ss.Lasso().fit(X, y, validation=(X, y)), "validation has no effect"),
        (lambda X, y: ss.Lasso("validation").fit(X, y, validation=X), "should be a pair"),
        (lambda X, y: ss.Lasso("validation").fit(X, y, validation=(X[:, :2], y)), "2 columns"),
        (lambda X, y: ss.Lasso(weights=[np.inf]), "excludes every column"),
        (lambda X, y: ss.Lasso(weights=[np.nan]), "weights is"),
        (lambda X, y: ss.RelaxedLasso(1, grid=[1]), "grid has no effect"),
        (lambda X, y: ss.RelaxedLasso(1, 0.5, folds=3), "folds has no effect"),
        (lambda X, y: ss.ElasticNet(1, 0.5, ridge_penalty=1), "ridge_weight has no effect"),
        (lambda X, y: ss.ElasticNet().path(X, y), "one ridge_weight"),
        (lambda X, y: ss.ElasticNet(1, 2), "ridge_weight is 2"),
        (lambda X, y: ss.Ridge(1, groups=[1]), "groups has no effect"),
        (lambda X, y: ss.Ridge([1, 2], groups=[1]), "each of the 1 groups"),
        (lambda X, y: ss.Ridge([1, 2]).fit(X, y), "penalty is a list"),
        (lambda X, y: ss.Ridge(range(6)).path(X, y), "one penalty for all columns"),
        (lambda X, y: ss.Ridge().bias_and_variance(X, X[0]), "fixed penalty"),
        (lambda X, y: ss.OLS(columns=[6]).fit(X, y), "columns counts from 0"),
        (lambda X, y: ss.OracleOLS().fit(X, y), "needs the truth"),
        (lambda X, y: ss.Unshrunk().fit(X, y), "needs normal means"),
        (lambda X, y: ss.BestSubset("aic", size=2), "criterion has no effect"),
        (lambda X, y: ss.BestSubset().fit(np.tile(X, 7), y), "stops at p = 40"),
        (lambda X, y: ss.SteinRule().shrink([1, 2]), "more than two dimensions"),
        (lambda X, y: ss.SteinRule().shrink([1, 2, 3], V=[1, 1]), "V is of size 2"),
        (lambda X, y: ss.SteinRule(towards=[[1, 1], [2, 2]]), "independent rows"),
        (lambda X, y: ss.Pretest(1, level=0.1), "level has no effect"),
    ],
)
def test_what_cannot_be_honoured_is_refused(data, attempt, message):
    with pytest.raises(ss.InputError, match=message):
        attempt(*data)
