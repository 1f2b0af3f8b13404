from decimal import Decimal
from math import inf, nan

import numpy as np
import pytest

from simstudy.report.rounding import exact_beside, with_error


@pytest.mark.parametrize(
    ("value", "mcse", "expected"),
    [
        (0.123456, 0.0042, ("0.123", "0.004")),
        (0.123456, 0.00123, ("0.1235", "0.0012")),
        (0.99996, 0.00097, ("1.0000", "0.0010")),
        (1.23456, 0.0096, ("1.235", "0.010")),
        (12345.6, 432.0, ("12300", "400")),
        (-0.0001, 0.05, ("0.00", "0.05")),
        (1.23456e9, 4.2e6, ("1.235e9", "0.004e9")),
        (-3.21e-7, 5e-8, ("-3.2e-7", "0.5e-7")),
        (3.0, 0.0, ("3", "0")),
        (0.0, 0.0, ("0", "0")),
        (0.1 + 0.2, 1e-17, ("0.3", "0")),
        (2.4, inf, ("2.40", "inf")),
        (123456.0, inf, ("123000", "inf")),
        (2.3456, nan, ("2.35", "?")),
        (inf, nan, ("inf", "")),
    ],
)
def test_digits_follow_the_error(value, mcse, expected):
    assert with_error(value, mcse) == expected


def test_rounding_never_moves_a_number_far_or_invents_digits():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        value = rng.normal() * 10.0 ** rng.integers(-200, 200)
        mcse = abs(value) * 10 ** rng.uniform(-8, 8)
        shown, error = with_error(value, mcse)
        assert abs(float(shown) - value) <= 0.17 * mcse
        assert float(error) == pytest.approx(mcse, rel=0.17, abs=0)
        assert len(Decimal(error).normalize().as_tuple().digits) <= 2


@pytest.mark.parametrize(
    ("exact", "mcse", "expected"),
    [
        (2.0, 0.04, "2.00"),
        (2.27522, inf, "2.28"),
        (inf, inf, "inf"),
        (nan, 0.1, ""),
        (2.5, 0, "2.5"),
    ],
)
def test_an_exact_value_has_its_estimates_digits(exact, mcse, expected):
    assert exact_beside(exact, 2.1, mcse) == expected
