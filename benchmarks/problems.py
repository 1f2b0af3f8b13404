"""One tuned fit as every program is given it, and the measures of an answer's quality."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from benchmarks.settings import Shape
from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.core.draws import Sample
from simstudy.dgp.beta import BetaPattern, Sparse
from simstudy.dgp.regression import Regression
from simstudy.dgp.x import AR1

FOLDS, PENALTIES, SIGNAL_TO_NOISE = 10, 100, 2


class Answer(NamedTuple):
    """On simstudy's scales, whichever program gave it."""

    coef: Vector
    penalty: float
    penalties: Vector
    curve: Vector  # the tuning criterion at `penalties`


@dataclass(frozen=True, eq=False)
class Problem:
    X: Matrix  # standardised, so that no program's own way of scaling changes the problem
    y: Vector
    folds: Indices  # each row's fold, from 0
    ridge_weight: float
    penalties: Vector  # falling

    def residual(self, answer: Answer) -> float:
        """The worst violation of the optimality conditions, relative to the penalty.

        Ridge has no threshold to compare with, so there it is relative to the gradient at zero.
        """
        coef, y = answer.coef, self.y - self.y.mean()
        l1, l2 = answer.penalty * (1 - self.ridge_weight), answer.penalty * self.ridge_weight
        pull = 2 * (y - self.X @ coef) @ self.X - 2 * l2 * coef
        violations = np.where(coef == 0, np.abs(pull) - l1, np.abs(pull - l1 * np.sign(coef)))
        return float(max(violations.max(), 0) / (l1 or 2 * np.abs(y @ self.X).max()))

    def fit_gap(self, first: Vector, second: Vector) -> float:
        """The distance between two sets of fitted values, relative to the variation in y."""
        return float((self.X @ (first - second)).std() / self.y.std())


def draw_data(
    shape: Shape, seed: int, rho: float = 0.5, beta: BetaPattern | None = None
) -> tuple[Matrix, Vector]:
    """Standardised AR(1) columns, and a response with five unit coefficients unless told."""
    options: dict[str, Any] = {**shape._asdict(), "x": AR1(rho)}
    options["beta"] = beta or Sparse(min(5, shape.p))
    truth = Regression(**options).truth(seed)
    dgp = Regression(**options, sigma=(truth.weight.form(truth.coef) / SIGNAL_TO_NOISE) ** 0.5)
    sample = dgp.draw(dgp.truth(seed), seed, 0).data
    assert isinstance(sample, Sample)
    return (sample.X - sample.X.mean(axis=0)) / sample.X.std(axis=0), sample.y.copy()


def tuning_problem(X: Matrix, y: Vector, ridge_weight: float, seed: int) -> Problem:
    """Random folds, and the grid that simstudy and glmnet use by default for the Lasso."""
    n, p = X.shape
    if ridge_weight == 1:
        penalties = n * np.logspace(3, -3, PENALTIES)
    else:
        largest = 2 * np.abs(y @ X).max() / (1 - ridge_weight)
        penalties = largest * np.logspace(0, -2 if p >= n else -4, PENALTIES)
    folds = np.random.default_rng(seed).permutation(n) % FOLDS
    return Problem(X, y, folds, ridge_weight, penalties)
