"""The names of the numbers that are kept of each fit, and those that follow from them.

Users' names hold no brackets, so none of these can meet one of theirs.
"""

from collections.abc import Iterable

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.core.outputs import PARTS, critical_value

Columns = dict[str, Vector]  # a row for each replication; NaN where there is no value

INTERCEPT = "[intercept]"
KINDS = dict(zip(PARTS, ("estimate", *PARTS[1:]), strict=True))  # of an Estimate's parts
SHOWN = (*KINDS.values(), "truth", "error", "t", "covered", "rejected")
# Names that the results use for something else.
TAKEN = (
    *("scenario", "estimator", "replication", "failure", "warning"),
    *("wmse", "mse", "bias2", "variance", "wmse_difference", "wmse_ratio"),
)


def column(kind: str, estimand: object = None) -> str:
    return kind if estimand is None else f"{kind}[{estimand}]"


def kept_se(coefficient: int) -> str:
    """Name the standard error that a built-in estimator gave on request, counting from 1."""
    return f"[se {coefficient}]"


def is_internal(name: str) -> bool:
    """Return whether a column only serves to score the fits again."""
    return name[:1] == "["


def of_baseline(name: str) -> str:
    return f"[baseline] {name}"


def with_inference(
    stored: Columns, estimands: Iterable[str], level: float, null_value: float
) -> Columns:
    """Add each scalar estimand's errors, intervals and tests, which depend on the settings."""
    columns = dict(stored)
    for name in estimands:
        own = {kind: stored[column(kind, name)] for kind in SHOWN if column(kind, name) in stored}
        if "estimate" in own:
            with np.errstate(all="ignore"):
                _infer(own, level, null_value)
        if "error" in own:
            own["squared_error"] = own["error"] ** 2
        columns |= {column(kind, name): values for kind, values in own.items()}
    return columns


def _infer(own: Columns, level: float, null_value: float) -> None:
    estimate, truth = own["estimate"], own["truth"]
    own["error"] = estimate - truth
    if "se" in own:
        own["t"] = own["error"] / own["se"]
        reach = critical_value(level, own.get("df")) * own["se"]
        for end, usual in ("low", estimate - reach), ("high", estimate + reach):
            own[end] = _filled(own.get(end), usual)
    if "low" in own:
        low, high = own["low"], own["high"]
        unknown = np.where(np.isnan(low) | np.isnan(high), np.nan, 0)
        own["covered"] = unknown + ((low <= truth) & (truth <= high))
        own["rejected"] = unknown + ((null_value < low) | (high < null_value))
        own["length"] = high - low
    if "p_value" in own:
        rejects = 0 * own["p_value"] + (own["p_value"] <= round(1 - level, 12))
        own["rejected"] = _filled(rejects, own.get("rejected", rejects))


def _filled(given: Vector | None, usual: Vector) -> Vector:
    return usual if given is None else np.where(np.isnan(given), usual, given)
