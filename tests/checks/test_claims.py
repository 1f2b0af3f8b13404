import math

import numpy as np
import pytest
from scipy.stats import norm

from simstudy.checks.claims import above, agree, at_most_one, below, critical_value, equal
from simstudy.checks.simulation import Observation, Simulation
from simstudy.dgp.normal_means import NormalMeans
from simstudy.estimators.stein import Unshrunk

RISK = Simulation(NormalMeans(), seed=1).risk(Unshrunk())


def verdict(claim, value, mcse, replications=5000):
    return claim.verdict(Observation(value, mcse, replications), z=5, fewest=2000)


def exact_verdict(claim):
    return claim.verdict(Observation(claim.quantity), z=5, fewest=2000)


@pytest.mark.parametrize(
    ("value", "mcse", "expected"),
    [
        (10.0, 0.19, "pass"),
        (10.4, 0.1, "pass"),
        (10.0, 0.21, "inconclusive"),  # the right value, but too vague to confirm it
        (10.6, 0.1, "inconclusive"),
        (11.4, 0.1, "inconclusive"),
        (11.6, 0.1, "fail"),
        (8.4, 0.1, "fail"),
        (10.0, math.inf, "inconclusive"),
        (50.0, math.nan, "inconclusive"),
        (math.nan, math.nan, "fail"),
    ],
)
def test_an_equality_needs_its_whole_interval_on_one_side(value, mcse, expected):
    assert verdict(equal("", RISK, 10, margin=1), value, mcse) == expected


@pytest.mark.parametrize(
    ("value", "mcse", "expected"),
    [(-6, 1, "pass"), (-4, 1, "inconclusive"), (0, 0, "inconclusive"), (6, 1, "fail")],
)
def test_a_strict_inequality_needs_its_interval_clear_of_zero(value, mcse, expected):
    assert verdict(below("", RISK), value, mcse) == expected
    assert verdict(above("", RISK), -value, mcse) == expected


@pytest.mark.parametrize("value", [-100, 100])
def test_too_few_replications_decide_nothing(value):
    assert verdict(below("", RISK), value, 1, replications=1999) == "inconclusive"


def test_exact_claims_allow_rounding_and_no_more():
    assert exact_verdict(agree("", [1, 2 + 1e-12], [1, 2])) == "pass"
    assert exact_verdict(agree("", [1 + 1e-6, 2], [1, 2])) == "fail"
    assert exact_verdict(agree("", [1e-12, 3e-12], [1e-12, 2e-12])) == "fail"
    assert exact_verdict(agree("", [1, np.nan], [1, 2])) == "fail"
    assert exact_verdict(at_most_one("", 1 + 1e-12)) == "pass"
    assert exact_verdict(at_most_one("", 1 + 1e-6)) == "fail"
    assert exact_verdict(below("", 1.0, limit=1.0)) == "fail"


@pytest.mark.parametrize("intervals", [1, 30, 3000])
def test_all_intervals_together_miss_less_than_once_in_a_thousand_runs(intervals):
    assert 2 * intervals * norm.sf(critical_value(intervals)) < 1e-3
