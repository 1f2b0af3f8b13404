"""What an estimator returns: `Fits` for a block, and `Fit` for one data set."""

from __future__ import annotations  # so that help() shows short names for the array types

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from simstudy.core.arrays import Matrix, Vector, as_matrix, column_names
from simstudy.core.draws import Data, Sample
from simstudy.core.errors import InputError
from simstudy.core.outputs import Outputs


@dataclass(eq=False)
class Curve:
    """A tuning criterion along a method's settings: falling penalties, or rising model sizes."""

    settings: Vector
    values: Vector
    se: Vector | None = None  # K-fold only

    @property
    def penalties(self) -> Vector:
        """The settings of a penalised method."""
        return self.settings

    @property
    def best(self) -> int:
        return int(self.values.argmin())


class Inference(Protocol):
    """The sampling variance of fits that are linear in y. Nothing is computed until asked for."""

    @property
    def df(self) -> float: ...

    def standard_errors(self, contrasts: Matrix, with_intercept: bool = False) -> Matrix:
        """(replications, contrasts): of contrasts · β̂, plus the intercept if asked."""

    def slope_errors(self) -> Vector:
        """The standard errors of all the slopes, in a block of one."""

    def covariance(self) -> Matrix:
        """Of the slopes, in a block of one."""


@dataclass(eq=False)
class Fits(Outputs):
    """The coefficients of a block of replications: slopes, or normal means."""

    coef: Matrix  # (replications, p), in the data's units
    intercept: Vector | None = None  # (replications,)
    penalty: float | None = None
    ridge_weight: float | None = None
    curve: Curve | None = None
    inference: Inference | None = None

    def intercepts(self, data: Data) -> Vector:
        """Return the intercepts on these data. Slopes alone have the intercept ȳ − x̄'β̂."""
        if self.intercept is not None:
            return self.intercept
        assert isinstance(data, Sample)
        mean_x = data.regressors.shared("column means", lambda: data.X.sum(axis=0) / len(data.X))
        return np.asarray(data.Y.sum(axis=1) / len(data.X) - self.coef @ mean_x)


@dataclass(frozen=True, eq=False)
class Fit:
    """An estimator fitted to one data set, as `Estimator.fit` returns it.

    Args:
        coef: The slopes, in the data's units.
        intercept: The intercept, which is zero if none was fitted.
        penalty: The penalty that was given or chosen, if the method has one.
        ridge_weight: The elastic net's weight on its ridge term.
        names: The names of the columns, if X was a DataFrame.
        curve: The criterion that a rule minimised, with its `settings`, `values` and `se`.
        inference: What `se`, `covariance`, `predict_se` and `df` are computed from.
        numbers: Further values that were given or chosen, such as the relaxed Lasso's `gamma`.

    Example:
        >>> import simstudy
        >>> fit = simstudy.OLS().fit([0, 1, 2, 3], [1, 3, 5, 7])
        >>> print(fit.coef.round(2), round(fit.intercept, 2), fit.predict([10]).round(2))
        [2.] 1.0 [21.]
    """

    coef: Vector
    intercept: float
    penalty: float | None = None
    ridge_weight: float | None = None
    names: tuple[str, ...] | None = None
    curve: Curve | None = field(default=None, repr=False)
    inference: Inference | None = field(default=None, repr=False)
    numbers: Mapping[str, float] = field(default_factory=dict)

    def predict(self, X: Any) -> Vector:
        """Return the fitted values at new rows X. A DataFrame's columns are matched by name."""
        fitted: Vector = self._rows(X) @ self.coef + self.intercept
        return fitted

    def predict_se(self, X: Any) -> Vector:
        """Return the standard errors of the fitted values at new rows X."""
        return self._linear().standard_errors(self._rows(X), with_intercept=True).ravel()

    @property
    def se(self) -> Vector:
        """The slopes' standard errors."""
        return self._linear().slope_errors()

    @property
    def covariance(self) -> Matrix:
        """The slopes' covariance matrix."""
        return self._linear().covariance()

    @property
    def df(self) -> float:
        """Effective degrees of freedom, the intercept included."""
        return self._linear().df

    def _linear(self) -> Inference:
        if self.inference is None:
            raise AttributeError(
                "Standard errors and degrees of freedom come with least squares, ridge,"
                " post-Lasso and subset selection only."
            )
        return self.inference

    def _rows(self, X: Any) -> Matrix:
        return matching_rows(X, self.names, len(self.coef))


def matching_rows(X: Any, names: tuple[str, ...] | None, p: int, label: str = "X") -> Matrix:
    """Return new rows with the p columns of a fit, matched by name if both sides have names."""
    if names and len(names) > 1 and hasattr(X, "to_frame"):
        X = X.to_frame().T  # one row of a DataFrame, whose labels are column names too
    given = column_names(X)
    if names and given and given != names:
        if missing := [name for name in names if name not in given]:
            raise InputError(f"{label} lacks the column {missing[0]!r}, which the fit used.")
        X = X[[X.columns[given.index(name)] for name in names]]
    rows = as_matrix(X, label)
    if np.ndim(X) == 1 and p > 1:
        rows = rows.T
    if rows.shape[1] != p:
        raise InputError(f"{label} has {rows.shape[1]} columns, but the fit has {p}.")
    return rows


@dataclass(frozen=True, eq=False)
class CoefficientPath:
    """Coefficients along falling penalties, in the data's units."""

    penalties: Vector
    coef: Matrix  # (penalties, p)
    intercept: Vector
    tau: Vector  # the size of the constraint that gives the same fit
