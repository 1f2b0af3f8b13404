"""The numbers that are kept of each fit."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from simstudy.core.arrays import Matrix, Vector, squared_norms
from simstudy.core.fits import Fits
from simstudy.core.truth import RegressionTruth, Truth
from simstudy.core.weights import Identity
from simstudy.measures.measures import Measures


@dataclass(frozen=True, eq=False)
class Scores:
    columns: dict[str, Vector | float]  # a value for each replication, or one for them all
    whitened: Matrix  # the errors times F, where W = FF'

    def one_row(self) -> dict[str, float]:
        return {name: float(np.ravel(values)[0]) for name, values in self.columns.items()}


class Scorer:
    def __init__(self, measures: Measures, truth: Truth) -> None:
        self.weight = None if measures.weight is None else measures.weight_for(truth)
        self.followed = measures.followed(truth.p)
        self.contrasts = Identity(truth.p).factor(self.followed)
        self.critical_value = NormalDist().inv_cdf((1 + measures.level) / 2)

    def __call__(self, fits: Fits, truth: Truth) -> Scores:
        errors = fits.coef - truth.coef
        whitened = (self.weight or truth.weight).root(errors)
        columns: dict[str, Vector | float] = {"wmse": squared_norms(whitened)}
        if whitened is not errors:  # with W = I the two are one, and it is stored once
            columns["mse"] = squared_norms(errors)
        if isinstance(truth, RegressionTruth):
            selected = fits.coef != 0
            size, true = selected.sum(axis=1), (selected & (truth.coef != 0)).sum(axis=1)
            columns.update(model_size=size, true_positives=true, false_positives=size - true)
        if fits.penalty is not None:
            columns["penalty"] = fits.penalty
        if fits.ridge_weight is not None:
            columns["ridge_weight"] = fits.ridge_weight
        if len(self.followed):
            columns.update(self._by_coefficient(errors[:, self.followed], fits))
        return Scores(columns, whitened)

    def _by_coefficient(self, errors: Matrix, fits: Fits) -> dict[str, Vector]:
        tables = {"error": errors}
        if fits.inference is not None:
            reach = self.critical_value * fits.inference.standard_errors(self.contrasts)
            tables["covered"] = np.where(np.isnan(reach), np.nan, np.abs(errors) <= reach)
        return {
            f"{name}[{j + 1}]": column
            for name, table in tables.items()
            for j, column in zip(self.followed, table.T, strict=True)
        }
