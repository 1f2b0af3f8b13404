"""Users' own methods: a plain function, or a scikit-learn linear model."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.core.draws import Means, Sample
from simstudy.core.errors import FitError
from simstudy.core.fits import Fit, Fits
from simstudy.core.truth import MeansTruth, Truth
from simstudy.core.user_code import own_global_generators, parameters
from simstudy.estimators.base import Estimator


@dataclass(frozen=True, eq=False)
class Custom(Estimator):
    """Lifts a user's method to the block interface, and gives it its own copy of the data.

    The method is `(X, y) -> coefficients`, or an object whose `fit(X, y)` leaves `coef_`. On
    normal means it is `(estimate, V) -> estimate`.
    """

    method: Any

    def skip_reason(self, truth: Truth) -> str | None:
        takes_X = hasattr(self.method, "fit") or parameters(self.method)[:1] == ["X"]
        return "it needs regression data" if takes_X and isinstance(truth, MeansTruth) else None

    def fit_block(self, data: Means | Sample) -> Fits:
        if isinstance(data, Means):
            arguments, p = (data.values[0].copy(), data.by_name()["V"]), data.K
        else:
            arguments, p = (data.X.copy(), data.y.copy()), data.X.shape[1]
        with own_global_generators(data.seed, data.first, role=1):
            if hasattr(self.method, "fit"):
                model = deepcopy(self.method)  # a warm start must not carry one draw into the next
                model.fit(*arguments)
                coef, intercept = _coefficients(model), getattr(model, "intercept_", None)
                return Fits(_row(coef, p), None if intercept is None else np.ravel(intercept))
            result = self.method(*arguments)
        if isinstance(result, Fit):
            intercept = np.array([result.intercept])
            return Fits(_row(result.coef, p), intercept, result.penalty, inference=result.inference)
        return Fits(_row(getattr(result, "coef_", result), p))


def _coefficients(model: Any) -> Any:
    model = getattr(model, "best_estimator_", model)
    if not hasattr(model, "coef_"):
        raise FitError(
            f"{type(model).__name__} has no coef_ after fitting. Wrap it in a function"
            " (X, y) -> coefficients, in the units of X."
        )
    return model.coef_


def _row(coef: Any, p: int) -> Any:
    row = np.array(coef, dtype=float).reshape(1, -1)
    if coef is None or row.size != p:
        count = "None" if coef is None else f"{row.size} numbers"
        raise FitError(f"The method returned {count}, not the {p} slopes (with no intercept).")
    return row
