import numpy as np
import pytest
from numpy.testing import assert_allclose

from simstudy import InputError
from simstudy.core.weights import given_weight, inverse


@pytest.mark.parametrize("entries", [[4, 9], [[4, 1], [1, 9]]])
def test_products_are_those_of_the_matrix(entries):
    W = np.diag(entries) if np.ndim(entries) == 1 else np.array(entries)
    weight, v = given_weight(entries, "W"), np.array([1.0, -2.0])
    coloured = weight.colour(np.eye(2))
    assert_allclose(coloured.T @ coloured, W)
    assert_allclose(weight.form(v), v @ W @ v)
    assert_allclose(inverse(weight).form(v), v @ np.linalg.solve(W, v))


def test_a_singular_weight_needs_leave():
    ones = [[1, 1], [1, 1]]
    assert given_weight(ones, "W", singular_allowed=True).form(np.array([1, 2])) == pytest.approx(9)
    with pytest.raises(InputError, match="W is not positive definite"):
        given_weight(ones, "W")


@pytest.mark.parametrize("entries", [[1, -1], [[1, 2], [2, 1]], [[1, 0], [1, 1]], [[1], [1, 2]]])
def test_what_is_no_weight_is_refused(entries):
    with pytest.raises(InputError, match=r"^W "):
        given_weight(entries, "W", singular_allowed=True)
