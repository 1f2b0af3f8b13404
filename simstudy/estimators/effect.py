"""What the estimators of a treatment effect share: their data, their checks and their last step."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, column_names, read_only, squared_norms
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import FitError, InputError
from simstudy.core.fits import matching_rows
from simstudy.core.outputs import Estimate, Outputs
from simstudy.core.treatment_truth import EFFECT
from simstudy.core.truth import Truth
from simstudy.estimators.base import Method, as_response, as_sample
from simstudy.estimators.equations import Equation
from simstudy.estimators.error_kinds import Errors
from simstudy.estimators.least_squares import least_squares
from simstudy.estimators.scaling import scaled

COLLINEAR = 1e-13  # a share of d's variance that counts as no residual at all
_NOT_IDENTIFIED = (
    "The treatment d is collinear with the controls, so its effect cannot be told from theirs:"
    " take d itself, and any columns that add up to it, out of X."
)


@dataclass(frozen=True)
class EffectEstimator(Method):
    """An estimator of θ in y = θd + X'β + e. A subclass writes `estimate`."""

    errors: Errors = field(default="robust", kw_only=True)

    @abstractmethod
    def estimate(self, sample: Sample) -> Outputs:
        """Estimate the effect on one sample whose treatment varies."""

    def obstacle(self, n: int, p: int) -> str | None:
        """Return the reason why this cannot be fitted to n rows and p controls, if there is one."""
        return "it needs three rows or more" if n < 3 else None

    @property
    def uses_validation(self) -> bool:
        """Whether it is tuned on validation rows."""
        return False

    @property
    def further_numbers(self) -> tuple[str, ...]:
        return ("controls",)

    def skip_reason(self, truth: Truth) -> str | None:
        if truth.treatment_shape is None:
            return "it needs data named X, y and d, and an estimand named effect"
        return self.obstacle(*truth.treatment_shape)

    def fit_block(self, data: Sample) -> Outputs:
        if problem := data.shared("treatment problem", lambda: _treatment_problem(data)):
            raise FitError(problem)
        return self.estimate(data)

    def fit(
        self, X: Any, y: Any, d: Any, *, clusters: Any = None, seed: int = 0, validation: Any = None
    ) -> Estimate:
        """Estimate the effect of d on y, given the controls X.

        Args:
            X: The controls, in n rows and p columns: an array, a list or a DataFrame.
            y: The n values of the outcome.
            d: The n values of the treatment.
            clusters: Each row's cluster, for cluster-robust errors and for the folds.
            seed: The seed that draws any folds.
            validation: Further data `(X, y, d)`, for the penalty rule "validation".

        Returns:
            The effect and its standard error. The interval that they give is normal.

        Example:
            >>> import simstudy
            >>> X, d = [[0], [1], [2], [3], [4]], [1, 0, 0, 1, 1]
            >>> effect = simstudy.LongRegression().fit(X, [2, 1, 2, 5, 6], d)
            >>> round(effect.value, 2)
            2.0
        """
        sample, name = as_sample(X, y, clusters, seed), type(self).__name__
        sample = replace(sample, d=as_response(X, d, "d", len(sample.X))[0])
        if column_names(X):
            sample = replace(sample, given={**sample.by_name(), "X": X})
        if self.is_oracle:
            raise InputError(f"{name} needs the truth here, so it runs in studies only.")
        if reason := self.obstacle(*sample.X.shape):
            raise InputError(f"{name} does not apply here: {reason}.")
        if problem := _treatment_problem(sample, whole_span=True):
            raise InputError(problem)
        if self.uses_validation:
            further = _validation_sample(validation, column_names(X), sample.X.shape[1])
            sample = replace(sample, draw_validation=lambda _: further)
        elif validation is not None:
            raise InputError('validation has no effect unless the rule is "validation".')
        return self.estimate(sample).estimates[EFFECT]

    def controlling_for(self, sample: Sample, controls: Indices) -> Outputs:
        """Return OLS of the sample's y on d and these controls."""
        check_variation(sample, residual(Equation.TREATMENT.sample(sample), controls))
        X = np.column_stack([treatment_of(sample), sample.X[:, controls]])
        return self.first_slope(X, sample.y, sample, controls=len(controls))

    def first_slope(
        self, X: Matrix, y: Vector, sample: Sample, *, intercept: bool = True, **numbers: float
    ) -> Outputs:
        """Return the first slope of OLS of y on X as the effect, with these further numbers.

        The regression has an intercept if asked, and takes its clusters from the sample.
        """
        regressors = Regressors(read_only(np.ascontiguousarray(X)), sample.regressors.clusters)
        data = scaled(Sample(regressors, y[None]), intercept, standardize=True)
        fits = least_squares(data, self.errors)
        assert fits.inference
        if fits.inference.df > len(y) - 0.5:
            raise FitError(_saturated(X.shape[1] - 1))
        se = fits.inference.standard_errors(np.eye(1, X.shape[1]))
        effect = Estimate(float(fits.coef[0, 0]), float(se[0, 0]))
        return Outputs(estimates={EFFECT: effect}, numbers=numbers)


def treatment_of(sample: Sample) -> Vector:
    assert sample.d is not None
    return sample.d


def residual(sample: Sample, controls: Indices) -> Vector:
    """Return the residual of a response from OLS on these controls and an intercept."""

    def compute() -> Vector:
        data = scaled(sample, True, True)
        spectrum = data.columns.only(controls).spectrum
        if len(controls) > len(data.y) - 2 and len(spectrum.d) > len(data.y) - 2:
            raise FitError(_saturated(len(controls)))
        return np.asarray(data.y - spectrum.Z @ spectrum.solve(data.Y, 0.0)[0])

    return sample.shared(("residual", controls.tobytes()), compute)


def check_variation(sample: Sample, unexplained: Vector) -> None:
    """Raise a FitError if the controls leave none of the treatment unexplained."""
    if np.mean(unexplained**2) <= COLLINEAR * treatment_of(sample).var():
        raise FitError(_NOT_IDENTIFIED)


def _saturated(controls: int) -> str:
    return (
        f"With {controls} controls the regression fits every row, which leaves no residuals:"
        " choose a larger penalty, or a rule that selects fewer, such as plugin."
    )


def _treatment_problem(sample: Sample, whole_span: bool = False) -> str | None:
    """Return why the effect is not identified, if d is constant or a copy of a control.

    A Lasso would shrink the copy or leave it out, and so hide the problem. With `whole_span`,
    also look for d among all combinations of the controls, unless they are enough to span
    everything. A combination that a Lasso selects is then caught by `check_variation`.
    """
    data = scaled(Equation.TREATMENT.sample(sample), True, True)
    if not data.y.any():
        return "The treatment d is constant, so its effect cannot be estimated: d must vary."
    spectrum, d = data.columns.spectrum, data.y / np.linalg.norm(data.y)
    explained = (d @ spectrum.Z) ** 2 / spectrum.n
    if explained.max() >= 1 - COLLINEAR:
        return (
            f"The treatment d is collinear with column {explained.argmax()} of X (counting from 0),"
            " so its effect cannot be told from that column's: take the column out of X."
        )
    if whole_span and spectrum.p < spectrum.n - 1:
        rest = d - spectrum.Z @ spectrum.solve(d[None], 0.0)[0]
        return _NOT_IDENTIFIED if squared_norms(rest[None])[0] <= COLLINEAR else None
    return None


def _validation_sample(validation: Any, names: tuple[str, ...] | None, p: int) -> Sample:
    if not isinstance(validation, tuple | list) or len(validation) != 3:
        raise InputError("This rule needs further rows: pass validation=(X, y, d) to fit.")
    X, y, d = validation
    rows = matching_rows(X, names, p, "validation's X")
    Y = as_response(X, y, "validation's y", len(rows))
    return Sample(Regressors(rows), Y, as_response(X, d, "validation's d", len(rows))[0])
