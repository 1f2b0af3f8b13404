"""The rules that choose a penalty, against the same choices made by refitting."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated

import numpy as np
from pydantic import Field

from simstudy.checks.check import DataSets, assume
from simstudy.checks.claims import Claim, exactly
from simstudy.checks.regression import RegressionCheck, data_sets
from simstudy.checks.simulation import Simulation
from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.options import Count
from simstudy.estimators.base import Estimator
from simstudy.estimators.lasso import Lasso
from simstudy.estimators.ridge import Ridge

PLUGIN_ROUNDS = 15


@dataclass(frozen=True, kw_only=True)
class TuningRules(RegressionCheck):
    folds: Annotated[Count, Field(ge=2)]
    data_sets: DataSets

    def check(self) -> None:
        super().check()
        assume(self.n >= 20, "n", self.n, "n ≥ 20")
        assume(self.folds <= self.n, "folds", self.folds, f"no more folds than rows, {self.n}")

    def claims(self) -> Iterator[Claim]:
        data = list(data_sets(self.dgp, self.seed, max(self.data_sets, 2)))  # a study needs two
        beta, folds = self.dgp.truth(self.seed).coef, np.arange(self.n) % self.folds

        def same_fits(statement: str, rule: Estimator, fits: list[Vector]) -> Claim:
            """A study of the rule reports the mse that these fits have on the same draws."""
            reported = Simulation(self.dgp, self.seed).on_first(len(data), "mse", rule)
            return exactly(statement, reported, float(squared_norms(np.array(fits) - beta).mean()))

        for name, family, unit in ("Lasso", Lasso, self.sigma), ("ridge", Ridge, 10.0):
            grid = unit * self.n * np.geomspace(2, 0.02, 8)
            chosen = [_cross_validated(family, X, y, grid, folds) for X, y in data]
            for rule, choice in ("cv", "the least CV error"), ("1se", "the last within 1 se of it"):
                tuned = family(rule, grid=tuple(grid), folds=tuple(folds.tolist()))
                fits = [by_rule[rule] for by_rule in chosen]
                yield same_fits(f"{name}: {rule} takes {choice}", tuned, fits)
        statement = "plug-in: λⱼ = 2.2√n·Φ⁻¹(1−γ/2p)·√mean(xⱼ²e²)"
        yield same_fits(statement, Lasso("plugin"), [_plugin(X, y) for X, y in data])


def _cross_validated(
    family: type[Lasso | Ridge], X: Matrix, y: Vector, grid: Vector, folds: Indices
) -> dict[str, Vector]:
    """Return each rule's coefficients. The grid falls, and m of n rows get m/n of a penalty."""
    Z, sizes = X / X.std(axis=0), np.bincount(folds)

    def error(penalty: float, held_out: Vector) -> float:
        fit = family(penalty * np.mean(~held_out), standardize=False).fit(
            Z[~held_out], y[~held_out]
        )
        return float(np.mean((y[held_out] - fit.predict(Z[held_out])) ** 2))

    errors = np.array([[error(penalty, folds == k) for penalty in grid] for k in range(len(sizes))])
    mean = sizes @ errors / len(y)
    se = np.sqrt(sizes @ (errors - mean) ** 2 / len(y) / (len(sizes) - 1))
    best = mean.argmin()
    choices = {"cv": best, "1se": np.argmax(mean <= mean[best] + se[best])}
    return {rule: family(grid[index]).fit(X, y).coef for rule, index in choices.items()}


def _plugin(X: Matrix, y: Vector) -> Vector:
    """Iterate e from post-Lasso, starting at the five columns most correlated with y."""
    (n, p), y = X.shape, y - y.mean()
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    factor = 2.2 * math.sqrt(n) * NormalDist().inv_cdf(1 - 0.1 / math.log(n) / (2 * p))
    selections = [sorted(np.argsort(-np.abs(y @ Z))[:5])]
    while selections[-1] not in selections[:-1] and len(selections) <= PLUGIN_ROUNDS:
        kept = Z[:, selections[-1]]
        e = y - kept @ np.linalg.lstsq(kept, y)[0]
        coef = Lasso(factor, weights=tuple(np.sqrt(e**2 @ Z**2 / n))).fit(X, y).coef
        selections.append(list(np.flatnonzero(coef)))
    return coef
