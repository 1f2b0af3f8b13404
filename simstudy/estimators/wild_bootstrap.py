"""A test of linear restrictions that holds its level under heteroskedastic or clustered noise.

A robust Wald statistic of many restrictions is far from χ² in samples of ordinary size. This test
takes the F statistic instead, and finds its law by flipping the signs of the restricted residuals.
"""

import math

import numpy as np

from simstudy.core.arrays import Matrix, Vector, squared_norms
from simstudy.core.draws import Sample
from simstudy.core.streams import Stream

LEAST_LEVEL = 1e-4  # a test takes 10/level draws, and at least 1,000
BATCH = 200  # draws at a time; most tests of a true restriction end after the first batch


def rejects(sample: Sample, intercept: bool, R: Matrix, values: Vector, level: float) -> bool:
    """Return whether the test rejects Rβ = values. X must have full rank."""
    if level in (0, 1):
        return bool(level)
    # Imported here so that a normal-means study never loads the compiler.
    from simstudy.estimators.scaling import scaled

    data = scaled(sample, intercept, standardize=True)
    spectrum, (n, _), q = data.columns.spectrum, sample.X.shape, len(R)
    # In the coordinates U'y the restriction is on `tested`, and leaves `free` to be fitted.
    on_coordinates = (R / data.columns.scale) @ spectrum.V / spectrum.d
    rotation, triangle = np.linalg.qr(on_coordinates.T, mode="complete")
    tested, free = np.hsplit(spectrum.U @ rotation, [q])
    if intercept:
        free = np.column_stack([free, np.full(n, n**-0.5)])

    def explained_share(errors: Matrix) -> Vector:
        """The F statistic rises with the share of the restricted SSR that the restriction costs."""
        rest = errors - errors @ free @ free.T
        return np.asarray(squared_norms(rest @ tested) / np.maximum(squared_norms(rest), 1e-300))

    residuals = data.y - tested @ np.linalg.solve(triangle[:q].T, values)
    residuals -= free @ (residuals @ free)
    observed = explained_share(residuals[None])[0]
    residuals /= np.sqrt(np.maximum(1 - squared_norms(free), 1e-12))

    units = np.arange(n) if data.clusters is None else data.clusters
    rng = Stream.BOOTSTRAP.generator(sample.seed, sample.first, n)
    total = max(1000, math.ceil(10 / level))  # the sample itself counts as one of them
    as_large = 1
    for done in range(1, total, BATCH):
        signs = (
            2 * rng.integers(2, size=(min(BATCH, total - done), units.max() + 1), dtype="i1") - 1
        )
        as_large += int((explained_share(signs[:, units] * residuals) >= observed - 1e-12).sum())
        if as_large > level * total:
            return False
    return True
