"""The distribution of a number over the replications: histograms, normal plots and box plots."""

from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
import seaborn
from matplotlib.cbook import boxplot_stats
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.special import betaincinv, ndtri

from simstudy.core.arrays import Vector
from simstudy.core.errors import OptionError
from simstudy.report.figures import marks
from simstudy.report.figures.canvas import Canvas, LegendEntry, PaperFigure
from simstudy.report.figures.chart import Chart
from simstudy.report.figures.replications import pooled, reference_values, tidy, unseen_keys
from simstudy.report.figures.scales import place_levels, set_scale, spans_decades, value_options
from simstudy.report.labels import Label
from simstudy.report.style import FAINT, INK

NORMAL: dict[str, Any] = {"c": INK, "lw": 0.8, "zorder": 2.5}
FAR_OUT = 5  # interquartile ranges beyond the quartiles, where a histogram ends
MOST_BINS, MOST_QUANTILES = 60, 60


def draw_histograms(chart: Chart) -> PaperFigure:
    spec, canvas = chart.spec, Canvas(chart, "both")
    edges: dict[int, Vector] = {}  # by row
    for panel, rows in canvas.scales("x"):
        shared = _edges(chart, pooled(rows), int(np.median(rows["draws"].map(len))))
        edges |= dict.fromkeys(rows.index, shared)
        set_scale(panel, "x", shared[[0, -1]], shared, bool(spec.logx), spec.xlim)

    def bins(row: Any) -> dict[str, Any]:
        ends, count = edges[row.Index], len(row.draws)
        counts = np.histogram(row.draws["value"], ends)[0]
        density = counts / count / np.diff(np.log10(ends) if spec.logx else ends)
        return {"left": ends[:-1], "right": ends[1:], "count": counts, "density": density}

    curves, outside = set(), 0.0
    for panel, rows in canvas:
        for row in rows.itertuples():
            look, own, limits = chart.looks[row.look], bins(row), panel.get_xlim()
            outside = max(outside, 1 - own["count"].sum() / len(row.draws))
            ends = np.log10(edges[row.Index]) if spec.logx else edges[row.Index]
            style = {"alpha": 0.45 / len(rows), "color": look.colour, "edgecolor": look.colour}
            style |= {"linestyle": look.dashes if chart.hue.names else "-", "linewidth": 0.8}
            middles, heights = (own["left"] + own["right"]) / 2, own["density"]
            seaborn.histplot(
                x=middles, weights=heights, bins=ends.tolist(), element="step", ax=panel, **style
            )
            if spec.nominal and not spec.logx and (normal := _normal_for(row)):
                x = np.linspace(ends[0], ends[-1], 200)
                panel.plot(x, list(map(normal.pdf, x)), **NORMAL)
                curves.add("Standard normal" if row.quantity == "t" else "Fitted normal")
            panel.set(xlim=limits, ylabel="")
        for value in reference_values(rows) if spec.nominal else ():
            panel.axvline(value, **marks.NOMINAL)
    for panel, _ in canvas.scales("y"):
        group = panel.get_shared_y_axes().get_siblings(panel)
        top = np.array([max(one.dataLim.y1 for one in group) or 1])
        limits_up = spec.ylim or (None if spec.logy else (0, None))
        set_scale(panel, "y", top * (1e-3 if spec.logy else 0), top, bool(spec.logy), limits_up)
    keys = marks.hue_keys(chart, markers=False)
    keys += [(Line2D([], [], **NORMAL), name) for name in sorted(curves)]
    keys += unseen_keys(outside, "lie outside")
    side = Label.of("Density of log₁₀" if spec.logx else "Density")
    figure = canvas.finish(chart.metric_label, side, keys)
    figure.numbers = tidy(chart.rows, bins)
    return figure


def draw_quantiles(chart: Chart) -> PaperFigure:
    spec, canvas = chart.spec, Canvas(chart)

    def quantiles(row: Any) -> dict[str, Any]:
        """Order statistics, about evenly spaced on the normal scale, with their 95% bands."""
        values = np.sort(row.draws["value"])
        scores = ndtri((np.arange(len(values)) + 0.5) / len(values))
        ranks = np.searchsorted(scores, np.linspace(scores[0], scores[-1], MOST_QUANTILES))
        ranks = np.unique(np.minimum(ranks, len(values) - 1))
        low, high = (ndtri(betaincinv(ranks + 1, len(values) - ranks, p)) for p in (0.025, 0.975))
        return {"normal": scores[ranks], "value": values[ranks], "low": low, "high": high}

    numbers = tidy(chart.rows, quantiles)
    scores = numbers["normal"].to_numpy()
    set_scale(canvas.panels[0], "x", scores, scores, False, spec.xlim)
    for panel, rows in canvas.scales("y"):
        values = pooled(rows)
        set_scale(panel, "y", values, values, bool(spec.logy), spec.ylim)
    guides: dict[str, Any] = {}
    for panel, rows in canvas:
        for row in rows.itertuples():
            look, own = chart.looks[row.look], quantiles(row)
            panel.plot(own["normal"], own["value"], look.marker, c=look.colour, ms=2.5, mew=0)
            if spec.nominal and row.quantity == "t":
                [guides["Standard normal"]] = panel.plot(own["normal"], own["normal"], **NORMAL)
            elif spec.nominal:
                line = np.polyfit(ndtri([0.25, 0.75]), _finite(row).quantile([0.25, 0.75]), 1)
                panel.plot(own["normal"], np.polyval(line, own["normal"]), c=look.colour, lw=0.6)
                guides["Normal through the quartiles"] = Line2D([], [], **NORMAL)
        if spec.intervals and len(rows) and (rows["quantity"] == "t").all():
            own = quantiles(min(rows.itertuples(), key=lambda row: len(row.draws)))
            band = own["normal"], own["low"], own["high"]
            guides["Its 95% band"] = panel.fill_between(*band, color=FAINT, alpha=0.5, lw=0)
    keys = marks.hue_keys(chart, lines=False) + [(mark, text) for text, mark in guides.items()]
    keys += unseen_keys(chart.rows["infinite"].max(), "are infinite")
    figure = canvas.finish(Label.of("Standard normal quantile"), chart.metric_label, keys)
    figure.numbers = numbers.drop(columns=["low", "high"])
    return figure


def draw_boxes(chart: Chart) -> PaperFigure:
    along, log, limits = value_options(chart)
    if not chart.is_horizontal:
        chart.spec.refuse_unused("on the names along a box figure", "logx", "xlim")
    canvas = Canvas(chart, "x" if chart.is_horizontal else "y")
    palette = {code: look.colour for code, look in enumerate(chart.looks)}
    fliers = {"marker": ".", "ms": 2, "mew": 0, "mfc": INK, "alpha": 0.5, "rasterized": True}
    for panel, rows in canvas:
        if len(rows):
            places, looks = (
                np.repeat(rows[c].to_numpy(), rows["draws"].map(len)) for c in ("x", "look")
            )
            seaborn.boxplot(
                **{along: pooled(rows), "y" if along == "x" else "x": places},
                hue=looks,
                order=range(len(chart.x.levels)),
                hue_order=list(palette),
                palette=palette,
                orient="y" if along == "x" else "x",
                dodge=len(chart.hue.levels) > 1,
                gap=0.15,
                saturation=1,
                linewidth=0.6,
                linecolor=INK,
                boxprops={"alpha": 0.7},
                flierprops=fliers,
                legend=False,
                ax=panel,
            )
        for value in reference_values(rows) if chart.spec.nominal else ():
            (panel.axhline if along == "y" else panel.axvline)(value, **marks.NOMINAL)
    for panel, rows in canvas.scales(along):
        values = pooled(rows)
        is_log = values.min() > 0 and spans_decades(np.quantile(values, [0.05, 0.95]))
        set_scale(panel, along, values, values, is_log if log is None else log, limits)
    place_levels(canvas, as_numbers=False)
    keys: list[LegendEntry] = [
        (Patch(facecolor=look.colour, alpha=0.7, lw=0), chart.hue.title(code))
        for code, look in enumerate(chart.looks if chart.hue.names else ())
    ]
    keys += unseen_keys(chart.rows["infinite"].max(), "are infinite, and left out")
    if chart.is_horizontal:
        canvas.panel_height = len(chart.x.levels) * (0.1 + 0.12 * len(chart.hue.levels))
        figure = canvas.finish(chart.metric_label, Label(), keys)
    else:
        figure = canvas.finish(chart.x.label, chart.metric_label, keys)
    figure.numbers = tidy(chart.rows, _box)
    return figure


def _box(row: Any) -> pd.DataFrame:
    [box] = boxplot_stats(row.draws["value"].to_numpy())
    parts = {"whislo": "low", "q1": "q1", "med": "median", "q3": "q3", "whishi": "high"}
    numbers = {name: box[part] for part, name in parts.items()}
    return pd.DataFrame(
        [numbers | {"outliers": len(box["fliers"]), "replications": len(row.draws)}]
    )


def _edges(chart: Chart, values: Vector, count: int) -> Vector:
    """Return the bins for samples of about `count` values each. Far outliers fall outside them."""
    spec = chart.spec
    if spec.logx and not (values := values[values > 0]).size:
        raise OptionError("logx", "needs values above zero: leave it out.")
    scaled = np.log10(values) if spec.logx else values
    lower, upper = np.quantile(scaled, [0.25, 0.75])
    reach = FAR_OUT * (upper - lower) or np.inf
    ends = [max(scaled.min(), lower - reach), min(scaled.max(), upper + reach)]
    for side, limit in enumerate(spec.xlim or ()):
        if limit is not None:
            ends[side] = np.log10(limit) if spec.logx else limit
    low, high = min(ends), max(ends)
    if not (spec.bins or spec.logx) and high - low <= MOST_BINS and (values % 1 == 0).all():
        return np.arange(np.ceil(low), np.floor(high) + 2) - 0.5
    bins = spec.bins or min(round(3 * count ** (1 / 3)), MOST_BINS)
    edges: Vector = np.histogram_bin_edges([low, high], bins)
    if not spec.logx:
        return edges
    edges = 10**edges
    edges[[0, -1]] *= 1 - 1e-12, 1 + 1e-12  # rounding must not push out the least and the largest
    return edges


def _finite(row: Any) -> pd.Series:
    return row.draws.loc[np.isfinite(row.draws["value"]), "value"]


def _normal_for(row: Any) -> NormalDist | None:
    """Return the curve to compare with: N(0, 1) for t, and a fitted normal for an estimate."""
    if row.quantity == "t":
        return NormalDist()
    values = _finite(row)
    is_estimate = row.quantity in ("estimate", "error") and values.std() > 0
    return NormalDist(values.mean(), values.std()) if is_estimate else None
