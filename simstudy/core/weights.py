"""Positive semidefinite matrices, W = FF', known only through products with F."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.errors import OptionError


@dataclass(frozen=True, eq=False)
class Weight(ABC):
    """A covariance or loss weight. Structured ones never form a size × size array."""

    size: int

    @abstractmethod
    def root(self, rows: Matrix) -> Matrix:
        """rows · F, whose squared norms are the quadratic forms e'We."""

    def root_by_row(self, rows: Matrix) -> Matrix:
        """The same, where no row's last digits depend on the rows beside it."""
        return self.root(rows)

    def colour(self, rows: Matrix) -> Matrix:
        """rows · F', which turns independent unit shocks into draws with covariance W."""
        return self.root(rows)

    def form(self, vector: Vector) -> float:
        return float(squared_norms(self.root(vector[None]))[0])

    def factor(self, columns: Indices | None = None) -> Matrix:
        """These rows of F."""
        columns = np.arange(self.size) if columns is None else columns
        units = np.zeros((len(columns), self.size))
        units[np.arange(len(columns)), columns] = 1
        return self.root(units)


class Identity(Weight):
    def root(self, rows: Matrix) -> Matrix:
        return rows


@dataclass(frozen=True, eq=False)
class Diagonal(Weight):
    roots: Vector

    def root(self, rows: Matrix) -> Matrix:
        scaled: Matrix = rows * self.roots
        return scaled


@dataclass(frozen=True, eq=False)
class Factored(Weight):
    F: Matrix

    def root(self, rows: Matrix) -> Matrix:
        return rows @ self.F

    def root_by_row(self, rows: Matrix) -> Matrix:
        return self.root(rows[:, None])[:, 0]

    def colour(self, rows: Matrix) -> Matrix:
        return rows @ self.F.T


def inverse(weight: Weight) -> Weight:
    if isinstance(weight, Identity):
        return weight
    if isinstance(weight, Diagonal):
        return Diagonal(weight.size, 1 / weight.roots)
    return Factored(weight.size, np.linalg.inv(weight.factor()).T)


def given_weight(entries: object, key: str, *, singular_allowed: bool = False) -> Weight:
    """A user's matrix, or a list that is its diagonal."""
    try:
        W = np.array(entries, dtype=float)
    except ValueError:
        raise OptionError(key, "has rows of different lengths: it must be square.") from None
    size = len(W)
    kind = "semidefinite" if singular_allowed else "definite"
    indefinite = OptionError(key, f"is not positive {kind}: check its entries.")
    if W.ndim == 1:
        if (W < 0).any() or not (W.any() if singular_allowed else W.all()):
            raise indefinite
        return Diagonal(size, np.sqrt(W))
    if W.shape != (size, size) or np.abs(W - W.T).max() > 1e-12 * np.abs(W).max():
        raise OptionError(key, "must be a symmetric matrix, or a list that is its diagonal.")
    try:
        return Factored(size, np.linalg.cholesky(W))
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(W)
    if not singular_allowed or values[0] <= -1e-12 * values[-1]:
        raise indefinite
    return Factored(size, vectors * np.sqrt(values.clip(min=0)))
