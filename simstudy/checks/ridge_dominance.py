"""Theorem 29.2: given X, ridge has a smaller mse than OLS if 0 < λ < 2·min σ²(x)/β'β."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import brentq

from simstudy.checks.check import FormulaCheck, Fraction, assume
from simstudy.checks.claims import Claim, above, agree, below
from simstudy.checks.regression import AS_GIVEN, FixedDesign, RegressionCheck
from simstudy.checks.simulation import Quantity, Simulation
from simstudy.core.arrays import Matrix, Vector
from simstudy.dgp.beta import GivenBeta
from simstudy.dgp.noise import GivenVariances, Heteroskedastic, Normal
from simstudy.dgp.regression import Regression
from simstudy.dgp.x import GivenX
from simstudy.estimators.least_squares import OLS
from simstudy.estimators.ridge import Ridge
from simstudy.measures.settings import Measures

LEAST_SQUARES = OLS(**AS_GIVEN)
DOUBLINGS = 30  # curves that have not crossed this far above the bound are taken never to


@dataclass(frozen=True, kw_only=True)
class RidgeDominance(RegressionCheck, FormulaCheck):
    noise_h: Fraction

    def check(self) -> None:
        assume(self.p < self.n, "p", self.p, f"p < n = {self.n}, so that OLS exists")
        super().check()

    def claims(self) -> Iterator[Claim]:
        yield from self._as_matrices(self.fixed(Normal()))
        yield from self._in_trace(self.fixed(Heteroskedastic(self.noise_h)))

    def _as_matrices(self, design: FixedDesign) -> Iterator[Claim]:
        beta, bound = design.beta, _bound(design)
        inverse_gram, ols = np.linalg.inv(design.X.T @ design.X), _reported_mse(design, 0.0)

        def worst_ratio(penalty: float) -> float:
            """Return the largest ratio of ridge's mse to OLS's, over all combinations a'β."""
            return float(eigh(_reported_mse(design, penalty), ols, eigvals_only=True)[-1])

        def worst_excess(penalty: float) -> Quantity:
            direction = eigh(_mse(design, penalty), _mse(design, 0.0))[1][:, -1]
            draws = self._along(design.dgp, direction)
            return draws.excess(Ridge(penalty, **AS_GIVEN), over=LEAST_SQUARES)

        def condition(penalty: float) -> float:
            middle = 2 / penalty * np.eye(self.p) + inverse_gram
            return float(beta @ np.linalg.solve(middle, beta)) - self.sigma**2

        yield below("homoskedastic: all a'β gain at the bound", worst_ratio(bound), 1.0)
        yield below("the worst a'β gains at half of it", worst_excess(bound / 2))
        if sharp := _first_root(condition, bound):
            yield above("the sharp limit is above the bound", sharp, bound)
            yield agree("there the worst mse ratio is 1", worst_ratio(sharp), 1.0)
            yield above("some a'β loses at twice that limit", worst_excess(2 * sharp))
        else:
            yield below("β'X'Xβ < σ²: all gain far beyond it", worst_ratio(1000 * bound), 1.0)

    def _in_trace(self, design: FixedDesign) -> Iterator[Claim]:
        bound, ols = _bound(design), _mse(design, 0.0).trace()
        draws = Simulation(design.dgp, self.seed, Measures(weight="identity"))

        def ratio(penalty: float) -> float:
            return float(_reported_mse(design, penalty).trace() / ols)

        def excess(penalty: float) -> Quantity:
            return draws.excess(Ridge(penalty, **AS_GIVEN), over=LEAST_SQUARES)

        yield below("heteroskedastic: total falls at the bound", ratio(bound), 1.0)
        yield below("it falls at half the bound", excess(bound / 2))
        if crossing := _first_root(lambda penalty: _mse(design, penalty).trace() - ols, bound):
            yield above("the mse curves cross above the bound", crossing, bound)
            yield agree("there the mse ratio is 1", ratio(crossing), 1.0)
            yield self.near("there ridge ties with OLS", excess(crossing), 0.0, ols)
        else:
            yield below("the mse curves never cross", ratio(1000 * bound), 1.0)

    def example(self) -> Iterator[Claim]:
        """It refutes the claim for matrices under heteroskedasticity: λ = 1 is below the bound."""
        X, variances = ((1.0, 1.0), (1.0, 2.0), (1.0, 3.0)), (1.0, 1.0, 9.0)
        beta, a, ridge = (1.0, 0.0), np.array([2.0, 3.0]), Ridge(1.0, **AS_GIVEN)
        sigma, noise = math.sqrt(sum(variances) / 3), GivenVariances(variances)
        dgp = Regression(sigma=sigma, x=GivenX(X), beta=GivenBeta(beta), noise=noise)
        design = FixedDesign(dgp, np.array(X), np.array(beta), np.diag(variances))
        draws = self._along(dgp, a)
        excess = draws.excess(ridge, over=LEAST_SQUARES)
        yield above("counterexample confirmed: 2β₁+3β₂ loses", excess)
        for name, estimator, penalty, along, total in (
            ("OLS", LEAST_SQUARES, 0.0, 37 / 18, 151 / 18),
            ("ridge", ridge, 1.0, 3.0, 191 / 144),
        ):
            mse = _reported_mse(design, penalty)
            yield agree(f"its mse under {name}", a @ mse @ a, along)
            yield self.near(f"its mse under {name}, simulated", draws.risk(estimator), along)
            yield agree(f"the total mse under {name}", mse.trace(), total)

    def _along(self, dgp: Regression, a: Vector) -> Simulation:
        """Return a simulation whose risks are the mse of a'β̂."""
        return Simulation(dgp, self.seed, Measures(weight=np.outer(a, a).tolist()))


def _bound(design: FixedDesign) -> float:
    return float(2 * design.omega.diagonal().min() / (design.beta @ design.beta))


def _mse(design: FixedDesign, penalty: float) -> Matrix:
    return _second_moment(*design.bias_and_variance(penalty))


def _reported_mse(design: FixedDesign, penalty: float) -> Matrix:
    """Return the same matrix, from the estimator's own account of its moments."""
    ridge = Ridge(penalty, **AS_GIVEN)
    return _second_moment(*ridge.bias_and_variance(design.X, design.beta, design.omega.diagonal()))


def _second_moment(bias: Vector, variance: Matrix) -> Matrix:
    moment: Matrix = np.outer(bias, bias) + variance
    return moment


def _first_root(function: Callable[[float], float], bound: float) -> float | None:
    """Return where a function that is negative for small penalties first turns positive."""
    for penalty in bound * 2.0 ** np.arange(DOUBLINGS):
        if function(penalty) > 0:
            return float(brentq(function, penalty / 2, penalty, xtol=1e-14 * penalty))
    return None
