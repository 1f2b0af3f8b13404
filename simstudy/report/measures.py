"""What each metric is called in a report, and what it means."""

import re
from typing import NamedTuple

from simstudy.report.grid import one_line
from simstudy.store.results import StoredResults


class Measure(NamedTuple):
    title: str
    meaning: str


BUILT_IN = {
    "wmse": Measure("Weighted mean squared error", "The mean of e′We, where e is the error."),
    "wmse_ratio": Measure(
        "Risk relative to the baseline", "wmse over the baseline's, on the same draws."
    ),
    "wmse_difference": Measure(
        "Risk minus the baseline's", "wmse minus the baseline's, on the same draws."
    ),
    "bias2": Measure(
        "Squared bias",
        "ē′Wē − tr(WS)/R, for the mean ē and covariance S of R errors. It is unbiased, so it can "
        "fall just below zero.",
    ),
    "variance": Measure("Variance", "tr(WS). With bias2 it adds up to wmse."),
    "mse": Measure("Mean squared error", "The mean of e′e."),
    "model_size": Measure("Model size", "The mean number of slopes estimated as nonzero."),
    "true_positives": Measure("True positives", "Of those, the ones that are truly nonzero."),
    "false_positives": Measure("False positives", "Of those, the ones that are truly zero."),
    "penalty": Measure("Penalty", "The mean penalty that was used."),
    "ridge_weight": Measure("Ridge weight", "The mean weight on the elastic net's ridge term."),
}
OF_A_COEFFICIENT = {
    "bias": "The mean error in coefficient j.",
    "variance": "The variance of the estimate of coefficient j.",
    "mse": "The mean squared error in coefficient j.",
    "coverage": "The share of intervals that hold the true coefficient j.",
}


def title_of(metric: str) -> str:
    return f"{BUILT_IN[metric].title} ({metric})" if metric in BUILT_IN else one_line(metric)


class Metrics(NamedTuple):
    """The metrics that a study has."""

    built_in: list[str]
    custom: list[str]
    coefficients: list[int]

    @classmethod
    def of(cls, results: StoredResults) -> "Metrics":
        names = list(results.summary["metric"].unique())
        followed = {int(found[1]) for name in names if (found := re.search(r"\[(\d+)\]$", name))}
        return cls(
            [name for name in BUILT_IN if name in names],
            [name for name in names if name not in BUILT_IN and "[" not in name],
            sorted(followed),
        )


def estimator_labels(results: StoredResults) -> list[str]:
    """Those that ran somewhere, in the study's order."""
    fullest_first = sorted(results.scenarios, key=lambda scenario: -len(scenario.estimators))
    return list(dict.fromkeys(label for one in fullest_first for label in one.estimators))
