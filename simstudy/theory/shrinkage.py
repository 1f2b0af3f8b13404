"""Exact error moments of the estimators (1 − w(Q))·θ̂, where Q = θ̂'V⁻¹θ̂.

For normal θ̂ and any function f, with Q_ν noncentral χ² on ν degrees of freedom,

    E[f(Q)·θ̂] = θ·E[f(Q_{K+2})]    and    E[f(Q)·θ̂θ̂'] = V·E[f(Q_{K+2})] + θθ'·E[f(Q_{K+4})].

So the first two moments of w, at two degrees of freedom, give the bias and the whole variance.
"""

from collections.abc import Callable

import numpy as np
import scipy  # it loads scipy.special on first use, so workers that only fit never pay for that

from simstudy.core.arrays import Vector, squared_norms
from simstudy.core.truth import ExactError, MeansTruth
from simstudy.core.weights import Diagonal, Identity, Weight

# E[w] and E[w²] when Q is central χ², at each of these degrees of freedom.
WeightMoments = Callable[[Vector], tuple[Vector, Vector]]


def stein_weight(c: float, scale_df: int | None = None) -> WeightMoments:
    """w = c·s/Q, where s is 1, or an independent χ²ₘ/m when the scale is estimated."""
    inflation = 1 if scale_df is None else (scale_df + 2) / scale_df
    return lambda df: (c / (df - 2), inflation * c**2 / ((df - 2) * (df - 4)))


def positive_part_weight(c: float) -> WeightMoments:
    """w = min(1, c/Q)."""

    def moments(df: Vector) -> tuple[Vector, Vector]:
        below = scipy.special.chdtr(df, c)
        first = c * scipy.special.chdtrc(df - 2, c) / (df - 2)
        return below + first, below + c**2 * scipy.special.chdtrc(df - 4, c) / ((df - 2) * (df - 4))

    return moments


def pretest_weight(c: float) -> WeightMoments:
    """w = 1{Q ≤ c}."""
    return lambda df: (scipy.special.chdtr(df, c), scipy.special.chdtr(df, c))


def chi_squared_critical(df: int, level: float) -> float:
    return float(scipy.special.chdtri(df, level))


def wald_critical(q: int, scale_df: int, level: float) -> float:
    """Return the critical value of a Wald statistic with an estimated scale: q times that of F."""
    share = float(scipy.special.betaincinv(scale_df / 2, q / 2, level))
    return scale_df * (1 - share) / share if share else np.inf


def fixed_shrinkage_error(w: float, truth: MeansTruth, weight: Weight) -> ExactError:
    """This one needs two moments of θ̂ only."""
    return _error(truth, weight, w, (1 - w) ** 2, 0.0)


def shrinkage_error(moments: WeightMoments, truth: MeansTruth, weight: Weight) -> ExactError:
    # A noncentral χ² is a Poisson mixture of central ones.
    mean = truth.noncentrality / 2
    reach = 12 * np.sqrt(mean) + 40
    counts = np.arange(int(max(mean - reach, 0)), int(mean + reach))
    chances = np.exp(scipy.special.xlogy(counts, mean) - mean - scipy.special.gammaln(counts + 1))
    chances /= chances.sum()
    w, w_squared = (chances @ part for part in moments(truth.p + 2 + 2.0 * counts))
    far_w, far_w_squared = (chances @ part for part in moments(truth.p + 4 + 2.0 * counts))
    along_theta = far_w_squared - w**2 + 2 * (w - far_w)
    return _error(truth, weight, w, 1 - 2 * w + w_squared, along_theta)


def _error(truth: MeansTruth, weight: Weight, w: float, of_V: float, of_theta: float) -> ExactError:
    """Bias −wθ and variance of_V·V + of_theta·θθ'."""
    V, theta = truth.covariance, truth.coef
    if isinstance(V, Identity | Diagonal):
        variances = V.root(np.ones((1, truth.p)))[0] ** 2
    else:
        variances = squared_norms(V.factor())
    trace = truth.p if weight is truth.weight else squared_norms(weight.root(V.factor().T)).sum()
    return ExactError(
        -w * theta,
        of_V * variances + of_theta * theta**2,
        float(of_V * trace + of_theta * weight.form(theta)),
    )
