"""What an estimator sees: a block of regression samples, or of normal-means estimates."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.weights import Weight

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Shares:
    """Keeps work that several estimators need, so that it is done once."""

    _work: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._work:
            self._work[key] = compute()
        result: T = self._work[key]
        return result


@dataclass(frozen=True, eq=False)
class Regressors(Shares):
    """One X. When X is fixed, every replication shares this object and the work kept in it."""

    X: Matrix  # (n, p), read-only
    clusters: Indices | None = None  # (n,), coded 0, 1, 2, …


@dataclass(frozen=True, eq=False)
class Sample(Shares):
    """Replications first, first + 1, … of a regression, all on the same X."""

    regressors: Regressors
    Y: Matrix  # (replications, n), read-only
    seed: int = 0
    first: int = 0

    def __len__(self) -> int:
        return len(self.Y)

    def one(self, row: int) -> Self:
        if len(self) == 1:
            return self
        return replace(self, Y=self.Y[row : row + 1], first=self.first + row)

    @property
    def X(self) -> Matrix:
        return self.regressors.X

    @property
    def y(self) -> Vector:
        """The response of a block of one."""
        (y,) = self.Y
        return y  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Estimates:
    """Replications of θ̂, whose covariance is reported as scale · V."""

    values: Matrix  # (replications, K), read-only
    covariance: Weight  # V
    precision: Weight  # V⁻¹
    scale: Vector | None = None  # (replications,); None when V is known
    seed: int = 0
    first: int = 0

    def __len__(self) -> int:
        return len(self.values)

    def one(self, row: int) -> Self:
        rows = slice(row, row + 1)
        scale = None if self.scale is None else self.scale[rows]
        return replace(self, values=self.values[rows], scale=scale, first=self.first + row)

    @property
    def K(self) -> int:
        return self.covariance.size

    def reported_covariance(self) -> Matrix:
        """scale · V, for a block of one."""
        F = self.covariance.factor()
        V: Matrix = (1 if self.scale is None else self.scale[0]) * F @ F.T
        return V

    @cached_property
    def wald(self) -> Vector:
        """Q = θ̂'V̂⁻¹θ̂."""
        Q = squared_norms(self.precision.root(self.values))
        return Q if self.scale is None else Q / self.scale


Data = Sample | Estimates
