"""The columns as they are fitted, and the way back to the data's units."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, read_only
from simstudy.core.draws import Regressors, Sample
from simstudy.core.fits import CoefficientPath, Fits
from simstudy.solvers.columns import standardise
from simstudy.solvers.folds import split
from simstudy.solvers.spectrum import Spectrum


@dataclass(eq=False)
class ScaledColumns:
    """Z = (X − mean) / scale, on all of X's columns or on those `chosen`."""

    spectrum: Spectrum
    mean: Vector  # (p,)
    scale: Vector  # (p,)
    chosen: Indices | None = None

    @property
    def Z(self) -> Matrix:
        return self.spectrum.Z

    def only(self, chosen: Indices) -> "ScaledColumns":
        """Return these of Z's columns."""
        Z = np.ascontiguousarray(self.Z[:, chosen])
        in_X = chosen if self.chosen is None else self.chosen[chosen]
        return ScaledColumns(Spectrum(Z, self.spectrum.centred), self.mean, self.scale, in_X)

    def in_data_units(self, coef: Matrix) -> Matrix:
        """Rows of coefficients on Z as rows of coefficients on X."""
        if self.chosen is not None:
            coef, chosen_coef = np.zeros((len(coef), len(self.scale))), coef
            coef[:, self.chosen] = chosen_coef
        unscaled: Matrix = coef / self.scale
        return unscaled


@dataclass(eq=False)
class Scaled:
    """A sample as it is fitted: Y is centred when there is an intercept."""

    columns: ScaledColumns
    Y: Matrix
    mean_y: Vector
    clusters: Indices | None

    @property
    def y(self) -> Vector:
        return self.Y[0]  # type: ignore[no-any-return]

    @property
    def unit(self) -> float:
        """The standard deviation of y, or its root mean square if there is no intercept."""
        return math.sqrt(self.y @ self.y / len(self.y)) or 1.0

    def only(self, chosen: Indices) -> "Scaled":
        """Return the sample with these of its columns."""
        return Scaled(self.columns.only(chosen), self.Y, self.mean_y, self.clusters)

    def split(self, held_out: Indices) -> tuple["Scaled", Matrix, Vector]:
        """Return a training set, centred again but not rescaled, and the held-out Z and y."""
        centred, p = self.columns.spectrum.centred, self.columns.spectrum.p
        Z, y, held_Z, held_y = split(self.columns.Z, self.y, held_out, centred)
        columns = ScaledColumns(Spectrum(Z, centred), np.zeros(p), np.ones(p))
        return Scaled(columns, y[None], np.zeros(1), None), held_Z, held_y

    def fits(self, coef: Matrix, **details: Any) -> Fits:
        coef = self.columns.in_data_units(coef)
        return Fits(coef, self.mean_y - coef.dot(self.columns.mean), **details)

    def path(self, penalties: Vector, coef: Matrix, tau: Vector) -> CoefficientPath:
        coef = self.columns.in_data_units(coef)
        return CoefficientPath(penalties, coef, self.mean_y - coef @ self.columns.mean, tau)


def scaled_columns(regressors: Regressors, intercept: bool, standardize: bool) -> ScaledColumns:
    def compute() -> ScaledColumns:
        Z, mean, scale = standardise(regressors.X, intercept, standardize)
        return ScaledColumns(Spectrum(Z, intercept), mean, scale)

    return regressors.shared(("columns", intercept, standardize), compute)


def scaled(sample: Sample, intercept: bool, standardize: bool) -> Scaled:
    def compute() -> Scaled:
        columns = scaled_columns(sample.regressors, intercept, standardize)
        return Scaled(columns, *_centred(sample.Y, intercept), sample.regressors.clusters)

    return sample.shared(("scaled", intercept, standardize), compute)


def _centred(Y: Matrix, intercept: bool) -> tuple[Matrix, Vector]:
    if len(Y) > 1:
        mean = Y.mean(axis=1) * intercept
        return Y - mean[:, None], mean
    column, mean, _ = standardise(read_only(Y.reshape(-1, 1)), intercept, False)
    return column.reshape(1, -1), mean
