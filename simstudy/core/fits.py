"""What an estimator returns: `Fits` for a block, and `Fit` for one data set."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from simstudy.core.arrays import Matrix, Vector, as_matrix, column_names
from simstudy.core.errors import InputError
from simstudy.core.outputs import Outputs


@dataclass(frozen=True, eq=False)
class Curve:
    """A tuning criterion along falling penalties."""

    penalties: Vector
    values: Vector
    se: Vector | None = None  # K-fold only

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


@dataclass(frozen=True, eq=False)
class Fits(Outputs):
    """The coefficients of a block of replications: slopes, or normal means."""

    coef: Matrix  # (replications, p), in the data's units
    intercept: Vector | None = None  # (replications,)
    penalty: float | None = None
    ridge_weight: float | None = None
    curve: Curve | None = None
    inference: Inference | None = None


@dataclass(frozen=True, eq=False)
class Fit:
    """An estimator fitted to one data set."""

    coef: Vector
    intercept: float
    penalty: float | None = None
    ridge_weight: float | None = None
    names: tuple[str, ...] | None = None  # of a DataFrame's columns
    curve: Curve | None = field(default=None, repr=False)  # the criterion that chose the penalty
    inference: Inference | None = field(default=None, repr=False)

    def predict(self, X: Any) -> Vector:
        """Fitted values at new rows. A DataFrame's columns are matched by name."""
        fitted: Vector = self._rows(X) @ self.coef + self.intercept
        return fitted

    def predict_se(self, X: Any) -> Vector:
        """The standard errors of those fitted values."""
        return self._linear().standard_errors(self._rows(X), with_intercept=True).ravel()

    @property
    def se(self) -> Vector:
        """The slopes' standard errors."""
        return self._linear().slope_errors()

    @property
    def covariance(self) -> Matrix:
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
        if self.names and len(self.names) > 1 and hasattr(X, "to_frame"):
            X = X.to_frame().T  # one row of a DataFrame, whose labels are column names too
        given = column_names(X)
        if self.names and given and given != self.names:
            if missing := [name for name in self.names if name not in given]:
                raise InputError(f"X lacks the column {missing[0]!r}, which the fit used.")
            X = X[[X.columns[given.index(name)] for name in self.names]]
        rows = as_matrix(X, "X")
        if np.ndim(X) == 1 and len(self.coef) > 1:
            rows = rows.T
        if rows.shape[1] != len(self.coef):
            raise InputError(f"X has {rows.shape[1]} columns, but the fit has {len(self.coef)}.")
        return rows


@dataclass(frozen=True, eq=False)
class Path:
    """Coefficients along falling penalties, in the data's units."""

    penalties: Vector
    coef: Matrix  # (penalties, p)
    intercept: Vector
    tau: Vector  # the size of the constraint that gives the same fit
