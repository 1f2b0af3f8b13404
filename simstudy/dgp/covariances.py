"""The covariance matrices of the designs. The structured ones never form a p × p array."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Matrix, Vector, read_only
from simstudy.core.options import Number
from simstudy.core.weights import Diagonal, Identity, Weight, given_weight

Correlation = Annotated[Number, Field(gt=-1, lt=1)]
ClusterCorrelation = Annotated[Number, Field(ge=0, lt=1)]


@dataclass(frozen=True, eq=False)
class AR1Correlation(Weight):
    """Entries rho^|i − j|; F is the Cholesky factor."""

    rho: float

    def root(self, rows: Matrix) -> Matrix:
        kernel = _kernels().ar1_backwards
        return kernel(_one_layout(rows), self.rho, np.empty(rows.shape))  # type: ignore[no-any-return]

    def colour(self, rows: Matrix) -> Matrix:
        kernel = _kernels().ar1_forwards
        return kernel(_one_layout(rows), self.rho, np.empty(rows.shape))  # type: ignore[no-any-return]


@cache
def _kernels() -> Any:
    """Imported late, so that a normal-means study never loads the compiler."""
    return import_module("simstudy.solvers.columns")


def _one_layout(rows: Matrix) -> Matrix:
    """Each other layout would be compiled again."""
    return read_only(np.ascontiguousarray(rows, float))


@dataclass(frozen=True, eq=False)
class EqualCorrelation(Weight):
    """Ones on the diagonal and rho off it; F is the symmetric square root."""

    rho: float

    def root(self, rows: Matrix) -> Matrix:
        across, along = math.sqrt(1 - self.rho), math.sqrt(1 + (self.size - 1) * self.rho)
        result: Matrix = across * rows
        result += (along - across) / self.size * np.einsum("ij->i", rows)[:, None]
        return result


@dataclass(frozen=True, eq=False)
class SampleCovariance(Weight):
    """The centred X'X/n. F has min(n, p) columns, and is formed on first use."""

    X: Matrix

    @cached_property
    def F(self) -> Matrix:
        rows = centred(self.X) / math.sqrt(len(self.X))
        return np.transpose(np.linalg.qr(rows, mode="r") if len(rows) > self.size else rows)

    def root(self, rows: Matrix) -> Matrix:
        return rows @ self.F

    def root_by_row(self, rows: Matrix) -> Matrix:
        return self.root(rows[:, None])[:, 0]

    def colour(self, rows: Matrix) -> Matrix:
        return rows @ self.F.T

    def form(self, vector: Vector) -> float:
        used, n = np.flatnonzero(vector), len(self.X)
        # A long table is worth reducing once, for all the scenarios that share it.
        F = self.F[used] if n > 20 * self.size else centred(self.X[:, used]).T / math.sqrt(n)
        signal, gross = vector[used] @ F, np.abs(vector[used]) @ np.abs(F)
        # Collinear columns, such as shares that sum to one, cancel only to round-off.
        return float(signal @ signal) if signal @ signal > 1e-26 * (gross @ gross) else 0.0


def centred(X: Matrix) -> Matrix:
    """The first row goes first, so that a large mean costs no digits and a constant leaves 0."""
    shifted: Matrix = X - X[0]
    shifted -= shifted.mean(axis=0)
    return shifted


def given_covariance(entries: object, key: str, *, singular_allowed: bool = False) -> Weight:
    """A user's matrix or its diagonal, in the simplest form that holds it."""
    weight = given_weight(entries, key, singular_allowed=singular_allowed)
    matrix = np.asarray(entries, dtype=float)
    variances = matrix if matrix.ndim == 1 else matrix.diagonal()
    if np.count_nonzero(matrix) > np.count_nonzero(variances):
        return weight
    if (variances == 1).all():
        return Identity(weight.size)
    return Diagonal(weight.size, np.sqrt(variances.clip(min=0)))
