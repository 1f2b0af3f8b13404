"""Ridge regression."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from simstudy.core.arrays import Matrix, Vector, as_codes, as_matrix, as_vector
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import InputError, OptionError
from simstudy.core.fits import Curve, Fits, Path
from simstudy.core.options import Labels, NonNegative, NonNegatives
from simstudy.core.truth import ExactError, NoiseCovariance, RegressionTruth, Tail, Truth
from simstudy.core.weights import Weight
from simstudy.estimators import tuning
from simstudy.estimators.linear import Errors, Sandwich, conditional_error
from simstudy.estimators.scaling import scaled_columns
from simstudy.solvers.ridge_path import RidgePath
from simstudy.solvers.smoother import Smoother, group_ridge_smoother, ridge_smoother


@dataclass(frozen=True)
class Ridge(tuning.Penalised):
    """Ridge regression: minimises ‖y − a − Xβ‖² + penalty·‖β‖₂².

    The penalty is a number, a list with one for each group of columns, or a rule: "loo"
    (leave-one-out, the default), "mallows", "cv" (K-fold) or "1se". Or give `tau`, to minimise
    the sum of squares subject to ‖β‖₂² ≤ tau.
    """

    penalty: NonNegative | NonNegatives | Literal["loo", "mallows", "cv", "1se"] | None = None
    _: KW_ONLY
    tau: NonNegative | None = None
    groups: Labels | None = None  # each column's group; penalties follow the sorted labels
    errors: Errors = "robust"

    @property
    def rule(self) -> Any:
        return tuning.rule_of(self.penalty, self.tau, "loo")

    def check(self) -> None:
        self.check_rule(self.rule)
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
        if self.rule == "mallows" and p + self.intercept >= n:
            return f"Mallows needs residual degrees of freedom, but p = {p} and n = {n}"
        return super().obstacle(n, p)

    def takes_blocks(self, truth: Truth) -> bool:
        return not isinstance(self.rule, str)

    def fit_block(self, data: Sample) -> Fits:
        sample, penalty, curve = self.scaled(data), self.rule, None
        if isinstance(penalty, str):
            path = self._path(data)
            if penalty == "tau":
                penalty = path.penalty_for(self.tau or 0.0)
            else:
                curve = self.curve(data, path)
                penalty = tuning.chosen_penalty(curve, penalty)
            coef = path.coefficients(np.array([penalty]))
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

    def curve(self, data: Sample, path: RidgePath) -> Curve:
        """The criterion that this rule minimises."""
        if self.rule in tuning.K_FOLD:
            criterion = tuning.k_fold(path, self.held_out_rows(data))
        else:
            values = path.leave_one_out if self.rule == "loo" else path.mallows

            def criterion(penalties: Vector, /) -> Curve:
                return Curve(penalties, values(penalties))

        return self.search(criterion, lambda: tuning.refined(criterion, path.default_grid()))

    def path(self, X: Any, y: Any, penalties: Any = None) -> Path:
        """The fits at these penalties, or across the whole range in which they change."""
        if isinstance(self.penalty, tuple):
            raise InputError("A path has one penalty for all columns: use Ridge().path.")
        data = self.sample(X, y)
        path, penalties = self._path(data), self.grid if penalties is None else penalties
        grid = path.default_grid() if penalties is None else tuning.falling(penalties)
        return self.scaled(data).path(grid, path.coefficients(grid), path.tau(grid))

    def bias_and_variance(
        self, X: Any, beta: Any, noise: Any = 1.0, *, clusters: Any = None, correlation: float = 0.0
    ) -> tuple[Vector, Matrix]:
        """The exact bias and variance matrix given X, at a fixed penalty.

        `noise` is the errors' variance: one number, or one for each row. Errors in the same
        cluster have the given correlation.
        """
        if isinstance(self.rule, str):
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
        if self.rule == 0:
            return self.unpenalised.exact(truth, weight)
        if isinstance(self.rule, str) or truth.redrawn or not (truth.fixed and truth.fixed_noise):
            return None
        moments = self._conditional_error(truth.fixed, truth.coef, truth.fixed_noise)
        return ExactError.from_root(*moments, weight)

    def tail(self, truth: Truth) -> Tail:
        return self.unpenalised.tail(truth) if self.rule == 0 else super().tail(truth)

    def _path(self, data: Sample) -> RidgePath:
        sample = self.scaled(data)
        return RidgePath(sample.columns.spectrum, sample.y, sample.clusters)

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
        smoother = self._smoother(regressors, self.rule)()
        return conditional_error(columns, smoother, regressors, beta, noise)
