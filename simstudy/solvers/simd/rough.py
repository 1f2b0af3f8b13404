"""A matrix in 16-bit integers, whose products with a vector are quick, and have a known error.

Columns and vectors are scaled to the norm NORM, so no product overflows. The copy is laid out in
the order in which it is read: by panels of columns, and within a panel by pairs of rows.
"""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.solvers.compiler import in_place, inner
from simstudy.solvers.simd.lanes import (
    LANES,
    SUMS,
    load,
    plus_pair_products,
    registers,
    spread,
    store,
)
from simstudy.solvers.simd.pointers import aligned

NORM = 32_000.0
PAIRS = 2 * LANES  # in a cache line
PANEL = SUMS * PAIRS  # columns


class Rough(NamedTuple):
    """The copy, and room for one product with it."""

    panels: Matrix
    vector: Vector  # with an entry for each row of the matrix
    pairs: Vector  # the same memory, two entries at a time
    products: Vector


def rough_memory(n: int, p: int) -> Rough:
    """Return the copy of an n × p matrix of zeros."""
    pairs, panels = -(-n // 2), -(-p // PANEL)
    vector = np.zeros(2 * pairs, np.int16)
    copy, products = aligned(panels, pairs * PANEL, np.int32), np.empty(panels * PANEL, np.int32)
    return Rough(copy, vector, vector.view(np.int32), products)


def rough_copy(Z: Matrix, norms: Vector) -> Rough:
    """Return the copy of Z, whose columns have these norms."""
    rough = rough_memory(*Z.shape)
    _fill(rough.panels, Z, NORM / np.where(norms, norms, np.inf))
    return rough


@in_place
def _fill(panels: Matrix, Z: Matrix, scales: Vector) -> None:
    n, p = Z.shape
    for i in range(0, n, 2):
        for start in range(0, p, PANEL):
            out, scale = panels[start // PANEL, i // 2 * PANEL :], scales[start : start + PANEL]
            upper, lower = Z[i, start:], Z[min(i + 1, n - 1), start:]
            for j in range(len(scale)):
                first, second = _rounded(upper[j] * scale[j]), _rounded(lower[j] * scale[j])
                out[j] = (first & 0xFFFF) | (second << 16)


@inner
def _rounded(x: float) -> np.int32:
    return np.int32(np.rint(min(max(x, -NORM), NORM)))


@inner
def cosines(out: Vector, rough: Rough, unit: Vector, rows: Indices, m: int, n: int, p: int) -> None:
    """Each column's cosine with the vector that holds `unit` on these m rows, and 0 elsewhere."""
    for i in range(n):
        rough.vector[i] = 0
    for i in range(m):
        rough.vector[rows[i]] = _rounded(NORM * unit[i])
    for start in range(0, p, PANEL):
        sums, panel = registers(spread(np.int32(0))), rough.panels[start // PANEL]
        for i in range((n + 1) // 2):
            for k in range(SUMS):
                entries = load(panel, i * PANEL + k * PAIRS)
                sums[k] = plus_pair_products(sums[k], entries, spread(rough.pairs[i]))
        for k in range(SUMS):
            store(rough.products, start + k * PAIRS, sums[k])
    for j in range(p):
        out[j] = rough.products[j] * NORM**-2


@inner
def rough_error(m: int) -> float:
    """A bound on the error in a cosine, from rounding each of its two vectors."""
    shift = np.sqrt(m) / (2 * NORM)
    return float(shift * (2 + shift))
