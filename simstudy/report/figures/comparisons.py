"""Replications one by one: one estimator against another, and intervals against the truth."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from simstudy.core.errors import OptionError
from simstudy.report.figures import marks
from simstudy.report.figures.canvas import Canvas, LegendEntry, PaperFigure
from simstudy.report.figures.chart import Chart
from simstudy.report.figures.replications import evenly, pooled, tidy, unseen_keys
from simstudy.report.figures.scales import set_scale, spans_decades
from simstudy.report.labels import Label, joined
from simstudy.report.rounding import Z95
from simstudy.report.style import INK
from simstudy.report.view import Extract

MOST_POINTS, MOST_INTERVALS = 2000, 500  # in a panel
COVERS, MISSES = "#a6c8e4", "#a83200"


def against_first(extract: Extract) -> Extract:
    """Set the first estimator's replications beside each other's, as the column `first`."""
    rows = extract.rows
    first = next((e for e in extract.estimators if (rows["estimator"] == e).any()), None)
    place = ["scenario", "metric"]
    base = rows[rows["estimator"] == first].set_index(place)["draws"].rename("base")
    rows = rows[rows["estimator"] != first].join(base, on=place, how="inner")
    pairs = [row.draws.assign(first=row.base["value"]).dropna() for row in rows.itertuples()]
    rows = rows.assign(draws=pd.Series(pairs, rows.index, object), against=first)
    rows = rows[[len(pair) > 0 for pair in pairs]]
    if rows.empty:
        raise OptionError("estimators", "must name two that have this metric on the same draws.")
    return extract.with_rows(rows)


def draw_scatter(chart: Chart) -> PaperFigure:
    spec, canvas = chart.spec, Canvas(chart, "both")
    for along, log, limits in ("x", spec.logx, spec.xlim), ("y", spec.logy, spec.ylim):
        for panel, rows in canvas.scales(along):
            values = np.concatenate([pooled(rows), pooled(rows, "first")])
            is_log = values.min() > 0 and spans_decades(values)
            set_scale(panel, along, values, values, is_log if log is None else log, limits)
    for panel, rows in canvas:
        for row in rows.itertuples():
            pairs = row.draws.head(MOST_POINTS)
            style = {"color": chart.looks[row.look].colour, "s": 6, "alpha": 0.5, "linewidth": 0}
            x, y = pairs["first"].to_numpy(), pairs["value"].to_numpy()
            seaborn.scatterplot(x=x, y=y, ax=panel, **style)
        if spec.nominal:
            ends = np.linspace(*panel.get_xlim(), 100)
            panel.plot(ends, ends, **marks.NOMINAL)
    first = chart.extract.labels.estimator(chart.rows["against"].iloc[0])
    canvas.panel_height = min((spec.width - 0.7) / chart.columns - 0.15, 3.6)
    keys: list[LegendEntry] = [(Line2D([], [], **marks.NOMINAL), "Equal")] * spec.nominal
    keys += unseen_keys(chart.rows["infinite"].max(), "are infinite, and left out")
    bottom = joined([chart.metric_label, first], ": ")
    figure = canvas.finish(bottom, chart.metric_label, keys)

    def points(row: Any) -> dict[str, Any]:
        pairs = row.draws.head(MOST_POINTS).reset_index()
        return {"against": row.against, **pairs.rename(columns={"first": "against_value"})}

    figure.numbers = tidy(chart.rows, points)
    return figure


def draw_zips(chart: Chart) -> PaperFigure:
    """Draw the zip plot of Morris, White and Crowther (2019)."""
    spec, canvas = chart.spec, Canvas(chart, "x")
    for panel, rows in canvas.scales("x"):
        ends = tidy(rows, _intervals)[["low", "high"]].to_numpy().ravel()
        ends = np.append(ends[np.isfinite(ends)], 0)
        set_scale(panel, "x", np.quantile(ends, [0.005, 0.995]), np.zeros(1), False, spec.xlim)
    centiles = np.array([0, 100])
    set_scale(canvas.panels[0], "y", centiles, centiles, False, spec.ylim or (0, 100))
    scenarios = chart.extract.view.results.scenarios
    for panel, rows in canvas:
        panel.grid(visible=False)
        panel.axvline(0, c=INK, lw=0.6, zorder=3)
        for row in rows.itertuples():
            own, draws = _intervals(row), row.draws
            low, high = (own[end].clip(*panel.get_xlim()) for end in ("low", "high"))
            colours = np.where(own["covered"], COVERS, MISSES)
            panel.hlines(
                own["centile"],
                low,
                high,
                colors=colours.tolist(),
                lw=np.clip(90 / len(own), 0.3, 1),
            )
            dots = own["low"] == own["high"]  # as for a regressor that was not selected
            panel.scatter(own["low"][dots], own["centile"][dots], s=2, c=colours[dots], lw=0)
            share = draws["truth"].between(draws["low"], draws["high"]).mean()
            if spec.intervals:
                margin = Z95 * np.sqrt(share * (1 - share) / len(draws))
                ends = 100 * (share - margin), 100 * (share + margin)
                panel.axhspan(*ends, color=INK, alpha=0.15, lw=0, zorder=3)
            if spec.nominal:
                level = scenarios[row.scenario].measures["level"]
                panel.axhline(100 * level, c=INK, lw=0.7, ls="--", zorder=3)
    keys: list[LegendEntry] = [
        (Line2D([], [], c=COVERS), "Covers"),
        (Line2D([], [], c=MISSES), "Misses"),
    ]
    keys += [(Line2D([], [], c=INK, lw=0.7, ls="--"), "Nominal level")] * spec.nominal
    keys += [(Patch(color=INK, alpha=0.15, lw=0), "Coverage, 95% band")] * spec.intervals
    bottom = Label.of("Interval minus the true value")
    figure = canvas.finish(bottom, Label.of("Centile of the standardised error"), keys)
    figure.numbers = tidy(chart.rows, _intervals)
    return figure


def _intervals(row: Any) -> pd.DataFrame:
    """Return intervals less the truth, ranked by how far out in them the truth lies."""
    draws = row.draws.sub(row.draws["truth"], axis=0)
    covered = (draws["low"] <= 0) & (draws["high"] >= 0)
    reach = draws["estimate"] - draws["low"].where(draws["estimate"] > 0, draws["high"])
    ranked = draws.assign(
        covered=covered, misses=~covered, far=(draws["estimate"] / reach).abs().fillna(0)
    )
    ranked = ranked.sort_values(["misses", "far"]).reset_index()
    ranked["centile"] = 100 * (ranked.index + 0.5) / len(ranked)
    shown = ranked.iloc[evenly(len(ranked), MOST_INTERVALS)].reset_index()
    return shown[["replication", "centile", "low", "high", "covered"]]
