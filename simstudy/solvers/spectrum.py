"""Least squares and ridge on one matrix, by the cheapest factorisation that is accurate."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from simstudy.core.arrays import EPSILON, Matrix, Vector, squared_norms
from simstudy.core.errors import FitError

WELL_CONDITIONED = 1e-6  # for a Gram matrix, which squares the condition number
DRIFTING = 300  # the Gram condition number from which U's round-off shows


class Spectrum:
    """Z = U·diag(d)·V' with d > 0, each part computed when first needed.

    `centred` says that Z's columns have mean zero, so that its rank is below n.
    """

    def __init__(self, Z: Matrix, centred: bool) -> None:
        self.Z, self.centred = Z, centred
        self.n, self.p = Z.shape
        self.wide = self.p >= self.n
        self._factors: dict[float, Matrix | None] = {}
        self._operators: dict[float, Matrix] = {}

    @cached_property
    def gram(self) -> Matrix:
        return self.Z.T.dot(self.Z)  # type: ignore[no-any-return]

    @property
    def small_gram(self) -> Matrix:
        """The smaller of Z'Z and ZZ'."""
        return self._row_gram if self.wide else self.gram

    @cached_property
    def _row_gram(self) -> Matrix:
        return self.Z @ self.Z.T

    @property
    def d(self) -> Vector:
        return self._parts[1]

    @cached_property
    def U(self) -> Matrix:
        """Orthonormal to round-off, and orthogonal to the constant: leverages of one need that."""
        U, d, _ = self._parts
        sizes = d.tolist() or [1.0]
        drifts = max(sizes) ** 2 > DRIFTING * min(sizes) ** 2
        if U is None:
            U = self.Z.dot(self.V / d)
            if drifts:  # a Newton step towards the nearest orthonormal matrix
                U = 1.5 * U - 0.5 * U @ (U.T @ U)
        return U - U.mean(axis=0) if self.centred and drifts else U

    @cached_property
    def V(self) -> Matrix:
        V = self._parts[2]
        return self.Z.T @ (self.U / self.d) if V is None else V

    def d_of(self, chosen: Vector) -> Vector:
        """The positive singular values of the columns that a mask chooses."""
        if not self.wide and chosen.any():
            squares = np.linalg.eigvalsh(self.gram[chosen][:, chosen])
            if squares[0] > WELL_CONDITIONED * squares[-1]:
                return np.asarray(np.sqrt(squares))
        return Spectrum(self.Z[:, chosen], self.centred).d

    def along_path(self, y: Vector, penalties: Vector) -> Matrix:
        """(penalties, p): ridge coefficients of one response."""
        gains = (y @ self.U) / (self.d**2 + penalties[:, None])
        if self._parts[2] is None:
            return np.asarray(gains @ self.U.T @ self.Z)
        return np.asarray((gains * self.d) @ self.V.T)

    def solve(self, Y: Matrix, penalty: float) -> Matrix:
        """(responses, p): ridge coefficients; at a penalty of zero, those of least norm."""
        if len(Y) == 1:
            return self._solve(Y, penalty)
        if penalty not in self._operators:  # many responses: one product each from now on
            self._operators[penalty] = self._solve(None, penalty)
        return Y @ self._operators[penalty]

    def _solve(self, Y: Matrix | None, penalty: float) -> Matrix:
        """None stands for the n × n identity."""
        factor = self._cholesky(penalty)
        if factor is None:
            inside = self.U if Y is None else Y @ self.U
            return np.asarray((inside * (self.d / (self.d**2 + penalty))) @ self.V.T)
        if not self.wide:
            right = self.Z if Y is None else Y.dot(self.Z)
            return np.asarray(lapack.dpotrs(factor, right.T)[0].T)
        duals = lapack.dpotrs(factor, np.eye(self.n) if Y is None else Y.T)[0]
        return np.asarray(duals.T @ self.Z)

    def _cholesky(self, penalty: float) -> Matrix | None:
        if penalty not in self._factors and self.p:
            A = self.small_gram.T.copy("F")
            if self.wide and self.centred:  # fill the null direction, which Z' maps to zero
                A += A.trace() / self.n**2
            if penalty:
                A.flat[:: len(A) + 1] += penalty
            norm = lapack.dlange("1", A)
            factor, failed = lapack.dpotrf(A, 0, 0, 1)  # upper, not cleaned, in place
            sound = not failed and lapack.dpocon(factor, norm)[0] > WELL_CONDITIONED / 10
            self._factors[penalty] = factor if sound else None
        return self._factors.get(penalty)

    @cached_property
    def _parts(self) -> tuple[Matrix | None, Vector, Matrix | None]:
        if self.p == 0 or self.n == self.centred:
            return np.empty((self.n, 0)), np.empty(0), np.empty((self.p, 0))
        squares, vectors, failed = lapack.dsyevd(self.small_gram.T, 1, 1)
        if self.wide and self.centred:
            squares, vectors = squares[1:], vectors[:, 1:]
        if failed or squares[0] <= WELL_CONDITIONED * squares[-1]:
            return _careful_svd(self.Z, self.n - self.centred)
        d = np.sqrt(squares)
        return (vectors, d, None) if self.wide else (None, d, vectors)


def _careful_svd(Z: Matrix, most: int) -> tuple[Matrix, Vector, Matrix]:
    """The SVD without its null part. A column is not mistaken for null because it is small."""
    norms = np.sqrt(squared_norms(Z.T))
    live = norms > 0
    V = np.zeros((Z.shape[1], min(len(Z), live.sum())))
    if not live.any():
        return Z[:, :0], norms[:0], V
    Z, norms = Z[:, live], norms[live]
    if norms.max() < 1e3 * norms.min():
        U, d, Vt = np.linalg.svd(Z, full_matrices=False)
        V[live], levelled = Vt.T, d
    else:  # Jacobi's method keeps small singular values accurate when columns differ in scale
        tall = Z.shape[0] >= Z.shape[1]
        d, left, right, work, _, failed = lapack.dgejsv(Z if tall else Z.T, joba=2, jobr=0)
        if failed:
            raise FitError("The singular value decomposition of X did not converge.")
        U, V[live] = (left, right) if tall else (right, left)
        d, levelled = d * work[0] / work[1], np.linalg.svd(Z / norms, compute_uv=False)
    rank = min(most, int((levelled > max(*Z.shape, 16) * EPSILON * levelled[0]).sum()))
    return U[:, :rank], d[:rank], V[:, :rank]
