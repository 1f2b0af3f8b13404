"""The rules that pick a penalty on a path. Ridge, the Lasso and the elastic net share them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, as_vector
from simstudy.core.draws import Sample
from simstudy.core.errors import InputError, OptionError
from simstudy.core.fits import Curve
from simstudy.core.options import NonNegatives
from simstudy.estimators.base import Estimator
from simstudy.estimators.folds import Folds, check_folds, held_out_rows
from simstudy.estimators.least_squares import Ridgeless
from simstudy.estimators.scaling import Scaled, scaled

Criterion = Callable[[Vector], Curve]
K_FOLD = ("cv", "1se")


class PenaltyPath(Protocol):
    def default_grid(self) -> Vector: ...
    def coefficients(self, penalties: Vector) -> Matrix: ...
    def fold_errors(self, penalties: Vector, folds: Sequence[Indices]) -> Matrix: ...


@dataclass(frozen=True, kw_only=True)
class Penalised(Estimator):
    """The options that every penalised regression has."""

    folds: Folds = 10
    grid: NonNegatives | None = None  # the penalties to choose from, used as given
    intercept: bool = True
    standardize: bool = True

    @property
    def unpenalised(self) -> Ridgeless:
        return Ridgeless(intercept=self.intercept, standardize=self.standardize)

    def scaled(self, sample: Sample) -> Scaled:
        return scaled(sample, self.intercept, self.standardize)

    def check_rule(self, rule: object) -> None:
        """Refuse the options that this way of choosing the penalty would ignore."""
        if rule not in K_FOLD:
            self.refuse_unused("without K-fold cross-validation", "folds")
        if rule not in (*K_FOLD, "loo", "mallows"):
            self.refuse_unused("unless the penalty is searched for", "grid")

    def obstacle(self, n: int, p: int) -> str | None:
        check_folds(self.folds, n)
        return "it needs two rows or more" if n < 2 else None

    def held_out_rows(self, sample: Sample) -> list[Indices]:
        return held_out_rows(sample, self.folds)

    def search(self, criterion: Criterion, default: Callable[[], Curve]) -> Curve:
        return default() if self.grid is None else criterion(falling(self.grid))


def rule_of(penalty: object, tau: float | None, default: str) -> Any:
    """How the penalty is set: a number, the name of a rule, or "tau" for the constrained form."""
    if tau is None:
        return default if penalty is None else penalty
    if penalty is not None:
        raise OptionError("tau", "replaces the penalty: set penalty to null (None) to use it.")
    return "tau"


def falling(penalties: Any) -> Vector:
    values = sorted(set(as_vector(penalties, "penalties").tolist()), reverse=True)
    if values[-1] < 0:
        raise InputError("penalties holds a negative value, but each should be 0 or more.")
    return np.array(values)


def k_fold(path: PenaltyPath, folds: Sequence[Indices]) -> Criterion:
    """The mean squared error over all held-out rows, with its standard error across folds."""
    sizes = np.array([len(rows) for rows in folds], dtype=float)
    n = sizes.sum()

    def criterion(penalties: Vector) -> Curve:
        errors = path.fold_errors(penalties, folds)
        mean = errors.sum(axis=0) / n
        unit = mean.max() or 1.0  # squares of squares would overflow
        spread = sizes @ ((errors / sizes[:, None] - mean) / unit) ** 2
        return Curve(penalties, mean, unit * np.sqrt(spread / (n * (len(folds) - 1))))

    return criterion


def continued_downwards(criterion: Criterion, grid: Vector) -> Curve:
    """The curve on a log-spaced grid, which goes on at its own spacing while its end is best."""
    curve = criterion(grid)
    while curve.best == len(curve.values) - 1 and curve.penalties[-1] > 2e-12 * grid[0]:
        curve = _joined(curve, criterion(curve.penalties[-1] / grid[0] * grid[1:]))
    return curve


def refined(criterion: Criterion, grid: Vector) -> Curve:
    """The curve of a smooth criterion, with points added until its minimum is pinned down."""
    curve = criterion(grid)
    for points in (16, 8, 0):
        best = curve.best
        if best in (0, len(curve.values) - 1):
            break
        high, middle, low = np.log(curve.penalties[best - 1 : best + 2])
        if points:
            added = high + (low - high) * np.arange(1, points + 1) / (points + 1)
        else:  # the vertex of the parabola through the best three
            before, _, after = curve.values[best - 1 : best + 2] - curve.values[best]
            up, down = high - middle, middle - low
            bend = 2 * (up * after + down * before)
            if bend == 0:
                break
            added = np.array([middle + (up**2 * after - down**2 * before) / bend])
        curve = _joined(curve, criterion(np.exp(added)))
    return curve


def chosen_penalty(curve: Curve, rule: object) -> float:
    """The minimum; or for "1se", the largest penalty within one standard error of it."""
    index = curve.best
    if rule == "1se" and curve.se is not None:
        index = int(np.argmax(curve.values <= curve.values[index] + curve.se[index]))
    return float(curve.penalties[index])


def _joined(first: Curve, second: Curve) -> Curve:
    penalties = np.concatenate([first.penalties, second.penalties])
    order = np.unique(-penalties, return_index=True)[1]
    values = np.concatenate([first.values, second.values])[order]
    if first.se is None or second.se is None:
        return Curve(penalties[order], values)
    return Curve(penalties[order], values, np.concatenate([first.se, second.se])[order])
