"""The adaptive Lasso."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.core.draws import Sample
from simstudy.core.fits import CoefficientPath, Fits
from simstudy.core.options import Positive
from simstudy.estimators.paths import LassoCandidates, lasso_candidates, ridge_candidates
from simstudy.estimators.rules import LeaveOneOut
from simstudy.estimators.tuning import Penalised, PenaltyOption


@dataclass(frozen=True)
class AdaptiveLasso(Penalised):
    """Zou's adaptive Lasso, which minimises ‖y − a − Xβ‖² + penalty·Σ |βⱼ|/|bⱼ|^power.

    The first estimate b is OLS on the scaled columns, or ridge tuned by leave-one-out when
    p ≥ n/2. It is computed once, on all rows, so the folds of cross-validation share it.

    Args:
        penalty: A number, or a rule: "cv", "1se", "validation", "oracle", "aic", "bic", "ebic"
            or "gcv".
        power: How much harder a column with a small first estimate is penalised.
        grid: The penalties that a rule chooses from, used as given.
        folds: The number of folds of "cv" and "1se", or each row's fold.
        intercept: Whether to fit an intercept, which is never penalised.
        standardize: Whether to scale the columns to variance 1 before they are penalised.

    Example:
        >>> import simstudy
        >>> X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        >>> print(simstudy.AdaptiveLasso(12).fit(X, [-3.5, -2.5, 2.5, 3.5]).coef.round(2))
        [2.5 0. ]
    """

    penalty: PenaltyOption = "cv"
    power: Positive = 1.0

    def fit_block(self, data: Sample) -> Fits:
        return self.fit_along(self._candidates(data), data)

    def _path(self, data: Sample, penalties: Vector | None) -> CoefficientPath:
        return self._candidates(data).as_path(penalties)

    def _candidates(self, data: Sample) -> LassoCandidates:
        ridge = ridge_candidates(data, self.intercept, self.standardize)
        n, p = data.X.shape
        if 2 * p < n:
            first = ridge.spectrum.solve(ridge.sample.Y, 0.0)[0]
        else:
            first = ridge.solve(np.array([LeaveOneOut().choose([ridge], data).setting]))[0]
        with np.errstate(divide="ignore", over="ignore"):  # an infinite weight excludes its column
            weights = np.abs(first) ** -self.power
        given = tuple(weights.tolist()) if first.any() else None
        return lasso_candidates(data, self.intercept, self.standardize, given)
