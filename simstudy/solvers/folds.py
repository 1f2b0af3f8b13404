"""Splitting a sample into training rows and held-out rows."""

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, read_only
from simstudy.solvers.columns import standardise


def rows_by_label(codes: Indices) -> list[Indices]:
    """The rows that carry each of the codes 0, 1, 2, …"""
    ends = np.bincount(codes).cumsum().tolist()
    small = codes.astype(np.min_scalar_type(len(ends)))  # small codes sort in linear time
    rows = small.argsort(kind="stable")
    return [rows[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]


def split(
    Z: Matrix, y: Vector, held_out: Indices, centre: bool
) -> tuple[Matrix, Vector, Matrix, Vector]:
    """Training Z and y, then held-out Z and y, all less the training means if `centre`."""
    training_Z, mean_Z, _ = standardise(read_only(np.delete(Z, held_out, axis=0)), centre, False)
    training_y = np.delete(y, held_out)
    mean_y = training_y.mean() if centre else 0.0
    return training_Z, training_y - mean_y, Z[held_out] - mean_Z, y[held_out] - mean_y
