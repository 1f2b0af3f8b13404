"""Fitting any method on some of the rows, and predicting the others."""

from dataclasses import replace
from typing import Any

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, as_codes, read_only
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import InputError
from simstudy.core.fits import Fits
from simstudy.core.outputs import Outputs


def training_set(data: Sample, held_out: Indices) -> Sample:
    """Return a training set. A user's further data lose the same rows, if they have n rows."""
    n, clusters = len(data.X), data.regressors.clusters
    rows = np.delete(np.arange(n), held_out)

    def part(values: Any) -> Any:
        if isinstance(values, list) and len(values) == n:
            return [values[row] for row in rows]
        if getattr(values, "shape", ())[:1] != (n,):
            return values
        return values.iloc[rows] if hasattr(values, "iloc") else values[rows]

    codes = None if clusters is None else as_codes(clusters[rows], "clusters", len(rows))
    return replace(
        data,
        regressors=Regressors(read_only(data.X[rows]), codes),
        Y=read_only(data.y[rows][None]),
        d=part(data.d),
        given=data.given and {name: part(values) for name, values in data.given.items()},
    )


def predictions(fit: Outputs, data: Sample, X: Matrix) -> Vector:
    """Return what a method that was fitted to these data predicts at the rows X."""
    if isinstance(fit, Fits):
        return np.asarray(X @ fit.coef[0] + fit.intercepts(data))
    if fit.predict is None:
        raise InputError("To predict held-out rows, a method must return slopes or a fitted model.")
    return fit.predict(X)
