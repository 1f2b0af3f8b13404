"""Penalties to and from the scales of glmnet and scikit-learn.

All three programs minimise ‖y − a − Xβ‖² + ℓ₁‖β‖₁ + ℓ₂‖β‖₂², up to a constant factor.
"""

from typing import NamedTuple

from simstudy.core.errors import OptionError


class Penalty(NamedTuple):
    penalty: float
    ridge_weight: float


class Glmnet(NamedTuple):
    lambda_: float
    alpha: float


class Sklearn(NamedTuple):
    """For `Lasso` and `ElasticNet`. The `alpha` of scikit-learn's `Ridge` is our penalty."""

    alpha: float
    l1_ratio: float


def from_glmnet(lambda_: float, alpha: float, *, n: int, sd_y: float) -> Penalty:
    """`sd_y` is the standard deviation of y, with divisor n."""
    _check(("lambda_", lambda_), ("alpha", alpha), n, sd_y)
    l1, l2 = 2 * n * alpha, n * (1 - alpha) / sd_y
    return Penalty(lambda_ * (l1 + l2), l2 / (l1 + l2))


def to_glmnet(penalty: float, ridge_weight: float, *, n: int, sd_y: float) -> Glmnet:
    _check(("penalty", penalty), ("ridge_weight", ridge_weight), n, sd_y)
    l1, l2 = (1 - ridge_weight) / (2 * n), ridge_weight * sd_y / n
    return Glmnet(penalty * (l1 + l2), l1 / (l1 + l2))


def from_sklearn(alpha: float, l1_ratio: float = 1.0, *, n: int) -> Penalty:
    _check(("alpha", alpha), ("l1_ratio", l1_ratio), n, 1.0)
    return from_glmnet(alpha, l1_ratio, n=n, sd_y=1.0)


def to_sklearn(penalty: float, ridge_weight: float = 0.0, *, n: int) -> Sklearn:
    return Sklearn(*to_glmnet(penalty, ridge_weight, n=n, sd_y=1.0))


def _check(size: tuple[str, float], mix: tuple[str, float], n: int, sd_y: float) -> None:
    for (key, value), sound, wanted in [
        (size, size[1] >= 0, "0 or more"),
        (mix, 0 <= mix[1] <= 1, "between 0 and 1"),
        (("n", n), n > 0, "positive"),
        (("sd_y", sd_y), sd_y > 0, "positive"),
    ]:
        if not sound:
            raise OptionError(key, f"is {value}, but it should be {wanted}.")
