"""Fits that are linear in y: their operator, residuals and leave-one-out errors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.solvers.folds import rows_by_label
from simstudy.solvers.spectrum import Spectrum

ROUND_OFF = 1e-12  # a leverage this close to one is one


@dataclass(eq=False)
class Span:
    """Orthonormal directions U, in each of which a fit leaves a share of y as residual.

    Residuals and 1 − leverage are built from those shares, never by subtraction from y and 1,
    since both vanish when p ≥ n − 1 and the penalty is small.
    """

    U: Matrix  # (n, rank)
    centred: bool  # whether the constant is fitted too
    clusters: Indices | None = None
    # Where some columns are penalised and others not, the latter span U's first directions. The
    # vanishing residual in those is a share of y's products with these (n, directions), not with U.
    free: Matrix | None = None

    @cached_property
    def outside(self) -> Vector:
        """1 − leverage, for least squares on the whole span."""
        n, rank = self.U.shape
        rest: Vector = 1 - self.centred / n - squared_norms(self.U)
        return np.where((rest > ROUND_OFF) & (rank + self.centred < n), rest, 0.0)

    def parts(self, Y: Matrix) -> tuple[Matrix, Matrix]:
        """The coordinates of (centred) responses in the span, and their part outside it."""
        inside = Y @ self.U
        return inside, (Y - inside @ self.U.T) * (self.outside > 0)

    def residuals(self, Y: Matrix, shares: Vector) -> Matrix:
        inside, outside = self.parts(Y)
        residuals: Matrix = outside + (inside * shares) @ self.U.T
        return residuals

    def left_out_errors(
        self, Y: Matrix, shares: Matrix
    ) -> Iterator[tuple[slice | Indices, Matrix]]:
        """Prediction errors with each row, or cluster, left out (Theorem 29.1).

        Either Y (responses, n) or shares (penalties, rank) has a single row. Yields some rows
        at a time, with their errors as (rows, responses or penalties).
        """
        inside, outside = self.parts(Y)
        kept = ((inside if self.free is None else Y @ self._measures) * shares).T
        if self.clusters is not None:
            for rows in rows_by_label(self.clusters):
                yield rows, self._cluster_errors(rows, outside[:, rows], kept, shares)
            return
        for start in range(0, len(self.U), 512):
            some = slice(start, start + 512)
            errors, slack = self.U[some] @ kept, self.U[some] ** 2 @ shares.T
            errors += outside[:, some].T
            slack += self.outside[some, None]
            errors /= slack
            yield some, errors

    @cached_property
    def _measures(self) -> Matrix:
        """W in I − H = U·diag(shares)·W' + the projection off the span."""
        if self.free is None:
            return self.U
        return np.hstack([self.free, self.U[:, self.free.shape[1] :]])

    def _cluster_errors(
        self, rows: Indices, outside: Matrix, kept: Matrix, shares: Matrix
    ) -> Matrix:
        # Within the cluster, I − H is the identity except on the span of the constant and U's
        # rows. Its eigenvectors there split what is fitted exactly from what is not.
        U = self.U[rows]
        constant = np.full((len(rows), int(self.centred)), len(self.U) ** -0.5)
        basis, leverage, _ = np.linalg.svd(np.hstack([constant, U]), full_matrices=False)
        slack = 1 - leverage**2
        slack[slack < ROUND_OFF] = 0
        B = C = basis.T @ U
        if self.free is not None:
            # What the unpenalised columns fit exactly, such as a dummy for this cluster, has so
            # small a share that round-off from the other directions must be kept out of it.
            exact, penalised = np.flatnonzero(slack == 0), slice(self.free.shape[1], None)
            overlaps, turn = np.linalg.eigh(B[exact, penalised] @ B[exact, penalised].T)
            basis[:, exact] = basis[:, exact] @ turn
            B, C = basis.T @ U, basis.T @ self._measures[rows]
            alone = exact[overlaps < ROUND_OFF]
            B[alone, penalised] = C[alone, penalised] = 0
        along = outside @ basis
        systems = (B * shares[:, None, :]) @ C.T + np.diag(slack)
        right = along * (slack > 0) + (B @ kept).T
        # The equations differ in size as the shares do from one. Levelled, they pivot soundly.
        level = systems.diagonal(axis1=1, axis2=2) ** -0.5
        systems = systems * level[:, :, None] * level[:, None, :]
        solved = level * np.linalg.solve(systems, (level * right)[..., None])[..., 0]
        errors: Matrix = (outside + (solved - along) @ basis.T).T
        return errors


def residual_shares(d: Vector, penalties: Vector) -> Matrix:
    """(penalties, rank): λ/(d² + λ). Zero is taken as its limit from above."""
    floored = np.maximum(penalties, 1e-30 * (d.min() ** 2 if len(d) else 1))[:, None]
    shares: Matrix = floored / (d**2 + floored)
    return shares


@dataclass(frozen=True, eq=False)
class Smoother:
    """β̂ = loadings · U'y, which leaves `shares` of U'y as residual."""

    span: Span
    loadings: Matrix  # (p, rank)
    shares: Vector
    unidentified: Indices  # columns whose coefficient the data cannot tell from others'

    @property
    def df(self) -> float:
        return float((1 - self.shares).sum() + self.span.centred)

    def operator(self) -> Matrix:
        """(p, n)."""
        return self.loadings @ self.span.U.T


def ridge_smoother(spectrum: Spectrum, penalty: float, clusters: Indices | None) -> Smoother:
    d, V = spectrum.d, spectrum.V
    return Smoother(
        Span(spectrum.U, spectrum.centred, clusters),
        V * (d / (d**2 + penalty)),
        residual_shares(d, np.array([penalty]))[0],
        np.flatnonzero((squared_norms(V) < 1 - 1e-8) & (penalty == 0)),
    )


def group_ridge_smoother(
    Z: Matrix, centred: bool, penalties: Vector, clusters: Indices | None
) -> Smoother:
    """Ridge with a penalty for each column. Those with none are partialled out."""
    free = penalties == 0
    plain = ridge_smoother(Spectrum(Z[:, free], centred), 0.0, clusters)
    U, scaled = plain.span.U, Z[:, ~free] / np.sqrt(penalties[~free])
    overlap = U.T @ scaled
    rest = scaled - U @ overlap
    rest *= squared_norms(rest.T) > 1e-26 * squared_norms(scaled.T)
    shrunk = ridge_smoother(Spectrum(rest, centred), 1.0, clusters)

    rank = U.shape[1]
    loadings = np.zeros((Z.shape[1], rank + len(shrunk.shares)))
    loadings[free] = np.hstack([plain.loadings, -plain.loadings @ overlap @ shrunk.loadings])
    loadings[~free, rank:] = shrunk.loadings / np.sqrt(penalties[~free])[:, None]
    shrunk_U = shrunk.span.U * (plain.span.outside > 0)[:, None]  # exact zeros, not round-off
    measures = U - shrunk_U @ (overlap @ shrunk.loadings).T
    return Smoother(
        Span(np.hstack([U, shrunk_U]), centred, clusters, measures if rank else None),
        loadings,
        np.concatenate([plain.shares, shrunk.shares]),
        np.flatnonzero(free)[plain.unidentified],
    )
