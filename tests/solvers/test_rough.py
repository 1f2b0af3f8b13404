"""Screening trusts the rough copy's error bound, so a breach would lose a column silently."""

import numpy as np
import pytest

from simstudy.solvers.compiler import in_place
from simstudy.solvers.simd.pointers import as_pointers
from simstudy.solvers.simd.rough import NORM, cosines, rough_copy, rough_error


@in_place
def rough_cosines(out, rough, unit, rows, n):
    pointers = as_pointers(out), as_pointers(rough), as_pointers(unit), as_pointers(rows)
    cosines(*pointers, len(rows), n, len(out))


def errors(Z, unit, rows):
    norms, found = np.linalg.norm(Z, axis=0), np.empty(Z.shape[1])
    rough_cosines(found, rough_copy(Z, norms), unit, rows, len(Z))
    return np.abs(found - unit @ Z[rows] / np.where(norms, norms, 1))


@pytest.mark.parametrize("p", [3, 63, 64, 65, 128, 300])
@pytest.mark.parametrize("n", [1, 2, 7, 100, 1001])
def test_cosines_are_within_the_bound(n, p):
    rng = np.random.default_rng([n, p])
    rows = np.sort(rng.permutation(n)[: n - n // 5])
    unit = rng.normal(size=len(rows))
    unit /= np.linalg.norm(unit)
    Z = rng.normal(size=(n, p)) * 10.0 ** rng.integers(-90, 90, p)
    Z[:, :3] = 0  # a column of zeros, one with the largest entry, and one with the largest sum
    Z[rows[-1], 1], Z[rows, 2] = -1, -unit
    assert errors(Z, unit, rows).max() <= rough_error(len(rows))


def test_the_bound_is_nearly_reached_when_every_entry_rounds_the_same_way():
    n = min(range(50, 500), key=lambda n: abs(NORM / n**0.5 % 1 - 0.49))
    (error,) = errors(np.ones((n, 1)), np.full(n, n**-0.5), np.arange(n))
    assert 0.9 * rough_error(n) < error <= rough_error(n)
