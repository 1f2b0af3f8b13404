"""Choosing columns by least squares: exhaustively, or one at a time.

Both searches minimise n·log(SSR) + price·size over sizes from `least` to `most`.
"""

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.solvers.compiler import compiled

PERFECT = 1e-13  # a share of y's square that counts as no residual at all
DEPENDENT = 1e-11  # likewise for a column


def best_subset(Z: Matrix, y: Vector, price: float, least: int, most: int) -> Indices:
    # Strong columns first: good subsets are then met early, and more branches are cut.
    order = _forward_order(Z, y, Z.shape[1])[0]
    order = np.concatenate([order, np.setdiff1d(np.arange(Z.shape[1]), order)])
    columns = np.column_stack([Z[:, order], y])
    chosen = _search(columns.T @ columns, len(y), price, least, most)
    return np.sort(order[chosen])


def forward_stepwise(Z: Matrix, y: Vector, price: float, least: int, most: int) -> Indices:
    order, ssr = _forward_order(Z, y, most)
    scores = len(y) * np.log(np.maximum(ssr, PERFECT * ssr[0] + 1e-300))
    scores += price * np.arange(len(ssr))
    least = min(least, len(order))
    return np.sort(order[: least + int(scores[least:].argmin())])


def most_correlated(Z: Matrix, y: Vector, count: int) -> Indices:
    """The columns most correlated with y, passing over any that the stronger ones span."""
    whole = squared_norms(Z.T)
    basis, chosen = np.empty((count, len(y))), list[int]()
    for j in np.argsort(-np.abs(y @ Z) / np.sqrt(whole + 1e-300), kind="stable"):
        if (size := len(chosen)) == count:
            break
        rest = Z[:, j] - (basis[:size] @ Z[:, j]) @ basis[:size]
        if (square := rest @ rest) > DEPENDENT * whole[j]:
            basis[size] = rest / np.sqrt(square)
            chosen.append(j)
    return np.sort(np.array(chosen, dtype=np.int64))


def _forward_order(Z: Matrix, y: Vector, most: int) -> tuple[Indices, Vector]:
    """Columns in the order that most lowers the SSR at each step, and the SSR from size 0 up."""
    whole = squared_norms(Z.T)
    left, residual = whole.copy(), y.copy()
    basis = np.empty((min(most, *Z.shape), len(y)))
    order, ssr = [], [y @ y]
    for size in range(len(basis)):
        free = left > DEPENDENT * whole
        if not free.any():
            break
        j = int(np.where(free, (residual @ Z) ** 2 / np.where(free, left, 1), -1).argmax())
        direction = Z[:, j]
        for _ in range(2):  # a second pass keeps the basis orthogonal to round-off
            direction = direction - (basis[:size] @ direction) @ basis[:size]
        basis[size] = direction / np.linalg.norm(direction)
        residual -= (residual @ basis[size]) * basis[size]
        left -= (basis[size] @ Z) ** 2
        left[j] = 0
        order.append(j)
        ssr.append(residual @ residual)
    return np.array(order, dtype=np.int64), np.array(ssr)


@compiled
def _search(moments: Matrix, n: int, price: float, least: int, most: int) -> Indices:
    """Branch and bound, depth first, on the cross-products of [Z y]. Returns a mask.

    `tables[k]` holds the cross-products left after the k chosen columns are partialled out.
    No subset of a branch fits better than all of that branch's columns together, and
    `bounds[k, j]` is their SSR: the k chosen columns with all those from j on.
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
            score = n * np.log(max(table[p, p], floor)) + price * size
            if size >= least and score < best_score - 1e-10:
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
        lowest = n * np.log(max(bounds[size, j], floor)) + price * max(size + 1, least)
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
