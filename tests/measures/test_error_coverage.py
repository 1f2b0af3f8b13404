"""The Monte Carlo errors are themselves tested: over many studies, they must cover the truth."""

import shutil
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from simstudy import OLS, NormalMeans, Regression, Ridge, Unshrunk
from simstudy.core.fits import Fits
from simstudy.engine.runner import run_study
from simstudy.engine.study import Scenario, Study
from simstudy.measures.settings import Measures

STUDIES = 800


@dataclass(frozen=True)
class SoftThreshold(Unshrunk):
    def fit_block(self, data):
        return Fits(data.values - data.values.clip(-2, 2))

    def exact(self, truth, weight):
        return None


def summary_of_many(folder, **scenario):
    scenarios = [Scenario(seed=seed, **scenario) for seed in range(STUDIES)]
    summary = run_study(Study(name="many", scenarios=scenarios), folder / "many", 1).summary
    shutil.rmtree(folder / "many")
    return summary[summary.estimator == "subject"]


def coverage(summary, truth):
    covered = (summary.value - truth).abs() <= 1.96 * summary.mcse
    return covered.groupby(summary.metric.to_numpy()).mean()


def test_errors_cover_for_ridge(tmp_path):
    summary = summary_of_many(
        tmp_path,
        dgp=Regression(n=200, p=6, fixed_x=True),
        estimators={"ols": OLS(), "subject": Ridge(10.0)},
        baseline="ols",
        replications=620,  # not a multiple of the number of groups
    )
    shares = coverage(summary, summary.exact)[["wmse", "bias2", "variance", "wmse_ratio"]]
    assert shares.between(0.92, 0.98).all(), shares


def test_errors_cover_for_a_soft_thresholded_null_coefficient(tmp_path):
    summary = summary_of_many(
        tmp_path,
        dgp=NormalMeans(K=1),
        estimators={"unshrunk": Unshrunk(), "subject": SoftThreshold()},
        baseline="unshrunk",
        measures=Measures(coefficients=(1,)),
        replications=20_000,
    )
    risk = 2 * (5 * norm.sf(2) - 2 * norm.pdf(2))
    shares = coverage(summary, np.where(summary.metric.str.startswith("bias"), 0, risk))
    checked = shares[["wmse", "variance", "wmse_ratio", "variance[1]", "bias[1]"]]
    assert checked.between(0.92, 0.98).all(), shares
    assert shares["bias2"] >= 0.92
