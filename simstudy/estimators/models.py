"""Reading fitted models of scikit-learn and statsmodels, neither of which is imported here."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from simstudy.core.arrays import Matrix, Vector
from simstudy.core.draws import Data, Sample
from simstudy.core.errors import UsageError
from simstudy.core.outputs import Estimate

PROBES = 256  # rows that go through a pipeline at once


def from_model(
    model: Any, data: Data
) -> tuple[Vector | None, float | None, Callable[[Matrix], Vector] | None]:
    """Return the slopes and intercept of a model that is linear in X, or else how it predicts."""
    if hasattr(model, "exog") and hasattr(model, "fit"):
        raise UsageError("It returned a statsmodels model that is not fitted: add .fit().")
    if not (isinstance(data, Sample) and hasattr(model, "predict")):
        if not hasattr(model, "coef_"):
            raise UsageError(f"{type(model).__name__} only predicts, so it needs regression data.")
        intercept = getattr(model, "intercept_", None)
        return model.coef_, None if intercept is None else float(np.ravel(intercept)[0]), None
    given = data.by_name()["X"]

    def as_given(rows: Any) -> Any:
        """A model that was fitted to a DataFrame wants its column names again."""
        if hasattr(given, "columns") and not hasattr(rows, "columns"):
            return type(given)(rows, columns=given.columns)
        return rows.copy()

    def predict(rows: Matrix) -> Vector:
        return np.asarray(model.predict(as_given(rows)), dtype=float).ravel()

    slopes = _slopes(model, data.X, as_given)
    if slopes is None or slopes.size != data.X.shape[1]:
        return None, None, predict
    centre = data.X.mean(axis=0)  # `intercept_` means something else in some models
    rows = np.vstack([centre, data.X[:3]])
    fitted, sums = predict(rows), rows @ slopes
    # Behind a link, as in a Poisson regression, no intercept would make a line of the predictions.
    is_line = np.ptp(fitted - sums) <= 1e-5 * (np.abs(fitted) + np.abs(rows) @ np.abs(slopes)).max()
    return slopes, float(fitted[0] - sums[0]) if is_line else np.nan, None


def _slopes(model: Any, X: Matrix, as_given: Callable[[Matrix], Any]) -> Vector | None:
    steps: list[Any] = []
    while hasattr(model, "best_estimator_") or hasattr(model, "steps"):
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        else:
            steps, model = steps + [model[:-1]] * (len(model) > 1), model[-1]
    if not hasattr(model, "coef_"):
        return None
    coef = np.asarray(model.coef_, dtype=float).ravel()
    if not steps:
        return coef

    def features(rows: Matrix) -> Matrix:
        transformed = as_given(rows)
        for step in steps:
            transformed = step.transform(transformed)
        dense = transformed.toarray() if hasattr(transformed, "toarray") else transformed
        return np.asarray(dense, dtype=float)

    # The features are tested, and not the fit, which could be linear by chance in one draw.
    try:
        return _through(features, X, coef)
    except ValueError:  # as when an encoder meets a category that it does not know
        return None


def _through(features: Callable[[Matrix], Matrix], X: Matrix, coef: Vector) -> Vector | None:
    """Return the slopes on X that `coef` on its features amounts to, if those are affine in X."""
    centre, scale, p = X.mean(axis=0), np.where(X.std(axis=0), X.std(axis=0), 1), X.shape[1]
    origin = features(centre[None])
    tests = np.vstack([X[:PROBES] - centre, 3 * (centre - X[:3])])
    actual = features(centre + tests) - origin
    expected, slopes = np.zeros_like(actual), np.empty(p)
    for start in range(0, p, PROBES):
        part = slice(start, min(start + PROBES, p))
        moves = np.eye(part.stop - start, p, start) * scale
        rates = (features(centre + moves) - origin) / scale[part, None]
        expected += tests[:, part] @ rates
        slopes[part] = rates @ coef
    size = np.abs(actual).max(axis=0)
    return slopes if (np.abs(actual - expected) <= 1e-7 * size + 1e-12 * size.max()).all() else None


def is_statsmodels(value: Any) -> bool:
    """A penalised fit has no standard errors, but it has its model."""
    return hasattr(value, "params") and (hasattr(value, "model") or hasattr(value, "bse"))


def from_statsmodels(
    result: Any, name: str, true_value: Any, wanted: list[Any], data: Data
) -> tuple[Estimate, float | None]:
    """Return one estimand's estimate, and the intercept. `wanted` are its entries' names."""
    values = np.asarray(result.params, dtype=float)
    labels = list(result.params.keys()) if hasattr(result.params, "keys") else []

    def at(places: Any) -> Estimate:
        """Place -1 is a column that the model left out, whose coefficient is zero."""
        estimate = Estimate(np.append(values, 0)[places])
        with suppress(AttributeError, NotImplementedError):
            estimate.se = np.append(result.bse, 0)[places]
            if getattr(result, "use_t", False):
                estimate.df = getattr(result, "df_resid_inference", result.df_resid)
        return estimate

    if name in labels:
        return at(labels.index(name)), None
    constant = getattr(getattr(getattr(result, "model", None), "data", None), "const_idx", None)
    intercept = 0.0 if constant is None else float(values[constant])
    others = [j for j in range(len(values)) if j != constant]
    if wanted and labels and {labels[j] for j in others} <= set(wanted):
        is_beside = constant is None or labels[constant] not in wanted
        places = [labels.index(label) if label in labels else -1 for label in wanted]
        return at(places), intercept * is_beside
    # A constant is one of a regression's slopes only if X has such a column.
    if len(values) == np.size(true_value) and not (
        name == "beta" and isinstance(data, Sample) and np.ptp(data.X, axis=0).all()
    ):
        others, intercept = list(range(len(values))), 0.0
    names = [labels[j] for j in others] if labels else []
    in_order = all(
        own == label or own not in wanted for own, label in zip(names, wanted, strict=False)
    )
    if len(others) == np.size(true_value) and in_order:
        return at(others), intercept
    listed = f" ({', '.join(map(str, labels))})" * bool(labels)
    raise UsageError(
        f"It is not clear which of its {len(values)} parameters{listed} estimate {name}. Name the"
        " estimand or X's columns as the parameters are named, or pick them out yourself, as in"
        " Estimate(result.params[j], result.bse[j]). A constant is no slope unless X holds it."
    )
