import numpy as np
import pytest

from simstudy import OLS, Regression, Shrinkage, SteinRule, Unshrunk
from simstudy.report.ranks import rank


def ranks(results, without=None):
    rows = results.view().summary.query("metric == 'wmse'")
    found = rank(results, rows[rows["estimator"] != without])
    return {(scenario, label): standing for (scenario, label, _), standing in found.items()}


@pytest.mark.parametrize("without", [None, "0.6"])
def test_ties_agree_with_a_paired_test_among_those_shown(run_means, without):
    estimators = {str(w): Shrinkage(w=w) for w in (0.0, 0.4, 0.48, 0.5, 0.52, 0.6)}
    results = run_means([{"lam": lam} for lam in (4, 6, 9)], estimators, replications=200)
    expected = {}
    for scenario in range(3):
        fits = results.replications(scenario)
        fits = fits[fits["estimator"] != without]
        losses = fits.pivot(index="replication", columns="estimator", values="wmse")
        best = losses.mean().idxmin()
        gaps = losses.sub(losses[best], axis=0)
        for label in gaps.columns[gaps.mean() <= 1.96 * gaps.sem()]:
            expected[scenario, label] = "best" if label == best else "tied"
    assert 3 < len(expected) < 18
    assert ranks(results, without) == expected


def test_a_small_sure_gap_is_no_tie_though_the_intervals_overlap(run_means):
    results = run_means([{"lam": 0}], {"none": Unshrunk(), "slight": Shrinkage(w=0.001)})
    risk = results.summary.query("metric == 'wmse'")
    assert np.ptp(risk["value"]) < risk["mcse"].min()
    assert ranks(results) == {(0, "slight"): "best"}


def test_an_infinite_error_makes_no_tie(run_means):
    results = run_means([{"K": 3, "lam": 0}], {"zero": Shrinkage(w=1), "stein": SteinRule()})
    assert ranks(results) == {(0, "zero"): "best"}


def test_an_infinite_risk_is_never_best(run_study_of):
    estimators = {"a": OLS(), "b": OLS()}
    results = run_study_of(dgp=Regression(n=20, p=19), estimator=estimators, replications=5)
    assert ranks(results) == {}
