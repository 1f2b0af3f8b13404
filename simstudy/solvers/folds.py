"""Splitting a sample into training rows and held-out rows."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, read_only
from simstudy.solvers.columns import standardise
from simstudy.solvers.compiler import in_place


def rows_by_label(codes: Indices) -> list[Indices]:
    """The rows that carry each of the codes 0, 1, 2, …"""
    ends = list(accumulate(np.bincount(codes).tolist()))
    rows = codes.astype(np.min_scalar_type(len(ends))).argsort(kind="stable")  # in linear time
    return [rows[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]


def mean_and_error(errors: Matrix, folds: Sequence[Indices]) -> tuple[Vector, Vector]:
    """Return the mean squared error over all held-out rows, and its standard error across folds.

    `errors` is (folds, candidates), each summed over the rows that its fold holds out.
    """
    sizes, mean, se = [*map(len, folds)], np.zeros(errors.shape[1]), np.zeros(errors.shape[1])
    _summarise(np.ascontiguousarray(errors), np.array(sizes), sum(sizes), mean, se)
    return mean, se


@in_place
def _summarise(errors: Matrix, sizes: Indices, n: int, mean: Vector, se: Vector) -> None:
    folds, count = errors.shape
    for k in range(count):
        for fold in range(folds):
            mean[k] += errors[fold, k]
        mean[k] /= n
        if mean[k] > 0:  # in units of the mean, as squares of squares would overflow
            for fold in range(folds):
                se[k] += sizes[fold] * (errors[fold, k] / (sizes[fold] * mean[k]) - 1) ** 2
            se[k] = mean[k] * np.sqrt(se[k] / (n * (folds - 1)))


def split(
    Z: Matrix, y: Vector, held_out: Indices, centre: bool
) -> tuple[Matrix, Vector, Matrix, Vector]:
    """Training Z and y, then held-out Z and y, all less the training means if `centre`."""
    kept = np.ones(len(y), bool)
    kept[held_out] = False
    training_Z, mean_Z, _ = standardise(read_only(np.ascontiguousarray(Z[kept])), centre, False)
    training_y = y[kept]
    mean_y = training_y.sum() / len(training_y) if centre else 0.0
    return training_Z, training_y - mean_y, Z[held_out] - mean_Z, y[held_out] - mean_y
