"""What a method offers to a tuning rule: its fits along one setting, and what is known of them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Protocol

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.draws import Sample
from simstudy.core.fits import Curve
from simstudy.core.truth import Truth
from simstudy.estimators.scaling import Scaled

ROWS_AT_ONCE = 2048  # of a table of residuals, which has a column for each candidate


class Criterion(Protocol):
    """What candidates know of a rule: how it scores them."""

    @property
    def key(self) -> Hashable: ...

    def score(self, candidates: "Candidates", settings: Vector, data: Sample) -> Curve: ...

    def size_prices(self, n: int, p: int, intercept: bool) -> Vector | None: ...


class Candidates(ABC):
    """The fits of one method to one sample, along a setting such as the penalty.

    A subclass writes `search`, `fold_errors`, `errors_on` and `losses`. An object keeps the
    curves that it has been given, so the rules and estimators that share it share their work.
    """

    def __init__(self) -> None:
        self._curves: dict[Hashable, Curve] = {}

    @abstractmethod
    def search(self, criterion: Criterion, data: Sample) -> Curve:
        """Score the method's default settings, adding more where the minimum calls for them."""

    @abstractmethod
    def fold_errors(self, settings: Vector, folds: Sequence[Indices]) -> Matrix:
        """Return (folds, settings): the summed squared errors on each fold, fitted without it."""

    @abstractmethod
    def errors_on(self, settings: Vector, rows: Sample) -> Vector:
        """Return each candidate's summed squared error in predicting further rows."""

    @abstractmethod
    def losses(self, settings: Vector, truth: Truth) -> Vector:
        """Return each candidate's true loss, (β̂ − β)'Σ(β̂ − β)."""

    def simplest(self, settings: Vector) -> int:
        """Return the place of the simplest among these settings."""
        return 0

    def curve(self, criterion: Criterion, data: Sample, grid: tuple[float, ...] | None) -> Curve:
        """Return the criterion on a grid, which starts at its simplest fit, or on the default."""
        key = criterion.key, grid
        if key not in self._curves:
            self._curves[key] = (
                self.search(criterion, data)
                if grid is None
                else criterion.score(self, np.array(grid), data)
            )
        return self._curves[key]


class LinearCandidates(Candidates):
    """Candidates that are coefficients on the columns of a scaled sample.

    A subclass writes `search`, `solve`, and `refitted` unless it has quicker `fold_errors`.
    """

    selects = True  # whether simpler candidates have fewer nonzero slopes

    def __init__(self, sample: Scaled) -> None:
        super().__init__()
        self.sample, self.spectrum = sample, sample.columns.spectrum
        self._solutions: dict[bytes, Matrix] = {}

    @abstractmethod
    def solve(self, settings: Vector) -> Matrix:
        """Return (settings, p): the coefficients on the scaled columns."""

    def refitted(self, training: Scaled, settings: Vector) -> Matrix:
        """Return the coefficients on a training set, with penalties in proportion to its rows."""
        raise NotImplementedError

    def coefficients(self, settings: Vector) -> Matrix:
        """Return what `solve` does, computing it only once."""
        if (key := settings.tobytes()) not in self._solutions:
            self._solutions[key] = self.solve(settings)
        return self._solutions[key]

    def sizes(self, settings: Vector) -> Vector:
        """Return each candidate's number of nonzero slopes."""
        sizes: Vector = np.count_nonzero(self.coefficients(settings), axis=1)
        return sizes

    def residual_df(self, settings: Vector) -> Vector:
        """Return n less each candidate's effective degrees of freedom, the intercept included."""
        return np.asarray(self.spectrum.n - self.spectrum.centred - self.sizes(settings))

    def ssr(self, settings: Vector) -> Vector:
        """Return each candidate's sum of squared residuals."""
        return squared_errors(self.spectrum.Z, self.sample.y, self.coefficients(settings))

    def fold_errors(self, settings: Vector, folds: Sequence[Indices]) -> Matrix:
        splits = map(self.sample.split, folds)
        return np.array([squared_errors(Z, y, self.refitted(t, settings)) for t, Z, y in splits])

    def errors_on(self, settings: Vector, rows: Sample) -> Vector:
        X, y = rows.X - self.sample.columns.mean, rows.y - self.sample.mean_y
        return squared_errors(X, y, self._slopes(settings))

    def losses(self, settings: Vector, truth: Truth) -> Vector:
        return squared_norms(truth.weight.root(self._slopes(settings) - truth.coef))

    def _slopes(self, settings: Vector) -> Matrix:
        return self.sample.columns.in_data_units(self.coefficients(settings))


def squared_errors(X: Matrix, y: Vector, coef: Matrix) -> Vector:
    """Return ‖y − Xβ‖² for each row β of `coef`."""
    if 2 * len(used := np.flatnonzero(coef.any(axis=0))) < X.shape[1]:
        X, coef = X[:, used], coef[:, used]
    total = np.zeros(len(coef))
    for start in range(0, len(y), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        total += squared_norms(y[some] - coef @ X[some].T)
    return total
