"""Choosing columns by least squares: exhaustively, or one at a time."""

import numpy as np
from scipy.linalg import solve_triangular

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.solvers.compiler import compiled, inner

PERFECT = 1e-13  # a share of y's square that counts as no residual at all
DEPENDENT = 1e-11  # likewise for a column


class Forward:
    """Forward selection: each step adds the column that most lowers the SSR, up to `most`."""

    def __init__(self, Z: Matrix, y: Vector, most: int) -> None:
        whole = squared_norms(Z.T)
        left, residual = whole.copy(), y.copy()
        least, none = DEPENDENT * whole, np.full(len(whole), -1.0)
        basis = np.empty((min(most, *Z.shape), len(y)))
        order, ssr = [], [y @ y]
        for size in range(len(basis)):
            free = left > least
            j = int(np.divide((residual @ Z) ** 2, left, out=none.copy(), where=free).argmax())
            if not free[j]:
                break
            direction, earlier = Z[:, j], basis[:size]
            for _ in range(2):  # a second pass keeps the basis orthogonal to round-off
                direction = direction - (earlier @ direction) @ earlier
            basis[size] = direction = direction / np.sqrt(direction @ direction)
            residual -= (residual @ direction) * direction
            left -= (direction @ Z) ** 2
            left[j] = 0
            order.append(j)
            ssr.append(residual @ residual)
        self.Z, self.y, self.basis = Z, y, basis[: len(order)]
        self.order = np.array(order, dtype=np.int64)  # it stops short where Z's rank runs out
        self.ssr = np.array(ssr)  # from size 0 up

    def coefficients(self, most: int) -> Matrix:
        """Return least squares at each size from 0 up to `most`, as (sizes, p)."""
        order, basis = self.order[:most], self.basis[:most]
        coef = np.zeros((len(order) + 1, self.Z.shape[1]))
        if len(order):
            steps = solve_triangular(basis @ self.Z[:, order], np.diag(basis @ self.y))
            coef[1:, order] = steps.cumsum(axis=1).T
        return coef


class Exhaustive:
    """The search over all subsets of Z's columns."""

    def __init__(self, Z: Matrix, y: Vector) -> None:
        # Strong columns first: good subsets are then met early, and more branches are cut.
        order = Forward(Z, y, Z.shape[1]).order
        rest = np.ones(Z.shape[1], bool)
        rest[order] = False
        self.order = np.concatenate([order, rest.nonzero()[0]])
        columns = np.column_stack([Z[:, self.order], y])
        self.n, self.moments = len(y), columns.T @ columns

    def best(self, prices: Vector) -> Indices:
        """Return the subset with the least n·log(SSR) + prices[size]. Inf rules a size out."""
        allowed = np.flatnonzero(prices < np.inf)
        cheapest = np.minimum.accumulate(prices[::-1])[::-1].copy()
        chosen = _search(self.moments, self.n, prices, cheapest, allowed[0], allowed[-1])
        return np.sort(self.order[chosen])

    def of_size(self, size: int) -> Indices:
        """Return the subset of this size with the least SSR."""
        return self.best(np.append(np.full(size, np.inf), 0.0))


def most_correlated(Z: Matrix, y: Vector, count: int) -> Indices:
    """Return the columns most correlated with y, passing over any that the stronger ones span."""
    strength = np.abs(y @ Z) / np.sqrt(squared_norms(Z.T) + 1e-300)
    return project_out(Z, y, (-strength).argsort(kind="stable"), count)[0]


def project_out(Z: Matrix, y: Vector, columns: Indices, most: int) -> tuple[Indices, Vector]:
    """Regress y on these columns in turn, up to `most`, passing over any that the others span.

    Returns the columns taken, in rising order, and the residual.
    """
    taken, residual = np.zeros(Z.shape[1], bool), y.copy()
    _gram_schmidt(Z, columns, np.empty((most, len(y))), taken, residual)
    return taken.nonzero()[0], residual


@compiled
def _gram_schmidt(
    Z: Matrix, columns: Indices, basis: Matrix, taken: Vector, residual: Vector
) -> None:
    (most, n), size = basis.shape, 0
    for j in columns:
        if size == most:
            break
        rest = basis[size]
        for i in range(n):
            rest[i] = Z[i, j]
        whole = _dot(rest, rest)
        for _ in range(2):
            for k in range(size):
                _remove(basis[k], rest)
        square = _dot(rest, rest)
        if square > DEPENDENT * whole:
            scale = 1 / np.sqrt(square)
            for i in range(n):
                rest[i] *= scale
            _remove(rest, residual)
            taken[j], size = True, size + 1


@inner
def _dot(first: Vector, second: Vector) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@inner
def _remove(unit: Vector, vector: Vector) -> None:
    """Take from a vector its part along a unit vector."""
    along = _dot(unit, vector)
    for i in range(len(unit)):
        vector[i] -= along * unit[i]


@compiled
def _search(
    moments: Matrix, n: int, prices: Vector, cheapest: Vector, least: int, most: int
) -> Indices:
    """Branch and bound, depth first, on the cross-products of [Z y]. Returns a mask.

    `tables[k]` holds the cross-products left after the k chosen columns are partialled out.
    No subset of a branch fits better than all of that branch's columns together, and
    `bounds[k, j]` is their SSR: the k chosen columns with all those from j on. `cheapest[k]` is
    the least price of a size from k on.
    """
    p = len(moments) - 1
    floor = PERFECT * moments[p, p] + 1e-300
    tables, bounds = np.empty((most + 2, p + 1, p + 1)), np.empty((most + 2, p + 1))
    scratch, picks = np.empty((p + 1, p + 1)), np.zeros(most + 2, dtype=np.int64)
    best, best_score = np.zeros(p, dtype=np.bool_), np.inf
    for a in range(p + 1):
        for b in range(p + 1):
            tables[0, a, b] = moments[a, b]
    size, entered = 0, True
    while size >= 0:
        table, j = tables[size], picks[size]
        if entered:
            score = n * np.log(max(table[p, p], floor)) + prices[size]
            if score < best_score - 1e-10:
                best_score = score
                best[:] = False
                for k in range(size):
                    best[picks[k] - 1] = True
            if size < most:
                _bound_branches(table, moments, j, scratch, bounds[size])
            entered = False
        if size == most or j == p or size + p - j < least:
            size -= 1
            continue
        lowest = n * np.log(max(bounds[size, j], floor)) + cheapest[size + 1]
        if lowest >= best_score - 1e-10:
            size -= 1
            continue
        picks[size] = picks[size + 1] = j + 1
        independent = table[j, j] > DEPENDENT * moments[j, j]
        for a in range(j + 1, p + 1):
            multiple = table[j, a] / table[j, j] if independent else 0.0
            for b in range(a, p + 1):
                tables[size + 1, a, b] = table[a, b] - multiple * table[j, b]
        size, entered = size + 1, True
    return best


@compiled
def _bound_branches(table: Matrix, moments: Matrix, first: int, work: Matrix, out: Vector) -> None:
    """out[j] = the SSR after partialling out the columns from j on, for each j ≥ first."""
    p = len(table) - 1
    for a in range(first, p + 1):
        for b in range(a, p + 1):
            work[b, a] = table[a, b]
    for j in range(p - 1, first - 1, -1):
        if work[j, j] > DEPENDENT * moments[j, j]:
            for a in range(first, j):
                multiple = work[j, a] / work[j, j]
                for b in range(first, a + 1):
                    work[a, b] -= multiple * work[j, b]
                work[p, a] -= multiple * work[p, j]
            work[p, p] -= work[p, j] ** 2 / work[j, j]
        out[j] = work[p, p]
