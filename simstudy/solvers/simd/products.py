"""Products of vectors and matrices. Each works on whole lanes, and so runs past `width`."""

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.solvers.compiler import inner
from simstudy.solvers.simd.lanes import (
    LANES,
    lanes_of,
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
def dot_rows(out: Vector, A: Matrix, x: Vector, start: int, stop: int, width: int) -> None:
    """out[i] = A[i]·x, for LANES rows at a time from `start`."""
    for i in range(start, stop, LANES):
        sums = registers(spread(0.0))
        for j in range(0, width, LANES):
            for k in range(LANES):
                sums[k] = plus_product(sums[k], load(A[i + k], j), load(x, j))
        for k in range(LANES):
            out[i + k] = total(sums[k])


@inner
def dot_pairs(out: Matrix, A: Matrix, rows: Indices, start: int, count: int, width: int) -> None:
    """out[r][i] = A[r]·A[i] for i < count, and for the STREAMS rows r from rows[start] on."""
    chosen = registers(A[0])
    for k in range(STREAMS):
        chosen[k] = A[rows[start + k]]
    for i in range(0, count, 2):
        sums = registers(spread(0.0))
        for j in range(0, width, LANES):
            for k in range(LANES):
                sums[k] = plus_product(sums[k], load(chosen[k // 2], j), load(A[i + k % 2], j))
        for k in range(LANES):
            out[rows[start + k // 2]][i + k % 2] = total(sums[k])


@inner
def subtract_rows(
    out: Vector, start: Vector, weights: Vector, A: Matrix, rows: Indices, count: int, width: int
) -> None:
    """out = start − Σ weights[i]·A[rows[i]] over i < count."""
    step, whole = lanes_of(out), count - count % STREAMS
    for j in range(0, width, step):
        rest = load(start, j)
        for i in range(whole, count):
            rest = minus_product(rest, spread(weights[i]), load(A[rows[i]], j))
        store(out, j, rest)
    for i in range(0, whole, STREAMS):
        sources, multiples = registers(A[0]), registers(spread(weights[0]))
        for k in range(STREAMS):
            sources[k], multiples[k] = A[rows[i + k]], spread(weights[i + k])
        for j in range(0, width, step):
            rest = load(out, j)
            for k in range(STREAMS):
                rest = minus_product(rest, multiples[k], load(sources[k], j))
            store(out, j, rest)


@inner
def subtract_tile(out: Matrix, A: Matrix, B: Matrix, count: int, i: int, j: int) -> None:
    """out −= A'B over their first `count` rows, in the square of side LANES at (i, j)."""
    tile = registers(spread(0.0))
    for k in range(LANES):
        tile[k] = load(out[i + k], j)
    for row in range(count):
        for k in range(LANES):
            tile[k] = minus_product(tile[k], spread(A[row][i + k]), load(B[row], j))
    for k in range(LANES):
        store(out[i + k], j, tile[k])
