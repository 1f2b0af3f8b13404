"""Designs: how the regressors X arise."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, as_matrix
from simstudy.core.errors import OptionError
from simstudy.core.options import Numbers, Options, Table
from simstudy.core.weights import Identity, Weight
from simstudy.dgp.covariances import (
    AR1Correlation,
    ClusterCorrelation,
    Correlation,
    EqualCorrelation,
    SampleCovariance,
    centred,
    given_covariance,
)


@dataclass(frozen=True)
class Design(Options, ABC):
    """The law of X. A subclass writes `row_covariance`, `draw` and `describe`."""

    @abstractmethod
    def row_covariance(self, p: int) -> Weight:
        """Return the Σ of p regressors, when X is drawn anew in each replication."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, n: int, p: int, clusters: Indices | None) -> Matrix:
        """Return one X of n rows and p columns from rng, given the rows' clusters, if any."""

    @abstractmethod
    def describe(self) -> str:
        """Return a phrase that names the regressors."""

    def fixed(
        self, rng: np.random.Generator, n: int, p: int, clusters: Indices | None
    ) -> tuple[Matrix, Weight]:
        """Return the X that all replications share, and its centred X'X/n.

        It has n rows and p columns, and is drawn from rng, given the rows' clusters, if any.
        """
        X = self.draw(rng, n, p, clusters)
        return X, SampleCovariance(p, X)

    def row_mean(self, p: int) -> Vector:
        """Return the E[x] of p regressors, when X is drawn anew in each replication."""
        return np.zeros(p)

    def first_column(self, p: int) -> tuple[float, float]:
        """Return the mean and standard deviation of the first of p regressors."""
        return 0.0, 1.0

    @property
    def shape(self) -> tuple[int | None, int | None]:
        """The n and p that the design brings with it."""
        return None, None

    def check_shape(self, n: int, p: int) -> None:
        """Raise an OptionError, with the regression's key, if there is no such X of n by p."""

    def stored_numbers(self) -> int:
        """Return how many numbers the design itself keeps."""
        return 0


@dataclass(frozen=True)
class Gaussian(Design):
    """Rows N(0, Σ). Two rows of one cluster have covariance cluster_rho · Σ."""

    cluster_rho: ClusterCorrelation = field(default=0.0, kw_only=True)

    def draw(self, rng: np.random.Generator, n: int, p: int, clusters: Indices | None) -> Matrix:
        shocks = rng.standard_normal((n, p))
        if self.cluster_rho and clusters is not None:
            common = rng.standard_normal((clusters[-1] + 1, p))
            shocks *= math.sqrt(1 - self.cluster_rho)
            shocks += math.sqrt(self.cluster_rho) * common[clusters]
        return self.row_covariance(p).colour(shocks)

    def describe(self) -> str:
        within = f", correlated {self.cluster_rho:g} within clusters" if self.cluster_rho else ""
        return f"normal regressors {self.dependence()}{within}"

    @abstractmethod
    def dependence(self) -> str:
        """Return Σ in words."""


@dataclass(frozen=True)
class Independent(Gaussian):
    """Regressors that are independent standard normals, so that Σ = I.

    Args:
        cluster_rho: The correlation between two rows of one cluster. It needs clustered noise.

    Example:
        >>> import simstudy
        >>> simstudy.Independent().describe()
        'normal regressors independent of each other'
    """

    def row_covariance(self, p: int) -> Weight:
        return Identity(p)

    def dependence(self) -> str:
        return "independent of each other"


@dataclass(frozen=True)
class AR1(Gaussian):
    """Standard normal regressors with the correlations Σᵢⱼ = rho^|i − j|.

    Args:
        rho: The correlation between neighbouring columns.
        cluster_rho: The correlation between two rows of one cluster. It needs clustered noise.

    Example:
        >>> import simstudy
        >>> simstudy.AR1(0.7).describe()
        'normal regressors with AR(1) correlation 0.7'
    """

    rho: Correlation = 0.5

    def row_covariance(self, p: int) -> Weight:
        return AR1Correlation(p, self.rho) if self.rho else Identity(p)

    def dependence(self) -> str:
        return f"with AR(1) correlation {self.rho:g}"


@dataclass(frozen=True)
class Equicorrelated(Gaussian):
    """Standard normal regressors, every two of which have the same correlation.

    Args:
        rho: That correlation, which must exceed −1/(p − 1).
        cluster_rho: The correlation between two rows of one cluster. It needs clustered noise.

    Example:
        >>> import simstudy
        >>> simstudy.Equicorrelated(0.3).describe()
        'normal regressors with equal correlation 0.3'
    """

    rho: Correlation = 0.5

    def check_shape(self, n: int, p: int) -> None:
        if 1 + (p - 1) * self.rho <= 0:
            raise OptionError(
                "x.rho",
                f"is {self.rho:g}, so the correlation matrix is not positive definite:"
                f" with p = {p} it must exceed −1/(p − 1) = {-1 / (p - 1):.4g}.",
            )

    def row_covariance(self, p: int) -> Weight:
        return EqualCorrelation(p, self.rho) if self.rho else Identity(p)

    def dependence(self) -> str:
        return f"with equal correlation {self.rho:g}"


@dataclass(frozen=True)
class GivenCovariance(Gaussian):
    """Normal regressors with mean zero and a given covariance, whose size sets p.

    Args:
        covariance: The positive definite matrix Σ, or its diagonal.
        cluster_rho: The correlation between two rows of one cluster. It needs clustered noise.

    Example:
        >>> import simstudy
        >>> design = simstudy.GivenCovariance([[1, 0.5], [0.5, 2]])
        >>> simstudy.Regression(x=design, beta=simstudy.Dense()).shape
        (100, 2)
    """

    covariance: Numbers | Table

    def check(self) -> None:
        _ = self._weight

    @cached_property
    def _weight(self) -> Weight:
        return given_covariance(self.covariance, "covariance")

    def row_covariance(self, p: int) -> Weight:
        return self._weight

    def first_column(self, p: int) -> tuple[float, float]:
        return 0.0, math.sqrt(np.ravel(self.covariance[0])[0])

    @property
    def shape(self) -> tuple[None, int]:
        return None, len(self.covariance)

    def stored_numbers(self) -> int:
        return 6 * len(self.covariance) * np.size(self.covariance[0])

    def dependence(self) -> str:
        return "with a given covariance"


@dataclass(frozen=True)
class Orthonormal(Design):
    """Centred regressors with X'X = nI, drawn uniformly among such matrices. It needs p < n.

    Example:
        >>> import simstudy
        >>> simstudy.Orthonormal().describe()
        "orthonormal regressors (X'X = nI)"
    """

    def row_covariance(self, p: int) -> Weight:
        return Identity(p)

    def check_shape(self, n: int, p: int) -> None:
        if p >= n:
            raise OptionError("p", f"is {p}, but orthonormal regressors need p < n = {n}.")

    def draw(self, rng: np.random.Generator, n: int, p: int, clusters: Indices | None) -> Matrix:
        Q, R = np.linalg.qr(centred(rng.standard_normal((n, p))))
        # The signs that QR leaves are the library's choice, and not random.
        X: Matrix = Q * np.copysign(math.sqrt(n), R.diagonal())
        return X

    def fixed(
        self, rng: np.random.Generator, n: int, p: int, clusters: Indices | None
    ) -> tuple[Matrix, Weight]:
        return self.draw(rng, n, p, clusters), Identity(p)

    def describe(self) -> str:
        return "orthonormal regressors (X'X = nI)"


@dataclass(frozen=True)
class GivenRows(Design):
    """A table of numbers. Random X resamples its rows; fixed X is the table as it is."""

    @property
    @abstractmethod
    def table(self) -> SampleCovariance:
        """The rows, with their covariance."""

    def row_covariance(self, p: int) -> Weight:
        return self.table

    def draw(self, rng: np.random.Generator, n: int, p: int, clusters: Indices | None) -> Matrix:
        return self.table.X[rng.integers(len(self.table.X), size=n)]

    def fixed(
        self, rng: np.random.Generator, n: int, p: int, clusters: Indices | None
    ) -> tuple[Matrix, Weight]:
        return self.table.X, self.table

    def row_mean(self, p: int) -> Vector:
        return self._mean

    @cached_property
    def _mean(self) -> Vector:
        return np.asarray(self.table.X.mean(axis=0))

    def first_column(self, p: int) -> tuple[float, float]:
        return self._first_column

    @cached_property
    def _first_column(self) -> tuple[float, float]:
        column = self.table.X[:, 0]
        return float(column.mean()), float(centred(column).std())

    @property
    def shape(self) -> tuple[int, int]:
        n, p = self.table.X.shape
        return n, p

    def stored_numbers(self) -> int:
        return 4 * self.table.X.size


@dataclass(frozen=True)
class GivenX(GivenRows):
    """A given X, which is the same in every replication whatever `fixed_x` says.

    Args:
        rows: The rows of X, as a list of lists, an array or a DataFrame. They set n and p.

    Example:
        >>> import simstudy
        >>> design = simstudy.GivenX([[1, 1], [2, 4], [3, 9]])
        >>> simstudy.Regression(x=design, beta=simstudy.Dense()).shape
        (3, 2)
    """

    rows: Table

    def check(self) -> None:
        if len(self.rows) < 2:
            raise OptionError("rows", "must list two or more rows.")
        if len(set(map(len, self.rows))) > 1:
            raise OptionError("rows", "differ in length: give each the same number of values.")

    @cached_property
    def table(self) -> SampleCovariance:
        """The given rows, with their covariance."""
        return SampleCovariance(len(self.rows[0]), as_matrix(self.rows, "x.rows"))

    def describe(self) -> str:
        return "given regressors"
