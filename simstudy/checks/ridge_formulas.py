"""Ridge's closed forms: its bias and variance given X, its constraint, and Mallows's criterion."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simstudy.checks.check import FormulaCheck, Fraction, ModeratePenalty, Size
from simstudy.checks.claims import Claim, agree, exactly
from simstudy.checks.regression import (
    AS_GIVEN,
    FixedDesign,
    RegressionCheck,
    data_sets,
    ridge_operator,
)
from simstudy.checks.simulation import Simulation
from simstudy.dgp.noise import Clustered, Heteroskedastic, Noise, Normal
from simstudy.estimators.ridge import Ridge
from simstudy.measures.settings import Measures


@dataclass(frozen=True, kw_only=True)
class RidgeFormulas(RegressionCheck, FormulaCheck):
    penalty: ModeratePenalty
    noise_h: Fraction
    noise_size: Size
    noise_rho: Fraction

    def claims(self) -> Iterator[Claim]:
        yield from self._solution()
        yield from self._moments("homoskedastic", Normal())
        yield from self._moments("heteroskedastic", Heteroskedastic(self.noise_h))
        yield from self._moments("clustered", Clustered(self.noise_size, self.noise_rho))
        if self.p < self.n:  # σ̂² comes from OLS
            yield self._mallows(self.fixed(Normal()))

    def _solution(self) -> Iterator[Claim]:
        ((X, y),) = data_sets(self.dgp, self.seed, 1)
        coef = ridge_operator(X, self.penalty) @ y
        fit = Ridge(self.penalty, **AS_GIVEN).fit(X, y)
        yield agree("β̂ is (X'X + λI)⁻¹X'y, for any p", fit.coef, coef)
        tau = coef @ coef
        constrained = Ridge(tau=tau, **AS_GIVEN).fit(X, y)
        yield agree("the constraint τ = β̂'β̂ gives β̂", constrained.coef, coef)
        implied = ridge_operator(X, constrained.penalty or math.nan) @ y
        yield agree("the λ found for τ gives τ back", implied @ implied, tau)

    def _moments(self, name: str, noise: Noise) -> Iterator[Claim]:
        design = self.fixed(noise)
        ridge = Ridge(self.penalty, errors="homoskedastic", **AS_GIVEN)  # quick, and not used here
        bias, variance = design.bias_and_variance(self.penalty)
        reported = ridge.bias_and_variance(
            design.X,
            design.beta,
            design.omega.diagonal(),
            clusters=noise.clusters(self.n),
            correlation=noise.rho if isinstance(noise, Clustered) else 0.0,
        )
        # The mean, since a small penalty leaves a bias that is mostly rounding.
        yield agree(f"{name}: mean is β − λMβ", design.beta + reported[0], design.beta + bias)
        yield agree(f"{name}: variance is MX'ΩXM", reported[1], variance)

        draws = Simulation(design.dgp, self.seed, Measures(weight="identity", coefficients=(1,)))
        root_mse, total = math.sqrt(bias[0] ** 2 + variance[0, 0]), bias @ bias + variance.trace()
        yield self.near(f"{name}: bias of β̂₁", draws.mean("bias[1]", ridge), bias[0], root_mse)
        yield self.near(f"{name}: variance of β̂₁", draws.mean("variance[1]", ridge), variance[0, 0])
        yield self.near(f"{name}: total mse", draws.risk(ridge), total)
        for metric, expected, scale in (
            ("bias[1]", bias[0], root_mse),
            ("variance", variance.trace(), 0.0),
            ("wmse", total, 0.0),
        ):
            statement = f"{name}: the exact column's {metric}"
            yield exactly(statement, draws.exact(metric, ridge), expected, scale)

    def _mallows(self, design: FixedDesign) -> Claim:
        """The criterion is quadratic in y, so its mean over 2n well-placed y is its expectation."""
        X, ridge = design.X, Ridge("mallows", grid=(self.penalty,), **AS_GIVEN)
        steps = self.sigma * math.sqrt(self.n) * np.eye(self.n)
        curves = (ridge.fit(X, y).curve for y in X @ design.beta + np.vstack([steps, -steps]))
        mean = np.mean([curve.values[0] if curve else np.nan for curve in curves])
        bias, variance = design.bias_and_variance(self.penalty)
        error = self.n * self.sigma**2 + np.sum((X @ bias) ** 2) + np.sum(X @ variance * X)
        return agree("Mallows is unbiased for prediction error", mean, error)
