"""Seeded regression problems, most of them awkward, and plain formulas to judge fits by."""

import warnings
from dataclasses import dataclass

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def warnings_are_errors():
    """In a study, a fit that warns counts as failed."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


def normal(rng, n, p):
    return rng.normal(size=(n, p))


def correlated(rng, n, p):
    return rng.normal(size=(n, 1)) + rng.choice([0.03, 0.3]) * normal(rng, n, p)


def duplicated(rng, n, p):
    return normal(rng, n, p)[:, rng.integers(max(p // 2, 1), size=p)] * rng.choice([-1, 1], p)


def collinear(rng, n, p):
    rank = max(min(n, p) // 2, 1)
    return rng.integers(-9, 10, (n, rank)) @ rng.integers(-1, 2, (rank, p)) * 1.0


def dummies(rng, n, p):
    return (rng.random((n, p)) < rng.choice([0.1, 0.5])) * 1.0


def categories(rng, n, p):
    return np.eye(p)[rng.permutation(n) % p]


def with_constants(rng, n, p):
    X = normal(rng, n, p)
    X[:, rng.integers(p)] = np.eye(n)[rng.integers(n)]  # constant within one training set
    X[:, rng.integers(p)] = rng.choice([0.0, 0.1, -3.0])
    return X


def unevenly_scaled(rng, n, p):
    return normal(rng, n, p) * 10 ** rng.uniform(-2, 2, p) + rng.normal(size=p)


DESIGNS = [
    normal,
    correlated,
    duplicated,
    collinear,
    dummies,
    categories,
    with_constants,
    unevenly_scaled,
]


@dataclass
class Problem:
    X: np.ndarray
    y: np.ndarray
    intercept: bool
    standardize: bool
    rng: np.random.Generator

    @classmethod
    def draw(cls, seed, most_rows=40):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(3, most_rows))
        p = int(rng.choice([1, 2, n // 3 + 1, n // 2 + 1, n - 2, n - 1, n, n + 1, 3 * n, 8 * n]))
        X = DESIGNS[seed % len(DESIGNS)](rng, n, p)
        signal = X @ (rng.integers(-2, 3, p) * (rng.random(p) < 4 / p))
        noisy = signal + rng.normal(size=n) + 3
        y = [noisy, noisy, noisy.round(), signal, rng.integers(2, size=n) * 1.0][rng.integers(5)]
        return cls(X, y, bool(rng.random() < 0.75), bool(rng.random() < 0.75), rng)

    @property
    def options(self):
        return {"intercept": self.intercept, "standardize": self.standardize}

    @property
    def scale(self):
        if not self.standardize:
            return np.ones(self.X.shape[1])
        size = np.where(np.ptp(self.X, axis=0) > 0, self.X.std(axis=0), np.abs(self.X[0]))
        return np.where(size > 0, size, 1)

    @property
    def Z(self):
        return self.centred(self.X) / self.scale

    def centred(self, values):
        if not self.intercept:
            return values
        values = values - values[0]  # so that a constant becomes exactly zero
        return values - values.mean(axis=0)

    def largest_penalty(self):
        """Of the Lasso; or, where y is orthogonal to X, a size that is not round-off."""
        y, Z = self.centred(self.y), self.Z
        typical = np.linalg.norm(y) * np.linalg.norm(Z, axis=0).max()
        return max(2 * np.abs(y @ Z).max(), 0.02 * typical) or 1.0

    def assert_optimal(self, coef, penalty, ridge_weight=0.0, weights=1.0):
        """The conditions that are necessary and sufficient for the elastic net's minimum."""
        beta, Z = coef * self.scale, self.Z
        slope = 2 * (self.centred(self.y) - Z @ beta) @ Z - 2 * penalty * ridge_weight * beta
        bound = penalty * (1 - ridge_weight) * weights
        miss = np.where(beta == 0, np.abs(slope) - bound, np.abs(slope - bound * np.sign(beta)))
        assert miss.max() <= 1e-8 * penalty + 1e-12 * self.largest_penalty()

    def ridge_errors(self, penalty, held_out):
        """Prediction errors on some rows, of ridge refitted on the others at the same scaling."""
        Z, y = np.delete(self.Z, held_out, axis=0), np.delete(self.y, held_out)
        U, d, Vt = np.linalg.svd(self.centred(Z), full_matrices=False)
        real = d > 1e-11 * np.abs(self.Z).max()
        beta = (self.centred(y) @ U[:, real] * d[real] / (d[real] ** 2 + penalty)) @ Vt[real]
        constant = self.intercept * (y - Z @ beta).mean()
        return self.y[held_out] - constant - self.Z[held_out] @ beta


@pytest.fixture
def problem(request):
    """Parametrise it, indirectly, by a seed, or by a seed and the most rows."""
    return Problem.draw(*np.atleast_1d(request.param))


@pytest.fixture
def problem_of():
    def make(X, y, intercept=True, standardize=True):
        return Problem(X, y, intercept, standardize, np.random.default_rng(0))

    return make


@pytest.fixture
def data():
    """An ordinary problem: 60 rows, 6 correlated columns in different units, 3 of which matter."""
    rng = np.random.default_rng(1)
    X = (normal(rng, 60, 6) + 0.7 * normal(rng, 60, 1)) * [1, 2, 0.5, 1, 3, 1] + [0, 1, 2, 3, 4, 5]
    return X, 2 + X @ [1, -0.5, 2, 0, 0, 0] + rng.normal(size=60)
