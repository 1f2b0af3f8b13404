"""Selection with a 0-norm penalty, followed by least squares."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.core.draws import Sample
from simstudy.core.fits import Fits
from simstudy.core.options import Whole
from simstudy.estimators.base import Estimator
from simstudy.estimators.least_squares import least_squares
from simstudy.estimators.linear import Errors
from simstudy.estimators.scaling import scaled
from simstudy.solvers.subsets import best_subset, forward_stepwise

MOST_COLUMNS = 40


@dataclass(frozen=True)
class Selection(Estimator):
    """Minimises n·log(SSR) + price·size, at a price of 2 ("aic") or log n ("bic", the default).

    Or give the `size` of the model. Where a model could fit every row, both criteria fall
    without limit, so the size is then held to n/2.
    """

    criterion: Literal["aic", "bic"] | None = None
    _: KW_ONLY
    size: Whole | None = None
    intercept: bool = True
    errors: Errors = "robust"

    @abstractmethod
    def search(self, Z: Matrix, y: Vector, price: float, least: int, most: int) -> Indices: ...

    def check(self) -> None:
        if self.size is not None:
            self.refuse_unused("when size is given", "criterion")

    def obstacle(self, n: int, p: int) -> str | None:
        if self.size is not None and self.size > min(p, n - 1):
            return f"a size of {self.size} needs p ≥ {self.size} and n > {self.size}"
        return None

    def fit_block(self, data: Sample) -> Fits:
        sample = scaled(data, self.intercept, standardize=True)
        n, p = data.X.shape
        if self.size is None:
            price = 2.0 if self.criterion == "aic" else float(np.log(n))
            limits = price, 0, p if p + self.intercept < n else min(p, n // 2)
        else:
            limits = 0.0, self.size, self.size
        return least_squares(sample, self.errors, self.search(sample.columns.Z, sample.y, *limits))


@dataclass(frozen=True)
class BestSubset(Selection):
    """The best of all subsets of columns, by AIC, by BIC or of a given size."""

    def obstacle(self, n: int, p: int) -> str | None:
        if p > MOST_COLUMNS:
            return f"exact search stops at p = {MOST_COLUMNS}, but p = {p}; stepwise has no limit"
        return super().obstacle(n, p)

    def search(self, Z: Matrix, y: Vector, price: float, least: int, most: int) -> Indices:
        return best_subset(Z, y, price, least, most)


@dataclass(frozen=True)
class Stepwise(Selection):
    """Forward stepwise selection, by AIC, by BIC or of a given size."""

    def search(self, Z: Matrix, y: Vector, price: float, least: int, most: int) -> Indices:
        return forward_stepwise(Z, y, price, least, most)
