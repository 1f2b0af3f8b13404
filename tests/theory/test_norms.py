import numpy as np
import pytest

from simstudy import InputError, norm

ORDERS = [0.1, 0.5, 1, 1.5, 2, 7, np.inf]


@pytest.mark.parametrize("order", [0, *ORDERS])
def test_every_order_is_numpys(order):
    vector = [3, 0, -4, 0.25, 1e-3]
    assert norm(vector, order) == pytest.approx(np.linalg.norm(vector, order), rel=1e-13)
    assert norm([0, 0], order) == 0


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_extreme_entries_neither_overflow_nor_vanish(order, unit):
    expected = np.linalg.norm([3, -4], order)
    assert norm([3 * unit, -4 * unit], order) / unit == pytest.approx(expected, rel=1e-12)


def test_extreme_orders():
    assert norm([3, -4], 1e6) == 4
    assert norm([0, 5], 1e-9) == pytest.approx(5)
    assert norm([1, 1], 1e-9) == np.inf  # 2 to the power of 1e9
    assert norm([1e300, 1e-300], 0.01) == pytest.approx(1e300 * (1 + 1e-6) ** 100, rel=1e-12)


@pytest.mark.parametrize(
    ("vector", "order", "name"),
    [([1], -1, "order"), ([1], np.nan, "order"), ([np.nan], 2, "vector")],
)
def test_bad_arguments_are_named(vector, order, name):
    with pytest.raises(InputError, match=name):
        norm(vector, order)
