from itertools import combinations

import numpy as np
import pytest

from simstudy.solvers.subsets import Exhaustive, Forward, most_correlated


@pytest.mark.parametrize("size", [2, 3, 18])
def test_among_twenty_columns_the_search_finds_what_greed_misses(size):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(40, 20))
    Z[:, 19] = Z[:, 18] + 0.1 * Z[:, 19]  # a pair that helps only together
    y = 10 * (Z[:, 19] - Z[:, 18]) + 0.3 * rng.normal(size=40)
    best = min(combinations(range(20), size), key=lambda c: np.linalg.lstsq(Z[:, c], y)[1].item())
    assert tuple(Exhaustive(Z, y).of_size(size)) == best
    assert size == 18 or tuple(sorted(Forward(Z, y, size).order)) != best


def test_the_most_correlated_columns_include_no_copy_and_no_zero():
    Z = np.eye(4)[:, [0, 0, 1, 2, 3]] * [1, -5, 1, 0.1, 0]
    y = np.array([3.0, 1.0, -2.0, 9.0])
    assert most_correlated(Z, y, 2).tolist() == [0, 3]
    assert most_correlated(Z, y, 4).tolist() == [0, 2, 3]
