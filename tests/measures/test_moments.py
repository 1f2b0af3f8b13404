import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from simstudy.measures.group_sums import GROUPS, GroupSums, bias2_and_variance
from simstudy.measures.moments import Moments, Pairs, complete_rows


def test_a_large_mean_does_not_swamp_the_spread():
    values, moments = np.random.default_rng(0).standard_normal(3000), Moments(4)
    for part in np.split(values + 1e8, 3):
        moments.add(part)
    assert_allclose(moments.variance.value, values.var(ddof=1), rtol=1e-7)
    assert_allclose(moments.mean.mcse, values.std(ddof=1) / 3000**0.5, rtol=1e-7)


def test_a_constant_is_its_own_mean_with_no_error():
    moments = Moments()
    moments.add(np.full(7, 0.1))
    assert moments.mean == (0.1, 0.0)


def test_pairs_use_only_the_draws_where_both_succeeded():
    rng = np.random.default_rng(1)
    a = rng.exponential(size=1000)
    b = a + rng.exponential(size=1000)
    a[::7], b[::11] = np.nan, np.nan
    pairs = Pairs()
    pairs.add(*complete_rows([a[:300], b[:300]]))
    pairs.add(*complete_rows([a[300:], b[300:]]))
    a, b = a[~np.isnan(a + b)], b[~np.isnan(a + b)]
    ratio, root = a.mean() / b.mean(), len(a) ** 0.5
    assert pairs.result.replications == len(a)
    assert_allclose(pairs.result.difference, [(a - b).mean(), (a - b).std(ddof=1) / root])
    assert_allclose(pairs.result.ratio, [ratio, (a - ratio * b).std(ddof=1) / root / b.mean()])


@pytest.mark.parametrize("seed", range(5))
def test_group_sums_are_exact_however_the_work_is_cut(seed):
    rng = np.random.default_rng(seed)
    errors = rng.standard_normal((700, 3)) * 10.0 ** rng.integers(-4, 4, (700, 1))
    cuts = [0, *np.sort(rng.choice(np.arange(1, 700), 6, replace=False)), 700]
    whole = GroupSums.zeros(0, 700, 3)
    for piece in rng.permutation(7):
        part = GroupSums.zeros(cuts[piece], cuts[piece + 1], 3)
        for r in range(cuts[piece], cuts[piece + 1]):
            part.add(r, errors[r : r + 1])
        whole.absorb(part)
    exact = [[math.fsum(errors[g::GROUPS, j]) for j in range(3)] for g in range(GROUPS)]
    assert whole.total.tolist() == exact


@pytest.mark.parametrize("R", [30, 50, 200])
def test_bias2_and_variance_match_their_definitions_and_a_plain_jackknife(R):
    errors = np.random.default_rng(R).standard_normal((R, 4)) + 0.5

    def definitions(e):
        variance = np.trace(np.cov(e.T))
        return np.array([e.mean(axis=0) @ e.mean(axis=0) - variance / len(e), variance])

    groups, sums = np.arange(R) % GROUPS, GroupSums.of_block(0, errors)
    losses = np.bincount(groups, (errors**2).sum(axis=1))
    ours = np.array(bias2_and_variance(np.bincount(groups), losses, sums.total))
    left_out = np.array([definitions(errors[groups != g]) for g in range(min(R, GROUPS))])
    assert_allclose(ours[:, 0], definitions(errors))
    assert_allclose(ours[:, 1], np.sqrt((len(left_out) - 1) * left_out.var(axis=0)))
