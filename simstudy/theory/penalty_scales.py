"""Penalties to and from the scales of glmnet and scikit-learn.

All three programs minimise ‖y − a − Xβ‖² + ℓ₁‖β‖₁ + ℓ₂‖β‖₂², up to a constant factor.
"""

from typing import Any, NamedTuple

from simstudy.core.arrays import as_vector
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


def from_glmnet(
    lambda_: float, alpha: float, *, n: int, sd_y: float, penalty_factor: Any = None
) -> Penalty:
    """Convert glmnet's tuning parameters to ours.

    Args:
        lambda_: glmnet's `lambda`.
        alpha: glmnet's `alpha`, which is 1 for the Lasso and 0 for ridge.
        n: The number of rows.
        sd_y: The standard deviation of y, with divisor n. Without an intercept, give √mean(y²).
        penalty_factor: glmnet's `penalty.factor`, if the Lasso has one. glmnet divides it by its
            mean, while `Lasso(weights=penalty_factor)` uses it as given.

    Returns:
        The `penalty` and the `ridge_weight` that give the same fit.

    Example:
        >>> import simstudy
        >>> simstudy.from_glmnet(0.1, alpha=0.5, n=100, sd_y=2.0)
        Penalty(penalty=12.5, ridge_weight=0.2)
    """
    _check(("lambda_", lambda_), ("alpha", alpha), n, sd_y)
    l1, l2 = 2 * n * alpha, n * (1 - alpha) / sd_y
    return Penalty(lambda_ * (l1 + l2) / _mean_factor(penalty_factor, alpha == 1), l2 / (l1 + l2))


def to_glmnet(
    penalty: float, ridge_weight: float, *, n: int, sd_y: float, penalty_factor: Any = None
) -> Glmnet:
    """Convert our tuning parameters to glmnet's.

    Args:
        penalty: Our penalty.
        ridge_weight: Our ridge weight, which is 0 for the Lasso and 1 for ridge.
        n: The number of rows.
        sd_y: The standard deviation of y, with divisor n. Without an intercept, give √mean(y²).
        penalty_factor: glmnet's `penalty.factor`, if the Lasso has one. glmnet divides it by its
            mean, while `Lasso(weights=penalty_factor)` uses it as given.

    Returns:
        The `lambda_` and the `alpha` that give the same fit.

    Example:
        >>> import simstudy
        >>> simstudy.to_glmnet(20, 0, n=100, sd_y=2.0, penalty_factor=[1, 3])
        Glmnet(lambda_=0.2, alpha=1.0)
    """
    _check(("penalty", penalty), ("ridge_weight", ridge_weight), n, sd_y)
    l1, l2 = (1 - ridge_weight) / (2 * n), ridge_weight * sd_y / n
    penalty *= _mean_factor(penalty_factor, ridge_weight == 0)
    return Glmnet(penalty * (l1 + l2), l1 / (l1 + l2))


def from_sklearn(alpha: float, l1_ratio: float = 1.0, *, n: int) -> Penalty:
    """Convert the parameters of scikit-learn's `Lasso` or `ElasticNet` to ours.

    scikit-learn does not scale the columns, so match it with `standardize=False`.

    Args:
        alpha: scikit-learn's `alpha`.
        l1_ratio: scikit-learn's `l1_ratio`, which is 1 for the Lasso.
        n: The number of rows.

    Returns:
        The `penalty` and the `ridge_weight` that give the same fit.

    Example:
        >>> import simstudy
        >>> simstudy.from_sklearn(0.1, n=100)
        Penalty(penalty=20.0, ridge_weight=0.0)
    """
    _check(("alpha", alpha), ("l1_ratio", l1_ratio), n, 1.0)
    return from_glmnet(alpha, l1_ratio, n=n, sd_y=1.0)


def to_sklearn(penalty: float, ridge_weight: float = 0.0, *, n: int) -> Sklearn:
    """Convert our tuning parameters to those of scikit-learn's `Lasso` or `ElasticNet`.

    Args:
        penalty: Our penalty, on columns that are not scaled (`standardize=False`).
        ridge_weight: Our ridge weight, which is 0 for the Lasso.
        n: The number of rows.

    Returns:
        The `alpha` and the `l1_ratio` that give the same fit.

    Example:
        >>> import simstudy
        >>> simstudy.to_sklearn(20, n=100)
        Sklearn(alpha=0.1, l1_ratio=1.0)
    """
    return Sklearn(*to_glmnet(penalty, ridge_weight, n=n, sd_y=1.0))


def _mean_factor(penalty_factor: Any, is_lasso: bool) -> float:
    if penalty_factor is None:
        return 1.0
    if not is_lasso:
        raise OptionError("penalty_factor", "converts for the Lasso only, which alone has weights.")
    factors = as_vector(penalty_factor, "penalty_factor")
    if factors.min() < 0 or not factors.any():
        raise OptionError("penalty_factor", "should hold numbers of 0 or more, not all zero.")
    return float(factors.mean())


def _check(size: tuple[str, float], mix: tuple[str, float], n: int, sd_y: float) -> None:
    for (key, value), sound, wanted in [
        (size, size[1] >= 0, "0 or more"),
        (mix, 0 <= mix[1] <= 1, "between 0 and 1"),
        (("n", n), n > 0, "positive"),
        (("sd_y", sd_y), sd_y > 0, "positive"),
    ]:
        if not sound:
            raise OptionError(key, f"is {value}, but it should be {wanted}.")
