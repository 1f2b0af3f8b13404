"""Ridge regression."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from simstudy.core.arrays import Matrix, Vector, as_codes, as_matrix, as_vector
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import InputError, OptionError
from simstudy.core.fits import CoefficientPath, Fits
from simstudy.core.options import Labels, NonNegative, NonNegatives
from simstudy.core.truth import ExactError, NoiseCovariance, RegressionTruth, Truth
from simstudy.core.weights import Weight
from simstudy.estimators.error_kinds import Errors
from simstudy.estimators.linear import Sandwich, conditional_error
from simstudy.estimators.paths import RidgeCandidates, ridge_candidates
from simstudy.estimators.scaling import scaled_columns
from simstudy.estimators.tuning import IN_ORDER, Constrained
from simstudy.solvers.smoother import Smoother, group_ridge_smoother, ridge_smoother


@dataclass(frozen=True)
class Ridge(Constrained):
    """Ridge regression, which minimises ‖y − a − Xβ‖² + penalty·‖β‖₂².

    Args:
        penalty: A number, a list with one for each group of columns, or a rule: "loo"
            (leave-one-out, the default), "cv", "1se", "validation", "oracle", "mallows", "aic",
            "bic" or "gcv".
        tau: In place of a penalty, minimise the sum of squares subject to ‖β‖₂² ≤ tau.
        groups: Each column's group. The penalties follow the order of the sorted labels.
        errors: The kind of standard errors that the fit has.
        grid: The penalties that a rule chooses from, used as given.
        folds: The number of folds of "cv" and "1se", or each row's fold.
        intercept: Whether to fit an intercept, which is never penalised.
        standardize: Whether to scale the columns to variance 1 before they are penalised.

    Example:
        >>> import simstudy
        >>> print(simstudy.Ridge(4).fit([-1, -1, 1, 1], [-2, -2, 2, 2]).coef.round(2))
        [1.]
    """

    default_rule = "loo"

    penalty: Annotated[NonNegative | NonNegatives | str, IN_ORDER] | None = None
    _: KW_ONLY
    groups: Labels | None = None
    errors: Errors = "robust"

    @property
    def offers(self) -> type[RidgeCandidates]:
        return RidgeCandidates

    @property
    def is_linear(self) -> bool:
        """Whether the penalty is fixed, which makes the fit linear in y."""
        return self.tuner is None and self.tau is None

    def check(self) -> None:
        super().check()
        if not isinstance(self.penalty, tuple):
            self.refuse_unused("unless penalty is a list, with one for each group", "groups")
        elif self.groups is not None and len(set(self.groups)) != len(self.penalty):
            count = len(set(self.groups))
            raise OptionError("penalty", f"needs one value for each of the {count} groups.")

    def obstacle(self, n: int, p: int) -> str | None:
        if isinstance(self.penalty, tuple) and len(self.groups or self.penalty) != p:
            if self.groups:
                raise OptionError("groups", f"needs one label for each of the {p} columns.")
            raise OptionError(
                "penalty",
                f"is a list, so it needs `groups` or one value for each of the {p} columns."
                " To sweep it, leave out the brackets.",
            )
        return super().obstacle(n, p)

    def takes_blocks(self, truth: Truth) -> bool:
        return self.is_linear

    def fit_block(self, data: Sample) -> Fits:
        sample, curve = self.scaled(data), None
        penalty: Any = self.penalty
        if not self.is_linear:
            candidates = ridge_candidates(data, self.intercept, self.standardize)
            if self.tuner:
                _, penalty, curve = self.tuner.choose([candidates], data, self.penalties)
            else:
                penalty = candidates.path.penalty_for(self.tau or 0.0)
            coef = candidates.solve(np.array([penalty]))
        elif isinstance(penalty, tuple):
            smoother = self._smoother(data.regressors, penalty)()
            coef = sample.Y @ smoother.span.U @ smoother.loadings.T
        else:
            coef = sample.columns.spectrum.solve(sample.Y, penalty)
        return sample.fits(
            coef,
            penalty=None if isinstance(penalty, tuple) else penalty,
            curve=curve,
            inference=Sandwich(sample, self._smoother(data.regressors, penalty), self.errors),
        )

    def _path(self, data: Sample, penalties: Vector | None) -> CoefficientPath:
        if isinstance(self.penalty, tuple):
            raise InputError("A path has one penalty for all columns: use Ridge().path.")
        path = ridge_candidates(data, self.intercept, self.standardize).path
        grid = path.default_grid() if penalties is None else penalties
        return self.scaled(data).path(grid, path.coefficients(grid), path.tau(grid))

    def bias_and_variance(
        self, X: Any, beta: Any, noise: Any = 1.0, *, clusters: Any = None, correlation: float = 0.0
    ) -> tuple[Vector, Matrix]:
        """Compute the exact bias and variance matrix given X, at a fixed penalty.

        Args:
            X: The regressors, n rows by p columns.
            beta: The true slopes.
            noise: The errors' variance: one number, or one for each row.
            clusters: Each row's cluster.
            correlation: The correlation of two errors in the same cluster.

        Returns:
            The bias of the slopes, and their variance matrix.

        Example:
            >>> import simstudy
            >>> bias, variance = simstudy.Ridge(4).bias_and_variance([-1, -1, 1, 1], [2])
            >>> print(bias.round(2), variance.round(4))
            [-1.] [[0.0625]]
        """
        if not self.is_linear:
            raise InputError("The exact bias and variance need a fixed penalty.")
        regressors = Regressors(as_matrix(X, "X"))
        n, p = regressors.X.shape
        self.obstacle(n, p)
        variances = as_vector(np.full(n, noise) if np.ndim(noise) == 0 else noise, "noise", n)
        if (variances < 0).any():
            raise InputError("noise holds a negative variance.")
        if not 0 <= correlation <= (clusters is not None):
            raise InputError("correlation must lie between 0 and 1, and needs clusters.")
        codes = None if clusters is None else as_codes(clusters, "clusters", n)
        covariance = NoiseCovariance(np.sqrt(variances), codes, correlation)
        bias, root = self._conditional_error(regressors, as_vector(beta, "beta", p), covariance)
        return bias, root @ root.T

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        assert isinstance(truth, RegressionTruth)
        if self.penalty == 0:
            return self.unpenalised.exact(truth, weight)
        if not self.is_linear or truth.redrawn or not (truth.fixed and truth.fixed_noise):
            return None
        moments = self._conditional_error(truth.fixed, truth.coef, truth.fixed_noise)
        return ExactError.from_root(*moments, weight)

    def _smoother(self, regressors: Regressors, penalty: Any) -> Callable[[], Smoother]:
        spectrum = scaled_columns(regressors, self.intercept, self.standardize).spectrum
        if not isinstance(penalty, tuple):
            return partial(ridge_smoother, spectrum, min(penalty, 1e300), regressors.clusters)
        groups = as_codes(self.groups or range(spectrum.p), "groups", spectrum.p)
        arguments = spectrum.Z, self.intercept, np.array(penalty)[groups], regressors.clusters
        return partial(regressors.shared, self, partial(group_ridge_smoother, *arguments))

    def _conditional_error(
        self, regressors: Regressors, beta: Vector, noise: NoiseCovariance
    ) -> tuple[Vector, Matrix]:
        columns = scaled_columns(regressors, self.intercept, self.standardize)
        smoother = self._smoother(regressors, self.penalty)()
        return conditional_error(columns, smoother, regressors, beta, noise)
