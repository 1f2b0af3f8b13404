"""Each check passes on the real code, and fails when a fault is planted in it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from simstudy.checks import CHECKS, norm_inequalities
from simstudy.checks.cases import select
from simstudy.checks.findings import judge
from simstudy.checks.treatment_effect import EffectCheck
from simstudy.core.arrays import squared_norms
from simstudy.core.draws import Means
from simstudy.core.fits import Curve
from simstudy.dgp import normal_means, x
from simstudy.dgp.noise import Clustered, Heteroskedastic, Noise
from simstudy.engine import runner
from simstudy.estimators import dml, lasso, net_paths
from simstudy.estimators.effect_selection import DoubleSelection, SingleSelection
from simstudy.estimators.equations import Equation
from simstudy.estimators.first_stage import TwoStage
from simstudy.estimators.linear import Sandwich
from simstudy.estimators.ridge import Ridge
from simstudy.estimators.stein import OracleShrinkage, Shrinkage, SteinRule
from simstudy.solvers.ridge_path import RidgePath
from simstudy.solvers.smoother import Span
from simstudy.solvers.sparse.path import SparsePath
from simstudy.solvers.spectrum import Spectrum
from simstudy.theory import random_design, shrinkage

ONE_CASE = {
    "28.10": "dgp.K=6 dgp.noncentrality=10",
    "28.11": "dgp.K=6 dgp.noncentrality=10 dgp.noise=skewed",
    "28.12": "dgp.K=3 dgp.noncentrality=0",
    "28.13": "dgp.K=6 dgp.noncentrality=50",
    "29.1": "dgp.p=4,50 penalty=3 data_sets=1",
    "29.2": "dgp.p=2",
    "ols": "dgp.n=30 dgp.p=10 tolerance=0.1",
    "ridge": "dgp.p=4",
    "lasso": "data_sets=2",
    "tuning": "dgp.p=10",
    "29.3": "dgp.n=200 dgp.p=20 dgp.beta.s=8",
    "29.5": "tolerance=0.1 replications=500",
    "29.6": "tolerance=0.1 replications=300",
    "norms": "data_sets=5",
}


def run(name):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(EffectCheck, "fewest", 300)  # for speed: the faults are gross
        return judge(select([name], ONE_CASE[name].split()), jobs=1)


def instead(owner, name, replacement):
    return lambda monkeypatch: monkeypatch.setattr(owner, name, replacement)


def around(owner, name, wrapper):
    """The wrapper is given the real function, and then its arguments."""
    real = getattr(owner, name)
    return instead(owner, name, lambda *arguments, **named: wrapper(real, *arguments, **named))


def lasso_penalty_times(factor):
    return around(SparsePath, "coefficients", lambda real, path, grid: real(path, factor * grid))


def times(factor):
    return lambda real, *arguments, **named: factor * real(*arguments, **named)


def exact_error(owner, change):
    """Change the exact moments that an estimator gives to the summary."""
    return around(owner, "exact", lambda real, *given: (error := real(*given)) and change(error))


def in_summary(column, metric, factor):
    """Multiply one metric's numbers in the summary, however they were computed."""

    def run_study(real, *arguments):
        results = real(*arguments)
        results.summary.loc[results.summary.metric.to_numpy() == metric, column] *= factor
        return results

    return around(runner, "run_study", run_study)


def nothing_selected_for(dropped):
    def fit_equation(real, method, equation, sample):
        fits = real(method, equation, sample)
        return replace(fits, coef=0 * fits.coef) if equation is dropped else fits

    return around(TwoStage, "fit_equation", fit_equation)


FAULTS = {
    "no first stage for d": nothing_selected_for(Equation.TREATMENT),
    "no first stage for y": nothing_selected_for(Equation.OUTCOME),
    "double selection is single": instead(
        DoubleSelection, "estimate", lambda _, sample: SingleSelection().estimate(sample)
    ),
    "single selection is double": instead(
        SingleSelection, "estimate", lambda _, sample: DoubleSelection().estimate(sample)
    ),
    "residuals from inside the fold": instead(dml, "_without", lambda sample, rows: sample),
    "exact bias dropped": exact_error(Shrinkage, lambda e: replace(e, bias=0 * e.bias)),
    "exact column off": in_summary("exact", "wmse", 0.99),
    "ridge's exact variance × 4": exact_error(
        Ridge,
        lambda e: replace(e, variances=4 * e.variances, weighted_variance=4 * e.weighted_variance),
    ),
    "pretest formula at K": around(
        shrinkage, "pretest_weight", lambda real, c: lambda df: real(c)(df - 2)
    ),
    "pretest at twice its level": around(
        shrinkage, "chi_squared_critical", lambda real, df, level: real(df, 2 * level)
    ),
    "OLS risk over n−p−1": around(
        random_design,
        "least_squares_error",
        lambda real, truth, sigma, rows, *rest: real(truth, sigma, rows + 1, *rest),
    ),
    "bias2 doubled": in_summary("value", "bias2", 2),
    "exact bias2 doubled": in_summary("exact", "bias2", 2),
    "the worst penalty": instead(Curve, "best", property(lambda curve: curve.values.argmax())),
    "plug-in doubled": around(lasso, "plugin_factor", times(2)),
    "a study's errors halved": around(Sandwich, "standard_errors", times(0.5)),
    "a study's errors doubled": around(Sandwich, "standard_errors", times(2)),
    "variance tripled": in_summary("value", "variance[effect]", 3),
    "a fit's errors halved": around(Sandwich, "slope_errors", times(0.5)),
    "AR(1)'s ρ halved": around(x, "AR1Correlation", lambda real, p, rho: real(p, rho / 2)),
    "W = V": instead(normal_means, "inverse", lambda V: V),
    "w off by 10%": instead(Shrinkage, "shrinkage_weight", lambda rule, *_: 1.1 * rule.w),
    "best w = λ/(K+λ)": around(
        OracleShrinkage,
        "with_truth",
        lambda real, oracle, truth: Shrinkage(1 - real(oracle, truth).w),
    ),
    "c = K": around(SteinRule, "constant", lambda real, r, q: q if r.c is None else real(r, q)),
    "K² degrees of freedom": around(
        shrinkage, "stein_weight", lambda real, *options: lambda df: real(*options)(df + 3**2 - 3)
    ),
    "estimated scale ignored": instead(
        Means, "wald", property(lambda data: squared_norms(data.precision.root(data.values)))
    ),
    "no truncation": instead(SteinRule, "shrinkage_weight", lambda _, Q, q: (q - 2) / Q),
    "leverage without 1/n": instead(
        Span, "outside", property(lambda span: (1 - squared_norms(span.U)).clip(min=0))
    ),
    "ridge penalty off by 2": around(Spectrum, "solve", lambda real, s, Y, at: real(s, Y, 2 * at)),
    "formula's penalty off by 2": around(
        Ridge, "_smoother", lambda real, ridge, X, penalty: real(ridge, X, 2 * penalty)
    ),
    "homoskedastic draws": instead(Heteroskedastic, "covariance", Noise.covariance),
    "independent draws": instead(Clustered, "shocks", Noise.shocks),
    "Mallows without its 2": around(RidgePath, "df", lambda real, path, at: real(path, at) / 2),
    "τ as a norm": around(RidgePath, "penalty_for", lambda real, path, tau: real(path, tau**0.5)),
    "threshold λ": lasso_penalty_times(2),
    "threshold 4λ": lasso_penalty_times(8),
    "threshold λ/8": lasso_penalty_times(1 / 4),
    "glmnet's alpha": around(
        net_paths, "sparse_path", lambda real, data, w, *a, **k: real(data, 1 - w, *a, **k)
    ),
    "no root": around(norm_inequalities, "norm", lambda real, a, p: real(a, p) ** np.clip(p, 1, 9)),
    "orders swapped": around(
        norm_inequalities, "norm", lambda real, a, p: real(a, {1: 2, 2: 1}.get(p, p))
    ),
}


@pytest.mark.parametrize("name", CHECKS)
def test_the_real_code_passes(name):
    assert {finding.verdict for finding in run(name)} == {"pass"}


PLANTED = [
    ("28.10", "pretest formula at K", "a study's exact column agrees on wmse"),
    ("28.10", "pretest at twice its level", "wmse is K +"),
    ("28.11", "exact bias dropped", "a study's exact column agrees on wmse"),
    ("28.11", "bias2 doubled", "its part bias2"),
    ("28.11", "exact bias2 doubled", "a study's exact column agrees on bias2"),
    ("28.12", "exact column off", "a study's exact column"),
    ("28.13", "exact column off", "a study's exact column"),
    ("ols", "OLS risk over n−p−1", "a study's exact column agrees on wmse"),
    ("ols", "a study's errors halved", "±1.96 se covers"),
    ("ols", "a fit's errors halved", "the robust se"),
    ("ols", "AR(1)'s ρ halved", "mse is"),
    ("ridge", "ridge's exact variance × 4", "clustered: the exact column's variance"),
    ("tuning", "the worst penalty", "Lasso: cv"),
    ("tuning", "the worst penalty", "ridge: cv"),
    ("tuning", "plug-in doubled", "plug-in"),
    ("28.11", "W = V", "wmse is K(1−w)²"),
    ("28.11", "W = V", "Q − K"),
    ("28.11", "w off by 10%", "variance"),
    ("28.11", "best w = λ/(K+λ)", "its wmse"),
    ("28.12", "W = V", "wmse is K −"),
    ("28.12", "c = K", "James–Stein beats"),
    ("28.12", "K² degrees of freedom", "a study's exact column"),
    ("28.12", "estimated scale ignored", "wmse with V's scale"),
    ("28.13", "no truncation", "by E["),
    ("28.13", "c = K", "by E["),
    ("29.1", "leverage without 1/n", "CV(λ) sums their squares, intercept"),
    ("29.1", "ridge penalty off by 2", "n refits"),
    ("29.2", "ridge penalty off by 2", "there ridge ties"),
    ("29.2", "formula's penalty off by 2", "homoskedastic: all a'β"),
    ("29.2", "homoskedastic draws", "there ridge ties"),
    ("ridge", "ridge penalty off by 2", "homoskedastic: bias"),
    ("ridge", "homoskedastic draws", "heteroskedastic: variance of"),
    ("ridge", "independent draws", "clustered: variance of"),
    ("ridge", "Mallows without its 2", "Mallows"),
    ("ridge", "τ as a norm", "the constraint"),
    ("lasso", "threshold λ", "X'X = I: the Lasso"),
    ("lasso", "threshold λ", "|2Xⱼ'ê|"),
    ("lasso", "glmnet's alpha", "at ridge weight 0"),
    ("29.3", "threshold λ", "risk/"),
    ("29.3", "threshold λ/8", "risk/"),
    ("29.3", "threshold 4λ", "on each"),
    ("29.5", "no first stage for d", "partialling out covers"),
    ("29.5", "no first stage for d", "partialling out is"),
    ("29.5", "no first stage for d", "double selection is"),
    ("29.5", "no first stage for y", "double selection is"),
    ("29.5", "double selection is single", "double selection covers"),
    ("29.5", "double selection is single", "double selection is"),
    ("29.5", "single selection is double", "single selection does not"),
    ("29.5", "a study's errors halved", "partialling out covers"),
    ("29.5", "a study's errors doubled", "partialling out estimates"),
    ("29.6", "no first stage for d", "DML covers"),
    ("29.6", "residuals from inside the fold", "DML's residuals"),
    ("29.6", "a study's errors doubled", "DML estimates"),
    ("29.6", "variance tripled", "DML has variance"),
    ("norms", "no root", "equal at b = 2a"),
    ("norms", "orders swapped", "‖a‖ₚ falls"),
]


@cache
def failures(name, fault):
    with pytest.MonkeyPatch.context() as monkeypatch:
        FAULTS[fault](monkeypatch)
        return [finding.claim.statement for finding in run(name) if finding.verdict == "fail"]


@pytest.mark.parametrize(("name", "fault", "claim"), PLANTED)
def test_a_planted_fault_fails_the_claim_that_is_about_it(name, fault, claim):
    assert any(statement.startswith(claim) for statement in failures(name, fault))


def test_every_check_has_a_planted_fault():
    assert {name for name, _, _ in PLANTED} == set(CHECKS)
