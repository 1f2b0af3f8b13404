"""The Lasso and the elastic net, certified by their optimality conditions and closed forms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from simstudy.checks.check import DataSets
from simstudy.checks.claims import Claim, agree, at_most_one
from simstudy.checks.regression import AS_GIVEN, RegressionCheck, data_sets, ridge_operator
from simstudy.core.arrays import Matrix, Vector
from simstudy.core.options import Number
from simstudy.dgp.beta import Sparse
from simstudy.dgp.x import Orthonormal
from simstudy.estimators.elastic_net import ElasticNet
from simstudy.estimators.lasso import Lasso, PostLasso
from simstudy.estimators.ridge import Ridge

NEAR_END = 1e-12  # a ridge weight this close to 0 or 1 still goes through the general solver


@dataclass(frozen=True, kw_only=True)
class LassoSolution(RegressionCheck):
    # A share of the least penalty that sets every coefficient to zero.
    relative_penalty: Annotated[Number, Field(ge=1e-3, le=0.99)]
    ridge_weight: Annotated[Number, Field(ge=0.01, le=0.99)]
    data_sets: DataSets

    def claims(self) -> Iterator[Claim]:
        for X, y in data_sets(self.dgp, self.seed, self.data_sets):
            yield from self._optimality(X, y)
            yield from self._constraint(X, y)
            yield from self._elastic_net(X, y)
        p = min(self.p, self.n - 1)
        orthogonal = replace(self.dgp, p=p, x=Orthonormal(), beta=Sparse(min(self.beta_s, p)))
        for X, y in data_sets(orthogonal, self.seed, self.data_sets):
            yield from self._orthogonal(X / np.sqrt(self.n), y)

    def _penalty(self, X: Matrix, y: Vector) -> float:
        return float(self.relative_penalty * 2 * np.abs(y @ X).max())

    def _optimality(self, X: Matrix, y: Vector) -> Iterator[Claim]:
        penalty = self._penalty(X, y)
        coef = Lasso(penalty, **AS_GIVEN).fit(X, y).coef
        slope = 2 * (y - X @ coef) @ X / penalty
        yield at_most_one("|2Xⱼ'ê|/λ is at most 1", np.abs(slope).max())
        yield agree("it is 1, with β̂ⱼ's sign, if β̂ⱼ ≠ 0", slope * (coef != 0), np.sign(coef))

        Z = (X - X.mean(axis=0)) / X.std(axis=0)
        penalty = self._penalty(Z, y)
        fit = Lasso(penalty).fit(X, y)
        residuals = y - fit.predict(X)
        slope = np.append(2 * residuals @ Z, 2 * residuals.sum()) / penalty
        nearest = np.append(_subgradient(fit.coef, slope[:-1]), 0.0)
        yield agree("so too with an intercept and scaling", slope, nearest)

    def _constraint(self, X: Matrix, y: Vector) -> Iterator[Claim]:
        penalised = Lasso(self._penalty(X, y), **AS_GIVEN).fit(X, y).coef
        tau = float(np.abs(penalised).sum())
        coef = Lasso(tau=tau, **AS_GIVEN).fit(X, y).coef
        yield agree("the constraint τ = ‖β̂‖₁ gives the same fit", X @ coef, X @ penalised)
        # No point of the ball lies further along the direction of steepest descent.
        descent = (y - X @ coef) @ X
        yield agree("no β within it fits better", descent @ coef, tau * np.abs(descent).max())

    def _elastic_net(self, X: Matrix, y: Vector) -> Iterator[Claim]:
        penalty, alpha = self._penalty(X, y), self.ridge_weight

        def net(ridge_weight: float) -> Vector:
            return ElasticNet(penalty, ridge_weight, **AS_GIVEN).fit(X, y).coef

        coef = net(alpha)
        slope = 2 * ((y - X @ coef) @ X - penalty * alpha * coef) / (penalty * (1 - alpha))
        yield agree("the elastic net is optimal", slope, _subgradient(coef, slope))
        lasso, ridge = Lasso(penalty, **AS_GIVEN).fit(X, y).coef, ridge_operator(X, penalty) @ y
        # A ridge weight α moves the fit by a share αλ/d², d being the active columns' least
        # singular value. That must stay below rounding, however collinear they are.
        least = np.linalg.svd(X[:, lasso != 0], compute_uv=False).min(initial=np.inf)
        near_zero = NEAR_END * min(1.0, float(least**2 / penalty))
        yield agree("at ridge weight 0 it is the Lasso", [net(0), net(near_zero)], lasso)
        yield agree("at ridge weight 1 it is ridge", [net(1), net(1 - NEAR_END)], ridge)

    def _orthogonal(self, X: Matrix, y: Vector) -> Iterator[Claim]:
        b, penalty = y @ X, self._penalty(X, y)
        soft, hard = (
            np.sign(b) * (np.abs(b) - penalty / 2).clip(min=0),
            b * (np.abs(b) > penalty / 2),
        )
        for statement, family, expected in (
            ("X'X = I: ridge is b/(1+λ)", Ridge, b / (1 + penalty)),
            ("X'X = I: the Lasso is sign(b)(|b|−λ/2)₊", Lasso, soft),
            ("X'X = I: post-Lasso is b·1{|b|>λ/2}", PostLasso, hard),
        ):
            yield agree(statement, family(penalty, **AS_GIVEN).fit(X, y).coef, expected)


def _subgradient(coef: Vector, slope: Vector) -> Vector:
    """Return the subgradient of ‖β‖₁ at coef that is nearest to slope."""
    return np.where(coef == 0, slope.clip(-1, 1), np.sign(coef))
