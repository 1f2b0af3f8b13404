"""The closed forms of the measures, from the exact moments of an estimator's error."""

import math

from simstudy.core.arrays import Indices
from simstudy.core.truth import ExactError, Tail
from simstudy.core.weights import Weight


def exact_measures(
    error: ExactError | None, tail: Tail, weight: Weight, followed: Indices
) -> dict[str, float]:
    if tail == Tail.NO_MEAN:
        return dict.fromkeys(("wmse", "mse", "variance"), math.inf)
    if error is None:
        return {}
    bias2, squared_errors = weight.form(error.bias), error.bias**2 + error.variances
    exact = {
        "wmse": bias2 + error.weighted_variance,
        "mse": float(squared_errors.sum()),
        "bias2": bias2,
        "variance": error.weighted_variance,
    }
    tables = {"bias": error.bias, "variance": error.variances, "mse": squared_errors}
    for name, values in tables.items():
        exact |= {f"{name}[{j + 1}]": float(values[j]) for j in followed}
    return exact
