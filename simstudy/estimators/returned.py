"""Reading what a user's method returned. A mistake in it is named, with its remedy."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from simstudy.core.draws import Data, Sample
from simstudy.core.errors import UsageError, suggest
from simstudy.core.fits import Fit, Fits
from simstudy.core.outputs import PARTS, Estimate, Outputs
from simstudy.core.truth import Truth
from simstudy.estimators.models import from_model, from_statsmodels, is_statsmodels

FORMS = "Return slopes, a number, Estimate(value, se), or a dict of those by name."
PAIR = (
    "It returned a pair, which could be two coefficients or an estimate and its standard error."
    " Return np.array([a, b]) for the first, or simstudy.Estimate(value, se) for the second."
)


def as_outputs(returned: Any, data: Data, truth: Truth | None) -> Outputs:
    """Without a truth, the data are a regression whose slopes are wanted."""
    if truth is None:
        assert isinstance(data, Sample)
        truth = Truth(coef=np.zeros(data.X.shape[1]), vector="beta")
    if type(returned) is np.ndarray and returned.shape == truth.coef.shape and truth.vector:
        return Fits(_numbers(returned, "an array")[None])  # the usual case, and it must be quick
    estimands, details = truth.estimands, dict[str, Any]()
    estimates, numbers = {}, {}
    for name, value in _by_name(returned, truth).items():
        if name not in estimands:
            numbers[name] = _further_number(name, value, estimands)
            continue
        labels = _labels(name, truth, data)
        if is_statsmodels(value):
            value, intercept = from_statsmodels(value, name, estimands[name], labels, data)
            details |= {"intercept": intercept} if name == truth.vector else {}
        elif isinstance(value, Fit):
            details |= {"intercept": value.intercept, "penalty": value.penalty}
            parts = value.coef, None if value.inference is None else value.se
            value = Estimate(*(_labelled(part, value.names) for part in parts))
        elif hasattr(value, "coef_") or hasattr(value, "predict"):
            value, details["intercept"], details["predict"] = from_model(value, data)
        if value is not None or not details.get("predict"):
            estimates[name] = _checked(value, name, estimands[name], labels)
    if truth.vector not in estimates:
        return Outputs(estimates=estimates, numbers=numbers, predict=details.get("predict"))
    intercept = details.get("intercept")
    return Fits(
        estimates[truth.vector].value[None],
        None if intercept is None else np.array([intercept], dtype=float),
        details.get("penalty"),
        estimates=estimates,
        numbers=numbers,
    )


def _by_name(returned: Any, truth: Truth) -> Mapping[Any, Any]:
    estimands = truth.estimands
    if isinstance(returned, Mapping):
        if not returned:
            raise UsageError(f"It returned an empty dict. {FORMS}")
        return returned
    labelled = returned.params if is_statsmodels(returned) else returned
    labelled = returned.value if isinstance(returned, Estimate) else labelled
    if hasattr(labelled, "iloc") and (named := [n for n in estimands if n in labelled.keys()]):  # noqa: SIM118
        if isinstance(returned, Estimate):
            return {name: _entry(returned, name) for name in named}
        return dict(returned) if labelled is returned else dict.fromkeys(named, returned)
    if len(estimands) == 1:
        return dict.fromkeys(estimands, returned)
    scalars = [name for name, value in estimands.items() if isinstance(value, float)]
    if isinstance(returned.value if isinstance(returned, Estimate) else returned, Real):
        if len(scalars) == 1:
            return {scalars[0]: returned}
    elif truth.vector:
        return {truth.vector: returned}
    example = ", ".join(f'"{name}": …' for name in estimands or ["name"])
    raise UsageError(f"It must say what it estimates: return a dict, such as {{{example}}}.")


def _entry(estimate: Estimate, name: str) -> Estimate:
    """Return one estimand's share of an Estimate whose value is a Series."""
    place, share = list(estimate.value.index).index(name), Estimate(None)
    for part in PARTS:
        entries = getattr(estimate, part)
        if hasattr(entries, "iloc") and name in entries.index:
            entries = entries.loc[name]
        elif np.shape(entries) == estimate.value.shape:
            entries = np.asarray(entries)[place]
        setattr(share, part, entries)
    return share


def _labels(name: str, truth: Truth, data: Data) -> list[Any]:
    """Return the names of a vector's entries, if it has any."""
    if name == "beta" and isinstance(data, Sample):
        return list(getattr(data.by_name()["X"], "columns", ()))
    return truth.labels.get(name, [])


def _labelled(values: Any, names: tuple[str, ...] | None) -> Any:
    is_plain = values is None or names is None or len(set(names)) < len(names)
    return values if is_plain else dict(zip(names or (), values, strict=True))


def _further_number(name: object, value: Any, estimands: Mapping[str, Any]) -> float:
    if not isinstance(name, str):
        raise UsageError(f"It returned a dict with the key {name!r}, but the keys must be names.")
    if isinstance(value, Real | np.bool_) or (isinstance(value, np.ndarray) and value.size == 1):
        return float(np.asarray(value).item())
    raise UsageError(
        f"It returned {type(value).__name__} under {name!r}, which is no estimand, so it must be"
        f" one number. {suggest(name, estimands)}"
    )


def _checked(value: Any, name: str, true_value: Any, labels: list[Any]) -> Estimate:
    """Each part becomes a float or a vector, as the truth is."""
    if isinstance(value, tuple) and len(value) == 2:
        raise UsageError(PAIR)
    given = value if isinstance(value, Estimate) else Estimate(value)
    if given.value is None:
        raise UsageError(f"It returned None for {name}. {FORMS}")
    estimate = Estimate(None)
    for part in PARTS:
        if (entry := getattr(given, part)) is not None:
            setattr(estimate, part, _shaped(entry, part, name, true_value, labels))
    if (estimate.low is None) != (estimate.high is None):
        raise UsageError("Its Estimate has one end of an interval: give both, with inf if open.")
    if estimate.df is not None and estimate.se is None:
        raise UsageError("Its Estimate has df but no se, so df would have no effect.")
    for wrong, problem in (
        (estimate.se is not None and estimate.se < 0, "a negative standard error"),
        (estimate.df is not None and estimate.df <= 0, "degrees of freedom that are not positive"),
        (estimate.low is not None and estimate.low > estimate.high, "low above high"),
        (estimate.p_value is not None and abs(estimate.p_value - 0.5) > 0.5, "no true p-value"),
    ):
        if wrong is not False and np.any(wrong):
            raise UsageError(f"Its Estimate of {name} has {problem}.")
    return estimate


def _shaped(entry: Any, part: str, name: str, true_value: Any, labels: list[Any]) -> Any:
    is_scalar = isinstance(true_value, float)
    if is_scalar and isinstance(entry, float):
        return float(entry)
    if labels and (isinstance(entry, Mapping) or hasattr(entry, "iloc")):
        entry = _in_order(entry, name, labels)
    numbers, size = _numbers(entry, type(entry).__name__).ravel(), np.size(true_value)
    if part == "df" and numbers.size == 1:
        numbers = np.full(size, numbers[0])
    if numbers.size != size:
        what = "it" if part == "value" else f"its {part}"
        wanted = "one number" if is_scalar else f"{size} numbers"
        hint = " Leave out the intercept." if name == "beta" and numbers.size == size + 1 else ""
        raise UsageError(
            f"It returned {numbers.size} number{'s' * (numbers.size != 1)} for {name}, but {what}"
            f" should be {wanted}.{hint} {FORMS}"
        )
    return float(numbers[0]) if is_scalar else numbers


def _in_order(entry: Any, name: str, labels: list[Any]) -> Any:
    """Match by name. Entries that share no name with the truth go by position."""
    own = list(entry.index if hasattr(entry, "iloc") else entry)
    if len(own) == len(labels) == len(set(own)) and set(own) == set(labels):
        return entry.loc[labels] if hasattr(entry, "iloc") else [entry[label] for label in labels]
    if own != labels and any(isinstance(label, str) for label in set(own) & set(labels)):
        odd = [f"{label!r} is missing" for label in labels if label not in own]
        odd += [f"{label!r} is not one of them" for label in own if label not in labels]
        raise UsageError(
            f"Its values for {name} are matched to the true ones by name, but"
            f" {' and '.join(odd[:1] + odd[1:][-1:]) or 'a name is repeated'}. Give each name"
            " once, with 0 for a column that was left out, and no intercept."
        )
    return list(entry.values()) if isinstance(entry, Mapping) else entry


def _numbers(entry: Any, kind: str) -> Any:
    try:
        if not np.iscomplexobj(entry) and not isinstance(entry, str):
            is_masked = type(entry) is not np.ndarray and hasattr(entry, "filled")
            return np.array(entry.astype(float).filled(np.nan) if is_masked else entry, dtype=float)
    except (TypeError, ValueError):
        pass
    raise UsageError(f"It returned {kind}, which does not hold real numbers. {FORMS}")
