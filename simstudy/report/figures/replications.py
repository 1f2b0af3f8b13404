"""The single replications behind a figure."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from simstudy.core.arrays import Indices, Vector
from simstudy.core.errors import OptionError, suggest
from simstudy.measures.columns import column
from simstudy.report.declarations import FigureSpec
from simstudy.report.default_labels import per_replication
from simstudy.report.figures.canvas import LegendEntry
from simstudy.report.view import Extract, StudyView
from simstudy.report.vocabulary import refuse_unknown

MOST_SERIES = 500  # scenarios times estimators, all of whose replications are read
OF_INTERVALS = ("estimate", "truth", "low", "high")


def with_replications(view: StudyView, spec: FigureSpec) -> Extract:
    """Return a row for each scenario, estimator and column, with its replications in `draws`.

    `draws` is a DataFrame of those that gave a number, by replication. Its column `value` is
    the metric, and a zip figure's are those of the intervals. `quantity` says what the metric is
    of its estimand, such as t, and `truth` is the estimand's true value, if that is fixed.
    `infinite` is the share of infinite values, as when a standard error is zero.
    """
    extract = view.extract(spec)
    series = [
        (number, label)
        for number, label in product(extract.scenarios.tolist(), extract.estimators)
        if label in view.results.scenarios[number].estimators
    ]
    if len(series) > MOST_SERIES:
        raise OptionError(
            "where",
            f"leaves {len(series):,} pairs of a scenario and an estimator, and a {spec.kind} figure"
            f" takes {MOST_SERIES}: narrow it, or list fewer estimators.",
        )
    parts = per_replication(view.estimands)
    metrics = list(spec.chosen_metrics) or [_default_column(view, spec)]
    found = []
    offered: dict[str, None] = {}
    for number, label in series:
        fits = view.results.replications(number, label).set_index("replication")
        fits = fits.drop(columns=view.results.swept).select_dtypes(["number", "bool"])
        offered |= dict.fromkeys(fits.columns)
        for metric in metrics:
            quantity, estimand = parts.get(metric, (None, None))
            if spec.kind == "zip":
                estimand = estimand or _estimand_of(view, metric)
                sources = {part: column(part, estimand) for part in OF_INTERVALS}
            else:
                sources = {"value": metric}
            draws = fits.reindex(columns=list(sources.values())).set_axis(list(sources), axis=1)
            draws = draws.astype(float).dropna()
            infinite = 0.0 if spec.kind == "zip" else np.isinf(draws["value"]).mean()
            if spec.kind in ("box", "scatter") or infinite == 1:  # the others allow for them
                draws = draws[np.isfinite(draws["value"])]
            truths = fits.get(column("truth", estimand), pd.Series()).dropna().unique()
            truth = truths[0] if len(truths) == 1 else np.nan
            found.append((number, label, metric, quantity, truth, infinite, draws))
    if spec.kind != "zip":
        refuse_unknown("metric", metrics, list(offered))
    columns = ["scenario", "estimator", "metric", "quantity", "truth", "infinite", "draws"]
    rows = pd.DataFrame([row for row in found if len(row[-1])], columns=columns)
    return Extract(view, view.labels, rows, extract.scenarios, extract.estimators, metrics)


def pooled(rows: pd.DataFrame, name: str = "value") -> Vector:
    """Return the finite values of all these rows' replications."""
    values = np.concatenate([draws[name].to_numpy() for draws in rows["draws"]])
    return np.asarray(values[np.isfinite(values)])


def unseen_keys(share: float, why: str) -> list[LegendEntry]:
    """Return the legend's words on the largest share of replications that a panel leaves out."""
    return [(Line2D([], [], ls=""), f"Up to {100 * share:.3g}% {why}")] if share else []


def reference_values(rows: pd.DataFrame) -> list[float]:
    """Return what the replications would centre on, but for bias: the truth, or zero."""
    truths = rows.loc[rows["quantity"] == "estimate", "truth"].dropna().unique().tolist()
    is_centred = rows["quantity"].isin(["error", "t"]).any()
    return [0.0] if is_centred else truths if len(truths) == 1 else []


def tidy(rows: pd.DataFrame, numbers_of: Callable[[Any], Any]) -> pd.DataFrame:
    """Stack the numbers that are drawn for each row, under its scenario, estimator and metric."""
    place = ["scenario", "estimator", "metric"]
    tables = [
        pd.DataFrame({name: getattr(row, name) for name in place} | dict(numbers_of(row)))
        for row in rows.itertuples()
    ]
    return pd.concat(tables, ignore_index=True)


def evenly(count: int, most: int) -> Indices:
    """Return all positions up to the count, or as many as are allowed, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _default_column(view: StudyView, spec: FigureSpec) -> str:
    main = view.metrics.get(view.main_metric)
    estimand = main and main.estimand
    if spec.kind == "zip":
        estimand = estimand or next(iter(view.estimands), None)
    return column("estimate", estimand) if estimand else view.main_metric


def _estimand_of(view: StudyView, metric: str) -> str:
    if metric in view.metrics and (estimand := view.metrics[metric].estimand):
        return estimand
    choices = [name for estimand in view.estimands for name in view.named(["coverage"], estimand)]
    hint = suggest(metric, choices) if choices else "Follow one, as with coefficients=1."
    raise OptionError("metric", f"must be the coverage of an estimand or a coefficient. {hint}")
