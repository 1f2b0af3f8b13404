"""What the regression checks share: their settings, and ridge as the textbook writes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simstudy.checks.check import Check, Rho, SampleSize, Scale, Size
from simstudy.core.arrays import Matrix, Vector
from simstudy.core.draws import Sample
from simstudy.dgp.beta import Sparse
from simstudy.dgp.noise import Clustered, Heteroskedastic, Noise
from simstudy.dgp.regression import Regression
from simstudy.dgp.x import AR1

AS_GIVEN: dict[str, Any] = {"intercept": False, "standardize": False}  # as the theorems take X


@dataclass(frozen=True, kw_only=True)
class RegressionCheck(Check):
    n: SampleSize
    p: Size
    sigma: Scale
    x_rho: Rho
    beta_s: Size

    def check(self) -> None:
        super().check()
        _ = self.dgp

    @property
    def dgp(self) -> Regression:
        return Regression(self.n, self.p, self.sigma, x=AR1(self.x_rho), beta=Sparse(self.beta_s))

    def fixed(self, noise: Noise) -> "FixedDesign":
        return FixedDesign.of(replace(self.dgp, fixed_x=True, noise=noise), self.seed)


def data_sets(dgp: Regression, seed: int, count: int) -> Iterator[tuple[Matrix, Vector]]:
    truth = dgp.truth(seed)
    for replication in range(count):
        sample = dgp.draw(truth, seed, replication).data
        assert isinstance(sample, Sample)
        yield sample.X, sample.y


def with_penalty_rows(X: Matrix, penalty: float) -> Matrix:
    """Ridge is least squares on these rows, with zeros below y. X'X is never formed."""
    return np.vstack([X, np.sqrt(penalty) * np.eye(X.shape[1])])


def ridge_operator(X: Matrix, penalty: float) -> Matrix:
    """Return (X'X + λI)⁻¹X'."""
    Q, R = np.linalg.qr(with_penalty_rows(X, penalty))
    return np.linalg.solve(R, Q[: len(X)].T)


@dataclass(frozen=True, eq=False)
class FixedDesign:
    """A DGP with fixed X, and Ω as its options describe it."""

    dgp: Regression
    X: Matrix
    beta: Vector
    omega: Matrix

    @classmethod
    def of(cls, dgp: Regression, seed: int) -> "FixedDesign":
        truth, noise = dgp.truth(seed), dgp.noise
        assert truth.fixed
        X, omega = truth.fixed.X, np.eye(truth.n)
        if isinstance(noise, Heteroskedastic):
            z = (X[:, 0] - X[:, 0].mean()) / X[:, 0].std()
            omega = np.diag(1 - noise.h + noise.h * z**2)
        elif isinstance(noise, Clustered):
            cluster = np.arange(truth.n) // noise.size
            omega = (1 - noise.rho) * omega + noise.rho * np.equal.outer(cluster, cluster)
        return cls(dgp, X, truth.coef, dgp.sigma**2 * omega)

    def bias_and_variance(self, penalty: float) -> tuple[Vector, Matrix]:
        """Return −λMβ and M·X'ΩX·M, with M = (X'X + λI)⁻¹."""
        Q, R = np.linalg.qr(with_penalty_rows(self.X, penalty))
        n = len(self.X)
        operator = np.linalg.solve(R, Q[:n].T)
        return -Q[n:] @ (Q[n:].T @ self.beta), operator @ self.omega @ operator.T
