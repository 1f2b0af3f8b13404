"""Products of vectors and matrices. Each works on whole lanes, and so runs past `width`."""

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.solvers.compiler import inner
from simstudy.solvers.simd.lanes import (
    LANES,
    SUMS,
    load,
    minus_product,
    plus_product,
    registers,
    spread,
    store,
    total,
)

STREAMS = 4  # rows that are read side by side


@inner
def copy(source: Vector, target: Vector, width: int) -> None:
    for j in range(0, width, LANES):
        store(target, j, load(source, j))


@inner
def add_multiple(out: Vector, multiple: float, x: Vector, width: int) -> None:
    for j in range(0, width, LANES):
        store(out, j, plus_product(load(out, j), spread(multiple), load(x, j)))


@inner
def dot(x: Vector, y: Vector, width: int) -> float:
    """One of the two must be zero beyond `width`."""
    sums = spread(0.0)
    for j in range(0, width, LANES):
        sums = plus_product(sums, load(x, j), load(y, j))
    return float(total(sums))


@inner
def dot_rows(out: Vector, A: Matrix, x: Vector, rows: Indices, count: int, width: int) -> None:
    """out[r] = A[r]·x, for the first `count` of the rows r."""
    for i in range(0, count, SUMS):
        sums, chosen = registers(spread(0.0)), registers(A[0])
        for k in range(SUMS):
            chosen[k] = A[rows[min(i + k, count - 1)]]
        for j in range(0, width, LANES):
            for k in range(SUMS):
                sums[k] = plus_product(sums[k], load(chosen[k], j), load(x, j))
        for k in range(SUMS):
            out[rows[min(i + k, count - 1)]] = total(sums[k])


@inner
def dot_pairs(out: Matrix, A: Matrix, rows: Indices, chosen: int, count: int, width: int) -> None:
    """out[r][i] = A[r]·A[i] for i < count, and for the first `chosen` of the rows r."""
    for i in range(0, count, SUMS // 2):
        for first in range(0, chosen, 2):
            sums, pair = registers(spread(0.0)), registers(rows[first])
            pair[1] = rows[min(first + 1, chosen - 1)]
            for j in range(0, width, LANES):
                for k in range(SUMS):
                    sums[k] = plus_product(sums[k], load(A[pair[k % 2]], j), load(A[i + k // 2], j))
            for k in range(SUMS):
                out[pair[k % 2]][i + k // 2] = total(sums[k])


@inner
def subtract_rows(
    out: Vector, start: Vector, weights: Vector, A: Matrix, rows: Indices, count: int, width: int
) -> None:
    """out = start − Σ weights[i]·A[rows[i]] over i < count."""
    whole = count - count % STREAMS
    for j in range(0, width, LANES):
        rest = load(start, j)
        for i in range(whole, count):
            rest = minus_product(rest, spread(weights[i]), load(A[rows[i]], j))
        store(out, j, rest)
    for i in range(0, whole, STREAMS):
        sources, multiples = registers(A[0]), registers(spread(weights[0]))
        for k in range(STREAMS):
            sources[k], multiples[k] = A[rows[i + k]], spread(weights[i + k])
        for j in range(0, width, LANES):
            rest = load(out, j)
            for k in range(STREAMS):
                rest = minus_product(rest, multiples[k], load(sources[k], j))
            store(out, j, rest)


@inner
def subtract_tile(
    out: Matrix, start: Matrix, A: Matrix, B: Matrix, count: int, i: int, j: int
) -> None:
    """out = start − A'B over their first `count` rows, in the square of side LANES at (i, j)."""
    for top in range(i, i + LANES, SUMS):
        tile = registers(spread(0.0))
        for k in range(SUMS):
            tile[k] = load(start[top + k], j)
        for row in range(count):
            for k in range(SUMS):
                tile[k] = minus_product(tile[k], spread(A[row][top + k]), load(B[row], j))
        for k in range(SUMS):
            store(out[top + k], j, tile[k])
