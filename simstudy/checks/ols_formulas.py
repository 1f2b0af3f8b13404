"""Least squares on random normal regressors: its risk, its standard errors and its coverage."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar

import numpy as np
from scipy.linalg import toeplitz
from scipy.special import stdtr

from simstudy.checks.check import FormulaCheck, assume
from simstudy.checks.claims import Claim, agree, exactly
from simstudy.checks.regression import RegressionCheck, data_sets
from simstudy.checks.simulation import Simulation
from simstudy.estimators.least_squares import OLS
from simstudy.measures.settings import Measures

SPARE_ROWS = 15  # with fewer, the loss is too skewed for its own standard error


@dataclass(frozen=True, kw_only=True)
class OlsFormulas(RegressionCheck, FormulaCheck):
    first_stage: ClassVar[int] = 2000  # each replication draws and factors a new X

    def check(self) -> None:
        most = self.n - SPARE_ROWS
        assume(self.p <= most, "p", self.p, f"p ≤ n − {SPARE_ROWS} = {most}, for light tails")
        super().check()

    def claims(self) -> Iterator[Claim]:
        n, p, ols = self.n, self.p, OLS(errors="homoskedastic")
        draws = Simulation(self.dgp, self.seed, Measures(coefficients=(1,)))
        # The variance is σ²Σ⁻¹/(n − p − 2). Σ is written out here, to test the DGP's own.
        unit = self.sigma**2 / (n - p - 2)
        trace = np.linalg.inv(toeplitz(self.x_rho ** np.arange(p))).trace()
        for metric, formula, expected in ("wmse", "p", unit * p), ("mse", "tr Σ⁻¹", unit * trace):
            yield self.near(f"{metric} is σ²·{formula}/(n−p−2)", draws.mean(metric, ols), expected)
            statement = f"a study's exact column agrees on {metric}"
            yield exactly(statement, draws.exact(metric, ols), expected)
        through_origin = draws.exact("wmse", OLS(intercept=False))
        expected = self.sigma**2 * p / (n - p - 1)
        yield exactly("it has n−p−1 without an intercept", through_origin, expected)

        coverage = 2 * float(stdtr(n - p - 1, NormalDist().inv_cdf(0.975))) - 1
        yield self.near("±1.96 se covers as t predicts", draws.mean("coverage[1]", ols), coverage)
        yield from self._standard_errors()

    def _standard_errors(self) -> Iterator[Claim]:
        ((X, y),) = data_sets(self.dgp, self.seed, 1)
        design = np.column_stack([X, np.ones(self.n)])
        operator = np.linalg.pinv(design)
        residuals, leverage = y - design @ operator @ y, np.sum(design * operator.T, axis=1)
        pooled = np.sqrt(residuals @ residuals / (self.n - self.p - 1))
        for statement, ols, noise in (
            ("the homoskedastic se is s·√(X'X)⁻¹ⱼⱼ", OLS(errors="homoskedastic"), pooled),
            ("the robust se is HC3", OLS(), residuals / (1 - leverage)),
        ):
            yield agree(statement, ols.fit(X, y).se, np.linalg.norm(operator * noise, axis=1)[:-1])
