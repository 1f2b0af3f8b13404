"""The marks that stand for a summary's numbers, and their entries in the legend."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.path import Path

from simstudy.core.arrays import Vector
from simstudy.measures.base import is_proportion
from simstudy.report.figures.canvas import Canvas, LegendEntry
from simstudy.report.figures.chart import Chart, Look
from simstudy.report.figures.scales import set_scale, spans_decades, value_options
from simstudy.report.rounding import Z95
from simstudy.report.style import INK, MUTED
from simstudy.report.view import StudyView

Style = dict[str, Any]
_ARROW = Path([(0, 0.3), (0, 1), (-0.15, 0.75), (0, 1), (0.15, 0.75)])  # it starts above its point
EXACT: Style = {"c": INK, "ls": "", "ms": 9, "mew": 0.7, "zorder": 4}
FAILURES: Style = {"c": INK, "ls": "", "marker": "x", "mew": 0.6, "ms": 7}
NO_MEAN: Style = {"c": INK, "ls": "", "marker": _ARROW, "mfc": "none", "mew": 0.7, "ms": 20}
NO_ERROR: Style = {"ls": "", "mfc": "white"}
PUBLISHED: Style = {"ls": "", "marker": "o", "mfc": "none", "ms": 8.5, "mew": 0.7, "zorder": 3.5}
NOMINAL: Style = {"c": MUTED, "lw": 0.8, "zorder": 1}


def is_share(view: StudyView, rows: pd.DataFrame) -> pd.Series:
    shares = [name for name, record in view.metrics.items() if is_proportion(record.measure)]
    return rows["metric"].isin(shares)


def with_marks(view: StudyView, rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the summary's rows that can be drawn, and add their intervals and special marks."""
    rows = rows[np.isfinite(rows["value"].astype(float))]
    margin = (Z95 * rows["mcse"]).where(np.isfinite(rows["mcse"]))
    low, high, shares = rows["value"] - margin, rows["value"] + margin, is_share(view, rows)
    return rows.assign(
        low=low.mask(shares, low.clip(lower=0)),
        high=high.mask(shares, high.clip(upper=1)),
        has_no_error=margin.isna(),
        has_no_mean=np.isinf(rows["exact"]),
        has_failures=rows["failures"] > 0,
    )


def nominal_levels(chart: Chart, rows: pd.DataFrame) -> list[float]:
    """Return the values to compare these rows with, such as an interval's level."""
    metrics = chart.extract.view.metrics
    levels = {metrics[name].nominal for name in rows["metric"].unique()}
    return sorted(level for level in levels if level is not None and chart.spec.nominal)


def scale_values(canvas: Canvas) -> None:
    """Set the scale and the limits of the metric's axis, and rule its nominal level."""
    chart = canvas.chart
    along, log, limits = value_options(chart)
    for panel, rows in canvas.scales(along):
        values = rows["value"].to_numpy(float)
        suits_log = spans_decades(values) and not is_share(chart.extract.view, rows).any()
        is_log = suits_log if log is None else log
        reach = [nominal_levels(chart, rows), rows["published"]]
        if chart.spec.intervals:
            # An interval that runs down to zero would leave no room for the rest on a log scale.
            floor = np.minimum(values / 2, 2 * values) if is_log else -np.inf
            reach += [np.maximum(rows["low"], floor), rows["high"]]
            low, high = published_interval(rows)
            reach += [np.maximum(low, floor), high]
        if chart.spec.exact:
            reach.append(rows["exact"])
        if not is_log and 0 < values.min() < values.max() / 3:
            reach.append([0])
        set_scale(panel, along, values, np.concatenate(reach), is_log, limits)
    for panel, rows in canvas:
        for level in nominal_levels(chart, rows):
            (panel.axhline if along == "y" else panel.axvline)(level, **NOMINAL)


def mark_points(
    chart: Chart, panel: Axes, places: Vector, rows: pd.DataFrame, look: Look, size: float = 4
) -> None:
    """Draw a marker for each row, with the special marks that `guide_keys` explains."""
    value, no_error = rows["value"].to_numpy(float), rows["has_no_error"].to_numpy()
    own: Style = {"marker": look.marker, "c": look.colour, "ls": "", "zorder": 3}
    own["ms"] = size * (1.4 if look.marker == "*" else 1)
    exact: Style = {**EXACT, "marker": "|" if chart.is_horizontal else "_", "ms": 2.2 * size}
    layers = [
        (np.where(no_error, np.nan, value), own),
        (np.where(no_error, value, np.nan), own | NO_ERROR | {"ms": max(own["ms"], 3)}),
        (np.where(rows["has_failures"], value, np.nan), FAILURES),
        (np.where(rows["has_no_mean"], value, np.nan), NO_MEAN),
        (np.where(chart.spec.exact, rows["exact"], np.nan), exact),
        (rows["published"].to_numpy(float), PUBLISHED | {"c": look.colour}),
    ]
    for heights, style in layers:
        if (shown := np.isfinite(heights)).any():
            pair = places[shown], heights[shown]
            panel.plot(*(pair[::-1] if chart.is_horizontal else pair), **style)
    if chart.spec.intervals:
        draw_bars(chart, panel, places, *published_interval(rows), look, ls=":")


def published_interval(rows: pd.DataFrame) -> tuple[Any, Any]:
    """Return the ends of each published number's 95% interval, NaN where it has none."""
    margin = (Z95 * rows["published_se"]).where(np.isfinite(rows["published_se"]))
    return rows["published"] - margin, rows["published"] + margin


def draw_bars(
    chart: Chart, panel: Axes, places: Vector, low: Any, high: Any, look: Look, **style: Any
) -> None:
    low, high = np.asarray(low, float), np.asarray(high, float)
    if (shown := np.isfinite(low)).any():
        lines = panel.hlines if chart.is_horizontal else panel.vlines
        style = {"color": look.colour, "lw": 1} | style
        lines(places[shown], low[shown], high[shown], **style)


def hue_keys(chart: Chart, lines: bool = True, markers: bool = True) -> list[LegendEntry]:
    keys: list[LegendEntry] = []
    for code, (colour, marker, dashes) in enumerate(chart.looks if chart.hue.names else ()):
        handle = Line2D([], [], c=colour, marker=marker * markers, ls=dashes if lines else "")
        keys.append((handle, chart.hue.title(code)))
    return keys


def guide_keys(chart: Chart) -> list[LegendEntry]:
    """Return the legend's entries for the special marks that this chart has."""
    rows, levels = chart.rows, nominal_levels(chart, chart.rows)
    exact = {**EXACT, "marker": "|" if chart.is_horizontal else "_"}
    guides: list[tuple[str, Any, Style]] = [
        ("Exact", chart.spec.exact and np.isfinite(rows["exact"]).any(), exact),
        ("Published", rows["published"].notna().any(), PUBLISHED | {"c": INK}),
        ("Nominal level", any(0 < level < 1 for level in levels), NOMINAL),
        ("No standard error", rows["has_no_error"].any(), NO_ERROR | {"marker": "o", "c": INK}),
        ("Truly infinite", rows["has_no_mean"].any(), NO_MEAN | {"marker": "$↑$", "ms": 7}),
        ("Some draws failed", rows["has_failures"].any(), FAILURES),
    ]
    return [(Line2D([], [], **style), text) for text, needed, style in guides if needed]
