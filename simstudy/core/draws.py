"""What a method sees: the data of a block of replications.

These objects are made for every draw, so they are not frozen, which is slow. Their arrays are.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.errors import InputError
from simstudy.core.weights import Weight

T = TypeVar("T")


@dataclass(eq=False)
class Cache:
    """Keeps work that several estimators need, so that it is done once."""

    _work: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._work:
            self._work[key] = compute()
        result: T = self._work[key]
        return result


@dataclass(eq=False, kw_only=True)
class Data(Cache, ABC):
    """The data of replications first, first + 1, …

    A subclass writes `by_name` and, if it can hold several replications, `__len__` and `one`.
    """

    seed: int = 0
    first: int = 0
    # Given a replication, further data from its truth. They are drawn only if a method asks.
    draw_validation: Callable[[int], Any] | None = field(default=None, repr=False)

    @abstractmethod
    def by_name(self) -> Mapping[str, Any]:
        """Return the data of a block of one as a user's function names them, without copying."""

    def __len__(self) -> int:
        return 1

    def one(self, row: int) -> Self:
        """Return a block of one replication, counting from `first`."""
        return self

    @property
    def validation(self) -> Self:
        """Independent data from the same truth, for a block of one."""
        if (draw := self.draw_validation) is None:
            raise InputError("There are no validation data: pass validation=(X, y) to fit.")
        further: Self = self.shared("validation", lambda: draw(self.first))
        return further


@dataclass(eq=False)
class NamedData(Data):
    """One replication of a user's DGP that is no regression."""

    values: Mapping[str, Any]

    def by_name(self) -> Mapping[str, Any]:
        return self.values


@dataclass(eq=False)
class Regressors(Cache):
    """One X. When X is fixed, every replication shares this object and the work kept in it."""

    X: Matrix  # (n, p), read-only
    clusters: Indices | None = None  # (n,), coded 0, 1, 2, …


@dataclass(eq=False)
class Sample(Data):
    """Replications of a regression, all on the same X."""

    regressors: Regressors
    Y: Matrix  # (replications, n), read-only
    d: Vector | None = None  # (n,), the treatment, in a block of one
    given: Mapping[str, Any] | None = None  # a user's own data, with their types and other names

    def __len__(self) -> int:
        return len(self.Y)

    def one(self, row: int) -> Self:
        if len(self) == 1:
            return self
        return replace(self, Y=self.Y[row : row + 1], first=self.first + row)

    def by_name(self) -> Mapping[str, Any]:
        if self.given is not None:
            return self.given
        named = {"X": self.X, "y": self.y, "d": self.d, "clusters": self.regressors.clusters}
        return {name: values for name, values in named.items() if values is not None}

    @property
    def X(self) -> Matrix:
        return self.regressors.X

    @property
    def y(self) -> Vector:
        """The response of a block of one."""
        (y,) = self.Y
        return y  # type: ignore[no-any-return]


@dataclass(eq=False)
class Means(Data):
    """Replications of θ̂, whose covariance is reported as scale · V."""

    values: Matrix  # (replications, K), read-only
    covariance: Weight  # V
    precision: Weight  # V⁻¹
    scale: Vector | None = None  # (replications,); None when V is known
    scale_df: int | None = None  # the degrees of freedom on which V was estimated

    def __len__(self) -> int:
        return len(self.values)

    def one(self, row: int) -> Self:
        rows = slice(row, row + 1)
        scale = None if self.scale is None else self.scale[rows]
        return replace(self, values=self.values[rows], scale=scale, first=self.first + row)

    def by_name(self) -> Mapping[str, Any]:
        F = self.covariance.factor()
        V = (1 if self.scale is None else self.scale[0]) * F @ F.T
        return {"estimate": self.values[0], "V": V}

    @property
    def K(self) -> int:
        return self.covariance.size

    @cached_property
    def wald(self) -> Vector:
        """Q = θ̂'V̂⁻¹θ̂."""
        Q = squared_norms(self.precision.root(self.values))
        return Q if self.scale is None else Q / self.scale
