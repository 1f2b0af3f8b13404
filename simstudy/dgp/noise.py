"""Kinds of noise. Each has mean zero and average variance one, before it is multiplied by σ."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.core.errors import OptionError
from simstudy.core.options import Count, NonNegatives, Number, Options, Share
from simstudy.core.truth import NoiseCovariance
from simstudy.dgp.covariances import ClusterCorrelation


@dataclass(frozen=True)
class Noise(Options, ABC):
    """The law of the errors. Unless a subclass says otherwise, they are independent normals."""

    def shocks(self, rng: np.random.Generator, shape: tuple[int, int]) -> Matrix:
        """Return shocks of variance one and this shape from rng, a row for each replication."""
        return rng.standard_normal(shape)

    def covariance(self, z: Vector) -> NoiseCovariance:
        """Return Ω/σ², given the standardised first regressor z."""
        return NoiseCovariance(np.ones(len(z)))

    def clusters(self, n: int) -> Indices | None:
        """Return the cluster of each of n rows, or None if the rows are independent."""
        return None

    def check_length(self, n: int) -> None:
        """Raise an OptionError if the noise does not fit n rows."""

    @property
    def spherical(self) -> bool:
        """Whether Ω = σ²I."""
        return True

    @property
    def moments(self) -> float:
        """There are moments of every order below this."""
        return math.inf

    @abstractmethod
    def describe(self) -> str:
        """Return a phrase that names the noise."""


@dataclass(frozen=True)
class IID(Noise):
    """Independent and identically distributed, so that shocks of any shape will do."""


@dataclass(frozen=True)
class Normal(IID):
    """Independent normal noise.

    Example:
        >>> import simstudy
        >>> simstudy.Normal().describe()
        'normal noise'
    """

    def describe(self) -> str:
        return "normal noise"


@dataclass(frozen=True)
class StudentT(IID):
    """Independent Student t noise, multiplied by √((df − 2)/df) so that its variance is one.

    Args:
        df: The degrees of freedom, above 2. Up to 4, a squared error has no variance.

    Example:
        >>> import simstudy
        >>> simstudy.StudentT(5).describe()
        'Student t noise on 5 degrees of freedom'
    """

    df: Annotated[Number, Field(gt=2)] = 5.0

    def shocks(self, rng: np.random.Generator, shape: tuple[int, int]) -> Matrix:
        # The numerator is drawn first, so every df shares it with the normal noise.
        return rng.standard_normal(shape) * np.sqrt((self.df - 2) / rng.chisquare(self.df, shape))

    @property
    def moments(self) -> float:
        return self.df

    def describe(self) -> str:
        return f"Student t noise on {self.df:g} degrees of freedom"


@dataclass(frozen=True)
class Skewed(IID):
    """Independent gamma noise of shape 4/skewness², centred and scaled to variance one.

    Args:
        skewness: The skewness, from −20 to 20. The default gives the exponential law.

    Example:
        >>> import simstudy
        >>> simstudy.Skewed(-1).describe()
        'gamma noise of skewness -1'
    """

    skewness: Annotated[Number, Field(ge=-20, le=20)] = 2.0

    def shocks(self, rng: np.random.Generator, shape: tuple[int, int]) -> Matrix:
        if abs(self.skewness) < 1e-6:  # the normal limit; subtracting the mean would lose digits
            return rng.standard_normal(shape)
        mean = 4 / self.skewness**2
        return (rng.standard_gamma(mean, shape) - mean) * (self.skewness / 2)

    def describe(self) -> str:
        return f"gamma noise of skewness {self.skewness:g}"


@dataclass(frozen=True)
class Heteroskedastic(Noise):
    """Normal noise of variance σ²(1 − h + h·z²), where z is the standardised first regressor.

    Args:
        h: The share of the variance that depends on z, from 0 to 1.

    Example:
        >>> import simstudy
        >>> simstudy.Heteroskedastic(0.8).describe()
        'heteroskedastic normal noise (h = 0.8)'
    """

    h: Share = 0.5

    def covariance(self, z: Vector) -> NoiseCovariance:
        return NoiseCovariance(np.sqrt(1 - self.h + self.h * z**2))

    @property
    def spherical(self) -> bool:
        return self.h == 0

    def describe(self) -> str:
        return f"heteroskedastic normal noise (h = {self.h:g})"


@dataclass(frozen=True)
class GivenVariances(Noise):
    """Normal noise whose variance in row i is σ² · valuesᵢ / mean(values).

    Args:
        values: The relative variances, one for each of the n rows.

    Example:
        >>> import simstudy
        >>> simstudy.GivenVariances([1, 1, 9]).describe()
        'normal noise with given relative variances'
    """

    values: NonNegatives

    def check(self) -> None:
        if not any(self.values):
            raise OptionError("values", "are all zero: at least one must be positive.")

    def check_length(self, n: int) -> None:
        if len(self.values) != n:
            raise OptionError("values", f"has {len(self.values)} entries, but n is {n}.")

    def covariance(self, z: Vector) -> NoiseCovariance:
        variances = np.array(self.values)
        return NoiseCovariance(np.sqrt(variances / variances.mean()))

    @property
    def spherical(self) -> bool:
        return len(set(self.values)) == 1

    def describe(self) -> str:
        return "normal noise with given relative variances"


@dataclass(frozen=True)
class Clustered(Noise):
    """Normal noise that is correlated within clusters of neighbouring rows.

    Estimators are told the clusters, for their standard errors and their folds.

    Args:
        size: The number of rows in a cluster. The last cluster may have fewer.
        rho: The correlation between two errors of one cluster.

    Example:
        >>> import simstudy
        >>> simstudy.Clustered(size=4, rho=0.3).describe()
        'normal noise with correlation 0.3 in clusters of 4'
    """

    size: Count = 5
    rho: ClusterCorrelation = 0.5

    def check_length(self, n: int) -> None:
        if self.size >= n:
            raise OptionError("size", f"is {self.size}, but two clusters need it below n = {n}.")

    def clusters(self, n: int) -> Indices:
        return np.arange(n) // self.size

    def shocks(self, rng: np.random.Generator, shape: tuple[int, int]) -> Matrix:
        own, clusters = rng.standard_normal(shape), self.clusters(shape[1])
        if self.spherical:
            return own
        common = rng.standard_normal((shape[0], clusters[-1] + 1))
        return math.sqrt(1 - self.rho) * own + math.sqrt(self.rho) * common[:, clusters]

    def covariance(self, z: Vector) -> NoiseCovariance:
        return NoiseCovariance(np.ones(len(z)), self.clusters(len(z)), self.rho)

    @property
    def spherical(self) -> bool:
        return self.rho == 0 or self.size == 1

    def describe(self) -> str:
        return f"normal noise with correlation {self.rho:g} in clusters of {self.size}"
