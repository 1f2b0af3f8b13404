"""What a DGP knows and an estimator does not: the truth, and what theory says of the errors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.draws import Data, Regressors
from simstudy.core.weights import Identity, Weight


@dataclass(frozen=True, eq=False)
class NoiseCovariance:
    """Ω: standard deviations, with a common correlation inside each cluster."""

    sd: Vector  # (n,)
    clusters: Indices | None = None
    correlation: float = 0.0

    def root(self, rows: Matrix) -> Matrix:
        """A matrix M with MM' = rows · Ω · rows'."""
        scaled: Matrix = rows * self.sd
        if self.clusters is None:
            return scaled
        common = cluster_sums(scaled, self.clusters)
        return np.hstack(
            [math.sqrt(1 - self.correlation) * scaled, math.sqrt(self.correlation) * common]
        )


def cluster_sums(rows: Matrix, clusters: Indices) -> Matrix:
    sums = np.zeros((clusters.max() + 1, len(rows)))
    np.add.at(sums, clusters, rows.T)
    return sums.T


@dataclass(frozen=True, eq=False, kw_only=True)
class Truth:
    """The estimands. The one vector that wmse measures is `coef`, which may be empty."""

    coef: Vector = field(default_factory=lambda: np.empty(0))
    weight: Weight = field(default=Identity(0))  # the W of wmse, unless the study sets another
    vector: str | None = None  # the name of `coef`
    others: Mapping[str, Any] = field(default_factory=dict)  # the other estimands, by name
    labels: Mapping[str, list[Any]] = field(default_factory=dict)  # of a vector's entries, if any
    noise_moments: float = math.inf  # the noise has moments of every order below this
    # n and p, where the data hold X, y and d, and `effect` is an estimand.
    treatment_shape: tuple[int, int] | None = None
    no_validation: str | None = "this DGP draws no validation data"  # the reason, if there is one

    @property
    def p(self) -> int:
        return len(self.coef)

    @property
    def estimands(self) -> dict[str, Any]:
        return {self.vector: self.coef, **self.others} if self.vector else dict(self.others)


@dataclass(frozen=True, eq=False, kw_only=True)
class MeansTruth(Truth):
    """θ̂ ~ (coef, covariance); `weight` is the inverse of the covariance."""

    vector: str | None = "theta"
    covariance: Weight
    normal: bool = True
    scale_df: int | None = None

    @property
    def noncentrality(self) -> float:
        return self.weight.form(self.coef)


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionTruth(Truth):
    """y = X·coef + e; `weight` is the covariance of a row of X."""

    vector: str | None = "beta"
    n: int
    mean_x: Vector | None = None  # of a row of X; None where its law is not known
    sigma: float | None = None  # None where a user's DGP does not say
    clusters: Indices | None = None
    fixed: Regressors | None = None
    fixed_noise: NoiseCovariance | None = None  # given the fixed X
    gaussian_x: bool = False  # normal rows with mean zero, drawn anew each time
    orthonormal_x: bool = False  # centred columns with X'X = nI
    redrawn: bool = False  # each replication has a `coef` of its own
    spherical_noise: bool = False  # Ω = σ²I whatever X is, and X's rows are independent


@dataclass(eq=False)
class Block:
    """Replications that follow each other and have one truth."""

    data: Data
    truth: Truth


class Tail(IntEnum):
    """How many of its first two moments the squared error has."""

    NO_MEAN = 0
    NO_VARIANCE = 1
    LIGHT = 2

    @classmethod
    def of(cls, error_moments: float) -> "Tail":
        """For an error that has moments of every order below this one, and no others."""
        return cls(int(error_moments > 2) + int(error_moments > 4))


@dataclass(frozen=True, eq=False)
class ExactError:
    """The first two moments of an estimator's error."""

    bias: Vector
    variances: Vector  # of each coefficient
    weighted_variance: float  # tr(W · Var)

    @classmethod
    def from_root(cls, bias: Vector, root: Matrix, weight: Weight) -> "ExactError":
        """For a variance of root · root'."""
        return cls(bias, squared_norms(root), float(squared_norms(weight.root(root.T)).sum()))
