"""Which tables and plots a study's report holds, each under the name of its file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from simstudy.report.charts.loops import draw_loops
from simstudy.report.charts.series import Series
from simstudy.report.charts.stacks import draw_stacks
from simstudy.report.grid import one_line
from simstudy.report.measures import Metrics
from simstudy.report.plots import RISK, axes_of, draw, fits_in_panels
from simstudy.report.ranks import rank
from simstudy.report.tables import Table, Tabulator
from simstudy.store.results import StoredResults

MOST_ROWS = 1000
MOST_PANELS = 25
LARGE_GRID = 50  # from so many scenarios, a nested-loop plot gives the overview
MOST_OF_A_KIND = 4  # plots of coverage, and plots of custom metrics
RANKED = ("wmse", "mse")
GROUPS = {  # the tables of a single scenario
    "wmse": ("Risk", ["wmse", "bias2", "variance", "mse"]),
    "baseline": ("Risk beside the baseline's", ["wmse_ratio", "wmse_difference"]),
    "selection": (
        "Selection and tuning",
        ["model_size", "true_positives", "false_positives", "penalty", "ridge_weight"],
    ),
}
INTERVALS = "Bands and bars are 95% Monte Carlo intervals."
COINCIDING = "Estimators that keep the same columns share one line."
LOOPS = (
    "Each position is one scenario. The staircases below give its settings, "
    "rising through the levels in the order listed."
)


class Plot(NamedTuple):
    name: str
    title: str
    caption: str
    figure: Figure


def tables_of(results: StoredResults) -> dict[str, Table]:
    tabulator, metrics = Tabulator(results, MOST_ROWS), Metrics.of(results)
    tables = {}
    if len(results.scenarios) == 1:
        ranks = rank(results, "wmse", [0])
        for name, (title, members) in GROUPS.items():
            if present := [metric for metric in members if metric in metrics.built_in]:
                tables[name] = tabulator.of_estimators(
                    present, title, ranks if name == "wmse" else {}
                )
        if metrics.custom:
            tables["custom"] = tabulator.of_estimators(metrics.custom, "Custom metrics")
    else:
        for metric in metrics.built_in:
            ranks = rank(results, metric, tabulator.shown) if metric in RANKED else {}
            tables[metric] = tabulator.of_metric(metric, ranks)
        for name, metric in _custom_names(metrics).items():
            tables[name] = tabulator.of_metric(metric)
    if metrics.coefficients:
        tables["coefficients"] = tabulator.of_coefficients()
    return {name: table for name, table in tables.items() if table.rows and table.heads}


def plots_of(results: StoredResults) -> Iterator[Plot]:
    axes, metrics = axes_of(results), Metrics.of(results)
    in_panels = not axes or fits_in_panels(axes, MOST_PANELS)
    reading = INTERVALS if in_panels else LOOPS
    risk = Series.of(results, "wmse", RISK)
    if not risk.curves:
        return
    yield Plot("wmse", "Risk", reading, draw(risk, axes, MOST_PANELS))
    if in_panels and axes[1:] and len(results.scenarios) >= LARGE_GRID:
        yield Plot("nested_loop", "Risk over the whole grid", LOOPS, draw_loops(risk, axes))
    yield Plot(
        "bias_variance",
        "Squared bias and variance",
        "Each panel has its own scale. An infinite risk is left out.",
        draw_stacks(risk, Series.of(results, "bias2", ""), axes),
    )
    for name, title, series in _further_series(results, metrics):
        if series.curves:
            caption = f"{reading} {COINCIDING}" if name == "model_size" and axes else reading
            yield Plot(name, title, caption, draw(series, axes, MOST_PANELS))


def _further_series(results: StoredResults, metrics: Metrics) -> Iterator[tuple[str, str, Series]]:
    baselines = {scenario.baseline for scenario in results.scenarios} - {None}
    baseline = one_line(str(*baselines)) if len(baselines) == 1 else "the baseline"
    title = f"Risk relative to {baseline}"
    yield "wmse_ratio", title, Series.of(results, "wmse_ratio", title, reference=1)
    yield "model_size", "Model size", Series.of(results, "model_size", "Nonzero slopes")
    levels = {scenario.measures["level"] for scenario in results.scenarios}
    nominal = levels.pop() if len(levels) == 1 else None
    for j in metrics.coefficients[:MOST_OF_A_KIND]:
        title = f"Coverage of coefficient {j}"
        yield f"coverage_{j}", title, Series.of(results, f"coverage[{j}]", title, nominal)
    for name, metric in list(_custom_names(metrics).items())[:MOST_OF_A_KIND]:
        yield name, one_line(metric), Series.of(results, metric, metric)


def _custom_names(metrics: Metrics) -> dict[str, str]:
    """File names that are safe, and distinct even where case is ignored."""
    return {
        "_".join([f"custom{number}", *re.findall("[a-z0-9]+", metric.lower()[:40])]): metric
        for number, metric in enumerate(metrics.custom, start=1)
    }
