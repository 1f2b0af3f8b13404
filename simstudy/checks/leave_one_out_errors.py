"""Theorem 29.1: ridge's leave-one-out error is êᵢ/(1 − hᵢ)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from simstudy.checks.check import DataSets, ModeratePenalty
from simstudy.checks.claims import Claim, agree
from simstudy.checks.regression import RegressionCheck, data_sets, with_penalty_rows
from simstudy.core.arrays import Matrix, Vector, squared_norms
from simstudy.estimators.ridge import Ridge


@dataclass(frozen=True, kw_only=True)
class LeaveOneOutErrors(RegressionCheck):
    penalty: ModeratePenalty
    data_sets: DataSets

    def claims(self) -> Iterator[Claim]:
        data = list(data_sets(self.dgp, self.seed, self.data_sets))
        for intercept, model in ((False, "no intercept"), (True, "intercept")):
            ridge = Ridge(self.penalty, intercept=intercept, standardize=False)
            tuned = replace(ridge, penalty="loo", grid=(self.penalty,))
            refits = np.array([_refitted_errors(ridge, X, y) for X, y in data])
            formula = [_shortcut(X, y, self.penalty, intercept) for X, y in data]
            curves = [tuned.fit(X, y).curve for X, y in data]
            criterion = [curve.values[0] if curve else np.nan for curve in curves]
            yield agree(f"n refits give êᵢ/(1−hᵢ), {model}", refits, formula)
            yield agree(f"CV(λ) sums their squares, {model}", criterion, squared_norms(refits))


def _refitted_errors(ridge: Ridge, X: Matrix, y: Vector) -> list[float]:
    fits = (ridge.fit(np.delete(X, i, axis=0), np.delete(y, i)) for i in range(len(y)))
    return [y[i] - fit.intercept - X[i] @ fit.coef for i, fit in enumerate(fits)]


def _shortcut(X: Matrix, y: Vector, penalty: float, intercept: bool) -> Vector:
    """I − H is NN', where N spans what the fit cannot reach, so nothing small is a difference."""
    rows = with_penalty_rows(X, penalty)
    if intercept:
        rows = np.column_stack([np.arange(len(rows)) < len(y), rows])
    N = np.linalg.qr(rows, mode="complete").Q[: len(y), rows.shape[1] :]
    errors: Vector = N @ (N.T @ y) / squared_norms(N)
    return errors
