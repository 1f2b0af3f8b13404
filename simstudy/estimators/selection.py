"""Selection of a subset of the columns, followed by least squares."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.draws import Sample
from simstudy.core.fits import Curve, Fits
from simstudy.core.options import ListOf, Whole
from simstudy.estimators.base import Estimator
from simstudy.estimators.candidates import Criterion, LinearCandidates
from simstudy.estimators.error_kinds import Errors
from simstudy.estimators.least_squares import least_squares
from simstudy.estimators.scaling import Scaled, scaled
from simstudy.estimators.tuning import Tunable
from simstudy.solvers.refits import refits
from simstudy.solvers.subsets import Exhaustive, Forward, project_out

MOST_COLUMNS = 40


class SubsetCandidates(LinearCandidates):
    """Least squares on a subset of each size. A subclass writes `subset` and `solve`."""

    @abstractmethod
    def subset(self, size: int) -> Indices:
        """Return the columns of the candidate of this size, in rising order."""

    def cheap_sizes(self, prices: Vector) -> Indices:
        """Return sizes among which is the one with the least n·log(SSR) + prices[size]."""
        return np.arange(len(prices))

    def search(self, criterion: Criterion, data: Sample) -> Curve:
        n, p, intercept = self.spectrum.n, self.spectrum.p, self.spectrum.centred
        prices = criterion.size_prices(n, p, intercept)
        sizes = np.arange(min(p, n - intercept) + 1) if prices is None else self.cheap_sizes(prices)
        return criterion.score(self, sizes, data)

    def sizes(self, settings: Vector) -> Vector:
        return settings

    def refitted(self, training: Scaled, settings: Vector) -> Matrix:
        return type(self)(training).solve(settings)


class ForwardCandidates(SubsetCandidates):
    """The steps of forward selection."""

    def __init__(self, sample: Scaled) -> None:
        super().__init__(sample)
        self._furthest: tuple[int, Forward] | None = None

    def subset(self, size: int) -> Indices:
        return np.sort(self._steps(size).order[:size])

    def solve(self, settings: Vector) -> Matrix:
        steps = self._steps(settings[-1])
        coef: Matrix = steps.coefficients(settings[-1])[np.minimum(settings, len(steps.order))]
        return coef

    def ssr(self, settings: Vector) -> Vector:
        return self._steps(settings[-1]).ssr.take(settings, mode="clip")

    def _steps(self, most: int) -> Forward:
        if self._furthest is None or self._furthest[0] < most:
            self._furthest = most, Forward(self.spectrum.Z, self.sample.y, most)
        return self._furthest[1]


class BestCandidates(SubsetCandidates):
    """The best subset of each size."""

    def __init__(self, sample: Scaled) -> None:
        super().__init__(sample)
        self._search, self._subsets = Exhaustive(self.spectrum.Z, sample.y), dict[int, Indices]()

    def subset(self, size: int) -> Indices:
        if size not in self._subsets:
            self._subsets[size] = self._search.of_size(size)
        return self._subsets[size]

    def cheap_sizes(self, prices: Vector) -> Indices:
        best = self._search.best(prices)  # far quicker than the best of every size
        self._subsets.setdefault(len(best), best)
        return np.array([len(best)])

    def ssr(self, settings: Vector) -> Vector:
        Z, y = self.spectrum.Z, self.sample.y
        return squared_norms(np.array([project_out(Z, y, self.subset(k), k)[1] for k in settings]))

    def solve(self, settings: Vector) -> Matrix:
        supports = np.zeros((len(settings), self.spectrum.p), bool)
        for support, size in zip(supports, settings, strict=True):
            support[self.subset(size)] = True
        return refits(self.spectrum.Z, self.sample.y, self.spectrum.centred, supports)


@dataclass(frozen=True)
class Selection(Tunable, Estimator):
    """Least squares on a subset of the columns, whose size is given or is picked by a rule."""

    rule_option = "criterion"

    criterion: str | None = None
    _: KW_ONLY
    size: Whole | None = None
    grid: Annotated[ListOf[Whole], Field(min_length=1)] | None = None
    intercept: bool = True
    errors: Errors = "robust"

    @property
    def rule_name(self) -> str | None:
        return (self.criterion or "bic") if self.size is None else None

    @property
    @abstractmethod
    def offers(self) -> type[SubsetCandidates]: ...

    def check(self) -> None:
        if self.size is not None:
            self.refuse_unused("when size is given", "criterion", "grid")
        super().check()

    def obstacle(self, n: int, p: int) -> str | None:
        size = max(self.grid or [self.size or 0])
        if size > min(p, n - self.intercept):
            return f"a size of {size} needs p ≥ {size} and n ≥ {size + self.intercept}"
        return super().obstacle(n, p)

    def fit_block(self, data: Sample) -> Fits:
        sample = scaled(data, self.intercept, standardize=True)
        candidates = data.shared((self.offers, sample), lambda: self.offers(sample))
        if self.tuner is None:
            return least_squares(sample, self.errors, candidates.subset(self.size or 0))
        grid = None if self.grid is None else tuple(sorted(set(self.grid)))
        _, size, curve = self.tuner.choose([candidates], data, grid)
        refit = least_squares(sample, self.errors, candidates.subset(int(size)))
        return Fits(refit.coef, refit.intercept, curve=curve, inference=refit.inference)


@dataclass(frozen=True)
class BestSubset(Selection):
    """Least squares on the subset of columns that has the least SSR of its size, for p ≤ 40.

    Args:
        criterion: The rule that picks the size: "bic" (the default), "aic", "ebic", "gcv", "cv",
            "1se", "validation" or "oracle".
        size: The number of columns, in place of a rule.
        grid: The sizes that the rule chooses from. By default it considers every size.
        folds: The number of folds of "cv" and "1se", or each row's fold.
        intercept: Whether to fit an intercept.
        errors: The kind of standard errors that the fit has. They ignore the selection.

    Example:
        >>> import simstudy
        >>> X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        >>> print(simstudy.BestSubset(size=1).fit(X, [-3.5, -2.5, 2.5, 3.5]).coef.round(2))
        [3. 0.]
    """

    @property
    def offers(self) -> type[SubsetCandidates]:
        return BestCandidates

    def obstacle(self, n: int, p: int) -> str | None:
        if p > MOST_COLUMNS:
            return f"exact search stops at p = {MOST_COLUMNS}, but p = {p}; stepwise has no limit"
        return super().obstacle(n, p)


@dataclass(frozen=True)
class Stepwise(Selection):
    """Forward stepwise selection, which adds at each step the column that most lowers the SSR.

    Args:
        criterion: The rule that picks the size: "bic" (the default), "aic", "ebic", "gcv", "cv",
            "1se", "validation" or "oracle".
        size: The number of columns, in place of a rule.
        grid: The sizes that the rule chooses from. By default it considers every size.
        folds: The number of folds of "cv" and "1se", or each row's fold.
        intercept: Whether to fit an intercept.
        errors: The kind of standard errors that the fit has. They ignore the selection.

    Example:
        >>> import simstudy
        >>> X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        >>> print(simstudy.Stepwise(size=1).fit(X, [-3.5, -2.5, 2.5, 3.5]).coef.round(2))
        [3. 0.]
    """

    @property
    def offers(self) -> type[SubsetCandidates]:
        return ForwardCandidates
