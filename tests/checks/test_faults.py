"""Each check passes on the real code, and fails when a fault is planted in it."""

from functools import cache

import numpy as np
import pytest

from simstudy.checks import CHECKS, norm_inequalities
from simstudy.checks.cases import select
from simstudy.checks.findings import judge
from simstudy.core.arrays import squared_norms
from simstudy.core.draws import Means
from simstudy.dgp import normal_means
from simstudy.dgp.noise import Clustered, Heteroskedastic, Noise
from simstudy.estimators import net_paths
from simstudy.estimators.ridge import Ridge
from simstudy.estimators.stein import OracleShrinkage, Shrinkage, SteinRule
from simstudy.solvers.ridge_path import RidgePath
from simstudy.solvers.smoother import Span
from simstudy.solvers.sparse.path import SparsePath
from simstudy.solvers.spectrum import Spectrum
from simstudy.theory import shrinkage

ONE_CASE = {
    "28.11": "dgp.K=6 dgp.noncentrality=10 dgp.noise=skewed",
    "28.12": "dgp.K=3 dgp.noncentrality=0",
    "28.13": "dgp.K=6 dgp.noncentrality=50",
    "29.1": "dgp.p=4,50 penalty=3 data_sets=1",
    "29.2": "dgp.p=2",
    "ridge": "dgp.p=4",
    "lasso": "data_sets=2",
    "29.3": "dgp.n=200 dgp.p=20 dgp.beta.s=8",
    "norms": "data_sets=5",
}


def run(name):
    return judge(select([name], ONE_CASE[name].split()), jobs=1)


def instead(owner, name, replacement):
    return lambda monkeypatch: monkeypatch.setattr(owner, name, replacement)


def around(owner, name, wrapper):
    """The wrapper is given the real function, and then its arguments."""
    real = getattr(owner, name)
    return instead(owner, name, lambda *arguments, **named: wrapper(real, *arguments, **named))


def lasso_penalty_times(factor):
    return around(SparsePath, "coefficients", lambda real, path, grid: real(path, factor * grid))


FAULTS = {
    "W = V": instead(normal_means, "inverse", lambda V: V),
    "w off by 10%": instead(Shrinkage, "shrinkage_weight", lambda rule, *_: 1.1 * rule.w),
    "best w = λ/(K+λ)": around(
        OracleShrinkage, "told", lambda real, oracle, truth: Shrinkage(1 - real(oracle, truth).w)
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
